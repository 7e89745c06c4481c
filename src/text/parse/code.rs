//! Text that is shown as it is: code, and all of a raw document.

use std::ops::Range;

use super::inline::graphemes_end;
use super::{LineKind, Parser, Piece, Place, Reader, is_blank};
use crate::text::glyph::{Ink, Strip};

const LONGEST_FENCE: usize = 80;
const LONGEST_SPAN: usize = 512;
/// The most bytes that a step looks ahead for the end of a word.
const PART: usize = 160;

/// The line that opened a code block.
#[derive(Clone, Copy, Debug)]
pub struct Fence {
    mark: char,
    length: usize,
    indent: usize,
}

impl Fence {
    /// The fence at `at`, and the rest of its line.
    pub fn at(reader: &Reader<'_>, at: usize) -> Option<(Self, Range<usize>)> {
        let mark = reader.peek(at).filter(|c| matches!(c, '`' | '~'))?;
        let start = Some(reader.skip(at, LONGEST_FENCE, |c| c == mark)).filter(|end| end - at >= 3)?;
        let rest = start..reader.line_end(start, LONGEST_FENCE)?;
        (!reader.slice(rest.clone()).contains(mark))
            .then_some((Self { mark, length: start - at, indent: 0 }, rest))
    }

    /// The end of the line that begins at `at`, if it closes this block.
    pub fn closed_at(self, reader: &Reader<'_>, at: usize) -> Option<usize> {
        let (other, rest) = Self::at(reader, reader.skip(at, LONGEST_FENCE, is_blank))?;
        let matches = other.mark == self.mark && other.length >= self.length;
        (matches && reader.slice(rest.clone()).trim().is_empty()).then_some(rest.end)
    }
}

/// The whole lines of a code block so far, and the words after its fence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub language: Range<usize>,
    pub lines: Range<usize>,
}

/// The text inside the backticks at `at`, and their end.
pub fn code_span(reader: &Reader<'_>, at: usize) -> Option<(Range<usize>, usize)> {
    let ticks_end = |from| reader.skip(from, 4, |c| c == '`');
    let start = Some(ticks_end(at)).filter(|&start| start > at)?;
    let mut end = start;
    while end - start < LONGEST_SPAN {
        let close = reader.skip(end, LONGEST_SPAN, |c| c != '`' && c != '\n');
        end = Some(ticks_end(close)).filter(|&end| end > close)?;
        if end - close == start - at {
            return Some((start..close, end));
        }
    }
    None
}

impl Parser {
    pub(super) fn open_fence(&mut self, at: usize, reader: &Reader<'_>) -> bool {
        let Some((fence, rest)) = Fence::at(reader, at) else { return false };
        self.fence = Some(Fence { indent: at - self.at, ..fence });
        self.at = reader.next_line(rest.end);
        self.block = Block { language: rest, lines: self.at..self.at };
        true
    }

    pub(super) fn begin_code_line(&mut self, fence: Fence, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        if let Some(end) = fence.closed_at(reader, self.at) {
            (self.at, self.fence) = (reader.next_line(end), None);
            return;
        }
        let mut margin = Strip::default();
        margin.pad_to(fence.indent + 2);
        pieces.push(Piece::Line { margin, label: Strip::default(), kind: LineKind::Verbatim });
        (self.at, self.place) = (reader.skip(self.at, fence.indent, is_blank), Place::Verbatim);
    }

    pub(super) fn begin_raw_line(&mut self, pieces: &mut Vec<Piece>) {
        pieces.push(Piece::Line {
            margin: Strip::default(),
            label: Strip::default(),
            kind: LineKind::Verbatim,
        });
        self.place = Place::Verbatim;
    }

    pub(super) fn verbatim(&mut self, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        let start = self.at;
        let mut end = reader.skip(start, 1, |c| c != '\n');
        end = reader.skip(end, PART, |c| !matches!(c, ' ' | ',' | '\n'));
        if !matches!(reader.peek(end), None | Some(' ' | ',' | '\n')) {
            end = graphemes_end(reader, start, end - start, |_| true);
        }
        self.at = reader.next_line(end);
        let ink = if self.fence.is_some() { Ink::Code } else { Ink::Text };
        pieces.push(Piece::Text(reader.verbatim(start..end, ink.into())));
        if self.at > end {
            self.block.lines.end = self.at;
            pieces.extend(self.fence.map(|_| Piece::Code(self.block.clone())));
            self.end_line(self.at, pieces);
        }
    }
}
