//! Runs a method file: each stage as soon as those that it reads have ended.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::{Reply, Result, Stages, control, majority};
use crate::trial::{MethodSpec, StageName, StageSpec};

pub async fn run(trial: &Stages<'_>) -> Result<Reply> {
    let (variant, method) = (trial.variant(), &*trial.variant().method);
    let mut waiting: Vec<_> =
        method.stages.iter().map(|stage| (stage, variant.stages_read_by(stage))).collect();
    let mut written: HashMap<StageName, Vec<Reply>> = HashMap::new();
    let mut running = FuturesUnordered::new();
    let mut halt = None;
    loop {
        // After a failure nothing starts, but calls in flight are paid for and so are left to end.
        let is_ready = |(_, reads): &mut (_, Vec<_>)| {
            halt.is_none() && reads.iter().all(|read| written.contains_key(read))
        };
        for (stage, _) in waiting.extract_if(.., is_ready) {
            let texts = |name| written.get(&name).map(|replies| replies.iter().map(Reply::text).collect());
            let draws =
                (0..stage.draws.unwrap_or(1)).map(|draw| inputs(method, stage, draw, texts)).collect();
            running.push(async move { (stage.name, ask_all(trial, stage, draws).await) });
        }
        match running.next().await {
            Some((name, Ok(replies))) => _ = written.insert(name, replies),
            Some((_, Err(error))) => halt = halt.or(Some(error)),
            None => break,
        }
    }
    if let Some(halt) = halt {
        return Err(halt);
    }
    let mut replies = written.remove(&method.last().name).unwrap_or_default();
    Ok(if replies.len() == 1 { replies.remove(0) } else { majority::of(trial, replies) })
}

type Inputs = Vec<(&'static str, String)>;

async fn ask_all(trial: &Stages<'_>, stage: &StageSpec, draws: Vec<Inputs>) -> Result<Vec<Reply>> {
    let ask = async |inputs: &Inputs| {
        let values: Vec<_> = inputs.iter().map(|(name, text)| (*name, text.as_str())).collect();
        trial.ask(stage.name, &values).await
    };
    let replies = join_all(draws.iter().map(ask)).await.into_iter().collect::<Result<Vec<_>>>()?;
    if stage.name != trial.variant().method.last().name {
        replies.iter().try_for_each(|reply| trial.require_text(reply))?;
    }
    match Some(stage.name) == trial.variant().method.narrative {
        true => control::apply(trial, replies).await,
        false => Ok(replies),
    }
}

/// What one draw of `stage` gets for each earlier stage of which `texts` has the draws.
pub fn inputs<'a>(
    method: &MethodSpec,
    stage: &StageSpec,
    draw: u32,
    texts: impl Fn(StageName) -> Option<Vec<&'a str>>,
) -> Inputs {
    let value = |name: StageName| {
        let (earlier, texts) = (method.stage(name)?, texts(name)?);
        let is_paired = stage.each.is_some() && lane(method, stage) == lane(method, earlier);
        Some(match texts[..] {
            [only] => only.into(),
            _ if is_paired => (*texts.get(draw as usize)?).into(),
            _ => numbered(&earlier.title, texts.into_iter()),
        })
    };
    stage.inputs.iter().filter_map(|input| Some((input.placeholder, value(input.stage)?))).collect()
}

/// The stage whose draws this one follows through `each`. Stages in one lane read each other draw by draw.
fn lane(method: &MethodSpec, stage: &StageSpec) -> StageName {
    stage.each.and_then(|name| method.stage(name)).map_or(stage.name, |earlier| lane(method, earlier))
}

pub fn numbered<'a>(title: &str, texts: impl Iterator<Item = &'a str>) -> String {
    (1..)
        .zip(texts)
        .map(|(number, text)| format!("{title} {number}:\n{text}"))
        .collect::<Vec<_>>()
        .join("\n\n")
}
