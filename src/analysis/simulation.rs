//! A seeded user who debugs an edit, on a model that answers at random: what can they make a report say?

use std::sync::Arc;

use super::pairing::Pairing;
use super::split::Split;
use super::statistics::{ALPHA, Paired};
use super::test_results::{add, results, summary};
use super::{Scope, mean_score, rerun_jobs};
use crate::trial::{Pick, Rerun, Results, RunRecord, Summary, identity};

const QUESTIONS: usize = 100;
const PRESENT: usize = 0;
const EDIT: usize = 1;

#[derive(Clone, Copy, Debug)]
enum Step {
    SamplesOfFailures(usize),
    EditOnFailuresByIds,
    EditOnSomeFailuresByIds,
    /// Few enough failures among random questions that the pick is hard to see.
    EditOnAMixtureByIds,
    EditOnPassesByIds,
    EditOnFailuresInTheExplorer,
    EditOnPassesInTheExplorer,
    EditOnARandomPart,
    EditOnAllUntilStopped,
    SamplesOfAllUntilStopped,
    RerunCommand,
}

const STEPS: [Step; 12] = [
    Step::SamplesOfFailures(PRESENT),
    Step::SamplesOfFailures(EDIT),
    Step::EditOnFailuresByIds,
    Step::EditOnSomeFailuresByIds,
    Step::EditOnAMixtureByIds,
    Step::EditOnPassesByIds,
    Step::EditOnFailuresInTheExplorer,
    Step::EditOnPassesInTheExplorer,
    Step::EditOnARandomPart,
    Step::EditOnAllUntilStopped,
    Step::SamplesOfAllUntilStopped,
    Step::RerunCommand,
];

struct Study {
    results: Results,
    random: fastrand::Rng,
    /// The present wording's chance on each question.
    chances: Vec<f64>,
    gain: f64,
}

/// The questions, in four subjects, and both variants.
fn blank() -> Results {
    let mut blank = results(QUESTIONS);
    for (index, question) in blank.questions.iter_mut().enumerate() {
        Arc::make_mut(question).subject = format!("subject {}", index % 4);
    }
    add(&mut blank, |_| {}, "");
    add(&mut blank, |setup| setup.temperature = Some(0.9), "");
    blank
}

impl Study {
    /// The present wording has run once on every question. The seed also chooses how good the model is.
    fn new(blank: &Results, seed: u64, gain: f64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (rate, spread) = [(0.5, 0.0), (0.5, 0.3), (0.25, 0.1), (0.7, 0.0)][seed as usize % 4];
        let chances = (0..QUESTIONS).map(|_| rate + if random.bool() { spread } else { -spread }).collect();
        let mut study = Self { results: blank.clone(), random, chances, gain };
        study.run(PRESENT, (0..QUESTIONS).collect(), 1, Pick::Blind, QUESTIONS);
        study
    }

    fn draw(&mut self, variant: usize, question: usize, sample: u32) -> Summary {
        let chance = self.chances[question] + if variant == EDIT { self.gain } else { 0.0 };
        summary(variant, question, sample, if self.random.f64() < chance { '1' } else { '0' })
    }

    /// Keeps the trials that are stored, as a real run does, and stops once `most` questions have had new trials.
    fn run(&mut self, variant: usize, mut questions: Vec<usize>, samples: u32, pick: Pick, mut most: usize) {
        questions.sort_unstable();
        let began = self.results.runs.len() as i64;
        let id = identity::run(&began);
        let asked = questions.clone();
        let run = RunRecord { id, variant, pick, samples, began, questions: asked, is_of_other_set: false };
        self.results.runs.push(run);
        self.random.shuffle(&mut questions);
        let mut made = Vec::new();
        for question in questions {
            let stored = self.results.cell(variant, question).len() as u32;
            if stored < samples && most > 0 {
                most -= 1;
                for sample in stored..samples {
                    made.push(Summary { run: Some(id), ..self.draw(variant, question, sample) });
                }
            }
        }
        self.results.trials.extend(made);
        self.results.trials.sort_by_key(|trial| (trial.variant, trial.question, trial.sample));
        self.results.decide_what_counts();
    }

