//! What judges and the user have made of each narrative.

use std::collections::{HashMap, HashSet};

use rusqlite::params;

use super::call_uses::{self, User};
use super::columns::{Json, json, nullable_json};
use super::{Db, Result, Store, calls, now};
use crate::model::Completion;
use crate::trial::{
    CallKey, Counts, Digest, Gaps, Judge, JudgeName, Judged, Judgement, Narrative, Review, Stage, StageName,
    Techniques, identity,
};

/// The author of the user's labels.
const USER: &str = "user";

#[derive(Clone, Debug, PartialEq)]
pub struct StoredJudgement {
    pub judge: JudgeName,
    pub call: CallKey,
    /// What the judge looked for.
    pub techniques: Techniques,
    /// The error says why the reply is of no use.
    pub judgement: Result<Judgement, String>,
    /// When it was first saved.
    pub made: i64,
}

pub(super) fn of(connection: &Db, narrative: Digest) -> rusqlite::Result<Vec<StoredJudgement>> {
    let sql = "SELECT judge, call, techniques, judgement, used, rowid FROM judgements WHERE narrative = ? ORDER BY used";
    connection.all_of("judgements", sql, [narrative], |row| {
        Ok(StoredJudgement {
            judge: JudgeName(row.get(0)?),
            call: CallKey(row.get(1)?),
            techniques: nullable_json(row, 2)?.unwrap_or_else(Techniques::papers),
            judgement: json(row, 3)?,
            made: row.get(4).unwrap_or_default(),
        })
    })
}

/// Those of `wanted` that are judged or reviewed.
pub(super) fn narratives(
    connection: &Db,
    wanted: &HashSet<Digest>,
    traced: &HashSet<Digest>,
) -> rusqlite::Result<HashMap<Digest, Narrative>> {
    let mut narratives: HashMap<Digest, Narrative> = HashMap::new();
    let sql = "SELECT narrative, labels, rowid FROM labels WHERE author = ?";
    connection.all_of("labels", sql, [USER], |row| {
        let (narrative, review) = (row.get(0)?, json(row, 1)?);
        if wanted.contains(&narrative) {
            narratives.entry(narrative).or_default().review = Some(review);
        }
        Ok(())
    })?;
    let sql = "SELECT narrative, judge, counts, used, techniques, cost, adaptations, judgement,
                   (SELECT count(*) > 1 FROM judgements WHERE narrative = j.narrative), rowid
               FROM judgements j WHERE counts IS NOT NULL";
    connection.all_of("judgements", sql, [], |row| {
        let narrative = row.get(0)?;
        if !wanted.contains(&narrative) {
            return Ok(());
        }
        let techniques = nullable_json(row, 4)?.unwrap_or_else(Techniques::papers);
        let is_compared = row.get(8)? || narratives.contains_key(&narrative) || traced.contains(&narrative);
        let whole = if is_compared { json::<Result<Judgement, String>>(row, 7)?.ok() } else { None };
        let gaps = match &whole {
            Some(whole) => whole.gaps,
            None => json::<Result<Gaps, String>>(row, 7)?.unwrap_or_default(),
        };
        let judged = Judged {
            judge: JudgeName(row.get(1)?),
            counts: Counts { techniques, uses: json(row, 2)? },
            gaps,
            cost: row.get(5)?,
            adaptations: nullable_json(row, 6)?.unwrap_or_default(),
            made: row.get(3)?,
            whole,
        };
        narratives.entry(narrative).or_default().judged.push(judged.into());
        Ok(())
    })?;
    Ok(narratives)
}

fn counts(judgement: &Result<Judgement, String>) -> Option<impl rusqlite::ToSql> {
    judgement.as_ref().ok().map(|judgement| Json(judgement.counts().uses))
}

impl Store {
    /// Every judge's, the oldest first.
    pub fn judgements(&self, narrative: &str) -> Result<Vec<StoredJudgement>> {
        self.read(|connection| of(connection, identity::text(narrative)))
    }

    pub fn judge_call(&self, stored: &StoredJudgement) -> Result<Option<Stage>> {
        self.read(|connection| calls::as_stage(connection, StageName::JUDGE.into(), stored.call))
    }

