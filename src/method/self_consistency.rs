use super::{Reply, Result, Stages, verdict};
use crate::answer::{self, Answer};
use crate::prompt::PromptName::ChainOfThought;
use crate::trial::Mark;

/// Sample several chains of thought and take the majority's answer.
pub async fn self_consistency(trial: &Stages<'_>) -> Result<Reply> {
    let mut chains = trial.draw(trial.width(0), ChainOfThought, &[]).await?;
    let read = |chain: &Reply| verdict::read(chain.stage, &chain.completion, trial.question);
    let answers: Vec<Option<Answer>> =
        chains.iter().map(|chain| read(chain).map(|found| found.answer)).collect();
    let votes: Vec<Answer> = answers.iter().flatten().cloned().collect();
    let consensus = answer::majority(&votes, trial.question, trial.luck("majority"));
    for (chain, answer) in chains.iter().zip(&answers).filter(|(chain, _)| !chain.missing) {
        let candidate =
            |own: &Answer| Mark::Candidate { standing: format!("answers {own}"), kept: *answer == consensus };
        trial.mark(chain.stage, answer.as_ref().map_or(Mark::Unreadable, candidate));
    }
    // Without any answer, a complete chain speaks for them all, since only that can be followed up.
    let speaker = (0..chains.len()).max_by_key(|&index| {
        (
            answers[index] == consensus,
            !verdict::is_cut_off(&chains[index].completion),
            std::cmp::Reverse(index),
        )
    });
    Ok(Reply { consensus, ..chains.swap_remove(speaker.unwrap_or(0)) })
}
