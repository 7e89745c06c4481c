//! Recognises an option by its text.

use std::cell::OnceCell;
use std::ops::Range;

use super::{is_unspaced, is_word};
use crate::answer::number::quantity;
use crate::answer::only;
use crate::answer::plain::Plain;
use crate::question::Question;

/// A question's options, made plain when one is first compared.
pub struct Options<'a> {
    pub question: &'a Question,
    texts: OnceCell<Vec<Plain>>,
}

impl<'a> Options<'a> {
    pub fn new(question: &'a Question) -> Self {
        Self { question, texts: OnceCell::new() }
    }

    pub fn count(&self) -> usize {
        self.question.options.len()
    }

    /// The option that `letter`, in either case, stands for.
    pub fn index_of(&self, letter: char) -> Option<usize> {
        let index = usize::try_from(letter.to_digit(36)?.checked_sub(10)?).ok()?;
        (index < self.count()).then_some(index)
    }

    fn texts(&self) -> &[Plain] {
        self.texts.get_or_init(|| self.question.options.iter().map(|option| Plain::new(option)).collect())
    }

    /// The end of option `index`'s text, if `range` starts with it.
    pub fn end_of(&self, index: usize, plain: &Plain, range: Range<usize>) -> Option<usize> {
        let option = self.texts().get(index)?;
        let wanted = without_article(option.text(option.all()).trim().trim_end_matches('.'));
        let text = without_article(plain.text(range.clone()));
        let length = prefix_length(text, wanted)?;
        let end = range.end - text.len() + length;
        (!runs_on(plain.text(range.start..end), plain.text(end..range.end))).then_some(end)
    }

    /// The one option whose text starts `range`, and where it ends. Of two that do, the longer counts.
    pub fn starting(&self, plain: &Plain, range: Range<usize>) -> Option<(usize, usize)> {
        let ends =
            || (0..self.count()).filter_map(|index| Some((index, self.end_of(index, plain, range.clone())?)));
        let longest = ends().map(|(_, end)| end).max()?;
        only(ends().filter(|&(_, end)| end == longest))
    }

    /// The one option with the value that `range` has, as 0.5 has that of 1/2. Units, if both have one, agree.
    pub fn equal_to(&self, plain: &Plain, range: Range<usize>) -> Option<usize> {
        let (number, unit) = quantity(plain, range)?;
        let same = |option: &Plain| {
            quantity(option, option.all()).is_some_and(|(value, its_unit)| {
                let units_agree = if unit.is_empty() {
                    !its_unit.contains([',', ' ', ':'])
                } else {
                    prefix_length(unit, its_unit) == Some(unit.len())
                };
                units_agree && (value - number).abs() <= 1e-9 * value.abs()
            })
        };
        only(self.texts().iter().enumerate().filter(|(_, option)| same(option))).map(|(index, _)| index)
    }

    /// Each place in `range` where an option's text stands as whole words.
    pub fn occurrences(&self, plain: &Plain, range: Range<usize>) -> Vec<(usize, Range<usize>)> {
        // Few words start as an option does, and only those are compared in full.
        let opening = |text: &str| {
            let mut chars = text.chars().filter(|c| !is_ignored(*c));
            (chars.next(), chars.next())
        };
        let openings: Vec<_> = self
            .texts()
            .iter()
            .map(|it| opening(without_article(it.lower(it.all()).trim().trim_end_matches('.'))))
            .collect();
        let may_start = |at: usize| {
            let (first, second) = opening(plain.lower(at..range.end));
            openings.iter().any(|it| it.0 == first && (it.1.is_none() || it.1 == second))
        };
        let mut found = Vec::new();
        let (mut previous, mut free) = (' ', range.start);
        for (offset, c) in plain.lower(range.clone()).char_indices() {
            let at = range.start + offset;
            let starts_word = previous.is_whitespace()
                || matches!(previous, '(' | '"' | '=' | '≈' | ':')
                || is_unspaced(previous);
            previous = c;
            if starts_word
                && at >= free
                && !c.is_whitespace()
                && may_start(at)
                && let Some((index, end)) = self.starting(plain, at..range.end)
            {
                found.push((index, at..end));
                free = end;
            }
        }
        found
    }
}

fn without_article(text: &str) -> &str {
    ["the ", "The ", "an ", "An ", "a "].iter().find_map(|article| text.strip_prefix(article)).unwrap_or(text)
}

fn is_ignored(c: char) -> bool {
    c.is_whitespace() || matches!(c, '{' | '}' | '_')
}

/// How much of `text` spells `wanted`, apart from spacing and braces. Case counts in a text as short as
/// "Co" or "5 mV".
fn prefix_length(text: &str, wanted: &str) -> Option<usize> {
    let has_word = || {
        wanted.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2 || ["No", "no"].contains(&word))
    };
    let mut given = text.char_indices().filter(|(_, c)| !is_ignored(*c));
    let mut length = None;
    for c in wanted.chars().filter(|c| !is_ignored(*c)) {
        let (at, other) = given.next()?;
        if other != c && !(other.to_lowercase().eq(c.to_lowercase()) && has_word()) {
            return None;
        }
        length = Some(at + other.len_utf8());
    }
    let rest = text.get(length?..)?;
    Some(text.len() - rest.trim_start_matches('}').len())
}

/// Whether `rest` carries on the word or number that `matched` ends in, as ".5" does after "2".
fn runs_on(matched: &str, rest: &str) -> bool {
    let mut next = rest.chars();
    let in_number = matched.ends_with(|c: char| c.is_ascii_digit() || c == '}');
    match (next.next(), next.next()) {
        (Some(c), _) if is_word(c) || "^_√\\".contains(c) => true,
        (Some('.' | ',' | ':'), Some(c)) => in_number && c.is_ascii_digit(),
        (Some('-' | '/'), Some(c)) if c.is_alphanumeric() => true,
        (Some('×' | '+'), _) | (Some(' '), Some('×' | '+' | '/' | '√' | 'π')) => in_number,
        _ => false,
    }
}
