//! `sot judge --check`: measures a judge against the labelled narratives.

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::probe::{self, Printout};
use super::run_flags::Mode;
use super::{json_fields, output};
use crate::analysis;
use crate::workspace::Workspace;
use crate::workspace::probe::judge_check::JudgeCheck;

pub async fn run(workspace: &Workspace, check: JudgeCheck, mode: &Mode) -> Result<ExitCode> {
    let heading = vec![format!("narratives     {}", check.narratives.len())];
    probe::drive(workspace, check, mode, heading, |check| Ok(describe(check))).await
}

fn describe(check: &JudgeCheck) -> Printout {
    let mut printout = Printout::default();
    let mut failures = HashSet::new();
    for narrative in &check.narratives {
        let Some(judgement) = &narrative.judgement else { continue };
        printout.json_lines.push(json!({
            "title": narrative.title,
            "half": narrative.half,
            "narrative": narrative.text,
            "labels": json_fields::spans(&narrative.labels),
            "spans": judgement.as_ref().ok().map(|judgement| json_fields::spans(&judgement.spans)),
            "gaps": judgement.as_ref().ok().map(|judgement| judgement.gaps),
            "not_judged": judgement.as_ref().err(),
        }));
        if let Err(why) = judgement
            && failures.insert(why)
        {
            output::eprint(&format!("{}: not judged: {why}", narrative.title));
        }
    }
    let mut rows = Vec::new();
    if let Some(table) = check.table() {
        printout.text = analysis::table_text(&table);
        rows.extend(table.records());
    }
    let not_judged = check.not_judged();
    printout
        .json_lines
        .push(json!({"judge": check.judge.name().label(), "not_judged": not_judged, "rows": rows}));
    let all = check.narratives.len();
    Printout {
        done: Some(format!("{} of {all} judged", all - not_judged)),
        has_failures: !failures.is_empty(),
        ..printout
    }
}
