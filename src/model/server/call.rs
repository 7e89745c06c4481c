//! One call: as many attempts as it takes, each changed by what the last one showed.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::bill::{BYTES_PER_TOKEN, Bill, State};
use super::body::{Body, Draft};
use super::fault::{Fault, Kind};
use super::overflow::Overflow;
use super::profile::Profile;
use super::retry::Retries;
use super::{Memory, Server, lock, prefill, thinking};
use crate::model::exchange::{FEW_TOKENS, THOUGHT_UNSEEN};
use crate::model::repeats::REPEATED_ITSELF;
use crate::model::stream::{Decoder, Streamed};
use crate::model::{Completion, Finish, Meter, ModelError, Price, Progress, Request, Status};

const NO_TOKENS: &str = "the reply was empty, and the server counted no token of it; look at the server's log, and \
    check that the prompt fits its context window";
const NO_FIRST_TOKEN: &str = "run the same command once that is mended, or set `probabilities = {}` in the \
    server's table of the settings to use samples";

struct Call<'a> {
    server: &'a Server,
    model: &'a str,
    /// The model's name in `memory`.
    identity: &'a str,
    memory: &'a Memory,
    request: &'a Request,
    meter: &'a dyn Meter,
    draft: Draft<'a>,
    retries: Retries,
    loading_since: Option<Instant>,
    /// An attempt for probabilities has come back with nothing in it.
    was_empty: bool,
    /// The model has answered an earlier call for probabilities.
    has_given_first_token: bool,
}

