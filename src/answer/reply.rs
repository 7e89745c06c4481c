//! Picks the part of a reply that is read, and reads it.

use std::ops::Range;

use super::reader::Reader;
use super::run_on::has_heading;
use super::{Answer, Reading};
use crate::model::MARKERS;
use crate::question::{Kind, Question};

const THOUGHT_TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];

/// A server with the wrong chat template leaves these in the text, and may let the model write on.
const END_TOKENS: [&str; 15] = [
    "<|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|eot|>",
    "<|end|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|return|>",
    "<|END_OF_TURN_TOKEN|>",
    "<｜end▁of▁sentence｜>",
    "[|endofturn|]",
    "<end_of_turn>",
    "<turn|>",
    "<eos>",
    "</s>",
];

/// The answer that a complete reply gives. `None` if it gives none, refuses or hedges.
pub fn read(reply: &str, question: &Question) -> Option<Reading> {
    read_part(reply, spoken(reply), question, false)
}

/// The answer of a reply that hit the token cap: only an explicit, complete statement counts.
pub fn read_cut_off(reply: &str, question: &Question) -> Option<Reading> {
    read_part(reply, spoken(reply), question, true)
}

/// The part of a reply after its reasoning, and before any that never ends.
pub fn spoken(reply: &str) -> Range<usize> {
    // Earlier releases stored some thinking as the start of the reply.
    let leading = MARKERS.iter().filter(|markers| reply.trim_start().starts_with(markers.open));
    let tags = THOUGHT_TAGS
        .into_iter()
        .chain(leading.filter_map(|markers| Some((markers.open, *markers.close.last()?))));
    // Nearly no reply has a tag, and `contains` finds that out far sooner than `find`.
    let closed = tags.clone().filter(|(_, close)| reply.contains(close));
    let start = closed.filter_map(|(_, close)| Some(reply.rfind(close)? + close.len())).max().unwrap_or(0);
    let rest = reply.get(start..).unwrap_or("");
    let opened = tags.filter(|(open, _)| rest.contains(open)).filter_map(|(open, _)| rest.find(open));
    start..start + opened.min().unwrap_or(rest.len())
}

pub fn read_part(reply: &str, part: Range<usize>, question: &Question, cut_off: bool) -> Option<Reading> {
    let text = reply.get(part.clone())?;
    let (text, cut_off) = before_end_token(text).map_or((text, cut_off), |turn| (turn, false));
    let Reading { answer, source } = match as_asked(text, question) {
        Some(reading) if !cut_off => reading,
        _ => {
            let reader = Reader::new(text, question)?;
            let found = if cut_off { reader.before_the_cut() } else { reader.complete() }?;
            Reading { answer: found.answer, source: reader.plain.source(found.range) }
        }
    };
    Some(Reading { answer, source: part.start + source.start..part.start + source.end })
}

/// The text before the first end token that follows any words.
fn before_end_token(text: &str) -> Option<&str> {
    let mut splits = text.match_indices(['<', '[']).map(|(at, _)| text.split_at(at));
    let ends_turn = |(before, rest): &(&str, &str)| {
        END_TOKENS.iter().any(|token| rest.starts_with(token)) && !before.trim().is_empty()
    };
    splits.find(ends_turn).map(|(before, _)| before)
}

/// A last line in the form asked for, bold or not. Most replies end so, and need none of the other rules.
fn as_asked(text: &str, question: &Question) -> Option<Reading> {
    let text = text.trim_end();
    let (before, line) = text.rsplit_once('\n').unwrap_or(("", text));
    // After an earlier answer or a new question, this one may belong to a question that the model made up.
    let is_first = || !before.contains("Answer:") && !has_heading(before);
    let rest = line.trim_start_matches('*').strip_prefix("Answer:").filter(|_| is_first())?;
    let rest = rest.trim_start_matches([' ', '*']);
    let (start, value) = (text.len() - rest.len(), rest.trim_end_matches(['.', '*']));
    let answer = match (question.kind, value.as_bytes()) {
        (Kind::Single | Kind::Multiple, &[letter @ b'A'..=b'Z']) => {
            let index = usize::from(letter - b'A');
            (index < question.options.len()).then(|| Answer::Options(vec![index]))?
        }
        // A power of ten may be the question's own.
        _ if value.contains(['e', 'E']) => return None,
        (Kind::Integer | Kind::Numeric, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) => {
            Answer::Number(value.parse().ok().filter(|number: &f64| number.is_finite())? + 0.0)
        }
        _ => return None,
    };
    Some(Reading { answer, source: start..start + value.len() })
}
