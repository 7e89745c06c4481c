//! The failures of the variant on show by their causes, beside the user's tags and yes-or-no questions.

mod analyst;
mod draw;

use std::sync::Arc;

use ratatui::layout::Rect;

pub use draw::opinion_words;

use crate::analysis::causes::{Heading, TrialGroup, groups};
use crate::analysis::{Scope, Slice};
use crate::trial::{Job, Opinion, Results, StageId, Summary, TrialId, Variant};
use crate::tui::commands::{navigate, query};
use crate::tui::dialogs::models::{self, Role};
use crate::tui::editor::{self, Editor};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints, moved};
use crate::tui::session::Session;
use crate::tui::views::read::ReadView;
use crate::tui::widgets::{Canvas, Reader};

/// The numbers of the panes.
const GROUPS: usize = 0;
const TRIALS: usize = 1;
const TEXT: usize = 2;

#[derive(Default)]
pub struct CausesPage {
    /// The user is in the page, and not just passing it in the list. Only then does it put a trial on show.
    pub is_entered: bool,
    /// The results, the variant and the slice that the groups were made from.
    results: Arc<Results>,
    made_for: Option<(Arc<Variant>, Option<Slice>)>,
    /// The variant's trials that the page covers.
    trials: Vec<usize>,
    groups: Vec<TrialGroup>,
    /// The cursors in the groups, and in the selected group's trials.
    group: usize,
    row: usize,
    tops: [usize; 2],
    /// The trial that was on show when the page last settled.
    shown: Option<TrialId>,
    /// The trial and the group whose quote has been scrolled to.
    scrolled: Option<(TrialId, usize)>,
    focus: usize,
    readers: [Reader; 3],
}

/// The variant on show, on the questions that the filter keeps.
fn scope(session: &Session) -> Scope {
    Scope {
        variants: session.variant_index().into_iter().collect(),
        slice: session.slice(),
        ..Scope::default()
    }
}

impl CausesPage {
    fn members(&self) -> &[usize] {
        self.groups.get(self.group).map_or(&[], |group| &group.trials)
    }

    fn heading(&self) -> Option<&Heading> {
        Some(&self.groups.get(self.group)?.heading)
    }

    fn selected(&self) -> Option<&Summary> {
        Some(&self.results.trials[*self.members().get(self.row)?])
    }

    /// What the analyst says of the selected trial, under the selected heading.
    fn opinion(&self) -> Option<&Opinion> {
        self.selected()?.opinion(self.heading()?.ask())
    }

    fn regroup(&mut self, session: &Session) {
        let heading = self.heading().cloned();
        self.results = session.selection.results.clone();
        self.trials.clear();
        if session.variant_index().is_some() {
            self.trials = scope(session).counted(&self.results);
            self.trials.retain(|&index| !session.selection.is_held_out(self.results.trials[index].question));
        }
        self.groups = groups(&self.results, &self.trials);
        self.group = match self.groups.iter().position(|group| Some(&group.heading) == heading.as_ref()) {
            Some(kept) => kept,
            None if heading == Some(Heading::Unexplained) => 0,
            None => moved(self.group, 0, self.groups.len()),
        };
    }

    /// Where the trial on show stands in a group.
    fn row_in(&self, session: &Session, group: usize) -> Option<usize> {
        self.groups
            .get(group)?
            .trials
            .iter()
            .position(|&index| self.results.trials[index].id == session.shown.id())
    }

    fn select_trial(&mut self, session: &mut Session, row: usize) {
        self.row = moved(row, 0, self.members().len());
        if self.is_entered
            && let Some(trial) = self.selected()
        {
            navigate::show(session, self.results.job(trial));
        }
        self.shown = Some(session.shown.id());
    }

    /// Opens the prompt of the stage that the selected cause is mostly in. Edits are proposed from that cause.
    fn edit_prompt(&self, session: &mut Session) {
        let usual = self.groups.get(self.group).and_then(|group| group.usual_stage(&self.results));
        editor::edit_prompt_of(session, usual.map_or(session.solution_call(), |stage| stage.name.into()));
        if let Some(Heading::Cause(cause)) = self.heading().cloned() {
            session.screens.with(|editor: &mut Editor, session| editor.propose_from(session, cause));
        }
    }
}

impl Screen for CausesPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(self, session, canvas, area);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        let mut hints = hints![Down, NextPane, Run "open"];
        match self.heading() {
            Some(Heading::Cause(_)) => {
                hints.extend(hints![Edit "mend the prompt", CorrectCause "correct", Ask "ask"])
            }
            _ => hints.extend(hints![Explain "explain them", Ask "ask", Model "analyst"]),
        }
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        let question = self.heading().and_then(Heading::ask);
        match action {
            Action::Explain => analyst::explain(session, question.map(Into::into)),
            Action::Ask => analyst::ask(session, question.unwrap_or("")),
            Action::CorrectCause => analyst::correct(session),
            Action::EditCauses => analyst::edit(session),
            Action::Model => models::open(session, Role::Analyst),
            Action::Edit => self.edit_prompt(session),
            Action::Filter if let Some(heading) = self.heading() => {
                query::add_filter(session, &heading.filter())
            }
            Action::Next | Action::Previous => {
                self.select_trial(session, self.row.saturating_add_signed(action.direction()))
            }
            Action::Run if self.members().is_empty() => {}
            Action::Run => {
                navigate::open_trial(session, session.shown.job.clone());
                if let Some(quote) = self.opinion().and_then(|opinion| opinion.quote.clone()) {
                    session.screens.with(|view: &mut ReadView, session| view.show_quote(session, quote));
                }
            }
            _ => return false,
        }
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let wanted = Some((session.shown.job.variant.clone(), session.slice()));
        if !Arc::ptr_eq(&self.results, &session.selection.results) || self.made_for != wanted {
            self.made_for = wanted;
            self.regroup(session);
        }
        // The page opens at the trial on show, and follows the keys that go to another.
        if self.shown != Some(session.shown.id()) && self.row_in(session, self.group).is_none() {
            self.group = (0..self.groups.len())
                .find(|&group| self.row_in(session, group).is_some())
                .unwrap_or(self.group);
        }
        self.select_trial(session, self.row_in(session, self.group).unwrap_or(self.row));
        Vec::from_iter(self.selected().map(|trial| self.results.job(trial)))
    }

    /// The call in which the analyst puts the selected trial's mistake.
    fn call(&self, _: &Session) -> Option<StageId> {
        Some(self.opinion()?.stage()?.into())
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
        [(self.group, self.groups.len()), (self.row, self.members().len())].get(self.focus).copied()
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        self.is_entered = true;
        if self.focus == TRIALS {
            self.select_trial(session, row);
        } else if row != self.group {
            self.group = row;
            self.select_trial(session, 0);
        }
    }
}
