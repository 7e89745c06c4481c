//! One question under each set of techniques, with what the judge found; or under each control.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Tab;
use crate::text;
use crate::trial::{Ablation, Control, Job, Techniques, Trial, TrialId, Variant};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, cycled, hints};
use crate::tui::session::{Plan, Purpose, Session};
use crate::tui::widgets::{Canvas, Frame, Item, Menu, fitted, outcome, padded, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Techniques(Ablation),
    Controls,
}

impl Kind {
    const ALL: [Self; 4] = [
        Self::Techniques(Ablation::Single),
        Self::Techniques(Ablation::LeaveOneOut),
        Self::Techniques(Ablation::AllSubsets),
        Self::Controls,
    ];

    fn index(self) -> usize {
        Self::ALL.iter().position(|&kind| kind == self).unwrap_or(0)
    }

    fn name(self) -> &'static str {
        if let Self::Techniques(ablation) = self { ablation.name() } else { "controls" }
    }

    fn variants(self, session: &Session) -> Result<Vec<Arc<Variant>>, String> {
        match self {
            _ if session.set.is_read_only() => self.bundle_variants(session),
            Self::Techniques(ablation) => session.ablated(ablation),
            Self::Controls => session.controlled(),
        }
    }

    fn bundle_variants(self, session: &Session) -> Result<Vec<Arc<Variant>>, String> {
        let jobs = session.bundle_ablation();
        if self == Self::Techniques(Ablation::Single)
            && jobs.iter().any(|job| job.question == session.job.question)
        {
            return Ok(jobs.into_iter().map(|job| job.variant).collect());
        }
        Err(format!("This ablation is not stored; {} shows one that is.", session.key(Action::Ablate)))
    }
}

pub struct AblationTab {
    kind: Kind,
    /// Its rows, with their ids.
    jobs: Vec<(TrialId, Job)>,
    cursor: usize,
    top: usize,
}

impl AblationTab {
    pub fn new(kind: Option<Ablation>) -> Self {
        Self { kind: Kind::Techniques(kind.unwrap_or(Ablation::Single)), jobs: Vec::new(), cursor: 0, top: 0 }
    }
}

impl Screen for AblationTab {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let trials: Vec<&Trial> = self.jobs.iter().filter_map(|(id, _)| session.trial(*id)).collect();
        let done = trials.iter().filter(|trial| trial.verdict.is_some()).count();
        let is_controls = self.kind == Kind::Controls;
        let key = session.key(if is_controls { Action::Controls } else { Action::Ablate });
        let status = match done == trials.len() {
            true => words("one sample each: differences may be noise", theme.dim),
            false => words(format!("{done} of {} done; {key} runs them", trials.len()), theme.accent),
        };
        let footer = match is_controls {
            true => format!(
                "{} runs them over many questions, for the report controls",
                session.key(Action::RunMany)
            ),
            false => "● asked for  · not asked for  number: uses that the judge found".into(),
        };
        let footer = words(footer, theme.dim).into();
        let frame = Frame::titled(format!("Ablation: {}", self.kind.name()), true);
        let inside = canvas.pane(area, Frame { status: status.into(), footer, ..frame });
        if trials.is_empty()
            && let Err(why) = self.kind.variants(session)
        {
            return canvas.hint(inside, &why);
        }
        let question = words(text::inline(&session.job.question.text), Style::new()).into();
        let inside = canvas.lead(inside, vec![question, Line::default()]);
        if is_controls {
            let names =
                trials.iter().map(|trial| trial.job.variant.control.name().len() + 2).fold(0, usize::max);
            let heading = format!(" {}{}the solver gets", padded("control", names), padded("answer", ANSWER));
            let rest = canvas.lead(inside, vec![words(heading, theme.dim).into()]);
            return canvas.rows(rest, &mut self.top, self.cursor, trials.len(), |index| {
                control_row(session, trials[index], names)
            });
        }
        let all = Techniques::papers_and([&session.setup.techniques]);
        let labels =
            trials.iter().flat_map(|trial| &trial.job.variant.techniques).map(|set| set.label().len() + 1);
        let label_width = labels.fold(12, usize::max);
        let tags = all.iter().map(|technique| words(padded(technique.tag(), 6), theme.tag(technique).bold()));
        let heading = [words(padded(" techniques", label_width + 1), theme.dim)]
            .into_iter()
            .chain(tags)
            .chain([words("answer", theme.dim)]);
        let rest = canvas.lead(inside, vec![heading.collect()]);
        canvas.rows(rest, &mut self.top, self.cursor, trials.len(), |index| {
            row(session, trials[index], &all, label_width)
        });
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        if session.set.is_read_only() {
            return hints![Run "open", Ablate, Next, NextTab, Back, Help];
        }
        hints![Ablate, Controls, Run "open", NextPane "kind", Next, RunMany, NextTab, Back, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run => {
                self.jobs.get(self.cursor).into_iter().for_each(|(_, job)| session.visit(job.clone()))
            }
            Action::NextPane | Action::LastPane | Action::Left | Action::Right => {
                (self.kind, self.cursor) =
                    (Kind::ALL[cycled(self.kind.index(), action.direction(), Kind::ALL.len())], 0);
            }
            _ => return false,
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        session.cancel_any(|run| run.purpose == Purpose::Ablation)
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let jobs = jobs(session, self.kind);
        self.jobs = jobs.iter().map(|job| (job.id(), job.clone())).collect();
        jobs
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor, self.jobs.len()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor = row;
    }
}

