//! The set under which results from elsewhere are listed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::question::Question;
use crate::trial::IMPORTED;
use crate::workspace::store::{Store, StoreError};

/// A set that has all these questions already, or else an imported one of this name, which grows by them
/// unless one of its ids means another question.
pub fn receive(
    store: &Store,
    name: &str,
    questions: &[Arc<Question>],
    is_gpqa: bool,
    held_out: f64,
) -> Result<String, StoreError> {
    let mut stored = store.sets()?;
    stored.sort_by_key(|set| set.name != name);
    for set in &stored {
        let has = store.questions(&set.name)?;
        let has: HashSet<&Question> = has.iter().map(|question| &**question).collect();
        if questions.iter().all(|question| has.contains(&**question))
            && (!is_gpqa || store.is_gpqa(&set.name)?)
        {
            return Ok(set.name.clone());
        }
    }
    let mut number = 0;
    loop {
        number += 1;
        let source = format!("{IMPORTED}:{name}:{number}");
        let Some(set) = stored.iter().find(|set| set.source == source) else {
            let name = store.save_set(&source, name, is_gpqa, questions)?;
            return store.hold_out(&name, held_out).map(|()| name);
        };
        let mut all = store.questions(&set.name)?;
        let by_id: HashMap<&str, &Arc<Question>> =
            all.iter().map(|question| (&*question.id, question)).collect();
        if questions.iter().all(|question| by_id.get(&*question.id).is_none_or(|known| *known == question)) {
            let new = Vec::from_iter(
                questions.iter().filter(|question| !by_id.contains_key(&*question.id)).cloned(),
            );
            all.extend(new);
            return store.save_set(&source, name, is_gpqa || store.is_gpqa(&set.name)?, &all);
        }
    }
}

/// Puts a stored question in the place of each that has the same text, options and gold answer, since a trial is
/// found by its question's id and other tools number questions in their own way. Returns whether one is GPQA's.
pub fn adopt_stored(store: &Store, questions: &mut [Option<Arc<Question>>]) -> Result<bool, StoreError> {
    let (mut known, mut is_gpqa) = (HashMap::new(), false);
    let seen = |question: &Question| {
        (question.text.trim().to_owned(), question.options.clone(), question.gold.clone())
    };
    for set in store.sets()? {
        let is_gpqa = store.is_gpqa(&set.name)?;
        for question in store.questions(&set.name)? {
            known.entry(seen(&question)).or_insert_with(Vec::new).push((question, is_gpqa));
        }
    }
    let mut ids: HashSet<String> = HashSet::new();
    let adopted = questions.iter().map(|question| {
        let (question, twins) =
            (question.as_ref()?, question.iter().filter_map(|one| known.get(&seen(one))).flatten());
        let twin =
            twins.filter(|(twin, _)| !ids.contains(&twin.id)).min_by_key(|(twin, _)| twin.id != question.id);
        is_gpqa |= twin.is_some_and(|(_, is_gpqa)| *is_gpqa);
        let question = twin.map_or(question, |(twin, _)| twin);
        ids.insert(question.id.clone());
        Some(question.clone())
    });
    let adopted: Vec<_> = adopted.collect();
    // An id of the other tool's may also be that of a stored question.
    if ids.len() == adopted.iter().flatten().count() {
        questions.clone_from_slice(&adopted);
    }
    Ok(is_gpqa)
}
