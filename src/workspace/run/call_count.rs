//! Counts the calls of a run or a probe by looking them up, and prices those that are not stored.
//!
//! A prompt that needs a reply that is not written yet has a short *stand-in* text in its place. The count adds the
//! tokens that the real reply will have.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::estimate::{Estimate, MostCost, add_dollars};
use super::judging::JudgeReuse;
use super::reply_length::ReplyLengths;
use super::runner::{LookedUp, STAND_IN};
use super::waiting::{Download, RunTime};
use super::worst_case::most_tokens;
use super::{Engine, Unnamed};
use crate::answer::{self, Answer};
use crate::method::judge::{self, by_sentence};
use crate::method::{analyst, grader};
use crate::model::{BRIEF, ModelSpec, Usage};
use crate::trial::{Call, CallKey, Job, Judge, StageName, Trial, Variant};
use crate::workspace::store::{Lookup, StoreError};

/// A reply can take this many times its own tokens in a later prompt, whose model may split it more finely.
const MOST_REGROWTH: u32 = 2;

/// Bounds the bytes of a story that is not written yet, with which the judge's cap grows.
const MOST_BYTES_PER_TOKEN: u32 = 8;

/// Two questions about each sentence of a story of the usual length.
const TYPICAL_SENTENCE_QUESTIONS: usize = 44;

/// Ends the stand-in for a text that the analyst has yet to write.
pub const UNWRITTEN: &str = "not written yet⟩";

/// The token caps on the texts that a prompt has stand-ins for.
#[derive(Clone, Copy)]
struct Caps {
    stage: u32,
    analyst: u32,
    /// Whether the user has given the judge a cap, in place of the one that grows with the story.
    is_judge_capped: bool,
}

/// The calls to make to one model.
#[derive(Default)]
struct ModelCalls {
    calls: f64,
    /// The tokens if replies are short, as long as is likely, and long.
    tokens: [Tokens; 3],
    /// The most tokens of each call that may be made.
    most: Vec<Usage>,
}

#[derive(Clone, Copy, Default)]
struct Tokens {
    prompt: f64,
    completion: f64,
}

pub struct CallCount<'a> {
    engine: &'a Arc<Engine>,
    /// The cap on a text that the analyst has yet to write into the prompt of a job.
    pub analyst_cap: u32,
    /// Has the counts of trials and calls. [`Self::price`] adds the rest.
    estimate: Estimate,
    by_model: BTreeMap<ModelSpec, ModelCalls>,
    lengths: ReplyLengths,
    /// The calls that are counted already, since trials share calls.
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

impl Caps {
    /// The caps for a call that belongs to no trial: whatever it waits for is as long as its own reply.
    fn of_call(call: &Call) -> Self {
        Self { stage: call.max_tokens, analyst: call.max_tokens, is_judge_capped: true }
    }
}

impl<'a> CallCount<'a> {
    pub fn new(engine: &'a Arc<Engine>) -> Self {
        Self {
            engine,
            analyst_cap: analyst::MAX_TOKENS,
            estimate: Estimate::default(),
            by_model: BTreeMap::new(),
            lengths: ReplyLengths::default(),
            seen: HashSet::new(),
        }
    }

    /// Counts a trial and its calls, with those of `judge` if one is given.
    pub fn add_job(&mut self, job: Job, judge: Option<&Judge>, reuse: JudgeReuse) -> Result<(), StoreError> {
        let caps = self.caps_of(&job, judge);
        let replay = self.engine.replay(job, judge, reuse)?;
        self.estimate.trials += 1;
        for call in replay.calls {
            self.add_once(call, caps, Some(&replay.trial.job.variant))?;
        }
        if let Some(judge) = judge.or(replay.trial.job.variant.judge.as_ref())
            && replay.trial.judge_call().is_some_and(|call| !call.is_finished())
            && let Some(judge) = self.engine.sentence_judge(judge)?
        {
            self.add_sentence_questions(&judge, replay.trial.narrative())?;
        }
        self.add_possible_follow_up(&replay.trial, caps)?;
        self.add_possible_grading(&replay.trial)
    }

    /// Counts the questions that `judge` is sure to get about the sentences of a story, which may not be written yet.
    pub fn add_sentence_questions(&mut self, judge: &Judge, story: Option<&str>) -> Result<(), StoreError> {
        for call in by_sentence::sure_calls(judge, story.unwrap_or_default()) {
            self.add_call(call)?;
        }
        let unwritten = if story.is_none() { TYPICAL_SENTENCE_QUESTIONS } else { 0 };
        self.add_calls_like(&by_sentence::first_call(judge), unwritten)
    }

