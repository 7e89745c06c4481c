//! A loaded model, and how it turns a request into a reply.

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::chat::ChatTemplate;
use super::files::ModelFiles;
use super::listener::Listener;
use super::llama::{Llama, Sequence};
use super::sampler::{Sampler, likeliest};
use super::vocabulary::Vocabulary;
use crate::model::completion::REPEATED_ITSELF;
use crate::model::repeats::repeats_itself;
use crate::model::request::TOP_TOKENS;
use crate::model::{BRIEF, Completion, Finish, ModelError, Request, Status, TooLong, Usage};

/// The most prompt tokens read at once. Their numbers stay in a core's cache while the weights pass by.
const BATCH: usize = 128;

pub struct LoadedModel {
    pub name: String,
    template: ChatTemplate,
    vocabulary: Vocabulary,
    network: Llama,
    /// What the last brief call read. The next call often begins with the same text.
    sequence: Option<Sequence>,
}

impl LoadedModel {
    pub fn load(name: &str, files: &ModelFiles, listener: &Listener) -> Result<Self> {
        let (vocabulary, network) = rayon::join(
            || Vocabulary::load(&files.tokenizer, &files.config, files.template.end_token.as_deref()),
            || Llama::load(files, listener),
        );
        let (vocabulary, network) = (vocabulary?, network?);
        Ok(Self { name: name.into(), template: files.template.clone(), vocabulary, network, sequence: None })
    }

    pub fn reply(&mut self, request: &Request, listener: &Listener) -> Result<Completion> {
        let prompt = self.template.render(&request.messages, |text| self.vocabulary.escape(text))?;
        let prompt = self.vocabulary.encode(&prompt)?;
        let (length, window) = (prompt.len(), self.network.config.window);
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
            reported_model: Some(self.name.clone()),
            sent: json!({
                "model": self.name,
                "quantisation": "Q8_0",
                "temperature": request.temperature,
                "top_p": request.top_p,
                "max_tokens": cap,
                "seed": request.seed,
                "schema": request.schema,
            }),
            ..Completion::default()
        };
        if cap < request.max_tokens {
            let note = format!("The token cap was lowered to {cap} to fit the window of {window}.");
            completion.adaptations.push(note);
        }
        // Reuse changes the rounding, so a longer reply would depend on the call before it and not on its
        // seed alone.
        let is_brief = request.max_tokens <= BRIEF;
        let reused = if is_brief { self.sequence.take() } else { None };
        let mut sequence = reused.unwrap_or_else(|| self.network.empty_sequence());
        let logits = self.read_prompt(&prompt, &mut sequence, listener)?;
        if request.probabilities {
            for candidate in likeliest(&logits, TOP_TOKENS) {
                let text = String::from_utf8_lossy(self.vocabulary.bytes(candidate.token));
                completion.top_tokens.push((text.into(), candidate.weight));
            }
        }
        self.generate(logits, &mut sequence, cap, request, listener, &mut completion)?;
        self.sequence = if is_brief { Some(sequence) } else { None };
        Ok(completion)
    }

    /// Writes up to `cap` tokens into `completion`, the first from `logits`, and says there how the reply finished.
    fn generate(
        &self,
        mut logits: Vec<f32>,
        sequence: &mut Sequence,
        cap: u32,
        request: &Request,
        listener: &Listener,
        completion: &mut Completion,
    ) -> Result<()> {
        let matcher = request.schema.as_ref().map(|schema| self.vocabulary.matcher(schema));
        let mut matcher = matcher.transpose().context("the reply's JSON schema cannot be enforced")?;
        let mut sampler = Sampler::new(request);
        // The decoder holds back a character until its last byte has come, and drops one that the cap cuts.
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();

        completion.finish = Finish::CutOff;
        for written in 1..=cap {
            if let Some(matcher) = &mut matcher {
                let allowed = matcher.compute_mask_or_eos()?;
                for (token, logit) in (0..).zip(&mut logits) {
                    if !allowed.is_allowed(token) {
                        *logit = f32::NEG_INFINITY;
                    }
                }
            }
            let token = sampler.choose(&logits).context("its weights give no numbers; download it again")?;
            completion.usage.completion_tokens = written;
            if self.vocabulary.ends_reply(token) {
                completion.finish = Finish::Complete;
                break;
            }
            let bytes = self.vocabulary.bytes(token);
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
            let _ = decoder.decode_to_string(bytes, &mut text, false);
            listener.text(&text)?;
            completion.reply += &text;
            if let Some(matcher) = &mut matcher {
                matcher.consume_token(token)?;
                if matcher.is_stopped() {
                    completion.finish = Finish::Complete;
                    break;
                }
            }
            if request.stops_loops && repeats_itself(&completion.reply) {
                completion.adaptations.push(REPEATED_ITSELF.into());
                break;
            }
            if written < cap {
                logits = self.network.read(&[token], sequence, |_| listener.check_cancelled())?;
            }
        }
        Ok(())
    }

    /// Reads the prompt in batches of equal size, and returns the logits of the reply's first token.
    fn read_prompt(&self, prompt: &[u32], sequence: &mut Sequence, listener: &Listener) -> Result<Vec<f32>> {
        let unread = &prompt[sequence.keep_start_of(prompt)..];
        let total = unread.len();
        let report =
            |done: usize| listener.status(Status::ReadingPrompt { done: done as u32, total: total as u32 });
        report(0)?;
        let size = total.div_ceil(total.div_ceil(BATCH));
        let mut logits = Vec::new();
        for (index, batch) in unread.chunks(size).enumerate() {
            let share = |layers: usize| index * size + batch.len() * layers / self.network.config.layers;
            logits = self.network.read(batch, sequence, |layers| report(share(layers)))?;
        }
        Ok(logits)
    }
}
