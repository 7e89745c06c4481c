//! What a race is about, and which wordings may enter it.

use std::sync::Arc;

use super::copying::CopyCheck;
use crate::analysis::{MeasuredNoise, Noise};
use crate::method::{Setup, analyst};
use crate::prompt::Template;
use crate::question::Question;
use crate::spelling;
use crate::trial::{
    Candidate, Control, HeldOut, Job, Pick, Results, StageName, StageSpec, Variant, identity,
};
use crate::workspace::probe::scoreboard::racing_order;
use crate::workspace::{Donors, Error};

#[derive(Clone)]
pub struct RacePlan {
    /// The set-up with the present wording.
    pub setup: Setup,
    /// The stage whose prompt is edited.
    pub stage: StageSpec,
    pub set: String,
    /// The questions that the user selected, held out or not.
    pub questions: Vec<Arc<Question>>,
    /// How the questions were selected.
    pub pick: Pick,
    pub whole_set: Vec<Arc<Question>>,
    pub held_out: HeldOut,
    pub samples: u32,
    /// See [`Self::noise_of`].
    pub noise: Noise,
    /// The most questions to race on.
    pub limit: Option<usize>,
}

/// One of the two parts of a set.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    /// The questions that the race is run on.
    Tuning,
    /// The questions that are kept to confirm a winner.
    HeldOut,
}

/// Why a wording may not race.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Rejection {
    #[error("it is the same as {0}")]
    SameAs(String),
    #[error("it loses the placeholder {{{{ {0} }}}}")]
    LosesPlaceholder(String),
    #[error("it is the current version")]
    PresentWording,
    #[error("it copies \"{words}\" from the question {question} or its answer")]
    Copies { words: String, question: String },
    /// The wording has a mistake, or the edit that should give it cannot be read or applied.
    #[error("{0}")]
    Invalid(String),
}

impl Rejection {
    pub(super) fn invalid(why: impl ToString) -> Self {
        Self::Invalid(why.to_string())
    }
}

#[derive(Clone, Debug)]
pub struct Rejected {
    /// The wording's file, or the words that the edit adds.
    pub what: String,
    pub why: Rejection,
}

impl RacePlan {
    /// The stages whose prompts can be raced: those that the variant sends, and the system message.
    pub fn stages(setup: &Setup) -> Vec<&StageSpec> {
        let sent = setup.variant().prompts;
        let prompts = setup.method.prompts();
        prompts.filter(|stage| stage.name == StageName::SYSTEM || sent.contains_key(&stage.name)).collect()
    }

    /// Finds one of [`Self::stages`] by its name, its file's name or its label.
    pub fn stage_named(setup: &Setup, word: &str) -> Result<StageSpec, Error> {
        let name = word.strip_suffix(".md").unwrap_or(word);
        let stages = Self::stages(setup);
        let by_name = stages.iter().find(|stage| stage.name.as_str() == name);
        let by_label = stages.iter().find(|stage| stage.label == name);
        if let Some(&stage) = by_name.or(by_label) {
            return Ok(stage.clone());
        }
        if name == StageName::JUDGE.as_str() || analyst::owns(StageName::new(name)) {
            return Err(Error::Unknown(format!(
                "the prompt {name} changes no score, so there is nothing to race"
            )));
        }
        Err(spelling::unknown("prompt", name, stages.iter().map(|stage| stage.name.as_str())).into())
    }

    /// The noise in the stored samples of the present variant. Without two samples of any question, it is the usual.
    pub fn noise_of(results: &Results, present: &Variant) -> Noise {
        let measured = MeasuredNoise::of_variant(std::slice::from_ref(results), present.id());
        measured.filter(|measured| measured.has_repeats).map_or(Noise::USUAL, |measured| measured.noise)
    }

    /// The present wording of the prompt.
    pub fn wording(&self) -> &str {
        self.setup.wording(&self.stage)
    }

    /// The set-up with `wording` in place of the present one.
    pub(super) fn setup_with(&self, wording: &str) -> Result<Setup, Rejection> {
        let mut setup = self.setup.clone();
        let (file, text) =
            setup.file_with(&setup.library, &self.stage, wording).map_err(Rejection::invalid)?;
        setup.edit(file, &text);
        Ok(setup)
    }

