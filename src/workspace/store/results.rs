//! A set's results: its variants, and a summary of each of their trials.

use std::collections::HashMap;
use std::sync::Arc;

use rusqlite::{Row, params};
use serde::de::DeserializeOwned;

use super::columns::{json, nullable_json};
use super::sets::{self, Members, Properties};
use super::variant_names::{self, VariantNames};
use super::{
    Db, EARLIER_REQUEST, Result, Store, StoreError, diagnoses, judgements, opinions, runs, scores_elsewhere,
    trials, variants,
};
use crate::answer::Tolerance;
use crate::question::{self, Kind, Question};
use crate::spelling;
use crate::trial::{
    Digest, HeldOut, Intervention, Job, NamedVariant, Note, Origin, Pick, RERUN, Rerun, Results, Summary,
    TrialId, Verdict, rerun_roll,
};

/// The trials on the set `?1`, without any intervention but those with the label `?2`. With `?3`, each is scored again.
const TRIALS: &str = "
    SELECT s.position, t.variant, t.id, t.sample, t.rotation, -- 0 to 4
        t.verdict, t.gold_position, t.usage, t.cost, t.narrative, -- 5 to 9
        n.note, c.answer, -- 10 and 11
        iif(t.question = s.question AND NOT ?3, NULL, (SELECT question FROM questions WHERE id = t.question)), -- 12
        f.trace, t.imported, t.run, t.intervention, t.rowid -- 13 to 17
    FROM set_questions s JOIN trials t ON t.stem = s.stem
        LEFT JOIN notes n ON n.trial = t.id LEFT JOIN corrections c ON c.reply = t.reply AND c.trial IN (t.id, x'')
        LEFT JOIN traces f ON f.reply = t.reply
    WHERE s.set_name = ?1 AND (t.intervention IS NULL OR iif(json_valid(t.intervention), t.intervention ->> 'label') = ?2)";

impl Store {
    /// Reads a summary of every trial on the questions of `set`.
    pub fn results(&self, set: &str) -> Result<Results> {
        self.results_within(set, None)
    }

    /// As [`Self::results`], with numbers graded by `tolerance` in place of the set's own rule.
    pub fn results_within(&self, set: &str, tolerance: Option<Tolerance>) -> Result<Results> {
        let Some(mut results) = self.read(|db| load(db, set, tolerance))? else {
            let sets = self.sets()?;
            let names = sets.iter().map(|set| set.name.as_str());
            return Err(StoreError::UnknownSet(spelling::unknown("set", set, names)));
        };
        results.show_usual_judges(self.favoured_judge()?.as_deref());
        Ok(results)
    }
}

/// `None` if no set has this name.
fn load(db: &Db, set: &str, tolerance: Option<Tolerance>) -> rusqlite::Result<Option<Results>> {
    // Every query sees the same snapshot, though another process is writing.
    let _snapshot = db.unchecked_transaction()?;
    let Some(Properties { is_gpqa, held_out }) = sets::properties(db, set)? else { return Ok(None) };
    let Members { questions, positions } = sets::members(db, set)?;
    let questions = question::with_tolerance(questions, tolerance);
    let held_out = HeldOut::of(&questions, held_out);
    let wording_names = variant_names::wording_names(db)?;
    let mut results =
        Results { set: set.into(), is_gpqa, held_out, questions, wording_names, ..Results::default() };
    let variants = named_variants(db, set)?;
    fill_trials(db, &mut results, variants, &positions, tolerance.is_some())?;
    results.runs = runs::of_results(db, &results, &positions)?;
    scores_elsewhere::fill(db, &mut results)?;
    results.decide_what_counts();
    let narratives = results.trials.iter().filter_map(|trial| trial.narrative).collect();
    let traced = results.trials.iter().filter_map(|trial| trial.trace.as_ref()?.story).collect();
    results.narratives = judgements::narratives(db, &narratives, &traced)?;
    diagnoses::fill(db, &mut results)?;
    opinions::fill(db, &mut results)?;
    results.damaged = db.damaged.borrow().iter().cloned().collect();
    Ok(Some(results))
}

/// The variants with a trial on some question of a set, the oldest first.
fn named_variants(db: &Db, set: &str) -> rusqlite::Result<Vec<NamedVariant>> {
    // A former id that another variant has taken since would be two variants' in one export.
    let sql = "SELECT id, iif(former_id IN (SELECT id FROM variants), id, ifnull(former_id, id)), rowid FROM variants
               WHERE id IN (SELECT t.variant FROM set_questions s JOIN trials t ON t.stem = s.stem WHERE s.set_name = ?)
               ORDER BY rowid";
    let mut names = variant_names::all(db)?;
    let mut named = Vec::new();
    db.intact_rows("variants", sql, [set], |row| {
        let id = row.get(0)?;
        let exported_id = db.unless_damaged("the former id in ", "variants", row, row.get(1))?.unwrap_or(id);
        let Some(VariantNames { name, alias, label, hidden }) = names.remove(&id) else { return Ok(()) };
        let Some(variant) = variants::load(db, id)?.map(Arc::new) else { return Ok(()) };
        let (judge, scores_elsewhere) = (None, Vec::new());
        named.push(NamedVariant {
            id,
            exported_id,
            name,
            alias,
            label,
            hidden,
            variant,
            judge,
            scores_elsewhere,
        });
        Ok(())
    })?;
    Ok(named)
}

