//! Turns a file's bytes into text.
//!
//! No library detects the encoding: `chardetng` takes a Windows-1252 "5 µm" for Big5 even when told to expect
//! Western text, and knows no UTF-16.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::line_at;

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

/// Decodes `bytes` by their byte-order mark, or else as the encoding that the user has `named`. With neither, bytes
/// that are not Unicode are read as Windows-1252, with a warning.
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

/// Decodes the start of a file, only to tell its kind. Bad bytes, and a character that is cut, become U+FFFD.
pub fn preview<'a>(head: &'a [u8], named: Option<&'static Encoding>) -> Cow<'a, str> {
    stated_encoding(head, named).unwrap_or(UTF_8).decode(head).0
}

fn stated_encoding(bytes: &[u8], named: Option<&'static Encoding>) -> Option<&'static Encoding> {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return Some(marked);
    }
    // UTF-16 without a mark shows in the zero byte of its first character.
    match bytes {
        _ if named.is_some() => named,
        [1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Reads a file and [decodes](decode) it. Any warning is added to `warnings`, with the file's name.
pub fn read_text(path: &Path, warnings: &mut Vec<String>) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let Decoded { text, warning } = decode(&bytes, None).map_err(io::Error::other)?;
    warnings.extend(warning.map(|warning| format!("{}: {warning}", path.display())));
    Ok(text.into_owned())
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
}
