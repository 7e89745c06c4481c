//! Tells when a reply has begun to go round in circles.

/// The adaptation of a reply that was stopped for it.
pub const REPEATED_ITSELF: &str = "the reply was stopped, as it had begun to repeat itself";

const FEWEST_ROUNDS: usize = 4;
/// A rule of dashes or a table's border is shorter.
const FEWEST_BYTES: usize = 600;
const LONGEST_ROUND: usize = 4000;

/// Whether `text` ends in the same words over and over.
pub fn repeats_itself(text: &str) -> bool {
    let bytes = text.as_bytes();
    (1..=LONGEST_ROUND).any(|round| {
        let Some(start) = bytes.len().checked_sub(FEWEST_BYTES.max(FEWEST_ROUNDS * round)) else {
            return false;
        };
        bytes[start + round..] == bytes[start..bytes.len() - round]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_told_from_a_long_list() {
        let entry =
            |number: usize| format!(r#"{{"technique": "analogy", "first": {number}, "quote": "é"}}, "#);
        let list: String = (0..200).map(entry).collect();
        assert!(!repeats_itself(&list) && !repeats_itself(&list[..900].repeat(3)) && !repeats_itself(""));
        for round in [entry(3), entry(3) + &entry(4), " ".into(), list[..900].into()] {
            let looping = list.clone() + &round.repeat(4.max(700 / round.len())) + &round[..1];
            assert!(repeats_itself(&looping), "{round}");
        }
    }
}
