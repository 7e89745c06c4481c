//! Reads options that a reply gives by their text or value, without a letter.

use std::ops::Range;

use super::mention::Mention;
use super::option_texts::Occurrence;
use super::{ChoiceReader, is_unspaced};
use crate::answer::pattern::patterns;
use crate::answer::statement::{Content, Found};
use crate::answer::{Answer, only};

patterns! {
    LINK = r"^(?:,? \(?(?:and|or) |[,;] )";
    LEADS_UP = r"(?:^(?:(?:so|thus|hence|therefore),?)?|\b(?:is|are|be|of|(?:close|neare)st to)|'s|[=≈:])",
        r"\s*(?:(?:the|an?|approximately|about) )*$";
    NEGATION = r"\b(?:not|no|never|incorrect|wrong|false|than|or|if|except)\b|n't|\?";
    EVERY_OPTION = r"^all\.?$|\ball (?:of )?(?:the |these )?(?:four |given )*",
        r"(?:above\b|of them\.?$|(?:options|statements|choices)\.?$",
        r"|(?:options |statements |choices |them )?are (?:correct|true))";
    ALL_EXCEPT =
        r"^(?:[a-z]+,? )?all (?:(?:of )?(?:the )?(?:options|statements) )?(?:except|but) (?:options? )?";
    ARE_RIGHT = r"^(?: are (?:correct|true))?\.?$";
}

/// Whether `rest` leaves the words before it as they are: "copper" is not the option in "copper oxide".
pub fn ends_phrase(rest: &str) -> bool {
    let rest = rest.trim_start_matches(' ');
    let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    let is_operator = rest.starts_with(['=', '+', '×', '/', '\\', '-', '%']) && !rest.starts_with("- ");
    let starts_clause = ["", "because", "since", "as", "which", "and", "or", "are"].contains(&word);
    !is_operator && (starts_clause || rest.starts_with(is_unspaced))
}

impl ChoiceReader<'_> {
    /// The option whose text is the phrase that `range` starts with.
    pub(super) fn named_at(&self, range: Range<usize>) -> Option<Mention> {
        let option = self.options.starting(self.plain, range.clone())?;
        let is_whole = ends_phrase(self.plain.text(option.range.end..range.end));
        is_whole.then(|| Mention::certain(vec![option.index], option.range))
    }

    /// The answer that `list` and the options named after it add up to.
    pub(super) fn named_list(&self, mut list: Mention, limit: usize) -> Content {
        while let Some(link) = LINK.find(self.plain.lower(list.end..limit)) {
            match self.named_at(list.end + link.end()..limit) {
                _ if link.as_str().contains("or") => return Content::Undecided,
                Some(next) => {
                    list.indices.extend(next.indices);
                    (list.end, list.range.end) = (next.end, next.end);
                }
                None if link.as_str().contains(',') => break,
                None => return Content::Undecided,
            }
        }
        self.chosen(&[list])
    }

    /// The one option whose text `sentence` gives as its point: at its start, or after "is" or "=".
    pub(super) fn named_in(&self, sentence: Range<usize>) -> Option<Found> {
        let plain = self.plain;
        let is_led_up_to = |place: &Range<usize>| LEADS_UP.is_match(plain.lower(sentence.start..place.start));
        let mut found = self.options.occurrences(plain, sentence.clone());
        // Small numbers turn up in any sentence, so only those in the place of a result compete.
        found.retain(|option| {
            is_led_up_to(&option.range) || plain.text(option.range.clone()).contains(char::is_alphabetic)
        });
        found.dedup_by_key(|option| option.index);
        let Occurrence { index, range: place } = only(found)?;
        let (before, after) =
            (plain.lower(sentence.start..place.start), plain.lower(place.end..sentence.end));
        let is_point = is_led_up_to(&place)
            && !after.starts_with(" and ")
            && (ends_phrase(after) || after.starts_with(" is the") || after.starts_with(" is correct"));
        let is_chosen = is_point && !NEGATION.is_match(before) && !NEGATION.is_match(after);
        is_chosen.then_some(Found { answer: Answer::Options(vec![index]), range: place })
    }

    /// The one option with the value of `range`, or of the end of the equation there.
    pub(super) fn by_value(&self, range: Range<usize>) -> Option<Found> {
        let start = range.start + self.plain.text(range.clone()).rfind('=').map_or(0, |at| at + 1);
        let index = self.options.equal_to(self.plain, start..range.end)?;
        Some(Found { answer: Answer::Options(vec![index]), range: start..range.end })
    }

    /// Reads "all of the statements are true" or "all except C", where several options may be right.
    pub(super) fn every_option(&self, range: Range<usize>) -> Option<Found> {
        if self.is_single() {
            return None;
        }
        let text = self.plain.lower(range.clone());
        let mut indices = Vec::from_iter(0..self.options.count());
        if let Some(words) = ALL_EXCEPT.find(text) {
            let left_out = self.mention_at(range.start + words.end()..range.end)?;
            if left_out.is_hedge || !ARE_RIGHT.is_match(self.plain.lower(left_out.end..range.end)) {
                return None;
            }
            indices.retain(|index| !left_out.indices.contains(index));
        } else if !EVERY_OPTION.is_match(text) || NEGATION.is_match(text) || text.contains("other") {
            return None;
        }
        if indices.is_empty() { None } else { Some(Found { answer: Answer::Options(indices), range }) }
    }
}
