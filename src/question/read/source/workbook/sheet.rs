//! One sheet's rows. Only filled cells are held, so that a stray one far away costs nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::{Read, Seek};

use calamine::{CellType, Data, DataRef, DataType, Dimensions, Range, Reader, Sheets, Xlsx, XlsxError};
use serde_json::Value;

use super::number;
use super::open::Workbook;
use crate::question::quote::quote;
use crate::question::read::source::size::Size;
use crate::question::read::table::{Cell, Place, Row};
use crate::question::read::within_limits;

/// By row and column, from 0.
type Cells = BTreeMap<(u32, u32), Cell>;

const NO_RESULT: &str =
    "holds a formula without its result; open the file in a spreadsheet and save it again";

/// `size` counts all of the workbook's sheets that are read.
pub fn rows(workbook: &mut Workbook, name: &str, size: &mut Size) -> Result<Vec<Row>, String> {
    let cells = match workbook {
        Sheets::Xlsx(workbook) => xlsx_cells(workbook, name, size),
        _ => plain_cells(workbook, name, size),
    };
    let cells = cells.map_err(|fault| match fault {
        Fault::TooLarge(cause) => format!("in the sheet {}, {cause}", quote(name)),
        Fault::Unreadable(error) => {
            format!("the sheet {} cannot be read ({error}); save it as CSV", quote(name))
        }
    })?;
    let left = cells.keys().map(|(_, column)| *column).min().unwrap_or(0);
    let (mut cells, mut rows) = (cells.into_iter().peekable(), Vec::new());
    while let Some(&((row, _), _)) = cells.peek() {
        let own = std::iter::from_fn(|| cells.next_if(|((at, _), _)| *at == row));
        let own = own.map(|((_, column), cell)| ((column - left) as usize, cell));
        rows.push(Row::new(Place::row(row as usize + 1), own));
    }
    rows.retain(|row| !row.cells.is_empty());
    Ok(rows)
}

enum Fault {
    TooLarge(String),
    Unreadable(calamine::Error),
}

impl<E: Into<calamine::Error> + Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Unreadable(error.into())
    }
}

fn count(size: &mut Size, text: Option<&str>) -> Result<(), Fault> {
    size.add(1, text.map_or(0, str::len) as u64).map_err(Fault::TooLarge)
}

fn xlsx_cells<R: Read + Seek>(workbook: &mut Xlsx<R>, name: &str, size: &mut Size) -> Result<Cells, Fault> {
    let mut reader = match workbook.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Cells::new()),
        reader => reader?,
    };
    let (mut without_result, mut rows) = (Vec::new(), BTreeSet::new());
    while let Some(found) = reader.next_cell_with_formula_metadata()? {
        match found.value {
            DataRef::Empty if found.formula.is_none() => continue,
            DataRef::Empty => without_result.push(found.pos),
            _ => {}
        }
        count(size, found.value.get_string())?;
        rows.insert(found.pos.0);
        // One is the header.
        within_limits(0, rows.len() - 1).map_err(Fault::TooLarge)?;
    }
    drop(reader);

    let (mut reader, mut cells) = (workbook.worksheet_cells_reader(name)?, Cells::new());
    while let Some((found, style)) = reader.next_cell_with_style_id()? {
        if *found.get_value() != DataRef::Empty {
            let style = reader.styles().get(style).filter(|_| style > 0);
            let format = style.and_then(|style| style.number_format.as_ref());
            let format = format.map_or("", |format| &format.format_code);
            cells.insert(found.get_position(), cell(found.get_value().clone().into(), format));
        }
    }
    drop(reader);
    fill_merged(&workbook.merge_cells_by_sheet_name(name).unwrap_or_default(), &mut cells, size)?;
    mark_formulas(without_result, &mut cells);
    Ok(cells)
}

/// The other formats give no number formats and no merged cells.
fn plain_cells(workbook: &mut Workbook, name: &str, size: &mut Size) -> Result<Cells, Fault> {
    let mut cells = Cells::new();
    let mut keep = |at, data: Data| {
        if data != Data::Empty {
            count(size, data.get_string())?;
            cells.insert(at, cell(data, ""));
        }
        Ok::<_, Fault>(())
    };
    if let Sheets::Xlsb(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(found) = reader.next_cell()? {
            keep(found.get_position(), found.get_value().clone().into())?;
        }
        return Ok(cells);
    }
    filled(&workbook.worksheet_range(name)?).try_for_each(|(at, data)| keep(at, data.clone()))?;
    let formulas = workbook.worksheet_formula(name).unwrap_or_default();
    mark_formulas(filled(&formulas).map(|(at, _)| at), &mut cells);
    Ok(cells)
}

fn filled<T: CellType>(range: &Range<T>) -> impl Iterator<Item = ((u32, u32), &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

/// A cell merged downwards, such as a subject, belongs to each of its rows that holds anything else.
fn fill_merged(areas: &[Dimensions], cells: &mut Cells, size: &mut Size) -> Result<(), Fault> {
    let in_use: BTreeSet<u32> = cells.keys().map(|(row, _)| *row).collect();
    for area in areas {
        let Some(cell) = cells.get(&area.start).cloned() else { continue };
        for row in in_use.range(area.start.0..).skip(1).take_while(|row| **row <= area.end.0) {
            count(size, cell.as_ref().ok().and_then(Value::as_str))?;
            cells.insert((*row, area.start.1), cell.clone());
        }
    }
    Ok(())
}

/// A formula without its result is no empty cell, unless it lies outside all of the values.
fn mark_formulas(formulas: impl IntoIterator<Item = (u32, u32)>, cells: &mut Cells) {
    let Some(&first) = cells.keys().next() else { return };
    let values =
        cells.keys().fold(Dimensions::new(first, first), |Dimensions { start, end }, &(row, column)| {
            Dimensions::new((start.0, start.1.min(column)), (row, end.1.max(column)))
        });
    for at in formulas.into_iter().filter(|&(row, column)| values.contains(row, column)) {
        cells.entry(at).or_insert_with(|| Err(NO_RESULT.into()));
    }
}

fn cell(data: Data, format: &str) -> Cell {
    match data {
        Data::Empty => Ok(Value::Null),
        Data::String(text) => Ok(text.into()),
        Data::Bool(value) => Ok(value.into()),
        Data::Int(number) => Ok(number.into()),
        Data::Float(number) => Ok(number::shown(number, format).into()),
        Data::Error(error) => Ok(error.to_string().into()),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => Err(
            "holds a date or time, which is what a spreadsheet makes of 1/2 or 3:1; format the cell as text and \
             type it again"
                .into(),
        ),
    }
}
