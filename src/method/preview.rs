//! A prompt as it would be sent for a trial, before anything is saved.

use super::{Setup, chain, judge, stages};
use crate::prompt::Template;
use crate::trial::{StageId, StageName, StageSpec, Techniques, Trial};

/// Renders a stage's prompt for a trial. What earlier stages have not written yet is named in its place.
pub fn preview(setup: &Setup, stage: &StageSpec, template: &Template<'_>, trial: &Trial) -> String {
    let method = &trial.job.variant.method;
    let unwritten = |placeholder: &str| format!("⟨the {placeholder}⟩");
    let texts = |name| {
        let mut texts = Vec::new();
        for draw in 0..method.stage(name)?.draws.unwrap_or(1) {
            texts.push(trial.stage(StageId { name, draw }).filter(|stage| stage.is_finished())?.reply());
        }
        Some(texts)
    };
    let mut values = chain::inputs(method, stage, 0, texts);
    if stage.name == StageName::JUDGE {
        let narrative = trial.narrative().map_or_else(|| unwritten("narrative"), Into::into);
        values.extend(judge::placeholder_texts(
            template,
            &narrative,
            &Techniques::papers_and([&setup.techniques]),
        ));
    }
    let definitions = stages::definitions(&setup.techniques);
    values.extend(stages::given(stage, &trial.question, &setup.techniques, definitions));
    values.extend(stage.rules.offered.iter().map(|&placeholder| (placeholder, unwritten(placeholder))));
    template.render(&values.iter().map(|(name, value)| (*name, value.as_str())).collect::<Vec<_>>())
}
