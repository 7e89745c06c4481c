//! Reads the chosen options out of a reply that never announces an answer.

use std::ops::Range;

use super::Choices;
use super::mention::Mention;
use super::stated::{is_nearest, outweighs, refuses};
use crate::answer::pattern::pattern;
use crate::answer::statement::{Content, Found};
use crate::answer::{Answer, sentence};
use crate::question::Layout;

pattern!(
    /// Words that make the letter after them the sentence's point.
    POINTS_AT = r"(?:\b(?:is|are|be|it's|match(?:es)?|corresponds? (?:to|with)|gives|leaves|leaving",
    r"|(?:close|neare)(?:st|r)(?: in [a-z]+)?(?: to)?|close to|approximately|nearly|(?:consistent|agrees) with|i(?: would|'d) say",
    r"|choose|select|supports?|suggests?|favou?rs?|leads to|so|thus|hence|therefore|points?",
    r"|(?:given|shown|stated|described) (?:in|by))[,:]?",
    r"|[:→]|\(are\):?|选|是)\s*\(?(?:the |only )?(?:options?|choices?|statements?|answer)?[ •-]*$",
);
pattern!(
    INFERENCE = r"^(?:so|therefore|thus|hence|in (?:conclusion|summary)|overall|finally|it's|it is|i think",
    r"|it (?:should|must) be|the (?:only )?(?:option|choice|letter)|based on",
    r"|by elimination|(?:that|this) leaves)\b|\bconclude\b"
);
pattern!(
    DOUBT = r"\b(?:if|whether|might|could|maybe|perhaps|suppose|consider|check|let's|let me|next",
    r"|incorrect|wrong|false|tempting|distractors?|eliminate|ruled? out)\b",
);
pattern!(SUMS_UP = r"\b(?:only|conclusion|summary|summari[sz]e|overall|final)");
pattern!(GIVES_REASON = r"^(?:,| -| ?—| because| since| as )");
pattern!(
    /// Makes a "none" or "cannot" one about the question, and not about the other options.
    GIVES_UP = r"\b(?:i|we|answer|determined?|information|(?:the|these|given) (?:options|choices|above))\b",
);

pub fn points_at(before: &str) -> bool {
    POINTS_AT.is_match(before)
}

/// Whether the last clause of `before` only considers what follows.
pub fn doubts(before: &str) -> bool {
    before.rsplit(", but ").next().is_some_and(|clause| DOUBT.is_match(clause))
}

