//! The one engine behind the explorer and `sot run`: it schedules trials, shares calls and emits events.

mod batch;
mod budget;
mod engine;
mod estimate;
mod flight;
mod gate;
mod judging;
mod named;
mod overruns;
mod refusal;
mod runner;
mod same_model;
#[cfg(test)]
pub mod scripted;
#[cfg(test)]
mod tests;
mod worst_case;

pub use batch::{Batch, Step, Stop, stop_for};
pub use budget::{Spending, dollars_label};
pub use engine::{Engine, RunOptions, Sink};
pub use estimate::{Estimate, UNWRITTEN};
pub use flight::Listener;
pub use gate::Priority;
pub use judging::{JudgeReuse, judge_to_ask};
pub use named::{NamedModels, unnamed_refusal};

use crate::method::Halt;
use crate::workspace::store::StoreError;

fn store_failed(error: StoreError) -> Halt {
    Halt::Store(error.to_string())
}

/// A panic elsewhere leaves these structures whole, so a poisoned lock is still good.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
