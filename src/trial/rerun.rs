//! A plain rerun: a variant run afresh beside an edit of it, on questions that its stored trials picked.
//!
//! Whatever the edit changes is sampled again, and whatever it keeps is kept. So the rerun does just what an edit
//! that made no difference would do.

use super::{Control, Digest, Job, StageName, StageSpec, Summary, Variant};

/// The label of a rerun among a trial's interventions.
pub const RERUN: &str = "plain rerun";

/// Far above any roll that a user reaches by hand, and above those of blame and races.
const RERUN_ROLLS: u32 = 1 << 22;

/// A stored rerun.
#[derive(Clone, Debug, PartialEq)]
pub struct Rerun {
    /// The variant beside which the trial was rerun, as an index into `Results::variants`.
    pub beside: usize,
    pub trial: Summary,
}

/// The roll of the reruns beside an edit. Each edit has its own, since an earlier rerun may have picked its questions.
pub fn rerun_roll(edit: Digest) -> u32 {
    RERUN_ROLLS + (edit.number() >> 98) as u32
}

impl Job {
    /// This job with every stage that `edit` changes rolled again.
    pub fn rerun_beside(self, edit: &Variant) -> Self {
        let own = &self.variant;
        let sent = own.wordings().map(|(stage, _)| stage).filter(|stage| stage.name != StageName::SYSTEM);
        let mut changed: Vec<StageName> =
            sent.filter(|stage| !keeps(edit, own, stage)).map(|stage| stage.name).collect();
        if changed.is_empty() {
            // The edit only adds stages, so it answers anew.
            changed.push(own.method.last().name);
        }
        self.with_fresh(&changed, rerun_roll(edit.id())).labelled(RERUN)
    }

    pub fn is_rerun(&self) -> bool {
        self.intervention.as_ref().is_some_and(|change| change.label == RERUN)
    }
}

impl Variant {
    /// The stages in which this variant's trials have the very replies of `other`'s trials.
    pub fn stages_reused_from(&self, other: &Self) -> Vec<StageName> {
        let mut reused = Vec::new();
        if self.origin != other.origin {
            return reused;
        }
        for stage in &other.method.stages {
            if keeps(self, other, stage)
                && other.stages_read_by(stage).iter().all(|read| reused.contains(read))
            {
                reused.push(stage.name);
            }
        }
        reused
    }
}

/// Whether `edit` makes the same call as `own` in this stage, given the same earlier replies, and goes on from it.
fn keeps(edit: &Variant, own: &Variant, stage: &StageSpec) -> bool {
    // Whole calls are compared, so that no field can be forgotten. The checks after that cover the messages.
    let call = |variant: &Variant| variant.call(stage.name, Vec::new());
    let is_reworded = |name: StageName| edit.prompts.get(&name) != own.prompts.get(&name);
    let mentions = |placeholder: &str| own.stage_mentions(stage, placeholder);
    let reads_story = own.method.narrative.is_some_and(|story| own.stages_read_by(stage).contains(&story));
    let drops_story = edit.control != own.control
        && matches!(edit.control, Control::Empty | Control::Swapped | Control::Filler);
    let is_changed = call(edit) != call(own)
        || is_reworded(StageName::SYSTEM)
        || is_reworded(stage.name)
        || (edit.techniques != own.techniques && mentions("techniques"))
        || (edit.definitions != own.definitions && mentions("definitions"))
        || (edit.order != own.order && mentions("options"))
        || (reads_story && edit.control != own.control)
        || drops_story;
    !is_changed && is_used(edit, stage.name)
}

/// Whether the variant's answer depends on this stage.
fn is_used(variant: &Variant, name: StageName) -> bool {
    let method = &variant.method;
    let is_read_by =
        |later: &StageSpec| variant.stages_read_by(later).contains(&name) && is_used(variant, later.name);
    !method.is_chain()
        || [method.last().name, StageName::FOLLOW_UP].contains(&name)
        || method.stages.iter().any(is_read_by)
}
