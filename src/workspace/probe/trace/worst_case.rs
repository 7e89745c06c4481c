//! The most that the rest of a trace can take, whichever way the model turns out to need asking.

use super::calls::{self, Asking};
use super::{SAMPLES, Tracer};
use crate::trial::{Call, Part};

impl Tracer {
    /// At least as many calls as the rest of it can make, each at least as long.
    pub fn worst_case_calls(&self) -> Vec<Call> {
        let (points, story) = (&self.trace.points, self.trace.count(Part::Story));
        let room = self.points_left().max(self.due().count());
        let mut counts = Vec::new();
        if self.asking != Asking::FirstSample {
            let draws = if self.asking == Asking::Probabilities { 1 } else { SAMPLES as usize };
            counts.push((self.asking, draws * room.min(self.unasked().count())));
        }
        if self.asking == Asking::Probabilities {
            // A request whose one token is empty is made again with a higher cap.
            counts.push((Asking::Probabilities, 1));
        }
        // A server can stop giving probabilities at any point, and the trace then starts again with samples.
        if matches!(self.asking, Asking::Probabilities | Asking::FirstSample) {
            let limit = Self::most_points(Asking::LongSamples, story);
            let again = if self.extent.every_sentence { points.len() } else { limit.min(points.len()) };
            counts.extend([(Asking::FirstSample, 1), (Asking::LongSamples, SAMPLES as usize * again)]);
        }

        let mut worst = Vec::new();
        for (asking, count) in counts {
            // The last point has the longest prompt.
            let longest = calls::at(&self.trial, &points[points.len() - 1], asking).pop();
            worst.extend(std::iter::repeat_n(longest, count).flatten());
        }
        if self.sought().is_some() {
            let solves = Self::most_solves(story).saturating_sub(self.trace.solves_made());
            worst.extend(
                std::iter::repeat_n(calls::solve(&self.trial, &points[story], false), solves).flatten(),
            );
        }
        // No real call has these rolls, so none is taken for stored, or for another's twin.
        (1..).zip(worst).map(|(roll, call)| Call { roll, ..call }).collect()
    }
}
