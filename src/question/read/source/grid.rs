//! Finds the table in a sheet's rows: below any title, with a header or in MMLU's bare layout.

use serde_json::Value;

use crate::question::inline::{MAX_OPTIONS, letter_index};
use crate::question::letter;
use crate::question::read::error::{FileProblem, RowProblem};
use crate::question::read::field::{ColumnMap, Field, header_key};
use crate::question::read::notes::Notes;
use crate::question::read::table::{Row, Table};

pub const HEADER_SEARCH_ROWS: usize = 30;
const LONGEST_HEADER: usize = 80;
/// The fewest columns of a table without a header: a question, two options and an answer.
const NARROWEST_BARE: usize = 4;

pub fn table<'a>(
    rows: impl Iterator<Item = Row> + 'a,
    maps: &[ColumnMap],
    notes: &mut Notes,
) -> Result<Table<'a>, FileProblem> {
    let mut rows = rows.filter(|row| !is_decoration(row));
    let mut head: Vec<Row> = rows.by_ref().take(HEADER_SEARCH_ROWS).collect();
    // Of equally good headers, the first is taken.
    let best = (0..head.len()).rev().max_by_key(|&at| (header_merit(&head[at], maps), head[at].cells.len()));
    let named = best.filter(|&at| header_merit(&head[at], maps) > 0);
    let headerless = named.is_none() && is_headerless(&head);
    // Failing that, the first full row is a header in words unknown, which the error will list.
    let fullest = head.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_full = |row: &Row| if headerless { row.cells.len() > 2 } else { row.cells.len() * 2 > fullest };
    let start = named.or_else(|| head.iter().position(is_full)).ok_or(FileProblem::NoQuestions)?;
    for row in head.drain(..start).filter(|row| headerless || row.cells.len() >= NARROWEST_BARE) {
        notes.warn_at(row.place, "this stands above the table and is not read");
    }
    let headers = if headerless { bare_headers(&head, notes) } else { texts_by_column(&head.remove(0)) };

    let own_headers = headers.clone();
    // Files joined end to end repeat their header.
    let is_repeat = move |row: &Row| {
        let is_header = |(at, text): (usize, String)| {
            own_headers.get(at).is_some_and(|own| own == text.trim_matches('\u{feff}'))
        };
        row.cells.len() > 1 && row.texts().all(is_header)
    };
    let width = headers.len();
    let check_width = move |mut row: Row| {
        if row.fault.is_none() && row.width() > width {
            row.fault = Some(RowProblem::TooManyCells { cells: row.width(), columns: width });
        }
        row
    };
    let rows = head.into_iter().chain(rows).filter(move |row| !is_repeat(row)).map(check_width);
    Ok(Table { headers, headerless, rows: Box::new(rows) })
}

/// Whether a row is empty, a rule such as `---`, a `# comment` or a Markdown fence.
fn is_decoration(row: &Row) -> bool {
    let is_mark = |text: &str| {
        (text.len() >= 3 && text.chars().all(|c| "-=_:+ ".contains(c)))
            || (row.width() == 1 && (text.starts_with("# ") || text.starts_with("```")))
    };
    row.fault.is_none()
        && row.cells.iter().all(|(_, cell)| matches!(cell, Ok(Value::String(text)) if is_mark(text.trim())))
}

/// How many of the row's cells are known headers; 0 unless it names the question and something more.
pub fn header_merit(row: &Row, maps: &[ColumnMap]) -> usize {
    let short = row.texts().filter(|(_, text)| text.len() <= LONGEST_HEADER);
    let keys: Vec<String> = short.map(|(_, text)| header_key(&text)).collect();
    let names = |field: Field, own: &str| {
        field.has_key(own) || maps.iter().any(|map| map.field == field && header_key(&map.header) == own)
    };
    let Some(question) = keys.iter().position(|key| names(Field::Question, key)) else { return 0 };
    // A row of data may have "stem" or "q" among its options.
    let is_first = question == 0 && keys.len() == row.cells.len();
    let names_answer = || keys.iter().any(|key| key != "a" && names(Field::Answer, key));
    if ends_in_answer(row) && !is_first && !names_answer() {
        return 0;
    }
    let known = keys.iter().filter(|key| Field::ALL.into_iter().any(|field| names(field, key))).count();
    if known > 1 || row.cells.len() != 2 { known } else { 0 }
}

/// Whether the rows start at once with questions, each ending in a letter or a small number.
pub fn is_headerless(head: &[Row]) -> bool {
    let full: Vec<&Row> = head.iter().filter(|row| row.cells.len() > 2).collect();
    full.first().is_some_and(|first| ends_in_answer(first))
        && full.iter().filter(|row| ends_in_answer(row)).count() * 2 >= full.len()
        && full.iter().any(|row| row.texts().take(2).any(|(_, text)| text.contains(char::is_alphabetic)))
}

fn ends_in_answer(row: &Row) -> bool {
    let is_answer =
        |text: &str| letter_index(text).is_some() || text.parse().is_ok_and(|n: usize| n <= MAX_OPTIONS);
    row.width() >= NARROWEST_BARE && row.texts().next_back().is_some_and(|(_, text)| is_answer(&text))
}

/// Makes up the headers of a table that has none: perhaps an id, then the question, its options and the answer.
fn bare_headers(head: &[Row], notes: &mut Notes) -> Vec<String> {
    let rows_of = |width: &usize| head.iter().filter(|row| row.width() == *width).count();
    let width = head.iter().rev().map(Row::width).max_by_key(rows_of).unwrap_or(0);
    let margin = head.iter().filter_map(|row| row.cells.first()).map(|(at, _)| *at).min().unwrap_or(0);
    let is_id = |text: &str| {
        text.contains(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let mut headers = vec![String::new(); margin];
    if head.iter().all(|row| row.texts().next().is_some_and(|(_, text)| is_id(&text))) {
        headers.push("id".into());
    }
    headers.push("question".into());
    let options = width.saturating_sub(headers.len() + 1);
    headers.extend((0..options).map(|index| format!("option {}", letter(index))));
    headers.push("answer".into());
    if options != 4 || headers.len() != margin + 6 {
        let read = headers.join(", ");
        notes
            .warn(format!("there is no header, so the columns are read as {read}; add one if that is wrong"));
    }
    headers
}

fn texts_by_column(row: &Row) -> Vec<String> {
    let mut headers = vec![String::new(); row.width()];
    for (at, text) in row.texts() {
        headers[at] = text;
    }
    headers
}
