//! The question on show under each set of techniques, or under each control, with the story that it became.

use std::sync::Arc;

use ratatui::prelude::{Line, Rect};

use super::{Page, ResultsView};
use crate::analysis::counted;
use crate::text;
use crate::trial::{Ablation, Control, Job, Trial, TrialId, Variant};
use crate::tui::commands::{confirm, navigate, recording, run};
use crate::tui::dialogs::{Item, Menu, models};
use crate::tui::screen::{Hint, Screen, cycled, hints};
use crate::tui::session::{Plan, Purpose, View};
use crate::tui::widgets::{
    Canvas, Frame, Gutter, Hit, Passage, Reader, fitted, highlights, outcome, padded, plain, split_top, words,
};
use crate::tui::{Action, Session};

/// The numbers of the panes.
const TABLE: usize = 0;
const STORY: usize = 1;

const ANSWER_WIDTH: usize = 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Techniques(Ablation),
    Controls,
}

impl Kind {
    pub const ALL: [Self; 4] = [
        Self::Techniques(Ablation::LeaveOneOut),
        Self::Techniques(Ablation::Single),
        Self::Techniques(Ablation::AllSubsets),
        Self::Controls,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Techniques(Ablation::LeaveOneOut) => "without each technique",
            Self::Techniques(Ablation::Single) => "each technique alone",
            Self::Techniques(Ablation::AllSubsets) => "every set of techniques",
            Self::Controls => "other texts in place of the story",
        }
    }

    /// The variants of this ablation, the one to compare with first; or why there are none.
    pub fn variants(self, session: &Session) -> Result<Vec<Arc<Variant>>, String> {
        let setup = session.shown_setup();
        match self {
            Self::Techniques(ablation) => setup.ablated(ablation),
            Self::Controls => setup.controlled(),
        }
    }

    /// The jobs on the question on show. The recording has its own, of one kind.
    fn jobs(self, session: &Session) -> Vec<Job> {
        let variants = match &session.selection.set.read_only {
            None => self.variants(session).unwrap_or_default(),
            Some(_) if self != Self::Techniques(Ablation::Single) => Vec::new(),
            Some(recording) => {
                let here = recording.jobs.iter().filter(|job| job.question == session.shown.job.question);
                let here = here.filter(|job| job.variant.narrates());
                here.map(|job| job.variant.clone()).collect()
            }
        };
        variants.into_iter().map(|variant| navigate::job_of(session, variant)).collect()
    }
}

/// Whether a variant has fewer techniques than the paper's method, or another text in place of its story.
fn is_ablated(variant: &Variant) -> bool {
    variant.control != Control::None
        || variant.techniques.as_ref().is_some_and(|techniques| !techniques.is_papers())
}

/// Whether the question on show has a story of some ablation, and another to set it against.
pub fn is_stored(session: &Session) -> bool {
    let results = &session.selection.results;
    let has_trial = |index: &usize| !results.cell(*index, session.shown.position).is_empty();
    let variants =
        (0..results.variants.len()).filter(has_trial).map(|index| &results.variants[index].variant);
    let with_story: Vec<_> = variants.filter(|variant| variant.story_stage().is_some()).collect();
    with_story.len() > 1 && with_story.into_iter().any(|variant| is_ablated(variant))
}

pub fn choose(session: &mut Session) {
    let Some(recording) = session.selection.set.read_only.clone() else {
        return models::with_live_model(session, offer);
    };
    if !is_stored(session)
        && let Some((job, usual)) =
            recording.jobs.iter().find(|job| is_ablated(&job.variant)).zip(recording::usual_variant(session))
    {
        let from = session.shown.job.question.id.clone();
        navigate::show(session, Job::new(usual, job.question.clone()));
        session.say(format!("No ablation of {from} is recorded, so this is {}.", job.question.id));
    }
    show(session, Kind::Techniques(Ablation::Single));
}

fn offer(session: &mut Session) {
    let item = |kind: Kind| {
        let detail =
            kind.variants(session).map_or("not possible".into(), |variants| counted(variants.len(), "trial"));
        Item::new(kind.name(), detail, move |session| {
            show(session, kind);
            propose(session, kind);
        })
    };
    let items = Kind::ALL.map(item).into();
    session.screens.open(Menu::new("Ablation on this question", items));
}

fn show(session: &mut Session, kind: Kind) {
    navigate::go_to_view(session, View::Results);
    session.screens.with(move |view: &mut ResultsView, _| {
        view.page = Page::Ablation;
        view.is_in_list = false;
        view.ablation = AblationPage { kind, ..AblationPage::new(None) };
    });
}

