//! A question file's text, in the encoding that `--encoding` names.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::KINDS;
use crate::file;
use crate::question::quote::quote;
use crate::question::read::notes::Notes;

const OR_NAME_IT: &str = "or name its encoding with --encoding";

pub fn text<'a>(bytes: &'a [u8], label: Option<&str>, notes: &mut Notes) -> Result<Cow<'a, str>, String> {
    let named = label.map(encoding).transpose()?;
    let head = file::preview(bytes.get(..4000).unwrap_or(bytes), named);
    if head.chars().take(1000).filter(|c| c.is_control() && !c.is_whitespace()).count() > 20 {
        return Err(format!("this is not a text file; {KINDS}"));
    }
    let decoded = file::decode(bytes, named).map_err(|error| format!("{error}, {OR_NAME_IT}"))?;
    if let Some(warning) = decoded.warning {
        notes.warn(format!("{warning}, {OR_NAME_IT}"));
    }
    Ok(decoded.text)
}

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    // Python's spellings, latin-1 and utf_8, are not among the web's.
    let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes())).ok_or_else(|| {
        format!("--encoding {} is unknown; try utf-8, utf-16le, windows-1252 or shift_jis", quote(label))
    })
}
