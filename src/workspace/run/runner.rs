//! Makes one trial's calls, or only looks them up, and builds its record from the events it emits.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::engine::{Engine, RunOptions};
use super::flight::{self, Listener};
use super::judging::{JudgeReuse, judge_to_ask};
use super::lock;
use crate::method::judge::Reading;
use crate::method::{self, Calls, Halt, Reply, Result, Stages};
use crate::model::{Completion, ModelError};
use crate::question::Question;
use crate::trial::{
    Call, CallKey, Change, Control, Event, Job, Judge, Stage, StageId, StageName, StageState, Trial, Verdict,
};
use crate::workspace::store::{Lookup, StoreError, StoredCall};

/// A call that a look-up came across.
pub struct LookedUp {
    pub key: CallKey,
    /// `None` where it is stored.
    pub missing: Option<Call>,
}

/// Opens the stand-in text of a missing reply.
pub const STAND_IN: &str = "⟨not written yet: ";

pub struct Runner<'a> {
    engine: &'a Arc<Engine>,
    /// `None` only looks up.
    options: Option<&'a RunOptions>,
    pub trial: Mutex<Trial>,
    pub looked_up: Mutex<Vec<LookedUp>>,
    /// Why the store could not be read, for a caller that only looks up.
    pub store_error: Mutex<Option<StoreError>>,
}

impl<'a> Runner<'a> {
    pub fn new(engine: &'a Arc<Engine>, job: Job, options: Option<&'a RunOptions>) -> Self {
        Self {
            engine,
            options,
            trial: Mutex::new(Trial::new(job)),
            looked_up: Mutex::default(),
            store_error: Mutex::default(),
        }
    }

