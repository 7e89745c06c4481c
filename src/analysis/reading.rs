//! Makes tables easier for people to read, by leaving out what says nothing or has been said.

use std::collections::HashSet;

use super::caveats::HOLM_FAMILY;
use super::cell::Unit;
use super::{Cell, Shade, Table};

/// The columns that give a score by another rule.
const OTHER_SCORES: [&str; 2] = ["errors as 0", "no follow-ups"];

/// Leaves out the empty tables, the columns that are the same in every row, and each note after its first time.
pub fn for_reading(tables: Vec<Table>) -> Vec<Table> {
    let mut kept: Vec<Table> = Vec::new();
    let mut said = HashSet::new();
    let mut left_out: Option<Table> = None;
    for mut table in tables {
        // A report's first table has the answer and the caveats of all its tables.
        if let Some(earlier) =
            left_out.take().filter(|one| (one.report, &one.set) == (table.report, &table.set))
        {
            table.notes.splice(..0, earlier.notes);
            table.answer = earlier.answer.or(table.answer);
        }
        if is_empty(&table) {
            left_out = Some(table);
            continue;
        }
        hide_copies_of_the_score(&mut table);
        if table.notes.iter().any(|note| note.starts_with(HOLM_FAMILY)) {
            cut_notes_at(&mut table, " Holm p allows for");
            for note in table.notes.iter_mut().filter(|note| note.starts_with(HOLM_FAMILY)) {
                *note += " Intervals are not corrected.";
            }
        }
        let shared_figures = hide_constant_columns(&mut table);
        // The same words on another set or share are about other trials, if they give a number.
        let key = |note: &String| {
            let is_general = !note.contains(|c: char| c.is_ascii_digit());
            (note.clone(), if is_general { None } else { Some((table.set.clone(), table.held_out)) })
        };
        let notes = Vec::from_iter(table.notes.iter().filter(|note| said.insert(key(note))).cloned());
        table.notes = shared_figures.into_iter().chain(notes).collect();
        kept.push(table);
    }
    kept
}

/// Ends each note before the sentence that starts with these words.
fn cut_notes_at(table: &mut Table, words: &str) {
    for note in &mut table.notes {
        note.truncate(note.find(words).unwrap_or(note.len()));
    }
}

fn says_nothing(cell: &Cell) -> bool {
    ["", "0", "undefined"].contains(&cell.text.as_str())
}

/// Whether the table has no figure, apart from how many questions each row has.
fn is_empty(table: &Table) -> bool {
    let figures = || {
        table.rows.iter().flat_map(|row| &row[table.measuring_columns()]).filter(|cell| cell.header != "n")
    };
    figures().all(says_nothing) && figures().any(|cell| cell.text != "0")
}

/// Hides the other ways of scoring where they change nothing, and what the notes say of them.
fn hide_copies_of_the_score(table: &mut Table) {
    let texts =
        |table: &Table, header: &str| Vec::from_iter(table.cells_under(header).map(|cell| cell.text.clone()));
    for header in OTHER_SCORES {
        if texts(table, header) == texts(table, "score") {
            table.hide(header);
            cut_notes_at(table, &format!(" \"{header}\""));
        }
    }
}

/// Hides each column but the first that is the same in every row, and returns a note with what they said. Of a single
/// row, only the zeros are hidden. What a table is about stays: a figure with an interval, or a grid of colours.
fn hide_constant_columns(table: &mut Table) -> Option<String> {
    let first = &table.rows[0];
    let mut constant = Vec::new();
    for (index, cell) in first.iter().enumerate().skip(1) {
        let column = || table.rows.iter().map(|row| &row[index]);
        let has_interval = first.get(index + 1).is_some_and(|next| next.unit == Unit::Interval);
        let is_drawn = column().any(|cell| {
            matches!(cell.shade, Shade::Heat(_)) || cell.fields.iter().any(|(name, _)| name.ends_with("_low"))
        });
        let is_same =
            column().all(|other| other.text == cell.text) && (table.rows.len() > 1 || says_nothing(cell));
        // `fixed` without `broken` would mislead, and so would one subject's count without another's.
        let is_paired = ["fixed", "broken"].contains(&cell.header.as_str()) || cell.header.starts_with("in ");
        if is_same && !has_interval && !is_drawn && !is_paired {
            constant.push(cell.clone());
        }
    }
    if constant.iter().filter(|cell| cell.numeric).count() == first.iter().filter(|cell| cell.numeric).count()
    {
        constant.retain(says_nothing);
    }
    if constant.len() + 1 == first.len() {
        return None;
    }
    let mut shared = Vec::new();
    for cell in constant {
        table.hide(&cell.header);
        if !says_nothing(&cell) {
            shared.push(format!("{} {}", cell.header, cell.text));
        }
    }
    if shared.is_empty() { None } else { Some(format!("In every row: {}.", shared.join(", "))) }
}
