//! Where LaTeX begins and ends, and when a dollar is only money.

use std::ops::Range;

use super::Lookahead;
use crate::text::latex::{is_command, is_wrapper};

const DISPLAY_REACH: usize = 6144;
const INLINE_REACH: usize = 2048;
const LONGEST_NAME: usize = 24;
const DEEPEST: usize = 12;

/// The place of some LaTeX. `body` is without delimiters, `end` is after them, and `display` asks for lines of its own.
pub struct Maths {
    pub body: Range<usize>,
    pub end: usize,
    pub display: bool,
}

/// The LaTeX that begins at `at`, with or without delimiters.
pub(super) fn find(source: &Lookahead<'_>, at: usize) -> Option<Maths> {
    delimited(source, at).or_else(|| bare(source, at))
}

/// The formula or environment that begins at `at`.
pub fn delimited(source: &Lookahead<'_>, at: usize) -> Option<Maths> {
    if source.has(at, "$$") {
        // A stray `$$` must not pair with one some paragraphs on.
        let in_one_piece = |body: &str| body.contains("\\begin") || !has_blank_line(body.trim());
        between(source, at, "$$", "$$").filter(|maths| in_one_piece(source.slice(maths.body.clone())))
    } else if source.has(at, "$") {
        dollars(source, at)
    } else if source.has(at, "\\[") {
        between(source, at, "\\[", "\\]")
    } else if source.has(at, "\\(") {
        between(source, at, "\\(", "\\)").map(|maths| Maths { display: false, ..maths })
    } else if source.has(at, "\\begin{") {
        let start = at + "\\begin{".len();
        let end = source.skip(start, LONGEST_NAME, |c| c.is_ascii_alphabetic() || c == '*');
        let name = source.slice(start..end);
        if !source.has(end, "}") || is_wrapper(name) {
            return None;
        }
        let maths = between(source, at, source.slice(at..end + 1), &format!("\\end{{{name}}}"))?;
        Some(Maths { body: at..maths.end, ..maths })
    } else {
        None
    }
}

/// The formula from the delimiter `open` at `start` to the `close` that pairs with it.
fn between(source: &Lookahead<'_>, start: usize, open: &str, close: &str) -> Option<Maths> {
    let from = start + open.len();
    let (mut at, mut depth) = (from, 0);
    while at - from < DISPLAY_REACH && depth < DEEPEST {
        let Some(c) = source.peek(at) else {
            // Still being written, or cut off: a formula that has its line to itself is shown so far.
            let begins_line =
                source.slice(0..start).trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
            let body = source.slice(from..at).trim();
            let shown = begins_line && open != "\\(" && !body.is_empty() && !has_blank_line(body);
            return shown.then_some(Maths { body: from..at, end: at, display: true });
        };
        if source.has(at, close) {
            if depth == 0 {
                return Some(Maths { body: from..at, end: at + close.len(), display: true });
            }
            depth -= 1;
        } else if source.has(at, open) {
            depth += 1;
        }
        at = after(source, at, c);
    }
    None
}

