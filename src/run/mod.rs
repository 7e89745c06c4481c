//! The one engine behind the explorer and `sot run`: it schedules trials, shares calls and emits events.

mod batch;
mod budget;
mod engine;
mod estimate;
mod flight;
mod gate;
mod probe;
mod runner;
mod source;

pub use batch::{Batch, Step, Stop};
pub use budget::Spending;
pub use engine::{Engine, Sink, Terms};
pub use estimate::Estimate;
pub use gate::Priority;
pub use probe::{BlamePlan, EditCheck};
pub use source::{OpenSet, Source};

/// A panic elsewhere leaves these structures whole, so a poisoned lock is still good.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
