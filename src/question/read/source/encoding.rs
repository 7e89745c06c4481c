//! Decodes a question file's text, in the encoding that `--encoding` names.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::file;
use crate::question::read::error::FileProblem;
use crate::question::read::notes::Notes;

pub fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
    notes: &mut Notes,
) -> Result<Cow<'a, str>, FileProblem> {
    let named = label.map(encoding).transpose()?;
    let head = file::preview(bytes.get(..4000).unwrap_or(bytes), named);
    if head.chars().take(1000).filter(|c| c.is_control() && !c.is_whitespace()).count() > 20 {
        return Err(FileProblem::Binary);
    }
    let decoded = file::decode(bytes, named).map_err(FileProblem::WrongEncoding)?;
    if let Some(warning) = decoded.warning {
        notes.warn(format!("{warning}, or name its encoding with --encoding"));
    }
    Ok(decoded.text)
}

fn encoding(label: &str) -> Result<&'static Encoding, FileProblem> {
    // Python's spellings, latin-1 and utf_8, are not among the web's.
    let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes()));
    known.ok_or_else(|| FileProblem::UnknownEncoding(label.into()))
}
