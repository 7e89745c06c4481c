//! The expected figures are SciPy's, statsmodels' and scikit-learn's, from `tests/fixtures/reference/make.py`.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::bootstrap::bootstrap;
use super::exact_tests::fisher;
use super::*;

fn cases(name: &str) -> Vec<Value> {
    let all: Value =
        serde_json::from_str(include_str!("../../../tests/fixtures/reference/statistics.json")).unwrap();
    let cases: Vec<Value> = field(&all, name);
    assert!(!cases.is_empty());
    cases
}

fn field<T: DeserializeOwned>(case: &Value, name: &str) -> T {
    serde_json::from_value(case[name].clone()).unwrap()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], within: f64) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= within);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not within {within} of {expected:?}");
}

fn ends(Interval { low, high }: Interval) -> [f64; 2] {
    [low, high]
}

fn changes(fixed: usize, broken: usize, unchanged: usize) -> Vec<(f64, f64)> {
    [vec![(0.0, 1.0); fixed], vec![(1.0, 0.0); broken], vec![(1.0, 1.0); unchanged]].concat()
}

#[test]
fn right_or_wrong_scores_get_wilsons_interval() {
    for case in cases("wilson") {
        let right: usize = field(&case, "right");
        let scores: Vec<f64> = (0..field(&case, "of")).map(|index: usize| (index < right).into()).collect();
        assert_near(&ends(score_interval(&scores).unwrap()), &field::<[f64; 2]>(&case, "interval"), 1e-12);
    }
}

#[test]
fn the_bootstrap_is_what_a_million_resamples_approach() {
    for case in cases("bootstrap") {
        let (low, high) = field(&case, "interval");
        let found = bootstrap(&field::<Vec<f64>>(&case, "values")).unwrap();
        assert_near(&ends(found), &[low, high], (high - low) / 100.0);
    }
}

#[test]
fn fractional_values_are_resampled_unless_they_are_few_or_all_the_same() {
    let varied = [0.0, 0.25].repeat(15);
    assert_eq!([score_interval(&varied), difference_interval(&varied)], [bootstrap(&varied); 2]);
    assert!(score_interval(&varied[..28]).unwrap().high > bootstrap(&varied[..28]).unwrap().high + 0.05);
    assert!(score_interval(&[0.125; 30]).unwrap().high > 0.25);
    for values in [&varied[..4], &[0.125; 10]] {
        assert!(score_interval(values).unwrap().high > 0.4);
        assert!(difference_interval(values).unwrap().low < -0.1);
    }
    assert_eq!(score_interval(&[]), None);
    let Interval { low, high } = paired(&changes(0, 0, 20)).interval.unwrap();
    assert!(low < -0.1 && high > 0.1);
}

#[test]
fn right_or_wrong_pairs_get_the_exact_mcnemar_test() {
    for case in cases("mcnemar") {
        let (fixed, broken, p) = (field(&case, "fixed"), field(&case, "broken"), field(&case, "p"));
        let found = paired(&changes(fixed, broken, 11));
        assert_eq!((found.n, found.fixed, found.broken), (fixed + broken + 11, fixed, broken));
        assert_near(&[found.p], &[p], p * 1e-9);
    }
    assert_eq!(crate::analysis::p_text(paired(&changes(9, 1, 0)).p), "0.0215");
    assert_eq!(paired(&[]), Paired { n: 0, fixed: 0, broken: 0, difference: 0.0, interval: None, p: 1.0 });
}

#[test]
fn fractional_pairs_get_the_permutation_test() {
    for case in cases("permutation") {
        let (old, new): (Vec<f64>, Vec<f64>) = (field(&case, "old"), field(&case, "new"));
        let found = paired(&old.into_iter().zip(new).collect::<Vec<_>>());
        assert_near(&[found.p], &[field(&case, "p")], if field(&case, "exact") { 1e-12 } else { 0.002 });
    }
}

/// Neither package has this interval, so it is held to its promise over every outcome of 25 questions.
#[test]
fn the_interval_of_a_paired_difference_covers_the_truth() {
    use statrs::function::factorial::multinomial;
    const N: usize = 25;
    for (up, down) in [(0.02, 0.02), (0.1, 0.1), (0.3, 0.05), (0.2, 0.4), (0.6, 0.1_f64)] {
        let outcomes =
            (0..=N).flat_map(|fixed| (0..=N - fixed).map(move |broken| [fixed, broken, N - fixed - broken]));
        let covers = |&[fixed, broken, same]: &[usize; 3]| {
            let Interval { low, high } = paired(&changes(fixed, broken, same)).interval.unwrap();
            (low..=high).contains(&(up - down))
        };
        let chance = |counts: [usize; 3]| {
            let powers =
                [up, down, 1.0 - up - down].into_iter().zip(counts).map(|(p, count)| p.powi(count as i32));
            multinomial(N as u64, &counts.map(|count| count as u64)) * powers.product::<f64>()
        };
        let coverage: f64 = outcomes.filter(covers).map(chance).sum();
        assert!(coverage > 0.94 && (coverage < 0.98 || up < 0.2), "{coverage} at {up} and {down}");
    }
}

