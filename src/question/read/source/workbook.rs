//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use serde_json::Value;

use super::grid::{self, HEAD};
use crate::question::quote::{quote, quote_all};
use crate::question::read::ReadOptions;
use crate::question::read::notes::Notes;
use crate::question::read::table::{Cell, Place, Row, Table};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// The sheet that the user names, or else the first visible one with questions.
pub fn table(bytes: &[u8], options: &ReadOptions, notes: &mut Notes) -> Result<Table<'static>, String> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        "this is an archive, or a workbook that is damaged or has a password; unpack it, or save it again as xlsx"
    })?;
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = &options.sheet {
        let names = || sheets.iter().map(|sheet| &sheet.name);
        let name = names().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let name = name.ok_or_else(|| {
            format!("--sheet names {}, but the sheets are {}", quote(wanted), quote_all(names()))
        })?;
        return grid::table(rows(&mut workbook, name)?.into_iter(), &options.columns, notes);
    }
    let mut filled = Vec::new();
    for sheet in sheets.iter().filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
    {
        let rows = rows(&mut workbook, &sheet.name)?;
        let head = rows.get(..HEAD).unwrap_or(&rows);
        let has_questions =
            grid::is_headerless(head) || head.iter().any(|row| grid::header_merit(row, &options.columns) > 1);
        if !rows.is_empty() {
            filled.push((has_questions, &sheet.name, rows));
        }
    }
    filled.sort_by_key(|(has_questions, ..)| !has_questions);
    let mut filled = filled.into_iter();
    let (_, name, rows) = filled.next().ok_or("the workbook is empty")?;
    let others: Vec<_> =
        filled.filter(|(has_questions, ..)| *has_questions).map(|(_, name, _)| name).collect();
    if !others.is_empty() {
        notes.warn(format!("only the sheet {} is read; --sheet chooses {}", quote(name), quote_all(others)));
    }
    grid::table(rows.into_iter(), &options.columns, notes)
}

fn rows(workbook: &mut Workbook, name: &str) -> Result<Vec<Row>, String> {
    let range = workbook
        .worksheet_range(name)
        .map_err(|error| format!("the sheet {} cannot be read ({error}); save it as CSV", quote(name)))?;
    // Without the styles the values are still right.
    let styles = workbook.worksheet_style(name).ok();
    let is_percent = |at| {
        let format = styles.as_ref().and_then(|styles| styles.get(at)?.number_format.as_ref());
        format.is_some_and(|format| format.format_code.ends_with("0%"))
    };
    let (top, left) = range.start().unwrap_or_default();
    let row = |(row, cells): (u32, &[Data])| {
        let cell = |(data, column): (&Data, u32)| match data {
            // Typing 25% stores 0.25.
            Data::Float(share) if is_percent((row, column)) => {
                Ok(format!("{}%", shown(share * 100.0)).into())
            }
            _ => cell(data),
        };
        Row::new(Place::row(row as usize + 1), cells.iter().zip(left..).map(cell).enumerate())
    };
    Ok((top..).zip(range.rows()).map(row).filter(|row| !row.cells.is_empty()).collect())
}

/// A spreadsheet shows 15 digits, which hides the noise in 0.1 + 0.2.
fn shown(number: f64) -> String {
    let number = format!("{number:.14e}").parse().unwrap_or(number);
    if number == 0.0 || (1e-9..1e15).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Ok(Value::Null),
        Data::String(text) => Ok(text.as_str().into()),
        Data::Bool(value) => Ok((*value).into()),
        Data::Int(number) => Ok((*number).into()),
        Data::Float(number) => Ok(shown(*number).into()),
        Data::Error(error) => Ok(error.to_string().into()),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => Err(
            "holds a date or time, which is what a spreadsheet makes of 1/2 or 3:1; format the cell as text and \
             type it again"
                .into(),
        ),
    }
}
