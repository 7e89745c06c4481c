//! Which models the user has named: by a flag, in the settings, in the model menu, or for an earlier run.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::transferring::MERGED;
use super::{Error, Workspace};
use crate::config::Settings;
use crate::model::{ModelSpec, Models};
use crate::trial::{Digest, IMPORTED, JudgeChoice, Results, identity};
use crate::workspace::store::Named;
use crate::workspace::transfer::bundle::Bundle;

/// What the bundles that a store has taken in can have brought.
#[derive(Default)]
struct Received {
    /// The questions of the sets that they went into.
    questions: HashSet<Digest>,
    models: BTreeSet<ModelSpec>,
    /// Some bundle's file is gone or has changed, so it may have had any model.
    has_unknown_models: bool,
}

impl Received {
    fn may_have_brought(&self, model: &ModelSpec, question: Digest) -> bool {
        self.questions.contains(&question) && (self.has_unknown_models || self.models.contains(model))
    }
}

impl Workspace {
    /// Lets `models` be called, with the request fields that the settings give them. They are kept for later
    /// commands once a run starts, so a dry run names none for good.
    pub fn name_models(&self, models: impl IntoIterator<Item = ModelSpec>) {
        let (bodies, mut named) = (self.client.bodies(), Named::default());
        for model in models {
            named.add(&model, bodies.of(&model), None);
            let table = bodies.as_written(&model).and_then(|own| own.thinking.as_ref());
            for &level in table.into_iter().flat_map(BTreeMap::keys) {
                named.add(&model, bodies.of(&model), bodies.thinking_of(&model, level));
            }
        }
        self.named.add(named);
    }

    pub fn is_named(&self, model: &ModelSpec) -> bool {
        self.named.has(model)
    }

    /// Keeps the models that have been named for later commands.
    pub fn keep_named_models(&self) -> Result<(), Error> {
        self.note_urls_of_old_calls()?;
        Ok(self.store().add_named_models(self.named.all())?)
    }

    /// Takes the URLs of today's settings as those of the calls that an older format stored without one.
    pub(super) fn note_urls_of_old_calls(&self) -> Result<(), Error> {
        for model in self.store().models_awaiting_a_url()? {
            if let Some(url) = self.client.endpoint(&model).and_then(|endpoint| endpoint.url()) {
                self.store().note_awaited_url(&model, &url)?;
            }
        }
        Ok(())
    }

    /// Writes the two roles to the settings. A model that was taken over from an imported variant is left out, since
    /// the settings would name it.
    pub fn save_models(&self, narrator: &ModelSpec, solver: &ModelSpec) -> anyhow::Result<()> {
        let save = |key, model: Option<&ModelSpec>| {
            Settings::remember(&self.home, key, model.map(ToString::to_string).as_deref())
        };
        if !self.is_named(solver) {
            return save("narrator", Some(narrator));
        }
        if !self.is_named(narrator) {
            return save("solver", Some(solver));
        }
        save("narrator", (narrator != solver).then_some(narrator))?;
        save("solver", None)?;
        save("model", Some(solver))
    }

    /// Names the models of earlier runs.
    pub(super) fn name_earlier_models(&self) -> Result<(), Error> {
        let earlier = match self.store().named_models()? {
            Some(kept) => kept,
            None => {
                let own = self.models_of_own_runs()?;
                if !own.models.is_empty() {
                    // This only saves finding them again, so a dry run works on a store that cannot be written.
                    let _ = self.store().add_named_models(own.clone());
                }
                own
            }
        };
        self.name_models(earlier.models.clone());
        self.named.add(earlier);
        Ok(())
    }

    pub(super) fn name_models_of_settings(&self) {
        let settings = &self.settings;
        let roles = [&settings.model, &settings.narrator, &settings.solver, &settings.analyst];
        self.name_models(roles.into_iter().flatten().cloned());
        if let JudgeChoice::Model(judge) = &settings.judge {
            self.name_models([judge.clone()]);
        }
    }

    /// For a store that has no list of named models: those that cannot have come from a file.
    fn models_of_own_runs(&self) -> Result<Named, Error> {
        let (store, received) = (self.store(), self.received()?);
        let mut own = Named { models: BTreeSet::from_iter(store.judges_called_here()?), ..Named::default() };
        let run_here = store.variants_run_here()?;
        for set in store.sets()? {
            let results = store.results(&set.name)?;
            let stems = Vec::from_iter(results.questions.iter().map(|question| identity::stem(question)));
            for trial in &results.trials {
                let variant = &results.variants[trial.variant].variant;
                if variant.origin.is_some() {
                    continue;
                }
                let is_own = |model: &ModelSpec| !received.may_have_brought(model, stems[trial.question]);
                let was_run_here = run_here.contains(&results.variants[trial.variant].id);
                for model in variant.models().filter(|model| was_run_here || is_own(model)) {
                    own.add(model, variant.bodies.of(model), variant.thinking_fields.get(model).cloned());
                }
                if let Some(cut_by) = &variant.judge
                    && (was_run_here || is_own(&cut_by.model))
                {
                    own.add(&cut_by.model, cut_by.body.clone(), None);
                }
                // A bundle can add a judgement to a variant that was run here.
                if let Some(judge) = trial.judged.as_ref().and_then(|judged| judged.judge.spec())
                    && is_own(&judge)
                {
                    own.models.insert(judge);
                }
            }
        }
        Ok(own)
    }

    fn received(&self) -> Result<Received, Error> {
        let (store, mut received) = (self.store(), Received::default());
        let mut sets = BTreeSet::new();
        for key in store.remembered_keys(MERGED)? {
            sets.extend(store.recall::<String>(&key)?);
            match self.merged_results(&key) {
                Some(results) => received.models.extend(models_of(&results)),
                None => received.has_unknown_models = true,
            }
        }
        for set in store.sets()? {
            if !set.source.starts_with(&format!("{IMPORTED}:")) || sets.contains(&set.name) {
                continue;
            }
            // Unless it was made for another tool's results, it is from an import that did not get to its end.
            let variants = store.results(&set.name)?.variants;
            if variants.iter().all(|named| named.variant.method.name != IMPORTED) {
                received.has_unknown_models = true;
                sets.insert(set.name);
            }
        }
        for set in sets {
            received.questions.extend(store.stems(&set)?);
        }
        Ok(received)
    }

    /// The results of the bundle that `key` marks as merged, if its file is still as it was.
    fn merged_results(&self, key: &str) -> Option<Results> {
        let (path_and_size, _date) = key.strip_prefix(MERGED)?.rsplit_once(" Some(")?;
        let path = Path::new(path_and_size.rsplit_once(' ')?.0);
        if super::transferring::merged_key(path).ok()? != key {
            return None;
        }
        Some(Bundle::open(path, self.client.clone()).ok()?.results)
    }
}

fn models_of(results: &Results) -> BTreeSet<ModelSpec> {
    let mut models = BTreeSet::from_iter(results.judges().into_iter().filter_map(|judge| judge.spec()));
    for named in &results.variants {
        models.extend(named.variant.models().cloned());
        models.extend(named.variant.judge.as_ref().map(|judge| judge.model.clone()));
    }
    models
}
