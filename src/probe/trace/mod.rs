//! Asks a solver what it would answer after each sentence, and decides where to ask next.

mod belief;
mod calls;
mod finding;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use finding::{Bar, Finding, percent};

use crate::answer::Answer;
use crate::method::Halt;
use crate::model::{Completion, Thinking};
use crate::question::Kind;
use crate::trial::{Call, Note, Part, Trace, Trial, Turn};
use calls::Asking;

/// The samples of one point.
pub const SAMPLES: u32 = 5;

/// With probabilities, a trace has so many points at most, or this many beyond a longer story's.
const MOST_POINTS: usize = 40;
const BEYOND_THE_STORY: usize = 10;

/// With samples, it has so many beyond those that bisect the story.
const SAMPLED_POINTS: usize = 8;

/// Taken for a story, and for a reasoning, that has yet to be written.
pub const USUAL_SENTENCES: usize = 30;

/// What an estimate of a trace's calls leaves out.
pub const PROVISO: &str = "It can cost more: without probabilities a point takes 5 short samples, and they are \
    of full length if the model turns out to think first. --budget is a firm limit.";

/// One point's calls.
pub struct Step {
    point: usize,
    pub calls: Vec<Call>,
}

#[derive(Clone)]
pub struct Tracer {
    pub trial: Arc<Trial>,
    pub trace: Trace,
    given: Option<Answer>,
    asking: Asking,
    every_sentence: bool,
}

impl Tracer {
    /// The error says why the trial cannot be traced.
    pub fn new(
        trial: Arc<Trial>,
        note: &Note,
        may_give_probabilities: bool,
        every_sentence: bool,
    ) -> Result<Self, String> {
        Self::check(&trial)?;
        let trace =
            Trace::blank(&trial).ok_or("the trial ended before its answer, so there is nothing to trace")?;
        let asking = Self::first_asking(&trial, may_give_probabilities);
        let trace = Trace { source: asking.source(), ..trace };
        Ok(Self { given: trial.answer(note).cloned(), trial, trace, asking, every_sentence })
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

    fn points_left(&self) -> usize {
        let points = &self.trace.points;
        let most = match self.every_sentence {
            true => points.len(),
            false => Self::most_points(self.asking, self.trace.count(Part::Story)).min(points.len()),
        };
        most.saturating_sub(self.trace.asked().count())
    }

    fn unasked(&self) -> impl Iterator<Item = usize> {
        (0..self.trace.points.len()).filter(|&index| self.trace.points[index].belief.is_none())
    }

    /// In order while every point can be afforded, so that servers reuse the prefix. Then it bisects.
    fn next_point(&self) -> Option<usize> {
        let (story, last) = (self.trace.count(Part::Story), self.trace.points.len() - 1);
        let is_cheap = self.asking == Asking::Probabilities;
        let takes_all = self.every_sentence || is_cheap && self.unasked().count() <= self.points_left();
        let is_due =
            |index: &usize| takes_all || [0, story, last].contains(index) || is_cheap && *index <= story;
        self.unasked().find(is_due).or_else(|| (self.points_left() > 0).then(|| self.bisect())?)
    }

    /// The middle of the gap that holds the turn, or else of the one across which belief moves most.
    fn bisect(&self) -> Option<usize> {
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
        gaps.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, middle)| middle)
    }

    /// `None` once the trace is whole.
    pub fn next_step(&self) -> Option<Step> {
        let point = self.next_point()?;
        Some(Step { point, calls: calls::at(&self.trial, &self.trace.points[point], self.asking) })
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
        let points = self.unasked().take(self.points_left());
        points
            .flat_map(|point| calls::at(&self.trial, &self.trace.points[point], self.asking.settled()))
            .collect()
    }

    /// Likewise for a trial that has yet to be run, on a story and a reasoning of usual length.
    pub fn likely_calls(trial: &Trial, may_give_probabilities: bool, every_sentence: bool) -> Vec<Call> {
        let last = trial.job.variant.method.last().name;
        let Some(solver) = trial.stage(last).filter(|_| Self::check(trial).is_ok()) else {
            return Vec::new();
        };
        let asking = Self::first_asking(trial, may_give_probabilities).settled();
        let of_point =
            |roll| asking.calls(trial, solver, solver.asked().into()).map(move |call| Call { roll, ..call });
        let points =
            if every_sentence { 1 + 2 * USUAL_SENTENCES } else { Self::most_points(asking, USUAL_SENTENCES) };
        (1..=points as u32).flat_map(of_point).collect()
    }

    /// Whether it has yet to learn how the model can be asked, so that [`PROVISO`] holds.
    pub fn may_fall_back(&self) -> bool {
        self.asking != Asking::LongSamples && self.trace.points[0].belief.is_none()
    }
}
