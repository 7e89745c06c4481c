//! The softmax function.

/// Turns scores into shares that add up to one, in place.
pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let inverse = scores.iter().sum::<f32>().recip();
    scores.iter_mut().for_each(|score| *score *= inverse);
}
