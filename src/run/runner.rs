//! Makes one trial's calls, or only looks them up, and builds its record from the events it emits.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::engine::{Engine, Terms};
use super::flight::{self, Listener};
use super::lock;
use crate::answer;
use crate::method::{self, Calls, Halt, Reply, Result, Stages};
use crate::model::Completion;
use crate::prompt::PromptName;
use crate::store::StoredCall;
use crate::trial::{
    Call, CallKey, Change, Digest, Event, Job, Judge, Stage, StageId, StageState, Trial, Verdict,
};

/// A call that a look-up came across.
pub struct Sought {
    pub key: CallKey,
    /// `None` where it is stored.
    pub missing: Option<Call>,
}

/// Opens the stand-in text of a missing reply.
pub const STAND_IN: &str = "⟨not written yet: ";

pub struct Runner<'a> {
    engine: &'a Arc<Engine>,
    /// `None` only looks up.
    terms: Option<&'a Terms>,
    pub trial: Mutex<Trial>,
    pub sought: Mutex<Vec<Sought>>,
}

impl<'a> Runner<'a> {
    pub fn new(engine: &'a Arc<Engine>, job: Job, terms: Option<&'a Terms>) -> Self {
        Self { engine, terms, trial: Mutex::new(Trial::new(job)), sought: Mutex::default() }
    }

    pub fn into_trial(self) -> Trial {
        self.trial.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Runs the method. A model's failure becomes the verdict, and is returned too.
    pub async fn solve(&self) -> Result<()> {
        let (job, question) = {
            let trial = lock(&self.trial);
            (trial.job.clone(), trial.question.clone())
        };
        let ended = method::run(&Stages::new(self, &job, &question)).await;
        let verdict = match &ended {
            Ok(verdict) => verdict.clone(),
            Err(Halt::Budget) => None,
            Err(halt) => Some(Verdict::error(halt.to_string())),
        };
        if let Some(verdict) = verdict {
            let leak = lock(&self.trial).narrative().and_then(|narrative| answer::leak(narrative, &question));
            self.record(Change::Verdict(Verdict { leak, ..verdict }));
        }
        ended.map(drop)
    }

    /// Judges the narrative, if there is one. A failure leaves it "not judged", and is returned too.
    pub async fn judge(&self, judge: &Judge) -> Result<()> {
        let narrative = lock(&self.trial).stage(PromptName::Narrate).map(|stage| match stage.state {
            StageState::Missing => stand_in(stage.id, stage.key),
            _ => stage.reply().to_owned(),
        });
        let Some(narrative) = narrative else { return Ok(()) };
        let ended = method::judge::judge(self, judge, &narrative).await;
        if let Some(judgement) = ended.clone().unwrap_or_else(|halt| Some(Err(halt.to_string()))) {
            self.record(Change::Judgement(judgement));
        }
        ended.map(drop)
    }

    async fn make(&self, id: StageId, call: Call) -> Result<Reply> {
        let mut stage = Stage::new(id, call.model.clone(), call.messages.clone(), StageState::Queued);
        let own_fields = self.engine.models.own_fields(&call.model);
        let key = call.key();
        let key = own_fields.map_or(key, |fields| CallKey(Digest::of(&(key, fields))));
        let found = self.engine.store.call(key).map_err(|error| Halt::Store(error.to_string()))?;
        let reused = found.is_ok();
        let made = match (found, self.terms) {
            (Ok(stored), _) => Ok(stored),
            (Err(key), None) => return Ok(self.miss(stage, key, call)),
            (Err(key), Some(terms)) => {
                self.record(Change::Stage(Box::new(stage.clone())));
                let trial = lock(&self.trial).id;
                let listener = terms.sink.clone().map(|sink| Listener { trial, stage: id, sink });
                flight::join(self.engine, key, call, terms.priority, listener).await
            }
        };
        match &made {
            Ok(StoredCall { key, completion, seconds }) => {
                lock(&self.sought).push(Sought { key: *key, missing: None });
                stage.state = StageState::Done { reused, seconds: *seconds };
                (stage.key, stage.completion) = (Some(*key), Completion::clone(completion));
            }
            Err(Halt::Budget) => stage.state = StageState::Cancelled,
            Err(halt) => stage.state = StageState::Failed(halt.to_string()),
        }
        self.record(Change::Stage(Box::new(stage)));
        made.map(|stored| Reply::new(id, stored.completion))
    }

    /// The method goes on with a stand-in, so that the calls after this one are counted too.
    fn miss(&self, stage: Stage, key: CallKey, call: Call) -> Reply {
        let id = stage.id;
        lock(&self.sought).push(Sought { key, missing: Some(call) });
        self.record(Change::Stage(Box::new(Stage { key: Some(key), state: StageState::Missing, ..stage })));
        let completion = Completion { reply: stand_in(id, Some(key)), ..Completion::default() };
        Reply { missing: true, ..Reply::new(id, completion.into()) }
    }
}

/// It differs as the reply would, so that later calls are shared exactly where they will be.
fn stand_in(stage: StageId, key: Option<CallKey>) -> String {
    format!("{STAND_IN}{} {:012x}⟩", stage.prompt.stage(), key.map_or(0, |key| key.0.number() >> 80))
}

impl Calls for Runner<'_> {
    fn call(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>> {
        self.make(stage, call).boxed()
    }

    fn record(&self, change: Change) {
        let mut trial = lock(&self.trial);
        if let Some(sink) = self.terms.and_then(|terms| terms.sink.as_ref()) {
            sink(Event { trial: trial.id, change: change.clone() });
        }
        trial.apply(change);
    }
}
