//! The finding, the rates, and the parts in the order of their effect.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::BlamePage;
use crate::analysis::{self, FIRST_PART};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Passage, gauge, words};
use crate::workspace::probe::blame::BlameFinding;
use crate::workspace::probe::trace::percent;

pub fn draw(canvas: &mut Canvas<'_>, page: &mut BlamePage, area: Rect) {
    let (session, theme, blame) = (canvas.session, canvas.theme, &page.blame);
    let finding = blame.finding();
    let (job, is_finished) = (blame.changed_job(), blame.is_finished());
    let title =
        format!("{} {}", if blame.parts.is_empty() { "Samples of" } else { "Blame" }, job.question.id);
    let frame = Frame {
        status: words(analysis::counted(finding.solves, "sample"), theme.dim).into(),
        ..Frame::titled(title, true)
    };

    let has_found = (1..finding.tallies.len()).any(|arm| finding.sampling.is_found(arm));
    let mut passages = vec![if !is_finished && session.is_going(page.run) {
        Passage::note("Running…", theme.accent)
    } else if !is_finished {
        Passage::note(
            "Stopped early, so there is no finding. Starting it again goes on from here.",
            theme.bad,
        )
    } else if finding.tallies[0].of == 0 {
        Passage::note("No sample could be scored.", theme.bad)
    } else {
        Passage::note(finding.summary(&blame.parts), if has_found { theme.warn } else { Style::new() }.bold())
    }];
    let more =
        format!("Every rate is of fresh solves. {} takes as many again.", session.key(Action::Samples));
    passages.extend(is_finished.then(|| Passage::note(more, theme.dim).tight()));
    if let Some(why) = &blame.latest_error {
        let words = format!("{} samples ended in error and are left out. The latest: {why}", finding.errors);
        passages.push(Passage::note(words, theme.bad).tight());
    }

    let row = |arm: usize, name: &str| rate(session, &finding, arm, name, is_finished);
    match job.intervention.as_ref().filter(|_| blame.parts.is_empty()) {
        Some(change) => passages.extend([
            row(0, "The original"),
            row(1, "The intervention").tight(),
            Passage::note(change.label.as_str(), theme.dim).labelled(" ".repeat(GAUGE + 1)).tight(),
        ]),
        None => passages.extend([row(0, "With the whole story"), row(1, "Without the whole story").tight()]),
    }
    let arms = if is_finished { finding.ranked() } else { (FIRST_PART..finding.tallies.len()).collect() };
    for arm in arms {
        // A part whose removal helps is the bad one. What may be noise is shaded faintly.
        let shade =
            theme.heat(-finding.change(arm) * if finding.sampling.is_found(arm) { 1.0 } else { 0.29 });
        let text = blame.story.get(blame.parts[arm - FIRST_PART].bytes.clone()).unwrap_or("");
        passages.push(row(arm, &format!("Without {}", blame.parts[arm - FIRST_PART].name)));
        passages.push(Passage::prose(session, text).styled(shade).labelled(" ".repeat(GAUGE + 1)).tight());
    }
    canvas.page(area, frame, 0, &mut page.readers[0], &passages);
}

const GAUGE: usize = 10;

fn rate<'a>(
    session: &Session,
    finding: &BlameFinding,
    arm: usize,
    name: &str,
    is_finished: bool,
) -> Passage<'a> {
    let (theme, tally, is_found) = (&session.theme, finding.tallies[arm], finding.sampling.is_found(arm));
    let mut text = format!("{name}: {} of {} right", tally.right, tally.of);
    if is_finished
        && arm < FIRST_PART
        && let Some(interval) = tally.interval()
    {
        text += &format!(" ({} to {})", percent(interval.low), percent(interval.high));
    }
    if is_finished && arm > 0 {
        let test = match finding.sampling.p[arm] {
            Some(p) => format!("p {}{}", analysis::p_text(p), if is_found { "" } else { " (may be noise)" }),
            None => "dropped early".into(),
        };
        text += &format!(", {:+.0} points, {test}", 100.0 * finding.change(arm));
    }
    let style = match arm {
        _ if is_found => theme.warn.bold(),
        ..FIRST_PART => Style::new(),
        _ => theme.dim,
    };
    let (filled, rest) = gauge(tally.rate().unwrap_or(0.0), GAUGE);
    Passage::note(text, style).labelled(vec![words(filled, theme.good), words(rest + " ", theme.border)])
}
