//! A line of input: its keys, and what its text does.

use crossterm::event::{KeyCode, KeyEvent};

use super::input::as_typed;
use crate::tui::keymap::Key;
use crate::tui::message::{Effect, Save};
use crate::tui::state::{App, Field, Goal, Line, Overlay};

impl App {
    pub(super) fn ask(&mut self, field: Field) {
        let note = &self.stored.context.note;
        let initial = match field {
            Field::Search if self.reader().is_none() => {
                return self.say("There is no text to search in this view.");
            }
            Field::Query => self.list.query.clone(),
            Field::Note => note.text.clone(),
            Field::Tags => note.tags.join(" "),
            Field::VersionName => {
                self.selected_version().and_then(|(_, version)| version.name.clone()).unwrap_or_default()
            }
            Field::Export => format!("{}-results.html", self.set.name),
            _ => String::new(),
        };
        self.overlays.push(Overlay::Line(Box::new(Line::new(field, initial))));
    }

    pub(super) fn press_in_line(&mut self, event: KeyEvent) {
        let Some(Overlay::Line(line)) = self.overlays.last_mut() else { return };
        let (key, field, text) = (Key::from(event), line.field, line.text());
        match key.code {
            KeyCode::Enter => {
                let line = self.overlays.pop();
                if let Err(why) = self.submit(field, text.trim()) {
                    self.overlays.extend(line);
                    self.fail(why);
                }
            }
            _ if key.code == KeyCode::Esc || key.is_ctrl('c') => {
                **line = Line::new(field, line.initial.clone());
                self.line_changed();
                self.overlays.pop();
            }
            KeyCode::Down if field == Field::Query => self.move_by(1),
            KeyCode::Up if field == Field::Query => self.move_by(-1),
            _ if key.is_ctrl('u') => {
                line.area.delete_line_by_head();
                self.line_changed();
            }
            _ => {
                if !key.is_ctrl('m') && line.area.input(as_typed(event)) {
                    self.line_changed();
                }
            }
        }
    }

    /// Searches follow the typing.
    pub(super) fn line_changed(&mut self) {
        let Some(Overlay::Line(line)) = self.overlays.last() else { return };
        let text = line.text();
        match line.field {
            Field::Query => self.set_query(text),
            Field::Search => {
                if let Some(mut reader) = self.reader().map(|reader| reader.borrow_mut()) {
                    (reader.needle, reader.current_match, reader.goal) =
                        (text, None, Some(Goal::Match { forward: true }));
                }
            }
            Field::Find => {
                let theme = self.theme.clone();
                self.edit_with(|editor| {
                    editor.search(&text, &theme);
                    _ = editor.searching && editor.area.search_forward(true);
                });
            }
            _ => {}
        }
    }

    fn submit(&mut self, field: Field, text: &str) -> Result<(), String> {
        match field {
            Field::Search | Field::Query | Field::Find => {}
            Field::Temperature | Field::Seed | Field::Cap | Field::Samples => self.set_number(field, text)?,
            Field::Note => self.annotate(|note| note.text = text.into()),
            Field::Tags => self.annotate(|note| {
                note.tags =
                    text.split([' ', ',', '#']).filter(|tag| !tag.is_empty()).map(Into::into).collect()
            }),
            Field::Correction => self.correct(text)?,
            Field::VersionName => {
                if let Some((of, version)) = self.selected_version() {
                    self.save(Save::VersionName {
                        of: of.name(),
                        text: version.text.clone(),
                        name: text.into(),
                    });
                }
            }
            Field::MethodName => self.copy_method(text)?,
            Field::Export if self.results.trials.is_empty() => {
                self.say("There are no results to export yet.")
            }
            Field::Export => {
                self.effects.push(Effect::Export(self.results.clone(), self.report_scope(), text.into()))
            }
        }
        Ok(())
    }
}
