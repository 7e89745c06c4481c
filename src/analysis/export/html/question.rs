//! A question on the HTML page: a fold with the question's text, and inside that a fold for each trial.

use std::collections::HashMap;

use anyhow::Result;
use minijinja::{Environment, Value, context};

use super::passage;
use crate::analysis::withheld::LEFT_OUT;
use crate::analysis::{BorrowedStories, TrialSource};
use crate::question::{Layout, Question, letter};
use crate::text::{self, Mode};
use crate::trial::{CallKey, JudgeName, Outcome, Results, Stage, StageName, Summary, Trial};

const PREVIEW_COLUMNS: usize = 110;

pub struct QuestionRenderer<'a> {
    pub templates: &'a Environment<'static>,
    pub results: &'a Results,
    pub source: &'a dyn TrialSource,
    pub borrowed: BorrowedStories,
    /// How many questions the page's earlier sets have, which keeps its anchors apart.
    pub questions_before: usize,
    /// Whether a question's id comes after the name of its set.
    pub names_set: bool,
}

impl QuestionRenderer<'_> {
    /// Returns the HTML of a question, given at least one of its trials.
    pub fn render(&self, summaries: &[&Summary]) -> Result<String> {
        let results = self.results;
        let question = &results.questions[summaries[0].question];
        let first_options = option_lines(&results.job(summaries[0]).arranged());
        let passages = [
            question_passage("Question", &question.text),
            question_passage("Options", &first_options),
            question_passage("Expert's explanation", question.explanation.as_deref().unwrap_or("")),
        ];
        let mut html = self.templates.get_template("question.html")?.render(context! {
            id => if self.names_set { format!("{}: {}", results.set, question.id) } else { question.id.clone() },
            preview => text::clip(&text::inline(&question.text), PREVIEW_COLUMNS).into_owned(),
            held_out => results.held_out.has(question),
            right => summaries.iter().filter(|summary| summary.outcome == Outcome::Correct).count(),
            scored => summaries.iter().filter(|summary| summary.score.is_some()).count(),
            passed => summaries.iter().all(|summary| !summary.outcome.is_failure()),
            passages => Value::from_iter(passages.into_iter().flatten()),
        })?;

        let mut shown =
            ShownReplies { question: self.questions_before + summaries[0].question, links: HashMap::new() };
        for summary in summaries {
            let variant = &results.variants[summary.variant].label;
            let judge = summary.judged.as_ref().map(|judged| &judged.judge);
            // Another process may have deleted the trial since the results were read.
            let Some(mut trial) = self.source.read_trial(results.job(summary), judge)? else { continue };
            let mut passages = Vec::new();
            let options = option_lines(&trial.question);
            if options != first_options {
                passages.extend(question_passage("Options, in its own order", &options));
            }
            if self.borrowed.has(trial.id) {
                self.borrowed.blank_texts(&mut trial);
                passages.push(context! { heading => "Replies", text => LEFT_OUT });
            } else {
                passages.extend(shown.add_trial(&trial, variant));
            }
            passages.extend(remarks(summary, &trial));
            html += &self.templates.get_template("trial.html")?.render(context! {
                variant,
                outcome => summary.outcome.name(),
                passed => !summary.outcome.is_failure(),
                facts => facts(summary, &trial),
                passages,
            })?;
        }
        Ok(html + "</details>\n")
    }
}

/// The replies that a question's fold shows already. A later trial that shares a call links to its reply.
struct ShownReplies<'a> {
    question: usize,
    /// By call and judge, since a narrative is shown once for each judge's highlights.
    links: HashMap<(CallKey, Option<JudgeName>), ReplyLink<'a>>,
}

struct ReplyLink<'a> {
    anchor: String,
    variant: &'a str,
}

impl<'a> ShownReplies<'a> {
    /// Returns a passage for each reply of `trial`, whose variant has the label `variant`.
    fn add_trial(&mut self, trial: &Trial, variant: &'a str) -> Vec<Value> {
        let method = &trial.job.variant.method;
        let solution = trial.solution_stage();
        let mut stages = Vec::new();
        for id in method.calls() {
            if id.name != method.last().name || solution.is_some_and(|solution| solution.id != id) {
                stages.push((method.call_title(id), trial.stage(id)));
            }
        }
        stages.push(("In place of the story".into(), trial.stage(StageName::CONTROL)));
        stages.push(("Solution".into(), solution));
        stages.push(("Follow-up".into(), trial.stage(StageName::FOLLOW_UP)));

        let mut passages = Vec::new();
        for (title, stage) in stages {
            if let Some(stage) = stage.filter(|stage| !stage.reply().is_empty()) {
                passages.push(self.add_stage(title, stage, trial, variant));
            }
        }
        passages
    }

