//! The failures of the variant on show by their causes, beside the user's tags and hunches.

mod asking;
mod draw;

use std::sync::Arc;

use ratatui::layout::{Position, Rect};

pub use draw::opinion_words;

use super::improve::{self, Opening};
use super::{models, questions, trial};
use crate::analysis::causes::{Heading, TrialGroup, groups};
use crate::analysis::{self, Slice};
use crate::trial::{Job, Opinion, Results, StageId, TrialId, Variant, is_held_out};
use crate::tui::keymap::{Action, Scope};
use crate::tui::screen::{Hint, Hit, Screen, hints, moved};
use crate::tui::session::{Editable, Session};
use crate::tui::widgets::{Canvas, Reader};

/// Its panes.
const GROUPS: usize = 0;
const TRIALS: usize = 1;
const TEXT: usize = 2;

#[derive(Default)]
pub struct CausesPage {
    /// What the groups were made from. They index its results.
    results: Arc<Results>,
    made_for: Option<(Arc<Variant>, Option<Slice>)>,
    /// The variant's trials that it covers.
    trials: Vec<usize>,
    groups: Vec<TrialGroup>,
    /// The cursors in the groups, and in that group's trials.
    group: usize,
    row: usize,
    tops: [usize; 2],
    /// The trial that it last put on show.
    shown: Option<TrialId>,
    /// The call in which the analyst puts that trial's mistake.
    call: Option<StageId>,
    /// The trial and the group whose quote has been scrolled to.
    scrolled: Option<(TrialId, usize)>,
    focus: usize,
    /// Where the right column starts.
    split: u16,
    readers: [Reader; 3],
}

impl CausesPage {
    fn members(&self) -> &[usize] {
        self.groups.get(self.group).map_or(&[], |group| &group.trials)
    }

    fn heading(&self) -> Option<&Heading> {
        Some(&self.groups.get(self.group)?.heading)
    }

    /// What the analyst says of the selected trial, under the selected heading.
    fn opinion(&self) -> Option<&Opinion> {
        self.results.trials[*self.members().get(self.row)?].opinion(self.heading()?.ask())
    }

    fn regroup(&mut self, session: &Session) {
        let (results, scope) = (session.results.clone(), scope(session));
        let is_open = |&index: &usize| {
            !is_held_out(&results.questions[results.trials[index].question], results.held_out)
        };
        let heading = self.heading().cloned();
        self.trials = match session.variant_index() {
            Some(_) => scope.counted(&results).into_iter().filter(is_open).collect(),
            None => Vec::new(),
        };
        self.groups = groups(&results, &self.trials);
        let kept = self.groups.iter().position(|group| Some(&group.heading) == heading.as_ref());
        self.group = kept.unwrap_or(if heading == Some(Heading::Unexplained) {
            0
        } else {
            moved(self.group, 0, self.groups.len())
        });
        self.results = results;
    }

    /// Where the trial on show stands in a group.
    fn row_in(&self, session: &Session, group: usize) -> Option<usize> {
        self.groups
            .get(group)?
            .trials
            .iter()
            .position(|&index| self.results.trials[index].id == session.blank.id)
    }

    fn show(&mut self, session: &mut Session, row: usize) {
        self.row = moved(row, 0, self.members().len());
        if let Some(&index) = self.members().get(self.row) {
            session.show(self.results.job(&self.results.trials[index]));
        }
        self.shown = Some(session.blank.id);
        self.call = self.opinion().and_then(Opinion::stage).map(Into::into);
    }

    fn improve(&self, session: &mut Session) {
        let method = session.job.variant.method.clone();
        let stage = self.groups.get(self.group).and_then(|group| group.usual_stage(&self.results));
        let stage =
            stage.and_then(|usual| method.stage(method.source_of(usual.name))).unwrap_or(method.last());
        let cause = if let Some(Heading::Cause(name)) = self.heading() { Some(name.clone()) } else { None };
        improve::open(session, Editable::prompt(&method, stage), Opening { cause, ..Opening::default() });
    }
}

/// The variant on show, on the questions that the filter keeps.
fn scope(session: &Session) -> analysis::Scope {
    analysis::Scope {
        variants: session.variant_index().into_iter().collect(),
        slice: session.slice(),
        ..Default::default()
    }
}

impl Screen for CausesPage {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        draw::draw(canvas, self, area);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        match self.heading() {
            Some(Heading::Cause(_)) => {
                hints![Back, Run "open", CorrectCause, Improve, Ask, Explain, Filter, NextPane, EditCauses, Model "analyst", Help]
            }
            _ => {
                hints![Back, Explain, Ask, Run "open", NextPane, CorrectCause, EditCauses, Model "analyst", Filter, Help]
            }
        }
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match (action, self.heading()) {
            (Action::Explain, heading) => {
                asking::explain(session, heading.and_then(Heading::ask).map(Into::into))
            }
            (Action::Ask, heading) => asking::ask(session, heading.and_then(Heading::ask).unwrap_or("")),
            (Action::CorrectCause, _) => asking::correct(session),
            (Action::EditCauses, _) => asking::edit(session),
            (Action::Model, _) => models::open_analysts(session),
            (Action::Improve, _) => self.improve(session),
            (Action::Filter, Some(heading)) => questions::add_filter(session, &heading.filter()),
            (Action::Next | Action::Previous, _) => {
                self.show(session, self.row.saturating_add_signed(action.direction()))
            }
            (Action::Run, _) if self.members().is_empty() => {}
            (Action::Run, _) => {
                session.visit(session.job.clone());
                self.opinion()
                    .and_then(|opinion| opinion.quote.clone())
                    .into_iter()
                    .for_each(|quote| trial::show_quote(session, quote));
                session.say(format!("{} goes back to the causes.", session.key(Action::Causes)));
            }
            _ => return false,
        }
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let wanted = Some((session.job.variant.clone(), session.slice()));
        if !Arc::ptr_eq(&self.results, &session.results) || self.made_for != wanted {
            self.made_for = wanted;
            self.regroup(session);
        }
        // It opens at the trial on show, and follows the keys that go to another.
        if self.shown != Some(session.blank.id) && self.row_in(session, self.group).is_none() {
            self.group = (0..self.groups.len())
                .find(|&group| self.row_in(session, group).is_some())
                .unwrap_or(self.group);
        }
        self.show(session, self.row_in(session, self.group).unwrap_or(self.row));
        Vec::new()
    }

    fn scope(&self) -> Scope {
        Scope::Causes
    }

    fn call(&self) -> Option<StageId> {
        self.call
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn reader(&mut self, _: &Session) -> Option<&mut Reader> {
        Some(&mut self.readers[TEXT])
    }

    fn focus(&self, _: &Session) -> usize {
        self.focus
    }

    fn set_focus(&mut self, _: &mut Session, pane: usize) {
        self.focus = pane;
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        [(self.group, self.groups.len()), (self.row, self.members().len())].get(self.focus).copied()
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        if self.focus == TRIALS {
            self.show(session, row);
        } else if row != self.group {
            self.group = row;
            self.show(session, 0);
        }
    }

    fn click(&mut self, session: &mut Session, hit: Hit, at: Position) {
        match hit {
            Hit::Row(row) => {
                let pane = if at.x < self.split { GROUPS } else { TRIALS };
                let was_focused = std::mem::replace(&mut self.focus, pane) == pane;
                self.click_row(session, row, was_focused);
            }
            _ => self.focus = TEXT,
        }
    }
}
