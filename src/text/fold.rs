//! Text with its small differences taken out, for searching.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

/// Lower case, plain quotes and dashes, `₂` as `2`, single spaces; with the way back to the source.
#[derive(Default)]
pub(super) struct Folded {
    text: String,
    /// The source of each byte of `text`.
    sources: Vec<Range<usize>>,
}

impl Folded {
    pub fn push(&mut self, c: char, source: &Range<usize>) {
        decompose_compatible(c, |part| {
            match part {
                _ if part.is_whitespace() && self.text.ends_with(' ') => {}
                _ if part.is_whitespace() => self.text.push(' '),
                '‐'..='―' | '−' => self.text.push('-'),
                '‘' | '’' | '′' => self.text.push('\''),
                '“' | '”' => self.text.push('"'),
                'ς' => self.text.push('σ'),
                _ => self.text.extend(part.to_lowercase()),
            };
        });
        self.sources.resize(self.text.len(), source.clone());
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The source of each place where `needle`, itself folded, occurs.
    pub fn find<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.text.match_indices(needle).filter_map(|(start, found)| {
            let sources = self.sources.get(start..start + found.len())?.iter();
            let sources = sources.filter(|source| !source.is_empty()).cloned();
            sources.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
        })
    }
}
