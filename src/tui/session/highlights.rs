//! The highlights of the story on show: the judge's, and the user's labels over them.

use super::Session;
use crate::trial::{Counts, Review, Span, Techniques, identity};

/// The user's labels on the story, if there are any.
pub fn review(session: &Session) -> Option<&Review> {
    let (story, edited) = (session.trial().narrative()?, &session.shown.edited_reviews);
    // Hashing the story in every frame is spared until something has been labelled.
    if !edited.is_empty()
        && let Some(review) = edited.get(&identity::text(story))
    {
        return Some(review);
    }
    session.shown.stored.context.review.as_ref()
}

/// The judge's highlights as the user has corrected them.
pub fn all(session: &Session) -> Vec<&Span> {
    let judged = session.trial().judged().map_or(&[][..], |judgement| &judgement.spans);
    match review(session) {
        Some(review) => review.over(judged),
        None => judged.iter().collect(),
    }
}

/// Counts [`all`] by technique. `None` if nobody has judged or labelled the story.
pub fn counts(session: &Session) -> Option<Counts> {
    let techniques = match session.trial().judged() {
        Some(judgement) => &judgement.techniques,
        None => &review(session)?.techniques,
    };
    Some(Counts::of_spans(all(session), techniques))
}

/// The techniques of the library, and any other that a stored variant or the one on show asks for.
pub fn known_techniques(session: &Session) -> Techniques {
    let stored = session.selection.results.techniques();
    let of_library = session.setup.own.library.techniques().into_iter();
    Techniques::papers_and(of_library.chain(&session.shown.job.variant.techniques).chain([&stored]))
}
