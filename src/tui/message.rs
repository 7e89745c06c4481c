//! What reaches the app, and what it asks for in return.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::Result;
use futures_util::future::BoxFuture;

use super::session::{RunId, Session};
use super::worker::probes::{AnyProbe, ShowFinding};
use crate::method::Library;
use crate::model::Status;
use crate::trial::{Job, Results, Trial};
use crate::workspace::{RunSpec, Spending, Stop, Workspace};

pub enum Message {
    Started,
    Input(crossterm::event::Event),
    Background {
        light: bool,
    },
    #[cfg_attr(not(unix), expect(dead_code, reason = "it comes from a signal"))]
    Suspend,
    Quit(u8),
    Said(String),
    Failed(String),
    Run(RunId, RunUpdate),
    Spent(Spending),
    Results(Arc<Results>),
    /// The prompt folder has changed.
    Library(Box<Library>),
    EditedOutside(String),
    /// What to do with a task's result.
    Answer(Box<dyn FnOnce(&mut Session) + Send>),
}

impl Message {
    pub fn failed(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

pub enum RunUpdate {
    Started(Box<Trial>),
    Event(crate::trial::Event),
    Ended(Box<Trial>),
    /// A probe's finding has grown.
    Finding(ShowFinding),
    /// Why a probe's call is held up.
    Status(Status),
    Finished(Option<Stop>),
}

pub type SendUpdate = Arc<dyn Fn(RunUpdate) + Send + Sync>;

pub type Task = Box<dyn FnOnce(&Workspace) -> Result<Option<Message>> + Send>;
pub type SlowTask = Box<dyn FnOnce(Arc<Workspace>, Sender<Message>) -> BoxFuture<'static, Result<Message>>>;

/// Where a task runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// At once, ahead of any key typed since. It must take less than a frame.
    Now,
    /// On a connection of its own. Of those that wait, only the last is run.
    LookUp,
    /// In order, and finished before the explorer exits. Also for a read that must see the writes before it.
    Write,
    Any,
}

pub enum Effect {
    Terminal(TerminalEffect),
    Task(Lane, Task),
    Spawn(SlowTask),
    Start(Box<Start>),
    Cancel(RunId),
    Pause(bool),
    /// Load the results now, and again whenever they change: this set's, or else the same one's.
    Follow(Option<String>),
}

pub struct Start {
    pub id: RunId,
    pub spec: RunSpec,
    pub jobs: Vec<Job>,
    /// Probes to run one after another, in place of the jobs.
    pub probes: Vec<Arc<dyn AnyProbe>>,
}

pub enum TerminalEffect {
    Copy(String),
    EditOutside(String),
    Redraw,
    Suspend,
    Quit(u8),
}
