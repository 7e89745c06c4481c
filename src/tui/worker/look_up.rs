//! What the store knows of the trials on screen.

use std::sync::Arc;

use anyhow::Result;

use crate::model::{ModelSpec, builtin};
use crate::run::Engine;
use crate::trial::{Job, Judge, Setup, TrialId};
use crate::tui::state::Known;

pub fn known(engine: &Arc<Engine>, jobs: Vec<Job>, before: Option<TrialId>, setup: &Setup) -> Result<Known> {
    let mut known = Known::default();
    if let Some(shown) = jobs.first() {
        let judge = setup.judge_of(&shown.variant).as_ref().map(Judge::name);
        known.earlier = match before.map(|id| engine.store.trial(id, judge.as_deref())).transpose()? {
            Some(Some(trial)) => Some(trial),
            _ => engine.store.latest_trial(shown, judge.as_deref())?,
        };
        known.interventions = engine.store.interventions(shown)?;
        known.note = engine.store.note(shown.id())?;
        known.download = shown.variant.models().find_map(|model| match model {
            ModelSpec::Builtin { model: id } => Some((model.short(), builtin::download_needed(id)?)),
            _ => None,
        });
    }
    for job in jobs {
        let judge = setup.judge_of(&job.variant);
        known.trials.push(engine.look_up(job, judge.as_ref())?);
    }
    Ok(known)
}
