//! A menu, in a box over the view.

use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::text;
use crate::tui::widgets::{Canvas, Frame, Menu, padded, words, wrapped};

pub fn draw(canvas: &mut Canvas<'_>, menu: &mut Menu, area: Rect) {
    let theme = canvas.theme;
    let widest = |texts: &mut dyn Iterator<Item = &String>| {
        texts.take(2000).map(|text| text::width(text)).max().unwrap_or(0)
    };
    let (labels, details) = (
        widest(&mut menu.items.iter().map(|item| &item.label)),
        widest(&mut menu.items.iter().map(|item| &item.detail)),
    );
    let least = if menu.query.is_some() { 72 } else { widest(&mut menu.intro.iter()).min(66) + 4 };
    let width =
        (labels + details + 12).max(least).max(text::width(&menu.title) + 6).min(120).min(area.width.into())
            as u16;

    let mut lead: Vec<Line<'static>> =
        menu.intro.iter().flat_map(|text| wrapped(text, width.saturating_sub(4), Style::new())).collect();
    if !menu.headings.is_empty() {
        let heading = |(index, name)| {
            [
                words(name, if index == menu.heading { theme.key.underlined() } else { theme.dim }),
                Span::raw("   "),
            ]
        };
        lead.insert(0, menu.headings.iter().enumerate().flat_map(heading).collect());
    }
    match &menu.query {
        Some(query) => lead.push(
            vec![
                Span::styled("› ", theme.key),
                words(query, Style::new()),
                Span::styled(" ", Style::new().reversed()),
            ]
            .into(),
        ),
        None => lead.extend((!lead.is_empty()).then(Line::default)),
    }
    let rows = if menu.query.is_some() { menu.items.len().clamp(8, 20) } else { menu.items.len() };
    let area = area.centered(
        Constraint::Length(width),
        Constraint::Length((lead.len() + rows + 2).min(area.height.into()) as u16),
    );
    canvas.clear(area);
    let more = if menu.shown.len() + lead.len() + 2 > area.height.into() {
        format!("{} of {}", menu.cursor + 1, menu.shown.len())
    } else {
        String::new()
    };
    let inside = canvas
        .pane(area, Frame { status: words(more, theme.dim).into(), ..Frame::titled(&menu.title, true) });
    let rest = canvas.lead(inside, lead);
    if menu.shown.is_empty() {
        return canvas.hint(rest, "Nothing matches.");
    }
    let room = usize::from(rest.width).saturating_sub(7);
    let label_width = labels.min(room.saturating_sub(details).max(room * 3 / 5));
    canvas.rows(
        rest,
        &mut menu.top,
        Some(menu.cursor).filter(|_| !menu.is_offer),
        menu.shown.len(),
        |index| {
            let item = &menu.shown[index];
            let number = if menu.query.is_none() && !menu.is_offer && index < 9 {
                format!("{} ", index + 1)
            } else {
                " ".repeat(if menu.query.is_none() { 2 } else { 0 })
            };
            let sign = match (item.current, menu.switched_by) {
                (true, _) => "● ",
                (false, Some(_)) if item.stays => "○ ",
                (false, _) => "  ",
            };
            let label = words(padded(&text::one_line(&item.label), label_width), Style::new());
            vec![
                words(number, theme.dim),
                words(sign, theme.accent),
                label,
                words(format!("  {}", item.detail), theme.dim),
            ]
            .into()
        },
    );
}
