//! Checking, estimating and starting a run.

use std::sync::Arc;

use super::{Donors, Error, Workspace};
use crate::method::{Setup, judge};
use crate::model::{Completion, Thinking};
use crate::trial::{Call, CallKey, Digest, Job, Judge, JudgeChoice, Pick, RunRequest, Techniques, Variant};
use crate::workspace::run::{
    Batch, Estimate, JudgeReuse, Priority, RunOptions, Sink, Spending, Step, Stop, judge_to_ask,
};
use crate::workspace::store::Lookup;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunKind {
    /// Its trials are listed under this set, which becomes the one run last.
    Trials { set: String },
    /// Its trials are stored already, and it is for the judge's sake.
    Judging { set: String },
    /// Only its calls are stored. It needs scores alone, so it pays no judge.
    Probe,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub kind: RunKind,
    /// Says who judges.
    pub setup: Setup,
    /// Those of its jobs.
    pub variants: Vec<Arc<Variant>>,
    /// How its questions were picked.
    pub pick: Pick,
    pub priority: Priority,
    /// Stored replies that proved unusable, and are asked for again.
    pub ask_again: Vec<CallKey>,
    pub judge_reuse: JudgeReuse,
    pub donors: Donors,
}

impl Run {
    pub fn new(kind: RunKind, mut setup: Setup, variants: Vec<Arc<Variant>>) -> Self {
        if kind == RunKind::Probe {
            setup.judge = JudgeChoice::Off;
        }
        Self {
            kind,
            setup,
            variants,
            pick: Pick::Hand,
            priority: Priority::Background,
            ask_again: Vec::new(),
            judge_reuse: JudgeReuse::default(),
            donors: Donors::default(),
        }
    }
}

impl Workspace {
    /// Whether the models of a set-up are known, and can think as it asks. Asks no server.
    pub fn check_models(&self, setup: &Setup) -> Result<(), Error> {
        let variant = setup.variant();
        variant
            .models()
            .try_for_each(|model| self.client.check(model, variant.thinking))
            .map_err(Error::Model)?;
        let judge = setup.judge_of(&variant).or(variant.judge);
        judge.map_or(Ok(()), |judge| self.client.check(&judge.model, Thinking::Default)).map_err(Error::Model)
    }

    pub async fn estimate(&self, run: &Run, jobs: impl Iterator<Item = Job>) -> Result<Estimate, Error> {
        Ok(self.engine.estimate(jobs.map(|job| run.donors.assign(job)), &run.setup, run.judge_reuse).await?)
    }

    /// One for each narrative: the stored call that stands, or else the one to make.
    pub fn judge_calls<'a>(
        &self,
        judge: &Judge,
        narratives: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Call>, Error> {
        let call = |narrative| {
            let judge = judge_to_ask(self.store(), judge, narrative, JudgeReuse::SamePrompt)?;
            judge::call(&judge, narrative).map_err(|halt| Error::Model(halt.to_string()))
        };
        narratives.map(call).collect()
    }

    pub async fn estimate_calls(&self, calls: impl Iterator<Item = Call>) -> Result<Estimate, Error> {
        Ok(self.engine.estimate_calls(calls).await?)
    }

    /// Makes calls that belong to no trial, unless they are stored. `report` gets each with its position.
    pub async fn call_all(
        &self,
        calls: &[Call],
        report: impl FnMut(usize, Result<Arc<Completion>, String>),
    ) -> Result<Option<Stop>, Error> {
        for call in calls {
            self.engine.check_budget_for(&call.model).await.map_err(Error::Model)?;
            if let Err(why) = self.engine.check_named(call)
                && let Lookup::Miss(_) = self.store().look_up(call)?
            {
                return Err(Error::Model(why));
            }
        }
        self.keep_named_models()?;
        Ok(self.engine.call_all(calls, report).await)
    }

