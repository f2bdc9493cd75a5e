//! Our own state: where it lives, the disk it is written to, and how saved text is decoded.

mod disk;
mod home;
mod saved;

pub use disk::{Disk, Lock, Log, RealDisk};
pub use home::{Store, storage_error};
pub use saved::{decode, read_saved};

/// The first 16 hex digits of the SHA-256 of `bytes`: short enough to type, long enough to name a thing.
pub fn short_digest(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    hex::encode(&sha2::Sha256::digest(bytes)[..8])
}
