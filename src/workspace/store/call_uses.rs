//! Which trial or finding uses which call. A call is deleted only with its last use.

use rusqlite::params;

use super::{Db, Result, Store};
use crate::trial::{CallKey, Digest, Trial, TrialId};

pub(super) enum User {
    Trial(TrialId),
    Opinion(TrialId),
    /// With the replies that the traced answer was read from.
    Trace(Digest),
    /// With its narrative.
    Judgement(Digest),
    /// With the variant that it ran.
    Probe(Digest),
}

pub(super) fn add(
    connection: &Db,
    user: User,
    calls: impl IntoIterator<Item = CallKey>,
) -> rusqlite::Result<()> {
    let (owner, kind) = match user {
        User::Trial(trial) => (trial.0, "trial"),
        User::Opinion(trial) => (trial.0, "opinion"),
        User::Trace(reply) => (reply, "trace"),
        User::Judgement(narrative) => (narrative, "judgement"),
        User::Probe(variant) => (variant, "probe"),
    };
    for call in calls {
        connection.run("INSERT OR IGNORE INTO call_uses VALUES (?, ?, ?)", params![owner, kind, call.0])?;
    }
    Ok(())
}

impl Store {
    /// Keeps the calls of a trial that is itself not stored, such as one of a race.
    pub fn save_probe_calls(&self, trial: &Trial) -> Result<()> {
        let calls = trial.stages.iter().filter_map(|stage| stage.key);
        self.write(|connection| add(connection, User::Probe(trial.job.variant.id()), calls))
    }
}
