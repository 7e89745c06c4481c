//! What `sot improve` prints.

use std::ops::Range;

use anyhow::Result;
use serde_json::{Value, json};

use super::output;
use super::run::Mode;
use crate::analysis::{RaceVerdict, points};
use crate::text;
use crate::workspace::probe::improve::{Race, Rejected, Standing};
use crate::workspace::run::Estimate;

/// On standard error, unless it is all that was asked for.
pub fn cost(race: &Race, estimate: &Estimate, mode: &Mode) -> Result<()> {
    if mode.dry_run && mode.jsonl {
        let mut line = serde_json::to_value(estimate)?;
        line["questions"] = json!(race.contest.questions);
        line["smallest_gain"] = json!(race.contest.smallest_gain());
        return output::write(output::json_line(&line));
    }
    let lines =
        [format!("set            {}", race.plan.set), format!("candidates     {}", race.entries.len())]
            .into_iter()
            .chain(estimate.lines());
    let text = Vec::from_iter(lines.chain([Race::COST_NOTE.into(), race.power_words()])).join("\n");
    if mode.dry_run {
        output::print(&text)?
    } else {
        output::tell(&text)
    }
    Ok(())
}

pub fn rejected(one: &Rejected) {
    output::tell(&text::one_line(&format!("rejected: {}: {}", one.what, one.why)));
}

/// Each as the lines that it takes out and puts in, with its reason.
pub fn candidates(race: &Race, jsonl: bool) -> Result<()> {
    race.rejected.iter().for_each(rejected);
    for candidate in (0..race.entries.len()).filter(|_| !jsonl).map(|entry| race.candidate(entry)) {
        let whose = candidate
            .proposer
            .as_ref()
            .map_or("yours".into(), |model| format!("by {model}: {}", candidate.reason));
        let (old, new) = (race.plan.wording(), &*candidate.wording);
        let diff = text::word_diff(old, new);
        let lines = [changed_lines('-', old, &diff.removed), changed_lines('+', new, &diff.added)].concat();
        output::print(&format!("\n{}, {}\n{}", candidate.name, text::one_line(&whose), lines.join("\n")))?;
    }
    Ok(())
}

fn changed_lines(sign: char, text: &str, changes: &[Range<usize>]) -> Vec<String> {
    let mut end = 0;
    let is_changed = |line: &&str| {
        end += line.len();
        changes.iter().any(|change| change.start < end && end - line.len() < change.end)
    };
    text.split_inclusive('\n')
        .filter(is_changed)
        .map(|line| format!("  {sign} {}", line.trim_end()))
        .collect()
}

/// The standings in one line.
pub fn round(race: &Race) -> String {
    let one = |entry| {
        let Standing { paired, state, .. } = race.standing(entry);
        format!("{} {} on {}, {state}", race.candidate(entry).name, points(paired.difference), paired.n)
    };
    Vec::from_iter((0..race.entries.len()).map(one)).join(" · ")
}

pub fn verdict(race: &Race, is_finished: bool, jsonl: bool) -> Result<()> {
    output::warn(&race.warnings());
    if jsonl {
        let mut lines =
            (0..race.entries.len()).map(|entry| line(race, entry)).chain([last_line(race, is_finished)]);
        return lines.try_for_each(|line| output::write(output::json_line(&line)));
    }
    let row = |name: &str, cells: [String; 7]| [name.to_owned()].into_iter().chain(cells).collect();
    let rows =
        (0..race.entries.len()).map(|entry| row(&race.candidate(entry).name, race.standing(entry).cells()));
    if !race.entries.is_empty() {
        let rows =
            Vec::from_iter([row("candidate", Standing::HEADERS.map(Into::into))].into_iter().chain(rows));
        output::print(&format!("\n{}\n", output::columns(&rows)))?;
    }
    let words = race.verdict_words().filter(|_| is_finished || race.winner().is_some());
    output::print(&format!(
        "{}\n{}",
        words.unwrap_or("There is no verdict yet.".into()),
        race.held_out_words()
    ))
}

fn line(race: &Race, entry: usize) -> Value {
    let (candidate, Standing { state, paired, bounds, .. }) = (race.candidate(entry), race.standing(entry));
    json!({
        "candidate": candidate.name,
        "proposer": candidate.proposer,
        "reason": candidate.proposer.as_ref().map(|_| &candidate.reason),
        "wording": candidate.wording,
        "state": state,
        "n": paired.n,
        "fixed": paired.fixed,
        "broken": paired.broken,
        "gain": (paired.n > 0).then_some(paired.difference),
        "at_least": bounds.map(|(least, _)| least),
        "at_most": bounds.map(|(_, most)| most),
    })
}

fn last_line(race: &Race, is_finished: bool) -> Value {
    let held_out = race.held_out_result().map(|paired| {
        let low = paired.interval.map(|interval| interval.low);
        let high = paired.interval.map(|interval| interval.high);
        json!({"n": paired.n, "gain": paired.difference, "low": low, "high": high, "p": paired.p})
    });
    json!({
        "verdict": race.contest.verdict().unwrap_or(RaceVerdict::CannotTell).name(),
        "best": race.winner().map(|entry| &race.candidate(entry).name),
        "questions": race.rests_on(),
        "finished": is_finished,
        "smallest_gain": race.contest.smallest_gain(),
        "held_out": held_out,
        "held_out_openings": race.openings,
    })
}
