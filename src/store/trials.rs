//! Whole trials, their judgements and their notes.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use super::columns::{Json, Queries, json, nullable_json};
use super::{Store, now, sets, variants};
use crate::answer::READER_VERSION;
use crate::prompt::PromptName;
use crate::question::{Gold, Kind, Question};
use crate::trial::{
    CallKey, Digest, Job, Judge, Judgement, Mark, Note, Stage, StageId, StageState, Trial, TrialId, Verdict,
};

/// A stage without its texts, which are its call's.
#[derive(Serialize, Deserialize)]
struct StageRow {
    id: StageId,
    key: Option<CallKey>,
    mark: Option<Mark>,
    error: Option<String>,
}

const JOBS: &str =
    "SELECT v.variant, q.question, t.sample, t.rotation, t.intervention, t.verdict, t.stages, t.id
    FROM trials t JOIN variants v ON v.id = t.variant JOIN questions q ON q.id = t.question";

fn job(row: &Row<'_>) -> rusqlite::Result<Job> {
    Ok(Job {
        variant: json(row, 0)?,
        question: json(row, 1)?,
        sample: row.get(2)?,
        rotation: row.get(3)?,
        intervention: nullable_json(row, 4)?,
    })
}

fn called(connection: &Connection, id: StageId, key: CallKey) -> rusqlite::Result<Option<Stage>> {
    connection.one("SELECT model, messages, seconds, completion FROM calls WHERE key = ?", [key.0], |row| {
        let state = StageState::Done { reused: true, seconds: row.get(2)? };
        Ok(Stage {
            key: Some(key),
            completion: json(row, 3)?,
            ..Stage::new(id, json(row, 0)?, json(row, 1)?, state)
        })
    })
}

fn stage(connection: &Connection, job: &Job, row: StageRow) -> rusqlite::Result<Stage> {
    let stored = row.key.map(|key| called(connection, row.id, key)).transpose()?.flatten();
    let stage = stored.unwrap_or_else(|| {
        let state = row.error.map_or(StageState::Missing, StageState::Failed);
        let mut stage = Stage::new(row.id, job.variant.model_for(row.id.prompt).clone(), Vec::new(), state);
        if let Some(text) = job.intervention.as_ref().and_then(|edits| edits.texts.get(&row.id.prompt)) {
            stage.completion.reply.clone_from(text);
            stage.state = StageState::Edited;
        }
        stage
    });
    Ok(Stage { mark: row.mark, ..stage })
}

fn load(connection: &Connection, id: TrialId, judge: Option<&str>) -> rusqlite::Result<Option<Trial>> {
    let found = connection.one(&format!("{JOBS} WHERE t.id = ?"), [id.0], |row| {
        Ok((job(row)?, json::<Verdict>(row, 5)?, json::<Vec<StageRow>>(row, 6)?))
    })?;
    let Some((job, verdict, rows)) = found else { return Ok(None) };
    let stages = rows.into_iter().map(|row| stage(connection, &job, row)).collect::<Result<_, _>>()?;
    let mut trial = Trial { stages, verdict: Some(verdict), ..Trial::new(job) };
    if let Some((narrative, judge)) = trial.narrative().map(Digest::of).zip(judge) {
        let sql = "SELECT call, judgement FROM judgements WHERE narrative = ? AND judge = ?";
        let found = connection.one(sql, params![narrative, judge], |row| Ok((row.get(0)?, json(row, 1)?)))?;
        if let Some((key, judgement)) = found {
            trial.stages.extend(called(connection, PromptName::Judge.into(), CallKey(key))?);
            trial.judgement = Some(judgement);
        }
    }
    Ok(Some(trial))
}

fn gold_position(question: &Question) -> Option<u32> {
    match &question.gold {
        Some(Gold::Options(indices)) if question.kind == Kind::Single => {
            u32::try_from(*indices.first()?).ok()
        }
        _ => None,
    }
}

