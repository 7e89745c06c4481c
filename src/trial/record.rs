//! A trial, and the events that build it.

use std::ops::Range;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::{CallKey, Job, Judgement, Mark, Stage, StageId, StageState, TrialId};
use crate::answer::{self, Answer, Leak};
use crate::model::{Status, Usage};
use crate::prompt::PromptName;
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
}

impl Verdict {
    pub fn error(message: String) -> Self {
        Self {
            outcome: Outcome::Error,
            answer: None,
            score: None,
            solution: None,
            source: None,
            followed_up: false,
            leak: None,
            error: Some(message),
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
    /// What the reply really answers, where the reader got it wrong. The inner `None` is "no answer".
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub correction: Option<Option<Answer>>,
}

/// Keeps a `null` apart from an absent field.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Option<Answer>>, D::Error> {
    Option::deserialize(value).map(Some)
}

impl Note {
    /// The outcome and score that the correction gives on `question`, as the model saw it.
    pub fn corrected(&self, question: &Question) -> Option<(Outcome, Option<f64>)> {
        Some(match self.correction.as_ref()? {
            Some(answer) => {
                let score = answer::score(answer, question);
                (Outcome::of_score(score), score)
            }
            None => (Outcome::NoAnswer, question.gold.as_ref().map(|_| 0.0)),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub id: TrialId,
    pub job: Job,
    /// As the model saw it.
    pub question: Question,
    /// In the order in which they began.
    pub stages: Vec<Stage>,
    /// `None` until the method has ended.
    pub verdict: Option<Verdict>,
    /// `None` until a judge has been asked. The error says why the narrative is not judged.
    pub judgement: Option<Result<Judgement, String>>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub trial: TrialId,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// A stage began or ended. It replaces the stage of the same id.
    Stage(Box<Stage>),
    Reply(StageId, String),
    Reasoning(StageId, String),
    Restart(StageId),
    Status(StageId, Status),
    Mark(StageId, Mark),
    Verdict(Verdict),
    Judgement(Result<Judgement, String>),
}

impl Trial {
    pub fn new(job: Job) -> Self {
        Self {
            id: job.id(),
            question: job.arranged(),
            job,
            stages: Vec::new(),
            verdict: None,
            judgement: None,
        }
    }

    pub fn stage(&self, id: impl Into<StageId>) -> Option<&Stage> {
        let id = id.into();
        self.stages.iter().find(|stage| stage.id == id)
    }

    /// The finished narrative.
    pub fn narrative(&self) -> Option<&str> {
        self.stage(PromptName::Narrate).filter(|stage| stage.is_finished()).map(Stage::reply)
    }

    /// The reply that holds the method's final reasoning.
    pub fn solution(&self) -> Option<&str> {
        self.stage(self.verdict.as_ref()?.solution?).map(Stage::reply)
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.verdict.as_ref().map(|verdict| verdict.outcome)
    }

    pub fn judged(&self) -> Option<&Judgement> {
        self.judgement.as_ref()?.as_ref().ok()
    }

    /// The judge's stored call, if its reply was of no use.
    pub fn unreadable_judge_call(&self) -> Option<CallKey> {
        self.stage(PromptName::Judge).filter(|stage| stage.is_finished() && self.judged().is_none())?.key
    }

    /// The tokens and dollars of the method's calls, shared or not, without the judge's.
    pub fn expense(&self) -> (Usage, Option<f64>) {
        let calls =
            self.stages.iter().filter(|stage| stage.key.is_some() && stage.id.prompt != PromptName::Judge);
        calls.fold((Usage::default(), Some(0.0)), |(sum, cost), stage| {
            let usage = stage.completion.usage;
            let sum = Usage {
                prompt_tokens: sum.prompt_tokens.saturating_add(usage.prompt_tokens),
                completion_tokens: sum.completion_tokens.saturating_add(usage.completion_tokens),
                estimated: sum.estimated || usage.estimated,
            };
            (sum, cost.zip(stage.completion.cost).map(|(a, b)| a + b))
        })
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Stage(new) => match self.stages.iter_mut().find(|stage| stage.id == new.id) {
                Some(stage) => *stage = *new,
                None => self.stages.push(*new),
            },
            Change::Reply(id, text) => self.stream(id, |stage| stage.completion.reply.push_str(&text)),
            Change::Reasoning(id, text) => {
                self.stream(id, |stage| stage.completion.reasoning.push_str(&text))
            }
            Change::Restart(id) => self.edit(id, |stage| stage.completion = Default::default()),
            Change::Status(id, status) => self.edit(id, |stage| stage.state = StageState::Waiting(status)),
            Change::Mark(id, mark) => self.edit(id, |stage| stage.mark = Some(mark)),
            Change::Verdict(verdict) => self.verdict = Some(verdict),
            Change::Judgement(judgement) => self.judgement = Some(judgement),
        }
    }

    /// Marks what was still running as cancelled.
    pub fn halt(&mut self) {
        let running = self.stages.iter_mut().filter(|stage| stage.is_running());
        running.for_each(|stage| stage.state = StageState::Cancelled);
    }

    fn edit(&mut self, id: StageId, change: impl FnOnce(&mut Stage)) {
        self.stages.iter_mut().find(|stage| stage.id == id).map(change);
    }

    fn stream(&mut self, id: StageId, append: impl FnOnce(&mut Stage)) {
        self.edit(id, |stage| {
            if !matches!(stage.state, StageState::Streaming { .. }) {
                stage.state = StageState::Streaming { since: Instant::now() };
            }
            append(stage);
        });
    }
}
