//! Turning pieces into rows: margins, gaps between paragraphs, and blocks.

use super::row::{Row, RowEnd};
use super::wrap::Wrap;
use super::{formula, table};
use crate::text::glyph::Strip;
use crate::text::parse::{LineKind, Piece, TablePart};

const DISPLAY_INDENT: usize = 2;

/// The state of the layout between two pieces.
#[derive(Clone, Debug, Default)]
pub struct Page {
    width: usize,
    wrap: Wrap,
    /// What stands before the next row of this line, and before each row after that.
    margin: Strip,
    hanging: Strip,
    line_has_row: bool,
    /// The line gets a row even if it is blank.
    line_needs_row: bool,
    after_block: bool,
    /// An empty row is owed before the next one.
    gap: bool,
    /// The column widths of the table being drawn.
    columns: Vec<usize>,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { width, wrap: Wrap::new(width), ..Self::default() }
    }

    pub fn draw(&mut self, pieces: impl IntoIterator<Item = Piece>, rows: &mut Vec<Row>) {
        for piece in pieces {
            self.draw_piece(piece, rows);
        }
    }

    fn draw_piece(&mut self, piece: Piece, rows: &mut Vec<Row>) {
        let room = self.wrap.width();
        match piece {
            Piece::Line { margin, label, kind } => self.begin_line(margin, &label, kind, rows),
            Piece::Text(strip) => self.write(&strip, rows),
            Piece::Code(_) => {}
            Piece::End => self.finish(rows),
            Piece::Rule => self.block(&[Strip::decoration(&"─".repeat(room.min(1000)))], 0, rows),
            Piece::Table { cells, part } => {
                if part == TablePart::First {
                    self.columns.clear();
                }
                let lines = table::lay_out(&cells, part, room, &mut self.columns);
                self.block(&lines, 0, rows);
            }
            Piece::Formula { formula, display } => {
                let indent = if room > 8 * DISPLAY_INDENT { DISPLAY_INDENT } else { 0 };
                match formula::lay_out(formula, room - indent).as_slice() {
                    [line] if !display => self.write(line, rows),
                    lines => self.block(lines, indent, rows),
                }
            }
        }
    }

    /// Ends the line. A line that shows nothing is a gap, and gaps in a row count once.
    pub fn finish(&mut self, rows: &mut Vec<Row>) {
        let row = self.wrap.take();
        if !row.is_empty() || (self.line_needs_row && !self.line_has_row) {
            self.emit(&row, RowEnd::BetweenWords, rows);
        }
        self.gap |= !self.line_has_row;
        self.line_needs_row = false;
    }

    fn begin_line(&mut self, mut margin: Strip, label: &Strip, kind: LineKind, rows: &mut Vec<Row>) {
        self.line_needs_row = matches!(kind, LineKind::Quote | LineKind::Verbatim) || !label.is_empty();
        (self.line_has_row, self.after_block) = (false, false);
        // A margin takes at most half the width, and gives way before a label does.
        let most = self.width.saturating_sub(2).min(self.width / 2);
        let hangs = label.width() <= most;
        margin.split_off(most.saturating_sub(label.width()));
        self.hanging.clone_from(&margin);
        if hangs {
            margin.append(label);
            self.hanging.pad_to(margin.width());
        }
        self.wrap = Wrap::new(self.width - margin.width());
        self.margin = margin;
        if !hangs {
            self.write(label, rows);
        }
    }

    fn write(&mut self, strip: &Strip, rows: &mut Vec<Row>) {
        let mut filled = Vec::new();
        for glyph in strip.glyphs() {
            self.after_block &= glyph.text == " ";
            if !self.after_block {
                self.wrap.push(glyph, &mut |row, end| filled.push((row, end)));
            }
        }
        for (row, end) in filled {
            self.emit(&row, end, rows);
        }
    }

    /// Draws lines on rows of their own.
    fn block(&mut self, lines: &[Strip], indent: usize, rows: &mut Vec<Row>) {
        if !self.wrap.is_empty() {
            let row = self.wrap.take();
            self.emit(&row, RowEnd::BetweenWords, rows);
        }
        for line in lines {
            for part in Wrap::all(line, self.wrap.width() - indent) {
                let mut row = Strip::default();
                row.pad_to(indent);
                row.append(&part);
                self.emit(&row, RowEnd::BetweenWords, rows);
            }
        }
        self.after_block = true;
    }

    fn emit(&mut self, body: &Strip, end: RowEnd, rows: &mut Vec<Row>) {
        if std::mem::take(&mut self.gap) && !rows.is_empty() {
            rows.push(Row::after(rows.last(), Strip::default(), RowEnd::BetweenWords));
        }
        let mut strip = std::mem::replace(&mut self.margin, self.hanging.clone());
        strip.append(body);
        strip.trim_end();
        rows.push(Row::after(rows.last(), strip, end));
        self.line_has_row = true;
    }
}
