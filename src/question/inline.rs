//! Options that stand inside a text, each after its label.

use super::quote::quote;

pub const MAX_OPTIONS: usize = 26;
const LONGEST_LABEL: usize = 16;
/// The shapes of `A.` and `a )`.
const DOTTED: usize = 2;
const SPACED: usize = 4;
const ANSWER_NAMES: &[&str] = &["answer", "answers", "correct answer", "correct", "gold", "ans"];

/// A label such as `(A)`, `b)`, `b )`, `C.` or `$[\mathrm{D}]`.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub index: usize,
    /// In bytes.
    pub len: usize,
    /// Labels of one list look alike.
    style: usize,
    /// It opens a formula that goes on into the option.
    opens_math: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Inline<'a> {
    /// What stands before the first label.
    pub stem: &'a str,
    pub options: Vec<String>,
    /// Every label starts a line, which leaves little doubt that these are options.
    pub on_own_lines: bool,
    /// The last option holds what looks like a further label, out of turn or in the other case.
    has_stray_label: bool,
}

impl Inline<'_> {
    pub fn check_labels(&self) -> Result<(), String> {
        match self.options.last().filter(|_| self.has_stray_label) {
            Some(last) => {
                Err(format!("the option {} holds another label; label them in order and alike", quote(last)))
            }
            None => Ok(()),
        }
    }
}

/// The text above a last line such as `Answer: B`, and what that line gives.
pub fn split_answer(text: &str) -> (&str, Option<&str>) {
    let (body, last) = text.rsplit_once('\n').unwrap_or(("", text));
    fn bare(text: &str) -> &str {
        text.trim_matches(|c: char| c == '*' || c.is_whitespace())
    }
    match last.split_once([':', '：', '=']) {
        Some((name, answer)) if ANSWER_NAMES.contains(&bare(name).to_lowercase().as_str()) => {
            (body.trim(), Some(bare(answer)).filter(|answer| !answer.is_empty()))
        }
        _ => (text, None),
    }
}

/// The position in the alphabet of a text that is one letter.
pub fn letter_index(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(usize::from(letter.to_ascii_uppercase() - b'A')),
        _ => None,
    }
}

/// The label that `text` starts with.
pub fn label_at(text: &str) -> Option<Label> {
    label_in(text, letter_index)
}

/// The position that a mark stands for.
type Series = fn(&str) -> Option<usize>;

fn label_in(text: &str, series: Series) -> Option<Label> {
    let (math, rest) = strip(text, "$");
    let (bold, rest) = strip(rest, "**");
    let (open, rest) = match rest.split_at_checked(1) {
        Some((open @ ("(" | "["), rest)) => (open, rest),
        _ => ("", rest),
    };
    let wrapped = ["\\mathrm{", "\\text{", "\\mathbf{"].iter().find_map(|name| rest.strip_prefix(name));
    let (letter, rest) = wrapped.unwrap_or(rest).split_at_checked(1)?;
    let index = series(letter)?;
    let rest = if wrapped.is_some() { rest.strip_prefix('}')? } else { rest };
    let (close, rest) = rest.split_at_checked(if rest.starts_with(" )") { 2 } else { 1 })?;
    let rest = if bold { strip(rest, "**").1 } else { rest };
    let spaced = rest.starts_with(char::is_whitespace);
    let shape = match (open, close) {
        ("(", ")") | ("[", "]") => 0,
        ("", ")") => 1,
        ("", ".") if spaced => DOTTED,
        ("", ":") if spaced => 3,
        ("", " )") => SPACED,
        _ => return None,
    };
    let (closed, rest) = if math { strip(rest, "$") } else { (false, rest) };
    let style = shape * 2 + usize::from(letter.starts_with(char::is_lowercase));
    Some(Label { index, len: text.len() - rest.len(), style, opens_math: math && !closed })
}

fn strip<'a>(text: &'a str, prefix: &str) -> (bool, &'a str) {
    text.strip_prefix(prefix).map_or((false, text), |rest| (true, rest))
}

/// Labels from A on, in the order of the text.
#[derive(Clone, Default)]
struct Run {
    labels: Vec<(usize, Label)>,
    line_starts: usize,
}

