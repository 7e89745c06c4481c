//! The part of a trial's runner that has its story judged.

use std::sync::{Arc, Mutex};

use super::engine::RunOptions;
use super::judging::{JudgeReuse, judge_to_ask};
use super::runner::{Runner, stand_in};
use super::{OnStatus, lock, shared_calls};
use crate::method::judge::{self, JudgeResult, by_sentence};
use crate::method::{Calls, Halt, Result};
use crate::model::{Progress, Status};
use crate::text;
use crate::trial::{
    Call, CallKey, Change, Event, Judge, JudgeName, JudgePrompt, Judgement, Stage, StageName, StageState,
};
use crate::workspace::store::{Lookup, StoredJudgement};

/// How a story gets its judgement.
pub(super) enum ChosenJudge {
    /// A judgement that was made sentence by sentence stands as it is stored, without its many calls being read.
    Stored(StoredJudgement),
    BySentence(Judge),
    OneCall {
        judge: Judge,
        /// The judge would get another prompt now, and has this one for the sake of a stored reply.
        is_kept: bool,
    },
}

impl ChosenJudge {
    fn name(&self) -> JudgeName {
        match self {
            Self::Stored(stored) => stored.judge.clone(),
            Self::BySentence(judge) | Self::OneCall { judge, .. } => judge.name(),
        }
    }
}

