//! From a method's last reply to an outcome. Nothing is guessed.

use super::{Reply, Result, Stages};
use crate::answer::{self, Reading};
use crate::model::{Completion, Finish};
use crate::prompt::PromptName;
use crate::question::{Kind, Question};
use crate::trial::{Outcome, StageId, Trial, Verdict};

pub fn is_cut_off(completion: &Completion) -> bool {
    completion.finish == Finish::CutOff
}

pub fn read(stage: StageId, completion: &Completion, question: &Question) -> Option<Reading> {
    match (stage.prompt, is_cut_off(completion)) {
        (PromptName::Analogical, cut_off) => answer::read_last_part(&completion.reply, question, cut_off),
        (_, true) => answer::read_cut_off(&completion.reply, question),
        (_, false) => answer::read(&completion.reply, question),
    }
}

/// A user's own question, asked without options or a numeric gold, has no form of answer.
fn is_free(question: &Question) -> bool {
    question.kind == Kind::Single && question.options.is_empty()
}

pub async fn reach(trial: &Stages<'_>, solution: Reply) -> Result<Option<Verdict>> {
    if trial.any_missing() {
        return Ok(None);
    }
    let verdict = of(trial.question, solution.stage, &solution);
    if verdict.outcome != Outcome::NoAnswer || !trial.variant().follows_up() {
        return Ok(Some(verdict));
    }
    let second = trial.follow_up(&solution).await?;
    Ok((!second.missing).then(|| of(trial.question, solution.stage, &second)))
}

/// The verdict of today's reader on the replies that a stored trial ended with.
pub fn reread(trial: &Trial) -> Option<Verdict> {
    let solution = trial.verdict.as_ref()?.solution?;
    let judge =
        |id| Some(of(&trial.question, solution, &Reply::new(id, trial.stage(id)?.completion.clone().into())));
    let first = judge(solution)?;
    Some(if first.answer.is_some() { first } else { judge(PromptName::FollowUp.into()).unwrap_or(first) })
}

fn of(question: &Question, solution: StageId, last: &Reply) -> Verdict {
    let reading = read(last.stage, &last.completion, question);
    let answer = last.consensus.clone().or_else(|| reading.as_ref().map(|reading| reading.answer.clone()));
    let source = reading.filter(|reading| Some(&reading.answer) == answer.as_ref());
    let score = question
        .gold
        .as_ref()
        .and(answer.as_ref().map_or(Some(0.0), |answer| answer::score(answer, question)));
    let outcome = match &answer {
        Some(_) => Outcome::of_score(score),
        None if is_free(question) => Outcome::Unscored,
        None if is_cut_off(&last.completion) => Outcome::Truncated,
        None => Outcome::NoAnswer,
    };
    Verdict {
        outcome,
        answer,
        score,
        solution: Some(solution),
        source: source.map(|reading| (last.stage, reading.source)),
        followed_up: last.stage != solution,
        leak: None,
        error: None,
    }
}
