//! The main pane of Why. The verdict and the rates stay at the top, and the sentences scroll under them.

use ratatui::prelude::{Line, Rect, Style};

use super::PICTURE;
use super::findings::{Findings, is_failure, outcome};
use super::sentences::{self, Sentences};
use crate::model::Status;
use crate::trial::{Diagnosis, Outcome, Retry, StageSpec};
use crate::tui::widgets::{Canvas, Frame, Goal, Hit, Reader, plain, words, wrapped};
use crate::tui::{Action, Session};
use crate::workspace::probe::why::{DiagnosisWords, NoDiagnosis, Step};

/// The top cannot be scrolled, so on a short screen it takes all rows but these.
const FEWEST_TEXT_ROWS: usize = 4;

#[derive(Default)]
pub struct Picture {
    /// The sentence that the user has selected. Until then the cursor is on the place, or where the answer took over.
    pub selected: Option<usize>,
    /// The sentence that was last scrolled to, and how many passages and rows there were then.
    in_sight: Option<(usize, usize, u16)>,
    /// The sentence of each passage in the last frame.
    sentence_of_block: Vec<usize>,
}

impl Picture {
    pub fn cursor(&self, session: &Session, findings: &Findings) -> usize {
        let Some(finding) = findings.trace(session) else { return 0 };
        let turn = if findings.is_traced(session) { finding.turning_point() } else { None };
        let first = self.selected.or_else(|| sentences::of_place(session, findings)).or(turn);
        first.unwrap_or(1).min(finding.trace.points.len() - 1)
    }

    pub fn select_block(&mut self, block: usize) {
        self.selected = self.sentence_of_block.get(block).copied().or(self.selected);
    }

    pub fn draw(
        &mut self,
        session: &Session,
        findings: &Findings,
        canvas: &mut Canvas<'_>,
        reader: &mut Reader,
        mut frame: Frame,
        area: Rect,
    ) {
        let (trial, cursor) = (session.trial(), self.cursor(session, findings));
        let sentences = Sentences::new(session, findings, cursor, area.width.saturating_sub(4));
        frame.title = format!("Why {}", trial.question.id);
        frame.status = session.verdict_line();
        frame.footer = sentences.as_ref().map(Sentences::beliefs_at_cursor).unwrap_or_default();
        let inside = canvas.pane(area, frame);
        canvas.hit(area, Hit::Pane(PICTURE));

        let mut top = verdict(session, findings, inside.width);
        top.extend((inside.height > 24).then(Line::default));
        top.extend(sentences.iter().flat_map(Sentences::legend));
        top.truncate(usize::from(inside.height).saturating_sub(FEWEST_TEXT_ROWS).max(1));
        let rest = canvas.lead(inside, top);
        let Some(sentences) = sentences else { return };
        let (sentence_of_block, passages): (Vec<_>, Vec<_>) = sentences.passages().into_iter().unzip();
        self.sentence_of_block = sentence_of_block;
        let now = Some((cursor, passages.len(), rest.height));
        if std::mem::replace(&mut self.in_sight, now) != now {
            let first = self.sentence_of_block.iter().position(|&sentence| sentence == cursor);
            let last = self.sentence_of_block.iter().rposition(|&sentence| sentence == cursor);
            reader.goal = first.zip(last).map(|(first, last)| Goal::Blocks(first..=last));
        }
        canvas.read(reader, rest, &passages, false);
    }
}

