//! The user's labels on a story: a judge's highlights accepted, rejected or changed, and new ones.

mod draw;
mod editing;
mod pick;
mod queue;
mod stored;

use std::ops::Range;

use crossterm::event::{Event, KeyCode};
use ratatui::prelude::{Position, Rect};

pub use queue::offer_review;

use crate::text::{self, ranges};
use crate::trial::{Job, Review, Span, TrialId};
use crate::tui::commands::navigate;
use crate::tui::keymap::{Key, Scope};
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::highlights::review;
use crate::tui::widgets::{Canvas, Goal, Hit, Reader};
use crate::tui::{Action, Session};
use pick::Selected;
use queue::Queue;
use stored::any_judgement;

const STOPS_IN_A_PAGE: usize = 8;

/// A drag of the mouse.
struct Drag {
    /// The bytes that stay put.
    from: Range<usize>,
    /// The span whose end is held.
    span: Option<Span>,
    has_moved: bool,
}

#[derive(Default)]
pub struct LabelPage {
    /// `None` for a story that the user has picked.
    queue: Option<Queue>,
    /// The judge's highlights are not shown before a story is done.
    is_hidden: bool,
    /// The trial that the fields below are about.
    trial: Option<TrialId>,
    has_seen_judge: bool,
    pick: Option<Selected>,
    drag: Option<Drag>,
    /// What each edit replaced.
    undone: Vec<(Review, Option<Selected>)>,
    readers: [Reader; 2],
}

/// Opens the story on show, at the `selected` highlight if there is one.
pub fn open(session: &mut Session, selected: Option<Span>) {
    if session.trial().narrative().is_none() {
        return session.say("There is no story to label here yet.");
    }
    let mut page =
        LabelPage { trial: Some(session.shown.id()), has_seen_judge: true, ..LabelPage::default() };
    if let Some(span) = selected {
        page.go_to(Selected::Span(span));
    }
    session.screens.open(page);
}

impl LabelPage {
    /// The review, if it has served the story on show.
    fn serving(&self, session: &Session) -> Option<&Queue> {
        self.queue.as_ref().filter(|queue| queue.is_on_show(session))
    }

    /// The judge's highlights that are on show and await the user's word.
    fn undecided<'a>(&self, session: &'a Session) -> Vec<&'a Span> {
        let judged = match any_judgement(session) {
            Some((_, judgement)) if !self.is_hidden => &judgement.spans[..],
            _ => &[],
        };
        review(session).map_or(judged.iter().collect(), |review| review.undecided(judged).collect())
    }

    fn spans<'a>(&self, session: &'a Session) -> Vec<&'a Span> {
        review(session).into_iter().flat_map(|review| &review.marks).chain(self.undecided(session)).collect()
    }

    fn stops(&self, session: &Session) -> Vec<Selected> {
        pick::stops(session.trial().narrative().unwrap_or(""), &self.spans(session))
    }

    /// What is selected. At first that is the first undecided highlight, or else the first sentence.
    fn pick(&self, session: &Session) -> Option<Selected> {
        let span = match &self.pick {
            Some(Selected::Words(bytes)) => return Some(Selected::Words(bytes.clone())),
            Some(Selected::Span(span)) => {
                self.spans(session).into_iter().find(|shown| shown.place() == span.place())
            }
            None => None,
        };
        match span.or_else(|| self.undecided(session).first().copied()) {
            Some(span) => Some(Selected::Span(span.clone())),
            None => self.stops(session).into_iter().next(),
        }
    }

    fn go_to(&mut self, pick: Selected) {
        let is_everywhere = pick.span().is_some_and(|span| span.whole_story);
        self.readers[0].goal = (!is_everywhere).then(|| Goal::Bytes(pick.bytes()));
        self.pick = Some(pick);
    }

    /// To the next of the stops that are `wanted`, round the end if it `wraps`.
    fn step(&mut self, session: &Session, by: isize, wraps: bool, wanted: fn(&Selected) -> bool) {
        let Some(here) = self.pick(session).map(|pick| pick.place()) else { return };
        let mut stops: Vec<Selected> = self.stops(session).into_iter().filter(wanted).collect();
        if by < 0 {
            stops.reverse();
        }
        let is_further = |stop: &&Selected| stop.place().cmp(&here) == by.cmp(&0);
        let first = if wraps { stops.first() } else { None };
        if let Some(next) = stops.iter().find(is_further).or(first) {
            self.go_to(next.clone());
        }
    }

    /// Clicks on overlapping spans take each in turn. The selected one can be taken by its first or last word.
    fn press(&mut self, session: &Session, at: Position) {
        let bytes = self.readers[0].bytes_at(at).filter(|bytes| !bytes.is_empty());
        let Some((bytes, story)) = bytes.zip(session.trial().narrative()) else { return };
        let before = self.pick(session);
        let selected = before.as_ref().and_then(Selected::span).filter(|span| !span.whole_story);
        let far_end = selected.and_then(|span| ranges::far_end(story, &span.highlight(), bytes.start));
        let span = if far_end.is_some() { selected.cloned() } else { None };
        self.drag = Some(Drag { from: far_end.unwrap_or(bytes.clone()), span, has_moved: false });

        let touches = |other: &Range<usize>| text::overlap(other, &bytes);
        let mut under = self.stops(session);
        under.retain(|stop| stop.span().is_some_and(|span| !span.whole_story && touches(&span.highlight())));
        let later =
            under.iter().find(|stop| before.as_ref().is_some_and(|before| stop.place() > before.place()));
        let sentence = || text::sentences(story).into_iter().find(touches).map(Selected::Words);
        self.pick = later.or(under.first()).cloned().or_else(sentence).or(before.clone());
    }
}

