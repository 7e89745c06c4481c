//! Draws a menu, in a box that is as large as its items need.

use ratatui::prelude::{Constraint, Line, Rect, Style};

use super::Menu;
use crate::text;
use crate::tui::widgets::{Canvas, Frame, Hit, padded, plain, words, wrapped};

/// Measuring more items than this would slow every frame.
const ITEMS_MEASURED: usize = 2000;

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.take(ITEMS_MEASURED).map(text::width).max().unwrap_or(0)
}

pub fn draw(canvas: &mut Canvas<'_>, menu: &mut Menu, area: Rect) {
    let theme = canvas.theme;
    let labels = widest(menu.items.iter().map(|item| &*item.label));
    let details = widest(menu.items.iter().map(|item| &*item.detail));
    let sections = widest(menu.items.iter().filter_map(|item| item.section));
    let sections = if sections > 0 { sections + 1 } else { 0 };
    let least =
        if menu.query.is_some() { 72 } else { widest(menu.intro.iter().map(String::as_str)).min(72) + 4 };
    let wanted = (sections + labels + details + 12).max(least).max(text::width(&menu.title) + 6);
    let width = wanted.min(120).min(area.width.into()) as u16;

    let mut lead = Vec::new();
    for sentence in &menu.intro {
        lead.extend(wrapped(sentence, width.saturating_sub(4), Style::new()));
    }
    let caret = words(" ", Style::new().reversed());
    match &menu.query {
        Some(query) => lead.push(vec![words("› ", theme.key), plain(query), caret].into()),
        None if !lead.is_empty() || !menu.headings.is_empty() => lead.push(Line::default()),
        None => {}
    }
    let rows = if menu.query.is_some() { menu.items.len().clamp(8, 20) } else { menu.items.len() };
    let height = (usize::from(!menu.headings.is_empty()) + lead.len() + rows + 2).min(area.height.into());
    // The items keep some room, however long the introduction is.
    lead.truncate(height.saturating_sub(2 + rows.min(3)));
    let area = area.centered(Constraint::Length(width), Constraint::Length(height as u16));
    canvas.clear(area);
    let mut frame = Frame::titled(&menu.title, true);
    if menu.shown.len() + lead.len() + 2 > height {
        frame.status = words(format!("{} of {}", menu.cursor + 1, menu.shown.len()), theme.dim).into();
    }
    // The selected item's detail stands on the border too, if it is cut in its row.
    let room_for_detail = usize::from(width).saturating_sub(sections + labels + 11);
    let cut = menu.shown.get(menu.cursor).filter(|item| text::width(&item.detail) > room_for_detail);
    frame.footer = words(cut.map_or("", |item| &item.detail), theme.dim).into();
    let mut inside = canvas.pane(area, frame);
    if !menu.headings.is_empty() {
        let names = menu.headings.iter().map(|&name| name.into()).collect();
        inside = canvas.strip(inside, names, menu.heading, Hit::Heading);
    }
    let list = canvas.lead(inside, lead);
    if menu.shown.is_empty() {
        return canvas.hint(list, "Nothing matches.");
    }

    let room = usize::from(list.width).saturating_sub(7 + sections);
    let label_width = labels.min(room.saturating_sub(details).max(room * 3 / 5));
    let cursor = if menu.is_offer { None } else { Some(menu.cursor) };
    let mut top = menu.top;
    canvas.rows(list, &mut top, cursor, menu.shown.len(), |index| {
        let item = &menu.shown[index];
        let key = menu.key_of(index).map_or(String::new(), String::from);
        let sign = match (item.is_current, item.is_switch) {
            (true, _) => "● ",
            (false, true) => "○ ",
            (false, false) => "  ",
        };
        Line::from(vec![
            words(padded(item.section.unwrap_or(""), sections), theme.heading),
            words(padded(&key, if menu.query.is_some() { 0 } else { 2 }), theme.key),
            words(sign, theme.accent),
            plain(padded(&text::one_line(&item.label), label_width)),
            words(format!("  {}", item.detail), theme.dim),
        ])
    });
    menu.top = top;
}
