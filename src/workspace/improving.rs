//! Proposing edits of a prompt, and racing them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Donors, Error, Run, RunKind, Workspace};
use crate::method::analyst::Failure;
use crate::trial::{Candidate, Digest, Job, Summary, Trial, Variant, identity};
use crate::workspace::probe::improve::{Proposal, Race, RacePlan, Rejected, Slot};
use crate::workspace::run::{Estimate, Priority, Sink, Step, Stop, stop_for};
use crate::workspace::store::Lookup;

fn run_of(plan: &RacePlan, variants: Vec<Arc<Variant>>) -> Run {
    let donors = Donors { preferred: plan.questions.clone(), all: plan.whole_set.clone() };
    Run { donors, ..Run::new(RunKind::Probe, plan.setup.clone(), variants) }
}

fn race_run(race: &Race) -> Run {
    run_of(
        &race.plan,
        race.entries.iter().map(|entry| &entry.variant).chain([&race.present]).cloned().collect(),
    )
}

impl Workspace {
    /// Those that have been kept for this prompt of this variant.
    pub fn candidates(&self, plan: &RacePlan) -> Result<Vec<Candidate>, Error> {
        Ok(self.store().candidates(&plan.set, plan.setup.variant().id(), plan.stage.name)?)
    }

    pub fn save_candidates(&self, race: &Race) -> Result<(), Error> {
        let plan = &race.plan;
        Ok(self.store().save_candidates(&plan.set, race.present.id(), plan.stage.name, &race.candidates)?)
    }

    /// It has got as far as the stored calls go.
    pub fn race(&self, plan: Arc<RacePlan>, candidates: Vec<Candidate>) -> Result<Race, Error> {
        let mut race = Race::new(plan, candidates).map_err(Error::Race)?;
        race.openings = self.store().held_out_openings(&race.plan.set)?;
        let run = race_run(&race);
        for entry in &race.entries {
            let candidate = &mut race.candidates[entry.candidate];
            if candidate.rivals == 0 {
                candidate.run_before = self.questions_run(&run, &race.plan, &entry.variant)?;
            }
        }
        loop {
            let before = race.trials_ended();
            for slot in race.wanted() {
                let scores = race.jobs(slot).map(|job| self.stored_score(&race, run.donors.assign(job)));
                let scores = scores.collect::<Result<Option<Vec<f64>>, _>>()?;
                scores.into_iter().flatten().for_each(|score| race.take(slot, Some(score)));
            }
            if race.trials_ended() == before {
                return Ok(race);
            }
        }
    }

    fn stored_score(&self, race: &Race, job: Job) -> Result<Option<f64>, Error> {
        let trial = self.engine.look_up(job, None)?;
        match self.fresh_in_place_of(race, &trial)? {
            Some(job) => self.stored_score(race, job),
            None => Ok(trial.verdict.and_then(|verdict| verdict.score)),
        }
    }

    /// See [`Race::fresh_in_place_of`].
    fn fresh_in_place_of(&self, race: &Race, trial: &Trial) -> Result<Option<Job>, Error> {
        if trial.job.intervention.is_some() || trial.job.variant == race.present {
            return Ok(None);
        }
        let old = self.engine.look_up(Job { variant: race.present.clone(), ..trial.job.clone() }, None)?;
        Ok(race.fresh_in_place_of(trial, &old))
    }

    /// The set's questions on which a variant has a trial, listed or not.
    fn questions_run(
        &self,
        run: &Run,
        plan: &RacePlan,
        variant: &Arc<Variant>,
    ) -> Result<BTreeSet<Digest>, Error> {
        let mut found = BTreeSet::new();
        for job in plan.whole_set.iter().flat_map(|question| plan.jobs(variant, question)) {
            if self.is_stored(run.donors.assign(job.clone()))? {
                found.insert(identity::content(&job.question));
            }
        }
        Ok(found)
    }

    /// What the rest of it costs if no candidate drops out, with the jobs that are to come `first`.
    pub async fn estimate_race(&self, race: &Race, first: Vec<Job>) -> Result<Estimate, Error> {
        let run = race_run(race);
        let most = self.estimate(&run, first.iter().cloned().chain(race.worst_case_jobs())).await?.most;
        Ok(Estimate { most, ..self.estimate(&run, first.into_iter().chain(race.most_jobs())).await? })
    }

