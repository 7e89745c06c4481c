//! Draws the state, one file per view. It does no I/O.

mod ablation;
mod answer;
mod bar;
mod blame;
mod canvas;
mod check;
mod compare;
mod editor;
mod explorer;
mod file_preview;
mod grid;
mod gutter;
mod header;
mod help;
mod inspect;
mod judgement;
mod list;
mod menu;
mod narrative;
mod outcome;
mod outline;
mod passage;
mod question;
mod results;
mod sent;
mod stage;
mod stage_strip;
mod status;
mod versions;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::state::{App, Overlay, Page, Tab, View};
use canvas::{Canvas, words};

pub fn draw(app: &App, area: Rect, buffer: &mut Buffer) {
    let canvas = &mut Canvas { app, theme: &app.theme, buffer };
    app.hits.borrow_mut().clear();
    canvas.clear(area);
    if area.width < 24 || area.height < 8 {
        return canvas.line(area, words("sot: too small", app.theme.dim));
    }
    let status = status::lines(app, area);
    let heights = [
        Constraint::Length(2),
        Constraint::Fill(1),
        Constraint::Length(status.len() as u16),
        Constraint::Length(1),
    ];
    let [top, body, notes, bottom] = Layout::vertical(heights).areas(area);
    header::draw(canvas, top);
    match app.overlays.iter().rfind(|overlay| matches!(overlay, Overlay::Page(_) | Overlay::Editor(_))) {
        Some(Overlay::Page(page)) => draw_page(canvas, page, body),
        Some(Overlay::Editor(editor)) => editor::draw(canvas, editor, body),
        _ => match app.tab {
            Tab::Explorer => explorer::draw(canvas, body),
            Tab::List => list::draw(canvas, body),
            Tab::Ablation => ablation::draw(canvas, body),
            Tab::Grid => grid::draw(canvas, body),
            Tab::Results => results::draw(canvas, body),
        },
    }
    canvas.lines(notes, status);
    // Only what is on top takes clicks.
    if matches!(app.overlays.last(), Some(Overlay::Menu(_) | Overlay::Line(_))) {
        app.hits.borrow_mut().clear();
    }
    if let Some(Overlay::Menu(menu)) = app.overlays.last() {
        menu::draw(canvas, menu, body);
    }
    bar::draw(canvas, bottom);
}

fn draw_page(canvas: &mut Canvas<'_>, page: &Page, area: Rect) {
    match &page.view {
        View::Help => help::draw(canvas, page, area),
        View::Sent(stage) => sent::draw(canvas, page, *stage, area),
        View::Judgement => judgement::draw(canvas, page, area),
        View::Inspect => inspect::draw(canvas, page, area),
        View::Compare { .. } => compare::draw(canvas, page, area),
        View::Versions { of, versions } => versions::draw(canvas, page, of, versions, area),
        View::Blame { plan, ended, .. } => blame::draw(canvas, page, plan, ended, area),
        View::Check { check, ended, .. } => check::draw(canvas, page, check, ended, area),
    }
}
