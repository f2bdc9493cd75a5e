//! The product through its real binary, real files and real loopback HTTP.
#![cfg(test)]

mod chaos;
mod cockpit;
mod contents;
mod crashes;
mod drawings;
mod errors;
mod folder_safety;
mod governance;
mod harness;
mod harness_live;
mod inbox;
mod learning;
mod live;
mod mcp;
mod mcp_client;
mod models;
mod office;
mod operator;
mod pdfs;
mod planted;
mod runs;
mod sample;
mod share;
mod spans;
mod stored;
mod support;
mod tidy;
mod watch;
