use super::{Reply, Result, Stages};
use crate::prompt::PromptName::Analogical;

/// Recall and solve three related problems, then solve this one, all in one reply.
pub async fn analogical(trial: &Stages<'_>) -> Result<Reply> {
    trial.ask(Analogical, &[]).await
}