impl Store {
    /// Saves a trial that has ended. An error never replaces a result.
    pub fn save_trial(&self, trial: &Trial) -> Result<()> {
        let Some(verdict) = &trial.verdict else { return Ok(()) };
        let own_stages = trial.stages.iter().filter(|stage| stage.id.prompt != PromptName::Judge);
        let row = |stage: &Stage| {
            let error = if let StageState::Failed(error) = &stage.state { Some(error.clone()) } else { None };
            StageRow { id: stage.id, key: stage.key, mark: stage.mark.clone(), error }
        };
        let (usage, cost) = trial.expense();
        self.write(|connection| {
            connection.run(
                "INSERT INTO trials VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
                 ON CONFLICT (id) DO UPDATE SET outcome = ?7, verdict = ?8, reader = ?9, usage = ?11, cost = ?12,
                     narrative = ?13, updated = ?14, stages = ?15
                 WHERE ?7 != 'error' OR outcome = 'error'",
                params![
                    trial.id.0,
                    variants::save(connection, &trial.job.variant)?.0,
                    sets::save_question(connection, &trial.job.question)?,
                    trial.job.sample,
                    trial.job.rotation,
                    trial.job.intervention.as_ref().map(Json),
                    verdict.outcome.name(),
                    Json(verdict),
                    READER_VERSION,
                    gold_position(&trial.question),
                    Json(usage),
                    cost,
                    trial.narrative().map(Digest::of),
                    now(),
                    Json(own_stages.map(row).collect::<Vec<_>>()),
                ],
            )
        })?;
        Ok(())
    }

    pub fn save_judgement(
        &self,
        narrative: &str,
        judge: &Judge,
        call: CallKey,
        judgement: &Result<Judgement, String>,
    ) -> Result<()> {
        let counts = judgement.as_ref().ok().map(|judgement| Json(judgement.counts()));
        let values = params![Digest::of(narrative), judge.name(), call.0, counts, now(), Json(judgement)];
        self.write(|connection| {
            connection.run("REPLACE INTO judgements VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
        })
    }

    /// With its judgement by `judge`, as `Judge::name` gives it, if there is one.
    pub fn trial(&self, id: TrialId, judge: Option<&str>) -> Result<Option<Trial>> {
        self.read(|connection| load(connection, id, judge))
    }

    /// The last other trial of this question and method, whatever its variant.
    pub fn latest_trial(&self, like: &Job, judge: Option<&str>) -> Result<Option<Trial>> {
        let sql = "SELECT t.id FROM trials t JOIN variants v ON v.id = t.variant
                   WHERE t.id != ? AND t.question = ? AND t.intervention IS NULL AND t.outcome != 'error'
                       AND v.variant ->> 'method' = ? ORDER BY t.updated DESC LIMIT 1";
        self.read(|connection| {
            let values = params![like.id().0, Digest::of(&like.question), like.variant.method.name()];
            let id = connection.one(sql, values, |row| row.get(0))?;
            id.map_or(Ok(None), |id| load(connection, TrialId(id), judge))
        })
    }

    /// The interventions on a trial, the oldest first.
    pub fn interventions(&self, parent: &Job) -> Result<Vec<(Job, Verdict)>> {
        let sql = format!(
            "{JOBS} WHERE t.question = ? AND t.variant = ? AND t.sample = ? AND t.rotation = ?
             AND t.intervention IS NOT NULL ORDER BY t.rowid"
        );
        let values =
            params![Digest::of(&parent.question), parent.variant.id(), parent.sample, parent.rotation];
        self.read(|connection| connection.all(&sql, values, |row| Ok((job(row)?, json(row, 5)?))))
    }

    /// Trials whose answers an earlier reader has read.
    pub fn outdated_trials(&self) -> Result<Vec<TrialId>> {
        let sql = "SELECT id FROM trials WHERE reader < ? AND outcome != 'error'";
        self.read(|connection| connection.all(sql, [READER_VERSION], |row| row.get(0).map(TrialId)))
    }

    /// A variant's trials with `needle` in a reply, in any case.
    pub fn search(&self, variant: Digest, needle: &str) -> Result<HashSet<TrialId>> {
        let sql = "SELECT t.id, c.completion ->> 'reply' FROM trials t, json_each(t.stages) s
                   JOIN calls c ON c.key = unhex(s.value ->> 'key') WHERE t.variant = ?";
        let needle = needle.to_lowercase();
        let hit = |row: &Row<'_>| {
            let found = row.get_ref(1)?.as_str()?.to_lowercase().contains(&needle);
            Ok(found.then_some(TrialId(row.get(0)?)))
        };
        self.read(|connection| Ok(connection.all(sql, [variant], hit)?.into_iter().flatten().collect()))
    }

    pub fn note(&self, trial: TrialId) -> Result<Note> {
        let sql = "SELECT note FROM notes WHERE trial = ?";
        self.read(|connection| Ok(connection.one(sql, [trial.0], |row| json(row, 0))?.unwrap_or_default()))
    }

    pub fn save_note(&self, trial: TrialId, note: &Note) -> Result<()> {
        self.write(|connection| {
            connection.run("REPLACE INTO notes VALUES (?, ?)", params![trial.0, Json(note)]).map(drop)
        })
    }
}
