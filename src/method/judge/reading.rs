//! A judgement out of a reply in either form. What cannot be used is counted.

use std::collections::HashSet;

use super::WHOLE_STORY;
use super::entries::{Entries, entries};
use super::form::{Limits, NO_USE, RELABELLED};
use super::placing::Sentences;
use crate::model::{Completion, Finish, ModelSpec};
use crate::trial::{Gaps, Judgement, Span, Techniques};

/// A shorter sentence, such as a heading, may be passed over unremarked.
const FEWEST_WORDS: usize = 6;

/// The error says why the reply is of no use. A failure is never a judgement without uses.
pub fn read(
    completion: &Completion,
    narrative: &str,
    techniques: &Techniques,
    model: &ModelSpec,
) -> Result<Judgement, String> {
    let (found, sentences) = (entries(&completion.reply, narrative), Sentences::of(narrative));
    let mut judgement = judgement(&found, &sentences, techniques);
    let ran_out = completion.finish == Finish::CutOff && (found.ends_early || !found.has_whole_list);
    let is_full = found.read.len() == Limits::of(model, sentences.bytes.len()).uses
        && found.read.iter().all(|entry| entry.copied.is_none());
    let has_uses = judgement.spans.len() > usize::from(found.throughout == Some(true));
    let has_read_any = found.read.iter().any(|entry| sentences.place(entry, 0).is_some());
    let gaps = &mut judgement.gaps;
    gaps.partial = ran_out || found.ends_early || is_full;
    if gaps.partial {
        gaps.skipped = 0;
    }
    let tokens = completion.usage.completion_tokens;
    Err(match gaps.unreadable + gaps.unknown {
        _ if has_uses => return Ok(judgement),
        _ if ran_out && completion.has_looped() => {
            "the judge began to repeat itself before it named a use, and was stopped; try another judge"
                .into()
        }
        _ if ran_out && completion.is_blank() => {
            format!("the judge ran out of tokens while thinking, after {tokens}; raise --judge-max-tokens")
        }
        _ if ran_out => {
            format!(
                "the judge ran out of tokens before it named a use, after {tokens}; raise --judge-max-tokens"
            )
        }
        _ if completion.is_blank() => {
            "the judge wrote no text, beside any thinking; try another judge".into()
        }
        1.. => "none of the judge's uses names a known technique and a sentence".into(),
        0 if found.ends_early => "the judge's reply ends before it names a use".into(),
        0 if gaps.skipped > 0 && !has_read_any => "the judge passed over every sentence".into(),
        0 if found.has_whole_list || !found.read.is_empty() => return Ok(judgement),
        0 => "the judge's reply holds no list of uses".into(),
    })
}

/// The uses that are whole in a reply that is still streaming.
pub fn so_far(reply: &str, narrative: &str, techniques: &Techniques) -> Option<Judgement> {
    let judgement = judgement(&entries(reply, narrative), &Sentences::of(narrative), techniques);
    let gaps = Gaps { partial: true, ..Gaps::default() };
    (!judgement.spans.is_empty()).then_some(Judgement { gaps, ..judgement })
}

fn judgement(found: &Entries, sentences: &Sentences<'_>, techniques: &Techniques) -> Judgement {
    let (mut spans, mut gaps) = (Vec::new(), Gaps { unreadable: found.broken, ..Gaps::default() });
    let (mut next, mut seen, mut by_sentence) = (0, HashSet::new(), found.throughout.is_some());
    for entry in &found.read {
        let place = sentences.place(entry, next);
        if let Some(copied) = place.as_ref().and_then(|place| place.copied.clone()) {
            next = copied.end;
            seen.extend(copied.map(|index| sentences.text(index)));
        }
        for label in &entry.techniques {
            let relabelled =
                || label.eq_ignore_ascii_case(RELABELLED.1).then(|| techniques.find(RELABELLED.0).ok())?;
            match (techniques.find(label).ok().or_else(relabelled), &place) {
                (Some(technique), Some(place)) => {
                    spans.push(sentences.span(technique.clone(), place, &entry.reason))
                }
                (Some(_), None) => gaps.unreadable += 1,
                (None, _) if label.eq_ignore_ascii_case(NO_USE) => by_sentence |= entry.copied.is_some(),
                (None, _) => gaps.unknown += 1,
            }
        }
    }
    if by_sentence {
        let all = (0..sentences.bytes.len()).map(|index| sentences.text(index));
        let skipped =
            all.filter(|text| !seen.contains(text) && text.split_whitespace().count() >= FEWEST_WORDS);
        gaps.skipped = skipped.count() as u32;
    }
    let whole_story = techniques.find(WHOLE_STORY).ok().filter(|_| found.throughout == Some(true));
    spans.extend(whole_story.and_then(|technique| Span::throughout(technique.clone(), &sentences.bytes)));
    spans.sort_by_key(Span::place);
    spans.dedup_by_key(|span| span.place());
    let mut marked = HashSet::new();
    spans.retain(|span| !by_sentence || marked.insert((span.technique.position(), span.sentences.clone())));
    let starts = sentences.bytes.iter().map(|bytes| bytes.start).collect();
    Judgement { spans, gaps, techniques: techniques.clone(), starts, by_sentence }
}
