//! Reads the chosen options out of a reply that never announces an answer.

use std::ops::Range;

use super::ChoiceReader;
use super::mention::Mention;
use super::ruling::Ruling;
use super::statement::{is_nearest, outweighs, refuses};
use crate::answer::pattern::patterns;
use crate::answer::statement::{Content, Found};
use crate::answer::{Answer, only, sentence};
use crate::question::Layout;

patterns! {
    /// Words that make the letter after them the sentence's point.
    POINTS_AT = r"(?:\b(?:is|are|be|it's|match(?:es)?|corresponds? (?:to|with)|gives|leaves|leaving",
        r"|(?:close|neare)(?:st|r)(?: in [a-z]+)?(?: to)?|close to|approximately|nearly|(?:consistent|agrees) with|i(?: would|'d) say",
        r"|choose|select|supports?|suggests?|favou?rs?|leads to|so|thus|hence|therefore|points?",
        r"|(?:given|shown|stated|described) (?:in|by))[,:]?",
        r"|[:→]|\(are\):?|选|是)\s*\(?(?:the |only )?(?:options?|choices?|statements?|answer)?[ •-]*$";
    INFERENCE = r"^(?:so|therefore|thus|hence|in (?:conclusion|summary)|overall|finally|it's|it is|i think",
        r"|it (?:should|must) be|the (?:only )?(?:option|choice|letter)|based on",
        r"|by elimination|(?:that|this) leaves)\b|\bconclude\b";
    DOUBT = r"\b(?:if|whether|might|could|maybe|perhaps|suppose|consider|check|let's|let me|next",
        r"|incorrect|wrong|false|tempting|distractors?|eliminate|ruled? out)\b";
    SUMS_UP = r"\b(?:only|conclusion|summary|summari[sz]e|overall|final)";
    GIVES_REASON = r"^(?:,| -| ?—| because| since| as )";
    /// Words which show that a "none" or "cannot" is about the question, and not about the other options.
    GIVES_UP = r"\b(?:i|we|answer|determined?|information|(?:the|these|given) (?:options|choices|above))\b";
}

/// Whether the words `before` a letter make it the sentence's point.
pub fn points_at(before: &str) -> bool {
    POINTS_AT.is_match(before)
}

/// Whether the last clause of `before` only considers what follows.
pub fn doubts(before: &str) -> bool {
    before.rsplit(", but ").next().is_some_and(|clause| DOUBT.is_match(clause))
}

