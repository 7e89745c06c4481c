//! Opens a workbook, unless that alone would pass the limits.

use std::io::{BufRead, BufReader, Cursor};

use bytes::Bytes;
use calamine::{Sheets, Xls, XlsError, XlsOptions};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::question::read::error::FileProblem::{self, DamagedWorkbook};
use crate::question::read::limits::{ExpandedSize, MAX_CELLS, TooLarge};
use crate::question::read::source::COMPOUND;

pub type Workbook = Sheets<Cursor<Bytes>>;

pub fn open(bytes: &[u8]) -> Result<Workbook, FileProblem> {
    if bytes.starts_with(COMPOUND) {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_CELLS as usize;
        return match Xls::new_with_options(Cursor::new(Bytes::copy_from_slice(bytes)), options) {
            Ok(workbook) => Ok(Sheets::Xls(workbook)),
            Err(XlsError::CellLimitExceeded { .. }) => Err(TooLarge::Cells.into()),
            Err(_) => Err(DamagedWorkbook),
        };
    }
    check_archive(bytes)?;
    let bytes = super::scripts::spelt_out(bytes).unwrap_or_else(|| bytes.to_vec());
    calamine::open_workbook_auto_from_rs(Cursor::new(Bytes::from(bytes))).map_err(|_| DamagedWorkbook)
}

fn check_archive(bytes: &[u8]) -> Result<(), FileProblem> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| DamagedWorkbook)?;
    let mut size = ExpandedSize::default();
    // `zip` unpacks no part past its stated size. A broken one matters only if calamine needs it.
    for index in 0..archive.len() {
        size.add_bytes(archive.by_index_raw(index).map_or(0, |part| part.size()))?;
    }
    let Ok(content) = archive.by_name("content.xml") else { return Ok(()) };
    check_open_document(BufReader::new(content))
}

/// Counts an OpenDocument file's repeated rows and cells, and the gaps between them: calamine writes all of them out.
fn check_open_document(content: impl BufRead) -> Result<(), FileProblem> {
    let has = |tag: &BytesStart, name: &str| matches!(tag.try_get_attribute(name), Ok(Some(_)));
    let repeats = |tag: &BytesStart, name: &str| -> u64 {
        let stated = tag.try_get_attribute(name).ok().flatten();
        stated.and_then(|count| count.value.parse::<u32>().ok()).unwrap_or(1).into()
    };
    let (mut xml, mut buffer, mut size) =
        (quick_xml::Reader::from_reader(content), Vec::new(), ExpandedSize::default());
    let (mut row, mut column, mut width, mut area) = (0u64, 0u64, 0u64, 0u64);
    let (mut row_repeats, mut copies) = (1, 1);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.name().as_ref() {
                "table:table" => (row, width, area) = (0, 0, 0),
                "table:table-row" => {
                    row_repeats = repeats(&tag, "table:number-rows-repeated");
                    row += row_repeats;
                    column = 0;
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let column_repeats = repeats(&tag, "table:number-columns-repeated");
                    column += column_repeats;
                    copies = 1;
                    if has(&tag, "office:value-type") || has(&tag, "table:formula") {
                        copies = row_repeats * column_repeats;
                        width = width.max(column);
                        let counted = std::mem::replace(&mut area, width.saturating_mul(row));
                        size.add_cells(area - counted)?;
                    }
                }
                _ => {}
            },
            Ok(Event::Text(text)) => size.add_bytes(copies.saturating_mul(text.len() as u64))?,
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}
