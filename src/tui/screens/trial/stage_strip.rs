//! The further stages of a method that tells a story: a row that names them all, over the one picked.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::stage;
use crate::trial::{Mark, StageId, StageState};
use crate::tui::keymap::Action;
use crate::tui::screen::Hit;
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Reader, split_top, words};

pub fn draw(canvas: &mut Canvas<'_>, reader: &mut Reader, frame: Frame, picked: StageId, area: Rect) {
    let (session, theme) = (canvas.session, canvas.theme);
    let calls = session.side_calls();
    let at = calls.iter().position(|&id| id == picked).unwrap_or(0);
    let content = stage::content(session, picked);
    let hint = format!("{} of {} · {} shows the next", at + 1, calls.len(), session.key(Action::Pane2));
    let footer = words(hint, theme.dim).into();
    let inside = canvas.pane(area, Frame { status: content.status.clone(), footer, ..frame });
    let [strip, text] = split_top(inside, 1);

    let tabs: Vec<Line<'static>> = calls.iter().map(|&id| tab(session, id, id == picked)).collect();
    let fits_from =
        |first: &usize| tabs[*first..=at].iter().map(Line::width).sum::<usize>() <= strip.width.into();
    let mut x = strip.x;
    for (index, tab) in tabs.iter().enumerate().skip((0..at).find(fits_from).unwrap_or(at)) {
        let place = Rect { x, width: tab.width() as u16, ..strip }.intersection(strip);
        canvas.line(place, tab.clone());
        canvas.hit(place, Hit::Heading(index));
        x = place.right().max(x);
    }
    content.draw(canvas, reader, text);
}

/// The stage's title, with its state or its vote.
fn tab(session: &Session, id: StageId, is_picked: bool) -> Line<'static> {
    let theme = &session.theme;
    let sign = match session.shown().stage(id) {
        Some(stage) if stage.is_running() => words(" »", theme.accent),
        Some(stage) if matches!(stage.state, StageState::Failed(_)) => words(" !", theme.bad),
        Some(stage) => match &stage.mark {
            Some(Mark::Candidate { standing, .. }) => words(format!(" {standing}"), theme.dim),
            _ => Span::raw(""),
        },
        None => Span::raw(""),
    };
    let style = if is_picked { theme.key.underlined() } else { theme.dim };
    vec![words(session.job.variant.method.call_title(id), style), sign, Span::raw("  ")].into()
}