impl Runner<'_> {
    /// Judges the story, if there is one. A failure is recorded as the judgement, and is returned too.
    pub async fn judge(&self, wanted: &Judge, reuse: JudgeReuse) -> Result<()> {
        let Some(story) = self.story_or_stand_in() else { return Ok(()) };
        self.record(Change::Judge { name: wanted.name(), with_other_prompt: false });
        let judged = async {
            let chosen = self.choose_judge(wanted, &story, reuse).await?;
            let with_other_prompt = matches!(chosen, ChosenJudge::OneCall { is_kept: true, .. });
            self.record(Change::Judge { name: chosen.name(), with_other_prompt });
            self.ask_judge(chosen, &story).await
        };
        match judged.await {
            Ok(Some(judgement)) => self.record(Change::Judgement(judgement)),
            Ok(None) => {}
            Err(halt) => {
                self.record(Change::Judgement(Err(halt.to_string())));
                return Err(halt);
            }
        }
        Ok(())
    }

    fn story_or_stand_in(&self) -> Option<String> {
        let trial = lock(&self.trial);
        let stage = trial.stage(trial.job.variant.method.narrative?)?;
        match stage.state {
            StageState::Missing => Some(stand_in(stage.id, stage.key)),
            _ => Some(stage.reply().to_owned()),
        }
    }

    pub(super) async fn choose_judge(
        &self,
        wanted: &Judge,
        story: &str,
        reuse: JudgeReuse,
    ) -> Result<ChosenJudge> {
        let (engine, name) = (self.engine, wanted.name());
        let mut stored = self.checked(engine.store.judgements(story))?;
        stored.retain(|one| one.judge.stands_for(&name) && one.judgement.is_ok());
        if let Some(one) = stored.iter().find(|one| one.judge.prompt() == JudgePrompt::SentenceQuestions) {
            return Ok(ChosenJudge::Stored(one.clone()));
        }
        let one_call = self.checked(judge_to_ask(&engine.store, wanted, story, reuse))?;
        let is_answered = reuse == JudgeReuse::AnyBuiltInPrompt
            && (!stored.is_empty() || self.has_readable_reply(&one_call, story)?);
        if let (Some(options), false) = (self.live, is_answered)
            && let Some(call) = engine.first_question(wanted).await
        {
            engine.call(call, options.priority, self.judge_status(options)).await?;
        }
        Ok(match self.checked(engine.sentence_judge(wanted))? {
            Some(judge) if !is_answered && !text::sentences(story).is_empty() => {
                ChosenJudge::BySentence(judge)
            }
            by_sentence => {
                let is_kept = by_sentence.is_some() || one_call.prompt != wanted.prompt;
                ChosenJudge::OneCall { judge: one_call, is_kept }
            }
        })
    }

    /// Whether the store has a usable reply of `judge`, such as one that is reused from a bundle.
    fn has_readable_reply(&self, judge: &Judge, story: &str) -> Result<bool> {
        let call = judge::call(judge, story)?;
        let Lookup::Hit(stored) = self.checked(self.engine.store.look_up(&call))? else { return Ok(false) };
        Ok(judge::read(&stored.completion, story, &judge.techniques, &judge.model).is_ok())
    }

    /// The judge's reading of a story, or `None` if a look-up does not find it.
    pub(super) async fn ask_judge(&self, chosen: ChosenJudge, story: &str) -> Result<Option<JudgeResult>> {
        let store = &self.engine.store;
        let (judge, reading) = match (chosen, self.live) {
            (ChosenJudge::Stored(stored), _) => {
                if let Some(call) = self.checked(store.judge_call(&stored))? {
                    self.record(Change::Stage(Box::new(call)));
                }
                return Ok(Some(stored.judgement));
            }
            (ChosenJudge::BySentence(judge), None) => {
                let call = by_sentence::story_call(&judge, story);
                self.stand_in_reply(judge_stage(&call, StageState::Missing), call.key(), call);
                return Ok(None);
            }
            (ChosenJudge::OneCall { judge, .. }, None) => return judge::judge(self, &judge, story).await,
            (ChosenJudge::BySentence(judge), Some(options)) => {
                let judgement = self.judge_by_sentence(&judge, story, options).await?;
                (judge, Some(Ok(judgement)))
            }
            (ChosenJudge::OneCall { judge, .. }, Some(_)) => {
                // A later run finds the reply under this cap, whatever cap it has itself.
                self.checked(store.add_judge_cap(judge.max_tokens))?;
                let reading = judge::judge(self, &judge, story).await?;
                (judge, reading)
            }
        };
        if let (Some(call), Some(judgement)) = (lock(&self.trial).judge_call(), &reading) {
            self.checked(store.save_judgement(story, &judge, call, judgement))?;
        }
        Ok(reading)
    }

    /// Asks about each sentence. The trial shows all those calls as one stage, which ends as the call about the story.
    async fn judge_by_sentence(&self, judge: &Judge, story: &str, options: &RunOptions) -> Result<Judgement> {
        let story_call = by_sentence::story_call(judge, story);
        let at_work = StageState::Waiting(Status::Loading("going sentence by sentence".into()));
        self.record(Change::Stage(Box::new(judge_stage(&story_call, at_work))));
        let keys: Mutex<Vec<CallKey>> = Mutex::default();
        let ask = |call: Call| async {
            let stored = match self.checked(self.engine.store.look_up(&call))? {
                Lookup::Hit(stored) => stored,
                Lookup::Miss(key) => {
                    let listener = Arc::new(|_: &Progress<'_>| ());
                    shared_calls::join(self.engine, key, call, options.priority, listener).await?
                }
            };
            lock(&keys).push(stored.key);
            Ok::<_, Halt>(stored.completion)
        };
        let judged = by_sentence::judge(judge, story, ask).await;
        self.checked(self.engine.store.keep_for_judgement(story, &lock(&keys)))?;
        match &judged {
            Ok(_) => drop(self.call(StageName::JUDGE.into(), story_call).await?),
            Err(halt) => {
                let failed = judge_stage(&story_call, StageState::Failed(halt.to_string()));
                self.record(Change::Stage(Box::new(failed)));
            }
        }
        judged
    }

    /// Shows a call's status, such as the download of its model, as that of the trial's judge.
    fn judge_status(&self, options: &RunOptions) -> OnStatus {
        let (trial, on_event) = (lock(&self.trial).id, options.on_event.clone());
        Arc::new(move |status| {
            on_event(Event { trial, change: Change::Status(StageName::JUDGE.into(), status) })
        })
    }
}

fn judge_stage(call: &Call, state: StageState) -> Stage {
    Stage::new(StageName::JUDGE.into(), call.model.clone(), call.messages.clone(), state)
}
