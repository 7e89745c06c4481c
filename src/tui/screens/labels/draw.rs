//! The narrative with the user's marks and the judge's suggestions, and once it is done, the judge's marks beside it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::LabelPage;
use super::pick::Pick;
use crate::method::judge::is_of_whole_story;
use crate::trial::{Counts, Marker, Review, Span};
use crate::tui::keymap::Action;
use crate::tui::screen::Hit;
use crate::tui::screens::sides::{self, Side};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Gutter, Passage, halves, outcome, spans, split_top, words};

/// A narrower body has no room for two texts.
const TWO_COLUMNS: u16 = 70;

impl LabelPage {
    pub(super) fn draw_page(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let Some((narrative, review)) =
            session.shown().narrative().zip(session.review().cloned().or_else(|| session.review_to_edit()))
        else {
            let inside = canvas.pane(area, Frame::titled("Labels", true));
            let is_awaited = session.looking_up.is_some();
            return canvas
                .hint(inside, if is_awaited { "" } else { "This trial has no narrative to label yet." });
        };
        let [area, legend] = split_top(area, usize::from(area.height) - 1);
        draw_legend(canvas, &review, legend);

        let (shown, undecided, pick) = (self.spans(session), self.undecided(session), self.pick(session));
        let judge = judge(session).filter(|_| review.done && area.width >= TWO_COLUMNS);
        let [mut own, beside] = if judge.is_some() { halves(area) } else { [area, Rect::ZERO] };
        own.width = own.width.min(judge.as_ref().map_or(own.width, |_| beside.width));
        // With room to spare, so that the first marks do not move the text.
        let gutter = Gutter::new(narrative, &shown, &undecided, own.width.saturating_sub(4))
            .widened(judge.as_ref().map_or(Gutter::TWO_LANES, |judge| judge.gutter(narrative, own).width()));
        let gutter_width = gutter.width();

        let inside = canvas.pane(own, self.frame(session, &review, &shown, &undecided));
        let detail = |span: &Span| match undecided.contains(&span) {
            true => format!(
                "by {}: {} accepts, {} rejects",
                session.any_judgement().map(|(name, _)| name.short()).unwrap_or_default(),
                session.key(Action::Accept),
                session.key(Action::Reject)
            ),
            false => "yours".into(),
        };
        let selected = pick.as_ref().and_then(Pick::span);
        let reason = selected.map(|span| spans::reason(theme, span, &detail(span), inside.width));
        let text = canvas.foot(inside, reason.unwrap_or_default());
        let mut passage = Passage::prose(session, narrative)
            .main()
            .marked(
                undecided
                    .iter()
                    .filter(|span| !span.whole_story)
                    .map(|span| (span.highlight(), theme.tag(&span.technique).underlined())),
            )
            .marked(spans::marks(theme, &Vec::from_iter(&review.marks)))
            .marked(pick.as_ref().and_then(|pick| match pick {
                Pick::Span(span) => spans::selected(theme, span),
                Pick::Words(bytes) => Some((bytes.clone(), theme.selection.bold().underlined())),
            }));
        passage.gutter = Some(gutter);
        canvas.hit(own, Hit::Pane(0));
        canvas.read(&mut self.readers[0], text, &[passage], false);

        if let Some(judge) = judge {
            let user = Side { marker: Marker::User, spans: &review.marks, techniques: &review.techniques };
            let differing = sides::differing(narrative, &[judge.clone(), user]);
            let (inside, passage) =
                judge.frame(canvas, Rect { width: own.width, ..beside }, &differing, gutter_width);
            self.readers[1].top = self.readers[0].top;
            canvas.read(&mut self.readers[1], Rect { height: text.height, ..inside }, &[passage], false);
        }
    }

    fn frame(&self, session: &Session, review: &Review, shown: &[&Span], undecided: &[&Span]) -> Frame {
        let theme = &session.theme;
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
            _ if self.is_hidden => words("the judge's marks are hidden", theme.dim),
            0 => words("not done", theme.dim),
            count => words(format!("{count} undecided"), theme.warn),
        };
        let doubt = if undecided.iter().any(|span| span.whole_story) { "?" } else { "" };
        Frame {
            status: [state]
                .into_iter()
                .chain(spans::throughout(theme, shown, doubt).into_iter().rev())
                .collect(),
            footer: outcome::counts(theme, &Counts::of_spans(&review.marks, &review.techniques), None, " "),
            ..Frame::titled(title, true)
        }
    }
}

/// The one whose spans are suggested.
fn judge(session: &Session) -> Option<Side<'_>> {
    let (name, judgement) = session.any_judgement()?;
    Some(Side {
        marker: Marker::Judge(name.clone()),
        spans: &judgement.spans,
        techniques: &judgement.techniques,
    })
}

/// The techniques with their digits. A click on one marks too.
fn draw_legend(canvas: &mut Canvas<'_>, review: &Review, row: Rect) {
    let theme = canvas.theme;
    let entries = |is_short: bool| {
        let numbered = (1..).zip(review.techniques.iter());
        Vec::from_iter(numbered.map(|(number, technique)| {
            let name = match is_short {
                true => technique.tag().into(),
                false if is_of_whole_story(technique) => format!("{} throughout", technique.tag()),
                false => technique.words(),
            };
            let digit = if number <= 9 { format!(" {number} ") } else { " ".into() };
            Line::from(vec![
                words(digit, theme.key),
                words(name, theme.tag(technique)),
                words(" ", Style::new()),
            ])
        }))
    };
    let is_short = entries(false).iter().map(Line::width).sum::<usize>() > row.width.into();
    let mut x = row.x;
    for (index, entry) in entries(is_short).into_iter().enumerate() {
        let place = Rect { x, width: entry.width() as u16, ..row }.intersection(row);
        canvas.line(place, entry);
        canvas.hit(place, Hit::Heading(index));
        x = place.right();
    }
}
