//! One call: as many attempts as it takes, each changed by what the last one showed.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::bill::{BYTES_PER_TOKEN, Bill, State};
use super::body::{Body, Draft};
use super::fault::{Fault, Kind};
use super::overflow::Overflow;
use super::profile::Profile;
use super::retry::Retries;
use super::{Memory, Server, lock, thinking};
use crate::model::repeats::REPEATED_ITSELF;
use crate::model::stream::{Api, Decoder, Streamed};
use crate::model::{Completion, Meter, ModelError, Price, Progress, Request, Status};

struct Call<'a> {
    server: &'a Server,
    model: &'a str,
    request: &'a Request,
    meter: &'a dyn Meter,
    draft: Draft<'a>,
    retries: Retries,
    loading_since: Option<Instant>,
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
        let identity = format!("{model}@{}", self.address);
        let draft = Draft::new(model, request, memory.recall(&identity));
        let mut call = Call {
            server: self,
            model,
            request,
            meter,
            draft,
            retries: Retries::default(),
            loading_since: None,
        };
        match call.run(progress).await {
            Ok(completion) => {
                self.proven.store(true, Ordering::Relaxed);
                self.given_up.store(0, Ordering::Relaxed);
                // Only now is it known that the changes were the right ones.
                memory.remember(&identity, call.draft.into_lesson());
                Ok(completion)
            }
            Err(fault) => Err(self.error(model, &fault, call.retries.failures).await),
        }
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
            let body = self.draft.body(&profile)?;
            let mut shown = false;
            let mut watched = |event: Progress<'_>| {
                shown = true;
                progress(event);
            };
            let mut bill = self.open_bill(&profile).await?;
            let slot = place.slot().await;
            let fault = match self.server.attempt(&profile, &body.json, &mut bill, &mut watched).await {
                Ok(streamed) => {
                    slot.succeeded();
                    return self.completion(streamed, body, &bill, &profile);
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
            if !self.draft.adapt(&fault, &body.json, &profile) {
                let (wait, status) = self.pause(fault, &profile).await?;
                progress(Progress::Status(status));
                tokio::time::sleep(wait).await;
            }
        }
    }

    async fn open_bill(&self, profile: &Profile) -> Result<Bill<'a>, Fault> {
        if !self.meter.admit().await {
            return Err(Fault::new(Kind::Budget, "the budget is spent"));
        }
        Ok(Bill {
            meter: self.meter,
            price: self.price(profile),
            prompt_bytes: self.draft.prompt_bytes(),
            decoder: Decoder::new(profile.settings.api(), self.request.max_tokens)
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
        if profile.cuts_silently {
            let window = self.server.ollama_window(profile, self.model).await;
            if window.is_some_and(|window| !self.draft.fit(window)) {
                return too_long(window, "by estimate, as Ollama before 0.12.4 would cut it without a word");
            }
        } else if profile.settings.api() == Api::OpenAi {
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
            Kind::Overflow(overflow) if overflow.window.is_none() && settings.api() == Api::Ollama => {
                overflow.window = server.ollama_window(profile, self.model).await;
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

    fn completion(
        &self,
        streamed: Streamed,
        body: Body,
        bill: &Bill<'_>,
        profile: &Profile,
    ) -> Result<Completion, Fault> {
        let Streamed { text, finish, model, looped, top_tokens } = streamed;
        let (counts, usage) = (bill.decoder.counts(), bill.usage());
        if let Some(why) =
            text.why_unusable(finish, counts.written_tokens()).filter(|_| !self.request.may_be_blank())
        {
            return Err(Fault::new(Kind::Unusable, why));
        }
        let Body { json: mut sent, mut adaptations } = body;
        adaptations.extend(self.draft.silent_lowering(profile, usage));
        adaptations.extend(looped.then(|| REPEATED_ITSELF.into()));
        if let Some(fields) = sent.as_object_mut() {
            fields.shift_remove("messages");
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
