//! Whose story a question gets under the control `swapped`.

use std::sync::Arc;

use crate::question::Question;
use crate::trial::{Control, Job};

#[derive(Clone, Debug, Default)]
pub struct Donors {
    /// Those whose stories are paid for already, or will be anyway.
    pub preferred: Vec<Arc<Question>>,
    /// The whole set.
    pub all: Vec<Arc<Question>>,
}

impl Donors {
    /// The next question of the same subject where there is one, and else the next of any.
    pub fn assign(&self, job: Job) -> Job {
        if job.variant.control != Control::Swapped {
            return job;
        }
        let next = |pool: &[Arc<Question>], any_subject: bool| {
            let (before, after) =
                pool.split_at(pool.iter().position(|one| one.id == job.question.id).unwrap_or(0));
            let suits = |other: &&Arc<Question>| {
                other.text != job.question.text && (any_subject || other.subject == job.question.subject)
            };
            after.iter().chain(before).find(suits).cloned()
        };
        let donor = [false, true]
            .into_iter()
            .find_map(|any| next(&self.preferred, any).or_else(|| next(&self.all, any)));
        Job { donor, ..job }
    }
}
