//! Blocks of rendered text that scroll together, with marks on the bytes they came from.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::prelude::{Line, Rect, Style};

use super::reader::Matches;
use super::{Canvas, Goal, Gutter, Laid, Reader, words};
use crate::text::{Document, Inks, Look, Mode, overlap};

/// A style for some bytes of a passage's text.
pub type StyledBytes = (Range<usize>, Style);

pub struct Passage<'a> {
    text: Cow<'a, str>,
    mode: Mode,
    style: Style,
    /// Stands before its first row, and the other rows are indented as far.
    label: Line<'static>,
    /// A blank row comes before it.
    gap: bool,
    is_main: bool,
    /// Blank rows make up for any that the text lacks.
    least_rows: usize,
    /// Later marks lie over earlier ones.
    pub marks: Vec<StyledBytes>,
    pub gutter: Option<Gutter>,
}

impl<'a> Passage<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, mode: Mode) -> Self {
        let (style, label) = Default::default();
        let (text, marks) = (text.into(), Vec::new());
        Self { text, mode, style, label, gap: true, is_main: false, least_rows: 0, marks, gutter: None }
    }

    /// The program's own words.
    pub fn note(text: impl Into<Cow<'a, str>>, style: Style) -> Self {
        Self::new(text, Mode::Raw).styled(style)
    }

    /// A row of a list: the program's own words behind a label, with no blank row before it.
    pub fn row(label: impl Into<Line<'static>>, text: impl Into<Cow<'a, str>>) -> Self {
        Self::new(text, Mode::Raw).labelled(label).tight()
    }

    /// A model's text.
    pub fn prose(text: &'a str) -> Self {
        Self::new(text, Mode::Markdown)
    }

    /// A question file's text.
    pub fn science(text: &'a str) -> Self {
        Self::new(text.trim(), Mode::Question)
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    pub fn labelled(self, label: impl Into<Line<'static>>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn tight(self) -> Self {
        Self { gap: false, ..self }
    }

    pub fn main(self) -> Self {
        Self { is_main: true, ..self }
    }

    pub fn marked(mut self, marks: impl IntoIterator<Item = StyledBytes>) -> Self {
        self.marks.extend(marks);
        self
    }
}

