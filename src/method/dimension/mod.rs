//! The dimensions of a variant: the ways in which one variant can differ from another.
//!
//! `table.rs` has a row for each. A variant's name, its differences from another and its rows in a report are derived
//! here. The command line, the explorer's menu, the bookmark and the copied command loop over [`Setting::all`].

mod factor;
mod setting;
mod table;
mod words;

pub use factor::Factor;
use setting::{Choice, ValueError};
pub use setting::{Flag, MenuEntry, Setting};

use crate::model::ServerFields;
use crate::trial::Variant;

type Reader<T> = Box<dyn Fn(&Variant) -> T + Send + Sync>;

/// Says in phrases what changed from an old variant to a new one.
type Comparison = fn(old: &Variant, new: &Variant) -> Vec<String>;

/// One row of the table of dimensions.
pub struct Dimension {
    /// The dimension's word in flags, experiments, bookmarks, reports and differences.
    pub name: &'static str,
    value: Reader<Option<String>>,
    name_parts: Option<Reader<Vec<String>>>,
    report: Option<Reader<Option<String>>>,
    changes: Option<Comparison>,
    setting: Option<Setting>,
    /// The dimension that this one belongs to in a comparison, and else its own name.
    factor: &'static str,
}

impl Dimension {
    /// Every dimension, in the order of the parts of a variant's name.
    pub fn all() -> &'static [Self] {
        &table::DIMENSIONS
    }

    /// Starts a row. `value` gives a variant's value in words, or `None` if its method does not read the dimension.
    fn new(name: &'static str, value: impl Fn(&Variant) -> Option<String> + Send + Sync + 'static) -> Self {
        Self {
            name,
            value: Box::new(value),
            name_parts: None,
            report: None,
            changes: None,
            setting: None,
            factor: name,
        }
    }

    /// Gives the parts that the dimension adds to a variant's name. A default value must add none.
    fn in_name<Parts: IntoIterator<Item = String>>(
        self,
        parts: impl Fn(&Variant) -> Parts + Send + Sync + 'static,
    ) -> Self {
        Self { name_parts: Some(Box::new(move |variant| parts(variant).into_iter().collect())), ..self }
    }

    /// Gives a report other words than the value. `None` leaves the row out.
    fn in_report(self, words: fn(&Variant) -> Option<String>) -> Self {
        Self { report: Some(Box::new(words)), ..self }
    }

    /// Replaces the usual comparison of two values, whose phrase is `NAME OLD → NEW`.
    fn compared_by(self, changes: Comparison) -> Self {
        Self { changes: Some(changes), ..self }
    }

    /// Counts a difference in this dimension as one in `factor`, which it comes with.
    fn part_of(self, factor: &'static str) -> Self {
        Self { factor, ..self }
    }

    /// Lets a user choose the value.
    fn set_by(self, setting: Setting) -> Self {
        Self { setting: Some(setting), ..self }
    }

    /// The variant's value in words, or `None` if its method does not read this dimension.
    pub fn value(&self, variant: &Variant) -> Option<String> {
        (self.value)(variant)
    }

    /// The variant's value as a report gives it, or `None` if the report has no row for it.
    pub fn reported_value(&self, variant: &Variant) -> Option<String> {
        self.report.as_ref().unwrap_or(&self.value)(variant)
    }

    /// Says how two variants differ in this dimension. The list is empty if they agree, or if only one reads it.
    pub fn changes(&self, old: &Variant, new: &Variant) -> Vec<String> {
        match self.changes {
            Some(changes) => changes(old, new),
            None => change(self.name, self.value(old), self.value(new)),
        }
    }
}

/// The phrase `NAME OLD → NEW`, if there are two values and they differ.
fn change(name: &str, old: Option<String>, new: Option<String>) -> Vec<String> {
    match (old, new) {
        (Some(old), Some(new)) if old != new => vec![format!("{name} {old} → {new}")],
        _ => Vec::new(),
    }
}

impl Variant {
    /// The variant's name, such as `story-of-thought/llama3:70b/AN+ME/seed=1`. The store may add to it.
    pub fn name(&self) -> String {
        let mut parts = vec![self.method.name.clone(), self.models_label()];
        parts.extend(self.departures());
        parts.join("/")
    }

    /// The name for a table of variants like this one. It leaves out the servers' `body`, which the rows give.
    pub fn family_name(&self) -> String {
        Self { bodies: ServerFields::default(), ..self.clone() }.name()
    }

    /// The parts of the variant's name that say how it departs from its method's defaults.
    pub fn departures(&self) -> Vec<String> {
        let readers = Dimension::all().iter().filter_map(|dimension| dimension.name_parts.as_ref());
        readers.flat_map(|parts| parts(self)).collect()
    }

    /// Says what changed on the way from `old` to this variant, in a phrase for each change.
    pub fn changes_from(&self, old: &Self) -> Vec<String> {
        Dimension::all().iter().flat_map(|dimension| dimension.changes(old, self)).collect()
    }
}
