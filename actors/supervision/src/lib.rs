//! What makes an actor restartable: one supervisor per run, addresses that follow restarts, and kill points.
//!
//! Invariant: any message may be delivered twice, because a caller that hears nothing asks again after the
//! restart. A handler with an effect therefore keys it, by an id in the message or through [`Once`].

mod addr;
mod error;
mod kill;
mod once;
mod service;
mod supervisor;

pub use addr::{Addr, Reply};
pub use error::{Code, Error, Result};
pub use kill::{KillPoint, Manner, Phase};
pub use once::{Once, detach};
pub use service::Service;
pub use supervisor::{MAX_RESTARTS, Supervisor, Tally};
