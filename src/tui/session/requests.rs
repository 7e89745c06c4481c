//! What a screen can ask for: a change to the stack of screens, or a task off the screen's thread.

use std::any::Any;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use futures_util::FutureExt;

use super::Session;
use crate::config::Settings;
use crate::model::ModelSpec;
use crate::tui::app::App;
use crate::tui::keymap::Action;
use crate::tui::message::{Effect, Lane, Message, Task, TerminalEffect};
use crate::tui::screen::Screen;
use crate::workspace::Workspace;

pub type Request = Box<dyn FnOnce(&mut App)>;

fn answer<T: Send + 'static>(value: T, then: impl FnOnce(&mut Session, T) + Send + 'static) -> Message {
    Message::Answer(Box::new(|session| then(session, value)))
}

impl Session {
    /// Requests are carried out in order, once the screen that is at work has returned.
    pub fn request(&mut self, request: impl FnOnce(&mut App) + 'static) {
        self.requests.push(Box::new(request));
    }

    pub fn later(&mut self, change: impl FnOnce(&mut Session) + 'static) {
        self.request(|app| change(&mut app.session));
    }

    pub fn act(&mut self, action: Action) {
        self.request(move |app| app.act(action));
    }

    pub fn open(&mut self, screen: impl Screen) {
        self.request(|app| app.open(screen));
    }

    /// Opens a screen in place of the one on top, if that is of its kind.
    pub fn replace<S: Screen>(&mut self, screen: S) {
        self.request(|app| drop(app.stack.pop_if(|top| (&**top as &dyn Any).is::<S>())));
        self.open(screen);
    }

    pub fn close(&mut self) {
        self.request(|app| drop(app.stack.pop()));
    }

    /// Reaches the topmost screen of a kind.
    pub fn find<S: Screen>(&mut self, change: impl FnOnce(Option<&mut S>, &mut Session) + 'static) {
        self.request(|app| {
            let (screen, session) = app.find();
            change(screen, session);
        });
    }

    /// Likewise, if one is open.
    pub fn with<S: Screen>(&mut self, change: impl FnOnce(&mut S, &mut Session) + 'static) {
        self.find(|screen, session| {
            if let Some(screen) = screen {
                change(screen, session)
            }
        });
    }

    /// Has the worker do `work`. `then` gets its result; an error is shown instead.
    pub fn ask<T: Send + 'static, E: Into<anyhow::Error>>(
        &mut self,
        lane: Lane,
        work: impl FnOnce(&Workspace) -> Result<T, E> + Send + 'static,
        then: impl FnOnce(&mut Session, T) + Send + 'static,
    ) {
        let task: Task = Box::new(|workspace| Ok(Some(answer(work(workspace).map_err(Into::into)?, then))));
        self.effects.push(Effect::Task(lane, task));
    }

    /// Like [`Self::ask`], for work that reads the open set's trials. It gets the workspace that has them.
    pub fn read_trials<T: Send + 'static, E: Into<anyhow::Error>>(
        &mut self,
        lane: Lane,
        work: impl FnOnce(&Workspace) -> Result<T, E> + Send + 'static,
        then: impl FnOnce(&mut Session, T) + Send + 'static,
    ) {
        match self.set.read_only.clone() {
            Some(bundle) => self.ask(lane, move |_| work(&bundle.workspace), then),
            None => self.ask(lane, work, then),
        }
    }

    /// Has the open set's results loaded, now and whenever they change. A read-only bundle brings its own.
    pub fn follow_results(&mut self) {
        if !self.set.is_read_only() {
            self.effects.push(Effect::Follow(Some(self.set.name.clone())));
        }
    }

    /// Like [`Self::ask`], for work that waits on a server. It may send messages on its way.
    pub fn spawn<T: Send + 'static, F: Future<Output = anyhow::Result<T>> + Send + 'static>(
        &mut self,
        work: impl FnOnce(Arc<Workspace>, Sender<Message>) -> F + 'static,
        then: impl FnOnce(&mut Session, T) + Send + 'static,
    ) {
        let task =
            |workspace, messages| work(workspace, messages).map(|done| Ok(answer(done?, then))).boxed();
        self.effects.push(Effect::Spawn(Box::new(task)));
    }

    pub fn write<E: Into<anyhow::Error>>(
        &mut self,
        work: impl FnOnce(&Workspace) -> Result<(), E> + Send + 'static,
    ) {
        self.effects.push(Effect::Task(
            Lane::Write,
            Box::new(|workspace| work(workspace).map(|()| None).map_err(Into::into)),
        ));
    }

    /// Has the results loaded again after the write.
    pub fn write_result<E: Into<anyhow::Error>>(
        &mut self,
        work: impl FnOnce(&Workspace) -> Result<(), E> + Send + 'static,
    ) {
        self.ask(Lane::Write, work, |session, ()| session.effects.push(Effect::Follow(None)));
    }

    pub fn save_setting(&mut self, key: &'static str, value: Option<String>) {
        self.write(move |workspace| Settings::remember(&workspace.home, key, value.as_deref()));
    }

    /// Lets a model that the user has chosen be called, before any run that the next key starts.
    pub fn name_model(&mut self, model: ModelSpec) {
        let name = |workspace: &Workspace| {
            workspace.name_models([model]);
            Ok(None)
        };
        self.effects.push(Effect::Task(Lane::Now, Box::new(name)));
    }

    /// Writes the narrator and the solver to the settings.
    pub fn save_models(&mut self) {
        let (narrator, solver) = (self.setup.narrator.clone(), self.setup.solver.clone());
        self.write(move |workspace| workspace.save_models(&narrator, &solver));
    }

    pub fn terminal(&mut self, effect: TerminalEffect) {
        self.effects.push(Effect::Terminal(effect));
    }
}
