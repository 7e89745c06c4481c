//! Parquet, as the hub serves it.

use ::parquet::column::reader::ColumnReader;
use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{FileReader, SerializedFileReader};

use super::json;
use super::size::Size;
use crate::question::read::table::{Place, Table};
use crate::question::read::within_limits;

/// How many rows of a column are unpacked between two checks of the size.
const BATCH: usize = 64;

pub fn table(bytes: &[u8]) -> Result<Table<'static>, String> {
    let reader = SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).map_err(explain)?;
    check_stated_size(&reader)?;
    check_text_size(&reader)?;
    let record = |(at, row): (usize, Result<::parquet::record::Row, _>)| {
        Ok((Place::row(at), Ok(row?.to_json_value())))
    };
    let records = (1..).zip(reader.get_row_iter(None).map_err(explain)?).map(record);
    json::from_records(records.collect::<Result<_, ParquetError>>().map_err(explain)?)
}

fn check_stated_size(reader: &impl FileReader) -> Result<(), String> {
    let (mut size, mut rows) = (Size::default(), 0usize);
    for group in reader.metadata().row_groups() {
        rows = rows.saturating_add(usize::try_from(group.num_rows()).unwrap_or(usize::MAX));
        within_limits(0, rows)?;
        size.add(0, group.total_byte_size().unsigned_abs())?;
        group.columns().iter().try_for_each(|column| size.add(column.num_values().unsigned_abs(), 0))?;
    }
    Ok(())
}

/// The stated size has a repeated text only once. A column's reader shares it, where rows would each copy it.
fn check_text_size(reader: &impl FileReader) -> Result<(), String> {
    let mut size = Size::default();
    for index in 0..reader.num_row_groups() {
        let group = reader.get_row_group(index).map_err(explain)?;
        for (index, column) in group.metadata().columns().iter().enumerate() {
            // Each cell also gets its column's name. Only a type of fixed length has one above 0.
            let each = column.column_descr().name().len() as u64
                + u64::try_from(column.column_descr().type_length()).unwrap_or(0);
            size.add(0, each.saturating_mul(column.num_values().unsigned_abs()))?;
            let ColumnReader::ByteArrayColumnReader(mut cells) =
                group.get_column_reader(index).map_err(explain)?
            else {
                continue;
            };
            loop {
                let mut texts = Vec::new();
                let read =
                    cells.read_records(BATCH, Some(&mut Vec::new()), Some(&mut Vec::new()), &mut texts);
                let (1.., ..) = read.map_err(explain)? else { break };
                size.add(0, texts.iter().map(|text| text.len() as u64).sum())?;
            }
        }
    }
    Ok(())
}

fn explain(error: ParquetError) -> String {
    match error.to_string().split_once("Disabled feature at compile time: ") {
        Some((_, codec)) => {
            format!("this Parquet file is compressed with {codec}; save it with snappy, gzip or zstd")
        }
        None => {
            format!("this Parquet file cannot be read ({error}); download it again, or save it as JSON Lines")
        }
    }
}
