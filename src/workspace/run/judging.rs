//! Keeps the judgements that are paid for, when the judge's wording, its cap or their reader changes.

use std::sync::Arc;

use crate::method::judge;
use crate::model::{Completion, Finish};
use crate::trial::Judge;
use crate::workspace::store::{Lookup, Store, StoreError, StoredJudgement};

/// A stored reply, and the judge as it was asked for that.
struct Asked {
    judge: Judge,
    cap: u32,
    reply: Arc<Completion>,
}

/// `wanted`, or the same in the wording and with the cap of a stored reply that stands for it.
pub fn standing_judge(store: &Store, wanted: &Judge, narrative: &str) -> Result<Judge, StoreError> {
    let caps: Vec<Option<u32>> = store.judge_caps()?.into_iter().rev().map(Some).chain([None]).collect();
    let names: Vec<_> = store.judgements(narrative)?.into_iter().map(|one| one.judge).collect();
    let wordings = wanted.accepted().filter(|judge| judge == wanted || names.contains(&judge.name()));
    let wordings: Vec<Judge> = wordings.collect();
    if wordings.len() == 1 && caps == [wanted.max_tokens] {
        return Ok(wanted.clone());
    }
    let mut stored = Vec::new();
    for judge in wordings {
        for &max_tokens in &caps {
            let judge = Judge { max_tokens, ..judge.clone() };
            let Ok(call) = judge::call(&judge, narrative) else { continue };
            if let Lookup::Hit(made) = store.look_up(&call)? {
                stored.push(Asked { judge, cap: call.max_tokens, reply: made.completion });
            }
        }
    }
    let is_readable =
        |one: &Asked| judge::read(&one.reply, narrative, &wanted.techniques, &wanted.model).is_ok();
    let ran_out = |one: &Asked| one.reply.finish == Finish::CutOff && !one.reply.has_looped();
    let best = match &stored[..] {
        [only] => Some(only),
        all => {
            all.iter().min_by_key(|one| (!is_readable(one), one.judge.prompt != wanted.prompt, ran_out(one)))
        }
    };
    let has_more_room = |than: &Asked| {
        let call = judge::call(&Judge { max_tokens: wanted.max_tokens, ..than.judge.clone() }, narrative);
        call.is_ok_and(|call| stored.iter().all(|one| call.max_tokens > one.cap))
    };
    Ok(best.filter(|best| !(ran_out(best) && has_more_room(best))).map_or(wanted, |best| &best.judge).clone())
}

/// Reads every judge's stored reply on a narrative as this release would.
pub fn read_again(store: &Store, narrative: &str) -> Result<(), StoreError> {
    for old in store.judgements(narrative)? {
        let Some(call) = store.judge_call(&old)? else { continue };
        let judgement = judge::read(&call.completion, narrative, &old.techniques, &call.model);
        if judgement != old.judgement {
            store.update_judgement(narrative, &StoredJudgement { judgement, ..old })?;
        }
    }
    Ok(())
}
