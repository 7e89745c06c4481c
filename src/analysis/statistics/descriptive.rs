//! Figures that describe a sample. Each is `None` where it is undefined.

use super::TOLERANCE;

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}

/// Pearson's r. Undefined where a side never varies, and for under three pairs, since two always give ±1.
pub fn pearson(pairs: &[(f64, f64)]) -> Option<f64> {
    let mean_x = mean(pairs.iter().map(|pair| pair.0))?;
    let mean_y = mean(pairs.iter().map(|pair| pair.1))?;
    let sum =
        |term: fn(f64, f64) -> f64| pairs.iter().map(|(x, y)| term(x - mean_x, y - mean_y)).sum::<f64>();
    let (xx, yy) = (sum(|x, _| x * x), sum(|_, y| y * y));
    let defined = pairs.len() >= 3 && xx > TOLERANCE && yy > TOLERANCE;
    defined.then(|| (sum(|x, y| x * y) / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

/// Each player's Shapley value. Bit `i` of an index into `worth` says that player `i` takes part.
pub fn shapley(worth: &[f64]) -> Vec<f64> {
    let players = worth.len().ilog2();
    let factorial = |count: u32| (1..=count).map(f64::from).product::<f64>();
    // The share of the orders of joining in which a given set of so many others comes first.
    let weight = |others| factorial(others) * factorial(players - 1 - others) / factorial(players);
    let weights: Vec<f64> = (0..players).map(weight).collect();
    let value = |player: u32| {
        let others = (0..worth.len()).filter(|set| set & (1 << player) == 0);
        others.map(|set| weights[set.count_ones() as usize] * (worth[set | (1 << player)] - worth[set])).sum()
    };
    (0..players).map(value).collect()
}
