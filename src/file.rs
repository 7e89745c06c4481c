//! Small text files that users also edit by hand.

use std::io::{BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use encoding_rs::{UTF_8, WINDOWS_1252};
use regex::Regex;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::spelling;

/// Reads UTF-8, UTF-16 with a byte order mark, or Windows-1252.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, malformed) = UTF_8.decode(&bytes);
    Ok(if malformed { WINDOWS_1252.decode(&bytes).0 } else { text }.into_owned())
}

/// Writes all of `text` or leaves the file as it was. A symbolic link stays one.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    replace_with(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// [`replace`], for a text that `fill` writes piece by piece.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let unfinished = path.with_extension(format!("{}.tmp", std::process::id()));
    let write = || -> Result<()> {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        let mut out = BufWriter::new(std::fs::File::create(&unfinished)?);
        fill(&mut out)?;
        out.into_inner().map_err(IntoInnerError::into_error)?;
        if let Ok(old) = path.metadata() {
            std::fs::set_permissions(&unfinished, old.permissions())?;
        }
        Ok(std::fs::rename(&unfinished, &path)?)
    };
    write()
        .inspect_err(|_| drop(std::fs::remove_file(&unfinished)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A mistake in a file that the user wrote. It never shows the line, which may hold a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}, line {line}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub line: usize,
    pub cause: String,
}

impl FileError {
    /// At byte `offset` of the file's `text`.
    pub fn at(path: &Path, text: &str, offset: usize, cause: impl Into<String>) -> Self {
        Self { path: path.into(), line: line_at(text, offset), cause: cause.into() }
    }
}

pub fn line_at(text: &str, offset: usize) -> usize {
    text.get(..offset).unwrap_or("").matches('\n').count() + 1
}

/// An unknown key is refused with the nearest right one, and called a `noun`.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str, noun: &str) -> Result<T, FileError> {
    toml::from_str(text).map_err(|error| {
        let mut names = error.message().split('`').skip(1).step_by(2);
        let cause = match names.next() {
            Some(word) if error.message().starts_with("unknown field") => {
                spelling::unknown(noun, word, names)
            }
            _ if error.message().contains("escape") => {
                "a backslash in double quotes starts an escape; put the text in single quotes, ' or '''"
                    .into()
            }
            _ => error
                .message()
                .trim()
                .replace("expected i64", "expected a whole number")
                .replace("expected a sequence", "expected a list, such as tables headed [[NAME]]"),
        };
        FileError::at(path, text, error.span().map_or(0, |span| span.start), cause)
    })
}

/// In TOML's double quotes, the start of `\frac`, `\beta`, `\times` or `\rho` becomes a control character.
pub fn check_for_lost_latex(path: &Path, text: &str, string: &Spanned<String>) -> Result<(), FileError> {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\\\\|(\\[bfetr][a-z]+)").expect("a valid pattern"));
    let raw = text.get(string.span()).filter(|raw| raw.starts_with('"') && raw.contains('\\'));
    match raw.and_then(|raw| COMMAND.captures_iter(raw).find_map(|found| found.get(1))) {
        Some(command) => {
            let cause = format!(
                "in double quotes, {} starts with a control character; put the text in single quotes, ' or '''",
                command.as_str()
            );
            Err(FileError::at(path, text, string.span().start + command.start(), cause))
        }
        None => Ok(()),
    }
}
