//! Read: what did the model do? The questions in a sidebar, and one trial in four panes.

mod answer;
pub mod compare;
pub mod judgement;
pub mod labels;
mod layout;
mod outline;
pub mod question;
mod reading;
pub mod sent;
mod sidebar;
pub mod sides;
mod stage;
pub mod story;
pub mod text_page;

use ratatui::prelude::{Constraint, Layout, Line, Position, Rect};

use crate::text;
use crate::trial::{Job, Quote, StageId, StageName, Summary};
use crate::tui::commands::{copy, navigate, query, run};
use crate::tui::screen::{Hint, Screen, cycled, cycled_from, hints};
use crate::tui::session::{Purpose, Run, View, highlights};
use crate::tui::widgets::{Canvas, Frame, Goal, Hit, Reader, plain};
use crate::tui::{Action, Session};
use reading::{ANSWER, Reading, SIDEBAR, STORY, Slot};

#[derive(Default)]
pub struct ReadView {
    reading: Reading,
    /// The job that `reading` is about.
    job: Option<Job>,
    readers: [Reader; 4],
    sidebar: sidebar::Sidebar,
}

impl ReadView {
    pub fn new() -> Self {
        Self { reading: Reading { focus: STORY, ..Reading::default() }, ..Self::default() }
    }

    /// Gives the focus to the pane that shows `stage`, if one does.
    pub fn focus_stage(&mut self, session: &Session, stage: StageName) {
        let pane = self.pane_with(session, |call| call.is_some_and(|call| call.name == stage));
        self.reading.focus = pane.unwrap_or(self.reading.focus);
    }

    /// The last pane whose call `fits`, so a call's text wins over the outline. The question's pane has no call.
    fn pane_with(&self, session: &Session, fits: impl Fn(Option<StageId>) -> bool) -> Option<usize> {
        let slots = self.reading.slots(session);
        slots.iter().rposition(|slot| slot.is_some_and(|slot| fits(self.call_in(session, slot))))
    }

    fn call_in(&self, session: &Session, slot: Slot) -> Option<StageId> {
        match slot {
            Slot::Question => None,
            Slot::Stage(id) | Slot::Story(id) | Slot::Strip(id) => Some(id),
            Slot::Outline | Slot::Picked => Some(self.reading.picked_call(session)),
            Slot::Answer => Some(session.trial().solution_call()),
        }
    }

    /// Forgets what was selected in another trial.
    fn follow_trial(&mut self, session: &Session) {
        let (job, reading) = (&session.shown.job, &mut self.reading);
        if let Some(old) = self.job.replace(job.clone()).filter(|old| old != job) {
            reading.shows_right_answer &= old.question == job.question;
            // A chain has the same stages on every question, so the one that is being read stays.
            if old.variant.method != job.variant.method || !job.variant.method.is_chain() {
                reading.picked = None;
            }
            reading.highlight = None;
            reading.quote = None;
        }
        if !reading.panes(session).contains(&reading.focus) {
            reading.focus = ANSWER;
        }
    }

    fn title(&self, session: &Session, pane: usize) -> String {
        let method = &session.shown.job.variant.method;
        match self.reading.slot(session, pane) {
            None => "Questions".into(),
            Some(Slot::Question) => "Question".into(),
            Some(Slot::Stage(id) | Slot::Story(id) | Slot::Strip(id)) => method.call_title(id),
            Some(Slot::Outline) => "Stages".into(),
            Some(Slot::Picked) => method.call_label(self.reading.picked_call(session)),
            Some(Slot::Answer) => "Answer".into(),
        }
    }

    fn draw_pane(&mut self, session: &Session, canvas: &mut Canvas<'_>, pane: usize, area: Rect) {
        let (frame, reading) =
            (Frame::titled(self.title(session, pane), pane == self.reading.focus), &self.reading);
        canvas.hit(area, Hit::Pane(pane));
        let Some(slot) = reading.slot(session, pane) else {
            return self.sidebar.draw(session, canvas, frame, area);
        };
        let reader = &mut self.readers[pane];
        reader.rests_at_start = slot != Slot::Answer;
        let pane = stage::Pane { session, reading, canvas, reader, frame, area };
        match slot {
            Slot::Question => question::draw(pane),
            Slot::Story(id) => story::draw(pane, id),
            Slot::Stage(id) => stage::draw(pane, id),
            Slot::Strip(id) => outline::draw_strip(pane, id),
            Slot::Outline => outline::draw(pane),
            Slot::Picked => stage::draw(pane, reading.picked_call(session)),
            Slot::Answer => answer::draw(pane),
        }
    }

