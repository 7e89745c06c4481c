//! The similarity report: how close a model's reasoning and its narrative come to an expert's explanation.

mod bleu;
#[cfg_attr(not(feature = "builtin"), path = "no_encoder.rs")]
mod encoder;
#[cfg(feature = "builtin")]
mod network;
mod rouge;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use tokio::task::spawn_blocking;

use super::split::Split;
use super::table::counted;
use super::{Scope, Table, TrialSource};
use crate::trial::{Outcome, Results, Summary, Trial, TrialId};
use bleu::Overlap;
use encoder::{Embedded, Encoder};

pub const DEFAULT_ENCODER: &str = "FacebookAI/roberta-base";

/// The name that turns the encoder off, and so leaves BERTScore out.
const NO_ENCODER: &str = "none";

/// Which of a trial's texts is measured.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MeasuredText {
    Reasoning,
    Narrative,
}

impl MeasuredText {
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
    /// `None` for an encoder without a known baseline.
    rescaled: Option<f64>,
    /// One of the two texts is longer than the encoder reads.
    is_cut: bool,
}

/// The measures of one text against an explanation.
#[derive(Clone, Copy)]
struct Similarity {
    rouge_l: f64,
    overlap: Overlap,
    bert: Option<BertScore>,
}

type Similarities = HashMap<(TrialId, MeasuredText), Similarity>;

/// Makes the similarity report. `encoder` is an id on the hub, a folder, or `none`. If the default encoder cannot be
/// had, a note says why and the other figures stand. Dropping the future stops the work after the text at hand.
pub async fn similarity(
    results: &Results,
    scope: &Scope,
    stored: &dyn TrialSource,
    encoder: &str,
    progress: &mut (dyn FnMut(String) + Send),
) -> Result<Vec<Table>> {
    let questions = trials_by_explained_question(results, scope);
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    let OpenedEncoder { encoder, note } = open(encoder, progress).await?;
    let mut similarities = Similarities::new();
    for (done, (&question, trials)) in questions.iter().enumerate() {
        progress(format!("Measuring similarity: {done} of {}", counted(questions.len(), "question")));
        let explanation = results.questions[question].explanation.clone().unwrap_or_default();
        let encoder = encoder.clone();
        let reference = Arc::new(spawn_blocking(|| Reference::new(explanation, encoder)).await??);
        // Rotations and solvers share narratives.
        let mut measured: HashMap<String, Similarity> = HashMap::new();
        for summary in trials {
            let Some(trial) = stored.read_trial(results.job(summary), None)? else { continue };
            for which in MeasuredText::ALL {
                let Some(text) = which.of(&trial) else { continue };
                if !measured.contains_key(text) {
                    let (reference, candidate) = (reference.clone(), text.to_owned());
                    measured
                        .insert(text.into(), spawn_blocking(move || reference.measure(&candidate)).await??);
                }
                similarities.insert((summary.id, which), measured[text]);
            }
        }
    }
    Ok(Split::report(results, scope, |split| tables::tables(split, &similarities, &note)))
}

/// Returns the trials to measure, by the index of each question that has an explanation.
fn trials_by_explained_question<'a>(
    results: &'a Results,
    scope: &Scope,
) -> BTreeMap<usize, Vec<&'a Summary>> {
    let mut questions: BTreeMap<usize, Vec<&Summary>> = BTreeMap::new();
    for index in scope.counted(results) {
        let trial = &results.trials[index];
        let explanation = results.questions[trial.question].explanation.as_deref().unwrap_or("");
        if trial.outcome != Outcome::Error && !explanation.trim().is_empty() {
            questions.entry(trial.question).or_default().push(trial);
        }
    }
    questions
}

struct OpenedEncoder {
    encoder: Option<Arc<Encoder>>,
    /// Says how BERTScore is made, or why there is none.
    note: String,
}

async fn open(name: &str, progress: &mut (dyn FnMut(String) + Send)) -> Result<OpenedEncoder> {
    let why_not = if name == NO_ENCODER {
        "No BERTScore, since the encoder is turned off.".into()
    } else {
        match Encoder::open(name, progress).await {
            Ok(opened) => {
                return Ok(OpenedEncoder { note: opened.description.clone(), encoder: Some(opened.into()) });
            }
            Err(error) if name == DEFAULT_ENCODER => format!("No BERTScore: {error:#}"),
            Err(error) => return Err(error.context(format!("cannot use the encoder {name}"))),
        }
    };
    Ok(OpenedEncoder { encoder: None, note: why_not })
}

/// An explanation, embedded once for all the texts that are set against it.
struct Reference {
    text: String,
    encoder: Option<Arc<Encoder>>,
    embedded: Option<Embedded>,
}

impl Reference {
    fn new(text: String, encoder: Option<Arc<Encoder>>) -> Result<Self> {
        let embedded = match &encoder {
            Some(encoder) => encoder.embed(&text)?,
            None => None,
        };
        Ok(Self { text, encoder, embedded })
    }

    fn measure(&self, candidate: &str) -> Result<Similarity> {
        let bert = match &self.encoder {
            Some(encoder) => Some(encoder.score(candidate, self.embedded.as_ref())?),
            None => None,
        };
        let rouge_l = rouge::rouge_l(candidate, &self.text);
        Ok(Similarity { rouge_l, overlap: Overlap::of(candidate, &self.text), bert })
    }
}
