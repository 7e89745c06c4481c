//! Aligns two trials stage by stage and sentence by sentence, and folds what is the same.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::counted;
use crate::text;
use crate::trial::{Stage, StageId, StageState, Trial};

/// A folded change shows this many sentences of each side.
const SENTENCES_WHEN_FOLDED: usize = 3;

/// One side's words where two texts differ.
#[derive(Default)]
pub struct Excerpt {
    pub text: String,
    /// The bytes that the other side lacks. They are left out where the two have too little in common.
    pub changed: Vec<Range<usize>>,
}

pub enum Block {
    Heading(String),
    /// Words that are no model's, for each side.
    Notes([String; 2]),
    Change {
        sides: [Excerpt; 2],
        is_prompt: bool,
    },
}

fn note(text: String) -> Block {
    Block::Notes([text.clone(), text])
}

pub fn blocks(trials: [&Trial; 2], is_unfolded: bool) -> Vec<Block> {
    let mut blocks = Vec::new();
    let pairs = stage_pairs(trials);
    for (index, pair) in pairs.iter().enumerate() {
        let Some((side, stage)) = (0..2).find_map(|side| Some((side, pair[side]?))) else { continue };
        let is_answer = index + 1 == pairs.len();
        let title =
            if is_answer { "Answer".into() } else { trials[side].job.variant.method.call_title(stage.id) };
        let replies = pair.map(|stage| stage.map_or("", Stage::reply));
        if let [Some(left), Some(right)] = pair {
            let prompts = [own_prompt(trials[0], left), own_prompt(trials[1], right)];
            if prompts[0] != prompts[1] {
                blocks.push(Block::Heading(format!("{title}: its prompt differs")));
                blocks.extend(aligned([&prompts[0], &prompts[1]], true, is_unfolded));
            }
        }
        if replies[0] == replies[1] && !replies[0].is_empty() {
            blocks.push(Block::Heading(format!("{title}: the same")));
            if !is_unfolded {
                continue;
            }
        } else {
            blocks.push(Block::Heading(title));
        }
        let absences = pair.map(|stage| match stage {
            None => "This trial has no such stage.".into(),
            Some(stage) if stage.state == StageState::Missing => "Not run.".into(),
            Some(_) => String::new(),
        });
        if absences.iter().any(|absence: &String| !absence.is_empty()) {
            blocks.push(Block::Notes(absences));
        }
        blocks.extend(aligned(replies, false, is_unfolded));
    }
    blocks
}

/// A stage's prompt, with names in place of what other stages wrote, since those texts are compared on their own.
fn own_prompt(trial: &Trial, stage: &Stage) -> String {
    let mut prompt =
        stage.messages.iter().map(|message| &*message.content).collect::<Vec<&str>>().join("\n\n");
    let mut others: Vec<&Stage> = trial.stages.iter().take_while(|other| other.id != stage.id).collect();
    // A longer text may hold a shorter one.
    others.sort_by_key(|other| std::cmp::Reverse(other.reply().len()));
    for other in others.into_iter().filter(|other| other.reply().split_whitespace().nth(2).is_some()) {
        prompt = prompt
            .replace(other.reply().trim(), &format!("⟨{}⟩", trial.job.variant.method.call_title(other.id)));
    }
    prompt
}

fn aligned(texts: [&str; 2], is_prompt: bool, is_unfolded: bool) -> Vec<Block> {
    let ranges = texts.map(text::sentences);
    let sentences =
        [0, 1].map(|side| Vec::from_iter(ranges[side].iter().map(|bytes| &texts[side][bytes.clone()])));
    let mut blocks = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Patience, &sentences[0], &sentences[1]) {
        let (tag, left, right) = step.as_tag_tuple();
        if tag == DiffTag::Equal && !is_unfolded {
            blocks.push(note(format!("⋯ {} the same", counted(left.len(), "sentence"))));
            continue;
        }
        let runs = [&ranges[0][left], &ranges[1][right]];
        let most = if is_unfolded || is_prompt { usize::MAX } else { SENTENCES_WHEN_FOLDED };
        let mut sides = [0, 1].map(|side| match &runs[side][..runs[side].len().min(most)] {
            [] => Excerpt::default(),
            shown => Excerpt {
                text: texts[side][shown[0].start..shown[shown.len() - 1].end].into(),
                changed: Vec::new(),
            },
        });
        mark_changes(&mut sides, is_prompt);
        blocks.push(Block::Change { sides, is_prompt });
        if runs.iter().any(|run| run.len() > most) {
            blocks.push(Block::Notes(runs.map(|run| match run.len().saturating_sub(most) {
                0 => String::new(),
                more => format!("⋯ {more} more"),
            })));
        }
    }
    blocks
}

/// Marks the words that differ. Two replies that share few words would be all marks, and get none.
fn mark_changes([left, right]: &mut [Excerpt; 2], is_prompt: bool) {
    let diff = text::word_diff(&left.text, &right.text);
    let changed_bytes: usize = diff.removed.iter().chain(&diff.added).map(|bytes| bytes.len()).sum();
    if is_prompt || 2 * changed_bytes < left.text.len() + right.text.len() {
        left.changed = diff.removed;
        right.changed = diff.added;
    }
}

/// The stages that face each other. The solutions do so whatever the methods, and come last.
fn stage_pairs(trials: [&Trial; 2]) -> Vec<[Option<&Stage>; 2]> {
    let mut ids: Vec<StageId> = Vec::new();
    for method in trials.map(|trial| &trial.job.variant.method) {
        // A stage that only one side has goes after the one before it on that side.
        let mut next = 0;
        for id in method.calls().filter(|id| id.name != method.last().name) {
            match ids.iter().position(|&known| known == id) {
                Some(known) => next = known,
                None => ids.insert(next, id),
            }
            next += 1;
        }
    }
    let mut pairs = Vec::from_iter(ids.into_iter().map(|id| trials.map(|trial| trial.stage(id))));
    if trials.iter().any(|trial| trial.job.variant.control.rewrites()) {
        pairs.push(trials.map(Trial::story));
    }
    pairs.push(trials.map(|trial| trial.stage(trial.solution_call())));
    pairs
}

/// Says in a few words what was changed from the first trial to the second.
pub fn changes(trials: [&Trial; 2]) -> String {
    let [old, new] = trials.map(|trial| &trial.job);
    let mut changes = new.variant.changes_from(&old.variant);
    if old.question != new.question {
        changes.push(format!("question {} → {}", old.question.id, new.question.id));
    }
    for (name, old, new) in [("sample", old.sample, new.sample), ("rotation", old.rotation, new.rotation)] {
        if old != new {
            changes.push(format!("{name} {} → {}", old + 1, new + 1));
        }
    }
    if old.intervention != new.intervention {
        changes.extend(
            new.intervention.as_ref().or(old.intervention.as_ref()).map(|change| change.label.clone()),
        );
    }
    if changes.is_empty() { "nothing".into() } else { changes.join(", ") }
}
