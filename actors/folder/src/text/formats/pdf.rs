//! The text layer of a PDF, page by page, so that a page that defeats one extractor costs no other page.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Document, MediaBox, Object, ObjectId, OutputDev, OutputError, Stream, Transform};
use regex::bytes::Regex;

use crate::text::limits::{MAX_CHARS, MAX_PAGES};
use crate::text::ocr;
use crate::text::reason::{Outcome, Reason};

/// With pictures and fewer letters than this, the text is a scanner's stamp and the pictures are the document.
const STAMP_LETTERS: usize = 50;

/// Where the header is. Readers allow a little junk before it, but a note that mentions one is no PDF.
pub fn start(bytes: &[u8]) -> Option<usize> {
    let at = bytes.windows(5).take(1024).position(|window| window == b"%PDF-")?;
    let objects_follow = || bytes.windows(6).skip(at).take(200).any(|window| window == b" 0 obj");
    (at == 0 || objects_follow()).then_some(at)
}

pub fn text(bytes: &[u8], with_ocr: bool) -> Outcome {
    let mut document = load(bytes)?;
    let has_pictures = drop_pictures(&mut document);
    list_widths(&mut document);
    let pages = document.get_pages();
    let (mut text, mut failed) = (String::new(), pages.is_empty());
    for (number, page) in pages.into_iter().take(MAX_PAGES) {
        let words = attempt(|| by_position(&mut document, number, page))
            .or_else(|| attempt(|| in_order(&document, number)));
        failed |= words.is_none();
        text.extend([words.unwrap_or_default(), "\n".into(), annotations(&document, page)]);
        if text.chars().count() > MAX_CHARS {
            break;
        }
    }
    match text.chars().filter(|c| c.is_alphanumeric()).count() {
        0 if failed && !has_pictures => Err(Reason::Damaged),
        0 if !with_ocr => Err(Reason::Scan),
        0 => ocr::pdf(bytes),
        ..STAMP_LETTERS if has_pictures && !with_ocr => Err(Reason::Scan),
        ..STAMP_LETTERS if has_pictures => {
            ocr::pdf(bytes).map(|seen| if seen.trim().len() > text.trim().len() { seen } else { text })
        }
        _ => Ok(text),
    }
}

/// Loading tries the empty password, which opens a file that only restricts printing or editing.
fn load(bytes: &[u8]) -> Outcome<Document> {
    match Document::load_mem(bytes) {
        Ok(document) if !document.is_encrypted() => Ok(document),
        Ok(_) | Err(pdf_extract::Error::Decryption(_) | pdf_extract::Error::InvalidPassword) => {
            Err(Reason::Encrypted)
        }
        Err(_) => Err(Reason::Damaged),
    }
}

/// The extractor would unpack each picture and try to run it as a page. Says whether there were any.
fn drop_pictures(document: &mut Document) -> bool {
    let streams = document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok());
    let is_picture = |stream: &&mut Stream| {
        stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Image")
    };
    streams.filter(is_picture).map(|picture| picture.set_plain_content(Vec::new())).count() > 0
}

/// The extractor ignores widths that a font gives for a range of glyphs, and would then split its words.
fn list_widths(document: &mut Document) {
    let listed = |(id, font): (&ObjectId, &Object)| {
        let font = font.as_dict().ok().filter(|font| font.has(b"CIDSystemInfo"))?;
        let mut rest = font.get_deref(b"W", document).and_then(Object::as_array).ok()?.iter();
        let mut widths = Vec::new();
        while let (Some(first), Some(second)) = (rest.next(), rest.next()) {
            let list = match second {
                Object::Integer(last) => {
                    let more = u16::try_from(last.checked_sub(first.as_i64().ok()?)?).ok()?;
                    vec![rest.next()?.clone(); usize::from(more) + 1].into()
                }
                list => list.clone(),
            };
            widths.extend([first.clone(), list]);
        }
        let mut font = font.clone();
        font.set("W", widths);
        Some((*id, Object::from(font)))
    };
    let fonts: Vec<_> = document.objects.iter().filter_map(listed).collect();
    document.objects.extend(fonts);
}