    fn rerun(&mut self, question: usize) {
        if self.results.reruns.iter().all(|rerun| rerun.trial.question != question) {
            let trial = self.draw(PRESENT, question, 0);
            self.results.reruns.push(Rerun { beside: EDIT, trial });
        }
    }

    /// The questions whose first trial has this score, in random order.
    fn scoring(&mut self, variant: usize, score: f64) -> Vec<usize> {
        let first = self.results.of_variant(variant).iter().filter(|trial| trial.sample == 0);
        let mut found: Vec<usize> =
            first.filter(|trial| trial.score == Some(score)).map(|trial| trial.question).collect();
        self.random.shuffle(&mut found);
        found
    }

    fn at_random(&mut self, count: usize) -> Vec<usize> {
        self.random.choose_multiple(0..QUESTIONS, count)
    }

    fn take(&mut self, step: Step) {
        let (mut failures, passes) = (self.scoring(PRESENT, 0.0), self.scoring(PRESENT, 1.0));
        let (all, by_outcome) = ((0..QUESTIONS).collect(), Pick::Outcome(self.results.variants[PRESENT].id));
        match step {
            Step::SamplesOfFailures(variant) => {
                let own = self.scoring(variant, 0.0);
                self.run(variant, own, 4, Pick::Hand, QUESTIONS);
            }
            Step::EditOnFailuresByIds => self.run(EDIT, failures, 1, Pick::Hand, QUESTIONS),
            Step::EditOnSomeFailuresByIds => {
                failures.truncate(self.random.usize(5..15));
                self.run(EDIT, failures, 1, Pick::Hand, QUESTIONS);
            }
            Step::EditOnAMixtureByIds => {
                let mut mixture = self.at_random(30);
                failures.retain(|question| !mixture.contains(question));
                mixture.extend(failures.iter().take(self.random.usize(2..12)));
                self.run(EDIT, mixture, 1, Pick::Hand, QUESTIONS);
            }
            Step::EditOnPassesByIds => self.run(EDIT, passes, 1, Pick::Hand, QUESTIONS),
            Step::EditOnFailuresInTheExplorer | Step::EditOnPassesInTheExplorer => {
                let picked = if matches!(step, Step::EditOnPassesInTheExplorer) { passes } else { failures };
                picked.iter().for_each(|&question| self.rerun(question));
                self.run(EDIT, picked, 1, by_outcome, QUESTIONS);
            }
            Step::EditOnARandomPart => {
                let part = self.at_random(25);
                self.run(EDIT, part, 1, Pick::Blind, QUESTIONS);
            }
            Step::EditOnAllUntilStopped => self.run(EDIT, all, 1, Pick::Blind, 22),
            Step::SamplesOfAllUntilStopped => self.run(PRESENT, all, 2, Pick::Blind, 30),
            Step::RerunCommand => {
                for job in rerun_jobs(&self.results, &Scope::default(), PRESENT, EDIT) {
                    self.rerun(job.question.id[1..].parse().unwrap());
                }
            }
        }
    }

    fn compared(&self) -> Option<Paired> {
        let scope = Scope::default();
        let [split, _] = Split::both(&self.results, &scope);
        Pairing::new(&split.scored(PRESENT)?, &split.scored(EDIT)?, &split).test().ok()
    }

    /// The present wording's score, as the mean of its questions.
    fn score(&self) -> f64 {
        (0..QUESTIONS).filter_map(|question| mean_score(self.results.cell(PRESENT, question))).sum::<f64>()
            / QUESTIONS as f64
    }
}

/// The highest share of `runs` studies in which either variant wins, after any step of `order`.
fn false_wins(blank: &Results, order: &[Step], runs: u64) -> f64 {
    let mut wins = vec![[0.0; 2]; order.len()];
    for seed in 0..runs {
        let mut study = Study::new(blank, seed, 0.0);
        for (&step, wins) in order.iter().zip(&mut wins) {
            study.take(step);
            if let Some(test) = study.compared().filter(|test| test.p < ALPHA) {
                wins[usize::from(test.difference > 0.0)] += 1.0 / runs as f64;
            }
        }
    }
    wins.into_iter().flatten().fold(0.0, f64::max)
}

