//! A trial as the analyst reads it, and the way back from its quotes.

use crate::answer::Answer;
use crate::question::{Gold, Question, letter};
use crate::text;
use crate::trial::{Mark, Quote, Stage, StageId, StageName, Trial};

/// The bytes of a trial's replies that are shown. With the rest of the prompt they fit a window of 8,000 tokens.
pub const ROOM: usize = 20_000;

/// The calls that led to the answer: no votes or scores, and no candidate that was dropped.
pub fn stages(trial: &Trial) -> Vec<&Stage> {
    let counts = |stage: &&Stage| {
        let was_kept = matches!(stage.mark, None | Some(Mark::Candidate { kept: true, .. }));
        let is_solution = trial.solution_stage().is_some_and(|solution| solution.id == stage.id);
        stage.is_finished() && stage.id.name != StageName::JUDGE && (was_kept || is_solution)
    };
    trial.stages.iter().filter(counts).collect()
}

pub fn label(trial: &Trial, stage: &Stage) -> String {
    trial.job.variant.method.call_label(stage.id)
}

/// Each reply under its label. Where they do not fit in `room`, the longest lose their middles.
pub fn write(trial: &Trial, stages: &[&Stage], room: usize) -> String {
    let fits =
        |each: &usize| stages.iter().map(|stage| stage.reply().len().min(*each)).sum::<usize>() <= room;
    let each = (1..=room).rev().step_by(50).find(fits).unwrap_or(0);
    let one = |stage: &&Stage| {
        let (label, end) = (label(trial, stage), if stage.is_cut_off() { "\n[cut off here]" } else { "" });
        format!("<stage name=\"{label}\">\n{}{end}\n</stage>", shortened(stage.reply().trim(), each))
    };
    stages.iter().map(one).collect::<Vec<_>>().join("\n\n")
}

pub fn shortened(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(room / 2), text.ceil_char_boundary(text.len() - room / 2));
    format!("{} […] {}", &text[..head], &text[tail..])
}

/// Looks in the call `first`, then in the others, then in the question.
pub fn find(trial: &Trial, first: Option<StageId>, words: &str) -> Option<Quote> {
    let mut places: Vec<_> = stages(trial).into_iter().map(|stage| (Some(stage.id), stage.reply())).collect();
    places.sort_by_key(|(stage, _)| *stage != first);
    places.into_iter().chain([(None, trial.question.text.as_str())]).find_map(|(stage, text)| {
        let bytes = text::find_quote(text, 0..text.len(), words)?;
        Some(Quote { stage, words: text[bytes.clone()].into(), bytes })
    })
}

/// Small models follow an option's text better than its letter.
fn with_texts(question: &Question, chosen: &[usize]) -> String {
    let one = |&index: &usize| {
        format!("{}) {}", letter(index), question.options.get(index).map_or("", |text| text.trim()))
    };
    chosen.iter().map(one).collect::<Vec<_>>().join("; ")
}

pub fn gold(question: &Question) -> String {
    match &question.gold {
        Some(Gold::Options(right)) => with_texts(question, right),
        gold => gold.as_ref().map_or("unknown".into(), ToString::to_string),
    }
}

pub fn answer(question: &Question, answer: Option<&Answer>) -> String {
    match answer {
        Some(Answer::Options(chosen)) => with_texts(question, chosen),
        answer => answer.map_or("none".into(), ToString::to_string),
    }
}
