//! Spells out raised and lowered text in an xlsx file, since calamine would read 10² as 102.

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const PLAIN: &str = "0123456789+-−=() ";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ ";

/// Matches a raised or lowered run of text, from its alignment to the end of its text.
static RUN: LazyLock<Regex> = LazyLock::new(|| {
    let to_text = r#"[^>]*>(?:\s*<[^>]*>)*?\s*<(?:[a-z0-9]+:)?t(?: [^>]*[^/>])?>"#;
    Regex::new(&format!(r#"(vertAlign val="(super|sub)script"{to_text})([^<]*)"#)).expect("it is valid")
});

/// The workbook with those runs rewritten. `None` if it has none, or is no archive that can be read.
pub fn spelt_out(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let mut changed = false;
    for index in 0..archive.len() {
        let name = archive.by_index_raw(index).ok()?.name().ok()?.into_owned();
        let mut xml = String::new();
        if name.ends_with(".xml") && (name.contains("sharedStrings") || name.contains("worksheets/")) {
            archive.by_index(index).ok()?.read_to_string(&mut xml).ok()?;
        }
        if xml.contains("vertAlign") {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            copy.start_file(name, stored).ok()?;
            copy.write_all(RUN.replace_all(&xml, rewritten).as_bytes()).ok()?;
            changed = true;
        } else {
            copy.raw_copy_file(archive.by_index_raw(index).ok()?).ok()?;
        }
    }
    if changed { Some(copy.finish().ok()?.into_inner()) } else { None }
}

fn rewritten(run: &Captures<'_>) -> String {
    let (forms, mark) = if &run[2] == "super" { (RAISED, '^') } else { (LOWERED, '_') };
    let (start, text) = (&run[1], &run[3]);
    let form = |c| PLAIN.chars().zip(forms.chars()).find(|&(plain, _)| plain == c).map(|(_, form)| form);
    let word = text.trim_end();
    let space = &text[word.len()..];
    match text.chars().map(form).collect::<Option<String>>() {
        Some(text) => format!("{start}{text}"),
        None if ["st", "nd", "rd", "th"].contains(&word) => run[0].into(),
        None if word.chars().count() == 1 => format!("{start}{mark}{text}"),
        None => format!("{start}{mark}({word}){space}"),
    }
}
