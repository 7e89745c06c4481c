//! Cutting a source into pieces, in small steps that each look only a bounded way ahead.
//!
//! This is not CommonMark, which needs the whole text, joins lines, and reads `a*b*c` and `\(` as markup.

mod code;
mod emphasis;
mod inline;
mod line;
mod maths;
mod reader;
mod table;

pub(super) use code::{Block, Fence, code_span};
pub(super) use line::{heading, label};
pub(super) use maths::delimited;
pub(super) use reader::Reader;

use super::glyph::{Look, Strip};
use super::latex::Formula;
use super::plain::one_line;

/// How a source is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// What models write: Markdown with LaTeX.
    Markdown,
    /// LaTeX and line breaks, but no Markdown emphasis, headings or quotes.
    Question,
    /// The source as it is.
    Raw,
    /// `Raw`, to be coloured as JSON.
    Json,
    /// `Raw`, to be coloured as a prompt.
    Template,
}

/// What a line is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineKind {
    #[default]
    Text,
    Heading,
    Quote,
    Verbatim,
}

/// What a step yields. Pieces know nothing of the width.
#[derive(Debug)]
pub(super) enum Piece {
    /// A line begins. Its rows hang from `label`.
    Line {
        margin: Strip,
        label: Strip,
        kind: LineKind,
    },
    Text(Strip),
    Formula {
        formula: Formula,
        display: bool,
    },
    /// Some rows of a table: with `header`, its first.
    Table {
        cells: Vec<Vec<Strip>>,
        header: bool,
    },
    /// A code block has another whole line.
    Code(Block),
    Rule,
    End,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    LineStart,
    Prose(Look),
    Verbatim,
    Table,
}

#[derive(Clone, Debug)]
pub(super) struct Parser {
    mode: Mode,
    at: usize,
    place: Place,
    fence: Option<Fence>,
    /// The last code block.
    block: Block,
}

impl Parser {
    pub fn new(mode: Mode) -> Self {
        Self { mode, at: 0, place: Place::LineStart, fence: None, block: Block::default() }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Adds the next few pieces, or returns false at the end of the text.
    pub fn step(&mut self, reader: &Reader<'_>, pieces: &mut Vec<Piece>) -> bool {
        let Some(next) = reader.peek(self.at) else { return false };
        match self.place {
            Place::LineStart if !matches!(self.mode, Mode::Markdown | Mode::Question) => {
                self.begin_raw_line(pieces)
            }
            Place::LineStart => match self.fence {
                Some(fence) => self.begin_code_line(fence, reader, pieces),
                None => self.begin_line(reader, pieces),
            },
            Place::Table => self.continue_table(reader, pieces),
            Place::Verbatim => self.verbatim(reader, pieces),
            Place::Prose(_) if next == '\n' => self.end_line(self.at + 1, pieces),
            Place::Prose(look) => self.at = inline::step(reader, self.at, self.mode, look, pieces),
        }
        true
    }

    fn end_line(&mut self, next: usize, pieces: &mut Vec<Piece>) {
        pieces.push(Piece::End);
        (self.at, self.place) = (next, Place::LineStart);
    }
}

/// `text` on one line, with its LaTeX as Unicode.
pub fn inline(text: &str) -> String {
    one_line(flatten(pieces(text, Mode::Question)).text())
}

/// All the pieces of a finished text.
pub(super) fn pieces(text: &str, mode: Mode) -> Vec<Piece> {
    let (reader, mut parser, mut pieces) = (Reader::new(text), Parser::new(mode), Vec::new());
    while parser.step(&reader, &mut pieces) {}
    pieces
}

fn flatten(pieces: Vec<Piece>) -> Strip {
    let mut flat = Strip::default();
    for piece in pieces {
        flat.append(&match piece {
            Piece::Line { label: strip, .. } | Piece::Text(strip) => strip,
            Piece::Formula { formula, .. } => {
                Strip::joined(formula.lines.iter().map(|line| &line.flat), "; ")
            }
            Piece::Table { cells, .. } => {
                Strip::joined(&cells.iter().map(|row| Strip::joined(row, ", ")).collect::<Vec<_>>(), "; ")
            }
            Piece::Code(_) => continue,
            Piece::Rule | Piece::End => Strip::decoration(" "),
        });
    }
    flat
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r')
}