fn propose(session: &mut Session, kind: Kind) {
    let plan = Plan::new(Purpose::Ablation, format!("Ablation: {}", kind.name()), kind.jobs(session));
    match kind.variants(session) {
        Ok(_) => confirm::propose(session, plan),
        Err(why) => session.fail(why),
    }
}

pub struct AblationPage {
    kind: Kind,
    /// The trial of each row.
    rows: Vec<TrialId>,
    cursor: usize,
    top: usize,
    focus: usize,
    readers: [Reader; 2],
}

impl AblationPage {
    pub fn new(ablation: Option<Ablation>) -> Self {
        let kind = ablation.map_or(Kind::ALL[0], Kind::Techniques);
        Self { kind, rows: Vec::new(), cursor: 0, top: 0, focus: TABLE, readers: Default::default() }
    }

    /// Turns to the kind of which the largest share has been run on the question on show.
    pub fn choose_stored_kind(&mut self, session: &Session) {
        let percent_stored = |kind: &Kind| {
            let jobs = kind.jobs(session);
            let indices = jobs.iter().skip(1).filter_map(|job| session.selection.index_of(&job.variant));
            let stored = indices
                .filter(|&index| !session.selection.results.cell(index, session.shown.position).is_empty());
            100 * stored.count() / jobs.len().max(2).saturating_sub(1)
        };
        self.kind = Kind::ALL.into_iter().rev().max_by_key(percent_stored).unwrap_or(self.kind);
    }

    fn trials<'a>(&self, session: &'a Session) -> Vec<&'a Trial> {
        self.rows.iter().filter_map(|&id| session.find_trial(id)).collect()
    }

    fn draw_table(&mut self, session: &Session, canvas: &mut Canvas<'_>, trials: &[&Trial], area: Rect) {
        let theme = canvas.theme;
        let title = format!("{}: {}", session.shown.job.question.id, self.kind.name());
        let mut frame = Frame::titled(title, self.focus == TABLE);
        let done = trials.iter().filter(|trial| trial.verdict.is_some()).count();
        frame.footer = if done == trials.len() {
            words("one sample each: differences may be noise", theme.dim).into()
        } else {
            words(format!("{done} of {} done", trials.len()), theme.accent).into()
        };
        frame.status = words(format!("{} of {}", self.cursor + 1, trials.len()), theme.dim).into();
        let inside = canvas.pane(area, frame);
        canvas.hit(area, Hit::Pane(TABLE));
        let names: Vec<String> = trials.iter().map(|trial| self.name_of(trial, trials[0])).collect();
        let widest = names.iter().map(|name| text::width(name) + 2).max().unwrap_or(0);
        let width = widest.min(usize::from(inside.width) / 2);
        let last_heading = if self.kind == Kind::Controls { "the solver gets" } else { "the judge found" };
        let heading = format!(" {}{}{last_heading}", padded("story", width), padded("answer", ANSWER_WIDTH));
        let list = canvas.lead(inside, vec![words(heading, theme.dim).into()]);
        canvas.rows(list, &mut self.top, self.cursor, trials.len(), |index| {
            let mut line = Line::from(plain(padded(&names[index], width.saturating_sub(1)) + " "));
            let answer = fitted(progress(session, trials[index]), ANSWER_WIDTH - 1);
            let gap = " ".repeat(ANSWER_WIDTH.saturating_sub(answer.width()));
            line.extend(answer.into_iter().chain([gap.into()]));
            if self.kind == Kind::Controls {
                line.push_span(words(trials[index].job.variant.control.meaning(), theme.dim));
            } else if let Some(judgement) = trials[index].judged() {
                // The story's legend below names the tags.
                for (technique, count) in judgement.counts().iter().filter(|(_, count)| *count > 0) {
                    line.push_span(words(format!("{} {count}  ", technique.tag()), theme.tag(technique)));
                }
            }
            line
        });
    }

    /// Names a row by how it differs from the first, which is `whole`.
    fn name_of(&self, trial: &Trial, whole: &Trial) -> String {
        if self.kind == Kind::Controls {
            let control = &trial.job.variant.control;
            return if *control == Control::None { "the real story".into() } else { control.name() };
        }
        let [own, all] = [trial, whole].map(|trial| trial.job.variant.techniques.clone().unwrap_or_default());
        let (kept, left_out): (Vec<_>, Vec<_>) = all.iter().partition(|technique| own.contains(technique));
        match (&kept[..], &left_out[..]) {
            (_, []) => "all techniques".into(),
            ([], _) => "no technique".into(),
            ([only], _) => format!("{} alone", only.words()),
            (_, [only]) => format!("without {}", only.words()),
            _ => Vec::from_iter(kept.iter().map(|technique| technique.words())).join(", "),
        }
    }

    fn draw_story(&mut self, session: &Session, canvas: &mut Canvas<'_>, trial: &Trial, area: Rect) {
        let title = format!("Story: {}", self.name_of(trial, self.trials(session)[0]));
        let frame = Frame { status: progress(session, trial), ..Frame::titled(title, self.focus == STORY) };
        let spans = Vec::from_iter(trial.judged().into_iter().flat_map(|judgement| &judgement.spans));
        let width = area.width.saturating_sub(4);
        let legend =
            trial.judged().map(|one| highlights::legend(canvas.theme, &one.counts(), &spans, None, width));
        let inside = canvas.pane_with_legend(area, frame, legend.unwrap_or_default());
        canvas.hit(area, Hit::Pane(STORY));
        let story = trial.job.variant.story_stage().and_then(|name| trial.stage(name));
        let story = story.filter(|stage| !stage.reply().is_empty());
        let Some(story) = story else {
            let is_empty = trial.verdict.is_some();
            let untold = format!("Not told yet. {} runs them all.", session.key(Action::Run));
            return canvas.hint(inside, if is_empty { "The solver got no story." } else { &untold });
        };
        let mut passage =
            Passage::prose(story.reply()).main().marked(highlights::marks(canvas.theme, &spans));
        passage.gutter = Some(Gutter::new(story.reply(), &spans, &[], inside.width));
        self.readers[STORY].rests_at_start = true;
        canvas.read(&mut self.readers[STORY], inside, &[passage], story.is_running());
    }
}