/// Reuses the last frame's documents, so a new token costs only its own layout.
fn lay_out(reader: &mut Reader, passages: &[Passage<'_>], area: Rect, is_raw: bool) {
    let anchor = reader
        .main()
        .and_then(|main| Some(main.document.row(reader.top.checked_sub(main.first_row)?)?.source().start));
    let mut old: Vec<Option<Laid>> = reader.blocks.drain(..).map(Some).collect();
    let old_main = old.iter().flatten().find(|laid| laid.is_main).map(|laid| laid.document.source());
    let new_main = passages.iter().find(|passage| passage.is_main).map(|passage| &*passage.text);
    let same_subject = old_main.is_some() == new_main.is_some()
        && new_main.unwrap_or("").starts_with(old_main.unwrap_or(""));
    let (mut row, mut main_rewrapped) = (0, false);
    for (index, passage) in passages.iter().enumerate() {
        let indent =
            passage.gutter.as_ref().map_or(passage.label.width() as u16, Gutter::width).min(area.width / 2);
        let width = usize::from(area.width - indent);
        let mode = match passage.mode {
            Mode::Markdown | Mode::Question if is_raw => Mode::Raw,
            mode => mode,
        };
        let fits = |laid: &Laid| {
            let document = &laid.document;
            (laid.is_main, document.mode(), document.width()) == (passage.is_main, mode, width)
                && passage.text.starts_with(document.source())
        };
        // The passage's own place is the likeliest.
        let mut places = [index].into_iter().chain(0..old.len());
        let found = places.find(|&at| old.get(at).and_then(Option::as_ref).is_some_and(fits));
        main_rewrapped |= passage.is_main && found.is_none();
        let mut laid = found.and_then(|at| old[at].take()).unwrap_or_else(|| {
            let document = Document::new(mode, width);
            Laid { document, first_row: 0, indent, is_main: passage.is_main, matches: Default::default() }
        });
        let known = laid.document.source().len();
        if known < passage.text.len() {
            laid.document.push(&passage.text[known..]);
        }
        if (&laid.matches.needle, laid.matches.searched_bytes) != (&reader.needle, passage.text.len()) {
            let found =
                if reader.needle.is_empty() { Vec::new() } else { laid.document.find(&reader.needle) };
            laid.matches =
                Matches { needle: reader.needle.clone(), searched_bytes: passage.text.len(), found };
        }
        (laid.first_row, laid.indent) = (row + usize::from(passage.gap && row > 0), indent);
        row = laid.first_row + laid.document.len().max(passage.least_rows);
        reader.blocks.push(laid);
    }
    (reader.rows, reader.area) = (row, area);
    if !same_subject {
        (reader.top, reader.detached, reader.was_streaming) = (0, false, false);
    } else if main_rewrapped
        && reader.top > 0
        && let Some((byte, main)) = anchor.zip(reader.main())
    {
        reader.top = main.first_row + main.document.row_of(byte);
    }
}

impl Reader {
    /// How many rows the passages take at this width.
    pub fn rows_for(&mut self, passages: &[Passage<'_>], width: u16, is_raw: bool) -> usize {
        lay_out(self, passages, Rect { width, ..self.area }, is_raw);
        self.rows
    }

    /// Pads two columns of passages, so that each passage starts on the same row as its counterpart.
    pub fn keep_level(readers: &mut [Self; 2], columns: &mut [Vec<Passage<'_>>; 2], width: u16, raw: bool) {
        for side in 0..2 {
            readers[side].rows_for(&columns[side], width, raw);
            for (passage, laid) in columns[1 - side].iter_mut().zip(&readers[side].blocks) {
                passage.least_rows = laid.document.len();
            }
        }
    }
}

/// The rows that the reader has been asked to show.
fn rows_of_goal(reader: &mut Reader) -> Option<Range<usize>> {
    let rows = |laid: &Laid, bytes: &Range<usize>| {
        let row_of = |byte| laid.first_row + laid.document.row_of(byte);
        row_of(bytes.start)..row_of(bytes.end.saturating_sub(1)) + 1
    };
    match reader.goal.take()? {
        Goal::Bytes(bytes) => Some(rows(reader.main()?, &bytes)),
        Goal::Blocks(blocks) => {
            let (first, last) = (reader.blocks.get(*blocks.start())?, reader.blocks.get(*blocks.end())?);
            Some(first.first_row..last.first_row + last.document.len())
        }
        Goal::Match { forward } => {
            let mut all = Vec::new();
            for laid in &reader.blocks {
                all.extend(laid.matches.found.iter().map(|bytes| rows(laid, bytes)));
            }
            let next = match reader.current_match {
                Some(at) => {
                    (at + if forward { 1 } else { all.len().saturating_sub(1) }).checked_rem(all.len())?
                }
                None => all.iter().position(|rows| rows.start >= reader.top).unwrap_or(0),
            };
            reader.current_match = Some(next);
            all.get(next).cloned()
        }
    }
}

fn place(reader: &mut Reader, streaming: bool) {
    let height = usize::from(reader.area.height);
    // The frame after the last token moves too, to the end or back to the start.
    if !reader.detached && (std::mem::replace(&mut reader.was_streaming, streaming) || streaming) {
        reader.top = match reader.main() {
            Some(main) if reader.rests_at_start && !streaming => main.first_row,
            _ => reader.last_top(),
        };
    }
    if let Some(rows) = rows_of_goal(reader) {
        if rows.start < reader.top || rows.end > reader.top + height {
            reader.top = rows.start.saturating_sub(height.saturating_sub(rows.len()) / 3);
        }
        reader.detached = true;
    }
    reader.top = reader.top.min(reader.last_top());
}

impl Canvas<'_> {
    /// Draws into the inside of a pane, and puts the position on its border.
    pub fn read(&mut self, reader: &mut Reader, area: Rect, passages: &[Passage<'_>], streaming: bool) {
        if area.is_empty() {
            return;
        }
        lay_out(reader, passages, area, self.is_raw);
        place(reader, streaming);
        let mut matches_before = 0;
        for (laid, passage) in reader.blocks.iter().zip(passages) {
            let current = reader.current_match.and_then(|at| at.checked_sub(matches_before));
            matches_before += laid.matches.found.len();
            let first = reader.top.saturating_sub(laid.first_row);
            let above = laid.first_row.saturating_sub(reader.top);
            let shown =
                first..laid.document.len().min(first + usize::from(area.height).saturating_sub(above));
            let inks = self.inks(&laid.document, shown.clone());
            for (place, index) in area.rows().skip(above).zip(shown) {
                self.row(place, laid, passage, index, current, &inks);
                if let Some(gutter) = &passage.gutter {
                    let tags = gutter.line(self.theme, &laid.document, index, index == first);
                    self.line(Rect { width: laid.indent, ..place }, tags);
                } else if index == 0 {
                    self.line(Rect { width: laid.indent, ..place }, passage.label.clone());
                }
            }
        }
        self.position(reader, area);
    }

    /// The syntax colours that are known for these rows, by bytes of the source.
    fn inks(&mut self, document: &Document, rows: Range<usize>) -> Inks {
        let sources =
            rows.filter_map(|index| Some(document.row(index)?.source()).filter(|it| !it.is_empty()));
        let Some(bytes) = sources.reduce(|all, next| all.start..all.end.max(next.end)) else {
            return Inks::new();
        };
        let colours = &mut *self.colours;
        let of_code = |(language, code): (_, Range<usize>)| {
            let inks = colours.of(&language, &document.source()[code.clone()]).into_iter();
            inks.map(move |(range, ink)| (code.start + range.start..code.start + range.end, ink))
        };
        document.code(bytes).into_iter().flat_map(of_code).collect()
    }

    fn row(
        &mut self,
        place: Rect,
        laid: &Laid,
        passage: &Passage<'_>,
        index: usize,
        current_match: Option<usize>,
        inks: &Inks,
    ) {
        let Some(row) = laid.document.row(index) else { return };
        let found = laid.matches.found.iter().enumerate().map(|(number, bytes)| {
            let is_current = Some(number) == current_match;
            (bytes, if is_current { self.theme.found.bold().underlined() } else { self.theme.found })
        });
        let source = row.source();
        let marks = passage.marks.iter().map(|(bytes, style)| (bytes, *style)).chain(found);
        let marks: Vec<_> = marks.filter(|(bytes, _)| overlap(bytes, &source)).collect();
        let mut x = place.x + laid.indent;
        for glyph in row.glyphs() {
            let own =
                marks.iter().filter(|(bytes, _)| !glyph.source.is_empty() && overlap(bytes, &glyph.source));
            let inked = inks.get(inks.partition_point(|(bytes, _)| bytes.end <= glyph.source.start));
            let ink = inked.filter(|(bytes, _)| overlap(bytes, &glyph.source)).map(|&(_, ink)| ink);
            let look = Look { ink: ink.unwrap_or(glyph.look.ink), ..glyph.look };
            let style =
                own.fold(self.theme.look(look).patch(passage.style), |style, (_, mark)| style.patch(*mark));
            if x + u16::from(glyph.width) > place.right() {
                break;
            }
            if let Some(cell) = self.buffer.cell_mut((x, place.y)) {
                cell.set_symbol(glyph.text).set_style(style);
            }
            x += u16::from(glyph.width);
        }
    }

    fn position(&mut self, reader: &Reader, area: Rect) {
        let height = usize::from(area.height);
        if reader.rows > height {
            let length = (height * height / reader.rows).max(1);
            let start = (reader.top * (height - length)).div_ceil(reader.last_top());
            for row in start..start + length {
                if let Some(cell) = self.buffer.cell_mut((area.right() + 1, area.y + row as u16)) {
                    cell.set_symbol("█");
                }
            }
        }
        if !reader.needle.is_empty() {
            let count = match (reader.current_match, reader.match_count()) {
                (_, 0) => "no match".into(),
                (at, count) => format!("match {} of {count}", at.map_or(1, |at| count.min(at + 1))),
            };
            self.label(area, area.bottom(), words(count, self.theme.warn).into(), true);
        }
    }
}
