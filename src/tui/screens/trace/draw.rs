//! A row for each sentence: the bar of belief, its figures, the techniques, and the words.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{TracePage, is_traced};
use crate::answer::Answer;
use crate::probe::trace::{Bar, Finding, percent};
use crate::question::Gold;
use crate::text;
use crate::trial::{self, BeliefSource, Part, StageSpec, Turn};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Goal, Passage, outcome, padded, spans, words, wrapped};

/// The columns of one figure, such as ` 100%`.
const FIGURE: usize = 5;

pub fn draw(canvas: &mut Canvas<'_>, page: &mut TracePage, area: Rect) {
    let (session, theme) = (canvas.session, canvas.theme);
    let (trial, cursor) = (session.shown(), page.cursor(session));
    let frame = Frame::titled(format!("Trace {}", trial.question.id), true);
    let mut reader = std::mem::take(&mut page.readers[0]);
    let Some(finding) = page.finding(session) else {
        let inside = canvas.pane(area, frame);
        let [run, next] = [Action::Run, Action::NextFailure].map(|action| session.key(action));
        return canvas.hint(
            inside,
            &format!("No answer yet. {run} runs this trial; {next} goes to the next failure."),
        );
    };
    let status = outcome::verdict(theme, trial, Some(&session.stored.context.note));
    let inside = canvas.pane(area, Frame { status, footer: footer(session, &finding, cursor), ..frame });
    let is_judged_story = Part::Story.stage(trial).map(|story| story.reply()) == trial.narrative();
    let uses: Vec<&trial::Span> = session.all_spans().into_iter().filter(|_| is_judged_story).collect();
    let rows = Rows {
        session,
        finding: &finding,
        uses: &uses,
        bar: (usize::from(inside.width) / 5).min(30),
        cursor,
    };

    let mut lead = summary(session, &finding, &uses, inside.width);
    lead.extend(session.trace().map(|_| legend(session, &finding, inside.width)));
    lead.truncate(usize::from(inside.height / 2));
    let rest = canvas.lead(inside, [lead, vec![Line::default()]].concat());
    let (blocks, passages): (Vec<usize>, Vec<Passage<'_>>) = rows.passages().into_iter().unzip();
    if page.in_sight != Some(cursor) {
        reader.goal = blocks.iter().rposition(|&point| point == cursor).map(Goal::Block);
    }
    canvas.hit(area, crate::tui::screen::Hit::Pane(0));
    canvas.read(&mut reader, rest, &passages, false);
    (page.readers[0], page.blocks, page.in_sight) = (reader, blocks, Some(cursor));
}

fn summary(
    session: &Session,
    finding: &Finding<'_>,
    uses: &[&trial::Span],
    width: u16,
) -> Vec<Line<'static>> {
    let (theme, key) = (&session.theme, |action| session.key(action));
    let said = match session.trace() {
        Some((_, true)) => vec![
            (finding.words(uses), Style::new().bold()),
            (
                format!(
                    "This measures a forced answer, not a cause. {} solves without the top sentences.",
                    key(Action::Confirm)
                ),
                theme.dim,
            ),
        ],
        _ if session.is_tracing() => vec![
            ("Tracing…".into(), theme.accent),
            ("After each sentence, the solver is made to answer at once.".into(), theme.dim),
        ],
        stopped => vec![
            (
                format!(
                    "{} {} shows what the solver would answer after each sentence.",
                    if stopped.is_some() { "Stopped early." } else { "Not traced." },
                    key(Action::Run)
                ),
                theme.accent,
            ),
            (
                format!(
                    "To fork, select a sentence: {} rolls on from it, and {} edits it first.",
                    key(Action::Roll),
                    key(Action::EditText)
                ),
                theme.dim,
            ),
        ],
    };
    let warning = finding.warning().map(|text| (text, theme.warn));
    said.into_iter().chain(warning).flat_map(|(text, style)| wrapped(&text, width, style)).collect()
}

