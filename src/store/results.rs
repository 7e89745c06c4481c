//! A set's trials in brief.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::Row;

use super::columns::{json, nullable_json};
use super::labels::{self, Naming};
use super::{Db, Result, Store, StoreError, sets, trials, variants};
use crate::question::Question;
use crate::spelling;
use crate::trial::{
    Counts, Digest, Job, NamedVariant, Note, Results, Summary, Techniques, Trial, TrialId, Variant, Verdict,
};

struct Judged {
    judge: String,
    counts: Counts,
    cost: Option<f64>,
    used: i64,
    adaptations: Vec<String>,
}

struct TrialRow {
    summary: Summary,
    narrative: Option<Digest>,
}

impl Store {
    pub fn results(&self, set: &str) -> Result<Results> {
        let results = self.read(|connection| {
            // One snapshot, though another process is writing.
            let _snapshot = connection.unchecked_transaction()?;
            let head = sets::head(connection, set)?.map(|sets::Head { is_gpqa, held_out }| Results {
                set: set.into(),
                is_gpqa,
                held_out,
                ..Results::default()
            });
            head.map(|results| fill(connection, results)).transpose()
        })?;
        match results {
            Some(results) => Ok(results),
            None => Err(StoreError::UnknownSet(spelling::unknown(
                "set",
                set,
                self.sets()?.iter().map(|set| set.name.as_str()),
            ))),
        }
    }
}

