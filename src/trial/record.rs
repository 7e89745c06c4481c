//! A trial, and the events that build it.

use std::time::Instant;

use super::{
    CallKey, Correction, Job, JudgeName, Judgement, Mark, Note, Outcome, Stage, StageId, StageName,
    StageState, TrialId, Verdict,
};
use crate::answer::{self, Answer, Leak};
use crate::model::{ModelSpec, Status, Usage};
use crate::question::Question;

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub id: TrialId,
    pub job: Job,
    /// The question as the model saw it.
    pub question: Question,
    /// In the order of a chain's file, and else in the order in which they began.
    pub stages: Vec<Stage>,
    /// `None` until the method has ended.
    pub verdict: Option<Verdict>,
    pub judge: Option<JudgeName>,
    /// The judgement is a stored one under another built-in prompt than the judge would get now.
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
    /// A stage began or ended, and replaces any stage of the same id.
    Stage(Box<Stage>),
    Reply(StageId, String),
    Reasoning(StageId, String),
    Restart(StageId),
    Status(StageId, Status),
    Mark(StageId, Mark),
    Verdict(Box<Verdict>),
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

    /// The model that writes the answer.
    pub fn solver(&self) -> &ModelSpec {
        self.job.variant.model_for(self.job.variant.method.last().name)
    }

    /// Whether the trial has ended, and not in an error that a run would try again.
    pub fn has_run(&self) -> bool {
        self.outcome().is_some_and(|outcome| outcome != Outcome::Error)
    }

    /// The call that holds the final reasoning, or will.
    pub fn solution_call(&self) -> StageId {
        let last = self.job.variant.method.last().name;
        self.verdict.as_ref().and_then(|verdict| verdict.solution).unwrap_or(last.into())
    }

    pub fn solution_stage(&self) -> Option<&Stage> {
        self.stage(self.verdict.as_ref()?.solution?)
    }

    /// Where the story that the solver got seems to state an answer.
    pub fn leak(&self) -> Option<Leak> {
        let story = self.stage(self.job.variant.story_stage()?)?;
        if story.is_finished() { answer::leak(story.reply(), &self.question) } else { None }
    }

    /// The reply that holds the method's final reasoning.
    pub fn solution(&self) -> Option<&str> {
        self.solution_stage().map(Stage::reply)
    }

    /// The answer as the user has corrected it, or else as it was read.
    pub fn answer<'a>(&'a self, note: &'a Note) -> Option<&'a Answer> {
        match &note.correction {
            Some(Correction::Answer(answer)) => answer.as_ref(),
            _ => self.verdict.as_ref()?.answer.as_ref(),
        }
    }

    /// The verdict as the user has corrected it. `None` if they have not.
    pub fn corrected(&self, note: &Note) -> Option<Verdict> {
        self.verdict.as_ref()?.corrected(note.correction.as_ref()?, &self.question)
    }

    /// The outcome that reports count.
    pub fn counted_outcome(&self, note: &Note) -> Option<Outcome> {
        self.corrected(note).map(|verdict| verdict.outcome).or(self.outcome())
    }

    /// Whether the grader is still to be asked, or has failed to reply.
    pub fn awaits_grader(&self) -> bool {
        self.stage(StageName::GRADER).is_some_and(|call| !call.is_finished())
    }

    /// The score for an experiment to count, or why there is none. An answer that is not graded may be right.
    pub fn sure_score(&self) -> Option<Result<f64, String>> {
        let verdict = self.verdict.as_ref()?;
        match (&verdict.error, verdict.outcome) {
            (Some(error), _) => Some(Err(error.clone())),
            (None, Outcome::Ungraded) => Some(Err(format!("an answer is not graded: {}", verdict.why))),
            (None, _) => verdict.score.map(Ok),
        }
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
        let call = self.judge_call()?;
        if call.is_finished() && self.judged().is_none() { call.key } else { None }
    }

    /// The tokens and dollars of the method's calls, shared or not, without the judge's or the grader's.
    pub fn expense(&self) -> (Usage, Option<f64>) {
        let mut total = Usage::default();
        let mut costs = Vec::new();
        for stage in self.stages.iter().filter(|stage| stage.key.is_some() && stage.id.name.is_of_method()) {
            let usage = stage.completion.usage;
            total.prompt_tokens = total.prompt_tokens.saturating_add(usage.prompt_tokens);
            total.completion_tokens = total.completion_tokens.saturating_add(usage.completion_tokens);
            total.reasoning_tokens =
                total.reasoning_tokens.saturating_add(stage.completion.reasoning_tokens());
            total.estimated |= usage.estimated;
            costs.push(stage.completion.cost);
        }
        // An empty `sum` of floats would be -0.
        (total, costs.into_iter().try_fold(0.0, |sum, cost| Some(sum + cost?)))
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
            Change::Verdict(verdict) => self.verdict = Some(*verdict),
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

    /// Adds a stage. A chain's stages are kept in the order of its file, since the order in which they begin can
    /// depend on the server.
    fn add(&mut self, new: Stage) {
        let method = &self.job.variant.method;
        if !method.is_chain() || new.id.name == StageName::GRADER {
            return self.stages.push(new);
        }
        let rank =
            |id: StageId| (method.rank(method.source_of(id.name)), id.name == StageName::CONTROL, id.draw);
        let at = self
            .stages
            .partition_point(|stage| stage.id.name == StageName::GRADER || rank(stage.id) <= rank(new.id));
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
