//! Every trial of one question set, without its texts: what reports and lists are made from.

use std::collections::HashMap;
use std::sync::Arc;

use super::{
    ChainVote, Counts, Diagnosis, Digest, FailureKind, GradedBy, HeldOut, Job, JudgeName, Judged, Judgement,
    Narrative, Note, Opinion, Origin, Outcome, Part, Point, Rerun, RunRecord, Techniques, TheirReading,
    Trace, TrialId, Turn, Variant, WordingNames,
};
use crate::answer::Answer;
use crate::model::{ModelSpec, Usage};
use crate::question::Question;

#[derive(Clone, Debug, PartialEq)]
pub struct NamedVariant {
    pub id: Digest,
    /// The id in exports, which stays when an upgrade learns more of a variant and so changes `id`.
    pub exported_id: Digest,
    /// The full name, by which programs know the variant. Unique in the store, and never changed.
    pub name: String,
    /// The name that the user gave to the variant.
    pub alias: Option<String>,
    /// What people are shown: the alias, or else the name with its wordings' names. Unique in the store.
    pub label: String,
    /// Whether reports leave the variant out unless it is asked for.
    pub hidden: bool,
    pub variant: Arc<Variant>,
    /// The [family](JudgeName::family) of the judge whose counts the variant's trials carry.
    pub judge: Option<String>,
    /// The variant's score on each further question of a larger set that this set is a part of.
    pub scores_elsewhere: Vec<f64>,
}

impl NamedVariant {
    /// The words that a user may call the variant by.
    pub fn names(&self) -> [&str; 2] {
        [&self.label, &self.name]
    }

    /// The model of the judge whose counts the variant's trials carry.
    pub fn judge_model(&self) -> Option<ModelSpec> {
        JudgeName(self.judge.clone()?).spec()
    }

    pub fn is_narrated_by(&self, judge: &JudgeName) -> bool {
        let narrator = self.variant.method.narrative.map(|stage| self.variant.model_for(stage));
        narrator.is_some_and(|narrator| narrator.to_string() == judge.model())
    }
}

/// A trial in brief. Interventions have none.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub id: TrialId,
    /// An index into `Results::variants`.
    pub variant: usize,
    /// An index into `Results::questions`.
    pub question: usize,
    pub sample: u32,
    pub rotation: u32,
    /// The run that first made the trial, if the store says.
    pub run: Option<Digest>,
    /// False for a further sample that only some of its variant's questions have. No score or count may use it.
    pub is_counted: bool,
    /// How the question came to be run in this variant.
    pub origin: Origin,
    /// Outcome, score and answer take a user's correction into account.
    pub outcome: Outcome,
    /// `None` for an error, and without a gold answer. No-answer and truncated are zero.
    pub score: Option<f64>,
    pub graded_by: Option<GradedBy>,
    /// The model that gave the score, if one did.
    pub grader: Option<String>,
    /// The answer, with options numbered in the order that the model saw.
    pub answer: Option<Answer>,
    /// Where the model saw the right option of a single-answer question.
    pub gold_position: Option<usize>,
    pub followed_up: bool,
    /// The narrative seems to state an answer.
    pub leaked: bool,
    /// A stage before the answer was cut off.
    pub cut_off_early: bool,
    /// The control found nothing to change in the story.
    pub story_unchanged: bool,
    /// How the trial's calls departed from the variant.
    pub adaptations: Vec<String>,
    /// The tokens of all the trial's calls but the judge's and the grader's, shared or not.
    pub usage: Usage,
    /// In dollars; `None` where a price is unknown.
    pub cost: Option<f64>,
    /// See [`Verdict::chain_votes`](super::Verdict::chain_votes).
    pub chain_votes: Arc<[ChainVote]>,
    /// The trial is a vote of fewer chains than were run, and scores 0 where a run of just those would go on to a
    /// follow-up or a grader.
    pub is_unsettled: bool,
    /// A key of `Results::narratives`.
    pub narrative: Option<Digest>,
    /// The judgement by the variant's judge, if there is one.
    pub judged: Option<Arc<Judged>>,
    pub note: Option<Box<Note>>,
    pub trace: Option<Arc<Trace>>,
    /// Here only while the trial fails against the gold answer that its fresh solves were graded by.
    pub diagnosis: Option<Arc<Diagnosis>>,
    /// The analyst's opinions. A cause is here only while the trial fails against the gold answer that the analyst was told.
    pub opinions: Vec<Opinion>,
    /// The reading by the tool from which the trial was imported.
    pub their_reading: Option<Box<TheirReading>>,
}

impl Summary {
    /// Whether the trial counts, and is not right.
    pub fn is_counted_failure(&self) -> bool {
        self.is_counted && self.outcome.is_failure()
    }

    /// Whether the trial is a failure that a model wrote: not an error, nor an answer that may be right.
    pub fn is_sure_failure(&self) -> bool {
        self.outcome.is_failure() && self.graded_by.is_some()
    }

    /// Whether the trial is a sure failure, and not luck, which has no cause to mend unless the user has given one.
    pub fn needs_cause(&self) -> bool {
        self.is_sure_failure()
            && (self.failure_kind() != Some(FailureKind::Luck) || self.own_cause().is_some())
    }

