//! Adds up the letters of one statement, which may list several and set others aside.

use std::ops::Range;

use super::ChoiceReader;
use super::by_text::ends_phrase;
use super::mention::Mention;
use super::ruling::Ruling;
use crate::answer::pattern::patterns;
use crate::answer::statement::{Content, Found};
use crate::answer::{Answer, sentence};

patterns! {
    REASON = r"\b(?:because|since|whereas|while|although|though|but|however|as (?:the|it|they))\b";
    OWN_REASON = r"^,? (?:because|since)\b";
    JOINED = r"(?:[,;\n]|\band|\bas well as)[ •-]*(?:\d\. )?(?:also )?(?:options? |statements? )?$";
    ALTERNATIVE = r"\bor(?: maybe| possibly| perhaps)?,? (?:options? )?$";
    ENDS_FALSE = r"(?:\b(?:is|are) |[:(—-] ?|\. )(?:false|incorrect|wrong|not (?:correct|true))\b|[✗✘❌]";
    SETS_ASIDE = r":$|^#|\b(?:incorrect|wrong|false|not|no|others?|explanation|why)\b|n't";
    SPAN = r"^\(?([a-z])\)? ?(?:-|to|through) ?\(?([a-z])\)?\.?$";
}

pub fn gives_reason(text: &str) -> bool {
    REASON.is_match(text)
}