/// Says what the signs stand for, with the words of the two options.
fn legend(session: &Session, finding: &Finding<'_>, width: u16) -> Line<'static> {
    let (theme, question, [right, others, wrong]) = (&session.theme, finding.question, Bar::SIGNS);
    let option = |indices: &[usize]| match indices {
        [index] => question.options.get(*index).map(|text| {
            text::clip(&text::inline(text), usize::from(width / 2).saturating_sub(20)).into_owned()
        }),
        _ => None,
    };
    let entry = |sign: &str, name: String, option: Option<String>, style| {
        [
            words(format!("{sign} {name}"), style),
            words(format!("{}   ", option.map(|text| format!(": {text}")).unwrap_or_default()), theme.dim),
        ]
    };
    let gold = question.gold.as_ref().map(|gold| {
        let text = if let Gold::Options(indices) = gold { option(indices) } else { None };
        entry(right, format!("{gold} right"), text, theme.good)
    });
    let given = finding.wrong().map(|given| {
        let text = if let Answer::Options(indices) = given { option(indices) } else { None };
        entry(wrong, format!("{given} given"), text, theme.bad)
    });
    gold.into_iter().chain(given).flatten().chain([words(format!("{others} others"), theme.dim)]).collect()
}

/// Belief in every answer at the selected point.
fn footer(session: &Session, finding: &Finding<'_>, cursor: usize) -> Line<'static> {
    let (trace, place) = (finding.trace, StageSpec::heading(&finding.place(cursor)));
    let text = match &trace.points[cursor].belief {
        None if is_traced(session) => format!("{place}: passed over, to save calls"),
        None => place,
        Some(belief) => {
            let shown = belief.shares.iter().filter(|(_, share)| *share >= 0.005).take(6);
            let shares: Vec<String> =
                shown.map(|(answer, share)| format!("{answer} {}", percent(*share))).collect();
            let held = match trace.source {
                BeliefSource::Probabilities => format!("letters hold {}", percent(belief.held)),
                BeliefSource::Samples => format!("{} of the samples answered", percent(belief.held)),
            };
            format!("{place}: {}", [shares, vec![held]].concat().join(" · "))
        }
    };
    words(text, session.theme.dim).into()
}

struct Rows<'a> {
    session: &'a Session,
    finding: &'a Finding<'a>,
    uses: &'a [&'a trial::Span],
    /// The width of a bar.
    bar: usize,
    cursor: usize,
}

impl<'a> Rows<'a> {
    /// Each with its point. A heading has that of the sentence below it.
    fn passages(&self) -> Vec<(usize, Passage<'a>)> {
        let (session, theme, trace) = (self.session, &self.session.theme, self.finding.trace);
        let turn = self.finding.turn().and_then(Turn::point).filter(|_| is_traced(session));
        let texts = [Part::Story, Part::Reasoning]
            .map(|part| part.stage(session.shown()).map_or("", |stage| stage.reply()));
        let (marks, mut passages) = (spans::marks(theme, self.uses), Vec::new());
        for (index, point) in trace.points.iter().enumerate() {
            let label = self.label(index, turn == Some(index));
            if index > 0 && trace.points[index - 1].part != point.part {
                let heading = Passage::note(StageSpec::heading(point.part.name()), theme.heading);
                passages.push((index, heading.labelled(" ".repeat(label.width()))));
            }
            let sentence =
                |text: &'a str| Passage::prose(session, text.get(point.bytes.clone()).unwrap_or(""));
            let passage = match point.part {
                Part::Start => Passage::note(StageSpec::heading(&self.finding.place(index)), theme.dim),
                Part::Story => sentence(texts[0]).marked(marks.iter().filter(|_| index != self.cursor).map(
                    |(bytes, style)| {
                        (
                            bytes.start.saturating_sub(point.bytes.start)
                                ..bytes.end.saturating_sub(point.bytes.start),
                            *style,
                        )
                    },
                )),
                Part::Reasoning => sentence(texts[1]),
            };
            let passage = if index == self.cursor { passage.styled(theme.selection) } else { passage };
            passages.push((index, passage.labelled(label).tight()));
        }
        passages
    }

    fn label(&self, index: usize, is_turn: bool) -> Line<'static> {
        let (theme, point) = (&self.session.theme, &self.finding.trace.points[index]);
        let mut label = vec![Span::styled(if index == self.cursor { "▌" } else { " " }, theme.accent)];
        let columns = [self.finding.question.gold.is_some(), self.finding.wrong().is_some()];
        let width = self.bar + FIGURE * columns.iter().filter(|&&is_shown| is_shown).count();
        match self.finding.bar(index) {
            Some(bar) => {
                label.extend(
                    bar.pieces(self.bar)
                        .into_iter()
                        .zip([theme.good, theme.border, theme.bad])
                        .map(|(piece, style)| Span::styled(piece, style)),
                );
                let figure = |share: Option<f64>, style: Style| {
                    let style = if share? < 0.5 { theme.dim } else { style };
                    Some(Span::styled(format!("{:>FIGURE$}", percent(share?)), style))
                };
                label.extend(figure(bar.right, theme.good).into_iter().chain(figure(bar.wrong, theme.bad)));
            }
            None if self.session.trace().is_none() => {}
            None => label.push(Span::styled(
                padded(if point.belief.is_some() { "no answer" } else { "" }, width),
                theme.dim,
            )),
        }
        let is_weak = point.belief.as_ref().is_some_and(|belief| belief.held < 0.5);
        label.push(Span::styled(if is_weak { "?" } else { " " }, theme.warn));
        label.push(Span::styled(if is_turn { "▶ " } else { "  " }, theme.warn.bold()));
        if let Some(tags) =
            self.uses.iter().filter(|span| !span.whole_story).map(|span| span.technique.tag().len() + 1).max()
        {
            label.push(
                match self
                    .uses
                    .iter()
                    .find(|span| point.part == Part::Story && span.covers(point.bytes.start))
                {
                    Some(span) => {
                        Span::styled(padded(span.technique.tag(), tags), theme.tag(&span.technique).bold())
                    }
                    None => Span::raw(" ".repeat(tags)),
                },
            );
        }
        label.into()
    }
}
