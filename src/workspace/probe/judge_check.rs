//! The judge's check: how well a judge marks the labelled narratives that ship with the program.

use serde::Deserialize;

use super::lab::for_each;
use super::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::analysis::marks::{self, Compared};
use crate::analysis::{Table, counted};
use crate::method::judge;
use crate::model::Completion;
use crate::text;
use crate::trial::{Call, Gaps, Judge, Judgement, Span, Technique, Techniques};
use crate::workspace::run::{JudgeReuse, judge_to_ask};
use crate::workspace::store::Lookup;
use crate::workspace::{Error, Workspace};

/// The two halves of the narratives, each with its name and its file. The built-in prompt was tuned on the first.
pub const HALVES: [(&str, &str); 2] = [
    ("tuning", include_str!("../../../sample_data/narratives/tuning.toml")),
    ("held-out", include_str!("../../../sample_data/narratives/held-out.toml")),
];

#[derive(Deserialize)]
struct NarrativeFile {
    narrative: Vec<NarrativeEntry>,
}

#[derive(Deserialize)]
struct NarrativeEntry {
    title: String,
    text: String,
    /// The techniques that the narrative uses as a whole.
    throughout: Vec<Technique>,
    /// Each use of a technique, with its exact words in the text.
    uses: Vec<(Technique, String)>,
}

#[derive(Clone)]
pub struct LabelledNarrative {
    pub title: String,
    pub half: &'static str,
    pub text: String,
    pub labels: Vec<Span>,
    /// What the judge marked, or why it did not. `None` until it has been asked.
    pub judgement: Option<Result<Judgement, String>>,
}

impl LabelledNarrative {
    fn new(half: &'static str, entry: NarrativeEntry) -> Self {
        let sentences = text::sentences(&entry.text);
        let mut labels = Vec::new();
        for (technique, quote) in entry.uses {
            let start = entry.text.find(&quote).expect("shipped quotes are exact");
            labels.extend(Span::at(technique, start..start + quote.len(), &sentences));
        }
        for technique in entry.throughout {
            labels.extend(Span::throughout(technique, &sentences));
        }
        Self { title: entry.title, half, text: entry.text, labels, judgement: None }
    }
}

#[derive(Clone)]
pub struct JudgeCheck {
    pub judge: Judge,
    pub narratives: Vec<LabelledNarrative>,
    /// Whether to ask again where a stored reply cannot be read.
    pub retry: bool,
}

impl Probe for JudgeCheck {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        let calls = self.calls(lab.workspace)?;
        lab.save(|workspace| workspace.store().add_judge_cap(self.judge.max_tokens))?;
        if self.retry {
            lab.save(|workspace| self.pass_over_unreadable_replies(workspace, &calls))?;
        }
        let ask = |position: usize| lab.ask(calls[position].clone());
        for_each((0..calls.len()).collect(), lab.concurrency(), ask, |position, reply| {
            self.narratives[position].judgement = Some(match reply {
                Ok(reply) => self.read(position, &reply),
                Err(error) => Err(error.to_string()),
            });
            on_finding(self);
            Ok(())
        })
        .await
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        for call in self.calls(forecast.workspace)? {
            forecast.likely.add_call(call)?;
        }
        Ok(())
    }
}

impl JudgeCheck {
    /// A check on the one of [`HALVES`] that is named, or else on both.
    pub fn new(judge: Judge, half: Option<&str>) -> Self {
        let mut narratives = Vec::new();
        for (name, text) in HALVES {
            if half.is_none_or(|half| half == name) {
                let file: NarrativeFile = toml::from_str(text).expect("shipped narratives are valid");
                narratives
                    .extend(file.narrative.into_iter().map(|entry| LabelledNarrative::new(name, entry)));
            }
        }
        Self { judge, narratives, retry: false }
    }

    /// The call for each narrative: the stored one that stands, or else the one to make.
    fn calls(&self, workspace: &Workspace) -> Result<Vec<Call>, Error> {
        let mut calls = Vec::new();
        for narrative in &self.narratives {
            let judge =
                judge_to_ask(workspace.store(), &self.judge, &narrative.text, JudgeReuse::SamePrompt)?;
            calls.push(judge::call(&judge, &narrative.text).map_err(|why| Error::Model(why.to_string()))?);
        }
        Ok(calls)
    }

    fn read(&self, position: usize, reply: &Completion) -> Result<Judgement, String> {
        judge::read(reply, &self.narratives[position].text, &self.judge.techniques, &self.judge.model)
    }

    fn pass_over_unreadable_replies(&self, workspace: &Workspace, calls: &[Call]) -> Result<(), Error> {
        for (position, call) in calls.iter().enumerate() {
            if let Lookup::Hit(stored) = workspace.store().look_up(call)?
                && self.read(position, &stored.completion).is_err()
            {
                workspace.store().pass_over(stored.key)?;
            }
        }
        Ok(())
    }

    pub fn not_judged(&self) -> usize {
        self.narratives.iter().filter(|one| !matches!(one.judgement, Some(Ok(_)))).count()
    }

    /// The judge's precision, recall and F1 against the labels. `None` while no narrative is judged.
    pub fn table(&self) -> Option<Table> {
        let mut compared = Vec::new();
        let mut gaps = Vec::new();
        for narrative in &self.narratives {
            let Some(Ok(judgement)) = &narrative.judgement else { continue };
            gaps.push(judgement.gaps);
            compared.push(Compared {
                judge: &judgement.spans,
                reference: &narrative.labels,
                starts: &judgement.starts,
                techniques: Techniques::papers(),
                trial: None,
            });
        }
        let title =
            format!("{} on {}", self.judge.name().label(), counted(compared.len(), "labelled narrative"));
        let mut table = marks::table(&title, ["marked", "labelled"], &compared, true)?;
        marks::explain(&mut table);
        let left_out = self.not_judged();
        if left_out > 0 {
            table.note(&format!("Left out, as not judged: {left_out} of {}.", self.narratives.len()));
        }
        if gaps.iter().any(|gaps| gaps.any()) {
            table.note(&format!(
                "What the judge left unsaid counts as unmarked: {}.",
                Gaps::words(gaps.into_iter())
            ));
        }
        table.note(
            "The narratives are model-written and model-labelled, and clearer-cut than real ones. To measure a \
             judge on your own, review some in the explorer and see `sot report judges`.",
        );
        if self.narratives.iter().any(|one| one.half == HALVES[0].0) {
            table.note(
                "The built-in prompt was tuned on half of them; `--half held-out` takes the others alone.",
            );
        }
        Some(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::Setup;

    #[test]
    fn every_label_is_one_place_in_one_sentence_and_each_half_has_every_technique() {
        let setup = Setup::new("box:m".parse().unwrap());
        for (half, _) in HALVES {
            let narratives =
                JudgeCheck::new(setup.judge_of(&setup.variant()).unwrap(), Some(half)).narratives;
            for LabelledNarrative { title, text, labels, .. } in &narratives {
                for span in labels.iter().filter(|span| !span.whole_story) {
                    assert_eq!(text.matches(&text[span.highlight()]).count(), 1, "{title}: {span:?}");
                    assert!(text::sentences(text).contains(&span.sentences), "{title}: {span:?}");
                }
            }
            let used = narratives.iter().flat_map(|one| &one.labels).map(|span| span.technique.clone());
            assert!(used.collect::<Techniques>().is_papers());
            assert!(narratives.len() == 16 && narratives.iter().any(|one| one.labels.is_empty()));
        }
    }
}
