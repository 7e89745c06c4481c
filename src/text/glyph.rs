//! Graphemes that know their look and the bytes they stand for.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::terminal_text::{TAB, grapheme_width, stand_in};

/// The role of a piece of text. A theme gives each its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ink {
    #[default]
    Text,
    Heading,
    Code,
    Math,
    Quote,
    Link,
    /// Bullets, rules and table lines.
    Marker,
    Keyword,
    Literal,
    Comment,
    Name,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    pub ink: Ink,
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
}

impl From<Ink> for Look {
    fn from(ink: Ink) -> Self {
        Self { ink, ..Self::default() }
    }
}

/// One grapheme, safe for a terminal and at least one column wide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glyph<'a> {
    pub text: &'a str,
    pub width: u8,
    pub look: Look,
    /// The bytes that the glyph stands for; empty for decoration.
    pub source: Range<usize>,
}

/// A glyph without its text, packed because a document holds millions.
#[derive(Clone, Debug, PartialEq, Eq)]
struct PackedGlyph {
    source: Range<u32>,
    look: Look,
    bytes: u8,
    width: u8,
}

/// A run of glyphs on one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Strip {
    text: String,
    cells: Vec<PackedGlyph>,
    width: usize,
}

impl Strip {
    /// A strip of `text`, all of which stands for `source`.
    pub fn standing_for(text: &str, look: Look, source: Range<usize>) -> Self {
        let mut strip = Self::default();
        for grapheme in text.graphemes(true) {
            strip.write(grapheme, look, source.clone());
        }
        strip
    }

    /// A strip that stands for nothing in the source, such as a bullet or an added bracket.
    pub fn decoration(text: &str) -> Self {
        Self::standing_for(text, Ink::Marker.into(), 0..0)
    }

    /// The part `range` of `source` as it is, made harmless.
    pub fn verbatim(source: &str, range: Range<usize>, look: Look) -> Self {
        let text = source.get(range.clone()).unwrap_or_default();
        // Most text is printable ASCII, in which each byte is a glyph.
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
            && let Ok(end) = u32::try_from(range.start + text.len())
        {
            let cell = |start| PackedGlyph { source: start..start + 1, look, bytes: 1, width: 1 };
            return Self {
                text: text.into(),
                cells: (range.start as u32..end).map(cell).collect(),
                width: text.len(),
            };
        }
        let mut strip = Self::default();
        for (offset, grapheme) in text.grapheme_indices(true) {
            let start = range.start + offset;
            strip.write(grapheme, look, start..start + grapheme.len());
        }
        strip
    }

    pub fn concat<'a>(strips: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::joined(strips, "")
    }

    /// The strips one after another, with `separator` as decoration between them.
    pub fn joined<'a>(strips: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let (mut joined, separator) = (Self::default(), Self::decoration(separator));
        for (index, strip) in strips.into_iter().enumerate() {
            if index > 0 {
                joined.append(&separator);
            }
            joined.append(strip);
        }
        joined
    }

    /// Adds one grapheme, made harmless. Invisible ones are left out.
    pub fn write(&mut self, grapheme: &str, look: Look, source: Range<usize>) {
        let Some(first) = grapheme.chars().next() else { return };
        if first == '\t' {
            return self.append(&Self::standing_for(TAB, look, source));
        }
        if let Some(safe) = stand_in(first) {
            return self.write(safe.encode_utf8(&mut [0; 4]), look, source);
        }
        let text = &grapheme[..grapheme.floor_char_boundary(usize::from(u8::MAX))];
        match u8::try_from(grapheme_width(text)) {
            Ok(0) if is_combining_mark(first) => self.write(&format!("◌{text}"), look, source),
            Ok(0) | Err(_) => {}
            Ok(width) => self.push(Glyph { text, width, look, source }),
        }
    }

    pub fn push(&mut self, Glyph { text, width, look, source }: Glyph<'_>) {
        let Ok(bytes) = u8::try_from(text.len()) else { return };
        let pack = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        self.text.push_str(text);
        self.cells.push(PackedGlyph { source: pack(source.start)..pack(source.end), look, bytes, width });
        self.width += usize::from(width);
    }

    pub fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.cells.extend_from_slice(&other.cells);
        self.width += other.width;
    }

    pub fn pad_to(&mut self, width: usize) {
        while self.width < width {
            self.write(" ", Look::default(), 0..0);
        }
    }

    pub fn trim_end(&mut self) {
        while self.text.ends_with(' ') && self.cells.pop_if(|cell| cell.bytes == 1).is_some() {
            self.text.pop();
            self.width -= 1;
        }
    }

    /// Keeps the first `count` glyphs and returns the rest.
    pub fn split_off(&mut self, count: usize) -> Self {
        let cells = self.cells.split_off(count.min(self.cells.len()));
        let bytes: usize = cells.iter().map(|cell| usize::from(cell.bytes)).sum();
        let width = cells.iter().map(|cell| usize::from(cell.width)).sum();
        self.width -= width;
        Self { text: self.text.split_off(self.text.len() - bytes), cells, width }
    }

    /// Gives decoration the source and look of its neighbour, so that a highlight has no holes.
    pub fn absorb_decoration(&mut self) {
        let Some(mut neighbour) = self.cells.iter().find(|cell| !cell.source.is_empty()).cloned() else {
            return;
        };
        for cell in &mut self.cells {
            if cell.source.is_empty() {
                (cell.source, cell.look) = (neighbour.source.clone(), neighbour.look);
            } else {
                neighbour = cell.clone();
            }
        }
    }

    pub fn glyphs(&self) -> impl Iterator<Item = Glyph<'_>> {
        let mut rest = self.text.as_str();
        self.cells.iter().map(move |cell| {
            let text;
            (text, rest) = rest.split_at(usize::from(cell.bytes));
            let source = cell.source.start as usize..cell.source.end as usize;
            Glyph { text, width: cell.width, look: cell.look, source }
        })
    }

    /// The smallest range that holds the source of every glyph.
    pub fn source(&self) -> Option<Range<usize>> {
        covering(self.glyphs().map(|glyph| glyph.source))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of glyphs.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }
}

/// The smallest range that holds all the `ranges` that are not empty.
pub(super) fn covering(ranges: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    ranges
        .filter(|range| !range.is_empty())
        .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
}
