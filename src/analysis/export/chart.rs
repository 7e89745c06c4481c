//! An estimate and its interval as a small drawing beside its row. A column of them shares one axis.

use serde_json::{Map, Value};

use crate::analysis::Table;

pub struct Chart {
    /// The field that is drawn; its interval is in `FIELD_low` and `FIELD_high`.
    field: String,
    from: f64,
    to: f64,
}

impl Chart {
    /// For a column of intervals.
    pub fn of(table: &Table, column: usize) -> Option<Self> {
        let (name, _) = table.rows.first()?.get(column)?.fields.first()?;
        let field = name.strip_suffix("_low")?.to_owned();
        if field == "score" {
            return Some(Self { field, from: 0.0, to: 1.0 });
        }
        let chart = Self { field, from: 0.0, to: 0.0 };
        let figures = table.records().flat_map(|record| chart.figures(&record)).flatten();
        let reach = (figures.fold(0.1, |reach, figure| figure.abs().max(reach)) * 10.0).ceil() / 10.0;
        Some(Self { from: -reach, to: reach, ..chart })
    }

    /// The ends of the axis, in points.
    pub fn axis(&self) -> String {
        let (from, to) = (100.0 * self.from, 100.0 * self.to);
        format!("<th class=\"chart\"><div><span>{from:.0}</span><span>{to:.0}</span></div></th>")
    }

    pub fn draw(&self, record: &Map<String, Value>) -> String {
        let x = |figure: f64| format!("{:.1}%", 100.0 * (figure - self.from) / (self.to - self.from));
        let [estimate, low, high] = self.figures(record).map(|figure| figure.map(x));
        let mut shapes = String::new();
        if self.from < 0.0 {
            shapes += r#"<line class="zero" x1="50%" x2="50%" y1="0" y2="100%"/>"#;
        } else if let Some(estimate) = &estimate {
            shapes += &format!(r#"<rect width="{estimate}" y="20%" height="60%"/>"#);
        }
        shapes.extend(
            low.zip(high).map(|(low, high)| format!(r#"<line x1="{low}" x2="{high}" y1="50%" y2="50%"/>"#)),
        );
        shapes.extend(estimate.map(|estimate| format!(r#"<circle cx="{estimate}" cy="50%" r="3"/>"#)));
        format!(r#"<td class="chart"><svg aria-hidden="true">{shapes}</svg></td>"#)
    }

    fn figures(&self, record: &Map<String, Value>) -> [Option<f64>; 3] {
        ["", "_low", "_high"].map(|end| record.get(&format!("{}{end}", self.field))?.as_f64())
    }
}
