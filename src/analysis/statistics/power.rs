//! How many questions and samples a paired comparison needs to show a gain four times in five.

use super::betting::bisect;
use super::interval::student_t_at;
use super::{ALPHA, mean, variance};

/// The normal distribution's 80th percentile, for a power of 80%.
pub const Z_OF_POWER: f64 = 0.8416;

/// The normal approximation below is too hopeful on fewer questions.
const FEWEST_QUESTIONS: usize = 10;

/// More samples of a question add next to nothing.
const MOST_SAMPLES: u32 = 64;

/// A design whose smallest gain is within this share of the best one's is as good, so the cheaper of them is taken.
const AS_GOOD: f64 = 0.05;

/// The variance of a fair coin's score, which is the most that a score can have.
const COIN: f64 = 0.25;

/// How much the difference between two variants' scores on a question varies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// The variance between questions of the true difference, which no number of samples removes.
    pub between: f64,
    /// The variance within a question of the difference between one sample of each variant.
    pub within: f64,
    /// The mean square of the differences, for each unit of a gain that comes from mending some questions wholly. A
    /// gain that is spread more evenly is easier to show. `None` where nothing is measured, and the
    /// variances are taken to hold all that a gain brings.
    pub unevenness: Option<f64>,
}

/// A variant's samples on each question.
pub type Samples = [Vec<f64>];

/// The mean variance within a question, or `None` if no question has two samples.
fn variance_within(samples: &Samples) -> Option<f64> {
    let repeated = samples.iter().filter(|scores| scores.len() > 1);
    let unbiased =
        |scores: &Vec<f64>| Some(variance(scores)? * scores.len() as f64 / (scores.len() - 1) as f64);
    let variances = Vec::from_iter(repeated.filter_map(unbiased));
    // One coin is added, since a few questions that each agree with themselves do not show that all do.
    if variances.is_empty() { None } else { mean(variances.into_iter().chain([COIN])) }
}

fn question_means(samples: &Samples) -> Vec<f64> {
    samples.iter().filter_map(|scores| mean(scores.iter().copied())).collect()
}

/// The part of the variance of the questions' means that comes from having few samples.
fn variance_from_sampling(samples: &Samples, within: f64) -> f64 {
    mean(samples.iter().map(|scores| within / scores.len() as f64)).unwrap_or(0.0)
}

impl Noise {
    /// What is assumed without stored trials: two runs differ on about three questions in ten.
    pub const USUAL: Self = Self { between: 0.1, within: 0.2, unevenness: None };

    /// The noise between a variant and an edit of it. With one sample of each question, all that varies may be chance.
    pub fn of_variant(samples: &Samples) -> Option<Self> {
        let means = question_means(samples);
        let (missed, total) = (1.0 - mean(means.iter().copied())?, variance(&means)?);
        let Some(within) = variance_within(samples) else {
            let padded = (total * means.len() as f64 + COIN) / (means.len() + 1) as f64;
            return Some(Self { between: 0.0, within: 2.0 * padded, unevenness: Some(1.0) });
        };
        let of_difficulty = (total - variance_from_sampling(samples, within)).max(0.0);
        let unevenness = if missed > 0.0 { (missed + of_difficulty / missed).min(1.0) } else { 1.0 };
        Some(Self { between: 0.0, within: 2.0 * within, unevenness: Some(unevenness) })
    }

    /// The noise between two variants, on the same questions. With one sample of each, none of it need be chance.
    pub fn of_pair(old: &Samples, new: &Samples) -> Option<Self> {
        let differences =
            question_means(new).into_iter().zip(question_means(old)).map(|(new, old)| new - old);
        // One question that is fixed and one that is broken are added, as in the interval of a difference.
        let total = variance(&Vec::from_iter(differences.chain([1.0, -1.0])))?;
        let unevenness = Self::of_variant(old)?.unevenness;
        let (of_old, of_new) = (variance_within(old), variance_within(new));
        let (Some(of_old), Some(of_new)) = (of_old.or(of_new), of_new.or(of_old)) else {
            return Some(Self { between: total, within: 0.0, unevenness });
        };
        let sampling = variance_from_sampling(old, of_old) + variance_from_sampling(new, of_new);
        Some(Self { between: (total - sampling).max(0.0), within: of_old + of_new, unevenness })
    }

    /// The mean square of the questions' differences, with this true `gain` and so many `samples` of each variant.
    pub fn mean_square(self, gain: f64, samples: u32) -> f64 {
        let of_questions = match self.unevenness {
            Some(unevenness) => (self.between + gain * gain).max(gain * unevenness),
            None => self.between,
        };
        // No differences are more even than their mean, and the means of a few whole scores are less so.
        let least = gain * gain.max(1.0 / f64::from(samples));
        (of_questions + self.within / f64::from(samples)).max(least).min(1.0)
    }
}

/// The size of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Design {
    pub questions: usize,
    /// The samples of each variant on each question.
    pub samples: u32,
}

impl Design {
    /// The trials of one variant, which the cost goes by.
    pub fn trials(self) -> usize {
        self.questions * self.samples as usize
    }
}

/// Works out what a report's two-sided exact test can show.
#[derive(Clone, Copy, Debug)]
pub struct Planner {
    pub noise: Noise,
    /// How many comparisons Holm's correction will allow for. The gain is taken to be the only real one.
    pub comparisons: usize,
}

impl Planner {
    /// Whether the design shows this true `gain` four times in five.
    fn shows(self, design: Design, gain: f64) -> bool {
        let critical = student_t_at(design.questions, ALPHA / self.comparisons as f64);
        let Some(critical) = critical.filter(|_| design.questions >= FEWEST_QUESTIONS) else { return false };
        let square = self.noise.mean_square(gain, design.samples);
        let spread = critical * square.sqrt() + Z_OF_POWER * (square - gain * gain).max(0.0).sqrt();
        // An exact test on whole scores loses about one trial's worth.
        gain - 1.0 / design.trials() as f64 >= spread / (design.questions as f64).sqrt()
    }

