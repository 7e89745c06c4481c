//! The JSON that `--jsonl` prints. Its fields are a contract.

use serde_json::{Value, json};

use crate::answer::Answer;
use crate::model::Role;
use crate::question::{Gold, Question};
use crate::trial::{
    JudgeName, MethodSpec, Note, Span, Stage, StageName, StageState, Techniques, Trial, Verdict,
};

pub fn question(question: &Question) -> Value {
    json!({
        "id": question.id,
        "question": question.text,
        "options": question.options,
        "gold": question.gold.as_ref().map(Gold::as_gold_for_programs),
        "gold_unit": question.gold.as_ref().and_then(Gold::unit),
        "type": question.kind,
        "subject": question.subject,
        "explanation": question.explanation,
    })
}

/// What a trial is listed under.
pub struct TrialNames {
    pub set: String,
    pub variant: String,
    /// What reports call the variant.
    pub label: String,
}

/// Describes a trial. Its variant's label is included only where that is not the variant's name.
pub fn trial(trial: &Trial, verdict: &Verdict, note: &Note, names: &TrialNames) -> Value {
    let Trial { job, question, .. } = trial;
    let (usage, cost) = trial.expense();
    let correction = trial.corrected(note);
    let graded_by = correction.as_ref().unwrap_or(verdict).graded_by();
    let correction = correction.map(|Verdict { answer, score, outcome, .. }| {
        json!({"answer": answer.as_ref().map(Answer::for_programs), "score": score, "outcome": outcome})
    });
    let cost_of = |stage| trial.stage(stage).map_or(Some(0.0), |call| call.completion.cost);
    let mut line = json!({
        "id": question.id,
        "variant": names.variant,
        "set": names.set,
        "model": job.variant.models_label(),
        "method": job.variant.method.name,
        "techniques": job.variant.techniques.as_ref().map(Techniques::names).unwrap_or_default(),
        "thinking": job.variant.thinking,
        "control": job.variant.control.name(),
        "sample": job.sample,
        "rotation": job.rotation,
        "options": question.options,
        "gold": question.gold.as_ref().map(Gold::as_gold_for_programs),
        "gold_unit": question.gold.as_ref().and_then(Gold::unit),
        "answer": verdict.answer.as_ref().map(Answer::for_programs),
        "answer_unit": verdict.answer.as_ref().and_then(Answer::unit),
        "score": verdict.score,
        "outcome": verdict.outcome,
        "graded_by": graded_by,
        "grader": verdict.model_grade.as_ref().map(|grade| &grade.grader),
        "grade_reason": (!verdict.why.is_empty()).then_some(&verdict.why),
        "followed_up": verdict.followed_up,
        "error": verdict.error,
        "reason": verdict.reason,
        "correction": correction,
        "usage": usage,
        "cost": cost,
        "judge_cost": cost_of(StageName::JUDGE),
        "grader_cost": cost_of(StageName::GRADER),
        "stages": trial.stages.iter().map(|stage| stage_of(&job.variant.method, stage)).collect::<Vec<_>>(),
        "spans": trial.judged().map(|judgement| spans(&judgement.spans)),
        "judge": trial.judge.as_ref().map(JudgeName::label),
        "gaps": trial.judged().map(|judgement| judgement.gaps),
        "not_judged": trial.judgement.as_ref().and_then(|judgement| judgement.as_ref().err()),
    });
    if names.label != names.variant {
        line["label"] = names.label.as_str().into();
    }
    line
}

fn stage_of(method: &MethodSpec, stage: &Stage) -> Value {
    json!({
        "name": method.label(stage.id.name),
        "draw": stage.id.draw,
        "model": stage.model,
        "system": stage.messages.iter().find(|message| message.role == Role::System).map(|message| &message.content),
        "prompt": stage.prompt(),
        "reply": stage.reply(),
        "reasoning": stage.completion.reasoning,
        "cut_off": stage.is_cut_off(),
        "mark": stage.mark,
        "reported_model": stage.completion.reported_model,
        "adaptations": stage.completion.adaptations,
        "error": if let StageState::Failed(error) = &stage.state { Some(error) } else { None },
    })
}

pub fn spans(spans: &[Span]) -> Value {
    spans.iter().map(span).collect()
}

fn span(span: &Span) -> Value {
    let highlight = span.highlight();
    json!({
        "technique": span.technique.name(),
        "start": highlight.start,
        "end": highlight.end,
        "sentences": span.sentences,
        "reason": span.reason,
        "whole_story": span.whole_story,
    })
}
