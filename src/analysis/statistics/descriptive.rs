//! Figures that describe a sample: the mean, the variance, Pearson's r and Shapley values.

use super::TOLERANCE;

/// Returns `None` without values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut count = 0.0;
    let mut sum = 0.0;
    for value in values {
        count += 1.0;
        sum += value;
    }
    (count > 0.0).then(|| sum / count)
}

/// The population variance: the mean squared distance from the mean. Returns `None` without values.
pub fn variance(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    mean(values.iter().map(|value| (value - centre).powi(2)))
}

/// Pearson's r of `(x, y)` pairs. Returns `None` where x or y never varies, and for under three pairs, since two
/// always give ±1.
pub fn pearson(pairs: &[(f64, f64)]) -> Option<f64> {
    let mean_x = mean(pairs.iter().map(|&(x, _)| x))?;
    let mean_y = mean(pairs.iter().map(|&(_, y)| y))?;
    let [mut xx, mut yy, mut xy] = [0.0; 3];
    for (x, y) in pairs {
        xx += (x - mean_x) * (x - mean_x);
        yy += (y - mean_y) * (y - mean_y);
        xy += (x - mean_x) * (y - mean_y);
    }
    if pairs.len() < 3 || xx <= TOLERANCE || yy <= TOLERANCE {
        return None;
    }
    Some((xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

/// Each player's Shapley value: what the player adds, averaged over every order in which the players can join.
/// `worth` has a value for every set of players, and bit `i` of its index says that player `i` is in the set.
pub fn shapley(worth: &[f64]) -> Vec<f64> {
    let players = worth.len().ilog2();
    let factorial = |count: u32| (1..=count).map(f64::from).product::<f64>();
    // The share of the orders in which a given set of so many other players comes first.
    let weights: Vec<f64> = (0..players)
        .map(|others| factorial(others) * factorial(players - 1 - others) / factorial(players))
        .collect();
    let mut values = vec![0.0; players as usize];
    for (player, value) in values.iter_mut().enumerate() {
        let bit = 1 << player;
        for others in (0..worth.len()).filter(|set| set & bit == 0) {
            *value += weights[others.count_ones() as usize] * (worth[others | bit] - worth[others]);
        }
    }
    values
}
