//! The engine behind the explorer and every command: it schedules trials, shares calls and keeps the budget.

mod batch;
mod budget;
mod call_count;
mod engine;
mod estimate;
mod gate;
mod grading;
mod judge_runner;
mod judging;
mod long_prompts;
mod meter;
mod named_models;
mod overruns;
mod replay;
mod reply_length;
mod runner;
mod same_model;
#[cfg(test)]
pub mod scripted;
mod shared_calls;
mod spending;
#[cfg(test)]
mod tests;
mod waiting;
mod worst_case;

pub use batch::{Batch, QueuedJob, Stop, TrialUpdate};
pub use call_count::{CallCount, UNWRITTEN};
pub use engine::{BudgetError, Engine, OnEvent, OnStatus, RunOptions, statuses_only};
pub use estimate::Estimate;
pub use gate::Priority;
pub use judging::{JudgeReuse, judge_to_ask};
pub use named_models::{NamedModels, Unnamed};
pub use spending::{Spending, dollars_label};

use crate::method::Halt;
use crate::model::ModelSpec;
use crate::workspace::store::StoreError;

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error.to_string())
    }
}

/// Tells the user where the settings of a model's server go, as the end of a sentence.
fn settings_table(model: &ModelSpec) -> String {
    match model {
        ModelSpec::Url { url, .. } => {
            format!("in the settings, under a [servers.NAME] with `url = \"{url}\"`")
        }
        _ => format!("in the settings, under [servers.{}]", model.server()),
    }
}

/// Locks a mutex, even a poisoned one: a panic elsewhere leaves the engine's structures whole.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
