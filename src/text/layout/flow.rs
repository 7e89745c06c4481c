//! A text as blocks that are not wrapped, for a page that does its own wrapping.

use super::formula;
use super::row::{Row, RowEnd};
use crate::text::glyph::Strip;
use crate::text::parse::{self, LineKind, Mode, Piece, TablePart};

/// The columns that a matrix or a set of aligned equations may take.
const FORMULA_COLUMNS: usize = 96;

#[derive(Debug)]
pub enum Flow {
    /// `indent` is in columns, and `label` is a list item's bullet or number.
    Line {
        kind: LineKind,
        indent: usize,
        label: String,
        text: Row,
    },
    /// The end of a paragraph.
    Gap,
    Code(Vec<Row>),
    /// A formula on lines of its own. Several lines align only in a font of fixed width.
    Formula(Vec<Row>),
    /// A table, whose first row is the header.
    Table(Vec<Vec<Row>>),
    Rule,
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Flow>,
    kind: LineKind,
    indent: usize,
    label: String,
    text: Strip,
    /// The line has made a block already, so that an empty rest of it is no gap.
    has_block: bool,
}

pub fn flow(source: &str, mode: Mode) -> Vec<Flow> {
    let mut builder = Builder::default();
    for piece in parse::pieces(source, mode) {
        builder.add(piece);
    }
    builder.end_text();
    builder.blocks
}

impl Builder {
    fn add(&mut self, piece: Piece) {
        match piece {
            Piece::Line { margin, label, kind } => {
                (self.kind, self.indent, self.has_block) = (kind, margin.width(), false);
                self.label = label.text().trim().into();
            }
            Piece::Text(strip) => self.text.append(&strip),
            Piece::Code(_) => {}
            Piece::Rule => self.block(Flow::Rule),
            Piece::Formula { formula, display } => match &formula::lay_out(formula, FORMULA_COLUMNS)[..] {
                [line] if !display => self.text.append(line),
                lines => self.block(Flow::Formula(lines.iter().cloned().map(row).collect())),
            },
            Piece::Table { cells, part } => {
                let rows = cells.into_iter().map(|cells| cells.into_iter().map(row).collect());
                match self.blocks.last_mut() {
                    Some(Flow::Table(earlier)) if part == TablePart::Later => earlier.extend(rows),
                    _ => self.blocks.push(Flow::Table(rows.collect())),
                }
                self.has_block = true;
            }
            Piece::End if self.kind == LineKind::Verbatim => self.end_code_line(),
            Piece::End => {
                self.end_text();
                if !self.has_block && !matches!(self.blocks.last(), None | Some(Flow::Gap)) {
                    self.blocks.push(Flow::Gap);
                }
            }
        }
    }

    fn block(&mut self, block: Flow) {
        self.end_text();
        self.blocks.push(block);
        self.has_block = true;
    }

    fn end_text(&mut self) {
        if self.label.is_empty() && self.text.text().trim().is_empty() {
            self.text = Strip::default();
        } else if self.kind == LineKind::Verbatim {
            self.end_code_line();
        } else {
            let (label, text) = (std::mem::take(&mut self.label), row(std::mem::take(&mut self.text)));
            self.blocks.push(Flow::Line { kind: self.kind, indent: self.indent, label, text });
            self.has_block = true;
        }
    }

    fn end_code_line(&mut self) {
        let line = row(std::mem::take(&mut self.text));
        match self.blocks.last_mut() {
            Some(Flow::Code(lines)) => lines.push(line),
            _ => self.blocks.push(Flow::Code(vec![line])),
        }
    }
}

fn row(mut strip: Strip) -> Row {
    strip.trim_end();
    strip.absorb_decoration();
    Row::after(None, strip, RowEnd::BetweenWords)
}
