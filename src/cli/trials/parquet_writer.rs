//! Writes flat rows as Parquet, a group of rows at a time.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use serde_json::Value;

use super::columns::{ColumnType, FlatColumn};

const ROWS_IN_A_GROUP: usize = 500;

pub struct ParquetWriter<'a, W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: &'a [FlatColumn],
    /// The rows of the group that is not yet written.
    rows: Vec<Vec<Value>>,
}

impl<'a, W: Write + Send> ParquetWriter<'a, W> {
    pub fn new(columns: &'a [FlatColumn], out: W) -> Result<Self> {
        let mut fields = Vec::new();
        for column in columns {
            let (physical, logical) = match column.column_type {
                ColumnType::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
                ColumnType::Whole => (Physical::INT64, None),
                ColumnType::Number => (Physical::DOUBLE, None),
                ColumnType::Flag => (Physical::BOOLEAN, None),
            };
            let field = Type::primitive_type_builder(&column.name, physical).with_logical_type(logical);
            fields.push(Arc::new(field.with_repetition(Repetition::OPTIONAL).build()?));
        }
        let schema = Type::group_type_builder("trial").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(out, schema.into(), properties.into())?;
        Ok(Self { file, columns, rows: Vec::new() })
    }

    pub fn add(&mut self, row: Vec<Value>) -> anyhow::Result<()> {
        self.rows.push(row);
        if self.rows.len() == ROWS_IN_A_GROUP {
            self.write_group().map_err(expose_io_error)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if !self.rows.is_empty() {
            self.write_group().map_err(expose_io_error)?;
        }
        self.file.close().map_err(expose_io_error)?;
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for (index, column) in self.columns.iter().enumerate() {
            let Some(mut writer) = group.next_column()? else { break };
            let values = self.rows.iter().map(|row| &row[index]);
            match column.column_type {
                ColumnType::Text => write_values::<ByteArrayType>(&mut writer, values.map(as_bytes))?,
                ColumnType::Whole => write_values::<Int64Type>(&mut writer, values.map(Value::as_i64))?,
                ColumnType::Number => write_values::<DoubleType>(&mut writer, values.map(Value::as_f64))?,
                ColumnType::Flag => write_values::<BoolType>(&mut writer, values.map(Value::as_bool))?,
            }
            writer.close()?;
        }
        group.close()?;
        self.rows.clear();
        Ok(())
    }
}

fn as_bytes(value: &Value) -> Option<ByteArray> {
    value.as_str().map(ByteArray::from)
}

fn write_values<T: DataType>(
    writer: &mut SerializedColumnWriter<'_>,
    values: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let values = Vec::from_iter(values);
    let is_present = Vec::from_iter(values.iter().map(|value| i16::from(value.is_some())));
    let present = Vec::from_iter(values.into_iter().flatten());
    writer.typed::<T>().write_batch(&present, Some(&is_present), None)?;
    Ok(())
}

/// Takes an I/O error out of the Parquet writer's error, so that a closed pipe is recognised.
fn expose_io_error(error: ParquetError) -> anyhow::Error {
    let ParquetError::External(cause) = error else { return error.into() };
    match cause.downcast::<std::io::Error>() {
        Ok(io_error) => (*io_error).into(),
        Err(other) => anyhow::Error::from_boxed(other),
    }
}
