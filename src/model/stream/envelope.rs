//! The JSON around a token. Most servers repeat it byte for byte, and then it is parsed only once.
//! Parsing every chunk would add about a third to the CPU time of a run.

/// What stood before and after the text in the last chunk that held nothing but text.
#[derive(Default)]
pub struct Envelope {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Envelope {
    /// Keeps what surrounds `text` in `json`, unless the place of `text` is in doubt.
    pub fn learn(&mut self, json: &str, text: &str) {
        let quoted = format!("\"{text}\"");
        let Some(at) = json.find(&quoted) else { return };
        if text.is_empty() || json.contains('\\') || json[at + 1..].contains(&quoted) {
            return;
        }
        let (before, after) = (&json.as_bytes()[..=at], &json.as_bytes()[at + 1 + text.len()..]);
        before.clone_into(&mut self.before);
        after.clone_into(&mut self.after);
    }

    /// The text of a chunk that differs from the learned chunk in nothing else, if the text has no escapes.
    pub fn open<'a>(&self, json: &'a [u8]) -> Option<&'a str> {
        let text = json.strip_prefix(self.before.as_slice())?.strip_suffix(self.after.as_slice())?;
        let is_literal = text.iter().all(|byte| !matches!(byte, b'"' | b'\\' | ..b' '));
        if !is_literal || text.is_empty() || self.before.is_empty() {
            return None;
        }
        std::str::from_utf8(text).ok()
    }
}
