//! The few shapes that every screen is made of.

use std::ops::Range;

use ratatui::prelude::{Buffer, Constraint, Layout, Line, Rect, Span, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::{Colours, Passage, Reader};
use crate::text::{self, Document, Mode};
use crate::tui::Action;
use crate::tui::theme::Theme;

/// What a click at some place means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    View(usize),
    Pane(usize),
    /// One of a strip of names, such as those of the stages.
    Heading(usize),
    Row(usize),
    Cell(usize, usize),
    Action(Action),
}

pub struct Canvas<'a> {
    pub theme: &'a Theme,
    /// Models' texts and questions are drawn as they came, without Markdown and mathematics.
    pub is_raw: bool,
    /// The focus is in what is being drawn, and not in a list beside it.
    pub has_focus: bool,
    pub buffer: &'a mut Buffer,
    pub hits: &'a mut Vec<(Rect, Hit)>,
    pub colours: &'a mut Colours,
}

/// What a pane's border says.
#[derive(Default)]
pub struct Frame {
    pub title: String,
    pub status: Line<'static>,
    pub footer: Line<'static>,
    pub focused: bool,
}

impl Frame {
    pub fn titled(title: impl Into<String>, focused: bool) -> Self {
        Self { title: title.into(), focused, ..Self::default() }
    }
}

/// Any text as a harmless piece of one line.
pub fn words(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(text::plain(text.as_ref()).replace(['\n', '\t'], " "), style)
}

/// Like [`words`], in the style of the line.
pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    words(text, Style::new())
}

/// Fits a text to exactly `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    let clipped = text::clip(text, width);
    format!("{clipped}{}", " ".repeat(width.saturating_sub(text::width(&clipped))))
}

/// A question's id in exactly `width` columns. Ids differ at their ends, so the start gives way.
pub fn id_column(id: &str, width: usize) -> String {
    let id = text::one_line(id);
    let fits = |start: &usize| text::width(&id[*start..]) + usize::from(*start > 0) <= width;
    match id.char_indices().map(|(start, _)| start).find(fits) {
        Some(start @ 1..) => padded(&format!("…{}", &id[start..]), width),
        _ => padded(&id, width),
    }
}

pub fn wrapped(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let mut document = Document::new(Mode::Raw, width.into());
    document.push(text);
    let rows = (0..document.len()).filter_map(|index| document.row(index));
    rows.map(|row| Line::styled(row.glyphs().map(|glyph| glyph.text).collect::<String>(), style)).collect()
}

/// Adds an entry to a legend's last line, or starts a line where it would pass `width` columns.
pub fn add_to_legend(legend: &mut Vec<Line<'static>>, entry: Line<'static>, gap: Span<'static>, width: u16) {
    match legend.last_mut() {
        Some(last) if last.width() + gap.width() + entry.width() <= width.into() => {
            last.extend([gap].into_iter().chain(entry))
        }
        _ => legend.push(entry),
    }
}

/// Cut to `width` columns, with an ellipsis where something is lost.
pub fn fitted(line: impl Into<Line<'static>>, width: usize) -> Line<'static> {
    let mut line = line.into();
    let mut room = width;
    for span in &mut line.spans {
        span.content = text::clip(&span.content, room).into_owned().into();
        room = room.saturating_sub(span.width());
    }
    line
}

/// `share` of `width` columns, filled.
pub fn gauge(share: f64, width: usize) -> (String, String) {
    let filled = ((share * width as f64).round() as usize).min(width);
    ("━".repeat(filled), "─".repeat(width - filled))
}

pub fn halves(area: Rect) -> [Rect; 2] {
    Layout::horizontal([Constraint::Fill(1); 2]).areas(area)
}

/// The first `rows` of an area, and the rest.
pub fn split_top(area: Rect, rows: usize) -> [Rect; 2] {
    let height = area.height.min(u16::try_from(rows).unwrap_or(u16::MAX));
    [Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area }]
}

/// The rows to show of `count`, scrolled as little as keeps the cursor in sight.
pub fn window(top: &mut usize, cursor: usize, count: usize, height: u16) -> Range<usize> {
    let height = usize::from(height);
    let margin = 2.min(height / 3);
    let first = (*top).min(cursor.saturating_sub(margin)).max((cursor + margin + 1).saturating_sub(height));
    *top = first.min(count.saturating_sub(height));
    *top..count.min(*top + height)
}

