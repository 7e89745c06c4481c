//! A list to choose from, with fuzzy search.

mod draw;

use std::rc::Rc;

use crossterm::event::{Event, KeyCode};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::layout::Rect;

use super::Canvas;
use crate::text;
use crate::tui::keymap::{Action, Key, Scope};
use crate::tui::screen::{Hint, Layer, Screen, cycled};
use crate::tui::session::Session;

#[derive(Clone)]
pub struct Item {
    pub label: String,
    detail: String,
    /// It is what is in force now.
    pub current: bool,
    /// The menu stays open when it is chosen.
    stays: bool,
    choose: Rc<dyn Fn(&mut Session)>,
}

impl Item {
    pub fn new(
        label: impl Into<String>,
        detail: impl Into<String>,
        choose: impl FnOnce(&mut Session) + Clone + 'static,
    ) -> Self {
        let choose = Rc::new(move |session: &mut Session| choose.clone()(session));
        Self { label: label.into(), detail: detail.into(), current: false, stays: false, choose }
    }

    pub fn current_if(self, current: bool) -> Self {
        Self { current, ..self }
    }

    pub fn staying_if(self, stays: bool) -> Self {
        Self { stays, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Happening {
    Typed,
    Moved,
    /// To another heading.
    Turned,
    Dismissed,
    /// An offer has closed on a key that was meant for the screen below.
    Passed,
}

type Reaction = Rc<dyn Fn(&mut Menu, &mut Session, Happening)>;

#[derive(Default)]
pub struct Menu {
    pub title: String,
    /// Tab goes through them.
    pub headings: Vec<&'static str>,
    pub heading: usize,
    /// What the bottom bar calls a heading.
    pub heading_kind: &'static str,
    /// Shown above the items.
    pub intro: Vec<String>,
    pub items: Vec<Item>,
    /// `None` in a short menu, whose keys choose instead of typing.
    pub query: Option<String>,
    /// What is typed under a heading may itself be the answer, though no list has it.
    pub typed: Option<fn(usize, &str) -> Option<Item>>,
    /// Its items are switches, and this action's key closes it.
    pub switched_by: Option<Action>,
    /// The items that match, the best first.
    pub shown: Vec<Item>,
    pub cursor: usize,
    /// It opened unasked, and no item has been selected yet. A key may have been meant for the screen below.
    pub is_offer: bool,
    pub top: usize,
    pub react: Option<Reaction>,
}

impl Menu {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let cursor = items.iter().position(|item| item.current).unwrap_or(0);
        Self { title: title.into(), shown: items.clone(), items, cursor, ..Self::default() }
    }

    pub fn searchable(self) -> Self {
        Self { query: Some(String::new()), ..self }
    }

    pub fn introduced(self, intro: Vec<String>) -> Self {
        Self { intro, ..self }
    }

    pub fn reacting(self, react: impl Fn(&mut Menu, &mut Session, Happening) + 'static) -> Self {
        Self { react: Some(Rc::new(react)), ..self }
    }

    pub fn selected(&self) -> Option<&Item> {
        self.shown.get(self.cursor)
    }

    /// Keeps the cursor on its item, if that is still there.
    pub fn refill(&mut self, items: Vec<Item>) {
        let selected = self.selected().map(|item| item.label.clone());
        self.items = items;
        self.search();
        self.cursor = self.shown.iter().position(|item| Some(&item.label) == selected.as_ref()).unwrap_or(0);
    }

    pub fn search(&mut self) {
        let query = self.query.as_deref().unwrap_or("").trim();
        let texts = self.items.iter().map(|item| format!("{} {}", item.label, item.detail));
        self.shown = rank(query, texts).into_iter().map(|index| self.items[index].clone()).collect();
        if let Some(typed) = self.typed.and_then(|typed| typed(self.heading, query)) {
            match self.shown.iter().position(|item| item.label == typed.label) {
                Some(index) => self.shown[..=index].rotate_right(1),
                None => self.shown.push(typed),
            }
        }
        self.cursor = 0;
    }

    pub fn retype(&mut self, session: &mut Session, change: impl FnOnce(&mut String)) {
        if let Some(query) = &mut self.query {
            change(query);
            self.is_offer = false;
            self.search();
            self.tell(session, Happening::Typed);
        }
    }

    fn tell(&mut self, session: &mut Session, happening: Happening) {
        self.react.clone().into_iter().for_each(|react| react(self, session, happening));
    }

    fn choose(&mut self, session: &mut Session, row: usize) {
        let Some(Item { stays, choose, .. }) = self.shown.get(row).cloned() else { return };
        self.cursor = row;
        if !stays {
            session.close();
        }
        session.later(move |session| choose(session));
    }

    fn is_answered_by(&self, key: Key) -> bool {
        let is_search = self.query.is_some() && key.typed().is_some();
        is_search
            || key.is_ctrl('c')
            || matches!(key.code, KeyCode::Up | KeyCode::Down | KeyCode::Tab | KeyCode::Esc)
    }

    fn press(&mut self, session: &mut Session, key: Key) {
        use Action as A;
        let typing = self.query.is_some();
        match (key.code, key.typed()) {
            _ if key.code == KeyCode::Esc || key.is_ctrl('c') => session.act(A::Back),
            (KeyCode::Enter, _) => self.choose(session, self.cursor),
            (KeyCode::Tab | KeyCode::BackTab, _) if !self.headings.is_empty() => {
                self.heading =
                    cycled(self.heading, if key.code == KeyCode::Tab { 1 } else { -1 }, self.headings.len());
                self.tell(session, Happening::Turned);
            }
            _ if key.code == KeyCode::Tab || key.is_ctrl('n') => session.act(A::Down),
            _ if key.code == KeyCode::BackTab || key.is_ctrl('p') => session.act(A::Up),
            _ if typing && key.is_ctrl('u') => self.retype(session, String::clear),
            (KeyCode::Backspace, _) => self.retype(session, |query| _ = query.pop()),
            (_, Some(c)) if typing => self.retype(session, |query| query.push(c)),
            (_, Some(' ')) => self.choose(session, self.cursor),
            (_, Some(digit @ '1'..='9')) => self.choose(session, usize::from(digit as u8 - b'1')),
            _ => match session.keymap.action(Scope::Main, key) {
                Some(action @ (A::Down | A::Up | A::PageDown | A::PageUp | A::Top | A::Bottom)) => {
                    session.act(action)
                }
                Some(action) if matches!(action, A::Quit | A::Back) || Some(action) == self.switched_by => {
                    session.act(A::Back)
                }
                _ => {}
            },
        }
    }
}

impl Screen for Menu {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(canvas, self, area);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        let keys = match self.switched_by {
            _ if self.is_offer => vec![("↓", "select"), ("type", "to search"), ("esc", "no, thanks")],
            Some(_) => vec![("1-9", "toggle"), ("↑↓", "move"), ("space", "toggle"), ("esc", "done")],
            None => vec![
                ("enter", "choose"),
                ("tab", self.heading_kind),
                ("↑↓", "move"),
                ("type", "to search"),
                ("esc", "close"),
            ],
        };
        let applies = |&(key, _): &(&str, _)| match key {
            "tab" => !self.headings.is_empty(),
            "type" => self.query.is_some(),
            _ => true,
        };
        keys.into_iter().filter(applies).map(|(key, label)| Hint { key: Err(key), label }).collect()
    }

    fn input(&mut self, session: &mut Session, event: &Event) -> bool {
        match event {
            Event::Key(key) if self.is_offer && !self.is_answered_by(Key::from(*key)) => {
                let event = event.clone();
                session.close();
                self.tell(session, Happening::Passed);
                session.request(move |app| app.input(&event));
            }
            Event::Key(key) => self.press(session, Key::from(*key)),
            Event::Paste(pasted) if self.query.is_some() => {
                self.retype(session, |query| query.push_str(&text::one_line(pasted)))
            }
            _ => return false,
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        self.tell(session, Happening::Dismissed);
        false
    }

    fn layer(&self) -> Layer {
        Layer::Menu
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor, self.shown.len()))
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        self.cursor = if std::mem::take(&mut self.is_offer) { 0 } else { row };
        self.tell(session, Happening::Moved);
    }

    fn click_row(&mut self, session: &mut Session, row: usize, _: bool) {
        self.choose(session, row);
    }
}

/// The indices of the texts that match every word of `query`, the best first.
pub fn rank(query: &str, texts: impl Iterator<Item = String>) -> Vec<usize> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
    let score = |(index, text): (usize, String)| {
        Some((pattern.score(Utf32Str::new(&text, &mut buffer), &mut matcher)?, index))
    };
    let mut scored: Vec<(u32, usize)> = texts.enumerate().filter_map(score).collect();
    scored.sort_by_key(|&(score, index)| (std::cmp::Reverse(score), index));
    // In a long text the letters of any word can be found somewhere, far apart.
    let best = scored.first().map_or(0, |(score, _)| *score);
    scored.into_iter().take_while(|(score, _)| 4 * score >= 3 * best).map(|(_, index)| index).collect()
}
