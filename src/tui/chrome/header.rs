//! The top two rows: where you are, which variant this is, and how it differs from the default.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::trial::{Outcome, is_held_out};
use crate::tui::screen::Hit;
use crate::tui::screens::Tab;
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, fitted, split_top, words};

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (session, theme) = (canvas.session, canvas.theme);
    let [first, second] = split_top(area, 1);
    canvas.buffer.set_style(first, theme.bar);
    let (place, tally) = (place(session), tally(session));
    let room = usize::from(first.width).saturating_sub(place.width() + tally.width() + 4);
    let (long, short) = (cast(session, true), cast(session, false));
    let cast = fitted(if long.width() <= room { long } else { short }, room);
    let x = (place.width() + 2 + (room - cast.width()) / 2).min(first.width.into()) as u16;
    canvas.line(Rect { x: first.x + x, width: first.width - x, ..first }, cast);
    canvas.line(first, tally.right_aligned());
    canvas.line(first, place);

    let mut x = second.x;
    for tab in Tab::ALL {
        let style = if tab == session.tab { theme.key.underlined() } else { theme.dim };
        let place = Rect { x, width: tab.title().len() as u16 + 2, ..second }.intersection(second);
        canvas.line(place, vec![Span::raw(" "), Span::styled(tab.title(), style)]);
        canvas.hit(place, Hit::Tab(tab));
        x = place.right();
    }
    let rest = Rect { x, width: second.right().saturating_sub(x + 1), ..second };
    canvas.line(rest, departures(session).right_aligned());
}

fn place(session: &Session) -> Line<'static> {
    let (theme, question) = (&session.theme, &session.job.question);
    let name = crate::text::clip(&session.set.name, 24);
    let mut spans = vec![
        Span::styled(" sot ", theme.key),
        words(
            format!(" {name} {}/{}", session.position + 1, session.set.questions.len()),
            Style::new().bold(),
        ),
    ];
    if !question.subject.is_empty() {
        spans.push(words(format!(" · {}", crate::text::clip(&question.subject, 16)), Style::new()));
    }
    spans.into()
}

fn cast(session: &Session, long: bool) -> Line<'static> {
    let variant = &session.job.variant;
    let mut spans =
        vec![words(format!("{} · {}", variant.method.name, variant.models_label()), Style::new())];
    if long && variant.narrates() {
        let judge = session.judging_setup().judge_of(variant).map(|judge| {
            if session.judging_setup().narrator_judges() {
                "stand-in judge".into()
            } else {
                format!("judge {}", judge.model.short())
            }
        });
        spans.push(words(format!(" · {}", judge.unwrap_or("no judge".into())), session.theme.dim));
    }
    spans.into()
}

fn tally(session: &Session) -> Line<'static> {
    let (theme, results, variant) = (&session.theme, &session.results, session.variant_index());
    let own = variant
        .into_iter()
        .flat_map(|variant| results.of_variant(variant))
        .filter(|trial| trial.is_counted && trial.score.is_some());
    let own = own.filter(|trial| !is_held_out(&results.questions[trial.question], results.held_out));
    let (right, others): (Vec<_>, Vec<_>) = own.partition(|trial| trial.outcome == Outcome::Correct);
    let mut spans = vec![
        Span::styled(format!("✓ {}", right.len()), theme.good),
        Span::styled(format!("  ✗ {} ", others.len()), theme.bad),
    ];
    if session.spending.dollars > 0.0 || session.spending.unpriced > 0 {
        spans.push(Span::raw(format!(" {} ", session.spending.label())));
    }
    spans.into()
}

fn departures(session: &Session) -> Line<'static> {
    let (theme, job) = (&session.theme, &session.job);
    let turns = job.question.arrangements(job.variant.order);
    let facts = [
        (job.variant != *session.home_variant()).then(|| "visiting".to_owned()),
        (job.sample > 0).then(|| format!("sample {}", job.sample + 1)),
        session.summary().is_some_and(|trial| !trial.is_counted).then(|| "not counted".into()),
        (turns > 1).then(|| format!("rotation {}/{turns}", job.rotation + 1)),
        is_held_out(&job.question, session.results.held_out).then(|| "held out".into()),
        session.selection.filter.narrows().then(|| format!("{} filtered", session.selection.steps.len())),
        session
            .shown()
            .stages
            .iter()
            .any(|stage| !stage.completion.adaptations.is_empty())
            .then(|| "adapted".into()),
        (session.ahead.count > 0).then(|| format!("ahead {}", session.ahead.count)),
        session.pinned.as_ref().map(|_| "pin set".into()),
    ];
    let mut spans: Vec<_> =
        facts.into_iter().flatten().map(|fact| words(format!("{fact} · "), theme.accent)).collect();
    let alias = session.alias_of(&job.variant);
    spans.push(match alias.map_or_else(|| session.departures(), |alias| vec![alias]) {
        departures if departures.is_empty() => words("default variant", theme.dim),
        departures => words(departures.join(" · "), theme.warn),
    });
    spans.into()
}
