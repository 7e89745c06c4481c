//! A table as the template `table.html` takes it, with a small chart beside each interval.

use minijinja::{Value, context};

use crate::analysis::cell::Unit;
use crate::analysis::export::notes_without_backticks;
use crate::analysis::export::series::{PlotAxis, Series};
use crate::analysis::{Shade, Table};

pub fn table(table: &Table, title: &str) -> Value {
    let all_series = Series::all(table);
    let mut columns = Vec::new();
    let mut rows = vec![Vec::new(); table.rows.len()];
    for (index, column) in table.columns.iter().enumerate() {
        // A column of intervals follows the column of their figures.
        let is_interval = table.rows[0][index].unit == Unit::Interval;
        let series = all_series.iter().find(|series| is_interval && series.column + 1 == index);
        let axis = series.map(|series| PlotAxis::new(&all_series, series.unit));
        let ends = axis.map(|axis| context! { low => axis.label(axis.from), high => axis.label(axis.to) });
        columns.push(context! { header => &column.header, numeric => column.numeric, ends });
        for (row, cells) in rows.iter_mut().enumerate() {
            let cell = &table.rows[row][index];
            let chart = series.zip(axis).map(|(series, axis)| chart(series, row, axis));
            cells.push(
                context! { text => &cell.text, numeric => cell.numeric, heat => heat(cell.shade), chart },
            );
        }
    }
    context! { title, columns, rows, notes => notes_without_backticks(table) }
}

fn heat(shade: Shade) -> Option<Value> {
    let Shade::Heat(heat) = shade else { return None };
    Some(context! { is_low => heat < 0.0, opacity => format!("{:.2}", 0.55 * heat.abs()) })
}

/// Returns the positions of the marks in one row's chart, as percentages of its width.
fn chart(series: &Series, row: usize, axis: PlotAxis) -> Value {
    let x = |figure: f64| format!("{:.1}%", 100.0 * axis.position(figure));
    let interval = series.rows[row].and_then(|plotted| plotted.interval);
    context! {
        zero => (series.unit == Unit::Points).then(|| x(0.0)),
        value => series.rows[row].map(|plotted| x(plotted.value)),
        low => interval.map(|interval| x(interval.low)),
        high => interval.map(|interval| x(interval.high)),
    }
}
