//! Reads a question file by its content.
//!
//! `source` turns bytes into a table, `columns` says what each column holds, `draft` takes one row apart,
//! `style` decides how the file writes its answers, and `assemble` makes the set.

mod assemble;
mod cells;
mod choices;
mod columns;
mod draft;
mod field;
mod literal;
mod notes;
mod prose;
mod second;
mod source;
mod style;
mod table;
mod unread;
mod verdicts;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use field::ColumnMap;

use self::assemble::Commas;
use super::{AnswerStyle, NumberReader, Question, QuestionSet};

/// Far above real sets: JEEBench is 0.4 MB.
const MAX_BYTES: u64 = 256 << 20;
const MAX_ROWS: usize = 1_000_000;
const MAX_CELLS: u64 = 10_000_000;

/// What a user can say about a file that does not explain itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    pub answer_style: Option<AnswerStyle>,
    pub columns: Vec<ColumnMap>,
    /// Leave out rows that cannot be read, each with a warning, instead of refusing the file.
    pub skip_bad_rows: bool,
    pub sheet: Option<String>,
    pub encoding: Option<String>,
}

impl ReadOptions {
    /// The arguments that give these options on the command line.
    pub fn flags(&self) -> Vec<String> {
        let style = self.answer_style.map(|style| format!("--answer-style={}", style.name()));
        let columns = self.columns.iter().map(|map| format!("--column={}={}", map.field.name(), map.header));
        let others = [
            self.skip_bad_rows.then(|| "--skip-bad-rows".into()),
            self.sheet.as_ref().map(|sheet| format!("--sheet={sheet}")),
            self.encoding.as_ref().map(|encoding| format!("--encoding={encoding}")),
        ];
        style.into_iter().chain(columns).chain(others.into_iter().flatten()).collect()
    }
}

/// Names the file, the row if there is one, the cause and the next step. Several bad rows take a line each.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

pub fn read_file(
    path: &Path,
    options: &ReadOptions,
    numbers: NumberReader,
) -> Result<QuestionSet, ReadError> {
    let file = path.display().to_string();
    let bytes = load(path).map_err(|cause| ReadError(format!("{file}: {cause}")))?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(QuestionSet { name, ..parse(&file, &bytes, options, numbers)? })
}

/// `file` is the name that messages use.
pub(super) fn parse(
    file: &str,
    bytes: &[u8],
    options: &ReadOptions,
    numbers: NumberReader,
) -> Result<QuestionSet, ReadError> {
    let mut notes = notes::Notes::new(file);
    let read = source::with_table(bytes, options, &mut notes, |table, notes| {
        assemble::questions(table, options, Commas::AsTheFileShows, numbers, notes)
    });
    let (format, questions) = read.map_err(|cause| ReadError(format!("{file}: {cause}")))?;
    let warnings = notes.finish(questions.len(), options.skip_bad_rows).map_err(ReadError)?;
    Ok(QuestionSet { name: file.into(), format, questions, warnings })
}

/// The question of each record, or none if it was skipped.
type RecordQuestions = Vec<Option<Arc<Question>>>;

/// The questions of another tool's results, read as a file of these records would be, and the warnings.
/// A record that is `None` is skipped, and keeps its number in messages.
pub fn read_records(
    file: &str,
    records: Vec<Option<serde_json::Value>>,
    options: &ReadOptions,
    numbers: NumberReader,
) -> Result<(RecordQuestions, Vec<String>), ReadError> {
    let mut notes = notes::Notes::new(file);
    let (mut places, mut rows) = (Vec::new(), Vec::new());
    for (number, record) in (1..).zip(records) {
        let place = table::Place::Item(number);
        places.push(record.is_some().then_some(place));
        rows.extend(record.map(|record| (place, Ok(record))));
    }
    let read = source::json::from_records(rows)
        .and_then(|table| assemble::questions(table, options, Commas::GroupThousands, numbers, &mut notes));
    let (_, questions) = read.map_err(|cause| ReadError(format!("{file}: {cause}")))?;
    let bad = notes.bad_places();
    let warnings = notes.finish(questions.len(), options.skip_bad_rows).map_err(ReadError)?;
    let mut questions = questions.into_iter();
    let question_at = |place: Option<table::Place>| match place {
        Some(place) if !bad.contains(&place) => questions.next(),
        _ => None,
    };
    Ok((places.into_iter().map(question_at).collect(), warnings))
}

fn load(path: &Path) -> Result<Vec<u8>, String> {
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "no such file; check the path".to_owned(),
        _ => format!("cannot be read: {error}"),
    };
    if path.is_dir() {
        return Err("this is a folder; name a question file inside it".into());
    }
    let file = File::open(path).map_err(explain)?;
    let size = file.metadata().map_err(explain)?.len();
    within_limits(size, 0)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(explain)?;
    within_limits(bytes.len() as u64, 0)?;
    Ok(bytes)
}

fn within_limits(bytes: u64, rows: usize) -> Result<(), String> {
    if bytes > MAX_BYTES {
        Err(format!("it holds more than the limit of {} MB; split it into smaller files", MAX_BYTES >> 20))
    } else if rows > MAX_ROWS {
        Err(format!("it holds more than the limit of {MAX_ROWS} rows; split it into smaller files"))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests;
