//! The judge's highlights one by one with its reasons, and its reply as it came.

use ratatui::prelude::Style;

use super::stage;
use crate::analysis::counted;
use crate::text::Mode;
use crate::trial::{Control, Gaps, StageId, StageName};
use crate::tui::widgets::{Frame, Passage, words};
use crate::tui::{Action, Session};
use crate::workspace::dollars_label;

pub fn content(session: &Session, _: StageId) -> (Frame, Vec<Passage<'_>>) {
    let (theme, trial) = (&session.ui.theme, session.trial());
    let judge = session.judging_setup().judge_of(&trial.job.variant);
    let mut who = judge.map(|judge| judge.model.short()).unwrap_or_default();
    if let Some(cost) = trial.judge_call().and_then(|call| call.completion.cost).filter(|&cost| cost > 0.0) {
        who += &format!(" · {}", dollars_label(cost));
    }
    let mut passages = vec![summary(session)];
    let story = trial.narrative().unwrap_or("");
    for span in trial.judged().iter().flat_map(|judgement| &judgement.spans) {
        let sentences = if span.whole_story {
            Passage::note("The story as a whole.", Style::new())
        } else {
            let (start, lit) = (span.sentences.start, span.highlight());
            Passage::prose(story.get(span.sentences.clone()).unwrap_or(""))
                .marked([(lit.start - start..lit.end - start, theme.highlight(&span.technique))])
        };
        let tag = words(format!("{:4}", span.technique.tag()), theme.tag(&span.technique).bold());
        passages.push(sentences.labelled(tag));
        let reason = format!("{}: {}", span.technique.words(), span.reason.trim());
        passages.push(
            Passage::row("    ", reason.trim_end_matches([':', ' ']).to_owned()).styled(theme.dim.italic()),
        );
    }
    if let Some(call) = trial.stage(StageName::JUDGE) {
        passages.extend(stage::explanation(session, call));
        if !call.reply().is_empty() {
            passages.push(Passage::note("The judge's reply", theme.heading));
            passages.push(Passage::new(call.reply(), Mode::Json).tight().main());
        }
    }
    let frame = Frame { status: words(who, theme.dim).into(), ..Frame::titled("The judge's reasons", true) };
    (frame, passages)
}

/// Says how many highlights there are, or why there are none.
fn summary(session: &Session) -> Passage<'static> {
    let (theme, trial) = (&session.ui.theme, session.trial());
    let [run, again, model] =
        [Action::Run, Action::Resample, Action::Model].map(|action| session.key(action));
    let text = match &trial.judgement {
        _ if trial.stage(StageName::JUDGE).is_some_and(|call| call.is_running()) => "Judging…".into(),
        Some(Ok(judgement)) => {
            let mut text = format!("{} found.", counted(judgement.spans.len(), "highlight"));
            if judgement.gaps.any() {
                text += &format!(" There may be more: {}.", Gaps::words([judgement.gaps].into_iter()));
            }
            if trial.judged_with_other_prompt {
                text += &format!(" They are from an earlier prompt; {again} judges afresh.");
            }
            text
        }
        Some(Err(why)) => {
            return Passage::note(format!("Not judged: {why}\n{again} asks again."), theme.warn);
        }
        None if trial.job.variant.control != Control::None => "Only the real story is judged.".into(),
        None if !trial.job.variant.narrates() => "This method has no story to judge.".into(),
        None if session.judging_setup().judge_of(&trial.job.variant).is_none() => {
            format!("The judge is off. {model} chooses one.")
        }
        None if session.is_running() => "Running…".into(),
        None => format!("Not judged yet. Press {run} to run."),
    };
    Passage::note(text, theme.dim)
}
