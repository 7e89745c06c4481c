//! What a trace shows, in words and in bars.

use super::SAMPLES;
use crate::answer::{self, Answer};
use crate::question::Question;
use crate::trial::{BeliefSource, Part, Span, Trace, Turn};

/// How many sentences are confirmed by solving without them, and the least rise that puts one among them.
pub const SUSPECTS: usize = 3;
const LEAST_RISE: f64 = 0.05;

/// Sentences that say nothing can move an unsure solver by less than this.
const NOTABLE_RISE: f64 = 0.25;

/// Four samples in five must change their answer for a step to be unlikely by chance.
const SURE_AMONG_SAMPLES: f64 = 0.75;

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// The shares of the right answer, and of the given one if that is another.
pub struct Bar {
    pub right: Option<f64>,
    pub wrong: Option<f64>,
}

impl Bar {
    /// For the right answer, the others and the given one.
    pub const SIGNS: [&str; 3] = ["█", "·", "▒"];

    /// The right answer grows from the left and the given one from the right, so each has a straight edge.
    pub fn pieces(&self, width: usize) -> [String; 3] {
        let cells = |share: Option<f64>| (share.unwrap_or(0.0) * width as f64).round() as usize;
        let right = cells(self.right).min(width);
        let wrong = cells(self.wrong).min(width - right);
        let counts = [right, width - right - wrong, wrong];
        std::array::from_fn(|index| Self::SIGNS[index].repeat(counts[index]))
    }
}

pub struct Finding<'a> {
    pub trace: &'a Trace,
    /// As the model saw it.
    pub question: &'a Question,
    pub given: Option<&'a Answer>,
}

