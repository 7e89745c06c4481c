//! Makes the list of the models that the user has named, which format 2 did not keep. Only named models are called,
//! so the list leaves out any model that may have come from a bundle alone.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;

use rusqlite::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::workspace::store::columns::{Json, json};
use crate::workspace::store::migrations::old_variant::VariantRow;
use crate::workspace::store::migrations::today::TemporaryFolder;
use crate::workspace::store::migrations::{Db, Digest, Fields, Model};

/// A judgement made here is dated just after its call. An imported one keeps the sender's date, while its call
/// gets that of the import.
const JUDGES_CALLED_HERE: &str = "
    SELECT c.model, min(c.rowid) AS rowid FROM judgements j JOIN calls c ON c.key = j.call
    WHERE j.used - c.created BETWEEN 0 AND 60000000 GROUP BY c.model";

/// A variant that was run here waited for its first reply. An import writes both within a tenth of a second.
const VARIANTS_RUN_HERE: &str = "
    SELECT v.id, v.rowid FROM variants v JOIN trials t ON t.variant = v.id
        LEFT JOIN call_uses u ON u.owner = t.id AND u.kind = 'trial' LEFT JOIN calls c ON c.key = u.call
    GROUP BY v.id HAVING min(min(t.updated), min(c.created)) - v.created >= max(100000, min(c.seconds) * 1e6)";

/// The question of each of a variant's trials, once with each model that has judged the trial.
const QUESTIONS_AND_JUDGES: &str = "
    SELECT t.stem, ifnull(c.model, 'null'), t.rowid FROM trials t
        LEFT JOIN judgements j ON j.narrative = t.narrative LEFT JOIN calls c ON c.key = j.call
    WHERE t.variant = ? AND t.intervention IS NULL AND t.stem IN (SELECT stem FROM set_questions)";

/// The sets that imports made, but for those that hold another tool's results.
const SETS_OF_BUNDLES: &str = "
    SELECT name, rowid FROM sets WHERE source LIKE 'imported:%' AND name NOT IN (
        SELECT s.set_name FROM set_questions s JOIN trials t ON t.stem = s.stem JOIN variants v ON v.id = t.variant
        WHERE iif(json_valid(v.variant), v.variant ->> 'method') = 'imported')";

/// The JSON of `named-models` in the table `state`.
#[derive(Default, Serialize)]
struct NamedList {
    models: BTreeSet<Model>,
    fields: Vec<Value>,
}

impl NamedList {
    fn add(&mut self, model: &Model, body: &Fields, thinking: Option<&Fields>) {
        self.models.insert(model.clone());
        for thinking in [None, thinking] {
            let fields = json!({"server": model.server(), "body": body, "thinking": thinking});
            if !self.fields.contains(&fields) {
                self.fields.push(fields);
            }
        }
    }
}

/// Works on the tables of format 3.
pub fn save(db: &Db) -> Result<()> {
    let received = Received::find(db)?;
    let run_here: Vec<Digest> = db.intact_rows("variants", VARIANTS_RUN_HERE, [], |row| row.get(0))?;
    let mut named = NamedList::default();
    named.models.extend(db.intact_rows("calls", JUDGES_CALLED_HERE, [], |row| json::<Model>(row, 0))?);
    for VariantRow { id, variant, .. } in VariantRow::all(db)? {
        if variant.origin.is_some() {
            continue;
        }
        let mut stems = Vec::new();
        db.intact_rows("trials", QUESTIONS_AND_JUDGES, [id], |row| {
            let stem = row.get(0)?;
            stems.push(stem);
            // A bundle can add a judgement to a variant that was run here.
            if let Some(judge) = json(row, 1)?
                && !received.may_have_brought(&judge, stem)
            {
                named.models.insert(judge);
            }
            Ok(())
        })?;
        let was_run_here = run_here.contains(&id);
        let is_own =
            |model: &Model| stems.iter().any(|&stem| was_run_here || !received.may_have_brought(model, stem));
        for model in variant.models().filter(|model| is_own(model)) {
            named.add(model, &variant.body_of(model), variant.thinking_fields.get(model.server()));
        }
        if let Some(judge) = variant.rest.get("cut_by")
            && let (Value::String(model), Value::Object(body)) = (&judge["model"], &judge["body"])
            && is_own(&Model(model.clone()))
        {
            named.add(&Model(model.clone()), body, None);
        }
    }
    if !named.models.is_empty() {
        db.run("INSERT OR IGNORE INTO state VALUES ('named-models', ?)", [Json(named)])?;
    }
    Ok(())
}

/// What the bundles that a store has taken in can have brought.
#[derive(Default)]
struct Received {
    /// The questions of the sets that the bundles went into.
    stems: HashSet<Digest>,
    models: BTreeSet<Model>,
    /// Some bundle's file is gone or has changed, so it may have had any model.
    has_unknown_models: bool,
}

impl Received {
    fn find(db: &Db) -> Result<Self> {
        let mut received = Self::default();
        let mut sets: BTreeSet<String> = BTreeSet::new();
        let sql = "SELECT key, value, rowid FROM state WHERE key LIKE 'merged %'";
        db.intact_rows("state", sql, [], |row| {
            match models_in_bundle(&row.get::<_, String>(0)?) {
                Some(models) => received.models.extend(models),
                None => received.has_unknown_models = true,
            }
            sets.insert(json(row, 1)?);
            Ok(())
        })?;
        for set in db.intact_rows("sets", SETS_OF_BUNDLES, [], |row| row.get(0))? {
            // A set that no merged bundle names is from an import that did not get to its end.
            received.has_unknown_models |= sets.insert(set);
        }
        for set in sets {
            let sql = "SELECT stem FROM set_questions WHERE set_name = ? AND typeof(stem) = 'blob'";
            received.stems.extend(db.rows(sql, [set], |row| row.get::<_, Digest>(0))?);
        }
        Ok(received)
    }

    fn may_have_brought(&self, model: &Model, stem: Digest) -> bool {
        self.stems.contains(&stem) && (self.has_unknown_models || self.models.contains(model))
    }
}

/// The models of the bundle that `key` marks as merged. `None` unless its file is still as it was.
fn models_in_bundle(key: &str) -> Option<Vec<Model>> {
    let (path_and_size, _date) = key.strip_prefix("merged ")?.rsplit_once(" Some(")?;
    let (path, _size) = path_and_size.rsplit_once(' ')?;
    let file = std::fs::metadata(path).ok()?;
    if key != format!("merged {path} {} {:?}", file.len(), file.modified().ok()) {
        return None;
    }
    let mut archive = zip::ZipArchive::new(File::open(path).ok()?).ok()?;
    let folder = TemporaryFolder::new().ok()?;
    std::io::copy(&mut archive.by_name("results.db").ok()?, &mut folder.create("results.db").ok()?).ok()?;
    let sql = "SELECT model ->> '$' FROM calls UNION SELECT variant ->> 'solver' FROM variants
               UNION SELECT variant ->> 'narrator' FROM variants UNION SELECT variant ->> '$.cut_by.model' FROM variants";
    let models: Vec<Option<String>> =
        Db::open(&folder.join("results.db")).ok()?.rows(sql, [], |row| row.get(0)).ok()?;
    Some(models.into_iter().flatten().map(|model| Model(model).without_secrets()).collect())
}
