//! Reading stored results and writing reports of them, for `sot report`, `sot trials`, `sot results` and the explorer.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Write;

use anyhow::Result;

use super::store::{Listing, Store};
use super::{Error, Workspace};
use crate::analysis::{
    self, BorrowedStories, Filter, FilterTarget, Format, Scope, ScopedResults, Table, TrialSource,
};
use crate::answer::Tolerance;
use crate::model::ModelSpec;
use crate::question::Question;
use crate::trial::{Digest, Job, JudgeName, Results, Summary, Trial, Variant};

impl TrialSource for Store {
    fn read_trial(&self, job: Job, judge: Option<&JudgeName>) -> Result<Option<Trial>> {
        Ok(self.trial(job, judge.cloned().as_slice())?)
    }

    fn read_donor(&self, job: &Job) -> Result<Option<Question>> {
        Ok(self.donor(job)?)
    }
}

impl Workspace {
    /// Whether another connection has changed some result since `seen`, which is then brought up to date.
    pub fn have_results_changed(&self, seen: &mut super::Revision) -> Result<bool, Error> {
        Ok(self.store().has_changed(seen)?)
    }

    /// Reads a summary of every stored trial on the questions of `set`.
    pub fn results(&self, set: &str) -> Result<Results, Error> {
        Ok(self.store().results(set)?)
    }

    /// As [`Self::results`], with numbers graded by `tolerance` in place of the set's own rule.
    pub fn results_within(&self, set: &str, tolerance: Option<Tolerance>) -> Result<Results, Error> {
        Ok(self.store().results_within(set, tolerance)?)
    }

    /// As [`Self::results`], with no trials for a set that has been read and never stored.
    pub fn results_if_any(&self, set: &str) -> Result<Results, Error> {
        if self.store().sets()?.iter().any(|stored| stored.name == set) {
            return self.results(set);
        }
        Ok(Results { set: set.into(), ..Results::default() })
    }

    pub fn stored_variant(&self, id: Digest) -> Result<Variant, Error> {
        let damaged = || Error::Unknown("the store cannot read that variant; give its flags instead".into());
        self.store().variant(id)?.ok_or_else(damaged)
    }

    /// The model that has judged a stored variant's stories, if one has.
    pub fn stored_judge(&self, id: Digest) -> Result<Option<ModelSpec>, Error> {
        let listings = self.variants()?;
        let Some(set) =
            listings.iter().find(|listing| listing.id == id).and_then(|listing| listing.sets.first())
        else {
            return Ok(None);
        };
        let results = self.results(set)?;
        Ok(results.index_of(id).and_then(|index| results.variants[index].judge_model()))
    }

    /// Lists the variants that have trials, in any set.
    pub fn variants(&self) -> Result<Vec<Listing>, Error> {
        Ok(self.store().variants()?)
    }

    /// The name that a variant has in JSON, which never changes.
    pub fn variant_name(&self, variant: &Variant) -> Result<String, Error> {
        Ok(self.store().variant_name(variant)?)
    }

    /// The name under which a variant is shown to the user.
    pub fn variant_label(&self, variant: &Variant) -> Result<String, Error> {
        Ok(self.store().variant_label(variant)?)
    }

    /// Gives a variant a name of the user's, or with `None` takes that name away.
    pub fn name_variant(&self, id: Digest, name: Option<&str>) -> Result<(), Error> {
        Ok(self.store().name_variant(id, name)?)
    }

    /// Leaves a variant out of reports, or brings it back.
    pub fn hide_variant(&self, id: Digest, hidden: bool) -> Result<(), Error> {
        Ok(self.store().hide_variant(id, hidden)?)
    }

    /// Returns the indices of the questions that pass `filter`, whose terms on trials read those of `variant`.
    pub fn filter_questions(
        &self,
        results: &Results,
        filter: &Filter,
        variant: &Variant,
    ) -> Result<Vec<usize>, Error> {
        let found = match filter.reply_text() {
            Some(text) => self.trials_with_text(variant.id(), text)?,
            None => HashSet::new(),
        };
        let target = FilterTarget::new(results, variant, &found);
        let mut passing = Vec::new();
        for (index, question) in results.questions.iter().enumerate() {
            if has_words(question, &filter.words) && filter.passes(&target, index, question) {
                passing.push(index);
            }
        }
        Ok(passing)
    }

    /// Writes `tables` as a document in `format`.
    pub fn write_report(
        &self,
        study: &[ScopedResults],
        tables: &[Table],
        format: Format,
        out: &mut dyn Write,
    ) -> Result<()> {
        analysis::export(study, self.store(), tables, format, out)
    }

    /// Writes the HTML page, with the default report and every trial in `scope`.
    pub fn write_html_page(&self, results: &Results, scope: &Scope, out: &mut dyn Write) -> Result<()> {
        let mut set = ScopedResults::borrowed(results, scope);
        let causes_note = analysis::withhold_proposed_causes(&mut set.results, scope);
        let study = [set];
        let mut tables = analysis::study_tables(&study, None);
        analysis::note_on_causes(&mut tables, &results.set, causes_note.as_deref());
        self.write_report(&study, &analysis::for_reading(tables), Format::Html, out)
    }

    /// Makes the similarity report. Without an `encoder`, it uses the one in the settings, or else the default.
    pub async fn similarity(
        &self,
        results: &Results,
        scope: &Scope,
        encoder: Option<&str>,
        progress: &mut (dyn FnMut(String) + Send),
    ) -> Result<Vec<Table>> {
        let encoder = encoder.or(self.settings.encoder.as_deref()).unwrap_or(analysis::DEFAULT_ENCODER);
        analysis::similarity(results, scope, self.store(), encoder, progress).await
    }

    /// Passes each trial in `scope` to `write`, without any text that was written from outside the scope's slice.
    /// Returns notes on what was left out.
    pub fn export_trials(
        &self,
        results: &Results,
        scope: &Scope,
        mut write: impl FnMut(&Summary, &Trial) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut results = Cow::Borrowed(results);
        let borrowed = BorrowedStories::find(&results, scope, self.store())?;
        let causes_note = analysis::withhold_proposed_causes(&mut results, scope);
        for summary in scope.trials(&results) {
            if let Some(mut trial) = self.stored_trial(&results, summary)? {
                borrowed.blank_texts(&mut trial);
                write(summary, &trial)?;
            }
        }
        Ok([borrowed.note_on_texts(), causes_note].into_iter().flatten().collect())
    }

    /// Reads a trial whole, with the judgement whose counts `results` show. If there is no such judgement, the trial
    /// gets one that failed, which says why.
    pub fn stored_trial(&self, results: &Results, summary: &Summary) -> Result<Option<Trial>> {
        let store = self.store();
        let job = results.job(summary);
        if let Some(judged) = &summary.judged {
            return store.read_trial(job, Some(&judged.judge));
        }
        let trial = store.read_trial(job.clone(), None)?;
        let Some(narrative) = trial.as_ref().and_then(Trial::narrative) else { return Ok(trial) };
        match store.judgements(narrative)?.iter().find(|stored| stored.judgement.is_err()) {
            Some(failed) => store.read_trial(job, Some(&failed.judge)),
            None => Ok(trial),
        }
    }
}

/// Whether each of `words` is in the question's id, subject or text, in any case.
fn has_words(question: &Question, words: &str) -> bool {
    let text = format!("{} {} {}", question.id, question.subject, question.text).to_lowercase();
    words.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
