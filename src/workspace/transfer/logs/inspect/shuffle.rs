//! The order in which a model saw its options. `multiple_choice(shuffle=…)` leaves a sample's choices and target
//! as they were, so only the prompt tells.

use serde_json::Value;

use crate::question::letter;

/// For each position that the model saw, an index into the sample's choices.
pub struct Shuffle(Vec<usize>);

impl Shuffle {
    /// Reads the last list in `prompts` that has all `choices`. Returns `None` if there is none, or it is not shuffled.
    pub fn find<'a>(prompts: impl DoubleEndedIterator<Item = &'a str>, choices: &Value) -> Option<Self> {
        let choices: Vec<&str> = choices.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
        let last_list = |prompt: &str| {
            prompt.rmatch_indices("A) ").find_map(|(start, _)| listed(&prompt[start..], &choices))
        };
        let order = prompts.rev().find_map(last_list)?;
        (!order.is_sorted()).then_some(Self(order))
    }

    /// Puts a sample's choices into the order that the model saw.
    pub fn choices(&self, choices: &Value) -> Value {
        self.0.iter().map(|&index| choices[index].clone()).collect()
    }

    /// Changes letters such as `B` or `A, C` from the choices' order to the model's. Other words stay as they are.
    pub fn letters(&self, words: &str) -> String {
        let moved = |symbol: char| match symbol {
            ',' | ' ' => Some(symbol),
            _ => self.0.iter().position(|&index| letter(index) == symbol).map(letter),
        };
        words.chars().map(moved).collect::<Option<String>>().unwrap_or_else(|| words.into())
    }

    /// [`Self::letters`] for a target, which may be a list.
    pub fn target(&self, target: &Value) -> Value {
        match target {
            Value::String(words) => self.letters(words).into(),
            Value::Array(list) => list.iter().map(|one| self.target(one)).collect(),
            other => other.clone(),
        }
    }
}

/// Returns the order of the lines `A) …`, `B) …` at the start of `text`, if those are the `choices`.
fn listed(mut text: &str, choices: &[&str]) -> Option<Vec<usize>> {
    let mut order = Vec::new();
    for position in 0..choices.len() {
        text = text.strip_prefix(letter(position))?.strip_prefix(") ")?;
        let is_next = |index: &usize| {
            let after = text.strip_prefix(choices[*index]);
            !order.contains(index) && after.is_some_and(|after| after.is_empty() || after.starts_with('\n'))
        };
        // The longest choice wins, since one of several lines may start with another. Of equal ones, the first wins.
        let index = (0..choices.len()).rev().filter(is_next).max_by_key(|&index| choices[index].len())?;
        let after = &text[choices[index].len()..];
        text = after.strip_prefix('\n').unwrap_or(after);
        order.push(index);
    }
    Some(order)
}
