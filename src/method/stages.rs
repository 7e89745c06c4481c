//! Turns a prompt into a stage's call.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::join_all;

use super::{Calls, Halt, Reply, Result};
use crate::answer;
use crate::model::{Completion, Message, ModelError, Role};
use crate::prompt::{PromptName, Template};
use crate::question::{Layout, Question, letter};
use crate::trial::{Call, Change, Digest, Job, Mark, Stage, StageId, StageState, Techniques, Variant};

pub type Values<'a> = [(&'a str, &'a str)];

/// One trial, as its method sees it.
pub struct Stages<'a> {
    calls: &'a dyn Calls,
    job: &'a Job,
    /// As the model sees it.
    pub(super) question: &'a Question,
    made: Mutex<Made>,
}

#[derive(Default)]
struct Made {
    draws: HashMap<PromptName, u32>,
    messages: HashMap<StageId, Vec<Message>>,
    any_missing: bool,
}

impl<'a> Stages<'a> {
    pub fn new(calls: &'a dyn Calls, job: &'a Job, question: &'a Question) -> Self {
        Self { calls, job, question, made: Mutex::default() }
    }

    pub(super) fn variant(&self) -> &Variant {
        &self.job.variant
    }

    pub(super) fn width(&self, index: usize) -> usize {
        self.variant().widths.get(index).map_or(1, |&width| width.max(1) as usize)
    }

    /// For breaking ties: it differs by seed, question and sample, and never favours a position.
    pub(super) fn luck(&self, salt: impl serde::Serialize) -> u64 {
        Digest::of(&(self.variant().seed, &self.question.id, self.job.sample, salt)).number() as u64
    }

    pub(super) fn any_missing(&self) -> bool {
        self.made().any_missing
    }

    pub(super) fn mark(&self, stage: StageId, mark: Mark) {
        self.calls.record(Change::Mark(stage, mark));
    }

    /// Makes one stage. `values` are the placeholders that earlier stages fill.
    pub(super) async fn ask(&self, prompt: PromptName, values: &Values<'_>) -> Result<Reply> {
        let system = self.variant().prompts.contains_key(&PromptName::System);
        let system = system.then(|| self.message(Role::System, PromptName::System, &[])).transpose()?;
        self.send(prompt, system.into_iter().chain([self.message(Role::User, prompt, values)?]).collect())
            .await
    }

    /// Makes `count` stages from one prompt, side by side.
    pub(super) async fn draw(
        &self,
        count: usize,
        prompt: PromptName,
        values: &Values<'_>,
    ) -> Result<Vec<Reply>> {
        // All are waited for, so that one failure does not waste the calls beside it.
        join_all((0..count).map(|_| self.ask(prompt, values))).await.into_iter().collect()
    }

    /// Goes on with the conversation that gave `solution`.
    pub(super) async fn follow_up(&self, solution: &Reply) -> Result<Reply> {
        let mut messages = self.made().messages.remove(&solution.stage).unwrap_or_default();
        messages.push(Message { role: Role::Assistant, content: solution.text().into() });
        messages.push(self.message(Role::User, PromptName::FollowUp, &[])?);
        self.send(PromptName::FollowUp, messages).await
    }

    /// All that a template can reach of a trial. The gold answer and the explanation are not among it.
    pub fn given(question: &Question, variant: &Variant) -> [(&'static str, String); 4] {
        [
            ("question", question.text.clone()),
            ("options", options(question)),
            ("format", answer::format_line(question)),
            ("techniques", techniques(variant.techniques.unwrap_or(Techniques::ALL))),
        ]
    }

    fn message(&self, role: Role, prompt: PromptName, values: &Values<'_>) -> Result<Message> {
        let text = self.variant().prompts.get(&prompt).map_or(prompt.built_in(), String::as_str);
        let template = Template::parse(prompt, text)
            .map_err(|error| Halt::Model(ModelError::fatal(format!("{prompt}.md, {error}"))))?;
        let given = Self::given(self.question, self.variant());
        let given = given.iter().map(|(name, value)| (*name, value.as_str()));
        Ok(Message {
            role,
            content: template.render(&values.iter().copied().chain(given).collect::<Vec<_>>()),
        })
    }

    async fn send(&self, prompt: PromptName, messages: Vec<Message>) -> Result<Reply> {
        let stage = self.begin(prompt, &messages);
        let (variant, intervention) = (self.variant(), self.job.intervention.as_ref());
        let model = variant.model_for(prompt).clone();
        if let Some(text) = intervention.and_then(|intervention| intervention.texts.get(&prompt)) {
            let completion = Completion { reply: text.clone(), ..Completion::default() };
            let edited = Stage {
                completion: completion.clone(),
                ..Stage::new(stage, model, messages, StageState::Edited)
            };
            self.calls.record(Change::Stage(Box::new(edited)));
            return Ok(Reply::new(stage, Arc::new(completion)));
        }
        let call = Call {
            max_tokens: variant.max_tokens_for(&model),
            model,
            messages,
            temperature: variant.temperature,
            top_p: variant.top_p,
            schema: None,
            seed: variant.seed,
            sample: self.job.sample,
            draw: stage.draw,
            roll: intervention.and_then(|intervention| intervention.rolls.get(&prompt)).copied().unwrap_or(0),
        };
        let reply = self.calls.call(stage, call).await?;
        self.made().any_missing |= reply.missing;
        Ok(reply)
    }

    /// Stages begin in the order in which a method asks for them, so their draws are the same every time.
    fn begin(&self, prompt: PromptName, messages: &[Message]) -> StageId {
        let mut made = self.made();
        let draws = made.draws.entry(prompt).or_default();
        let stage = StageId { prompt, draw: *draws };
        *draws += 1;
        if prompt.placeholders().contains(&"format") {
            made.messages.insert(stage, messages.to_vec());
        }
        stage
    }

    fn made(&self) -> std::sync::MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn options(question: &Question) -> String {
    if question.layout == Layout::InText {
        return String::new();
    }
    let lines = question
        .options
        .iter()
        .enumerate()
        .map(|(index, text)| format!("{}) {}", letter(index), text.trim()));
    lines.collect::<Vec<_>>().join("\n")
}

fn techniques(set: Techniques) -> String {
    let words: Vec<String> = set.iter().map(|technique| technique.words()).collect();
    if words.is_empty() { "none, so keep it a plain narrative".into() } else { words.join(", ") }
}
