//! The vocabulary of an experiment: methods, variants, trials, stages and judgements.

mod ablation;
mod call;
pub mod identity;
mod intervention;
mod job;
mod judge;
mod judged;
mod judgement;
mod labels;
mod method;
mod record;
mod results;
mod review;
mod stage;
mod technique;
mod technique_file;
mod variant;
mod variant_name;
mod verdict;

pub use ablation::Ablation;
pub use call::Call;
pub use identity::{CallKey, Digest, TrialId};
pub use intervention::{Intervention, StagePart};
pub use job::Job;
pub use judge::{Judge, JudgeChoice, JudgeName};
pub use judged::{Judged, Marker, Narrative};
pub use judgement::{Counts, Gaps, Judgement, Span};
pub use labels::WordingNames;
pub use method::{Input, MethodSpec, ModelRole, StageSpec};
pub use record::{Change, Event, Trial};
pub use results::{NamedVariant, Results, Summary, is_held_out};
pub use review::Review;
pub use stage::{Mark, Stage, StageId, StageName, StageState};
pub use technique::{MAX_TECHNIQUES, Technique, Techniques};
pub use variant::{MAX_TEMPERATURE, Variant, default_max_tokens};
pub use verdict::{Note, Outcome, Verdict};
