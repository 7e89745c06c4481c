//! From bytes to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::KINDS;
use crate::question::quote::quote;
use crate::question::read::notes::Notes;

/// A byte-order mark outranks `label`, which outranks a guess.
pub fn text<'a>(bytes: &'a [u8], label: Option<&str>, notes: &mut Notes) -> Result<Cow<'a, str>, String> {
    let named = label.map(|label| {
        // Python's spellings, latin-1 and utf_8, are not among the web's.
        let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
        spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes())).ok_or_else(|| {
            format!("--encoding {} is unknown; try utf-8, utf-16le, windows-1252 or shift_jis", quote(label))
        })
    });
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let stated = marked.or(named.transpose()?);
    let (text, encoding, malformed) = stated.unwrap_or_else(|| guess(bytes)).decode(bytes);
    if text.chars().take(1000).filter(|c| c.is_control() && !c.is_whitespace()).count() > 20 {
        return Err(format!("this is not a text file; {KINDS}"));
    }
    if malformed {
        let line =
            text.split('\n').take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        return Err(format!(
            "line {line} is not valid {}; save the file as UTF-8, or name its encoding with --encoding",
            encoding.name()
        ));
    }
    if stated.is_none() && encoding == WINDOWS_1252 {
        notes.warn("it is not UTF-8 and is read as Windows-1252; if letters look wrong, pass --encoding");
    }
    Ok(text)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        // Damaged UTF-8, which Windows-1252 would garble throughout.
        _ if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => UTF_8,
        _ => WINDOWS_1252,
    }
}
