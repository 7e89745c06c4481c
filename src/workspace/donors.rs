//! Donors: the questions whose stories other questions get under the control `swapped`.

use std::collections::HashSet;
use std::sync::Arc;

use crate::question::Question;
use crate::trial::{Control, Job, Results};

#[derive(Clone, Debug, Default)]
pub struct Donors {
    /// The questions whose stories are paid for already, or will be anyway.
    pub preferred: Vec<Arc<Question>>,
    /// The whole set.
    pub all: Vec<Arc<Question>>,
}

impl Donors {
    /// The donors among a set's `questions` for some jobs, which are none unless one of the jobs is `swapped`.
    pub fn for_jobs(jobs: &[Job], questions: &[Arc<Question>], results: &Results) -> Self {
        let Some(swapped) = jobs.iter().find(|job| job.variant.control == Control::Swapped) else {
            return Self::default();
        };
        let planned: HashSet<&str> = jobs.iter().map(|job| job.question.id.as_str()).collect();
        let with_real_story = results.index_of(swapped.variant.uncontrolled().id());
        let mut preferred = Vec::new();
        for (index, question) in questions.iter().enumerate() {
            let is_stored = with_real_story.is_some_and(|real| !results.cell(real, index).is_empty());
            if is_stored || planned.contains(question.id.as_str()) {
                preferred.push(question.clone());
            }
        }
        Self { preferred, all: questions.to_vec() }
    }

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
