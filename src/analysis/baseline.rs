//! Which stored variant a change is measured against, where the user has named none.

use crate::trial::{Results, Variant};

/// Takes the variant that was in use `before`. Where that was itself only tried on a few questions, it takes the
/// variant of the same method and model that has the most. A variant with more questions than those is no change.
pub fn baseline_of_change(results: &Results, variant: &Variant, before: Option<&Variant>) -> Option<usize> {
    let size = |index: usize| results.cells(index).count();
    let before = before.and_then(|before| results.position_of(before));
    let mut others = Vec::new();
    for (index, other) in results.variants.iter().enumerate() {
        let is_akin =
            other.variant.method.name == variant.method.name && other.variant.solver == variant.solver;
        let can_run = !other.hidden && other.variant.origin.is_none();
        if *other.variant != *variant && can_run && (is_akin || before == Some(index)) {
            others.push(index);
        }
    }
    let largest = others.iter().copied().max_by_key(|&index| size(index))?;
    let before = before.filter(|index| others.contains(index) && 2 * size(*index) > size(largest));
    let own_size = results.position_of(variant).map_or(0, size);
    match before {
        Some(before) if own_size <= size(before) => Some(before),
        None if own_size < size(largest) => Some(largest),
        _ => None,
    }
}
