//! One sheet's rows. Only filled cells are held, so that a stray one far away costs nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::{Read, Seek};

use calamine::{CellType, Data, DataRef, DataType, Dimensions, Range, Reader, Sheets, Xlsx, XlsxError};
use serde_json::Value;

use super::archive::Workbook;
use super::number_format;
use crate::question::read::error::FileProblem;
use crate::question::read::limits::{ExpandedSize, TooLarge, check_row_count};
use crate::question::read::table::{CellValue, LostValue, Row, RowPlace};

/// A sheet's filled cells by row and column, counted from 0.
type Cells = BTreeMap<(u32, u32), CellValue>;

/// The rows of the sheet `name`. `size` counts all of the workbook's sheets that are read.
pub fn rows(workbook: &mut Workbook, name: &str, size: &mut ExpandedSize) -> Result<Vec<Row>, FileProblem> {
    let cells = match workbook {
        Sheets::Xlsx(workbook) => xlsx_cells(workbook, name, size),
        _ => plain_cells(workbook, name, size),
    };
    let cells = cells.map_err(|error| match error {
        SheetError::TooLarge(limit) => FileProblem::SheetTooLarge { sheet: name.into(), limit },
        SheetError::Unreadable(error) => {
            FileProblem::DamagedSheet { sheet: name.into(), cause: Box::new(error) }
        }
    })?;
    let left = cells.keys().map(|(_, column)| *column).min().unwrap_or(0);
    let (mut cells, mut rows) = (cells.into_iter().peekable(), Vec::new());
    while let Some(&((row, _), _)) = cells.peek() {
        let own = std::iter::from_fn(|| cells.next_if(|((at, _), _)| *at == row));
        let own = own.map(|((_, column), cell)| ((column - left) as usize, cell));
        rows.push(Row::new(RowPlace::row(row as usize + 1), own));
    }
    rows.retain(|row| !row.cells.is_empty());
    Ok(rows)
}

enum SheetError {
    TooLarge(TooLarge),
    Unreadable(calamine::Error),
}

impl<E: Into<calamine::Error> + Error> From<E> for SheetError {
    fn from(error: E) -> Self {
        Self::Unreadable(error.into())
    }
}

fn count_cell(size: &mut ExpandedSize, text: Option<&str>) -> Result<(), SheetError> {
    size.add_bytes(text.unwrap_or_default().len() as u64).map_err(SheetError::TooLarge)?;
    size.add_cells(1).map_err(SheetError::TooLarge)
}

fn xlsx_cells<R: Read + Seek>(
    workbook: &mut Xlsx<R>,
    name: &str,
    size: &mut ExpandedSize,
) -> Result<Cells, SheetError> {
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
        count_cell(size, found.value.get_string())?;
        rows.insert(found.pos.0);
        // The header is no row.
        check_row_count(rows.len() - 1).map_err(SheetError::TooLarge)?;
    }
    drop(reader);

    let (mut reader, mut cells) = (workbook.worksheet_cells_reader(name)?, Cells::new());
    while let Some((found, style)) = reader.next_cell_with_style_id()? {
        if *found.get_value() != DataRef::Empty {
            let format = match reader.styles().get(style) {
                Some(found) if style > 0 => {
                    found.number_format.as_ref().map_or("", |format| &format.format_code)
                }
                _ => "",
            };
            cells.insert(found.get_position(), cell(found.get_value().clone().into(), format));
        }
    }
    drop(reader);
    fill_merged(&workbook.merge_cells_by_sheet_name(name).unwrap_or_default(), &mut cells, size)?;
    mark_formulas(without_result, &mut cells);
    Ok(cells)
}

/// The cells of a sheet that is not xlsx. The other formats give no number formats and no merged cells.
fn plain_cells(workbook: &mut Workbook, name: &str, size: &mut ExpandedSize) -> Result<Cells, SheetError> {
    let mut cells = Cells::new();
    let mut keep = |at, data: Data| {
        if data != Data::Empty {
            count_cell(size, data.get_string())?;
            cells.insert(at, cell(data, ""));
        }
        Ok::<_, SheetError>(())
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

/// Copies a cell that is merged downwards, such as a subject, into each of its rows that holds anything else.
fn fill_merged(areas: &[Dimensions], cells: &mut Cells, size: &mut ExpandedSize) -> Result<(), SheetError> {
    let in_use: BTreeSet<u32> = cells.keys().map(|(row, _)| *row).collect();
    for area in areas {
        let Some(cell) = cells.get(&area.start).cloned() else { continue };
        for row in in_use.range(area.start.0..).skip(1).take_while(|row| **row <= area.end.0) {
            count_cell(size, cell.as_ref().ok().and_then(Value::as_str))?;
            cells.insert((*row, area.start.1), cell.clone());
        }
    }
    Ok(())
}

/// Marks the formulas without a result as lost values, unless they lie outside the area that holds values.
fn mark_formulas(formulas: impl IntoIterator<Item = (u32, u32)>, cells: &mut Cells) {
    let Some(&first) = cells.keys().next() else { return };
    let mut values = Dimensions::new(first, first);
    for &(row, column) in cells.keys() {
        values.start.1 = values.start.1.min(column);
        values.end = (row, values.end.1.max(column));
    }
    for at in formulas.into_iter().filter(|&(row, column)| values.contains(row, column)) {
        cells.entry(at).or_insert(Err(LostValue::FormulaWithoutResult));
    }
}

fn cell(data: Data, format: &str) -> CellValue {
    match data {
        Data::Empty => Ok(Value::Null),
        Data::String(text) => Ok(text.into()),
        Data::Bool(value) => Ok(value.into()),
        Data::Int(number) => Ok(number.into()),
        Data::Float(number) => Ok(number_format::shown(number, format).into()),
        Data::Error(error) => Ok(error.to_string().into()),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => Err(LostValue::Date),
    }
}
