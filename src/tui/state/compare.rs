//! Two trials side by side.

use super::{App, View};
use crate::prompt::PromptName;
use crate::trial::{Stage, Trial};

/// The stages that face each other. The solutions do so whatever the methods, and come last.
pub fn stage_pairs<'a>(left: &'a Trial, right: &'a Trial) -> Vec<[Option<&'a Stage>; 2]> {
    let solution = |trial: &'a Trial| {
        let last = trial.job.variant.method.prompts().last().map(|&prompt| prompt.into());
        trial.stage(trial.verdict.as_ref().and_then(|verdict| verdict.solution).or(last)?)
    };
    let early =
        [PromptName::Clarify, PromptName::Narrate].map(|prompt| [left.stage(prompt), right.stage(prompt)]);
    let early = early.into_iter().filter(|pair| pair.iter().any(Option::is_some));
    early.chain([[solution(left), solution(right)]]).collect()
}

impl App {
    pub fn compared(&self) -> Option<(&Trial, &Trial)> {
        let View::Compare { left, right } = &self.top_page()?.view else { return None };
        let right = right.as_ref().map_or(Some(self.shown()), |right| self.trial(right.id()));
        self.trial(left.id()).zip(right)
    }
}
