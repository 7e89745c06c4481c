//! `sot note`: reads and writes the user's stars, tags and notes on stored trials.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::output;
use super::scope_flags::ScopeFlags;
use super::selection::check_ids;
use crate::analysis::{ScopedResults, counted};
use crate::config::Home;
use crate::trial::{Note, Results, Summary};
use crate::workspace::Access;

const EXAMPLES: &str = "\
Examples:
  sot note
  sot note --id q7 --variant story-of-thought --tag bad-analogy --text \"The coin stands for the wrong thing\"
  sot note --variant story-of-thought --filter why:model --tag check-the-gold

Without a change, it lists the trials that have a star, a tag or a note. The filter tag:NAME finds them again.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only the questions with these ids
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    id: Vec<String>,
    /// Only this sample of each, counted from 0
    #[arg(long, value_name = "N")]
    sample: Option<u32>,
    /// Print a line of JSON for each trial
    #[arg(long)]
    jsonl: bool,
    #[command(flatten)]
    scope_flags: ScopeFlags,
    #[command(flatten)]
    change: Change,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Changes")]
struct Change {
    /// Add these tags
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    tag: Vec<String>,
    /// Take these tags away
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    untag: Vec<String>,
    /// Add this to the note
    #[arg(long, value_name = "TEXT")]
    text: Option<String>,
    /// Delete the note's text, before any --text is added
    #[arg(long)]
    clear_text: bool,
    /// Star the trials
    #[arg(long, conflicts_with = "unstar")]
    star: bool,
    /// Take their stars away
    #[arg(long)]
    unstar: bool,
}

impl Change {
    fn is_given(&self) -> bool {
        !self.tag.is_empty()
            || !self.untag.is_empty()
            || self.text.is_some()
            || self.clear_text
            || self.star
            || self.unstar
    }

    fn apply(&self, note: &mut Note) {
        let removed = Note::tags_in(&self.untag.join(" "));
        note.tags.retain(|tag| !removed.contains(tag));
        if self.clear_text {
            note.text.clear();
        }
        let tags = Note::tags_in(&self.tag.join(" "));
        let text = crate::text::one_line(self.text.as_deref().unwrap_or("").trim());
        *note = std::mem::take(note).merged(&Note { starred: self.star, tags, text, ..Note::default() });
        note.starred &= !self.unstar;
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let is_change = args.change.is_given();
    let workspace = super::open(home, if is_change { Access::Edit } else { Access::List })?;
    let study = args.scope_flags.study(&workspace)?;
    check_ids(&args.id, &Vec::from_iter(study.iter().flat_map(|set| set.results.questions.clone())))?;
    let mut trials: Vec<(&Results, &Summary)> = Vec::new();
    for ScopedResults { results, scope } in &study {
        let is_chosen = |trial: &&Summary| {
            (args.id.is_empty() || args.id.contains(&results.questions[trial.question].id))
                && args.sample.is_none_or(|sample| trial.sample == sample)
        };
        trials.extend(scope.trials(results).filter(is_chosen).map(|trial| (&**results, trial)));
    }
    if is_change {
        let is_narrowed = !args.id.is_empty() || study.iter().any(|set| set.scope.slice.is_some());
        ensure!(is_narrowed, "say which questions to change, with --id or --filter");
        ensure!(!trials.is_empty(), "no stored trial fits; loosen --id, --sample, --variant or --filter");
    }

    let mut rows =
        vec![["set", "id", "variant", "sample", "star", "tags", "note"].map(String::from).to_vec()];
    for &(results, summary) in &trials {
        let mut note = summary.note.as_deref().cloned().unwrap_or_default();
        if is_change && let Some(trial) = workspace.stored_trial(results, summary)? {
            note = workspace.note(&trial)?;
            args.change.apply(&mut note);
            workspace.save_note(&trial, &note)?;
        } else if !note.starred && note.tags.is_empty() && note.text.is_empty() {
            continue;
        }
        let (id, named) = (&results.questions[summary.question].id, &results.variants[summary.variant]);
        if args.jsonl {
            output::print_json(&json!({
                "set": results.set,
                "id": id,
                "variant": named.name,
                "sample": summary.sample,
                "rotation": summary.rotation,
                "starred": note.starred,
                "tags": note.tags,
                "note": note.text,
            }))?;
        }
        let star = if note.starred { "★" } else { "" };
        let names = [&results.set, id, &named.label].map(String::clone);
        rows.push(
            [&names[..], &[summary.sample.to_string(), star.into(), note.tags.join(" "), note.text]].concat(),
        );
    }
    if rows.len() == 1 {
        output::eprint(
            "No trial here has a star, a tag or a note. `sot note --id ID --tag NAME` adds a tag.",
        );
    } else if !args.jsonl {
        output::print(&output::columns(&rows))?;
    }
    if is_change {
        output::eprint(&format!("Saved on {}.", counted(trials.len(), "trial")));
    }
    Ok(ExitCode::SUCCESS)
}