/// Gives `results` its trials and reruns, and those of `variants` that have a trial. `positions` has the stored
/// position of each question of `results`.
fn fill_trials(
    db: &Db,
    results: &mut Results,
    variants: Vec<NamedVariant>,
    positions: &[u32],
    scores_again: bool,
) -> rusqlite::Result<()> {
    let index_of: HashMap<Digest, usize> =
        variants.iter().enumerate().map(|(index, named)| (named.id, index)).collect();
    let mut by_variant: Vec<Vec<Summary>> = variants.iter().map(|_| Vec::new()).collect();
    let mut reruns = Vec::new();
    db.intact_rows("trials", TRIALS, params![results.set, RERUN, scores_again], |row| {
        let Some(&index) = index_of.get(&row.get(1)?) else { return Ok(()) };
        let Ok(question) = positions.binary_search(&row.get(0)?) else { return Ok(()) };
        let named = &variants[index];
        let Some(mut summary) = read_summary(db, row, named, &results.questions[question])? else {
            return Ok(());
        };
        summary.question = question;
        match nullable_json::<Intervention>(row, 16)? {
            Some(change) => reruns.push((named.id, change, summary)),
            None => by_variant[index].push(summary),
        }
        Ok(())
    })?;

    for (named, mut trials) in variants.into_iter().zip(by_variant) {
        if trials.is_empty() {
            continue;
        }
        trials.sort_by_key(|trial| (trial.question, trial.sample, trial.rotation));
        let variant = results.variants.len();
        results.trials.extend(trials.into_iter().map(|trial| Summary { variant, ..trial }));
        results.variants.push(named);
    }
    for (variant, change, trial) in reruns {
        // A rerun's roll tells which variant it was run beside, unless that variant has been deleted.
        let roll = change.rolls.values().next().copied();
        let beside = results.variants.iter().position(|named| Some(rerun_roll(named.id)) == roll);
        if let (Some(beside), Some(variant)) = (beside, results.index_of(variant)) {
            results.reruns.push(Rerun { beside, trial: Summary { variant, ..trial } });
        }
    }
    Ok(())
}

/// Reads a row of [`TRIALS`], scored against `question` as the set has it now. `None` if the model saw other options.
fn read_summary(
    db: &Db,
    row: &Row<'_>,
    named: &NamedVariant,
    question: &Arc<Question>,
) -> rusqlite::Result<Option<Summary>> {
    let id = TrialId(row.get(2)?);
    let (sample, rotation, intervention) = (row.get(3)?, row.get(4)?, nullable_json(row, 16)?);
    let mut job = Job { sample, rotation, intervention, ..Job::new(named.variant.clone(), question.clone()) };
    let mut verdict: Verdict = json(row, 5)?;
    let mut gold_position: Option<u32> = row.get(6)?;
    // The column is null unless the question has changed since the trial was scored.
    if let Some(scored_against) = nullable_json::<Question>(row, 12)? {
        let Some(todays_job) = job.matching(id, named.id) else { return Ok(None) };
        job = todays_job;
        // Finding a leak of the gold answer takes the narrative, and reading another kind of answer the reply.
        let is_read_alike = (scored_against.kind, scored_against.is_kind_implied)
            == (question.kind, question.is_kind_implied);
        if (scored_against.gold != question.gold || !is_read_alike)
            && let Some(trial) = trials::load(db, job.clone())?
        {
            verdict = trial.verdict.unwrap_or(verdict);
        }
        let arranged = job.arranged();
        gold_position = trials::gold_position(&arranged);
        verdict = verdict.scored(&arranged);
        let was_told_the_type =
            matches!(scored_against.kind, Kind::Integer | Kind::Numeric) && !scored_against.is_kind_implied;
        if was_told_the_type && question.is_kind_implied && named.variant.origin.is_none() {
            verdict.adaptations.push(EARLIER_REQUEST.into());
        }
    }
    let mut note: Option<Box<Note>> = optional_json(db, "the note on ", row, 10)?;
    if let Some(correction) = optional_json(db, "the correction of ", row, 11)? {
        verdict = verdict.corrected(&correction, &job.arranged()).unwrap_or(verdict);
        note.get_or_insert_default().correction = Some(correction);
    }
    let narrative: Option<Digest> = row.get(9)?;
    Ok(Some(Summary {
        id,
        variant: 0,
        question: 0,
        sample: job.sample,
        rotation: job.rotation,
        run: db.unless_damaged("the run of ", "trials", row, row.get(15))?.flatten(),
        is_counted: true,
        origin: Origin { pick: Pick::Hand, began: None },
        outcome: verdict.outcome,
        score: verdict.score,
        graded_by: verdict.graded_by(),
        grader: verdict.model_grade.map(|grade| grade.grader),
        answer: verdict.answer,
        gold_position: gold_position.map(|position| position as usize),
        followed_up: verdict.followed_up,
        leaked: verdict.leak.is_some(),
        cut_off_early: verdict.cut_off_early,
        story_unchanged: verdict.story_unchanged,
        adaptations: verdict.adaptations,
        chain_votes: verdict.chain_votes.into(),
        is_unsettled: false,
        usage: json(row, 7)?,
        cost: row.get(8)?,
        narrative: if named.variant.narrates() { narrative } else { None },
        judged: None,
        diagnosis: None,
        opinions: Vec::new(),
        their_reading: optional_json(db, "the imported answer of ", row, 14)?,
        note,
        trace: optional_json(db, "the trace of ", row, 13)?,
    }))
}

/// Reads a column that a trial can do without. `None` if it is null, or damaged, which is noted as `part`.
fn optional_json<T: DeserializeOwned>(
    db: &Db,
    part: &str,
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<Option<T>> {
    Ok(db.unless_damaged(part, "trials", row, nullable_json(row, column))?.flatten())
}
