//! The JSON around a token. Most servers repeat it byte for byte, and then it is parsed only once.

/// What stood before and after the text in the last chunk that held nothing but text.
#[derive(Default)]
pub struct Envelope {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Envelope {
    /// `text` is what `json` gave. One with an escape is a copy that has no place in `json`, and is passed over.
    pub fn learn(&mut self, json: &str, text: &str) {
        let start = text.as_ptr().addr().wrapping_sub(json.as_ptr().addr());
        let Some((before, rest)) = json.as_bytes().split_at_checked(start) else { return };
        let Some(after) = rest.strip_prefix(text.as_bytes()).filter(|_| !text.is_empty()) else { return };
        before.clone_into(&mut self.before);
        after.clone_into(&mut self.after);
    }

    /// The text of a chunk that differs from the one learnt in nothing else, if it needs no unescaping.
    pub fn open<'a>(&self, json: &'a [u8]) -> Option<&'a str> {
        let text = json.strip_prefix(self.before.as_slice())?.strip_suffix(self.after.as_slice())?;
        let is_literal = text.iter().all(|byte| !matches!(byte, b'"' | b'\\' | ..b' '));
        std::str::from_utf8(text).ok().filter(|_| is_literal && !text.is_empty() && !self.before.is_empty())
    }
}
