//! Reads the chosen options out of a statement.

use std::ops::Range;

use super::ChoiceReader;
use super::by_text::ends_phrase;
use super::conclusion::doubts;
use super::list::gives_reason;
use super::mention::Mention;
use super::ruling::Ruling;
use crate::answer::pattern::patterns;
use crate::answer::sentence;
use crate::answer::statement::{Commitment, Content, Statement};

/// The length of "(A)". An option whose whole text is no longer than a label loses to the label.
const LABEL_LENGTH: usize = 3;

patterns! {
    /// Punctuation, emoji and words that may stand between a cue and its letter.
    FILLER = r"^(?:[^a-z0-9(\[\\√.\-\x{c0}-\x{1fff}\x{3000}-\x{d7ff}]|- |not \(?[a-z]\)?,? but\b",
        r"|\b(?:that|(?:the )?(?:option|choice|statement|letter)s?|only|both|therefore|thus|then|indeed|clearly",
        r"|definitely|probably|(?:most )?likely|still|actually|simply|approximately|about|(?:closest|nearest) to",
        r"|donc|la|el|die|(?:a )?(?:letra|opção|alternativa)|opción)\b|l'|вариант|选项)*";
    REFUSAL = r"\b(?:none|neither|either|cannot|can't|unable|insufficient|unknown|unclear|undetermined",
        r"|don't know|no (?:option|correct|answer|valid)",
        r"|not (?:among|listed|in the|one of|given|provided|available|present|enough|sure))\b";
    NEAREST = r"\b(?:close|neare)(?:st|r)\b";
    /// Leads from the options that are set aside to the one that is left.
    ARRIVES = r"(?:[,;.—]? ?(\b(?:so|thus|hence|therefore|means|leav(?:es|ing)(?: us with)?|left with),?|→)",
        r"(?: the(?: [a-z]+){1,2} (?:is|must be))?|[,;.—]|\bbut)",
        r"( (?:it|that)(?:'s| is| (?:must|has to|should|can only) be))? (?:only )?(?:options? )?";
    /// Follows the option that is left, and not one that is only talked about.
    IS_LEFT = r"^(?:\)? ?(?:[.!]|$)|,? (?:because|since|as it|which|it is|is the|fits|remains)\b|, the | \()";
}

/// Whether `text` declines to choose. "None fits exactly, and B is nearest" still chooses.
pub fn refuses(text: &str) -> bool {
    REFUSAL.find_iter(text).any(|words| words.as_str().starts_with("can") || !is_nearest(text))
}

pub fn is_nearest(text: &str) -> bool {
    NEAREST.is_match(text)
}

