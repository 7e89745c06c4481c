//! A growing text, laid out as rows.

use std::ops::Range;

use super::folded::Folded;
use super::layout::{Page, Row};
use super::parse::{CodeBlock, Lookahead, Mode, Parser, Piece};
use super::syntax::Language;

/// The most rows that one row of a table or one matrix is searched for a byte.
const TALLEST_BLOCK: usize = 64;
/// How many bytes get colours. A growing text is coloured afresh, so this bounds what a token can cost.
const COLOURED_CODE: usize = 4 << 10;
const COLOURED_SOURCE: usize = 64 << 10;

/// A text and its rows at one width. However the text is cut into pushes, the rows are the same.
///
/// A step of the parser that did not look at the end of the text can never change, so its rows are kept.
/// Only the steps after the last such one are taken again, and no step looks further than a few kilobytes.
#[derive(Clone, Debug)]
pub struct Document {
    source: String,
    width: usize,
    rows: Vec<Row>,
    blocks: Vec<CodeBlock>,
    /// The parser and the page as they were after the last step that cannot change.
    parser: Parser,
    page: Page,
    /// The number of rows and the last code block after that same step.
    settled_rows: usize,
    settled_block: Option<CodeBlock>,
}

impl Document {
    /// An empty document. At width 0 it never has a row.
    pub fn new(mode: Mode, width: usize) -> Self {
        let (parser, page) = (Parser::new(mode), Page::new(width));
        Self {
            source: String::new(),
            width,
            rows: Vec::new(),
            blocks: Vec::new(),
            parser,
            page,
            settled_rows: 0,
            settled_block: None,
        }
    }

    /// Adds to the text, at a cost that does not depend on how much is there already.
    pub fn push(&mut self, text: &str) {
        self.source.push_str(text);
        if self.width == 0 {
            return;
        }
        self.rows.truncate(self.settled_rows);
        replace_tail(&mut self.blocks, self.settled_block.take());
        let source = Lookahead::new(&self.source);
        let mut parser = self.parser.clone();
        let mut pieces = Vec::new();
        while parser.step(&source, &mut pieces) && !source.saw_end() {
            self.parser.clone_from(&parser);
            note_blocks(&mut self.blocks, &pieces);
            self.page.draw(pieces.drain(..), &mut self.rows);
        }
        (self.settled_rows, self.settled_block) = (self.rows.len(), self.blocks.last().cloned());

        while parser.step(&source, &mut pieces) {}
        note_blocks(&mut self.blocks, &pieces);
        let mut page = self.page.clone();
        page.draw(pieces, &mut self.rows);
        page.finish(&mut self.rows);
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn mode(&self) -> Mode {
        self.parser.mode()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, index: usize) -> Option<&Row> {
        self.rows.get(index)
    }

    /// The parts of the source that have a language and reach into `bytes`, in order.
    pub fn code(&self, bytes: Range<usize>) -> Vec<(Language, Range<usize>)> {
        let capped = |range: Range<usize>, most: usize| {
            range.start..self.source.floor_char_boundary(range.end.min(range.start + most))
        };
        let whole = |language| vec![(language, capped(0..self.source.len(), COLOURED_SOURCE))];
        let named = |block: &CodeBlock| {
            let name = self.source.get(block.language.clone())?.split_whitespace().next()?;
            Some((Language::Named(name.into()), capped(block.lines.clone(), COLOURED_CODE)))
        };
        let first = self.blocks.partition_point(|block| block.lines.end <= bytes.start);
        let blocks = self.blocks[first..].iter().take_while(|block| block.lines.start < bytes.end);
        match self.mode() {
            Mode::Json => whole(Language::Named("json".into())),
            Mode::Template => whole(Language::Template),
            Mode::Markdown | Mode::Question | Mode::Raw => blocks.filter_map(named).collect(),
        }
    }

    /// The row that shows `byte`. For a byte that is not shown, the row of the next that is, or the last row.
    pub fn row_of(&self, byte: usize) -> usize {
        let first = self.rows.partition_point(|row| row.reach() <= byte);
        // In a table, later bytes can stand on an earlier row.
        let mut near = self.rows.iter().skip(first).take(TALLEST_BLOCK);
        let offset = near.position(|row| row.glyphs().any(|glyph| glyph.source.contains(&byte)));
        (first + offset.unwrap_or(0)).min(self.rows.len().saturating_sub(1))
    }

    /// The source of each place where `needle` is shown, whatever its case and across rows. `h2o` finds `H₂O`.
    pub fn find(&self, needle: &str) -> Vec<Range<usize>> {
        let nowhere = 0..0;
        let mut wanted = Folded::default();
        wanted.push(needle, &nowhere);
        let mut shown = Folded::default();
        for row in &self.rows {
            for glyph in row.glyphs().skip_while(|glyph| glyph.source.is_empty()) {
                shown.push(glyph.text, &glyph.source);
            }
            if !row.ends_inside_word() {
                shown.push(" ", &nowhere);
            }
        }
        shown.find(wanted.text()).collect()
    }
}

fn note_blocks(blocks: &mut Vec<CodeBlock>, pieces: &[Piece]) {
    for piece in pieces {
        if let Piece::Code(block) = piece {
            replace_tail(blocks, Some(block.clone()));
        }
    }
}

/// Makes `last` the last of `blocks`, in place of any earlier state of that block and of all that follow.
fn replace_tail(blocks: &mut Vec<CodeBlock>, last: Option<CodeBlock>) {
    let start = last.as_ref().map_or(0, |last| last.lines.start);
    blocks.truncate(blocks.partition_point(|block| block.lines.start < start));
    blocks.extend(last);
}