/// The extractors panic on much that they do not know.
fn attempt(extract: impl FnOnce() -> Option<String>) -> Option<String> {
    catch_unwind(AssertUnwindSafe(extract)).ok().flatten()
}

fn by_position(document: &mut Document, number: u32, page: ObjectId) -> Option<String> {
    let content = text_operations(&document.get_page_content(page).ok()?)?;
    let content = document.add_object(Stream::new(Default::default(), content));
    document.get_dictionary_mut(page).ok()?.set("Contents", content);
    let mut lines = Lines::default();
    pdf_extract::output_doc_page(document, &mut lines, number).ok()?;
    Some(lines.text)
}

/// Leaves out inline pictures, colours and paths, where most failures come from, and spells out the two
/// shorthands for "next line, then show", which the extractor would skip.
fn text_operations(content: &[u8]) -> Option<Vec<u8>> {
    static PICTURE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?s-u)\bBI\s*/.*?\bID\s.*?\sEI(\s|$)").ok());
    let without_pictures = || Content::decode(&PICTURE.as_ref()?.replace_all(content, b" ")).ok();
    let mut operations = Vec::new();
    for mut operation in Content::decode(content).ok().or_else(without_pictures)?.operations {
        match operation.operator.as_str() {
            "'" | "\"" => operations.extend([
                Operation::new("T*", Vec::new()),
                Operation::new("Tj", vec![operation.operands.pop()?]),
            ]),
            "BT" | "ET" | "q" | "Q" | "cm" | "Do" => operations.push(operation),
            other if other.starts_with('T') => operations.push(operation),
            _ => {}
        }
    }
    Content { operations }.encode().ok()
}

/// Knows other fonts than [`by_position`], but can only guess where words end.
fn in_order(document: &Document, number: u32) -> Option<String> {
    let text: String = document.extract_text_chunks(&[number]).into_iter().flatten().collect();
    (!text.trim().is_empty()).then_some(text)
}

/// Filled-in fields and notes. CAD programs also put text there that they draw as strokes.
fn annotations(document: &Document, page: ObjectId) -> String {
    let notes = document.get_page_annotations(page).unwrap_or_default();
    let is_link = |note: &&pdf_extract::Dictionary| {
        note.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Link")
    };
    let values = notes.into_iter().filter(|note| !is_link(note)).filter_map(|note| {
        note.get_deref(b"V", document).or_else(|_| note.get_deref(b"Contents", document)).ok()
    });
    values.filter_map(|value| pdf_extract::decode_text_string(value).ok()).map(|value| value + "\n").collect()
}

/// Joins glyphs into words and lines. Gaps are measured along the writing, as drawings turn their text.
#[derive(Default)]
struct Lines {
    text: String,
    /// Where the last glyph ended.
    end: (f64, f64),
}

impl OutputDev for Lines {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        glyph: &str,
    ) -> Result<(), OutputError> {
        let (x, y) = (at.m31 - self.end.0, at.m32 - self.end.1);
        let square_em = (at.m11.powi(2) + at.m12.powi(2)) * size;
        let (along, across) = ((x * at.m11 + y * at.m12) / square_em, (y * at.m11 - x * at.m12) / square_em);
        if across.abs() > 0.85 {
            // A hyphen between small letters at a line's end splits a word. One in a code stays.
            match self.text.trim_end_matches(' ').strip_suffix('-') {
                Some(word) if word.ends_with(char::is_lowercase) && glyph.starts_with(char::is_lowercase) => {
                    self.text.truncate(word.len());
                }
                _ => self.text.push('\n'),
            }
        } else if !(-1.0..0.13).contains(&along) {
            self.text.push(' ');
        }
        self.text.push_str(glyph);
        // Wide letter spacing is how some programs jump to the next column.
        let advance = width * size + spacing.min(0.3 * size);
        self.end = (at.m31 + advance * at.m11, at.m32 + advance * at.m12);
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