impl Server {
    pub async fn complete(
        &self,
        model: &str,
        request: &Request,
        memory: &Memory,
        meter: &dyn Meter,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Completion, ModelError> {
        let identity = format!("{model}@{}", self.address.public());
        // Calls for probabilities go one at a time until one is answered, so that one alone pays to learn how to ask.
        let mut turn = None;
        if request.probabilities {
            let answered = memory.gave_first_token.lock().await;
            if !answered.contains(&identity) {
                turn = Some(answered);
            }
        }
        let draft = Draft::new(model, request, memory.recall(&identity, request.thinking));
        let mut call = Call {
            server: self,
            model,
            identity: &identity,
            memory,
            request,
            meter,
            draft,
            retries: Retries::default(),
            loading_since: None,
            was_empty: false,
            has_given_first_token: turn.is_none(),
        };
        match call.run(progress).await {
            Ok(completion) => {
                self.proven.store(true, Ordering::Relaxed);
                self.given_up.store(0, Ordering::Relaxed);
                // Only now is it known that the changes were the right ones.
                let mut lesson = call.draft.into_lesson();
                lesson.lacks_usage = completion.usage.estimated && !completion.is_blank();
                memory.remember(&identity, request.thinking, lesson);
                if let Some(answered) = &mut turn {
                    answered.insert(identity.clone());
                }
                Ok(completion)
            }
            Err(fault) => Err(self.error(model, &fault, call.retries.failures).await),
        }
    }

    pub fn window_setting(&self) -> Option<u32> {
        self.settings.window
    }
}

impl<'a> Call<'a> {
    async fn run(&mut self, progress: &mut (dyn FnMut(Progress<'_>) + Send)) -> Result<Completion, Fault> {
        let place = self.server.throttle.join();
        loop {
            if self.loading_since.is_none() {
                progress(Progress::Status(Status::Waiting));
            }
            let profile = self.server.profile().await?;
            self.fit_window(&profile).await?;
            self.check_prefill(&profile).await?;
            let body = self.draft.body(&profile)?;
            let mut shown = false;
            let mut watched = |event: Progress<'_>| {
                shown = true;
                progress(event);
            };
            let mut bill = self.open_bill(&profile).await?;
            let slot = place.slot().await;
            let fault =
                match self.server.attempt(&profile, self.model, &body.json, &mut bill, &mut watched).await {
                    Ok(streamed) => {
                        slot.succeeded();
                        let closing_mark = streamed.text.lone_closing_mark;
                        let completion = self.completion(streamed, body, &bill, &profile)?;
                        if self.take(&completion, closing_mark, &profile)? {
                            return Ok(completion);
                        }
                        progress(Progress::Restart);
                        continue;
                    }
                    Err(fault) => fault,
                };
            drop(bill);
            // A server that is silent from overload would stay so under as many retries.
            if matches!(fault.kind, Kind::Crowded | Kind::Silent) {
                slot.crowded();
            }
            drop(slot);
            if shown {
                progress(Progress::Restart);
            }
            // vLLM is left to refuse each time, since its way out is exact and an estimate is not.
            if let Kind::Overflow(overflow) = fault.kind
                && let Some(window) = overflow.window.filter(|_| !overflow.prompt_alone && !overflow.at_least)
            {
                lock(&self.server.windows).insert(self.model.into(), window);
            }
            if self.request.probabilities && fault.is_empty_stream() {
                self.ask_for_more_tokens()?;
            } else if !self.draft.adapt(&fault, &body.json, &profile) {
                let (wait, status) = self.pause(fault, &profile).await?;
                progress(Progress::Status(status));
                tokio::time::sleep(wait).await;
            }
        }
    }

    /// Whether `completion` is the call's reply. If not, the draft has been changed for another attempt.
    fn take(
        &mut self,
        completion: &Completion,
        closing_mark: Option<&'static str>,
        profile: &Profile,
    ) -> Result<bool, Fault> {
        if self.draft.asks_for_probabilities(profile)
            && completion.is_blank()
            && completion.lacks_probabilities()
        {
            // Once the model has given first tokens, it may have chosen to end this reply at once.
            let is_models_choice = completion.finish == Finish::Complete
                && completion.usage.completion_tokens > 0
                && self.has_given_first_token;
            if is_models_choice {
                return Ok(true);
            }
            return self.ask_for_more_tokens().map(|()| false);
        }
        if let Some(mark) = closing_mark
            && self.draft.prefills(profile)
            && prefill::is_appended_raw(&profile.settings)
        {
            return Ok(!self.draft.close_thinking(mark));
        }
        Ok(true)
    }

    /// After a call for probabilities came back empty. Such attempts are billed, so there is only one more.
    fn ask_for_more_tokens(&mut self) -> Result<(), Fault> {
        if self.was_empty {
            let words =
                "its reply to a request for token probabilities was empty twice, even with a higher cap";
            return Err(Fault::new(Kind::Barred(NO_FIRST_TOKEN), words));
        }
        self.was_empty = true;
        self.draft.raise_cap(FEW_TOKENS);
        // The same seed would draw the same end token, and probabilities do not depend on it.
        self.draft.seed ^= 1;
        Ok(())
    }

    /// Finds out whether the model would go on from the start of a reply, which depends on the model's template.
    async fn check_prefill(&mut self, profile: &Profile) -> Result<(), Fault> {
        // The question may cost a token, and no budget would count that.
        let can_ask = self.price(profile) == Some(Price::FREE);
        if can_ask && self.draft.prefills(profile) {
            let body = self.draft.body(profile)?;
            self.draft.starts_new_turn =
                profile.settings.protocol().ends_turn_after_prefill(self.server, profile, body.json).await;
        }
        Ok(())
    }

    async fn open_bill(&self, profile: &Profile) -> Result<Bill<'a>, Fault> {
        if !self.meter.admit().await {
            return Err(Fault::new(Kind::Budget, "the budget is spent"));
        }
        Ok(Bill {
            meter: self.meter,
            price: self.price(profile),
            prompt_bytes: self.draft.prompt_bytes(),
            decoder: Decoder::new(profile.settings.protocol(), self.request.max_tokens)
                .stopping_loops(self.request.stops_loops)
                .reading_probabilities(self.request.probabilities),
            state: State::Free,
        })
    }

    /// Lowers the cap ahead of a refusal that is sure to come, or of a silent cut.
    async fn fit_window(&mut self, profile: &Profile) -> Result<(), Fault> {
        let too_long = |window, words| {
            Err(Fault::new(Kind::Overflow(Overflow { window, ..Overflow::default() }), words))
        };
        if let Some(cut) = profile.silent_cut {
            let window = profile.settings.protocol().window(self.server, profile, self.model).await;
            if window.is_some_and(|window| !self.draft.fit(window)) {
                return too_long(window, cut.refusal);
            }
        } else if !profile.settings.protocol().sets_window() {
            let fewest_tokens = self.draft.prompt_bytes() / (BYTES_PER_TOKEN + 1);
            if profile.settings.window.is_some_and(|window| fewest_tokens > window as usize) {
                return too_long(profile.settings.window, "by estimate, against `window` in the settings");
            }
            let window = lock(&self.server.windows).get(self.model).copied().or(profile.settings.window);
            // With a long prompt an estimate would waste much of the room, so the server's count is awaited.
            if let Some(window) = window.filter(|window| self.draft.prompt_bound() <= window / 3) {
                self.draft.fit(window);
            }
        }
        Ok(())
    }

