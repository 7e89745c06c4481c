//! A line of input, in place of the footer.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::str::FromStr;

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::prelude::{Constraint, Layout, Rect, Style};
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, TextArea};

use crate::text;
use crate::tui::keymap::Key;
use crate::tui::screen::{Layer, Screen};
use crate::tui::widgets::{Canvas, words};
use crate::tui::{Action, Session};

/// Makes a typed character plain for a text area, which would take AltGr for a shortcut.
pub fn as_typed(event: KeyEvent) -> KeyEvent {
    Key::from(event).typed().map_or(event, |c| KeyCode::Char(c).into())
}

type Taker = Rc<dyn Fn(&mut Session, &str) -> Result<(), String>>;

#[derive(Clone)]
pub struct LineInput {
    label: &'static str,
    area: TextArea<'static>,
    /// What the line held when it opened, if its text is taken at every change.
    initial: Option<String>,
    take: Taker,
}

impl LineInput {
    /// On Enter `take` gets the text, or says what is wrong with it.
    pub fn new(
        label: &'static str,
        text: &str,
        take: impl Fn(&mut Session, &str) -> Result<(), String> + 'static,
    ) -> Self {
        let mut area = TextArea::from([text]);
        area.move_cursor(CursorMove::End);
        area.set_cursor_line_style(Style::new());
        Self { label, area, initial: None, take: Rc::new(take) }
    }

    /// Asks for a number in `range`. `take` gets `None` for an empty line.
    pub fn number<N: FromStr + PartialOrd + Display + 'static>(
        label: &'static str,
        range: RangeInclusive<N>,
        take: impl Fn(&mut Session, Option<N>) + 'static,
    ) -> Self {
        Self::new(label, "", move |session, text| {
            let number = text.parse().ok().filter(|number| range.contains(number));
            if number.is_none() && !text.is_empty() {
                return Err(format!("Give a number from {} to {}.", range.start(), range.end()));
            }
            take(session, number);
            Ok(())
        })
    }

    /// For a search, which follows the typing.
    pub fn followed(label: &'static str, text: &str, follow: fn(&mut Session, String)) -> Self {
        let take = move |session: &mut Session, text: &str| {
            follow(session, text.into());
            Ok(())
        };
        Self { initial: Some(text.into()), ..Self::new(label, text, take) }
    }

    fn submit(self, session: &mut Session) {
        if let Err(why) = (self.take)(session, self.area.lines().concat().trim()) {
            session.screens.open(self);
            session.fail(why);
        }
    }
}

impl Screen for LineInput {
    fn draw(&mut self, _: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let label = words(format!(" {}: ", self.label), canvas.theme.key);
        let [left, right] = Layout::horizontal([Constraint::Max(label.width() as u16), Constraint::Min(12)])
            .areas(Rect { height: area.height.min(1), ..area });
        canvas.line(left, label);
        self.area.render(right, canvas.buffer);
    }

    fn input(&mut self, session: &mut Session, event: &Event) -> bool {
        let (before, is_followed) = (self.area.lines().concat(), self.initial.is_some());
        match *event {
            Event::Paste(ref pasted) => _ = self.area.insert_str(text::one_line(pasted)),
            Event::Key(event) => match (event.code, Key::from(event)) {
                (KeyCode::Enter, _) => {
                    session.screens.close();
                    if !is_followed {
                        let line = self.clone();
                        session.screens.later(move |session| line.submit(session));
                    }
                }
                (_, key) if key.is_escape() => session.screens.act(Action::Back),
                (KeyCode::Down, _) if is_followed => session.screens.act(Action::Down),
                (KeyCode::Up, _) if is_followed => session.screens.act(Action::Up),
                (_, key) if key.is_ctrl('u') => _ = self.area.delete_line_by_head(),
                // The text area would take ctrl-m for a new line.
                (_, key) if key.is_ctrl('m') => {}
                _ => _ = self.area.input(as_typed(event)),
            },
            _ => {}
        }
        let text = self.area.lines().concat();
        if is_followed && text != before {
            let _ = (self.take)(session, &text);
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        if let Some(initial) = &self.initial {
            let _ = (self.take)(session, initial);
        }
        false
    }

    fn layer(&self) -> Layer {
        Layer::Line
    }
}
