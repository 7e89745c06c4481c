//! Tests of the layer through its interface.

mod corpus;
mod latex;
mod markdown;
mod prose;
mod streaming;

use super::glyph::Glyph;
use super::layout::Row;
use super::*;

fn document(mode: Mode, width: usize, source: &str) -> Document {
    let mut document = Document::new(mode, width);
    document.push(source);
    document
}

fn rows(document: &Document) -> impl Iterator<Item = &Row> {
    (0..document.len()).filter_map(|index| document.row(index))
}

fn glyphs(document: &Document) -> impl Iterator<Item = Glyph<'_>> {
    rows(document).flat_map(Row::glyphs)
}

fn lines(document: &Document) -> Vec<String> {
    rows(document).map(|row| row.glyphs().map(|glyph| glyph.text).collect()).collect()
}

fn shown(mode: Mode, width: usize, source: &str) -> Vec<String> {
    lines(&document(mode, width, source))
}

/// The text of the glyphs that are `wanted`.
fn picked(document: &Document, wanted: impl Fn(&Glyph<'_>) -> bool) -> String {
    glyphs(document).filter(wanted).map(|glyph| glyph.text).collect()
}
