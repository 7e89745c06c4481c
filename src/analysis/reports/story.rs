//! The story report: whether the story itself helps, or only the tokens and the steps that come with it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::family::plainest_of_each_method;
use super::pooled::{Contrast, Pool, Pools};
use crate::analysis::export::distinct;
use crate::analysis::factor_values::departures;
use crate::analysis::pairing::ScoredTrials;
use crate::analysis::split::Split;
use crate::analysis::table::{counted, joined};
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::method::Factor;
use crate::trial::Control;

const STORY: &str = "the story";
const NO_STORY: &str = "no story";
const CLARIFICATION: &str = "the clarification alone";
const SWAPPED: &str = "another question's story";
const FILLER: &str = "filler";
pub const EQUAL_TOKENS: &str = "self-consistency at equal tokens";
/// Stands in for the rival above where too few chains are stored.
pub const FEWER_TOKENS: &str = "self-consistency at fewer tokens";

/// What the story must beat, in the order of the table.
const RIVALS: [&str; 5] = [NO_STORY, CLARIFICATION, SWAPPED, FILLER, EQUAL_TOKENS];

pub fn table(splits: &[Split]) -> Option<Table> {
    let contrasts = contrasts(splits);
    let mut notes = notes_on_chains(&contrasts);
    notes.extend(note_on_unsettled(contrasts.iter().map(|contrast| &contrast.old.trials)));
    if contrasts
        .iter()
        .any(|one| one.old_value == NO_STORY && one.old.trials.variant().control == Control::None)
    {
        notes.push("No story is zero-shot, where the control empty has not been run.".into());
    }
    let pools = Pools::new(splits, contrasts);
    let names = |contrast: &Contrast| {
        let rival = contrast.old.trials.variant();
        let code =
            if rival.control == Control::None { rival.method.name.clone() } else { rival.control.name() };
        Cell::label("against", &contrast.old_value).with("rival", code)
    };
    let mut table = pools.table(Report::Story, "The story against what could stand in its place", names)?;
    table.notes.insert(0, "A difference is the story's score less its rival's, the baseline.".into());
    table.add_notes(notes);
    table.set_answer(pools.with_disagreement(answer(&pools.all)));
    Some(table)
}

/// Sets one story of each set and model against each of its rivals that has been run.
pub fn contrasts<'a>(splits: &'a [Split<'a>]) -> Vec<Contrast<'a>> {
    let mut contrasts = Vec::new();
    for split in splits {
        let scored = split.all_scored();
        let mut stories = Vec::new();
        for story in &scored {
            let variant = story.trials.variant();
            if variant.method.reads_story() && variant.control == Control::None {
                stories.push((story, rivals(story, &scored)));
            }
        }
        stories.sort_by_key(|(story, rivals)| {
            let is_baseline = split.scope.baseline == Some(story.trials.variant_index);
            let is_papers = story.trials.variant().method.is_papers;
            (!is_baseline, Reverse(rivals.len()), !is_papers, departures(split.results, story.trials.named()))
        });
        let mut models = Vec::new();
        for (story, rivals) in stories {
            let (named, solver) = (story.trials.named(), &story.trials.variant().solver);
            if models.contains(&solver) {
                continue;
            }
            models.push(solver);
            contrasts.extend(rivals.into_iter().map(|(name, rival)| Contrast {
                split,
                old: rival.clone(),
                new: story.clone(),
                old_value: name.into(),
                new_value: STORY.into(),
                model: Some(Factor::MODEL.value(split.results, named, named)),
            }));
        }
    }
    contrasts
        .sort_by_key(|one| RIVALS.iter().position(|&name| name == one.old_value).unwrap_or(RIVALS.len()));
    contrasts
}

fn rivals<'s, 'a>(
    story: &ScoredTrials,
    all: &'s [ScoredTrials<'a>],
) -> Vec<(&'static str, &'s ScoredTrials<'a>)> {
    let differing_in = |factor: Factor| {
        Vec::from_iter(
            all.iter().filter(|other| factor.alone_separates(story.trials.variant(), other.trials.variant())),
        )
    };
    let (controls, methods) = (differing_in(Factor::CONTROL), differing_in(Factor::METHOD));
    let plainest = plainest_of_each_method(methods.clone());
    let control = |control| controls.iter().copied().find(|other| other.trials.variant().control == control);
    let method = |name| plainest.iter().copied().find(|other| other.trials.variant().method.name == name);
    let found = [
        (NO_STORY, control(Control::Empty).or(method("zero-shot"))),
        (CLARIFICATION, method("knowledge-identification")),
        (SWAPPED, control(Control::Swapped)),
        (FILLER, control(Control::Filler)),
    ];
    let found = found.into_iter().filter_map(|(name, rival)| Some((name, rival?)));
    found.chain(nearest_in_tokens(story, methods)).collect()
}

/// Finds self-consistency with the number of chains that comes nearest to the story's tokens.
fn nearest_in_tokens<'s, 'a>(
    story: &ScoredTrials,
    mut others: Vec<&'s ScoredTrials<'a>>,
) -> Option<(&'static str, &'s ScoredTrials<'a>)> {
    others.retain(|other| other.trials.variant().chains().is_some());
    let shared = |other: &ScoredTrials| other.scores.paired_with(&story.scores).len();
    let most_shared = others.iter().map(|other| shared(other)).max()?;
    others.retain(|other| 2 * shared(other) >= most_shared);
    let needed = |other: &ScoredTrials| {
        Some((chains_at_equal_tokens(story, other)?, other.trials.variant().chains()?))
    };
    let miss =
        |other: &&ScoredTrials| needed(other).map_or(u32::MAX, |(needed, chains)| needed.abs_diff(chains));
    let nearest = others.into_iter().min_by_key(miss)?;
    let (needed, chains) = needed(nearest)?;
    Some((if chains < needed { FEWER_TOKENS } else { EQUAL_TOKENS }, nearest))
}

