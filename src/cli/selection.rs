//! The flags that say how to read a file of questions, and which of the questions to take.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::answer::Tolerance;
use crate::question::{AnswerStyle, ColumnMap, Kind, Question, ReadOptions};
use crate::spelling;
use crate::trial::{Pick, identity};
use crate::workspace::SetSource;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadingFlags {
    /// What the answer column holds: letter, text, from-0 or from-1
    #[arg(long, value_name = "STYLE")]
    answer_style: Option<AnswerStyle>,
    /// Read FIELD from the column HEADER; may be repeated
    #[arg(long, value_name = "FIELD=HEADER")]
    column: Vec<ColumnMap>,
    /// Warn of a row that cannot be read and go on without it
    #[arg(long)]
    skip_bad_rows: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The file's encoding, where it cannot be told, such as shift_jis
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// How close a number must be, such as 2% or 0.01 [default: the set's rule, or as close as its digits]
    #[arg(long, value_name = "AMOUNT")]
    tolerance: Option<Tolerance>,
}

impl ReadingFlags {
    pub fn source(&self, place: PathBuf) -> SetSource {
        let options = ReadOptions {
            answer_style: self.answer_style,
            columns: self.column.clone(),
            skip_bad_rows: self.skip_bad_rows,
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            tolerance: self.tolerance,
        };
        SetSource { place, options }
    }
}

#[derive(clap::Args)]
pub struct TopicFlags {
    /// Only these subjects
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    subject: Vec<String>,
    /// Only these types: single, multiple, integer, numeric, expression, text
    #[arg(long = "type", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = |word: &str| spelling::choose("type", word, &Kind::ALL, Kind::name))]
    kind: Vec<Kind>,
}

fn has_subject(question: &Question, subject: &str) -> bool {
    question.subject.to_lowercase() == subject.trim().to_lowercase()
}

impl TopicFlags {
    /// Refuses a subject that no question has.
    pub fn check(&self, all: &[Arc<Question>]) -> Result<()> {
        for subject in &self.subject {
            if all.iter().any(|question| has_subject(question, subject)) {
                continue;
            }
            let known: BTreeSet<&str> = all.iter().map(|question| question.subject.as_str()).collect();
            if known.iter().all(|name| name.is_empty()) {
                bail!("these questions have no subjects; leave out --subject");
            }
            bail!(spelling::unknown("subject", subject, known));
        }
        Ok(())
    }

    /// Whether the flags keep `question`.
    pub fn has(&self, question: &Question) -> bool {
        (self.subject.is_empty() || self.subject.iter().any(|subject| has_subject(question, subject)))
            && (self.kind.is_empty() || self.kind.contains(&question.kind))
    }

    /// Words each flag that is given as a filter's term, such as `subject:Biology`.
    pub fn terms(&self) -> Vec<String> {
        let mut terms = Vec::new();
        let subjects = self.subject.join(",");
        if !subjects.is_empty() {
            terms.push(format!("subject:{subjects}"));
        }
        if !self.kind.is_empty() {
            let kinds: Vec<&str> = self.kind.iter().map(|kind| kind.name()).collect();
            terms.push(format!("type:{}", kinds.join(",")));
        }
        terms
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selecting questions")]
pub struct SelectionFlags {
    #[command(flatten)]
    topics: TopicFlags,
    /// Only these ids
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    id: Vec<String>,
    /// A random sample of N, drawn by --seed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    random: Option<u32>,
    /// Only the first N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Hold this share of the set out of tuning, and report it apart; remembered for the set
    #[arg(long, value_name = "SHARE", value_parser = |text: &str| super::choices::number_in(text, 0.0, 0.9))]
    pub held_out: Option<f64>,
}

impl SelectionFlags {
    pub fn pick(&self) -> Pick {
        if self.id.is_empty() { Pick::Blind } else { Pick::Hand }
    }

    /// Refuses a subject or an id that no question has.
    pub fn check(&self, all: &[Arc<Question>]) -> Result<()> {
        self.topics.check(all)?;
        check_ids(&self.id, all)
    }

    /// Returns the chosen questions, in the order of the file.
    pub fn apply(&self, all: &[Arc<Question>], seed: u64) -> Vec<Arc<Question>> {
        self.positions(all, seed).into_iter().map(|position| all[position].clone()).collect()
    }

    /// Returns the positions of the chosen questions, in rising order.
    pub fn positions(&self, all: &[Arc<Question>], seed: u64) -> Vec<usize> {
        let mut chosen = Vec::from_iter(0..all.len());
        chosen
            .retain(|&at| self.topics.has(&all[at]) && (self.id.is_empty() || self.id.contains(&all[at].id)));
        if let Some(count) = self.random {
            chosen.sort_by_cached_key(|&at| identity::random_rank(&all[at], seed));
            chosen.truncate(count as usize);
            chosen.sort_unstable();
        }
        if let Some(limit) = self.limit {
            chosen.truncate(limit as usize);
        }
        chosen
    }
}

pub fn check_ids(ids: &[String], all: &[Arc<Question>]) -> Result<()> {
    for id in ids {
        let is_known = all.iter().any(|question| question.id == *id);
        ensure!(is_known, "no question has the id \"{id}\"; `sot questions FILE` lists them");
    }
    Ok(())
}
