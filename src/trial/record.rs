//! A trial, and the events that build it.

use std::time::Instant;

use super::{
    CallKey, Job, JudgeName, Judgement, Mark, Note, Outcome, Stage, StageId, StageName, StageState, TrialId,
    Verdict,
};
use crate::answer::{self, Answer, Leak};
use crate::model::{Status, Usage};
use crate::question::Question;

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub id: TrialId,
    pub job: Job,
    /// As the model saw it.
    pub question: Question,
    /// In the order of a chain's file, and else in the order in which they began.
    pub stages: Vec<Stage>,
    /// `None` until the method has ended.
    pub verdict: Option<Verdict>,
    pub judge: Option<JudgeName>,
    /// The judgement is a stored reply to the quote-list prompt, kept in place of one to the set-up's prompt.
    pub judged_with_other_prompt: bool,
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
    Judge {
        name: JudgeName,
        with_other_prompt: bool,
    },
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
            judge: None,
            judged_with_other_prompt: false,
            judgement: None,
        }
    }

    pub fn stage(&self, id: impl Into<StageId>) -> Option<&Stage> {
        let id = id.into();
        self.stages.iter().find(|stage| stage.id == id)
    }

    /// The finished narrative. Of several draws, it is the first.
    pub fn narrative(&self) -> Option<&str> {
        self.stage(self.job.variant.method.narrative?).filter(|stage| stage.is_finished()).map(Stage::reply)
    }

    /// The story as later stages get it: the narrative, or what a control has made of it. Of several draws, it
    /// is the one that the solution read, or else the first.
    pub fn story(&self) -> Option<&Stage> {
        let name = self.job.variant.story_stage()?;
        let mut draws = self.stages.iter().filter(|stage| stage.id.name == name && stage.is_finished());
        let prompt = self.solution_stage().map_or("", Stage::prompt);
        draws.clone().find(|draw| prompt.contains(draw.reply())).or(draws.next())
    }

    pub fn solution_stage(&self) -> Option<&Stage> {
        self.stage(self.verdict.as_ref()?.solution?)
    }

    /// Where the story that the solver got seems to state an answer.
    pub fn leak(&self) -> Option<Leak> {
        answer::leak(
            self.stage(self.job.variant.story_stage()?).filter(|stage| stage.is_finished())?.reply(),
            &self.question,
        )
    }

    /// The reply that holds the method's final reasoning.
    pub fn solution(&self) -> Option<&str> {
        self.solution_stage().map(Stage::reply)
    }

    /// As the user has corrected it, or else as it was read.
    pub fn answer<'a>(&'a self, note: &'a Note) -> Option<&'a Answer> {
        note.correction.as_ref().unwrap_or(&self.verdict.as_ref()?.answer).as_ref()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.verdict.as_ref().map(|verdict| verdict.outcome)
    }

    pub fn judged(&self) -> Option<&Judgement> {
        self.judgement.as_ref()?.as_ref().ok()
    }

    pub fn judge_call(&self) -> Option<&Stage> {
        self.stage(StageName::JUDGE)
    }

    /// The judge's stored call, if its reply was of no use.
    pub fn unreadable_judge_call(&self) -> Option<CallKey> {
        self.judge_call().filter(|stage| stage.is_finished() && self.judged().is_none())?.key
    }

    /// The tokens and dollars of the method's calls, shared or not, without the judge's.
    pub fn expense(&self) -> (Usage, Option<f64>) {
        let calls =
            self.stages.iter().filter(|stage| stage.key.is_some() && stage.id.name != StageName::JUDGE);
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
                None => self.add(*new),
            },
            Change::Reply(id, text) => self.stream(id, |stage| stage.completion.reply.push_str(&text)),
            Change::Reasoning(id, text) => {
                self.stream(id, |stage| stage.completion.reasoning.push_str(&text))
            }
            Change::Restart(id) => self.edit(id, |stage| stage.set_completion(Default::default())),
            Change::Status(id, status) => self.edit(id, |stage| stage.state = StageState::Waiting(status)),
            Change::Mark(id, mark) => self.edit(id, |stage| stage.mark = Some(mark)),
            Change::Verdict(verdict) => self.verdict = Some(verdict),
            Change::Judge { name, with_other_prompt } => {
                self.judge = Some(name);
                self.judged_with_other_prompt = with_other_prompt;
            }
            Change::Judgement(judgement) => self.judgement = Some(judgement),
        }
    }

    /// Marks what was still running as cancelled.
    pub fn halt(&mut self) {
        for stage in self.stages.iter_mut().filter(|stage| stage.is_running()) {
            stage.state = StageState::Cancelled;
        }
    }

    /// Which of a chain's stages begins first can depend on the server, and the record must not.
    fn add(&mut self, new: Stage) {
        let method = &self.job.variant.method;
        let rank = |Stage { id, .. }: &Stage| {
            method
                .is_chain()
                .then(|| (method.rank(method.source_of(id.name)), id.name == StageName::CONTROL, id.draw))
        };
        let at = self.stages.partition_point(|stage| rank(stage) <= rank(&new));
        self.stages.insert(at, new);
    }

    fn edit(&mut self, id: StageId, change: impl FnOnce(&mut Stage)) {
        if let Some(stage) = self.stages.iter_mut().find(|stage| stage.id == id) {
            change(stage);
        }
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
