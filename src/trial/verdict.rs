//! How a trial ended, and what a user has added to that.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::StageId;
use crate::answer::{self, Answer, Leak};
use crate::question::Question;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Correct,
    Partial,
    Wrong,
    NoAnswer,
    Truncated,
    Error,
    /// The question has no gold answer.
    Unscored,
}

impl Outcome {
    pub const ALL: [Self; 7] = [
        Self::Correct,
        Self::Partial,
        Self::Wrong,
        Self::NoAnswer,
        Self::Truncated,
        Self::Error,
        Self::Unscored,
    ];

    pub fn name(self) -> &'static str {
        ["correct", "partial", "wrong", "no-answer", "truncated", "error", "unscored"][self as usize]
    }

    pub fn of_score(score: Option<f64>) -> Self {
        match score {
            None => Self::Unscored,
            Some(1.0..) => Self::Correct,
            Some(0.0) => Self::Wrong,
            Some(_) => Self::Partial,
        }
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Correct | Self::Unscored)
    }
}

/// How a trial ended. Part of the store's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Outcome,
    pub answer: Option<Answer>,
    /// `None` for an error, and without a gold answer.
    pub score: Option<f64>,
    /// The stage that holds the method's final reasoning.
    pub solution: Option<StageId>,
    /// Where the answer was read: the solution, or the follow-up.
    pub source: Option<(StageId, Range<usize>)>,
    pub followed_up: bool,
    /// The narrative seems to state an answer.
    pub leak: Option<Leak>,
    pub error: Option<String>,
    /// Why the trial ended without an answer, where that is not the last reply's doing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// A stage before the answer hit the token cap or the window.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off_early: bool,
    /// The control found nothing to change in the story.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub story_unchanged: bool,
    /// How the trial's calls departed from the variant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adaptations: Vec<String>,
}

impl Verdict {
    /// A verdict with no answer and no score yet.
    pub fn bare(outcome: Outcome) -> Self {
        Self {
            outcome,
            answer: None,
            score: None,
            solution: None,
            source: None,
            followed_up: false,
            leak: None,
            error: None,
            reason: None,
            cut_off_early: false,
            story_unchanged: false,
            adaptations: Vec::new(),
        }
    }

    pub fn error(message: String) -> Self {
        Self { error: Some(message), ..Self::bare(Outcome::Error) }
    }

    /// Scores the answer against the gold answer of `question`, which is as the model saw it.
    pub fn scored(self, question: &Question) -> Self {
        if self.outcome == Outcome::Error {
            return self;
        }
        let Some(answer) = &self.answer else {
            return Self { score: question.gold.as_ref().and(Some(0.0)), ..self };
        };
        let score = answer::score(answer, question);
        Self { outcome: Outcome::of_score(score), score, ..self }
    }
}

/// What a user has added to a trial. Part of the store's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub starred: bool,
    pub text: String,
    pub tags: Vec<String>,
    /// Why the trial failed, in place of what the analyst says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What the reply really answers, where the reader got it wrong. The inner `None` is "no answer".
    /// A correction is stored apart, with its reply.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub correction: Option<Option<Answer>>,
}

/// Keeps a `null` apart from an absent field.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Option<Answer>>, D::Error> {
    Option::deserialize(value).map(Some)
}

impl Note {
    /// Adds all that `other` says. Where the two disagree on the answer or the cause, `other`'s word goes into the text.
    pub fn merged(mut self, other: &Self) -> Self {
        self.starred |= other.starred;
        let tags = Vec::from_iter(other.tags.iter().filter(|tag| !self.tags.contains(tag)).cloned());
        self.tags.extend(tags);
        self.correction = self.correction.or(other.correction.clone());
        self.cause = self.cause.or(other.cause.clone());
        let mut remarks = vec![other.text.clone()];
        match &other.correction {
            _ if other.correction == self.correction => {}
            Some(Some(answer)) => remarks.push(format!("imported correction: {answer}")),
            Some(None) => remarks.push("imported correction: none".into()),
            None => {}
        }
        if let Some(cause) = &other.cause
            && other.cause != self.cause
        {
            remarks.push(format!("imported cause: {cause}"));
        }
        for remark in remarks {
            if !self.text.contains(&remark) {
                self.text += &format!("{}{remark}", if self.text.is_empty() { "" } else { " | " });
            }
        }
        self
    }

    /// The outcome and score that the correction gives on `question`, as the model saw it.
    pub fn corrected(&self, question: &Question) -> Option<(Outcome, Option<f64>)> {
        let answer = self.correction.clone()?;
        let verdict = Verdict { answer, ..Verdict::bare(Outcome::NoAnswer) }.scored(question);
        Some((verdict.outcome, verdict.score))
    }
}
