//! What reaches `update`, and what it asks for in return.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::state::{Bookmark, Plan, RunId, Snippet, Stored};
use super::theme::Theme;
use crate::analysis::{Report, Scope, Table};
use crate::method::{Library, Setup, Text};
use crate::model::{ModelSpec, Reach, ServerReport};
use crate::prompt::PromptFolder;
use crate::question::Question;
use crate::run::{Estimate, Spending, Stop};
use crate::store::Version;
use crate::text::Inks;
use crate::trial::{Digest, Event, Job, Note, Results, Trial, TrialId};
use crate::workspace::{OpenSet, Run, SetSource};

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
    LookedUp(Box<Stored>),
    Run(RunId, RunNews),
    Spent(Spending),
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
    Library(Box<Library>),
    Draft {
        key: String,
        text: String,
    },
    Versions(String, Vec<Version>),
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
    Ended(usize, Box<Trial>),
    Finished(Option<Stop>),
}

pub enum Effect {
    Terminal(TerminalEffect),
    /// The first job is the one on show, and `before` is its trial under the variant shown before.
    LookUp {
        jobs: Vec<Job>,
        before: Option<Job>,
        setup: Box<Setup>,
    },
    Start(Box<Start>),
    Cancel(RunId),
    Pause(bool),
    Estimate(Plan, Box<Run>),
    /// Load this set's results now, and again whenever they change.
    Follow(String),
    Tabulate(Arc<Results>, Report, Scope),
    Export(Arc<Results>, Scope, PathBuf),
    Search {
        variant: Digest,
        needle: String,
    },
    Discover(Reach, Vec<ModelSpec>),
    Open(SetSource),
    ListPlaces(String),
    Colour(Snippet),
    ListThemes,
    /// `None` follows the terminal's background.
    LoadTheme {
        name: Option<String>,
        light: bool,
    },
    LoadDraft(String),
    LoadVersions(String),
    Save(Save),
}

pub struct Start {
    pub id: RunId,
    pub run: Run,
    pub jobs: Vec<Job>,
}

/// Writes, which are made in order and finished before the explorer exits.
pub enum Save {
    Bookmark(Box<Bookmark>),
    Setting(&'static str, Option<String>),
    JudgeOffered,
    /// One file as the library has it, and the draft that it makes needless.
    File {
        library: Box<Library>,
        which: Text,
        draft: Option<String>,
    },
    Draft(String, Option<String>),
    VersionName {
        of: String,
        text: String,
        name: String,
    },
    VersionFile {
        folder: PromptFolder,
        which: Text,
        text: String,
    },
    Note(Box<Trial>, Note),
    Question(Box<Question>),
}

pub enum TerminalEffect {
    Copy(String),
    EditOutside(String),
    Redraw,
    Suspend,
    Quit(u8),
}
