use super::{Reply, Result, Stages};
use crate::prompt::PromptName::{Clarify, Knowledge};

/// Story of Thought without the story: answer straight from the clarification.
pub async fn knowledge_identification(trial: &Stages<'_>) -> Result<Reply> {
    let clarification = trial.ask(Clarify, &[]).await?;
    trial.ask(Knowledge, &[("clarification", clarification.text())]).await
}
