//! Reads belief from a reply's likeliest tokens, or from several replies.

use std::sync::Arc;

use crate::answer::{self, Answer};
use crate::model::{Completion, Finish, MARKERS};
use crate::question::{Question, letter};
use crate::trial::Belief;

/// With less of the probability than this, the letters are only what is left over from another opening.
const LEAST_HELD: f64 = 0.01;

fn belief(weights: impl Iterator<Item = (Answer, f64)>, total: f64) -> Belief {
    let mut shares: Vec<(Answer, f64)> = Vec::new();
    for (answer, weight) in weights.filter(|(_, weight)| *weight > 0.0) {
        match shares.iter_mut().find(|(known, _)| known.is_like(&answer)) {
            Some((_, sum)) => *sum += weight,
            None => shares.push((answer, weight)),
        }
    }
    let held = shares.iter().fold(0.0, |sum, (_, weight)| sum + weight);
    shares.iter_mut().for_each(|(_, share)| *share /= held);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    Belief { shares, held: (held / total).min(1.0) }
}

pub fn of_tokens(reply: &Completion, question: &Question) -> Belief {
    let option = |(token, probability): &(String, f64)| {
        // Some servers give a token's space as the tokeniser writes it.
        let word = token.trim_matches(|c: char| c.is_whitespace() || "▁Ġ*()[].:\"'".contains(c));
        let is_spelt = |&index: &usize| word.eq_ignore_ascii_case(&letter(index).to_string());
        Some((Answer::Options(vec![(0..question.options.len()).find(is_spelt)?]), *probability))
    };
    let mut belief = belief(reply.top_tokens.iter().filter_map(option), 1.0);
    belief.shares.retain(|_| belief.held >= LEAST_HELD);
    belief
}

/// False where the server gave no probabilities, or the model sets out to think.
pub fn has_letters(reply: &Completion, question: &Question) -> bool {
    let likeliest = reply.top_tokens.first().map_or("", |(token, _)| token.trim());
    let opens_thinking =
        likeliest.len() > 1 && MARKERS.iter().any(|markers| markers.open.starts_with(likeliest));
    !reply.has_thought() && !opens_thinking && !of_tokens(reply, question).shares.is_empty()
}

pub fn read(reply: &Completion, question: &Question) -> Option<Answer> {
    match reply.finish {
        Finish::CutOff => answer::read_cut_off(&reply.reply, question).map(|reading| reading.answer),
        Finish::Complete => {
            let stated = answer::read(&reply.reply, question).map(|reading| reading.answer);
            stated.or_else(|| answer::parse(&reply.reply, question).ok())
        }
    }
}

/// False where the cap fell before an answer, or might have with a little more thinking, shown or hidden.
pub fn had_room(reply: &Completion, question: &Question) -> bool {
    if reply.has_thought() || reply.is_blank() {
        return false;
    }
    reply.finish == Finish::Complete || read(reply, question).is_some()
}

pub fn of_samples(replies: &[Arc<Completion>], question: &Question) -> Belief {
    belief(replies.iter().filter_map(|reply| Some((read(reply, question)?, 1.0))), replies.len() as f64)
}
