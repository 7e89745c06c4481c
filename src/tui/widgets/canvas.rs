//! The few shapes that every screen is made of.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::{Colours, Passage, Reader};
use crate::text::{self, Document, Mode};
use crate::tui::screen::Hit;
use crate::tui::session::Session;
use crate::tui::theme::Theme;

pub struct Canvas<'a> {
    pub session: &'a Session,
    pub theme: &'a Theme,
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

/// Exactly `width` columns.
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

    /// Draws a border and returns its inside. The focused pane's is heavier, so it shows without colour.
    pub fn pane(&mut self, area: Rect, frame: Frame) -> Rect {
        let theme = self.theme;
        let (kind, style) = if frame.focused {
            (BorderType::Thick, theme.focus)
        } else {
            (BorderType::Rounded, theme.border)
        };
        let block = Block::bordered().border_type(kind).border_style(style);
        let inside = block.inner(area).inner(ratatui::layout::Margin::new(1, 0));
        block.render(area, self.buffer);
        let edge = area.inner(ratatui::layout::Margin::new(1, 0));
        let title = words(&frame.title, if frame.focused { theme.key } else { Style::new().bold() });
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
    pub fn page(
        &mut self,
        area: Rect,
        frame: Frame,
        pane: usize,
        reader: &mut Reader,
        passages: &[Passage<'_>],
    ) {
        let inside = self.pane(area, frame);
        self.hit(area, Hit::Pane(pane));
        self.read(reader, inside, passages, false);
    }

    /// What an empty view says.
    pub fn hint(&mut self, area: Rect, text: &str) {
        self.lines(area, wrapped(text, area.width, self.theme.dim));
    }
}
