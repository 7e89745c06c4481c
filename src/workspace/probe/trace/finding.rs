//! What a trace shows, in words and in bars, for both front ends.

use super::SAMPLES;
use crate::answer::{self, Answer};
use crate::question::Question;
use crate::trial::{BeliefSource, Part, Span, Trace, Turn};

/// The most suspects: sentences of the story that are tested by solving without them.
pub const SUSPECTS: usize = 3;

/// The least rise in belief that makes a sentence a suspect.
const LEAST_RISE: f64 = 0.05;

/// The least rise that is worth naming. Sentences that say nothing can move an unsure solver by less.
const NOTABLE_RISE: f64 = 0.25;

/// The least rise among samples that is unlikely by chance: four in five must change their answer.
const SURE_AMONG_SAMPLES: f64 = 0.75;

/// What is said of a finding on a solver whose thinking could not be used.
pub const THINKING_SKIPPED: &str = "This covers only the visible reply. Thinking can be examined where the server shows \
    all of it, not a summary, and can continue it.";

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// The belief at one point in the right answer, and in the given one if that is wrong.
pub struct BeliefBar {
    pub right: Option<f64>,
    pub wrong: Option<f64>,
}

impl BeliefBar {
    /// The signs that draw the right answer, the other answers and the given one.
    pub const SIGNS: [&str; 3] = ["█", "·", "▒"];

    /// The bar in three pieces, in the order of [`Self::SIGNS`]. The right answer grows from the left and the given
    /// one from the right, so that each has a straight edge.
    pub fn pieces(&self, width: usize) -> [String; 3] {
        let cells = |share: Option<f64>| (share.unwrap_or(0.0) * width as f64).round() as usize;
        let right = cells(self.right).min(width);
        let wrong = cells(self.wrong).min(width - right);
        let [right_sign, other_sign, wrong_sign] = Self::SIGNS;
        [right_sign.repeat(right), other_sign.repeat(width - right - wrong), wrong_sign.repeat(wrong)]
    }
}

/// A trace, read with the answer that its trial gave.
pub struct TraceFinding<'a> {
    pub trace: &'a Trace,
    /// The question with its options in the order that the model saw.
    pub question: &'a Question,
    /// The trial's answer, after any correction by the user.
    pub given: Option<&'a Answer>,
    /// Whether that answer counts as right, which the rules alone may not know.
    pub is_given_right: bool,
}

