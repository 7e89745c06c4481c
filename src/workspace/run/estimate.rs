//! What a run would cost, likely and at most, found by looking its calls up.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::judging::JudgeReuse;
use super::runner::{LookedUp, STAND_IN};
use super::worst_case::most_tokens;
use super::{Engine, lock};
use crate::answer;
use crate::method::{Setup, analyst, judge};
use crate::model::{BRIEF, ModelSpec, Price, Usage};
use crate::trial::{Call, CallKey, Job, StageName, Trial};
use crate::workspace::store::{Lookup, Store, StoreError};

/// Taken for a reply's length until the store has replies of that model.
const ASSUMED_REPLY_TOKENS: f64 = 500.0;

/// A reply can take this many times its own tokens in a later prompt, whose model may split it more finely.
const MOST_REGROWTH: u32 = 2;

/// For the judge's cap, which grows with the bytes of a story.
const MOST_BYTES_PER_TOKEN: u32 = 8;

/// Ends the stand-in for a text that the analyst has yet to write.
pub const UNWRITTEN: &str = "not written yet⟩";

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Estimate {
    pub trials: u64,
    pub calls_stored: u64,
    /// Without follow-ups, which depend on the replies.
    pub calls_to_make: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// `None` where a price is unknown.
    pub dollars: Option<f64>,
    /// Some call to make goes to a service that charges.
    pub paid: bool,
    /// `None` where the calls depend on trials that have yet to be run.
    pub most: Option<Most>,
    /// Why some call to make will be refused: the user has not named its model.
    #[serde(skip)]
    pub refusal: Option<String>,
}

/// With every follow-up, and every reply as long as its cap. A server may also bill attempts that fail.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Most {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// `None` where a price is unknown.
    pub dollars: Option<f64>,
}

/// The caps on the texts that a call's prompt has stand-ins for.
#[derive(Clone, Copy)]
struct Caps {
    stage: u32,
    analyst: u32,
    /// The judge has been given a cap, which does not grow with the story.
    is_judge_capped: bool,
}

#[derive(Default)]
struct Need {
    reply_tokens: f64,
    calls: f64,
    prompt: f64,
    completion: f64,
    /// The most tokens of each call that may be made.
    most: Vec<Usage>,
}

/// The calls that have been looked up so far.
#[derive(Default)]
struct Count {
    estimate: Estimate,
    needs: BTreeMap<ModelSpec, Need>,
    seen: HashSet<CallKey>,
}

fn occurrences(call: &Call, text: &str) -> u32 {
    call.messages.iter().map(|message| message.content.matches(text).count() as u32).sum()
}

/// The most tokens of `call` once the texts that it has stand-ins for are written.
fn most_tokens_when_written(call: &Call, caps: Caps) -> Usage {
    let replies = occurrences(call, STAND_IN).saturating_mul(caps.stage);
    let unwritten = replies.saturating_add(occurrences(call, UNWRITTEN).saturating_mul(caps.analyst));
    let mut most = most_tokens(call);
    most.prompt_tokens = most.prompt_tokens.saturating_add(unwritten.saturating_mul(MOST_REGROWTH));
    if judge::copies_sentences(call) && !caps.is_judge_capped {
        most.completion_tokens = most.completion_tokens.max(replies.saturating_mul(MOST_BYTES_PER_TOKEN));
    }
    most
}

