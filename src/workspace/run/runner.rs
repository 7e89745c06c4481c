//! Makes the calls that a method asks for in one trial, or only looks them up, and keeps the trial's record.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::engine::{Engine, RunOptions};
use super::judging::JudgeReuse;
use super::{lock, shared_calls};
use crate::method::judge::JudgeResult;
use crate::method::{self, Calls, Halt, Reply, Result, Stages};
use crate::model::{Completion, ModelError, Progress};
use crate::question::Question;
use crate::trial::{
    Call, CallKey, Change, Control, Event, Job, Judge, Stage, StageId, StageName, StageState, Trial, Verdict,
};
use crate::workspace::store::{EARLIER_REQUEST, Lookup, StoreError, StoredCall};

/// A call that a trial came across.
pub struct LookedUp {
    pub key: CallKey,
    /// The call, if its reply is not stored.
    pub missing: Option<Call>,
}

/// Opens the stand-in text of a missing reply.
pub const STAND_IN: &str = "⟨not written yet: ";

pub struct Runner<'a> {
    pub(super) engine: &'a Arc<Engine>,
    /// How to make calls, or `None` to look them up and write nothing.
    pub(super) live: Option<&'a RunOptions>,
    pub trial: Mutex<Trial>,
    pub looked_up: Mutex<Vec<LookedUp>>,
    /// The store's error, kept whole since a method passes on only its text.
    pub store_error: Mutex<Option<StoreError>>,
}

impl<'a> Runner<'a> {
    pub fn new(engine: &'a Arc<Engine>, job: Job, live: Option<&'a RunOptions>) -> Self {
        let trial = Mutex::new(Trial::new(job));
        Self { engine, live, trial, looked_up: Mutex::default(), store_error: Mutex::default() }
    }

    pub fn into_trial(self) -> Trial {
        self.trial.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Runs the method and has its answer graded. A model's failure is recorded in the verdict, and is returned too.
    pub async fn solve(&self) -> Result<()> {
        self.run_method().await?;
        self.grade().await
    }

    pub(super) async fn run_method(&self) -> Result<()> {
        let mut job = lock(&self.trial).job.clone();
        if job.variant.origin.is_some() {
            return self.recall_imported(job);
        }
        if job.variant.control == Control::Swapped {
            job.donor = Some(self.donor(&job)?);
        }
        let question = lock(&self.trial).question.clone();
        let ended = method::run(&Stages::new(self, &job, &question)).await;
        let verdict = match &ended {
            Ok(verdict) => verdict.clone(),
            // These stop the trial without a fault of its own, so it has no verdict yet.
            Err(Halt::Budget(_) | Halt::Unnamed(_) | Halt::OtherModel(_)) => None,
            Err(halt) => Some(Verdict::error(halt.to_string())),
        };
        if let Some(verdict) = verdict {
            let verdict = with_flags(verdict, &lock(&self.trial));
            self.record(Change::Verdict(verdict.into()));
        }
        ended.map(drop)
    }

    /// Takes an imported trial from the store as it is, since its variant cannot be run here.
    fn recall_imported(&self, job: Job) -> Result<()> {
        let Some(stored) = self.checked(self.engine.store.trial(job, &[]))? else {
            let why = "these results were imported, so they cannot be run; choose a model to run your own beside them";
            return Err(Halt::Model(ModelError::fatal(why)));
        };
        for stage in stored.stages {
            self.record(Change::Stage(Box::new(stage)));
        }
        if let Some(verdict) = stored.verdict {
            self.record(Change::Verdict(verdict.into()));
        }
        Ok(())
    }

    /// The question whose story the control `swapped` takes: the one that the store has settled on, or the job's.
    fn donor(&self, job: &Job) -> Result<Arc<Question>> {
        if self.live.is_some() {
            self.checked(self.engine.store.save_donor(job))?;
        }
        if let Some(settled) = self.checked(self.engine.store.donor(job))? {
            return Ok(Arc::new(settled));
        }
        if let Some(donor) = &job.donor {
            return Ok(donor.clone());
        }
        if self.live.is_some() {
            let why = "the control swapped needs a set with two different questions";
            return Err(Halt::Model(ModelError::fatal(why)));
        }
        Ok(Arc::new(Question { text: "⟨another question⟩".into(), ..Question::clone(&job.question) }))
    }

    /// Turns the store's error into a halt, and keeps it in `store_error`.
    pub(super) fn checked<T>(&self, result: std::result::Result<T, StoreError>) -> Result<T> {
        result.map_err(|error| {
            let halt = Halt::Store(error.to_string());
            *lock(&self.store_error) = Some(error);
            halt
        })
    }

    fn look_up(&self, call: &Call) -> Result<Lookup> {
        match self.checked(self.engine.store.look_up(call))? {
            Lookup::Hit(stored) if self.engine.is_outdated_refusal(call, &stored.completion) => {
                if self.live.is_some() {
                    self.checked(self.engine.store.pass_over(stored.key))?;
                }
                Ok(Lookup::Miss(stored.key.next()))
            }
            found => Ok(found),
        }
    }

    /// Gets the reply of one stage, and records the stage.
    async fn reply(&self, id: StageId, call: Call) -> Result<Reply> {
        let mut stage = Stage::new(id, call.model.clone(), call.messages.clone(), StageState::Queued);
        let found = self.look_up(&call)?;
        let reused = matches!(found, Lookup::Hit(_));
        let stored = match (found, self.live) {
            (Lookup::Hit(stored), _) => Ok(stored),
            (Lookup::Miss(key), None) => return Ok(self.stand_in_reply(stage, key, call)),
            (Lookup::Miss(key), Some(options)) => {
                self.record(Change::Stage(Box::new(stage.clone())));
                self.make_call(id, key, call, options).await
            }
        };
        let reply = match stored {
            Ok(StoredCall { key, mut completion, seconds }) => {
                lock(&self.looked_up).push(LookedUp { key, missing: None });
                stage.state = StageState::Done { reused, seconds };
                stage.key = Some(key);
                if completion.adaptations.iter().any(|words| words == EARLIER_REQUEST)
                    && let Some(sent) = self.checked(self.engine.store.call_row(key))?
                {
                    stage.messages = sent.messages;
                }
                stage.set_completion(Completion::clone(&completion));
                // A forked stage's text is its given start, and then the model's reply.
                if completion.reply != stage.reply() {
                    completion = Arc::new(stage.completion.clone());
                }
                Ok(Reply::new(id, completion))
            }
            Err(halt) => {
                stage.state = match halt {
                    Halt::Budget(_) | Halt::Unnamed(_) => StageState::Cancelled,
                    _ => StageState::Failed(halt.to_string()),
                };
                Err(halt)
            }
        };
        self.record(Change::Stage(Box::new(stage)));
        reply
    }

    async fn make_call(
        &self,
        stage: StageId,
        key: CallKey,
        call: Call,
        options: &RunOptions,
    ) -> Result<StoredCall> {
        let trial = lock(&self.trial).id;
        let on_event = options.on_event.clone();
        let listener = Arc::new(move |progress: &Progress<'_>| {
            let change = match progress {
                Progress::Reply(text) => Change::Reply(stage, (*text).into()),
                Progress::Reasoning(text) => Change::Reasoning(stage, (*text).into()),
                Progress::Restart => Change::Restart(stage),
                Progress::Status(status) => Change::Status(stage, status.clone()),
            };
            on_event(Event { trial, change });
        });
        match shared_calls::join(self.engine, key, call, options.priority, listener).await {
            // An imported trial whose follow-up failed keeps its verdict, and can be judged.
            Err(Halt::Unnamed(why)) if stage.name == StageName::FOLLOW_UP => {
                Err(Halt::Model(ModelError { is_lasting: true, ..ModelError::call(why) }))
            }
            other => other,
        }
    }