    /// Counts `count` fresh solves like `job`, which rolls some stages again. The stages that it keeps are not counted.
    pub fn add_solves_like(&mut self, job: Job, count: u32) -> Result<(), StoreError> {
        if count == 0 {
            return Ok(());
        }
        let caps = self.caps_of(&job, None);
        let replay = self.engine.replay(job, None, JudgeReuse::default())?;
        for call in replay.calls.iter().filter_map(|call| call.missing.as_ref()) {
            // A control may have a new story judged, and a judge's call is never rolled.
            if call.roll != 0 || judge::copies_sentences(call) {
                self.add_missing(call, caps, Some(&replay.trial.job.variant), count as usize)?;
            }
        }
        for _ in 0..count {
            self.add_possible_follow_up(&replay.trial, caps)?;
            self.add_possible_grading(&replay.trial)?;
        }
        Ok(())
    }

    fn caps_of(&self, job: &Job, judge: Option<&Judge>) -> Caps {
        let variant = &job.variant;
        Caps {
            stage: variant.models().map(|model| variant.max_tokens_for(model)).max().unwrap_or(0),
            analyst: self.analyst_cap,
            is_judge_capped: judge.into_iter().chain(&variant.judge).all(|judge| judge.max_tokens.is_some()),
        }
    }

    /// Counts a call that belongs to no trial.
    pub fn add_call(&mut self, call: Call) -> Result<(), StoreError> {
        let caps = Caps::of_call(&call);
        let key = call.key();
        let missing = match self.engine.store.look_up(&call)? {
            Lookup::Hit(_) => None,
            Lookup::Miss(_) => Some(call),
        };
        self.add_once(LookedUp { key, missing }, caps, None)
    }

    /// Counts new calls whose prompts are not known yet, each as long as `call`.
    pub fn add_calls_like(&mut self, call: &Call, count: usize) -> Result<(), StoreError> {
        if count == 0 {
            return Ok(());
        }
        self.add_missing(call, Caps::of_call(call), None, count)
    }

    pub fn add_stored_calls(&mut self, count: usize) {
        self.estimate.calls_stored += count as u64;
    }

    /// Counts trials that a probe reads, and does not run.
    pub fn add_trials(&mut self, count: usize) {
        self.estimate.trials += count as u64;
    }

