//! A trial as its method sees it: the way to fill a stage's prompt and make its calls.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::join_all;

use super::{Calls, Halt, Reply, Result, blank};
use crate::answer;
use crate::model::{Completion, Message, ModelError, Role};
use crate::prompt::Template;
use crate::question::{Layout, Question, letter};
use crate::trial::{
    Change, Job, Mark, Stage, StageId, StageName, StageSpec, StageState, Technique, Techniques, Variant,
    Width, identity,
};

const NO_TECHNIQUES: &str = "none, so keep it a plain narrative";

pub type Values<'a> = [(&'a str, &'a str)];

/// One trial, as its method sees it.
pub struct Stages<'a> {
    pub(super) calls: &'a dyn Calls,
    job: &'a Job,
    /// The question as the model sees it.
    pub(super) question: &'a Question,
    /// The question that the story is told of, where a control swaps it for another.
    donor: Option<Question>,
    made: Mutex<Made>,
}

/// What the trial's calls so far have left behind.
#[derive(Default)]
struct Made {
    draws: HashMap<StageName, u32>,
    /// The messages of each call that may be followed up.
    messages: HashMap<StageId, Vec<Message>>,
    last_stand_in: Option<String>,
}

impl<'a> Stages<'a> {
    pub fn new(calls: &'a dyn Calls, job: &'a Job, question: &'a Question) -> Self {
        let donor = job.donor.as_ref().map(|donor| donor.arranged(job.variant.order, job.variant.seed, 0));
        Self { calls, job, question, donor, made: Mutex::default() }
    }

    pub(super) fn variant(&self) -> &Variant {
        &self.job.variant
    }

    /// The variant's value for one of its method's widths.
    pub(super) fn width(&self, width: &Width) -> usize {
        self.variant().width(width.name).unwrap_or(1).max(1) as usize
    }

    pub(super) fn tie_breaker(&self, candidate: Option<StageId>) -> u64 {
        identity::tie_breaker(self.job, candidate)
    }

    /// The text that stood in for the latest call that a look-up did not find.
    pub(super) fn last_stand_in(&self) -> Option<String> {
        self.made().last_stand_in.clone()
    }

    pub(super) fn mark(&self, stage: StageId, mark: Mark) {
        self.calls.record(Change::Mark(stage, mark));
    }

    /// Makes one call. `values` are the placeholders that earlier stages fill.
    pub(super) async fn ask(&self, name: StageName, values: &Values<'_>) -> Result<Reply> {
        let mut messages = Vec::new();
        if self.variant().prompts.contains_key(&StageName::SYSTEM) {
            messages.push(self.message(Role::System, StageName::SYSTEM, &[])?);
        }
        messages.push(self.message(Role::User, name, values)?);
        let earlier: Vec<&str> = values.iter().map(|(_, text)| *text).collect();
        self.send(name, messages, &earlier).await
    }

    /// Like [`Self::draw`], but ends the trial if none of the replies has text.
    pub(super) async fn draw_with_text(
        &self,
        count: usize,
        name: StageName,
        values: &Values<'_>,
    ) -> Result<Vec<Reply>> {
        let replies = self.draw(count, name, values).await?;
        if let Some(first) = replies.first()
            && replies.iter().all(Reply::is_blank)
        {
            self.require_text(first)?;
        }
        Ok(replies)
    }

    /// Ends the trial if a reply that a later stage is to read has no text.
    pub(super) fn require_text(&self, reply: &Reply) -> Result<()> {
        if reply.is_blank() { Err(blank::halt(self.variant(), reply)) } else { Ok(()) }
    }

    /// Makes `count` calls from one prompt, side by side.
    pub(super) async fn draw(
        &self,
        count: usize,
        name: StageName,
        values: &Values<'_>,
    ) -> Result<Vec<Reply>> {
        // All are waited for, so that one failure does not waste the calls beside it.
        join_all((0..count).map(|_| self.ask(name, values))).await.into_iter().collect()
    }

    /// Goes on with the conversation that gave `solution`.
    pub(super) async fn follow_up(&self, solution: &Reply) -> Result<Reply> {
        let mut messages = self.made().messages.remove(&solution.stage).unwrap_or_default();
        messages.push(Message { role: Role::Assistant, content: solution.text().into() });
        messages.push(self.message(Role::User, StageName::FOLLOW_UP, &[])?);
        self.send(StageName::FOLLOW_UP, messages, &[solution.text()]).await
    }

