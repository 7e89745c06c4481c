//! Copying results from one store into another, which is both how a bundle is made and how it is imported.

use std::sync::Arc;

use super::{ImportedVariant, paths, runs};
use crate::analysis::Scope;
use crate::trial::{
    CallKey, Digest, IMPORTED, Job, NamedVariant, Opinion, Results, Stage, StageState, Summary, Trial,
    Variant, identity,
};
use crate::workspace::store::{Store, StoreError, StoredJudgement};

type Result<T> = std::result::Result<T, StoreError>;

/// A trial, then the interventions on it. One that has been deleted meanwhile is left out.
fn family(store: &Store, job: Job) -> Result<Vec<Trial>> {
    let children = store.interventions(&job)?.into_iter().map(|(job, _)| job);
    [job].into_iter().chain(children).filter_map(|job| store.trial(job, &[]).transpose()).collect()
}

/// Reads all that a copy would, so that the store notes any damage before anything is written.
pub fn read_through(store: &Store, results: &Results) -> Result<()> {
    for summary in &results.trials {
        for trial in family(store, results.job(summary))? {
            let narrative = trial.narrative().unwrap_or("");
            drop((
                store.note(&trial)?,
                store.trace(&trial)?,
                store.judgements(narrative)?,
                store.reviews(narrative)?,
            ));
        }
    }
    Ok(())
}

/// The trials in `scope`, with all that belongs to them. `set` is their set's name in the other store.
pub fn results(
    from: &Store,
    to: &Store,
    set: &str,
    results: &Results,
    scope: &Scope,
) -> Result<Vec<ImportedVariant>> {
    let mut copied = Vec::new();
    for (index, named) in results.variants.iter().enumerate() {
        let trials =
            Vec::from_iter(results.of_variant(index).iter().filter(|trial| scope.has_trial(results, trial)));
        if trials.is_empty() {
            continue;
        }
        let copier = Copier::choose(from, to, named, results, &trials)?;
        runs::copy(to, set, results, scope, index, copier.done.variant.id())?;
        copied.push(copier.copy(named, results, trials)?);
    }
    from.judge_caps()?.into_iter().try_for_each(|cap| to.add_judge_cap(Some(cap)))?;
    Ok(copied)
}

/// All of `results`, as variants of this `origin`, whose calls no run finds.
pub fn set_apart(from: &Store, to: &Store, results: &Results, origin: Digest) -> Result<()> {
    for (index, named) in results.variants.iter().enumerate() {
        let variant = Variant { origin: Some(origin), ..Variant::clone(&named.variant) };
        let copier = Copier { from, to, apart: Some(origin), done: ImportedVariant::empty(variant.into()) };
        copier.copy(named, results, results.of_variant(index))?;
    }
    Ok(())
}

/// Of one variant.
struct Copier<'a> {
    from: &'a Store,
    to: &'a Store,
    /// What sets its calls apart from the store's own.
    apart: Option<Digest>,
    done: ImportedVariant,
}

impl<'a> Copier<'a> {
    /// Into the same variant, unless the store has other replies to its calls. Then, and where the same results have
    /// come by another way before, it goes into the variant that has them, and else into a new one.
    fn choose(
        from: &'a Store,
        to: &'a Store,
        named: &NamedVariant,
        results: &Results,
        trials: &[&Summary],
    ) -> Result<Self> {
        let theirs = paths::variant(&named.variant);
        let into = |variant: Variant| {
            let apart = variant.origin.filter(|_| variant.origin != theirs.origin);
            Self {
                from,
                to,
                apart,
                done: ImportedVariant {
                    is_set_apart: apart.is_some(),
                    ..ImportedVariant::empty(variant.into())
                },
            }
        };
        let bare = |variant: &Variant| Variant { origin: None, ..paths::variant(variant) };
        let mut kin = to.variants_of(&theirs.method.name)?;
        kin.retain(|own| theirs.method.name != IMPORTED && bare(own) == bare(&theirs));
        kin.sort_by_key(|own| *own != theirs);
        for copy in kin.into_iter().map(into) {
            let is_here = |trial: &&Summary| {
                to.job(Job { variant: copy.done.variant.clone(), ..results.job(trial) }.id())
            };
            let here = trials.iter().map(is_here).collect::<Result<Vec<_>>>()?.into_iter().flatten().count();
            // Calls that have been set apart cannot join a variant that runs.
            let can_grow = copy.done.variant.origin.is_some() || theirs.origin.is_none();
            if (here == trials.len() || here > 0 && can_grow) && copy.conflict(results, trials)?.is_none() {
                return Ok(copy);
            }
        }
        let mut copy = into(theirs.clone());
        while let Some(conflict) = copy.conflict(results, trials)? {
            copy = into(Variant { origin: Some(conflict), ..theirs.clone() });
        }
        Ok(copy)
    }

