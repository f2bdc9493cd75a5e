//! PDF, by hayro, which no other module names. Pages are read one by one, so that a bad one costs no other.

mod ink;
mod layer;
mod letters;
mod lines;
mod nonsense;
mod notes;
mod picture;
pub mod sheets;
mod specimens;
mod stand_in;
mod text;
mod words;

use drive::TitleBlock;
use hayro::hayro_syntax::page::Page as PdfPage;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use kurbo::Affine;

use crate::page::{Heading, Page};
use crate::reason::{Outcome, Reason};
use crate::view::View;
use crate::{block, ocr, outlines};
use ink::Ink;
pub use text::text;

/// With pictures and fewer letters than this, the text is a scanner's stamp and the pictures are the document.
const STAMP_LETTERS: usize = 50;
/// Pixels along a page's longer side: about 250 dpi on A4, and no more memory for an A0 drawing.
const OCR_PIXELS: f64 = 3000.0;
/// In points: the long side of an A3 or a B sheet.
const USUAL_SHEET: f64 = 1230.0;

/// Where the header is. Readers allow a little junk before it, but a note that mentions one is no PDF.
pub fn start(bytes: &[u8]) -> Option<usize> {
    let at = bytes.windows(5).take(1024).position(|window| window == b"%PDF-")?;
    let objects_follow = || bytes.windows(6).skip(at).take(200).any(|window| window == b" 0 obj");
    (at == 0 || objects_follow()).then_some(at)
}

/// Loading tries the empty password, which opens a file that only restricts printing or editing.
fn load(bytes: &[u8]) -> Outcome<Pdf> {
    match Pdf::new(bytes[start(bytes).unwrap_or(0)..].to_vec()) {
        Ok(pdf) if pdf.pages().is_empty() => Err(Reason::Damaged),
        Ok(pdf) => Ok(pdf),
        Err(LoadPdfError::Decryption(_)) => Err(Reason::Encrypted),
        Err(LoadPdfError::Invalid) => Err(Reason::Damaged),
    }
}

fn first_page(pdf: &Pdf) -> Outcome<&PdfPage<'_>> {
    pdf.pages().first().ok_or(Reason::Damaged)
}

/// A page that names contents which are missing or cannot be unpacked, as in a file that was cut short.
fn is_lost(page: &PdfPage) -> bool {
    page.raw().contains_key(b"Contents") && page.page_stream().is_none()
}

pub fn title_block(bytes: &[u8], with_ocr: bool) -> Outcome<TitleBlock> {
    let pdf = load(bytes)?;
    let first = first_page(&pdf)?;
    if is_lost(first) {
        return Err(Reason::Damaged);
    }
    let ink = Ink::of_sheet(first);
    let is_picture = ink.largest_picture > 0.5;
    // A scanner's own OCR lays unseen text over its picture.
    let by_ocr = is_picture && !ink.glyphs.is_empty() && ink.glyphs.iter().all(|glyph| glyph.is_unseen);
    let has_text = ink.glyphs.len() >= STAMP_LETTERS;
    let mut page = ink.page;
    page.words = [words::words(&ink.glyphs), notes::words(first)].concat();
    match block::read(&page) {
        Some(block) => Ok(TitleBlock { by_ocr, ..block }),
        None if let Some(block) = outlined_block(&page) => Ok(block),
        None if has_text && !is_picture && !block::is_framed(&page) => Ok(TitleBlock::default()),
        None if !with_ocr => Err(Reason::Scan),
        None => recognised_block(
            first,
            &Page { words: if by_ocr { Vec::new() } else { page.words }, ..page },
            1.0,
        ),
    }
}

/// Of a PDF that was made from a picture file. Many of those state no size, and so seem far larger than they are.
pub fn pictured_block(bytes: &[u8]) -> Outcome<TitleBlock> {
    let pdf = load(bytes)?;
    let first = first_page(&pdf)?;
    let stated = picture::size(first);
    let read = |scale: f64| {
        recognised_block(first, &Page { bounds: (stated * scale).to_rect(), ..Page::default() }, scale)
    };
    match read((USUAL_SHEET / stated.max_side()).min(1.0))? {
        block if block == TitleBlock::default() && stated.max_side() > USUAL_SHEET => read(1.0),
        block => Ok(block),
    }
}

/// `sheet` is what is known of `page` when that is enlarged by `scale`.
fn recognised_block(page: &PdfPage, sheet: &Page, scale: f64) -> Outcome<TitleBlock> {
    ocr::title_block(sheet, |view, pixels| picture::grey(picture::part(page, view.pre_scale(scale), pixels)))
}

/// With the letters that are drawn as shapes. `None` unless that gives a number or a revision.
fn outlined_block(page: &Page) -> Option<TitleBlock> {
    let is_typed = |piece: &str| page.words.iter().any(|word| word.text == piece);
    Heading::ALL.into_iter().find_map(|heading| {
        let shaped =
            Some(outlines::words(page, heading, specimens::specimens)).filter(|it| !it.is_empty())?;
        let words = [page.words.clone(), shaped].concat();
        let block =
            block::read(&Page { bounds: page.bounds, rules: page.rules.clone(), words, ..Page::default() })?;
        let mut values = [&block.number, &block.revision].into_iter().flatten().peekable();
        values.peek()?;
        let by_ocr = !values.flat_map(|value| value.split(' ')).all(is_typed);
        Some(TitleBlock { by_ocr, ..block })
    })
}

/// The first page, as OCR wants it.
pub fn pixels(bytes: &[u8]) -> Outcome<ocr::Grey> {
    Ok(picture::grey(picture::whole(first_page(&load(bytes)?)?, OCR_PIXELS)))
}

pub fn page_count(bytes: &[u8]) -> Outcome<usize> {
    Ok(load(bytes)?.pages().len())
}

/// The page at `index`, as a PNG.
pub fn picture(bytes: &[u8], index: usize, view: View) -> Outcome<Vec<u8>> {
    let pdf = load(bytes)?;
    let page = pdf.pages().get(index).filter(|page| !is_lost(page)).ok_or(Reason::Damaged)?;
    let pixmap = if view == View::TitleBlock {
        let ink = Ink::of_sheet(page);
        let (heading, place) = block::place(&Page { words: words::words(&ink.glyphs), ..ink.page });
        let scale = view.pixels() / place.size().max_side();
        let onto_pixels =
            Affine::scale(scale) * Affine::translate(-place.origin().to_vec2()) * heading.upright();
        picture::part(page, onto_pixels, place.size() * scale)
    } else {
        picture::whole(page, view.pixels())
    };
    pixmap.into_png().map_err(|_| Reason::Damaged)
}
