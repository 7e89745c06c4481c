//! What each judge found in each narrative.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rusqlite::params;

use super::call_uses::{self, Owner};
use super::columns::{Json, json, nullable_json};
use super::{Db, Result, Store, calls, now, reviews};
use crate::model::Completion;
use crate::trial::{
    CallKey, Counts, Digest, Gaps, Judge, JudgeName, Judged, Judgement, Narrative, Stage, StageName,
    Techniques, identity,
};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredJudgement {
    pub judge: JudgeName,
    pub call: CallKey,
    /// What the judge looked for.
    pub techniques: Techniques,
    /// The error says why the judge's reply is of no use.
    pub judgement: Result<Judgement, String>,
    /// When the call was first saved as this judge's judgement. The column is `used`.
    pub made: i64,
}

impl StoredJudgement {
    /// The column `counts`, which is null for a failure.
    fn counts(&self) -> Option<Json<Arc<[u32]>>> {
        Some(Json(self.judgement.as_ref().ok()?.counts().uses))
    }
}

/// Every judge's judgement of a narrative, the oldest first.
pub(super) fn of_narrative(db: &Db, narrative: Digest) -> rusqlite::Result<Vec<StoredJudgement>> {
    let sql = "SELECT judge, call, techniques, judgement, used, rowid FROM judgements WHERE narrative = ? ORDER BY used";
    db.intact_rows("judgements", sql, [narrative], |row| {
        Ok(StoredJudgement {
            judge: JudgeName(row.get(0)?),
            call: CallKey(row.get(1)?),
            techniques: nullable_json(row, 2)?.unwrap_or_else(Techniques::papers),
            judgement: json(row, 3)?,
            made: row.get(4).unwrap_or_default(),
        })
    })
}

/// The judgements and the user's review of each narrative in `wanted` that has any. A judgement is read whole only
/// where there is something to compare it with: another judgement, a review, or a trace, as for those in `traced`.
pub(super) fn narratives(
    db: &Db,
    wanted: &HashSet<Digest>,
    traced: &HashSet<Digest>,
) -> rusqlite::Result<HashMap<Digest, Narrative>> {
    let mut narratives = reviews::reviewed_narratives(db, wanted)?;
    let sql = "SELECT narrative, judge, counts, used, techniques, cost, adaptations, judgement,
                   (SELECT count(*) > 1 FROM judgements WHERE narrative = j.narrative), rowid
               FROM judgements j WHERE counts IS NOT NULL";
    db.intact_rows("judgements", sql, [], |row| {
        let narrative = row.get(0)?;
        if !wanted.contains(&narrative) {
            return Ok(());
        }
        let techniques = nullable_json(row, 4)?.unwrap_or_else(Techniques::papers);
        let has_other_judge: bool = row.get(8)?;
        let is_compared =
            has_other_judge || narratives.contains_key(&narrative) || traced.contains(&narrative);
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

impl Store {
    /// Every judge's judgement of a narrative, the oldest first.
    pub fn judgements(&self, narrative: &str) -> Result<Vec<StoredJudgement>> {
        self.judgements_by_digest(identity::text(narrative))
    }

    /// As [`Self::judgements`], given the digest of the narrative's text.
    pub fn judgements_by_digest(&self, narrative: Digest) -> Result<Vec<StoredJudgement>> {
        self.read(|db| of_narrative(db, narrative))
    }

    /// The call that a judgement was read from.
    pub fn judge_call(&self, stored: &StoredJudgement) -> Result<Option<Stage>> {
        self.read(|db| calls::load_stage(db, StageName::JUDGE.into(), stored.call))
    }

    /// Saves what was read from a judge's `call`. A failure never replaces the judgement of another call.
    pub fn save_judgement(
        &self,
        narrative: &str,
        judge: &Judge,
        call: &Stage,
        judgement: &Result<Judgement, String>,
    ) -> Result<()> {
        let Some(key) = call.key else { return Ok(()) };
        let stored = StoredJudgement {
            judge: judge.name(),
            call: key,
            techniques: judge.techniques.clone(),
            judgement: judgement.clone(),
            made: now(),
        };
        let update =
            "UPDATE SET call = ?3, counts = ?4, judgement = ?6, cost = ?7, techniques = ?8, adaptations = ?9,
                          used = iif(call = ?3 AND typeof(used) = 'integer', used, ?5)
                      WHERE ?4 IS NOT NULL OR counts IS NULL OR call = ?3";
        self.insert_judgement(identity::text(narrative), &stored, &call.completion, update)
    }

    /// Notes that a judgement of `narrative` rests on these calls too, so that they are deleted with it.
    pub fn keep_for_judgement(&self, narrative: &str, calls: &[CallKey]) -> Result<()> {
        let owner = Owner::Judgement { narrative: identity::text(narrative) };
        self.write(|db| call_uses::add(db, owner, calls.iter().copied()))
    }

    /// Adds a judgement from another store, whose call gave `reply`, unless that judge has one here.
    pub fn add_judgement(
        &self,
        narrative: Digest,
        stored: &StoredJudgement,
        reply: &Completion,
    ) -> Result<()> {
        self.insert_judgement(narrative, stored, reply, "NOTHING")
    }

    /// `on_conflict` is the SQL for what to do where the judge has judged the narrative before.
    fn insert_judgement(
        &self,
        narrative: Digest,
        stored: &StoredJudgement,
        reply: &Completion,
        on_conflict: &str,
    ) -> Result<()> {
        let sql = format!(
            "INSERT INTO judgements VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO {on_conflict}"
        );
        let values = params![
            narrative,
            stored.judge.0,
            stored.call.0,
            stored.counts(),
            stored.made,
            Json(&stored.judgement),
            reply.cost,
            if stored.techniques.is_papers() { None } else { Some(Json(&stored.techniques)) },
            Json(Vec::from_iter(reply.kinds_of_adaptation())),
        ];
        self.write(|db| {
            db.run(&sql, values)?;
            call_uses::add(db, Owner::Judgement { narrative }, [stored.call])
        })
    }

    /// Saves a new reading of a judge's stored reply.
    pub fn update_judgement(&self, narrative: &str, stored: &StoredJudgement) -> Result<()> {
        let sql = "UPDATE judgements SET counts = ?, judgement = ? WHERE narrative = ? AND judge = ?";
        self.execute(
            sql,
            params![stored.counts(), Json(&stored.judgement), identity::text(narrative), stored.judge.0],
        )
    }
}