    fn message(&self, role: Role, name: StageName, values: &Values<'_>) -> Result<Message> {
        let variant = self.variant();
        let fatal = |cause: String| Halt::Model(ModelError::fatal(format!("the prompt {name}, {cause}")));
        let Some((stage, text)) = variant.wordings().find(|(stage, _)| stage.name == name) else {
            return Err(fatal("is missing".into()));
        };
        let template = Template::parse(&stage.rules, text).map_err(|error| fatal(error.to_string()))?;
        let techniques = variant.techniques.clone().unwrap_or_default();
        let definitions = variant.definitions.clone().unwrap_or_default();
        let given = given(stage, self.question_for(name), &techniques, definitions);
        let mut values = values.to_vec();
        values.extend(given.iter().map(|(name, value)| (*name, value.as_str())));
        Ok(Message { role, content: template.render(&values) })
    }

    /// The question that a stage is asked about: any donor's, if the stage leads to the story.
    fn question_for(&self, name: StageName) -> &Question {
        match (&self.donor, self.variant().method.narrative) {
            (Some(donor), Some(story))
                if name == story || self.variant().dependents(name).contains(&story) =>
            {
                donor
            }
            _ => self.question,
        }
    }

    /// Makes a stage's next call, unless an intervention gives its text. `earlier` are the replies that `messages` may hold.
    pub(super) async fn send(
        &self,
        name: StageName,
        mut messages: Vec<Message>,
        earlier: &[&str],
    ) -> Result<Reply> {
        let id = self.begin(name, &messages);
        if let Some(text) = self.job.given_text(id) {
            return Ok(self.give(id, messages, text));
        }
        if let Some(start) = self.job.given_start(id) {
            messages.push(Message { role: Role::Assistant, content: start.clone() });
        }
        let call = self.job.call(id, messages);
        let reply = match self.calls.call(id, call.clone()).await {
            Err(Halt::Model(ModelError { too_long: Some(sizes), .. }))
                if blank::replies_overflowed(sizes, &call.messages, earlier) =>
            {
                self.calls.keep_refusal(id, call).await?
            }
            made => made?,
        };
        if reply.missing {
            self.made().last_stand_in = Some(reply.text().into());
        }
        Ok(reply)
    }

    /// Ends a stage with a text that no model wrote: the user's if there is one, and else `text`.
    pub(super) fn give(&self, id: StageId, messages: Vec<Message>, text: &str) -> Reply {
        let reply = self.job.given_text(id).map_or(text, String::as_str).into();
        let completion = Completion { reply, ..Completion::default() };
        let stage = Stage::new(id, self.variant().model_for(id.name).clone(), messages, StageState::Edited);
        self.calls.record(Change::Stage(Box::new(Stage { completion: completion.clone(), ..stage })));
        Reply { is_given: true, ..Reply::new(id, Arc::new(completion)) }
    }

    /// Returns a stand-in for a text that is made from a reply which a look-up did not find.
    pub(super) fn stand_in(&self, id: StageId, text: String) -> Reply {
        self.made().last_stand_in = Some(text.clone());
        Reply::stand_in(id, text)
    }

    /// Numbers a stage's next call. Calls begin in the order in which a method asks for them, so the numbers never vary.
    fn begin(&self, name: StageName, messages: &[Message]) -> StageId {
        let mut made = self.made();
        let draws = made.draws.entry(name).or_default();
        let id = StageId { name, draw: *draws };
        *draws += 1;
        if self.variant().method.stage(name).is_some_and(|stage| stage.rules.needs_format) {
            made.messages.insert(id, messages.to_vec());
        }
        id
    }

    fn made(&self) -> std::sync::MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// All that a template can reach of a trial, beside earlier stages. The gold answer and the explanation are
/// not among it.
pub fn given(
    stage: &StageSpec,
    question: &Question,
    asked: &Techniques,
    definitions: String,
) -> [(&'static str, String); 5] {
    let words: Vec<String> = asked.iter().map(Technique::words).collect();
    [
        ("question", question.text.clone()),
        ("options", options(question)),
        ("format", stage.format.map_or_else(|| answer::format_line(question), Into::into)),
        ("techniques", if words.is_empty() { NO_TECHNIQUES.into() } else { words.join(", ") }),
        ("definitions", definitions),
    ]
}

/// What `{{ options }}` says: a lettered line for each option, unless the question's text has them.
pub fn options(question: &Question) -> String {
    if question.layout == Layout::InText {
        return String::new();
    }
    let options = question.options.iter().enumerate();
    let lines: Vec<_> = options.map(|(index, text)| format!("{}) {}", letter(index), text.trim())).collect();
    lines.join("\n")
}

/// What `{{ definitions }}` says.
pub fn definitions(set: &Techniques) -> String {
    let lines: Vec<String> =
        set.iter().map(|one| format!("- {}: {}", one.words(), one.definition())).collect();
    if lines.is_empty() { NO_TECHNIQUES.into() } else { lines.join("\n") }
}
