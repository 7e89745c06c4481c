//! The one way in for both front ends: open, look up, estimate, run, edit and delete.

mod bookmark;
mod command;
mod donors;
mod editable;
mod explorer_state;
mod named_models;
mod places;
pub mod probe;
mod prompt_files;
mod read_only;
mod recording;
mod reports;
mod run;
mod set_source;
mod sets;
mod store;
mod stored_trials;
mod transfer;
mod trial_runs;

use std::sync::Arc;

pub use bookmark::Bookmark;
pub use donors::Donors;
pub use editable::Editable;
pub use prompt_files::version_name;
pub use recording::RECORDING;
#[cfg(test)]
pub use run::scripted;
pub use run::{
    Estimate, JudgeReuse, OnStatus, Priority, Spending, Stop, TrialUpdate, Unnamed, dollars_label,
    statuses_only,
};
pub use set_source::{OpenSet, SetSource};
pub use store::{Listing, Revision, Version};
pub use stored_trials::TrialContext;
pub use transfer::{Imported, ImportedVariant, SameModel, is_bundle};
pub use trial_runs::{RunSpec, SetRun};

use crate::config::{Home, Settings};
use crate::method::{LibraryError, SetupError};
use crate::model::{Client, SettingsError};
use crate::trial::Digest;
use crate::workspace::run::{Engine, NamedModels};
use crate::workspace::store::{Store, StoreError, Upgrade};

