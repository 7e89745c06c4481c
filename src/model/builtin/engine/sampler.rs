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

    /// Chooses a token by its index in `logits`. Returns `None` if no token has a finite score.
    pub fn choose(&mut self, logits: &[f32]) -> Option<u32> {
        let possible = (0..).zip(logits.iter().copied()).filter(|(_, logit)| logit.is_finite());
        let (best, highest) =
            possible.clone().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        if self.temperature <= 0.0 {
            return Some(best);
        }
        let mut candidates = Vec::with_capacity(logits.len());
        for (token, logit) in possible {
            candidates.push(Candidate { token, weight: ((logit - highest) / self.temperature).exp().into() });
        }
        if self.top_p < 1.0 {
            keep_nucleus(&mut candidates, self.top_p);
        }
        let mut left = self.random.f64() * total_weight(&candidates);
        for candidate in candidates {
            left -= candidate.weight;
            if left < 0.0 {
                return Some(candidate.token);
            }
        }
        Some(best)
    }
}

pub struct Candidate {
    pub token: u32,
    /// In proportion to the token's probability.
    pub weight: f64,
}

/// The `count` likeliest tokens before temperature and nucleus. Their weights are their probabilities.
pub fn likeliest(logits: &[f32], count: usize) -> Vec<Candidate> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let weigh = |(token, logit): (u32, &f32)| Candidate { token, weight: f64::from(logit - highest).exp() };
    let mut candidates: Vec<_> =
        (0..).zip(logits).map(weigh).filter(|candidate| candidate.weight > 0.0).collect();
    let total = total_weight(&candidates);
    let likelier = |a: &Candidate, b: &Candidate| b.weight.total_cmp(&a.weight);
    if candidates.len() > count {
        candidates.select_nth_unstable_by(count, likelier);
        candidates.truncate(count);
    }
    candidates.sort_unstable_by(likelier);
    candidates.iter_mut().for_each(|candidate| candidate.weight /= total);
    candidates
}

fn total_weight(candidates: &[Candidate]) -> f64 {
    candidates.iter().map(|candidate| candidate.weight).sum()
}

/// Keeps the fewest likeliest candidates whose share reaches `top_p`.
fn keep_nucleus(candidates: &mut Vec<Candidate>, top_p: f64) {
    let total = total_weight(candidates);
    // Together, the candidates under this weight hold less than the share to be dropped, so they need no sorting.
    let floor = (1.0 - top_p) * total / candidates.len() as f64;
    candidates.retain(|candidate| candidate.weight >= floor);
    candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut wanted = top_p * total;
    candidates.retain(|candidate| {
        let is_needed = wanted > 0.0;
        wanted -= candidate.weight;
        is_needed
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