    /// The questions of one share that have a gold answer, in an order that owes nothing to how they went.
    pub fn share(&self, share: Share) -> Vec<Arc<Question>> {
        let is_held = |question: &Question| self.held_out.has(question);
        let mut questions = racing_order(self.questions.clone(), self.setup.seed, is_held);
        questions.retain(|question| is_held(question) == (share == Share::HeldOut));
        questions
    }

    /// The jobs that an ordinary run of a variant has for one question.
    pub fn jobs(&self, variant: &Arc<Variant>, question: &Arc<Question>) -> Vec<Job> {
        let jobs = Job::all(vec![variant.clone()], vec![question.clone()], self.samples)
            .map(|job| job.graded_by(self.setup.grader_of(variant)));
        if variant.control != Control::Swapped {
            return jobs.collect();
        }
        let donors = Donors { preferred: self.questions.clone(), all: self.whole_set.clone() };
        jobs.map(|job| donors.assign(job)).collect()
    }

    /// Enters `new` among the `candidates`. A candidate without a name gets a number.
    pub fn admit(&self, candidates: &mut Vec<Candidate>, mut new: Candidate) -> Result<(), Rejection> {
        self.check(&new)?;
        // A file that has been rewritten takes its name along, so its older wording gets another.
        for older in candidates.iter_mut() {
            if older.name == new.name && older.wording != new.wording {
                older.name = format!("{}~{}", older.name, identity::text(&older.wording).short());
            }
        }
        let Some(same) = candidates.iter_mut().find(|known| known.wording == new.wording) else {
            new.name = free_name(candidates, &new);
            candidates.push(Candidate { is_entered: true, ..new });
            return Ok(());
        };
        // Only a proposal adds to what was seen: a user's draft was written before it was first entered.
        if new.proposer.is_some() {
            if same.is_entered {
                return Err(Rejection::SameAs(same.name.clone()));
            }
            same.seen.extend(new.seen);
        }
        same.is_entered = true;
        if !new.name.is_empty() {
            same.name = new.name;
        }
        Ok(())
    }

    fn check(&self, new: &Candidate) -> Result<(), Rejection> {
        let present = self.wording();
        self.check_placeholders(&new.wording)?;
        let is_respaced =
            new.proposer.is_some() && new.wording.split_whitespace().eq(present.split_whitespace());
        if new.wording == present || is_respaced {
            return Err(Rejection::PresentWording);
        }
        let copy_check = CopyCheck::new(present, &new.wording);
        for question in &self.whole_set {
            let has_seen = new.seen.contains(&identity::content(question));
            if let Some(words) = copy_check.copied_from(question, has_seen) {
                return Err(Rejection::Copies { words, question: question.id.clone() });
            }
        }
        self.setup_with(&new.wording)?.check().map_err(Rejection::invalid)?;
        Ok(())
    }

    /// Refuses a wording that drops something that the present one shows the model.
    fn check_placeholders(&self, wording: &str) -> Result<(), Rejection> {
        let StageSpec { rules, inputs, .. } = &self.stage;
        let new = Template::parse(rules, wording).map_err(Rejection::invalid)?;
        let present = Template::parse(rules, self.wording())
            .map_err(|error| Rejection::Invalid(format!("the current version, {error}")))?;
        for placeholder in &rules.offered {
            if !present.mentions(placeholder) || new.shows(placeholder) {
                continue;
            }
            // An earlier stage's reply can have several placeholders, and any of them will do.
            let source =
                inputs.iter().find(|input| input.placeholder == *placeholder).map(|input| input.stage);
            if !inputs.iter().any(|input| Some(input.stage) == source && new.mentions(input.placeholder)) {
                return Err(Rejection::LosesPlaceholder(placeholder.to_string()));
            }
        }
        Ok(())
    }
}

/// The candidate's own name if no other has it, and otherwise the first free one such as `edit-2`.
fn free_name(candidates: &[Candidate], new: &Candidate) -> String {
    let kind = if new.proposer.is_some() { "edit" } else { "draft" };
    let mut name = new.name.clone();
    let mut number = 0;
    while name.is_empty() || candidates.iter().any(|other| other.name == name) {
        number += 1;
        name = format!("{kind}-{number}");
    }
    name
}
