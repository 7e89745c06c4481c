//! A table on the page, with a small chart beside each interval.

use minijinja::{Value, context};

use crate::analysis::cell::Unit;
use crate::analysis::export::estimate::{Axis, Estimate, Estimates};
use crate::analysis::{Cell, Shade, Table, TableColumn};

pub fn table(table: &Table) -> Value {
    let estimates = Estimates::all(table);
    // A column of intervals follows that of their figures.
    let chart_of = |column: usize| {
        let is_interval = table.rows[0][column].unit == Unit::Interval;
        estimates
            .iter()
            .find(|one| is_interval && one.column + 1 == column)
            .map(|one| (one, one.axis(&estimates)))
    };
    let charts: Vec<Option<(&Estimates, Axis)>> = (0..table.columns.len()).map(chart_of).collect();
    let column = |(column, chart): (&TableColumn, &Option<(&Estimates, Axis)>)| {
        let ends =
            chart.map(|(_, axis)| context! { low => axis.label(axis.from), high => axis.label(axis.to) });
        context! { header => &column.header, numeric => column.numeric, ends }
    };
    let row = |(index, cells): (usize, &Vec<Cell>)| {
        let charts = charts.iter().map(|one| one.map(|(all, axis)| chart(all.rows[index], all.unit, axis)));
        Value::from_iter(cells.iter().zip(charts).map(|(one, chart)| cell(one, chart)))
    };
    context! {
        title => &table.title,
        columns => Value::from_iter(table.columns.iter().zip(&charts).map(column)),
        rows => Value::from_iter(table.rows.iter().enumerate().map(row)),
        notes => Value::from_iter(table.notes.iter().map(|note| note.replace('`', ""))),
    }
}

fn cell(cell: &Cell, chart: Option<Value>) -> Value {
    let heat = match cell.shade {
        Shade::Heat(heat) => {
            Some(context! { is_low => heat < 0.0, opacity => format!("{:.2}", 0.55 * heat.abs()) })
        }
        Shade::None | Shade::Bar(_) => None,
    };
    context! { text => &cell.text, numeric => cell.numeric, heat, chart }
}

fn chart(estimate: Option<Estimate>, unit: Unit, axis: Axis) -> Value {
    let x = |figure: f64| format!("{:.1}%", 100.0 * axis.share(figure));
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    context! {
        zero => (unit == Unit::Points).then(|| x(0.0)),
        value => estimate.map(|estimate| x(estimate.value)),
        low => low.map(x),
        high => high.map(x),
    }
}
