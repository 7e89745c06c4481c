//! One row of a document.

use std::ops::Range;

use crate::text::glyph::{Glyph, Strip};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    strip: Strip,
    source: Range<usize>,
    reach: usize,
    ends_inside_word: bool,
}

impl Row {
    pub(super) fn after(previous: Option<&Self>, strip: Strip, ends_inside_word: bool) -> Self {
        let reach = previous.map_or(0, Self::reach);
        let source = strip.source().unwrap_or(reach..reach);
        Self { strip, reach: reach.max(source.end), source, ends_inside_word }
    }

    pub fn glyphs(&self) -> impl Iterator<Item = Glyph<'_>> {
        self.strip.glyphs()
    }

    /// From the first byte shown to the last. If none is, the empty range where the rows above end.
    pub fn source(&self) -> Range<usize> {
        self.source.clone()
    }

    /// The end of all that this row and those above show. Unlike `source`, it never goes back.
    pub(in crate::text) fn reach(&self) -> usize {
        self.reach
    }

    pub(in crate::text) fn ends_inside_word(&self) -> bool {
        self.ends_inside_word
    }
}
