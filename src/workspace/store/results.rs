//! A set's trials in brief.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::Row;

use super::columns::{json, nullable_json};
use super::labels::{self, Naming};
use super::{Db, Result, Store, StoreError, elsewhere, judgements, opinions, runs, sets, trials, variants};
use crate::question::Question;
use crate::spelling;
use crate::trial::{
    Digest, Intervention, Job, NamedVariant, Note, Origin, Pick, RERUN, Rerun, Results, Summary, Trial,
    TrialId, Variant, Verdict, rerun_roll,
};

/// After a set's name, it asks for the recorded trials on that set. No file's name has a slash.
pub const RECORDED_SUFFIX: &str = "/recorded";

impl Store {
    /// The user's own trials, or else the recorded ones, and never both.
    pub fn results(&self, set: &str) -> Result<Results> {
        let (name, set) = (set, set.strip_suffix(RECORDED_SUFFIX).unwrap_or(set));
        let results = self.read(|connection| {
            // One snapshot, though another process is writing.
            let _snapshot = connection.unchecked_transaction()?;
            let head = sets::head(connection, set)?.map(|sets::Head { is_gpqa, held_out }| Results {
                set: set.into(),
                is_gpqa,
                held_out,
                ..Results::default()
            });
            head.map(|results| fill(connection, results, name != set)).transpose()
        })?;
        match results {
            Some(mut results) => {
                results.show_usual_judges(self.favoured_judge()?.as_deref());
                Ok(Results { set: name.into(), ..results })
            }
            None => Err(StoreError::UnknownSet(spelling::unknown(
                "set",
                set,
                self.sets()?.iter().map(|set| set.name.as_str()),
            ))),
        }
    }
}

fn fill(connection: &Db, mut results: Results, recorded: bool) -> rusqlite::Result<Results> {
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
            scores_elsewhere: Vec::new(),
        };
        Ok(variants::load(connection, id)?.filter(|variant| variant.is_recorded() == recorded).map(named))
    })?;
    let variants: Vec<NamedVariant> = variants.into_iter().flatten().collect();
    let mut by_variant: Vec<Vec<Summary>> = variants.iter().map(|_| Vec::new()).collect();
    let index_of: HashMap<Digest, usize> =
        variants.iter().enumerate().map(|(index, named)| (named.id, index)).collect();
    let mut reruns = Vec::new();
    connection.all_of("trials", TRIALS, [&results.set, RERUN], |row| {
        if let (Some(&index), Ok(question)) =
            (index_of.get(&row.get(1)?), positions.binary_search(&row.get(0)?))
        {
            let Some(summary) = trial_row(connection, row, &variants[index], &results.questions[question])?
            else {
                return Ok(());
            };
            let summary = Summary { question, ..summary };
            match nullable_json::<Intervention>(row, 16)? {
                Some(change) => reruns.push((variants[index].id, change, summary)),
                None => by_variant[index].push(summary),
            }
        }
        Ok(())
    })?;

    for (named, mut rows) in variants.into_iter().zip(by_variant).filter(|(_, rows)| !rows.is_empty()) {
        rows.sort_by_key(|row| (row.question, row.sample, row.rotation));
        let variant = results.variants.len();
        results.trials.extend(rows.into_iter().map(|row| Summary { variant, ..row }));
        results.variants.push(named);
    }
    results.reruns = reruns
        .into_iter()
        .filter_map(|(variant, change, trial)| rerun(&results, variant, &change, trial))
        .collect();
    results.runs = runs::of(connection, &results, &positions)?;
    elsewhere::fill(connection, &mut results)?;
    results.decide_what_counts();
    let narratives = results.trials.iter().filter_map(|trial| trial.narrative).collect();
    let traced = results.trials.iter().filter_map(|trial| trial.trace.as_ref()?.story).collect();
    results.narratives = judgements::narratives(connection, &narratives, &traced)?;
    opinions::fill(connection, &mut results)?;
    results.damaged = connection.damaged.borrow().iter().cloned().collect();
    Ok(results)
}

/// `None` once the variant that it was run beside is deleted.
fn rerun(results: &Results, variant: Digest, change: &Intervention, trial: Summary) -> Option<Rerun> {
    let roll = *change.rolls.values().next()?;
    let beside = results.variants.iter().position(|named| rerun_roll(named.id) == roll)?;
    Some(Rerun { beside, trial: Summary { variant: results.index_of(variant)?, ..trial } })
}

const TRIALS: &str = "
    SELECT s.position, t.variant, t.id, t.sample, t.rotation, t.verdict, t.gold_position, t.usage, t.cost,
        t.narrative, n.note, c.answer, iif(t.question = s.question, NULL, (SELECT question FROM questions WHERE id = t.question)),
        f.trace, t.imported, t.run, t.intervention, t.rowid
    FROM set_questions s JOIN trials t ON t.stem = s.stem
        LEFT JOIN notes n ON n.trial = t.id LEFT JOIN corrections c ON c.reply = t.reply AND c.trial IN (t.id, x'')
        LEFT JOIN traces f ON f.reply = t.reply
    WHERE s.set_name = ? AND (t.intervention IS NULL OR iif(json_valid(t.intervention), t.intervention ->> 'label') = ?)";

/// A row of `TRIALS`, scored against `question` as the set has it now. `None` if the model saw another one.
fn trial_row(
    connection: &Db,
    row: &Row<'_>,
    named: &NamedVariant,
    question: &Arc<Question>,
) -> rusqlite::Result<Option<Summary>> {
    let id = TrialId(row.get(2)?);
    let mut job = Job {
        sample: row.get(3)?,
        rotation: row.get(4)?,
        intervention: nullable_json(row, 16)?,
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
    Ok(Some(Summary {
        id,
        variant: 0,
        question: 0,
        sample: job.sample,
        rotation: job.rotation,
        run: connection.field("the run of ", "trials", row, 15)?.flatten(),
        is_counted: true,
        origin: Origin { pick: Pick::Hand, began: None },
        outcome: verdict.outcome,
        score: verdict.score,
        answer: verdict.answer,
        gold_position: gold_position.map(|position| position as usize),
        followed_up: verdict.followed_up,
        leaked: verdict.leak.is_some(),
        cut_off_early: verdict.cut_off_early,
        story_unchanged: verdict.story_unchanged,
        adaptations: verdict.adaptations,
        usage: json(row, 7)?,
        cost: row.get(8)?,
        narrative: row.get::<_, Option<Digest>>(9)?.filter(|_| named.variant.narrates()),
        judged: None,
        opinions: Vec::new(),
        their_reading: connection
            .unless_damaged("the imported answer of ", "trials", row, nullable_json(row, 14))?
            .flatten(),
        note,
        trace: connection.unless_damaged("the trace of ", "trials", row, nullable_json(row, 13))?.flatten(),
    }))
}
