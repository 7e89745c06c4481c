//! A column of figures with their intervals, and the axis that holds them.

use crate::analysis::Table;
use crate::analysis::cell::Unit;

#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

pub struct Estimates {
    pub column: usize,
    pub unit: Unit,
    /// One for each row of the table; `None` where the figure is undefined.
    pub rows: Vec<Option<Estimate>>,
}

impl Estimates {
    /// The columns whose figure `NAME` comes with the fields `NAME_low` and `NAME_high`.
    pub fn all(table: &Table) -> Vec<Self> {
        let records: Vec<_> = table.records().collect();
        let of = |column: usize| {
            let first = &table.rows[0][column];
            let [low, high] = ["low", "high"].map(|end| Some(format!("{}_{end}", first.fields.first()?.0)));
            let (low, high) = low.zip(high).filter(|(low, _)| records[0].contains_key(low))?;
            let rows = table.rows.iter().zip(&records).map(|(row, record)| {
                let end = |name| record.get(name)?.as_f64();
                Some(Estimate { value: row[column].value()?, interval: end(&low).zip(end(&high)) })
            });
            Some(Self { column, unit: first.unit, rows: rows.collect() })
        };
        (0..table.columns.len()).filter_map(of).collect()
    }

    /// One axis serves it and all `others` in its unit, so that they can be compared.
    pub fn axis(&self, others: &[Self]) -> Axis {
        let alike = others.iter().filter(|other| other.unit == self.unit).chain([self]);
        let figures =
            alike.flat_map(|one| one.rows.iter().flatten()).flat_map(|&Estimate { value, interval }| {
                let (low, high) = interval.unwrap_or((value, value));
                [value, low, high]
            });
        Axis::around(figures, self.unit)
    }
}

/// From a round number to another, with zero between or at an end.
#[derive(Clone, Copy)]
pub struct Axis {
    pub from: f64,
    pub to: f64,
    step: f64,
    unit: Unit,
}

impl Axis {
    const MOST_STEPS: f64 = 5.0;

    fn around(figures: impl Iterator<Item = f64>, unit: Unit) -> Self {
        let figures = figures.filter(|figure| figure.is_finite());
        let (low, high) = figures.fold((0.0, 0.0), |(low, high), one| (one.min(low), one.max(high)));
        let high = if low == high { 1.0 } else { high };
        let least = (high - low) / Self::MOST_STEPS;
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least);
        let step = step.unwrap_or(10.0 * power);
        Self { from: (low / step).floor() * step, to: (high / step).ceil() * step, step, unit }
    }

    /// Where a figure lies, from 0 to 1.
    pub fn share(self, figure: f64) -> f64 {
        ((figure - self.from) / (self.to - self.from)).clamp(0.0, 1.0)
    }

    pub fn ticks(self) -> impl Iterator<Item = f64> {
        let [first, last] = [self.from, self.to].map(|end| (end / self.step).round() as i64);
        (first..=last).map(move |count| count as f64 * self.step)
    }

    /// Shares and differences are given in points.
    pub fn label(self, tick: f64) -> String {
        let scale = if matches!(self.unit, Unit::Share | Unit::Points) { 100.0 } else { 1.0 };
        let places = (-(scale * self.step).log10() - 1e-9).ceil().max(0.0) as usize;
        format!("{:.places$}", scale * tick).replace('-', "−")
    }
}
