use super::{Reply, Result, Stages};
use crate::prompt::PromptName::{Clarify, Narrate, Solve};

/// Clarify the question, retell it as a story, then answer from the story.
pub async fn story_of_thought(trial: &Stages<'_>) -> Result<Reply> {
    let clarification = trial.ask(Clarify, &[]).await?;
    let narrative = trial.ask(Narrate, &[("clarification", clarification.text())]).await?;
    trial.ask(Solve, &[("narrative", narrative.text())]).await
}
