//! The changes that can be made to the labels. Each is saved at once.

use std::ops::Range;

use super::LabelPage;
use super::pick::{self, Pick};
use crate::analysis::counted;
use crate::method::judge::is_of_whole_story;
use crate::text;
use crate::trial::{Review, Span, Technique};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Item, Menu};

fn span_at(session: &Session, technique: &Technique, bytes: Range<usize>) -> Option<Span> {
    let sentences = text::sentences(session.shown().narrative()?);
    match is_of_whole_story(technique) {
        true => Span::throughout(technique.clone(), &sentences),
        false => Span::at(technique.clone(), bytes, &sentences),
    }
}

/// Says so if the narrative is done, and must be opened again first.
pub fn is_locked(session: &mut Session) -> bool {
    let is_done = session.review().is_some_and(|review| review.done);
    if is_done {
        session.say(format!("This narrative is done; {} opens it again.", session.key(Action::Done)));
    }
    is_done
}

impl LabelPage {
    /// `change` also gets the judge's spans.
    fn edit(&mut self, session: &mut Session, change: impl FnOnce(&mut Review, &[Span])) {
        let Some(mut review) = session.review_to_edit() else { return };
        self.undone.push((review.clone(), self.pick.clone()));
        let judged = session.any_judgement().map(|(_, judgement)| judgement.spans.as_slice());
        // Labels that are done owe nothing to what was seen afterwards.
        review.saw_judge |= self.has_seen_judge && judged.is_some() && !review.done;
        change(&mut review, judged.unwrap_or_default());
        session.save_review(review);
    }

    pub(super) fn undo(&mut self, session: &mut Session) {
        let Some((review, pick)) = self.undone.pop() else {
            return session.say("There is nothing to undo here.");
        };
        self.pick = pick;
        session.save_review(review);
    }

    fn selected_span(&self, session: &mut Session) -> Option<Span> {
        let span = self.pick(session).and_then(|pick| pick.span().cloned());
        if span.is_none() {
            let [next, mark] = [Action::NextSpan, Action::MarkWords].map(|action| session.key(action));
            session.say(format!("No span is selected: {next} goes to one, and {mark} marks these words."));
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
        let stays = if accepts { Pick::Span(span.clone()) } else { Pick::Words(span.highlight()) };
        let stays = Some(stays).filter(|_| accepts || !span.whole_story);
        match next.map(|&next| Pick::Span(next.clone())).or(stays) {
            Some(next) => self.go_to(next),
            None => self.pick = None,
        }
    }

    pub(super) fn replace(
        &mut self,
        session: &mut Session,
        old: Option<&Span>,
        technique: &Technique,
        bytes: Range<usize>,
    ) {
        let Some(new) = span_at(session, technique, bytes).filter(|_| !is_locked(session)) else { return };
        self.pick = old.cloned().map(Pick::Span).or(self.pick.take());
        self.edit(session, |review, judged| {
            old.into_iter().for_each(|old| review.reject(old, judged));
            review.mark(new.clone());
        });
        // Marking the whole story leaves the reader where they are.
        if !new.whole_story || old.is_some() {
            self.go_to(Pick::Span(new));
        }
    }

    /// Marks the selected words with a technique, by its number from 0.
    pub(super) fn mark(&mut self, session: &mut Session, number: usize, relabels: bool) {
        let technique =
            session.review_to_edit().and_then(|review| review.techniques.iter().nth(number).cloned());
        let Some((technique, pick)) = technique.zip(self.pick(session)) else { return };
        if pick.span().is_some_and(|span| span.whole_story) {
            return session.say("The whole story is selected; select some words first.");
        }
        self.replace(session, pick.span().filter(|_| relabels), &technique, pick.bytes());
    }

    pub(super) fn choose_technique(&self, session: &mut Session, relabels: bool) {
        let Some(review) = session.review_to_edit() else { return };
        if relabels && self.selected_span(session).is_none() {
            return;
        }
        let item = |(number, technique): (usize, &Technique)| {
            Item::new(technique.words(), technique.definition(), move |session| {
                session.with(move |page: &mut Self, session| page.mark(session, number, relabels))
            })
        };
        let items = review.techniques.iter().enumerate().map(item).collect();
        session.open(Menu::new(if relabels { "Relabel as" } else { "Mark as" }, items));
    }

    pub(super) fn move_end(&mut self, session: &mut Session, action: Action) {
        let Some((pick, narrative)) = self.pick(session).zip(session.shown().narrative()) else { return };
        let is_start = matches!(action, Action::StartBack | Action::StartOn);
        let moved = if is_start { pick::with_start_moved } else { pick::with_end_moved };
        match (moved(narrative, pick.bytes(), action.direction()), pick.span()) {
            (_, Some(span)) if span.whole_story => {
                session.say("A property of the whole story has no ends to move.")
            }
            (Some(bytes), Some(span)) => self.replace(session, Some(span), &span.technique, bytes),
            (Some(bytes), None) => self.go_to(Pick::Words(bytes)),
            (None, _) => {}
        }
    }

    pub(super) fn toggle_done(&mut self, session: &mut Session) {
        let is_served = self.serving(session).is_some();
        // One that was labelled by choice joins the sample when a review comes to it.
        if session.review().is_some_and(|review| review.done && (review.sampled || !is_served)) {
            return self.edit(session, |review, _| review.done = false);
        }
        let finish = move |page: &mut Self, session: &mut Session, accepted: Vec<Span>| {
            let undecided: Vec<Span> = page.undecided(session).into_iter().cloned().collect();
            page.edit(session, |review, judged| {
                undecided
                    .iter()
                    .filter(|span| !accepted.contains(span))
                    .for_each(|span| review.reject(span, judged));
                accepted.into_iter().for_each(|span| review.mark(span));
                review.done = true;
                review.sampled |= is_served;
            });
            page.pick = None;
        };
        let undecided: Vec<Span> = self.undecided(session).into_iter().cloned().collect();
        let item = |label: &str, accepted: Vec<Span>| {
            Item::new(label, "", move |session| {
                session.with(move |page, session| finish(page, session, accepted))
            })
        };
        let (title, mut items) = match self.unasked(session) {
            _ if !undecided.is_empty() => (
                format!("{} of the judge's undecided", counted(undecided.len(), "span")),
                vec![item("Accept, and finish", undecided), item("Reject, and finish", Vec::new())],
            ),
            Some(span) => (
                format!("Does the whole story use {}?", span.technique.words()),
                vec![item("No, and finish", Vec::new()), item("Yes, and finish", vec![span])],
            ),
            None => return finish(self, session, Vec::new()),
        };
        items.push(Item::new("Go on labelling", "", |_| {}));
        session.open(Menu::new(title, items));
    }

    /// The technique of the whole story, if nothing has made the user decide on it. No sentence reminds them.
    fn unasked(&self, session: &Session) -> Option<Span> {
        let review = session.review_to_edit().filter(|review| !review.done)?;
        let technique = review.techniques.iter().find(|technique| is_of_whole_story(technique))?;
        let is_decided = review.marks.iter().chain(&review.rejected).any(|span| span.technique == *technique);
        let has_suggestions = !self.is_hidden && session.any_judgement().is_some();
        span_at(session, technique, 0..0).filter(|_| !is_decided && !has_suggestions)
    }
}
