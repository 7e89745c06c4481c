//! The user's labels on the story on show, and the judgement that they start from.

use crate::trial::{JudgeName, Judgement, Review, Techniques, identity};
use crate::tui::Session;
use crate::tui::session::highlights;

/// The user's labels, or a start on them. `None` until the store has said whether there are any.
pub fn review_to_edit(session: &Session) -> Option<Review> {
    if session.shown.is_awaited() {
        return None;
    }
    let techniques = Techniques::papers_and(&session.shown.job.variant.techniques);
    Some(match highlights::review(session) {
        Some(review) if review.done => review.clone(),
        // A variant that shares the story may look for other techniques of the user's.
        Some(review) => {
            Review { techniques: Techniques::papers_and([&techniques, &review.techniques]), ..review.clone() }
        }
        None => Review::new(session.trial().narrative()?, techniques),
    })
}

pub fn save_review(session: &mut Session, review: Review) {
    let Some(story) = session.trial().narrative().map(str::to_owned) else { return };
    session.shown.edited_reviews.insert(identity::text(&story), review.clone());
    session.tasks.write_result(move |workspace| workspace.save_review(&story, &review));
}

/// The judgement of the set-up's judge, or else the latest of any.
pub fn any_judgement(session: &Session) -> Option<(&JudgeName, &Judgement)> {
    let latest = session.shown.stored.context.judgements.last().map(|(name, judgement)| (name, judgement));
    session.trial().judge.as_ref().zip(session.trial().judged()).or(latest)
}
