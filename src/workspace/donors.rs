//! Donors: the questions whose stories other questions get under the control `swapped`.

use std::sync::Arc;

use crate::question::Question;
use crate::trial::{Control, Job};

#[derive(Clone, Debug, Default)]
pub struct Donors {
    /// The questions whose stories are paid for already, or will be anyway.
    pub preferred: Vec<Arc<Question>>,
    /// The whole set.
    pub all: Vec<Arc<Question>>,
}

impl Donors {
    /// Gives a `swapped` job its donor: the next question of the same subject, or else the next of any subject.
    pub fn assign(&self, mut job: Job) -> Job {
        if job.variant.control == Control::Swapped {
            let own = &*job.question;
            let candidates = || others_after(own, &self.preferred).chain(others_after(own, &self.all));
            let of_same_subject = candidates().find(|other| other.subject == own.subject);
            job.donor = of_same_subject.or(candidates().next()).cloned();
        }
        job
    }
}

/// Goes once round `pool` from the place of `own`, and passes over questions with the same text.
fn others_after<'a>(own: &'a Question, pool: &'a [Arc<Question>]) -> impl Iterator<Item = &'a Arc<Question>> {
    let place = pool.iter().position(|question| question.id == own.id).unwrap_or(0);
    let (before, after) = pool.split_at(place);
    after.iter().chain(before).filter(|other| other.text != own.text)
}