    pub fn into_trial(self) -> Trial {
        self.trial.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Runs the method. A model's failure becomes the verdict, and is returned too.
    pub async fn solve(&self) -> Result<()> {
        let (mut job, question) = {
            let trial = lock(&self.trial);
            (trial.job.clone(), trial.question.clone())
        };
        if job.variant.origin.is_some() {
            return self.recall(job);
        }
        if job.variant.control == Control::Swapped {
            job.donor = Some(self.donor(&job)?);
        }
        let ended = method::run(&Stages::new(self, &job, &question)).await;
        let verdict = match &ended {
            Ok(verdict) => verdict.clone(),
            Err(Halt::Budget(_) | Halt::Unnamed(_) | Halt::OtherModel(_)) => None,
            Err(halt) => Some(Verdict::error(halt.to_string())),
        };
        if let Some(verdict) = verdict {
            let verdict = with_flags(verdict, &lock(&self.trial));
            self.record(Change::Verdict(verdict));
        }
        ended.map(drop)
    }

    /// An imported variant has its stored trials, and no others.
    fn recall(&self, job: Job) -> Result<()> {
        let Some(stored) = self.engine.store.trial(job, &[]).map_err(|error| self.store_failed(error))?
        else {
            let why = "these results were imported, so they cannot be run; choose a model to run your own beside them";
            return Err(Halt::Model(ModelError::fatal(why)));
        };
        stored.stages.into_iter().for_each(|stage| self.record(Change::Stage(Box::new(stage))));
        stored.verdict.into_iter().for_each(|verdict| self.record(Change::Verdict(verdict)));
        Ok(())
    }

    /// The one that the store has settled on, or else the job's.
    fn donor(&self, job: &Job) -> Result<Arc<Question>> {
        let store = &self.engine.store;
        let saved = if self.options.is_some() { store.save_donor(job) } else { Ok(()) };
        let settled = saved.and_then(|()| store.donor(job)).map_err(|error| self.store_failed(error))?;
        match settled.map(Arc::new).or(job.donor.clone()) {
            Some(donor) => Ok(donor),
            None if self.options.is_some() => Err(Halt::Model(ModelError::fatal(
                "the control swapped needs a set with two different questions",
            ))),
            None => {
                Ok(Question { text: "⟨another question⟩".into(), ..Question::clone(&job.question) }.into())
            }
        }
    }

    /// Judges the narrative, if there is one. A failure leaves it "not judged", and is returned too.
    pub async fn judge(&self, wanted: &Judge, reuse: JudgeReuse) -> Result<()> {
        let narrative = {
            let trial = lock(&self.trial);
            trial.job.variant.method.narrative.and_then(|name| trial.stage(name)).map(|stage| {
                match stage.state {
                    StageState::Missing => stand_in(stage.id, stage.key),
                    _ => stage.reply().to_owned(),
                }
            })
        };
        let Some(narrative) = narrative else { return Ok(()) };
        let judge = self.judge_to_ask(wanted, &narrative, reuse)?;
        self.record(Change::Judge { name: judge.name(), with_other_prompt: judge.prompt != wanted.prompt });
        let ended = self.ask_judge(&judge, &narrative).await;
        if let Some(judgement) = ended.clone().unwrap_or_else(|halt| Some(Err(halt.to_string()))) {
            self.record(Change::Judgement(judgement));
        }
        ended.map(drop)
    }

    fn judge_to_ask(&self, wanted: &Judge, narrative: &str, reuse: JudgeReuse) -> Result<Judge> {
        judge_to_ask(&self.engine.store, wanted, narrative, reuse).map_err(|error| self.store_failed(error))
    }

    /// Saves the judgement, unless it is only looked up.
    async fn ask_judge(&self, judge: &Judge, narrative: &str) -> Result<Option<Reading>> {
        let reading = method::judge::judge(self, judge, narrative).await?;
        let trial = lock(&self.trial);
        if let (Some(_), Some(call), Some(judgement)) = (self.options, trial.judge_call(), &reading) {
            let saved = self.engine.store.save_judgement(narrative, judge, call, judgement);
            saved.map_err(|error| self.store_failed(error))?;
        }
        Ok(reading)
    }

    fn store_failed(&self, error: StoreError) -> Halt {
        let halt = Halt::Store(error.to_string());
        *lock(&self.store_error) = Some(error);
        halt
    }

    async fn make(&self, id: StageId, call: Call) -> Result<Reply> {
        let mut stage = Stage::new(id, call.model.clone(), call.messages.clone(), StageState::Queued);
        let found = self.engine.find_stage_call(&call, self.options.is_some());
        let found = found.map_err(|error| self.store_failed(error))?;
        let reused = matches!(found, Lookup::Hit(_));
        let made = match (found, self.options) {
            (Lookup::Hit(stored), _) => Ok(stored),
            (Lookup::Miss(key), None) => return Ok(self.miss(stage, key, call)),
            (Lookup::Miss(key), Some(options)) => {
                self.record(Change::Stage(Box::new(stage.clone())));
                let trial = lock(&self.trial).id;
                let listener = options.sink.clone().map(|sink| Listener { trial, stage: id, sink });
                match flight::join(self.engine, key, call, options.priority, listener).await {
                    // An imported trial whose follow-up failed keeps its verdict, and can be judged.
                    Err(Halt::Unnamed(why)) if id.name == StageName::FOLLOW_UP => {
                        Err(Halt::Model(ModelError { is_lasting: true, ..ModelError::call(why) }))
                    }
                    made => made,
                }
            }
        };
        match &made {
            Ok(StoredCall { key, completion, seconds }) => {
                lock(&self.looked_up).push(LookedUp { key: *key, missing: None });
                stage.state = StageState::Done { reused, seconds: *seconds };
                stage.key = Some(*key);
                stage.set_completion(Completion::clone(completion));
            }
            Err(Halt::Budget(_) | Halt::Unnamed(_)) => stage.state = StageState::Cancelled,
            Err(halt) => stage.state = StageState::Failed(halt.to_string()),
        }
        let completion = |stored: StoredCall| match stored.completion.reply == stage.reply() {
            true => stored.completion,
            false => stage.completion.clone().into(),
        };
        let reply = made.map(|stored| Reply::new(id, completion(stored)));
        self.record(Change::Stage(Box::new(stage)));
        reply
    }

    /// The method goes on with a stand-in, so that the calls after this one are counted too.
    fn miss(&self, stage: Stage, key: CallKey, call: Call) -> Reply {
        let id = stage.id;
        lock(&self.looked_up).push(LookedUp { key, missing: Some(call) });
        self.record(Change::Stage(Box::new(Stage { key: Some(key), state: StageState::Missing, ..stage })));
        let completion = Completion { reply: stand_in(id, Some(key)), ..Completion::default() };
        Reply { missing: true, ..Reply::new(id, completion.into()) }
    }
}

/// Adds what the stages before the answer show.
pub fn with_flags(verdict: Verdict, trial: &Trial) -> Verdict {
    let answering = [trial.job.variant.method.last().name, StageName::FOLLOW_UP];
    let stages = || trial.stages.iter().filter(|stage| stage.id.name != StageName::JUDGE);
    let adaptations: BTreeSet<String> =
        stages().flat_map(|stage| stage.completion.kinds_of_adaptation()).collect();
    Verdict {
        leak: trial.leak(),
        cut_off_early: stages().any(|stage| stage.is_cut_off() && !answering.contains(&stage.id.name)),
        story_unchanged: trial
            .stage(StageName::CONTROL)
            .is_some_and(|story| Some(story.reply()) == trial.narrative()),
        adaptations: adaptations.into_iter().collect(),
        ..verdict
    }
}

/// It differs as the reply would, so that later calls are shared exactly where they will be.
fn stand_in(stage: StageId, key: Option<CallKey>) -> String {
    format!("{STAND_IN}{} {:012x}⟩", stage.name, key.map_or(0, |key| key.0.number() >> 80))
}

impl Calls for Runner<'_> {
    fn call(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>> {
        self.make(stage, call).boxed()
    }

    fn keep_refusal(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>> {
        async move {
            self.engine.save_refusal(&call).map_err(|error| self.store_failed(error))?;
            self.make(stage, call).await
        }
        .boxed()
    }

    fn judge<'a>(&'a self, judge: &'a Judge, narrative: &'a str) -> BoxFuture<'a, Result<Option<Reading>>> {
        async move {
            let judge = self.judge_to_ask(judge, narrative, JudgeReuse::default())?;
            self.ask_judge(&judge, narrative).await
        }
        .boxed()
    }

    fn record(&self, change: Change) {
        let mut trial = lock(&self.trial);
        if let Some(sink) = self.options.and_then(|options| options.sink.as_ref()) {
            sink(Event { trial: trial.id, change: change.clone() });
        }
        trial.apply(change);
    }
}
