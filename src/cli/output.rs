//! Standard output and error. Text from a file or a model stays text on both.

use std::io::{ErrorKind, Write};

use anyhow::Result;

use crate::analysis::printable_json;
use crate::text;

pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{}", text::plain(text))?)
}

/// Writes to standard error, where a failure is not worth stopping for.
pub fn tell(text: &str) {
    let _ = writeln!(std::io::stderr().lock(), "{}", text::plain(text));
}

pub fn note(text: &str) {
    tell(&format!("note: {text}"));
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {warning}")));
}

/// One line of JSON. It also escapes what JSON allows and a terminal or a line splitter acts on.
pub fn json_line(value: &serde_json::Value) -> String {
    printable_json(&value.to_string()) + "\n"
}

pub fn write(bytes: impl AsRef<[u8]>) -> Result<()> {
    Ok(std::io::stdout().lock().write_all(bytes.as_ref())?)
}

/// Columns padded to their widest cell.
pub fn columns(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| text::one_line(cell)).collect()).collect();
    let widest =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| text::width(cell)).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - text::width(cell))));
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