    /// Refuses a run whose budget cannot be kept, and records what it runs. Returns the variants' names.
    pub async fn prepare(&self, run: &Run) -> Result<Vec<String>, Error> {
        let store = self.store();
        for variant in &run.variants {
            let judge = run.setup.judge_of(variant).or(variant.judge.clone()).map(|judge| judge.model);
            for model in variant.models().chain(&judge) {
                self.engine.check_budget_for(model).await.map_err(Error::Model)?;
            }
        }
        run.ask_again.iter().try_for_each(|&key| store.pass_over(key))?;
        if let RunKind::Trials { set } = &run.kind {
            store.set_last_run(set)?;
            self.save_versions(&run.setup.library)?;
        }
        self.keep_named_models()?;
        store.add_judge_cap(run.setup.judge_max_tokens)?;
        let judge = run.variants.first().and_then(|variant| run.setup.judge_of(variant));
        if let (RunKind::Judging { .. }, Some(judge)) = (&run.kind, judge) {
            let family = Judge { techniques: Techniques::papers(), ..judge.clone() }.name().family();
            // The narrator in the built-in wording was not chosen; it only stands in.
            if !run.setup.narrator_judges() || family != judge.model.to_string() {
                store.favour_judge(&family)?;
            }
        }
        let listed = run.variants.iter().filter(|_| run.kind != RunKind::Probe);
        Ok(listed.map(|variant| store.save_variant(variant)).collect::<Result<_, _>>()?)
    }

    /// Runs the jobs of a run that is prepared. Dropping the future cancels it, and its finished calls stay.
    pub async fn run(
        &self,
        run: Run,
        jobs: impl Iterator<Item = Job>,
        sink: Sink,
        report: impl FnMut(Step<'_>),
    ) -> Option<Stop> {
        let ids: Vec<_> = run.variants.iter().map(|variant| variant.id()).collect();
        let jobs: Vec<Job> = jobs.map(|job| run.donors.assign(job)).collect();
        let saved = match &run.kind {
            RunKind::Trials { set } => self.save_run(&jobs, set, run.pick),
            RunKind::Judging { .. } | RunKind::Probe => Ok(None),
        };
        let saved = match saved.and_then(|saved| Ok(self.store().begin_run(&ids).map(|()| saved)?)) {
            Ok(saved) => saved,
            Err(error) => return Some(Stop::Fatal(error.to_string())),
        };
        let keep = run.kind != RunKind::Probe;
        let mut jobs: Vec<(usize, Job)> = jobs.into_iter().enumerate().collect();
        if keep {
            jobs.sort_by_cached_key(|(_, job)| job.start_rank());
        }
        let options = RunOptions {
            priority: run.priority,
            sink: Some(sink),
            keep,
            run: saved,
            judge_reuse: run.judge_reuse,
        };
        let batch = Batch { engine: self.engine.clone(), setup: run.setup, options };
        let stop = batch.run(jobs.into_iter(), report).await;
        // A run that stopped early stays open, as it is likely to be taken up again.
        stop.or_else(|| self.store().end_run(&ids).err().map(|error| Stop::Fatal(error.to_string())))
    }

    /// Records what a run asks for, and returns its id. `None` if it has only interventions.
    pub(super) fn save_run(&self, jobs: &[Job], set: &str, pick: Pick) -> Result<Option<Digest>, Error> {
        let Some(request) = RunRequest::of_jobs(jobs, set, pick, crate::workspace::store::now()) else {
            return Ok(None);
        };
        self.store().save_run(&request)?;
        Ok(Some(request.id))
    }

    pub fn spending(&self) -> Spending {
        self.engine.budget.spending()
    }

    /// Waits until the spending differs from `last`.
    pub async fn spending_after(&self, last: Spending) -> Spending {
        self.engine.budget.spending_after(last).await
    }

    /// The spending once every call has ended or been cancelled, and so has been charged.
    pub async fn final_spending(&self) -> Spending {
        self.engine.budget.settled().await
    }

    /// Holds background calls that have not started.
    pub fn pause(&self, paused: bool) {
        self.engine.pause(paused);
    }
}