fn check_orders(orders: impl Iterator<Item = Vec<Step>>, runs: u64) {
    let (blank, mut worst, mut count) = (blank(), (0.0, Vec::new()), 0);
    for order in orders {
        let share = false_wins(&blank, &order, runs);
        count += 1;
        if share > worst.0 {
            worst = (share, order);
        }
    }
    println!("{count} orders, {runs} studies each; the most false wins: {worst:.4?}");
    assert!(worst.0 <= ALPHA, "{worst:?}");
}

#[test]
fn debugging_an_idle_edit_seldom_makes_a_win() {
    let mut random = fastrand::Rng::with_seed(0);
    let order = |first| [first].into_iter().chain((0..2).map(|_| *random.choice(&STEPS).unwrap())).collect();
    check_orders(STEPS.into_iter().map(order), 200);
}

#[test]
#[ignore = "takes minutes, even with --release"]
fn every_order_of_debugging_steps_seldom_makes_a_win() {
    let orders =
        STEPS.into_iter().flat_map(|a| STEPS.into_iter().flat_map(move |b| STEPS.map(|c| vec![a, b, c])));
    check_orders(orders, 400);
}

#[test]
fn debugging_moves_no_score() {
    let blank = blank();
    for seed in 0..40 {
        let mut study = Study::new(&blank, seed, 0.0);
        let score = study.score();
        for _ in 0..6 {
            let step = *study.random.choice(&STEPS).unwrap();
            study.take(step);
            // Unless every question has a second sample by now.
            let has_more = (0..QUESTIONS).all(|question| study.results.cell(PRESENT, question).len() > 1);
            assert!(has_more || study.score() == score, "seed {seed}, after {step:?}");
        }
    }
}

#[test]
fn honest_designs_count_every_trial_and_keep_every_comparison() {
    let blank = blank();
    for seed in 0..40 {
        let designs: [fn(&mut Study) -> Vec<usize>; 3] = [
            |study| {
                study.run(PRESENT, (0..QUESTIONS).collect(), 4, Pick::Blind, QUESTIONS);
                (0..QUESTIONS).collect()
            },
            |study| study.at_random(QUESTIONS / 2),
            |study| {
                // A hard subject looks just like a pick of failures.
                let subject: Vec<usize> = (0..QUESTIONS).step_by(4).collect();
                let wrong = |trial: &&mut Summary| subject.contains(&trial.question);
                study.results.trials.iter_mut().filter(wrong).for_each(|trial| trial.score = Some(0.0));
                subject
            },
        ];
        for design in designs {
            let mut study = Study::new(&blank, seed, 0.2);
            let questions = design(&mut study);
            study.run(EDIT, questions.clone(), 1, Pick::Blind, QUESTIONS);
            study.run(EDIT, questions.clone(), 3, Pick::Blind, QUESTIONS);
            assert!(study.results.trials.iter().all(|trial| trial.is_counted));
            assert_eq!(study.compared().map(|test| test.n), Some(questions.len()));

            // A store that records no runs comes to the same, where the questions show how they were picked.
            study.results.runs.clear();
            study.results.trials.iter_mut().for_each(|trial| trial.run = None);
            study.results.decide_what_counts();
            assert!(study.results.trials.iter().all(|trial| trial.is_counted));
            assert!(questions.len() == QUESTIONS / 2 || study.compared().is_some());
        }
    }
}

#[test]
fn a_blind_list_of_ids_seldom_looks_picked() {
    let blank = blank();
    let is_refused = |&seed: &u64| {
        let mut study = Study::new(&blank, seed, 0.0);
        let half = study.at_random(QUESTIONS / 2);
        study.run(EDIT, half, 1, Pick::Hand, QUESTIONS);
        study.compared().is_none()
    };
    let refused = (0..400).filter(is_refused).count();
    println!("{refused} of 400 blind lists look picked");
    assert!(refused <= 20, "{refused}");
}
