//! Matching paths by their letters and digits alone, without allocating per file.

use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

pub struct Mentions(Vec<Finder<'static>>);

impl Mentions {
    pub fn new(words: &[String]) -> Self {
        let finder = |word: &String| {
            let mut reduced = Vec::new();
            reduce(word.as_bytes(), &mut reduced);
            Finder::new(&reduced).into_owned()
        };
        Self(words.iter().map(finder).collect())
    }

    /// A test for the names in `folder`.
    pub fn within(&self, folder: &str) -> impl FnMut(&[u8]) -> bool {
        let mut path = Vec::with_capacity(256);
        reduce(folder.as_bytes(), &mut path);
        let prefix = path.len();
        move |name| {
            path.truncate(prefix);
            reduce(name, &mut path);
            self.0.iter().any(|word| word.find(&path).is_some())
        }
    }
}

/// Accents go too, so that composed and decomposed names match alike.
fn reduce(text: &[u8], into: &mut Vec<u8>) {
    if text.is_ascii() {
        into.extend(text.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase));
        return;
    }
    let letters = text.utf8_chunks().flat_map(|chunk| chunk.valid().nfkd()).flat_map(char::to_lowercase);
    for letter in letters.filter(|letter| letter.is_alphanumeric()) {
        let letter = if letter == 'ς' { 'σ' } else { letter };
        into.extend(letter.encode_utf8(&mut [0; 4]).bytes());
    }
}
