use super::{Reply, Result, Stages};
use crate::prompt::PromptName::ChainOfThought;

/// Ask for the steps, then the answer.
pub async fn chain_of_thought(trial: &Stages<'_>) -> Result<Reply> {
    trial.ask(ChainOfThought, &[]).await
}
