//! Statistics, the reports made from them, and their export.

pub mod alignment;
mod baseline;
pub mod causes;
mod caveats;
mod cell;
mod disagreement;
mod export;
mod factor_values;
mod fewer_chains;
mod filter;
pub mod marks;
mod noise;
mod pairing;
mod picking;
mod reading;
mod reports;
mod rerun;
mod scope;
mod score_summary;
mod similarity;
#[cfg(test)]
mod simulation;
mod split;
mod statistics;
mod table;
#[cfg(test)]
mod test_results;
#[cfg(test)]
mod tests;
mod trial_source;
mod variant_trials;
mod withheld;

pub use baseline::baseline_of_change;
pub use cell::{Cell, Shade, p_text, points};
pub use disagreement::disagreement;
pub use export::{
    Excerpt, Format, GENERATOR, GPQA_REMINDER, answers_and_notes, export, printable_json, spreadsheet_cell,
    table_text, trial_markdown,
};
pub use filter::{Filter, FilterSuggestion, FilterTarget};
pub use noise::{MeasuredNoise, expense_per_sample};
pub use reading::for_reading;
pub use reports::{Report, study_tables, tables, tables_by_report};
pub use rerun::{RerunResult, rerun_jobs, samples_words};
pub use scope::{Pairs, Picked, Scope, ScopedResults, Slice};
pub use score_summary::{ScoreSummary, score_summary, scores};
pub use similarity::{DEFAULT_ENCODER, similarity};
pub use statistics::{
    BlameSampling, Bounded, Contest, Design, FIRST_PART, LaneState, LeadTest, Leaning, Noise, NoisyBisection,
    Paired, Planner, RaceVerdict, Solve, Tally, mean, paired,
};
pub use table::{Table, counted};
pub use trial_source::TrialSource;
pub use variant_trials::mean_score;
pub use withheld::{BorrowedStories, note_on_causes, withhold_proposed_causes};
