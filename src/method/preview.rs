//! A prompt as it would be sent for a trial, before anything is saved.

use super::{Stages, ballot, judge};
use crate::prompt::{PromptName, Template};
use crate::trial::Trial;

/// What earlier stages have not written yet is named in its place.
pub fn preview(template: &Template<'_>, trial: &Trial) -> String {
    let written = |name: &'static str, prompt: PromptName| {
        let stage = trial.stage(prompt).filter(|stage| stage.is_finished());
        (name, stage.map_or_else(|| format!("⟨the {name}⟩"), |stage| stage.reply().into()))
    };
    let narrative = written("narrative", PromptName::Narrate);
    let mut values = match template.prompt() {
        PromptName::Judge => judge::given(&narrative.1).to_vec(),
        PromptName::TreeVote => vec![("format", ballot::VOTE_FORMAT.into())],
        PromptName::GraphScore => vec![("format", ballot::SCORE_FORMAT.into())],
        _ => Vec::new(),
    };
    values.extend([
        narrative,
        written("clarification", PromptName::Clarify),
        written("plan", PromptName::TreePlan),
    ]);
    values
        .extend([written("solution", PromptName::GraphGenerate), ("candidates", "⟨the candidates⟩".into())]);
    values.extend(Stages::given(&trial.question, &trial.job.variant));
    template.render(&values.iter().map(|(name, value)| (*name, value.as_str())).collect::<Vec<_>>())
}
