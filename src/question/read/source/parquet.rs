//! Turns a Parquet file, as the hub serves it, into a table.

use ::parquet::column::reader::ColumnReader;
use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{FileReader, SerializedFileReader};

use super::json::{self, Record};
use crate::question::read::error::FileProblem;
use crate::question::read::limits::{ExpandedSize, check_row_count};
use crate::question::read::table::{RowPlace, Table};

/// How many rows of a column are unpacked between two checks of the size.
const BATCH: usize = 64;

pub fn table(bytes: &[u8]) -> Result<Table<'static>, FileProblem> {
    let reader = SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes))?;
    check_stated_size(&reader)?;
    check_text_size(&reader)?;
    let mut records = Vec::new();
    for (number, row) in (1..).zip(reader.get_row_iter(None)?) {
        records.push(Record { place: RowPlace::row(number), value: Ok(row?.to_json_value()) });
    }
    json::from_records(records)
}

fn check_stated_size(reader: &impl FileReader) -> Result<(), FileProblem> {
    let (mut size, mut rows) = (ExpandedSize::default(), 0usize);
    for group in reader.metadata().row_groups() {
        rows = rows.saturating_add(usize::try_from(group.num_rows()).unwrap_or(usize::MAX));
        check_row_count(rows)?;
        size.add_bytes(group.total_byte_size().unsigned_abs())?;
        for column in group.columns() {
            size.add_cells(column.num_values().unsigned_abs())?;
        }
    }
    Ok(())
}

/// Counts the texts as rows would copy them. The size that the file states has a repeated text only once.
fn check_text_size(reader: &impl FileReader) -> Result<(), FileProblem> {
    let mut size = ExpandedSize::default();
    for index in 0..reader.num_row_groups() {
        let group = reader.get_row_group(index)?;
        for (index, column) in group.metadata().columns().iter().enumerate() {
            // Each cell also gets its column's name. Only a type of fixed length has one above 0.
            let each = column.column_descr().name().len() as u64
                + u64::try_from(column.column_descr().type_length()).unwrap_or(0);
            size.add_bytes(each.saturating_mul(column.num_values().unsigned_abs()))?;
            let ColumnReader::ByteArrayColumnReader(mut cells) = group.get_column_reader(index)? else {
                continue;
            };
            loop {
                let mut texts = Vec::new();
                let (rows, ..) =
                    cells.read_records(BATCH, Some(&mut Vec::new()), Some(&mut Vec::new()), &mut texts)?;
                if rows == 0 {
                    break;
                }
                size.add_bytes(texts.iter().map(|text| text.len() as u64).sum())?;
            }
        }
    }
    Ok(())
}

impl From<ParquetError> for FileProblem {
    fn from(error: ParquetError) -> Self {
        Self::Parquet(error)
    }
}

/// Words a Parquet error with the next step to take.
pub fn explain(error: &ParquetError) -> String {
    match error.to_string().split_once("Disabled feature at compile time: ") {
        Some((_, codec)) => {
            format!("this Parquet file is compressed with {codec}; save it with snappy, gzip or zstd")
        }
        None => {
            format!("this Parquet file cannot be read ({error}); download it again, or save it as JSON Lines")
        }
    }
}
