//! What a screen can ask for: a task off the screen's thread, or a change to the stack of screens.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use futures_util::{FutureExt, TryFutureExt};

use super::Session;
use crate::config::Settings;
use crate::tui::app::App;
use crate::tui::message::{Effect, Message, Task, TerminalEffect};
use crate::tui::screen::Screen;
use crate::tui::{Action, Lane};
use crate::workspace::{OpenSet, Workspace};

type Request = Box<dyn FnOnce(&mut App)>;

/// Requests that are carried out in order, once the screen that is at work has returned.
#[derive(Default)]
pub struct ScreenRequests(Vec<Request>);

impl ScreenRequests {
    pub fn take(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.0)
    }

    pub fn request(&mut self, request: impl FnOnce(&mut App) + 'static) {
        self.0.push(Box::new(request));
    }

    /// Makes a change after the requests before it.
    pub fn later(&mut self, change: impl FnOnce(&mut Session) + 'static) {
        self.request(|app| change(&mut app.session));
    }

    pub fn act(&mut self, action: Action) {
        self.request(move |app| app.act(action));
    }

    pub fn open(&mut self, screen: impl Screen) {
        self.request(|app| app.open(screen));
    }

    pub fn close(&mut self) {
        self.request(|app| drop(app.stack.pop()));
    }

    /// Closes every page and dialog, without letting them undo anything.
    pub fn close_all(&mut self) {
        self.request(|app| app.stack.clear());
    }

    /// Changes the topmost screen of a type, if there is one.
    pub fn with<S: Screen>(&mut self, change: impl FnOnce(&mut S, &mut Session) + 'static) {
        self.request(|app| {
            if let (Some(screen), session) = app.find() {
                change(screen, session);
            }
        });
    }
}

/// The I/O that is wanted of the worker and the terminal.
#[derive(Default)]
pub struct Tasks {
    effects: Vec<Effect>,
    /// How many keys and clicks there have been, and which of them led to what is being done now.
    inputs: u64,
    cause: u64,
}

fn answer(cause: u64, then: impl FnOnce(&mut Session) + Send + 'static) -> Message {
    Message::Answer(Box::new(move |session| {
        session.tasks.cause = cause;
        then(session);
    }))
}

impl Tasks {
    pub fn take(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn count_input(&mut self) {
        self.inputs += 1;
        self.cause = self.inputs;
    }

    /// Whether the user has pressed or clicked something since asking for what is being done now.
    pub fn is_late(&self) -> bool {
        self.cause != self.inputs
    }

    pub fn terminal(&mut self, effect: TerminalEffect) {
        self.push(Effect::Terminal(effect));
    }

    /// Has the worker do `work`, and gives its result to `then`. An error is shown instead.
    pub fn ask<T: Send + 'static, E: Into<anyhow::Error>>(
        &mut self,
        lane: Lane,
        work: impl FnOnce(&Workspace) -> Result<T, E> + Send + 'static,
        then: impl FnOnce(&mut Session, T) + Send + 'static,
    ) {
        let cause = self.cause;
        let finish = move |value| Some(answer(cause, |session| then(session, value)));
        self.push(Effect::Task(lane, Box::new(|workspace| work(workspace).map(finish).map_err(Into::into))));
    }

    /// Like [`Self::ask`], for work that reads the trials of `set`. The work gets the workspace that has them.
    pub fn read_trials<T: Send + 'static, E: Into<anyhow::Error>>(
        &mut self,
        set: &OpenSet,
        lane: Lane,
        work: impl FnOnce(&Workspace) -> Result<T, E> + Send + 'static,
        then: impl FnOnce(&mut Session, T) + Send + 'static,
    ) {
        match set.read_only.clone() {
            Some(recording) => self.ask(lane, move |_| work(&recording.workspace), then),
            None => self.ask(lane, work, then),
        }
    }

    /// Like [`Self::ask`], for work that waits on a server. The work may send messages on its way.
    pub fn spawn<T: Send + 'static, F: Future<Output = anyhow::Result<T>> + Send + 'static>(
        &mut self,
        work: impl FnOnce(Arc<Workspace>, Sender<Message>) -> F + 'static,
        then: impl FnOnce(&mut Session, T) + Send + 'static,
    ) {
        let cause = self.cause;
        let finish = move |value| answer(cause, |session| then(session, value));
        self.push(Effect::Spawn(Box::new(|workspace, sent| work(workspace, sent).map_ok(finish).boxed())));
    }

    /// Has a set's results loaded, now and whenever they change. The recording brings its own.
    pub fn follow_results(&mut self, set: &OpenSet) {
        if !set.is_read_only() {
            self.push(Effect::Follow(Some(set.name.clone())));
        }
    }

    pub fn write<E: Into<anyhow::Error>>(
        &mut self,
        work: impl FnOnce(&Workspace) -> Result<(), E> + Send + 'static,
    ) {
        let task: Task = Box::new(|workspace| work(workspace).map(|()| None).map_err(Into::into));
        self.push(Effect::Task(Lane::Write, task));
    }

    /// Like [`Self::write`], and has the results loaded again afterwards.
    pub fn write_result<E: Into<anyhow::Error>>(
        &mut self,
        work: impl FnOnce(&Workspace) -> Result<(), E> + Send + 'static,
    ) {
        self.ask(Lane::Write, work, |session, ()| session.tasks.push(Effect::Follow(None)));
    }

    pub fn save_setting(&mut self, key: &'static str, value: Option<String>) {
        self.write(move |workspace| Settings::remember(&workspace.home, key, value.as_deref()));
    }
}