    /// Returns a passage with the stage's reply, or with a link if that reply is shown already.
    fn add_stage(&mut self, mut heading: String, stage: &Stage, trial: &Trial, variant: &'a str) -> Value {
        let mut spans = &[][..];
        let mut judge = None;
        if trial.job.variant.method.narrative.map(Into::into) == Some(stage.id) {
            heading += &judgement_remarks(trial);
            if let Some(judgement) = trial.judged() {
                spans = &judgement.spans;
                judge = trial.judge.clone();
            }
        }
        let mut anchor = None;
        if let Some(call) = stage.key {
            if let Some(link) = self.links.get(&(call, judge.clone())) {
                return context! { heading, link => &link.anchor, shared_with => link.variant };
            }
            let new_anchor = format!("q{}-{}", self.question, self.links.len());
            self.links.insert((call, judge), ReplyLink { anchor: new_anchor.clone(), variant });
            anchor = Some(new_anchor);
        }
        context! { heading, anchor, blocks => passage::blocks(stage.reply(), Mode::Markdown, spans) }
    }
}

/// Returns a passage with a part of a question, or `None` if that part is empty.
fn question_passage(heading: &str, text: &str) -> Option<Value> {
    if text.is_empty() {
        return None;
    }
    Some(context! { heading, blocks => passage::blocks(text, Mode::Question, &[]) })
}

/// Lists a question's options, unless its text holds them.
fn option_lines(question: &Question) -> String {
    if question.layout == Layout::InText {
        return String::new();
    }
    question
        .options
        .iter()
        .enumerate()
        .map(|(index, option)| format!("{}. {option}\n", letter(index)))
        .collect()
}

/// Returns what a narrative's heading says of its judgement, such as ` (partly judged)`.
fn judgement_remarks(trial: &Trial) -> String {
    let Some(judgement) = trial.judged() else { return " (not judged)".into() };
    let mut remarks = String::new();
    if let Some(span) = judgement.spans.iter().find(|span| span.whole_story) {
        remarks += &format!(" ({} throughout)", span.technique.words());
    }
    if judgement.gaps.any() {
        remarks += " (partly judged)";
    }
    remarks
}

/// Returns plain-text passages with what `sot` and the user have said of a trial.
fn remarks(summary: &Summary, trial: &Trial) -> Vec<Value> {
    let mut passages = Vec::new();
    let mut add = |heading: &str, text: &str| {
        if !text.is_empty() {
            passages.push(context! { heading, text });
        }
    };
    if let Some(verdict) = &trial.verdict {
        add("Error", verdict.error.as_deref().unwrap_or(""));
        add("Why", verdict.reason.as_deref().unwrap_or(""));
    }
    if let Some(note) = &summary.note {
        add("Note", &note.text);
        add("Tags", &note.tags.join(", "));
    }
    passages
}

/// Returns the line that sums up a folded trial, such as `answered B · right answer A`.
fn facts(summary: &Summary, trial: &Trial) -> String {
    let note = summary.note.as_deref().cloned().unwrap_or_default();
    let facts = [
        (summary.sample > 0).then(|| format!("sample {}", summary.sample)),
        (!summary.is_counted).then(|| "not counted".into()),
        (summary.rotation > 0).then(|| format!("rotation {}", summary.rotation)),
        summary.answer.as_ref().map(|answer| format!("answered {answer}")),
        trial.question.gold.as_ref().map(|gold| format!("right answer {gold}")),
        summary.followed_up.then(|| "after a follow-up".into()),
        summary.leaked.then(|| "story seems to state an answer".into()),
        note.correction.is_some().then(|| "corrected by hand".into()),
        note.starred.then(|| "starred".into()),
    ];
    Vec::from_iter(facts.into_iter().flatten()).join(" · ")
}
