//! The verdict, the standings, and the selected candidate beside the present wording.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::ImprovePage;
use crate::analysis::{LaneState, counted};
use crate::text::{self, Mode};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Passage, gauge, padded, split_top, words, wrapped};
use crate::workspace::probe::improve::{Race, Standing};

const GAUGE: usize = 10;

/// Those of `Standing::HEADERS`.
const WIDTHS: [usize; 7] = [4, 6, 7, 7, 9, 8, 11];

pub fn draw(canvas: &mut Canvas<'_>, page: &mut ImprovePage, area: Rect) {
    let (session, theme) = (canvas.session, canvas.theme);
    let Some(race) = &session.race else { return };
    let is_going = page.is_going(session);
    let (width, selected) = (area.width.saturating_sub(4), race.candidates.get(page.cursor));
    let mut lead: Vec<Line> = sentences(session, page, race)
        .iter()
        .flat_map(|(text, style)| wrapped(text, width, *style))
        .collect();
    lead.truncate(usize::from(area.height / if area.height < 24 { 5 } else { 3 }));
    let name_width = race.candidates.iter().map(|one| text::width(&one.name)).max().unwrap_or(0).clamp(9, 20);
    let cells = |name: &str, cells: [String; 7], style: Style| {
        let (last, figures) = (padded(&cells[6], WIDTHS[6]), cells.iter().zip(WIDTHS).take(6));
        let figures: String = figures.map(|(cell, width)| format!("{cell:>width$}")).collect();
        words(format!("{}{figures}  {last} ", padded(&text::one_line(name), name_width)), style)
    };
    if selected.is_some() {
        let headers = cells("candidate", Standing::HEADERS.map(Into::into), theme.dim);
        lead.extend([Line::default(), vec![Span::raw(" "), headers, words("evidence", theme.dim)].into()]);
    }
    let whose = selected.map(|one| match &one.proposer {
        Some(_) => format!("The analyst's reason: {}", one.reason),
        None => "Your own wording.".into(),
    });
    let mut foot = wrapped(&whose.unwrap_or_default(), width, theme.dim);
    foot.truncate(2);

    let rows = lead.len() + race.candidates.len().min(usize::from(area.height / 4).max(1)) + foot.len();
    let [top, bottom] = split_top(area, rows + 2);
    let cause =
        page.cause.as_ref().map(|cause| format!("proposes from cause:{cause} · ")).unwrap_or_default();
    let status = words(cause + &counted(race.board.trials_ended(), "trial"), theme.dim).into();
    let inside = canvas
        .pane(top, Frame { status, ..Frame::titled(format!("Improve {}", race.plan.stage.name), true) });
    let rest = canvas.lead(inside, lead);
    let [list, last] = split_top(rest, usize::from(rest.height).saturating_sub(foot.len()));
    canvas.lines(last, foot);
    canvas.rows(list, &mut page.top, page.cursor, race.candidates.len(), |index| {
        let name = &race.candidates[index].name;
        let Some(entry) = race.entries.iter().position(|entry| entry.candidate == index) else {
            let out = std::array::from_fn(|column| if column == 6 { "out".into() } else { String::new() });
            let back = words(format!("{} puts it back", session.key(Action::Withdraw)), theme.dim);
            return vec![cells(name, out, theme.dim), back].into();
        };
        let style = match race.board.contest.lanes[entry].state {
            LaneState::Better => theme.good.bold(),
            LaneState::Behind | LaneState::NoBetter => theme.dim,
            LaneState::Racing | LaneState::Undecided => Style::new(),
        };
        let mut standing = race.standing(entry);
        if race.board.contest.lanes[entry].state == LaneState::Racing && (page.is_proposing || !is_going) {
            standing.state = "waiting";
        }
        let (filled, rest) = gauge(standing.progress, GAUGE);
        vec![cells(name, standing.cells(), style), words(filled, theme.good), words(rest, theme.border)]
            .into()
    });
    match selected {
        Some(one) => canvas.wordings(
            bottom,
            &mut page.diff,
            &mut page.readers,
            [("Present wording", race.plan.wording()), (&one.name, &one.wording)],
        ),
        None => {
            let present = Passage::new(race.plan.wording(), Mode::Template).main();
            canvas.page(bottom, Frame::titled("Present wording", false), 1, &mut page.readers[1], &[present])
        }
    }
}

/// Where it stands, and what a reader must know of that.
fn sentences(session: &Session, page: &ImprovePage, race: &Race) -> Vec<(String, Style)> {
    let (theme, is_going) = (&session.theme, page.is_going(session));
    let [run, propose, edit, enter] =
        [Action::Run, Action::Propose, Action::Edit, Action::ImproveDraft].map(|action| session.key(action));
    let first = match race.verdict_words() {
        _ if is_going && page.is_proposing => ("The analyst is reading failures…".into(), theme.accent),
        _ if race.entries.is_empty() => {
            let analyst = session.setup.analyst_model().short();
            (
                format!(
                    "{propose} has the analyst, {analyst}, read failures and propose edits. {edit} opens the prompt, and {enter} there enters your draft."
                ),
                Style::new(),
            )
        }
        Some(verdict) => {
            (verdict, if race.winner().is_some() { theme.good.bold() } else { Style::new().bold() })
        }
        None if is_going => {
            ("Racing, fresh against fresh. The test holds however often you look.".into(), theme.accent)
        }
        None if race.board.trials_ended() > 0 => {
            (format!("No verdict yet. {run} goes on from here."), Style::new().bold())
        }
        None => (format!("{run} starts the race, and shows its cost first."), Style::new().bold()),
    };
    let power = race.winner().is_none().then(|| (race.power_words(), theme.dim));
    let held_out =
        (race.held_out_words(), if race.held_out_result().is_some() { Style::new() } else { theme.dim });
    let rejected = race
        .rejected
        .iter()
        .map(|one| format!("Rejected, as {}: {}", one.why, text::clip(&text::one_line(&one.what), 60)));
    let warnings = race.warnings().into_iter().chain(rejected).map(|words| (words, theme.warn));
    [first].into_iter().chain(power).chain([held_out]).chain(warnings).collect()
}
