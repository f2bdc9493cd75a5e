//! Scans and photos, through the real `tesseract` and `pdftoppm`.

use std::fs;
use std::process::Command;

use drive::Progress;
use folder::text::{Texts, ocr_tools_missing};

use crate::pdfs::{pdf, saved, saying, scan};

const WORDS: &str = "Invoice 4471 for twelve steel brackets";

#[test]
fn scans_and_photos_are_read() {
    assert_eq!(ocr_tools_missing(), [""; 0], "Install tesseract-ocr and poppler-utils.");
    let folder = tempfile::tempdir().unwrap();
    let original = folder.path().join("original");
    fs::write(&original, saved(pdf(&[&saying(WORDS)], None))).unwrap();
    let picture = |format: &str| {
        let size = ["-scale-to-x", "1190", "-scale-to-y", "1684"];
        Command::new("pdftoppm").arg(format).args(size).arg(&original).output().unwrap().stdout
    };
    let grey = picture("-gray");
    let pixels = || grey[grey.len() - 1190 * 1684..].to_vec();
    let cases = [
        ("scan", scan(1190, 1684, pixels(), ""), Ok(WORDS)),
        ("stamped", scan(1190, 1684, pixels(), "Scanned by an app"), Ok(WORDS)),
        ("png", picture("-png"), Ok(WORDS)),
        ("jpeg", picture("-jpeg"), Ok(WORDS)),
        ("blank", scan(1, 1, vec![255], ""), Err("no text was found")),
        ("half", picture("-png")[..60].into(), Err("damaged")),
    ];
    let texts = Texts::new(folder.path().join("cache"), env!("CARGO_BIN_EXE_files-agent").into());
    let paths = cases.each_ref().map(|(name, bytes, _)| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    });
    for ((name, _, wanted), got) in cases.iter().zip(texts.read(&paths, &Progress::default())) {
        match (&got, wanted) {
            (Ok(text), Ok(words)) if text.contains(words) => {}
            (Err(reason), Err(part)) if reason.contains(part) => {}
            _ => panic!("{name}: {got:?}"),
        }
    }
}

#[test]
fn a_scan_is_filed_with_the_documents_that_it_is_like() {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join("office");
    let run = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_files-agent"));
        let output = command.env("FILES_AGENT_HOME", home.path().join("state")).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    run(&["demo", root.to_str().unwrap()]);
    for name in ["scan0042.pdf", "Summer barbecue.pdf"] {
        let path = root.join("Incoming").join(name);
        let size = ["-gray", "-scale-to-x", "1190", "-scale-to-y", "1684"];
        let grey = Command::new("pdftoppm").args(size).arg(&path).output().unwrap().stdout;
        fs::write(&path, scan(1190, 1684, grey[grey.len() - 1190 * 1684..].to_vec(), "")).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    run(&["--root", root.to_str().unwrap(), "tidy", "--apply"]);
    assert!(root.join("Dispatch/Delivery Notes/scan0042.pdf").exists());
    assert!(root.join("Incoming/Summer barbecue.pdf").exists());
}
