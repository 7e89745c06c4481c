//! Tells cheaply whether another connection has changed any result, or what a variant is called.

use super::{Result, Store};
use crate::trial::{Digest, identity};

const NAMES: &str = "
    SELECT (SELECT json_group_array(json_array(rowid, quote(alias), quote(hidden))) FROM variants WHERE alias IS NOT NULL OR hidden)
        || (SELECT json_group_array(json_array(rowid, quote(name))) FROM versions WHERE name IS NOT NULL)";

#[derive(Clone, Copy, Debug, Default)]
pub struct Revision {
    writes: i64,
    results: [i64; 5],
    names: Option<Digest>,
}

impl Store {
    pub fn has_changed(&self, since: &mut Revision) -> Result<bool> {
        self.read(|connection| {
            let writes = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
            if since.writes == writes {
                return Ok(false);
            }
            let sql =
                "SELECT count(*), ifnull(max(updated), 0), (SELECT ifnull(max(used), 0) FROM judgements),
                           (SELECT ifnull(max(updated), 0) FROM labels),
                           (SELECT ifnull(max(updated), 0) FROM (SELECT updated FROM traces UNION ALL SELECT updated FROM opinions
                               UNION ALL SELECT began FROM runs))
                 FROM trials";
            let results = connection
                .query_row(sql, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?]))?;
            let names =
                Some(identity::text(&connection.query_row(NAMES, [], |row| row.get::<_, String>(0))?));
            let before = std::mem::replace(since, Revision { writes, results, names });
            Ok(before.results != results || before.names != names)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::Setup;
    use crate::model::Bodies;

    #[test]
    fn names_and_hiding_are_changes() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("results.db"), &Bodies::default()).unwrap().0;
        let variant = Setup::new("box:m".parse().unwrap()).variant();
        store.save_variant(&variant).unwrap();
        let (watcher, mut revision) = (store.connect_again().unwrap(), Revision::default());
        let mut is_seen =
            |written: Result<()>| written.and_then(|()| watcher.has_changed(&mut revision)).unwrap();
        assert!(is_seen(Ok(())));
        assert!(!is_seen(store.save_version("system", "Be brief.", None)));
        assert!(is_seen(store.save_version("system", "Be brief.", Some("terse"))));
        assert!(is_seen(store.name_variant(variant.id(), Some("one"))));
        assert!(is_seen(store.name_variant(variant.id(), Some("two"))));
        assert!(is_seen(store.hide_variant(variant.id(), true)));
        assert!(is_seen(store.hide_variant(variant.id(), false)));
    }
}
