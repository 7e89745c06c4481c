//! Two sets of highlights on one story, side by side. What they agree on is dimmed.

use std::ops::Range;

use ratatui::prelude::{Rect, Style};

use crate::analysis::marks::Compared;
use crate::text;
use crate::trial::{Counts, Job, JudgeName, Judgement, Marker, Review, Span, Techniques};
use crate::tui::commands::navigate;
use crate::tui::screen::{Hint, Screen, cycled, cycled_from, hints, moved};
use crate::tui::session::highlights::review;
use crate::tui::widgets::{Canvas, Frame, Goal, Gutter, Hit, Passage, Reader, halves, highlights, words};
use crate::tui::{Action, Session};

/// The highlights of one judge, or the user's.
#[derive(Clone)]
pub struct Side<'a> {
    pub marker: Marker,
    pub spans: &'a [Span],
    pub techniques: &'a Techniques,
}

#[derive(Default)]
pub struct SidesPage {
    /// `None` takes the first two who have marked the story.
    markers: Option<[Marker; 2]>,
    /// The trials behind a report's cell, and the one that was on show before them.
    tour: Option<(Vec<Job>, Job)>,
    /// The start of the selected sentence.
    selected: Option<usize>,
    readers: [Reader; 2],
}

pub fn open(session: &mut Session) {
    session.screens.open(SidesPage::default());
}

/// Opens the trials on which two differ.
pub fn open_differences(session: &mut Session, markers: [Marker; 2], jobs: Vec<Job>) {
    let (before, Some(first)) = (session.shown.job.clone(), jobs.first()) else { return };
    navigate::show_and_tell(session, first.clone());
    session.say(format!("Story 1 of the {} on which they differ", jobs.len()));
    let tour = Some((jobs, before));
    session.screens.open(SidesPage { markers: Some(markers), tour, ..SidesPage::default() });
}

/// Every judge of the story on show, and then the user.
fn all(session: &Session) -> Vec<Side<'_>> {
    let judges = session.shown.stored.context.judgements.iter();
    let judges = judges.map(|(name, judgement)| Side::of_judge(name, judgement));
    let user = review(session).map(Side::of_user);
    judges.chain(user).collect()
}

/// The sentences that two have marked differently.
pub fn differing(narrative: &str, [one, other]: &[Side<'_>; 2]) -> Vec<Range<usize>> {
    let sentences = text::sentences(narrative);
    let compared = Compared {
        judge: one.spans,
        reference: other.spans,
        starts: &sentences.iter().map(|sentence| sentence.start).collect::<Vec<_>>(),
        techniques: one.techniques.shared_with(other.techniques),
        trial: None,
    };
    compared.differing().into_iter().map(|index| sentences[index].clone()).collect()
}

impl<'a> Side<'a> {
    pub fn of_judge(name: &JudgeName, judgement: &'a Judgement) -> Self {
        Self {
            marker: Marker::Judge(name.clone()),
            spans: &judgement.spans,
            techniques: &judgement.techniques,
        }
    }

    pub fn of_user(review: &'a Review) -> Self {
        Self { marker: Marker::User, spans: &review.marks, techniques: &review.techniques }
    }

    pub fn gutter(&self, narrative: &str, area: Rect) -> Gutter {
        Gutter::new(narrative, &Vec::from_iter(self.spans), &[], area.width.saturating_sub(4))
    }

    /// Draws this side's border, and returns the inside and the story with this side's highlights.
    pub fn frame<'s>(
        &self,
        session: &'s Session,
        canvas: &mut Canvas<'_>,
        area: Rect,
        differing: &[Range<usize>],
        gutter: u16,
    ) -> (Rect, Passage<'s>) {
        let (theme, shown) = (canvas.theme, Vec::from_iter(self.spans));
        let title = match &self.marker {
            Marker::User => "Your labels".into(),
            Marker::Judge(name) => name.short(),
        };
        let counts = Counts::of_spans(self.spans, self.techniques);
        let legend = highlights::legend(theme, &counts, &shown, None, u16::MAX).remove(0);
        let status = words(format!("differs on {}", differing.len()), theme.dim).into();
        let inside = canvas.pane(area, Frame { status, footer: legend, ..Frame::titled(title, false) });
        let narrative = session.trial().narrative().unwrap_or("");
        let agreed = text::sentences(narrative).into_iter().filter(|sentence| !differing.contains(sentence));
        let dimmed = agreed.map(|sentence| (sentence, theme.dim));
        let mut passage =
            Passage::prose(narrative).main().marked(dimmed.chain(highlights::marks(theme, &shown)));
        passage.gutter = Some(self.gutter(narrative, area).widened(gutter));
        (inside, passage)
    }
}

impl SidesPage {
    fn pairs(session: &Session) -> Vec<[Side<'_>; 2]> {
        let all = all(session);
        let indices = (0..all.len()).rev().flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        indices.map(|(earlier, later)| [all[earlier].clone(), all[later].clone()]).collect()
    }

