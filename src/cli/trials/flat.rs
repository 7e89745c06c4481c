//! Rows of plain values as CSV or Parquet, written as they come.

use std::io::Write;

use anyhow::Result;
use serde_json::Value;

#[cfg(feature = "parquet")]
use super::parquet_writer;
use crate::analysis::spreadsheet_cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlatFormat {
    Csv,
    Parquet,
}

/// A name and its type. Any value may be missing.
#[derive(Clone, Debug)]
pub enum Column {
    Text(String),
    Whole(String),
    Number(String),
    Flag(String),
}

impl Column {
    pub fn name(&self) -> &str {
        let (Self::Text(name) | Self::Whole(name) | Self::Number(name) | Self::Flag(name)) = self;
        name
    }
}

pub enum FlatWriter<W: Write + Send> {
    Csv(Box<csv::Writer<W>>),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet_writer::Writer<W>>),
}

impl<W: Write + Send> FlatWriter<W> {
    pub fn new(format: FlatFormat, columns: &[Column], out: W) -> Result<Self> {
        match format {
            FlatFormat::Csv => {
                let mut writer = csv::Writer::from_writer(out);
                writer.write_record(columns.iter().map(Column::name)).map_err(io_error)?;
                Ok(Self::Csv(writer.into()))
            }
            #[cfg(feature = "parquet")]
            FlatFormat::Parquet => Ok(Self::Parquet(parquet_writer::Writer::new(columns, out)?.into())),
            #[cfg(not(feature = "parquet"))]
            FlatFormat::Parquet => {
                anyhow::bail!("this build writes no Parquet; build with --features parquet, or choose csv")
            }
        }
    }

    /// With a value for each column.
    pub fn add(&mut self, row: Vec<Value>) -> Result<()> {
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            // A negative answer is no formula.
            Value::String(text)
                if text.starts_with('-') && text[1..].bytes().all(|byte| b"0123456789.".contains(&byte)) =>
            {
                text.clone()
            }
            value => spreadsheet_cell(value),
        };
        match self {
            Self::Csv(writer) => writer.write_record(row.iter().map(cell)).map_err(io_error),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.add(row).map_err(parquet_writer::io_error),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Csv(mut writer) => Ok(writer.flush()?),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.finish().map_err(parquet_writer::io_error),
        }
    }
}

/// So that a closed pipe is known for one.
fn io_error(error: csv::Error) -> anyhow::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), cause.to_string()).into(),
        _ => error.into(),
    }
}
