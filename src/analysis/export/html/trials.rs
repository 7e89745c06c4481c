//! A question on the page, and in it a fold for each trial.

use std::collections::HashMap;

use anyhow::Result;
use minijinja::{Value, context};

use super::{Page, passage};
use crate::analysis::withheld::LEFT_OUT;
use crate::analysis::{BorrowedStories, TrialSource};
use crate::question::{Layout, Question, letter};
use crate::text::{self, Mode};
use crate::trial::{CallKey, JudgeName, Outcome, Results, Stage, StageName, Summary, Trial, is_held_out};

const PREVIEW_COLUMNS: usize = 110;

/// The calls whose replies a question's fold holds already. A narrative is there once for each judge's marks.
struct Written<'a> {
    question: usize,
    calls: HashMap<(CallKey, Option<JudgeName>), Place<'a>>,
}

struct Place<'a> {
    anchor: String,
    variant: &'a str,
}

/// `summaries` are those of one question, and not empty.
pub fn write(
    page: &mut Page,
    results: &Results,
    source: &dyn TrialSource,
    summaries: &[&Summary],
    borrowed: &BorrowedStories,
) -> Result<()> {
    let question = &results.questions[summaries[0].question];
    let first_options = options(&results.job(summaries[0]).arranged());
    let passages = [
        titled("Question", &question.text, Mode::Question),
        titled("Options", &first_options, Mode::Question),
        question.explanation.as_ref().and_then(|text| titled("Expert's explanation", text, Mode::Question)),
    ];
    let values = context! {
        id => &question.id,
        preview => text::clip(&text::inline(&question.text), PREVIEW_COLUMNS).into_owned(),
        held_out => is_held_out(question, results.held_out),
        right => summaries.iter().filter(|summary| summary.outcome == Outcome::Correct).count(),
        scored => summaries.iter().filter(|summary| summary.score.is_some()).count(),
        passed => summaries.iter().all(|summary| !summary.outcome.is_failure()),
        passages => Value::from_iter(passages.into_iter().flatten()),
    };
    page.add("question.html", values)?;

    let mut written = Written { question: summaries[0].question, calls: HashMap::new() };
    for summary in summaries {
        let variant = &results.variants[summary.variant].label;
        let judge = summary.judged.as_ref().map(|judged| &judged.judge);
        // Another process may have deleted it since the results were read.
        let Some(mut trial) = source.read_trial(results.job(summary), judge)? else { continue };
        let mut left_out = None;
        if borrowed.has(trial.id) {
            borrowed.blank_texts(&mut trial);
            trial.stages.clear();
            left_out = Some(context! { heading => "Replies", text => LEFT_OUT });
        }
        let own_options = Some(options(&trial.question)).filter(|options| *options != first_options);
        let own_options =
            own_options.and_then(|text| titled("Options, in its own order", &text, Mode::Question));
        let stages =
            stages(&trial).filter_map(|(title, stage)| written.stage(&title, stage, &trial, variant));
        let passages = own_options.into_iter().chain(stages).chain(left_out).chain(remarks(summary, &trial));
        let values = context! {
            variant,
            outcome => summary.outcome.name(),
            passed => !summary.outcome.is_failure(),
            facts => facts(summary, &trial),
            passages => Value::from_iter(passages),
        };
        page.add("trial.html", values)?;
    }
    Ok(page.out.write_all(b"</details>\n")?)
}