impl Count {
    fn need(&mut self, store: &Store, model: &ModelSpec) -> Result<&mut Need, StoreError> {
        Ok(match self.needs.entry(model.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let reply_tokens = store.typical_reply_tokens(model)?.unwrap_or(ASSUMED_REPLY_TOKENS);
                new.insert(Need { reply_tokens, ..Need::default() })
            }
        })
    }

    fn add(&mut self, engine: &Engine, call: LookedUp, caps: Caps) -> Result<(), StoreError> {
        if !self.seen.insert(call.key) {
            return Ok(());
        }
        let Some(call) = call.missing else {
            self.estimate.calls_stored += 1;
            return Ok(());
        };
        self.estimate.calls_to_make += 1;
        if self.estimate.refusal.is_none() {
            self.estimate.refusal = engine.check_named(&call).err();
        }
        let need = self.need(&engine.store, &call.model)?;
        let cap = f64::from(call.max_tokens);
        let reply = need.reply_tokens.min(cap);
        let unwritten = f64::from(occurrences(&call, STAND_IN));
        let prompt = f64::from(call.estimated_prompt_tokens())
            + unwritten * if call.max_tokens <= BRIEF { need.reply_tokens } else { reply };
        need.prompt += prompt;
        need.completion += if judge::copies_sentences(&call) { prompt.min(cap) } else { reply };
        need.calls += 1.0;
        need.most.push(most_tokens_when_written(&call, caps));
        Ok(())
    }

    /// Adds to the most the follow-up of a trial whose answer has yet to be written.
    fn add_follow_up(&mut self, store: &Store, trial: &Trial, caps: Caps) -> Result<(), StoreError> {
        let Some(wording) = trial.job.variant.prompts.get(&StageName::FOLLOW_UP) else { return Ok(()) };
        if trial.verdict.is_some() || trial.stage(StageName::FOLLOW_UP).is_some() {
            return Ok(());
        }
        // It repeats an earlier stage's messages and reply, and its wording may show the question.
        let mut call = trial.job.call(StageName::FOLLOW_UP.into(), Vec::new());
        let mut longest = 0;
        for stage in trial.stages.iter().filter(|stage| stage.id.name != StageName::JUDGE) {
            call.messages.clone_from(&stage.messages);
            longest = longest.max(most_tokens_when_written(&call, caps).prompt_tokens);
        }
        let question = &trial.question;
        let shown = question.text.len() + question.options.iter().map(String::len).sum::<usize>();
        let request = wording.len() + answer::format_line(question).len() + shown;
        let prompt_tokens =
            longest.saturating_add(caps.stage.saturating_mul(MOST_REGROWTH)).saturating_add(request as u32);
        let most = Usage { prompt_tokens, completion_tokens: call.max_tokens, estimated: true };
        self.need(store, &call.model)?.most.push(most);
        Ok(())
    }
}

impl Engine {
    pub async fn estimate(
        self: &Arc<Self>,
        jobs: impl Iterator<Item = Job>,
        setup: &Setup,
        reuse: JudgeReuse,
    ) -> Result<Estimate, StoreError> {
        let mut count = Count::default();
        for job in jobs {
            count.estimate.trials += 1;
            let variant = job.variant.clone();
            let judge = setup.judge_of_job(&job);
            let caps = Caps {
                stage: variant.models().map(|model| variant.max_tokens_for(model)).max().unwrap_or(0),
                analyst: setup.judge_max_tokens.unwrap_or(analyst::MAX_TOKENS),
                is_judge_capped: judge.iter().chain(&variant.judge).all(|judge| judge.max_tokens.is_some()),
            };
            let runner = self.replay_with_judge(job, judge.as_ref(), reuse)?;
            for call in std::mem::take(&mut *lock(&runner.looked_up)) {
                count.add(self, call, caps)?;
            }
            count.add_follow_up(&self.store, &runner.into_trial(), caps)?;
            tokio::task::consume_budget().await;
        }
        self.price(count).await
    }

    /// Likewise for calls that belong to no trial.
    pub async fn estimate_calls(&self, calls: impl Iterator<Item = Call>) -> Result<Estimate, StoreError> {
        let mut count = Count::default();
        for call in calls {
            let caps = Caps { stage: call.max_tokens, analyst: call.max_tokens, is_judge_capped: true };
            let key = call.key();
            let missing = matches!(self.store.look_up(&call)?, Lookup::Miss(_)).then_some(call);
            count.add(self, LookedUp { key, missing }, caps)?;
        }
        self.price(count).await
    }

