//! Reads a reply that solves related problems before the one it was asked.

use std::ops::Range;

use super::pattern::pattern;
use super::reader::Reader;
use super::reply::{read_part, spoken};
use super::statement::Force;
use super::{Answer, Reading};
use crate::question::Question;

/// How many related problems the prompt asks for.
const RELATED_PROBLEMS: usize = 3;
/// A shorter question may turn up in a related problem by chance.
const DISTINCTIVE_LENGTH: usize = 30;
const LONGEST_LEAD: usize = 200;

pattern!(
    ORIGINAL =
        r"\b(?:(?:original|initial|main|actual|target) (?:problem|question)|(?:problem|question) at hand)\b",
);
pattern!(
    /// The words before `ORIGINAL` where the reply turns to it, rather than compare another problem with it.
    TURNS_TO = r"(?:^[^a-z]*(?:(?:(?:so|now|finally|thus|therefore),? )?(?:for|applying .{1,40} to) )?",
    r"|\b(?:(?:solution|answer) (?:to|of|for)|solv(?:e|ing)|answer(?:ing)?|tackl(?:e|ing)|address(?:ing)?",
    r"|(?:back|return(?:ing)?|turn(?:ing)?|now) to|now,?(?: for)?) )(?:the |our |your )?$",
);
pattern!(PLAN = r"\b(?:before|then|later|helps?|end with)\b");
pattern!(
    RELATED = r"(?m)^[^a-z\n]*(?:(?:related|similar|relevant|analogous|example|practice) )?",
    r"(?:problem|example|question|exercise|q) ?#?(?:\d+|one\b|two\b|three\b)",
    r"|^[^a-z\n]*(?:(?:related|similar|relevant|analogous|first|second|third) )+(?:problem|example|question)\b",
);
pattern!(ANNOUNCES = r"\b(?:related|similar|relevant|analogous) (?:problem|example|question)s\b");
pattern!(SOLVED = r"\b(?:answer|solution|boxed)\b");

/// The answer in the part that returns to the question. A related problem's answer is never taken for it,
/// so this is `None` where the parts cannot be told apart.
pub fn read_last_part(reply: &str, question: &Question, cut_off: bool) -> Option<Reading> {
    let spoken = spoken(reply);
    let part = last_part(reply.get(spoken.clone())?, question)?;
    read_part(reply, spoken.start + part.start..spoken.start + part.end, question, cut_off)
}

fn last_part(text: &str, question: &Question) -> Option<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let related: Vec<regex::Match<'_>> = RELATED.find_iter(&lower).collect();
    let turns: Vec<Turn> =
        ORIGINAL.find_iter(&lower).filter_map(|words| turn(&lower, words.range())).collect();
    if let Some(heading) = turns.iter().rfind(|turn| turn.is_heading) {
        return Some(heading.start..next_problem(&lower, &related, heading.start).unwrap_or(text.len()));
    }
    let last_related = related.last().map_or(0, regex::Match::start);
    let asked = question.text.trim();
    let repeated = || {
        let is_telling = related.len() >= RELATED_PROBLEMS && asked.len() >= DISTINCTIVE_LENGTH;
        text.rfind(asked).filter(|&at| is_telling && at > last_related)
    };
    // Without headings, an early turn may only announce what follows the related problems.
    let turn = if related.is_empty() {
        turns.last().filter(|turn| SOLVED.is_match(lower.get(..turn.start).unwrap_or("")))
    } else {
        turns.iter().find(|turn| turn.start > last_related)
    };
    let start = turn.map(|turn| turn.start).or_else(repeated).or_else(|| {
        let last = text.get(last_related..)?;
        let is_undivided = related.is_empty() && !ANNOUNCES.is_match(&lower);
        let unanswered = RELATED_PROBLEMS.saturating_sub(related.len().saturating_sub(1)).max(1);
        Some(last_related + after_answers(last, unanswered, is_undivided, question)?)
    })?;
    Some(start..text.len())
}

/// A place where the reply turns to the original problem.
struct Turn {
    start: usize,
    /// "Solution to the original problem", at the start of a line.
    is_heading: bool,
}

fn turn(lower: &str, words: Range<usize>) -> Option<Turn> {
    let before =
        lower.get(lower.ceil_char_boundary(words.start.saturating_sub(LONGEST_LEAD))..words.start)?;
    let lead =
        before.rsplit(['\n', '.']).next().filter(|lead| !PLAN.is_match(lead) || lead.contains("now"))?;
    let verb = TURNS_TO.find(lead)?;
    let opens_line =
        before.rsplit('\n').next()?.trim_start_matches(|c: char| !c.is_alphabetic()) == verb.as_str();
    Some(Turn { start: words.start - verb.len(), is_heading: opens_line && verb.as_str().starts_with("sol") })
}

/// Where a related problem starts after `heading`. To name again one that is already solved starts none.
fn next_problem(lower: &str, related: &[regex::Match<'_>], heading: usize) -> Option<usize> {
    let (earlier, later) = related.split_at(related.partition_point(|name| name.start() < heading));
    let number = |name: &regex::Match<'_>| name.as_str().chars().next_back().filter(char::is_ascii_digit);
    let were_solved = earlier
        .first()
        .and_then(|first| lower.get(first.end()..heading))
        .is_some_and(|part| SOLVED.is_match(part));
    let solved: Vec<char> = earlier.iter().filter_map(number).filter(|_| were_solved).collect();
    later.iter().find(|name| number(name).is_none_or(|it| !solved.contains(&it))).map(regex::Match::start)
}

/// The start of the line with the last answer of `text`, if `unanswered` related problems have had theirs
/// before it. An undivided reply with one answer is read whole.
fn after_answers(text: &str, unanswered: usize, is_undivided: bool, question: &Question) -> Option<usize> {
    let reader = Reader::new(text, question)?;
    let end = reader.plain.len();
    let mut answers: Vec<Option<Answer>> = Vec::new();
    let mut labelled = Vec::new();
    for statement in reader.statements(0..end) {
        let answer = reader.content(&statement, end).found().map(|found| found.answer);
        let is_label = statement.force == Force::Final && !statement.is_box();
        if is_label {
            labelled.push(reader.plain.source(statement.cue).start);
        }
        if answer.is_some() || is_label {
            answers.push(answer);
        }
    }
    answers.dedup();
    if is_undivided && answers.len() <= 1 && labelled.len() <= 1 {
        return Some(0);
    }
    let last = *labelled.first().filter(|_| labelled.len() > unanswered && answers.len() > 1)?;
    Some(text.get(..last)?.rfind('\n').map_or(0, |at| at + 1))
}
