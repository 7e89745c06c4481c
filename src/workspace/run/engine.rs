//! Runs a trial, or shows what the store has of it.

use std::sync::Arc;

use futures_util::FutureExt;

use super::budget::{Budget, Terms, settings_table};
use super::flight::{self, Flights, Listener};
use super::gate::{Gate, Priority};
use super::judging::JudgeReuse;
use super::runner::{Runner, with_flags};
use super::{NamedModels, judging, lock, store_failed};
use crate::method::{self, Halt};
use crate::model::{Completion, ModelSpec, Models};
use crate::trial::{Call, Digest, Event, Job, Judge, Outcome, StageName, Trial, TrialId, identity};
use crate::workspace::store::{Claims, Lookup, Needed, Store, StoreError};

type Result<T, E = StoreError> = std::result::Result<T, E>;

pub type Sink = Arc<dyn Fn(Event) + Send + Sync>;

/// How trials are to be run.
#[derive(Clone)]
pub struct RunOptions {
    pub priority: Priority,
    /// Gets every event, for a screen.
    pub sink: Option<Sink>,
    /// False for a probe, whose calls are stored but whose trials are listed nowhere.
    pub keep: bool,
    /// The stored run that its trials belong to.
    pub run: Option<Digest>,
    pub judge_reuse: JudgeReuse,
}

pub struct Ended {
    pub trial: Trial,
    /// What kept the method from its end.
    pub halt: Option<Halt>,
    pub judge_halt: Option<Halt>,
}

pub struct Engine {
    pub store: Store,
    pub(super) models: Arc<dyn Models>,
    pub(super) gate: Arc<Gate>,
    pub budget: Budget,
    pub(super) flights: Flights,
    pub(super) claims: Claims,
    /// `None` lets any model be called.
    named: Option<Arc<NamedModels>>,
}

impl Engine {
    /// An engine that calls whichever model a job names.
    pub fn new(store: Store, models: Arc<dyn Models>, concurrency: usize, budget: Option<f64>) -> Arc<Self> {
        Self::calling(None, store, models, concurrency, budget)
    }

    /// An engine that calls the `named` models alone, if those are given.
    pub fn calling(
        named: Option<Arc<NamedModels>>,
        store: Store,
        models: Arc<dyn Models>,
        concurrency: usize,
        budget: Option<f64>,
    ) -> Arc<Self> {
        let (gate, claims) = (Gate::new(models.clone(), concurrency), store.claims());
        let (budget, flights) = (Budget::new(budget), Flights::default());
        Arc::new(Self { store, models, gate, budget, flights, claims, named })
    }

    /// How many calls may be in flight.
    pub fn concurrency(&self) -> usize {
        self.gate.limit
    }

    /// Holds background calls that have not started.
    pub fn pause(&self, paused: bool) {
        self.gate.pause(paused);
    }

    /// A model that is not named is not called, and its server is not asked for a price.
    pub(super) fn is_named(&self, model: &ModelSpec) -> bool {
        self.named.as_ref().is_none_or(|named| named.has(model))
    }

    /// Whether `call` is to a model that the user has named. The error says what to type.
    pub fn check_named(&self, call: &Call) -> Result<(), String> {
        self.named.as_ref().map_or(Ok(()), |named| named.check(call))
    }

    /// Whether the budget, if there is one, can be kept with this model.
    pub async fn check_budget_for(&self, model: &ModelSpec) -> Result<(), String> {
        self.budget_terms(model).await.map(drop)
    }

    /// `None` where no budget applies. The error names the setting without which it cannot be kept.
    pub(super) async fn budget_terms(&self, model: &ModelSpec) -> Result<Option<Terms>, String> {
        if !self.budget.is_limited() || !self.is_named(model) {
            return Ok(None);
        }
        let table = settings_table(model);
        let Some(price) = self.models.price(model).await else {
            return Err(format!(
                "the price of {model} is unknown, so a budget cannot be kept; give its server a price {table}"
            ));
        };
        if price.output > 0.0 && self.models.omits_cap(model) {
            return Err(format!(
                "{model} is sent no token cap, so a budget cannot be kept; take the cap out of `omit` {table}"
            ));
        }
        let earlier = self.earlier_overruns(model, price).map_err(|error| error.to_string())?;
        self.budget.expect_overruns(model, earlier);
        Ok(Some(Terms { price, seems_free: self.models.is_free(model).await }))
    }

    /// Dropping the future cancels the trial; its finished calls stay in the store.
    pub async fn run(self: &Arc<Self>, job: Job, judge: Option<&Judge>, options: &RunOptions) -> Ended {
        let runner = Runner::new(self, job, Some(options));
        let mut halt = runner.solve().await.err();
        // Saved before the judge is asked, so that the answer stands whatever happens to it.
        if !matches!(halt, Some(Halt::Store(_))) {
            let trial = lock(&runner.trial);
            let saved = match options.keep {
                true => self.store.save_trial_of_run(&trial, options.run),
                false => self.store.save_probe_calls(&trial),
            };
            halt = saved.map_err(store_failed).err().or(halt);
        }
        let judge_halt = match judge.filter(|_| halt.is_none()) {
            Some(judge) => runner.judge(judge, options.judge_reuse).await.err(),
            None => None,
        };
        Ended { trial: runner.into_trial(), halt, judge_halt }
    }

