//! The statistics of a race between candidate wordings of a prompt: which go on, round by round, and the verdict.
//!
//! Each candidate has its own [betting test](super::betting) against the present wording, at a level that is divided by the
//! number of candidates (Bonferroni). So stopping one early, or the whole race, can lose a win but never makes one.
//!
//! A check is a race of one candidate with another hypothesis: it wins by showing that it loses less than a margin.

use std::ops::Range;

use super::betting::{self, Bets};
use super::{ALPHA, Bounded, Design, ErrorSides, Noise};

/// A round takes this many questions, or a quarter of the questions before it if that is more.
const LEAST_ROUND: usize = 8;

/// A gain of this size is never called "no better".
const WORTH_HAVING: f64 = 0.05;

/// No candidate is set aside before it has been through this many questions.
const FEWEST_TO_SET_ASIDE: usize = 16;

/// A candidate with less evidence than this is set aside, unless it leads.
const LEAST_EVIDENCE: f64 = 0.25;

/// A candidate is set aside if the leader has this many times its evidence.
const LEAD: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneState {
    Racing,
    /// The candidate is set aside while another leads, and goes on if all those ahead of it turn out no better.
    Behind,
    Better,
    NoBetter,
    /// The questions ran out, or another candidate won.
    Undecided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceVerdict {
    /// The candidate in the lane with this index won.
    Better(usize),
    NoBetter,
    CannotTell,
}

impl RaceVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Better(_) => "better",
            Self::NoBetter => "no-better",
            Self::CannotTell => "cannot-tell",
        }
    }
}

/// One candidate's test against the present wording.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    pub state: LaneState,
    /// How many of the questions the candidate has been through.
    pub done: usize,
    alpha: f64,
    /// The gain that the candidate must be shown to exceed: zero in a race, and a loss in a check.
    bar: f64,
    bets: Bets,
    /// The bets if every error had gone against the candidate.
    worst: Bets,
    /// The bets if every error had gone for the candidate.
    best: Bets,
    pub errors: ErrorSides,
}

impl Lane {
    /// The evidence that the candidate is better. The candidate wins when the evidence reaches [`Self::needed`].
    pub fn evidence(&self) -> f64 {
        self.bets.evidence(self.bar)
    }

    pub fn needed(&self) -> f64 {
        1.0 / self.alpha
    }

    fn add(&mut self, old: Bounded, new: Bounded) {
        if let (Some(old), Some(new)) = (old.seen, new.seen) {
            self.bets.add(new - old);
        }
        self.worst.add(new.least - old.most);
        self.best.add(new.most - old.least);
        self.errors.add(old, new);
    }

    fn has_won(&self) -> bool {
        let wins = |bets: &Bets| bets.evidence(self.bar) >= self.needed();
        wins(&self.bets) && (!self.errors.are_uneven() || wins(&self.worst))
    }

    /// Whether a gain of `margin` or more is ruled out.
    pub fn is_ruled_out(&self, margin: f64) -> bool {
        let loses = |bets: &Bets| bets.upper_bound(ALPHA) < margin;
        loses(&self.bets) && (!self.errors.are_uneven() || loses(&self.best))
    }

    /// The least and the most that the candidate's gain can be, as the verdict takes them.
    pub fn bounds(&self) -> (f64, f64) {
        (self.bets.lower_bound(self.alpha), self.bets.upper_bound(ALPHA))
    }
}

/// The state of a race: a lane for each candidate, on so many questions.
#[derive(Clone, Debug, PartialEq)]
pub struct Contest {
    pub lanes: Vec<Lane>,
    pub questions: usize,
}

impl Contest {
    /// `rivals` has, for each candidate, the number of candidates that its test allows for.
    pub fn new(rivals: impl Iterator<Item = usize>, questions: usize) -> Self {
        let state = if questions == 0 { LaneState::Undecided } else { LaneState::Racing };
        let lane = |rivals| Lane {
            state,
            done: 0,
            alpha: ALPHA / rivals as f64,
            bar: 0.0,
            bets: Bets::default(),
            worst: Bets::default(),
            best: Bets::default(),
            errors: ErrorSides::default(),
        };
        Self { lanes: rivals.map(lane).collect(), questions }
    }

