//! The flat columns of `sot trials` as CSV or Parquet, and how a trial fills them.

use serde_json::{Value, json};

use crate::trial::{Summary, Technique, Techniques, Trial};
use ColumnType::{Flag, Number, Text, Whole};

#[derive(Clone, Copy)]
pub enum ColumnType {
    Text,
    Whole,
    Number,
    Flag,
}

/// A column, in which any value may be missing.
pub struct FlatColumn {
    pub name: String,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub column_type: ColumnType,
}

/// The columns that come before the counts of the techniques.
const FIRST_COLUMNS: [(&str, ColumnType); 38] = [
    ("id", Text),
    ("variant", Text),
    ("label", Text),
    ("method", Text),
    ("techniques", Text),
    ("thinking", Text),
    ("control", Text),
    ("sample", Whole),
    ("rotation", Whole),
    ("subject", Text),
    ("type", Text),
    ("held_out", Flag),
    ("gold", Text),
    ("answer", Text),
    ("score", Number),
    ("outcome", Text),
    ("correction_answer", Text),
    ("correction_score", Number),
    ("imported_answer", Text),
    ("followed_up", Flag),
    ("leak", Flag),
    ("error", Text),
    ("prompt_tokens", Whole),
    ("completion_tokens", Whole),
    ("cost", Number),
    ("judge", Text),
    ("judge_cost", Number),
    ("starred", Flag),
    ("tags", Text),
    ("note", Text),
    ("cause", Text),
    ("question", Text),
    ("options", Text),
    ("reason", Text),
    ("not_judged", Text),
    ("counted_score", Number),
    ("narrative", Text),
    ("solution", Text),
];

const LAST_COLUMNS: [(&str, ColumnType); 11] = [
    ("counted", Flag),
    ("gold_unit", Text),
    ("answer_unit", Text),
    ("graded_by", Text),
    ("grader", Text),
    ("grade_reason", Text),
    ("grader_cost", Number),
    ("reasoning_tokens", Whole),
    ("why", Text),
    ("set", Text),
    ("model", Text),
];

pub struct FlatColumns {
    pub all: Vec<FlatColumn>,
    techniques: Techniques,
}

impl FlatColumns {
    pub fn new(techniques: Techniques) -> Self {
        let column = |name: &str, column_type| FlatColumn { name: name.into(), column_type };
        let mut all = Vec::from(FIRST_COLUMNS.map(|(name, column_type)| column(name, column_type)));
        all.extend(techniques.iter().map(|technique| column(&count_column(technique), Whole)));
        all.extend(LAST_COLUMNS.map(|(name, column_type)| column(name, column_type)));
        Self { all, techniques }
    }

    /// Returns a value for each column, given the trial's `fields` as JSON Lines has them.
    pub fn row(&self, mut fields: Value, summary: &Summary, trial: &Trial) -> Vec<Value> {
        if fields.get("label").is_none() {
            fields["label"] = fields["variant"].clone();
        }
        fields["correction_answer"] = fields["correction"]["answer"].take();
        fields["correction_score"] = fields["correction"]["score"].take();
        fields["prompt_tokens"] = fields["usage"]["prompt_tokens"].take();
        fields["completion_tokens"] = fields["usage"]["completion_tokens"].take();
        fields["reasoning_tokens"] = fields["usage"]["reasoning_tokens"].take();
        fields["counted_score"] = json!(summary.score);
        fields["narrative"] = json!(trial.narrative());
        fields["solution"] = json!(trial.solution());
        for technique in self.techniques.iter() {
            fields[count_column(technique)] = json!(summary.counts().and_then(|counts| counts.of(technique)));
        }
        let flat_value = |column: &FlatColumn| match fields[&column.name].take() {
            // Options may hold any separator, so they stay a JSON list.
            list @ Value::Array(_) if column.name == "options" => list.to_string().into(),
            Value::Array(words) => Vec::from_iter(words.iter().filter_map(Value::as_str)).join(" ").into(),
            value => value,
        };
        self.all.iter().map(flat_value).collect()
    }
}

fn count_column(technique: &Technique) -> String {
    format!("uses_{}", technique.name().replace('-', "_"))
}
