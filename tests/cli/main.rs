//! The product through its real binary, real files and real loopback HTTP.
#![cfg(test)]

mod crashes;
mod errors;
mod live;
mod models;
mod sample;
mod support;