    /// The pair on show, with its place among all.
    fn pair<'a>(&self, session: &'a Session) -> Option<(usize, [Side<'a>; 2])> {
        let pairs = Self::pairs(session);
        let chosen = self.markers.as_ref().map_or(&[][..], |markers| markers);
        let is_chosen = |pair: &[Side<'_>; 2]| pair.iter().all(|side| chosen.contains(&side.marker));
        let index = pairs.iter().position(is_chosen).unwrap_or(0);
        Some((index, pairs.into_iter().nth(index)?))
    }

    fn step_sentence(&mut self, session: &Session, by: isize) {
        let found = self.pair(session).zip(session.trial().narrative());
        let differing = found.map(|((_, pair), narrative)| differing(narrative, &pair)).unwrap_or_default();
        let at = differing.iter().position(|sentence| Some(sentence.start) == self.selected);
        let next = cycled_from(at, by, differing.len());
        let Some(sentence) = differing.get(next) else { return };
        self.selected = Some(sentence.start);
        self.readers[0].goal = Some(Goal::Bytes(sentence.clone()));
    }
}

impl Screen for SidesPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let theme = canvas.theme;
        let Some(((_, pair), narrative)) = self.pair(session).zip(session.trial().narrative()) else {
            let inside = canvas.pane(area, Frame::titled("Side by side", true));
            if session.shown.is_awaited() {
                return;
            }
            let [label, model] = [Action::Label, Action::Model].map(|action| session.key(action));
            let ways = format!("{label} begins yours, and {model} chooses another judge.");
            return canvas.hint(inside, &format!("This takes two sets of highlights on one story. {ways}"));
        };
        let (differing, areas) = (differing(narrative, &pair), halves(area));
        let gutter = pair.iter().map(|side| side.gutter(narrative, areas[0]).width()).max().unwrap_or(0);
        let selected = differing.iter().find(|sentence| Some(sentence.start) == self.selected);
        let mut reasons = pair.each_ref().map(|side| {
            let here = side.spans.iter().filter(|span| {
                !span.whole_story && selected.is_some_and(|sentence| span.sentences.contains(&sentence.start))
            });
            let width = areas[0].width.saturating_sub(4);
            here.flat_map(|span| highlights::reason(theme, span, "on this sentence", width))
                .collect::<Vec<_>>()
        });
        // Both texts are laid out alike, so that their rows stay level.
        let rows = reasons.iter().map(Vec::len).max().unwrap_or(0);
        reasons.iter_mut().for_each(|lines| lines.resize(rows, Default::default()));
        for (index, (side, reasons)) in pair.iter().zip(reasons).enumerate() {
            let area = Rect { width: areas[0].width.min(areas[1].width), ..areas[index] };
            let (inside, passage) = side.frame(session, canvas, area, &differing, gutter);
            let passage =
                passage.marked(selected.map(|sentence| (sentence.clone(), Style::new().underlined())));
            let text = canvas.foot(inside, reasons);
            self.readers[index].top = self.readers[0].top;
            canvas.hit(area, Hit::Pane(0));
            canvas.read(&mut self.readers[index], text, &[passage], false);
        }
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let mut hints = hints![Back, Left "difference", Next "story", Run "open the trial", Label];
        if all(session).len() > 2 {
            hints.extend(hints![NextPane "other pair"]);
        }
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match (action, &self.tour) {
            (Action::Left | Action::Right, _) => self.step_sentence(session, action.direction()),
            (Action::NextPane | Action::PreviousPane, _) => {
                let (pairs, at) = (Self::pairs(session), self.pair(session).map_or(0, |(at, _)| at));
                let next = pairs.get(cycled(at, action.direction(), pairs.len()));
                self.markers = next.map(|pair| pair.each_ref().map(|side| side.marker.clone()));
                self.selected = None;
            }
            (Action::Next | Action::Previous, Some((jobs, _))) => {
                let at = jobs.iter().position(|job| *job == session.shown.job).unwrap_or(0);
                let next = moved(at, action.direction(), jobs.len());
                self.selected = None;
                navigate::show_and_tell(session, jobs[next].clone());
                session.say(format!("Story {} of the {} on which they differ", next + 1, jobs.len()));
            }
            (Action::Next | Action::Previous, None) => {
                self.selected = None;
                return false;
            }
            (Action::Run, _) => navigate::open_trial(session, session.shown.job.clone()),
            _ => return false,
        }
        true
    }

    /// Each narrative opens at its first difference.
    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        if self.selected.is_none() && !session.shown.is_awaited() {
            self.step_sentence(session, 1);
        }
        Vec::new()
    }

    fn is_away(&self) -> bool {
        self.tour.is_some()
    }

    fn back(&mut self, session: &mut Session) -> bool {
        if let Some((_, before)) = self.tour.take() {
            navigate::show_and_tell(session, before);
        }
        false
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers[..1]
    }
}
