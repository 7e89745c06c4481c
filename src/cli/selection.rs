//! Which questions: the flags that read a file and pick from it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::question::{AnswerStyle, ColumnMap, Kind, Question, ReadOptions};
use crate::spelling;
use crate::trial::{Pick, identity};
use crate::workspace::SetSource;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Reading {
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
}

impl Reading {
    pub fn source(&self, place: PathBuf) -> SetSource {
        let options = ReadOptions {
            answer_style: self.answer_style,
            columns: self.column.clone(),
            skip_bad_rows: self.skip_bad_rows,
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
        };
        SetSource { place, options }
    }
}

#[derive(clap::Args)]
pub struct Topics {
    /// Only these subjects
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    subject: Vec<String>,
    /// Only these types: single, multiple, integer, numeric
    #[arg(long = "type", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = |word: &str| spelling::choose("type", word, &Kind::ALL, Kind::name))]
    kind: Vec<Kind>,
}

fn same(wanted: &str, subject: &str) -> bool {
    wanted.trim().to_lowercase() == subject.to_lowercase()
}

impl Topics {
    /// Refuses a subject that no question has.
    pub fn check(&self, all: &[Arc<Question>]) -> Result<()> {
        if let Some(subject) =
            self.subject.iter().find(|wanted| !all.iter().any(|q| same(wanted, &q.subject)))
        {
            let subjects: std::collections::BTreeSet<&str> = all.iter().map(|q| q.subject.as_str()).collect();
            ensure!(
                subjects.iter().any(|name| !name.is_empty()),
                "these questions have no subjects; leave out --subject"
            );
            bail!(spelling::unknown("subject", subject, subjects));
        }
        Ok(())
    }

    pub fn has(&self, question: &Question) -> bool {
        (self.subject.is_empty() || self.subject.iter().any(|subject| same(subject, &question.subject)))
            && (self.kind.is_empty() || self.kind.contains(&question.kind))
    }

    /// Such as `subject:Biology`, one for each flag that is given.
    pub fn terms(&self) -> Vec<String> {
        let kinds: Vec<&str> = self.kind.iter().map(|kind| kind.name()).collect();
        let lists = [("subject", self.subject.join(",")), ("type", kinds.join(","))];
        lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(name, list)| format!("{name}:{list}"))
            .collect()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selecting questions")]
pub struct Selection {
    #[command(flatten)]
    topics: Topics,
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

impl Selection {
    pub fn pick(&self) -> Pick {
        if self.id.is_empty() { Pick::Blind } else { Pick::Hand }
    }

    /// The chosen questions, in the order of the file.
    pub fn apply(&self, all: &[Arc<Question>], seed: u64) -> Result<Vec<Arc<Question>>> {
        self.topics.check(all)?;
        if let Some(id) = self.id.iter().find(|wanted| !all.iter().any(|question| question.id == **wanted)) {
            bail!("no question has the id \"{id}\"; `sot questions FILE` lists them");
        }
        let wanted = |question: &&Arc<Question>| {
            self.topics.has(question) && (self.id.is_empty() || self.id.contains(&question.id))
        };
        let mut chosen: Vec<_> = all.iter().filter(wanted).cloned().enumerate().collect();
        if let Some(count) = self.random {
            chosen.sort_by_cached_key(|(_, question)| identity::random_rank(question, seed));
            chosen.truncate(count as usize);
            chosen.sort_by_key(|(position, _)| *position);
        }
        chosen.truncate(self.limit.map_or(usize::MAX, |limit| limit as usize));
        ensure!(!chosen.is_empty(), "no question matches; loosen --subject, --type or --id");
        Ok(chosen.into_iter().map(|(_, question)| question).collect())
    }
}
