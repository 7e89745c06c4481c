//! A judge's counts of techniques, and the notes that go under every table of such counts.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Table;
use crate::analysis::table::{counted, listed};
use crate::analysis::variant_trials::VariantTrials;
use crate::trial::{Gaps, JudgeName, Summary, Technique, Techniques};

/// Groups trials by narrative. The rotations of a sample share theirs, since the narrator sees no options.
pub fn narratives<'a>(trials: &VariantTrials<'a>) -> impl Iterator<Item = VariantTrials<'a>> {
    trials.chunk_by(|trial| (trial.question, trial.sample))
}

/// How often a trial's narrative uses `technique`, or `None` if no judge has looked for the technique.
pub fn uses(trial: &Summary, technique: &Technique) -> Option<f64> {
    trial.counts()?.of(technique).map(f64::from)
}

/// The indices of the trials whose narrative uses `technique`.
pub fn trials_using(trials: &VariantTrials, technique: &Technique) -> Vec<usize> {
    trials.indices_of(|trial| uses(trial, technique) > Some(0.0))
}

/// The techniques that a judge looks for in any of the variants.
pub fn looked_for<'a>(by_variant: impl IntoIterator<Item = &'a VariantTrials<'a>>) -> Techniques {
    Techniques::papers_and(by_variant.into_iter().flat_map(|trials| &trials.variant().techniques))
}

/// Says what each technique's tag stands for.
pub fn legend(techniques: &Techniques) -> String {
    let each: Vec<String> = techniques.iter().map(|one| format!("{} {}", one.tag(), one.words())).collect();
    each.join(", ") + "."
}

/// Names the judges, since two judges' counts cannot be set side by side.
pub fn note_judges(table: &mut Table, by_variant: &[VariantTrials]) {
    let mut variants_by_judge: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut judged_itself = false;
    for trials in by_variant {
        let Some(judge) = &trials.named().judge else { continue };
        variants_by_judge.entry(judge).or_default().push(&trials.name);
        judged_itself |= trials.named().is_narrated_by(&JudgeName(judge.clone()));
    }
    let has_several = variants_by_judge.len() > 1;
    for (judge, variants) in &variants_by_judge {
        let whose = if has_several { format!(": {}", listed(variants)) } else { String::new() };
        table.note(&format!("Judged by {judge}{whose}."));
    }
    if has_several {
        table.note("Counts by different judges are not comparable.");
    }
    if judged_itself {
        table.note("A narrator judged its own narratives.");
    }
}

/// Says where the counts fall short or are of two kinds.
pub fn note_judgements(table: &mut Table, by_variant: &[VariantTrials]) {
    let mut shown = BTreeMap::new();
    for trial in by_variant.iter().flat_map(VariantTrials::iter) {
        if let Some(judged) = &trial.judged {
            shown.insert((trial.narrative, &judged.judge), judged);
        }
    }
    let gaps = shown.values().map(|judged| judged.gaps);
    let partly = gaps.clone().filter(|gaps| gaps.any()).count();
    if partly > 0 {
        let (partly, why) = (counted(partly, "narrative"), Gaps::words(gaps));
        table.note(&format!("Partly judged, so that the counts may be too low: {partly} ({why})."));
    }
    let prompts: BTreeSet<_> =
        shown.values().map(|judged| (judged.judge.family(), judged.judge.prompt())).collect();
    let families: BTreeSet<_> = prompts.iter().map(|(family, _)| family).collect();
    if prompts.len() > families.len() {
        table.note(
            "Two wordings of the judge's prompt are mixed here, and they count differently. `sot judge --again` \
             asks about every story in one way.",
        );
    }
    let judges: BTreeSet<_> = by_variant.iter().flat_map(|trials| &trials.named().judge).collect();
    if judges.len() > 1 {
        table.note("`--judge` shows one judge's counts throughout.");
    }
}
