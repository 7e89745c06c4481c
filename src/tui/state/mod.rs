//! Everything that the explorer shows.

mod bookmark;
mod colours;
mod compare;
mod editable;
mod editor;
mod explorer;
mod menu;
mod overlay;
mod reader;
mod runs;
mod tabs;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ratatui::layout::Rect;

pub use crate::analysis::Filter;
pub use bookmark::Bookmark;
pub use colours::{Colours, Snippet};
pub use compare::stage_pairs;
pub use editable::Editable;
pub use editor::{Editor, Target};
pub use explorer::{Explorer, Slot};
pub use menu::{Choice, Item, Many, Menu, Role, Topic, rank};
pub use overlay::{Field, Line, Overlay, Page, Probed, View};
pub use reader::{Goal, Laid, Reader};
pub use runs::{Plan, Purpose, Run, RunId};
pub use tabs::{AblationTab, ListTab, ResultsTab, Tab};

use super::Launch;
use super::keymap::{Action, Keymap};
use super::message::Effect;
use super::theme::Theme;
use crate::method::{Library, Setup};
use crate::model::ServerReport;
use crate::run::Spending;
use crate::trial::{Job, Results, StageId, Summary, Trial, TrialId, Variant};
use crate::workspace::{OpenSet, TrialContext};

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
    Stage(StageId),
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
pub struct Stored {
    pub trials: Vec<Trial>,
    /// That of the trial on show.
    pub context: TrialContext,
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
    /// The prompt folder as it is on disk. The set-up's library differs once a visited variant has been adopted.
    pub on_disk: Library,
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
    pub stored: Stored,
    /// The trials that `stored` was asked for; emptied to ask again.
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

    pub saved_bookmark: Option<Bookmark>,
    pub effects: Vec<Effect>,
    pub redraw: Redraw,
    pub has_drawn: bool,
    pub colours: RefCell<Colours>,
    /// Filled by the last frame; the later entries lie on top.
    pub hits: RefCell<Vec<(Rect, Hit)>>,
}

impl App {
    pub fn new(launch: Launch, keymap: Keymap, theme: Theme, auto_theme: bool) -> Self {
        let Launch { setup, variants, samples, ablation, set, selection, bookmark, first_run, warnings } =
            launch;
        let left_here = bookmark.filter(|left| left.source.place == set.source.place);
        let left_at = left_here
            .as_ref()
            .and_then(|left| selection.iter().find(|&&index| set.questions[index].id == left.question));
        let position = left_at.or(selection.first()).copied().unwrap_or(0);
        let variant = Arc::new(setup.variant());
        let job = Job::new(variant.clone(), set.questions[position].clone());
        let mut app = Self {
            keymap,
            theme,
            auto_theme,
            light_background: false,
            on_disk: setup.library.clone(),
            setup,
            variant,
            variant_before: None,
            given: variants,
            samples,
            set,
            position,
            blank: Trial::new(job.clone()),
            job,
            stored: Stored::default(),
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
                left_here.as_ref().map_or(Tab::Explorer, |left| left.tab)
            },
            came_from: None,
            explorer: Explorer {
                focus: left_here.map_or(2, |left| left.focus.min(3)),
                ..Explorer::default()
            },
            list: ListTab::new(selection),
            ablation: AblationTab::new(ablation),
            grid_column: 0,
            grid_left: Cell::default(),
            report: ResultsTab::default(),
            overlays: Vec::new(),
            notice: (!warnings.is_empty()).then(|| Notice { text: warnings.join("; "), is_error: true }),
            saved_bookmark: None,
            effects: Vec::new(),
            redraw: Redraw::Now,
            has_drawn: false,
            colours: RefCell::default(),
            hits: RefCell::default(),
        };
        app.focus_a_pane_in_use();
        app
    }

    /// The freshest record of a trial.
    pub fn trial(&self, id: TrialId) -> Option<&Trial> {
        let stored = || self.recent.iter().chain(&self.stored.trials).find(|trial| trial.id == id);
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

    /// How the variant on show differs from its method's defaults, with what the store has added to its name.
    pub fn departures(&self) -> Vec<String> {
        let variant = &self.job.variant;
        let first =
            self.results.variants.iter().find(|named| named.variant.method.name == variant.method.name);
        let stored = self
            .variant_index()
            .and_then(|index| self.results.variants[index].name.strip_prefix(&variant.name()));
        let added = match stored {
            Some(rest) => rest.split('/').skip(1).map(Into::into).collect(),
            None => first.map(|first| variant.departures_from(&first.variant)).unwrap_or_default(),
        };
        [variant.departures(), added].concat()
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