    /// Makes a call that belongs to no trial, unless it is stored.
    pub async fn call(
        self: &Arc<Self>,
        call: Call,
        priority: Priority,
        listener: Option<Listener>,
    ) -> Result<Arc<Completion>, Halt> {
        let made = match self.store.look_up(&call).map_err(store_failed)? {
            Lookup::Hit(stored) => stored,
            Lookup::Miss(key) => flight::join(self, key, call, priority, listener).await?,
        };
        Ok(made.completion)
    }

    /// Runs the method without making a call.
    fn replay(self: &Arc<Self>, job: Job) -> Result<Runner<'_>> {
        self.replay_with_judge(job, None, JudgeReuse::default())
    }

    /// Runs the method and then the judge, without making a call.
    pub(super) fn replay_with_judge(
        self: &Arc<Self>,
        job: Job,
        judge: Option<&Judge>,
        reuse: JudgeReuse,
    ) -> Result<Runner<'_>> {
        let runner = Runner::new(self, job, None);
        let replay = async {
            runner.solve().await?;
            match judge {
                Some(judge) => runner.judge(judge, reuse).await,
                None => Ok(()),
            }
        };
        let _ = replay.now_or_never();
        let error = lock(&runner.store_error).take();
        error.map_or(Ok(runner), Err)
    }

    /// How many calls a job needs that are not stored, without a follow-up that a new reply may need.
    pub(super) fn calls_to_make(
        self: &Arc<Self>,
        job: Job,
        judge: Option<&Judge>,
        reuse: JudgeReuse,
    ) -> Result<usize> {
        let runner = self.replay_with_judge(job, judge, reuse)?;
        Ok(lock(&runner.looked_up).iter().filter(|call| call.missing.is_some()).count())
    }

    /// Whether the method would get to its end without a new call, bar a follow-up that could not be made.
    pub fn is_stored(self: &Arc<Self>, job: Job) -> Result<bool> {
        let trial = self.replay(job)?.into_trial();
        let lacks_only_follow_up =
            trial.stages.iter().all(|stage| stage.is_finished() || stage.id.name == StageName::FOLLOW_UP);
        if trial.verdict.is_some() || !lacks_only_follow_up {
            return Ok(trial.verdict.is_some());
        }
        Ok(self
            .store
            .trial(trial.job, &[])?
            .is_some_and(|stored| stored.outcome() == Some(Outcome::NoAnswer)))
    }

    /// What the store has of a trial. It costs nothing.
    pub fn look_up(self: &Arc<Self>, job: Job, judge: Option<&Judge>) -> Result<Trial> {
        let mut trial = self.replay_with_judge(job, judge, JudgeReuse::default())?.into_trial();
        if trial.verdict.is_some() {
            return Ok(trial);
        }
        match self.store.trial(trial.job.clone(), judge.map(Judge::name).as_slice())? {
            Some(failed) if failed.outcome() == Some(Outcome::Error) => {
                for stage in trial.stages.iter_mut().filter(|stage| !stage.is_finished()) {
                    if let Some(then) = failed.stage(stage.id).filter(|then| !then.is_finished()) {
                        stage.state = then.state.clone();
                    }
                }
                Ok(Trial { verdict: failed.verdict, ..trial })
            }
            // Made by a release that worded its calls differently.
            stored => Ok(stored.unwrap_or(trial)),
        }
    }

    /// The stored calls and narratives that these jobs would use.
    pub fn needed_by(self: &Arc<Self>, jobs: Vec<Job>) -> Result<Vec<Needed>> {
        let mut needed = Vec::new();
        for job in jobs {
            let (variant, trial) = (job.variant.id(), self.replay(job)?.into_trial());
            let calls = trial
                .stages
                .iter()
                .filter(|stage| stage.is_finished())
                .filter_map(|stage| Some(stage.key?.0));
            needed.extend(
                calls.chain(trial.narrative().map(identity::text)).map(|digest| Needed { variant, digest }),
            );
        }
        Ok(needed)
    }

    /// Reads the answers and judgements of stored trials again, at no cost.
    pub fn rescore(self: &Arc<Self>, trials: &[TrialId]) -> Result<()> {
        for &id in trials {
            let Some(job) = self.store.job(id)? else { continue };
            let replayed = self.replay(job.clone())?.into_trial();
            if let Some(narrative) = replayed.narrative() {
                judging::read_again(&self.store, narrative)?;
            }
            let is_read_anew = job.variant.origin.is_none() || !job.variant.method.last().is_single();
            if replayed.verdict.is_some() && is_read_anew {
                self.store.save_trial(&replayed)?;
            } else if let Some(stored) = self.store.trial(job, &[])?
                && let Some(verdict) = method::reread(&stored)
            {
                // Today's method would make a call that it did not, so only its last replies are read again.
                stored.narrative().map_or(Ok(()), |narrative| judging::read_again(&self.store, narrative))?;
                self.store.save_trial(&Trial { verdict: Some(with_flags(verdict, &stored)), ..stored })?;
            }
        }
        Ok(())
    }
}
