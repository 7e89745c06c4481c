//! One call's reply, from its request to its last token.

use anyhow::{Context, Result, ensure};
use llguidance::Matcher;
use serde_json::json;

use super::LoadedModel;
use super::listener::Listener;
use super::sampler::{Sampler, likeliest};
use super::vocabulary::Vocabulary;
use crate::model::builtin::catalogue;
use crate::model::completion::REPEATED_ITSELF;
use crate::model::repeats::repeats_itself;
use crate::model::request::TOP_TOKENS;
use crate::model::{Completion, Finish, ModelError, Request, TooLong, Usage};

pub struct Reply {
    /// The prompt, and then what has been written.
    pub tokens: Vec<u32>,
    pub completion: Completion,
    cap: u32,
    wants_probabilities: bool,
    stops_loops: bool,
    sampler: Sampler,
    /// Says which tokens the request's schema allows next.
    matcher: Option<Matcher>,
    /// Holds back a character until its last byte has come, and drops one that the cap cuts.
    decoder: encoding_rs::Decoder,
}

impl Reply {
    pub fn new(request: &Request, model: &LoadedModel) -> Result<Self> {
        let prompt = model.template.render(request, |text| model.vocabulary.escape(text))?;
        let tokens = model.vocabulary.encode(&prompt)?;
        let length = tokens.len();
        let window = catalogue::window(&model.name).unwrap_or(model.network.config.window);
        ensure!(length > 0, "its chat template made an empty prompt; choose another model");
        if length >= window {
            let words = format!(
                "the prompt has {length} tokens and the model's window holds {window}; shorten the question or \
                 the prompt, lower --max-tokens, or choose a model with a larger window"
            );
            let too_long = Some(TooLong { prompt: Some(length as u32), window: Some(window as u32) });
            return Err(ModelError { is_lasting: true, too_long, ..ModelError::call(words) }.into());
        }
        let cap = request.max_tokens.min((window - length) as u32);

        let mut completion = Completion {
            usage: Usage { prompt_tokens: length as u32, ..Usage::default() },
            cost: Some(0.0),
            reported_model: Some(model.name.clone()),
            sent: json!({
                "model": model.name,
                "quantisation": format!("{:?}", model.network.config.quantisation),
                "temperature": request.temperature,
                "top_p": request.top_p,
                "max_tokens": cap,
                "seed": request.seed,
                "schema": request.schema,
            }),
            ..Completion::default()
        };
        if cap < request.max_tokens {
            let note = format!("the token cap was lowered to {cap} to fit the window of {window}");
            completion.adaptations.push(note);
        }
        let matcher = request.schema.as_ref().map(|schema| model.vocabulary.matcher(schema));
        Ok(Self {
            tokens,
            completion,
            cap,
            wants_probabilities: request.probabilities,
            stops_loops: request.stops_loops,
            sampler: Sampler::new(request),
            matcher: matcher.transpose().context("the reply's JSON schema cannot be enforced")?,
            decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(),
        })
    }

    pub fn tokens_left(&self) -> usize {
        self.cap.saturating_sub(self.completion.usage.completion_tokens) as usize
    }

    /// Chooses the next token by its `logits`, and passes its text on. Returns how the reply finished, if it has.
    pub fn write_token(
        &mut self,
        logits: &mut [f32],
        vocabulary: &Vocabulary,
        listener: &Listener,
    ) -> Result<Option<Finish>> {
        if self.wants_probabilities && self.completion.usage.completion_tokens == 0 {
            for candidate in likeliest(logits, TOP_TOKENS) {
                let text = String::from_utf8_lossy(vocabulary.bytes(candidate.token));
                self.completion.top_tokens.push((text.into(), candidate.weight));
            }
        }
        if let Some(matcher) = &mut self.matcher {
            let allowed = matcher.compute_mask_or_eos()?;
            for (token, logit) in (0..).zip(&mut *logits) {
                if !allowed.is_allowed(token) {
                    *logit = f32::NEG_INFINITY;
                }
            }
        }
        let token = self.sampler.choose(logits).context("its weights give no numbers; download it again")?;
        self.completion.usage.completion_tokens += 1;
        if vocabulary.ends_reply(token) {
            return Ok(Some(Finish::Complete));
        }
        self.tokens.push(token);
        let bytes = vocabulary.bytes(token);
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        listener.text(&text)?;
        self.completion.reply += &text;
        if let Some(matcher) = &mut self.matcher {
            matcher.consume_token(token)?;
            if matcher.is_stopped() {
                return Ok(Some(Finish::Complete));
            }
        }
        if self.stops_loops && repeats_itself(&self.completion.reply) {
            self.completion.adaptations.push(REPEATED_ITSELF.into());
            return Ok(Some(Finish::CutOff));
        }
        Ok(if self.tokens_left() == 0 { Some(Finish::CutOff) } else { None })
    }
}
