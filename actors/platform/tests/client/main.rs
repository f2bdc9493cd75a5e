//! The client against the fake platform, in process and over loopback HTTP.
#![cfg(test)]

mod reads;
mod rig;
mod transport;
mod writes;
