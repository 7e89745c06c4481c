//! What stands within a line: words, formulas, code, emphasis and links.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::maths::{self, Maths};
use super::{Mode, Piece, Reader, code_span, emphasis, is_blank};
use crate::text::glyph::{Ink, Look, Strip};
use crate::text::latex::{self, Neighbours};

const LONGEST_WORD: usize = 32;
const LONGEST_GRAPHEME: usize = 255;
const LONGEST_LINK: usize = 512;
/// Characters that a backslash makes literal.
const ESCAPED: &str = "$%&#_*{}`|~";

/// Adds the word or the markup at `at`, and returns its end.
pub(super) fn step(reader: &Reader<'_>, at: usize, mode: Mode, look: Look, pieces: &mut Vec<Piece>) -> usize {
    let markdown = mode == Mode::Markdown;
    let first = reader.peek(at).unwrap_or(' ');
    let end = match first {
        '$' | '\\' | '^' | '_' if let Some(maths) = maths::find(reader, at) => {
            Some(formula(reader, at, maths, look, pieces))
        }
        '\\' => escape(reader, at, look, pieces),
        '`' if markdown => code_span(reader, at).map(|(code, end)| {
            pieces.push(Piece::Text(reader.verbatim(code, Look { ink: Ink::Code, ..look })));
            end
        }),
        '*' | '_' | '~' if markdown => emphasis::find(reader, at, look).map(|found| {
            all(reader, found.inside, mode, found.look, pieces);
            found.end
        }),
        '[' if markdown => link(reader, at, look, pieces),
        _ => None,
    };
    end.unwrap_or_else(|| {
        let end = match first {
            '*' | '~' | '`' | '$' => reader.skip(at, LONGEST_WORD, |c| c == first),
            _ => graphemes_end(reader, at, LONGEST_WORD, |c| !"$\\^_`*~[ \n".contains(c)),
        };
        pieces.push(Piece::Text(reader.verbatim(at..end, look)));
        end
    })
}

/// Adds all of `range`, which has been looked at already.
pub(super) fn all(reader: &Reader<'_>, range: Range<usize>, mode: Mode, look: Look, pieces: &mut Vec<Piece>) {
    let (reader, mut at) = (reader.up_to(range.end), range.start);
    while at < range.end {
        at = step(&reader, at, mode, look, pieces);
    }
}

/// The end of the formula, code or escape at `at`, in which markup means nothing, or else of the character.
pub(super) fn opaque_end(reader: &Reader<'_>, at: usize) -> usize {
    match reader.peek(at) {
        Some('$' | '\\') if let Some(maths) = maths::find(reader, at) => maths.end,
        Some('`') if let Some((_, end)) = code_span(reader, at) => end,
        Some('\\') if reader.peek(at + 1).is_some_and(|c| ESCAPED.contains(c)) => at + 2,
        next => at + next.map_or(1, char::len_utf8),
    }
}

/// The end of one grapheme and of those after it that begin with a `wanted` character, up to about `reach` bytes.
pub(super) fn graphemes_end(
    reader: &Reader<'_>,
    from: usize,
    reach: usize,
    wanted: impl Fn(char) -> bool,
) -> usize {
    let mut at = from;
    while let Some(first) = reader.peek(at).filter(|&c| at == from || (at - from < reach && wanted(c))) {
        // An ASCII character never joins the one before it.
        let run = at..reader.skip(at + first.len_utf8(), 12, |c| !c.is_ascii());
        let mut length = first_grapheme(reader, run.clone());
        if length == run.len() {
            length = first_grapheme(reader, at..reader.skip(run.end, LONGEST_GRAPHEME, |c| !c.is_ascii()));
        }
        at += length;
    }
    at
}

fn first_grapheme(reader: &Reader<'_>, range: Range<usize>) -> usize {
    if range.len() == 1 { 1 } else { reader.slice(range).graphemes(true).next().map_or(1, str::len) }
}

fn formula(reader: &Reader<'_>, at: usize, maths: Maths, look: Look, pieces: &mut Vec<Piece>) -> usize {
    let Maths { body, mut end, display } = maths;
    let bare = body.start == at && !display;
    let touches = |c: Option<char>| !display && c.is_some_and(|c| c.is_ascii_alphanumeric() || c == '/');
    let before = bare || touches(reader.before(at));
    let neighbours = Neighbours { before, after: touches(reader.peek(end)) };
    let inked = if bare { look } else { Look { ink: Ink::Math, ..look } };
    let mut formula = latex::render(reader.slice(0..body.end), body.start, inked, neighbours);
    // A stop stays with the formula, which may get rows of its own.
    let stops = end..reader.skip(end, 1, |c| ".,;?".contains(c));
    if let Some(line) = formula.lines.last_mut() {
        end = stops.end;
        line.flat.append(&reader.verbatim(stops, look));
    }
    pieces.push(Piece::Formula { formula, display });
    end
}

fn escape(reader: &Reader<'_>, at: usize, look: Look, pieces: &mut Vec<Piece>) -> Option<usize> {
    let escaped = reader.peek(at + 1)?;
    if escaped == '\\' {
        // LaTeX's line break says nothing at the end of a line.
        if reader.line_end(reader.skip(at + 2, 8, is_blank), 0).is_none() {
            pieces.push(Piece::Text(reader.verbatim(at..at + 2, look)));
        }
    } else if ESCAPED.contains(escaped) {
        pieces.push(Piece::Text(Strip::standing_for(reader.slice(at + 1..at + 2), look, at..at + 2)));
    } else {
        // So does Markdown's, which follows a word: alone, it may be part of a drawing.
        let after_word = reader.before(at).is_some_and(|c| !c.is_whitespace()) && !maths::in_path(reader, at);
        return (escaped == '\n' && after_word).then_some(at + 1);
    }
    Some(at + 2)
}

/// `[text](address)`, for web addresses only: `[C@H](N)` is a molecule. The address stays in sight.
fn link(reader: &Reader<'_>, at: usize, look: Look, pieces: &mut Vec<Piece>) -> Option<usize> {
    let close = reader.skip(at + 1, LONGEST_LINK, |c| !matches!(c, '[' | ']' | '\n'));
    if !reader.has(close, "](http://") && !reader.has(close, "](https://") {
        return None;
    }
    let end = reader.skip(close, LONGEST_LINK, |c| c != ')' && !c.is_whitespace());
    if !reader.has(end, ")") {
        return None;
    }
    let linked = Look { ink: Ink::Link, ..look };
    all(reader, at + 1..close, Mode::Markdown, linked, pieces);
    pieces.push(Piece::Text(Strip::standing_for(" ", look, close..close + 1)));
    pieces.push(Piece::Text(reader.verbatim(close + 1..end + 1, Look { ink: Ink::Marker, ..look })));
    Some(end + 1)
}
