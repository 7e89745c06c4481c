//! A list to choose from, with fuzzy search.

use std::cell::Cell;
use std::sync::Arc;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::{Editable, Field, Plan};
use crate::model::{ModelSpec, Thinking};
use crate::question::Order;
use crate::trial::{Ablation, Digest, Job, JudgeChoice, MethodSpec, Technique};
use crate::tui::keymap::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Both,
    Narrator,
    Solver,
    Judge,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Both, Self::Narrator, Self::Solver, Self::Judge];

    pub fn title(self) -> &'static str {
        ["narrator and solver", "narrator", "solver", "judge"][self as usize]
    }
}

/// Menus that change while they are open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topic {
    Fixed,
    Techniques,
    Models(Role),
    /// With the folder that is listed.
    Places(String),
    /// With the theme to go back to.
    Themes(Option<String>),
}

/// Which questions a background run takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Many {
    pub questions: Vec<usize>,
    pub variants: Vec<Arc<crate::trial::Variant>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Nothing,
    Action(Action),
    Ask(Field),
    Toggle(Technique),
    Method(Arc<MethodSpec>),
    Orders,
    Order(Order),
    FollowUp,
    ThinkingLevels,
    Thinking(Thinking),
    Edit(Editable),
    Defaults,
    UseFiles,
    Model(Role, ModelSpec),
    Judge(JudgeChoice),
    Ablate(Ablation),
    Many(Many),
    Start(Plan),
    Show(Job),
    Cut(Technique),
    Filter(String),
    Baseline(Option<Digest>),
    Place(String),
    Theme(Option<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub label: String,
    pub detail: String,
    /// It is what is in force now.
    pub current: bool,
    pub choice: Choice,
}

impl Item {
    pub fn new(label: impl Into<String>, detail: impl Into<String>, choice: Choice) -> Self {
        Self { label: label.into(), detail: detail.into(), current: false, choice }
    }

    pub fn current_if(self, current: bool) -> Self {
        Self { current, ..self }
    }
}

pub struct Menu {
    pub title: String,
    pub topic: Topic,
    /// Shown above the items.
    pub intro: Vec<String>,
    pub items: Vec<Item>,
    /// `None` in a short menu, whose keys choose instead of typing.
    pub query: Option<String>,
    /// The items that match, the best first.
    pub shown: Vec<Item>,
    pub cursor: usize,
    pub top: Cell<usize>,
}

impl Menu {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let cursor = items.iter().position(|item| item.current).unwrap_or(0);
        let (title, shown) = (title.into(), items.clone());
        Self {
            title,
            topic: Topic::Fixed,
            intro: Vec::new(),
            items,
            query: None,
            shown,
            cursor,
            top: Cell::default(),
        }
    }

    pub fn searchable(self) -> Self {
        Self { query: Some(String::new()), ..self }
    }

    pub fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    pub fn introduced(self, intro: Vec<String>) -> Self {
        Self { intro, ..self }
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
        // What is typed may itself be the answer, though no list has it.
        let typed = match &self.topic {
            Topic::Models(role) => query.parse().ok().map(|model| Choice::Model(*role, model)),
            Topic::Places(_) => {
                (!query.is_empty() && !query.ends_with('/')).then(|| Choice::Place(query.into()))
            }
            _ => None,
        };
        if let Some(choice) = typed {
            let listed = self.shown.iter().position(|item| item.choice == choice);
            match listed {
                Some(index) => self.shown[..=index].rotate_right(1),
                None => self.shown.push(Item::new(query, "as typed", choice)),
            }
        }
        self.cursor = 0;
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