impl ChoiceReader<'_> {
    /// The letters that `range` starts with: "(A) and (C)", "[A, C]", "AC" or "A-C".
    pub(super) fn leading_letters(&self, range: Range<usize>) -> Option<Mention> {
        let inner = self.plain.text(range.clone()).trim_start_matches(['(', '[', '"', '\'', ' ', '\n']);
        let inner = range.end - inner.len()..range.end;
        // The pair (a, m) is no list of options.
        let is_whole = |mention: &Mention| !self.plain.text(mention.end..range.end).starts_with(',');
        self.letter_span(inner.clone())
            .or_else(|| self.run_together(inner.clone()))
            .or_else(|| self.mention_at(range.clone()))
            .or_else(|| self.mention_at(inner).filter(is_whole))
    }

    /// Reads "A-C" or "A to C".
    fn letter_span(&self, range: Range<usize>) -> Option<Mention> {
        let ends = SPAN.captures(self.plain.lower(range.clone()))?;
        let end = |group| self.options.index_of(ends.get(group)?.as_str().chars().next()?);
        let (first, last) = (end(1)?, end(2)?);
        (first < last).then(|| Mention::certain((first..=last).collect(), range))
    }

    /// Reads letters without anything between them, such as "ACD".
    fn run_together(&self, range: Range<usize>) -> Option<Mention> {
        let text = self.plain.text(range.clone());
        let (word, rest) = text.split_at(text.find(|c| !super::is_word(c)).unwrap_or(text.len()));
        let indices: Vec<usize> = word.chars().map(|c| self.options.index_of(c)).collect::<Option<_>>()?;
        // Words such as "bad" and "Cd" are made of the same letters.
        let is_letters =
            !word.contains(char::is_lowercase) || (!word.contains(char::is_uppercase) && indices.is_sorted());
        let is_list = is_letters && indices.len() > 1 && !self.is_single() && ends_phrase(rest);
        is_list.then(|| Mention::certain(indices, range.start..range.start + word.len()))
    }

    /// The answer that `first` and the mentions after it, up to `end`, add up to.
    pub(super) fn read_list(&self, first: Mention, end: usize) -> Content {
        let mut all = self.mentions(first.end..end);
        all.insert(0, first.clone());
        let (mut right, mut wrong) = (Vec::new(), Vec::new());
        let (mut previous_end, mut in_reason) = (first.range.start, false);
        for (position, mention) in all.iter().enumerate() {
            let before = self.plain.lower(previous_end..mention.range.start);
            let item =
                self.plain.lower(mention.end..all.get(position + 1).map_or(end, |next| next.range.start));
            previous_end = mention.end;
            // "(B), since it doubles, and (D), since it halves" gives each a reason of its own.
            let has_own_reason = before.ends_with(", and ") && OWN_REASON.is_match(item);
            in_reason = !before.contains('\n') && !has_own_reason && (in_reason || gives_reason(before));
            let next = self.plain.text(mention.range.end..end).trim_start_matches(' ');
            let is_label = mention.is_marked || !next.starts_with(char::is_alphanumeric);
            let is_joined = JOINED.is_match(before) || (!self.is_single() && before.contains(" and "));
            let is_listed = position == 0 || (is_label && is_joined && !in_reason);
            let is_alternative = ALTERNATIVE.is_match(before)
                || (position > 0 && (before.contains("otherwise") || item.starts_with(" otherwise")));
            match self.ruling(mention) {
                Some(Ruling::Wrong) => wrong.push(mention.clone()),
                _ if is_alternative => return Content::Undecided,
                None if is_listed && !self.is_single() && ENDS_FALSE.is_match(item) => {
                    wrong.push(mention.clone())
                }
                Some(Ruling::Right) if mention.is_marked || !in_reason => right.push(mention.clone()),
                _ if is_listed => right.push(mention.clone()),
                _ => {}
            }
        }
        let opens_with_denial = self.ruling(&first) == Some(Ruling::Wrong) && !self.is_excluded(&first);
        match (opens_with_denial, right.is_empty()) {
            // "Answer: B is false" chooses B when the question asks for the false one.
            (true, true) if self.asks_for_wrong() || !self.is_called_false(&first) => {
                self.chosen(if self.is_single() { std::slice::from_ref(&first) } else { &wrong })
            }
            (true, false) if self.asks_for_wrong() => Content::Undecided,
            _ => self.chosen(&right),
        }
    }

    /// The answer that chooses all of `mentions`. More than one letter is a hedge where only one option is right.
    pub(super) fn chosen(&self, mentions: &[Mention]) -> Content {
        let (Some(first), Some(last)) = (mentions.first(), mentions.last()) else { return Content::Nothing };
        let mut indices: Vec<usize> = mentions.iter().flat_map(|mention| mention.indices.clone()).collect();
        indices.sort_unstable();
        indices.dedup();
        if mentions.iter().any(|mention| mention.is_hedge) || (self.is_single() && indices.len() > 1) {
            return Content::Undecided;
        }
        Content::Answer(Found { answer: Answer::Options(indices), range: first.range.start..last.range.end })
    }

    /// Whether `first` only starts a discussion of every option in turn.
    pub(super) fn starts_review(&self, first: &Mention, limit: usize) -> bool {
        let mut lines = sentence::lines(self.plain, first.range.start..limit);
        let is_discussed = lines.next().is_some_and(|line| !self.is_bare(first, line.end));
        let mut headings = lines.filter_map(|line| self.line_heading(line));
        first.indices == [0]
            && sentence::opens_line(self.plain, first.range.start)
            && is_discussed
            && self.ruling(first).is_none()
            && (1..self.options.count()).all(|index| headings.any(|heading| heading.indices == [index]))
    }

    /// Where a list of options, one to a line, ends. `rest` follows the sentence that has the `first`.
    pub(super) fn list_end(&self, first: &Mention, rest: Range<usize>) -> usize {
        let plain = self.plain;
        let line_end = self.line_end(first, rest.end);
        let is_below_cue = sentence::opens_line(plain, first.range.start);
        let may_go_on = !self.is_single()
            && first.indices.len() == 1
            && (is_below_cue || !self.is_bare(first, line_end) || first.has_text());
        let (mut end, mut last) = (rest.start, first.indices.last().copied());
        let mut previous_end = line_end;
        let is_explained = may_go_on && is_below_cue && first.has_text();
        let mut lines = sentence::lines(plain, line_end..rest.end).peekable();
        while let Some(line) = lines.next() {
            let sets_aside = |line: &Range<usize>| SETS_ASIDE.is_match(plain.lower(line.clone()));
            let Some(next) = self.line_heading(line.clone()) else {
                // Each option of the list may have its reason below it.
                if is_explained && !sets_aside(&line) {
                    continue;
                }
                break;
            };
            let follows_reason = plain.text(previous_end..line.start).contains(char::is_alphanumeric);
            if follows_reason && (!self.is_bare(&next, line.end) || lines.peek().is_some_and(sets_aside)) {
                break;
            }
            // After a blank line comes discussion, unless the lines are the options' own texts.
            let is_adjacent = plain.text(previous_end..line.start).matches('\n').count() < 2;
            let is_item = self.is_bare(&next, line.end) || (may_go_on && (is_adjacent || next.has_text()));
            if !is_item || next.indices.first().copied() <= last {
                break;
            }
            (end, previous_end, last) = (line.end, line.end, next.indices.last().copied());
        }
        end
    }
}
