//! Two trials side by side, a stage at a time, with the words that differ.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, Frame, halves, words, wrapped};
use super::outcome;
use super::passage::Passage;
use crate::text::Mode;
use crate::trial::{Stage, StageState, Trial};
use crate::tui::keymap::Action;
use crate::tui::state::{Goal, Hit, Page, stage_pairs};

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let Some((left, right)) = app.compared() else { return };
    let pairs = stage_pairs(left, right);
    let selected = page.cursor.min(pairs.len() - 1);
    let mut lead = wrapped(&format!("Changed: {}", changes(left, right)), area.width, theme.warn);
    lead.truncate(2);
    let name = |(index, pair): (usize, &[Option<&Stage>; 2])| {
        let named = [left, right]
            .into_iter()
            .zip(pair)
            .find_map(|(trial, stage)| Some((&trial.job.variant.method, (*stage)?.id)));
        let name = match named {
            Some((method, id)) if index + 1 < pairs.len() => method.call_label(id),
            Some((method, id)) => method.label(id.name).into(),
            None => left.job.variant.method.last().label.clone(),
        };
        let same = pair[0].map(|stage| (stage.key, stage.reply()))
            == pair[1].map(|stage| (stage.key, stage.reply()));
        let style = if index == selected { theme.key.underlined() } else { theme.dim };
        [words(name, style), Span::styled(if same { " (same)   " } else { " (differs)   " }, theme.dim)]
    };
    lead.push(pairs.iter().enumerate().flat_map(name).collect());
    let lead = lead
        .into_iter()
        .map(|line| [Span::raw(" ")].into_iter().chain(line.spans).collect::<Line<'_>>().style(line.style));
    let rest = canvas.lead(area, lead.collect());

    let rows: [Rect; 2] = Layout::vertical([Constraint::Fill(2), Constraint::Fill(3)]).areas(rest);
    for (row, area) in rows.into_iter().enumerate() {
        let texts = pairs[selected]
            .map(|stage| stage.map_or("", |stage| if row == 0 { stage.prompt() } else { stage.reply() }));
        let settled =
            pairs[selected].iter().all(|stage| stage.is_some_and(|stage| row == 0 || stage.is_finished()));
        let (diff, is_new) =
            if settled { page.diff(row, texts[0], texts[1]) } else { page.diff(row, "", "") };
        for (side, (trial, area)) in [left, right].into_iter().zip(halves(area)).enumerate() {
            let (pane, stage) = (2 * row + side, pairs[selected][side]);
            let (bytes, style) =
                if side == 0 { (&diff.removed, theme.removed) } else { (&diff.added, theme.added) };
            let title = format!("{} {}", ["Before:", "After:"][side], ["prompt", "reply"][row]);
            let status = if row == 0 {
                words(label(trial), theme.dim).into()
            } else {
                outcome::verdict(theme, trial, None)
            };
            let inside = canvas.pane(area, Frame { status, ..Frame::titled(title, page.focus == pane) });
            let passage = match stage {
                None => Passage::note("This trial has no such stage.", theme.dim),
                Some(stage) if row == 1 && stage.state == StageState::Missing => Passage::note(
                    if side == 1 {
                        format!("Not run. {} runs it.", app.key(Action::Run))
                    } else {
                        "Not run.".into()
                    },
                    theme.dim,
                ),
                Some(_) => if row == 0 {
                    Passage::new(texts[side], Mode::Raw)
                } else {
                    Passage::prose(app, texts[side])
                }
                .main(),
            };
            if is_new && row == 0 {
                let first = bytes.first().or(diff.added.first()).or(diff.removed.first());
                page.readers[pane].borrow_mut().goal =
                    first.map(|first| Goal::Bytes(first.start..first.start + 1));
            }
            canvas.hit(area, Hit::Pane(pane));
            let streaming = row == 1 && stage.is_some_and(Stage::is_running);
            canvas.read(
                &page.readers[pane],
                inside,
                &[passage.marked(bytes.iter().map(|bytes| (bytes.clone(), style)))],
                streaming,
            );
        }
    }
}

fn label(trial: &Trial) -> String {
    match (&trial.job.intervention, trial.job.variant.departures()) {
        (Some(change), _) => change.label.clone(),
        (None, departures) if departures.is_empty() => trial.job.variant.method.name.clone(),
        (None, departures) => departures.join(" · "),
    }
}

fn changes(left: &Trial, right: &Trial) -> String {
    let (old, new) = (&left.job, &right.job);
    let mut changes = new.variant.changes_from(&old.variant);
    changes.extend(
        (old.question != new.question).then(|| format!("question {} → {}", old.question.id, new.question.id)),
    );
    changes.extend(
        (old.sample != new.sample).then(|| format!("sample {} → {}", old.sample + 1, new.sample + 1)),
    );
    changes.extend(
        (old.rotation != new.rotation)
            .then(|| format!("rotation {} → {}", old.rotation + 1, new.rotation + 1)),
    );
    changes.extend(
        (old.intervention != new.intervention)
            .then(|| label(if new.intervention.is_some() { right } else { left })),
    );
    if changes.is_empty() { "nothing".into() } else { changes.join(", ") }
}
