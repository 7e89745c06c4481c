//! Runs a method file. Each stage starts as soon as the stages that it reads have ended.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::{Reply, Result, Stages, control, majority};
use crate::trial::{MethodSpec, StageName, StageSpec};

pub async fn run(trial: &Stages<'_>) -> Result<Reply> {
    let variant = trial.variant();
    let method = &*variant.method;
    let mut waiting: Vec<&StageSpec> = method.stages.iter().collect();
    let reads: HashMap<_, _> =
        waiting.iter().map(|stage| (stage.name, variant.stages_read_by(stage))).collect();
    let mut written: HashMap<StageName, Vec<Reply>> = HashMap::new();
    let mut running = FuturesUnordered::new();
    let mut halt = None;
    loop {
        // After a failure nothing starts, but calls in flight are paid for and so are left to end.
        let is_ready = |stage: &mut &StageSpec| {
            halt.is_none() && reads[&stage.name].iter().all(|read| written.contains_key(read))
        };
        for stage in waiting.extract_if(.., is_ready) {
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

/// Placeholders, each with its text.
type Inputs = Vec<(&'static str, String)>;

/// Makes a stage's calls side by side. After the narrative, returns what the control makes of it.
async fn ask_all(trial: &Stages<'_>, stage: &StageSpec, draws: Vec<Inputs>) -> Result<Vec<Reply>> {
    let ask = async |inputs: &Inputs| {
        let values: Vec<_> = inputs.iter().map(|(name, text)| (*name, text.as_str())).collect();
        trial.ask(stage.name, &values).await
    };
    let replies = join_all(draws.iter().map(ask)).await.into_iter().collect::<Result<Vec<_>>>()?;
    let method = &trial.variant().method;
    if stage.name != method.last().name {
        for reply in &replies {
            trial.require_text(reply)?;
        }
    }
    if Some(stage.name) == method.narrative { control::apply(trial, replies).await } else { Ok(replies) }
}

/// Fills the placeholders of one draw of `stage`. `texts` gives the draws of an earlier stage, if they are written.
pub fn inputs<'a>(
    method: &MethodSpec,
    stage: &StageSpec,
    draw: u32,
    texts: impl Fn(StageName) -> Option<Vec<&'a str>>,
) -> Inputs {
    let mut inputs = Vec::new();
    for input in &stage.inputs {
        let (Some(earlier), Some(texts)) = (method.stage(input.stage), texts(input.stage)) else { continue };
        let is_paired = stage.each.is_some() && lane(method, stage) == lane(method, earlier);
        if let [only] = texts[..] {
            inputs.push((input.placeholder, only.into()));
        } else if !is_paired {
            inputs.push((input.placeholder, numbered(&earlier.title, texts.into_iter())));
        } else if let Some(&text) = texts.get(draw as usize) {
            inputs.push((input.placeholder, text.into()));
        }
    }
    inputs
}

/// The first stage whose draws `stage` follows through `each`. Stages in one lane read each other draw by draw.
fn lane(method: &MethodSpec, stage: &StageSpec) -> StageName {
    match stage.each.and_then(|name| method.stage(name)) {
        Some(earlier) => lane(method, earlier),
        None => stage.name,
    }
}

/// Lists texts under the headings `TITLE 1:`, `TITLE 2:` and so on.
pub fn numbered<'a>(title: &str, texts: impl Iterator<Item = &'a str>) -> String {
    let items: Vec<_> =
        texts.enumerate().map(|(index, text)| format!("{title} {}:\n{text}", index + 1)).collect();
    items.join("\n\n")
}