impl Screen for LabelPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        self.draw_page(session, canvas, area);
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let is_served = self.serving(session).is_some();
        let selected = self.pick(session).and_then(|pick| pick.span().cloned());
        let mut hints = match (review(session).filter(|review| review.done), selected) {
            (Some(review), _) if is_served && !review.sampled => return hints![Back, Done "confirm", Sides],
            (Some(_), _) => return hints![Back, Next "story", Done "reopen", Sides, Results],
            (None, Some(span)) if self.undecided(session).contains(&&span) => {
                hints![Back, Accept, Reject, Relabel]
            }
            (None, Some(_)) => hints![Back, Reject "remove", Relabel],
            (None, None) => hints![Back, Run "highlight these words"],
        };
        hints.extend(hints![Done, Down, UndoLabel, StartBack, EndOn, Left "highlight"]);
        hints.extend(if self.is_hidden { hints![HideJudge "show judge"] } else { hints![HideJudge] });
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        use Action as A;
        let (by, is_done) = (action.direction(), review(session).is_some_and(|review| review.done));
        match action {
            A::Run | A::Accept | A::Reject | A::Relabel if editing::is_locked(session) => {}
            A::Top | A::Bottom => {
                let mut stops = self.stops(session);
                stops.retain(|stop| stop.span().is_none_or(|span| !span.whole_story));
                let end = if action == A::Top { stops.first() } else { stops.last() };
                if let Some(stop) = end {
                    self.go_to(stop.clone());
                }
            }
            A::PageDown => (0..STOPS_IN_A_PAGE).for_each(|_| self.step(session, 1, false, |_| true)),
            A::PageUp => (0..STOPS_IN_A_PAGE).for_each(|_| self.step(session, -1, false, |_| true)),
            A::Down => self.step(session, 1, false, |_| true),
            A::Up => self.step(session, -1, false, |_| true),
            A::Left | A::Right => self.step(session, by, true, |stop| stop.span().is_some()),
            A::Run if self.pick(session).is_some_and(|pick| pick.span().is_some()) => {
                self.decide(session, true)
            }
            A::Accept | A::Reject => self.decide(session, action == A::Accept),
            A::Run | A::Relabel => self.choose_technique(session, action == A::Relabel),
            A::StartBack | A::StartOn | A::EndBack | A::EndOn => self.move_end(session, action),
            A::UndoLabel => self.undo(session),
            A::Done => self.toggle_done(session),
            A::HideJudge => {
                self.is_hidden ^= true;
                self.has_seen_judge |= !self.is_hidden;
            }
            A::Judgement | A::Sides | A::CopyTrial if self.is_hidden && !is_done => session
                .say(format!("The judge's highlights are hidden; {} shows them.", session.key(A::HideJudge))),
            A::Next | A::Previous if let Some(queue) = &mut self.queue => queue.step(session, by),
            _ => return false,
        }
        true
    }

    fn input(&mut self, session: &mut Session, event: &Event) -> bool {
        let Event::Key(key) = event else { return false };
        let bound = session.ui.keymap.action(Scope::Labelling, Key::from(*key));
        let is_taken = bound.is_some_and(|action| action.entry().group.scope == Scope::Labelling);
        let KeyCode::Char(digit @ '1'..='9') = key.code else { return false };
        if !is_taken {
            self.mark(session, digit as usize - '1' as usize, false);
        }
        !is_taken
    }

    /// The trial beneath would show the judge's highlights on a story that is not done.
    fn back(&mut self, session: &mut Session) -> bool {
        if let Some(queue) = self.queue.take() {
            navigate::show_and_tell(session, queue.came_from);
        }
        false
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        if self.trial != Some(session.shown.id()) {
            self.trial = Some(session.shown.id());
            (self.pick, self.drag, self.undone) = Default::default();
            self.has_seen_judge = !self.is_hidden;
        }
        self.has_seen_judge |= review(session).is_some_and(|review| review.done);
        Vec::new()
    }

    fn is_away(&self) -> bool {
        self.queue.is_some()
    }

    fn scope(&self) -> Scope {
        Scope::Labelling
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers[..1]
    }

    fn click(&mut self, session: &mut Session, hit: Hit, at: Position) {
        match hit {
            Hit::Heading(technique) => self.mark(session, technique, false),
            Hit::Pane(_) => self.press(session, at),
            _ => {}
        }
    }

    fn drag(&mut self, session: &mut Session, at: Position, is_let_go: bool) {
        let Some(mut drag) = self.drag.take() else { return };
        if !is_let_go {
            let to = self.readers[0].bytes_at(at).filter(|bytes| !bytes.is_empty());
            let found = to.zip(session.trial().narrative());
            if let Some(words) = found.and_then(|(to, story)| ranges::between(story, &drag.from, &to)) {
                self.pick = Some(Selected::Words(words));
                drag.has_moved = true;
            }
            self.drag = Some(drag);
        } else if drag.has_moved
            && let Some((span, pick)) = drag.span.zip(self.pick.clone())
        {
            self.replace(session, Some(&span), editing::span_at(session, &span.technique, pick.bytes()));
        }
    }
}
