//! How close a model's reasoning and its narrative come to an expert's explanation.

mod bleu;
#[cfg_attr(not(feature = "builtin"), path = "no_encoder.rs")]
mod encoder;
#[cfg(feature = "builtin")]
mod network;
mod report;
mod rouge;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::split::Split;
use super::table::counted;
use super::{Scope, Table, TrialSource};
use crate::trial::{Outcome, Results, Summary, Trial, TrialId};
use bleu::Overlap;
use encoder::{Embedded, Encoder};

pub const DEFAULT_ENCODER: &str = "FacebookAI/roberta-base";

/// As an encoder's name, it leaves BERTScore out.
const NO_ENCODER: &str = "none";

/// Which of a trial's texts is measured.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Reasoning,
    Narrative,
}

impl Source {
    const ALL: [Self; 2] = [Self::Reasoning, Self::Narrative];

    fn of(self, trial: &Trial) -> Option<&str> {
        match self {
            Self::Reasoning => trial.solution(),
            Self::Narrative => trial.narrative(),
        }
    }
}

#[derive(Clone, Copy)]
struct BertScore {
    raw: f64,
    rescaled: Option<f64>,
    /// One of the two texts is longer than the encoder reads.
    is_cut: bool,
}

#[derive(Clone, Copy)]
struct Likeness {
    rouge_l: f64,
    overlap: Overlap,
    bert: Option<BertScore>,
}

type Likenesses = HashMap<(TrialId, Source), Likeness>;

/// `encoder` is an id on the hub, a folder, or `none`. If the default cannot be had, a note says why and the
/// other figures stand. Dropping the future stops the work after the text at hand.
pub async fn similarity(
    results: &Results,
    scope: &Scope,
    stored: &dyn TrialSource,
    encoder: &str,
    progress: &mut (dyn FnMut(String) + Send),
) -> Result<Vec<Table>> {
    let questions = explained(results, scope);
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    let (encoder, encoder_note) = open(encoder, progress).await?;
    let mut likenesses = Likenesses::new();
    for (done, (explanation, trials)) in questions.values().enumerate() {
        progress(format!("Measuring similarity: {done} of {}", counted(questions.len(), "question")));
        let (explanation, encoder) = ((*explanation).to_owned(), encoder.clone());
        let reference =
            Arc::new(tokio::task::spawn_blocking(|| Reference::new(explanation, encoder)).await??);
        // Rotations and solvers share narratives.
        let mut measured: HashMap<String, Likeness> = HashMap::new();
        for summary in trials {
            let Some(trial) = stored.read_trial(results.job(summary), None)? else { continue };
            for source in Source::ALL {
                let Some(text) = source.of(&trial) else { continue };
                if !measured.contains_key(text) {
                    let (reference, candidate) = (reference.clone(), text.to_owned());
                    let likeness =
                        tokio::task::spawn_blocking(move || reference.measure(&candidate)).await??;
                    measured.insert(text.to_owned(), likeness);
                }
                likenesses.insert((summary.id, source), measured[text]);
            }
        }
    }
    Ok(Split::report(results, scope, |split| report::tables(split, &likenesses, &encoder_note)))
}

/// Each question's explanation, with the trials to set against it.
fn explained<'a>(results: &'a Results, scope: &Scope) -> BTreeMap<usize, (&'a str, Vec<&'a Summary>)> {
    let mut questions: BTreeMap<usize, (&str, Vec<&Summary>)> = BTreeMap::new();
    for trial in scope
        .counted(results)
        .into_iter()
        .map(|index| &results.trials[index])
        .filter(|one| one.outcome != Outcome::Error)
    {
        let explanation = results.questions[trial.question].explanation.as_deref();
        if let Some(explanation) = explanation.filter(|text| !text.trim().is_empty()) {
            questions.entry(trial.question).or_insert((explanation, Vec::new())).1.push(trial);
        }
    }
    questions
}

/// The encoder if there is one, and a note that says which or why not.
async fn open(
    name: &str,
    progress: &mut (dyn FnMut(String) + Send),
) -> Result<(Option<Arc<Encoder>>, String)> {
    if name == NO_ENCODER {
        return Ok((None, "No BERTScore, since the encoder is turned off.".into()));
    }
    match Encoder::open(name, progress).await {
        Err(error) if name == DEFAULT_ENCODER => Ok((None, format!("No BERTScore: {error:#}"))),
        opened => {
            let encoder = opened.with_context(|| format!("cannot use the encoder {name}"))?;
            let note = encoder.description.clone();
            Ok((Some(Arc::new(encoder)), note))
        }
    }
}

/// An explanation, embedded once for all the texts that are set against it.
struct Reference {
    text: String,
    encoder: Option<Arc<Encoder>>,
    embedded: Option<Embedded>,
}

impl Reference {
    fn new(text: String, encoder: Option<Arc<Encoder>>) -> Result<Self> {
        let embedded = encoder.as_ref().map(|encoder| encoder.embed(&text)).transpose()?.flatten();
        Ok(Self { text, encoder, embedded })
    }

    fn measure(&self, candidate: &str) -> Result<Likeness> {
        Ok(Likeness {
            rouge_l: rouge::rouge_l(candidate, &self.text),
            overlap: Overlap::of(candidate, &self.text),
            bert: self
                .encoder
                .as_ref()
                .map(|encoder| encoder.score(candidate, self.embedded.as_ref()))
                .transpose()?,
        })
    }
}