    /// Draws the focused pane under a strip that names the others, with the answer's outcome.
    fn draw_one_pane(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let panes = self.reading.panes(session);
        let mut names =
            Vec::from_iter(panes.iter().map(|&pane| Line::from(plain(self.title(session, pane)))));
        let verdict = session.verdict_line();
        if let Some(answer) = names.last_mut().filter(|name| name.width() > 0 && verdict.width() > 0) {
            answer.push_span(" ");
            answer.extend(verdict);
        }
        let selected = panes.iter().position(|&pane| pane == self.reading.focus).unwrap_or(0);
        let rest = canvas.strip(area, names, selected, |index| Hit::Pane(panes[index]));
        self.draw_pane(session, canvas, self.reading.focus, rest);
    }

    /// Shows another stage in the second pane, from its start.
    fn pick_side_call(&mut self, session: &Session, index: usize) {
        self.reading.picked = reading::side_calls(session).get(index).copied();
        self.readers[1] = Reader::default();
    }

    fn step_highlight(&mut self, session: &mut Session, by: isize) {
        let drawn = self.reading.highlights(session);
        let at = drawn.iter().position(|(index, _)| Some(*index) == self.reading.highlight);
        let Some((index, span)) = drawn.get(cycled_from(at, by, drawn.len())) else {
            return session.say("There is no highlight here.");
        };
        self.readers[STORY].goal = Some(Goal::Bytes(span.highlight()));
        self.reading.highlight = Some(*index);
        self.reading.focus = STORY;
    }

    /// Selects the highlight under a click. Clicks on overlapping ones take each in turn.
    fn select_highlight_at(&mut self, session: &Session, at: Position) {
        let Some(bytes) = self.readers[STORY].bytes_at(at) else { return };
        let mut under = self.reading.highlights(session);
        under.retain(|(_, span)| !span.whole_story && text::overlap(&span.sentences, &bytes));
        let later = under.iter().find(|(index, _)| Some(*index) > self.reading.highlight);
        self.reading.highlight = later.or(under.first()).map(|(index, _)| *index);
    }

    fn show_next_technique_alone(&mut self, session: &mut Session) {
        let Some(counts) = highlights::counts(session) else {
            return session.say("There is no highlight here.");
        };
        let shown = self.reading.only.take();
        let shown = shown.as_ref().map(|technique| technique.rank());
        let next = counts.iter().find(|(technique, count)| *count > 0 && Some(technique.rank()) > shown);
        self.reading.only = next.map(|(technique, _)| technique.clone());
        self.reading.highlight = None;
        match &self.reading.only {
            Some(only) => session.say(format!("Showing {} alone.", only.words())),
            None => session.say("Showing every technique."),
        }
    }

    /// Focuses the pane that has the analyst's quote, and marks the quote there.
    pub fn show_quote(&mut self, session: &Session, quote: Quote) {
        self.follow_trial(session);
        self.reading.picked = quote.stage.or(self.reading.picked);
        if let Some(pane) = self.pane_with(session, |call| call == quote.stage) {
            // The thinking stands above the reply.
            let in_reply = Goal::Bytes(quote.bytes.clone());
            self.readers[pane].goal =
                Some(if quote.part.is_reply() { in_reply } else { Goal::Blocks(0..=0) });
            self.reading.is_thinking_folded &= quote.part.is_reply();
            self.reading.focus = pane;
        }
        self.reading.quote = Some(quote);
    }
}

