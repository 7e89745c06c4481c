//! What a race shows, in figures and in words.

use super::Race;
use crate::analysis::{self, LaneState, Paired, RaceVerdict, counted, points};

/// How one candidate does against the present wording.
pub struct Standing {
    pub state: &'static str,
    /// The comparison so far. Its interval and p are not for showing, since they do not allow for stopping early.
    pub paired: Paired,
    /// The least and the most that the gain can be. `None` before the candidate's first round has ended.
    pub bounds: Option<(f64, f64)>,
    /// How far the evidence has come towards a win, from 0 to 1.
    pub progress: f64,
}

impl Standing {
    pub const HEADERS: [&str; 7] = ["n", "fixed", "broken", "gain", "at least", "at most", "state"];

    pub fn cells(&self) -> [String; 7] {
        let Paired { n, fixed, broken, difference, .. } = self.paired;
        let gain = if n == 0 { String::new() } else { points(difference) };
        let [least, most] = match self.bounds {
            Some((least, most)) => [points(least), points(most)],
            None => Default::default(),
        };
        [n.to_string(), fixed.to_string(), broken.to_string(), gain, least, most, self.state.into()]
    }

    /// The gain and its bounds as a sentence, once the first round has ended.
    pub fn gain_words(&self) -> Option<String> {
        let (least, most) = self.bounds?;
        let [gain, least, most] = [self.paired.difference, least, most].map(points);
        Some(format!("It differs by {gain} points; the true gain is likely between {least} and {most}."))
    }
}

fn whole_points(gain: f64) -> String {
    format!("{:.0} points", 100.0 * gain)
}

impl Race {
    /// The mean scores of the current version and of an entry, on the questions of the race that both have answered.
    pub fn scores(&self, entry: usize) -> Option<[String; 2]> {
        let pairs = (0..self.board.contest.questions).filter_map(|question| self.board.pair(entry, question));
        let (old, new): (Vec<f64>, Vec<f64>) = pairs.unzip();
        let words = |scores: &Vec<f64>| {
            format!("{:.1}% of {}", 100.0 * scores.iter().sum::<f64>() / scores.len() as f64, scores.len())
        };
        if old.is_empty() { None } else { Some([&old, &new].map(words)) }
    }

    /// An entry's standing. It includes the questions of an unfinished round, as far as they have ended.
    pub fn standing(&self, entry: usize) -> Standing {
        let lane = &self.board.contest.lanes[entry];
        Standing {
            state: match lane.state {
                LaneState::Racing => "racing",
                LaneState::Behind => "behind",
                LaneState::Better => "better",
                LaneState::NoBetter => "no-better",
                LaneState::Undecided => "cannot-tell",
            },
            paired: self.board.paired(entry, 0..self.board.contest.next_round(entry).end),
            bounds: if lane.done > 0 { Some(lane.bounds()) } else { None },
            progress: (lane.evidence().ln() / lane.needed().ln()).clamp(0.0, 1.0),
        }
    }

    /// How many questions the verdict rests on.
    pub fn rests_on(&self) -> usize {
        let questions_of = |entry: usize| self.board.paired(entry, 0..self.board.contest.lanes[entry].done).n;
        match self.winner() {
            Some(winner) => questions_of(winner),
            None => (0..self.entries.len()).map(questions_of).max().unwrap_or(0),
        }
    }

    /// The verdict in a sentence or two, or `None` while the race goes on.
    pub fn verdict_words(&self) -> Option<String> {
        let questions = counted(self.rests_on(), "question");
        Some(match self.board.contest.verdict()? {
            RaceVerdict::Better(entry) => format!(
                "{} is better: {} points on {questions}, and at least {}. A winner's gain tends to be overstated.",
                self.candidate(entry).name,
                points(self.standing(entry).paired.difference),
                points(self.board.contest.lanes[entry].bounds().0)
            ),
            RaceVerdict::NoBetter => format!(
                "No better: on {questions}, a gain of {} or more is ruled out.",
                whole_points(self.board.contest.margin())
            ),
            RaceVerdict::CannotTell if self.entries.is_empty() => {
                "Cannot tell: there is no version to race.".into()
            }
            RaceVerdict::CannotTell
                if self.board.contest.lanes.iter().any(|lane| lane.errors.are_uneven()) =>
            {
                format!(
                    "Cannot tell: on {questions}, no gain is shown that the errors, which fall mostly on one side, could not account for."
                )
            }
            RaceVerdict::CannotTell => {
                format!("Cannot tell: on {questions}, a gain is neither shown nor ruled out.")
            }
        })
    }

    /// Says how small a gain the race can show, which is known before any call.
    pub fn power_words(&self) -> String {
        let questions = counted(self.board.contest.questions, "question");
        let power = match self.smallest_gain() {
            Some(gain) => format!(
                "The smallest gain that {questions} can be expected to show is about {}.",
                whole_points(gain)
            ),
            None => format!("No gain can be shown on {questions}, however large: that is too few."),
        };
        match self.left_out {
            0 => power,
            count => {
                format!("{power} Left out: {} that an edit was written from.", counted(count, "question"))
            }
        }
    }

    /// How the winner did on the held-out questions, once it has been through them all.
    pub fn held_out_result(&self) -> Option<Paired> {
        let paired = self.board.paired(self.winner()?, self.held_out());
        if self.is_over() && paired.n > 0 { Some(paired) } else { None }
    }

    pub fn held_out_words(&self) -> String {
        let times = format!("opened {} for this set", counted(self.held_out_openings, "time"));
        match self.held_out_result() {
            Some(Paired { n, difference, p, .. }) => {
                let reading = match (p < 0.05, difference > 0.0) {
                    (true, true) => "which confirms it",
                    (true, false) => "which contradicts the race",
                    (false, _) => "which alone could be chance",
                };
                let gain = points(difference);
                let p = analysis::p_text(p);
                format!("Held out ({times}): {gain} points on {}, p {p}, {reading}.", counted(n, "question"))
            }
            None if self.held_out().is_empty() => {
                "No question is held out to confirm a winner; start sot with --held-out 0.3 for that.".into()
            }
            None => {
                format!("Held out for a winner: {}, {times}.", counted(self.held_out().len(), "question"))
            }
        }
    }

    /// What else a reader of the verdict must know.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.board.warning_of_errors());
        let earlier = self.candidates.iter().filter(|one| !one.is_entered && one.rivals > 0).count();
        if earlier > 0 {
            warnings.push(format!(
                "Raced before against this version: {}. Each race has its own 5% chance of a false win.",
                counted(earlier, "other version")
            ));
        }
        warnings
    }
}
