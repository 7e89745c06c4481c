//! What a screen is: its own state, what it does on an action, and how it is drawn.

use std::any::Any;

use crossterm::event::Event;
use ratatui::prelude::{Position, Rect};

use super::keymap::{Action, Scope};
use super::session::Session;
use super::widgets::{Canvas, Hit, Reader};
use crate::trial::{Job, StageId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Fills the body.
    Page,
    /// A box over the body.
    Dialog,
    /// Takes the place of the footer.
    Line,
}

/// An entry of the footer.
pub struct Hint {
    pub key: HintKey,
    pub label: &'static str,
}

pub enum HintKey {
    Action(Action),
    /// Keys that the keymap does not know, such as those of a dialog.
    Fixed(&'static str),
}

impl Hint {
    pub fn fixed(keys: &'static str, label: &'static str) -> Self {
        Self { key: HintKey::Fixed(keys), label }
    }
}

/// Lists actions for the footer, each with its usual label or another: `hints![Run "open", Search]`.
macro_rules! hints {
    ($($action:ident $($label:literal)?),* $(,)?) => {{
        use $crate::tui::{keymap::Action, screen::{Hint, HintKey}};
        vec![$(Hint {
            key: HintKey::Action(Action::$action),
            label: [$($label,)? Action::$action.entry().label][0],
        }),*]
    }};
}
pub(super) use hints;

/// Moves a cursor among `count` rows, and stops at their ends.
pub fn moved(at: usize, by: isize, count: usize) -> usize {
    at.saturating_add_signed(by).min(count.saturating_sub(1))
}

/// Moves a cursor among `count` rows, and goes round their ends.
pub fn cycled(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count.max(1) as isize) as usize
}

/// Like [`cycled`], for a cursor that may be on no row yet. It then goes to the first or the last.
pub fn cycled_from(at: Option<usize>, by: isize, count: usize) -> usize {
    match at {
        Some(at) => cycled(at, by, count),
        None => cycled(0, by.min(0), count),
    }
}

/// A view, a page or a dialog. With `readers` it scrolls, searches and copies; with `rows` and `select` it has a
/// cursor. A screen does no I/O: it asks the session for a task.
pub trait Screen: Any {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect);

    /// The footer's entries, the most useful first. The footer adds the menu and the help where they work.
    fn hints(&self, _: &Session) -> Vec<Hint> {
        Vec::new()
    }

    /// Returns whether the screen took the action. One that it leaves does what it does anywhere.
    fn act(&mut self, _: &mut Session, _: Action) -> bool {
        false
    }

    /// Returns whether the screen took a key or a paste, ahead of the keymap.
    fn input(&mut self, _: &mut Session, _: &Event) -> bool {
        false
    }

    /// Returns whether the screen had something of its own to undo. If not, it is left.
    fn back(&mut self, _: &mut Session) -> bool {
        false
    }

    /// Catches up with the session after any change, and returns the trials to look up beside the one on show.
    fn settle(&mut self, _: &mut Session) -> Vec<Job> {
        Vec::new()
    }

    fn layer(&self) -> Layer {
        Layer::Page
    }

    fn scope(&self) -> Scope {
        Scope::Everywhere
    }

    /// The call that is in focus, which editing and sampling act on.
    fn call(&self, _: &Session) -> Option<StageId> {
        None
    }

    /// Whether the screen has gone to other trials for a while, so that the next start must not begin at one of them.
    fn is_away(&self) -> bool {
        false
    }

    /// The texts of the screen's panes, numbered as in [`Hit::Pane`].
    fn readers(&mut self) -> &mut [Reader] {
        &mut []
    }

    fn focus(&self) -> usize {
        0
    }

    fn set_focus(&mut self, _pane: usize) {}

    /// The text of the focused pane.
    fn reader(&mut self) -> Option<&mut Reader> {
        let focus = self.focus();
        self.readers().get_mut(focus)
    }

    /// The cursor and the number of rows, if the focused pane is a list.
    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        None
    }

    fn select(&mut self, _: &mut Session, _row: usize) {}

    fn move_by(&mut self, session: &mut Session, rows: isize) {
        if let Some((cursor, count)) = self.rows(session) {
            self.select(session, moved(cursor, rows, count));
        } else if let Some(reader) = self.reader() {
            reader.scroll(rows);
        }
    }

    /// Takes a click. One on a row of a pane is preceded by one on the pane.
    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        match hit {
            Hit::Pane(pane) => self.set_focus(pane),
            Hit::Row(row) => self.click_row(session, row, true),
            _ => {}
        }
    }

    /// Takes the mouse's move to `at` with the left button held, or the button's release there.
    fn drag(&mut self, _: &mut Session, _at: Position, _is_released: bool) {}

    /// Selects a row, or opens it if the click was on the selected cell.
    fn click_row(&mut self, session: &mut Session, row: usize, in_same_column: bool) {
        if in_same_column && self.rows(session).is_some_and(|(cursor, _)| cursor == row) {
            session.screens.act(Action::Run);
        }
        self.select(session, row);
    }
}
