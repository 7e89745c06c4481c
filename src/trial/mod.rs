//! The vocabulary of an experiment: methods, variants, trials, stages and judgements.

mod ablation;
mod call;
pub mod identity;
mod intervention;
mod job;
mod judgement;
mod labels;
mod method;
mod record;
mod results;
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
pub use judgement::{Counts, Judge, JudgeChoice, Judgement, Span};
pub use labels::WordingNames;
pub use method::{Input, MethodSpec, ModelRole, StageSpec};
pub use record::{Change, Event, Trial};
pub use results::{NamedVariant, Results, Summary, is_held_out};
pub use stage::{Mark, Stage, StageId, StageName, StageState};
pub use technique::{MAX_TECHNIQUES, Technique, Techniques};
pub use variant::{MAX_TEMPERATURE, Variant, default_max_tokens};
pub use verdict::{Note, Outcome, Verdict};