impl ChoiceReader<'_> {
    /// The options that `range` arrives at. The rules are tried from the surest to the weakest.
    pub fn concluded(&self, range: Range<usize>) -> Option<Found> {
        let last = sentence::backwards(self.plain, range.clone()).next()?;
        let last_text = self.plain.lower(last.clone());
        let lines: Vec<Range<usize>> = sentence::lines(self.plain, range.clone()).collect();
        if let Some(found) = self.last_line(&lines) {
            return Some(found);
        }
        // In "none fits, but the closest is B" the last clause counts.
        if refuses(last_text.rsplit(" but ").next()?) {
            return match self.named_in(last) {
                // "None of the above" may be an option.
                Some(named) if refuses(self.plain.lower(named.range.clone())) => Some(named),
                _ if GIVES_UP.is_match(last_text) => None,
                _ => self.prominent_line(range),
            };
        }
        // Remarks on the other options explain a choice that stands above them.
        let ends_in_remarks = last_text.starts_with("the other")
            || self.line_heading(last.clone()).is_some_and(|option| !self.is_bare(&option, last.end));
        let is_explained = ends_in_remarks && self.prominent_line(range.clone()).is_some();
        match if is_explained { Content::Nothing } else { self.closing(range.clone()) } {
            Content::Answer(found) => self.with_earlier_rulings(found, range),
            Content::Undecided => None,
            Content::Nothing => self
                .every_option(last.clone())
                .or_else(|| self.by_rulings(range.clone()))
                .or_else(|| self.first_line(&lines))
                .or_else(|| self.prominent_line(range.clone()))
                .or_else(|| self.named_alone(last))
                .or_else(|| self.most_prominent(range))
                .or_else(|| self.first_sentence(&lines))
                .or_else(|| self.by_value(only(lines)?)),
        }
    }

    /// The most prominent option, if it starts a line.
    fn prominent_line(&self, range: Range<usize>) -> Option<Found> {
        self.most_prominent(range).filter(|found| sentence::opens_line(self.plain, found.range.start))
    }

    /// The option that `sentence` names by its text, if it has no letter but that option's own: "it is copper (B)".
    fn named_alone(&self, sentence: Range<usize>) -> Option<Found> {
        let named = self.named_in(sentence.clone())?;
        let is_own = |mention: &Mention| {
            named.answer == Answer::Options(mention.indices.clone()) && self.is_bare(mention, sentence.end)
        };
        let has_other_letter =
            self.mentions(sentence.clone()).iter().any(|mention| mention.is_marked && !is_own(mention));
        if has_other_letter { None } else { Some(named) }
    }

    /// The option that a closing "Therefore ..." arrives at, where only one is right.
    pub fn inferred(&self, range: Range<usize>) -> Option<Found> {
        let last = sentence::backwards(self.plain, range).next()?;
        if !self.is_single() || !INFERENCE.is_match(self.plain.lower(last.clone())) {
            return None;
        }
        self.closing(last.clone()).found().or_else(|| self.by_rulings(last))
    }

    /// `found`, unless the rulings in all of `range` add up to something else: "so B and C are true" may sum up, or
    /// only go on from "A is true".
    fn with_earlier_rulings(&self, found: Found, range: Range<usize>) -> Option<Found> {
        let last = sentence::start(self.plain, found.range.start)..range.end;
        let may_go_on = !self.is_single()
            && self.by_rulings(last.clone()).is_some()
            && !SUMS_UP.is_match(self.plain.lower(last));
        let differs = may_go_on && self.by_rulings(range).is_some_and(|whole| whole.answer != found.answer);
        if differs { None } else { Some(found) }
    }

    /// The letters that open `line`, unless they are the start of an option's text.
    fn opening_letters(&self, line: &Range<usize>) -> Option<Mention> {
        let letters = self.leading_letters(line.clone()).or_else(|| self.line_heading(line.clone()))?;
        if outweighs(self.named_at(line.clone()).as_ref(), &letters) { None } else { Some(letters) }
    }

    /// Reads a last line that is only letters, or a letter and its option's text, and does not end a list.
    fn last_line(&self, lines: &[Range<usize>]) -> Option<Found> {
        let (line, earlier) = lines.split_last()?;
        let letters = self.opening_letters(line).filter(|letters| self.is_bare(letters, line.end))?;
        if let Some(above) = earlier.last()
            && let Some(other) = self.opening_letters(above)
            && (letters.has_text() || self.is_bare(&other, above.end))
        {
            return None;
        }
        self.read_list(letters, line.end).found()
    }

    /// Reads a reply that gives its letter first and explains after: "B. Copper", "B, because it is red".
    fn first_line(&self, lines: &[Range<usize>]) -> Option<Found> {
        let (line, later) = lines.split_first()?;
        let letters = self.opening_letters(line).filter(|letters| self.ruling(letters).is_none())?;
        let is_alone = self.is_bare(&letters, line.end);
        let goes_through_options = later.iter().any(|line| self.opening_letters(line).is_some());
        let is_answer = if is_alone && !letters.has_text() {
            later.first().is_none_or(|below| {
                self.opening_letters(below)
                    .is_none_or(|other| other.has_text() || !self.is_bare(&other, below.end))
            })
        } else {
            let explains = GIVES_REASON.is_match(self.plain.lower(letters.end..line.end));
            !goes_through_options
                && (letters.has_text() || explains || (letters.is_marked && later.is_empty()))
        };
        let end = sentence::end(self.plain, letters.end).min(line.end);
        if is_answer { self.read_list(letters, end).found() } else { None }
    }

    /// Reads an option's text as the first sentence, unless a list of the others follows: "False. Sound needs air."
    /// "Yes" and "no" need only a comma.
    fn first_sentence(&self, lines: &[Range<usize>]) -> Option<Found> {
        let (first, later) = lines.split_first()?;
        let sentence = first.start..sentence::end(self.plain, first.start);
        let named = self.named_at(sentence.clone())?;
        let text = self.plain.lower(sentence.clone());
        let stands_alone = self.plain.text(named.end..sentence.end) == "."
            || text.starts_with("yes,")
            || text.starts_with("no,");
        let is_list = later.iter().any(|line| self.named_at(line.clone()).is_some());
        if stands_alone && !is_list { self.chosen(&[named]).found() } else { None }
    }

    /// The letters that the last sentence points at: "which matches option (C)", "so A and D are true".
    fn closing(&self, range: Range<usize>) -> Content {
        // A closing list, one option to a line, belongs to the sentence that leads up to it.
        let mut sentences = sentence::backwards(self.plain, range.clone()).take(self.options.count());
        let is_item = |line: &Range<usize>| {
            self.line_heading(line.clone()).is_some_and(|first| first.indices.len() == 1)
        };
        let Some(lead) = sentences.find(|sentence| !is_item(sentence)) else { return Content::Nothing };
        let is_last = !self.plain.text(lead.end..range.end).contains(char::is_alphanumeric);
        let text = self.plain.lower(lead.clone());
        if text.ends_with('?') || !(is_last || text.contains('\n')) {
            return Content::Nothing;
        }
        let mut mentions = self.mentions(lead.start..range.end).into_iter();
        match mentions.find(|mention| self.is_point_of(mention, lead.clone())) {
            Some(first) => self.read_list(first, range.end),
            None => Content::Nothing,
        }
    }

    /// Whether `mention` is what `sentence` arrives at, and not something that it only talks about.
    fn is_point_of(&self, mention: &Mention, sentence: Range<usize>) -> bool {
        let before = self.plain.lower(sentence.start..mention.range.start);
        if let Some(ruling) = self.ruling(mention) {
            // One ruling among several is no summary of them.
            let is_summary = mention.indices.len() > 1 || before.contains("only");
            return ruling == Ruling::Right
                && is_summary
                && !before.contains("also")
                && !self.asks_for_wrong();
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

    /// Whether the question uses the letter as a name. After "compound A gives B", "the product is B" may mean the compound.
    fn is_name_in_question(&self, mention: &Mention) -> bool {
        let question = self.options.question;
        let letters = self.plain.text(mention.range.clone());
        question.layout != Layout::InText
            && question.text.split(|c: char| !c.is_alphanumeric()).skip(1).any(|word| word == letters)
    }

    /// Whether `mention` comes after its option's text, as in "so it is copper (B)" but not "it is in coulombs (C)".
    fn follows_own_text(&self, mention: &Mention, from: usize) -> bool {
        let named = self.options.occurrences(self.plain, from..mention.range.start).pop();
        mention.is_marked && named.is_some_and(|option| mention.indices.contains(&option.index))
    }
}
