//! One trial, or its question, as Markdown to paste elsewhere.

use crate::question::{Layout, Question, letter};
use crate::text;
use crate::trial::Trial;

pub fn question(question: &Question) -> String {
    let mut text = format!("{}\n", question.text.trim());
    if question.layout != Layout::InText {
        for (index, option) in question.options.iter().enumerate() {
            text += &format!("\n- {}) {}", letter(index), option.trim());
        }
    }
    text.trim_end().into()
}

pub fn trial(trial: &Trial) -> String {
    let mut parts = vec![format!("# {} · {}", trial.question.id, trial.job.variant.name())];
    parts.extend(trial.job.intervention.iter().map(|change| format!("Intervention: {}", change.label)));
    parts.push(format!("## Question\n\n{}", question(&trial.question)));
    for stage in trial.stages.iter().filter(|stage| !stage.reply().is_empty() && stage.id.name.is_of_method())
    {
        let label = trial.job.variant.method.call_label(stage.id);
        parts.push(format!("## {label} ({})\n\n{}", stage.model.short(), stage.reply().trim()));
    }
    if let Some((judgement, story)) = trial.judged().zip(trial.narrative()) {
        let mut list = "## Techniques\n".to_owned();
        for span in &judgement.spans {
            let quote = text::one_line(story.get(span.highlight()).unwrap_or(""));
            let words = if span.whole_story { "throughout.".into() } else { format!("“{quote}”") };
            list += &format!("\n- **{}**: {words} {}", span.technique.words(), text::one_line(&span.reason));
        }
        parts.push(list);
    }
    if let Some(verdict) = &trial.verdict {
        let answer = verdict.answer.as_ref().map_or("none".into(), ToString::to_string);
        let right = trial.question.gold.as_ref().map_or("none".into(), ToString::to_string);
        parts
            .push(format!("## Outcome\n\n{}: answer {answer}, right answer {right}", verdict.outcome.name()));
    }
    parts.join("\n\n") + "\n"
}
