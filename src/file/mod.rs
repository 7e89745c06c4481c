//! Files that users also edit by hand: from bytes to text, replacing one, and mistakes in TOML.
//!
//! No library detects the encoding: `chardetng` takes a Windows-1252 "5 µm" for Big5 even when told to expect
//! Western text, and knows no UTF-16.

mod backslashes;
mod temporary;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::de::DeserializeOwned;

pub use backslashes::with_escapes_spelt_out;
pub use temporary::{TemporaryFolder, remove_temporary_folders};

use crate::spelling;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Says that the text is read as Windows-1252, which may be wrong.
    pub warning: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line} is not valid {}; save the file as UTF-8", encoding.name())]
pub struct Malformed {
    line: usize,
    encoding: &'static Encoding,
}

/// A byte-order mark outranks `named`. With neither, bytes that are not Unicode are Windows-1252, with a warning.
pub fn decode<'a>(bytes: &'a [u8], named: Option<&'static Encoding>) -> Result<Decoded<'a>, Malformed> {
    let stated = stated_encoding(bytes, named);
    let (text, encoding, is_malformed) = stated.unwrap_or(UTF_8).decode(bytes);
    if !is_malformed {
        return Ok(Decoded { text, warning: None });
    }
    let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    // Windows-1252 would garble every good character of a damaged UTF-8 file.
    if stated.is_some() || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        return Err(Malformed { line, encoding });
    }
    let warning = format!(
        "line {line} is not UTF-8, so the file is read as Windows-1252; if letters look wrong, save it as UTF-8"
    );
    Ok(Decoded { text: WINDOWS_1252.decode(bytes).0, warning: Some(warning) })
}

/// The start of a file, only to tell its kind. Bad bytes, and a character that is cut, become U+FFFD.
pub fn preview<'a>(head: &'a [u8], named: Option<&'static Encoding>) -> Cow<'a, str> {
    stated_encoding(head, named).unwrap_or(UTF_8).decode(head).0
}

/// UTF-16 without a mark shows in the zero byte of its first character.
fn stated_encoding(bytes: &[u8], named: Option<&'static Encoding>) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(named).or(match bytes {
        [1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    })
}

/// The file's text, by [`decode`]. Its warning names the file, and joins `warnings`.
pub fn read_text(path: &Path, warnings: &mut Vec<String>) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let Decoded { text, warning } = decode(&bytes, None).map_err(io::Error::other)?;
    warnings.extend(warning.map(|warning| format!("{}: {warning}", path.display())));
    Ok(text.into_owned())
}

/// Writes all of `text` or leaves the file as it was. It keeps its permissions, and a symbolic link stays one.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    replace_with(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// [`replace`], for content that `fill` writes piece by piece.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // The folder keeps the file private until it is whole, and the file gets the usual permissions.
        let staging = TemporaryFolder::inside(folder)?;
        let unfinished = staging.join("unfinished");
        let file = File::create_new(&unfinished)?;
        let mut out = BufWriter::new(&file);
        fill(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?;
        if let Ok(old) = target.metadata() {
            file.set_permissions(old.permissions())?;
        }
        fs::rename(&unfinished, &target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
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

/// An unknown key is refused with the nearest right one, and called a `noun`. LaTeX in double quotes is refused too.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str, noun: &str) -> Result<T, FileError> {
    if let Some(doubt) = backslashes::doubts(text).into_iter().next() {
        return Err(FileError::at(path, text, doubt.offset, doubt.cause));
    }
    toml::from_str(text).map_err(|error| {
        let mut names = error.message().split('`').skip(1).step_by(2);
        let cause = match names.next() {
            Some(word) if error.message().starts_with("unknown field") => {
                spelling::unknown(noun, word, names)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_byte_is_announced_or_refused_with_its_line() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut warnings) = (folder.path().join("solve.md"), Vec::new());
        let mut read = |bytes: &[u8]| {
            fs::write(&path, bytes).unwrap();
            read_text(&path, &mut warnings).map_err(|error| error.to_string())
        };
        assert_eq!(read("Use\n5 µm".as_bytes()).unwrap(), "Use\n5 µm");
        assert_eq!(read(b"Use\n5 \xb5m").unwrap(), "Use\n5 µm");
        for damaged in [&b"caf\xc3\xa9\n\xff"[..], b"\xef\xbb\xbfcafe\n\xff"] {
            assert!(read(damaged).unwrap_err().starts_with("line 2 is not valid UTF-8"));
        }
        assert!(matches!(&warnings[..], [one] if one.contains("solve.md: line 2 is not UTF-8")));
    }

    #[test]
    fn a_failed_write_leaves_the_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/notes.md");
        replace(&path, "old").unwrap();
        let failed = replace_with(&path, |out| {
            out.write_all(b"half")?;
            anyhow::bail!("stopped")
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn replacing_keeps_links_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [real, link, new] = ["real", "link", "new"].map(|name| folder.path().join(name));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        fs::write(&real, "old").unwrap();
        replace(&new, "").unwrap();
        assert_eq!(mode(&new), mode(&real));

        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real", &link).unwrap();
        replace(&link, "text").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read_to_string(&real).unwrap().as_str(), mode(&real)), ("text", 0o640));
    }
}
