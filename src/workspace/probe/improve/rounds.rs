//! Runs a race round by round, and forecasts its calls.

use std::collections::BTreeSet;

use super::Race;
use super::race::CANDIDATE_ROLL;
use crate::analysis::LaneState;
use crate::method::analyst;
use crate::trial::{Job, StageName, Trial};
use crate::workspace::probe::scoreboard::{DueTrial, RaceCell};
use crate::workspace::probe::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::workspace::run::{CallCount, JudgeReuse};
use crate::workspace::{Error, Workspace};

impl Race {
    /// The cells that this round still needs. After a win, those are the held-out questions.
    fn due_cells(&self) -> BTreeSet<RaceCell> {
        let mut cells = self.board.due_cells();
        if let Some(winner) = self.winner() {
            cells.extend(self.board.open_cells(winner, self.held_out()));
        }
        cells
    }

    pub fn is_over(&self) -> bool {
        self.due_cells().is_empty()
    }

    /// The rolled stages other than the edited one.
    fn later_stages(&self) -> Vec<StageName> {
        self.rolled_stages.iter().copied().filter(|&name| name != self.plan.stage.name).collect()
    }

    /// The job to run in place of a candidate's ordinary trial, if that is not fresh after all. This happens when
    /// the edited stage wrote just what it did under the present wording, since the later calls are then shared.
    fn replacement_for(&self, workspace: &Workspace, trial: &Trial) -> Result<Option<Job>, Error> {
        if trial.job.intervention.is_some() || trial.job.variant == self.present {
            return Ok(None);
        }
        let present =
            workspace.engine.look_up(Job { variant: self.present.clone(), ..trial.job.clone() }, None)?;
        let later = self.later_stages();
        for stage in &trial.stages {
            let is_shared = stage.key.is_some() && present.stages.iter().any(|other| other.key == stage.key);
            if is_shared && later.contains(&stage.id.name) {
                return Ok(Some(trial.job.clone().with_fresh(&later, CANDIDATE_ROLL)));
            }
        }
        Ok(None)
    }

    /// Runs trials and takes their scores. A trial that proves not to be fresh adds one to `replacements` instead.
    async fn run_trials(
        &mut self,
        lab: &Lab<'_>,
        trials: &[DueTrial],
        replacements: &mut Vec<DueTrial>,
        on_finding: OnFinding<'_, Self>,
    ) -> Result<(), ProbeError> {
        let jobs = trials.iter().map(|due| due.job.clone()).collect();
        lab.solve(jobs, |index, trial| {
            let due = &trials[index];
            if let Some(job) = self.replacement_for(lab.workspace, &trial)? {
                replacements.push(DueTrial { job, ..*due });
            } else if self.board.record(due, &trial) {
                on_finding(self);
            }
            Ok(())
        })
        .await
    }

    /// Stores the candidates with the number of their rivals, which their tests allow for from now on.
    fn save_entries(&mut self, workspace: &Workspace) -> Result<(), Error> {
        for entry in &self.entries {
            let candidate = &mut self.candidates[entry.candidate];
            candidate.rivals = candidate.rivals.max(self.entries.len());
        }
        workspace.save_candidates(self)
    }

    /// Counts one use of the set's held-out questions, if a winner is to go through them.
    fn save_held_out_opening(&mut self, workspace: &Workspace) -> Result<(), Error> {
        if let Some(winner) = self.winner()
            && !self.held_out().is_empty()
        {
            let store = workspace.store();
            store.open_held_out(&self.plan.set, self.present.id(), self.entries[winner].variant.id())?;
            self.held_out_openings = store.held_out_openings(&self.plan.set)?;
        }
        Ok(())
    }

    /// Lists in the results the trials that are just what an ordinary run of their wording would have made.
    fn save_unbiased_trials(&self, workspace: &Workspace) -> Result<(), Error> {
        // The questions that are left once a proposer has taken out failures would flatter a wording.
        if self.has_proposals() || self.board.errors() > 0 {
            return Ok(());
        }
        let mut jobs = Vec::new();
        for (entry, lane) in self.board.contest.lanes.iter().enumerate() {
            // So would a part of the questions, since the race chose where to stop.
            if lane.done == self.board.contest.questions {
                for question in 0..lane.done {
                    jobs.extend(self.jobs(RaceCell { question, entry: Some(entry) }));
                }
            }
        }
        jobs.retain(|job| job.intervention.is_none());
        let Some(run) = workspace.save_run(&jobs, &self.plan.set, self.plan.pick)? else { return Ok(()) };
        workspace.store().set_last_run(std::slice::from_ref(&self.plan.set))?;
        for job in jobs {
            workspace.store().save_trial_of_run(&workspace.engine.look_up(job, None)?, Some(run))?;
        }
        Ok(())
    }

    /// The jobs that are left if no candidate drops out. While there is no winner, the held-out questions are
    /// counted for the first `possible_winners` of the candidates that can still win.
    fn jobs_left(&self, possible_winners: usize) -> Vec<Job> {
        let mut cells = self.due_cells();
        if self.board.contest.verdict().is_none() {
            let lanes = self.board.contest.lanes.iter().enumerate();
            let can_win =
                lanes.filter(|(_, lane)| matches!(lane.state, LaneState::Racing | LaneState::Behind));
            for (rank, (entry, lane)) in can_win.enumerate() {
                let end =
                    if rank < possible_winners { self.questions.len() } else { self.board.contest.questions };
                cells.extend(self.board.open_cells(entry, lane.done..end));
            }
        }
        cells.into_iter().flat_map(|cell| self.jobs(cell)).collect()
    }

    fn count_calls(&self, calls: &mut CallCount<'_>, jobs: Vec<Job>) -> Result<(), Error> {
        calls.analyst_cap = self.plan.setup.judge_max_tokens.unwrap_or(analyst::MAX_TOKENS);
        for job in self.jobs_before.iter().cloned().chain(jobs) {
            calls.add_job(job, None, JudgeReuse::default())?;
        }
        Ok(())
    }
}

impl Probe for Race {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        lab.save(|workspace| self.save_entries(workspace))?;
        loop {
            lab.save(|workspace| self.save_held_out_opening(workspace))?;
            let round = DueTrial::all(self.due_cells(), |cell| self.jobs(cell));
            if round.is_empty() {
                return lab.save(|workspace| self.save_unbiased_trials(workspace));
            }
            let mut replacements = Vec::new();
            let ended = self.run_trials(lab, &round, &mut replacements, on_finding).await;
            // A replacement may be stored though another trial of its round is not.
            if let Ok(()) | Err(ProbeError::NotStored) = ended {
                self.run_trials(lab, &replacements, &mut Vec::new(), on_finding).await?;
            }
            ended?;
        }
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        forecast.note("That is for the whole race: losers drop out early, and a clear winner ends it.");
        forecast.note(self.power_words());
        self.count_calls(&mut forecast.likely, self.jobs_left(1))?;

        let Some(worst_case) = forecast.worst_case() else { return Ok(()) };
        let mut jobs = self.jobs_left(usize::MAX);
        let later = self.later_stages();
        if !later.is_empty() {
            // Any ordinary trial may prove not to be fresh, and need a replacement.
            let ordinary = jobs.iter().filter(|job| job.intervention.is_none());
            let replacements: Vec<Job> =
                ordinary.map(|job| job.clone().with_fresh(&later, CANDIDATE_ROLL)).collect();
            jobs.extend(replacements);
        }
        self.count_calls(worst_case, jobs)
    }
}
