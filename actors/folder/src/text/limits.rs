//! What one file may cost. docs/contents.md repeats these numbers.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

pub const MAX_FILE_BYTES: u64 = 128 * MIB;
/// What an office document may unpack to.
pub const MAX_EXPANDED_BYTES: u64 = 256 * MIB;
/// Later pages are left unread: the opening of a document says what it is.
pub const MAX_PAGES: usize = 50;
pub const MAX_OCR_PAGES: u32 = 2;
pub const MAX_CHARS: usize = 32_000;
pub const MAX_TIME: Duration = Duration::from_secs(60);
#[cfg(unix)]
pub const MAX_MEMORY_BYTES: u64 = 1024 * MIB;
pub const MAX_CACHE_BYTES: u64 = 512 * MIB;