    pub fn failure_kind(&self) -> Option<FailureKind> {
        Some(self.diagnosis.as_ref()?.verdict)
    }

    /// The analyst's answer to `ask`, or without one its cause.
    pub fn opinion(&self, ask: Option<&str>) -> Option<&Opinion> {
        self.opinions.iter().find(|opinion| opinion.ask() == ask)
    }

    /// The cause that the user has given, while the trial fails.
    pub fn own_cause(&self) -> Option<&str> {
        if self.is_sure_failure() { self.note.as_ref()?.cause.as_deref() } else { None }
    }

    /// The user's cause, or else the analyst's.
    pub fn cause(&self) -> Option<&str> {
        if self.needs_cause() { self.own_cause().or_else(|| self.opinion(None)?.cause()) } else { None }
    }

    pub fn tags(&self) -> &[String] {
        self.note.as_ref().map_or(&[], |note| &note.tags)
    }

    pub fn counts(&self) -> Option<&Counts> {
        Some(&self.judged.as_ref()?.counts)
    }

    /// Where the answer came to lead. `None` unless the trial is traced and has an answer.
    pub fn turn(&self) -> Option<Turn> {
        Some(self.trace.as_ref()?.turn(self.answer.as_ref()?))
    }

    /// The sentence at which the trial's answer took over.
    pub fn turning_point(&self) -> Option<&Point> {
        self.trace.as_ref()?.points.get(self.turn()?.point()?)
    }

    /// The turning point and the judgement of its story, if the point lies in a story that is judged.
    pub fn judged_turn(&self) -> Option<(&Point, &Judgement)> {
        let point = self.turning_point()?;
        if point.part != Part::Story || self.trace.as_ref()?.story != self.narrative {
            return None;
        }
        Some((point, self.judged.as_ref()?.whole.as_ref()?))
    }

    /// The cost of the judgement in dollars; `None` where the price is unknown.
    pub fn judge_cost(&self) -> Option<f64> {
        self.judged.as_ref().map_or(Some(0.0), |judged| judged.cost)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub set: String,
    /// Whether the set is GPQA. Exports then carry a reminder not to publish the questions.
    pub is_gpqa: bool,
    pub held_out: HeldOut,
    pub questions: Vec<Arc<Question>>,
    /// Maps each question that repeats an earlier one to that one. Both are indices into `questions`.
    pub repeats: HashMap<usize, usize>,
    /// The variants with a trial here, the oldest first.
    pub variants: Vec<NamedVariant>,
    /// Ordered by variant, question, sample and rotation.
    pub trials: Vec<Summary>,
    /// The oldest first.
    pub runs: Vec<RunRecord>,
    pub reruns: Vec<Rerun>,
    /// The narratives that are judged or reviewed.
    pub narratives: HashMap<Digest, Narrative>,
    /// The store's rows that could not be read, and are left out.
    pub damaged: Vec<String>,
    pub wording_names: WordingNames,
}

impl Results {
    /// The question that `question` counts as: the one that it repeats, or else itself. Repeats can share their
    /// calls, so counting each would make intervals too narrow.
    pub fn counts_as(&self, question: usize) -> usize {
        self.repeats.get(&question).copied().unwrap_or(question)
    }

    pub fn job(&self, trial: &Summary) -> Job {
        let first =
            Job::new(self.variants[trial.variant].variant.clone(), self.questions[trial.question].clone());
        Job { sample: trial.sample, rotation: trial.rotation, ..first }
    }

    /// The paper's techniques, and any other that a variant here asks for.
    pub fn techniques(&self) -> Techniques {
        Techniques::papers_and(self.variants.iter().flat_map(|named| &named.variant.techniques))
    }

    pub fn index_of(&self, variant: Digest) -> Option<usize> {
        self.variants.iter().position(|named| named.id == variant)
    }

    /// Like [`Self::index_of`], without working out the variant's id, which hashes its prompts.
    pub fn position_of(&self, variant: &Variant) -> Option<usize> {
        self.variants.iter().position(|named| *named.variant == *variant)
    }

    /// The trials of one variant on one question.
    pub fn cell(&self, variant: usize, question: usize) -> &[Summary] {
        let place = |trial: &Summary| (trial.variant, trial.question);
        let start = self.trials.partition_point(|trial| place(trial) < (variant, question));
        let count =
            self.trials[start..].iter().take_while(|trial| place(trial) == (variant, question)).count();
        &self.trials[start..start + count]
    }

    /// The reruns of `variant` beside another variant.
    pub fn reruns_beside(&self, variant: usize, beside: usize) -> impl Iterator<Item = &Summary> {
        let own =
            self.reruns.iter().filter(move |rerun| rerun.trial.variant == variant && rerun.beside == beside);
        own.map(|rerun| &rerun.trial)
    }

    pub fn of_variant(&self, variant: usize) -> &[Summary] {
        let start = self.trials.partition_point(|trial| trial.variant < variant);
        &self.trials[start..self.trials.partition_point(|trial| trial.variant <= variant)]
    }

    /// The variant's trials, one slice for each question that it has been tried on.
    pub fn cells(&self, variant: usize) -> impl Iterator<Item = &[Summary]> {
        self.of_variant(variant).chunk_by(|a, b| a.question == b.question)
    }
}
