//! One figure of a table: rounded for people, whole for programs.

use serde_json::Value;

use super::statistics::{Interval, WithInterval};
use crate::text;
use crate::trial::NamedVariant;

const UNDEFINED: &str = "undefined";

/// What is drawn behind a cell's text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shade {
    None,
    /// A bar, with a length from 0 to 1.
    Bar(f64),
    /// A colour, on a scale from −1 to 1.
    Heat(f64),
}

impl Shade {
    pub(super) fn heat(heat: Option<f64>) -> Self {
        heat.map_or(Self::None, |heat| Self::Heat(heat.clamp(-1.0, 1.0)))
    }
}

/// What a cell holds, which decides how it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Count,
    /// A share from 0 to 1, shown as a percentage.
    Share,
    /// A difference of shares.
    Points,
    P,
    /// The interval of the figure in the cell before.
    Interval,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// What people are shown: one line, safe to print.
    pub text: String,
    pub shade: Shade,
    /// The trials behind the figure, which the explorer opens from the cell, as indices into `Results::trials`.
    pub trials: Vec<usize>,
    pub(super) header: String,
    pub(super) numeric: bool,
    pub(super) unit: Unit,
    /// What CSV and JSON get, by name: a score as a fraction, and null for undefined.
    pub(super) fields: Vec<(String, Value)>,
}

impl Cell {
    pub(super) fn label(header: &str, label: &str) -> Self {
        Self { numeric: false, ..Self::new(header, text::one_line(label), label) }
    }

    /// A label that only people see.
    pub(super) fn name(header: &str, name: &str) -> Self {
        Self { fields: Vec::new(), ..Self::label(header, name) }
    }

    pub(super) fn count(header: &str, count: usize) -> Self {
        Self { unit: Unit::Count, ..Self::new(header, count.to_string(), count) }
    }

    /// A cell that counts `trials` and opens them.
    pub(super) fn tally(header: &str, trials: Vec<usize>) -> Self {
        Self::count(header, trials.len()).opening(trials)
    }

    pub(super) fn decimal(header: &str, value: Option<f64>, places: usize) -> Self {
        Self::figure(header, value, |value| rounded(value, places))
    }

    pub(super) fn percent(header: &str, share: Option<f64>) -> Self {
        let cell = Self::figure(header, share, |share| format!("{}%", rounded(100.0 * share, 1)));
        Self { unit: Unit::Share, ..cell }
    }

    /// A percentage with a bar behind it.
    pub(super) fn bar(header: &str, share: Option<f64>) -> Self {
        Self { shade: share.map_or(Shade::None, Shade::Bar), ..Self::percent(header, share) }
    }

    pub(super) fn score(score: Option<f64>) -> Self {
        Self::bar("score", score)
    }

    /// A difference of scores. Twenty points get the full colour.
    pub(super) fn points(header: &str, difference: Option<f64>) -> Self {
        Self { unit: Unit::Points, ..Self::figure(header, difference, points) }
            .heated(difference.map(|difference| difference / 0.2))
    }

    pub(super) fn p(header: &str, p: Option<f64>) -> Self {
        Self { unit: Unit::P, ..Self::figure(header, p, p_text) }
    }

    pub(super) fn score_interval(interval: Option<Interval>) -> Self {
        Self::percent_interval("score", interval)
    }

    /// The interval of the share in the column headed `of`.
    pub(super) fn percent_interval(of: &str, interval: Option<Interval>) -> Self {
        Self::interval(of, interval, |end| rounded(100.0 * end, 1))
    }

    /// The interval of the difference in the column headed `of`.
    pub(super) fn points_interval(of: &str, interval: Option<Interval>) -> Self {
        Self::interval(of, interval, points)
    }

    /// A figure, followed by its interval.
    pub(super) fn estimate(header: &str, estimate: Option<WithInterval>) -> Self {
        let mut cell = Self::bare_estimate(header, estimate);
        if let Some(WithInterval { interval, .. }) = estimate {
            cell.text += &format!(" [{}, {}]", rounded(interval.low, 2), rounded(interval.high, 2));
        }
        cell
    }

    /// A figure whose interval only programs see.
    pub(super) fn bare_estimate(header: &str, estimate: Option<WithInterval>) -> Self {
        Self::decimal(header, estimate.map(|one| one.value), 2)
            .with_ends(header, estimate.map(|one| one.interval))
    }

    /// The figure at full precision.
    pub(super) fn value(&self) -> Option<f64> {
        self.fields.first()?.1.as_f64()
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    pub(super) fn opening(self, trials: Vec<usize>) -> Self {
        Self { trials, ..self }
    }

    pub(super) fn heated(self, heat: Option<f64>) -> Self {
        Self { shade: Shade::heat(heat), ..self }
    }

    /// Says on how many questions or narratives the figure rests.
    pub(super) fn out_of(mut self, n: usize) -> Self {
        self.text = format!("{} ({n})", self.text);
        let name = format!("{} n", self.header);
        self.with(&name, n)
    }

    /// Adds a field that only programs see.
    pub(super) fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.push((field_name(name), value.into()));
        self
    }

    pub(super) fn with_variant(self, named: &NamedVariant) -> Self {
        self.with_names("variant", "label", named)
    }

    pub(super) fn with_baseline(self, named: &NamedVariant) -> Self {
        self.with_names("baseline", "baseline label", named)
    }

    /// Gives programs the variant's name, which never changes, and its label where the two differ.
    fn with_names(self, name: &str, label: &str, named: &NamedVariant) -> Self {
        let cell = self.with(name, named.name.as_str());
        if named.label == named.name { cell } else { cell.with(label, named.label.as_str()) }
    }

    pub(super) fn new(header: &str, text: String, value: impl Into<Value>) -> Self {
        let fields = vec![(field_name(header), value.into())];
        Self {
            text,
            shade: Shade::None,
            trials: Vec::new(),
            header: header.into(),
            numeric: true,
            unit: Unit::Other,
            fields,
        }
    }

    fn figure(header: &str, value: Option<f64>, text: impl Fn(f64) -> String) -> Self {
        Self::new(header, value.map_or(UNDEFINED.into(), text), value)
    }

    fn interval(of: &str, interval: Option<Interval>, end: impl Fn(f64) -> String) -> Self {
        let text = match interval {
            Some(Interval { low, high }) => format!("[{}, {}]", end(low), end(high)),
            None => UNDEFINED.into(),
        };
        let cell = Self { fields: Vec::new(), unit: Unit::Interval, ..Self::new("95% interval", text, ()) };
        cell.with_ends(of, interval)
    }

    fn with_ends(self, of: &str, interval: Option<Interval>) -> Self {
        self.with(&format!("{of} low"), interval.map(|interval| interval.low))
            .with(&format!("{of} high"), interval.map(|interval| interval.high))
    }
}

/// Writes a p-value: `0.0215`, or `<0.0001`.
pub fn p_text(p: f64) -> String {
    if p < 0.0001 { "<0.0001".into() } else { format!("{p:.4}") }
}

/// Rounds a number for people, and never to `-0.0`.
fn rounded(value: f64, places: usize) -> String {
    let size = format!("{:.places$}", value.abs());
    if value < 0.0 && size.contains(|digit| ('1'..='9').contains(&digit)) { format!("-{size}") } else { size }
}

/// Writes a difference of scores in percentage points, such as `+3.5`.
pub fn points(difference: f64) -> String {
    let text = rounded(100.0 * difference, 1);
    if difference > 0.0 && text != "0.0" { format!("+{text}") } else { text }
}

fn field_name(header: &str) -> String {
    header.to_ascii_lowercase().replace([' ', '-'], "_")
}
