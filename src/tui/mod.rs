//! The explorer: three `views` and a prompt `editor`, with `dialogs` over them.
//!
//! `event_loop` feeds each `Message` to the `app`, which passes it to the screen on top or to `commands`. These change
//! the `session` and ask for effects, which `worker` carries out. Only the worker, the loop and the terminal do I/O.

mod app;
mod chrome;
mod commands;
mod dialogs;
mod editor;
mod event_loop;
mod input;
mod keymap;
mod message;
mod screen;
mod session;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod views;
mod widgets;
mod worker;

use std::sync::Arc;

use anyhow::{Context, Result};

pub use terminal::{describe as describe_terminal, require as require_terminal};

use crate::method::Setup;
use crate::trial::{Ablation, Pick, Variant};
use crate::workspace::{Bookmark, OpenSet, Workspace};
use keymap::{Action, Keymap};
use message::Lane;
use session::{Session, Ui};
use theme::{Depth, Theme};

/// What the command line has decided.
pub struct Launch {
    pub setup: Setup,
    /// The command line's lists multiplied out, which are offered for a run of many questions.
    pub variants: Vec<Arc<Variant>>,
    pub samples: u32,
    pub ablation: Option<Ablation>,
    pub set: OpenSet,
    /// Indices of the questions that the flags select.
    pub selection: Vec<usize>,
    /// How those questions were selected.
    pub pick: Pick,
    pub bookmark: Option<Bookmark>,
    /// Neither a flag nor the settings name a model.
    pub first_run: bool,
    /// How many questions to run ahead of the user.
    pub ahead: usize,
    pub warnings: Vec<String>,
}

/// Runs the explorer, and returns the exit status.
pub fn explore(mut launch: Launch, workspace: Workspace) -> Result<u8> {
    let keymap = Keymap::new(&workspace.settings, &mut launch.warnings)
        .with_context(|| workspace.home.settings().display().to_string())?;
    let depth = Depth::from_env();
    let chosen = workspace.settings.theme.as_deref().filter(|&name| name != theme::AUTO);
    let name = chosen.unwrap_or(Theme::default_name(depth, terminal::is_said_to_be_light()));
    let mut ui = Ui::new(keymap, Theme::load(name, &workspace.home.themes(), depth)?);
    ui.follows_background = chosen.is_none();
    event_loop::run(app::App::new(launch, ui), workspace)
}
