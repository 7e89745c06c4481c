//! Word wrapping, a glyph at a time.

use super::row::RowEnd;
use crate::text::glyph::{Glyph, Strip};

/// East Asian punctuation that may not begin a row.
const CLOSING: &str = "，。、；：！？）」』】》";

/// The row being filled.
#[derive(Clone, Debug, Default)]
pub(super) struct Wrap {
    width: usize,
    row: Strip,
    /// How many glyphs stay behind if the row is broken at the latest good place.
    break_at: Option<usize>,
    has_word: bool,
    after_wide: bool,
    /// A space did not fit, so the next word begins a row.
    full: bool,
}

impl Wrap {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Wraps a whole strip to `width`.
    pub fn all(strip: &Strip, width: usize) -> Vec<Strip> {
        let (mut wrap, mut rows) = (Self::new(width), Vec::new());
        for glyph in strip.glyphs() {
            wrap.push(glyph, &mut |row, _| rows.push(row));
        }
        rows.push(wrap.take());
        rows
    }

    /// Adds a glyph. `emit` gets each row that this fills.
    pub fn push(&mut self, mut glyph: Glyph<'_>, emit: &mut impl FnMut(Strip, RowEnd)) {
        if usize::from(glyph.width) > self.width.max(2) {
            (glyph.text, glyph.width) = ("…", 1);
        }
        if glyph.text == " " {
            self.full |= self.row.width() >= self.width;
            if !self.full {
                self.row.push(glyph);
            }
            self.break_at = self.has_word.then_some(self.row.len());
            return;
        }
        let wide = glyph.width > 1;
        if self.has_word && (wide || self.after_wide) && !CLOSING.contains(glyph.text) {
            self.break_at = Some(self.row.len());
        }
        while !self.row.is_empty() && self.row.width() + usize::from(glyph.width) > self.width {
            let carried = self.row.split_off(self.break_at.unwrap_or(usize::MAX));
            let is_between_words = self.full || self.row.text().ends_with(' ');
            let row = self.take();
            if !row.is_empty() {
                emit(row, if is_between_words { RowEnd::BetweenWords } else { RowEnd::InsideWord });
            }
            self.row = carried;
        }
        (self.has_word, self.after_wide) = (true, wide || glyph.text == "—");
        self.row.push(glyph);
    }

    /// Ends the row.
    pub fn take(&mut self) -> Strip {
        let mut row = std::mem::replace(self, Self::new(self.width)).row;
        row.trim_end();
        row
    }

    pub fn is_empty(&self) -> bool {
        self.row.is_empty()
    }

    pub fn width(&self) -> usize {
        self.width
    }
}
