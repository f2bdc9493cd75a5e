//! The second tier: tests that need other programs. They fail when those are missing; .ci/run installs them.
#![cfg(test)]

mod ocr;
#[path = "../cli/pdfs.rs"]
mod pdfs;
