//! One question under each set of techniques: what was asked for, against what the judge found.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, Frame, padded, words};
use super::outcome;
use crate::text;
use crate::trial::{Techniques, Trial};
use crate::tui::keymap::Action;
use crate::tui::state::App;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let trials: Vec<&Trial> = app.asked.iter().skip(1).filter_map(|&id| app.trial(id)).collect();
    let done = trials.iter().filter(|trial| trial.verdict.is_some()).count();
    let status = match done == trials.len() {
        true => words("one sample each: differences may be noise", theme.dim),
        false => words(
            format!("{done} of {} done; {} runs them", trials.len(), app.key(Action::Ablate)),
            theme.accent,
        ),
    };
    let footer = words("● asked for  · not asked for  number: uses that the judge found", theme.dim).into();
    let frame = Frame::titled(format!("Ablation: {}", app.ablation.kind.name()), true);
    let inside = canvas.pane(area, Frame { status: status.into(), footer, ..frame });
    if trials.is_empty()
        && let Err(why) = app.ablated(app.ablation.kind)
    {
        return canvas.hint(inside, &why);
    }
    let all = Techniques::papers_and([&app.setup.techniques]);
    let labels =
        trials.iter().flat_map(|trial| &trial.job.variant.techniques).map(|set| set.label().len() + 1);
    let label_width = labels.fold(12, usize::max);
    let tags = all.iter().map(|technique| words(padded(technique.tag(), 6), theme.tag(technique).bold()));
    let heading = [words(padded(" techniques", label_width + 1), theme.dim)]
        .into_iter()
        .chain(tags)
        .chain([words("answer", theme.dim)]);
    let question = words(text::inline(&app.job.question.text), Style::new()).into();
    let rest = canvas.lead(inside, vec![question, Line::default(), heading.collect()]);
    canvas.rows(rest, &app.ablation.top, app.ablation.row, trials.len(), |index| {
        row(app, trials[index], &all, label_width)
    });
}

fn row(app: &App, trial: &Trial, all: &Techniques, label_width: usize) -> Line<'static> {
    let theme = &app.theme;
    let asked = trial.job.variant.techniques.clone().unwrap_or_default();
    let counts = trial.judged().map(|judgement| judgement.counts());
    let mut spans = vec![words(padded(&asked.label(), label_width), Style::new())];
    for technique in all.iter() {
        let (wanted, found) =
            (asked.contains(technique), counts.as_ref().and_then(|counts| counts.of(technique)));
        spans.push(if wanted {
            Span::styled("● ", theme.tag(technique))
        } else {
            Span::styled("· ", theme.dim)
        });
        let style = if found.is_some_and(|found| (found > 0) != wanted) { theme.warn } else { theme.dim };
        spans.push(Span::styled(padded(&found.map(|found| found.to_string()).unwrap_or_default(), 4), style));
    }
    spans.extend(outcome::verdict(theme, trial, None));
    let gap = if trial.verdict.is_some() { "  " } else { "" };
    spans.push(match trial.stages.iter().find(|stage| stage.is_running()) {
        Some(stage) => {
            words(format!("{gap}» {}", trial.job.variant.method.label(stage.id.name)), theme.accent)
        }
        None if trial.verdict.is_none() => words("not run", theme.dim),
        None => words(if counts.is_none() { "  not judged" } else { "" }, theme.dim),
    });
    spans.into()
}
