//! Each trial on the HTML page, with its narrative highlighted.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::html::{escape, passage};
use crate::analysis::Scope;
use crate::question::{Layout, letter};
use crate::store::Store;
use crate::text;
use crate::trial::{
    MAX_TECHNIQUES, Outcome, Results, Span, StageName, Summary, Technique, Trial, is_held_out,
};

/// Red, green and blue, by a technique's position.
const COLOURS: [&str; MAX_TECHNIQUES] = [
    "50 130 220",
    "40 170 110",
    "235 170 20",
    "165 100 230",
    "230 90 120",
    "20 185 200",
    "240 110 40",
    "150 190 30",
    "220 70 210",
    "90 90 245",
    "165 120 85",
    "125 135 150",
];

/// A fold for each question, and in it one for each trial.
pub fn write(results: &Results, scope: &Scope, store: &Store) -> Result<String> {
    let mut by_question: BTreeMap<usize, Vec<&Summary>> = BTreeMap::new();
    for summary in results.trials.iter().filter(|summary| scope.has_trial(results, summary)) {
        by_question.entry(summary.question).or_default().push(summary);
    }
    let techniques = results.techniques();
    let colour = |one: &Technique| {
        format!(".{} {{ --technique: {}; }}\n", one.tag(), COLOURS[one.position() % MAX_TECHNIQUES])
    };
    let mark =
        |one: &Technique| format!("<mark class=\"{0}\">{0} {1}</mark>", one.tag(), escape(&one.words()));
    let (colours, legend): (String, Vec<_>) = techniques.iter().map(|one| (colour(one), mark(one))).unzip();
    let mut html = format!("<style>\n{colours}</style>\n<p>{}</p>\n", legend.join(" "));
    html.extend(scope.notes(results).iter().map(|note| format!("<p>{}</p>\n", escape(note))));
    html += "<input type=\"checkbox\" id=\"failures\"> <label for=\"failures\">Failures only</label>\n";
    for (index, summaries) in by_question {
        let question = &results.questions[index];
        let right = summaries.iter().filter(|summary| summary.outcome == Outcome::Correct).count();
        let scored = summaries.iter().filter(|summary| summary.score.is_some()).count();
        html += &format!(
            "<details{}><summary><b>{right}/{scored}</b> {}{} <span class=\"faint\">{}</span></summary>\n",
            passed(summaries.iter().all(|summary| !summary.outcome.is_failure())),
            escape(&question.id),
            if is_held_out(question, results.held_out) { " (held out)" } else { "" },
            escape(&text::clip(&text::one_line(&question.text), 110)),
        );
        html += &passage("Question", &escape(&question.text));
        html.extend(question.explanation.as_ref().map(|text| passage("Expert's explanation", &escape(text))));
        for summary in summaries {
            let named = &results.variants[summary.variant];
            let judge = summary.judged.as_ref().map(|judged| judged.judge.clone());
            // Another process may have deleted it since the results were read.
            let Some(trial) = store.trial(results.job(summary), judge.as_slice())? else { continue };
            let (class, heading) =
                (passed(!summary.outcome.is_failure()), heading(&named.label, summary, &trial));
            html += &format!(
                "<details{class}><summary>{heading}</summary>\n{}</details>\n",
                body(summary, &trial)
            );
        }
        html += "</details>\n";
    }
    Ok(html)
}

fn passed(passed: bool) -> &'static str {
    if passed { " class=\"passed\"" } else { "" }
}