    /// The models that will or may be called.
    pub fn models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.by_model.keys()
    }

    pub fn calls_to_make(&self) -> u64 {
        self.estimate.calls_to_make
    }

    pub fn refusal(&self) -> Option<&Unnamed> {
        self.estimate.refusal.as_ref()
    }

    fn add_once(&mut self, call: LookedUp, caps: Caps, variant: Option<&Variant>) -> Result<(), StoreError> {
        if !self.seen.insert(call.key) {
            return Ok(());
        }
        match call.missing {
            Some(call) => self.add_missing(&call, caps, variant, 1)?,
            None => self.estimate.calls_stored += 1,
        }
        Ok(())
    }

    /// `variant` is that of the call's trial, if it has one.
    fn add_missing(
        &mut self,
        call: &Call,
        caps: Caps,
        variant: Option<&Variant>,
        count: usize,
    ) -> Result<(), StoreError> {
        self.estimate.calls_to_make += count as u64;
        if self.estimate.refusal.is_none() {
            self.estimate.refusal = self.engine.named.check(call).err();
        }
        // A judge writes about as much as the story has, so the narrator's length goes for it.
        let narrator =
            variant.and_then(|variant| variant.narrator.as_ref()).filter(|_| judge::is_judge_call(call));
        let length = self.lengths.of(&self.engine.store, narrator.unwrap_or(&call.model), variant)?;
        let model = self.calls_to(&call.model);
        let cap = f64::from(call.max_tokens);
        let prompt_so_far = f64::from(call.estimated_prompt_tokens());
        let unwritten_replies = f64::from(occurrences(call, STAND_IN));
        for (tokens, typical) in model.tokens.iter_mut().zip([length.low, length.likely, length.high]) {
            let reply = typical.min(cap);
            // A brief call's cap says nothing of the replies that its prompt waits for.
            let earlier_reply = if call.max_tokens <= BRIEF { typical } else { reply };
            let prompt = prompt_so_far + unwritten_replies * earlier_reply;
            let completion = if judge::copies_sentences(call) { prompt.min(cap) } else { reply };
            tokens.prompt += count as f64 * prompt;
            tokens.completion += count as f64 * completion;
        }
        model.calls += count as f64;
        model.most.extend(std::iter::repeat_n(most_tokens_when_written(call, caps), count));
        Ok(())
    }

    /// Adds to the worst case the follow-up, which asks for the answer if the trial's last reply has none.
    fn add_possible_follow_up(&mut self, trial: &Trial, caps: Caps) -> Result<(), StoreError> {
        let Some(wording) = trial.job.variant.prompts.get(&StageName::FOLLOW_UP) else { return Ok(()) };
        if trial.verdict.is_some() || trial.stage(StageName::FOLLOW_UP).is_some() {
            return Ok(());
        }
        // A follow-up repeats an earlier stage's messages and reply, and its wording may show the question.
        let mut call = trial.job.call(StageName::FOLLOW_UP.into(), Vec::new());
        let mut longest_prompt = 0;
        for stage in trial.stages.iter().filter(|stage| stage.id.name.is_of_method()) {
            call.messages.clone_from(&stage.messages);
            longest_prompt = longest_prompt.max(most_tokens_when_written(&call, caps).prompt_tokens);
        }
        let question = &trial.question;
        let question_bytes = question.text.len() + question.options.iter().map(String::len).sum::<usize>();
        let request_bytes = wording.len() + answer::format_line(question).len() + question_bytes;
        let prompt_tokens = longest_prompt
            .saturating_add(caps.stage.saturating_mul(MOST_REGROWTH))
            .saturating_add(request_bytes as u32);
        let most =
            Usage { prompt_tokens, completion_tokens: call.max_tokens, reasoning_tokens: 0, estimated: true };
        self.calls_to(&call.model).most.push(most);
        Ok(())
    }

    /// Adds to the worst case the grader's call, which is made if the rules leave the trial's answer open.
    fn add_possible_grading(&mut self, trial: &Trial) -> Result<(), StoreError> {
        let question = &trial.question;
        if trial.verdict.is_none()
            && answer::may_need_grader(question)
            && let (Some(grader), Some(gold)) = (&trial.job.grader, &question.gold)
        {
            let longest = Answer::Written("?".repeat(2 * answer::LONGEST_WRITTEN));
            let call = grader::call(grader, question, gold, &longest);
            self.calls_to(&call.model).most.push(most_tokens(&call));
        }
        Ok(())
    }

    fn calls_to(&mut self, model: &ModelSpec) -> &mut ModelCalls {
        self.by_model.entry(model.clone()).or_default()
    }

    /// Completes the estimate with tokens and dollars. It may ask servers for their prices.
    pub async fn price(self) -> Result<Estimate, StoreError> {
        let engine = self.engine;
        let mut estimate =
            Estimate { dollars: Some(0.0), dollars_low: Some(0.0), dollars_high: Some(0.0), ..self.estimate };
        let mut most = MostCost { dollars: Some(0.0), ..MostCost::default() };
        for (model, calls) in self.by_model {
            let [low, likely, high] = calls.tokens;
            estimate.prompt_tokens += likely.prompt as u64;
            estimate.completion_tokens += likely.completion as u64;
            let at_once =
                engine.models.concurrency(&model).min(engine.concurrency()).min(calls.calls as usize);
            let pace = engine.store.pace(&model)?;
            estimate.time =
                estimate.time.plus(RunTime::of_calls(calls.calls, likely.completion, pace, at_once));
            estimate.downloads.extend(Download::of(&model));
            estimate.paid |= engine.models.is_paid(&model);
            for tokens in &calls.most {
                most.calls += 1;
                most.prompt_tokens += u64::from(tokens.prompt_tokens);
                most.completion_tokens += u64::from(tokens.completion_tokens);
            }

            let price = if engine.named.has(&model) { engine.models.price(&model).await } else { None };
            let Some(price) = price else {
                (estimate.dollars, estimate.dollars_low, estimate.dollars_high) = (None, None, None);
                most.dollars = None;
                continue;
            };
            let dollars = |tokens: Tokens| {
                let for_tokens = (tokens.prompt * price.input + tokens.completion * price.output) / 1e6;
                Some(for_tokens + calls.calls * price.request)
            };
            estimate.dollars = add_dollars(estimate.dollars, dollars(likely));
            estimate.dollars_low = add_dollars(estimate.dollars_low, dollars(low));
            estimate.dollars_high = add_dollars(estimate.dollars_high, dollars(high));
            let overruns = engine.earlier_overruns(&model, price)?;
            let most_dollars =
                calls.most.iter().map(|&tokens| overruns.most_dollars_as_seen(price, tokens)).sum();
            most.dollars = add_dollars(most.dollars, Some(most_dollars));
        }
        Ok(Estimate { most: Some(most), ..estimate })
    }
}