    /// The smallest gain that the design shows four times in five, if it shows any.
    pub fn smallest_gain(self, design: Design) -> Option<f64> {
        self.shows(design, 1.0).then(|| bisect(0.0, 1.0, |gain| !self.shows(design, gain)))
    }

    /// The design with the fewest trials that shows `gain` on at most so many `questions`.
    pub fn cheapest(self, gain: f64, questions: usize) -> Option<Design> {
        let counts = Vec::from_iter(0..=questions);
        let smallest = |samples| {
            let fewest =
                counts.partition_point(|&questions| !self.shows(Design { questions, samples }, gain));
            (fewest <= questions).then_some(Design { questions: fewest, samples })
        };
        (1..=MOST_SAMPLES).filter_map(smallest).min_by_key(|design| design.trials())
    }

    /// The design that shows the smallest gain, on at most so many `questions` and `trials` of a variant.
    pub fn best(self, questions: usize, trials: usize) -> Option<Design> {
        let designs = (1..=MOST_SAMPLES)
            .map(|samples| Design { questions: questions.min(trials / samples as usize), samples });
        let gains = Vec::from_iter(designs.filter_map(|design| Some((design, self.smallest_gain(design)?))));
        let least = gains.iter().map(|&(_, gain)| gain).reduce(f64::min)?;
        gains.into_iter().find(|&(_, gain)| gain <= least * (1.0 + AS_GOOD)).map(|(design, _)| design)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::statistics::exact_tests::sign_flip;

    /// The chances of being right that the questions of a set have, each as common as the others.
    const WORLDS: [&[f64]; 3] = [&[0.5], &[0.05, 0.2, 0.5, 0.8, 0.95], &[0.0, 0.0, 1.0, 1.0, 0.5]];

    fn planner(noise: Noise) -> Planner {
        Planner { noise, comparisons: 1 }
    }

    fn samples(dice: &mut fastrand::Rng, rate: f64, count: u32) -> Vec<f64> {
        (0..count).map(|_| f64::from(dice.f64() < rate)).collect()
    }

    /// Plans from a pilot of 60 questions with 4 samples, and returns the share of such plans that show the gain.
    /// With `is_uneven`, the gain comes from mending some questions wholly, and else from a little on each.
    fn power(world: &[f64], gain: f64, questions: usize, is_uneven: bool, runs: u64) -> f64 {
        let mended = gain / (1.0 - mean(world.iter().copied()).unwrap());
        let (mut shown, mut planned, mut trials) = (0.0, 0.0, 0);
        for run in 0..runs {
            let mut dice = fastrand::Rng::with_seed(run);
            let pilot =
                Vec::from_iter((0..60).map(|index| samples(&mut dice, world[index % world.len()], 4)));
            let Some(design) = planner(Noise::of_variant(&pilot).unwrap()).cheapest(gain, questions) else {
                continue;
            };
            let mut difference = || {
                let old = world[dice.usize(..world.len())];
                let share = if is_uneven { f64::from(dice.f64() < mended) } else { mended };
                let [old, new] =
                    [old, old + share * (1.0 - old)].map(|rate| samples(&mut dice, rate, design.samples));
                mean(new).unwrap() - mean(old).unwrap()
            };
            let differences = Vec::from_iter((0..design.questions).map(|_| difference()));
            shown += f64::from(sign_flip(&differences) < 0.05);
            planned += 1.0;
            trials += design.trials();
        }
        assert!(planned > 0.9 * runs as f64);
        println!(
            "{world:?}, gain {gain} on {questions}, uneven {is_uneven}: {:.3}, {:.0} trials",
            shown / planned,
            trials as f64 / planned
        );
        shown / planned
    }

    #[test]
    fn a_plan_from_a_pilot_shows_its_gain_about_four_times_in_five() {
        for world in WORLDS {
            for questions in [2000, 120] {
                assert!((0.75..0.9).contains(&power(world, 0.12, questions, true, 300)));
                assert!(power(world, 0.12, questions, false, 100) > 0.72);
            }
        }
    }

    #[test]
    #[ignore = "prints the figures of the docs"]
    fn power_simulation_in_full() {
        for world in WORLDS {
            for (gain, questions) in [(0.05, 5000), (0.1, 198), (0.2, 60)] {
                assert!(
                    [true, false]
                        .iter()
                        .all(|&is_uneven| power(world, gain, questions, is_uneven, 2000) > 0.77)
                );
            }
        }
    }

    #[test]
    fn samples_help_only_against_the_variance_within_questions() {
        let gain = |noise, samples| planner(noise).smallest_gain(Design { questions: 200, samples }).unwrap();
        let coins = Noise::of_variant(&vec![vec![0.0, 1.0, 1.0, 0.0]; 50]).unwrap();
        assert!(gain(coins, 16) < gain(coins, 1) / 2.0);
        let [old, new] =
            [3, 4].map(|step| Vec::from_iter((0..50).map(|index| vec![f64::from(index % step == 0); 4])));
        let steady = Noise::of_pair(&old, &new).unwrap();
        assert!(gain(steady, 16) > gain(steady, 1) * 0.9);
        let corrected = Planner { noise: coins, comparisons: 5 };
        assert!(
            corrected.smallest_gain(Design { questions: 200, samples: 1 }).unwrap() > 1.15 * gain(coins, 1)
        );
        assert_eq!(planner(steady).cheapest(0.05, 200), None);
        assert_eq!(planner(coins).best(200, 150), Some(Design { questions: 150, samples: 1 }));
    }
}
