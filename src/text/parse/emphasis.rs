//! Bold, italic and struck text. In doubt the marks stay, since they may be a product, a name or a molecule.

use std::ops::Range;

use super::Lookahead;
use super::inline::opaque_end;
use crate::text::glyph::Look;

const REACH: usize = 1024;
const DEEPEST: usize = 3;

pub(super) struct Emphasis {
    pub inside: Range<usize>,
    pub end: usize,
    pub look: Look,
}

/// The emphasis that opens at `start`.
pub(super) fn find(source: &Lookahead<'_>, start: usize, mut look: Look) -> Option<Emphasis> {
    let mark = source.peek(start)?;
    let inside = outermost_inside(source, start, mark)?;
    let length = inside.start - start;
    let text = source.slice(inside.clone());
    match (mark, length) {
        ('~', 2) => look.strike = true,
        ('~', _) => return None,
        ('_', _) if !text.contains(' ') => return None,
        ('*', 1) if is_molecule(text) => return None,
        _ => (look.bold, look.italic) = (look.bold || length >= 2, look.italic || length != 2),
    }
    Some(Emphasis { end: inside.end + length, inside, look })
}

/// The text between those of the marks at `start` that close last, and the marks that close them.
fn outermost_inside(source: &Lookahead<'_>, start: usize, mark: char) -> Option<Range<usize>> {
    let run_at = |at| at..source.skip(at, 8, |c| c == mark);
    let first = run_at(start);
    if !opens(source, &first) {
        return None;
    }
    let (mut open, mut at) = (vec![first.len()], first.end);
    while at - start < REACH && open.len() <= DEEPEST {
        if source.peek(at).filter(|&c| c != '\n')? != mark {
            at = opaque_end(source, at);
            continue;
        }
        let run = run_at(at);
        if closes(source, &run) {
            // One star does not close two: it is the star of `**π* orbital**`.
            while let Some(waiting) =
                open.pop_if(|&mut waiting| at < run.end && (waiting != 2 || run.end - at >= 2))
            {
                let length = waiting.min(run.end - at);
                if length < waiting {
                    open.push(waiting - length);
                } else if open.is_empty() {
                    return Some(start + length..run.end - length);
                }
                at += length;
            }
        }
        if at == run.start && opens(source, &run) {
            open.push(run.len());
        }
        at = run.end;
    }
    None
}

fn opens(source: &Lookahead<'_>, run: &Range<usize>) -> bool {
    let free =
        |c: char| c.is_whitespace() || "([\"'“‘—–*_~|".contains(c) || (run.len() > 1 && is_east_asian(c));
    run.len() <= 3
        && source.before(run.start).is_none_or(free)
        && source.peek(run.end).is_some_and(|c| !c.is_whitespace() && !"),".contains(c))
}

fn closes(source: &Lookahead<'_>, run: &Range<usize>) -> bool {
    let after = source.peek(run.end);
    let in_term = after.is_some_and(|c| c.is_ascii_alphanumeric() || c == '(');
    // `**Answer:**B` closes; `**2**3` does not.
    source.before(run.start).is_some_and(|c| {
        !c.is_whitespace() && c != '(' && (!in_term || (run.len() > 1 && !c.is_ascii_digit()))
    })
}

fn is_east_asian(c: char) -> bool {
    ('\u{2e80}'..='\u{ffef}').contains(&c)
}

/// Whether the text between two stars is SMILES, in which a star is an atom: the polymer `*CC(=O)O*`.
fn is_molecule(text: &str) -> bool {
    text.len() > 1
        && (text.contains('C') || text.contains("c1") || text.contains('['))
        && text.chars().all(|c| c.is_ascii_digit() || "BCNOPSFIHclnosri()[]=#@+-/\\*".contains(c))
}
