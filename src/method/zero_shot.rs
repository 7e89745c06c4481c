use super::{Reply, Result, Stages};
use crate::prompt::PromptName::ZeroShot;

/// Ask the question and nothing else.
pub async fn zero_shot(trial: &Stages<'_>) -> Result<Reply> {
    trial.ask(ZeroShot, &[]).await
}
