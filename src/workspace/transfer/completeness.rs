//! Checks that a bundle's store has every row that it was written with, and that each can be read.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use super::copy::with_interventions;
use crate::analysis::counted;
use crate::answer;
use crate::trial::{Results, StageState, Summary, Trial, identity};
use crate::workspace::store::{Store, StoreError};

/// Reads each trial and finding that an import would, so that the store notes any damage.
pub fn read_trials(store: &Store, results: &Results) -> Result<(), StoreError> {
    for summary in &results.trials {
        if let Some(plain) = store.plain_trial(summary.id, &results.questions[summary.question])? {
            if let Some(narrative) = plain.narrative {
                store.judgements_by_digest(narrative)?;
            }
            continue;
        }
        for trial in with_interventions(store, results.job(summary))? {
            let narrative = trial.narrative().unwrap_or("");
            store.note(&trial)?;
            store.trace(&trial)?;
            store.diagnosis(&trial)?;
            store.judgements(narrative)?;
            store.reviews(narrative)?;
        }
    }
    Ok(())
}

/// Checks the store against the counts that its manifest lists as `contents`.
pub fn check_counts(store: &Store, sets: &[Results], listed: &Map<String, Value>) -> Result<()> {
    for found in store.row_counts()? {
        let expected = listed.get(found.field).and_then(Value::as_u64).unwrap_or(0);
        check_none_lacking(found.noun, expected.saturating_sub(found.count.into()) as usize)?;
    }
    // A trial whose id no longer fits its variant and its question cannot be loaded.
    let mut fitting = HashSet::new();
    for results in sets {
        let variants: Vec<_> = results.variants.iter().map(|named| named.variant.id()).collect();
        let fits =
            |trial: &&Summary| identity::trial(&results.job(trial), variants[trial.variant]) == trial.id;
        fitting.extend(results.trials.iter().filter(fits).map(|trial| trial.id));
    }
    let expected = listed.get("trials").and_then(Value::as_u64).unwrap_or(0) as usize;
    check_none_lacking("trial", expected.saturating_sub(fitting.len()))
}

/// Checks that the rows agree with each other and with the manifest's `commands`, for a manifest without counts.
/// The trials must not have been scored again, which rewrites their rows.
pub fn check_references<'a>(
    store: &Store,
    results: &Results,
    commands: impl Iterator<Item = &'a String>,
) -> Result<()> {
    check_none_lacking("question", store.stems(&results.set)?.len().saturating_sub(results.questions.len()))?;
    // A trial that the results do not list has lost its question.
    let stored_trials: usize = store.variants()?.iter().map(|listing| listing.trials as usize).sum();
    ensure!(
        stored_trials <= results.trials.len(),
        "it is damaged, and lacks the question of some trials; have it exported again"
    );
    let mut lost = 0;
    for summary in &results.trials {
        lost += lost_calls(store, results, summary)?;
    }
    check_none_lacking("call", lost)?;

    let promised: usize = commands.map(|command| questions_run_by(command, results)).sum();
    let can_run = |trial: &&Summary| results.variants[trial.variant].variant.origin.is_none();
    let asked: HashSet<_> =
        results.trials.iter().filter(can_run).map(|trial| (trial.variant, trial.question)).collect();
    check_none_lacking("trial", promised.saturating_sub(asked.len()))
}

/// Counts the calls that a trial or its findings name and the store lacks, where the sender's store had them.
fn lost_calls(store: &Store, results: &Results, summary: &Summary) -> Result<usize> {
    let mut lost = 0;
    let mut needed = Vec::from_iter(summary.opinions.iter().map(|opinion| opinion.call));
    for trial in with_interventions(store, results.job(summary))? {
        // A trial's tokens are summed as it is exported, so a call that the sender lacked is in neither sum.
        if trial.id == summary.id && trial.expense().0 != summary.usage {
            lost += trial.stages.iter().filter(|stage| stage.state == StageState::Missing).count();
        }
        lost += lost_calls_of_trace(store, &trial)?;
        if let Some(narrative) = trial.narrative() {
            needed.extend(store.judgements(narrative)?.iter().map(|judgement| judgement.call));
        }
    }
    for key in needed {
        lost += usize::from(store.call_row(key)?.is_none());
    }
    Ok(lost)
}

fn lost_calls_of_trace(store: &Store, trial: &Trial) -> Result<usize> {
    let Some(trace) = store.trace(trial)? else { return Ok(0) };
    let answer_at_once = answer::at_once_line(&trial.question);
    let (mut absent, mut whole_solves) = (0_usize, 0);
    for &key in &trace.calls {
        match store.call_row(key)? {
            None => absent += 1,
            Some(call) if call.messages.iter().any(|message| message.content.contains(&answer_at_once)) => {}
            Some(_) => whole_solves += 1,
        }
    }
    // A store of format 2 lost a trace's whole solve when a variant that had made the same call was deleted.
    let absent_solves = trace.solves_made().saturating_sub(whole_solves);
    Ok(absent.saturating_sub(absent_solves))
}

fn check_none_lacking(noun: &str, lacking: usize) -> Result<()> {
    ensure!(lacking == 0, "it is damaged, and lacks {}; have it exported again", counted(lacking, noun));
    Ok(())
}

/// Counts the questions that a manifest's command runs: those that its `--id` names, or else all.
fn questions_run_by(command: &str, results: &Results) -> usize {
    let words = shlex::split(command).unwrap_or_default();
    let Some(ids) = words.iter().find_map(|word| word.strip_prefix("--id=")) else {
        return results.questions.len();
    };
    let ids: HashSet<&str> = ids.split(',').collect();
    results.questions.iter().filter(|question| ids.contains(question.id.as_str())).count()
}
