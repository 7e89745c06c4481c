//! A set's trials in brief.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use rusqlite::Connection;

use super::columns::{Queries, json, nullable_json};
use super::{Store, sets};
use crate::spelling;
use crate::trial::{Counts, Digest, NamedVariant, Note, Results, Summary, TrialId, Verdict};

struct Judged {
    judge: String,
    counts: Counts,
    used: i64,
}

/// A summary with its variant's id and its narrative's digest.
type Found = (Summary, Digest, Option<Digest>);

impl Store {
    pub fn results(&self, set: &str) -> Result<Results> {
        let results = self.read(|connection| {
            // One snapshot, though another process is writing.
            let snapshot = connection.unchecked_transaction()?;
            let sql = "SELECT is_gpqa, held_out FROM sets WHERE name = ?";
            let head = snapshot.one(sql, [set], |row| {
                Ok(Results {
                    set: set.into(),
                    is_gpqa: row.get(0)?,
                    held_out: row.get(1)?,
                    ..Results::default()
                })
            })?;
            head.map(|results| fill(&snapshot, results)).transpose()
        })?;
        match results {
            Some(results) => Ok(results),
            None => Err(anyhow!(spelling::unknown("set", set, self.set_names()?.iter().map(String::as_str)))),
        }
    }
}

fn fill(connection: &Connection, mut results: Results) -> rusqlite::Result<Results> {
    results.questions =
        sets::members(connection, &results.set)?.into_iter().map(|(_, question)| question).collect();
    let mut by_variant: HashMap<Digest, Vec<(Summary, Option<Digest>)>> = HashMap::new();
    for (summary, variant, narrative) in summaries(connection, &results.set)? {
        by_variant.entry(variant).or_default().push((summary, narrative));
    }
    let judged = judgements(connection)?;
    let of =
        |narrative: &Option<Digest>| narrative.and_then(|digest| judged.get(&digest)).into_iter().flatten();
    for (id, name) in connection.all("SELECT id, name FROM variants ORDER BY rowid", [], |row| {
        Ok((row.get::<_, Digest>(0)?, row.get(1)?))
    })? {
        let Some(mut trials) = by_variant.remove(&id) else { continue };
        trials.sort_by_key(|(trial, _)| (trial.question, trial.sample, trial.rotation));
        let judge = main_judge(trials.iter().flat_map(|(_, narrative)| of(narrative)));
        let index = results.variants.len();
        results.trials.extend(trials.into_iter().map(|(trial, narrative)| {
            let counts = of(&narrative).find(|judged| Some(&judged.judge) == judge.as_ref());
            Summary { variant: index, counts: counts.map(|judged| judged.counts), ..trial }
        }));
        let variant =
            connection.query_row("SELECT variant FROM variants WHERE id = ?", [id], |row| json(row, 0))?;
        results.variants.push(NamedVariant { id, name, variant, judge });
    }
    correct(&mut results);
    Ok(results)
}

/// Counts by two judges are not comparable, so a variant shows one's: that of the judge who has read the
/// most of its narratives, and of two such the one used last.
fn main_judge<'a>(judgements: impl Iterator<Item = &'a Judged>) -> Option<String> {
    let mut standing: HashMap<&str, (u32, i64)> = HashMap::new();
    for judged in judgements {
        let (count, used) = standing.entry(&judged.judge).or_default();
        (*count, *used) = (*count + 1, judged.used.max(*used));
    }
    standing.into_iter().max_by_key(|&(judge, standing)| (standing, judge)).map(|(judge, _)| judge.into())
}

fn summaries(connection: &Connection, set: &str) -> rusqlite::Result<Vec<Found>> {
    let sql = "SELECT t.id, t.variant, s.position, t.sample, t.rotation, t.verdict, t.gold_position, t.usage,
                   t.cost, t.narrative, n.note
               FROM set_questions s JOIN trials t ON t.question = s.question LEFT JOIN notes n ON n.trial = t.id
               WHERE s.set_name = ? AND t.intervention IS NULL";
    connection.all(sql, [set], |row| {
        let verdict: Verdict = json(row, 5)?;
        let summary = Summary {
            id: TrialId(row.get(0)?),
            variant: 0,
            question: row.get::<_, u32>(2)? as usize,
            sample: row.get(3)?,
            rotation: row.get(4)?,
            outcome: verdict.outcome,
            score: verdict.score,
            answer: verdict.answer,
            gold_position: row.get::<_, Option<u32>>(6)?.map(|position| position as usize),
            followed_up: verdict.followed_up,
            leaked: verdict.leak.is_some(),
            usage: json(row, 7)?,
            cost: row.get(8)?,
            counts: None,
            note: nullable_json::<Box<Note>>(row, 10)?,
        };
        Ok((summary, row.get(1)?, row.get(9)?))
    })
}

fn judgements(connection: &Connection) -> rusqlite::Result<HashMap<Digest, Vec<Judged>>> {
    let mut judged: HashMap<Digest, Vec<Judged>> = HashMap::new();
    connection.all(
        "SELECT narrative, judge, counts, used FROM judgements WHERE counts IS NOT NULL",
        [],
        |row| {
            let one = Judged { judge: row.get(1)?, counts: json(row, 2)?, used: row.get(3)? };
            judged.entry(row.get(0)?).or_default().push(one);
            Ok(())
        },
    )?;
    Ok(judged)
}

fn correct(results: &mut Results) {
    for index in 0..results.trials.len() {
        let trial = &results.trials[index];
        let Some(note) = trial.note.clone() else { continue };
        if let Some((outcome, score)) = note.corrected(&results.job(trial).arranged()) {
            let trial = &mut results.trials[index];
            (trial.outcome, trial.score, trial.answer) = (outcome, score, note.correction.flatten());
        }
    }
}