#[test]
fn fishers_test_agrees() {
    for case in cases("fisher") {
        let [a, of_a, b, of_b] = field(&case, "tallies");
        let found = fisher(Tally { right: a, of: of_a }, Tally { right: b, of: of_b });
        assert_near(&[found], &[field(&case, "p")], 1e-10);
    }
}

#[test]
fn holms_correction_agrees() {
    for case in cases("holm") {
        assert_near(&holm(&field::<Vec<f64>>(&case, "p")), &field::<Vec<f64>>(&case, "corrected"), 1e-12);
    }
}

#[test]
fn pearsons_r_agrees_or_is_undefined() {
    for case in cases("pearson") {
        let (x, y): (Vec<f64>, Vec<f64>) = (field(&case, "x"), field(&case, "y"));
        let found = pearson(&x.into_iter().zip(y).collect::<Vec<_>>()).unwrap();
        assert_near(&[found], &[field(&case, "r")], 1e-12);
    }
    assert_eq!(pearson(&[(0.1, 1.0), (0.1, 2.0), (0.1, 4.0)]), None);
    assert_eq!(pearson(&[(1.0, 1.0), (2.0, 2.0)]), None);
}

#[test]
fn shapley_values_are_the_mean_gain_over_all_orders() {
    for case in cases("shapley") {
        assert_near(&shapley(&field::<Vec<f64>>(&case, "worth")), &field::<Vec<f64>>(&case, "values"), 1e-12);
    }
}

#[test]
fn blame_finds_one_misleading_part_of_ten_in_a_hundred_solves() {
    let mut dice = fastrand::Rng::with_seed(1);
    for (usual, without) in [(0.1, 0.7), (0.7, 0.1)] {
        let (mut found, mut spent) = (0, 0);
        for run in 0..1000 {
            let (mut rates, planted) = ([usual; FIRST_PART + 10], FIRST_PART + run % 10);
            (rates[1], rates[planted]) = (without, without);
            let (sampling, solves) = simulate_blame(&rates, 1, &mut dice);
            assert!(solves <= 100);
            found += usize::from(sampling.is_found(planted));
            spent += solves;
        }
        println!("{usual} to {without}: found {found} in 1000, with {} solves on average", spent / 1000);
        assert!(found >= 800, "{found} in 1000");
    }
}

#[test]
fn blame_seldom_accuses_a_part_that_does_nothing_however_often_it_is_asked_for_more() {
    let mut dice = fastrand::Rng::with_seed(1);
    for (parts, rate) in [(0, 0.5), (3, 0.5), (10, 0.1), (10, 0.5), (20, 0.3)] {
        let mut accuses = || {
            let (sampling, _) = simulate_blame(&vec![rate; FIRST_PART + parts], 3, &mut dice);
            (1..FIRST_PART + parts).any(|arm| sampling.is_found(arm))
        };
        let false_alarms = (0..400).filter(|_| accuses()).count();
        println!("{parts} parts at {rate}: {false_alarms} false findings in 400");
        assert!(false_alarms <= 20, "{false_alarms} in 400");
    }
}

#[test]
fn a_second_pass_of_blame_finds_parts_for_which_the_first_had_no_place() {
    let rates = [0.0, 0.0, 1.0, 1.0, 1.0, 0.0];
    let found = |passes| {
        let (sampling, _) = simulate_blame(&rates, passes, &mut fastrand::Rng::with_seed(1));
        Vec::from_iter((0..rates.len()).filter(|&arm| sampling.is_found(arm)))
    };
    assert_eq!([found(1), found(2)], [vec![2, 3], vec![2, 3, 4]]);
}

/// Returns the sampling and the number of solves, and checks that no pass takes more than it has announced.
fn simulate_blame(rates: &[f64], passes: usize, dice: &mut fastrand::Rng) -> (BlameSampling, usize) {
    let mut solves: Vec<Vec<Solve>> = vec![Vec::new(); rates.len()];
    let count = |solves: &[Vec<Solve>]| solves.iter().map(Vec::len).sum::<usize>();
    for pass in 1..=passes {
        let most: usize = BlameSampling::most(&solves, pass).iter().sum();
        for _round in 0..3 {
            for (arm, wanted) in BlameSampling::of(&solves, pass).wanted.into_iter().enumerate() {
                solves[arm].resize_with(wanted, || Some(dice.f64() < rates[arm]));
            }
        }
        assert!(count(&solves) <= most);
    }
    (BlameSampling::of(&solves, passes), count(&solves))
}

