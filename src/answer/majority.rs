//! Self-consistency's vote.

use std::cmp::Reverse;

use sha2::{Digest, Sha256};

use super::Answer;
use crate::question::{Kind, Question};

/// The answer that most chains gave, whatever their order.
///
/// Where several options may be right, it is the letters with at least half the votes, and `None` if no
/// letter has that many. Numbers that agree to two decimal places vote together.
pub fn majority(answers: &[Answer], question: &Question, seed: u64) -> Option<Answer> {
    if question.kind == Kind::Multiple {
        let votes = |index: &usize| {
            answers
                .iter()
                .filter(|answer| matches!(answer, Answer::Options(all) if all.contains(index)))
                .count()
        };
        let needed = answers.len().div_ceil(2).max(1);
        let kept: Vec<usize> = (0..question.options.len()).filter(|index| votes(index) >= needed).collect();
        return if kept.is_empty() { None } else { Some(Answer::Options(kept)) };
    }
    let rank = |answer: &&Answer| {
        let group = rounded(answer);
        let group_votes = answers.iter().filter(|other| rounded(other) == group).count();
        let exact_votes = answers.iter().filter(|other| other == answer).count();
        let tie_break = |answer| tie_break(answer, question, seed);
        (Reverse(group_votes), tie_break(&group), Reverse(exact_votes), tie_break(answer))
    };
    answers.iter().min_by_key(rank).cloned()
}

fn rounded(answer: &Answer) -> Answer {
    match answer {
        // Adding zero turns -0 into 0, which prints differently.
        Answer::Number(number) => Answer::Number((number * 100.0).round() + 0.0),
        Answer::Options(_) => answer.clone(),
    }
}

/// A random but repeatable rank. The question's id is in it, or one seed would favour one letter throughout a set.
fn tie_break(answer: &Answer, question: &Question, seed: u64) -> [u8; 32] {
    Sha256::digest(format!("{seed}\n{}\n{answer}", question.id)).into()
}
