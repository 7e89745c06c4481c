//! How the trial on show is read: what each pane holds, which has the focus, and what is selected.

use crate::trial::{Mark, Quote, Span, StageId, StageName, Technique, TextPart};
use crate::tui::Session;
use crate::tui::session::highlights;
use crate::tui::widgets::StyledBytes;

/// The numbers of the panes. The first two are the question and the clarification.
pub const STORY: usize = 2;
pub const ANSWER: usize = 3;
pub const SIDEBAR: usize = 4;

/// What one of the four panes holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Question,
    Stage(StageId),
    Story(StageId),
    /// The calls of a chain that have no pane of their own, with the one that is picked.
    Strip(StageId),
    /// Every call of a method that makes many, to pick from.
    Outline,
    Picked,
    Answer,
}

#[derive(Default)]
pub struct Reading {
    pub focus: usize,
    /// The user has asked for the right answer before the model has given its own.
    pub shows_right_answer: bool,
    pub is_thinking_folded: bool,
    /// The one technique whose highlights are drawn.
    pub only: Option<Technique>,
    /// The selected one of [`highlights::all`].
    pub highlight: Option<usize>,
    pub picked: Option<StageId>,
    /// The analyst's quote, which is marked in its pane.
    pub quote: Option<Quote>,
}

/// A chain's calls other than the story and a single answer.
pub fn side_calls(session: &Session) -> Vec<StageId> {
    let variant = &session.shown.job.variant;
    let last = variant.method.last();
    let has_own_pane = |id: &StageId| {
        id.draw == 0 && (Some(id.name) == variant.story_stage() || id.name == last.name && last.is_single())
    };
    variant.method.calls().filter(|id| !has_own_pane(id)).collect()
}

impl Reading {
    pub fn slots(&self, session: &Session) -> [Option<Slot>; 4] {
        let (variant, side) = (&session.shown.job.variant, side_calls(session));
        let story = variant.story_stage().map(|name| match name {
            StageName::CONTROL => Slot::Stage(name.into()),
            _ => Slot::Story(name.into()),
        });
        let [second, third] = match side[..] {
            _ if !variant.method.is_chain() => [Some(Slot::Outline), Some(Slot::Picked)],
            [] => [None, story],
            [only] => [Some(Slot::Stage(only)), story],
            _ if story.is_none() => [Some(Slot::Outline), Some(Slot::Picked)],
            [first, ..] => [Some(Slot::Strip(self.picked_among(session, &side).unwrap_or(first))), story],
        };
        [Some(Slot::Question), second, third, Some(Slot::Answer)]
    }

    /// What a pane holds. `None` for the sidebar.
    pub fn slot(&self, session: &Session, pane: usize) -> Option<Slot> {
        *self.slots(session).get(pane)?
    }

    /// The panes in use, from left to right.
    pub fn panes(&self, session: &Session) -> Vec<usize> {
        let slots = self.slots(session);
        [SIDEBAR].into_iter().chain((0..slots.len()).filter(|&pane| slots[pane].is_some())).collect()
    }

    /// The user's pick, or else the first call that has not ended, or else the last stage before the answer.
    fn picked_among(&self, session: &Session, side: &[StageId]) -> Option<StageId> {
        if let Some(picked) = self.picked.filter(|picked| side.contains(picked)) {
            return Some(picked);
        }
        let trial = session.trial();
        let is_unfinished = |id: &&StageId| trial.stage(**id).is_none_or(|stage| !stage.is_finished());
        if let Some(&unfinished) = side.iter().find(is_unfinished) {
            return Some(unfinished);
        }
        let latest = side.iter().rfind(|id| id.name != trial.job.variant.method.last().name)?;
        side.iter().copied().find(|id| id.name == latest.name)
    }

    /// In the outline: the user's pick, or else a call that is streaming, or else the first that was kept.
    pub fn picked_call(&self, session: &Session) -> StageId {
        let trial = session.trial();
        let picked = self.picked.and_then(|id| trial.stage(id));
        let streaming = trial.stages.iter().find(|stage| stage.is_running());
        let kept =
            trial.stages.iter().find(|stage| matches!(stage.mark, Some(Mark::Candidate { kept: true, .. })));
        let first = trial.job.variant.method.stages[0].name.into();
        picked.or(streaming).or(kept).map_or(first, |stage| stage.id)
    }

    /// The highlights that are drawn, each with its index among all.
    pub fn highlights<'a>(&self, session: &'a Session) -> Vec<(usize, &'a Span)> {
        let all = highlights::all(session).into_iter().enumerate();
        all.filter(|(_, span)| self.only.as_ref().is_none_or(|only| span.technique == *only)).collect()
    }

    pub fn selected<'a>(&self, session: &'a Session) -> Option<&'a Span> {
        highlights::all(session).get(self.highlight?).copied()
    }

    /// The mark of the analyst's quote, if that is in this part of this call. Without a call, the question is meant.
    pub fn quote_in(&self, session: &Session, call: Option<StageId>, part: TextPart) -> Option<StyledBytes> {
        let quote = self.quote.as_ref().filter(|quote| quote.stage == call && quote.part == part)?;
        Some((quote.bytes.clone(), session.ui.theme.found.underlined()))
    }

    pub fn may_show_right_answer(&self, session: &Session) -> bool {
        self.shows_right_answer
            || session.trial().verdict.as_ref().is_some_and(|verdict| verdict.error.is_none())
    }
}
