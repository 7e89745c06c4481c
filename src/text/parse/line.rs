//! What the start of a line makes of it: a heading, a quote, a list item, a rule.

use super::{LineKind, Lookahead, Mode, Parser, Piece, Within, is_blank};
use crate::text::glyph::{Ink, Look, Strip};

const DEEPEST_INDENT: usize = 80;
const DEEPEST_QUOTE: usize = 16;
const LONGEST_RULE: usize = 200;

impl Parser {
    pub(super) fn begin_line(&mut self, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) {
        let markdown = self.mode == Mode::Markdown;
        let mut look = Look::default();
        let mut at = source.skip(self.at, DEEPEST_INDENT, is_blank);
        if self.open_fence(at, source) || self.begin_table(source, pieces) {
            return;
        }
        // One space is no indent: many replies begin with one.
        let indent = source.slice(self.at..at);
        let mut margin = Strip::decoration(if indent == " " { "" } else { indent });
        while markdown && margin.len() < DEEPEST_QUOTE && is_quote(source, at) {
            let inner = at + 1 + usize::from(source.has(at + 1, " "));
            at = source.skip(inner, DEEPEST_INDENT, is_blank);
            margin.append(&Strip::decoration("▎ "));
            margin.append(&Strip::decoration(source.slice(inner..at)));
            look.ink = Ink::Quote;
        }
        let mut kind = if look.ink == Ink::Quote { LineKind::Quote } else { LineKind::Text };
        if markdown && let Some(end) = rule(source, at) {
            pieces.extend([Piece::Line { margin, label: Strip::default(), kind }, Piece::Rule]);
            return self.end_line(source.next_line(end), pieces);
        }
        let mut shown = Strip::default();
        if markdown && let Some(end) = heading(source, at) {
            (at, look) = (end, Look { bold: true, ..Ink::Heading.into() });
            if kind == LineKind::Text {
                kind = LineKind::Heading;
            }
        } else if let Some(end) = label(source, at) {
            shown = match source.slice(at..end) {
                "- " | "* " if markdown => Strip::decoration("• "),
                _ => source.verbatim(at..end, look),
            };
            at = source.skip(end, DEEPEST_INDENT, is_blank);
        }
        pieces.push(Piece::Line { margin, label: shown, kind });
        (self.at, self.within) = (at, Within::Prose(look));
    }
}

/// Whether a quote's mark stands at `at`. `> 5 mol` is a comparison.
fn is_quote(source: &Lookahead<'_>, at: usize) -> bool {
    if !source.has(at, ">") {
        return false;
    }
    match source.peek(at + 1) {
        Some(' ') => {
            !source.peek(at + 2).is_some_and(|c| c.is_ascii_digit()) || label(source, at + 2).is_some()
        }
        next => matches!(next, None | Some('>' | '\r' | '\n')),
    }
}

/// The end of the `## ` at `at`.
pub fn heading(source: &Lookahead<'_>, at: usize) -> Option<usize> {
    let end = source.skip(at, 6, |c| c == '#');
    (end > at && source.has(end, " ")).then_some(end + 1)
}

/// The end of the `- `, `12. `, `b) `, `(iv) ` or `[A] ` at `at`.
pub fn label(source: &Lookahead<'_>, at: usize) -> Option<usize> {
    let first = source.peek(at)?;
    let end = if matches!(first, '-' | '*' | '+' | '•') {
        at + first.len_utf8()
    } else {
        let start = at + usize::from(matches!(first, '(' | '['));
        let end = source.skip(start, 4, |c| c.is_ascii_alphanumeric());
        let name = source.slice(start..end);
        let counts = name.len() == 1
            || (name.len() < 4 && name.chars().all(|c| c.is_ascii_digit()))
            || name.chars().all(|c| "ivxIVX".contains(c));
        if !counts || end == start || !matches!(source.peek(end)?, '.' | ')' | ']') {
            return None;
        }
        end + 1
    };
    source.has(end, " ").then_some(end + 1)
}

/// The end of a line of three or more `-`, `*` or `=`.
fn rule(source: &Lookahead<'_>, at: usize) -> Option<usize> {
    let mark = source.peek(at).filter(|c| matches!(c, '-' | '*' | '='))?;
    let end = source.skip(at, LONGEST_RULE, |c| c == mark || is_blank(c));
    let line_end = source.line_end(end, 0)?;
    (source.slice(at..end).matches(mark).count() >= 3).then_some(line_end)
}
