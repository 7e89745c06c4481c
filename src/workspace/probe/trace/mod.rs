//! Asks a solver what it would answer after each sentence, and decides where to ask next.

mod belief;
mod calls;
mod finding;
#[cfg(test)]
mod tests;
mod worst_case;

use std::sync::Arc;

pub use finding::{Bar, Finding, percent};

use crate::answer::{self, Answer};
use crate::method::Halt;
use crate::model::{Completion, Thinking};
use crate::question::Kind;
use crate::trial::{Call, Note, Part, Point, Solved, Trace, Trial, Turn};
use calls::Asking;
use finding::SUSPECTS;

/// The samples of one point.
pub const SAMPLES: u32 = 5;

/// With probabilities, a trace has so many points and whole solves at most, or this many beyond a longer story's.
const MOST_POINTS: usize = 40;
const BEYOND_THE_STORY: usize = 10;

/// With samples, it has so many beyond those that bisect the story.
const SAMPLED_POINTS: usize = 8;

/// Taken for a story, and for a reasoning, that has yet to be written.
pub const USUAL_SENTENCES: usize = 30;

/// Why the most that a trace can cost is so far above the likely figure.
pub const PROVISO: &str = "The most allows for a model without probabilities: a point then takes 5 samples, \
    of full length if the model turns out to think first. --budget is a firm limit.";

/// How much more or less than usual a trace asks.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub every_sentence: bool,
    pub no_solves: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Belief,
    SolveUpTo,
    SolveWithout,
}

/// One point's calls.
pub struct Step {
    point: usize,
    purpose: Purpose,
    pub calls: Vec<Call>,
}

#[derive(Clone)]
pub struct Tracer {
    pub trial: Arc<Trial>,
    pub trace: Trace,
    given: Option<Answer>,
    asking: Asking,
    extent: Extent,
}

impl Tracer {
    /// The error says why the trial cannot be traced.
    pub fn new(
        trial: Arc<Trial>,
        note: &Note,
        may_give_probabilities: bool,
        extent: Extent,
    ) -> Result<Self, String> {
        Self::check(&trial)?;
        let trace =
            Trace::blank(&trial).ok_or("the trial ended before its answer, so there is nothing to trace")?;
        let asking = Self::first_asking(&trial, may_give_probabilities);
        let trace = Trace { source: asking.source(), ..trace };
        Ok(Self { given: trial.answer(note).cloned(), trial, trace, asking, extent })
    }

