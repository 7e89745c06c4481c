//! Copies results from one store into another, which is both how a bundle is made and how it is imported.
//!
//! Nothing in the receiving store is replaced. Where that store has other replies to a variant's calls, the variant
//! is *set apart*: it gets an `origin`, and its calls get keys that no run looks up.

use std::collections::HashSet;
use std::sync::Arc;

use super::reuse::IMPORTED_FROM;
use super::{ImportedVariant, local_paths, runs};
use crate::analysis::Scope;
use crate::trial::{
    CallKey, Digest, IMPORTED, Job, Opinion, Outcome, Results, Stage, StageState, Summary, Trial, Variant,
    identity,
};
use crate::workspace::store::{CallRow, PlainTrial, Store, StoreError, StoredJudgement};

type Result<T> = std::result::Result<T, StoreError>;

/// Few enough that another process soon gets the write lock.
const TRIALS_IN_A_TRANSACTION: usize = 1000;

/// Copies the trials in `scope`, with all that belongs to them. `set` is their set's name in the store `to`, whose
/// connection no other thread may use meanwhile.
pub fn copy_results(
    from: &Store,
    to: &Store,
    set: &str,
    results: &Results,
    scope: &Scope,
) -> Result<Vec<ImportedVariant>> {
    let mut copier = Copier { from, to, results, copied_calls: HashSet::new() };
    let had_calls = to.has_calls()?;
    let mut copied = Vec::new();
    for (index, named) in results.variants.iter().enumerate() {
        let trials =
            Vec::from_iter(results.of_variant(index).iter().filter(|trial| scope.has_trial(results, trial)));
        if trials.is_empty() {
            continue;
        }
        let theirs = local_paths::hidden_in_variant(&named.variant);
        let alike = copier.alike_variants(&theirs)?;
        let target = if had_calls || !alike.is_empty() {
            copier.choose_target(theirs, alike, &trials)?
        } else {
            // A store that was empty has no other replies, so there is no need to look for any.
            TargetVariant::new(theirs.clone(), &theirs)
        };
        runs::copy(to, set, results, scope, index, target.id)?;
        to.add_variant(&target.variant, named)?;
        copier.copy_prompt_names(&named.variant)?;
        let mut counts = ImportedVariant::empty(target.variant.clone(), set);
        counts.is_set_apart = target.apart.is_some();
        for batch in trials.chunks(TRIALS_IN_A_TRANSACTION) {
            to.in_one_transaction(|| {
                batch.iter().try_for_each(|trial| copier.copy_trial(trial, &target, &mut counts))
            })?;
        }
        copied.push(counts);
    }
    for cap in from.judge_caps()? {
        to.add_judge_cap(Some(cap))?;
    }
    Ok(copied)
}

/// Loads a trial and then its interventions. A trial that has been deleted meanwhile is left out.
pub fn with_interventions(store: &Store, job: Job) -> Result<Vec<Trial>> {
    let interventions = store.interventions(&job)?;
    let mut trials = Vec::from_iter(store.trial(job, &[])?);
    for (job, _) in interventions {
        trials.extend(store.trial(job, &[])?);
    }
    Ok(trials)
}

/// The variant of the receiving store that gets the trials of one copied variant.
struct TargetVariant {
    variant: Arc<Variant>,
    id: Digest,
    /// The origin by which the calls are set apart, if they are.
    apart: Option<Digest>,
}

impl TargetVariant {
    fn new(variant: Variant, theirs: &Variant) -> Self {
        let apart = if variant.origin == theirs.origin { None } else { variant.origin };
        Self { id: variant.id(), variant: variant.into(), apart }
    }

    /// Returns the key that a copied call has in the receiving store.
    fn key(&self, key: CallKey) -> CallKey {
        self.apart.map_or(key, |origin| key.imported(origin))
    }

    fn job(&self, theirs: &Job) -> Job {
        Job { variant: self.variant.clone(), ..theirs.clone() }
    }
}

struct Copier<'a> {
    from: &'a Store,
    to: &'a Store,
    results: &'a Results,
    /// The new keys of the stages' calls that have been copied. Many trials share a call.
    copied_calls: HashSet<CallKey>,
}