impl Canvas<'_> {
    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme.text);
    }

    pub fn hit(&mut self, area: Rect, hit: Hit) {
        self.hits.push((area, hit));
    }

    pub fn line(&mut self, area: Rect, line: impl Into<Line<'static>>) {
        fitted(line, area.width.into()).render(area, self.buffer);
    }

    pub fn lines(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
        area.rows().zip(lines).for_each(|(row, line)| self.line(row, line));
    }

    /// Draws lines at the top of an area, and returns what is left of it.
    pub fn lead(&mut self, area: Rect, lines: Vec<Line<'static>>) -> Rect {
        let [top, rest] = split_top(area, lines.len());
        self.lines(top, lines);
        rest
    }

    /// Draws lines at the foot of an area, in at most half of it, and returns what is left.
    pub fn foot(&mut self, area: Rect, lines: Vec<Line<'static>>) -> Rect {
        let rows = lines.len().min(usize::from(area.height / 2));
        let [rest, foot] = split_top(area, usize::from(area.height) - rows);
        self.lines(foot, lines);
        rest
    }

    /// Draws a row of names at the top of an area, and returns what is left. The selected name is underlined and kept
    /// in sight. `hit` says what a click on a name means.
    pub fn strip(
        &mut self,
        area: Rect,
        names: Vec<Line<'static>>,
        selected: impl Into<Option<usize>>,
        hit: impl Fn(usize) -> Hit,
    ) -> Rect {
        let (selected, [row, rest]) = (selected.into(), split_top(area, 1));
        let widths: Vec<usize> = names.iter().map(|name| name.width() + 2).collect();
        let in_sight = selected.unwrap_or(0);
        let fits_from =
            |first: &usize| widths.iter().take(in_sight + 1).skip(*first).sum::<usize>() < row.width.into();
        let first = (0..in_sight).find(fits_from).unwrap_or(in_sight);
        self.line(row, words(if first > 0 { "‹" } else { "" }, self.theme.key));
        let mut x = row.x + 1;
        for (index, name) in names.into_iter().enumerate().skip(first) {
            if x + widths[index] as u16 > row.right() + 1 && index > in_sight {
                self.line(row, words("›", self.theme.key).into_right_aligned_line());
                break;
            }
            let place = Rect { x, width: name.width() as u16, ..row }.intersection(row);
            let style = if Some(index) == selected { self.theme.key.underlined() } else { self.theme.dim };
            self.line(place, name.style(style));
            self.hit(place, hit(index));
            x = place.right() + 2;
        }
        rest
    }

    /// Draws a border and returns its inside. The focused pane's is heavier, so it shows without colour.
    pub fn pane(&mut self, area: Rect, frame: Frame) -> Rect {
        let theme = self.theme;
        let is_focused = frame.focused && self.has_focus;
        let (kind, style) =
            if is_focused { (BorderType::Thick, theme.focus) } else { (BorderType::Rounded, theme.border) };
        let block = Block::bordered().border_type(kind).border_style(style);
        let inside = block.inner(area).inner(ratatui::layout::Margin::new(1, 0));
        block.render(area, self.buffer);
        let edge = area.inner(ratatui::layout::Margin::new(1, 0));
        let title = words(&frame.title, if is_focused { theme.key } else { Style::new().bold() });
        let room = usize::from(edge.width).saturating_sub(title.width() + 4);
        self.label(edge, edge.y, title.into(), false);
        let bottom = edge.bottom().saturating_sub(1);
        if frame.status.width() > room && frame.status.width() + frame.footer.width() + 4 <= edge.width.into()
        {
            self.label(edge, bottom, frame.status, true);
        } else {
            self.label(edge, edge.y, fitted(frame.status, room), true);
        }
        self.label(edge, bottom, frame.footer, false);
        inside
    }

    pub fn label(&mut self, edge: Rect, y: u16, line: Line<'static>, at_right: bool) {
        let line = fitted(line, usize::from(edge.width).saturating_sub(2));
        if line.width() > 0 && !edge.is_empty() {
            let width = line.width() as u16 + 2;
            let area = Rect::new(if at_right { edge.right() - width } else { edge.x }, y, width, 1);
            self.clear(area);
            self.line(Rect { x: area.x + 1, width: width - 2, ..area }, line);
        }
    }

    /// Like [`Self::pane`], with a legend: its last line on the border, and any others just above.
    pub fn pane_with_legend(&mut self, area: Rect, frame: Frame, mut legend: Vec<Line<'static>>) -> Rect {
        let inside = self.pane(area, Frame { footer: legend.pop().unwrap_or_default(), ..frame });
        self.foot(inside, legend)
    }

    /// A list with a cursor.
    pub fn rows(
        &mut self,
        area: Rect,
        top: &mut usize,
        cursor: impl Into<Option<usize>>,
        count: usize,
        mut row: impl FnMut(usize) -> Line<'static>,
    ) {
        let cursor = cursor.into();
        for (place, index) in area.rows().zip(window(top, cursor.unwrap_or(0), count, area.height)) {
            let mut line = row(index);
            line.spans
                .insert(0, Span::styled(if Some(index) == cursor { "▌" } else { " " }, self.theme.accent));
            self.line(place, line);
            if Some(index) == cursor {
                self.buffer.set_style(place, self.theme.selection);
            }
            self.hit(place, Hit::Row(index));
        }
    }

    /// A pane that is all text, and the only one or the `pane`th of its screen.
    pub fn page(&mut self, area: Rect, frame: Frame, pane: usize, reader: &mut Reader, text: &[Passage<'_>]) {
        let inside = self.pane(area, frame);
        self.hit(area, Hit::Pane(pane));
        self.read(reader, inside, text, false);
    }

    /// What an empty view says.
    pub fn hint(&mut self, area: Rect, text: &str) {
        self.lines(area, wrapped(text, area.width, self.theme.dim));
    }
}
