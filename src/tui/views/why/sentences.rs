//! The story and the reasoning, a sentence to a row, with the model's belief beside each and the place marked.

use ratatui::prelude::Line;

use super::findings::Findings;
use crate::text;
use crate::trial::{Belief, Part, Point, Span, StageSpec};
use crate::tui::Session;
use crate::tui::session::highlights;
use crate::tui::widgets::{self, Passage, outcome, padded, words};
use crate::workspace::probe::trace::{BeliefBar, TraceFinding, percent};
use crate::workspace::probe::why::{DiagnosisWords, Step};

/// The columns of one percentage, with the gap before it.
const FIGURE: usize = 5;

/// The sentence that holds the diagnosis's place. A place in another stage, such as the clarification, has none.
pub fn of_place(session: &Session, findings: &Findings) -> Option<usize> {
    let place = findings.diagnosis(session)?.0.place.as_ref()?;
    let holds_place = |point: &Point| {
        let is_in_text = point.part.stage(session.trial()).is_some_and(|stage| stage.id == place.stage)
            && point.part.text_part() == place.part;
        point.part != Part::Start && is_in_text && point.bytes.end > place.bytes.start
    };
    findings.trace(session)?.trace.points.iter().position(holds_place)
}

/// The highlights, unless a control has put another text in place of the story that was judged.
fn highlights_of<'a>(session: &'a Session, finding: &TraceFinding<'_>) -> Vec<&'a Span> {
    if finding.trace.is_on_narrative(session.trial()) { highlights::all(session) } else { Vec::new() }
}

/// Says where the model's answer took over, once belief has been measured throughout.
pub fn summary_of_beliefs(session: &Session, findings: &Findings) -> Option<String> {
    if !findings.is_traced(session) {
        return None;
    }
    let finding = findings.trace(session)?;
    Some(finding.summary(&highlights_of(session, &finding)))
}

pub struct Sentences<'a> {
    session: &'a Session,
    findings: &'a Findings,
    finding: TraceFinding<'a>,
    cursor: usize,
    place: Option<usize>,
    /// The width of a belief bar, which is zero until belief has been measured.
    bar: usize,
}

impl<'a> Sentences<'a> {
    pub fn new(session: &'a Session, findings: &'a Findings, cursor: usize, width: u16) -> Option<Self> {
        let bar = if findings.beliefs(session).is_some() { (usize::from(width) / 7).clamp(1, 20) } else { 0 };
        let place = of_place(session, findings);
        Some(Self { session, findings, finding: findings.trace(session)?, cursor, place, bar })
    }

