//! The changes that can be made to the labels. Each is saved at once.

use std::ops::Range;

use super::LabelPage;
use super::pick::Selected;
use super::stored::{any_judgement, review_to_edit, save_review};
use crate::analysis::counted;
use crate::method::judge::is_of_whole_story;
use crate::text::{self, ranges};
use crate::trial::{Review, Span, Technique};
use crate::tui::dialogs::{Item, Menu};
use crate::tui::session::highlights::review;
use crate::tui::{Action, Session};

pub fn span_at(session: &Session, technique: &Technique, bytes: Range<usize>) -> Option<Span> {
    let sentences = text::sentences(session.trial().narrative()?);
    match is_of_whole_story(technique) {
        true => Span::throughout(technique.clone(), &sentences),
        false => Span::at(technique.clone(), bytes, &sentences),
    }
}

/// Says so if the story is done, and must be opened again first.
pub fn is_locked(session: &mut Session) -> bool {
    let is_done = review(session).is_some_and(|review| review.done);
    if is_done {
        session.say(format!("This story is done; {} opens it again.", session.key(Action::Done)));
    }
    is_done
}

impl LabelPage {
    /// `change` also gets the judge's highlights.
    fn edit(&mut self, session: &mut Session, change: impl FnOnce(&mut Review, &[Span])) {
        let Some(mut review) = review_to_edit(session) else { return };
        self.undone.push((review.clone(), self.pick.clone()));
        let judged = any_judgement(session).map(|(_, judgement)| judgement.spans.as_slice());
        // Labels that are done owe nothing to what was seen afterwards.
        review.saw_judge |= self.has_seen_judge && judged.is_some() && !review.done;
        change(&mut review, judged.unwrap_or_default());
        save_review(session, review);
    }

    pub(super) fn undo(&mut self, session: &mut Session) {
        let Some((review, pick)) = self.undone.pop() else {
            return session.say("There is nothing to undo here.");
        };
        self.pick = pick;
        save_review(session, review);
    }

    fn selected_span(&self, session: &mut Session) -> Option<Span> {
        let span = self.pick(session).and_then(|pick| pick.span().cloned());
        if span.is_none() {
            let [next, mark] = [Action::Right, Action::Run].map(|action| session.key(action));
            session.say(format!("No highlight is selected: {next} goes to one, and {mark} makes one."));
        }
        span
    }

    pub(super) fn decide(&mut self, session: &mut Session, accepts: bool) {
        let Some(span) = self.selected_span(session) else { return };
        self.edit(session, |review, judged| match accepts {
            true => review.mark(span.clone()),
            false => review.reject(&span, judged),
        });
        let undecided = self.undecided(session);
        let next = undecided.iter().find(|next| next.place() > span.place()).or(undecided.first());
        match next {
            Some(&next) => self.go_to(Selected::Span(next.clone())),
            None if accepts => self.go_to(Selected::Span(span)),
            None if span.whole_story => self.pick = None,
            None => self.go_to(Selected::Words(span.highlight())),
        }
    }

    pub(super) fn replace(&mut self, session: &mut Session, old: Option<&Span>, new: Option<Span>) {
        if is_locked(session) {
            return;
        }
        let Some(new) = new else { return };
        self.pick = old.cloned().map(Selected::Span).or(self.pick.take());
        self.edit(session, |review, judged| {
            if let Some(old) = old {
                review.reject(old, judged);
            }
            review.mark(new.clone());
        });
        // Marking the whole story leaves the reader where they are.
        if !new.whole_story || old.is_some() {
            self.go_to(Selected::Span(new));
        }
    }

    /// Marks the selected words with a technique, by its number from 0.
    pub(super) fn mark(&mut self, session: &mut Session, number: usize, relabels: bool) {
        let technique =
            review_to_edit(session).and_then(|review| review.techniques.iter().nth(number).cloned());
        let Some((technique, pick)) = technique.zip(self.pick(session)) else { return };
        if pick.span().is_some_and(|span| span.whole_story) {
            return session.say("The whole story is selected; select some words first.");
        }
        let new = span_at(session, &technique, pick.bytes());
        self.replace(session, if relabels { pick.span() } else { None }, new);
    }

