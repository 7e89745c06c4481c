//! Choosing the next token: greedily, or by temperature and nucleus from a seed.

use crate::model::Request;

pub struct Sampler {
    temperature: f32,
    top_p: f64,
    random: fastrand::Rng,
}

impl Sampler {
    pub fn new(request: &Request) -> Self {
        let random = fastrand::Rng::with_seed(request.seed.into());
        Self { temperature: request.temperature as f32, top_p: request.top_p, random }
    }

    /// `None` when no token has a finite score.
    pub fn choose(&mut self, logits: &[f32]) -> Option<u32> {
        let possible = || (0..).zip(logits.iter().copied()).filter(|(_, logit)| logit.is_finite());
        let (best, highest) = possible().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        if self.temperature <= 0.0 {
            return Some(best);
        }
        let weigh =
            |(token, logit): (u32, f32)| (token, f64::from(((logit - highest) / self.temperature).exp()));
        let mut candidates: Vec<_> = possible().map(weigh).collect();
        if self.top_p < 1.0 {
            keep_nucleus(&mut candidates, self.top_p);
        }
        let mut left = self.random.f64() * mass(&candidates);
        let drawn = candidates.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        Some(drawn.map_or(best, |&(token, _)| token))
    }
}

/// The `count` likeliest tokens with their probabilities, before temperature and nucleus.
pub fn likeliest(logits: &[f32], count: usize) -> Vec<(u32, f64)> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let weights = logits.iter().map(|logit| f64::from(logit - highest).exp());
    let mut all: Vec<_> = (0..).zip(weights).filter(|(_, weight)| *weight > 0.0).collect();
    let total = mass(&all);
    all.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    all.into_iter().take(count).map(|(token, weight)| (token, weight / total)).collect()
}

fn mass(candidates: &[(u32, f64)]) -> f64 {
    candidates.iter().map(|(_, weight)| weight).sum()
}

/// Keeps the fewest likeliest candidates whose share reaches `top_p`.
fn keep_nucleus(candidates: &mut Vec<(u32, f64)>, top_p: f64) {
    let total = mass(candidates);
    // Together, those under this weight hold less than the share to be dropped, so they need no sorting.
    let floor = (1.0 - top_p) * total / candidates.len() as f64;
    candidates.retain(|&(_, weight)| weight >= floor);
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut wanted = top_p * total;
    candidates.retain(|(_, weight)| {
        let needed = wanted > 0.0;
        wanted -= weight;
        needed
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often each token is drawn, in percent, when their probabilities are 20%, 0, 50% and 30%.
    fn shares(temperature: f32, top_p: f64) -> [i32; 4] {
        let mut sampler = Sampler { temperature, top_p, random: fastrand::Rng::with_seed(1) };
        let mut counts = [0; 4];
        for _ in 0..20_000 {
            counts[sampler.choose(&[0.2, 0.0, 0.5, 0.3].map(f32::ln)).unwrap() as usize] += 1;
        }
        counts.map(|count| (count + 100) / 200)
    }

    #[test]
    fn draws_follow_temperature_and_nucleus() {
        for (temperature, top_p, expected) in [
            (0.0, 1.0, [0, 0, 100, 0]),
            (1.0, 1.0, [20, 0, 50, 30]),
            (0.5, 1.0, [11, 0, 66, 24]),
            (1.0, 0.7, [0, 0, 62, 38]),
            (1.0, 0.0, [0, 0, 100, 0]),
        ] {
            let found = shares(temperature, top_p);
            assert!(
                found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1),
                "{found:?} for {expected:?}"
            );
        }
    }
}
