//! Scans and photos, read by `tesseract` and `pdftoppm`. Pages travel through pipes and never touch the disk.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, thread};

use super::limits::MAX_OCR_PAGES;
use super::reason::{Outcome, Reason};

pub const TESSERACT: &str = "tesseract";
const PDFTOPPM: &str = "pdftoppm";
/// Pixels along a page's longer side: about 250 dpi on A4, and no more memory for an A0 drawing.
const PAGE_PIXELS: &str = "3000";

/// The programs that OCR needs and that are not on PATH.
pub fn ocr_tools_missing() -> Vec<&'static str> {
    [TESSERACT, PDFTOPPM].into_iter().filter(|tool| !is_installed(tool)).collect()
}

fn is_installed(tool: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path)
        .any(|folder| folder.join(tool).with_extension(env::consts::EXE_EXTENSION).is_file())
}

pub fn pdf(bytes: &[u8]) -> Outcome {
    if !ocr_tools_missing().is_empty() {
        return Err(Reason::NeedsOcr);
    }
    first_pages(|index| {
        let page = (index + 1).to_string();
        recognise(
            &run(PDFTOPPM, &["-f", &page, "-l", &page, "-gray", "-scale-to", PAGE_PIXELS, "-"], bytes)?,
            0,
        )
    })
}

pub fn photo(bytes: &[u8]) -> Outcome {
    recognise(bytes, 0)
}

pub fn tiff(bytes: &[u8]) -> Outcome {
    first_pages(|index| recognise(bytes, index))
}

/// Only the first page has to exist.
fn first_pages(read: impl Fn(u32) -> Outcome) -> Outcome {
    Ok([read(0)?].into_iter().chain((1..MAX_OCR_PAGES).map_while(|index| read(index).ok())).collect())
}

fn recognise(image: &[u8], index: u32) -> Outcome {
    let page = format!("tessedit_page_number={index}");
    // Mode 1 also finds a page that was fed in sideways or upside down.
    let text = run(TESSERACT, &["stdin", "stdout", "--psm", "1", "-c", &page], image)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Outcome<Vec<u8>> {
    if !is_installed(tool) {
        return Err(Reason::NeedsOcr);
    }
    let mut command = Command::new(tool);
    // There is a worker on every core already.
    command.args(arguments).env("OMP_THREAD_LIMIT", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|cause| Reason::NoWorker(format!("{tool}: {cause}")))?;
    let pipe = child.stdin.take();
    let output = thread::scope(|scope| {
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input)));
        child.wait_with_output()
    })?;
    if output.status.success() { Ok(output.stdout) } else { Err(Reason::OcrFailed) }
}
