//! The second tier: tests that need other programs. They fail when those are missing; .ci/run installs them.
#![cfg(test)]

mod browser;
mod mcp_peers;
mod ocr;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/pdfs.rs"]
mod pdfs;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/support.rs"]
mod support;