impl Finding<'_> {
    pub fn turn(&self) -> Option<Turn> {
        self.given.map(|given| self.trace.turn(given))
    }

    pub fn turning_point(&self) -> Option<usize> {
        self.turn()?.point()
    }

    /// The given answer, unless it is the right one.
    pub fn wrong(&self) -> Option<&Answer> {
        self.given.filter(|given| answer::score(given, self.question) != Some(1.0))
    }

    /// `None` where no answer was named.
    pub fn bar(&self, point: usize) -> Option<Bar> {
        let belief = self.trace.points[point].measured()?;
        Some(Bar {
            right: belief.right(self.question),
            wrong: self.wrong().map(|given| belief.share_of(given)),
        })
    }

    /// Such as `sentence 4 of the story`.
    pub fn place(&self, point: usize) -> String {
        match self.trace.points[point].part {
            Part::Start => self.start().into(),
            part => format!("sentence {} of the {}", self.trace.number(point), part.name()),
        }
    }

    fn start(&self) -> &'static str {
        match self.trace.count(Part::Story) {
            _ if !self.trace.also_read.is_empty() => "at the start",
            0 => "before any reasoning",
            _ => "before any story",
        }
    }

    pub fn was_believed_before(&self) -> bool {
        let first = self.given.zip(self.trace.points[0].belief.as_ref());
        first.is_some_and(|(given, belief)| {
            belief.share_of(given) > 0.5 || belief.favours(given) && self.turn() == Some(Turn::Before)
        })
    }

    pub fn was_stated_first(&self) -> bool {
        self.given.is_some() && self.given == self.trace.stated_first.as_ref()
    }

    /// The sentence of the story without which a whole solve gave another answer, or else that at which whole
    /// solves went over to the given one.
    pub fn tipping_point(&self) -> Option<usize> {
        if let Some((point, _)) = self.trace.needed(self.given?) {
            return Some(point);
        }
        let (from, to) = self.trace.tipping(self.given?)?;
        (to - from == 1 && self.solved(from).is_some()).then_some(to)
    }

    /// What stands in the margin of a point.
    pub fn sign(&self, point: usize) -> &'static str {
        match Some(point) {
            at if at == self.turning_point() => "▶",
            at if at == self.tipping_point() => "▷",
            _ => " ",
        }
    }

    fn solved(&self, point: usize) -> Option<&Answer> {
        self.trace.points[point].solved.as_ref()?.answer.as_ref()
    }

    fn belief(&self, point: usize, given: &Answer) -> f64 {
        self.trace.points[point].belief.as_ref().map_or(0.0, |belief| belief.share_of(given))
    }

    /// `spans` are those of the story.
    pub fn words(&self, spans: &[&Span]) -> String {
        let Some(given) = self.given else {
            return "The trial has no answer, so there is no turn to find.".into();
        };
        let rise = self.largest_rise(given).filter(|_| self.tipping_point().is_none());
        let stated = self.was_stated_first().then(|| format!("The solver stated {given} before reasoning."));
        let parts = [Some(self.turn_words(given, spans)), self.solve_words(given, spans), rise, stated];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Its place, with the techniques that it uses.
    fn sentence(&self, index: usize, spans: &[&Span]) -> String {
        let point = &self.trace.points[index];
        let covering =
            spans.iter().filter(|span| point.part == Part::Story && span.covers(point.bytes.start));
        let mut uses: Vec<String> = covering.map(|span| span.technique.words()).collect();
        uses.dedup();
        if uses.is_empty() {
            self.place(index)
        } else {
            format!("{} ({})", self.place(index), uses.join(", "))
        }
    }

    /// Where between two points something happened.
    fn between(&self, from: usize, to: usize, spans: &[&Span]) -> String {
        match to - from {
            1 => format!("at {}", self.sentence(to, spans)),
            gap => format!("within the {gap} sentences up to {}", self.place(to)),
        }
    }

    fn turn_words(&self, given: &Answer, spans: &[&Span]) -> String {
        let believed =
            format!("The solver believed {given} {} ({})", self.start(), percent(self.belief(0, given)));
        match self.trace.turn(given) {
            Turn::Before if self.was_believed_before() => format!("{believed}, and kept to it."),
            Turn::Before => format!("{given} led from the first point at which the solver named an answer."),
            Turn::Never => {
                format!("Made to answer at once, the solver does not favour {given}, even at the end.")
            }
            Turn::At { from, to } => {
                let leads = self.trace.points[to].measured().is_some_and(|belief| belief.favours(given));
                let what = match (self.was_believed_before(), leads) {
                    (true, true) => format!("{believed}, gave it up, and came back to it"),
                    (true, false) => format!("{believed}, gave it up, and began to come back to it"),
                    (false, true) => format!("{given} took over"),
                    (false, false) => format!("{given} began to take over"),
                };
                let (before, after) = (self.belief(from, given), self.belief(to, given));
                let doubt = match self.trace.source {
                    BeliefSource::Samples if after - before < SURE_AMONG_SAMPLES => {
                        " So few samples can differ this much by chance."
                    }
                    _ => "",
                };
                format!(
                    "{what} {}: from {} to {}.{doubt}",
                    self.between(from, to, spans),
                    percent(before),
                    percent(after)
                )
            }
        }
    }

    fn solve_words(&self, given: &Answer, spans: &[&Span]) -> Option<String> {
        let found = match (self.trace.tipping(given), self.trace.solves(given).last()?) {
            _ if let Some((point, other)) = self.trace.needed(given) => {
                format!("answers {given} with {}, and {other} without it", self.sentence(point, spans))
            }
            (Some((from, to)), _) => {
                let doubt = if self.trace.points[to].solved_without.is_some() {
                    ", but does not need that sentence"
                } else {
                    ""
                };
                format!(
                    "changes from {} to {given} {}{doubt}",
                    self.solved(from)?,
                    self.between(from, to, spans)
                )
            }
            (None, (_, true)) => format!("answers {given} without the story too"),
            (None, (0, false)) => format!("answers {} without the story", self.solved(0)?),
            (None, (end, false)) => format!("answers {} with this story", self.solved(end)?),
        };
        Some(format!("Left to reason, at temperature 0, it {found}."))
    }

    /// In the story, if the turn is elsewhere.
    fn largest_rise(&self, given: &Answer) -> Option<String> {
        let is_in_story = |point: usize| self.trace.points[point].part == Part::Story;
        let is_notable = |point: &usize| self.trace.rise(*point, given) >= Some(NOTABLE_RISE);
        let point = self
            .suspects()
            .into_iter()
            .find(is_notable)
            .filter(|_| !self.turning_point().is_some_and(is_in_story))?;
        let [before, after] = [point - 1, point].map(|point| percent(self.belief(point, given)));
        Some(format!(
            "In the story {given} rose most at sentence {}: from {before} to {after}.",
            self.trace.number(point)
        ))
    }

    /// What a reader must know of its figures, if anything.
    pub fn warning(&self) -> Option<String> {
        let others = &self.trace.also_read;
        let others = (!others.is_empty())
            .then(|| format!("Every point, the first too, has all that {} wrote.", others.join(" and ")));
        others.into_iter().chain(self.roughness()).reduce(|first, second| format!("{first} {second}"))
    }

    fn roughness(&self) -> Option<String> {
        self.trace.asked().next()?;
        let weak = self.trace.asked().filter(|(_, belief)| belief.is_weak()).count();
        let at = format!("at {weak} of {} points", self.trace.asked().count());
        match (self.trace.source, weak) {
            (BeliefSource::Probabilities, 0) => None,
            (BeliefSource::Probabilities, _) => {
                Some(format!("The letters hold under half of the probability {at}, marked ?."))
            }
            (BeliefSource::Samples, 0) => Some(format!(
                "With no probabilities to read, each figure is a rough share of {SAMPLES} samples."
            )),
            (BeliefSource::Samples, _) => {
                Some(format!("Under half of the {SAMPLES} samples gave an answer {at}, marked ?."))
            }
        }
    }

    /// The sentences of the story at which belief in the given answer rose most, the most first.
    /// One that tipped the whole solves goes before them.
    pub fn suspects(&self) -> Vec<usize> {
        let in_story =
            (0..self.trace.points.len()).filter(|&point| self.trace.points[point].part == Part::Story);
        let rises = in_story.filter_map(|point| Some((self.trace.rise(point, self.given?)?, point)));
        let mut rises: Vec<_> = rises.filter(|(rise, _)| *rise >= LEAST_RISE).collect();
        rises.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tipping = self.tipping_point();
        let others = rises.into_iter().map(|(_, point)| point).filter(|&point| Some(point) != tipping);
        tipping.into_iter().chain(others).take(SUSPECTS).collect()
    }
}
