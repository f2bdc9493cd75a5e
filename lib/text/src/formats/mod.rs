//! Bytes to text, or to a title block: each kind of file goes to its reader.

mod archive;
mod compound;
mod dxf;
mod mail;
mod markup;
mod members;
mod office;
mod outlook;
mod pages;
mod pdf;
mod picture;
mod rtf;
mod word;

use std::collections::HashSet;

use drive::TitleBlock;

use crate::effort::Effort;
use crate::extract::{Draft, Extract};
use crate::kind::Kind;
use crate::ocr;
use crate::reason::{Outcome, Reason};
use crate::view::View;
pub use dxf::is_dxf;
pub use mail::is_mail;
pub use pdf::{sheets, start as pdf_start};
pub use picture::page_count as picture_pages;

pub fn extract(bytes: &[u8], mut effort: Effort) -> Outcome<Extract> {
    read(bytes, &mut effort)?.finish(Kind::of(bytes)?)
}

fn read(bytes: &[u8], effort: &mut Effort) -> Outcome<Draft> {
    match Kind::of(bytes)? {
        Kind::Pdf => pdf::text(bytes, effort),
        Kind::Dxf => Ok(dxf::text(&dxf::decode(bytes)).into()),
        Kind::Zip | Kind::Archive => archive::read(bytes, effort),
        Kind::Compound => compound::read(bytes, effort),
        Kind::Photo | Kind::Tiff => picture::read(bytes, effort),
        Kind::Text | Kind::Mail => match mail::parse(bytes) {
            Some(message) => mail::read(&message, effort),
            None => Ok(textual(bytes).into()),
        },
    }
}

pub fn title_block(bytes: &[u8], with_ocr: bool) -> Outcome<TitleBlock> {
    let kind = Kind::of(bytes)?;
    kind.admits_block(with_ocr)?;
    match kind {
        Kind::Pdf => pdf::title_block(bytes, with_ocr),
        Kind::Dxf => Ok(dxf::title_block(&dxf::decode(bytes))),
        _ => pdf::pictured_block(&ocr::as_pdf(bytes, 0)?),
    }
}

pub fn page_count(bytes: &[u8]) -> Outcome<usize> {
    match Kind::of(bytes)? {
        Kind::Pdf => pdf::page_count(bytes),
        Kind::Photo | Kind::Tiff => Ok(picture::page_count(bytes)),
        _ => Err(Reason::NoSheet),
    }
}

/// As a PNG.
pub fn picture(bytes: &[u8], view: View) -> Outcome<Vec<u8>> {
    match Kind::of(bytes)? {
        Kind::Pdf => pdf::picture(bytes, view.page(), view),
        Kind::Photo | Kind::Tiff => pdf::picture(&ocr::as_pdf(bytes, view.page())?, 0, view),
        _ => Err(Reason::NoSheet),
    }
}

fn textual(bytes: &[u8]) -> String {
    if let Some(text) = rtf::text(bytes) {
        return text;
    }
    let source = markup::decode(bytes);
    step_names(&source).or_else(|| markup::text(&source)).unwrap_or(source)
}

/// A STEP model is megabytes of coordinates. Its words are in quotes.
fn step_names(source: &str) -> Option<String> {
    let mut seen = HashSet::new();
    let quoted = source.strip_prefix("ISO-10303-21;")?.split('\'').skip(1).step_by(2);
    Some(quoted.filter(|name| seen.insert(*name)).collect::<Vec<_>>().join("\n"))
}

fn damaged<E>(_: E) -> Reason {
    Reason::Damaged
}

/// The little-endian number of `N` bytes at `at`.
fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let digits = bytes.get(at..)?.first_chunk::<N>()?;
    Some(digits.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
