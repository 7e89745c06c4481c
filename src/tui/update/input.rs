//! Sends keys, pastes and clicks to whatever is on top.

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use crate::text;
use crate::tui::keymap::{Action, Key, Scope};
use crate::tui::message::TerminalEffect;
use crate::tui::state::{App, Hit, Overlay, Slot, Tab, View};

/// For a text area, which would take AltGr for a shortcut.
pub(super) fn as_typed(event: KeyEvent) -> KeyEvent {
    Key::from(event).typed().map_or(event, |c| KeyCode::Char(c).into())
}

impl App {
    pub(super) fn input(&mut self, event: Event) {
        match event {
            Event::Key(key) => {
                self.notice = None;
                self.press(key);
            }
            Event::Paste(pasted) => self.paste(&pasted),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn press(&mut self, event: KeyEvent) {
        let key = Key::from(event);
        match self.overlays.last() {
            Some(Overlay::Editor(editor)) if !key.is_ctrl('c') || editor.area.is_selecting() => {
                match self.keymap.action(Scope::Editor, key) {
                    Some(action) => self.act(action),
                    None => self.edit_with(|editor| {
                        editor.area.input(as_typed(event));
                    }),
                }
            }
            Some(Overlay::Menu(_)) => self.press_in_menu(key),
            Some(Overlay::Line(_)) => self.press_in_line(event),
            _ if key.is_ctrl('c')
                && self.overlays.is_empty()
                && !(self.tab == Tab::Explorer && self.can_cancel()) =>
            {
                self.terminal(TerminalEffect::Quit(130))
            }
            _ if key.is_ctrl('c') => self.act(Action::Back),
            _ => {
                if let Some(action) = self.keymap.action(self.scope(), key) {
                    self.act(action);
                }
            }
        }
    }

    pub fn scope(&self) -> Scope {
        match self.overlays.last() {
            Some(Overlay::Editor(_)) => Scope::Editor,
            Some(Overlay::Page(page)) if matches!(page.view, View::Versions { .. }) => Scope::Versions,
            None if self.tab == Tab::Results => Scope::Results,
            _ => Scope::Main,
        }
    }

    /// A paste is text, never key presses.
    fn paste(&mut self, pasted: &str) {
        let lines = pasted.replace("\r\n", "\n").replace('\r', "\n");
        match self.overlays.last_mut() {
            Some(Overlay::Editor(_)) => self.edit_with(|editor| {
                editor.area.insert_str(&lines);
            }),
            Some(Overlay::Line(line)) => {
                line.area.insert_str(text::one_line(&lines));
                self.line_changed();
            }
            Some(Overlay::Menu(menu)) if menu.query.is_some() => {
                self.retype(|query| query.push_str(&text::one_line(&lines)))
            }
            _ => self.say(format!(
                "Nothing here takes text. To paste a question, press {} first.",
                self.key(Action::OwnQuestion)
            )),
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let hits = self.hits.borrow().clone();
        let mut under = hits.iter().rev().filter(|(area, _)| area.contains(at)).map(|(_, hit)| *hit);
        let rows = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                return under.next().into_iter().for_each(|hit| self.click(hit, at));
            }
            MouseEventKind::ScrollDown => 3,
            MouseEventKind::ScrollUp => -3,
            _ => return,
        };
        let pane = under.find_map(|hit| if let Hit::Pane(pane) = hit { Some(pane) } else { None });
        match (self.overlays.last_mut(), pane) {
            (Some(Overlay::Editor(editor)), Some(_)) => editor.preview.get_mut().scroll(rows),
            (Some(Overlay::Editor(editor)), None) => editor.area.scroll((rows as i16, 0)),
            (Some(Overlay::Page(page)), Some(pane)) => page.readers[pane].get_mut().scroll(rows),
            (None, Some(pane)) => self.explorer.panes[pane].get_mut().scroll(rows),
            _ => self.move_by(rows),
        }
    }

    fn click(&mut self, hit: Hit, at: Position) {
        self.notice = None;
        match hit {
            Hit::Action(action) => self.act(action),
            Hit::Tab(tab) => self.go_to_tab(tab),
            Hit::Report(report) => self.choose_report(report),
            Hit::Pane(pane) if self.overlays.is_empty() => {
                self.explorer.focus = pane;
                if matches!(self.focused_slot(), Slot::Narrative(_)) {
                    self.pick_span_at(at);
                }
            }
            Hit::Pane(pane) => self.page_mut().into_iter().for_each(|page| page.focus = pane),
            Hit::Stage(id) => self.pick(id),
            Hit::Row(row) => self.click_row(row, false),
            Hit::Cell(row, column) => {
                let cursor =
                    if self.tab == Tab::Grid { &mut self.grid_column } else { &mut self.report.column };
                let moved = std::mem::replace(cursor, column) != column;
                self.click_row(row, moved);
            }
        }
    }

    /// A click selects a row, and a click on the selected row opens it. In a menu, one click chooses.
    fn click_row(&mut self, row: usize, moved: bool) {
        if self.overlays.is_empty() && self.tab == Tab::Explorer {
            self.explorer.focus = 1;
            return self.select_row(row);
        }
        let again = !moved && self.rows().is_some_and(|(cursor, _)| cursor == row);
        self.select_row(row);
        if self.menu_mut().is_some() {
            self.choose_selected();
        } else if again {
            self.act(Action::Run);
        }
    }

    /// Clicks on overlapping spans take each in turn.
    fn pick_span_at(&mut self, at: Position) {
        let Some(bytes) = self.explorer.panes[self.explorer.focus].get_mut().bytes_at(at) else { return };
        let under = self
            .spans()
            .into_iter()
            .filter(|(_, span)| span.sentences.start < bytes.end && bytes.start < span.sentences.end);
        let under: Vec<usize> = under.map(|(index, _)| index).collect();
        let later = under.iter().find(|&&index| Some(index) > self.explorer.span);
        self.explorer.span = later.or(under.first()).copied();
    }
}
