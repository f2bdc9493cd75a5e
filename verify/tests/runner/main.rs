//! The runner, on scratch git repositories.
#![cfg(test)]
#![cfg(unix)]

mod agents;
mod checkout;
mod items;
mod map;
mod oracle;
mod secrets;
