//! From the bytes of a file to a table. The content says what kind of file it is, never the name.

mod decode;
mod delimited;
mod grid;
pub mod json;
#[cfg(feature = "parquet")]
mod parquet;
pub mod size;
mod workbook;
mod zeros;

use super::ReadOptions;
use super::notes::Notes;
use super::table::Table;

const KINDS: &str = "save it as CSV, TSV, JSON, JSON Lines, xlsx or Parquet";
const ZIP: &[u8] = b"PK\x03\x04";
/// The container of `.xls`, and of any workbook with a password.
const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";

/// Hands the file's table to `then`. The rows of a text file borrow from its decoded text.
pub fn with_table<T>(
    bytes: &[u8],
    options: &ReadOptions,
    notes: &mut Notes,
    then: impl FnOnce(Table, &mut Notes) -> Result<T, String>,
) -> Result<T, String> {
    if bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND) {
        return then(unharmed(|| workbook::table(bytes, options, notes))?, notes);
    }
    if options.sheet.is_some() {
        return Err("--sheet is for workbooks, and this file is not one; leave it out".into());
    }
    if bytes.starts_with(b"PAR1") && bytes.contains(&0) {
        #[cfg(feature = "parquet")]
        return then(unharmed(|| parquet::table(bytes))?, notes);
        #[cfg(not(feature = "parquet"))]
        return Err("this build reads no Parquet; build with --features parquet, or save it as CSV".into());
    }
    if let Some(problem) = other_kind(bytes) {
        return Err(problem);
    }
    let text = decode::text(bytes, options.encoding.as_deref(), notes)?;
    if text.trim().is_empty() {
        return Err("the file is empty".into());
    }
    let table = if json::is_json(&text) {
        size::check_json(&text)?;
        json::table(&zeros::quoted(&text), &options.columns)?
    } else {
        size::check_delimited(&text)?;
        grid::table(delimited::rows(&text, &options.columns), &options.columns, notes)?
    };
    then(table, notes)
}

/// Files that are often opened by mistake.
fn other_kind(bytes: &[u8]) -> Option<String> {
    let head = bytes.trim_ascii_start();
    let starts = |mark: &[u8]| head.get(..mark.len()).is_some_and(|head| head.eq_ignore_ascii_case(mark));
    if starts(b"version https://git-lfs") {
        Some("this is a Git LFS pointer, not the data; run `git lfs pull`".into())
    } else if starts(b"<!doctype html") || starts(b"<html") {
        Some("this is a web page, not the data; download the raw file".into())
    } else if starts(b"\x1f\x8b") || starts(b"\x28\xb5\x2f\xfd") {
        Some("this file is compressed; unpack it first".into())
    } else if starts(b"%PDF") {
        Some(format!("this is a PDF; {KINDS}"))
    } else {
        None
    }
}

/// The readers of binary formats can panic on a damaged file.
fn unharmed<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("the file is damaged; download or save it again".into()))
}
