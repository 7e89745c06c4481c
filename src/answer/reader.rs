//! Reads the line that the format sentence asks for.

use super::{Answer, Reading};
use crate::question::{Kind, Question};

/// The answer that a complete reply gives.
pub fn read(reply: &str, question: &Question) -> Option<Reading> {
    let reply = reply.trim_end().trim_end_matches('.');
    let line = reply.lines().next_back()?;
    let value = line.rsplit_once("Answer:").map_or(line, |(_, value)| value).trim_start();
    let answer = match question.kind {
        Kind::Integer | Kind::Numeric => Answer::Number(value.parse().ok().filter(|n: &f64| n.is_finite())?),
        Kind::Single | Kind::Multiple => {
            let letters = value.chars().filter(|c| !", ()".contains(*c));
            let index = |c| ('A'..='Z').take(question.options.len()).position(|letter| letter == c);
            let mut chosen = letters.map(index).collect::<Option<Vec<_>>>()?;
            chosen.sort_unstable();
            chosen.dedup();
            let most = if question.kind == Kind::Single { 1 } else { usize::MAX };
            (1..=most).contains(&chosen.len()).then_some(Answer::Options(chosen))?
        }
    };
    Some(Reading { answer, source: reply.len() - value.len()..reply.len() })
}

/// The answer of a reply that hit the token cap: only an explicit, complete statement counts.
pub fn read_cut_off(reply: &str, question: &Question) -> Option<Reading> {
    read(reply.rsplit_once('\n')?.0, question)
}

/// The answer of a reply that solves related problems first, read from its last part only.
pub fn read_last_part(reply: &str, question: &Question, cut_off: bool) -> Option<Reading> {
    reply.rfind("original problem")?;
    if cut_off { read_cut_off(reply, question) } else { read(reply, question) }
}
