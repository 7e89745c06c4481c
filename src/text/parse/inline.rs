//! What stands within a line: words, formulas, code, emphasis and links.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::maths::{self, Maths};
use super::{Lookahead, Mode, Piece, code_span, emphasis, is_blank};
use crate::text::glyph::{Ink, Look, Strip};
use crate::text::latex::{self, Neighbours};

const LONGEST_WORD: usize = 32;
const LONGEST_GRAPHEME: usize = 255;
const LONGEST_LINK: usize = 512;
/// Characters that a backslash makes literal.
const ESCAPED: &str = "$%&#_*{}`|~";

/// Adds the word or the markup at `at`, and returns its end.
pub(super) fn step(
    source: &Lookahead<'_>,
    at: usize,
    mode: Mode,
    look: Look,
    pieces: &mut Vec<Piece>,
) -> usize {
    let markdown = mode == Mode::Markdown;
    let first = source.peek(at).unwrap_or(' ');
    let end = match first {
        '$' | '\\' | '^' | '_' if let Some(maths) = maths::find(source, at) => {
            return formula(source, at, maths, look, pieces);
        }
        '\\' if let Some(end) = escape(source, at, look, pieces) => return end,
        '[' if markdown && let Some(end) = link(source, at, look, pieces) => return end,
        '`' if markdown && let Some(code) = code_span(source, at) => {
            pieces.push(Piece::Text(source.verbatim(code.inside, Look { ink: Ink::Code, ..look })));
            return code.end;
        }
        '*' | '_' | '~' if markdown && let Some(emphasis) = emphasis::find(source, at, look) => {
            all(source, emphasis.inside, mode, emphasis.look, pieces);
            return emphasis.end;
        }
        '*' | '~' | '`' | '$' => source.skip(at, LONGEST_WORD, |c| c == first),
        _ => graphemes_end(source, at, LONGEST_WORD, |c| !"$\\^_`*~[ \n".contains(c)),
    };
    pieces.push(Piece::Text(source.verbatim(at..end, look)));
    end
}

/// Returns the length of the printable ASCII without markup at the start of `text`.
pub(super) fn plain_ascii_length(text: &str) -> usize {
    let is_markup = |byte| matches!(byte, b'$' | b'\\' | b'^' | b'_' | b'`' | b'*' | b'~' | b'[');
    let length = text.bytes().take_while(|&byte| matches!(byte, b' '..=b'~') && !is_markup(byte)).count();
    // A character beyond ASCII may be an accent on the letter before it.
    let may_be_joined = text.as_bytes().get(length).is_some_and(|byte| !byte.is_ascii());
    if may_be_joined { length.saturating_sub(1) } else { length }
}

/// Adds all of `range`, which has been looked at already.
pub(super) fn all(
    source: &Lookahead<'_>,
    range: Range<usize>,
    mode: Mode,
    look: Look,
    pieces: &mut Vec<Piece>,
) {
    let (source, mut at) = (source.up_to(range.end), range.start);
    while at < range.end {
        at = step(&source, at, mode, look, pieces);
    }
}

/// The end of the formula, code or escape at `at`, in which markup means nothing, or else of the character.
pub(super) fn opaque_end(source: &Lookahead<'_>, at: usize) -> usize {
    match source.peek(at) {
        Some('$' | '\\') if let Some(maths) = maths::find(source, at) => maths.end,
        Some('`') if let Some(code) = code_span(source, at) => code.end,
        Some('\\') if source.peek(at + 1).is_some_and(|c| ESCAPED.contains(c)) => at + 2,
        next => at + next.map_or(1, char::len_utf8),
    }
}

/// The end of one grapheme and of those after it that begin with a `wanted` character, up to about `reach` bytes.
pub(super) fn graphemes_end(
    source: &Lookahead<'_>,
    from: usize,
    reach: usize,
    wanted: impl Fn(char) -> bool,
) -> usize {
    let mut at = from;
    while let Some(first) = source.peek(at).filter(|&c| at == from || (at - from < reach && wanted(c))) {
        // An ASCII character never joins the one before it.
        let run = at..source.skip(at + first.len_utf8(), 12, |c| !c.is_ascii());
        let mut length = first_grapheme(source, run.clone());
        if length == run.len() {
            length = first_grapheme(source, at..source.skip(run.end, LONGEST_GRAPHEME, |c| !c.is_ascii()));
        }
        at += length;
    }
    at
}

fn first_grapheme(source: &Lookahead<'_>, range: Range<usize>) -> usize {
    if range.len() == 1 { 1 } else { source.slice(range).graphemes(true).next().map_or(1, str::len) }
}

/// Adds the formula `maths`, which was found at `at`, and returns its end.
fn formula(source: &Lookahead<'_>, at: usize, maths: Maths, look: Look, pieces: &mut Vec<Piece>) -> usize {
    let Maths { body, mut end, display } = maths;
    let bare = body.start == at && !display;
    let touches = |c: Option<char>| !display && c.is_some_and(|c| c.is_ascii_alphanumeric() || c == '/');
    let before = bare || touches(source.before(at));
    let neighbours = Neighbours { before, after: touches(source.peek(end)) };
    let inked = if bare { look } else { Look { ink: Ink::Math, ..look } };
    let mut formula = latex::render(source.slice(0..body.end), body.start, inked, neighbours);
    // A stop stays with the formula, which may get rows of its own.
    let stops = end..source.skip(end, 1, |c| ".,;?".contains(c));
    if let Some(line) = formula.lines.last_mut() {
        end = stops.end;
        line.flat.append(&source.verbatim(stops, look));
    }
    pieces.push(Piece::Formula { formula, display });
    end
}

/// Adds what the backslash at `at` escapes, and returns its end. `None` if the backslash is only text.
fn escape(source: &Lookahead<'_>, at: usize, look: Look, pieces: &mut Vec<Piece>) -> Option<usize> {
    let escaped = source.peek(at + 1)?;
    if escaped == '\\' {
        // LaTeX's line break says nothing at the end of a line.
        if source.line_end(source.skip(at + 2, 8, is_blank), 0).is_none() {
            pieces.push(Piece::Text(source.verbatim(at..at + 2, look)));
        }
    } else if ESCAPED.contains(escaped) {
        pieces.push(Piece::Text(Strip::standing_for(source.slice(at + 1..at + 2), look, at..at + 2)));
    } else {
        // Markdown's line break is dropped too, but only after a word: alone, it may be part of a drawing.
        let after_word = source.before(at).is_some_and(|c| !c.is_whitespace()) && !maths::in_path(source, at);
        return (escaped == '\n' && after_word).then_some(at + 1);
    }
    Some(at + 2)
}

/// Adds a link `[text](address)`, for web addresses only: `[C@H](N)` is a molecule. The address stays in sight.
fn link(source: &Lookahead<'_>, at: usize, look: Look, pieces: &mut Vec<Piece>) -> Option<usize> {
    let close = source.skip(at + 1, LONGEST_LINK, |c| !matches!(c, '[' | ']' | '\n'));
    if !source.has(close, "](http://") && !source.has(close, "](https://") {
        return None;
    }
    let end = source.skip(close, LONGEST_LINK, |c| c != ')' && !c.is_whitespace());
    if !source.has(end, ")") {
        return None;
    }
    let linked = Look { ink: Ink::Link, ..look };
    all(source, at + 1..close, Mode::Markdown, linked, pieces);
    pieces.push(Piece::Text(Strip::standing_for(" ", look, close..close + 1)));
    pieces.push(Piece::Text(source.verbatim(close + 1..end + 1, Look { ink: Ink::Marker, ..look })));
    Some(end + 1)
}
