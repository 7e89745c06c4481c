//! The judge's check: how well a judge's highlights agree with labels.

use super::lab::for_each;
use super::labelled_texts::{HALVES, LabelledTexts};
use super::{Forecast, Lab, OnFinding, Probe, ProbeError};
use crate::analysis::marks::{self, Compared};
use crate::analysis::{Table, counted};
use crate::method::judge::{self, JudgeResult, by_sentence, is_figurative};
use crate::model::Completion;
use crate::trial::{Call, Gaps, Judge, Techniques};
use crate::workspace::run::{JudgeReuse, judge_to_ask};
use crate::workspace::store::Lookup;
use crate::workspace::{Error, Workspace};

#[derive(Clone)]
pub struct JudgeCheck {
    pub judge: Judge,
    pub labelled: LabelledTexts,
    /// What the judge found in each text, or why it did not. `None` until it has been asked.
    pub judgements: Vec<Option<JudgeResult>>,
    /// Whether the judge goes sentence by sentence. That is settled before the first judgement.
    is_by_sentence: bool,
    /// Whether to ask again where a stored reply cannot be read.
    retry: bool,
}

impl Probe for JudgeCheck {
    async fn run(&mut self, lab: &Lab<'_>, on_finding: OnFinding<'_, Self>) -> Result<(), ProbeError> {
        if let Some(call) = lab.first_question(&self.judge).await {
            lab.ask(call).await?;
        }
        let sentence_judge = self.sentence_judge(lab.workspace)?;
        self.is_by_sentence = sentence_judge.is_some();
        let calls = if self.is_by_sentence { Vec::new() } else { self.calls(lab.workspace)? };
        lab.save(|workspace| workspace.store().add_judge_cap(self.judge.max_tokens))?;
        if self.retry {
            lab.save(|workspace| self.pass_over_unreadable_replies(workspace, &calls))?;
        }
        let check = self.clone();
        let (check, calls, sentence_judge) = (&check, &calls, &sentence_judge);
        let ask = |position: usize| async move {
            let text = &check.labelled.texts[position].text;
            Ok(match sentence_judge {
                Some(judge) => Ok(by_sentence::judge(judge, text, |call| lab.ask(call)).await?),
                None => check.read(position, &*lab.ask(calls[position].clone()).await?),
            })
        };
        // One text's questions already go side by side, and a server's cache holds few prompts.
        let at_once = if self.is_by_sentence { 1 } else { lab.concurrency() };
        for_each((0..self.judgements.len()).collect(), at_once, ask, |position, judged| {
            self.judgements[position] = Some(judged.unwrap_or_else(|error| Err(error.to_string())));
            on_finding(self);
            Ok(())
        })
        .await
    }

    fn forecast(&self, forecast: &mut Forecast<'_>) -> Result<(), Error> {
        if let Some(judge) = self.sentence_judge(forecast.workspace)? {
            for labelled in &self.labelled.texts {
                forecast.likely.add_sentence_questions(&judge, Some(&labelled.text))?;
            }
            return Ok(());
        }
        for call in self.calls(forecast.workspace)? {
            forecast.likely.add_call(call)?;
        }
        Ok(())
    }
}

impl JudgeCheck {
    pub fn new(judge: Judge, labelled: LabelledTexts, retry: bool) -> Self {
        Self { judge, judgements: vec![None; labelled.texts.len()], labelled, is_by_sentence: false, retry }
    }

    /// The judge if it goes sentence by sentence, asked only about the techniques that are labelled.
    fn sentence_judge(&self, workspace: &Workspace) -> Result<Option<Judge>, Error> {
        let mut techniques = Techniques::papers();
        if self.labelled.are_sentences {
            techniques = techniques.iter().filter(|technique| is_figurative(technique)).cloned().collect();
        }
        Ok(workspace.engine.sentence_judge(&self.judge)?.map(|judge| Judge { techniques, ..judge }))
    }

    /// The one call for each text: the stored one that stands, or else the one to make.
    fn calls(&self, workspace: &Workspace) -> Result<Vec<Call>, Error> {
        let mut calls = Vec::new();
        for labelled in &self.labelled.texts {
            let judge = judge_to_ask(workspace.store(), &self.judge, &labelled.text, JudgeReuse::SamePrompt)?;
            calls.push(judge::call(&judge, &labelled.text).map_err(|why| Error::Model(why.to_string()))?);
        }
        Ok(calls)
    }

    fn read(&self, position: usize, reply: &Completion) -> JudgeResult {
        judge::read(reply, &self.labelled.texts[position].text, &self.judge.techniques, &self.judge.model)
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
        self.judgements.iter().filter(|judgement| !matches!(judgement, Some(Ok(_)))).count()
    }

    /// The judge's agreement with the labels. `None` while nothing is judged.
    pub fn table(&self) -> Option<Table> {
        let mut compared = Vec::new();
        let mut gaps = Vec::new();
        for (labelled, judgement) in self.labelled.texts.iter().zip(&self.judgements) {
            let Some(Ok(judgement)) = judgement else { continue };
            gaps.push(judgement.gaps);
            compared.push(Compared {
                judge: &judgement.spans,
                reference: &labelled.labels,
                starts: &judgement.starts,
                techniques: Techniques::papers(),
                trial: None,
            });
        }
        let title = |noun| format!("{} on {}", self.judge.name().label(), counted(compared.len(), noun));
        let mut table;
        if self.labelled.are_sentences {
            table = marks::figurative_table(&title("labelled sentence"), &compared)?;
        } else {
            table = marks::table(&title("labelled narrative"), ["marked", "labelled"], &compared, true)?;
            marks::explain(&mut table);
        }
        let left_out = self.not_judged();
        if left_out > 0 {
            table.note(&format!("Left out, as not judged: {left_out} of {}.", self.judgements.len()));
        }
        if gaps.iter().any(|gaps| gaps.any()) {
            let unsaid = Gaps::words(gaps.into_iter());
            table.note(&format!("What the judge left unsaid counts as unmarked: {unsaid}."));
        }
        table.note(&self.labelled.origin());
        if self.is_by_sentence {
            table.note("The judge went sentence by sentence. Its thresholds were fitted on other, built-in examples.");
        }
        if self.labelled.texts.iter().any(|one| one.half == Some(HALVES[0].0)) {
            table.note("The built-in prompts were tuned on half of the stories; `--half held-out` takes the others alone.");
        }
        Some(table)
    }
}
