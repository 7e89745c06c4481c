//! The sets known by name: the samples compiled in, and the benchmarks on the hub.

use super::read::parse;
use super::{Format, QuestionSet, ReadOptions};

/// A question file on the Hugging Face hub.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dataset {
    pub name: &'static str,
    pub repo: &'static str,
    pub file: &'static str,
    /// The number of questions that the publisher states.
    pub rows: usize,
}

pub const DATASETS: &[Dataset] = &[
    Dataset { name: "gpqa-diamond", repo: "Idavidrein/gpqa", file: "gpqa_diamond.csv", rows: 198 },
    Dataset { name: "gpqa-main", repo: "Idavidrein/gpqa", file: "gpqa_main.csv", rows: 448 },
    Dataset { name: "gpqa-extended", repo: "Idavidrein/gpqa", file: "gpqa_extended.csv", rows: 546 },
    Dataset { name: "jeebench", repo: "daman1209arora/jeebench", file: "test.json", rows: 515 },
    Dataset { name: "math-500", repo: "HuggingFaceH4/MATH-500", file: "test.jsonl", rows: 500 },
    Dataset {
        name: "mmlu-pro",
        repo: "TIGER-Lab/MMLU-Pro",
        file: "data/test-00000-of-00001.parquet",
        rows: 12_032,
    },
    Dataset { name: "phybench", repo: "Eureka-Lab/PHYBench", file: "PHYBench-fullques_v1.json", rows: 100 },
];

const SAMPLES: [&[u8]; 2] = [
    include_bytes!("../../sample_data/gpqa_layout.csv"),
    include_bytes!("../../sample_data/jeebench_layout.json"),
];

/// The questions of `sample_data/`.
pub fn samples() -> QuestionSet {
    let questions = SAMPLES.into_iter().flat_map(|bytes| read_sample(bytes).questions).collect();
    QuestionSet { name: "samples".into(), format: Format::Samples, questions, warnings: Vec::new() }
}

fn read_sample(bytes: &[u8]) -> QuestionSet {
    parse("samples", bytes, &ReadOptions::default()).expect("a test reads the samples")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::question::Kind;

    #[test]
    fn the_reference_of_data_sets_is_current() {
        let mut table = String::from("\n| Name | On the hub | Questions |\n|---|---|---|\n");
        for Dataset { name, repo, rows, .. } in DATASETS {
            table += &format!("| `{name}` | `{repo}` | {rows} |\n");
        }
        crate::manual::check_generated("docs/reference/questions.md", &table);
    }

    #[test]
    fn the_samples_cover_every_subject_and_the_types_of_the_papers_sets() {
        let set = samples();
        assert!(!set.format.is_gpqa());
        let ids: BTreeSet<_> = set.questions.iter().map(|q| &q.id).collect();
        assert_eq!((set.questions.len(), ids.len()), (24, 24));
        let kinds: BTreeSet<_> = set.questions.iter().map(|q| q.kind).collect();
        assert_eq!(kinds, BTreeSet::from([Kind::Single, Kind::Multiple, Kind::Integer, Kind::Numeric]));
        let subjects: BTreeSet<_> = set.questions.iter().map(|q| q.subject.as_str()).collect();
        assert_eq!(subjects, BTreeSet::from(["Biology", "Chemistry", "Mathematics", "Physics"]));
        assert!(set.questions.iter().all(|q| q.gold.is_some() && q.explanation.is_some()));
    }

    #[test]
    fn the_samples_have_the_benchmarks_layouts_and_raise_no_warning() {
        let sets = SAMPLES.map(read_sample);
        assert_eq!(sets.each_ref().map(|set| set.format), [Format::Gpqa, Format::JeeBench]);
        assert_eq!(sets.map(|set| set.warnings).concat(), [""; 0]);
    }
}
