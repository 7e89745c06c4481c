//! Checks, estimates and starts a run of trials.

use std::sync::Arc;

use super::run::{
    Batch, CallCount, Estimate, JudgeReuse, OnEvent, Priority, QueuedJob, RunOptions, Spending, Stop,
    TrialUpdate,
};
use super::{Donors, Error, Workspace};
use crate::method::Setup;
use crate::model::Thinking;
use crate::trial::{CallKey, Digest, Grader, Job, Judge, Pick, RunRequest, Techniques, Variant, identity};

/// All that a run needs besides its jobs.
#[derive(Clone, Debug)]
pub struct RunSpec {
    /// The set that the trials are listed under.
    pub set: String,
    /// Whether the trials are stored already, and only the judge and the grader have calls to make.
    pub only_judges: bool,
    /// The set-up that says who judges.
    pub setup: Setup,
    /// The variants of the jobs.
    pub variants: Vec<Arc<Variant>>,
    /// How the questions were picked.
    pub pick: Pick,
    pub priority: Priority,
    /// Stored replies that proved unusable, and are asked for again.
    pub ask_again: Vec<CallKey>,
    pub judge_reuse: JudgeReuse,
    pub donors: Donors,
}

impl RunSpec {
    pub fn new(set: String, setup: Setup, variants: Vec<Arc<Variant>>) -> Self {
        Self {
            set,
            only_judges: false,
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

/// The part of a run that is on one set. A study has several, which share their set-up and their priority.
#[derive(Clone, Debug)]
pub struct SetRun {
    pub spec: RunSpec,
    pub jobs: Vec<Job>,
}

impl Workspace {
    /// Gives a job what is no part of its trial's id: its donor and its grader.
    fn complete(&self, run: &RunSpec, job: &Job) -> Result<Job, Error> {
        // Grading again only some trials, which may be the failures, would move the score.
        let grades_again = run.setup.grader.model().is_some() && (run.only_judges || run.pick == Pick::Blind);
        let grader = self.grader_of(job, &run.setup)?.map(|grader| Grader { grades_again, ..grader });
        Ok(run.donors.assign(job.clone()).graded_by(grader))
    }

    /// Refuses a set-up whose models are unknown, or cannot think as it asks. No server is asked.
    pub fn check_models(&self, setup: &Setup) -> Result<(), Error> {
        let variant = setup.variant();
        for model in variant.models() {
            self.client.check(model, variant.thinking)?;
        }
        if let Some(judge) = setup.judge_of(&variant).or(variant.judge) {
            self.client.check(&judge.model, Thinking::Default)?;
        }
        if let Some(grader) = setup.grader.model() {
            self.client.check(grader, Thinking::Default)?;
        }
        Ok(())
    }

    /// What a run is likely to cost, and can cost at most.
    pub async fn estimate(&self, sets: &[SetRun]) -> Result<Estimate, Error> {
        let mut calls = CallCount::new(&self.engine);
        for SetRun { spec, jobs } in sets {
            for job in jobs {
                let job = self.complete(spec, job)?;
                let judge = spec.setup.judge_of_job(&job);
                calls.add_job(job, judge.as_ref(), spec.judge_reuse)?;
                // Looking up thousands of jobs must not hold up the runtime's other tasks.
                tokio::task::consume_budget().await;
            }
        }
        Ok(calls.price().await?)
    }

    /// Refuses a run whose budget cannot be kept, and stores its variants and prompts.
    pub async fn prepare(&self, sets: &[SetRun]) -> Result<(), Error> {
        for set in sets {
            self.prepare_set(&set.spec).await?;
        }
        if sets.iter().any(|set| !set.spec.only_judges) {
            self.store().set_last_run(&Vec::from_iter(sets.iter().map(|set| set.spec.set.clone())))?;
        }
        Ok(())
    }

    async fn prepare_set(&self, run: &RunSpec) -> Result<(), Error> {
        for variant in &run.variants {
            let judge = run.setup.judge_of(variant).or(variant.judge.clone()).map(|judge| judge.model);
            for model in variant.models().chain(&judge).chain(run.setup.grader.model()) {
                self.engine.budget_terms(model).await?;
            }
        }
        for &key in &run.ask_again {
            self.store().pass_over(key)?;
        }
        if run.only_judges {
            self.favour_chosen_judge(run)?;
        } else {
            self.save_versions(&run.setup.library)?;
        }
        self.keep_named_models()?;
        for variant in &run.variants {
            self.store().save_variant(variant)?;
        }
        Ok(())
    }

    /// Makes the run's judge the one that reports show first.
    fn favour_chosen_judge(&self, run: &RunSpec) -> Result<(), Error> {
        let Some(judge) = run.variants.first().and_then(|variant| run.setup.judge_of(variant)) else {
            return Ok(());
        };
        let family = Judge { techniques: Techniques::papers(), ..judge.clone() }.name().family();
        // A narrator with the built-in prompt only stands in for a judge, so the user has not chosen it.
        let only_stands_in = run.setup.narrator_judges() && family == judge.model.to_string();
        if !only_stands_in {
            self.store().favour_judge(&family)?;
        }
        Ok(())
    }

    /// Runs the jobs of a prepared run, or says what stopped them. An error means that the store cannot be written.
    /// Updates give a trial's position among the jobs of all the sets.
    ///
    /// Dropping the future cancels the run, and its finished calls stay stored.
    pub async fn run(
        &self,
        sets: &[SetRun],
        on_event: OnEvent,
        on_update: impl FnMut(TrialUpdate<'_>),
    ) -> Result<Option<Stop>, Error> {
        let Some(SetRun { spec: first, .. }) = sets.first() else { return Ok(None) };
        let mut queue = Vec::new();
        let mut variants = Vec::new();
        for SetRun { spec, jobs } in sets {
            let run = if spec.only_judges { None } else { self.save_run(jobs, &spec.set, spec.pick)? };
            for job in jobs {
                queue.push(QueuedJob { position: queue.len(), job: self.complete(spec, job)?, run });
            }
            variants.extend(spec.variants.iter().map(|variant| variant.id()));
        }
        self.store().begin_run(&variants)?;
        // The order is shuffled, so that the trials done before a stop stand for all.
        queue.sort_by_cached_key(|queued| queued.job.start_rank());
        let options = RunOptions {
            priority: first.priority,
            on_event,
            is_listed: true,
            run: None,
            judge_reuse: first.judge_reuse,
        };
        let stop =
            Batch::new(self.engine.clone(), queue, Some(first.setup.clone()), options).run(on_update).await;
        // A run that stopped early stays open, as it is likely to be taken up again.
        if stop.is_none() {
            self.store().end_run(&variants)?;
        }
        Ok(stop)
    }

    /// Stores what a run asks for, and returns its id. A run of interventions alone is not stored.
    pub(super) fn save_run(&self, jobs: &[Job], set: &str, pick: Pick) -> Result<Option<Digest>, Error> {
        let Some(request) = RunRequest::of_jobs(jobs, set, pick, super::store::now()) else {
            return Ok(None);
        };
        self.store().save_run(&request)?;
        Ok(Some(request.id))
    }

    /// Makes the budget that of a study, which `name` identifies: all its runs draw on it, in any process. Returns
    /// the most that its other runs have spent.
    pub fn charge_to_study(&self, name: &str) -> Result<f64, Error> {
        Ok(self.engine.budget.charge_to_study(self.store().connect_again()?, identity::text(name))?)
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

    /// Holds, or lets go, the background calls that have not started.
    pub fn pause(&self, paused: bool) {
        self.engine.pause(paused);
    }
}
