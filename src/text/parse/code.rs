//! Text that is shown as it is: code, and all of a raw document.

use std::ops::Range;

use super::inline::graphemes_end;
use super::{LineKind, Lookahead, Parser, Piece, Within, is_blank};
use crate::text::glyph::{Ink, Strip};

const LONGEST_FENCE: usize = 80;
const LONGEST_SPAN: usize = 512;
/// The most bytes that a step looks ahead for the end of a word.
const PART: usize = 160;

/// A line that opens or closes a code block.
#[derive(Clone, Copy, Debug)]
pub struct Fence {
    mark: char,
    length: usize,
    indent: usize,
    pub line_end: usize,
}

impl Fence {
    /// The fence that begins at `at`.
    pub fn at(source: &Lookahead<'_>, at: usize) -> Option<Self> {
        let mark = source.peek(at).filter(|c| matches!(c, '`' | '~'))?;
        let start = source.skip(at, LONGEST_FENCE, |c| c == mark);
        if start - at < 3 {
            return None;
        }
        let end = source.line_end(start, LONGEST_FENCE)?;
        let fence = Self { mark, length: start - at, indent: 0, line_end: end };
        if source.slice(start..end).contains(mark) { None } else { Some(fence) }
    }

    /// The end of the line that begins at `at`, if it closes this block.
    pub fn closed_at(self, source: &Lookahead<'_>, at: usize) -> Option<usize> {
        let start = source.skip(at, LONGEST_FENCE, is_blank);
        let other = Self::at(source, start)?;
        let is_bare = source.slice(start + other.length..other.line_end).trim().is_empty();
        (other.mark == self.mark && other.length >= self.length && is_bare).then_some(other.line_end)
    }
}

/// The whole lines of a code block so far, and the words after its fence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CodeBlock {
    pub language: Range<usize>,
    pub lines: Range<usize>,
}

/// Code between backticks.
pub struct CodeSpan {
    pub inside: Range<usize>,
    pub end: usize,
}

/// The code span that opens at `at`.
pub fn code_span(source: &Lookahead<'_>, at: usize) -> Option<CodeSpan> {
    let ticks_end = |from| Some(source.skip(from, 4, |c| c == '`')).filter(|&end| end > from);
    let start = ticks_end(at)?;
    let mut end = start;
    while end - start < LONGEST_SPAN {
        let close = source.skip(end, LONGEST_SPAN, |c| c != '`' && c != '\n');
        end = ticks_end(close)?;
        if end - close == start - at {
            return Some(CodeSpan { inside: start..close, end });
        }
    }
    None
}

impl Parser {
    pub(super) fn open_fence(&mut self, at: usize, source: &Lookahead<'_>) -> bool {
        let Some(fence) = Fence::at(source, at) else { return false };
        self.fence = Some(Fence { indent: at - self.at, ..fence });
        self.at = source.next_line(fence.line_end);
        self.block = CodeBlock { language: at + fence.length..fence.line_end, lines: self.at..self.at };
        true
    }

    pub(super) fn begin_code_line(&mut self, fence: Fence, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) {
        if let Some(end) = fence.closed_at(source, self.at) {
            (self.at, self.fence) = (source.next_line(end), None);
            return;
        }
        let mut margin = Strip::default();
        margin.pad_to(fence.indent + 2);
        pieces.push(Piece::Line { margin, label: Strip::default(), kind: LineKind::Verbatim });
        (self.at, self.within) = (source.skip(self.at, fence.indent, is_blank), Within::Verbatim);
    }

    pub(super) fn verbatim(&mut self, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) {
        let start = self.at;
        let mut end = source.skip(start, 1, |c| c != '\n');
        end = source.skip(end, PART, |c| !matches!(c, ' ' | ',' | '\n'));
        if !matches!(source.peek(end), None | Some(' ' | ',' | '\n')) {
            end = graphemes_end(source, start, end - start, |_| true);
        }
        self.at = source.next_line(end);
        let ink = if self.fence.is_some() { Ink::Code } else { Ink::Text };
        pieces.push(Piece::Text(source.verbatim(start..end, ink.into())));
        if self.at > end {
            self.block.lines.end = self.at;
            if self.fence.is_some() {
                pieces.push(Piece::Code(self.block.clone()));
            }
            self.end_line(self.at, pieces);
        }
    }
}