impl Copier<'_> {
    /// Returns the receiving store's variants that differ from `theirs` in their origin at most, the equal one first.
    fn alike_variants(&self, theirs: &Variant) -> Result<Vec<Variant>> {
        let without_origin =
            |variant: &Variant| Variant { origin: None, ..local_paths::hidden_in_variant(variant) };
        let mut alike = self.to.variants_open_to_import(&theirs.method.name)?;
        alike.retain(|own| theirs.method.name != IMPORTED && without_origin(own) == without_origin(theirs));
        alike.sort_by_key(|own| own != theirs);
        Ok(alike)
    }

    /// Chooses one of the `alike` variants that has some of `trials` already, and no other replies. Failing that, the
    /// target is `theirs` itself, set apart if the receiving store has other replies.
    fn choose_target(
        &self,
        theirs: Variant,
        alike: Vec<Variant>,
        trials: &[&Summary],
    ) -> Result<TargetVariant> {
        for own in alike {
            let target = TargetVariant::new(own, &theirs);
            let mut present = 0;
            for trial in trials {
                let id = identity::trial(&target.job(&self.results.job(trial)), target.id);
                present += usize::from(self.to.has_trial(id)?);
            }
            // Calls that have been set apart cannot join a variant that runs.
            let can_grow = target.variant.origin.is_some() || theirs.origin.is_none();
            let fits = present == trials.len() || (present > 0 && can_grow);
            if fits && self.first_conflict(trials, &target)?.is_none() {
                return Ok(target);
            }
        }
        let mut target = TargetVariant::new(theirs.clone(), &theirs);
        while let Some(conflict) = self.first_conflict(trials, &target)? {
            target = TargetVariant::new(Variant { origin: Some(conflict), ..theirs.clone() }, &theirs);
        }
        Ok(target)
    }

    /// Returns a digest of the first reply in `trials` for which the receiving store has another.
    fn first_conflict(&self, trials: &[&Summary], target: &TargetVariant) -> Result<Option<Digest>> {
        let replies = |trial: &Trial| {
            String::from_iter(
                trial.stages.iter().filter(|stage| stage.id.name.is_of_method()).map(Stage::reply),
            )
        };
        for summary in trials {
            if let Some(plain) = self.new_plain_trial(summary, target)? {
                match self.first_other_reply(plain.calls, target)? {
                    None => continue,
                    conflict => return Ok(conflict),
                }
            }
            for theirs in with_interventions(self.from, self.results.job(summary))? {
                let calls = theirs.stages.iter().filter_map(|stage| stage.key).collect();
                if let Some(conflict) = self.first_other_reply(calls, target)? {
                    return Ok(Some(conflict));
                }
                // The two trials may have made different calls, as with a story swapped from another question.
                if let Some(own) = self.to.trial(target.job(&theirs.job), &[])?
                    && own.solution().is_some()
                    && theirs.solution().is_some()
                    && replies(&own) != replies(&theirs)
                {
                    return Ok(Some(CallKey(target.id).imported(identity::text(&replies(&theirs))).0));
                }
            }
        }
        Ok(None)
    }

    fn first_other_reply(&self, calls: Vec<CallKey>, target: &TargetVariant) -> Result<Option<Digest>> {
        for key in calls {
            if !self.copied_calls.contains(&target.key(key))
                && let Some(conflict) = self.other_reply(key, target.key(key))?
            {
                return Ok(Some(conflict));
            }
        }
        Ok(None)
    }

    /// Returns a digest of the reply to the call `key`, if the receiving store has another under `new_key`.
    fn other_reply(&self, key: CallKey, new_key: CallKey) -> Result<Option<Digest>> {
        if let Some(own) = self.to.call_row(new_key)?
            && let Some(theirs) = self.from.call_row(key)?
            && theirs.completion.reply != own.completion.reply
        {
            return Ok(Some(new_key.imported(identity::text(&theirs.completion.reply)).0));
        }
        Ok(None)
    }

    /// Returns the trial's row if the receiving store lacks the trial, and can take the row unchanged. Most trials
    /// are like that, and copying a row is several times faster than loading the trial and saving it.
    fn new_plain_trial(&self, summary: &Summary, target: &TargetVariant) -> Result<Option<PlainTrial>> {
        if target.id != self.results.variants[summary.variant].id || self.to.has_trial(summary.id)? {
            return Ok(None);
        }
        self.from.plain_trial(summary.id, &self.results.questions[summary.question])
    }

    /// Copies the saved versions of a variant's prompts, unless the receiving store has named them.
    fn copy_prompt_names(&self, variant: &Variant) -> Result<()> {
        for (stage, text) in variant.wordings() {
            let prompt = variant.method.prompt_name(stage);
            let theirs = self.from.versions(&prompt)?.into_iter().find(|version| version.text == text);
            let own = self.to.versions(&prompt)?.into_iter().find(|version| version.text == text);
            if let Some(theirs) = theirs
                && own.is_none_or(|own| own.name.is_none())
            {
                self.to.save_version(&prompt, text, theirs.name.as_deref())?;
            }
        }
        Ok(())
    }

    /// Copies a trial with its interventions and findings, and adds it to `counts`.
    fn copy_trial(
        &mut self,
        summary: &Summary,
        target: &TargetVariant,
        counts: &mut ImportedVariant,
    ) -> Result<()> {
        let mut id = summary.id;
        if self.copy_as_plain_trial(summary, target)? {
            counts.new_trials += 1;
        } else {
            let trials = with_interventions(self.from, self.results.job(summary))?;
            if trials.is_empty() {
                return Ok(());
            }
            for theirs in &trials {
                let copy = self.copy_calls_of(theirs, target)?;
                let is_intervention = copy.job.intervention.is_some();
                let stored = match self.to.trial(copy.job.clone(), &[])? {
                    // The same reply with a grade replaces one that has none.
                    Some(own) if brings_grade(&copy, &own) => {
                        self.to.save_trial(&copy)?;
                        copy
                    }
                    // A trial with a solution replaces one without.
                    Some(own) if own.solution().is_some() || copy.solution().is_none() => own,
                    _ => {
                        self.to.save_donor(&copy.job)?;
                        self.to.save_trial_of_run(&copy, summary.run)?;
                        counts.new_trials += usize::from(!is_intervention);
                        copy
                    }
                };
                self.copy_findings(theirs, &stored, target, counts)?;
                if !is_intervention {
                    id = stored.id;
                }
            }
        }
        counts.trials += 1;
        if let Some(reading) = &summary.their_reading {
            self.to.add_their_reading(id, reading)?;
        }
        for opinion in &summary.opinions {
            self.copy_call(opinion.call, opinion.call)?;
            let analyst = local_paths::hidden_in_model_name(&opinion.analyst);
            self.to.add_opinion(id, &Opinion { analyst, ..opinion.clone() })?;
        }
        Ok(())
    }

    /// Copies the row, the calls and the judgements of a new plain trial. Returns false for any other trial.
    fn copy_as_plain_trial(&mut self, summary: &Summary, target: &TargetVariant) -> Result<bool> {
        let Some(plain) = self.new_plain_trial(summary, target)? else { return Ok(false) };
        for &key in &plain.calls {
            if !self.copy_stage_call(key, target)? {
                return Ok(false);
            }
        }
        if let Some(narrative) = plain.narrative {
            self.copy_judgements(narrative)?;
        }
        self.to.add_plain_trial(plain)?;
        Ok(true)
    }

    /// Copies a trial's calls, and returns the trial as the receiving store is to have it.
    fn copy_calls_of(&mut self, theirs: &Trial, target: &TargetVariant) -> Result<Trial> {
        let job = Job { donor: self.from.donor(&theirs.job)?.map(Arc::new), ..target.job(&theirs.job) };
        let mut trial = Trial { id: identity::trial(&job, target.id), job, ..theirs.clone() };
        for stage in &mut trial.stages {
            if let Some(key) = stage.key {
                self.copy_stage_call(key, target)?;
                stage.key = Some(target.key(key));
            }
            if let StageState::Failed(why) = &mut stage.state {
                *why = local_paths::hidden_in_error(why);
            }
        }
        if let Some(verdict) = &mut trial.verdict {
            verdict.error = verdict.error.as_deref().map(local_paths::hidden_in_error);
            if let Some(grade) = &mut verdict.model_grade {
                grade.grader = local_paths::hidden_in_model_name(&grade.grader);
            }
            verdict.reason = verdict.reason.as_deref().map(local_paths::hidden_in_error);
        }
        Ok(trial)
    }

    /// Reads a call, with this machine's folders hidden.
    fn read_call(&self, key: CallKey) -> Result<Option<CallRow>> {
        let Some(mut call) = self.from.call_row(key)? else { return Ok(None) };
        call.model = local_paths::hidden_in_model(&call.model);
        local_paths::hide_in_completion(&mut call.completion);
        Ok(Some(call))
    }

    /// Copies the call of a judgement, a trace or an opinion. Returns the call that `new_key` has afterwards.
    fn copy_call(&self, key: CallKey, new_key: CallKey) -> Result<Option<CallRow>> {
        match self.read_call(key)? {
            Some(call) if self.to.add_call(new_key, &call, None)? => Ok(Some(call)),
            _ => self.to.call_row(new_key),
        }
    }

    /// Copies the call of a stage. Returns false if the sending store has lost the call.
    fn copy_stage_call(&mut self, key: CallKey, target: &TargetVariant) -> Result<bool> {
        let new_key = target.key(key);
        if self.copied_calls.contains(&new_key) {
            return Ok(true);
        }
        let Some(call) = self.read_call(key)? else { return Ok(false) };
        // If the variant can run, later replies must report the same model, since one score will count them all.
        let can_run = target.variant.origin.is_none();
        let was_reused = call.completion.adaptations.iter().any(|words| words.contains(IMPORTED_FROM));
        let reported_model =
            if can_run && !was_reused { call.completion.reported_model.as_deref() } else { None };
        let is_new = self.to.add_call(new_key, &call, reported_model)?;
        if can_run && !is_new {
            self.to.note_reported_model(new_key)?;
        }
        self.copied_calls.insert(new_key);
        Ok(true)
    }

    /// Copies the calls of a trace or a diagnosis, and changes `keys` to those in the receiving store.
    fn copy_calls_of_finding(&self, keys: &mut [CallKey], target: &TargetVariant) -> Result<()> {
        for key in keys {
            self.copy_call(*key, target.key(*key))?;
            *key = target.key(*key);
        }
        Ok(())
    }

    /// Copies the note, the findings, the judgements and the reviews of `theirs` to the receiving store's trial `own`.
    fn copy_findings(
        &self,
        theirs: &Trial,
        own: &Trial,
        target: &TargetVariant,
        counts: &mut ImportedVariant,
    ) -> Result<()> {
        self.to.add_note(own, &self.from.note(theirs)?, self.from.is_correction_shared(theirs)?)?;
        if own.solution() == theirs.solution()
            && let Some(mut trace) = self.from.trace(theirs)?
        {
            self.copy_calls_of_finding(&mut trace.calls, target)?;
            if self.to.trace(own)?.is_none() {
                self.to.save_trace(own, &trace)?;
            }
        }
        if own.solution() == theirs.solution()
            && let Some(mut diagnosis) = self.from.diagnosis(theirs)?
        {
            self.copy_calls_of_finding(&mut diagnosis.calls, target)?;
            if self.to.diagnosis(own)?.is_none() {
                self.to.save_diagnosis(own, &diagnosis)?;
            }
        }
        let Some(narrative) = theirs.narrative() else { return Ok(()) };
        self.copy_judgements(identity::text(narrative))?;
        for (position, review) in self.from.reviews(narrative)?.iter().enumerate() {
            let own_review_differs = self.to.add_review(narrative, review)?;
            // The first review is the one that was in force for the sender.
            counts.other_labels += usize::from(own_review_differs && position == 0);
        }
        Ok(())
    }

    /// Copies a narrative's judgements. One that differs from the same judge's in the receiving store comes as
    /// another judge's.
    fn copy_judgements(&self, narrative: Digest) -> Result<()> {
        for theirs in self.from.judgements_by_digest(narrative)? {
            let mut judge = local_paths::hidden_in_judge(&theirs.judge);
            let own = self.to.judgements_by_digest(narrative)?.into_iter().find(|own| own.judge == judge);
            if own.is_some_and(|own| own.judgement.as_ref().ok() != theirs.judgement.as_ref().ok()) {
                judge.0 += &format!(" ({IMPORTED})");
            }
            let call = match self.other_reply(theirs.call, theirs.call)? {
                Some(origin) => theirs.call.imported(origin),
                None => theirs.call,
            };
            let reply = self.copy_call(theirs.call, call)?.map(|call| call.completion).unwrap_or_default();
            let judgement = theirs.judgement.map_err(|why| local_paths::hidden_in_error(&why));
            self.to.add_judgement(
                narrative,
                &StoredJudgement { judge, call, judgement, ..theirs },
                &reply,
            )?;
        }
        Ok(())
    }
}

/// Whether `theirs` is the trial `own` with the grade that `own` lacks.
fn brings_grade(theirs: &Trial, own: &Trial) -> bool {
    own.outcome() == Some(Outcome::Ungraded)
        && theirs.verdict.as_ref().is_some_and(|verdict| verdict.model_grade.is_some())
        && identity::reply(theirs) == identity::reply(own)
}
