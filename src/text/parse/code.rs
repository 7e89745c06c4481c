//! Text that is shown as it is: code, and all of a raw document.

use std::ops::Range;
use std::sync::Arc;

use super::inline::graphemes_end;
use super::{Mode, Parser, Piece, Place, Reader, is_blank};
use crate::text::glyph::Strip;
use crate::text::syntax::Highlighter;

const LONGEST_FENCE: usize = 80;
const LONGEST_SPAN: usize = 512;
/// A longer line is coloured in parts, each ending at a space or comma if one comes soon.
const PART: usize = 160;
/// How many bytes of a block get colours. syntect is slow enough that more would hold up a resize.
const COLOURED_CODE: usize = 4 << 10;
const COLOURED_JSON: usize = 64 << 10;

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
        let language = reader.slice(rest.clone()).split_whitespace().next();
        self.highlighter = language.and_then(Highlighter::new).map(Arc::new);
        self.fence = Some(Fence { indent: at - self.at, ..fence });
        self.at = reader.next_line(rest.end);
        self.coloured_until = self.at + COLOURED_CODE;
        true
    }

    pub(super) fn begin_code_line(&mut self, fence: Fence, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        if let Some(end) = fence.closed_at(reader, self.at) {
            (self.at, self.fence, self.highlighter) = (reader.next_line(end), None, None);
            return;
        }
        let mut margin = Strip::default();
        margin.pad_to(fence.indent + 2);
        pieces.push(Piece::Line { margin, label: Strip::default(), keep: true });
        (self.at, self.place) = (reader.skip(self.at, fence.indent, is_blank), Place::Verbatim);
    }

    pub(super) fn begin_raw_line(&mut self, pieces: &mut Vec<Piece>) {
        if self.mode == Mode::Json && self.at == 0 {
            self.highlighter = Highlighter::new("json").map(Arc::new);
            self.coloured_until = COLOURED_JSON;
        }
        pieces.push(Piece::Line { margin: Strip::default(), label: Strip::default(), keep: true });
        self.place = Place::Verbatim;
    }

    pub(super) fn verbatim(&mut self, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        let (start, plain) = (self.at, self.verbatim_ink());
        self.highlighter.take_if(|_| start >= self.coloured_until);
        let mut end = reader.skip(start, if self.highlighter.is_some() { PART } else { 1 }, |c| c != '\n');
        end = reader.skip(end, PART, |c| !matches!(c, ' ' | ',' | '\n'));
        if !matches!(reader.peek(end), None | Some(' ' | ',' | '\n')) {
            end = graphemes_end(reader, start, end - start, |_| true);
            // Parted from what it escapes, a backslash would let a string end early.
            let backslashes = reader.slice(start..end).chars().rev().take_while(|&c| c == '\\').count();
            end -= backslashes % 2;
        }
        self.at = reader.next_line(end);
        // A line of code is coloured once, when it is whole, and not at each token.
        let unfinished = self.fence.is_some() && reader.peek(end).is_none();
        let inks = match self.highlighter.as_mut().filter(|_| !unfinished) {
            Some(highlighter) => Arc::make_mut(highlighter).inks(reader.slice(start..self.at)),
            None => vec![(0..end - start, None)],
        };
        let mut inks = inks.iter().peekable();
        let mut strip = Strip::default();
        for mut glyph in reader.verbatim(start..end, plain.into()).glyphs() {
            while inks.next_if(|(range, _)| start + range.end <= glyph.source.start).is_some() {}
            glyph.look.ink = inks.peek().and_then(|(_, ink)| *ink).unwrap_or(plain);
            strip.push(glyph);
        }
        pieces.push(Piece::Text(strip));
        if self.at > end {
            self.end_line(self.at, pieces);
        }
    }
}