    async fn price(&self, count: Count) -> Result<Estimate, StoreError> {
        let mut estimate = Estimate { dollars: Some(0.0), ..count.estimate };
        let mut most = Most { calls: 0, prompt_tokens: 0, completion_tokens: 0, dollars: Some(0.0) };
        for (model, need) in count.needs {
            let price = if self.is_named(&model) { self.models.price(&model).await } else { None };
            let dollars = price.map(|price| {
                (need.prompt * price.input + need.completion * price.output) / 1e6
                    + need.calls * price.request
            });
            estimate.dollars = sum(estimate.dollars, dollars);
            estimate.prompt_tokens += need.prompt as u64;
            estimate.completion_tokens += need.completion as u64;
            estimate.paid |= self.models.is_paid(&model);

            let dollars = price.map(|price| self.most_dollars(&model, price, &need.most)).transpose()?;
            most.dollars = sum(most.dollars, dollars);
            for tokens in &need.most {
                most.calls += 1;
                most.prompt_tokens += u64::from(tokens.prompt_tokens);
                most.completion_tokens += u64::from(tokens.completion_tokens);
            }
        }
        Ok(Estimate { most: Some(most), ..estimate })
    }

    fn most_dollars(&self, model: &ModelSpec, price: Price, calls: &[Usage]) -> Result<f64, StoreError> {
        let overruns = self.earlier_overruns(model, price)?;
        Ok(calls.iter().map(|&tokens| overruns.most_dollars_as_seen(price, tokens)).sum())
    }
}

/// Unknown if either is.
fn sum(first: Option<f64>, second: Option<f64>) -> Option<f64> {
    Some(first? + second?)
}

impl Most {
    fn plus(self, more: Self) -> Self {
        Self {
            calls: self.calls + more.calls,
            prompt_tokens: self.prompt_tokens + more.prompt_tokens,
            completion_tokens: self.completion_tokens + more.completion_tokens,
            dollars: sum(self.dollars, more.dollars),
        }
    }

    fn words(&self) -> String {
        let Self { calls, prompt_tokens, completion_tokens, .. } = self;
        let dollars = match self.dollars {
            None | Some(0.0) => String::new(),
            // Rounded up, so that it stays the most.
            Some(dollars) => format!("${:.2}, ", (dollars * 100.0).ceil() / 100.0),
        };
        let plural = if *calls == 1 { "" } else { "s" };
        format!("{dollars}{calls} call{plural}, {prompt_tokens} tokens in and {completion_tokens} out")
    }
}

impl Estimate {
    /// With the calls of `more`, which are none of its own.
    pub fn plus(self, more: &Self) -> Self {
        Self {
            trials: self.trials,
            calls_stored: self.calls_stored + more.calls_stored,
            calls_to_make: self.calls_to_make + more.calls_to_make,
            prompt_tokens: self.prompt_tokens + more.prompt_tokens,
            completion_tokens: self.completion_tokens + more.completion_tokens,
            dollars: sum(self.dollars, more.dollars),
            paid: self.paid || more.paid,
            most: self.most.zip(more.most).map(|(own, more)| own.plus(more)),
            refusal: self.refusal.or(more.refusal.clone()),
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let price = match self.dollars {
            None => "unknown".into(),
            Some(0.0) => "$0".into(),
            Some(..0.01) => "under $0.01".into(),
            Some(dollars) => format!("about ${dollars:.2}"),
        };
        let most = self.most.map_or("not known until the trials have been run".into(), |most| most.words());
        vec![
            format!("trials         {}", self.trials),
            format!("calls stored   {}", self.calls_stored),
            format!("calls to make  {}", self.calls_to_make),
            format!("tokens         about {} in and {} out", self.prompt_tokens, self.completion_tokens),
            format!("price          {price}"),
            format!("at most        {most}"),
        ]
    }
}
