//! A scrollable stretch of text: where it is, and its layout from the last frame.

use std::ops::{Range, RangeInclusive};

use ratatui::prelude::{Position, Rect};

use crate::text::Document;

/// One block of text, laid out.
pub struct Laid {
    pub document: Document,
    pub first_row: usize,
    pub indent: u16,
    /// The block that the reader is about, as against notes around it.
    pub is_main: bool,
    pub matches: Matches,
}

#[derive(Default)]
pub struct Matches {
    pub needle: String,
    pub searched_bytes: usize,
    pub found: Vec<Range<usize>>,
}

/// Somewhere to scroll to, once the text is laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Bytes of the main block.
    Bytes(Range<usize>),
    /// These blocks, or as much of their start as fits.
    Blocks(RangeInclusive<usize>),
    Match {
        forward: bool,
    },
}

#[derive(Default)]
pub struct Reader {
    pub blocks: Vec<Laid>,
    pub area: Rect,
    pub rows: usize,
    pub top: usize,
    /// The user has scrolled away from the tail.
    pub detached: bool,
    pub was_streaming: bool,
    /// Once the text is whole, its start is shown, unless the user has scrolled.
    pub rests_at_start: bool,
    pub goal: Option<Goal>,
    pub needle: String,
    /// The match that was jumped to, counted through all blocks.
    pub current_match: Option<usize>,
}

impl Reader {
    pub fn last_top(&self) -> usize {
        self.rows.saturating_sub(self.area.height.into())
    }

    pub fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.last_top());
        self.detached = rows < 0 || self.top < self.last_top();
    }

    pub fn search(&mut self, needle: String) {
        (self.needle, self.current_match, self.goal) = (needle, None, Some(Goal::Match { forward: true }));
    }

    pub fn match_count(&self) -> usize {
        self.blocks.iter().map(|block| block.matches.found.len()).sum()
    }

    pub fn main(&self) -> Option<&Laid> {
        self.blocks.iter().find(|block| block.is_main)
    }

    /// The main block's text, or else all of it.
    pub fn text(&self) -> String {
        let all = || self.blocks.iter().map(|block| block.document.source()).collect::<Vec<_>>().join("\n");
        self.main().map_or_else(all, |main| main.document.source().into())
    }

    /// The index of the block under a click.
    pub fn block_at(&self, at: Position) -> Option<usize> {
        let row = self.area.contains(at).then(|| self.top + usize::from(at.y - self.area.y))?;
        self.blocks.iter().rposition(|block| block.first_row <= row)
    }

    /// The bytes of the main block under a click; in the gutter, those of the whole row.
    pub fn bytes_at(&self, at: Position) -> Option<Range<usize>> {
        let main = self.main().filter(|_| self.area.contains(at))?;
        let row =
            main.document.row((self.top + usize::from(at.y - self.area.y)).checked_sub(main.first_row)?)?;
        let Some(column) = (at.x - self.area.x).checked_sub(main.indent) else { return Some(row.source()) };
        let mut right = 0;
        let glyph = row.glyphs().find(|glyph| {
            right += u16::from(glyph.width);
            right > column
        });
        glyph.map(|glyph| glyph.source)
    }
}