impl Run {
    fn rank(&self) -> (usize, usize, Option<usize>) {
        (self.labels.len(), self.line_starts, self.labels.first().map(|(at, _)| *at))
    }

    fn on_own_lines(&self) -> bool {
        self.line_starts == self.labels.len()
    }
}

/// The options in `text`, if it has two or more. A question may also call its compounds (A) and (B), so
/// the longest run of labels wins, then the one with most at the start of a line, then the last.
pub fn find(text: &str) -> Option<Inline<'_>> {
    find_in(text, letter_index)
}

/// The same for labels from `(1)` to `(9)`, which as often number steps or statements.
pub fn find_numbered(text: &str) -> Option<Inline<'_>> {
    find_in(text, |digit| digit.parse::<usize>().ok()?.checked_sub(1))
}

/// What stands above the bullets that end `text`, and their two or more items.
pub fn find_bulleted(text: &str) -> Option<(&str, Vec<String>)> {
    let (mut stem, mut items) = (text.trim(), Vec::new());
    loop {
        let (above, line) = stem.rsplit_once('\n').unwrap_or(("", stem));
        let Some(item) = ["- ", "* ", "•"].iter().find_map(|mark| line.trim_start().strip_prefix(mark))
        else {
            items.reverse();
            return (items.len() >= 2).then_some((stem, items));
        };
        items.push(item.trim().to_owned());
        stem = above.trim_end();
    }
}

fn find_in(text: &str, series: Series) -> Option<Inline<'_>> {
    // The best run so far for each style and last letter.
    let mut runs = std::collections::BTreeMap::<(usize, usize), Run>::new();
    for (at, label, starts_line) in labels(text, series) {
        let before = match label.index.checked_sub(1) {
            None => Some(Run::default()),
            Some(previous) => runs.get(&(label.style, previous)).cloned(),
        };
        let Some(mut run) = before else { continue };
        // After four options on lines of their own, an "(E)" within a line is part of the fourth.
        if !starts_line && label.index >= 4 && run.on_own_lines() {
            continue;
        }
        run.labels.push((at, label));
        run.line_starts += usize::from(starts_line);
        let best = runs.entry((label.style, label.index)).or_default();
        if run.rank() > best.rank() {
            *best = run;
        }
    }
    let run = runs.into_values().max_by_key(Run::rank).filter(|run| run.labels.len() >= 2)?;
    let ends = run.labels.iter().skip(1).map(|(at, _)| *at).chain([text.len()]);
    let option = |(&(at, label), end): (&(usize, Label), usize)| {
        let option = text.get(at + label.len..end)?.trim();
        let option = if label.opens_math {
            format!("${}", strip(option, "\\quad").1.trim_start())
        } else {
            option.to_owned()
        };
        (!option.is_empty()).then_some(option)
    };
    // After four options, an "(E)" or an "(F)" is as likely to be chemistry.
    let &(last_at, last) = run.labels.last()?;
    let is_stray = |(at, label, _): (usize, Label, bool)| {
        at > last_at
            && label.style / 2 == last.style / 2
            && (1..=2).contains(&label.index.saturating_sub(last.index))
            && text.get(at + label.len..).is_some_and(|rest| !rest.trim().is_empty())
    };
    Some(Inline {
        has_stray_label: run.labels.len() < 4 && labels(text, series).any(is_stray),
        stem: text.get(..run.labels.first()?.0)?.trim(),
        options: run.labels.iter().zip(ends).map(option).collect::<Option<_>>()?,
        on_own_lines: run.on_own_lines(),
    })
}

