//! The user's labels on the narrative on show.

use super::Session;
use crate::trial::{JudgeName, Judgement, Review, Span, StageName, Techniques, identity};

impl Session {
    pub fn review(&self) -> Option<&Review> {
        let narrative = self.shown().narrative()?;
        let edited = (!self.reviews.is_empty()).then(|| self.reviews.get(&identity::text(narrative)));
        edited.flatten().or(self.stored.context.review.as_ref())
    }

    /// The user's labels, or a start on them. `None` until the store has said whether there are any.
    pub fn review_to_edit(&self) -> Option<Review> {
        let narrative = self.shown().narrative().filter(|_| self.looking_up.is_none())?;
        let techniques = Techniques::papers_and(&self.job.variant.techniques);
        Some(match self.review() {
            // A variant that shares the narrative may look for other techniques of the user's.
            Some(review) if review.done => review.clone(),
            Some(review) => Review {
                techniques: Techniques::papers_and([&techniques, &review.techniques]),
                ..review.clone()
            },
            None => Review::new(narrative, techniques),
        })
    }

    pub fn save_review(&mut self, review: Review) {
        if self.refuses_as_read_only() {
            return;
        }
        let Some(narrative) = self.shown().narrative().map(str::to_owned) else { return };
        self.reviews.insert(identity::text(&narrative), review.clone());
        self.reading.span = None;
        self.write_result(move |workspace| workspace.save_review(&narrative, &review));
    }

    /// That of the set-up's judge, or else the latest of any.
    pub fn any_judgement(&self) -> Option<(&JudgeName, &Judgement)> {
        let latest = self.stored.context.judgements.last().map(|(name, judgement)| (name, judgement));
        self.shown().judge.as_ref().zip(self.shown().judged()).or(latest)
    }

    /// The judge's spans as the user has corrected them. The judge's own page has them uncorrected.
    pub fn all_spans(&self) -> Vec<&Span> {
        let judged = self.shown().judged().map_or(&[][..], |judgement| &judgement.spans);
        match self.review().filter(|_| self.page_call != Some(StageName::JUDGE.into())) {
            Some(review) => review.over(judged),
            None => judged.iter().collect(),
        }
    }
}
