//! What a reply says of the options that it mentions: right or wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Choices;
use super::mention::{Mention, NOUN};
use crate::answer::pattern::pattern;
use crate::answer::statement::Found;
use crate::answer::{Answer, sentence};
use crate::question::Layout;

/// A sentence is about the option that it names within this many bytes, as in "Now for option (B)".
const SUBJECT_WITHIN: usize = 24;
const IS: &str = concat!(
    r"(?:is|are|seems?|appears?|must be|would be|can be)",
    r"(?: (?:also|all|both|indeed|therefore|thus|the|an?|most|to be|[a-z]+ly))* ",
);

pattern!(
    AFFIRMED = r#"^[ :,(|"—-]*(?:"#,
    IS,
    r")?(?:(?:correct|true|valid|best|answer)\b|holds(?:[.,]|$)|right(?:[^-a-z]|$)",
    r"|(?:closest|nearest)(?:\.|$| to| match)|[✓✔✅])",
);
pattern!(
    CALLED_FALSE = r#"^[ :,(|"—-]*(?:(?:"#,
    IS,
    r")?(?:incorrect|false|wrong|invalid|ruled out|eliminated|excluded",
    r"|(?:not|isn't|aren't)(?: the)? (?:correct|true|right|valid|answer|given))\b|[✗✘❌])",
);
pattern!(NEGATED = r"^ (?:", IS, r"not|isn't|aren't|fails?|do(?:es)? not|do(?:es)?n't|cannot|can't)\b");
pattern!(
    UNASSERTED =
        r"\b(?:if|whether|suppose|assume|unlikely|doubt|(?:not|don't|might|may) (?:think|believe))\b"
);
pattern!(AS_WELL = r"\b(?:also|too|as well)\b");
pattern!(STRUCK_OUT = r"\b(?:incorrect|wrong|false|not (?:correct|true|right))\b");
pattern!(RESERVATION = r"^[ a-z]{0,40}?,? (?:but|only (?:if|when|for))\b");
pattern!(
    EXCLUDED =
        r"\b(?:not|nor|neither|except|than|unlike|excluding|eliminates?|rules? out|instead of|none of)",
    r"(?: (?:close|near|consistent)[a-z]* (?:to|with))?(?: the)?(?: given)? (?:",
    NOUN,
    r" ?)?$",
);
pattern!(
    /// A verdict on the option under discussion.
    THIS_ONE = r"(?:\b(?:this|the) (?:statement|option|choice) is |^(?:so,? |thus,? )?this is |^|[:→—-] ?)",
    r"(?:also |therefore )?(not )?(true|correct|false|incorrect|wrong)(?:[.,!:]|$| because| since| as)",
);
pattern!(
    ASKS_FOR_WRONG = r"\b(?:NOT|CANNOT|EXCEPT|FALSE|INCORRECT|WRONG|[Ii]ncorrect)\b",
    r"|(?:\bis|\bare|\(are\)) (?:false|wrong|untrue|not (?:true|correct))\b",
);