/// Why the workspace cannot do what was asked. Each message names the thing, the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Settings(anyhow::Error),
    #[error(transparent)]
    Questions(anyhow::Error),
    #[error(transparent)]
    Write(anyhow::Error),
    #[error(transparent)]
    ModelSettings(#[from] SettingsError),
    /// A model cannot be reached or priced.
    #[error("{0}")]
    Model(String),
    #[error(transparent)]
    Budget(#[from] run::BudgetError),
    #[error(transparent)]
    Unnamed(#[from] Unnamed),
    #[error(transparent)]
    Trace(#[from] probe::trace::Untraceable),
    #[error(transparent)]
    Diagnosis(#[from] probe::why::NoDiagnosis),
    #[error(transparent)]
    Race(#[from] probe::improve::Rejection),
    #[error(transparent)]
    Misspelt(#[from] crate::spelling::UnknownName),
    /// A name fits nothing that is stored.
    #[error("{0}")]
    Unknown(String),
    #[error("you have no questions of your own yet; add one in the explorer")]
    NoOwnQuestions,
    #[error("the store has no question of {0}; open its file, or import it again")]
    EmptySet(String),
    #[error("{file} has no results; run it with `sot run`, or name one of the sets {sets}")]
    FileNotRun { file: String, sets: String },
    #[error("several sheets of {file} have results; name one of the sets {sets}")]
    SeveralSheets { file: String, sets: String },
    #[error("nothing has been run yet; start with `sot run`")]
    NothingRun,
    #[error(
        "no command gives this variant with today's settings; restore the widths, max-tokens or server's body and thinking table that it ran with"
    )]
    NoCommand,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// How many calls may be in flight, if not as many as the settings say.
    pub concurrency: Option<usize>,
    /// In dollars.
    pub budget: Option<f64>,
}

/// What a command will do, which decides how much must work for it to start.
#[derive(Clone, Copy, Debug)]
pub enum Access {
    Run(Limits),
    /// Reads results. The store may be read-only.
    Report,
    /// Lists what is stored. The store may be read-only, and a mistake in the settings is passed over.
    List,
    /// Changes what is stored, with no call. A mistake in the settings is passed over.
    Edit,
}

pub struct Workspace {
    pub home: Home,
    pub settings: Settings,
    pub client: Arc<Client>,
    engine: Arc<Engine>,
    named: Arc<NamedModels>,
}

impl Workspace {
    /// Opens the store, and brings its format and scores up to date. `note` gets what the user should know of that.
    pub fn open(home: Home, access: Access, note: impl Fn(&str)) -> Result<Self, Error> {
        let loaded = Settings::load(&home).and_then(|settings| Ok((settings.client(&home)?, settings)));
        let has_settings = loaded.is_ok();
        let (client, settings) = match loaded {
            Ok(loaded) => loaded,
            Err(_) if matches!(access, Access::List | Access::Edit) => {
                (Settings::default().client(&home).map_err(Error::Settings)?, Settings::default())
            }
            Err(error) => return Err(Error::Settings(error)),
        };
        let client = Arc::new(client);
        for warning in &settings.warnings {
            note(warning);
        }
        let (store, upgrade) = match access {
            Access::Report | Access::List => Store::open_for_reading(&home.store(), &client.bodies())?,
            Access::Run(_) | Access::Edit => Store::open(&home.store(), &client.bodies())?,
        };
        if let Some(upgrade) = &upgrade {
            client.scrub_adaptations();
            note_upgrade(upgrade, &client, &note);
        }
        let limits = if let Access::Run(limits) = access { limits } else { Limits::default() };
        let concurrency = limits.concurrency.unwrap_or(settings.concurrency);
        let named = Arc::<NamedModels>::default();
        let engine = Engine::new(store, client.clone(), named.clone(), concurrency, limits.budget);
        let outdated = engine.store.outdated_trials()?;
        if !outdated.is_empty() {
            let count = outdated.len();
            note(&format!("this release scores trials differently; scoring the stored ones again ({count})"));
            engine.rescore(&outdated)?;
        }
        let workspace = Self { home, settings, client, engine, named };
        if upgrade.is_some() && has_settings {
            workspace.note_urls_of_old_calls()?;
        }
        if matches!(access, Access::Run(_)) {
            workspace.name_earlier_models()?;
            workspace.name_models_of_settings();
        }
        Ok(workspace)
    }

    /// Returns the same workspace on a connection of its own, so that its reads never wait behind a write.
    pub fn reader(&self) -> Result<Self, Error> {
        Ok(self.on_store(self.store().connect_again()?, self.named.clone()))
    }

    /// Makes a workspace with the same settings that reads `store`, and may call the `named` models.
    fn on_store(&self, store: Store, named: Arc<NamedModels>) -> Self {
        let engine = Engine::new(store, self.client.clone(), named.clone(), 1, None);
        Self {
            home: self.home.clone(),
            settings: self.settings.clone(),
            client: self.client.clone(),
            engine,
            named,
        }
    }

    /// Private, so that no front end can reach the store past the workspace.
    fn store(&self) -> &Store {
        &self.engine.store
    }

    /// Returns a warning of the damaged rows that reads have passed over since the last such warning.
    pub fn damage_warning(&self) -> Option<String> {
        damage_warning(&self.store().take_damaged())
    }

    /// Deletes a variant, but for the calls that other variants use or that an unfinished run will use. Returns the
    /// number of calls deleted.
    pub fn delete_variant(&self, id: Digest) -> Result<usize, Error> {
        let needed = self.engine.needed_by(self.store().open_jobs_beside(id)?)?;
        Ok(self.store().delete_variant(id, &needed)?)
    }
}

fn note_upgrade(upgrade: &Upgrade, client: &Client, note: impl Fn(&str)) {
    note(&format!("the store has a new format; the old file is kept as {}", upgrade.copy.display()));
    if !client.bodies().secrets().is_empty() {
        note("the old file may hold secrets of your servers' settings; delete it once you trust the new one");
    }
    if upgrade.damaged_rows > 0 {
        note(&format!("damaged rows, which no report will show: {}", upgrade.damaged_rows));
    }
}

/// Words a warning that names the first ten damaged `rows`, if there are any.
pub fn damage_warning(rows: &[String]) -> Option<String> {
    let named = match rows.len() {
        0 => return None,
        1..=10 => rows.join(", "),
        count => format!("{} and {} more", rows[..10].join(", "), count - 10),
    };
    Some(format!(
        "the store cannot read {named}; the rest is in use, and running a trial again mends its rows"
    ))
}
