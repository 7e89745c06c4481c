//! Turns a method's last reply into a verdict. Nothing is guessed.

use super::{Halt, Reply, Result, Stages};
use crate::answer::{self, FoundAnswer, ReplyEnd};
use crate::question::Question;
use crate::trial::{MethodSpec, Outcome, StageId, StageName, Trial, Verdict};

/// Reads the answer in a reply, in the way that suits its stage and its ending.
pub fn read(method: &MethodSpec, reply: &Reply, question: &Question) -> Option<FoundAnswer> {
    let in_last_part = method.stage(reply.stage.name).is_some_and(|stage| stage.answers_in_last_part);
    match (in_last_part, reply.is_cut_off()) {
        (true, true) => answer::read_last_part(reply.text(), question, ReplyEnd::CutOff),
        (true, false) => answer::read_last_part(reply.text(), question, ReplyEnd::Complete),
        (false, true) => answer::read_cut_off(reply.text(), question),
        (false, false) => answer::read(reply.text(), question),
    }
}

/// The verdict of a trial whose method could not get to its last stage. `None` while a call is missing.
pub fn ended_early(trial: &Stages<'_>, outcome: Outcome, reason: String) -> Option<Verdict> {
    let verdict = Verdict { reason: Some(reason), ..Verdict::bare(outcome) };
    if trial.last_stand_in().is_some() { None } else { Some(verdict.scored(trial.question)) }
}

/// The verdict on a solution, after a follow-up if it names no answer. `None` while a call is missing.
pub async fn reach(trial: &Stages<'_>, solution: Reply) -> Result<Option<Verdict>> {
    if trial.last_stand_in().is_some() {
        return Ok(None);
    }
    let verdict = verdict_on(&trial.variant().method, trial.question, solution.stage, &solution);
    // A follow-up to a reply without text would be a second try at the question.
    if let Err(blank) = trial.require_text(&solution) {
        return Ok(Some(Verdict { reason: Some(blank.to_string()), ..verdict }));
    }
    if verdict.outcome != Outcome::NoAnswer || !trial.variant().follows_up() {
        return Ok(Some(verdict));
    }
    let second = match trial.follow_up(&solution).await {
        // As an error the trial would be left out, and with it just the replies that went worst.
        Err(Halt::Model(error)) if error.is_lasting => {
            return Ok(Some(Verdict { reason: Some(format!("the follow-up failed: {error}")), ..verdict }));
        }
        second => second?,
    };
    if second.missing {
        return Ok(None);
    }
    let reason = trial.require_text(&second).err().map(|blank| blank.to_string());
    if second.completion.was_refused() {
        return Ok(Some(Verdict { reason, ..verdict }));
    }
    Ok(Some(Verdict {
        reason,
        ..verdict_on(&trial.variant().method, trial.question, solution.stage, &second)
    }))
}

/// The verdict of today's reader on the replies that a stored trial ended with.
pub fn reread(trial: &Trial) -> Option<Verdict> {
    let solution = trial.verdict.as_ref()?.solution?;
    let read = |id| {
        let stage = trial.stage(id).filter(|stage| stage.is_finished())?;
        let reply = Reply::new(id, stage.completion.clone().into());
        Some(verdict_on(&trial.job.variant.method, &trial.question, solution, &reply))
    };
    let mut verdict = read(solution)?;
    let was_asked_again =
        trial.stage(StageName::FOLLOW_UP).is_some_and(|stage| !stage.completion.was_refused());
    if verdict.answer.is_none() && was_asked_again {
        verdict = read(StageName::FOLLOW_UP.into()).unwrap_or(verdict);
    }
    let old = trial.verdict.clone()?;
    let model_grade = if verdict.answer == old.answer { old.model_grade.clone() } else { None };
    let Verdict { outcome, answer, source, followed_up, .. } = verdict;
    let chain_votes = super::votes_of_first_chains(trial);
    Some(
        Verdict { outcome, answer, source, followed_up, model_grade, chain_votes, why: String::new(), ..old }
            .scored(&trial.question),
    )
}

/// The verdict on `last`, which is the reply of the stage `solution` or of its follow-up.
fn verdict_on(method: &MethodSpec, question: &Question, solution: StageId, last: &Reply) -> Verdict {
    let reading = read(method, last, question);
    let answer = last.consensus.clone().or_else(|| reading.as_ref().map(|reading| reading.answer.clone()));
    let source = reading.filter(|reading| Some(&reading.answer) == answer.as_ref());
    let without_answer = if question.is_open() {
        Outcome::Unscored
    } else if last.is_cut_off() {
        Outcome::Truncated
    } else {
        Outcome::NoAnswer
    };
    let verdict = Verdict {
        answer,
        solution: Some(solution),
        source: source.map(|reading| (last.stage, reading.source)),
        followed_up: last.stage != solution,
        ..Verdict::bare(without_answer)
    };
    verdict.scored(question)
}
