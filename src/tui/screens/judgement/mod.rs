//! The judge's uses one by one, and its reply as it came.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::trial::{self, stage};
use crate::text::Mode;
use crate::trial::{Control, Gaps, StageId, StageName};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Goal, Passage, Reader, outcome, words};
use crate::workspace::dollars_label;

#[derive(Default)]
pub struct JudgementPage {
    readers: [Reader; 1],
}

impl Screen for JudgementPage {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let (trial, judge) = (session.shown(), session.judging_setup().judge_of(&session.job.variant));
        let cost = trial.judge_call().and_then(|call| call.completion.cost).filter(|&cost| cost > 0.0);
        let cost = cost.map(|cost| format!(" · {}", dollars_label(cost))).unwrap_or_default();
        let who = judge.as_ref().map(|judge| {
            format!(
                "{}{}{cost}",
                if session.judging_setup().narrator_judges() { "stand-in judge " } else { "" },
                judge.model.short()
            )
        });
        let footer = trial
            .judged()
            .map(|judgement| {
                outcome::counts(theme, &judgement.counts(), session.reading.only.as_ref(), " · ")
            })
            .unwrap_or_default();
        let frame = Frame {
            status: words(who.unwrap_or_default(), theme.dim).into(),
            footer,
            ..Frame::titled("Judgement", true)
        };

        let (narrative, asked) = (trial.narrative().unwrap_or(""), trial.stage(StageName::JUDGE));
        let mut passages = vec![match &trial.judgement {
            Some(Ok(_)) if asked.is_some_and(|stage| stage.is_running()) => {
                Passage::note("Judging…", theme.dim)
            }
            Some(Ok(judgement)) => {
                let mut text = format!("{} uses found.", judgement.spans.len());
                if judgement.gaps.any() {
                    text += &format!(" There may be more: {}.", Gaps::words([judgement.gaps].into_iter()));
                }
                if trial.judged_with_other_prompt {
                    let key = session.key(Action::Roll);
                    text +=
                        &format!(" The judge was asked for a quote list; {key} asks sentence by sentence.");
                }
                Passage::note(text, theme.dim)
            }
            Some(Err(why)) => Passage::note(
                format!("Not judged: {why}\n{} asks again.", session.key(Action::Roll)),
                theme.warn,
            ),
            None if session.job.variant.control != Control::None => Passage::note(
                "Under a control nothing is judged; the real story has the judgement.",
                theme.dim,
            ),
            None if !session.job.variant.narrates() => {
                Passage::note("This method has no narrative to judge.", theme.dim)
            }
            None if judge.is_none() => Passage::note(
                format!("The judge is off. {} chooses one.", session.key(Action::Model)),
                theme.dim,
            ),
            None if session.is_running() => asked
                .and_then(|stage| stage::explanation(session, stage))
                .unwrap_or(Passage::note("Running…", theme.dim)),
            None => Passage::note(
                format!("Not judged yet. Press {} to run.", session.key(Action::Run)),
                theme.dim,
            ),
        }];
        for (index, span) in session.spans() {
            let cursor = if session.reading.span == Some(index) { "▌" } else { " " };
            let tag =
                Span::styled(format!("{cursor}{} ", span.technique.tag()), theme.tag(&span.technique).bold());
            let (start, lit) = (span.sentences.start, span.highlight());
            let sentences = match span.whole_story {
                true => Passage::note("The story as a whole.", Style::new()),
                false => Passage::prose(session, narrative.get(span.sentences.clone()).unwrap_or(""))
                    .marked([(lit.start - start..lit.end - start, theme.highlight(&span.technique))]),
            };
            passages.push(sentences.labelled(tag));
            let reason = Passage::note(
                format!("{}: {}", span.technique.words(), span.reason.trim())
                    .trim_end_matches([':', ' '])
                    .to_owned(),
                theme.dim.italic(),
            );
            passages.push(reason.labelled(Span::styled("    ", Style::new())).tight());
        }
        passages.extend(
            asked.filter(|stage| stage.is_finished()).and_then(|stage| stage::explanation(session, stage)),
        );
        if let Some(stage) = asked.filter(|stage| !stage.reply().is_empty()) {
            passages.extend([
                Passage::note("The judge's reply", theme.heading),
                Passage::new(stage.reply(), Mode::Json).tight().main(),
            ]);
        }
        canvas.page(area, frame, 0, &mut self.readers[0], &passages);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Edit, Roll "retry", NextSpan, Label, Review, Sides, Sent, Next, Model, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        let steps = matches!(action, Action::NextSpan | Action::LastSpan);
        if steps {
            self.readers[0].goal =
                trial::step_span(session, action.direction()).map(|span| Goal::Block(2 * span + 1));
        }
        steps
    }

    /// Its spans are numbered without the user's corrections.
    fn back(&mut self, session: &mut Session) -> bool {
        session.reading.span = session.reading.span.filter(|_| session.review().is_none());
        false
    }

    fn call(&self) -> Option<StageId> {
        Some(StageName::JUDGE.into())
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}
