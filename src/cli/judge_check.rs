//! `sot judge --check`: a judge against the labelled narratives.

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::run::{Mode, explain_stop, print_calls};
use super::{output, record};
use crate::analysis;
use crate::workspace::Workspace;
use crate::workspace::probe::{JudgeCheck, Labelled};
use crate::workspace::store::Lookup;

pub async fn run(workspace: &Workspace, mut check: JudgeCheck, mode: &Mode, retry: bool) -> Result<ExitCode> {
    let calls = workspace.judge_calls(&check.judge, check.narratives.iter().map(|one| one.text.as_str()))?;
    if mode.dry_run {
        let estimate = workspace.estimate_calls(calls.iter().cloned()).await?;
        print_calls(&format!("narratives     {}", calls.len()), &estimate, mode.jsonl)?;
        return Ok(ExitCode::SUCCESS);
    }
    workspace.store().add_judge_cap(check.judge.max_tokens)?;
    for (position, call) in calls.iter().enumerate().filter(|_| retry) {
        if let Lookup::Hit(stored) = workspace.store().look_up(call)? {
            check.take(position, Ok(&stored.completion));
            if check.narratives[position].judgement.take().is_some_and(|read| read.is_err()) {
                workspace.store().pass_over(stored.key)?;
            }
        }
    }
    let (bar, mut told) = (ProgressBar::new(calls.len() as u64), HashSet::new());
    bar.tick();
    let report = |position: usize, reply: Result<std::sync::Arc<_>, String>| {
        check.take(position, reply.as_deref().map_err(Clone::clone));
        bar.inc(1);
        let one = &check.narratives[position];
        if let Some(Err(why)) = &one.judgement
            && told.insert(why.clone())
        {
            bar.suspend(|| output::tell(&format!("{}: not judged: {why}", one.title)));
        }
    };
    let stop = tokio::select! {
        _ = crate::signals::ctrl_c() => Err(()),
        stop = workspace.call_all(&calls, report) => Ok(stop?),
    };
    bar.finish_and_clear();

    let (table, spending) = (check.table(), workspace.final_spending().await);
    if mode.jsonl {
        let rows: Vec<_> = table.iter().flat_map(|table| table.records()).collect();
        let last =
            json!({"judge": check.judge.name().label(), "not_judged": check.not_judged(), "rows": rows});
        let mut lines = check.narratives.iter().filter_map(line).chain([last]);
        lines.try_for_each(|line| output::write(output::json_line(&line)))?;
    } else if let Some(table) = &table {
        output::write(analysis::table_text(table))?;
    }
    let judged = calls.len() - check.not_judged();
    output::tell(&format!(
        "{judged} of {} judged; {} new calls, {}.",
        calls.len(),
        spending.calls,
        spending.label()
    ));
    let failed = check.narratives.iter().any(|one| matches!(one.judgement, Some(Err(_))));
    Ok(explain_stop(&stop, spending, failed))
}

fn line(one: &Labelled) -> Option<Value> {
    let judgement = one.judgement.as_ref()?;
    Some(json!({
        "title": one.title,
        "half": one.half,
        "narrative": one.text,
        "labels": record::spans(&one.labels),
        "spans": judgement.as_ref().ok().map(|judgement| record::spans(&judgement.spans)),
        "gaps": judgement.as_ref().ok().map(|judgement| judgement.gaps),
        "not_judged": judgement.as_ref().err(),
    }))
}
