//! What `sot improve` prints. The fields of its JSON are a contract.

use std::ops::Range;

use anyhow::Result;
use serde_json::{Value, json};

use super::output;
use super::probe::Printout;
use super::run_flags::Mode;
use crate::analysis::{RaceVerdict, points};
use crate::text;
use crate::workspace::Estimate;
use crate::workspace::probe::improve::{Race, Rejected, Standing};

/// Prints the cost of a race. It goes to standard error, unless a dry run has asked for nothing else.
pub fn print_cost(race: &Race, estimate: &Estimate, mode: &Mode) -> Result<()> {
    if mode.dry_run && mode.jsonl {
        let mut line = serde_json::to_value(estimate)?;
        line["questions"] = json!(race.board.contest.questions);
        line["smallest_gain"] = json!(race.smallest_gain());
        return output::print_json(&line);
    }
    let heading =
        vec![format!("set            {}", race.plan.set), format!("candidates     {}", race.entries.len())];
    let text = [heading, estimate.lines(), estimate.notes.clone()].concat().join("\n");
    if mode.dry_run {
        return output::print(&text);
    }
    output::eprint(&text);
    Ok(())
}

pub fn print_rejected(rejected: &Rejected) {
    output::eprint(&text::one_line(&format!("rejected: {}: {}", rejected.what, rejected.why)));
}

/// Prints the rejected edits, and each entered candidate as the lines that it takes out and puts in.
pub fn print_candidates(race: &Race, mode: &Mode) -> Result<()> {
    race.rejected.iter().for_each(print_rejected);
    if mode.jsonl {
        return Ok(());
    }
    for entry in 0..race.entries.len() {
        let candidate = race.candidate(entry);
        let author = match &candidate.proposer {
            Some(model) => format!("by {model}: {}", candidate.reason),
            None => "yours".into(),
        };
        let diff = text::word_diff(race.plan.wording(), &candidate.wording);
        let mut lines = changed_lines('-', race.plan.wording(), &diff.removed);
        lines.extend(changed_lines('+', &candidate.wording, &diff.added));
        output::print(&format!("\n{}, {}\n{}", candidate.name, text::one_line(&author), lines.join("\n")))?;
    }
    Ok(())
}

/// The lines of `text` that touch one of the byte ranges `changes`, each after `sign`.
fn changed_lines(sign: char, text: &str, changes: &[Range<usize>]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        if changes.iter().any(|change| change.start < end && start < change.end) {
            lines.push(format!("  {sign} {}", line.trim_end()));
        }
        start = end;
    }
    lines
}

pub fn standings_line(race: &Race) -> String {
    let mut standings = Vec::new();
    for entry in 0..race.entries.len() {
        let Standing { paired, state, .. } = race.standing(entry);
        standings.push(format!(
            "{} {} on {}, {state}",
            race.candidate(entry).name,
            points(paired.difference),
            paired.n
        ));
    }
    standings.join(" · ")
}

/// The standings and the verdict. `is_finished` is false if the race was stopped.
pub fn describe(race: &Race, is_finished: bool) -> Printout {
    let mut printout = Printout { has_failures: race.board.errors() > 0, ..Printout::default() };
    let mut rows = vec![[vec!["candidate".into()], Standing::HEADERS.map(String::from).into()].concat()];
    for entry in 0..race.entries.len() {
        rows.push([vec![race.candidate(entry).name.clone()], race.standing(entry).cells().into()].concat());
        printout.json_lines.push(candidate_json(race, entry));
    }
    printout.json_lines.push(verdict_json(race, is_finished));
    if !race.entries.is_empty() {
        printout.text = format!("\n{}\n\n", output::columns(&rows));
    }
    let verdict = match race.verdict_words() {
        Some(words) if is_finished || race.winner().is_some() => words,
        _ => "There is no verdict yet.".into(),
    };
    printout.text += &format!("{verdict}\n{}", race.held_out_words());
    printout
}

fn candidate_json(race: &Race, entry: usize) -> Value {
    let candidate = race.candidate(entry);
    let Standing { state, paired, bounds, .. } = race.standing(entry);
    json!({
        "candidate": candidate.name,
        "proposer": candidate.proposer,
        "reason": if candidate.proposer.is_some() { Some(&candidate.reason) } else { None },
        "wording": candidate.wording,
        "state": state,
        "n": paired.n,
        "fixed": paired.fixed,
        "broken": paired.broken,
        "gain": if paired.n > 0 { Some(paired.difference) } else { None },
        "at_least": bounds.map(|(least, _)| least),
        "at_most": bounds.map(|(_, most)| most),
    })
}

fn verdict_json(race: &Race, is_finished: bool) -> Value {
    let held_out = race.held_out_result().map(|paired| {
        let low = paired.interval.map(|interval| interval.low);
        let high = paired.interval.map(|interval| interval.high);
        json!({"n": paired.n, "gain": paired.difference, "low": low, "high": high, "p": paired.p})
    });
    json!({
        "verdict": race.board.contest.verdict().unwrap_or(RaceVerdict::CannotTell).name(),
        "best": race.winner().map(|entry| &race.candidate(entry).name),
        "questions": race.rests_on(),
        "finished": is_finished,
        "smallest_gain": race.smallest_gain(),
        "held_out": held_out,
        "held_out_openings": race.held_out_openings,
    })
}