fn heading(variant: &str, summary: &Summary, trial: &Trial) -> String {
    let note = summary.note.as_deref();
    let facts = [
        (summary.sample > 0).then(|| format!("sample {}", summary.sample)),
        (summary.rotation > 0).then(|| format!("rotation {}", summary.rotation)),
        summary.answer.as_ref().map(|answer| format!("answered {answer}")),
        trial.question.gold.as_ref().map(|gold| format!("gold {gold}")),
        summary.followed_up.then(|| "after a follow-up".into()),
        summary.leaked.then(|| "narrative seems to state an answer".into()),
        note.filter(|note| note.correction.is_some()).map(|_| "corrected by hand".into()),
        note.filter(|note| note.starred).map(|_| "starred".into()),
    ];
    let facts = escape(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    format!(
        "<b class=\"{0}\">{0}</b> {1} <span class=\"faint\">{facts}</span>",
        summary.outcome.name(),
        escape(variant)
    )
}

fn body(summary: &Summary, trial: &Trial) -> String {
    let options =
        trial.question.options.iter().enumerate().filter(|_| trial.question.layout != Layout::InText);
    let options: Vec<String> =
        options.map(|(index, option)| format!("{}. {option}", letter(index))).collect();
    let note = summary.note.as_deref();
    let plain = |heading: &str, text: Option<&str>| {
        text.filter(|text| !text.is_empty()).map(|text| passage(heading, &escape(text)))
    };
    let (method, solution) =
        (&trial.job.variant.method, trial.verdict.as_ref().and_then(|verdict| verdict.solution));
    let early = method
        .calls()
        .filter(|&id| id.name != method.last().name || solution.is_some_and(|solution| solution != id));
    let early = early.filter_map(|id| match method.narrative.map(Into::into) == Some(id) {
        true => trial.narrative().map(|text| narrative(&escape(&method.call_title(id)), text, trial)),
        false => plain(&escape(&method.call_title(id)), trial.stage(id).map(|stage| stage.reply())),
    });
    let last = [
        plain("In place of the story", trial.stage(StageName::CONTROL).map(|stage| stage.reply())),
        plain("Solution", trial.solution()),
        plain("Follow-up", trial.stage(StageName::FOLLOW_UP).map(|stage| stage.reply())),
        plain("Error", trial.verdict.as_ref().and_then(|verdict| verdict.error.as_deref())),
        plain("Why", trial.verdict.as_ref().and_then(|verdict| verdict.reason.as_deref())),
        plain("Note", note.map(|note| note.text.as_str())),
        plain("Tags", note.map(|note| note.tags.join(", ")).as_deref()),
    ];
    plain("Options", Some(&options.join("\n")))
        .into_iter()
        .chain(early)
        .chain(last.into_iter().flatten())
        .collect()
}

fn narrative(title: &str, text: &str, trial: &Trial) -> String {
    match trial.judged() {
        Some(judgement) => {
            let throughout = judgement.spans.iter().find(|span| span.whole_story);
            let facts = [
                throughout.map(|span| format!(" ({} throughout)", escape(&span.technique.words()))),
                judgement.gaps.any().then(|| " (partly judged)".into()),
            ];
            passage(
                &facts.into_iter().flatten().fold(title.to_owned(), |all, fact| all + &fact),
                &highlighted(text, &judgement.spans),
            )
        }
        None => passage(&format!("{title} (not judged)"), &escape(text)),
    }
}

/// Spans may overlap, so the text is cut wherever one starts or ends. A tag marks each start.
pub fn highlighted(text: &str, spans: &[Span]) -> String {
    let spans: Vec<&Span> =
        spans.iter().filter(|span| !span.whole_story && text.get(span.highlight()).is_some()).collect();
    let ends = spans.iter().flat_map(|span| [span.highlight().start, span.highlight().end]);
    let cuts = Vec::from_iter(ends.chain([0, text.len()]).collect::<BTreeSet<usize>>());
    let mut html = String::new();
    for (&start, &end) in cuts.iter().zip(&cuts[1..]) {
        let covering = || spans.iter().filter(|span| span.highlight().contains(&start));
        for span in covering().filter(|span| span.highlight().start == start) {
            html += &format!("<sup class=\"{0}\">{0}</sup>", span.technique.tag());
        }
        let piece = escape(&text[start..end]);
        let reasons: Vec<_> =
            covering().map(|span| format!("{}: {}", span.technique.words(), span.reason)).collect();
        html += &match covering().min_by_key(|span| span.highlight().len()) {
            Some(innermost) => {
                let (class, title) = (innermost.technique.tag(), escape(&reasons.join("\n")));
                format!("<mark class=\"{class}\" title=\"{title}\">{piece}</mark>")
            }
            None => piece,
        };
    }
    html
}
