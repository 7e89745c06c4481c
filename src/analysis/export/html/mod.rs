//! One page with no script, whose policy forbids every request. It is written a trial at a time.

pub(super) mod passage;
mod table;
mod trials;
mod variants;

use std::io::Write;

use anyhow::Result;
use minijinja::{Environment, Value, context};

use super::{Document, GENERATOR, templates};
use crate::analysis::{BorrowedStories, Scope, Table, TrialSource};
use crate::trial::{MAX_TECHNIQUES, Results, Summary, Technique, Techniques};

/// Red, green and blue, by a technique's position.
const COLOURS: [&str; MAX_TECHNIQUES] = [
    "50 130 220",
    "40 170 110",
    "235 170 20",
    "165 100 230",
    "230 90 120",
    "20 185 200",
    "240 110 40",
    "150 190 30",
    "220 70 210",
    "90 90 245",
    "165 120 85",
    "125 135 150",
];

struct Page<'a> {
    templates: Environment<'static>,
    out: &'a mut dyn Write,
}

impl Page<'_> {
    /// The text is rendered first, so that a closed pipe is an `io::Error` and not a template's.
    fn add(&mut self, template: &str, values: Value) -> Result<()> {
        let html = self.templates.get_template(template)?.render(values)?;
        Ok(self.out.write_all(html.as_bytes())?)
    }
}

pub fn write(
    document: &Document,
    results: &Results,
    scope: &Scope,
    source: &dyn TrialSource,
    mut trials: Vec<&Summary>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut page = Page { templates: templates::load()?, out };
    let report = |tables: &[Table]| {
        context! { name => tables[0].report.name(), tables => Value::from_iter(tables.iter().map(table::table)) }
    };
    let technique = |one: &Technique| {
        context! { tag => one.tag(), words => one.words(), colour => COLOURS[one.position() % MAX_TECHNIQUES] }
    };
    let techniques =
        Techniques::papers_and(document.variants.iter().flat_map(|named| &named.variant.techniques));
    let borrowed = BorrowedStories::find(results, scope, source)?;
    let top = context! {
        set => document.set,
        reminder => document.reminder,
        reports => Value::from_iter(document.tables.chunk_by(|a, b| a.report == b.report).map(report)),
        techniques => Value::from_iter(techniques.iter().map(technique)),
        notes => Value::from_iter(scope.notes(results).into_iter().chain(borrowed.note_on_texts())),
    };
    page.add("reports.html", top)?;
    trials.sort_by_key(|trial| trial.question);
    for of_question in trials.chunk_by(|a, b| a.question == b.question) {
        trials::write(&mut page, results, source, of_question, &borrowed)?;
    }
    let variants = Value::from_iter(document.variants.iter().map(|named| variants::variant(named)));
    page.add("variants.html", context! { variants, generator => GENERATOR })
}