    /// How long to wait after `fault` and what to show meanwhile, or the fault that ends the call.
    async fn pause(&mut self, mut fault: Fault, profile: &Profile) -> Result<(Duration, Status), Fault> {
        let (server, settings) = (self.server, &profile.settings);
        match &mut fault.kind {
            Kind::Loading => {
                let waited = self.loading_since.get_or_insert_with(Instant::now).elapsed();
                let status = Status::Loading("the server is loading the model".into());
                return (waited < settings.load_timeout())
                    .then_some((settings.backoff() * 2, status))
                    .ok_or(fault);
            }
            Kind::Unreachable if server.transport.has_answered() => server.forget_profile().await,
            Kind::Silent | Kind::Passing | Kind::Crowded => {}
            Kind::Overflow(overflow) if overflow.window.is_none() && settings.protocol().sets_window() => {
                overflow.window = settings.protocol().window(server, profile, self.model).await;
                return Err(fault);
            }
            _ => return Err(thinking::explain(fault, self.request.thinking, self.model)),
        }
        self.loading_since = None;
        let Some(wait) = self.retries.after(&fault, settings, server.proven.load(Ordering::Relaxed)) else {
            return Err(fault);
        };
        let cause = server.transport.quote(&fault.words);
        Ok((wait, Status::Retrying { at: Instant::now() + wait, attempt: self.retries.failures, cause }))
    }

    fn price(&self, profile: &Profile) -> Option<Price> {
        let listed = || profile.entry(self.model)?.price;
        self.server.set_price(self.model).or_else(listed).or(self.server.is_free().then_some(Price::FREE))
    }

    /// Whether anything shows that the model wrote or ended the reply. An empty one without that is the server's fault.
    fn shows_model_at_work(&self, streamed: &Streamed, decoder: &Decoder) -> bool {
        if decoder.written() > 0 || decoder.counts().reasoning_tokens() > 0 {
            return true;
        }
        match decoder.counts().written_tokens() {
            Some(tokens) => tokens > 0,
            None if streamed.finish == Finish::CutOff => true,
            None => {
                streamed.has_finish_reason
                    && self.memory.recall(self.identity, self.request.thinking).lacks_usage
            }
        }
    }

    fn completion(
        &self,
        streamed: Streamed,
        body: Body,
        bill: &Bill<'_>,
        profile: &Profile,
    ) -> Result<Completion, Fault> {
        if !self.request.may_be_blank() && !self.shows_model_at_work(&streamed, &bill.decoder) {
            return Err(Fault::new(Kind::Unusable, NO_TOKENS));
        }
        let Streamed { text, finish, model, looped, top_tokens, .. } = streamed;
        let (counts, usage) = (bill.decoder.counts(), bill.usage());
        let Body { parameters: sent, mut adaptations, .. } = body;
        adaptations.extend(self.draft.silent_lowering(profile, usage));
        adaptations.extend(looped.then(|| REPEATED_ITSELF.into()));
        let hides_thinking = counts.reasoning_tokens() > 0;
        if hides_thinking || !text.reasoning.trim().is_empty() {
            adaptations.extend(ignored_while_thinking(&sent, profile));
        }
        if self.request.probabilities
            && text.reply.trim().is_empty()
            && (hides_thinking || self.draft.is_spent_by(usage.completion_tokens))
        {
            adaptations.push(THOUGHT_UNSEEN.into());
        }
        let completion = Completion {
            reply: text.reply,
            reasoning: text.reasoning,
            finish,
            usage,
            cost: bill.charge().dollars,
            reported_model: model.map(|name| self.server.transport.quote(&name)),
            sent,
            adaptations,
            top_tokens,
        };
        Ok(self.request.thinking.verify(completion, counts.reasoning_tokens()))
    }
}

/// The adaptation of a reply with thinking, on a server that then takes some fields and does not apply them.
fn ignored_while_thinking(sent: &Value, profile: &Profile) -> Option<String> {
    let mut ignored = Vec::new();
    for field in profile.settings.ignored_while_thinking.as_ref()? {
        if sent.get(field).is_some() {
            ignored.push(format!("`{field}`"));
        }
    }
    if ignored.is_empty() {
        return None;
    }
    Some(format!("the server ignores {} while the model thinks", ignored.join(" and ")))
}
