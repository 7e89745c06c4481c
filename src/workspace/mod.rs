//! The one way in for both front ends: open, look up, estimate, run, edit and delete.

mod command;
mod donors;
mod files;
mod look_up;
mod memory;
mod naming;
mod notes;
pub mod probe;
mod read_only;
mod recording;
mod reports;
pub mod run;
mod sets;
pub mod store;
pub mod transfer;
mod trial_runs;

use std::sync::Arc;

pub use donors::Donors;
pub use files::version_name;
pub use look_up::TrialContext;
pub use recording::RECORDING;
pub use run::{
    Estimate, JudgeReuse, OnStatus, Priority, Spending, Stop, TrialUpdate, Unnamed, dollars_label,
    statuses_only,
};
pub use sets::{OpenSet, SetSource};
pub use store::{Listing, Version};
pub use transfer::{ImportedVariant, SameModel, is_bundle};
pub use trial_runs::RunSpec;

use crate::config::{Home, Settings};
use crate::method::{LibraryError, SetupError};
use crate::model::{Client, SettingsError};
use crate::trial::Digest;
use crate::workspace::run::{Engine, NamedModels};
use crate::workspace::store::{Store, StoreError};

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
    Race(#[from] probe::improve::Rejection),
    /// A name fits nothing that is stored.
    #[error("{0}")]
    Unknown(String),
    #[error("nothing has been run yet; start with `sot run`")]
    NothingRun,
    #[error(
        "no command gives this variant with today's settings; restore the widths, max-tokens or server's body and thinking table that it ran with"
    )]
    NoCommand,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// `None` takes the settings'.
    pub concurrency: Option<usize>,
    pub budget: Option<f64>,
}

/// What a command will do, which decides how much must work for it to start.
#[derive(Clone, Copy, Debug)]
pub enum Access {
    Run(Limits),
    /// The store may be read-only.
    Report,
    /// Likewise, and a mistake in the settings is passed over.
    List,
    /// Also for naming and hiding. A mistake in the settings is passed over.
    Delete,
}

pub struct Workspace {
    pub home: Home,
    pub settings: Settings,
    pub client: Arc<Client>,
    engine: Arc<Engine>,
    named: Arc<NamedModels>,
}

impl Workspace {
    /// Opens the store, with its format and scores up to date. `tell` gets a note on each thing that this took.
    pub fn open(home: Home, access: Access, tell: impl Fn(&str)) -> Result<Self, Error> {
        let with_client = |settings: Settings| Ok((Arc::new(settings.client(&home)?), settings));
        let loaded = Settings::load(&home).and_then(with_client);
        let has_settings = loaded.is_ok();
        let loaded = match (loaded, access) {
            (Err(_), Access::List | Access::Delete) => with_client(Settings::default()),
            (loaded, _) => loaded,
        };
        let (client, settings) = loaded.map_err(Error::Settings)?;
        settings.warnings.iter().for_each(|warning| tell(warning));
        let open = if matches!(access, Access::Report | Access::List) {
            Store::open_for_reading
        } else {
            Store::open
        };
        let (store, upgrade) = open(&home.store(), &client.bodies())?;
        let limits = if let Access::Run(limits) = access { limits } else { Limits::default() };
        if let Some(upgrade) = &upgrade {
            tell(&format!("the store has a new format; the old file is kept as {}", upgrade.copy.display()));
            client.scrub_adaptations();
            if !client.bodies().secrets().is_empty() {
                tell(
                    "the old file may hold secrets of your servers' settings; delete it once you trust the new one",
                );
            }
            if upgrade.damaged_rows > 0 {
                tell(&format!("damaged rows, which no report will show: {}", upgrade.damaged_rows));
            }
        }
        let concurrency = limits.concurrency.unwrap_or(settings.concurrency);
        let named = Arc::<NamedModels>::default();
        let engine = Engine::new(store, client.clone(), named.clone(), concurrency, limits.budget);
        let outdated = engine.store.outdated_trials()?;
        if !outdated.is_empty() {
            tell(&format!(
                "this release scores trials differently; scoring the stored ones again ({})",
                outdated.len()
            ));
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

    /// The same workspace on a connection of its own, so that its reads never wait behind a write.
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

    /// For results, notes and what a front end remembers.
    pub fn store(&self) -> &Store {
        &self.engine.store
    }

    /// Names the rows that reads have passed over since this was last asked.
    pub fn damage_warning(&self) -> Option<String> {
        damage_warning(&self.store().take_damaged())
    }

    /// Keeps the calls that other variants use, or will in a run that has not ended. Returns the number deleted.
    pub fn delete_variant(&self, id: Digest) -> Result<usize, Error> {
        let needed = self.engine.needed_by(self.store().open_jobs_beside(id)?)?;
        Ok(self.store().delete_variant(id, &needed)?)
    }
}

pub fn damage_warning(rows: &[String]) -> Option<String> {
    let (named, rest) = rows.split_at(rows.len().min(10));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!rows.is_empty()).then(|| {
        format!(
            "the store cannot read {}{more}; the rest is in use, and running a trial again mends its rows",
            named.join(", ")
        )
    })
}
