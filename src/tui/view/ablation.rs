//! One question under each set of techniques: what was asked for, against what the judge found.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, Frame, padded, words};
use super::outcome;
use crate::text;
use crate::trial::{Technique, Techniques, Trial};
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
    let tags =
        Technique::ALL.map(|technique| Span::styled(padded(technique.tag(), 6), theme.tag(technique).bold()));
    let heading = [words(padded(" techniques", 13), theme.dim)]
        .into_iter()
        .chain(tags)
        .chain([words("answer", theme.dim)]);
    let question = words(text::inline(&app.job.question.text), Style::new()).into();
    let rest = canvas.lead(inside, vec![question, Line::default(), heading.collect()]);
    canvas.rows(rest, &app.ablation.top, app.ablation.row, trials.len(), |index| row(app, trials[index]));
}

fn row(app: &App, trial: &Trial) -> Line<'static> {
    let theme = &app.theme;
    let asked = trial.job.variant.techniques.unwrap_or(Techniques::NONE);
    let counts = trial.judged().map(|judgement| judgement.counts());
    let mut spans = vec![words(padded(&asked.label(), 12), Style::new())];
    for technique in Technique::ALL {
        let (wanted, found) = (asked.contains(technique), counts.map(|counts| counts[technique as usize]));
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
        Some(stage) => words(format!("{gap}» {}", stage.id.prompt.stage()), theme.accent),
        None if trial.verdict.is_none() => words("not run", theme.dim),
        None => words(if counts.is_none() { "  not judged" } else { "" }, theme.dim),
    });
    spans.into()
}
