//! How a trial ended, and what a user has added to that.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{GradedBy, ModelGrade, StageId};
use crate::answer::{self, Answer, Grade, Leak};
use crate::model::Usage;
use crate::question::{Gold, Question};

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
    /// The rules cannot tell whether the answer is right, and no grader has. It scores 0.
    Ungraded,
}

impl Outcome {
    pub const ALL: [Self; 8] = [
        Self::Correct,
        Self::Partial,
        Self::Wrong,
        Self::NoAnswer,
        Self::Truncated,
        Self::Error,
        Self::Unscored,
        Self::Ungraded,
    ];

    pub fn name(self) -> &'static str {
        ["correct", "partial", "wrong", "no-answer", "truncated", "error", "unscored", "ungraded"]
            [self as usize]
    }

    pub fn of_score(score: f64) -> Self {
        match score {
            1.0.. => Self::Correct,
            0.0 => Self::Wrong,
            _ => Self::Partial,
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
    /// A few words on the grade, such as "off by 4%".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub why: String,
    /// What the grader said, which counts while the rules leave the answer open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_grade: Option<ModelGrade>,
    /// For self-consistency, the vote of the first chain, of the first two, and so on up to all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain_votes: Vec<ChainVote>,
    /// The score follows from the user's correction. A stored verdict has none.
    #[serde(skip)]
    pub is_corrected: bool,
}

/// What self-consistency comes to with only its first chains. Part of the store's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChainVote {
    pub answer: Option<Answer>,
    /// The chains name no answer, and a run of them would ask for one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_follow_up: bool,
    pub usage: Usage,
    /// In dollars; `None` where a price is unknown.
    pub cost: Option<f64>,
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
            why: String::new(),
            model_grade: None,
            chain_votes: Vec::new(),
            is_corrected: false,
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
        let (outcome, score, why) = match (answer::grade(answer, question), &self.model_grade) {
            (None, _) => (Outcome::Unscored, None, String::new()),
            (Some(Grade { score: Some(score), why }), _) => (Outcome::of_score(score), Some(score), why),
            (Some(_), Some(grade)) if Some(&grade.gold) == question.gold.as_ref() => {
                let score = f64::from(grade.is_right);
                let why = if grade.reason.is_empty() {
                    "the grader says so".into()
                } else {
                    format!("the grader: {}", grade.reason)
                };
                return Self { outcome: Outcome::of_score(score), score: Some(score), why, ..self };
            }
            (Some(open), _) => (Outcome::Ungraded, Some(0.0), open.why),
        };
        Self { outcome, score, why, model_grade: None, ..self }
    }

    /// The verdict that the user's `correction` makes of this one. `None` if it was made for another gold answer.
    pub fn corrected(&self, correction: &Correction, question: &Question) -> Option<Self> {
        let mut verdict = Self { is_corrected: true, why: String::new(), ..self.clone() };
        match correction {
            Correction::Answer(answer) if *answer == self.answer => Some(verdict.scored(question)),
            Correction::Answer(answer) => {
                (verdict.outcome, verdict.answer, verdict.model_grade) =
                    (Outcome::NoAnswer, answer.clone(), None);
                Some(verdict.scored(question))
            }
            Correction::Grade { is_right, gold } if Some(gold) == question.gold.as_ref() => {
                let score = f64::from(*is_right);
                Some(Self {
                    outcome: Outcome::of_score(score),
                    score: Some(score),
                    model_grade: None,
                    ..verdict
                })
            }
            Correction::Grade { .. } => None,
        }
    }

    /// Who gave the score. `None` where there is none, or it is only the 0 of an answer that is not graded.
    pub fn graded_by(&self) -> Option<GradedBy> {
        match (self.score, self.outcome) {
            (None, _) | (_, Outcome::Ungraded) => None,
            _ if self.is_corrected => Some(GradedBy::User),
            _ if self.model_grade.is_some() => Some(GradedBy::Model),
            _ => Some(GradedBy::Rule),
        }
    }
}

/// The user's word on a reply. Part of the store's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Correction {
    /// What the reply really answers, where the reader got it wrong. `None` is "no answer".
    Answer(Option<Answer>),
    /// Whether the reply is right, whatever the rules or the grader say. It holds only for this gold answer.
    Grade { is_right: bool, gold: Gold },
}

impl std::fmt::Display for Correction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Answer(Some(answer)) => answer.fmt(f),
            Self::Answer(None) => f.write_str("none"),
            Self::Grade { is_right, .. } => f.write_str(if *is_right { "right" } else { "wrong" }),
        }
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
    /// A correction is stored apart, with its reply.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub correction: Option<Correction>,
}

/// Keeps a `null` apart from an absent field.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Correction>, D::Error> {
    Correction::deserialize(value).map(Some)
}

impl Note {
    /// The tags in what a user has typed, each once. Spaces, commas and `#` separate them.
    pub fn tags_in(text: &str) -> Vec<String> {
        let mut tags: Vec<String> = Vec::new();
        for tag in text.split(|c: char| ",#".contains(c) || c.is_whitespace() || c.is_control()) {
            if !tag.is_empty() && !tags.iter().any(|known| known == tag) {
                tags.push(tag.into());
            }
        }
        tags
    }

    /// Adds all that `other` says. Where the two disagree on the answer or the cause, `other`'s word goes into the text.
    pub fn merged(mut self, other: &Self) -> Self {
        self.starred |= other.starred;
        let tags = Vec::from_iter(other.tags.iter().filter(|tag| !self.tags.contains(tag)).cloned());
        self.tags.extend(tags);
        self.correction = self.correction.or(other.correction.clone());
        self.cause = self.cause.or(other.cause.clone());
        let mut remarks = vec![other.text.clone()];
        if let Some(correction) = &other.correction
            && other.correction != self.correction
        {
            remarks.push(format!("imported correction: {correction}"));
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
}