impl Choices<'_> {
    /// Whether the words around `mention` speak for it or against it.
    pub(super) fn verdict(&self, mention: &Mention) -> Option<bool> {
        let after = self.after(mention);
        if self.is_excluded(mention) || CALLED_FALSE.is_match(after) || NEGATED.is_match(after) {
            return Some(false);
        }
        (AFFIRMED.is_match(after) && !RESERVATION.is_match(after)).then_some(true)
    }

    /// Whether "not", "except" or the like stands before `mention`.
    pub(super) fn is_excluded(&self, mention: &Mention) -> bool {
        EXCLUDED.is_match(self.plain.just_before(mention.range.start))
    }

    /// True for "B is wrong", but not for "B does not react", which may be why B is chosen.
    pub(super) fn is_called_false(&self, mention: &Mention) -> bool {
        CALLED_FALSE.is_match(self.after(mention))
    }

    /// Whether the question wants the false statement, so that calling an option true does not choose it.
    pub(super) fn asks_for_wrong(&self) -> bool {
        let question = self.options.question;
        let inline = question.options.first().filter(|_| question.layout == Layout::InText);
        let stem = inline.and_then(|first| question.text.rsplit_once(first.as_str()));
        ASKS_FOR_WRONG.is_match(stem.map_or(&question.text, |(stem, _)| stem))
    }

    /// The options that `range`, going through them in turn, finds to be the ones asked for.
    pub(super) fn by_verdicts(&self, range: Range<usize>) -> Option<Found> {
        let verdicts = self.verdicts(range);
        let wanted = !self.asks_for_wrong();
        let picked = || verdicts.iter().filter(|(_, (verdict, _))| *verdict == wanted);
        let start = picked().map(|(_, (_, place))| place.start).min()?;
        let end = picked().map(|(_, (_, place))| place.end).max()?;
        let indices: Vec<usize> = picked().map(|(index, _)| *index).collect();
        // Asked for the false one, "A is wrong" may be said of the statement or of choosing it.
        let is_clear = wanted || (verdicts.len() == self.options.count() && indices.len() < verdicts.len());
        (is_clear && (indices.len() == 1 || !self.is_single()))
            .then_some(Found { answer: Answer::Options(indices), range: start..end })
    }

    /// The `announced` options, if `range` calls every other one wrong and none of them.
    pub fn with_the_rest_denied(
        &self,
        announced: impl Iterator<Item = Found>,
        range: Range<usize>,
    ) -> Option<Found> {
        let (mut indices, mut place) = (BTreeSet::new(), range.end..range.start);
        for found in announced {
            let Answer::Options(letters) = found.answer else { return None };
            indices.extend(letters);
            place = place.start.min(found.range.start)..place.end.max(found.range.end);
        }
        let verdicts = self.verdicts(range);
        let is_denied = |index| verdicts.get(&index).is_some_and(|(verdict, _)| !verdict);
        let is_settled = (0..self.options.count()).all(|index| indices.contains(&index) != is_denied(index));
        (is_settled && !indices.is_empty() && !self.asks_for_wrong())
            .then(|| Found { answer: Answer::Options(indices.into_iter().collect()), range: place })
    }

    /// `found` without the options that `range` calls wrong, and with those that it calls right "as well".
    pub fn amended(&self, found: &Found, range: Range<usize>) -> Option<Found> {
        let Answer::Options(letters) = &found.answer else { return None };
        let (mut indices, mut end) = (BTreeSet::from_iter(letters.iter().copied()), range.start);
        for (index, (is_right, place)) in self.verdicts(range) {
            let changes = if is_right { indices.insert(index) } else { indices.remove(&index) };
            // Without these words, an option may take the others' place, or only have something denied of it.
            let words = if is_right { &AS_WELL } else { &STRUCK_OUT };
            if changes && !words.is_match(self.plain.lower(place.clone())) {
                return None;
            }
            end = end.max(place.end);
        }
        let answer = Answer::Options(indices.iter().copied().collect());
        (!indices.is_empty() && answer != found.answer && !self.asks_for_wrong())
            .then_some(Found { answer, range: found.range.start..end })
    }

    /// Whether `range` goes through every option, a line each, and rules on none.
    pub fn is_recital(&self, range: Range<usize>) -> bool {
        self.mention_at(range.clone()).is_some_and(|first| self.starts_review(&first, range.end))
            && sentence::lines(self.plain, range.clone()).count() == self.options.count()
            && self.verdicts(range).is_empty()
    }

    /// Whether the last thing that `range` says of `mention` speaks against choosing it.
    pub(super) fn is_ruled_out(&self, mention: &Mention, range: Range<usize>) -> bool {
        let verdicts = self.verdicts(range);
        let mut said = mention.indices.iter().filter_map(|index| verdicts.get(index));
        self.is_excluded(mention) || said.any(|(is_true, _)| *is_true == self.asks_for_wrong())
    }

    /// The last thing said of each option, and where.
    fn verdicts(&self, range: Range<usize>) -> BTreeMap<usize, (bool, Range<usize>)> {
        let sentences: Vec<Range<usize>> = sentence::backwards(self.plain, range).collect();
        let mut verdicts = BTreeMap::new();
        let mut subject: Option<Mention> = None;
        for sentence in sentences.into_iter().rev() {
            let text = self.plain.lower(sentence.clone());
            let mut said: Vec<(Mention, bool)> = Vec::new();
            for mention in self.mentions(sentence.clone()) {
                let before = self.plain.lower(sentence.start..mention.range.start);
                if mention.is_marked && mention.indices.len() == 1 && before.len() < SUBJECT_WITHIN {
                    subject = Some(mention.clone());
                }
                let is_open = UNASSERTED.is_match(before);
                if !is_open && !text.ends_with('?') && !mention.is_hedge {
                    said.extend(self.verdict(&mention).map(|verdict| (mention, verdict)));
                }
            }
            if said.is_empty()
                && let Some(words) = THIS_ONE.captures(text)
            {
                let is_true = words.get(2).is_some_and(|word| ["true", "correct"].contains(&word.as_str()));
                said.extend(subject.take().map(|mention| (mention, is_true && words.get(1).is_none())));
            }
            for (mention, verdict) in said {
                let place = mention.range.start..sentence.end;
                verdicts.extend(mention.indices.iter().map(|&index| (index, (verdict, place.clone()))));
            }
        }
        verdicts
    }

    /// The text after `mention`. The full stop of a list's "A." ends no sentence.
    fn after(&self, mention: &Mention) -> &str {
        let after = self.plain.lower(mention.end..self.plain.len());
        let is_item = !mention.has_text() && sentence::opens_line(self.plain, mention.range.start);
        after.strip_prefix('.').filter(|_| is_item).unwrap_or(after)
    }
}
