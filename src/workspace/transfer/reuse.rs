//! Lets a bundle's calls stand for those of the receiver's own server of the same model.

use anyhow::Result;

use super::bundle::Bundle;
use crate::method::{Setup, judge};
use crate::model::{Bodies, ModelSpec};
use crate::trial::{Call, CallKey, Job, JudgeChoice, Variant};
use crate::workspace::store::Store;

/// Stores each call that was made to a model on the left of `same` also as one to the model on its right, marked
/// as reused. `bodies` are those of the receiver's servers. Returns how many were new.
pub fn reuse_calls(
    bundle: &Bundle,
    store: &Store,
    same: &[(ModelSpec, ModelSpec)],
    bodies: &Bodies,
) -> Result<usize> {
    let own = |model: &ModelSpec| {
        same.iter().find(|(theirs, _)| theirs == model).map_or(model, |(_, own)| own).clone()
    };
    let mut added = 0;
    let mut add = |key: CallKey, call: Call| {
        let Some(mut row) = bundle.store.call_row(key)?.filter(|row| row.model != call.model) else {
            return Ok(());
        };
        row.completion.adaptations.push(format!("the reply was imported from {}", row.model));
        row.model = call.model.clone();
        added += usize::from(row.messages == call.messages && store.add_call(call.key(), &row)?);
        anyhow::Ok(())
    };
    for summary in &bundle.results.trials {
        let Some(trial) = bundle.store.trial(bundle.results.job(summary), &[])? else { continue };
        let theirs = &trial.job.variant;
        let mut variant = Variant {
            narrator: theirs.narrator.as_ref().map(own),
            solver: own(&theirs.solver),
            ..Variant::clone(theirs)
        };
        variant.bodies = bodies.for_models(variant.models());
        variant.thinking_fields = bodies.thinking_for(variant.models(), variant.thinking);
        let job = Job { variant: variant.into(), ..trial.job.clone() };
        for (stage, key) in trial.stages.iter().filter_map(|stage| Some((stage, stage.key?))) {
            add(key, job.call(stage.id, stage.messages.clone()))?;
        }
        let Some(narrative) = trial.narrative() else { continue };
        for stored in bundle.store.judgements(narrative)? {
            let Some(model) = stored.judge.spec().map(|model| own(&model)) else { continue };
            let setup = Setup {
                judge: JudgeChoice::Model(model.clone()),
                bodies: bodies.clone(),
                ..Setup::new(model)
            };
            if let Some(Ok(call)) = setup.judge_of(&job.variant).map(|one| judge::call(&one, narrative)) {
                add(stored.call, call)?;
            }
        }
    }
    Ok(added)
}
