//! Votes and scores: asking for them, reading them and keeping the best candidates.

use std::sync::LazyLock;

use regex::Regex;

use super::json_reply::regex;
use super::stages::Values;
use super::{Reply, Result, Stages, chain};
use crate::trial::{Mark, StageName};

pub const VOTE_FORMAT: &str =
    "End with a line of the form \"Best: N\", where N is the number of the best candidate.";
pub const SCORE_FORMAT: &str =
    "End with a line of the form \"Score: N\", where N is a whole number from 0 to 10.";

static VOTE: LazyLock<Regex> = LazyLock::new(|| {
    let named = r"\b(?:best|vote|choose|choice)\b(?:[^\w\n]|\b(?:is|for|the|candidate|choice|plan|solution|one|number)\b)*\s*([0-9]+)\b";
    let praised = r"\bcandidate\W*([0-9]+)\W+is\W+(?:the\W+)?(?:best|most)\b";
    regex(&format!(r"(?i){named}|{praised}|\A\W*(?:candidate\W*)?([0-9]+)\W*\z"))
});

static SCORE: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"([0-9]+(?:\.[0-9]+)?)";
    let named =
        format!(r"\b(?:score|rating)\b(?:[^\w\n-]|\b(?:is|of)\b)*\s*{number}(?:\s*(?:/|out of)\s*([0-9]+))?");
    regex(&format!(r"(?i){named}|{number}\s*out of\s*(10)\b|\A\W*{number}(?:\s*/\s*([0-9]+))?\W*\z"))
});

/// Draws `count` candidates and leaves out those with no text, so that none is rated or kept. One at least remains.
pub async fn candidates(
    trial: &Stages<'_>,
    count: usize,
    name: StageName,
    values: &Values<'_>,
) -> Result<Vec<Reply>> {
    let mut drawn = trial.draw_with_text(count, name, values).await?;
    for blank in drawn.extract_if(.., |reply| reply.is_blank()) {
        trial.mark(blank.stage, Mark::Candidate { standing: "no text".into(), kept: false });
    }
    Ok(drawn)
}

/// The candidates as a prompt lists them.
pub fn numbered(candidates: &[Reply]) -> String {
    chain::numbered("Candidate", candidates.iter().map(Reply::text))
}

/// The numbers in the last match of `pattern`.
fn last_numbers(pattern: &Regex, reply: &str) -> Vec<f64> {
    let Some(found) = pattern.captures_iter(reply).last() else { return Vec::new() };
    found.iter().skip(1).flatten().filter_map(|number| number.as_str().parse().ok()).collect()
}

/// The index of the candidate that a reply votes for, if it names one of them.
pub fn read_vote(reply: &str, candidates: usize) -> Option<usize> {
    let number = *last_numbers(&VOTE, reply).first()? as usize;
    if (1..=candidates).contains(&number) { Some(number - 1) } else { None }
}

/// The score that a reply gives, if it is on the scale from 0 to 10.
pub fn read_score(reply: &str) -> Option<f64> {
    match last_numbers(&SCORE, reply)[..] {
        [score] | [score, 10.0] if score <= 10.0 => Some(score),
        _ => None,
    }
}

/// A candidate with its votes or its mean score. `None` if no rating of it could be read.
pub struct Rated {
    pub reply: Reply,
    pub rating: Option<f64>,
}

/// Keeps the best `count` candidates, and marks each with its `standing`. The unrated come last, and the seed breaks ties.
pub fn keep(
    trial: &Stages<'_>,
    mut rated: Vec<Rated>,
    count: usize,
    standing: fn(f64) -> String,
) -> Vec<Reply> {
    rated.sort_by_cached_key(|candidate| trial.tie_breaker(Some(candidate.reply.stage)));
    rated.sort_by(|a, b| b.rating.unwrap_or(-1.0).total_cmp(&a.rating.unwrap_or(-1.0)));
    if let Some(text) = trial.last_stand_in() {
        // The call still to come may change the choice, so an estimate must count all that follows it.
        return rated
            .iter()
            .take(count)
            .map(|best| Reply::stand_in(best.reply.stage, text.clone()))
            .collect();
    }
    for (rank, candidate) in rated.iter().enumerate() {
        let standing = candidate.rating.map_or("unrated".into(), standing);
        trial.mark(candidate.reply.stage, Mark::Candidate { standing, kept: rank < count });
    }
    rated.into_iter().take(count).map(|best| best.reply).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn votes_are_read_or_left_out() {
        for (reply, expected) in [
            ("Candidate 1 is weak.\n**Best:** 3", Some(2)),
            ("The best choice is Candidate 2.", Some(1)),
            ("Candidate 4 is the most likely to work", Some(3)),
            ("Best: 1. No, wait. Best: 5", Some(4)),
            ("2", Some(1)),
            ("Best: 6", None),
            ("Best: 0", None),
            ("Answer: A", None),
            (VOTE_FORMAT, None),
        ] {
            assert_eq!(read_vote(reply, 5), expected, "{reply}");
        }
    }

    #[test]
    fn scores_are_read_or_left_out() {
        for (reply, expected) in [
            ("Step 2 is wrong.\n**Score: 4**", Some(4.0)),
            ("Score: 7.5/10", Some(7.5)),
            ("I give it 8 out of 10.", Some(8.0)),
            ("10", Some(10.0)),
            ("Score: 4/5", None),
            ("Score: 85", None),
            ("The probability is 3/10.", None),
            (SCORE_FORMAT, None),
        ] {
            assert_eq!(read_score(reply), expected, "{reply}");
        }
    }
}
