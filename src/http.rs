//! What the two HTTP doors share.

use axum::http::header::{CONNECTION, HeaderName};

/// For a refusal that leaves the request's body unread. hyper then hangs up without saying so, and a client that
/// has not been told would lose its next request on that connection.
pub const CLOSING: [(HeaderName, &str); 1] = [(CONNECTION, "close")];
