//! Keeps the judgements that are paid for, when the judge's wording, its cap or their reader changes.

use crate::method::judge;
use crate::model::Finish;
use crate::store::{Lookup, Store, StoreError, StoredJudgement};
use crate::trial::{Judge, Judgement};

/// `wanted`, or the same in the wording and with the cap of a stored judgement that stands for it.
pub fn standing_judge(store: &Store, wanted: &Judge, narrative: &str) -> Result<Judge, StoreError> {
    let stored = store.judgements(narrative)?;
    let as_then = |judge: Judge| {
        let name = judge.name();
        let judgement = stored.iter().find(|one| one.judge == name)?.judgement.as_ref();
        Some(Judge { max_tokens: judgement.ok().and_then(|judgement| judgement.max_tokens), ..judge })
    };
    let Some(then) = wanted.accepted().find_map(as_then) else { return Ok(wanted.clone()) };
    let Ok(call) = judge::call(&then, narrative) else { return Ok(wanted.clone()) };
    // It is missed if it has been passed over, or if the server's `body` has changed.
    let Lookup::Hit(made) = store.call(call.key())? else { return Ok(wanted.clone()) };
    let with_cap = Judge { max_tokens: wanted.max_tokens, ..then.clone() };
    let needs_more_room = made.completion.finish == Finish::CutOff
        && !made.completion.has_looped()
        && judge::call(&with_cap, narrative).is_ok_and(|now| now.max_tokens > call.max_tokens);
    Ok(if needs_more_room { wanted.clone() } else { then })
}

/// Reads every judge's stored reply on a narrative as this release would.
pub fn read_again(store: &Store, narrative: &str) -> Result<(), StoreError> {
    for old in store.judgements(narrative)? {
        let Some(call) = store.judge_call(&old)? else { continue };
        let max_tokens = old.judgement.as_ref().ok().and_then(|judgement| judgement.max_tokens);
        let judgement = judge::read(&call.completion, narrative, &old.techniques, &call.model)
            .map(|judgement| Judgement { max_tokens, ..judgement });
        if judgement != old.judgement {
            store.update_judgement(narrative, &StoredJudgement { judgement, ..old })?;
        }
    }
    Ok(())
}
