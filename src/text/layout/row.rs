//! One row of a document.

use std::ops::Range;

use crate::text::glyph::{Glyph, Strip};

/// Where a row was broken off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowEnd {
    BetweenWords,
    InsideWord,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    strip: Strip,
    source: Range<usize>,
    reach: usize,
    end: RowEnd,
}

impl Row {
    pub(super) fn after(previous: Option<&Self>, strip: Strip, end: RowEnd) -> Self {
        let reach = previous.map_or(0, Self::reach);
        let source = strip.source().unwrap_or(reach..reach);
        Self { strip, reach: reach.max(source.end), source, end }
    }

    pub fn glyphs(&self) -> impl Iterator<Item = Glyph<'_>> {
        self.strip.glyphs()
    }

    /// The bytes from the first that the row shows to the last. If it shows none, the empty range where the rows above end.
    pub fn source(&self) -> Range<usize> {
        self.source.clone()
    }

    /// The end of all that this row and those above show. Unlike `source`, it never goes back.
    pub(in crate::text) fn reach(&self) -> usize {
        self.reach
    }

    pub(in crate::text) fn ends_inside_word(&self) -> bool {
        self.end == RowEnd::InsideWord
    }
}