    /// A check that one candidate loses less than `margin`. Its lane is `Better` once that is shown, and `NoBetter`
    /// once a larger loss is.
    pub fn of_check(margin: f64, questions: usize) -> Self {
        let mut contest = Self::new([1].into_iter(), questions);
        contest.lanes[0].bar = -margin;
        contest
    }

    /// The fewest questions on which a check with this `margin` can pass a variant that scores the same on each.
    pub fn fewest_to_pass(margin: f64) -> usize {
        let mut bets = Bets::default();
        let mut questions = 0;
        while bets.evidence(-margin) < 1.0 / ALPHA {
            bets.add(0.0);
            questions += 1;
        }
        questions
    }

    /// Estimates the smallest gain that the race detects four times in five, with so many `samples` of each question.
    /// Returns `None` if its questions are too few to show any.
    pub fn smallest_gain(&self, samples: u32, noise: Noise) -> Option<f64> {
        let strictest_alpha = self.lanes.iter().map(|lane| lane.alpha).fold(ALPHA, f64::min);
        betting::smallest_gain(Design { questions: self.questions, samples }, noise, strictest_alpha)
    }

    /// The gain that must be ruled out before a candidate is called no better. It goes by no stored trial, so that a
    /// race that is taken up again decides as it did.
    pub fn margin(&self) -> f64 {
        self.smallest_gain(1, Noise::USUAL).map_or(WORTH_HAVING, |gain| WORTH_HAVING.min(gain / 2.0))
    }

    /// The questions of a lane's next round, which are none unless the lane is racing.
    pub fn next_round(&self, lane: usize) -> Range<usize> {
        let Lane { state, done, .. } = self.lanes[lane];
        let size = if state == LaneState::Racing { LEAST_ROUND.max(done / 4) } else { 0 };
        done..self.questions.min(done + size)
    }

    /// Takes every racing lane through its next round.
    /// `scores` takes a lane and a question, and gives the present wording's score there and the lane's.
    pub fn take_round(&mut self, mut scores: impl FnMut(usize, usize) -> Option<(Bounded, Bounded)>) {
        let margin = self.margin();
        for index in 0..self.lanes.len() {
            let round = self.next_round(index);
            if round.is_empty() {
                continue;
            }
            let lane = &mut self.lanes[index];
            lane.done = round.end;
            for question in round {
                if let Some((old, new)) = scores(index, question) {
                    lane.add(old, new);
                }
            }
            if lane.has_won() {
                lane.state = LaneState::Better;
            } else if lane.is_ruled_out(if lane.bar < 0.0 { lane.bar } else { margin }) {
                lane.state = LaneState::NoBetter;
            } else if lane.done == self.questions {
                lane.state = LaneState::Undecided;
            }
        }
        self.choose_who_goes_on();
    }

    fn has_lane(&self, state: LaneState) -> bool {
        self.lanes.iter().any(|lane| lane.state == state)
    }

    /// The lane in this state with the most evidence; of equals, the first.
    fn leader(&self, state: LaneState) -> Option<usize> {
        let lanes = (0..self.lanes.len()).rev().filter(|&index| self.lanes[index].state == state);
        lanes.max_by(|&a, &b| self.lanes[a].evidence().total_cmp(&self.lanes[b].evidence()))
    }

    /// Ends the race if it is won, sets aside the lanes that trail, or brings those back once no other is left.
    fn choose_who_goes_on(&mut self) {
        if self.has_lane(LaneState::Better) {
            self.change_all(LaneState::Racing, LaneState::Undecided);
        } else if let Some(leader) = self.leader(LaneState::Racing) {
            let least = LEAST_EVIDENCE.max(self.lanes[leader].evidence() / LEAD);
            for (index, lane) in self.lanes.iter_mut().enumerate() {
                let is_chasing = lane.state == LaneState::Racing && index != leader;
                if is_chasing && lane.done >= FEWEST_TO_SET_ASIDE && lane.evidence() < least {
                    lane.state = LaneState::Behind;
                }
            }
        } else if !self.has_lane(LaneState::Undecided) {
            self.change_all(LaneState::Behind, LaneState::Racing);
        }
    }

