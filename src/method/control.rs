//! Makes what later stages get in place of the story. Stored variants rest on these texts, so they never change.

use std::ops::Range;

use super::{Halt, Reply, Result, Stages};
use crate::model::{Message, ModelError, Role};
use crate::text;
use crate::trial::{Control, StageId, StageName, Variant, identity};

const LITERAL: &str = "Retell the text below in plain, literal language. Keep every fact and their order, and about \
    the same length. Use no analogy, metaphor or other figure of speech, and no characters. Add nothing, and answer \
    no question. Reply with the retelling alone.";

const FILLER: [&str; 12] = [
    "The office opens in the morning and closes in the evening.",
    "Visitors sign their names at the desk by the door.",
    "Coats may be left on the hooks in the hall.",
    "Letters are collected from the tray after lunch.",
    "The notice board is tidied at the end of each month.",
    "Spare chairs are kept in the cupboard under the stairs.",
    "Meetings are usually held in the room at the back.",
    "Anyone who borrows a key is asked to bring it back.",
    "The calendar on the wall shows who is away.",
    "Old folders go on the shelves along the corridor.",
    "Parcels wait at the desk until someone calls for them.",
    "The last person to leave locks the front door.",
];

/// Returns the story that later stages get, for each draw of the narrative.
pub async fn apply(trial: &Stages<'_>, narratives: Vec<Reply>) -> Result<Vec<Reply>> {
    if !trial.variant().control.rewrites() {
        return Ok(narratives);
    }
    let mut stories = Vec::new();
    for narrative in &narratives {
        let story = rewrite(trial, narrative).await?;
        trial.require_text(&story)?;
        stories.push(story);
    }
    Ok(stories)
}

async fn rewrite(trial: &Stages<'_>, narrative: &Reply) -> Result<Reply> {
    let variant = trial.variant();
    let story = narrative.text();
    let made = match &variant.control {
        Control::Literal => {
            let request = Message { role: Role::User, content: format!("{LITERAL}\n\n{story}") };
            return trial.send(StageName::CONTROL, vec![request], &[story]).await;
        }
        Control::Empty => Some(String::new()),
        Control::Cut(_) | Control::RandomCut(_) => cut(trial, story).await?,
        _ if narrative.missing => None,
        Control::Shuffled => Some(shuffled(variant, story)),
        Control::Filler => Some(filler(story.chars().count())),
        Control::None | Control::Swapped => Some(story.into()),
    };
    let id = StageId { name: StageName::CONTROL, draw: narrative.stage.draw };
    Ok(match made {
        Some(text) => trial.give(id, Vec::new(), &text),
        // The stand-in differs as the text would, so that a dry run counts the calls after it.
        None => trial.stand_in(id, format!("{story} {}", variant.control.name())),
    })
}

/// The story without the sentences that the control cuts. `None` while the judge's call is missing.
async fn cut(trial: &Stages<'_>, story: &str) -> Result<Option<String>> {
    let variant = trial.variant();
    let (Some(judge), Some(technique)) = (&variant.judge, variant.control.technique()) else {
        return Err(Halt::Model(ModelError::fatal("a cut needs a judge; name one with --judge")));
    };
    let judgement = match trial.calls.judge(judge, story).await? {
        None => return Ok(None),
        Some(Ok(judgement)) => judgement,
        Some(Err(why)) => {
            return Err(Halt::Model(ModelError::call(format!(
                "nothing can be cut, as the story is not judged ({why}); choose another --judge, or run \
                 --control none and then `sot judge --retry`"
            ))));
        }
    };
    let mut cuts = text::sentences(story);
    cuts.retain(|sentence| judgement.uses_at(technique, sentence.start));
    if matches!(variant.control, Control::RandomCut(_)) {
        cuts = in_random_order(variant, story).into_iter().take(cuts.len()).collect();
    }
    Ok(Some(text::without(story, &cuts)))
}

fn in_random_order(variant: &Variant, story: &str) -> Vec<Range<usize>> {
    let digest = identity::text(story);
    let mut sentences = text::sentences(story);
    sentences.sort_by_cached_key(|sentence| identity::sentence_rank(variant, digest, sentence.start));
    sentences
}

/// Shuffles the story's sentences. The breaks between them stay, so that the paragraphs keep their sizes.
fn shuffled(variant: &Variant, story: &str) -> String {
    let places = text::sentences(story);
    let mut order = in_random_order(variant, story);
    if order == places {
        order.reverse();
    }
    let mut shuffled = story.to_owned();
    for (place, sentence) in places.into_iter().zip(order).rev() {
        shuffled.replace_range(place, &story[sentence]);
    }
    shuffled
}

/// Neutral text of at least `length` characters, and at most a word more.
fn filler(length: usize) -> String {
    let mut text = String::new();
    for word in FILLER.iter().cycle().flat_map(|sentence| sentence.split(' ')) {
        if text.len() >= length {
            break;
        }
        text += if text.is_empty() { "" } else { " " };
        text += word;
    }
    text
}
