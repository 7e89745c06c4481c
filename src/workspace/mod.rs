//! The one way in for both front ends: open, look up, estimate, run, edit and delete.

mod files;
mod look_up;
mod runs;
mod sets;

use std::sync::Arc;

pub use files::version_name;
pub use look_up::TrialContext;
pub use runs::{Run, RunKind};
pub use sets::{OpenSet, SetSource};

use crate::config::{Home, Settings};
use crate::method::{LibraryError, SetupError};
use crate::model::Client;
use crate::run::Engine;
use crate::store::{Store, StoreError};
use crate::trial::Digest;

/// Each message names the thing, the cause and the next step.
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
    /// A model cannot be reached, priced or made to think as asked.
    #[error("{0}")]
    Model(String),
    /// A name fits nothing that is stored.
    #[error("{0}")]
    Unknown(String),
    #[error("nothing has been run yet; start with `sot run`")]
    NothingRun,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// `None` takes the settings'.
    pub concurrency: Option<usize>,
    pub budget: Option<f64>,
}

pub struct Workspace {
    pub home: Home,
    pub settings: Settings,
    pub client: Arc<Client>,
    engine: Arc<Engine>,
}

impl Workspace {
    /// Opens the store, with its format and scores up to date. `tell` gets a note on each thing that this took.
    pub fn open(home: Home, limits: Limits, tell: impl Fn(&str)) -> Result<Self, Error> {
        let settings = Settings::load(&home).map_err(Error::Settings)?;
        Self::with_settings(home, settings, limits, tell)
    }

    /// For a command that calls no model, and so works though the settings have a mistake.
    pub fn open_for_reading(home: Home, tell: impl Fn(&str)) -> Result<Self, Error> {
        let settings = Settings::load(&home).ok().filter(|settings| settings.client(&home).is_ok());
        Self::with_settings(home, settings.unwrap_or_default(), Limits::default(), tell)
    }

    fn with_settings(
        home: Home,
        settings: Settings,
        limits: Limits,
        tell: impl Fn(&str),
    ) -> Result<Self, Error> {
        let client = Arc::new(settings.client(&home).map_err(Error::Settings)?);
        let (store, upgrade) = Store::open(&home.store(), &client.bodies())?;
        if let Some(upgrade) = upgrade {
            tell(&format!("the store has a new format; the old file is kept as {}", upgrade.copy.display()));
            if upgrade.damaged_rows > 0 {
                tell(&format!("damaged rows, which no report will show: {}", upgrade.damaged_rows));
            }
        }
        let concurrency = limits.concurrency.unwrap_or(settings.concurrency);
        let engine = Engine::new(store, client.clone(), concurrency, limits.budget);
        let outdated = engine.store.outdated_trials()?;
        if !outdated.is_empty() {
            tell(&format!(
                "this release reads answers differently; scoring stored trials again ({})",
                outdated.len()
            ));
            engine.rescore(&outdated)?;
        }
        Ok(Self { home, settings, client, engine })
    }

    /// The same workspace on a connection of its own, so that its reads never wait behind a write.
    pub fn reader(&self) -> Result<Self, Error> {
        let engine = Engine::new(self.store().connect_again()?, self.client.clone(), 1, None);
        Ok(Self {
            home: self.home.clone(),
            settings: self.settings.clone(),
            client: self.client.clone(),
            engine,
        })
    }

    /// For results, notes and what a front end remembers.
    pub fn store(&self) -> &Store {
        &self.engine.store
    }

    /// Keeps the calls that other variants use, or will in a run that has not ended. Returns the number deleted.
    pub fn delete_variant(&self, id: Digest) -> Result<usize, Error> {
        let needed = self.engine.needed_by(self.store().open_jobs_beside(id)?)?;
        Ok(self.store().delete_variant(id, &needed)?)
    }
}
