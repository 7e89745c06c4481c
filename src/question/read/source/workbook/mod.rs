//! Excel and OpenDocument workbooks.

mod number;
mod scripts;

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible, Sheets};
use serde_json::Value;

use super::grid::{self, HEAD};
use crate::question::quote::{quote, quote_all};
use crate::question::read::ReadOptions;
use crate::question::read::notes::Notes;
use crate::question::read::table::{Cell, Place, Row, Table};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// The sheet that the user names, or else the first visible one with questions.
pub fn table(bytes: &[u8], options: &ReadOptions, notes: &mut Notes) -> Result<Table<'static>, String> {
    let spelt_out = scripts::spelt_out(bytes);
    let bytes = spelt_out.as_deref().unwrap_or(bytes);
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
    let mut range = workbook
        .worksheet_range(name)
        .map_err(|error| format!("the sheet {} cannot be read ({error}); save it as CSV", quote(name)))?;
    // Without any of these the values are still right.
    fill_merged(workbook, name, &mut range);
    let (styles, formulas) = (workbook.worksheet_style(name).ok(), workbook.worksheet_formula(name).ok());
    let format = |at| Some(styles.as_ref()?.get(at)?.number_format.as_ref()?.format_code.as_str());
    let is_formula =
        |at| formulas.as_ref().and_then(|all| all.get_value(at)).is_some_and(|it| !it.is_empty());
    let (top, left) = range.start().unwrap_or_default();
    let row = |(row, cells): (u32, &[Data])| {
        let cell = |(data, column): (&Data, u32)| match data {
            Data::Empty if is_formula((row, column)) => {
                Err("holds a formula without its result; open the file in a spreadsheet and save it again"
                    .into())
            }
            _ => cell(data, format((row, column)).unwrap_or_default()),
        };
        Row::new(Place::row(row as usize + 1), cells.iter().zip(left..).map(cell).enumerate())
    };
    Ok((top..).zip(range.rows()).map(row).filter(|row| !row.cells.is_empty()).collect())
}

/// A cell merged downwards, such as a subject, belongs to each of its rows that holds anything else.
fn fill_merged(workbook: &mut Workbook, name: &str, range: &mut Range<Data>) {
    let Sheets::Xlsx(workbook) = workbook else { return };
    let top = range.start().unwrap_or_default().0;
    let in_use: Vec<bool> = range.rows().map(|cells| cells.iter().any(|data| *data != Data::Empty)).collect();
    for area in workbook.merge_cells_by_sheet_name(name).unwrap_or_default() {
        let Some(value) = range.get_value(area.start).cloned() else { continue };
        let rows = (area.start.0..=area.end.0).zip(&in_use[(area.start.0 - top) as usize..]);
        rows.filter(|(_, in_use)| **in_use)
            .for_each(|(row, _)| range.set_value((row, area.start.1), value.clone()));
    }
}

fn cell(data: &Data, format: &str) -> Cell {
    match data {
        Data::Empty => Ok(Value::Null),
        Data::String(text) => Ok(text.as_str().into()),
        Data::Bool(value) => Ok((*value).into()),
        Data::Int(number) => Ok((*number).into()),
        Data::Float(number) => Ok(number::shown(*number, format).into()),
        Data::Error(error) => Ok(error.to_string().into()),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => Err(
            "holds a date or time, which is what a spreadsheet makes of 1/2 or 3:1; format the cell as text and \
             type it again"
                .into(),
        ),
    }
}