/// The formula in single dollars that opens at `start`.
fn dollars(source: &Lookahead<'_>, start: usize) -> Option<Maths> {
    let from = start + 1;
    let (mut at, mut depth) = (from, 0_usize);
    loop {
        if at - from > INLINE_REACH || depth > DEEPEST {
            return None;
        }
        let body = source.slice(from..at);
        let Some(c) = source.peek(at).filter(|&c| c != '\n' || is_unfinished(body)) else {
            // With no closing dollar, only a command at the start shows that this is a formula.
            return body.starts_with('\\').then_some(Maths { body: from..at, end: at, display: false });
        };
        match c {
            '$' if depth == 0 => break,
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at = after(source, at, c);
    }
    let is_maths = is_maths(source.before(start), source.slice(from..at), source.peek(at + 1));
    is_maths.then_some(Maths { body: from..at, end: at + 1, display: false })
}

/// Whether a formula in single dollars plainly goes on in the next line.
fn is_unfinished(body: &str) -> bool {
    let line = body.rsplit('\n').next().unwrap_or_default().trim_end();
    let dangles = ["=", "+", "-", "\\cdot", "\\times"].iter().any(|operator| line.ends_with(operator));
    dangles || body.matches("\\begin").count() > body.matches("\\end").count()
}

/// Tells `$x$` from the middle of `$5 and $10`, `5$ or 6$` and `$HOME/$USER`.
fn is_maths(before: Option<char>, body: &str, after: Option<char>) -> bool {
    let digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let (opens_loose, closes_loose) =
        (body.starts_with(char::is_whitespace), body.ends_with(char::is_whitespace));
    let amount = digit(body.trim_start().chars().next());
    if body.trim().is_empty() || (amount && digit(after)) {
        return false;
    }
    if body.contains('\\') || body.contains("^{") || body.contains("_{") {
        return true;
    }
    let words =
        body.split_whitespace().filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
    let (words, signs) = (words.count(), body.contains(['=', '^', '<', '>']));
    if opens_loose || closes_loose {
        return words == 0 && !digit(before) && !digit(after) && (signs || opens_loose == closes_loose);
    }
    let runs_on =
        after.is_some_and(|c| c.is_ascii_alphanumeric()) && body.ends_with(['/', '-', '(', ':', ',']);
    let trails_amount = digit(before) && digit(body.chars().next_back());
    let in_prose = words > 1 || [" and ", " or ", " to "].iter().any(|word| body.contains(word));
    signs || !(runs_on || trails_amount || (amount && in_prose))
}

/// A known command with its arguments, or a script in braces, in running text.
fn bare(source: &Lookahead<'_>, start: usize) -> Option<Maths> {
    let is_script = |at| source.has(at, "^{") || source.has(at, "_{");
    let mut end = start;
    if source.has(start, "\\") {
        end = source.skip(start + 1, LONGEST_NAME, |c| c.is_ascii_alphabetic());
        // One letter is more likely a bond, as in `F/C=C\F`.
        let name = source.slice(start + 1..end);
        if name.len() <= 1 || !is_command(name) || in_path(source, start) {
            return None;
        }
        if matches!(name, "sqrt" | "xrightarrow" | "includegraphics") && source.has(end, "[") {
            end = source.skip(end, INLINE_REACH, |c| c != ']' && c != '\n');
            if !source.has(end, "]") {
                return None;
            }
            end += 1;
        }
    } else if !is_script(start) || source.before(start).is_none_or(char::is_whitespace) {
        return None;
    }
    while end - start < INLINE_REACH && (source.has(end, "{") || is_script(end)) {
        end = group_end(source, end)?;
    }
    Some(Maths { body: start..end, end, display: false })
}

/// Whether the backslash at `at` belongs to a Windows path: `C:\data\beta` holds no Greek.
pub(super) fn in_path(source: &Lookahead<'_>, at: usize) -> bool {
    let word = source.slice(0..at + 1).bytes().rev().take(80).take_while(|byte| !byte.is_ascii_whitespace());
    word.clone().zip(word.skip(1)).any(|pair| pair == (b'\\', b':'))
}

fn group_end(source: &Lookahead<'_>, start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0);
    while at - start < INLINE_REACH && depth < DEEPEST {
        let c = source.peek(at).filter(|&c| c != '\n')?;
        at = after(source, at, c);
        match c {
            '{' => depth += 1,
            '}' if depth <= 1 => return Some(at),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The position after `c`, and after what it escapes.
fn after(source: &Lookahead<'_>, at: usize, c: char) -> usize {
    let escaped = if c == '\\' { source.peek(at + 1).map_or(0, char::len_utf8) } else { 0 };
    at + c.len_utf8() + escaped
}

fn has_blank_line(text: &str) -> bool {
    text.lines().any(|line| line.trim().is_empty())
}