    /// Says what the bars are, and heads their columns.
    pub fn legend(&self) -> Vec<Line<'static>> {
        if self.bar == 0 {
            return Vec::new();
        }
        let (theme, [right_sign, _, wrong_sign]) = (&self.session.ui.theme, BeliefBar::SIGNS);
        let mut legend = Line::from(words("Its answer if stopped after each sentence:", theme.dim));
        let mut heads = Line::from(" ".repeat(1 + self.bar));
        let right = self.finding.question.gold.as_ref().map(|gold| (gold, right_sign, "right", theme.good));
        let wrong = self.finding.wrong().map(|wrong| (wrong, wrong_sign, "chosen", theme.bad));
        for (answer, sign, meaning, style) in right.into_iter().chain(wrong) {
            let answer = outcome::brief(answer);
            legend.push_span(words(format!("  {sign} {answer} ({meaning})"), style));
            heads.push_span(words(format!("{:>FIGURE$}", text::clip(&answer, FIGURE - 1)), style));
        }
        vec![legend, heads]
    }

    /// The belief in every answer at the sentence under the cursor.
    pub fn beliefs_at_cursor(&self) -> Line<'static> {
        let place = StageSpec::heading(&self.finding.place(self.cursor));
        let point = &self.finding.trace.points[self.cursor];
        let mut facts = Vec::new();
        if let Some(belief) = &point.belief {
            let likely = belief.shares.iter().filter(|(_, share)| *share >= 0.005).take(6);
            facts.extend(likely.map(|(answer, share)| format!("{answer} {}", percent(*share))));
            facts.extend(belief.is_weak().then(|| "unsure".into()));
            let solved = point.solved.as_ref().and_then(|solved| solved.answer.as_ref());
            facts.extend(solved.map(|answer| format!("left to reason: {answer}")));
        } else if self.findings.is_traced(self.session) {
            facts.push("passed over, to save calls".into());
        }
        let text = if facts.is_empty() { place } else { format!("{place}: {}", facts.join(" · ")) };
        words(text, self.session.ui.theme.dim).into()
    }

    /// The passages, each with the number of its sentence. A heading or a note has that of the sentence it is about.
    pub fn passages(&self) -> Vec<(usize, Passage<'a>)> {
        let (theme, trial, points) =
            (&self.session.ui.theme, self.session.trial(), &self.finding.trace.points);
        let marks = widgets::highlights::marks(theme, &highlights_of(self.session, &self.finding));
        let mut passages =
            Vec::from_iter(self.place_outside_sentences().into_iter().map(|passage| (0, passage)));
        for (index, point) in points.iter().enumerate() {
            let label = self.label(index);
            let indent = " ".repeat(label.width());
            if index > 0 && points[index - 1].part != point.part {
                let heading = Passage::note(StageSpec::heading(point.part.name()), theme.heading);
                passages.push((index, heading.labelled(indent.clone()).tight()));
            }
            let mut sentence = match point.part {
                Part::Start => Passage::note(StageSpec::heading(&self.finding.place(index)), theme.dim),
                part => Passage::prose(part.text(trial).get(point.bytes.clone()).unwrap_or("")),
            };
            if index == self.cursor {
                sentence = sentence.styled(theme.selection);
            } else if point.part == Part::Story {
                let start = point.bytes.start;
                let own = marks.iter().map(|(bytes, style)| (text::shifted_back(bytes, start), *style));
                sentence = sentence.marked(own);
            }
            passages.push((index, sentence.labelled(label).tight()));
            for note in self.notes_on(index) {
                passages.push((index, note.labelled(format!("{indent}↳ ")).tight()));
            }
        }
        passages
    }

    /// What has been found at a sentence: the evidence for the place, or that the model's answer took over there.
    fn notes_on(&self, index: usize) -> Vec<Passage<'a>> {
        let mut notes = if self.place == Some(index) { self.evidence() } else { Vec::new() };
        // Fresh solves are better evidence. Without a diagnosis, this summary stands at the top.
        let is_turn = self.finding.turning_point().unwrap_or(0) == index;
        if is_turn && notes.is_empty() && self.findings.diagnosis(self.session).is_some() {
            let summary = summary_of_beliefs(self.session, self.findings);
            notes.extend(summary.map(|summary| Passage::note(summary, self.session.ui.theme.accent)));
        }
        notes
    }

    fn evidence(&self) -> Vec<Passage<'a>> {
        let Some((diagnosis, Step::Mistake | Step::Done)) = self.findings.diagnosis(self.session) else {
            return Vec::new();
        };
        let evidence = DiagnosisWords { diagnosis, trial: self.session.trial() }.evidence();
        let mistake = diagnosis.mistake.as_deref().map(text::one_line);
        let notes =
            evidence.into_iter().chain(mistake.map(|words| format!("In the analyst's opinion: {words}")));
        notes.map(|note| Passage::note(note, self.session.ui.theme.warn)).collect()
    }

    /// The place with its evidence, if it lies in a stage that the rows leave out.
    fn place_outside_sentences(&self) -> Vec<Passage<'a>> {
        let (theme, trial) = (&self.session.ui.theme, self.session.trial());
        let Some((diagnosis, _)) = self.findings.diagnosis(self.session) else { return Vec::new() };
        let (Some(place), None) = (&diagnosis.place, self.place) else { return Vec::new() };
        let name = StageSpec::heading(&DiagnosisWords { diagnosis, trial }.place_name(place));
        let text = Passage::prose(place.words(trial)).labelled(words("▶ ", theme.warn.bold()));
        let mut passages = vec![Passage::note(name, theme.heading), text.tight()];
        passages.extend(self.evidence().into_iter().map(|note| note.labelled("  ↳ ").tight()));
        passages
    }

    /// What stands before a sentence: the cursor, the bar with its figures, the sign of a finding, and the number.
    fn label(&self, index: usize) -> Line<'static> {
        let (theme, trace) = (&self.session.ui.theme, self.finding.trace);
        let point = &trace.points[index];
        let mut label = Line::from(words(if index == self.cursor { "▌" } else { " " }, theme.accent));
        if let Some(bar) = self.finding.bar(index) {
            let pieces = bar.pieces(self.bar).into_iter().zip([theme.good, theme.dim, theme.bad]);
            label.extend(pieces.map(|(piece, style)| words(piece, style)));
            for (share, style) in [(bar.right, theme.good), (bar.wrong, theme.bad)] {
                let Some(share) = share else { continue };
                let style = if share < 0.5 { theme.dim } else { style };
                label.push_span(words(format!("{:>FIGURE$}", percent(share)), style));
            }
        } else if self.bar > 0 {
            let figures = self.finding.question.gold.iter().count() + self.finding.wrong().iter().count();
            let text = if point.belief.is_some() { "no answer" } else { "" };
            label.push_span(words(padded(text, self.bar + FIGURE * figures), theme.dim));
        }
        let is_weak = point.belief.as_ref().is_some_and(Belief::is_weak);
        label.push_span(words(if is_weak { "?" } else { " " }, theme.warn));

        // The filled sign is kept for the place, which is the only finding that fresh solves have tested.
        let is_turn = self.findings.is_traced(self.session) && self.finding.sign(index) != " ";
        let sign = if self.place == Some(index) {
            "▶"
        } else if is_turn {
            "▷"
        } else {
            " "
        };
        let number = if point.part == Part::Start { String::new() } else { trace.number(index).to_string() };
        let digits = if trace.points.len() > 100 { 3 } else { 2 };
        label.extend([words(sign, theme.warn.bold()), words(format!(" {number:>digits$} "), theme.dim)]);
        label
    }
}
