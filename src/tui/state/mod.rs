//! Everything that the explorer shows.

mod colours;
mod compare;
mod editor;
mod explorer;
mod filter;
mod menu;
mod overlay;
mod place;
mod reader;
mod runs;
mod tabs;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ratatui::layout::Rect;

pub use colours::{Colours, Snippet};
pub use compare::stage_pairs;
pub use editor::{Editor, Target};
pub use explorer::{Explorer, Slot};
pub use filter::Filter;
pub use menu::{Choice, Item, Many, Menu, Role, Topic, rank};
pub use overlay::{Field, Line, Overlay, Page, Probed, View};
pub use place::Place;
pub use reader::{Goal, Laid, Reader};
pub use runs::{Plan, Purpose, Run, RunId};
pub use tabs::{AblationTab, ListTab, ResultsTab, Tab};

use super::Launch;
use super::keymap::{Action, Keymap};
use super::message::Effect;
use super::theme::Theme;
use crate::model::ServerReport;
use crate::run::{OpenSet, Spending};
use crate::trial::{Job, Note, Results, Setup, Summary, Trial, TrialId, Variant, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Redraw {
    No,
    Soon,
    Now,
}

/// What a click at some place means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Pane(usize),
    Tab(Tab),
    Report(crate::analysis::Report),
    Row(usize),
    Cell(usize, usize),
    Action(Action),
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// The store's answer about the trials on screen.
#[derive(Default)]
pub struct Known {
    pub trials: Vec<Trial>,
    /// This question's trial from before the variant changed, which stale panes show.
    pub earlier: Option<Trial>,
    pub interventions: Vec<(Job, Verdict)>,
    pub note: Note,
    /// A built-in model that running would download, with its bytes.
    pub download: Option<(String, u64)>,
}

/// The search for a better model than the built-in one.
#[derive(Default)]
pub struct Servers {
    pub reports: Vec<ServerReport>,
    /// Searches under way.
    pub searching: u32,
    /// No model has been chosen, so one that answers on this machine is offered.
    pub first_run: bool,
    /// Enter was pressed before that search had ended.
    pub run_waits: bool,
    pub judge_offered: bool,
}

pub struct App {
    pub keymap: Keymap,
    pub theme: Theme,
    /// The theme follows the terminal's background.
    pub auto_theme: bool,
    pub light_background: bool,

    pub setup: Setup,
    pub variant: Arc<Variant>,
    /// The last other variant whose result was on show.
    pub variant_before: Option<Arc<Variant>>,
    /// The variants and samples that the command line asked for.
    pub given: Vec<Arc<Variant>>,
    pub samples: u32,
    pub set: OpenSet,
    pub position: usize,
    /// The trial on show. It has another variant than `variant` while the user visits one from a table.
    pub job: Job,
    /// That trial with nothing run.
    pub blank: Trial,
    pub known: Known,
    /// The trials that `known` was asked for; emptied to ask again.
    pub asked: Vec<TrialId>,
    /// How its last run ended, with what the store does not keep: a cancelled text, a judge's error.
    pub recent: Option<Trial>,
    pub pinned: Option<Job>,
    pub results: Arc<Results>,

    pub runs: Vec<Run>,
    pub runs_started: RunId,
    pub paused: bool,
    pub spending: Spending,
    pub servers: Servers,

    pub tab: Tab,
    /// Where Esc returns to from a trial that was opened there.
    pub came_from: Option<Tab>,
    pub explorer: Explorer,
    pub list: ListTab,
    pub ablation: AblationTab,
    pub grid_column: usize,
    pub grid_left: Cell<usize>,
    pub report: ResultsTab,
    pub overlays: Vec<Overlay>,
    pub notice: Option<Notice>,

    pub kept_place: Option<Place>,
    pub effects: Vec<Effect>,
    pub redraw: Redraw,
    pub has_drawn: bool,
    pub colours: RefCell<Colours>,
    /// Filled by the last frame; the later entries lie on top.
    pub hits: RefCell<Vec<(Rect, Hit)>>,
}

impl App {
    pub fn new(launch: Launch, keymap: Keymap, theme: Theme, auto_theme: bool) -> Self {
        let Launch { setup, variants, samples, ablation, set, selection, place, first_run, warnings } =
            launch;
        let place_here = place.filter(|place| place.source.place == set.source.place);
        let left_at = place_here
            .as_ref()
            .and_then(|place| selection.iter().find(|&&index| set.questions[index].id == place.question));
        let position = left_at.or(selection.first()).copied().unwrap_or(0);
        let variant = Arc::new(setup.variant());
        let job = Job::new(variant.clone(), set.questions[position].clone());
        Self {
            keymap,
            theme,
            auto_theme,
            light_background: false,
            setup,
            variant,
            variant_before: None,
            given: variants,
            samples,
            set,
            position,
            blank: Trial::new(job.clone()),
            job,
            known: Known::default(),
            asked: Vec::new(),
            recent: None,
            pinned: None,
            results: Arc::default(),
            runs: Vec::new(),
            runs_started: 0,
            paused: false,
            spending: Spending::default(),
            servers: Servers { first_run, ..Servers::default() },
            tab: if ablation.is_some() {
                Tab::Ablation
            } else {
                place_here.as_ref().map_or(Tab::Explorer, |place| place.tab)
            },
            came_from: None,
            explorer: Explorer {
                focus: place_here.map_or(2, |place| place.focus.min(3)),
                ..Explorer::default()
            },
            list: ListTab::new(selection),
            ablation: AblationTab::new(ablation),
            grid_column: 0,
            grid_left: Cell::default(),
            report: ResultsTab::default(),
            overlays: Vec::new(),
            notice: (!warnings.is_empty()).then(|| Notice { text: warnings.join("; "), is_error: true }),
            kept_place: None,
            effects: Vec::new(),
            redraw: Redraw::Now,
            has_drawn: false,
            colours: RefCell::default(),
            hits: RefCell::default(),
        }
    }

    /// The freshest record of a trial.
    pub fn trial(&self, id: TrialId) -> Option<&Trial> {
        let stored = || self.recent.iter().chain(&self.known.trials).find(|trial| trial.id == id);
        self.live(id).or_else(stored)
    }

    pub fn live(&self, id: TrialId) -> Option<&Trial> {
        self.runs.iter().rev().find_map(|run| run.live.get(&id))
    }

    /// The trial on show.
    pub fn shown(&self) -> &Trial {
        self.trial(self.blank.id).unwrap_or(&self.blank)
    }

    pub fn is_running(&self) -> bool {
        self.live(self.blank.id).is_some()
    }

    /// The trial on show runs by itself, rather than as one of many.
    pub fn can_cancel(&self) -> bool {
        self.runs.iter().any(|run| run.purpose == Purpose::Trial && run.live.contains_key(&self.blank.id))
    }

    pub fn is_visiting(&self) -> bool {
        self.job.variant != self.variant
    }

    /// Where the variant on show stands in the results.
    pub fn variant_index(&self) -> Option<usize> {
        self.results.variants.iter().position(|named| named.variant == self.job.variant)
    }

    /// The stored trials of the variant on show, on one question.
    pub fn summaries(&self, question: usize) -> &[Summary] {
        self.variant_index().map_or(&[], |variant| self.results.cell(variant, question))
    }

    pub fn background_run(&self) -> Option<&Run> {
        self.runs.iter().find(|run| run.purpose == Purpose::Many)
    }

    pub fn key(&self, action: Action) -> String {
        self.keymap.key(action)
    }

    pub fn page(&self) -> Option<&Page> {
        if let Some(Overlay::Page(page)) = self.overlays.last() { Some(page) } else { None }
    }

    /// The page on screen, though a menu or a line may lie over it.
    pub fn top_page(&self) -> Option<&Page> {
        let covering =
            self.overlays.iter().rfind(|overlay| matches!(overlay, Overlay::Page(_) | Overlay::Editor(_)));
        if let Some(Overlay::Page(page)) = covering { Some(page) } else { None }
    }

    /// The grid's columns: every variant with results, and those about to have some.
    pub fn grid_variants(&self) -> Vec<Arc<Variant>> {
        let mut variants: Vec<_> = self.results.variants.iter().map(|named| named.variant.clone()).collect();
        let coming = self.background_run().into_iter().flat_map(|run| &run.variants).chain([&self.variant]);
        for variant in coming {
            if !variants.contains(variant) {
                variants.push(variant.clone());
            }
        }
        variants
    }
}
