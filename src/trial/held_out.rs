//! The questions of a set that are kept out of tuning.

use std::collections::HashSet;
use std::sync::Arc;

use super::identity;
use crate::question::{self, Question};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeldOut {
    pub share: f64,
    ids: HashSet<String>,
}

impl HeldOut {
    /// Holds out about `share` of a whole `set`. Ids decide, so the split survives edits and grows with `share`. A
    /// question that repeats an earlier one goes with it, or else tuning would have seen it.
    pub fn of(set: &[Arc<Question>], share: f64) -> Self {
        if share <= 0.0 {
            return Self::default();
        }
        let repeats = question::repeats(set.iter().map(|question| &**question));
        let mut ids = HashSet::new();
        for (index, question) in set.iter().enumerate() {
            let first = repeats.get(&index).map_or(question, |&first| &set[first]);
            if identity::held_out_rank(first) < share {
                ids.insert(question.id.clone());
            }
        }
        Self { share, ids }
    }

    pub fn has(&self, question: &Question) -> bool {
        self.ids.contains(&question.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_on_the_side_of_the_question_that_it_repeats() {
        let question = |row: usize| Question {
            id: row.to_string(),
            text: (row % 40).to_string(),
            ..Question::default()
        };
        let set: Vec<_> = (0..80).map(question).map(Arc::new).collect();
        let sides = |held_out: &HeldOut, rows: &[Arc<Question>]| -> Vec<bool> {
            rows.iter().map(|question| held_out.has(question)).collect()
        };
        let (firsts, repeats) = set.split_at(40);
        let alone = sides(&HeldOut::of(firsts, 0.5), firsts);
        assert!(alone.contains(&true) && alone.contains(&false));
        assert_ne!(sides(&HeldOut::of(repeats, 0.5), repeats), alone);

        let held_out = HeldOut::of(&set, 0.5);
        assert_eq!([sides(&held_out, firsts), sides(&held_out, repeats)], [alone.clone(), alone]);
    }
}
