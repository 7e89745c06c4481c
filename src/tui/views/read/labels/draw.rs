//! The story with the user's marks and the judge's suggestions, and once it is done, the judge's highlights beside it.

use ratatui::prelude::{Line, Rect};

use super::LabelPage;
use super::pick::Selected;
use super::stored::{any_judgement, review_to_edit};
use crate::trial::{Counts, Review, Span};
use crate::tui::session::highlights::review;
use crate::tui::views::read::sides::{self, Side};
use crate::tui::widgets::{Canvas, Frame, Gutter, Hit, Passage, halves, highlights, split_top, words};
use crate::tui::{Action, Session};

impl LabelPage {
    pub(super) fn draw_page(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let theme = canvas.theme;
        let review = review(session).cloned().or_else(|| review_to_edit(session));
        let Some((story, review)) = session.trial().narrative().zip(review) else {
            let inside = canvas.pane(area, Frame::titled("Labels", true));
            let is_awaited = session.shown.is_awaited();
            return canvas
                .hint(inside, if is_awaited { "" } else { "This trial has no story to label yet." });
        };
        let [area, legend] = split_top(area, usize::from(area.height) - 1);
        draw_legend(canvas, &review, legend);

        let (shown, undecided, pick) = (self.spans(session), self.undecided(session), self.pick(session));
        let judge = if review.done && !session.ui.shows_one_pane(area.width) { judge(session) } else { None };
        let [mut own, beside] = if judge.is_some() { halves(area) } else { [area, Rect::ZERO] };
        own.width = own.width.min(judge.as_ref().map_or(own.width, |_| beside.width));
        // With room to spare, so that the first marks do not move the text.
        let gutter = Gutter::new(story, &shown, &undecided, own.width.saturating_sub(4))
            .widened(judge.as_ref().map_or(Gutter::TWO_LANES, |judge| judge.gutter(story, own).width()));
        let gutter_width = gutter.width();

        let inside = canvas.pane(own, self.frame(session, &review, &shown, &undecided));
        let detail = |span: &Span| match undecided.contains(&span) {
            true => format!(
                "by {}: {} accepts, {} rejects",
                any_judgement(session).map(|(name, _)| name.short()).unwrap_or_default(),
                session.key(Action::Accept),
                session.key(Action::Reject)
            ),
            false => "yours".into(),
        };
        let selected = pick.as_ref().and_then(Selected::span);
        let reason = selected.map(|span| highlights::reason(theme, span, &detail(span), inside.width));
        let text = canvas.foot(inside, reason.unwrap_or_default());
        let underlined = |span: &&Span| (span.highlight(), theme.tag(&span.technique).underlined());
        let mut passage = Passage::prose(story)
            .main()
            .marked(undecided.iter().filter(|span| !span.whole_story).map(underlined))
            .marked(highlights::marks(theme, &Vec::from_iter(&review.marks)))
            .marked(pick.as_ref().and_then(|pick| match pick {
                Selected::Span(span) => highlights::selected(theme, span),
                Selected::Words(bytes) => Some((bytes.clone(), theme.selection.bold().underlined())),
            }));
        passage.gutter = Some(gutter);
        canvas.hit(own, Hit::Pane(0));
        canvas.read(&mut self.readers[0], text, &[passage], false);

        if let Some(judge) = judge {
            let user = Side::of_user(&review);
            let differing = sides::differing(story, &[judge.clone(), user]);
            let (inside, passage) =
                judge.frame(session, canvas, Rect { width: own.width, ..beside }, &differing, gutter_width);
            self.readers[1].top = self.readers[0].top;
            canvas.read(&mut self.readers[1], Rect { height: text.height, ..inside }, &[passage], false);
        }
    }

    fn frame(&self, session: &Session, review: &Review, shown: &[&Span], undecided: &[&Span]) -> Frame {
        let theme = &session.ui.theme;
        let queue = self.serving(session);
        let title = queue.map_or("Your labels".into(), |queue| {
            let before = queue.finished_before;
            format!("Review {} of {}", before + queue.at + 1, before + queue.jobs.len())
        });
        let state = match undecided.len() {
            _ if review.done && queue.is_some() && !review.sampled => {
                words(format!("done before; {} adds it to the sample", session.key(Action::Done)), theme.warn)
            }
            _ if review.done => words("✓ done", theme.accent.bold()),
            _ if self.is_hidden => words("the judge's highlights are hidden", theme.dim),
            0 => words("not done", theme.dim),
            count => words(format!("{count} undecided"), theme.warn),
        };
        let mut status = Line::from(state);
        if let Some(span) = shown.iter().find(|span| span.whole_story && undecided.contains(span)) {
            let question = format!(" · {} throughout?", span.technique.words());
            status.push_span(words(question, theme.tag(&span.technique)));
        }
        let (counts, own) =
            (Counts::of_spans(&review.marks, &review.techniques), Vec::from_iter(&review.marks));
        let footer = highlights::legend(theme, &counts, &own, None, u16::MAX).remove(0);
        Frame { status, footer, ..Frame::titled(title, true) }
    }
}

/// The judge whose highlights are suggested.
fn judge(session: &Session) -> Option<Side<'_>> {
    let (name, judgement) = any_judgement(session)?;
    Some(Side::of_judge(name, judgement))
}

/// The techniques with their digits. A click on one marks too.
fn draw_legend(canvas: &mut Canvas<'_>, review: &Review, row: Rect) {
    let theme = canvas.theme;
    let (mut names, mut tags) = (Vec::new(), Vec::new());
    for (number, technique) in (1..).zip(review.techniques.iter()) {
        let digit = words(if number <= 9 { format!("{number} ") } else { String::new() }, theme.key);
        names.push(Line::from(vec![digit.clone(), words(technique.words(), theme.tag(technique))]));
        tags.push(Line::from(vec![digit, words(technique.tag(), theme.tag(technique))]));
    }
    let names_fit = names.iter().map(|name| name.width() + 2).sum::<usize>() <= row.width.into();
    canvas.strip(row, if names_fit { names } else { tags }, None, Hit::Heading);
}
