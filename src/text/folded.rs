//! Text with its small differences taken out, for searching.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

use super::glyph::covering;

/// Text in lower case, with plain quotes and dashes, `₂` as `2` and single spaces; and the way back to its source.
#[derive(Default)]
pub(super) struct Folded {
    text: String,
    /// The source of each byte of `text`.
    sources: Vec<Range<usize>>,
}

impl Folded {
    /// Adds `text`, all of which stands for `source`.
    pub fn push(&mut self, text: &str, source: &Range<usize>) {
        for c in text.chars() {
            decompose_compatible(c, |part| match part {
                _ if part.is_whitespace() && self.text.ends_with(' ') => {}
                _ if part.is_whitespace() => self.text.push(' '),
                '‐'..='―' | '−' => self.text.push('-'),
                '‘' | '’' | '′' => self.text.push('\''),
                '“' | '”' => self.text.push('"'),
                'ς' => self.text.push('σ'),
                _ => self.text.extend(part.to_lowercase()),
            });
        }
        self.sources.resize(self.text.len(), source.clone());
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The source of each place where `needle`, itself folded, occurs.
    pub fn find<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let places = self.text.match_indices(needle).map(|(start, found)| start..start + found.len());
        places.filter_map(|place| covering(self.sources[place].iter().cloned()))
    }
}
