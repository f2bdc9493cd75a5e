//! The product through its real binary, real files and real loopback HTTP.
#![cfg(test)]

mod contents;
mod crashes;
mod drawings;
mod errors;
mod folder_safety;
mod inbox;
mod live;
mod models;
mod pdfs;
mod office;
mod sample;
mod share;
mod support;
mod tidy;
