//! How a user chooses the value of a dimension: by its flag, its key in an experiment, or the explorer's menu.
//!
//! A value travels as the text that the flag takes, so the front ends need not know its type.

use super::Dimension;
use crate::method::Setup;
use crate::trial::Variant;

/// Says why a text is no value of a dimension.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(String);

impl ValueError {
    pub(super) fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// The form of a dimension's flag.
#[derive(Clone, Copy)]
pub enum Flag {
    /// `--NAME NUMBER`. The help calls the number by this letter.
    Number(&'static str),
    /// `--NAME A,B` makes a variant for each value.
    List,
    /// `--NAME A,B` is one value.
    Set,
    /// This flag takes nothing, and gives the value `off`.
    Off(&'static str),
}

/// How the explorer's menu asks for a value.
#[derive(Clone, Copy)]
pub enum MenuEntry {
    /// The value is typed on a line with this label.
    Typed(&'static str),
    /// The value is picked from a list, under an introduction if there is one.
    Listed { choices: fn(&Setup) -> Vec<Choice>, intro: Option<&'static str> },
    /// Choosing the entry switches between `on` and `off`.
    Switch,
}

/// One of the values that a menu lists.
pub struct Choice {
    pub value: String,
    pub meaning: String,
}

type Getter = Box<dyn Fn(&Setup) -> String + Send + Sync>;
type Setter = Box<dyn Fn(&mut Setup, &str) -> Result<(), ValueError> + Send + Sync>;
type Expansion = fn(&Setup, &str) -> Option<Vec<Setup>>;

/// The part of a [`Dimension`] that lets a user choose its value.
pub struct Setting {
    pub flag: Flag,
    pub help: String,
    /// The entry's title and form. A setting with a screen of its own has no entry.
    pub menu: Option<(String, MenuEntry)>,
    /// The warning for a run in which the flag is given, and no method reads the dimension.
    pub unread_warning: Option<&'static str>,
    get: Getter,
    set: Setter,
    expand: Option<Expansion>,
    argument: Option<fn(&Variant) -> Option<String>>,
}

impl Setting {
    /// Every dimension that a user can choose, with its setting.
    pub fn all() -> impl Iterator<Item = (&'static Dimension, &'static Self)> {
        Dimension::all().iter().filter_map(|dimension| Some((dimension, dimension.setting.as_ref()?)))
    }

    /// `set` must accept whatever `get` gives.
    pub(super) fn new(
        flag: Flag,
        help: impl Into<String>,
        get: impl Fn(&Setup) -> String + Send + Sync + 'static,
        set: impl Fn(&mut Setup, &str) -> Result<(), ValueError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            flag,
            help: help.into(),
            menu: None,
            unread_warning: None,
            get: Box::new(get),
            set: Box::new(set),
            expand: None,
            argument: None,
        }
    }

    pub(super) fn in_menu(self, title: impl Into<String>, entry: MenuEntry) -> Self {
        Self { menu: Some((title.into(), entry)), ..self }
    }

    pub(super) fn if_unread(self, warning: &'static str) -> Self {
        Self { unread_warning: Some(warning), ..self }
    }

    /// Lets a word of the flag's list stand for several values. `expand` gives `None` for any other word.
    pub(super) fn expanded_by(self, expand: Expansion) -> Self {
        Self { expand: Some(expand), ..self }
    }

    /// Gives a variant's value as the flag takes it, where the dimension's own words would not do.
    pub(super) fn in_command(self, argument: fn(&Variant) -> Option<String>) -> Self {
        Self { argument: Some(argument), ..self }
    }

    /// The set-up's value, as [`Self::set`] takes it.
    pub fn get(&self, setup: &Setup) -> String {
        (self.get)(setup)
    }

    /// Puts a value into the set-up. For a number, an empty text restores the default.
    pub fn set(&self, setup: &mut Setup, text: &str) -> Result<(), ValueError> {
        (self.set)(setup, text)
    }

    /// The set-ups that one word of the flag makes of `base`. There is at least one.
    pub fn setups_for(&self, base: &Setup, word: &str) -> Result<Vec<Setup>, ValueError> {
        if let Some(expand) = self.expand
            && let Some(setups) = expand(base, word)
        {
            return Ok(setups);
        }
        let mut setup = base.clone();
        self.set(&mut setup, word)?;
        Ok(vec![setup])
    }
}

impl Dimension {
    /// The variant's value as the dimension's flag takes it, or `None` if its method does not read the dimension.
    pub fn argument(&self, variant: &Variant) -> Option<String> {
        match self.setting.as_ref()?.argument {
            Some(argument) => argument(variant),
            None => self.value(variant),
        }
    }
}