    /// Runs it to its verdict. `report` gets it after each trial. Dropping the future stops it, and loses nothing.
    pub async fn run_race(
        &self,
        race: &mut Race,
        sink: Sink,
        mut report: impl FnMut(&Race),
    ) -> Result<Option<Stop>, Error> {
        let run = race_run(race);
        self.prepare(&run).await?;
        race.count_rivals();
        self.save_candidates(race)?;
        let mut next: Vec<(Slot, Job)> = Vec::new();
        loop {
            if let Some(winner) = race.winner().filter(|_| !race.held_out().is_empty()) {
                self.store().open_held_out(
                    &race.plan.set,
                    race.present.id(),
                    race.entries[winner].variant.id(),
                )?;
                race.openings = self.store().held_out_openings(&race.plan.set)?;
            }
            if next.is_empty() {
                next.extend(
                    race.wanted().into_iter().flat_map(|slot| race.jobs(slot).map(move |job| (slot, job))),
                );
            }
            let (slots, jobs): (Vec<Slot>, Vec<Job>) = next.drain(..).unzip();
            if jobs.is_empty() {
                break;
            }
            let mut failed = None;
            let take = |step: Step<'_>| {
                let Step::Ended(position, trial) = step else { return };
                match (self.fresh_in_place_of(race, &trial), trial.verdict) {
                    (Err(error), _) => failed = Some(Stop::Fatal(error.to_string())),
                    (Ok(Some(job)), _) => next.push((slots[position], job)),
                    (_, Some(verdict)) => {
                        race.error = verdict.error.or(race.error.take());
                        race.take(slots[position], verdict.score);
                        report(race);
                    }
                    (_, None) => {}
                }
            };
            if let Some(stop) = self.run(run.clone(), jobs.into_iter(), sink.clone(), take).await.or(failed) {
                return Ok(Some(stop));
            }
        }
        let unbiased: Vec<Job> = race.unbiased_jobs().collect();
        let saved = self.save_run(&unbiased, &race.plan.set, race.plan.pick)?;
        if saved.is_some() {
            self.store().set_last_run(&race.plan.set)?;
        }
        for job in unbiased {
            self.store().save_trial_of_run(&self.engine.look_up(run.donors.assign(job), None)?, saved)?;
        }
        Ok(None)
    }

    /// For `count` edits from the present wording's stored failures, of one `cause` if that is given.
    /// If it is to be `new`, it is a draw that has not been made. It shows no question where there is no such failure.
    pub fn proposal(
        &self,
        plan: &RacePlan,
        cause: Option<&str>,
        count: usize,
        new: bool,
    ) -> Result<Proposal, Error> {
        let analyst = self.analyst(&plan.setup)?;
        let is_stored = self.store().sets()?.iter().any(|set| set.name == plan.set);
        let results = if is_stored { self.store().results(&plan.set)? } else { Default::default() };
        let stored = results
            .index_of(plan.setup.variant().id())
            .map_or(&[][..], |variant| results.of_variant(variant));
        let suits = |trial: &&Summary| {
            trial.is_counted && trial.needs_cause() && cause.is_none_or(|cause| trial.cause() == Some(cause))
        };
        let by_question: HashMap<&str, &Summary> = stored
            .iter()
            .rev()
            .filter(suits)
            .map(|trial| (&*results.questions[trial.question].id, trial))
            .collect();
        let mut failures = Vec::new();
        for summary in plan
            .share(false)
            .iter()
            .filter_map(|question| by_question.get(&*question.id))
            .take(Proposal::ENOUGH)
        {
            let reason = summary.opinion(None).filter(|_| summary.own_cause().is_none());
            let cause = summary
                .cause()
                .map(|name| format!("{name}. {}", reason.map_or("", |opinion| &opinion.reason)));
            let trial = self.store().trial(results.job(summary), &[])?;
            failures.extend(trial.map(|trial| Failure { trial, answer: summary.answer.clone(), cause }));
        }
        let mut proposal = Proposal::new(plan, analyst, failures, count);
        while new && matches!(self.store().look_up(&proposal.call)?, Lookup::Hit(_)) {
            proposal.call.draw += 1;
        }
        Ok(proposal)
    }

    /// The race with the edits of a proposal: the real ones if its call is stored, and else stand-ins.
    pub fn foreseen_race(&self, race: &Race, proposal: &Proposal) -> Result<Race, Error> {
        let mut candidates = race.candidates.clone();
        match self.store().look_up(&proposal.call)? {
            Lookup::Hit(stored) => drop(proposal.take(&race.plan, &mut candidates, &stored.completion)),
            Lookup::Miss(_) => candidates.extend(proposal.stand_ins(&race.plan)),
        }
        self.race(race.plan.clone(), candidates)
    }

    /// Refuses a budget that cannot be kept with the analyst or in the race, before either is paid for.
    pub async fn check_budget_for_race(&self, race: &Race, proposal: Option<&Proposal>) -> Result<(), Error> {
        let cut_by = race.present.judge.as_ref().map(|judge| &judge.model);
        let analyst = proposal.map(|proposal| &proposal.call.model);
        for model in Vec::from_iter(race.present.models().chain(cut_by).chain(analyst)) {
            self.engine.check_budget_for(model).await.map_err(Error::Model)?;
        }
        Ok(())
    }

    /// Enters the edits of a proposal, and keeps them.
    pub async fn propose(&self, race: &mut Race, proposal: &Proposal) -> Result<Option<Stop>, Error> {
        self.check_budget_for_race(race, Some(proposal)).await?;
        let reply = match self.engine.call(proposal.call.clone(), Priority::Foreground, None).await {
            Ok(reply) => reply,
            Err(halt) => return Ok(stop_for(Some(&halt)).or(Some(Stop::Fatal(halt.to_string())))),
        };
        let mut candidates = race.candidates.clone();
        let rejected = proposal.take(&race.plan, &mut candidates, &reply);
        let rejected = rejected.unwrap_or_else(|why| vec![Rejected { what: "the whole reply".into(), why }]);
        *race = self.race(race.plan.clone(), candidates)?;
        race.rejected = rejected;
        self.save_candidates(race).map(|()| None)
    }
}
