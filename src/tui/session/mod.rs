//! What the screens share, in a few parts that each have a file. Whatever changes several parts is in `commands`.

pub mod highlights;
mod requests;
mod runs;
mod selection;
mod setup;
mod shown;
mod ui;

pub use requests::{ScreenRequests, Tasks};
pub use runs::{Plan, Purpose, Run, RunId, Runs};
pub use selection::Selection;
pub use setup::SetupState;
pub use shown::{ShownTrial, Stored};
pub use ui::{Notice, Origin, Redraw, Ui, View};

use ratatui::prelude::{Line, Span};

use super::Launch;
use super::keymap::Action;
use super::widgets::outcome;
use crate::analysis::Slice;
use crate::method::Setup;
use crate::trial::{IMPORTED, Job, StageId, Summary, Trial, TrialId, Variant};

pub struct Session {
    pub selection: Selection,
    pub shown: ShownTrial,
    pub setup: SetupState,
    pub runs: Runs,
    pub ui: Ui,
    pub tasks: Tasks,
    pub screens: ScreenRequests,
}

impl Session {
    pub fn new(launch: Launch, ui: Ui) -> Self {
        let setup = SetupState::new(launch.setup, launch.variants, launch.samples, launch.first_run);
        let selection = Selection::new(launch.set, launch.selection, launch.pick);
        let left_at = launch.bookmark.and_then(|bookmark| bookmark.position_in(&selection.set));
        let left_at = left_at.filter(|position| selection.given.contains(position));
        let position = left_at.or(selection.given.first().copied()).unwrap_or(0);
        let job = match &selection.set.read_only {
            Some(recording) => recording.jobs[0].clone(),
            None => Job::new(setup.variant.clone(), selection.set.questions[position].clone()),
        };
        let mut session = Self {
            shown: ShownTrial::new(job, &selection.set),
            selection,
            setup,
            runs: Runs::new(launch.ahead),
            ui,
            tasks: Tasks::default(),
            screens: ScreenRequests::default(),
        };
        if launch.ablation.is_some() {
            session.ui.view = View::Results;
        }
        if !launch.warnings.is_empty() {
            session.fail(launch.warnings.join("; "));
        }
        session
    }

    /// Whether the open set is the recording, which can be read but not run or annotated.
    pub fn is_recorded(&self) -> bool {
        self.selection.set.is_read_only()
    }

    /// The trial on show, as far as it has got.
    pub fn trial(&self) -> &Trial {
        self.find_trial(self.shown.id()).unwrap_or(self.shown.blank())
    }

    /// The freshest record of a trial that is running or has been looked up.
    pub fn find_trial(&self, id: TrialId) -> Option<&Trial> {
        // A run in the background can have a trial with the id of a recorded one.
        let live = if self.is_recorded() { None } else { self.runs.live(id) };
        live.or_else(|| self.shown.find(id))
    }

    pub fn is_running(&self) -> bool {
        !self.is_recorded() && self.runs.live(self.shown.id()).is_some()
    }

    /// Whether the trial on show runs by itself, rather than as one of many.
    pub fn can_cancel(&self) -> bool {
        self.runs.all.iter().any(|run| run.purpose.is_single() && run.live.contains_key(&self.shown.id()))
    }

    /// The call that editing and sampling act on where none is in focus: the story's, or else the answer's.
    pub fn main_call(&self) -> StageId {
        self.shown.job.variant.method.narrative.map_or(self.trial().solution_call(), Into::into)
    }

    /// Where the variant on show stands in the results.
    pub fn variant_index(&self) -> Option<usize> {
        self.selection.index_of(&self.shown.job.variant)
    }

    /// The stored trials of the variant on show, on one question.
    pub fn summaries(&self, question: usize) -> &[Summary] {
        self.variant_index().map_or(&[], |variant| self.selection.results.cell(variant, question))
    }

    /// The summary of the trial on show, if the results have it.
    pub fn summary(&self) -> Option<&Summary> {
        self.summaries(self.shown.position).iter().find(|trial| trial.id == self.shown.id())
    }

    /// The answer of the trial on show with its grade, as the user has corrected it.
    pub fn verdict_line(&self) -> Line<'static> {
        outcome::verdict(&self.ui.theme, self.trial(), Some(&self.shown.stored.context.note))
    }

    /// The sign for a variant's `trials` on a question. A held-out question's outcome is not given away.
    pub fn outcome_sign(&self, variant: &Variant, question: usize, trials: &[Summary]) -> Span<'static> {
        if self.selection.is_held_out(question) {
            return Span::styled("h", self.ui.theme.dim);
        }
        let is_running = self.runs.is_running(variant, &self.selection.set.questions[question].id);
        outcome::cell(&self.ui.theme, trials, is_running)
    }

    /// The questions that the results keep to, if the user has filtered them.
    pub fn slice(&self) -> Option<Slice> {
        self.selection.slice(&self.shown.job.variant)
    }

    /// The set-up of the trial on show, from which any change starts.
    pub fn shown_setup(&self) -> Setup {
        let variant = &self.shown.job.variant;
        if self.is_recorded() {
            return self.setup.with_method_of(variant);
        }
        // Another tool's results have no set-up to go on from.
        if *variant == self.setup.variant || self.setup.outdated.is_some() || variant.method.name == IMPORTED
        {
            return self.setup.own.clone();
        }
        self.setup.own.adopting(variant)
    }

    /// The set-up whose judge highlights the trial on show.
    pub fn judging_setup(&self) -> &Setup {
        match &self.selection.set.read_only {
            Some(recording) => &recording.setup,
            None => &self.setup.own,
        }
    }

    pub fn key(&self, action: Action) -> String {
        self.ui.keymap.key(action)
    }

    /// Shows a notice until the next key. An empty text takes the notice away.
    pub fn say(&mut self, text: impl Into<String>) {
        self.ui.notice = Notice::new(text.into(), false);
    }

    pub fn fail(&mut self, text: impl Into<String>) {
        self.ui.notice = Notice::new(text.into(), true);
    }
}
