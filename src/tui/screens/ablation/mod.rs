//! One question under each set of techniques: what was asked for, against what the judge found.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Tab;
use crate::text;
use crate::trial::{Ablation, Job, Techniques, Trial, TrialId};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, cycled, hints};
use crate::tui::session::{Plan, Purpose, Session};
use crate::tui::widgets::{Canvas, Frame, Item, Menu, outcome, padded, words};

pub struct AblationTab {
    kind: Ablation,
    /// Its rows, with their ids.
    jobs: Vec<(TrialId, Job)>,
    cursor: usize,
    top: usize,
}

impl AblationTab {
    pub fn new(kind: Option<Ablation>) -> Self {
        Self { kind: kind.unwrap_or(Ablation::Single), jobs: Vec::new(), cursor: 0, top: 0 }
    }
}

impl Screen for AblationTab {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let trials: Vec<&Trial> = self.jobs.iter().filter_map(|(id, _)| session.trial(*id)).collect();
        let done = trials.iter().filter(|trial| trial.verdict.is_some()).count();
        let status = match done == trials.len() {
            true => words("one sample each: differences may be noise", theme.dim),
            false => words(
                format!("{done} of {} done; {} runs them", trials.len(), session.key(Action::Ablate)),
                theme.accent,
            ),
        };
        let footer =
            words("● asked for  · not asked for  number: uses that the judge found", theme.dim).into();
        let frame = Frame::titled(format!("Ablation: {}", self.kind.name()), true);
        let inside = canvas.pane(area, Frame { status: status.into(), footer, ..frame });
        if trials.is_empty()
            && let Err(why) = session.ablated(self.kind)
        {
            return canvas.hint(inside, &why);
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
        let question = words(text::inline(&session.job.question.text), Style::new()).into();
        let rest = canvas.lead(inside, vec![question, Line::default(), heading.collect()]);
        canvas.rows(rest, &mut self.top, self.cursor, trials.len(), |index| {
            row(session, trials[index], &all, label_width)
        });
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Ablate, Run "open", NextPane "kind", Next, RunMany, NextTab, Back, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run => {
                self.jobs.get(self.cursor).into_iter().for_each(|(_, job)| session.visit(job.clone()))
            }
            Action::NextPane | Action::LastPane | Action::Left | Action::Right => {
                (self.kind, self.cursor) =
                    (Ablation::ALL[cycled(self.kind as usize, action.direction(), 3)], 0);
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
fn jobs(session: &Session, kind: Ablation) -> Vec<Job> {
    let job = |variant| Job { variant, ..session.job.parent() };
    session.ablated(kind).into_iter().flatten().map(job).collect()
}

pub fn choose(session: &mut Session) {
    let labels = ["Each technique alone", "Leave one out", "All subsets"];
    let item = |(kind, label)| {
        let detail = session
            .ablated(kind)
            .map_or("not possible".into(), |variants| format!("{} trials", variants.len()));
        Item::new(label, detail, move |session| ablate(session, kind))
    };
    let menu =
        Menu::new("Ablate on this question", Ablation::ALL.into_iter().zip(labels).map(item).collect());
    session
        .with(move |tab: &mut AblationTab, session| session.open(Menu { cursor: tab.kind as usize, ..menu }));
}

fn ablate(session: &mut Session, kind: Ablation) {
    if let Err(why) = session.ablated(kind) {
        return session.fail(why);
    }
    session.go_to_tab(Tab::Ablation);
    session.with(move |tab: &mut AblationTab, _| (tab.kind, tab.cursor) = (kind, 0));
    session.propose(Plan::new(Purpose::Ablation, format!("Ablate: {}", kind.name()), jobs(session, kind)));
}