/// A trial's answer, or the stage that is running.
fn progress(session: &Session, trial: &Trial) -> Line<'static> {
    let theme = &session.ui.theme;
    match (&trial.verdict, trial.stages.iter().find(|stage| stage.is_running())) {
        (Some(verdict), _) if verdict.story_unchanged => words("nothing to change", theme.dim).into(),
        (Some(_), _) => outcome::verdict(theme, trial, None),
        (None, Some(stage)) => {
            words(format!("» {}", trial.job.variant.method.label(stage.id.name)), theme.accent).into()
        }
        (None, None) => words("not run", theme.dim).into(),
    }
}

impl Screen for AblationPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let trials = self.trials(session);
        let Some(&selected) = trials.get(self.cursor).or(trials.last()) else {
            let inside = canvas.pane(area, Frame::titled(format!("Ablation: {}", self.kind.name()), true));
            let why = self.kind.variants(session).err();
            let why = if session.is_recorded() { Some("This ablation is not recorded.".into()) } else { why };
            return canvas.hint(inside, &why.unwrap_or_default());
        };
        let is_story_alone = self.focus == STORY && session.ui.shows_one_pane(area.width);
        let table_rows = (trials.len() + 3).min(usize::from(area.height / 2));
        let [table, story] = split_top(area, if is_story_alone { 0 } else { table_rows });
        if !is_story_alone {
            self.draw_table(session, canvas, &trials, table);
        }
        self.draw_story(session, canvas, selected, story);
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let is_run = self.trials(session).get(self.cursor).is_some_and(|trial| trial.verdict.is_some());
        let mut hints = if is_run { hints![Run "open"] } else { hints![Run "run them"] };
        hints.extend(hints![Down, NextPane "rows, story", Left "kind", Next]);
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match (action, self.trials(session).get(self.cursor)) {
            (Action::Run, Some(trial))
                if trial.verdict.is_some() || session.runs.live(trial.id).is_some() =>
            {
                navigate::open_trial(session, trial.job.clone());
            }
            (Action::Run, _) => propose(session, self.kind),
            (Action::Left | Action::Right, _) => {
                let at = Kind::ALL.iter().position(|&kind| kind == self.kind).unwrap_or(0);
                self.kind = Kind::ALL[cycled(at, action.direction(), Kind::ALL.len())];
                self.cursor = 0;
            }
            _ => return false,
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        run::stop(session, |run| run.purpose == Purpose::Ablation)
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let jobs = self.kind.jobs(session);
        self.rows = jobs.iter().map(Job::id).collect();
        jobs
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn focus(&self) -> usize {
        self.focus
    }

    fn set_focus(&mut self, pane: usize) {
        self.focus = pane;
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        if self.focus == TABLE { Some((self.cursor, self.rows.len())) } else { None }
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor = row;
    }
}