impl ChoiceReader<'_> {
    /// What `statement` holds. A list that it opens may go on up to `limit`.
    pub fn stated(&self, statement: &Statement, limit: usize) -> Content {
        let cue = self.plain.lower(statement.cue.clone());
        // True statements are not the answer when the false one is wanted, or when the options combine them.
        if cue.contains("statement")
            && (self.asks_for_wrong() || (self.is_single() && cue.contains("statements")))
        {
            return Content::Nothing;
        }
        if statement.is_inverted() {
            return self.inverted(statement.content.clone());
        }
        let Range { start: opening, end } = statement.content;
        let mut text = self.plain.lower(opening..end);
        if text.starts_with("1. ") && sentence::opens_line(self.plain, opening) {
            text = &text[3..];
        }
        let start = end - text.len() + FILLER.find(text).map_or(0, |filler| filler.end());
        // The full stop of "B. Copper" or "E. coli" ends no sentence.
        let is_cut_short =
            end - start == 2 && !statement.is_box() && self.plain.text(start..limit).get(1..3) == Some(". ");
        let phrase_end = if is_cut_short { sentence::end(self.plain, end).min(limit) } else { end };
        let named = self.named_at(opening..phrase_end).or_else(|| self.named_at(start..phrase_end));

        let first =
            self.leading_letters(start..phrase_end).filter(|letters| !outweighs(named.as_ref(), letters));
        let opens_with_choice =
            first.as_ref().or(named.as_ref()).is_some_and(|mention| self.is_put_forward(mention));
        if !opens_with_choice
            && !statement.is_box()
            && let Some(left) = self.left_over(start..limit)
        {
            return left;
        }
        match first {
            Some(first) if statement.is_box() => self.read_list(first, end),
            Some(first) if self.starts_review(&first, limit) => Content::Nothing,
            Some(first) => {
                let end = if first.end > end { phrase_end } else { end };
                let end = self.list_end(&first, end..limit);
                self.read_list(first, end)
            }
            None => self.in_words(statement, named, start..phrase_end, limit),
        }
    }

    /// Whether `mention` is given as a choice, unlike the A of "A is a gas".
    fn is_put_forward(&self, mention: &Mention) -> bool {
        let after = self.plain.lower(mention.end..self.plain.len());
        match self.ruling(mention) {
            Some(ruling) => ruling == Ruling::Right,
            None => ends_phrase(after) && !after.starts_with(" are "),
        }
    }

    /// What the line at the start of `range` arrives at: "A is a gas and C is brittle, so it is B".
    fn left_over(&self, range: Range<usize>) -> Option<Content> {
        let (plain, line) = (self.plain, sentence::lines(self.plain, range).next()?);
        let links: Vec<_> = ARRIVES.captures_iter(plain.lower(line.clone())).collect();
        for link in links.iter().rev() {
            let words = link.get(0)?;
            let rest = line.start + words.end()..line.end;
            let Some(left) = self.leading_letters(rest.clone()).or_else(|| self.named_at(rest.clone()))
            else {
                continue;
            };
            let is_inferred = link.get(1).is_some() || link.get(2).is_some();
            // After mere punctuation, the option must end the line, and all before it must have been denied.
            let earlier = self.mentions(line.start..rest.start);
            let is_denied = |other: &Mention| {
                self.ruling(other) == Some(Ruling::Wrong) && other.end <= line.start + words.start()
            };
            let is_last_left = !earlier.is_empty()
                && earlier.iter().all(is_denied)
                && self.is_bare(&left, line.end)
                && !self.asks_for_wrong();
            let is_left = match self.ruling(&left) {
                Some(ruling) => ruling == Ruling::Right,
                None => IS_LEFT.is_match(plain.lower(left.end..line.end)),
            };
            let sentence = plain.lower(sentence::start(plain, rest.start).max(line.start)..rest.start);
            let is_meant = !sentence.split(' ').any(|word| word == "if") && !doubts(words.as_str());
            if (is_inferred || is_last_left) && is_left && is_meant {
                let end = sentence::end(plain, left.end).min(line.end);
                return Some(self.read_list(left, end));
            }
        }
        None
    }

    /// Reads a statement that does not open with a letter. A letter may still follow: "42, which is option (C)".
    fn in_words(
        &self,
        statement: &Statement,
        named: Option<Mention>,
        words: Range<usize>,
        limit: usize,
    ) -> Content {
        let content = statement.content.clone();
        if named.is_none() && refuses(self.plain.lower(content.clone())) {
            return Content::Undecided;
        }
        let end =
            if statement.is_box() { sentence::end(self.plain, words.end).min(limit) } else { words.end };
        let from = named.as_ref().map_or(words.start, |named| named.end);
        if let Some(first) = self.mentions(from..end).into_iter().find(|mention| mention.is_marked)
            && self.ruling(&first) != Some(Ruling::Wrong)
            && !gives_reason(self.plain.lower(from..first.range.start))
        {
            return self.read_list(first, end);
        }
        if let Some(named) = named {
            return self.named_list(named, words.end);
        }
        match self.every_option(content.clone()).or_else(|| self.by_value(words)) {
            None if statement.commitment == Commitment::Final => self.named_in(content).into(),
            found => found.into(),
        }
    }

    /// Reads the `subject` of "... is the answer".
    fn inverted(&self, subject: Range<usize>) -> Content {
        match self.mentions(subject.clone()).pop() {
            Some(last) if self.is_excluded(&last) => Content::Nothing,
            Some(last) if last.is_marked || last.end == subject.end => self.chosen(&[last]),
            _ => self.named_in(subject).into(),
        }
    }
}

/// Whether words that start like `letters`, such as "E. coli" or "A and B", are an option's text instead.
pub fn outweighs(named: Option<&Mention>, letters: &Mention) -> bool {
    named.is_some_and(|named| named.end > letters.range.start + LABEL_LENGTH && named.end >= letters.end)
}