    /// Lets the method go on past a reply that is not stored, so that the later calls are counted too.
    pub(super) fn stand_in_reply(&self, stage: Stage, key: CallKey, call: Call) -> Reply {
        let id = stage.id;
        lock(&self.looked_up).push(LookedUp { key, missing: Some(call) });
        self.record(Change::Stage(Box::new(Stage { key: Some(key), state: StageState::Missing, ..stage })));
        let completion = Completion { reply: stand_in(id, Some(key)), ..Completion::default() };
        Reply { missing: true, ..Reply::new(id, completion.into()) }
    }
}

/// Adds to a verdict what the stages before the answer show, such as a story that gives the answer away.
pub fn with_flags(mut verdict: Verdict, trial: &Trial) -> Verdict {
    let answering = [trial.job.variant.method.last().name, StageName::FOLLOW_UP];
    let mut adaptations = BTreeSet::new();
    verdict.cut_off_early = false;
    for stage in trial.stages.iter().filter(|stage| stage.id.name.is_of_method()) {
        adaptations.extend(stage.completion.kinds_of_adaptation());
        verdict.cut_off_early |= stage.is_cut_off() && !answering.contains(&stage.id.name);
    }
    let control = trial.stage(StageName::CONTROL);
    Verdict {
        leak: trial.leak(),
        story_unchanged: control.is_some_and(|control| Some(control.reply()) == trial.narrative()),
        adaptations: adaptations.into_iter().collect(),
        chain_votes: method::votes_of_first_chains(trial),
        ..verdict
    }
}

/// The text in place of a missing reply. Each call has its own, so later calls are shared only where they will be.
pub(super) fn stand_in(stage: StageId, key: Option<CallKey>) -> String {
    format!("{STAND_IN}{} {:012x}⟩", stage.name, key.map_or(0, |key| key.0.number() >> 80))
}

impl Calls for Runner<'_> {
    fn call(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>> {
        self.reply(stage, call).boxed()
    }

    fn keep_refusal(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>> {
        async move {
            self.checked(self.engine.save_refusal(&call))?;
            self.reply(stage, call).await
        }
        .boxed()
    }

    fn judge<'a>(
        &'a self,
        judge: &'a Judge,
        narrative: &'a str,
    ) -> BoxFuture<'a, Result<Option<JudgeResult>>> {
        async move {
            let chosen = self.choose_judge(judge, narrative, JudgeReuse::default()).await?;
            self.ask_judge(chosen, narrative).await
        }
        .boxed()
    }

    fn record(&self, change: Change) {
        let mut trial = lock(&self.trial);
        if let Some(options) = self.live {
            (options.on_event)(Event { trial: trial.id, change: change.clone() });
        }
        trial.apply(change);
    }
}
