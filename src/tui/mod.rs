//! The explorer.
//!
//! `event_loop` feeds each `Message` to the `app`, which passes it to the `session` or to the screen on top, and
//! returns effects. `worker` carries those out and answers with more messages. Only the worker, the loop and the
//! terminal do I/O.

mod app;
mod chrome;
mod event_loop;
mod input;
mod keymap;
mod message;
mod screen;
mod screens;
mod session;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;
mod worker;

use std::sync::Arc;

use anyhow::{Context, Result};

pub use session::Bookmark;
pub use terminal::{describe as describe_terminal, require as require_terminal};

use crate::method::Setup;
use crate::trial::{Ablation, Pick, Variant};
use crate::workspace::{OpenSet, Workspace};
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
    /// How those were selected.
    pub pick: Pick,
    pub bookmark: Option<Bookmark>,
    /// Neither a flag nor the settings name a model.
    pub first_run: bool,
    /// How many questions to run ahead of the user.
    pub ahead: usize,
    pub warnings: Vec<String>,
}

/// Returns the exit status.
pub fn explore(launch: Launch, workspace: Workspace) -> Result<u8> {
    let keymap =
        Keymap::new(&workspace.settings).with_context(|| workspace.home.settings().display().to_string())?;
    let depth = Depth::from_env();
    let chosen = workspace.settings.theme.as_deref().filter(|&name| name != theme::AUTO);
    let name = chosen.unwrap_or(Theme::default_name(depth, terminal::is_said_to_be_light()));
    let theme = Theme::load(name, &workspace.home.themes(), depth)?;
    let mut app = app::App::new(launch, keymap, theme, depth);
    app.session.auto_theme = chosen.is_none();
    event_loop::run(app, workspace)
}
