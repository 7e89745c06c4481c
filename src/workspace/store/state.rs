//! Small things to remember between runs, such as where the explorer was left.

use std::collections::BTreeSet;

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::{Json, json};
use super::{Result, Store};
use crate::trial::Digest;

const LAST_RUN: &str = "last-run";
const FURTHER_SETS_RUN: &str = "last-run-further-sets";
const FAVOURED_JUDGE: &str = "favoured-judge";
const JUDGE_CAPS: &str = "judge-caps";

impl Store {
    /// Returns what is remembered under `key`. `None` also for a value that no longer parses.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let sql = "SELECT value, rowid FROM state WHERE key = ?";
        let text: Option<String> = self.read(|db| db.intact_row("state", sql, [key], |row| row.get(0)))?;
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
    }

    pub fn remember(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.execute("REPLACE INTO state VALUES (?, ?)", params![key, Json(value)])
    }

    /// The names of the sets that were run last. If that record is damaged, the name of the set that was opened last.
    pub fn last_run(&self) -> Result<Vec<String>> {
        let sql = "SELECT value, rowid FROM state WHERE key = ?";
        if let Some(first) = self.read(|db| db.intact_row("state", sql, [LAST_RUN], |row| json(row, 0)))? {
            return Ok([vec![first], self.recall(FURTHER_SETS_RUN)?.unwrap_or_default()].concat());
        }
        if !self.read(|db| db.exists(sql, [LAST_RUN]))? {
            return Ok(Vec::new());
        }
        Ok(Vec::from_iter(self.sets()?.into_iter().max_by_key(|set| set.opened).map(|set| set.name)))
    }

    pub fn set_last_run(&self, sets: &[String]) -> Result<()> {
        let Some((first, further)) = sets.split_first() else { return Ok(()) };
        self.remember(FURTHER_SETS_RUN, &further)?;
        self.remember(LAST_RUN, first)
    }

    /// Gives `decide` the dollars that other processes have put down for a study, and puts down what it returns for
    /// this `process`. Both are one transaction, so that two processes cannot take the same money.
    pub fn update_study_spending(
        &self,
        study: Digest,
        process: u64,
        decide: impl FnOnce(f64) -> f64,
    ) -> Result<()> {
        let prefix = format!("spent {} ", String::from(study));
        let own_key = format!("{prefix}{process}");
        self.write(|db| {
            let sql = "SELECT total(value) FROM state WHERE key GLOB ? AND key != ?";
            let dollars = decide(db.query_row(sql, [&format!("{prefix}*"), &own_key], |row| row.get(0))?);
            if dollars > 0.0 {
                db.run("REPLACE INTO state VALUES (?, ?)", params![own_key, Json(dollars)])?;
            } else {
                db.run("DELETE FROM state WHERE key = ?", [&own_key])?;
            }
            Ok(())
        })
    }

    /// The judge that the user last chose for judging alone. Reports show its counts where they can.
    pub fn favoured_judge(&self) -> Result<Option<String>> {
        self.recall(FAVOURED_JUDGE)
    }

    pub fn favour_judge(&self, family: &str) -> Result<()> {
        self.remember(FAVOURED_JUDGE, &family)
    }

    /// Every cap that a judge has been given, without which its calls could not be found again.
    pub fn judge_caps(&self) -> Result<BTreeSet<u32>> {
        Ok(self.recall(JUDGE_CAPS)?.unwrap_or_default())
    }

    pub fn add_judge_cap(&self, cap: Option<u32>) -> Result<()> {
        let Some(cap) = cap else { return Ok(()) };
        let mut caps = self.judge_caps()?;
        if caps.insert(cap) { self.remember(JUDGE_CAPS, &caps) } else { Ok(()) }
    }
}
