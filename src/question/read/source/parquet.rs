//! Parquet, as the hub serves it.

use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{FileReader, SerializedFileReader};

use super::json;
use crate::question::read::table::{Place, Table};
use crate::question::read::within_limits;

pub fn table(bytes: &[u8]) -> Result<Table<'static>, String> {
    let explain =
        |error: ParquetError| match error.to_string().split_once("Disabled feature at compile time: ") {
            Some((_, codec)) => {
                format!("this Parquet file is compressed with {codec}; save it with snappy, gzip or zstd")
            }
            None => format!(
                "this Parquet file cannot be read ({error}); download it again, or save it as JSON Lines"
            ),
        };
    let reader = SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).map_err(explain)?;
    let (mut unpacked, mut rows) = (0u64, 0usize);
    for group in reader.metadata().row_groups() {
        unpacked = unpacked.saturating_add(group.total_byte_size().unsigned_abs());
        rows = rows.saturating_add(usize::try_from(group.num_rows()).unwrap_or(usize::MAX));
    }
    within_limits(unpacked, rows)?;
    let record = |(at, row): (usize, Result<::parquet::record::Row, _>)| {
        Ok((Place::row(at), Ok(row?.to_json_value())))
    };
    let records = (1..).zip(reader.get_row_iter(None).map_err(explain)?).map(record);
    json::from_records(records.collect::<Result<_, ParquetError>>().map_err(explain)?)
}
