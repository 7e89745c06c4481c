//! Whether a bundle's store still has every row that it was written with.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::analysis::counted;
use crate::answer;
use crate::trial::{CallKey, Note, Results, StageState, Summary, Trial};
use crate::workspace::store::Store;

/// How much a bundle holds. A trial's findings and calls count again for each trial that shares them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Contents {
    questions: usize,
    trials: usize,
    interventions: usize,
    calls: usize,
    judgements: usize,
    labels: usize,
    traces: usize,
    opinions: usize,
    notes: usize,
    corrections: usize,
    donors: usize,
    /// Each question of each run.
    asked: usize,
}

impl Contents {
    fn by_noun(&self) -> [(&'static str, usize); 12] {
        [
            ("question", self.questions),
            ("trial", self.trials),
            ("intervention", self.interventions),
            ("judgement", self.judgements),
            ("trace", self.traces),
            ("opinion", self.opinions),
            ("call", self.calls),
            ("labelled narrative", self.labels),
            ("note", self.notes),
            ("correction", self.corrections),
            ("donor question", self.donors),
            ("asked question", self.asked),
        ]
    }
}

/// What a walk through a bundle's store has found.
#[derive(Default)]
pub struct Inventory {
    pub contents: Contents,
    /// Calls that a row names and the store lacks, where the sender's store cannot have lacked them too.
    lost_calls: usize,
}

impl Inventory {
    /// Take it before the trials are scored again, which rewrites their rows.
    pub fn take(store: &Store, results: &Results) -> Result<Self> {
        let mut inventory = Self::default();
        inventory.contents.questions = results.questions.len();
        inventory.contents.asked = results.runs.iter().map(|run| run.questions.len()).sum();
        for summary in &results.trials {
            inventory.add_summary(store, results, summary)?;
        }
        Ok(inventory)
    }

    /// Compares it with what the manifest lists.
    pub fn check_against(&self, listed: &Contents) -> Result<()> {
        for ((noun, listed), (_, found)) in listed.by_noun().into_iter().zip(self.contents.by_noun()) {
            require(noun, listed, found)?;
        }
        Ok(())
    }

    /// For a manifest that lists no contents, the rows must agree with each other and with its `commands`.
    pub fn check_references<'a>(
        &self,
        store: &Store,
        results: &Results,
        commands: impl Iterator<Item = &'a String>,
    ) -> Result<()> {
        require("question", store.stems(&results.set)?.len(), results.questions.len())?;
        // A trial that the results do not list has lost its question.
        let stored_trials: usize = store.variants()?.iter().map(|listing| listing.trials as usize).sum();
        ensure!(
            stored_trials <= results.trials.len(),
            "it is damaged, and lacks the question of some trials; have it exported again"
        );
        require("call", self.contents.calls + self.lost_calls, self.contents.calls)?;

        let promised: usize = commands.map(|command| questions_run_by(command, results)).sum();
        let can_run = |trial: &&Summary| results.variants[trial.variant].variant.origin.is_none();
        let asked: HashSet<_> =
            results.trials.iter().filter(can_run).map(|trial| (trial.variant, trial.question)).collect();
        require("trial", promised, asked.len())
    }

    fn add_summary(&mut self, store: &Store, results: &Results, summary: &Summary) -> Result<()> {
        let job = results.job(summary);
        let Some(trial) = store.trial(job.clone(), &[])? else { return Ok(()) };
        self.contents.trials += 1;
        self.contents.donors += usize::from(store.donor(&job)?.is_some());
        self.add_trial(store, &trial)?;
        // A trial's tokens are summed as it is exported, so a call that the sender lacked is in neither sum.
        if trial.expense().0 != summary.usage {
            self.lost_calls += trial.stages.iter().filter(|stage| stage.state == StageState::Missing).count();
        }
        for opinion in &summary.opinions {
            self.contents.opinions += 1;
            self.add_call(store, opinion.call)?;
        }
        for (child, _) in store.interventions(&job)? {
            if let Some(child) = store.trial(child, &[])? {
                self.contents.interventions += 1;
                self.add_trial(store, &child)?;
            }
        }
        Ok(())
    }

    fn add_trial(&mut self, store: &Store, trial: &Trial) -> Result<()> {
        let is_stored_call = |state: &StageState| matches!(state, StageState::Done { .. });
        self.contents.calls += trial.stages.iter().filter(|stage| is_stored_call(&stage.state)).count();
        let mut note = store.note(trial)?;
        self.contents.corrections += usize::from(note.correction.take().is_some());
        self.contents.notes += usize::from(note != Note::default());
        self.add_trace(store, trial)?;
        let Some(narrative) = trial.narrative() else { return Ok(()) };
        self.contents.labels += store.reviews(narrative)?.len();
        for judgement in store.judgements(narrative)? {
            self.contents.judgements += 1;
            self.add_call(store, judgement.call)?;
        }
        Ok(())
    }

    fn add_trace(&mut self, store: &Store, trial: &Trial) -> Result<()> {
        let Some(trace) = store.trace(trial)? else { return Ok(()) };
        self.contents.traces += 1;
        let answer_at_once = answer::at_once_line(&trial.question);
        let (mut absent, mut whole_solves) = (0_usize, 0);
        for &key in &trace.calls {
            let Some(call) = store.call_row(key)? else {
                absent += 1;
                continue;
            };
            self.contents.calls += 1;
            whole_solves +=
                usize::from(!call.messages.iter().any(|one| one.content.contains(&answer_at_once)));
        }
        // A store of format 2 lost a trace's whole solve when a variant that had made the same call was deleted.
        let absent_solves = trace.solves_made().saturating_sub(whole_solves);
        self.lost_calls += absent.saturating_sub(absent_solves);
        Ok(())
    }

    fn add_call(&mut self, store: &Store, key: CallKey) -> Result<()> {
        match store.call_row(key)? {
            Some(_) => self.contents.calls += 1,
            None => self.lost_calls += 1,
        }
        Ok(())
    }
}

fn require(noun: &str, expected: usize, found: usize) -> Result<()> {
    ensure!(
        found >= expected,
        "it is damaged, and lacks {}; have it exported again",
        counted(expected - found, noun)
    );
    Ok(())
}

/// A manifest's command runs the questions that its `--id` names, or else all.
fn questions_run_by(command: &str, results: &Results) -> usize {
    let words = shlex::split(command).unwrap_or_default();
    let Some(ids) = words.iter().find_map(|word| word.strip_prefix("--id=")) else {
        return results.questions.len();
    };
    let ids: HashSet<&str> = ids.split(',').collect();
    results.questions.iter().filter(|question| ids.contains(question.id.as_str())).count()
}
