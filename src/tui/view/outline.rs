//! Every stage of a method that makes many: candidates, their votes or scores, and the path kept.

use std::cell::{Cell, RefCell};

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::canvas::{Canvas, Frame, padded, words};
use super::stage;
use crate::trial::{Mark, StageState};
use crate::tui::keymap::Action;
use crate::tui::state::Reader;

pub fn draw(canvas: &mut Canvas<'_>, reader: &RefCell<Reader>, frame: Frame, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let stages = app.outline();
    let done = stages.iter().filter(|stage| stage.is_finished()).count();
    let inside = canvas.pane(
        area,
        Frame { status: words(format!("{done} of {} done", stages.len()), theme.dim).into(), ..frame },
    );
    if stages.iter().all(|stage| stage.state == StageState::Missing) {
        return canvas.hint(
            inside,
            &format!("Press {} to run. It takes {} calls.", app.key(Action::Run), stages.len()),
        );
    }
    let label = |id| app.job.variant.method.call_label(id);
    let width = stages.iter().map(|stage| crate::text::width(&label(stage.id)) + 3).fold(14, usize::max);
    let row = |index: usize| -> Line<'static> {
        let stage = stages[index];
        let (branch, standing) = match &stage.mark {
            Some(Mark::Candidate { standing, kept: true }) => {
                ("● ", words(format!("{standing}, kept"), theme.good).into())
            }
            Some(Mark::Candidate { standing, kept: false }) => ("○ ", words(standing, Style::new()).into()),
            Some(Mark::Opinion { says, .. }) => ("  └ ", words(says, theme.dim).into()),
            Some(Mark::Unreadable) => ("  ", words("unreadable, left out", theme.warn).into()),
            None => ("  ", stage::state(app, stage)),
        };
        [words(padded(&format!("{branch}{}", label(stage.id)), width), Style::new())]
            .into_iter()
            .chain(standing)
            .collect()
    };
    let picked = app.picked().map(|stage| stage.id);
    let top = Cell::new(reader.borrow().top);
    canvas.rows(
        inside,
        &top,
        stages.iter().position(|stage| Some(stage.id) == picked).unwrap_or(0),
        stages.len(),
        row,
    );
    *reader.borrow_mut() = Reader { top: top.get(), area: inside, rows: stages.len(), ..Reader::default() };
}