impl<'a> Written<'a> {
    /// The stage's reply, or a link to where it stands.
    fn stage(&mut self, title: &str, stage: &Stage, trial: &Trial, variant: &'a str) -> Option<Value> {
        let reply = Some(stage.reply()).filter(|reply| !reply.is_empty())?;
        let is_narrative = trial.job.variant.method.narrative.map(Into::into) == Some(stage.id);
        let heading = if is_narrative { narrative_heading(title, trial) } else { title.into() };
        let judgement = trial.judged().filter(|_| is_narrative);
        let key = stage.key.map(|key| (key, judgement.and(trial.judge.clone())));
        if let Some(place) = key.as_ref().and_then(|key| self.calls.get(key)) {
            return Some(context! { heading, link => &place.anchor, shared_with => place.variant });
        }
        let anchor = key.map(|key| {
            let anchor = format!("q{}-{}", self.question, self.calls.len());
            self.calls.insert(key, Place { anchor: anchor.clone(), variant });
            anchor
        });
        let spans = judgement.map_or(&[][..], |judgement| &judgement.spans);
        Some(context! { heading, anchor, blocks => passage::blocks(reply, Mode::Markdown, spans) })
    }
}

/// `None` for an empty text.
fn titled(heading: &str, text: &str, mode: Mode) -> Option<Value> {
    (!text.is_empty()).then(|| context! { heading, blocks => passage::blocks(text, mode, &[]) })
}

/// Empty where the question's text holds them.
fn options(question: &Question) -> String {
    let listed = question.options.iter().enumerate().filter(|_| question.layout != Layout::InText);
    listed.map(|(index, option)| format!("{}. {option}\n", letter(index))).collect()
}

/// The stages to show, each with its title.
fn stages(trial: &Trial) -> impl Iterator<Item = (String, &Stage)> {
    let (method, solution) = (&trial.job.variant.method, trial.solution_stage());
    let early = method
        .calls()
        .filter(move |&id| {
            id.name != method.last().name || solution.is_some_and(|solution| solution.id != id)
        })
        .map(|id| (method.call_title(id), trial.stage(id)));
    let late = [
        ("In place of the story".into(), trial.stage(StageName::CONTROL)),
        ("Solution".into(), solution),
        ("Follow-up".into(), trial.stage(StageName::FOLLOW_UP)),
    ];
    early.chain(late).filter_map(|(title, stage)| Some((title, stage?)))
}

fn narrative_heading(title: &str, trial: &Trial) -> String {
    let Some(judgement) = trial.judged() else { return format!("{title} (not judged)") };
    let throughout = judgement.spans.iter().find(|span| span.whole_story);
    let facts = [
        throughout.map(|span| format!(" ({} throughout)", span.technique.words())),
        judgement.gaps.any().then(|| " (partly judged)".into()),
    ];
    facts.into_iter().flatten().fold(title.to_owned(), |all, fact| all + &fact)
}

/// What `sot` and the user have said of it, which is no Markdown.
fn remarks(summary: &Summary, trial: &Trial) -> impl Iterator<Item = Value> {
    let (verdict, note) = (trial.verdict.as_ref(), summary.note.as_deref());
    let all = [
        ("Error", verdict.and_then(|verdict| verdict.error.clone())),
        ("Why", verdict.and_then(|verdict| verdict.reason.clone())),
        ("Note", note.map(|note| note.text.clone())),
        ("Tags", note.map(|note| note.tags.join(", "))),
    ];
    all.into_iter().filter_map(|(heading, text)| {
        text.filter(|text| !text.is_empty()).map(|text| context! { heading, text })
    })
}

fn facts(summary: &Summary, trial: &Trial) -> String {
    let note = summary.note.as_deref();
    let facts = [
        (summary.sample > 0).then(|| format!("sample {}", summary.sample)),
        (!summary.is_counted).then(|| "not counted".into()),
        (summary.rotation > 0).then(|| format!("rotation {}", summary.rotation)),
        summary.answer.as_ref().map(|answer| format!("answered {answer}")),
        trial.question.gold.as_ref().map(|gold| format!("gold {gold}")),
        summary.followed_up.then(|| "after a follow-up".into()),
        summary.leaked.then(|| "narrative seems to state an answer".into()),
        note.filter(|note| note.correction.is_some()).map(|_| "corrected by hand".into()),
        note.filter(|note| note.starred).map(|_| "starred".into()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
