//! The explorer.
//!
//! `event_loop` feeds each `Message` to `update`, which changes the `state` and returns effects. `worker`
//! carries those out and answers with more messages, and `view` draws the state. Only the worker, the
//! loop and the terminal do I/O.

mod event_loop;
mod input;
mod keymap;
mod message;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod view;
mod worker;

use std::sync::Arc;

use anyhow::{Context, Result};

pub use state::Place;
pub use terminal::{describe as describe_terminal, require as require_terminal};

use crate::config::{Home, Settings};
use crate::prompt::PromptFolder;
use crate::run::{Engine, OpenSet};
use crate::trial::{Ablation, Setup, Variant};
use keymap::Keymap;
use theme::{Depth, Theme};

/// What the command line has decided.
pub struct Launch {
    pub setup: Setup,
    /// Its lists multiplied out, offered for a background run.
    pub variants: Vec<Arc<Variant>>,
    pub samples: u32,
    pub ablation: Option<Ablation>,
    pub set: OpenSet,
    /// Indices of the questions that its flags select.
    pub selection: Vec<usize>,
    pub place: Option<Place>,
    /// Neither a flag nor the settings name a model.
    pub first_run: bool,
    pub warnings: Vec<String>,
}

/// What the effects work with.
pub struct Services {
    pub home: Home,
    pub settings: Settings,
    pub folder: PromptFolder,
    pub engine: Arc<Engine>,
}

/// Returns the exit status.
pub fn explore(launch: Launch, services: Services) -> Result<u8> {
    let keymap =
        Keymap::new(&services.settings).with_context(|| services.home.settings().display().to_string())?;
    let depth = Depth::from_env();
    let chosen = services.settings.theme.as_deref().filter(|&name| name != theme::AUTO);
    let name = chosen.unwrap_or(Theme::default_name(depth, terminal::is_said_to_be_light()));
    let theme = Theme::load(name, &services.home.themes(), depth)?;
    let app = state::App::new(launch, keymap, theme, chosen.is_none());
    event_loop::run(app, services, depth)
}