#[test]
fn agreement_is_scikit_learns_however_the_sentences_fall_into_narratives() {
    for case in cases("agreement") {
        let marks = |side| field::<String>(&case, side).bytes().map(|mark| mark == b'1').collect::<Vec<_>>();
        let pairs: Vec<_> = marks("judge").into_iter().zip(marks("reference")).collect();
        for length in [5, 1000] {
            let found =
                agreement(&Vec::from_iter(pairs.chunks(length).map(|one| one.iter().copied().collect())));
            let shares =
                [found.precision, found.recall, found.f1].map(|share| share.map_or(0.0, |share| share.value));
            let expected = ["precision", "recall", "f1", "kappa"].map(|name| field(&case, name));
            assert_near(&[&shares[..], &[found.kappa.unwrap()]].concat(), &expected, 1e-12);
        }
    }
    let unmarked = agreement(&[Confusion { neither: 9, ..Confusion::default() }]);
    assert_eq!((unmarked.precision, unmarked.recall, unmarked.f1, unmarked.kappa), (None, None, None, None));
}

/// The share of 1,000 intervals that hold `truth`.
fn coverage(truth: f64, mut interval: impl FnMut(&mut fastrand::Rng) -> Interval) -> f64 {
    let mut dice = fastrand::Rng::with_seed(3);
    mean(
        (0..1000)
            .map(|_| interval(&mut dice))
            .map(|Interval { low, high }| (low <= truth && truth <= high).into()),
    )
    .unwrap()
}

#[test]
fn the_interval_of_f1_holds_its_level_though_a_judge_fails_on_whole_narratives() {
    // A quarter of the sentences have a use. The judge finds 90% of them in some narratives and 30% in the rest.
    let (both, judge_only) = (0.25 * 0.6, 0.75 * 0.1);
    for narratives in [8, 16, 32] {
        let found = coverage(2.0 * both / (both + judge_only + 0.25), |dice| {
            let narrative = |_| {
                let recall = if dice.bool() { 0.9 } else { 0.3 };
                let sentence =
                    |_| Some(dice.f64() < 0.25).map(|is| (dice.f64() < if is { recall } else { 0.1 }, is));
                (0..24).filter_map(sentence).collect()
            };
            agreement(&Vec::from_iter((0..narratives).map(narrative))).f1.unwrap().interval
        });
        println!("F1 on {narratives}: {found}");
        assert!((0.93..0.99).contains(&found), "{narratives}: {found}");
    }
}

#[test]
fn the_corrected_mean_holds_its_level_where_the_judges_own_is_wrong() {
    // Each of eight sentences has a use with chance `rate`. The judge misses some and invents some.
    for (rate, missed, invented) in [(0.4, 0.5, 0.0), (0.2, 0.1, 0.3), (0.03, 0.5, 0.0), (0.4, 0.02, 0.01)] {
        for (all, reviewed) in [(200, 5), (200, 30), (40, 40)] {
            let mut widths = 0.0;
            let found = coverage(8.0 * rate, |dice| {
                let mut narrative = || {
                    (0..8).fold((0.0, 0.0), |(judge, truth), _| {
                        let is_use = dice.f64() < rate;
                        let is_marked = dice.f64() < if is_use { 1.0 - missed } else { invented };
                        (judge + f64::from(is_marked), truth + f64::from(is_use))
                    })
                };
                let counts: Vec<(f64, f64)> = (0..all).map(|_| narrative()).collect();
                let judged: Vec<f64> = counts.iter().map(|(judge, _)| *judge).collect();
                let interval = corrected_mean(&judged, &counts[..reviewed], all).unwrap().interval;
                widths += interval.high - interval.low;
                interval
            });
            println!("corrected {rate} {missed} {invented}, {reviewed} of {all}: {found}");
            assert!(found >= 0.93, "{rate}, {missed}, {invented}, {reviewed} of {all}: {found}");
            // With a good judge it is narrower than the interval of the 30 reviews alone, which is 1.03 wide.
            assert!((missed, reviewed) != (0.02, 30) || widths / 1000.0 < 0.6, "{widths}");
        }
    }
    assert_eq!(corrected_mean(&[1.0, 2.0], &[(1.0, 1.0)], 2), None);
}
