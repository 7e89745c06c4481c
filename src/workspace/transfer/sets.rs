//! Finds or makes the set of questions under which imported results are listed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::question::Question;
use crate::trial::IMPORTED;
use crate::workspace::store::{Store, StoreError};

/// Returns the name of a stored set that has all of `questions`. If there is none, they are added to an imported set
/// called `name`, or to a new set if one of their ids means another question there. A set is passed over if another set of the same
/// transfer has `taken` it, so that a set and a part of it stay two.
pub fn find_or_add(
    store: &Store,
    name: &str,
    questions: &[Arc<Question>],
    is_gpqa: bool,
    held_out: f64,
    taken: &[String],
) -> Result<String, StoreError> {
    let mut sets = store.sets()?;
    sets.sort_by_key(|set| set.name != name);
    for set in sets.iter().filter(|set| !taken.contains(&set.name)) {
        let stored: HashSet<Arc<Question>> = store.questions(&set.name)?.into_iter().collect();
        if questions.iter().all(|question| stored.contains(question))
            && (!is_gpqa || store.is_gpqa(&set.name)?)
        {
            return Ok(set.name.clone());
        }
    }
    let mut number = 0;
    loop {
        number += 1;
        let source = format!("{IMPORTED}:{name}:{number}");
        let Some(set) = sets.iter().find(|set| set.source == source) else {
            let name = store.save_set(&source, name, is_gpqa, questions)?;
            store.hold_out(&name, held_out)?;
            return Ok(name);
        };
        if !taken.contains(&set.name)
            && let Some(all) = union(&store.questions(&set.name)?, questions)
        {
            return store.save_set(&source, name, is_gpqa || store.is_gpqa(&set.name)?, &all);
        }
    }
}

/// Returns `stored` followed by the rest of `new`, or `None` if they give one id to different questions.
fn union(stored: &[Arc<Question>], new: &[Arc<Question>]) -> Option<Vec<Arc<Question>>> {
    let by_id: HashMap<&str, _> = stored.iter().map(|question| (question.id.as_str(), question)).collect();
    let mut all = stored.to_vec();
    for question in new {
        match by_id.get(question.id.as_str()) {
            None => all.push(question.clone()),
            Some(&known) if known == question => {}
            Some(_) => return None,
        }
    }
    Some(all)
}

/// Puts a stored question in the place of each that has the same text, options and gold answer, since a trial is
/// found by its question's id and other tools number questions in their own way. Returns whether one is GPQA's.
pub fn adopt_stored(store: &Store, questions: &mut [Option<Arc<Question>>]) -> Result<bool, StoreError> {
    let content = |question: &Question| {
        (question.text.trim().to_owned(), question.options.clone(), question.gold.clone())
    };
    let mut stored_by_content: HashMap<_, Vec<_>> = HashMap::new();
    for set in store.sets()? {
        let is_gpqa = store.is_gpqa(&set.name)?;
        for question in store.questions(&set.name)? {
            stored_by_content.entry(content(&question)).or_default().push((question, is_gpqa));
        }
    }
    let mut adopted = questions.to_vec();
    let mut used_ids = HashSet::new();
    let mut has_gpqa = false;
    for question in adopted.iter_mut().flatten() {
        let twins = stored_by_content.get(&content(question)).into_iter().flatten();
        let unused = twins.filter(|(twin, _)| !used_ids.contains(&twin.id));
        if let Some((twin, is_gpqa)) = unused.min_by_key(|(twin, _)| twin.id != question.id) {
            *question = Question::clone(twin).with_tolerance(question.tolerance).into();
            has_gpqa |= is_gpqa;
        }
        used_ids.insert(question.id.clone());
    }
    // Nothing is adopted if an id would occur twice: once as the other tool's, and once as a stored question's.
    if used_ids.len() == adopted.iter().flatten().count() {
        questions.clone_from_slice(&adopted);
    }
    Ok(has_gpqa)
}
