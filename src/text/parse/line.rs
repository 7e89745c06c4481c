//! What the start of a line makes of it: a heading, a quote, a list item, a rule.

use super::{LineKind, Mode, Parser, Piece, Place, Reader, is_blank};
use crate::text::glyph::{Ink, Look, Strip};

const DEEPEST_INDENT: usize = 80;
const DEEPEST_QUOTE: usize = 16;
const LONGEST_RULE: usize = 200;

impl Parser {
    pub(super) fn begin_line(&mut self, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        let markdown = self.mode == Mode::Markdown;
        let mut look = Look::default();
        let mut at = reader.skip(self.at, DEEPEST_INDENT, is_blank);
        if self.open_fence(at, reader) || self.begin_table(reader, pieces) {
            return;
        }
        // One space is no indent: many replies begin with one.
        let mut margin =
            Strip::decoration(Some(reader.slice(self.at..at)).filter(|&indent| indent != " ").unwrap_or(""));
        while markdown && margin.len() < DEEPEST_QUOTE && is_quote(reader, at) {
            let inner = at + 1 + usize::from(reader.has(at + 1, " "));
            at = reader.skip(inner, DEEPEST_INDENT, is_blank);
            margin.append(&Strip::decoration("▎ "));
            margin.append(&Strip::decoration(reader.slice(inner..at)));
            look.ink = Ink::Quote;
        }
        let mut kind = if look.ink == Ink::Quote { LineKind::Quote } else { LineKind::Text };
        if markdown && let Some(end) = rule(reader, at) {
            pieces.extend([Piece::Line { margin, label: Strip::default(), kind }, Piece::Rule]);
            return self.end_line(reader.next_line(end), pieces);
        }
        let mut shown = Strip::default();
        if markdown && let Some(end) = heading(reader, at) {
            (at, look) = (end, Look { bold: true, ..Ink::Heading.into() });
            if kind == LineKind::Text {
                kind = LineKind::Heading;
            }
        } else if let Some(end) = label(reader, at) {
            shown = match reader.slice(at..end) {
                "- " | "* " if markdown => Strip::decoration("• "),
                _ => reader.verbatim(at..end, look),
            };
            at = reader.skip(end, DEEPEST_INDENT, is_blank);
        }
        pieces.push(Piece::Line { margin, label: shown, kind });
        (self.at, self.place) = (at, Place::Prose(look));
    }
}

/// `> 5 mol` is a comparison.
fn is_quote(reader: &Reader<'_>, at: usize) -> bool {
    reader.has(at, ">")
        && match reader.peek(at + 1) {
            Some(' ') => {
                !reader.peek(at + 2).is_some_and(|c| c.is_ascii_digit()) || label(reader, at + 2).is_some()
            }
            next => matches!(next, None | Some('>' | '\r' | '\n')),
        }
}

/// The end of the `## ` at `at`.
pub fn heading(reader: &Reader<'_>, at: usize) -> Option<usize> {
    let end = reader.skip(at, 6, |c| c == '#');
    (end > at && reader.has(end, " ")).then_some(end + 1)
}

/// The end of the `- `, `12. `, `b) `, `(iv) ` or `[A] ` at `at`.
pub fn label(reader: &Reader<'_>, at: usize) -> Option<usize> {
    let first = reader.peek(at)?;
    let end = if matches!(first, '-' | '*' | '+' | '•') {
        at + first.len_utf8()
    } else {
        let start = at + usize::from(matches!(first, '(' | '['));
        let end = reader.skip(start, 4, |c| c.is_ascii_alphanumeric());
        let name = reader.slice(start..end);
        let counts = name.len() == 1
            || (name.len() < 4 && name.chars().all(|c| c.is_ascii_digit()))
            || name.chars().all(|c| "ivxIVX".contains(c));
        (counts && end > start && matches!(reader.peek(end)?, '.' | ')' | ']')).then_some(end + 1)?
    };
    reader.has(end, " ").then_some(end + 1)
}

/// The end of a line of three or more `-`, `*` or `=`.
fn rule(reader: &Reader<'_>, at: usize) -> Option<usize> {
    let mark = reader.peek(at).filter(|c| matches!(c, '-' | '*' | '='))?;
    let end = reader.skip(at, LONGEST_RULE, |c| c == mark || is_blank(c));
    reader.line_end(end, 0).filter(|_| reader.slice(at..end).matches(mark).count() >= 3)
}
