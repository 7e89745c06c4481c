//! Every stage of a method that makes many: candidates, their votes or scores, and the path kept.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::stage;
use crate::trial::{Mark, StageState};
use crate::tui::keymap::Action;
use crate::tui::widgets::{Canvas, Frame, Reader, padded, words};

pub fn draw(canvas: &mut Canvas<'_>, reader: &mut Reader, frame: Frame, area: Rect) {
    let (session, theme) = (canvas.session, canvas.theme);
    let stages = session.outline();
    let done = stages.iter().filter(|stage| stage.is_finished()).count();
    let inside = canvas.pane(
        area,
        Frame { status: words(format!("{done} of {} done", stages.len()), theme.dim).into(), ..frame },
    );
    if stages.iter().all(|stage| stage.state == StageState::Missing) {
        return canvas.hint(
            inside,
            &format!("Press {} to run. It takes {} calls.", session.key(Action::Run), stages.len()),
        );
    }
    let label = |id| session.job.variant.method.call_label(id);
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
            None => ("  ", stage::state(session, stage)),
        };
        [words(padded(&format!("{branch}{}", label(stage.id)), width), Style::new())]
            .into_iter()
            .chain(standing)
            .collect()
    };
    let picked = session.picked().map(|stage| stage.id);
    let mut top = reader.top;
    canvas.rows(
        inside,
        &mut top,
        stages.iter().position(|stage| Some(stage.id) == picked).unwrap_or(0),
        stages.len(),
        row,
    );
    *reader = Reader { top, area: inside, rows: stages.len(), ..Reader::default() };
}
