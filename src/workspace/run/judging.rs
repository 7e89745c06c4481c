//! Chooses how a judge is asked, finds the stored reply that spares a call to it, and reads stored replies again when
//! their reader changes.

use std::sync::Arc;

use super::Engine;
use crate::method::judge::{self, by_sentence};
use crate::model::{Completion, Finish};
use crate::trial::{Call, Judge, JudgePrompt};
use crate::workspace::store::{Lookup, Store, StoreError, StoredJudgement};

/// Which stored judgements of a model spare a new call to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JudgeReuse {
    /// A judge with the default prompt also keeps what its model replied to any other built-in prompt.
    #[default]
    AnyBuiltInPrompt,
    /// Only a reply to the prompt that the judge would get now is kept, as `sot judge --again` asks.
    SamePrompt,
}

impl Engine {
    /// Returns `wanted` as a judge that goes sentence by sentence, if it is known to be one that does.
    pub fn sentence_judge(&self, wanted: &Judge) -> Result<Option<Judge>, StoreError> {
        let Some(judge) = wanted.by_sentence() else { return Ok(None) };
        let suits = match self.store.look_up(&by_sentence::first_call(&judge))? {
            Lookup::Hit(first) => {
                by_sentence::is_answer(&first.completion) && !self.models.is_paid(&judge.model)
            }
            Lookup::Miss(_) => self.models.is_self_hosted(&judge.model),
        };
        Ok(if suits { Some(judge) } else { None })
    }

    /// The call whose reply settles [`Self::sentence_judge`], for a model that may go sentence by sentence.
    pub async fn first_question(&self, wanted: &Judge) -> Option<Call> {
        let judge = wanted.by_sentence()?;
        let may_suit = self.named.has(&judge.model) && self.models.proves_self_hosted(&judge.model).await;
        if may_suit { Some(by_sentence::first_call(&judge)) } else { None }
    }
}

/// A judge's stored reply on one narrative.
struct StoredReply {
    /// The judge with the prompt and the `max_tokens` that the reply was asked for with.
    judge: Judge,
    /// The token cap of the call, which is the default where the judge has none.
    cap: u32,
    completion: Arc<Completion>,
}

impl StoredReply {
    /// Whether a larger cap could give a longer reply.
    fn ran_out_of_tokens(&self) -> bool {
        self.completion.finish == Finish::CutOff && !self.completion.has_looped()
    }
}

/// Returns the judge to ask about `narrative`. That is `wanted` with the prompt and the token cap of its best
/// stored reply, so that the call is found and not paid for. It is `wanted` itself if no reply is stored, or if the
/// best was cut off and `wanted` has a larger cap than any that was tried.
pub fn judge_to_ask(
    store: &Store,
    wanted: &Judge,
    narrative: &str,
    reuse: JudgeReuse,
) -> Result<Judge, StoreError> {
    let mut judges = vec![wanted.clone()];
    if reuse == JudgeReuse::AnyBuiltInPrompt
        && let Some(other) = wanted.with_quote_list_prompt()
        && store.judgements(narrative)?.iter().any(|stored| stored.judge == other.name())
    {
        judges.push(other);
    }
    let mut caps: Vec<Option<u32>> = store.judge_caps()?.into_iter().rev().map(Some).collect();
    caps.push(None);
    if judges.len() == 1 && caps == [wanted.max_tokens] {
        return Ok(wanted.clone());
    }

    let replies = stored_replies(store, &judges, &caps, narrative)?;
    let best = match &replies[..] {
        // Reading a reply is slow, and one alone needs no ranking.
        [only] => Some(only),
        all => all.iter().min_by_key(|reply| {
            let reading = judge::read(&reply.completion, narrative, &wanted.techniques, &wanted.model);
            (reading.is_err(), reply.judge.prompt != wanted.prompt, reply.ran_out_of_tokens())
        }),
    };
    let Some(best) = best else { return Ok(wanted.clone()) };
    if best.ran_out_of_tokens()
        && let Ok(call) =
            judge::call(&Judge { max_tokens: wanted.max_tokens, ..best.judge.clone() }, narrative)
        && replies.iter().all(|reply| reply.cap < call.max_tokens)
    {
        return Ok(wanted.clone());
    }
    Ok(best.judge.clone())
}

/// Looks up the call of each of `judges` on `narrative` under each of `caps`.
fn stored_replies(
    store: &Store,
    judges: &[Judge],
    caps: &[Option<u32>],
    narrative: &str,
) -> Result<Vec<StoredReply>, StoreError> {
    let mut replies = Vec::new();
    for judge in judges {
        for &max_tokens in caps {
            let judge = Judge { max_tokens, ..judge.clone() };
            let Ok(call) = judge::call(&judge, narrative) else { continue };
            if let Lookup::Hit(stored) = store.look_up(&call)? {
                replies.push(StoredReply { judge, cap: call.max_tokens, completion: stored.completion });
            }
        }
    }
    Ok(replies)
}

/// Reads every judge's stored reply on `narrative` again, and saves the judgements that come out differently.
pub fn read_again(store: &Store, narrative: &str) -> Result<(), StoreError> {
    for old in store.judgements(narrative)? {
        if old.judge.prompt() == JudgePrompt::SentenceQuestions {
            continue;
        }
        let Some(call) = store.judge_call(&old)? else { continue };
        let judgement = judge::read(&call.completion, narrative, &old.techniques, &call.model);
        if judgement != old.judgement {
            store.update_judgement(narrative, &StoredJudgement { judgement, ..old })?;
        }
    }
    Ok(())
}
