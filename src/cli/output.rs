//! Writing to standard output and standard error. No escape sequence from a file or a model reaches the terminal.

use std::io::{ErrorKind, Write};

use anyhow::Result;

use crate::analysis::printable_json;
use crate::text;

/// Writes a line to standard output.
pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{}", text::plain(text))?)
}

/// Writes a line to standard error, where a failure is not worth stopping for.
pub fn eprint(text: &str) {
    let _ = writeln!(std::io::stderr().lock(), "{}", text::plain(text));
}

pub fn note(text: &str) {
    eprint(&format!("note: {text}"));
}

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        eprint(&format!("warning: {warning}"));
    }
}

/// Makes one line of JSON, and also escapes the characters that JSON allows but a terminal or a line splitter acts on.
pub fn json_line(value: &serde_json::Value) -> String {
    printable_json(&value.to_string()) + "\n"
}

/// Writes one line of JSON to standard output.
pub fn print_json(value: &serde_json::Value) -> Result<()> {
    write(json_line(value))
}

/// Writes bytes to standard output as they are.
pub fn write(bytes: impl AsRef<[u8]>) -> Result<()> {
    Ok(std::io::stdout().lock().write_all(bytes.as_ref())?)
}

/// Lays out rows as lines, with each column padded to its widest cell.
pub fn columns(rows: &[Vec<String>]) -> String {
    let mut lines = vec![String::new(); rows.len()];
    for column in 0..rows.iter().map(Vec::len).max().unwrap_or(0) {
        let cells =
            Vec::from_iter(rows.iter().map(|row| text::one_line(row.get(column).unwrap_or(&String::new()))));
        let widest = cells.iter().map(|cell| text::width(cell)).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &cell;
            *line += &" ".repeat(widest + 2 - text::width(&cell));
        }
    }
    Vec::from_iter(lines.iter().map(|line| line.trim_end())).join("\n")
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