/// Each label that starts a word: its offset, and whether it starts a line.
fn labels(text: &str, series: Series) -> impl Iterator<Item = (usize, Label, bool)> {
    // Looking back from the few marks that can close a label is much quicker than trying every word.
    let closers = text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b')' | b']' | b'.' | b':'));
    let closers = closers.map(|(at, byte)| at - usize::from(byte == b')' && text[..at].ends_with(' ')));
    let follows_mark = |&close: &usize| match text.as_bytes()[..close] {
        [.., before, mark, b'}'] => before == b'{' && mark.is_ascii_alphanumeric(),
        [.., before, mark] => mark.is_ascii_alphanumeric() && !before.is_ascii_alphanumeric(),
        _ => true,
    };
    closers.filter(follows_mark).filter_map(move |close| {
        let mut word = text.get(..close)?.char_indices().rev().take(LONGEST_LABEL);
        let at = match word.find(|(_, c)| c.is_whitespace()) {
            Some((space, c)) => space + c.len_utf8(),
            None if close < LONGEST_LABEL => 0,
            None => return None,
        };
        let (before, rest) = text.split_at_checked(at)?;
        let label = label_in(rest, series).filter(|label| close < at + label.len)?;
        let before = before.trim_end_matches(|c: char| c.is_whitespace() && c != '\n');
        let starts_line = before.is_empty() || before.ends_with('\n');
        let after = rest.get(label.len..)?;
        let is_other_use = match label.style / 2 {
            // "(E)-but-2-ene" is a name.
            0 => after.starts_with(['-', ',']),
            // In "B. 20 C. C. 30 C.", the first "C." is a unit.
            DOTTED => {
                before.ends_with(|c: char| c.is_ascii_digit() || c == '°')
                    && label_at(after.trim_start()).is_some_and(|next| next.style == label.style)
            }
            // "( x + b )" is a formula.
            SPACED => before.ends_with(['(', '+', '-', '*', '/', '^', '=']),
            _ => false,
        };
        (starts_line || !is_other_use).then_some((at, label, starts_line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(text: &str) -> Vec<String> {
        find(text).map(|inline| inline.options).unwrap_or_default()
    }

    #[test]
    fn every_style_of_label_is_read() {
        for text in [
            "Which?\n(A) tin\n(B) lead",
            "Which?\n[A] tin\n\n[B] lead",
            "Which? a) tin b) lead",
            "Which? a ) tin b ) lead",
            "Which?\n  A. tin\n  B. lead",
            "Which?\nA: tin\nB: lead",
            "Which?\n**A)** tin\n**B)** lead",
            "Which?\n$(\\mathrm{A})$ tin\n(B) lead",
        ] {
            let inline = find(text).unwrap();
            assert_eq!(
                (inline.stem, inline.options),
                ("Which?", vec!["tin".into(), "lead".into()]),
                "{text}"
            );
        }
    }

    #[test]
    fn a_label_inside_a_formula_leaves_the_formula_whole() {
        assert_eq!(options("So\n$[\\mathrm{A}] \\quad x^2$\n[B] $k[A]$"), ["$x^2$", "$k[A]$"]);
    }

    #[test]
    fn labels_in_the_stem_or_in_an_option_are_not_options() {
        assert_eq!(options("Salt (A) gives gas (B) on heating.\n(A) CO\n(B) NO"), ["CO", "NO"]);
        assert_eq!(options("Which? (A) x (B) y (C) (A) or (B) too (D) z"), ["x", "y", "(A) or (B) too", "z"]);
        assert_eq!(options("(A) w\n(B) x\n(C) y\n(D) the (E) isomer"), ["w", "x", "y", "the (E) isomer"]);
        assert_eq!(options("(A) w (B) x (C) y (D) (E)-butene"), ["w", "x", "y", "(E)-butene"]);
        assert_eq!(options("Charge? A. 1 C. B. 2 C. C. 3 C. D. 4 C."), ["1 C.", "2 C.", "3 C.", "4 C."]);
        assert_eq!(options("Which? A. E. coli B. B. subtilis"), ["E. coli", "B. subtilis"]);
        assert_eq!(options("a ) ( x + b ) b ) 5"), ["( x + b )", "5"]);
        assert_eq!(find("Find f(a) and f(b) for vitamin A."), None);
    }

    #[test]
    fn one_label_may_stand_within_a_line() {
        let inline = find("Which? (A) w\n(B) x\n(C) y\n(D) z").unwrap();
        assert_eq!((inline.options.len(), inline.on_own_lines), (4, false));
    }
}
