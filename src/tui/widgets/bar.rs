//! The bottom row: the keys that matter here, from the keymap.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Canvas;
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Hit};

impl Canvas<'_> {
    pub fn bar(&mut self, area: Rect, hints: &[Hint]) {
        let (session, theme) = (self.session, self.theme);
        let text = |hint: &Hint| {
            let pair = |first, second| format!("{}/{}", session.key(first), session.key(second));
            let key = match hint.key {
                Ok(Action::Next) => pair(Action::Next, Action::Previous),
                Ok(Action::Left) => pair(Action::Left, Action::Right),
                Ok(Action::Down) => pair(Action::Down, Action::Up),
                Ok(Action::StartBack) => pair(Action::StartBack, Action::StartOn),
                Ok(Action::EndOn) => pair(Action::EndBack, Action::EndOn),
                key => key.map_or_else(Into::into, |action| session.key(action)),
            };
            Line::from(vec![
                Span::styled(format!(" {key}"), theme.key),
                Span::raw(format!(" {} ", hint.label)),
            ])
        };
        // The last entry, which leads to all the rest, always has its place.
        let Some((last, others)) = hints.split_last() else { return };
        let mut room = usize::from(area.width).saturating_sub(text(last).width());
        let fitting = others
            .iter()
            .take_while(|hint| room.checked_sub(text(hint).width()).inspect(|&left| room = left).is_some());
        let mut x = area.x;
        for hint in fitting.chain([last]) {
            let place = Rect { x, width: text(hint).width() as u16, ..area }.intersection(area);
            self.line(place, text(hint));
            hint.key.into_iter().for_each(|action| self.hit(place, Hit::Action(action)));
            x = place.right();
        }
    }
}
