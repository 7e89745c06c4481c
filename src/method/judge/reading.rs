//! Reads a judgement out of a judge's reply in either form, and counts what cannot be used.

use std::collections::HashSet;

use super::entries::{Entries, entries};
use super::form::{Limits, NO_USE, technique_labelled};
use super::placing::Sentences;
use super::{JudgeResult, WHOLE_STORY, analogies};
use crate::model::{Completion, Finish, ModelSpec};
use crate::trial::{Gaps, Judgement, Span, Techniques};

/// A judge may pass over a sentence with fewer words, such as a heading, without that being counted.
const FEWEST_WORDS: usize = 6;

/// Reads the finished reply of `model`. A reply that is of no use is an error, never a judgement without uses.
pub fn read(
    completion: &Completion,
    narrative: &str,
    techniques: &Techniques,
    model: &ModelSpec,
) -> JudgeResult {
    let found = entries(&completion.reply, narrative);
    let sentences = Sentences::of(narrative);
    let mut judgement = judgement(&found, &sentences, techniques);
    let ran_out = completion.finish == Finish::CutOff && (found.ends_early || !found.has_whole_list);
    let is_numbered = found.read.iter().all(|entry| entry.copied.is_none());
    let is_full = is_numbered && found.read.len() == Limits::of(model, sentences.bytes.len()).uses;
    if ran_out || found.ends_early || is_full {
        judgement.gaps.partial = true;
        judgement.gaps.skipped = 0;
    }
    if judgement.spans.len() > usize::from(found.throughout == Some(true)) {
        return Ok(judgement);
    }

    // No sentence is marked. Either the narrative has no use, or the judge has failed.
    let (gaps, tokens) = (judgement.gaps, completion.usage.completion_tokens);
    let why = if ran_out && completion.has_looped() {
        "the judge began to repeat itself before it named a use, and was stopped; try another judge"
    } else if ran_out {
        let when = if completion.is_blank() { "while thinking" } else { "before it named a use" };
        &format!("the judge ran out of tokens {when}, after {tokens}; raise --judge-max-tokens")
    } else if completion.is_blank() {
        "the judge wrote no text, beside any thinking; try another judge"
    } else if gaps.unreadable + gaps.unknown > 0 {
        "none of the judge's uses names a known technique and a sentence"
    } else if found.ends_early {
        "the judge's reply ends before it names a use"
    } else if gaps.skipped > 0 && found.read.iter().all(|entry| sentences.place(entry, 0).is_none()) {
        "the judge passed over every sentence"
    } else if !found.has_whole_list && found.read.is_empty() {
        "the judge's reply holds no list of uses"
    } else {
        return Ok(judgement);
    };
    Err(why.into())
}

/// Reads the uses that are whole in a reply that is still streaming. `None` until there is one.
pub fn so_far(reply: &str, narrative: &str, techniques: &Techniques) -> Option<Judgement> {
    let judgement = judgement(&entries(reply, narrative), &Sentences::of(narrative), techniques);
    if judgement.spans.is_empty() {
        return None;
    }
    Some(Judgement { gaps: Gaps { partial: true, ..Gaps::default() }, ..judgement })
}

fn judgement(found: &Entries, sentences: &Sentences<'_>, techniques: &Techniques) -> Judgement {
    let mut spans = Vec::new();
    let mut gaps = Gaps { unreadable: found.broken, ..Gaps::default() };
    let mut by_sentence = found.throughout.is_some();
    let mut copied_texts = HashSet::new();
    let mut next_sentence = 0;
    for entry in &found.read {
        let place = sentences.place(entry, next_sentence);
        if let Some(copied) = place.as_ref().and_then(|place| place.copied.clone()) {
            next_sentence = copied.end;
            copied_texts.extend(copied.map(|index| sentences.text(index)));
        }
        for label in &entry.techniques {
            match (technique_labelled(techniques, label), &place) {
                (Some(technique), Some(place)) => spans.push(sentences.span(technique, place, &entry.reason)),
                (Some(_), None) => gaps.unreadable += 1,
                (None, _) if label.eq_ignore_ascii_case(NO_USE) => by_sentence |= entry.copied.is_some(),
                (None, _) => gaps.unknown += 1,
            }
        }
    }
    if found.throughout == Some(true)
        && let Ok(technique) = techniques.find(WHOLE_STORY)
    {
        spans.extend(Span::throughout(technique.clone(), &sentences.bytes));
    }
    spans.sort_by_key(Span::place);
    spans.dedup_by_key(|span| span.place());
    if by_sentence {
        let is_skipped =
            |text: &&str| !copied_texts.contains(text) && text.split_whitespace().count() >= FEWEST_WORDS;
        gaps.skipped =
            (0..sentences.bytes.len()).map(|index| sentences.text(index)).filter(is_skipped).count() as u32;
        // A sentence counts once for each technique.
        let mut marked = HashSet::new();
        spans.retain(|span| marked.insert((span.technique.position(), span.sentences.clone())));
        spans = analogies::joined(spans, sentences.text);
    }
    let starts = sentences.bytes.iter().map(|bytes| bytes.start).collect();
    Judgement { spans, gaps, techniques: techniques.clone(), starts, by_sentence }
}
