//! The second tier: tests that need other programs. They fail when those are missing; .ci/run installs them.
#![cfg(test)]

mod browser;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/desk/client.rs"]
mod client;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/mcp_client.rs"]
mod mcp_client;
mod mcp_peers;
mod mishaps;
mod mounts;
mod ocr;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/pdfs.rs"]
mod pdfs;
mod scans;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/share.rs"]
mod share;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/sheets.rs"]
mod sheets;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/specimens.rs"]
mod specimens;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../cli/support.rs"]
mod support;
