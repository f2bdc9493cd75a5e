//! Revisions and part codes as file names carry them.

/// `J-BRKT-04_RevC_Bracket.pdf` is revision `C`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    /// In upper case.
    pub token: String,
    pub rank: Rank,
}

/// Ranks compare only within one scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Number(u32),
    /// A is 1, Z is 26 and AA is 27.
    Letter(u32),
}

impl Revision {
    fn parse(token: &str) -> Option<Self> {
        let token = token.to_ascii_uppercase();
        let rank = match token.as_bytes() {
            letters @ ([_] | [_, _]) if letters.iter().all(u8::is_ascii_uppercase) => {
                Rank::Letter(letters.iter().fold(0, |rank, letter| rank * 26 + u32::from(letter - b'A') + 1))
            }
            digits if digits.len() <= 3 && digits.iter().all(u8::is_ascii_digit) => {
                Rank::Number(token.parse().ok()?)
            }
            _ => return None,
        };
        Some(Self { token, rank })
    }

    /// The last marker in a name, and why it cannot be trusted, if so.
    pub fn in_name(name: &str) -> Option<(Self, Option<&'static str>)> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let marker = |word| {
            let rest = after_rev(word)?;
            Self::parse(rest.strip_prefix('.').unwrap_or(rest).split('.').next()?)
        };
        let mut markers: Vec<_> = stem.split(is_separator).skip(1).filter_map(marker).collect();
        let last = markers.pop()?;
        let doubt = if markers.iter().any(|other| other.token != last.token) {
            Some("names more than one revision")
        } else {
            last.token
                .contains(['I', 'O'])
                .then_some("has a revision letter that reads like a digit (I or O)")
        };
        Some((last, doubt))
    }

    /// Whether this is the revision that `token`, from [`requested`], means.
    pub fn is(&self, token: &str) -> bool {
        Self::parse(token).is_some_and(|asked| asked.rank == self.rank)
    }
}

/// "rev. b" and "Revision B" both ask for `B`.
pub(crate) fn requested(words: &str) -> String {
    let words = words.trim().to_uppercase();
    let rest = words.strip_prefix("REVISION").or_else(|| words.strip_prefix("REV"));
    rest.map_or(words.as_str(), |rest| rest.trim_start_matches([' ', '.', '_', '-'])).into()
}

/// The first group of the part code that opens a name, in upper case: `J` in `J-BRKT-04_RevC.pdf`.
pub(crate) fn code_prefix(name: &str) -> Option<String> {
    let mut group_start = 0;
    for (at, c) in name.char_indices().filter(|(_, c)| !c.is_ascii_alphanumeric()) {
        let next = at + c.len_utf8();
        if at > group_start && is_separator(c) && after_rev(&name[next..]).is_some() {
            return name[..at].split('-').next().map(str::to_ascii_uppercase);
        }
        if at == group_start || c != '-' {
            break;
        }
        group_start = next;
    }
    None
}

fn is_separator(c: char) -> bool {
    c == '_' || c == '-' || c.is_whitespace()
}

fn after_rev(word: &str) -> Option<&str> {
    word.split_at_checked(3).filter(|(head, _)| head.eq_ignore_ascii_case("rev")).map(|(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_marker_is_the_revision() {
        for (name, expected) in [
            ("A-1_RevC_Bracket.pdf", Some((Rank::Letter(3), false))),
            ("A-1 rev.aa.pdf", Some((Rank::Letter(27), false))),
            ("A-1-Rev10.tar.gz", Some((Rank::Number(10), false))),
            ("A-1_RevB_revb", Some((Rank::Letter(2), false))),
            ("A-1_RevB_RevC.pdf", Some((Rank::Letter(3), true))),
            ("A-1_RevO.pdf", Some((Rank::Letter(15), true))),
            ("A-1_Review.pdf", None),
            ("A-1_Rev1234.pdf", None),
            ("A-1_RevB2.pdf", None),
            ("A-1_Rev.pdf", None),
            ("RevB.pdf", None),
            ("ä_reä_Revä", None),
        ] {
            let got = Revision::in_name(name).map(|(revision, doubt)| (revision.rank, doubt.is_some()));
            assert_eq!(got, expected, "{name}");
        }
    }

    #[test]
    fn prefixes_and_requests_are_read_in_any_case() {
        for (name, prefix) in [
            ("kj-brkt-04_RevA.pdf", Some("KJ")),
            ("J-1-Rev2.pdf", Some("J")),
            ("J7\u{a0}rev2.pdf", Some("J7")),
            ("J-1_old_RevA.pdf", None),
            ("J--1_RevA.pdf", None),
            ("_RevA.pdf", None),
        ] {
            assert_eq!(code_prefix(name).as_deref(), prefix, "{name}");
        }
        for words in ["b", " Rev. b", "revision_B", "REVB"] {
            assert_eq!(requested(words), "B");
        }
    }
}