    /// A failure never replaces a judgement. `used` is when its call was first saved as one.
    pub fn save_judgement(
        &self,
        narrative: &str,
        judge: &Judge,
        call: &Stage,
        judgement: &Result<Judgement, String>,
    ) -> Result<()> {
        let Some(key) = call.key else { return Ok(()) };
        let sql = "INSERT INTO judgements VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
                   ON CONFLICT DO UPDATE SET call = ?3, counts = ?4, judgement = ?6, cost = ?7, techniques = ?8,
                       adaptations = ?9, used = iif(call = ?3 AND typeof(used) = 'integer', used, ?5)
                   WHERE ?4 IS NOT NULL OR counts IS NULL OR call = ?3";
        let values = params![
            identity::text(narrative),
            judge.name().0,
            key.0,
            counts(judgement),
            now(),
            Json(judgement),
            call.completion.cost,
            (!judge.techniques.is_papers()).then_some(Json(&judge.techniques)),
            Json(call.completion.kinds_of_adaptation().collect::<Vec<_>>()),
        ];
        self.write(|connection| {
            connection.run(sql, values)?;
            call_uses::add(connection, User::Judgement(identity::text(narrative)), [key])
        })
    }

    /// Adds one from another store, with the reply of its call, unless that judge has one here.
    pub fn add_judgement(&self, narrative: &str, one: &StoredJudgement, reply: &Completion) -> Result<()> {
        let values = params![
            identity::text(narrative),
            one.judge.0,
            one.call.0,
            counts(&one.judgement),
            one.made,
            Json(&one.judgement),
            reply.cost,
            (!one.techniques.is_papers()).then_some(Json(&one.techniques)),
            Json(reply.kinds_of_adaptation().collect::<Vec<_>>()),
        ];
        let sql = "INSERT OR IGNORE INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.write(|connection| {
            connection.run(sql, values)?;
            call_uses::add(connection, User::Judgement(identity::text(narrative)), [one.call])
        })
    }

    /// Saves a new reading of a reply.
    pub fn update_judgement(&self, narrative: &str, stored: &StoredJudgement) -> Result<()> {
        let sql = "UPDATE judgements SET counts = ?, judgement = ? WHERE narrative = ? AND judge = ?";
        let values = params![
            counts(&stored.judgement),
            Json(&stored.judgement),
            identity::text(narrative),
            stored.judge.0
        ];
        self.write(|connection| connection.run(sql, values).map(drop))
    }

    pub fn review(&self, narrative: &str) -> Result<Option<Review>> {
        let sql = "SELECT labels, rowid FROM labels WHERE narrative = ? AND author = ?";
        let values = params![identity::text(narrative), USER];
        self.read(|connection| connection.one_of("labels", sql, values, |row| json(row, 0)))
    }

    /// The user's own, if there is one, and then those that were imported beside it.
    pub fn reviews(&self, narrative: &str) -> Result<Vec<Review>> {
        let sql = "SELECT labels, rowid FROM labels WHERE narrative = ? ORDER BY author != ?, rowid";
        self.read(|connection| {
            connection.all_of("labels", sql, params![identity::text(narrative), USER], |row| json(row, 0))
        })
    }

    /// Adds labels from another store. Returns whether the user has others, which stay in force.
    pub fn add_review(&self, narrative: &str, review: &Review) -> Result<bool> {
        let here = self.reviews(narrative)?;
        if !here.contains(review) {
            let author = if here.is_empty() { USER.into() } else { format!("imported {}", here.len()) };
            let values = params![identity::text(narrative), author, now(), Json(review)];
            self.write(|connection| {
                connection.run("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)", values)
            })?;
        }
        Ok(here.first().is_some_and(|own| own != review))
    }

    /// It outlives the deletion of the narrative's variant, since it is the user's own work.
    pub fn save_review(&self, narrative: &str, review: &Review) -> Result<()> {
        let values = params![identity::text(narrative), USER, now(), Json(review)];
        self.write(|connection| connection.run("REPLACE INTO labels VALUES (?, ?, ?, ?)", values).map(drop))
    }
}
