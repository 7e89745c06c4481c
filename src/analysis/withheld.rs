//! What an export of a slice leaves out, because it was written from questions outside the slice.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::Result;

use super::{Report, Scope, Table, TrialSource, counted};
use crate::answer::Answer;
use crate::trial::{Claim, Control, OTHER_CAUSE, Results, StageState, Trial, TrialId, identity};

/// Stands in for each text that is left out.
pub(super) const LEFT_OUT: &str = "[left out: written from a question outside the slice]";

/// The trials of a slice to which the control `swapped` gave the story of a question outside it. Their prompts hold
/// that question or its story, and any of their replies may repeat those.
#[derive(Default)]
pub struct BorrowedStories(HashSet<TrialId>);

impl BorrowedStories {
    pub fn find(results: &Results, scope: &Scope, source: &dyn TrialSource) -> Result<Self> {
        let mut found = Self::default();
        let Some(slice) = &scope.slice else { return Ok(found) };
        if slice.questions.len() == results.questions.len() {
            return Ok(found);
        }
        let inside: HashSet<_> =
            slice.questions.iter().map(|&index| identity::stem(&results.questions[index])).collect();
        for trial in scope.trials(results) {
            if results.variants[trial.variant].variant.control != Control::Swapped {
                continue;
            }
            let donor = source.read_donor(&results.job(trial))?;
            if !donor.is_some_and(|donor| inside.contains(&identity::stem(&donor))) {
                found.0.insert(trial.id);
            }
        }
        Ok(found)
    }

    pub fn has(&self, trial: TrialId) -> bool {
        self.0.contains(&trial)
    }

    /// If `trial` has a borrowed story, replaces all that a model read or wrote with [`LEFT_OUT`].
    pub fn blank_texts(&self, trial: &mut Trial) {
        if !self.has(trial.id) {
            return;
        }
        for stage in &mut trial.stages {
            for message in &mut stage.messages {
                message.content = LEFT_OUT.into();
            }
            stage.completion.reply = LEFT_OUT.into();
            stage.completion.reasoning.clear();
            // A server's error may quote the prompt.
            if let StageState::Failed(why) = &mut stage.state {
                *why = LEFT_OUT.into();
            }
        }
        if let Some(verdict) = &mut trial.verdict {
            for why in verdict.error.iter_mut().chain(&mut verdict.reason) {
                *why = LEFT_OUT.into();
            }
            // An answer in words may be a sentence of the story, and the grader's reason may quote it.
            if let Some(Answer::Written(words)) = &mut verdict.answer {
                *words = LEFT_OUT.into();
                verdict.why.clear();
                if let Some(grade) = &mut verdict.model_grade {
                    grade.reason.clear();
                }
            }
        }
        if let Some(judgement) = &mut trial.judgement {
            *judgement = Err(LEFT_OUT.into());
        }
    }

    /// Returns the note for an export that keeps these trials without their texts.
    pub fn note_on_texts(&self) -> Option<String> {
        let trials = self.describe()?;
        Some(format!(
            "Left out: the prompts and replies of {trials}. Scores are kept, and answers that are options or numbers."
        ))
    }

    /// Returns the note for an export that drops these trials.
    pub fn note_on_trials(&self) -> Option<String> {
        Some(format!("Left out: {}. Export the whole set to hand those on.", self.describe()?))
    }

    fn describe(&self) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let trials = counted(self.0.len(), "trial");
        Some(format!("{trials} to which the control swapped gave the story of a question outside the slice"))
    }
}

/// Removes the meanings of the causes that the analyst may have proposed from failures outside the slice, since it
/// reads many failures in one call. A cause that such a failure shares becomes `other`. Returns a note if anything
/// changed.
pub fn withhold_proposed_causes(results: &mut Cow<Results>, scope: &Scope) -> Option<String> {
    let mut outside_causes = HashSet::new();
    for trial in results.trials.iter().filter(|trial| !scope.has_question(trial.question)) {
        if let Some(Claim::Cause { name, proposed, .. }) = trial.opinion(None).map(|opinion| &opinion.claim)
            && (proposed.is_some() || name == OTHER_CAUSE)
        {
            outside_causes.insert(name.clone());
        }
    }
    if outside_causes.is_empty() {
        return None;
    }
    let mut changed = 0;
    for index in 0..results.trials.len() {
        let trial = &results.trials[index];
        if trial.opinions.is_empty() || !scope.has_trial(results, trial) {
            continue;
        }
        for opinion in &mut results.to_mut().trials[index].opinions {
            if let Claim::Cause { name, proposed: proposed @ Some(_), .. } = &mut opinion.claim {
                *proposed = None;
                if outside_causes.contains(name) {
                    *name = OTHER_CAUSE.into();
                }
                changed += 1;
            }
        }
    }
    if changed == 0 {
        return None;
    }
    Some(format!(
        "Left out: the analyst's words for the new causes of {}, since it also read failures outside the slice. \
         A cause that those share is given as {OTHER_CAUSE}.",
        counted(changed, "failure")
    ))
}

/// Puts the note of [`withhold_proposed_causes`] under the first table of causes on `set`.
pub fn note_on_causes(tables: &mut [Table], set: &str, note: Option<&str>) {
    if let Some(note) = note
        && let Some(table) =
            tables.iter_mut().find(|table| table.report == Report::Causes && table.set == set)
    {
        table.note(note);
    }
}
