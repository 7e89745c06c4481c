//! Excel and OpenDocument workbooks.

mod archive;
mod number_format;
mod scripts;
mod sheet;

use calamine::{Reader, SheetType, SheetVisible};

use super::grid::{self, HEADER_SEARCH_ROWS};
use crate::question::quote::{quote, quote_all};
use crate::question::read::ReadOptions;
use crate::question::read::error::FileProblem;
use crate::question::read::limits::ExpandedSize;
use crate::question::read::notes::Notes;
use crate::question::read::table::Table;

/// The sheet that the user names, or else the first visible one with questions.
pub fn table(bytes: &[u8], options: &ReadOptions, notes: &mut Notes) -> Result<Table<'static>, FileProblem> {
    let (mut workbook, mut size) = (archive::open(bytes)?, ExpandedSize::default());
    let sheets = workbook.sheets_metadata().to_vec();
    let mut rows_of = |name| sheet::rows(&mut workbook, name, &mut size);
    if let Some(wanted) = &options.sheet {
        let is_wanted = |name: &str| name.trim().to_lowercase() == wanted.trim().to_lowercase();
        let Some(sheet) = sheets.iter().find(|sheet| is_wanted(&sheet.name)) else {
            let sheets = sheets.iter().map(|sheet| sheet.name.clone()).collect();
            return Err(FileProblem::UnknownSheet { wanted: wanted.clone(), sheets });
        };
        return grid::table(rows_of(&sheet.name)?.into_iter(), &options.columns, notes);
    }
    let (mut chosen, mut with_questions) = (Vec::new(), Vec::new());
    for sheet in sheets.iter().filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
    {
        let rows = match rows_of(&sheet.name) {
            Ok(rows) => rows,
            Err(cause) if with_questions.is_empty() => return Err(cause),
            Err(_) => {
                notes.warn(format!(
                    "the sheet {} is damaged or too large, and is not read",
                    quote(&sheet.name)
                ));
                continue;
            }
        };
        let head = rows.get(..HEADER_SEARCH_ROWS).unwrap_or(&rows);
        let has_questions =
            grid::is_headerless(head) || head.iter().any(|row| grid::header_merit(row, &options.columns) > 1);
        if chosen.is_empty() || (has_questions && with_questions.is_empty()) {
            chosen = rows;
        }
        if has_questions {
            with_questions.push(&sheet.name);
        }
    }
    if chosen.is_empty() {
        return Err(FileProblem::EmptyWorkbook);
    }
    if let [name, others @ ..] = with_questions.as_slice()
        && !others.is_empty()
    {
        notes.warn(format!("only the sheet {} is read; --sheet chooses {}", quote(name), quote_all(others)));
    }
    grid::table(chosen.into_iter(), &options.columns, notes)
}
