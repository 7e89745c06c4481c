//! What every kind of file is turned into: named columns, and rows of cells.

use serde_json::Value;

use super::error::RowProblem;
use crate::question::number::undo_f32_widening;

pub struct Table<'a> {
    pub headers: Vec<String>,
    /// The headers are the reader's own: the file has MMLU's columns and no header row.
    pub headerless: bool,
    /// The rows are read on demand, so that a large file of something else is refused at its header.
    pub rows: Box<dyn Iterator<Item = Row> + 'a>,
}

/// Where a row stands, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowPlace {
    /// `row` is as a spreadsheet shows it. Cells with line breaks push the `line` of a text file further down.
    Row {
        row: usize,
        line: usize,
    },
    Line(usize),
    Item(usize),
}

impl RowPlace {
    pub fn row(row: usize) -> Self {
        Self::Row { row, line: row }
    }
}

impl std::fmt::Display for RowPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Row { row, line } if row == line => write!(f, "row {row}"),
            Self::Row { row, line } => write!(f, "row {row} (line {line})"),
            Self::Line(line) => write!(f, "line {line}"),
            Self::Item(item) => write!(f, "item {item}"),
        }
    }
}

pub type CellValue = Result<Value, LostValue>;

/// Why a spreadsheet's cell no longer has what its author typed. The loss matters only in a column that is read.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum LostValue {
    #[error("holds a formula without its result; open the file in a spreadsheet and save it again")]
    FormulaWithoutResult,
    #[error(
        "holds a date or time, which is what a spreadsheet makes of 1/2 or 3:1; format the cell as text and \
             type it again"
    )]
    Date,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub place: RowPlace,
    /// The cells that hold something, each with its column.
    pub cells: Vec<(usize, CellValue)>,
    /// Why the row as a whole cannot be trusted.
    pub fault: Option<RowProblem>,
}

impl Row {
    pub fn new(place: RowPlace, cells: impl IntoIterator<Item = (usize, CellValue)>) -> Self {
        let cells = cells.into_iter().filter(|(_, cell)| !cell.as_ref().is_ok_and(is_blank)).collect();
        Self { place, cells, fault: None }
    }

    pub fn faulty(place: RowPlace, fault: RowProblem) -> Self {
        Self { place, cells: Vec::new(), fault: Some(fault) }
    }

    pub fn cell(&self, column: usize) -> Option<&CellValue> {
        self.cells.iter().find(|(at, _)| *at == column).map(|(_, cell)| cell)
    }

    /// The cell's value, unless that is lost or holds only blanks, as `[]` does.
    pub fn filled(&self, column: usize) -> Option<&Value> {
        self.cell(column)?.as_ref().ok().filter(|value| is_filled(value))
    }

    /// The columns of the cells that hold more than blanks.
    pub fn filled_columns(&self) -> impl Iterator<Item = usize> {
        let holds_something = |cell: &CellValue| cell.is_err() || cell.as_ref().is_ok_and(is_filled);
        self.cells.iter().filter(move |(_, cell)| holds_something(cell)).map(|(column, _)| *column)
    }

    /// The cells that are plain text or numbers, trimmed, each with its column.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = (usize, String)> {
        self.cells
            .iter()
            .filter_map(|(at, cell)| Some((*at, scalar_text(cell.as_ref().ok()?)?.trim().to_owned())))
    }

    /// The number of columns up to the last that holds something.
    pub fn width(&self) -> usize {
        self.cells.last().map_or(0, |(at, _)| at + 1)
    }
}

pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_filled),
        Value::Object(map) => map.values().any(is_filled),
        _ => !is_blank(value),
    }
}

/// Whether `text` is an error code, which is what a spreadsheet makes of a text that starts with `=`, `+` or `-`.
pub fn is_spreadsheet_error(text: &str) -> bool {
    ["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A", "#ERROR!"].contains(&text)
}

/// The text of anything but a list or an object, with one kind of line end.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::Bool(true) => Some("True".into()),
        Value::Bool(false) => Some("False".into()),
        Value::Number(number) => undo_f32_widening(&number.to_string()).or_else(|| Some(number.to_string())),
        Value::String(text) if text.contains('\r') => Some(text.replace("\r\n", "\n").replace('\r', "\n")),
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Object(_) => None,
    }
}
