//! What the screens share: the set, the selection, the variant, the trial on show and the runs.

mod ahead;
mod bookmark;
mod copying;
mod editable;
mod intervening;
mod labelling;
mod moving;
mod proposing;
mod read_only;
mod reading;
mod requests;
mod running;
mod runs;
mod selection;
mod stored;
mod tracing;
mod tweaking;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

pub use bookmark::Bookmark;
pub use editable::Editable;
pub use reading::{Reading, Slot};
pub use runs::{Plan, Purpose, Run, RunId};
pub use selection::Selection;
pub use stored::Stored;

use super::Launch;
use super::keymap::{Action, Keymap};
use super::message::{Effect, Lane};
use super::screens::Tab;
use super::theme::{Depth, Theme};
use crate::method::{Library, Setup};
use crate::model::ServerReport;
use crate::trial::{Digest, Job, NamedVariant, Results, Review, StageId, Summary, Trial, TrialId, Variant};
use crate::workspace::probe::improve::Race;
use crate::workspace::{OpenSet, Spending};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Redraw {
    No,
    Soon,
    Now,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// It says that something is still to be run, and goes once nothing is.
    asks_for_run: bool,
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

pub struct Session {
    pub keymap: Keymap,
    pub theme: Theme,
    /// The theme follows the terminal's background.
    pub auto_theme: bool,
    light_background: bool,
    depth: Depth,

    pub setup: Setup,
    /// The prompt folder as it is on disk. The set-up's library differs once a visited variant has been adopted.
    pub on_disk: Library,
    pub variant: Arc<Variant>,
    /// The last other variant whose result was on show.
    pub variant_before: Option<Arc<Variant>>,
    /// A variant whose file has changed. It stays on show while its trial runs.
    outdated: Option<Arc<Variant>>,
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
    /// The numbers of the latest look-up, and of the latest that was answered.
    look_ups_asked: u64,
    look_ups_answered: u64,
    /// Since when a trial that is to be shown has been awaited.
    pub looking_up: Option<Instant>,
    /// Since when the editor has awaited its draft.
    pub loading_draft: Option<Instant>,
    /// The trials that `stored` was asked for; emptied to ask again.
    asked: Vec<TrialId>,
    /// How its last run ended, with what the store does not keep: a cancelled text, a judge's error.
    recent: Option<Trial>,
    pub pinned: Option<Job>,
    pub results: Arc<Results>,
    pub selection: Selection,
    pub reading: Reading,
    /// The labels that were edited here, by narrative. The store may not have them yet.
    reviews: HashMap<Digest, Review>,

    pub runs: Vec<Run>,
    runs_started: RunId,
    tracing: Option<tracing::Tracing>,
    /// The latest one that was shown.
    pub race: Option<Race>,
    counting: Option<proposing::Counting>,
    pub ahead: ahead::Ahead,
    pub paused: bool,
    pub spending: Spending,
    pub servers: Servers,

    pub tab: Tab,
    /// Where Esc returns to from a trial that was opened there.
    pub came_from: Option<Tab>,
    /// Some screen lies over the tab.
    pub is_covered: bool,
    /// The call that the screen on top is about.
    pub page_call: Option<StageId>,
    pub notice: Option<Notice>,

    saved_bookmark: Option<Bookmark>,
    pub effects: Vec<Effect>,
    pub requests: Vec<requests::Request>,
    pub redraw: Redraw,
    /// What the screen needs may have changed.
    pub is_unsettled: bool,
}

impl Session {
    pub fn new(launch: Launch, keymap: Keymap, theme: Theme, depth: Depth) -> Self {
        let Launch {
            setup,
            variants,
            samples,
            ablation,
            set,
            selection,
            pick,
            bookmark,
            first_run,
            ahead,
            warnings,
        } = launch;
        let left_here = bookmark.filter(|left| left.source.place == set.source.place);
        let left_at = left_here
            .as_ref()
            .and_then(|left| selection.iter().find(|&&index| set.questions[index].id == left.question));
        let position = left_at.or(selection.first()).copied().unwrap_or(0);
        let left_question = left_here.as_ref().map(|left| left.question.clone());
        let variant = Arc::new(setup.variant());
        let job = Job::new(variant.clone(), set.questions[position].clone());
        let mut session = Self {
            keymap,
            theme,
            auto_theme: false,
            depth,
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
            look_ups_asked: 0,
            look_ups_answered: 0,
            looking_up: None,
            loading_draft: None,
            counting: None,
            tracing: None,
            race: None,
            asked: Vec::new(),
            recent: None,
            pinned: None,
            results: Arc::default(),
            runs: Vec::new(),
            runs_started: 0,
            ahead: ahead::Ahead::new(ahead),
            outdated: None,
            paused: false,
            spending: Spending::default(),
            servers: Servers { first_run, ..Servers::default() },
            tab: if ablation.is_some() {
                Tab::Ablation
            } else {
                left_here.as_ref().map_or(Tab::Explorer, |left| left.tab)
            },
            came_from: None,
            reading: Reading { focus: left_here.map_or(2, |left| left.focus.min(3)), ..Reading::default() },
            reviews: HashMap::new(),
            selection: Selection::new(selection, pick),
            is_covered: false,
            page_call: None,
            notice: (!warnings.is_empty()).then(|| Notice {
                text: warnings.join("; "),
                is_error: true,
                asks_for_run: false,
            }),
            saved_bookmark: None,
            effects: Vec::new(),
            redraw: Redraw::Now,
            requests: Vec::new(),
            is_unsettled: false,
        };
        session.enter_bundle(left_question.as_deref());
        session.focus_a_pane_in_use();
        session
    }

    /// The freshest record of a trial.
    pub fn trial(&self, id: TrialId) -> Option<&Trial> {
        if self.set.is_read_only() {
            return self.stored.trials.iter().find(|trial| trial.id == id);
        }
        let stored = || self.recent.iter().chain(&self.stored.trials).find(|trial| trial.id == id);
        self.live(id).or_else(stored)
    }

    pub fn live(&self, id: TrialId) -> Option<&Trial> {
        // A run in the background can have a trial with the id of one in a read-only bundle.
        if self.set.is_read_only() {
            return None;
        }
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
        self.runs.iter().any(|run| run.purpose.is_single() && run.live.contains_key(&self.blank.id))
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
        let added: Vec<String> = match stored {
            Some(rest) => rest.split('/').skip(1).map(Into::into).collect(),
            None => first.map(|first| variant.departures_from(&first.variant)).unwrap_or_default(),
        };
        variant.departures().iter().chain(&added).map(|part| self.results.reworded(part)).collect()
    }

    fn named(&self, variant: &Variant) -> Option<&NamedVariant> {
        self.results.variants.iter().find(|named| *named.variant == *variant)
    }

    /// The name that the user gave it.
    pub fn alias_of(&self, variant: &Variant) -> Option<String> {
        self.named(variant)?.alias.clone()
    }

    pub fn label_of(&self, variant: &Variant) -> String {
        self.named(variant)
            .map_or_else(|| self.results.reworded(&variant.name()), |named| named.label.clone())
    }

    /// The stored trials of the variant on show, on one question.
    pub fn summaries(&self, question: usize) -> &[Summary] {
        self.variant_index().map_or(&[], |variant| self.results.cell(variant, question))
    }

    /// That of the trial on show, if the results have it.
    pub fn summary(&self) -> Option<&Summary> {
        self.summaries(self.position).iter().find(|trial| trial.id == self.blank.id)
    }

    pub fn background_run(&self) -> Option<&Run> {
        self.runs.iter().find(|run| run.purpose == Purpose::Many)
    }

    pub fn key(&self, action: Action) -> String {
        self.keymap.key(action)
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_error: false, asks_for_run: false })
            .filter(|notice| !notice.text.is_empty());
    }

    pub fn fail(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_error: true, asks_for_run: false });
    }

    pub fn take_background(&mut self, light: bool) {
        self.light_background = light;
        if self.auto_theme {
            self.load_theme(None);
        }
    }

    /// `None` follows the terminal's background.
    pub fn load_theme(&mut self, name: Option<String>) {
        let (depth, name) =
            (self.depth, name.unwrap_or(Theme::default_name(self.depth, self.light_background).into()));
        self.ask(
            Lane::Now,
            move |workspace| Theme::load(&name, &workspace.home.themes(), depth),
            |session, theme| session.theme = theme,
        );
    }
}
