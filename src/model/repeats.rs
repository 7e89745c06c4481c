//! Tells when a reply has begun to go round in circles.

/// How often the same text must come in a row.
const FEWEST_ROUNDS: usize = 4;
/// How long all the rounds must be together. A rule of dashes or a table's border is shorter.
const FEWEST_BYTES: usize = 600;
const LONGEST_ROUND: usize = 4000;

/// Whether `text` ends in the same words over and over.
pub fn repeats_itself(text: &str) -> bool {
    let bytes = text.as_bytes();
    for round in 1..=LONGEST_ROUND {
        let Some(start) = bytes.len().checked_sub(FEWEST_BYTES.max(FEWEST_ROUNDS * round)) else { break };
        // Text that equals itself shifted by one round repeats with that period.
        if bytes[start + round..] == bytes[start..bytes.len() - round] {
            return true;
        }
    }
    false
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
