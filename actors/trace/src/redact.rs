//! Keeps passwords, keys and tokens out of whatever is logged or printed.

use std::sync::{Arc, LazyLock};

use parking_lot::RwLock;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;

const MASK: &str = "[REDACTED]";
/// Masking a shorter secret would damage ordinary text and give the secret away by context.
const SHORTEST_SECRET: usize = 6;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const SECRET_WORDS: [&str; 7] =
    ["password", "passwd", "secret", "token", "apikey", "authorization", "cookie"];

static BEARER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i-u)\b(bearer\s+)([\w.~+/=-]+)").ok());

/// The secrets that this process knows. Clones share them, so a token learned at login is masked everywhere.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Vec<String>>>);

impl Secrets {
    pub fn register(&self, secret: &str) {
        if secret.chars().count() < SHORTEST_SECRET {
            return;
        }
        let quoted = Value::from(secret).to_string();
        let in_url = utf8_percent_encode(secret, URL_ESCAPED).to_string();
        let mut known = self.0.write();
        known.extend([secret.into(), quoted[1..quoted.len() - 1].into(), in_url.replace("%20", "+"), in_url]);
        // Longest first, so that a secret which contains another is masked whole.
        known.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        known.dedup();
    }

    pub fn mask(&self, text: &str) -> String {
        self.masked(text, false).unwrap_or_else(|| text.into())
    }

    /// Masks in place, by value and by key, and returns how many values changed.
    pub fn mask_json(&self, value: &mut Value) -> usize {
        self.walk(value, false)
    }

    fn walk(&self, value: &mut Value, in_headers: bool) -> usize {
        match value {
            Value::String(text) => {
                self.masked(text, in_headers).map(|masked| *text = masked).map_or(0, |()| 1)
            }
            Value::Array(items) => items.iter_mut().map(|item| self.walk(item, in_headers)).sum(),
            Value::Object(fields) => fields
                .iter_mut()
                .map(|(key, value)| {
                    if names_a_secret(key) && !value.is_null() {
                        *value = MASK.into();
                        return 1;
                    }
                    self.walk(value, in_headers || key == "auth" || key == "headers")
                })
                .sum(),
            _ => 0,
        }
    }

    fn masked(&self, text: &str, any_bearer: bool) -> Option<String> {
        let mut masked: Option<String> = None;
        for secret in self.0.read().iter().filter(|secret| text.contains(*secret)) {
            masked = Some(masked.as_deref().unwrap_or(text).replace(secret, MASK));
        }
        if text.as_bytes().windows(6).any(|word| word.eq_ignore_ascii_case(b"bearer")) {
            let hide = |found: &Captures<'_>| {
                let token = &found[2];
                let jwt = token.starts_with("eyJ") && token.matches('.').count() == 2;
                let random = token.len() >= 20 && token.bytes().any(|byte| byte.is_ascii_digit());
                format!("{}{}", &found[1], if any_bearer || jwt || random { MASK } else { token })
            };
            let before = masked.as_deref().unwrap_or(text);
            let after = BEARER.as_ref().map_or(MASK.into(), |bearer| bearer.replace_all(before, hide));
            masked = Some(after.into_owned()).filter(|after| after != text);
        }
        masked
    }
}

/// `access_token`, `X-Api-Key` and `passwordHash` do; `input_tokens` and `content_hash` do not.
fn names_a_secret(key: &str) -> bool {
    let letters: String =
        key.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let stem = letters.strip_suffix("hash").unwrap_or(&letters);
    SECRET_WORDS.iter().any(|word| stem.ends_with(word))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_masked_by_value_by_key_and_by_shape() {
        let secrets = Secrets::default();
        secrets.register("p\"ss w@rd");
        secrets.register("tiny");
        let mut event = json!({
            "plain": "a p\"ss w@rd b", "escaped": "p\\\"ss w@rd", "url": "?p=p%22ss%20w%40rd", "short": "tiny",
            "deep": [{"X-Api-Key": "k", "passwordHash": 7, "input_tokens": 3, "content_hash": "ab"}],
            "headers": ["Bearer abc"], "prose": "the bearer of bad news", "log": "Bearer abcdefghij0123456789x sent",
        });
        assert_eq!(secrets.mask_json(&mut event), 7);
        let expected = json!({
            "plain": "a [REDACTED] b", "escaped": MASK, "url": "?p=[REDACTED]", "short": "tiny",
            "deep": [{"X-Api-Key": MASK, "passwordHash": MASK, "input_tokens": 3, "content_hash": "ab"}],
            "headers": ["Bearer [REDACTED]"], "prose": "the bearer of bad news", "log": "Bearer [REDACTED] sent",
        });
        assert_eq!(event, expected);
    }
}
