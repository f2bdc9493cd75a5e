//! What a comparison needs of the engine: a page as pixels under a view, its words, lettering and a PNG.

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::Pixmap;
use kurbo::{Affine, Size};

use super::ink::Ink;
use super::{is_lost, load, notes, picture, words};
use crate::ocr::Grey;
use crate::page::Word;
use crate::reason::{Outcome, Reason};

pub struct Document(Pdf);

#[derive(Clone, Copy)]
pub struct Sheet<'a>(&'a Page<'a>);

pub struct Contents {
    pub words: Vec<Word>,
    pub is_scan: bool,
}

impl Document {
    pub fn open(bytes: &[u8]) -> Outcome<Self> {
        load(bytes).map(Self)
    }

    pub fn page_count(&self) -> usize {
        self.0.pages().len()
    }

    /// A page whose contents are lost is an error, as it would pass for one on which all was rubbed out.
    pub fn sheet(&self, index: usize) -> Outcome<Sheet<'_>> {
        let sheet = self.0.pages().get(index).filter(|page| !is_lost(page)).map(Sheet);
        sheet.filter(|it| it.size().is_finite() && it.size().min_side() > 0.0).ok_or(Reason::Damaged)
    }
}

impl Sheet<'_> {
    /// In points.
    pub fn size(self) -> Size {
        picture::size(self.0)
    }

    /// `view` takes points on the page to pixels.
    pub fn pixels(self, view: Affine, size: Size) -> Grey {
        picture::grey(picture::unhinted(self.0, view, size))
    }

    pub fn contents(self) -> Contents {
        let ink = Ink::of_sheet(self.0);
        let is_scan = ink.pictured > 0.5 && ink.glyphs.iter().all(|glyph| glyph.is_unseen);
        // A scan's words are guesses by OCR, which differ from one scan of a sheet to the next.
        let words = match is_scan {
            true => Vec::new(),
            false => [words::words(&ink.glyphs), notes::words(self.0)].concat(),
        };
        Contents { words, is_scan }
    }
}

/// One line that fills `size`'s height. `text` is ASCII, without brackets or backslashes.
pub fn lettering(text: &str, size: Size) -> Outcome<Grey> {
    let Size { width, height } = size;
    let content = format!("BT /F {} Tf 0 {} Td ({text}) Tj ET", height * 0.55, height * 0.3);
    let font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold/Encoding/WinAnsiEncoding>>";
    let pdf = format!(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
         2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj\n\
         3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]\
         /Resources<</Font<</F {font}>>>>/Contents 4 0 R>> endobj\n\
         4 0 obj <</Length {}>> stream\n{content}\nendstream endobj\ntrailer <</Root 1 0 R>>\n",
        content.len()
    );
    Ok(Document::open(pdf.as_bytes())?.sheet(0)?.pixels(Affine::IDENTITY, size))
}

/// `rows` are red, green, blue and alpha. White fills what they leave.
pub fn png<'a>(width: usize, rows: impl Iterator<Item = &'a [[u8; 4]]> + Clone) -> Outcome<Vec<u8>> {
    let side = |pixels: usize| u16::try_from(pixels.max(1)).map_err(|_| Reason::TooManyPages);
    let mut pixmap = Pixmap::new(side(width)?, side(rows.clone().count())?);
    let bytes = pixmap.data_as_u8_slice_mut();
    bytes.fill(u8::MAX);
    for (target, row) in bytes.chunks_mut(width.max(1) * 4).zip(rows) {
        let row = row[..row.len().min(width)].as_flattened();
        target[..row.len()].copy_from_slice(row);
    }
    pixmap.set_may_have_transparency(false);
    pixmap.into_png().map_err(|_| Reason::Damaged)
}
