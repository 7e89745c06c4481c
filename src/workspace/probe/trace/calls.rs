//! The calls of one point. They are made from what the solver was really sent, so every method has them.

use super::SAMPLES;
use crate::answer;
use crate::model::{BRIEF, Message, Role};
use crate::text;
use crate::trial::{BeliefSource, Call, Part, Point, Stage, Trial};

/// How belief is measured. A trace goes down this list until one works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    Probabilities,
    /// One brief sample, to see whether the model can answer at once.
    FirstSample,
    Samples,
    /// With the variant's own cap, for a model that must think first.
    LongSamples,
}

impl Asking {
    pub fn source(self) -> BeliefSource {
        if self == Self::Probabilities { BeliefSource::Probabilities } else { BeliefSource::Samples }
    }

    /// What it will be if it works.
    pub fn settled(self) -> Self {
        if self == Self::FirstSample { Self::Samples } else { self }
    }

    pub fn calls(
        self,
        trial: &Trial,
        solver: &Stage,
        messages: Vec<Message>,
    ) -> impl Iterator<Item = Call> + use<> {
        let usual = trial.job.call(solver.id, messages);
        let (max_tokens, draws) = match self {
            Self::Probabilities => (1, 1),
            Self::FirstSample => (BRIEF, 1),
            Self::Samples => (BRIEF, SAMPLES),
            Self::LongSamples => (usual.max_tokens, SAMPLES),
        };
        // At temperature 1 with no cut, every server's probabilities and samples are the model's own.
        let probabilities = self == Self::Probabilities;
        let first =
            Call { temperature: 1.0, top_p: 1.0, max_tokens, probabilities, sample: 0, roll: 0, ..usual };
        (0..draws).map(move |draw| Call { draw, ..first.clone() })
    }
}

pub fn at(trial: &Trial, point: &Point, asking: Asking) -> Vec<Call> {
    let Some(solver) = trial.solution_stage() else { return Vec::new() };
    let (mut messages, at_once) = (solver.asked().to_vec(), answer::at_once_line(&trial.question));
    if point.part == Part::Reasoning {
        messages.push(Message { role: Role::Assistant, content: solver.reply()[..point.bytes.end].into() });
        messages.push(Message { role: Role::User, content: format!("Stop there and answer now. {at_once}") });
    } else if let Some(prompt) = change_story(trial, &mut messages, |story| story[..point.bytes.end].into()) {
        *prompt = prompt.replace(&answer::format_line(&trial.question), &at_once);
    }
    asking.calls(trial, solver, messages).collect()
}

/// The solver's own call with the story cut at `point`, or else `without` that sentence alone. It is greedy, so
/// that two differ by their stories alone.
pub fn solve(trial: &Trial, point: &Point, without: bool) -> Option<Call> {
    let solver = trial.solution_stage()?;
    let mut messages = solver.asked().to_vec();
    change_story(trial, &mut messages, |story| match without {
        true => text::without(story, std::slice::from_ref(&point.bytes)),
        false => story[..point.bytes.end].into(),
    });
    Some(greedy(trial, solver, messages))
}

pub fn greedy(trial: &Trial, solver: &Stage, messages: Vec<Message>) -> Call {
    let usual = trial.job.call(solver.id, messages);
    Call { temperature: 0.0, stops_loops: true, sample: 0, roll: 0, draw: 0, ..usual }
}

fn change_story<'a>(
    trial: &Trial,
    messages: &'a mut [Message],
    change: impl FnOnce(&str) -> String,
) -> Option<&'a mut String> {
    let prompt = &mut messages.last_mut()?.content;
    if let Some(story) = Part::Story.stage(trial).map(Stage::reply).filter(|story| !story.is_empty()) {
        *prompt = prompt.replace(story, &change(story));
    }
    Some(prompt)
}
