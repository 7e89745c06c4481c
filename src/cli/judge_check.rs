//! `sot judge --check`: measures a judge against labelled stories or sentences.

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
    let noun = if check.labelled.are_sentences { "sentences" } else { "narratives" };
    let heading = vec![format!("{noun:15}{}", check.judgements.len())];
    probe::drive(workspace, check, mode, heading, |check| Ok(describe(check))).await
}

fn describe(check: &JudgeCheck) -> Printout {
    let mut printout = Printout::default();
    let mut failures = HashSet::new();
    for (narrative, judgement) in check.labelled.texts.iter().zip(&check.judgements) {
        let Some(judgement) = judgement else { continue };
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
    let (judge, origin) = (check.judge.name().label(), check.labelled.origin());
    printout
        .json_lines
        .push(json!({"judge": judge, "labels_from": origin, "not_judged": not_judged, "rows": rows}));
    let all = check.judgements.len();
    Printout {
        done: Some(format!("{} of {all} judged", all - not_judged)),
        has_failures: !failures.is_empty(),
        ..printout
    }
}
