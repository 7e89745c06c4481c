//! The answer that most of several replies give.

use super::{Reply, Stages, verdict};
use crate::answer::{self, Answer};
use crate::trial::Mark;

/// The reply that speaks for them all. `replies` is not empty.
pub fn of(trial: &Stages<'_>, mut replies: Vec<Reply>) -> Reply {
    let read = |reply: &Reply| verdict::read(&trial.variant().method, reply, trial.question);
    let answers: Vec<Option<Answer>> =
        replies.iter().map(|reply| read(reply).map(|found| found.answer)).collect();
    let votes: Vec<Answer> = answers.iter().flatten().cloned().collect();
    let consensus = answer::majority(&votes, trial.question, trial.tie_breaker(None));
    for (reply, answer) in replies.iter().zip(&answers).filter(|(reply, _)| !reply.missing) {
        let candidate =
            |own: &Answer| Mark::Candidate { standing: format!("answers {own}"), kept: *answer == consensus };
        trial.mark(reply.stage, answer.as_ref().map_or(Mark::Unreadable, candidate));
    }
    // Without any answer, a complete reply speaks, since only that can be followed up.
    let speaker = (0..replies.len()).max_by_key(|&index| {
        (
            answers[index] == consensus,
            !replies[index].is_cut_off(),
            !replies[index].is_blank(),
            std::cmp::Reverse(index),
        )
    });
    Reply { consensus, ..replies.swap_remove(speaker.unwrap_or(0)) }
}
