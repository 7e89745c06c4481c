//! What reaches `update`, and what it asks for in return.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::state::{Known, Place, Plan, RunId, Snippet};
use super::theme::Theme;
use crate::analysis::{Report, Scope, Table};
use crate::model::{ModelSpec, Reach, ServerReport};
use crate::prompt::{PromptName, Prompts};
use crate::question::Question;
use crate::run::{Estimate, OpenSet, Priority, Source, Spending, Stop};
use crate::store::Version;
use crate::text::Inks;
use crate::trial::{CallKey, Digest, Event, Job, Note, Results, Setup, Trial, TrialId};

pub enum Message {
    Started,
    Input(crossterm::event::Event),
    Background {
        light: bool,
    },
    #[cfg_attr(not(unix), expect(dead_code, reason = "it comes from a signal"))]
    Suspend,
    Quit(u8),
    Coloured(Snippet, Inks),
    Said(String),
    Failed(String),
    LookedUp(Box<Known>),
    Run(RunId, RunNews),
    Estimated(Plan, Estimate),
    Results(Arc<Results>),
    Tables(Arc<Results>, Report, Vec<Table>),
    Found {
        needle: String,
        trials: HashSet<TrialId>,
    },
    Servers {
        reports: Vec<ServerReport>,
        judge_offered: bool,
    },
    /// The prompt folder has changed.
    Prompts(Prompts),
    Draft {
        key: String,
        text: String,
    },
    Versions(PromptName, Vec<Version>),
    EditedOutside(String),
    /// With the question to show.
    Opened(Box<OpenSet>, usize),
    /// What can be opened from the folder that was typed.
    Places {
        folder: String,
        places: Vec<String>,
    },
    Themes(Vec<String>),
    Theme(Box<Theme>),
}

impl Message {
    pub fn failed(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

pub enum RunNews {
    Started(Box<Trial>),
    Event(Event),
    /// With its position among the run's jobs.
    Ended(usize, Box<Trial>, Spending),
    Finished(Option<Stop>),
}

pub enum Effect {
    Terminal(TerminalEffect),
    /// The first job is the one on show, and `before` is its trial under the variant shown before.
    LookUp {
        jobs: Vec<Job>,
        before: Option<TrialId>,
        setup: Box<Setup>,
    },
    Start(Box<Start>),
    Cancel(RunId),
    Pause(bool),
    Estimate(Plan, Box<Setup>),
    /// Load this set's results now, and again whenever they change.
    Follow(String),
    Tabulate(Arc<Results>, Report, Scope),
    Export(Arc<Results>, Scope, PathBuf),
    Search {
        variant: Digest,
        needle: String,
    },
    Discover(Reach, Vec<ModelSpec>),
    Open(Source),
    ListPlaces(String),
    Colour(Snippet),
    ListThemes,
    /// `None` follows the terminal's background.
    LoadTheme {
        name: Option<String>,
        light: bool,
    },
    LoadDraft(String),
    LoadVersions(PromptName),
    Keep(Keep),
}

pub struct Start {
    pub run: RunId,
    pub jobs: Vec<Job>,
    pub setup: Setup,
    pub priority: Priority,
    /// The set that its trials are listed under. A probe has none.
    pub set: Option<String>,
    /// A stored reply that proved unusable.
    pub pass_over: Option<CallKey>,
}

/// Writes, which are made in order and finished before the explorer exits.
pub enum Keep {
    Place(Box<Place>),
    Setting(&'static str, Option<String>),
    JudgeOffered,
    Prompt(PromptName, String),
    Draft(String, Option<String>),
    VersionName(PromptName, String, String),
    VersionFile(PromptName, Version),
    Trial(Box<Trial>),
    Note(TrialId, Note),
    Question(Box<Question>),
}

pub enum TerminalEffect {
    Copy(String),
    EditOutside(String),
    Redraw,
    Suspend,
    Quit(u8),
}
