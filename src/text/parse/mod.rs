//! Cutting a source into pieces, in small steps that each look only a bounded way ahead.
//!
//! This is not CommonMark, which needs the whole text, joins lines, and reads `a*b*c` and `\(` as markup.

mod code;
mod emphasis;
mod inline;
mod line;
mod lookahead;
mod maths;
mod table;

pub(super) use code::{CodeBlock, Fence, code_span};
pub(super) use line::{heading, label};
pub(super) use lookahead::Lookahead;
pub(super) use maths::delimited;

use super::glyph::{Look, Strip};
use super::latex::Formula;
use super::terminal_text::one_line;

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

/// Which part of a table some rows are. The first part starts with the header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TablePart {
    First,
    Later,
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
    /// Some rows of a table.
    Table {
        cells: Vec<Vec<Strip>>,
        part: TablePart,
    },
    /// A code block has another whole line.
    Code(CodeBlock),
    Rule,
    End,
}

impl Piece {
    /// The start of a line without a margin or a label.
    fn bare_line(kind: LineKind) -> Self {
        Self::Line { margin: Strip::default(), label: Strip::default(), kind }
    }
}

/// What the parser is in the middle of.
#[derive(Clone, Copy, Debug)]
enum Within {
    LineStart,
    Prose(Look),
    Verbatim,
    Table,
}

#[derive(Clone, Debug)]
pub(super) struct Parser {
    mode: Mode,
    at: usize,
    within: Within,
    fence: Option<Fence>,
    /// The last code block.
    block: CodeBlock,
}

impl Parser {
    pub fn new(mode: Mode) -> Self {
        Self { mode, at: 0, within: Within::LineStart, fence: None, block: CodeBlock::default() }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Adds the next few pieces, or returns false at the end of the text.
    pub fn step(&mut self, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) -> bool {
        let Some(next) = source.peek(self.at) else { return false };
        match self.within {
            Within::LineStart if !matches!(self.mode, Mode::Markdown | Mode::Question) => {
                pieces.push(Piece::bare_line(LineKind::Verbatim));
                self.within = Within::Verbatim;
            }
            Within::LineStart => match self.fence {
                Some(fence) => self.begin_code_line(fence, source, pieces),
                None => self.begin_line(source, pieces),
            },
            Within::Table => self.continue_table(source, pieces),
            Within::Verbatim => self.verbatim(source, pieces),
            Within::Prose(_) if next == '\n' => self.end_line(self.at + 1, pieces),
            Within::Prose(look) => self.at = inline::step(source, self.at, self.mode, look, pieces),
        }
        true
    }

    fn end_line(&mut self, next: usize, pieces: &mut Vec<Piece>) {
        pieces.push(Piece::End);
        (self.at, self.within) = (next, Within::LineStart);
    }
}

/// `text` on one line, with its LaTeX as Unicode.
pub fn inline(text: &str) -> String {
    one_line(flatten(pieces(text, Mode::Question)).text())
}

/// All the pieces of a finished text.
pub(super) fn pieces(text: &str, mode: Mode) -> Vec<Piece> {
    let (source, mut parser, mut pieces) = (Lookahead::new(text), Parser::new(mode), Vec::new());
    while parser.step(&source, &mut pieces) {
        // A step takes one word, to bound the work on a text that streams in. A finished text needs no such bound.
        if let Within::Prose(look) = parser.within {
            let end = parser.at + inline::plain_ascii_length(text.get(parser.at..).unwrap_or_default());
            if end > parser.at {
                pieces.push(Piece::Text(source.verbatim(parser.at..end, look)));
                parser.at = end;
            }
        }
    }
    pieces
}

/// Joins pieces into one line.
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