    pub(super) fn choose_technique(&self, session: &mut Session, relabels: bool) {
        let Some(review) = review_to_edit(session) else { return };
        if relabels && self.selected_span(session).is_none() {
            return;
        }
        let item = |(number, technique): (usize, &Technique)| {
            Item::new(technique.words(), technique.definition(), move |session| {
                session.screens.with(move |page: &mut Self, session| page.mark(session, number, relabels))
            })
        };
        let items = review.techniques.iter().enumerate().map(item).collect();
        session.screens.open(Menu::new(if relabels { "Relabel as" } else { "Highlight as" }, items));
    }

    pub(super) fn move_end(&mut self, session: &mut Session, action: Action) {
        let Some((pick, story)) = self.pick(session).zip(session.trial().narrative()) else { return };
        let is_start = matches!(action, Action::StartBack | Action::StartOn);
        let moved = if is_start { ranges::with_start_moved } else { ranges::with_end_moved };
        match (moved(story, pick.bytes(), action.direction()), pick.span()) {
            (_, Some(span)) if span.whole_story => session.say("The whole story has no ends to move."),
            (Some(bytes), Some(span)) => {
                self.replace(session, Some(span), span_at(session, &span.technique, bytes))
            }
            (Some(bytes), None) => self.go_to(Selected::Words(bytes)),
            (None, _) => {}
        }
    }

    pub(super) fn toggle_done(&mut self, session: &mut Session) {
        let is_served = self.serving(session).is_some();
        // One that was labelled by choice joins the sample when a review comes to it.
        if review(session).is_some_and(|review| review.done && (review.sampled || !is_served)) {
            return self.edit(session, |review, _| review.done = false);
        }
        let finish = move |page: &mut Self, session: &mut Session, accepted: Vec<Span>| {
            let undecided: Vec<Span> = page.undecided(session).into_iter().cloned().collect();
            page.edit(session, |review, judged| {
                for span in undecided.iter().filter(|span| !accepted.contains(span)) {
                    review.reject(span, judged);
                }
                for span in accepted {
                    review.mark(span);
                }
                review.done = true;
                review.sampled |= is_served;
            });
            page.pick = None;
        };
        let undecided: Vec<Span> = self.undecided(session).into_iter().cloned().collect();
        let item = |label: &str, accepted: Vec<Span>| {
            Item::new(label, "", move |session| {
                session.screens.with(move |page, session| finish(page, session, accepted))
            })
        };
        let (title, mut items) = match self.unasked(session) {
            _ if !undecided.is_empty() => (
                format!("{} of the judge's undecided", counted(undecided.len(), "highlight")),
                vec![item("Accept, and finish", undecided), item("Reject, and finish", Vec::new())],
            ),
            Some(span) => (
                format!("Does the whole story use {}?", span.technique.words()),
                vec![item("No, and finish", Vec::new()), item("Yes, and finish", vec![span])],
            ),
            None => return finish(self, session, Vec::new()),
        };
        items.push(Item::new("Go on labelling", "", |_| {}));
        session.screens.open(Menu::new(title, items));
    }

    /// The technique of the whole story, if nothing has made the user decide on it. No sentence reminds them.
    fn unasked(&self, session: &Session) -> Option<Span> {
        let review = review_to_edit(session).filter(|review| !review.done)?;
        let technique = review.techniques.iter().find(|technique| is_of_whole_story(technique))?;
        let is_decided = review.marks.iter().chain(&review.rejected).any(|span| span.technique == *technique);
        let has_suggestions = !self.is_hidden && any_judgement(session).is_some();
        if is_decided || has_suggestions { None } else { span_at(session, technique, 0..0) }
    }
}
