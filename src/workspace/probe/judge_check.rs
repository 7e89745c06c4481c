//! How well a judge marks the labelled narratives that ship with the program.

use serde::Deserialize;

use crate::analysis::marks::{self, Compared};
use crate::analysis::{Table, counted};
use crate::method::judge;
use crate::model::Completion;
use crate::text;
use crate::trial::{Gaps, Judge, Judgement, Span, Technique, Techniques};

/// The built-in prompt was tuned on the first alone.
pub const HALVES: [(&str, &str); 2] = [
    ("tuning", include_str!("../../../sample_data/narratives/tuning.toml")),
    ("held-out", include_str!("../../../sample_data/narratives/held-out.toml")),
];

#[derive(Deserialize)]
struct File {
    narrative: Vec<Written>,
}

#[derive(Deserialize)]
struct Written {
    title: String,
    text: String,
    throughout: Vec<Technique>,
    /// Each with its words in the text.
    uses: Vec<(Technique, String)>,
}

pub struct Labelled {
    pub title: String,
    pub half: &'static str,
    pub text: String,
    pub labels: Vec<Span>,
    /// `None` until the judge has replied.
    pub judgement: Option<Result<Judgement, String>>,
}

fn labelled(half: &'static str, written: Written) -> Labelled {
    let Written { title, text, throughout, uses } = written;
    let sentences = text::sentences(&text);
    let at = |(technique, quote): (Technique, String)| {
        Span::at(technique, text.find(&quote).map(|start| start..start + quote.len())?, &sentences)
    };
    let throughout = throughout.into_iter().map(|technique| Span::throughout(technique, &sentences));
    let labels = uses.into_iter().map(at).chain(throughout).collect::<Option<_>>();
    Labelled { labels: labels.expect("shipped quotes are exact"), title, half, text, judgement: None }
}

pub struct JudgeCheck {
    pub judge: Judge,
    pub narratives: Vec<Labelled>,
}

impl JudgeCheck {
    /// On one of [`HALVES`], or on both.
    pub fn new(judge: Judge, half: Option<&str>) -> Self {
        let read = |(half, text): (&'static str, &str)| {
            let file: File = toml::from_str(text).expect("shipped narratives are valid");
            file.narrative.into_iter().map(move |written| labelled(half, written))
        };
        let chosen = HALVES.into_iter().filter(|(name, _)| half.is_none_or(|half| half == *name));
        Self { judge, narratives: chosen.flat_map(read).collect() }
    }

    pub fn take(&mut self, position: usize, reply: Result<&Completion, String>) {
        let (one, judge) = (&mut self.narratives[position], &self.judge);
        one.judgement =
            Some(reply.and_then(|reply| judge::read(reply, &one.text, &judge.techniques, &judge.model)));
    }

    fn judged(&self) -> impl Iterator<Item = (&Labelled, &Judgement)> + Clone {
        self.narratives.iter().filter_map(|one| Some((one, one.judgement.as_ref()?.as_ref().ok()?)))
    }

    pub fn not_judged(&self) -> usize {
        self.narratives.len() - self.judged().count()
    }

    /// `None` while no narrative is judged.
    pub fn table(&self) -> Option<Table> {
        let compared = self.judged().map(|(one, judgement)| Compared {
            judge: &judgement.spans,
            reference: &one.labels,
            starts: &judgement.starts,
            techniques: Techniques::papers(),
            trial: None,
        });
        let compared: Vec<_> = compared.collect();
        let title =
            format!("{} on {}", self.judge.name().label(), counted(compared.len(), "labelled narrative"));
        let mut table = marks::table(&title, ["marked", "labelled"], &compared, true)?;
        marks::explain(&mut table);
        if let left_out @ 1.. = self.not_judged() {
            table.note(&format!("Left out, as not judged: {left_out} of {}.", self.narratives.len()));
        }
        let gaps = self.judged().map(|(_, judgement)| judgement.gaps);
        if gaps.clone().any(Gaps::any) {
            table.note(&format!("What the judge left unsaid counts as unmarked: {}.", Gaps::words(gaps)));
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
            for Labelled { title, text, labels, .. } in &narratives {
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