impl Screen for ReadView {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        if session.ui.shows_one_pane(area.width) || area.height < 10 {
            return self.draw_one_pane(session, canvas, area);
        }
        let width = sidebar::width(session, area.width, self.reading.focus == SIDEBAR);
        let [side, rest] = Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(area);
        let areas = layout::areas(session, &self.reading, &mut self.readers[0], rest);
        for pane in self.reading.panes(session) {
            self.draw_pane(session, canvas, pane, areas.get(pane).copied().unwrap_or(side));
        }
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let mut hints = match &session.ui.origin {
            _ if session.can_cancel() => hints![Back "cancel"],
            _ if self.reading.focus == SIDEBAR => hints![Run "read it"],
            Some(origin) if origin.view == View::Results => hints![Back "back to results"],
            _ if session.shown.job.intervention.is_some() => hints![Back "original", Samples],
            _ if session.is_recorded() => hints![Run "run live"],
            _ if session.summary().is_some_and(Summary::is_sure_failure) => Vec::new(),
            _ => hints![Run],
        };
        hints.extend(hints![Next, NextFailure, Why, Edit, Techniques, Model, Results, NextPane]);
        match self.reading.slot(session, self.reading.focus) {
            None => hints.extend(hints![Down, Search "filter"]),
            Some(Slot::Strip(_)) => hints.extend(hints![Left "stage"]),
            Some(Slot::Story(_)) if !highlights::all(session).is_empty() => {
                hints.extend(hints![Left "highlight"])
            }
            Some(_) => hints.extend(hints![Down "scroll"]),
        }
        if self.reading.highlight.is_some() {
            hints.extend(hints![Label "correct"]);
        }
        hints.extend(hints![Compare, Quit]);
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        let by = action.direction();
        match (action, self.reading.slot(session, self.reading.focus)) {
            (Action::NextPane | Action::PreviousPane, _) => {
                let panes = self.reading.panes(session);
                let at = panes.iter().position(|&pane| pane == self.reading.focus);
                self.reading.focus = panes[cycled_from(at, by, panes.len())];
            }
            (Action::Left | Action::Right, Some(Slot::Strip(picked))) => {
                let calls = reading::side_calls(session);
                let at = calls.iter().position(|&id| id == picked).unwrap_or(0);
                self.pick_side_call(session, cycled(at, by, calls.len()));
            }
            (Action::Left | Action::Right, Some(_)) => self.step_highlight(session, by),
            (Action::Run | Action::Right, None) => self.reading.focus = STORY,
            (Action::Search, None) => query::ask(session),
            (Action::Copy, Some(Slot::Question)) => copy::question(session),
            (Action::Label, _) if !session.is_recorded() => {
                labels::open(session, self.reading.selected(session).cloned())
            }
            (Action::OneTechnique, _) => self.show_next_technique_alone(session),
            (Action::RightAnswer, _) => self.reading.shows_right_answer = !self.reading.shows_right_answer,
            (Action::Fold, _) => self.reading.is_thinking_folded = !self.reading.is_thinking_folded,
            _ => return false,
        }
        true
    }

    /// Undoes the latest thing that is still in force.
    fn back(&mut self, session: &mut Session) -> bool {
        let shown = session.shown.id();
        let runs_shown_trial = |run: &Run| {
            // A run that has just started has not yet told of its trial.
            let is_starting = run.purpose == Purpose::Trial && run.live.is_empty() && run.done == 0;
            is_starting || run.purpose.is_single() && run.live.contains_key(&shown)
        };
        if run::stop(session, runs_shown_trial) {
            return true;
        }
        if self.reading.highlight.is_some() || self.reading.only.is_some() {
            self.reading.highlight = None;
            self.reading.only = None;
        } else if session.ui.is_zoomed {
            session.ui.is_zoomed = false;
        } else if self.reading.focus == SIDEBAR && !session.selection.query.is_empty() {
            query::set(session, String::new());
        } else {
            navigate::go_back(session);
        }
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        self.follow_trial(session);
        Vec::new()
    }

    fn call(&self, session: &Session) -> Option<StageId> {
        self.call_in(session, self.reading.slot(session, self.reading.focus)?)
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn focus(&self) -> usize {
        self.reading.focus
    }

    fn set_focus(&mut self, pane: usize) {
        self.reading.focus = pane;
    }

    fn rows(&self, session: &Session) -> Option<(usize, usize)> {
        match self.reading.slot(session, self.reading.focus) {
            None => Some((session.selection.row_of(session.shown.position), session.selection.rows.len())),
            Some(Slot::Outline) => {
                let (stages, picked) = (outline::stages(session.trial()), self.reading.picked_call(session));
                Some((stages.iter().position(|stage| stage.id == picked).unwrap_or(0), stages.len()))
            }
            Some(_) => None,
        }
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        if self.reading.focus != SIDEBAR {
            self.reading.picked = outline::stages(session.trial()).get(row).map(|stage| stage.id);
        } else if let Some(&question) = session.selection.rows.get(row) {
            navigate::show_question(session, question);
        }
    }

    fn click(&mut self, session: &mut Session, hit: Hit, at: Position) {
        match hit {
            Hit::Pane(pane) => self.reading.focus = pane,
            Hit::Heading(index) => self.pick_side_call(session, index),
            Hit::Row(row) => self.select(session, row),
            _ => {}
        }
        if matches!(self.reading.slot(session, self.reading.focus), Some(Slot::Story(_))) {
            self.select_highlight_at(session, at);
        }
    }
}