impl TraceFinding<'_> {
    /// The point at which the given answer took over.
    pub fn turning_point(&self) -> Option<usize> {
        self.trace.turn(self.given?).point()
    }

    /// The given answer, unless it is the right one.
    pub fn wrong(&self) -> Option<&Answer> {
        if self.is_given_right { None } else { self.given }
    }

    /// The bar of a point. `None` where it was not measured, or the solver named no answer.
    pub fn bar(&self, point: usize) -> Option<BeliefBar> {
        let belief = self.trace.points[point].measured()?;
        let wrong = self.wrong().map(|given| belief.share_of(given));
        let mut right = belief.right(self.question);
        if let (Some(share), Some(given)) = (&mut right, self.given)
            && self.is_given_right
            && !answer::is_right(given, self.question)
        {
            *share = (*share + belief.share_of(given)).min(1.0);
        }
        Some(BeliefBar { right, wrong })
    }

    /// Names a point, as in `sentence 4 of the story`.
    pub fn place(&self, point: usize) -> String {
        match self.trace.points[point].part {
            Part::Start => self.start().into(),
            part => format!("sentence {} of the {}", self.trace.number(point), part.name()),
        }
    }

    /// Names the first point.
    fn start(&self) -> &'static str {
        if !self.trace.also_read.is_empty() {
            "at the start"
        } else if self.trace.count(Part::Story) == 0 {
            "before any reasoning"
        } else {
            "before any story"
        }
    }

    /// Whether the solver favoured the given answer before it had read or written a sentence.
    pub fn was_believed_before(&self) -> bool {
        let (Some(given), Some(belief)) = (self.given, &self.trace.points[0].belief) else { return false };
        belief.share_of(given) > 0.5 || (belief.favours(given) && self.trace.turn(given) == Turn::Before)
    }

    /// Whether the solver's reply opened with the given answer, and reasoned only afterwards.
    pub fn was_stated_first(&self) -> bool {
        self.given.is_some() && self.given == self.trace.stated_first.as_ref()
    }

    /// The sentence of the story that whole solves point to: the one without which the answer is another, or else
    /// the one at which they went over to the given answer.
    pub fn tipping_point(&self) -> Option<usize> {
        let given = self.given?;
        if let Some((point, _)) = self.trace.needed(given) {
            return Some(point);
        }
        let (from, to) = self.trace.tipping(given)?;
        if to - from == 1 && self.solved_up_to(from).is_some() { Some(to) } else { None }
    }

    /// The sign in the margin of a point.
    pub fn sign(&self, point: usize) -> &'static str {
        if self.turning_point() == Some(point) {
            "▶"
        } else if self.tipping_point() == Some(point) {
            "▷"
        } else {
            " "
        }
    }

    /// The sentences of the story that are most likely to have caused the given answer: the tipping point, then
    /// those at which belief in it rose most.
    pub fn suspects(&self) -> Vec<usize> {
        let Some(given) = self.given else { return Vec::new() };
        let tipping_point = self.tipping_point();
        let mut rises = Vec::new();
        for point in 0..self.trace.points.len() {
            if self.is_in_story(point)
                && tipping_point != Some(point)
                && let Some(rise) = self.trace.rise(point, given)
                && rise >= LEAST_RISE
            {
                rises.push((point, rise));
            }
        }
        rises.sort_by(|a, b| b.1.total_cmp(&a.1));
        let by_rise = rises.into_iter().map(|(point, _)| point);
        tipping_point.into_iter().chain(by_rise).take(SUSPECTS).collect()
    }

    fn is_in_story(&self, point: usize) -> bool {
        self.trace.points[point].part == Part::Story
    }

    /// The answer of the whole solve whose story ends at `point`.
    fn solved_up_to(&self, point: usize) -> Option<&Answer> {
        self.trace.points[point].solved.as_ref()?.answer.as_ref()
    }

    fn belief_in(&self, given: &Answer, point: usize) -> f64 {
        self.trace.points[point].belief.as_ref().map_or(0.0, |belief| belief.share_of(given))
    }

    /// The finding in a few sentences. `spans` are the judge's highlights on the story.
    pub fn summary(&self, spans: &[&Span]) -> String {
        let Some(given) = self.given else {
            return "The trial has no answer, so there is no turn to find.".into();
        };
        let mut sentences = vec![self.describe_turn(given, spans)];
        sentences.extend(self.describe_solves(given, spans));
        if self.tipping_point().is_none()
            && !self.turning_point().is_some_and(|point| self.is_in_story(point))
        {
            sentences.extend(self.describe_largest_rise(given));
        }
        if self.was_stated_first() {
            sentences.push(format!("The solver stated {given} before reasoning."));
        }
        sentences.join(" ")
    }

    /// Names a point with the techniques that its sentence uses, as in `sentence 4 of the story (analogy)`.
    fn place_with_techniques(&self, point: usize, spans: &[&Span]) -> String {
        let mut techniques = Vec::new();
        for span in spans {
            if self.is_in_story(point) && span.covers(self.trace.points[point].bytes.start) {
                techniques.push(span.technique.words());
            }
        }
        techniques.dedup();
        if techniques.is_empty() {
            return self.place(point);
        }
        format!("{} ({})", self.place(point), techniques.join(", "))
    }

    /// Says where between two points something happened.
    fn between(&self, from: usize, to: usize, spans: &[&Span]) -> String {
        match to - from {
            1 => format!("at {}", self.place_with_techniques(to, spans)),
            gap => format!("within the {gap} sentences up to {}", self.place(to)),
        }
    }

    fn describe_turn(&self, given: &Answer, spans: &[&Span]) -> String {
        let at_start = percent(self.belief_in(given, 0));
        let believed = format!("The solver believed {given} {} ({at_start})", self.start());
        let (from, to) = match self.trace.turn(given) {
            Turn::Before if self.was_believed_before() => return format!("{believed}, and kept to it."),
            Turn::Before => {
                return format!("{given} led from the first point at which the solver named an answer.");
            }
            Turn::Never => {
                return format!(
                    "Made to answer at once, the solver does not favour {given}, even at the end."
                );
            }
            Turn::At { from, to } => (from, to),
        };
        let leads = self.trace.points[to].measured().is_some_and(|belief| belief.favours(given));
        let what = match (self.was_believed_before(), leads) {
            (true, true) => format!("{believed}, gave it up, and came back to it"),
            (true, false) => format!("{believed}, gave it up, and began to come back to it"),
            (false, true) => format!("{given} took over"),
            (false, false) => format!("{given} began to take over"),
        };
        let before = self.belief_in(given, from);
        let after = self.belief_in(given, to);
        let place = self.between(from, to, spans);
        let mut words = format!("{what} {place}: from {} to {}.", percent(before), percent(after));
        if self.trace.source == BeliefSource::Samples && after - before < SURE_AMONG_SAMPLES {
            words += " So few samples can differ this much by chance.";
        }
        words
    }

    /// Says what the whole solves found, if there are any.
    fn describe_solves(&self, given: &Answer, spans: &[&Span]) -> Option<String> {
        let (last_cut, gave_given) = self.trace.solves(given).last()?;
        let found = if let Some((point, other)) = self.trace.needed(given) {
            format!(
                "answers {given} with {}, and {other} without it",
                self.place_with_techniques(point, spans)
            )
        } else if let Some((from, to)) = self.trace.tipping(given) {
            let mut words = format!(
                "changes from {} to {given} {}",
                self.solved_up_to(from)?,
                self.between(from, to, spans)
            );
            if self.trace.points[to].solved_without.is_some() {
                words += ", but does not need that sentence";
            }
            words
        } else if gave_given {
            format!("answers {given} without the story too")
        } else if last_cut == 0 {
            format!("answers {} without the story", self.solved_up_to(0)?)
        } else {
            format!("answers {} with this story", self.solved_up_to(last_cut)?)
        };
        Some(format!("Left to reason, at temperature 0, it {found}."))
    }

    /// Says where in the story belief in the given answer rose most, if it rose notably.
    fn describe_largest_rise(&self, given: &Answer) -> Option<String> {
        let is_notable = |point: &usize| self.trace.rise(*point, given) >= Some(NOTABLE_RISE);
        let point = self.suspects().into_iter().find(is_notable)?;
        let before = percent(self.belief_in(given, point - 1));
        let after = percent(self.belief_in(given, point));
        let sentence = self.trace.number(point);
        Some(format!("In the story {given} rose most at sentence {sentence}: from {before} to {after}."))
    }

    /// What a reader must know of the trace's figures, if anything.
    pub fn warning(&self) -> Option<String> {
        let mut sentences = Vec::new();
        if !self.trace.also_read.is_empty() {
            let stages = self.trace.also_read.join(" and ");
            sentences.push(format!("Every point, the first too, has all that {stages} wrote."));
        }
        if self.trace.skips_thinking {
            sentences.push(THINKING_SKIPPED.into());
        }
        sentences.extend(self.describe_roughness());
        if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
    }

    fn describe_roughness(&self) -> Option<String> {
        let points = self.trace.asked().count();
        let weak = self.trace.asked().filter(|(_, belief)| belief.is_weak()).count();
        let at = format!("at {weak} of {points} points");
        match (self.trace.source, weak) {
            (BeliefSource::Probabilities, 0) => None,
            (BeliefSource::Probabilities, _) => Some(format!(
                "The figures are unsure {at}, marked ?, where the model wanted to write on and not to answer."
            )),
            (BeliefSource::Samples, _) if points == 0 => None,
            (BeliefSource::Samples, 0) => Some(format!(
                "With no probabilities to read, each figure is a rough share of {SAMPLES} samples."
            )),
            (BeliefSource::Samples, _) => {
                Some(format!("Under half of the {SAMPLES} samples gave an answer {at}, marked ?."))
            }
        }
    }
}
