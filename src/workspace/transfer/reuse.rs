//! Lets a bundle's calls stand for those of the receiver's own server of the same model.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::bundle::Bundle;
use crate::method::{Setup, judge};
use crate::model::{Bodies, ModelSpec};
use crate::trial::{Call, CallKey, Job, Judge, JudgeChoice, JudgePrompt, Results, Variant, identity};
use crate::workspace::store::{Store, StoredJudgement};

/// Begins the adaptation that marks a reply as reused for another server.
pub const IMPORTED_FROM: &str = "the reply was imported from ";

/// The user's word that a model of their own is the same as one of a bundle's.
#[derive(Clone)]
pub struct SameModel {
    /// The bundle's model, which may be left out if the bundle has only one.
    pub theirs: Option<ModelSpec>,
    pub own: ModelSpec,
}

/// The user's own model, by the bundle's model that it stands for.
type OwnModels = BTreeMap<ModelSpec, ModelSpec>;

/// Checks `same_models` against the models of a bundle's `sets`, and fills in those that were left out.
pub fn own_models(sets: &[Results], same_models: &[SameModel]) -> Result<OwnModels> {
    let mut known: BTreeSet<ModelSpec> =
        sets.iter().flat_map(|set| &set.variants).flat_map(|named| named.variant.models()).cloned().collect();
    let only_model = if known.len() == 1 { known.first().cloned() } else { None };
    known.extend(sets.iter().flat_map(Results::judges).filter_map(|judge| judge.spec()));

    let mut own_models = OwnModels::new();
    for SameModel { theirs, own } in same_models {
        match theirs.as_ref().or(only_model.as_ref()) {
            Some(theirs) if known.contains(theirs) => {
                own_models.entry(theirs.clone()).or_insert_with(|| own.clone());
            }
            _ => {
                let names: Vec<String> = known.iter().map(ToString::to_string).collect();
                bail!(
                    "--reuse-for: say which model is yours, as THEIRS={own}; the bundle has {}",
                    names.join(", ")
                );
            }
        }
    }
    Ok(own_models)
}

/// Stores each of the bundle's calls to a model in `own_models` also as a call to the user's own, marked as reused.
/// `bodies` are those of the user's servers. Returns how many calls were new.
pub fn reuse_calls(bundle: &Bundle, store: &Store, own_models: &OwnModels, bodies: &Bodies) -> Result<usize> {
    let own = |model: &ModelSpec| own_models.get(model).unwrap_or(model).clone();
    let mut added = 0;
    for job in bundle.sets.iter().flat_map(|set| set.trials.iter().map(|summary| set.job(summary))) {
        let Some(trial) = bundle.store.trial(job, &[])? else { continue };
        let mut variant = Variant::clone(&trial.job.variant);
        variant.solver = own(&variant.solver);
        variant.narrator = variant.narrator.as_ref().map(own);
        variant.bodies = bodies.for_models(variant.models());
        variant.thinking_fields = bodies.thinking_for(variant.models(), variant.thinking);
        let job = Job { variant: variant.into(), ..trial.job.clone() };
        for stage in &trial.stages {
            if let Some(key) = stage.key {
                added +=
                    usize::from(reuse_call(bundle, store, key, &job.call(stage.id, stage.messages.clone()))?);
            }
        }
        let Some(narrative) = trial.narrative() else { continue };
        for stored in bundle.store.judgements(narrative)? {
            let Some(model) = stored.judge.spec().as_ref().map(own) else { continue };
            let judge = JudgeChoice::Model(model.clone());
            let setup = Setup { judge, bodies: bodies.clone(), ..Setup::new(model) };
            let Some(judge) = setup.judge_of(&job.variant) else { continue };
            if stored.judge.prompt() == JudgePrompt::SentenceQuestions {
                added += usize::from(reuse_sentence_judgement(bundle, store, narrative, stored, &judge)?);
            } else if let Ok(call) = judge::call(&judge, narrative) {
                added += usize::from(reuse_call(bundle, store, stored.call, &call)?);
            }
        }
    }
    Ok(added)
}

/// Stores a judgement that the bundle's judge made sentence by sentence as one by `own`. Returns whether it was new.
fn reuse_sentence_judgement(
    bundle: &Bundle,
    store: &Store,
    narrative: &str,
    theirs: StoredJudgement,
    own: &Judge,
) -> Result<bool> {
    let Some(own) = own.by_sentence().filter(|own| own.techniques == theirs.techniques) else {
        return Ok(false);
    };
    let call = judge::by_sentence::story_call(&own, narrative);
    let is_new = reuse_call(bundle, store, theirs.call, &call)?;
    if let Some(row) = store.call_row(call.key())? {
        let reused = StoredJudgement { judge: own.name(), call: call.key(), ..theirs };
        store.add_judgement(identity::text(narrative), &reused, &row.completion)?;
    }
    Ok(is_new)
}

/// Stores the reply of the bundle's call `key` as the reply to `own_call`, if that sends the same messages to another
/// model. Returns whether a call was added.
fn reuse_call(bundle: &Bundle, store: &Store, key: CallKey, own_call: &Call) -> Result<bool> {
    let Some(mut row) = bundle.store.call_row(key)? else { return Ok(false) };
    if row.model == own_call.model || row.messages != own_call.messages {
        return Ok(false);
    }
    row.completion.adaptations.push(format!("{IMPORTED_FROM}{}", row.model));
    row.model = own_call.model.clone();
    Ok(store.add_call(own_call.key(), &row, None)?)
}