    fn check(trial: &Trial) -> Result<(), &'static str> {
        match trial.question.options.is_empty()
            && matches!(trial.question.kind, Kind::Single | Kind::Multiple)
        {
            true => Err("a trace needs a question with options, or with a number for its answer"),
            false => Ok(()),
        }
    }

    fn first_asking(trial: &Trial, may_give_probabilities: bool) -> Asking {
        let has_thought =
            trial.solution_stage().is_some_and(|stage| !stage.completion.reasoning.trim().is_empty());
        if has_thought || !matches!(trial.job.variant.thinking, Thinking::Default | Thinking::Off) {
            Asking::LongSamples
        } else if may_give_probabilities && trial.question.kind == Kind::Single {
            Asking::Probabilities
        } else {
            Asking::FirstSample
        }
    }

    fn most_points(asking: Asking, story: usize) -> usize {
        match asking {
            Asking::Probabilities => MOST_POINTS.max(story + BEYOND_THE_STORY),
            _ => SAMPLED_POINTS + story.next_power_of_two().ilog2() as usize,
        }
    }

    /// A whole solve counts as a point.
    fn points_left(&self) -> usize {
        let most = match self.extent.every_sentence {
            true => usize::MAX,
            false => Self::most_points(self.asking, self.trace.count(Part::Story)),
        };
        most.saturating_sub(self.trace.asked().count() + self.trace.solves_made())
    }

    fn unasked(&self) -> impl Iterator<Item = usize> {
        (0..self.trace.points.len()).filter(|&index| self.trace.points[index].belief.is_none())
    }

    /// The points that are not left to bisecting: all while they can be afforded, in order, so that servers
    /// reuse the prefix.
    fn due(&self) -> impl Iterator<Item = usize> {
        let (story, last) = (self.trace.count(Part::Story), self.trace.points.len() - 1);
        let is_cheap = self.asking == Asking::Probabilities;
        let takes_all =
            self.extent.every_sentence || is_cheap && self.unasked().count() <= self.points_left();
        self.unasked()
            .filter(move |index| takes_all || [0, story, last].contains(index) || is_cheap && *index <= story)
    }

    /// The middle of the gap that holds the turn, or else of the one across which belief moves most.
    /// The weight of the former is infinite.
    fn bisect(&self) -> Option<(f64, usize)> {
        // One sample in five differs by chance.
        let least = if self.asking == Asking::Probabilities { 0.0 } else { 0.5 };
        let turn = self.given.as_ref().map(|given| self.trace.turn(given));
        let measured: Vec<_> = self.trace.measured().collect();
        let gaps = measured.windows(2).filter_map(|ends| {
            let ((from, before), (to, after)) = (ends[0], ends[1]);
            let inside = self.unasked().filter(|index| (from..to).contains(index));
            let middle = inside.min_by_key(|index| index.abs_diff(from.midpoint(to)))?;
            // Where nothing moves, the longest gap goes first.
            let weight = match turn == Some(Turn::At { from, to }) {
                true => f64::INFINITY,
                false => before.distance(after) + (to - from) as f64 / 1e3,
            };
            (weight >= least).then_some((weight, middle))
        });
        gaps.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The given answer, if whole solves may look for it: it is not right, and there is a story to cut.
    /// The samples of a model that thinks first are whole solves already.
    fn sought(&self) -> Option<&Answer> {
        let is_possible = self.asking != Asking::LongSamples && self.trace.count(Part::Story) > 0;
        self.given
            .as_ref()
            .filter(|_| is_possible && !self.extent.no_solves)
            .filter(|given| answer::score(given, &self.trial.question) != Some(1.0))
    }

    /// A sentence may act only once the solver reasons, so a story without the turn is bisected with whole solves.
    /// An unsure solver can tip at any sentence, so the suspects are then taken out in turn, until one matters.
    fn next_solve(&self) -> Option<(usize, Purpose)> {
        let (given, story) = (self.sought()?, self.trace.count(Part::Story));
        if self.trace.turn(given).point().is_some_and(|point| point <= story) {
            return None;
        }
        match (&self.trace.solves(given).collect::<Vec<_>>()[..], self.trace.tipping(given)) {
            ([], _) => Some((0, Purpose::SolveUpTo)),
            ([(0, false)], _) => Some((story, Purpose::SolveUpTo)),
            (_, Some((from, to))) if to - from > 1 => Some((from.midpoint(to), Purpose::SolveUpTo)),
            (_, Some(_)) if self.trace.needed(given).is_none() => {
                let finding =
                    Finding { trace: &self.trace, question: &self.trial.question, given: Some(given) };
                let is_untried = |point: &usize| self.trace.points[*point].solved_without.is_none();
                Some((finding.suspects().into_iter().find(is_untried)?, Purpose::SolveWithout))
            }
            _ => None,
        }
    }

    /// Without the story, with all of it, between, and without each suspect.
    fn most_solves(story: usize) -> usize {
        2 + story.next_power_of_two().ilog2() as usize + SUSPECTS.min(story)
    }

    /// `None` once the trace is whole.
    pub fn next_step(&self) -> Option<Step> {
        let ask = |point: usize| Step {
            point,
            purpose: Purpose::Belief,
            calls: calls::at(&self.trial, &self.trace.points[point], self.asking),
        };
        if let Some(point) = self.due().next() {
            return Some(ask(point));
        }
        match (self.bisect(), self.next_solve()) {
            _ if self.points_left() == 0 => None,
            (Some((f64::INFINITY, point)), _) | (Some((_, point)), None) => Some(ask(point)),
            (_, solve) => {
                let (point, purpose) = solve?;
                let call =
                    calls::solve(&self.trial, &self.trace.points[point], purpose == Purpose::SolveWithout)?;
                Some(Step { point, purpose, calls: vec![call] })
            }
        }
    }

    /// Takes what became of each of a step's calls.
    pub fn take(&mut self, step: &Step, replies: Vec<Result<Arc<Completion>, Halt>>) -> Result<(), Halt> {
        let (question, mut refusal, mut got) = (&self.trial.question, None, Vec::new());
        for (call, reply) in step.calls.iter().zip(replies) {
            match reply {
                Ok(reply) => {
                    let key = call.key();
                    if !self.trace.calls.contains(&key) {
                        self.trace.calls.push(key);
                        self.trace.tokens +=
                            u64::from(reply.usage.prompt_tokens) + u64::from(reply.usage.completion_tokens);
                    }
                    got.push(reply);
                }
                Err(Halt::Model(error)) if error.is_lasting => refusal = Some(Halt::Model(error)),
                Err(halt) => return Err(halt),
            }
        }
        let first = got.first().map(|reply| &**reply);
        match (self.asking, refusal) {
            _ if step.purpose != Purpose::Belief => {
                let answer = first.and_then(|reply| belief::read(reply, question));
                let Point { solved, solved_without, .. } = &mut self.trace.points[step.point];
                *(if step.purpose == Purpose::SolveUpTo { solved } else { solved_without }) =
                    Some(Solved { answer })
            }
            (Asking::Probabilities, _)
                if step.point == 0 && !first.is_some_and(|reply| belief::has_letters(reply, question)) =>
            {
                self.asking = Asking::FirstSample
            }
            // The server has stopped giving them, and figures of two kinds cannot be compared.
            (Asking::Probabilities, _)
                if first.is_some_and(|reply| reply.top_tokens.is_empty() && !reply.is_blank()) =>
            {
                self.trace.points.iter_mut().for_each(|point| point.belief = None);
                self.asking = Asking::FirstSample
            }
            (Asking::FirstSample, _) => {
                let is_enough = first.is_some_and(|reply| belief::had_room(reply, question));
                self.asking = if is_enough { Asking::Samples } else { Asking::LongSamples };
            }
            (_, Some(refusal)) if got.is_empty() => return Err(refusal),
            (Asking::Probabilities, _) => {
                self.trace.points[step.point].belief = first.map(|reply| belief::of_tokens(reply, question))
            }
            _ => self.trace.points[step.point].belief = Some(belief::of_samples(&got, question)),
        }
        self.trace.source = self.asking.source();
        Ok(())
    }

    /// As many calls as the rest of the trace can take, unless it has to fall back to samples.
    pub fn most_calls(&self) -> Vec<Call> {
        let (points, story) = (&self.trace.points, self.trace.count(Part::Story));
        let room = self.points_left().saturating_sub(self.due().count());
        let solves = self
            .sought()
            .map_or(0, |_| Self::most_solves(story).saturating_sub(self.trace.solves_made()).min(room));
        let asked = self.unasked().take(self.points_left() - solves);
        let asked = asked.flat_map(|point| calls::at(&self.trial, &points[point], self.asking.settled()));
        // Which cuts it will take is not known, so they are priced as the longest.
        let longest = calls::solve(&self.trial, &points[story], false);
        asked.chain((1..=solves as u32).filter_map(|roll| Some(Call { roll, ..longest.clone()? }))).collect()
    }

    /// Likewise for a trial that has yet to be run, on a story and a reasoning of usual length.
    pub fn likely_calls(trial: &Trial, may_give_probabilities: bool, extent: Extent) -> Vec<Call> {
        let last = trial.job.variant.method.last().name;
        let Some(solver) = trial.stage(last).filter(|_| Self::check(trial).is_ok()) else {
            return Vec::new();
        };
        let asking = Self::first_asking(trial, may_give_probabilities).settled();
        let of_point =
            |roll| asking.calls(trial, solver, solver.asked().into()).map(move |call| Call { roll, ..call });
        let has_solves = asking != Asking::LongSamples && trial.job.variant.method.narrative.is_some();
        let solves = if has_solves && !extent.no_solves { Self::most_solves(USUAL_SENTENCES) } else { 0 };
        let points = if extent.every_sentence {
            1 + 2 * USUAL_SENTENCES
        } else {
            Self::most_points(asking, USUAL_SENTENCES) - solves
        };
        let solve = |roll| Call { roll, ..calls::greedy(trial, solver, solver.asked().into()) };
        (1..=points as u32).flat_map(of_point).chain((1..=solves as u32).map(solve)).collect()
    }

    /// Whether it has yet to learn how the model can be asked, so that [`PROVISO`] holds.
    pub fn may_fall_back(&self) -> bool {
        self.asking != Asking::LongSamples && self.trace.points[0].belief.is_none()
    }
}
