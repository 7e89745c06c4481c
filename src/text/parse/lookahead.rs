//! A view of the source that notes when an answer depended on where the text ends.

use std::cell::Cell;
use std::ops::Range;

use crate::text::glyph::{Look, Strip};

/// The source, as the parser sees it. While [`Self::saw_end`] is false, more text would change no answer given so far.
pub struct Lookahead<'a> {
    text: &'a str,
    saw_end: Cell<bool>,
}

impl<'a> Lookahead<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, saw_end: Cell::new(false) }
    }

    pub fn saw_end(&self) -> bool {
        self.saw_end.get()
    }

    /// A view that stops at `end`, which has been looked at already.
    pub fn up_to(&self, end: usize) -> Self {
        Self::new(self.slice(0..end))
    }

    pub fn peek(&self, at: usize) -> Option<char> {
        let next = self.rest(at).chars().next();
        if next.is_none() {
            self.saw_end.set(true);
        }
        next
    }

    pub fn before(&self, at: usize) -> Option<char> {
        self.slice(0..at).chars().next_back()
    }

    /// Whether `expected` stands at `at`.
    pub fn has(&self, at: usize, expected: &str) -> bool {
        let rest = self.rest(at);
        if rest.len() < expected.len() && expected.starts_with(rest) {
            self.saw_end.set(true);
        }
        rest.starts_with(expected)
    }

    /// The end of the run of `wanted` characters at `from`, looking about `reach` bytes ahead at most.
    pub fn skip(&self, from: usize, reach: usize, wanted: impl Fn(char) -> bool) -> usize {
        let mut at = from;
        while at - from < reach
            && let Some(c) = self.peek(at).filter(|&c| wanted(c))
        {
            at += c.len_utf8();
        }
        at
    }

    /// The end of the line, if it is within `reach`.
    pub fn line_end(&self, from: usize, reach: usize) -> Option<usize> {
        let end = self.skip(from, reach, |c| c != '\n');
        matches!(self.peek(end), None | Some('\n')).then_some(end)
    }

    /// Where the line after the one that ends at `end` begins.
    pub fn next_line(&self, end: usize) -> usize {
        end + usize::from(self.has(end, "\n"))
    }

    /// Text that has been looked at already.
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    pub(in crate::text) fn verbatim(&self, range: Range<usize>, look: Look) -> Strip {
        Strip::verbatim(self.text, range, look)
    }

    fn rest(&self, at: usize) -> &'a str {
        self.text.get(at..).unwrap_or_default()
    }
}
