//! The footer: the keys that matter on the screen on top.

use ratatui::prelude::{Line, Rect, Span};

use crate::tui::keymap::Scope;
use crate::tui::screen::{Hint, HintKey, Layer, Screen, hints};
use crate::tui::widgets::{Canvas, Hit};
use crate::tui::{Action, Session};

/// Actions whose hint names a second key too, in the order in which the two are written.
const PAIRS: [[Action; 2]; 5] = {
    use Action::*;
    [[Next, Previous], [Left, Right], [Down, Up], [StartBack, StartOn], [EndBack, EndOn]]
};

/// A narrow screen gets two rows, so that it is told of the same keys as a wide one.
pub fn rows(screen: Rect) -> u16 {
    if screen.width < 140 && screen.height >= 20 { 2 } else { 1 }
}

pub fn draw(session: &Session, canvas: &mut Canvas<'_>, screen: &dyn Screen, area: Rect) {
    let mut hints = screen.hints(session);
    let has_menu = screen.layer() == Layer::Page && screen.scope() != Scope::Editor;
    // The last hints lead to all the others, so they stay when some must go.
    let last = if has_menu { hints![Menu, Help] } else { Vec::from_iter(hints.pop()) };
    loop {
        let shown = || hints.iter().chain(&last);
        let lines: Vec<Line<'static>> = shown().map(|hint| line(session, hint)).collect();
        let places = places(&lines, area);
        if places.len() == lines.len() || hints.is_empty() {
            for ((hint, line), place) in shown().zip(lines).zip(places) {
                canvas.line(place, line);
                if let HintKey::Action(action) = hint.key {
                    canvas.hit(place, Hit::Action(action));
                }
            }
            return;
        }
        hints.pop();
    }
}

fn line(session: &Session, hint: &Hint) -> Line<'static> {
    let keys = match hint.key {
        HintKey::Fixed(keys) => keys.into(),
        HintKey::Action(action) => match PAIRS.iter().find(|pair| pair.contains(&action)) {
            Some(pair) => pair.map(|action| session.key(action)).join("/"),
            None => session.key(action),
        },
    };
    let label = Span::raw(format!(" {} ", hint.label));
    Line::from(vec![Span::styled(format!(" {keys}"), session.ui.theme.key), label])
}

/// Places the lines side by side and row after row, as far as they fit.
fn places(lines: &[Line<'_>], area: Rect) -> Vec<Rect> {
    let (mut x, mut y, mut places) = (area.x, area.y, Vec::new());
    for line in lines {
        let width = line.width() as u16;
        if x + width > area.right() {
            (x, y) = (area.x, y + 1);
        }
        if y >= area.bottom() {
            break;
        }
        places.push(Rect::new(x, y, width, 1).intersection(area));
        x += width;
    }
    places
}
