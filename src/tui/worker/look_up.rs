//! What the store has of the trials on screen.

use anyhow::Result;

use crate::method::Setup;
use crate::model::{ModelSpec, builtin};
use crate::trial::Job;
use crate::tui::state::Stored;
use crate::workspace::Workspace;

pub fn stored(workspace: &Workspace, jobs: Vec<Job>, before: Option<Job>, setup: &Setup) -> Result<Stored> {
    let trials = jobs.into_iter().map(|job| workspace.look_up(job, setup)).collect::<Result<Vec<_>, _>>()?;
    let Some(shown) = trials.first() else { return Ok(Stored::default()) };
    let download = shown.job.variant.models().find_map(|model| match model {
        ModelSpec::Builtin { model: id } => Some((model.short(), builtin::download_needed(id)?)),
        _ => None,
    });
    Ok(Stored { context: workspace.context(shown, before, setup)?, download, trials })
}