    fn copy<'t>(
        mut self,
        named: &NamedVariant,
        results: &Results,
        trials: impl IntoIterator<Item = &'t Summary>,
    ) -> Result<ImportedVariant> {
        self.variant(named)?;
        trials.into_iter().try_for_each(|summary| self.family(results.job(summary), summary))?;
        Ok(self.done)
    }

    fn key(&self, key: CallKey) -> CallKey {
        self.apart.map_or(key, |origin| key.imported(origin))
    }

    /// Names the reply of `key`, if the store has another under `new_key`.
    fn other_reply(&self, key: CallKey, new_key: CallKey) -> Result<Option<Digest>> {
        let Some(own) = self.to.call_row(new_key)? else { return Ok(None) };
        let theirs =
            self.from.call_row(key)?.filter(|theirs| theirs.completion.reply != own.completion.reply);
        Ok(theirs.map(|theirs| new_key.imported(identity::text(&theirs.completion.reply)).0))
    }

    /// Names the first of its replies that the store has otherwise.
    fn conflict(&self, results: &Results, trials: &[&Summary]) -> Result<Option<Digest>> {
        for summary in trials {
            for trial in family(self.from, results.job(summary))? {
                for key in trial.stages.iter().filter_map(|stage| stage.key) {
                    if let Some(conflict) = self.other_reply(key, self.key(key))? {
                        return Ok(Some(conflict));
                    }
                }
                // Their keys may differ, as with a swapped story of another question.
                let own =
                    self.to.trial(Job { variant: self.done.variant.clone(), ..trial.job.clone() }, &[])?;
                let replies = |trial: &Trial| {
                    trial.solution().map(|_| String::from_iter(trial.stages.iter().map(Stage::reply)))
                };
                if let Some((own, theirs)) = own.as_ref().and_then(replies).zip(replies(&trial))
                    && own != theirs
                {
                    return Ok(Some(CallKey(self.done.variant.id()).imported(identity::text(&theirs)).0));
                }
            }
        }
        Ok(None)
    }

    /// With the names of its wordings.
    fn variant(&self, named: &NamedVariant) -> Result<()> {
        self.to.add_variant(&self.done.variant, named)?;
        for (stage, text) in named.variant.wordings() {
            let prompt = named.variant.method.prompt_name(stage);
            let name_in = |store: &Store| {
                Ok(store.versions(&prompt)?.into_iter().find(|one| one.text == text).map(|one| one.name))
            };
            if let (Some(name), None | Some(None)) = (name_in(self.from)?, name_in(self.to)?) {
                self.to.save_version(&prompt, text, name.as_deref())?;
            }
        }
        Ok(())
    }

    fn call(&self, key: CallKey, new_key: CallKey) -> Result<()> {
        let Some(mut call) = self.from.call_row(key)? else { return Ok(()) };
        call.model = paths::model(&call.model);
        paths::completion(&mut call.completion);
        self.to.add_call(new_key, &call).map(drop)
    }

    fn family(&mut self, job: Job, summary: &Summary) -> Result<()> {
        for (position, theirs) in family(self.from, job)?.iter().enumerate() {
            let (trial, is_new) = self.trial(theirs, summary.run)?;
            self.findings(theirs, &trial)?;
            if position > 0 {
                continue;
            }
            self.done.trials += 1;
            self.done.new_trials += usize::from(is_new);
            summary
                .their_reading
                .iter()
                .try_for_each(|reading| self.to.add_their_reading(trial.id, reading))?;
            for opinion in &summary.opinions {
                self.call(opinion.call, opinion.call)?;
                self.to.add_opinion(
                    trial.id,
                    &Opinion { analyst: paths::model_text(&opinion.analyst), ..opinion.clone() },
                )?;
            }
        }
        Ok(())
    }

    /// Returns it as it is to be found here, and whether it is new.
    fn trial(&self, theirs: &Trial, run: Option<Digest>) -> Result<(Trial, bool)> {
        let donor = self.from.donor(&theirs.job)?.map(Arc::new);
        let job = Job { variant: self.done.variant.clone(), donor, ..theirs.job.clone() };
        let mut trial = Trial { id: job.id(), job, ..theirs.clone() };
        for stage in &mut trial.stages {
            if let Some(key) = stage.key {
                self.call(key, *stage.key.insert(self.key(key)))?;
                if self.done.variant.origin.is_none() {
                    self.to.note_reported_model(key)?;
                }
            }
            if let StageState::Failed(why) = &mut stage.state {
                *why = paths::message(why);
            }
        }
        for why in
            trial.verdict.iter_mut().flat_map(|verdict| verdict.error.iter_mut().chain(&mut verdict.reason))
        {
            *why = paths::message(why);
        }
        let own = self.to.trial(trial.job.clone(), &[])?;
        let is_new = own.as_ref().is_none_or(|own| own.solution().is_none() && trial.solution().is_some());
        if is_new {
            self.to.save_donor(&trial.job)?;
            self.to.save_trial_of_run(&trial, run)?;
        }
        Ok((own.filter(|_| !is_new).unwrap_or(trial), is_new))
    }

    /// Its note, its trace, and what has been made of its narrative.
    fn findings(&mut self, theirs: &Trial, trial: &Trial) -> Result<()> {
        self.to.add_note(trial, &self.from.note(theirs)?, self.from.is_correction_shared(theirs)?)?;
        if let Some(mut trace) = self.from.trace(theirs)?.filter(|_| trial.solution() == theirs.solution()) {
            for key in &mut trace.calls {
                let new_key = self.key(*key);
                self.call(*key, new_key)?;
                *key = new_key;
            }
            if self.to.trace(trial)?.is_none() {
                self.to.save_trace(trial, &trace)?;
            }
        }
        let Some(narrative) = theirs.narrative() else { return Ok(()) };
        for judgement in self.from.judgements(narrative)? {
            self.judgement(narrative, judgement)?;
        }
        for (position, review) in self.from.reviews(narrative)?.iter().enumerate() {
            self.done.other_labels += usize::from(self.to.add_review(narrative, review)? && position == 0);
        }
        Ok(())
    }

    /// Where this judge has said otherwise here, theirs comes as another judge's.
    fn judgement(&self, narrative: &str, theirs: StoredJudgement) -> Result<()> {
        let (mut judge, mut call) = (paths::judge(&theirs.judge), theirs.call);
        let differs =
            self.to.judgements(narrative)?.iter().any(|own| {
                own.judge == judge && own.judgement.as_ref().ok() != theirs.judgement.as_ref().ok()
            });
        if let Some(origin) = self.other_reply(call, call)? {
            call = call.imported(origin);
        }
        if differs {
            judge.0 += &format!(" ({IMPORTED})");
        }
        self.call(theirs.call, call)?;
        let reply = self.to.call_row(call)?.map(|call| call.completion).unwrap_or_default();
        let judgement = theirs.judgement.map_err(|why| paths::message(&why));
        self.to.add_judgement(narrative, &StoredJudgement { judge, call, judgement, ..theirs }, &reply)
    }
}