impl Choices<'_> {
    pub fn concluded(&self, range: Range<usize>) -> Option<Found> {
        let last = sentence::backwards(self.plain, range.clone()).next()?;
        let lines: Vec<Range<usize>> = sentence::lines(self.plain, range.clone()).collect();
        if let Some(found) = self.last_line(&lines) {
            return Some(found);
        }
        let quoted_line =
            || self.quoted(range.clone()).filter(|found| sentence::opens_line(self.plain, found.range.start));
        // In "none fits, but the closest is B" the last clause counts.
        if refuses(self.plain.lower(last.clone()).rsplit(" but ").next()?) {
            // "None of the above" may be an option.
            let named =
                self.named_in(last.clone()).filter(|found| refuses(self.plain.lower(found.range.clone())));
            return named.or_else(|| quoted_line().filter(|_| !GIVES_UP.is_match(self.plain.lower(last))));
        }
        // Remarks on the other options explain a choice that stands above them.
        let ends_in_remarks =
            self.heading(last.clone()).is_some_and(|option| !self.is_bare(&option, last.end))
                || self.plain.lower(last.clone()).starts_with("the other");
        let is_explained = ends_in_remarks && quoted_line().is_some();
        match if is_explained { Content::Nothing } else { self.closing(range.clone()) } {
            Content::Answer(found) => self.with_earlier_verdicts(found, range),
            Content::Undecided => None,
            Content::Nothing => self
                .every_option(last.clone())
                .or_else(|| self.by_verdicts(range.clone()))
                .or_else(|| self.first_line(&lines))
                .or_else(quoted_line)
                .or_else(|| self.named_in(last.clone()).filter(|found| self.has_no_other_letter(found, last)))
                .or_else(|| self.quoted(range.clone()))
                .or_else(|| self.first_sentence(lines.first()?.start, &lines))
                .or_else(|| self.by_value(lines.first()?.clone()).filter(|_| lines.len() == 1)),
        }
    }

    /// The option's own letter may end the sentence, as in "it is copper (B)".
    fn has_no_other_letter(&self, named: &Found, sentence: Range<usize>) -> bool {
        let is_own = |it: &Mention| {
            named.answer == Answer::Options(it.indices.clone()) && self.is_bare(it, sentence.end)
        };
        self.mentions(sentence.clone()).iter().all(|it| !it.is_marked || is_own(it))
    }

    /// The option that a closing "Therefore ..." arrives at, where only one is right.
    pub fn inferred(&self, range: Range<usize>) -> Option<Found> {
        let last = sentence::backwards(self.plain, range).next()?;
        let is_inference = self.is_single() && INFERENCE.is_match(self.plain.lower(last.clone()));
        is_inference.then(|| self.closing(last.clone()).found().or_else(|| self.by_verdicts(last)))?
    }

    /// "So B and C are true" may sum up, or only go on from "A is true". If that matters, it is left open.
    fn with_earlier_verdicts(&self, found: Found, range: Range<usize>) -> Option<Found> {
        let last = sentence::start(self.plain, found.range.start)..range.end;
        let is_verdict = !self.is_single()
            && self.by_verdicts(last.clone()).is_some()
            && !SUMS_UP.is_match(self.plain.lower(last));
        let whole = is_verdict.then(|| self.by_verdicts(range)).flatten();
        whole.is_none_or(|whole| whole.answer == found.answer).then_some(found)
    }

    /// The letters that open `line`, unless they are the start of an option's text.
    fn opening(&self, line: &Range<usize>) -> Option<Mention> {
        let letters = self.leading(line.clone()).or_else(|| self.heading(line.clone()))?;
        (!outweighs(self.named_at(line.clone()).as_ref(), &letters)).then_some(letters)
    }

    /// A last line that is only letters, or a letter and its option's text, and does not end a list.
    fn last_line(&self, lines: &[Range<usize>]) -> Option<Found> {
        let (line, earlier) = lines.split_last()?;
        let letters = self.opening(line).filter(|letters| self.is_bare(letters, line.end))?;
        let ends_list = earlier.last().is_some_and(|above| {
            self.opening(above).is_some_and(|other| letters.has_text() || self.is_bare(&other, above.end))
        });
        if ends_list { None } else { self.listed(letters, line.end).found() }
    }

    /// A reply that gives its letter first and explains after: "B. Copper", "B, because it is red".
    fn first_line(&self, lines: &[Range<usize>]) -> Option<Found> {
        let (line, later) = lines.split_first()?;
        let letters = self.opening(line).filter(|letters| self.verdict(letters).is_none())?;
        let is_alone = self.is_bare(&letters, line.end);
        let goes_through_options = later.iter().any(|line| self.opening(line).is_some());
        let is_answer = if is_alone && !letters.has_text() {
            later.first().is_none_or(|below| {
                self.opening(below).is_none_or(|other| other.has_text() || !self.is_bare(&other, below.end))
            })
        } else {
            let explains = GIVES_REASON.is_match(self.plain.lower(letters.end..line.end));
            !goes_through_options
                && (letters.has_text() || explains || (letters.is_marked && later.is_empty()))
        };
        let end = sentence::end(self.plain, letters.end).min(line.end);
        if is_answer { self.listed(letters, end).found() } else { None }
    }

    /// An option's text as the first sentence, unless a list of the others follows: "False. Sound needs air."
    /// "Yes" and "no" need only a comma.
    fn first_sentence(&self, start: usize, lines: &[Range<usize>]) -> Option<Found> {
        let end = sentence::end(self.plain, start);
        let named = self.named_at(start..end).filter(|named| {
            self.plain.text(named.end..end) == "."
                || ["yes,", "no,"].iter().any(|word| self.plain.lower(start..end).starts_with(word))
        })?;
        let is_list = lines.iter().skip(1).any(|line| self.named_at(line.clone()).is_some());
        if is_list { None } else { self.chosen(&[named]).found() }
    }

    /// The letters that the last sentence points at: "which matches option (C)", "so A and D are true".
    fn closing(&self, range: Range<usize>) -> Content {
        // A closing list, one option to a line, belongs to the sentence that leads up to it.
        let mut sentences = sentence::backwards(self.plain, range.clone()).take(self.options.count());
        let Some(lead) =
            sentences.find(|it| self.heading(it.clone()).is_none_or(|first| first.indices.len() > 1))
        else {
            return Content::Nothing;
        };
        let is_last = !self.plain.text(lead.end..range.end).contains(char::is_alphanumeric);
        let text = self.plain.lower(lead.clone());
        if text.ends_with('?') || !(is_last || text.contains('\n')) {
            return Content::Nothing;
        }
        let first =
            self.mentions(lead.start..range.end).into_iter().find(|it| self.is_point_of(it, lead.clone()));
        first.map_or(Content::Nothing, |first| self.listed(first, range.end))
    }

    fn is_point_of(&self, mention: &Mention, sentence: Range<usize>) -> bool {
        let before = self.plain.lower(sentence.start..mention.range.start);
        if let Some(verdict) = self.verdict(mention) {
            // One verdict among several is no summary of them.
            let is_summary = mention.indices.len() > 1 || before.contains("only");
            return verdict && is_summary && !before.contains("also") && !self.asks_for_wrong();
        }
        let ends_inference = INFERENCE.is_match(before) && self.is_bare(mention, sentence.end);
        let is_point = if POINTS_AT.is_match(before) {
            let is_result = ends_inference || (is_nearest(before) && self.is_bare(mention, sentence.end));
            mention.is_marked || (is_result && !self.is_name_in_question(mention))
        } else {
            ends_inference
                && (mention.has_text()
                    || self.follows_noun(mention.range.start)
                    || self.follows_own_text(mention, sentence.start))
        };
        is_point && !doubts(before)
    }

    /// After "compound A gives B", the B of "so the product is B" may be the compound.
    fn is_name_in_question(&self, mention: &Mention) -> bool {
        let question = self.options.question;
        let letters = self.plain.text(mention.range.clone());
        question.layout != Layout::InText
            && question.text.split(|c: char| !c.is_alphanumeric()).skip(1).any(|word| word == letters)
    }

    /// As in "so it is copper (B)", unlike "so it is in coulombs (C)".
    fn follows_own_text(&self, mention: &Mention, from: usize) -> bool {
        let named = self.options.occurrences(self.plain, from..mention.range.start).pop();
        mention.is_marked && named.is_some_and(|(index, _)| mention.indices.contains(&index))
    }
}
