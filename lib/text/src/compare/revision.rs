//! The files of one revision, as sheets.

use drive::comparison::SheetRef;
use kurbo::Affine;

use super::MAX_SHEETS;
use super::trace::Trace;
use crate::formats::picture_pages;
use crate::formats::sheets::{self, Document};
use crate::kind::Kind;
use crate::ocr::{self, Grey};
use crate::page::Word;
use crate::reason::{Outcome, Reason};

#[derive(Default)]
pub struct Revision {
    /// Each with the first of its pages, and how many of them are compared.
    documents: Vec<(Document, SheetRef, usize)>,
    pub left_out: usize,
}

pub struct Sheet<'a> {
    pub source: SheetRef,
    pub page: sheets::Sheet<'a>,
    pub words: Vec<Word>,
    pub is_scan: bool,
    pub trace: Trace,
}

impl Revision {
    pub fn open(files: &[&[u8]]) -> Outcome<Self> {
        let mut revision = Self::default();
        for (file, bytes) in files.iter().enumerate() {
            match Kind::of(bytes) {
                Ok(Kind::Pdf) => revision.add_pdf(file, bytes)?,
                Ok(Kind::Photo | Kind::Tiff) => revision.add_scan(file, bytes)?,
                _ => return Err(Reason::NoSheet),
            }
        }
        if revision.documents.is_empty() { Err(Reason::NoSheet) } else { Ok(revision) }
    }

    fn add_pdf(&mut self, file: usize, bytes: &[u8]) -> Outcome<()> {
        let document = Document::open(bytes)?;
        let pages = self.admit(document.page_count());
        if pages > 0 {
            self.documents.push((document, SheetRef { file, page: 1 }, pages));
        }
        Ok(())
    }

    fn add_scan(&mut self, file: usize, bytes: &[u8]) -> Outcome<()> {
        for index in 0..self.admit(picture_pages(bytes)) {
            let document = Document::open(&ocr::as_pdf(bytes, index)?)?;
            self.documents.push((document, SheetRef { file, page: index + 1 }, 1));
        }
        Ok(())
    }

    /// For how many of `pages` there is room. The rest are counted as left out.
    fn admit(&mut self, pages: usize) -> usize {
        let held: usize = self.documents.iter().map(|(_, _, pages)| pages).sum();
        let admitted = pages.min(MAX_SHEETS.saturating_sub(held));
        self.left_out += pages - admitted;
        admitted
    }

    pub fn sheets(&self) -> Outcome<Vec<Sheet<'_>>> {
        let mut sheets = Vec::new();
        for (document, first, pages) in &self.documents {
            for index in 0..*pages {
                let source = SheetRef { file: first.file, page: first.page + index };
                sheets.push(Sheet::read(document.sheet(index)?, source));
            }
        }
        Ok(sheets)
    }
}

impl<'a> Sheet<'a> {
    fn read(page: sheets::Sheet<'a>, source: SheetRef) -> Self {
        let sheets::Contents { words, is_scan } = page.contents();
        Self { source, page, words, is_scan, trace: Trace::of(page, is_scan) }
    }

    pub fn has_text(&self) -> bool {
        !self.words.is_empty()
    }

    /// With `side` pixels along the longer side.
    pub fn whole(&self, side: usize) -> Grey {
        let scale = side as f64 / self.page.size().max_side();
        self.page.pixels(Affine::scale(scale), self.page.size() * scale)
    }
}
