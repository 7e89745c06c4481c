//! A trace as `sot trace` prints it. The fields of its JSON are a contract.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::output;
use crate::question::{Kind, letter};
use crate::text;
use crate::trial::{Belief, Part, Point, Solved, Span, Trace, Trial};
use crate::workspace::Workspace;
use crate::workspace::probe::trace::{Bar, Finding, percent};

const BAR: usize = 20;

/// `ended` has the reason where there is no trace. `is_whole` shows every sentence.
pub fn print(
    workspace: &Workspace,
    trial: &Trial,
    ended: &Result<Trace, String>,
    jsonl: bool,
    is_whole: bool,
) -> Result<()> {
    let (store, job) = (workspace.store(), &trial.job);
    let note = store.note(trial)?;
    let given = trial.answer(&note);
    let finding = ended.as_ref().map(|trace| Finding { trace, question: &trial.question, given });
    let is_judged_story = ended.as_ref().is_ok_and(|trace| trace.is_on_narrative(trial));
    let spans: Vec<&Span> =
        trial.judged().iter().filter(|_| is_judged_story).flat_map(|judgement| &judgement.spans).collect();
    let (answer, gold) =
        (given.map(ToString::to_string), trial.question.gold.as_ref().map(ToString::to_string));
    if jsonl {
        let mut record = json!({
            "id": trial.question.id,
            "variant": store.variant_name(&job.variant)?,
            "sample": job.sample,
            "rotation": job.rotation,
            "answer": answer,
            "gold": gold,
            "source": null,
            "points": [],
            "turn": null,
            "error": ended.as_ref().err(),
        });
        for (name, value) in finding.iter().flat_map(|finding| fields(trial, finding, &spans)) {
            record[name] = value;
        }
        return output::write(output::json_line(&record));
    }
    let [answer, gold] = [answer, gold].map(|answer| answer.unwrap_or("none".into()));
    let sample = if job.sample + job.rotation > 0 {
        format!(" ({}.{})", job.sample + 1, job.rotation + 1)
    } else {
        String::new()
    };
    let head = format!(
        "{}{sample} · {} · answer {answer}, gold {gold}",
        trial.question.id,
        store.variant_label(&job.variant)?
    );
    let body = match finding {
        Ok(finding) => lines(trial, &finding, &spans, is_whole),
        Err(why) => vec![format!("Not traced: {why}")],
    };
    output::print(&format!("{}\n  {}", text::one_line(&head), body.join("\n  ")))
}

fn sentence(trial: &Trial, finding: &Finding<'_>, point: usize) -> String {
    let found = &finding.trace.points[point];
    match found.part {
        Part::Start => format!("({})", finding.place(point)),
        part => text::one_line(
            part.stage(trial).and_then(|stage| stage.reply().get(found.bytes.clone())).unwrap_or(""),
        ),
    }
}

fn lines(trial: &Trial, finding: &Finding<'_>, spans: &[&Span], is_whole: bool) -> Vec<String> {
    let mut lines: Vec<String> = [finding.words(spans)].into_iter().chain(finding.warning()).collect();
    if !is_whole {
        let named = [finding.turning_point(), finding.tipping_point()].into_iter().flatten();
        lines.extend(named.map(|point| format!("“{}”", text::clip(&sentence(trial, finding, point), 300))));
        return lines;
    }
    let [right, others, wrong] = Bar::SIGNS;
    lines.push(format!("{right} right  {others} others  {wrong} given, if not right"));
    for (index, point) in finding.trace.points.iter().enumerate() {
        if index > 0 && finding.trace.number(index) == 1 {
            lines.push(format!("The {}:", point.part.name()));
        }
        let bar = finding.bar(index);
        let figures = bar
            .iter()
            .flat_map(|bar| [bar.right, bar.wrong])
            .map(|share| format!("{:>5}", share.map(percent).unwrap_or_default()));
        lines.push(format!(
            "{:BAR$}{:10}{}{} {}",
            bar.as_ref().map(|bar| bar.pieces(BAR).concat()).unwrap_or_default(),
            figures.collect::<String>(),
            if point.belief.as_ref().is_some_and(Belief::is_weak) { "?" } else { " " },
            finding.sign(index),
            text::clip(&sentence(trial, finding, index), 100)
        ));
    }
    lines
}

fn fields(trial: &Trial, finding: &Finding<'_>, spans: &[&Span]) -> [(&'static str, Value); 12] {
    let (trace, question) = (finding.trace, &trial.question);
    let point = |(index, belief): (usize, &Belief)| {
        let point = &trace.points[index];
        let letters = (0..question.options.len()).filter(|_| question.kind == Kind::Single);
        let mut shares: Map<String, Value> =
            letters.map(|index| (letter(index).to_string(), 0.0.into())).collect();
        shares.extend(belief.shares.iter().map(|(answer, share)| (answer.to_string(), (*share).into())));
        json!({
            "stage": point.part.stage(trial).map(|stage| trial.job.variant.method.label(stage.id.name)),
            "start": point.bytes.start,
            "end": point.bytes.end,
            "belief": shares,
            "held": belief.held,
        })
    };
    let solves = |(index, point): (usize, &Point)| {
        let line = |key: &str, solved: &Solved| json!({key: index, "answer": solved.answer.as_ref().map(ToString::to_string)});
        [
            point.solved.as_ref().map(|one| line("sentences", one)),
            point.solved_without.as_ref().map(|one| line("without", one)),
        ]
    };
    let place = |point: usize| trace.asked().position(|(index, _)| index == point);
    [
        ("source", json!(trace.source)),
        ("points", trace.asked().map(point).collect()),
        ("turn", finding.turning_point().and_then(place).into()),
        ("solves", trace.points.iter().enumerate().flat_map(solves).flatten().collect()),
        ("tipping_sentence", finding.tipping_point().into()),
        ("top_sentences", finding.suspects().into_iter().filter_map(place).collect()),
        ("believed_before", finding.was_believed_before().into()),
        ("stated_first", finding.was_stated_first().into()),
        ("finding", finding.words(spans).into()),
        ("warning", finding.warning().into()),
        ("calls", trace.calls.len().into()),
        ("tokens", trace.tokens.into()),
    ]
}
