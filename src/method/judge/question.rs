//! One narrow question to a judge, which is answered by the probabilities of a single token.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::Completion;
use crate::trial::SENTENCE_QUESTIONS;

/// The probability of an answer that is not among the likeliest tokens.
const UNSEEN: f64 = 1e-7;
/// The least probability of the two answers together that shows a model to be answering.
const LEAST_ANSWER: f64 = 0.01;

pub static QUESTIONS: LazyLock<NarrowQuestions> =
    LazyLock::new(|| toml::from_str(SENTENCE_QUESTIONS).expect("the built-in questions are valid"));

#[derive(Deserialize)]
pub struct NarrowQuestions {
    pub quote: String,
    pub figurative: NarrowQuestion,
    pub comparison: NarrowQuestion,
    pub inference: NarrowQuestion,
    pub continuation: NarrowQuestion,
    pub branching: NarrowQuestion,
    pub gradual: NarrowQuestion,
}

#[derive(Deserialize)]
pub struct NarrowQuestion {
    pub prompt: String,
    /// The words for yes and for no.
    answers: [String; 2],
    pub yes: Vec<String>,
    pub no: Vec<String>,
}

impl NarrowQuestion {
    /// The question for a technique of the user's. It has no examples, so it is answered at even odds.
    pub fn of_own_technique(name: &str, definition: &str) -> Self {
        let prompt = format!(
            "A text uses the technique \"{name}\" where {definition}.\n\n\
             Does this sentence use that technique? Answer yes or no.\n\nTEXT"
        );
        Self { prompt, answers: ["yes".into(), "no".into()], yes: Vec::new(), no: Vec::new() }
    }

    /// The examples, those of a yes first.
    pub fn examples(&self) -> impl Iterator<Item = &String> {
        self.yes.iter().chain(&self.no)
    }

    /// The probabilities of yes and of no. A reply without probabilities is taken as certain.
    fn chances(&self, reply: &Completion) -> [f64; 2] {
        let written = [(reply.reply.clone(), 1.0)];
        let tokens = if reply.top_tokens.is_empty() { &written[..] } else { &reply.top_tokens };
        self.answers.each_ref().map(|answer| {
            tokens.iter().filter(|(token, _)| begins(answer, token)).map(|(_, chance)| chance).sum()
        })
    }

    /// Whether the model has set out to answer, and not to think or to write something else.
    pub fn is_answered(&self, reply: &Completion) -> bool {
        self.chances(reply).iter().sum::<f64>() >= LEAST_ANSWER
    }

    /// The logarithm of the odds of a yes. `None` if neither answer is among the likeliest tokens.
    pub fn log_odds(&self, reply: &Completion) -> Option<f64> {
        let [yes, no] = self.chances(reply);
        if yes + no > 0.0 { Some(((yes + UNSEEN) / (no + UNSEEN)).ln()) } else { None }
    }

    /// Fits the log-odds above which this model means yes, given its `replies` to the [examples](Self::examples).
    /// Models lean one way or the other, so the threshold is the shift at which the model expects as many yeses as
    /// the examples have.
    pub fn threshold(&self, replies: &[impl AsRef<Completion>]) -> f64 {
        let replies = replies.iter().map(AsRef::as_ref);
        if replies.clone().all(|reply| reply.top_tokens.is_empty()) {
            return 0.0;
        }
        let log_odds: Vec<f64> = replies.map(|reply| self.log_odds(reply).unwrap_or(0.0)).collect();
        let (mut low, mut high) = (UNSEEN.ln(), -UNSEEN.ln());
        while high - low > 0.001 {
            let middle = (low + high) / 2.0;
            let expected_yeses: f64 = log_odds.iter().map(|odds| 1.0 / (1.0 + (middle - odds).exp())).sum();
            if expected_yeses > self.yes.len() as f64 { low = middle } else { high = middle }
        }
        low
    }
}

/// Whether the first word of `text` is `answer`, or the start of it.
fn begins(answer: &str, text: &str) -> bool {
    let word = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    word.is_some_and(|word| answer.starts_with(&word.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn leaning(log_odds: f64) -> Arc<Completion> {
        let yes = 1.0 / (1.0 + (-log_odds).exp());
        let top_tokens =
            vec![("Met".into(), yes / 2.0), (" metaphor".into(), yes / 2.0), ("Literal".into(), 1.0 - yes)];
        Arc::new(Completion { top_tokens, ..Completion::default() })
    }

    #[test]
    fn the_threshold_follows_a_models_lean() {
        let question = &QUESTIONS.figurative;
        for lean in [-4.0, 0.0, 6.0] {
            let yeses = question.yes.iter().map(|_| leaning(lean + 2.0));
            let replies: Vec<_> = yeses.chain(question.no.iter().map(|_| leaning(lean - 2.0))).collect();
            assert!((question.threshold(&replies) - lean).abs() < 0.01, "{lean}");
        }
    }

    #[test]
    fn a_reply_without_probabilities_is_read_by_its_word() {
        let written = |reply: &str| Completion { reply: reply.into(), ..Completion::default() };
        let is_yes = |reply| QUESTIONS.figurative.log_odds(&written(reply)).map(|odds| odds > 0.0);
        assert_eq!(
            ["**Metaphorical**", "Lit", "<think>", ""].map(is_yes),
            [Some(true), Some(false), None, None]
        );
        assert_eq!(QUESTIONS.figurative.threshold(&[Arc::new(written("Literal"))]), 0.0);
    }
}
