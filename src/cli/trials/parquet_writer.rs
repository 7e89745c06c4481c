//! Parquet, a group of rows at a time.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use serde_json::Value;

use super::flat::Column;

const ROWS_IN_A_GROUP: usize = 500;

pub struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    rows: Vec<Vec<Value>>,
}

fn write<T: DataType>(
    column: &mut SerializedColumnWriter<'_>,
    values: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let values = Vec::from_iter(values);
    let levels = Vec::from_iter(values.iter().map(|value| i16::from(value.is_some())));
    column.typed::<T>().write_batch(&Vec::from_iter(values.into_iter().flatten()), Some(&levels), None)?;
    Ok(())
}

impl<W: Write + Send> Writer<W> {
    pub fn new(columns: &[Column], out: W) -> Result<Self> {
        let field = |column: &Column| {
            let (physical, logical) = match column {
                Column::Text(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
                Column::Whole(_) => (Physical::INT64, None),
                Column::Number(_) => (Physical::DOUBLE, None),
                Column::Flag(_) => (Physical::BOOLEAN, None),
            };
            let field = Type::primitive_type_builder(column.name(), physical).with_logical_type(logical);
            field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
        };
        let schema = Type::group_type_builder("trial")
            .with_fields(columns.iter().map(field).collect::<Result<_, _>>()?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(out, schema.build()?.into(), properties.into())?;
        Ok(Self { file, columns: columns.into(), rows: Vec::new() })
    }

    pub fn add(&mut self, row: Vec<Value>) -> Result<()> {
        self.rows.push(row);
        if self.rows.len() == ROWS_IN_A_GROUP { self.write_group() } else { Ok(()) }
    }

    fn write_group(&mut self) -> Result<()> {
        let (rows, mut group) = (std::mem::take(&mut self.rows), self.file.next_row_group()?);
        for (index, kind) in self.columns.iter().enumerate() {
            let Some(mut column) = group.next_column()? else { break };
            let values = rows.iter().map(|row| &row[index]);
            match kind {
                Column::Text(_) => write::<ByteArrayType>(
                    &mut column,
                    values.map(|value| value.as_str().map(ByteArray::from)),
                ),
                Column::Whole(_) => write::<Int64Type>(&mut column, values.map(Value::as_i64)),
                Column::Number(_) => write::<DoubleType>(&mut column, values.map(Value::as_f64)),
                Column::Flag(_) => write::<BoolType>(&mut column, values.map(Value::as_bool)),
            }?;
            column.close()?;
        }
        group.close().map(drop)
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.rows.is_empty() {
            self.write_group()?;
        }
        self.file.close().map(drop)
    }
}

/// So that a closed pipe is known for one.
pub fn io_error(error: ParquetError) -> anyhow::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast::<std::io::Error>().map_or_else(anyhow::Error::from_boxed, |cause| (*cause).into())
        }
        error => error.into(),
    }
}
