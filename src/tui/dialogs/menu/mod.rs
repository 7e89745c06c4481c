//! A list to choose from, in a box over the view.

mod draw;

use std::rc::Rc;

use crossterm::event::{Event, KeyCode};
use ratatui::prelude::{Position, Rect};

use crate::text::{self, fuzzy_matches, word_matches};
use crate::trial::Job;
use crate::tui::keymap::{Key, Scope};
use crate::tui::screen::{Hint, Layer, Screen, cycled};
use crate::tui::widgets::{Canvas, Hit};
use crate::tui::{Action, Session};

#[derive(Clone)]
pub struct Item {
    pub label: String,
    pub detail: String,
    /// Words that find the item, and are not shown.
    pub synonyms: String,
    /// The key that chooses the item. In a short menu where no item has one, digits choose.
    pub key: Option<char>,
    /// A title that stands over this item and those after it.
    pub section: Option<&'static str>,
    /// The item is what is in use now, or a switch that is on.
    pub is_current: bool,
    pub is_switch: bool,
    /// The menu stays open when the item is chosen.
    pub keeps_menu: bool,
    choose: Rc<dyn Fn(&mut Session)>,
}

impl Item {
    pub fn new(
        label: impl Into<String>,
        detail: impl Into<String>,
        choose: impl FnOnce(&mut Session) + Clone + 'static,
    ) -> Self {
        Self {
            label: label.into(),
            detail: detail.into(),
            synonyms: String::new(),
            key: None,
            section: None,
            is_current: false,
            is_switch: false,
            keeps_menu: false,
            choose: Rc::new(move |session: &mut Session| choose.clone()(session)),
        }
    }

    pub fn current_if(mut self, is_current: bool) -> Self {
        self.is_current = is_current;
        self
    }

    pub fn with_key(mut self, key: Option<char>) -> Self {
        self.key = key;
        self
    }

