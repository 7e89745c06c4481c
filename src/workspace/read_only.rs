//! Browsing a bundle without importing it. Nothing of the bundle reaches the user's store.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::transfer::bundle::Bundle;
use super::{OpenSet, SetSource, Workspace};
use crate::method::Setup;
use crate::trial::{Job, Results, Summary, Techniques};

/// A bundle whose trials can be read and exported, but not run or annotated.
pub struct ReadOnlyBundle {
    /// Reads the bundle's own store. No model is named in this workspace, so it makes no call.
    pub workspace: Workspace,
    pub results: Arc<Results>,
    /// The job of each trial, and so never empty. The first is the one to open with.
    pub jobs: Vec<Job>,
    /// The default set-up, whose judge marks the bundle's stories whatever judge the user has chosen.
    pub setup: Setup,
    /// The user's own set of these questions, to go on with once a model is to run.
    pub live_set: OpenSet,
    /// Keeps the folder that holds the store.
    _unpacked: Bundle,
}

impl Workspace {
    /// Opens the bundle in `file` for browsing, as the set that `source` names.
    pub(super) fn open_read_only(
        &self,
        file: &Path,
        source: SetSource,
        live_set: OpenSet,
    ) -> Result<OpenSet> {
        let unpacked = Bundle::open(file, self.client.clone())?;
        let name = format!("{}/{}", live_set.name, source.place.display());
        let results = Results { set: name.clone(), ..unpacked.sets[0].clone() };
        let mut trials = Vec::from_iter(&results.trials);
        trials.sort_by_key(|trial| Reverse(fitness_to_open_with(&results, trial)));
        let jobs: Vec<Job> = trials.into_iter().map(|trial| results.job(trial)).collect();
        let set = OpenSet { source, name, questions: results.questions.clone(), ..live_set.clone() };
        let bundle = ReadOnlyBundle {
            workspace: self.on_store(unpacked.store.connect_again()?, Arc::default()),
            results: Arc::new(results),
            setup: Setup::new(jobs[0].variant.solver.clone()),
            jobs,
            live_set,
            _unpacked: unpacked,
        };
        Ok(OpenSet { read_only: Some(Arc::new(bundle)), ..set })
    }
}

/// Ranks a trial by how well it shows what the explorer is for: it is of the paper's method, it is a failure with a
/// diagnosis, that has found the place, and its story is whole.
fn fitness_to_open_with(results: &Results, trial: &Summary) -> [bool; 6] {
    let variant = &results.variants[trial.variant].variant;
    let place = trial.diagnosis.as_ref().and_then(|diagnosis| diagnosis.place.as_ref());
    [
        variant.techniques.as_ref().is_some_and(Techniques::is_papers),
        place.is_some_and(|place| place.is_confirmed),
        place.is_some(),
        trial.diagnosis.is_some(),
        trial.is_sure_failure(),
        !trial.cut_off_early,
    ]
}
