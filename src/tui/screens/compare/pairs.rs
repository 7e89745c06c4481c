//! Which stages of two trials face each other.

use crate::trial::{Stage, StageId, Trial};

/// The stages that face each other. The solutions do so whatever the methods, and come last.
pub fn stage_pairs<'a>(left: &'a Trial, right: &'a Trial) -> Vec<[Option<&'a Stage>; 2]> {
    let solution = |trial: &'a Trial| {
        let last = trial.job.variant.method.last().name.into();
        trial.stage(trial.verdict.as_ref().and_then(|verdict| verdict.solution).unwrap_or(last))
    };
    let mut ids: Vec<StageId> = Vec::new();
    for method in [left, right].map(|trial| &trial.job.variant.method) {
        // A stage that only one side has goes after the one before it on that side.
        let mut at = 0;
        for id in method.calls().filter(|id| id.name != method.last().name) {
            at = ids.iter().position(|&known| known == id).unwrap_or_else(|| {
                ids.insert(at, id);
                at
            }) + 1;
        }
    }
    let early = ids.into_iter().map(|id| [left.stage(id), right.stage(id)]);
    let early = early.filter(|pair| pair.iter().any(Option::is_some));
    let is_controlled = [left, right].iter().any(|trial| trial.job.variant.control.rewrites());
    early
        .chain(is_controlled.then(|| [left.story(), right.story()]))
        .chain([[solution(left), solution(right)]])
        .collect()
}

/// The first of the [`stage_pairs`] whose calls differ. Beside a method of one call, only the solutions compare.
pub fn first_change(left: &Trial, right: &Trial) -> Option<usize> {
    let pairs = stage_pairs(left, right);
    if [left, right].iter().any(|trial| trial.job.variant.method.calls().count() == 1) {
        return Some(pairs.len() - 1);
    }
    pairs.iter().position(|[left, right]| left.map(|stage| stage.key) != right.map(|stage| stage.key))
}