/// How many chains like those of `voting` take as many tokens as the story, on the questions that both have.
fn chains_at_equal_tokens(story: &ScoredTrials, voting: &ScoredTrials) -> Option<u32> {
    let per_chain = voting.trials.on(&story.scores.questions).tokens_per_trial()?
        / f64::from(voting.trials.variant().chains()?);
    let of_story = story.trials.on(&voting.scores.questions).tokens_per_trial()?;
    if per_chain > 0.0 { Some((of_story / per_chain).round().max(1.0) as u32) } else { None }
}

/// Says how many chains stand against each story, and what to run where those are too few.
pub fn notes_on_chains(contrasts: &[Contrast]) -> Vec<String> {
    let mut matches = Vec::new();
    let mut most_needed = 0;
    let is_one_set = distinct(contrasts.iter().map(|one| &one.split.results.set)).len() == 1;
    for Contrast { split, old, new, old_value, model, .. } in contrasts {
        let Some(chains) = old.trials.variant().chains() else { continue };
        let ratio =
            old.trials.tokens_per_trial().unwrap_or(0.0) / new.trials.tokens_per_trial().unwrap_or(1.0);
        let set = if is_one_set { String::new() } else { format!(" on {}", split.results.set) };
        let model = model.as_deref().unwrap_or_default();
        matches.push(format!(
            "{} for {model}{set} ({:.0}%)",
            counted(chains as usize, "chain"),
            100.0 * ratio
        ));
        if old_value == FEWER_TOKENS {
            most_needed = most_needed.max(chains_at_equal_tokens(new, old).unwrap_or(0));
        }
    }
    let mut notes = Vec::new();
    if !matches.is_empty() {
        notes
            .push(format!("Self-consistency, with its share of the story's tokens: {}.", matches.join("; ")));
    }
    if most_needed > 0 {
        notes.push(format!(
            "For equal tokens, run it again with `--chains {most_needed}`, which reuses the stored chains."
        ));
    }
    notes
}

/// Says what to run where some vote of fewer chains scores 0 for want of a follow-up or a grader.
pub fn note_on_unsettled<'a>(variants: impl Iterator<Item = &'a VariantTrials<'a>>) -> Option<String> {
    let unsettled = variants.filter(|trials| trials.iter().any(|trial| trial.is_unsettled));
    let chains = BTreeSet::from_iter(unsettled.filter_map(|trials| trials.variant().chains()));
    let list = Vec::from_iter(chains.iter().map(u32::to_string)).join(",");
    (!chains.is_empty()).then(|| {
        format!("Some votes score 0 for want of a follow-up or a grader; a run with `--chains {list}` settles them.")
    })
}

/// The story itself is said to help only if it beats every rival.
fn answer(pools: &[Pool]) -> Option<String> {
    let tested = Vec::from_iter(pools.iter().map(|pool| &pool.pooled).filter(|pooled| pooled.test.is_ok()));
    let sizes = Vec::from_iter(tested.iter().filter_map(|pooled| Some(pooled.test.ok()?.n)));
    let (fewest, most) = (*sizes.iter().min()?, *sizes.iter().max()?);
    let questions =
        if fewest == most { counted(most, "question") } else { format!("{fewest} to {most} questions") };
    let rivals_where = |holds: fn(Option<f64>) -> bool| {
        let found = tested.iter().filter(|pooled| holds(pooled.shown_difference()));
        Vec::from_iter(found.map(|pooled| pooled.old.to_string()))
    };
    let beaten = rivals_where(|difference| difference.is_some_and(|difference| difference > 0.0));
    let ahead = rivals_where(|difference| difference.is_some_and(|difference| difference < 0.0));
    let level = rivals_where(|difference| difference.is_none());
    let mut untried = Vec::from(RIVALS.map(String::from));
    untried.retain(|name| tested.iter().all(|pooled| *pooled.old != *name));
    if pools.iter().any(|pool| *pool.pooled.old == *FEWER_TOKENS)
        && !untried.iter().any(|name| name == EQUAL_TOKENS)
    {
        untried.push(format!("{EQUAL_TOKENS} on every set and model"));
    }

    let mut clauses = Vec::new();
    for (verb, rivals, conjunction) in [
        ("beats", &beaten, "and"),
        ("loses to", &ahead, "and"),
        ("cannot be told from", &level, "or"),
        ("has not been tested against", &untried, "or"),
    ] {
        if !rivals.is_empty() {
            // "It beats no story" would say something else.
            clauses.push(format!(
                "it {verb} {}",
                joined(rivals, conjunction).replace(NO_STORY, "having no story")
            ));
        }
    }
    let beats = |rivals: &[&str]| rivals.iter().all(|rival| beaten.iter().any(|name| name == rival));
    let lead = if beaten.len() == tested.len() && untried.is_empty() {
        "The story itself helps"
    } else if beats(&[NO_STORY, CLARIFICATION, SWAPPED, FILLER]) {
        "The story makes a difference, but is not shown to be worth its tokens"
    } else {
        "The story itself is not shown to help"
    };
    Some(format!("{lead}, on {questions}: {}.", clauses.join("; ")))
}
