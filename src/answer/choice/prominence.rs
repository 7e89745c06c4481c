//! Reads an option that a reply puts forward in its middle, after a lead-in or before an explanation.

use std::ops::Range;

use super::ChoiceReader;
use super::by_text::ends_phrase;
use super::conclusion::{doubts, points_at};
use super::mention::Mention;
use super::statement::is_nearest;
use crate::answer::pattern::patterns;
use crate::answer::revision::retracts;
use crate::answer::statement::Found;
use crate::answer::{only, sentence};

patterns! {
    LEAD_IN = r"\b(?:is|be|choose|select|pick):?\s*[•>-]* ?(?:option )?$";
    NOT_A_CHOICE = r"\b(?:first|second|third|last|another|other|one of|except)\b";
    IS_THE_ONE = r"^ (?:is the|fits|matches)\b";
    TURNS_TO_OTHERS = r"\b(?:explanation|reason(?:ing)?|others?|why)\b";
}

/// How plainly a mention is put forward.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Prominence {
    /// "The metal is B. tin", or "nearest to (B)".
    InSentence,
    /// A line that is a letter and its option's text.
    OwnLine,
    /// A line that "the best fit would be:" leads up to.
    LedIn,
}

impl ChoiceReader<'_> {
    /// The one option that is put forward most plainly, if the reply says nothing against it.
    pub(super) fn most_prominent(&self, range: Range<usize>) -> Option<Found> {
        if !self.is_single() {
            return None;
        }
        let mentions = self.mentions(range.clone());
        let ranks: Vec<_> = (0..mentions.len()).map(|at| self.prominence(&mentions, at, range.end)).collect();
        let highest = *ranks.iter().flatten().max()?;
        let mut best: Vec<usize> = (0..mentions.len()).filter(|&at| ranks[at] == Some(highest)).collect();
        best.dedup_by_key(|at| &mentions[*at].indices);
        let best = &mentions[only(best)?];
        let is_denied =
            self.is_ruled_out(best, range.clone()) || retracts(self.plain.lower(best.end..range.end));
        if is_denied { None } else { self.chosen(std::slice::from_ref(best)).found() }
    }

    /// How plainly `mentions[at]` is put forward, or `None` if it is only talked about.
    fn prominence(&self, mentions: &[Mention], at: usize, limit: usize) -> Option<Prominence> {
        let (plain, mention) = (self.plain, mentions.get(at)?);
        let start = mention.range.start;
        let before = plain.lower(sentence::start(plain, start)..start);
        let is_question = plain.text(mention.end..sentence::end(plain, mention.end)).ends_with('?');
        if mention.indices.len() > 1 || is_question || doubts(before) || NOT_A_CHOICE.is_match(before) {
            return None;
        }
        let after = plain.lower(mention.end..limit);
        let is_alone = mentions.iter().all(|other| other.indices == mention.indices);
        let is_only_one = is_alone && (ends_phrase(after) || IS_THE_ONE.is_match(after));
        if !sentence::opens_line(plain, start) {
            let is_point =
                points_at(before) && (mention.has_text() || (mention.is_marked && is_nearest(before)));
            return (is_point || (is_only_one && mention.has_text())).then_some(Prominence::InSentence);
        }
        let line_end = self.line_end(mention, limit);
        let next = mentions.iter().skip(at + 1).find(|next| sentence::opens_line(plain, next.range.start));
        // The line may be no more than the first of a list, or of a review of each option in turn.
        if let Some(next) = next {
            let between = plain.lower(line_end..next.range.start);
            let is_adjacent = between.matches('\n').count() < 2
                || (["", "or", "and"].contains(&between.trim())
                    && next.has_text()
                    && self.is_bare(next, self.line_end(next, limit)));
            let starts_review =
                mention.indices == [0] && next.indices == [1] && !TURNS_TO_OTHERS.is_match(between);
            if next.indices > mention.indices && (is_adjacent || (starts_review && !LEAD_IN.is_match(before)))
            {
                return None;
            }
        }
        if LEAD_IN.is_match(before) && mention.is_marked {
            return Some(Prominence::LedIn);
        }
        let is_in_review =
            mentions.iter().take(at).any(|above| sentence::opens_line(plain, above.range.start));
        let is_apart = self.is_bare(mention, line_end) || is_only_one;
        (mention.has_text() && is_apart && !is_in_review).then_some(Prominence::OwnLine)
    }
}
