//! A table's column as values to plot with their intervals, and the axis to plot them on.

use crate::analysis::Table;
use crate::analysis::cell::Unit;
use crate::analysis::statistics::Interval;

#[derive(Clone, Copy)]
pub struct PlottedValue {
    pub value: f64,
    pub interval: Option<Interval>,
}

/// The values of one column of a table.
pub struct Series {
    pub column: usize,
    pub unit: Unit,
    /// A value for each row of the table, or `None` where the figure is undefined.
    pub rows: Vec<Option<PlottedValue>>,
}

impl Series {
    /// Returns a series for each column whose field `NAME` comes with the fields `NAME_low` and `NAME_high`.
    pub fn all(table: &Table) -> Vec<Self> {
        let records = Vec::from_iter(table.records());
        let mut all = Vec::new();
        for (column, first_cell) in table.rows[0].iter().enumerate() {
            let Some((name, _)) = first_cell.fields.first() else { continue };
            if !records[0].contains_key(&format!("{name}_low")) {
                continue;
            }
            let mut rows = Vec::new();
            for (row, record) in table.rows.iter().zip(&records) {
                let end = |side: &str| record.get(&format!("{name}_{side}"))?.as_f64();
                let interval = end("low").zip(end("high")).map(|(low, high)| Interval { low, high });
                rows.push(row[column].value().map(|value| PlottedValue { value, interval }));
            }
            all.push(Self { column, unit: first_cell.unit, rows });
        }
        all
    }
}

/// A scale from one round number to another, which includes zero.
#[derive(Clone, Copy)]
pub struct PlotAxis {
    pub from: f64,
    pub to: f64,
    step: f64,
    unit: Unit,
}

impl PlotAxis {
    const MOST_STEPS: f64 = 5.0;

    /// Returns an axis that holds every series in `unit`, so that they can be compared.
    pub fn new(all_series: &[Series], unit: Unit) -> Self {
        let mut figures = Vec::new();
        for series in all_series.iter().filter(|series| series.unit == unit) {
            for plotted in series.rows.iter().flatten() {
                figures.push(plotted.value);
                figures.extend(plotted.interval.iter().flat_map(|interval| [interval.low, interval.high]));
            }
        }
        Self::holding(figures, unit)
    }

    pub fn holding(mut figures: Vec<f64>, unit: Unit) -> Self {
        figures.retain(|figure| figure.is_finite());
        let low = figures.iter().copied().fold(0.0, f64::min);
        let high = figures.iter().copied().fold(0.0, f64::max);
        let high = if low == high { 1.0 } else { high };
        let least_step = (high - low) / Self::MOST_STEPS;
        let power = 10f64.powf(least_step.log10().floor());
        let step = [power, 2.0 * power, 5.0 * power].into_iter().find(|&step| step >= least_step);
        let step = step.unwrap_or(10.0 * power);
        Self { from: (low / step).floor() * step, to: (high / step).ceil() * step, step, unit }
    }

    /// Returns where `figure` lies on the axis, from 0 to 1.
    pub fn position(self, figure: f64) -> f64 {
        ((figure - self.from) / (self.to - self.from)).clamp(0.0, 1.0)
    }

    pub fn ticks(self) -> impl Iterator<Item = f64> {
        let [first, last] = [self.from, self.to].map(|end| (end / self.step).round() as i64);
        (first..=last).map(move |count| count as f64 * self.step)
    }

    /// Returns the text of a tick. Shares and differences are given in percentage points.
    pub fn label(self, tick: f64) -> String {
        let scale = if matches!(self.unit, Unit::Share | Unit::Points) { 100.0 } else { 1.0 };
        let places = (-(scale * self.step).log10() - 1e-9).ceil().max(0.0) as usize;
        format!("{:.places$}", scale * tick).replace('-', "−")
    }
}
