//! What a screen is: its state, with what it does on an action and how it is drawn.

use std::any::Any;

use crossterm::event::Event;
use ratatui::layout::{Position, Rect};

use super::keymap::{Action, Scope};
use super::screens::Tab;
use super::session::{RunId, Session};
use super::widgets::{Canvas, Reader};
use crate::trial::{Job, StageId};

/// What a click at some place means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Pane(usize),
    Tab(Tab),
    /// One of a row of names, such as those of the reports.
    Heading(usize),
    Row(usize),
    Cell(usize, usize),
    Action(Action),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Fills the body. The key that opened it closes it again.
    Page,
    /// Fills the body, and takes text.
    Form,
    /// A box over the body.
    Menu,
    /// Takes the place of the bottom bar.
    Line,
}

/// An entry of the bottom bar.
pub struct Hint {
    /// An action, or keys that the keymap does not know.
    pub key: Result<Action, &'static str>,
    pub label: &'static str,
}

/// Actions, each with its usual label or another: `hints![Run "open", Search]`.
macro_rules! hints {
    ($($action:ident $($label:literal)?),* $(,)?) => {{
        use $crate::tui::{keymap::Action, screen::Hint};
        vec![$(Hint { key: Ok(Action::$action), label: [$($label,)? Action::$action.entry().label][0] }),*]
    }};
}
pub(super) use hints;

pub fn moved(at: usize, by: isize, count: usize) -> usize {
    at.saturating_add_signed(by).min(count.saturating_sub(1))
}

pub fn cycled(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count.max(1) as isize) as usize
}

/// With `readers` it scrolls, searches and copies; with `rows` and `select` it has a cursor. None does I/O: it
/// asks the session for a task.
pub trait Screen: Any {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect);

    /// The first matter most, and the last is always shown.
    fn hints(&self, session: &Session) -> Vec<Hint>;

    /// Whether it took the action. One that it leaves does what it does anywhere.
    fn act(&mut self, _: &mut Session, _: Action) -> bool {
        false
    }

    /// Whether it took a key or a paste, ahead of the keymap.
    fn input(&mut self, _: &mut Session, _: &Event) -> bool {
        false
    }

    /// Whether it had something of its own to undo. If not, it is left.
    fn back(&mut self, _: &mut Session) -> bool {
        false
    }

    /// Asks for what it now lacks, and returns the trials to look up beside the one on show.
    fn settle(&mut self, _: &mut Session) -> Vec<Job> {
        Vec::new()
    }

    fn layer(&self) -> Layer {
        Layer::Page
    }

    fn scope(&self) -> Scope {
        Scope::Main
    }

    /// The call that it is about, if not the focused pane's.
    fn call(&self) -> Option<StageId> {
        None
    }

    /// It has gone to other trials for a while, so the next start must not begin at one of them.
    fn is_away(&self) -> bool {
        false
    }

    /// The probe that it shows, which ends with it.
    fn probe(&self) -> Option<RunId> {
        None
    }

    /// Numbered as in `Hit::Pane`.
    fn readers(&mut self) -> &mut [Reader] {
        &mut []
    }

    fn focus(&self, _: &Session) -> usize {
        0
    }

    fn set_focus(&mut self, _: &mut Session, _pane: usize) {}

    fn reader(&mut self, session: &Session) -> Option<&mut Reader> {
        let focus = self.focus(session);
        self.readers().get_mut(focus)
    }

    /// The cursor and the number of rows.
    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        None
    }

    fn select(&mut self, _: &mut Session, _row: usize) {}

    fn move_by(&mut self, session: &mut Session, rows: isize) {
        match self.rows(session) {
            Some((cursor, count)) => self.select(session, moved(cursor, rows, count)),
            None => self.reader(session).into_iter().for_each(|reader| reader.scroll(rows)),
        }
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        match hit {
            Hit::Pane(pane) => self.set_focus(session, pane),
            Hit::Row(row) => self.click_row(session, row, true),
            _ => {}
        }
    }

    /// The left button has moved to `at` while held, or has been let go there.
    fn drag(&mut self, _: &mut Session, _at: Position, _is_let_go: bool) {}

    /// A click selects a row, and a click on the selected cell opens it.
    fn click_row(&mut self, session: &mut Session, row: usize, in_same_column: bool) {
        if in_same_column && self.rows(session).is_some_and(|(cursor, _)| cursor == row) {
            session.act(Action::Run);
        }
        self.select(session, row);
    }
}
