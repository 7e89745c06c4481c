//! A diagnosis in words, for both front ends.

use super::{retries, story_stage};
use crate::analysis::counted;
use crate::trial::{Diagnosis, FailureKind, FurtherCost, Place, Retry, StageName, Tally, TextPart, Trial};
use crate::workspace::probe::trace::THINKING_SKIPPED;

pub struct DiagnosisWords<'a> {
    pub diagnosis: &'a Diagnosis,
    pub trial: &'a Trial,
}

fn times_in(tally: Tally) -> String {
    format!("{} in {}", counted(tally.right as usize, "time"), tally.of)
}

impl DiagnosisWords<'_> {
    /// The three retries, or the one of a trial without a story.
    pub fn retries(&self) -> impl Iterator<Item = Retry> {
        retries(self.trial)
    }

    /// The verdict in a few words, while the place is still sought.
    pub fn verdict_alone(&self) -> String {
        match self.diagnosis.verdict {
            FailureKind::Luck => "It was bad luck.".into(),
            FailureKind::ThisStory => "This story misleads.".into(),
            FailureKind::Stories => "Stories mislead here.".into(),
            FailureKind::Model | FailureKind::Unclear => self.summary(),
        }
    }

    /// The verdict and the place, in one sentence.
    pub fn summary(&self) -> String {
        let diagnosis = self.diagnosis;
        let last_retry = self.retries().filter_map(|retry| Some((retry, diagnosis.rate(retry)?))).last();
        let (retry, tally) = last_retry.unwrap_or((Retry::NoStory, Tally::default()));
        let how = match retry {
            Retry::SameStory => "with the same story",
            Retry::OtherStories => "with other stories",
            Retry::NoStory if story_stage(self.trial).is_some() => "with no story",
            Retry::NoStory => "solved afresh",
        };
        let rate = format!("{how} it is right {}", times_in(tally));
        let place = diagnosis.place.as_ref().map(|place| (self.place_name(place), place.is_confirmed));
        match (diagnosis.verdict, place) {
            (FailureKind::Luck, Some((place, true))) => {
                format!("It was bad luck: {rate}, but after {place} it does not recover.")
            }
            (FailureKind::Luck, Some((place, false))) => {
                format!("It was bad luck: {rate}, and this try may have gone wrong at {place}.")
            }
            (FailureKind::Luck, None) => format!("It was bad luck: {rate}."),
            (FailureKind::ThisStory, Some((place, true))) => {
                format!("This story misleads, and {place} does it: {rate}.")
            }
            (FailureKind::ThisStory, Some((place, false))) => {
                format!("This story misleads, perhaps by {place}: {rate}.")
            }
            (FailureKind::ThisStory, None) => {
                format!("This story misleads, but no single sentence was found to do it: {rate}.")
            }
            (FailureKind::Stories, Some((place, true))) => {
                format!("Stories mislead here, and {place} brings the fault in: {rate}.")
            }
            (FailureKind::Stories, Some((place, false))) => {
                format!("Stories mislead here, perhaps by what {place} says: {rate}.")
            }
            (FailureKind::Stories, None) => match diagnosis.source {
                Some(source) => format!(
                    "Stories mislead here, and the fault comes in with the {}: {rate}.",
                    self.stage_name(source)
                ),
                None => format!("Stories mislead here: {rate}."),
            },
            (FailureKind::Model, _) => self.summary_of_model(),
            (FailureKind::Unclear, _) => {
                let further = diagnosis.further.map(further_words).unwrap_or_default();
                format!("It is unclear why: {rate}{further}.")
            }
        }
    }

    fn summary_of_model(&self) -> String {
        let when = if story_stage(self.trial).is_some() {
            "with any story and with none"
        } else {
            "when it tries again"
        };
        if self.is_mostly_cut_off() {
            return format!("The model usually fails {when}, by running out of tokens before it answers.");
        }
        let Some(usual) = &self.diagnosis.usual_answer else {
            return format!("The model is usually wrong {when}, and keeps to no one answer.");
        };
        let solves = self.diagnosis.all_solves().of;
        let answers = if usual.times == solves {
            format!("always answers {}", usual.answer)
        } else {
            format!("answers {} in {} of {solves} solves", usual.answer, usual.times)
        };
        format!(
            "The model is usually wrong {when}, and {answers}, so check that {} is the right answer.",
            self.diagnosis.gold
        )
    }

    /// Names what a stage wrote, as in `story` or `clarification`.
    fn stage_name(&self, name: StageName) -> String {
        let method = &self.trial.job.variant.method;
        match method.stage(name) {
            _ if Some(name) == story_stage(self.trial) => "story".into(),
            Some(stage) if name != method.last().name => stage.title.to_lowercase(),
            _ => "reasoning".into(),
        }
    }

    /// Names the text that has a place, as in `story` or `thinking`.
    pub fn text_name(&self, place: &Place) -> String {
        match place.part {
            TextPart::Thinking => "thinking".into(),
            TextPart::Reply => self.stage_name(place.stage.name),
        }
    }

    /// Names a place, as in `sentence 4 of the story`.
    pub fn place_name(&self, place: &Place) -> String {
        match place.sentence {
            Some(number) => format!("sentence {number} of the {}", self.text_name(place)),
            None => format!("the {}", self.text_name(place)),
        }
    }

    /// What the test of the place showed, and what else is known of it. `None` without a place.
    pub fn evidence(&self) -> Option<String> {
        let place = self.diagnosis.place.as_ref()?;
        let state = if place.is_confirmed { "Confirmed" } else { "Not confirmed" };
        let without = times_in(place.without);
        let mut words = match place.after {
            Some(after) => format!(
                "{state}: going on from before it, the model is right {without}, and from after it {}.",
                times_in(after)
            ),
            None => format!("{state}: without it, the model is right {without}."),
        };
        if let (Some(shared_by), Some(others)) = (place.shared_by, self.diagnosis.rate(Retry::OtherStories)) {
            words += &format!(
                " Most of its words are in {shared_by} of the {} other stories that failed.",
                others.wrong()
            );
        }
        Some(words)
    }

    fn is_mostly_cut_off(&self) -> bool {
        2 * self.diagnosis.cut_off > self.diagnosis.all_solves().wrong()
    }

    /// What a reader must know of the diagnosis, if anything.
    pub fn warning(&self) -> Option<String> {
        let diagnosis = self.diagnosis;
        let mut sentences = Vec::new();
        if self.trial.job.variant.temperature == 0.0 {
            sentences.push(
                "At temperature 0 every fresh solve and story repeats the first, so each rate rests on one."
                    .into(),
            );
        }
        if self.is_mostly_cut_off() && diagnosis.verdict != FailureKind::Luck {
            let (cut_off, wrong) = (diagnosis.cut_off, diagnosis.all_solves().wrong());
            sentences.push(format!(
                "{cut_off} of the {wrong} wrong solves were cut off; try a higher --max-tokens."
            ));
        }
        if diagnosis.is_search_broken {
            sentences.push(
                "The search for the place ended early, as its solves failed or could not be graded.".into(),
            );
        }
        if diagnosis.skips_thinking {
            sentences.push(THINKING_SKIPPED.into());
        }
        if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
    }

    /// A dot for each solve: the right ones filled, and then the wrong ones.
    pub fn dots(tally: Tally) -> [String; 2] {
        ["●".repeat(tally.right as usize), "○".repeat(tally.wrong() as usize)]
    }
}

fn further_words(further: FurtherCost) -> String {
    let dollars = match further.cost {
        None | Some(0.0) => String::new(),
        Some(..0.01) => ", under $0.01".into(),
        Some(dollars) => format!(", ${dollars:.2}"),
    };
    format!(", and {} more solves (about {} tokens{dollars}) may settle it", further.solves, further.tokens)
}