    pub fn keeping_menu(mut self) -> Self {
        self.keeps_menu = true;
        self
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MenuEvent {
    Typed,
    Moved,
    HeadingChanged,
    /// The session may have changed, and the items with it.
    Settled,
    Dismissed,
    /// An offer has closed on a key that was meant for the screen below.
    Passed,
}

type Reaction = Rc<dyn Fn(&mut Menu, &mut Session, MenuEvent)>;
type TypedItem = Rc<dyn Fn(&str) -> Option<Item>>;

#[derive(Default)]
pub struct Menu {
    pub title: String,
    /// Names that Tab goes through, each with a list of its own.
    pub headings: Vec<&'static str>,
    pub heading: usize,
    /// What the footer calls a heading.
    pub heading_kind: &'static str,
    /// Sentences above the items.
    pub intro: Vec<String>,
    pub items: Vec<Item>,
    /// `None` in a short menu, where keys choose and do not type.
    pub query: Option<String>,
    /// Makes an item of what is typed, which may be the answer though no list has it.
    pub typed_item: Option<TypedItem>,
    /// The query is read as the words of a sentence, not as letters of a name.
    pub matches_words: bool,
    /// The items that match the query, the best first.
    pub shown: Vec<Item>,
    pub cursor: usize,
    /// The menu opened unasked, and no item has been selected yet. A key may have been meant for the screen below.
    pub is_offer: bool,
    pub top: usize,
    pub react: Option<Reaction>,
}

impl Menu {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let cursor = items.iter().position(|item| item.is_current).unwrap_or(0);
        Self { title: title.into(), shown: items.clone(), items, cursor, ..Self::default() }
    }

    pub fn searchable(self) -> Self {
        Self { query: Some(String::new()), ..self }
    }

    pub fn introduced(self, intro: impl Into<String>) -> Self {
        Self { intro: vec![intro.into()], ..self }
    }

    pub fn reacting(self, react: impl Fn(&mut Menu, &mut Session, MenuEvent) + 'static) -> Self {
        Self { react: Some(Rc::new(react)), ..self }
    }

    /// Replaces the items, and keeps the cursor on its item if that is still there.
    pub fn refill(&mut self, items: Vec<Item>) {
        let selected = self.shown.get(self.cursor).map(|item| item.label.clone());
        self.items = items;
        self.search();
        self.cursor = self.shown.iter().position(|item| Some(&item.label) == selected.as_ref()).unwrap_or(0);
    }

    pub fn search(&mut self) {
        let query = self.query.as_deref().unwrap_or("").trim();
        let text = |item: &Item| format!("{} {} {}", item.label, item.synonyms, item.detail);
        let texts: Vec<String> = self.items.iter().map(text).collect();
        let mut found = if self.matches_words { word_matches(query, &texts) } else { Vec::new() };
        if found.is_empty() {
            found = fuzzy_matches(query, texts.into_iter());
        }
        self.shown = found.into_iter().map(|index| self.items[index].clone()).collect();
        if let Some(typed) = self.typed_item.as_ref().and_then(|make| make(query)) {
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
            self.tell(session, MenuEvent::Typed);
        }
    }

    fn tell(&mut self, session: &mut Session, event: MenuEvent) {
        if let Some(react) = self.react.clone() {
            react(self, session, event);
        }
    }

    fn turn_to(&mut self, session: &mut Session, heading: usize) {
        self.heading = heading;
        self.tell(session, MenuEvent::HeadingChanged);
    }

    fn choose(&mut self, session: &mut Session, row: usize) {
        let Some(Item { keeps_menu, choose, .. }) = self.shown.get(row).cloned() else { return };
        self.cursor = row;
        if !keeps_menu {
            session.screens.close();
        }
        session.screens.later(move |session| choose(session));
    }

    fn key_of(&self, row: usize) -> Option<char> {
        if self.query.is_some() || self.is_offer {
            None
        } else if self.shown.iter().any(|item| item.key.is_some()) {
            self.shown[row].key
        } else {
            char::from_digit(row as u32 + 1, 10)
        }
    }

    fn row_with_key(&self, letter: char) -> Option<usize> {
        (0..self.shown.len()).find(|&row| self.key_of(row) == Some(letter))
    }

    /// Whether a key is clearly meant for a menu that opened unasked.
    fn is_answered_by(&self, key: Key) -> bool {
        key.is_escape() || matches!(key.code, KeyCode::Up | KeyCode::Down | KeyCode::Tab)
    }

    fn press(&mut self, session: &mut Session, key: Key) {
        use Action as A;
        let takes_text = self.query.is_some();
        match (key.code, key.typed()) {
            _ if key.is_escape() => session.screens.act(A::Back),
            (KeyCode::Enter, _) => self.choose(session, self.cursor),
            (KeyCode::Tab | KeyCode::BackTab, _) if !self.headings.is_empty() => {
                let by = if key.code == KeyCode::Tab { 1 } else { -1 };
                self.turn_to(session, cycled(self.heading, by, self.headings.len()));
            }
            _ if key.code == KeyCode::Tab || key.is_ctrl('n') => session.screens.act(A::Down),
            _ if key.code == KeyCode::BackTab || key.is_ctrl('p') => session.screens.act(A::Up),
            _ if takes_text && key.is_ctrl('u') => self.retype(session, String::clear),
            (KeyCode::Backspace, _) => self.retype(session, |query| _ = query.pop()),
            (_, Some(letter)) if takes_text => self.retype(session, |query| query.push(letter)),
            (_, Some(' ')) => self.choose(session, self.cursor),
            (_, Some(letter)) if let Some(row) = self.row_with_key(letter) => {
                self.choose(session, row);
            }
            _ => match session.ui.keymap.action(Scope::Everywhere, key) {
                Some(action) if action.moves_cursor() => session.screens.act(action),
                Some(A::Quit | A::Back) => session.screens.act(A::Back),
                Some(A::Palette) => {
                    session.screens.act(A::Back);
                    session.screens.act(A::Palette);
                }
                _ => {}
            },
        }
    }
}

impl Screen for Menu {
    fn draw(&mut self, _: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(canvas, self, area);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        if self.is_offer {
            return vec![Hint::fixed("↓", "select"), Hint::fixed("esc", "close")];
        }
        let is_on_switch = self.shown.get(self.cursor).is_some_and(|item| item.is_switch);
        let mut hints = vec![Hint::fixed("enter", if is_on_switch { "turn on or off" } else { "choose" })];
        hints.push(Hint::fixed("↑↓", "move"));
        if !self.headings.is_empty() {
            hints.push(Hint::fixed("tab", self.heading_kind));
        }
        if self.query.is_some() {
            hints.push(Hint::fixed("type", "to search"));
        }
        let has_switches = self.items.iter().any(|item| item.is_switch);
        hints.push(Hint::fixed("esc", if has_switches { "done" } else { "close" }));
        hints
    }

    fn input(&mut self, session: &mut Session, event: &Event) -> bool {
        match event {
            Event::Key(key) if self.is_offer && !self.is_answered_by(Key::from(*key)) => {
                let event = event.clone();
                session.screens.close();
                self.tell(session, MenuEvent::Passed);
                session.screens.request(move |app| app.input(&event));
            }
            Event::Key(key) => self.press(session, Key::from(*key)),
            Event::Paste(pasted) if self.query.is_some() => {
                self.retype(session, |query| query.push_str(&text::one_line(pasted)));
            }
            _ => return false,
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        self.tell(session, MenuEvent::Dismissed);
        false
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        self.tell(session, MenuEvent::Settled);
        Vec::new()
    }

    fn layer(&self) -> Layer {
        Layer::Dialog
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor, self.shown.len()))
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        self.cursor = if self.is_offer { 0 } else { row };
        self.is_offer = false;
        self.tell(session, MenuEvent::Moved);
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        match hit {
            Hit::Row(row) => self.choose(session, row),
            Hit::Heading(heading) => self.turn_to(session, heading),
            _ => {}
        }
    }
}