fn fill(connection: &Db, mut results: Results) -> rusqlite::Result<Results> {
    let (positions, questions): (Vec<u32>, _) = sets::members(connection, &results.set)?.into_iter().unzip();
    results.questions = questions;
    results.wording_names = labels::wording_names(connection)?;
    // A former id that another variant has taken since would be two variants' in one export.
    let sql = "SELECT id, iif(former_id IN (SELECT id FROM variants), id, ifnull(former_id, id)), rowid FROM variants
               WHERE id IN (SELECT t.variant FROM set_questions s JOIN trials t ON t.stem = s.stem WHERE s.set_name = ?)
               ORDER BY rowid";
    let mut namings = labels::namings(connection)?;
    let variants = connection.all_of("variants", sql, [&results.set], |row| {
        let id = row.get(0)?;
        let exported_id = connection.field("the former id in ", "variants", row, 1)?.unwrap_or(id);
        let Some(Naming { name, alias, label, hidden }) = namings.remove(&id) else { return Ok(None) };
        let named = |variant: Variant| NamedVariant {
            id,
            exported_id,
            name,
            alias,
            label,
            hidden,
            variant: variant.into(),
            judge: None,
        };
        Ok(variants::load(connection, id)?.map(named))
    })?;
    let variants: Vec<NamedVariant> = variants.into_iter().flatten().collect();
    let mut by_variant: Vec<Vec<TrialRow>> = variants.iter().map(|_| Vec::new()).collect();
    let index_of: HashMap<Digest, usize> =
        variants.iter().enumerate().map(|(index, named)| (named.id, index)).collect();
    connection.all_of("trials", TRIALS, [&results.set], |row| {
        if let (Some(&index), Ok(question)) =
            (index_of.get(&row.get(1)?), positions.binary_search(&row.get(0)?))
        {
            let found = trial_row(connection, row, &variants[index], &results.questions[question])?;
            by_variant[index]
                .extend(found.map(|row| TrialRow { summary: Summary { question, ..row.summary }, ..row }));
        }
        Ok(())
    })?;

    let judged = judgements(connection)?;
    for (named, mut rows) in variants.into_iter().zip(by_variant).filter(|(_, rows)| !rows.is_empty()) {
        rows.sort_by_key(|row| (row.summary.question, row.summary.sample, row.summary.rotation));
        let wanted = Techniques::papers_and(&named.variant.techniques);
        let judgements_of = |narrative: Option<Digest>| {
            let all = narrative.and_then(|narrative| judged.get(&narrative)).into_iter().flatten();
            all.filter(|judged| judged.counts.techniques == wanted)
        };
        let judge = main_judge(rows.iter().flat_map(|row| judgements_of(row.narrative)));
        let variant = results.variants.len();
        results.trials.extend(rows.into_iter().map(|mut row| {
            let judged = judgements_of(row.narrative).find(|judged| Some(&judged.judge) == judge.as_ref());
            let judge_cost = judged.map_or(Some(0.0), |judged| judged.cost);
            let adaptations = judged.iter().flat_map(|judged| &judged.adaptations);
            row.summary.adaptations.extend(adaptations.map(|words| format!("for the judge, {words}")));
            Summary { variant, counts: judged.map(|judged| judged.counts.clone()), judge_cost, ..row.summary }
        }));
        results.variants.push(NamedVariant { judge, ..named });
    }
    results.damaged = connection.damaged.borrow().iter().cloned().collect();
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

const TRIALS: &str = "
    SELECT s.position, t.variant, t.id, t.sample, t.rotation, t.verdict, t.gold_position, t.usage, t.cost,
        t.narrative, n.note, c.answer, iif(t.question = s.question, NULL, (SELECT question FROM questions WHERE id = t.question)),
        t.rowid
    FROM set_questions s JOIN trials t ON t.stem = s.stem
        LEFT JOIN notes n ON n.trial = t.id LEFT JOIN corrections c ON c.reply = t.reply AND c.trial IN (t.id, x'')
    WHERE s.set_name = ? AND t.intervention IS NULL";

/// A row of `TRIALS`, scored against `question` as the set has it now. `None` if the model saw another one.
fn trial_row(
    connection: &Db,
    row: &Row<'_>,
    named: &NamedVariant,
    question: &Arc<Question>,
) -> rusqlite::Result<Option<TrialRow>> {
    let id = TrialId(row.get(2)?);
    let mut job = Job {
        sample: row.get(3)?,
        rotation: row.get(4)?,
        ..Job::new(named.variant.clone(), question.clone())
    };
    let (mut verdict, mut gold_position): (Verdict, Option<u32>) = (json(row, 5)?, row.get(6)?);
    if let Some(then) = nullable_json::<Question>(row, 12)? {
        let Some(today) = job.matching(id, named.id) else { return Ok(None) };
        job = today;
        let seen = job.arranged();
        gold_position = trials::gold_position(&seen);
        // A leak can be the gold number, and finding that takes the narrative.
        let reloaded = if then.gold == question.gold {
            None
        } else {
            trials::load(connection, Trial::new(job.clone()))?
        };
        verdict = reloaded.and_then(|trial| trial.verdict).unwrap_or(verdict).scored(&seen);
    }
    let mut note = connection
        .unless_damaged("the note on ", "trials", row, nullable_json::<Box<Note>>(row, 10))?
        .flatten();
    if let Some(correction) =
        connection.unless_damaged("the correction of ", "trials", row, nullable_json(row, 11))?.flatten()
    {
        let note = note.get_or_insert_default();
        note.correction = Some(correction);
        (verdict.outcome, verdict.score) =
            note.corrected(&job.arranged()).unwrap_or((verdict.outcome, verdict.score));
        verdict.answer = note.correction.clone().flatten();
    }
    let summary = Summary {
        id,
        variant: 0,
        question: 0,
        sample: job.sample,
        rotation: job.rotation,
        outcome: verdict.outcome,
        score: verdict.score,
        answer: verdict.answer,
        gold_position: gold_position.map(|position| position as usize),
        followed_up: verdict.followed_up,
        leaked: verdict.leak.is_some(),
        cut_off_early: verdict.cut_off_early,
        adaptations: verdict.adaptations,
        usage: json(row, 7)?,
        cost: row.get(8)?,
        judge_cost: None,
        counts: None,
        note,
    };
    Ok(Some(TrialRow { summary, narrative: row.get(9)? }))
}

fn judgements(connection: &Db) -> rusqlite::Result<HashMap<Digest, Vec<Judged>>> {
    let mut judged: HashMap<Digest, Vec<Judged>> = HashMap::new();
    let sql = "SELECT narrative, judge, counts, used, techniques, cost, adaptations, rowid FROM judgements
               WHERE counts IS NOT NULL";
    connection.all_of("judgements", sql, [], |row| {
        let counts = Counts {
            techniques: nullable_json(row, 4)?.unwrap_or_else(Techniques::papers),
            uses: json(row, 2)?,
        };
        judged.entry(row.get(0)?).or_default().push(Judged {
            judge: row.get(1)?,
            counts,
            cost: row.get(5)?,
            used: row.get(3)?,
            adaptations: nullable_json(row, 6)?.unwrap_or_default(),
        });
        Ok(())
    })?;
    Ok(judged)
}
