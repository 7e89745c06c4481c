//! The grid's columns, each with a label that is narrow enough to stand over it.

use std::sync::Arc;

use crate::analysis::{self, Scope, Slice};
use crate::text;
use crate::trial::Variant;
use crate::tui::Session;

const LABEL_WIDTH: usize = 8;
const LABEL_ROWS: usize = 3;

pub struct Column {
    pub variant: Arc<Variant>,
    /// The variant's place in the results, if it has any.
    pub index: Option<usize>,
    /// The rows of the label.
    pub label: Vec<String>,
    /// The score on the list's questions that are not held out.
    pub score: String,
}

/// Every variant with results that is not hidden, and those about to have some. There is always one.
pub fn of(session: &Session) -> Vec<Column> {
    let results = &session.selection.results;
    let mut questions = session.selection.rows.clone();
    questions.sort_unstable();
    let slice = session.slice().unwrap_or(Slice { questions, label: String::new(), picked: None });
    let scores = analysis::scores(results, &Scope { slice: Some(slice), ..Scope::default() });
    let column = |(index, label): (usize, String)| {
        let score = scores[index].map_or("-".into(), |mean| format!("{:.0}%", 100.0 * mean));
        let variant = results.variants[index].variant.clone();
        Column { variant, index: Some(index), label: broken(&label), score }
    };
    let shown =
        results.short_labels().into_iter().enumerate().filter(|(index, _)| !results.variants[*index].hidden);
    let mut columns: Vec<Column> = shown.map(column).collect();
    let coming = session.runs.of_many_questions().into_iter().flat_map(|run| &run.variants);
    for variant in coming.chain([&session.shown.job.variant]) {
        let has_column = columns.iter().any(|column| column.variant == *variant);
        let is_known = has_column || session.selection.index_of(variant).is_some();
        if !is_known || columns.is_empty() {
            let label = Some(variant.departures().join("/")).filter(|label| !label.is_empty());
            let label = results.reworded(&label.unwrap_or(variant.method.name.clone()));
            let label = broken(&label);
            columns.push(Column { variant: variant.clone(), index: None, label, score: "-".into() });
        }
    }
    columns
}

/// Breaks a label after its separators. Labels differ at their ends, so the start gives way.
fn broken(label: &str) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for piece in text::one_line(label).split_inclusive(['/', '~', '-', '+', '=', ' ', ':', '@']) {
        match rows.last_mut().filter(|row| text::width(row) + text::width(piece) <= LABEL_WIDTH) {
            Some(row) => row.push_str(piece),
            None => rows.push(text::clip(piece, LABEL_WIDTH).into_owned()),
        }
    }
    rows.split_off(rows.len().saturating_sub(LABEL_ROWS))
}
