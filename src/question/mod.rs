//! Questions, the files they come from and the order of their options.

mod catalogue;
mod choices;
mod id;
mod inline;
mod number;
mod order;
mod position;
mod quote;
mod read;
mod set;
mod typed;
mod types;
mod working;

pub use catalogue::{DATASETS, Dataset, samples};
pub use choices::AnswerStyle;
pub use order::Order;
pub use read::{
    ColumnMap, QuestionRecord, ReadOptions, read_file, read_json_records, read_records, read_with_records,
};
pub use set::{Format, QuestionSet, note_on_repeats, repeats, with_tolerance};
pub use typed::typed;
pub use types::{Gold, Layout, Question, letter};

pub use crate::answer::Kind;