/// The verdict in a sentence, what is under way, the three rates, and any warning.
fn verdict(session: &Session, findings: &Findings, width: u16) -> Vec<Line<'static>> {
    let theme = &session.ui.theme;
    let mut lines = Vec::new();
    let mut add =
        |text: Option<String>, style| lines.extend(text.iter().flat_map(|text| wrapped(text, width, style)));
    let diagnosis = findings.diagnosis(session);
    let said =
        diagnosis.map(|(diagnosis, step)| (DiagnosisWords { diagnosis, trial: session.trial() }, step));
    match &said {
        None => {
            add(sentences::summary_of_beliefs(session, findings), Style::new().bold());
            add(Some(without_diagnosis(session)).filter(|_| !findings.is_running(session)), theme.accent);
        }
        Some((_, Step::Verdict)) => {}
        // A place is named only once its test has ended.
        Some((said, Step::Place)) => add(Some(said.verdict_alone()), Style::new().bold()),
        Some((said, Step::Mistake | Step::Done)) => add(Some(said.summary()), Style::new().bold()),
    }
    add(progress(session, findings), theme.accent);
    add(said.as_ref().and_then(|(said, _)| said.warning()), theme.warn);
    add(findings.analyst_error(session).map(|why| format!("No mistake is named: {why}")), theme.warn);
    if findings.beliefs(session).is_some() {
        add(findings.trace(session).and_then(|finding| finding.warning()), theme.warn);
    }
    if let Some((said, step)) = &said {
        lines.extend(said.retries().map(|retry| rate(session, said.diagnosis, retry, *step)));
    }
    lines
}

fn without_diagnosis(session: &Session) -> String {
    let [run, why, next] = [Action::Run, Action::Why, Action::NextFailure].map(|action| session.key(action));
    let reason = match outcome(session) {
        None => return format!("No answer yet. {run} runs this trial; {next} goes to the next failure."),
        _ if is_failure(session) && session.is_recorded() => {
            return format!("No verdict is recorded here. One takes a live model, which {run} offers.");
        }
        _ if is_failure(session) => {
            return format!("{why} finds out why it failed, by solving it afresh.");
        }
        Some(Outcome::Correct) => NoDiagnosis::Right,
        Some(Outcome::Ungraded) => NoDiagnosis::Ungraded,
        Some(Outcome::Error) => NoDiagnosis::EndedInError,
        Some(_) => NoDiagnosis::NoGold,
    };
    format!("{}. {next} goes to the next failure.", StageSpec::heading(&reason.to_string()))
}

/// Says what is under way, or what was stopped before its end.
fn progress(session: &Session, findings: &Findings) -> Option<String> {
    let unfinished = findings.diagnosis(session).filter(|(_, step)| *step != Step::Done);
    let is_tracing = findings.beliefs(session).is_some_and(|(_, is_whole)| !is_whole);
    let Some(run) = findings.running(session) else {
        let action = if unfinished.is_some() { Action::Why } else { Action::Trace };
        let was_stopped = unfinished.is_some() || is_tracing;
        return was_stopped.then(|| format!("Stopped early. {} goes on from here.", session.key(action)));
    };
    Some(match (&run.status, unfinished) {
        (Some(Status::Retrying { attempt, cause, .. }), _) => format!("Retry {attempt}: {cause}"),
        (Some(Status::Loading(what) | Status::Downloading { what, .. }), _) => format!("{what}…"),
        (_, Some((_, Step::Verdict))) => "Solving afresh, until the verdict is clear…".into(),
        (_, Some((Diagnosis { place: None, .. }, Step::Place))) => "Searching for the place…".into(),
        (_, Some((_, Step::Place))) => "Testing the marked sentence with fresh solves…".into(),
        (_, Some(_)) => "Asking the analyst what is wrong there…".into(),
        (_, None) if is_tracing => "Measuring belief after each sentence…".into(),
        (_, None) => format!("{}…", run.title),
    })
}

fn rate(session: &Session, diagnosis: &Diagnosis, retry: Retry, step: Step) -> Line<'static> {
    let theme = &session.ui.theme;
    let name = format!("  {:13}  ", retry.name());
    let Some(tally) = diagnosis.rate(retry) else {
        return words(name + if step == Step::Verdict { "" } else { "not needed" }, theme.dim).into();
    };
    let [right, wrong] = DiagnosisWords::dots(tally);
    let count = format!("{} of {} right", tally.right, tally.of);
    vec![plain(format!("{name}{count:16}")), words(right, theme.good), words(wrong, theme.bad)].into()
}
