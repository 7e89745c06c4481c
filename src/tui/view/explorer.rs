//! The four panes.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Frame, split_top};
use super::{answer, narrative, outline, question, stage, stage_strip};
use crate::tui::state::{Hit, Slot};

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, method) = (canvas.app, &canvas.app.job.variant.method);
    for (pane, (slot, area)) in app.slots().into_iter().zip(areas(canvas, area)).enumerate() {
        let Some(slot) = slot.filter(|_| !area.is_empty()) else { continue };
        let title = match slot {
            Slot::Question => "Question",
            Slot::Stage(id) | Slot::Narrative(id) | Slot::Strip(id) => &method.call_title(id),
            Slot::Outline => "Stages",
            Slot::Picked => &app.picked().map_or("Stage".into(), |stage| method.call_label(stage.id)),
            Slot::Answer => "Answer",
        };
        let frame = Frame::titled(format!("{} {title}", pane + 1), pane == app.explorer.focus);
        let reader = &app.explorer.panes[pane];
        canvas.hit(area, Hit::Pane(pane));
        match slot {
            Slot::Question => question::draw(canvas, reader, frame, area),
            Slot::Narrative(id) => narrative::draw(canvas, reader, frame, id, area),
            Slot::Stage(id) => stage::draw(canvas, reader, frame, id, area),
            Slot::Strip(id) => stage_strip::draw(canvas, reader, frame, id, area),
            Slot::Outline => outline::draw(canvas, reader, frame, area),
            Slot::Picked => stage::draw(
                canvas,
                reader,
                frame,
                app.picked().map_or(app.solution_id(), |stage| stage.id),
                area,
            ),
            Slot::Answer => answer::draw(canvas, reader, frame, area),
        }
    }
}

fn areas(canvas: &Canvas<'_>, area: Rect) -> [Rect; 4] {
    let (explorer, slots) = (&canvas.app.explorer, canvas.app.slots());
    if explorer.zoomed || area.width < 60 || area.height < 10 {
        return std::array::from_fn(|pane| if pane == explorer.focus { area } else { Rect::ZERO });
    }
    let [left, right] =
        Layout::horizontal([Constraint::Fill(if area.width < 110 { 10 } else { 9 }), Constraint::Fill(11)])
            .areas(area);
    let share = |pane: usize, rows: u16| {
        if slots[pane].is_some() { Constraint::Fill(rows) } else { Constraint::Length(0) }
    };
    let rows = question::height(canvas.app, left.width).clamp(area.height / 4, area.height * 7 / 10);
    let [question, second] = split_top(left, if slots[1].is_some() { rows } else { area.height }.into());
    let [third, answer] = Layout::vertical([share(2, 5), share(3, 3)]).areas(right);
    [question, second, third, answer]
}
