//! The vocabulary of an experiment: variants, trials, stages and judgements.

mod call;
mod digest;
mod job;
mod judgement;
mod method;
mod record;
mod results;
mod setup;
mod stage;
mod technique;
mod variant;

pub use call::Call;
pub use digest::{CallKey, Digest, TrialId};
pub use job::Job;
pub use judgement::{Judge, Judgement, Span};
pub use method::{Method, Widths};
pub use record::{Change, Event, Note, Outcome, Trial, Verdict};
pub use results::{NamedVariant, Results, Summary, is_held_out};
pub use setup::{HOTTEST, JudgeChoice, Setup};
pub use stage::{Mark, Stage, StageId, StageState};
pub use technique::{Ablation, Counts, Technique, Techniques};
pub use variant::Variant;