    fn change_all(&mut self, from: LaneState, to: LaneState) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.state == from) {
            lane.state = to;
        }
    }

    /// Returns `None` while the race goes on.
    pub fn verdict(&self) -> Option<RaceVerdict> {
        if let Some(winner) = self.leader(LaneState::Better) {
            Some(RaceVerdict::Better(winner))
        } else if self.has_lane(LaneState::Racing) {
            None
        } else if !self.lanes.is_empty() && self.lanes.iter().all(|lane| lane.state == LaneState::NoBetter) {
            Some(RaceVerdict::NoBetter)
        } else {
            Some(RaceVerdict::CannotTell)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of `runs` races with each verdict, and the trials that one takes on average.
    #[derive(Debug, Default)]
    struct SimulatedRaces {
        /// The share that each lane won.
        better: [f64; 5],
        no_better: f64,
        trials: f64,
    }

    /// The first of `rates` is the present wording's. With `spread`, questions are that much easier or harder.
    fn simulate(rates: &[f64], spread: f64, questions: usize, runs: u64) -> SimulatedRaces {
        let (mut outcome, share, candidates) =
            (SimulatedRaces::default(), 1.0 / runs as f64, rates.len() - 1);
        for run in 0..runs {
            let mut random = fastrand::Rng::with_seed(run);
            let mut scores = |question: usize| {
                let ease = if question.is_multiple_of(2) { spread } else { -spread };
                Vec::from_iter(rates.iter().map(|rate| f64::from(random.f64() < rate + ease)))
            };
            let scores: Vec<Vec<f64>> = (0..questions).map(&mut scores).collect();
            let mut contest = Contest::new(std::iter::repeat_n(candidates, candidates), questions);
            while contest.verdict().is_none() {
                let score = |question: usize, wording: usize| {
                    Bounded::of([Some(scores[question][wording])].into_iter())
                };
                contest.take_round(|lane, question| score(question, 0).zip(score(question, lane + 1)));
            }
            let done = || contest.lanes.iter().map(|lane| lane.done);
            outcome.trials += share * (done().sum::<usize>() + done().max().unwrap()) as f64;
            match contest.verdict() {
                Some(RaceVerdict::Better(lane)) => outcome.better[lane] += share,
                Some(RaceVerdict::NoBetter) => outcome.no_better += share,
                _ => {}
            }
        }
        let better: f64 = outcome.better.iter().sum();
        println!(
            "{rates:.2?} ±{spread} on {questions}: better {better:.3}, no better {:.3}, {:.0} trials",
            outcome.no_better, outcome.trials
        );
        outcome
    }

    #[test]
    fn a_race_seldom_calls_an_edit_better_that_changes_nothing() {
        for (rate, spread) in [(0.5, 0.0), (0.4, 0.3), (0.9, 0.0)] {
            for candidates in [1, 5] {
                let outcome = simulate(&vec![rate; candidates + 1], spread, 198, 1000);
                assert!(outcome.better.iter().sum::<f64>() <= ALPHA, "{outcome:?}");
            }
        }
    }

    #[test]
    fn errors_on_one_side_make_no_verdict_and_errors_on_both_hide_no_gain() {
        let verdict = |seed, errors: fn(bool, bool, f64) -> bool, rates: [f64; 2]| {
            let (mut random, mut contest) =
                (fastrand::Rng::with_seed(seed), Contest::new([1].into_iter(), 200));
            let mut score = |is_candidate: bool| {
                let is_right = random.f64() < rates[usize::from(is_candidate)];
                Bounded::of(
                    [(!errors(is_candidate, is_right, random.f64())).then_some(f64::from(is_right))]
                        .into_iter(),
                )
            };
            while contest.verdict().is_none() {
                contest.take_round(|_, _| score(false).zip(score(true)));
            }
            contest.verdict()
        };
        let wins = |errors, rates| {
            (0..200).filter(|&seed| verdict(seed, errors, rates) == Some(RaceVerdict::Better(0))).count()
        };
        assert_eq!(wins(|is_candidate, is_right, _| is_candidate && !is_right, [0.5, 0.3]), 0);
        assert!(wins(|is_candidate, is_right, _| !is_candidate && is_right, [0.5, 0.5]) <= 10);
        assert!(wins(|_, _, chance| chance < 0.1, [0.4, 0.8]) >= 195);
    }

    #[test]
    fn a_race_finds_a_large_gain_in_under_half_the_calls() {
        let alone = simulate(&[0.4, 0.85], 0.0, 200, 1000);
        assert!(alone.better[0] > 0.99 && alone.trials < 100.0, "{alone:?}");
        let among_five = simulate(&[0.4, 0.4, 0.4, 0.85, 0.4, 0.4], 0.0, 200, 1000);
        assert!(among_five.better[2] > 0.97 && among_five.trials < 200.0, "{among_five:?}");
    }

    #[test]
    fn a_race_drops_harmful_edits_early_and_seldom_rules_out_a_gain() {
        let harmful = simulate(&[0.6, 0.3, 0.2, 0.3], 0.0, 200, 500);
        assert!(harmful.no_better > 0.97 && harmful.trials < 300.0, "{harmful:?}");
        assert!(simulate(&[0.5, 0.5 + WORTH_HAVING], 0.0, 200, 500).no_better <= ALPHA);
    }

    #[test]
    fn a_race_with_many_samples_shows_its_smaller_gain_as_often() {
        let mut contest = Contest::new([1].into_iter(), 198);
        let noise = Noise::of_variant(&vec![vec![0.0, 1.0, 1.0, 0.0, 1.0, 0.0]; 50]).unwrap();
        let gain = contest.smallest_gain(8, noise).unwrap();
        assert!(gain < 0.6 * contest.smallest_gain(1, noise).unwrap());
        let mut wins = 0;
        for run in 0..200 {
            let mut random = fastrand::Rng::with_seed(run);
            contest = Contest::new([1].into_iter(), 198);
            while contest.verdict().is_none() {
                contest.take_round(|_, _| {
                    let rates = [0.5, if random.f64() < 2.0 * gain { 1.0 } else { 0.5 }];
                    let [old, new] = rates
                        .map(|rate| Vec::from_iter((0..8).map(|_| Some(f64::from(random.f64() < rate)))));
                    Bounded::of(old.into_iter()).zip(Bounded::of(new.into_iter()))
                });
            }
            wins += usize::from(contest.verdict() == Some(RaceVerdict::Better(0)));
        }
        assert!((145..190).contains(&wins), "{gain} is found {wins} times");
    }

    #[test]
    fn a_check_seldom_passes_a_loss_of_its_margin_or_fails_an_equal_variant() {
        let share = |loss: f64, questions, verdict| {
            let ends_so = |&run: &u64| {
                let (mut random, mut contest) =
                    (fastrand::Rng::with_seed(run), Contest::of_check(0.05, questions));
                while contest.verdict().is_none() {
                    contest.take_round(|_, question| {
                        let rate = [0.15, 0.85][question % 2];
                        let [old, new] = [rate, rate - loss].map(|rate| Some(f64::from(random.f64() < rate)));
                        Bounded::of([old].into_iter()).zip(Bounded::of([new].into_iter()))
                    });
                }
                contest.verdict() == Some(verdict)
            };
            let share = (0..300).filter(ends_so).count() as f64 / 300.0;
            println!("a loss of {loss} on {questions}: {verdict:?} in {share:.3}");
            share
        };
        assert!(share(0.05, 1500, RaceVerdict::Better(0)) <= ALPHA);
        assert!(share(0.0, 1500, RaceVerdict::NoBetter) <= 0.01);
        assert!(share(0.0, 1500, RaceVerdict::Better(0)) > 0.7);
        assert!(share(0.15, 600, RaceVerdict::NoBetter) > 0.9);
    }

    #[test]
    fn a_race_shows_its_smallest_gain_about_four_times_in_five() {
        for (questions, candidates) in [(198, 1), (198, 5), (60, 1)] {
            let gain = Contest::new(std::iter::repeat_n(candidates, candidates), questions)
                .smallest_gain(1, Noise::USUAL)
                .unwrap();
            let rates =
                [vec![0.5 - gain / 2.0, 0.5 + gain / 2.0], vec![0.5 - gain / 2.0; candidates - 1]].concat();
            // This spread makes two runs differ on 30% of the questions.
            let found = simulate(&rates, (0.1 + gain * gain / 4.0).sqrt(), questions, 500).better[0];
            assert!(gain >= 0.1 && (0.7..0.9).contains(&found), "{gain} is found in {found}");
        }
        assert_eq!(Contest::new([1].into_iter(), 6).smallest_gain(1, Noise::USUAL), None);
    }
}
