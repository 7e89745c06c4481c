//! Reads a question file by its content.
//!
//! `source` turns bytes into a table, `columns` says what each column holds, `draft` takes one row apart,
//! `file_style` decides how the file names options, `free_form` reads the answers without options, and `questions` makes the set.

mod columns;
mod draft;
mod error;
mod field;
mod file_style;
mod free_form;
mod limits;
mod literal;
mod notes;
mod option_cell;
mod questions;
mod row_fields;
mod second_answers;
mod source;
mod table;
mod text_parts;
mod unread_columns;
mod verdicts;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use field::ColumnMap;

use self::error::{FileProblem, ReadError};
use self::free_form::Commas;
use self::limits::{MAX_BYTES, check_file_size};
use self::notes::Notes;
use self::source::json::{self, Record};
use self::table::RowPlace;
use super::{AnswerStyle, Question, QuestionSet};
use crate::answer::Tolerance;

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
    /// Overrides what the set says of how close a number must be.
    pub tolerance: Option<Tolerance>,
}

impl ReadOptions {
    /// The arguments that give these options on the command line.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        flags.extend(self.answer_style.map(|style| format!("--answer-style={}", style.name())));
        flags.extend(self.columns.iter().map(|map| format!("--column={}={}", map.field, map.header)));
        if self.skip_bad_rows {
            flags.push("--skip-bad-rows".into());
        }
        flags.extend(self.sheet.as_ref().map(|sheet| format!("--sheet={sheet}")));
        flags.extend(self.encoding.as_ref().map(|encoding| format!("--encoding={encoding}")));
        flags.extend(self.tolerance.map(|tolerance| format!("--tolerance={tolerance}")));
        flags
    }
}

/// Reads the question file at `path`, whatever its kind. The set is named after the file's stem.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<QuestionSet, ReadError> {
    let file = path.display().to_string();
    let bytes = load(path).map_err(|problem| Notes::new(&file).refusal(problem))?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(QuestionSet { name, ..parse(&file, &bytes, options)? })
}

/// Reads a question file's content. `file` is the name that messages use.
pub(super) fn parse(file: &str, bytes: &[u8], options: &ReadOptions) -> Result<QuestionSet, ReadError> {
    let mut notes = Notes::new(file);
    let read = source::with_table(bytes, options, &mut notes, |table, notes| {
        questions::from_table(table, options, Commas::AsTheFileShows, notes)
    });
    let set = read.map_err(|problem| notes.refusal(problem))?;
    notes.finish(set, options)
}

/// The questions in another tool's results.
pub struct RecordQuestions {
    /// The question of each record, or `None` if the record was skipped.
    pub questions: Vec<Option<Arc<Question>>>,
    pub warnings: Vec<String>,
}

/// Reads the questions of another tool's results, as a file of these records would be read.
/// A record that is `None` is skipped, and keeps its number in messages.
pub fn read_records(
    file: &str,
    records: Vec<Option<serde_json::Value>>,
    options: &ReadOptions,
) -> Result<RecordQuestions, ReadError> {
    let mut notes = Notes::new(file);
    let mut by_record = vec![None; records.len()];
    let (mut indices, mut rows) = (Vec::new(), Vec::new());
    for (index, record) in records.into_iter().enumerate() {
        let Some(value) = record else { continue };
        indices.push(index);
        rows.push(Record { place: RowPlace::Item(index + 1), value: Ok(value) });
    }
    let read = json::from_records(rows)
        .and_then(|table| questions::from_table(table, options, Commas::GroupThousands, &mut notes));
    let set = read.map_err(|problem| notes.refusal(problem))?;
    let bad_places = notes.bad_places();
    indices.retain(|index| !bad_places.contains(&RowPlace::Item(index + 1)));
    let set = notes.finish(set, options)?;
    for (index, question) in indices.into_iter().zip(set.questions) {
        by_record[index] = Some(question);
    }
    Ok(RecordQuestions { questions: by_record, warnings: set.warnings })
}

/// A question with its JSON, which has further fields for the caller to read.
pub struct QuestionRecord {
    pub question: Arc<Question>,
    pub json: serde_json::Value,
    /// The file and the record's place in it, for messages.
    pub place: String,
}

/// Reads a JSON file of questions, and keeps each one's record. A bad record is skipped, and named in `warnings`.
/// `own_fields` are the caller's, and no part of a question.
pub fn read_with_records(
    path: &Path,
    own_fields: &[&str],
    warnings: &mut Vec<String>,
) -> Result<Vec<QuestionRecord>, ReadError> {
    let file = path.display().to_string();
    let options = ReadOptions { skip_bad_rows: true, ..ReadOptions::default() };
    let mut notes = Notes::new(&file);
    let mut values = Vec::new();
    let mut read = || {
        let mut records = source::json_records(&load(path)?, &mut notes)?;
        values.extend(records.iter().filter_map(|record| Some((record.place, record.value.clone().ok()?))));
        for record in &mut records {
            if let Ok(serde_json::Value::Object(fields)) = &mut record.value {
                fields.retain(|name, _| !own_fields.contains(&name.as_str()));
            }
        }
        questions::from_table(json::from_records(records)?, &options, Commas::AsTheFileShows, &mut notes)
    };
    let set = read().map_err(|problem| notes.refusal(problem))?;
    let bad_places = notes.bad_places();
    values.retain(|(place, _)| !bad_places.contains(place));
    let set = notes.finish(set, &options)?;
    warnings.extend(set.warnings);
    let pairs = values.into_iter().zip(set.questions);
    Ok(pairs
        .map(|((place, json), question)| QuestionRecord { question, json, place: format!("{file}, {place}") })
        .collect())
}

/// Reads the records of a JSON or JSON Lines file that holds no questions. Each comes with its place, for messages.
pub fn read_json_records(path: &Path) -> Result<Vec<(String, serde_json::Value)>, ReadError> {
    let file = path.display().to_string();
    let mut notes = Notes::new(&file);
    let records = load(path).and_then(|bytes| source::json_records(&bytes, &mut notes));
    let mut values = Vec::new();
    for Record { place, value } in records.map_err(|problem| notes.refusal(problem))? {
        values.push((format!("{file}, {place}"), value.unwrap_or_default()));
    }
    Ok(values)
}

fn load(path: &Path) -> Result<Vec<u8>, FileProblem> {
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => FileProblem::NotFound,
        _ => FileProblem::Io(error),
    };
    if path.is_dir() {
        return Err(FileProblem::Folder);
    }
    let file = File::open(path).map_err(explain)?;
    let size = file.metadata().map_err(explain)?.len();
    check_file_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(explain)?;
    check_file_size(bytes.len() as u64)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests;