fn row(session: &Session, trial: &Trial, all: &Techniques, label_width: usize) -> Line<'static> {
    let theme = &session.theme;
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
    spans.extend(progress(session, trial));
    let is_unjudged =
        trial.verdict.is_some() && counts.is_none() && !trial.stages.iter().any(|stage| stage.is_running());
    spans.extend(is_unjudged.then(|| words("  not judged", theme.dim)));
    spans.into()
}

/// The width of the column of answers.
const ANSWER: usize = 24;

fn control_row(session: &Session, trial: &Trial, name_width: usize) -> Line<'static> {
    let (control, is_unchanged) =
        (&trial.job.variant.control, trial.verdict.as_ref().is_some_and(|verdict| verdict.story_unchanged));
    let answer = if is_unchanged {
        words("nothing to change", session.theme.dim).into()
    } else {
        progress(session, trial)
    };
    let (answer, gets) =
        (fitted(answer, ANSWER - 1), if is_unchanged { &Control::None } else { control }.meaning());
    let gets = words(" ".repeat(ANSWER - answer.width()) + &gets, session.theme.dim);
    [words(padded(&control.name(), name_width), Style::new())]
        .into_iter()
        .chain(answer)
        .chain([gets])
        .collect()
}

/// Its answer, and the stage that is running.
fn progress(session: &Session, trial: &Trial) -> Line<'static> {
    let (theme, gap) = (&session.theme, if trial.verdict.is_some() { "  " } else { "" });
    let mut line = outcome::verdict(theme, trial, None);
    line.extend(match trial.stages.iter().find(|stage| stage.is_running()) {
        Some(stage) => {
            Some(words(format!("{gap}» {}", trial.job.variant.method.label(stage.id.name)), theme.accent))
        }
        None => trial.verdict.is_none().then(|| words("not run", theme.dim)),
    });
    line
}

fn jobs(session: &Session, kind: Kind) -> Vec<Job> {
    let job = |variant| Job { variant, ..session.job.parent() };
    kind.variants(session).into_iter().flatten().map(job).collect()
}

pub fn choose(session: &mut Session) {
    if let Some(job) = session.bundle_ablation().into_iter().next() {
        let (from, to) = (session.job.question.id.clone(), job.question.id.clone());
        session.show(job);
        session.go_to_tab(Tab::Ablation);
        if from != to {
            session.say(format!("No ablation of {from} is stored, so this is {to}."));
        }
        return session.with(|tab: &mut AblationTab, _| *tab = AblationTab::new(None));
    }
    let labels = ["Each technique alone", "Leave one out", "All subsets", "Controls: is it the story?"];
    let item = |(kind, label): (Kind, &str)| {
        let detail = kind
            .variants(session)
            .map_or("not possible".into(), |variants| format!("{} trials", variants.len()));
        Item::new(label, detail, move |session| run(session, kind))
    };
    let menu = Menu::new("Ablate on this question", Kind::ALL.into_iter().zip(labels).map(item).collect());
    session
        .with(move |tab: &mut AblationTab, session| session.open(Menu { cursor: tab.kind.index(), ..menu }));
}

pub fn run(session: &mut Session, kind: Kind) {
    if let Err(why) = kind.variants(session) {
        return session.fail(why);
    }
    session.go_to_tab(Tab::Ablation);
    session.with(move |tab: &mut AblationTab, _| (tab.kind, tab.cursor) = (kind, 0));
    session.propose(Plan::new(Purpose::Ablation, format!("Ablate: {}", kind.name()), jobs(session, kind)));
}
