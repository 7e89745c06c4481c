//! The cost report: each variant's score against its tokens and dollars, beside self-consistency at every number of chains.

use super::accuracy::score_cells;
use super::family::{AlignedFamily, Family};
use super::pooled::{Contrast, Pools};
use super::story::{self, EQUAL_TOKENS, FEWER_TOKENS};
use crate::analysis::export::distinct;
use crate::analysis::pairing::ScoredTrials;
use crate::analysis::split::Split;
use crate::analysis::table::counted;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Control, StageSpec};

/// A ratio of dollars that is further than this from 1 is worth saying beside equal tokens.
const NOTABLE_PRICE_GAP: f64 = 0.25;

/// The variants of one set and one solver, on the questions that they share.
struct Panel<'a> {
    set: &'a str,
    model: String,
    /// The fewest tokens first, with self-consistency after the others.
    variants: Vec<VariantTrials<'a>>,
    notes: Vec<String>,
}

pub fn table(splits: &[Split]) -> Option<Table> {
    let panels = Vec::from_iter(splits.iter().flat_map(panels));
    let has_sets = distinct(panels.iter().map(|panel| panel.set)).len() > 1;
    let mut rows = Vec::new();
    for panel in &panels {
        let (header, place) = match has_sets {
            true => ("set and model", format!("{}, {}", panel.set, panel.model)),
            false => ("model", panel.model.clone()),
        };
        let place = Cell::name(header, &place).with("set", panel.set).with("model", panel.model.as_str());
        rows.extend(panel.variants.iter().map(|trials| row(place.clone(), panel, trials)));
    }
    let mut table = Table::new(Report::Cost, "Score against cost", rows)?;
    table.note(
        "Tokens are those read and written by all a trial's calls but the judge's. Controls are left out.",
    );
    table.add_notes(distinct(panels.iter().flat_map(|panel| panel.notes.clone())));

    let contrasts = story::contrasts(splits);
    if panels.iter().flat_map(|panel| &panel.variants).any(|trials| trials.variant().chains().is_some()) {
        table.note("Fewer chains are the first of the stored ones, as a run with fewer would have them.");
    }
    table.add_notes(story::notes_on_chains(&contrasts));
    table.add_notes(story::note_on_unsettled(panels.iter().flat_map(|panel| &panel.variants)));
    // The other rivals are tested too, so that the verdict has the correction that it has in the story report.
    let mut pools = Pools::new(splits, contrasts);
    pools.all.retain(|pool| [EQUAL_TOKENS, FEWER_TOKENS].contains(&&*pool.pooled.old));
    table.set_answer(answer(&pools).or_else(|| answer_without_chains(&panels)));
    Some(table)
}

fn panels<'a>(split: &'a Split<'a>) -> Vec<Panel<'a>> {
    let mut scored = split.all_scored();
    scored.retain(|one| one.trials.variant().control == Control::None);
    let mut panels = Vec::new();
    for solver in distinct(scored.iter().map(|one| &one.trials.variant().solver)) {
        let mut members: Vec<ScoredTrials> =
            scored.iter().filter(|one| one.trials.variant().solver == *solver).cloned().collect();
        members.sort_by_key(|member| std::cmp::Reverse(member.scores.n()));
        let family = AlignedFamily::new(&Family { split, members, reference: 0 });
        let mut notes = family.notes_on_left_out();
        let mut variants = Vec::new();
        for member in family.members {
            if member.stands_apart() {
                notes.push(format!("Left out, as its questions were picked: {}.", member.scored.trials.name));
            } else {
                variants.push(member.scored.trials);
            }
        }
        variants.sort_by_cached_key(|trials| {
            (trials.variant().chains(), trials.tokens_per_trial().unwrap_or(0.0) as u64)
        });
        panels.push(Panel {
            set: &split.results.set,
            model: split.results.distinct_name(solver),
            variants,
            notes,
        });
    }
    panels
}

/// A variant's name without what all the panel's variants have in common.
fn short_name(panel: &Panel, trials: &VariantTrials) -> String {
    if let Some(alias) = &trials.named().alias {
        return alias.clone();
    }
    let parts_of = |trials: &VariantTrials| trials.results.name_parts(trials.named());
    let all = Vec::from_iter(panel.variants.iter().map(parts_of));
    let mut parts = parts_of(trials);
    let method = parts.remove(0);
    let chains = trials.variant().chains();
    parts.retain(|part| {
        let is_said = *part == panel.model || (chains.is_some() && part.starts_with("widths="));
        // A method's edited prompt needs no mention where the panel has no other wording of it.
        let mut peers = all.iter().filter(|other| !part.contains('~') || other[0] == method);
        !is_said && !peers.all(|other| other.contains(part))
    });
    parts.insert(0, method);
    match chains {
        Some(chains) => format!("{}, {}", parts.join("/"), counted(chains as usize, "chain")),
        None => parts.join("/"),
    }
}

fn row(place: Cell, panel: &Panel, trials: &VariantTrials) -> Vec<Cell> {
    let name = Cell::name("variant", &short_name(panel, trials)).opening(trials.indices.clone());
    let name = name.with_variant(trials.named()).with("method", trials.variant().method.name.as_str());
    let mut row = vec![place, name.with("chains", trials.variant().chains())];
    let [n, mut score, interval] = score_cells(trials);
    let unsettled = trials.iter().filter(|trial| trial.is_unsettled).count();
    if unsettled > 0 {
        score.text.insert_str(0, "at least ");
    }
    row.extend([n, score.with("unsettled", unsettled), interval]);
    let is_estimated = trials.iter().any(|trial| trial.usage.estimated);
    let mut tokens =
        Cell::decimal("tokens per trial", trials.tokens_per_trial(), 0).with("estimated", is_estimated);
    if is_estimated {
        tokens.text.insert(0, '~');
    }
    let cost = trials.cost_per_trial();
    let per_thousand = cost.map_or("unknown".into(), |dollars| format!("${:.2}", 1000.0 * dollars));
    row.extend([
        tokens,
        Cell { header: "per 1,000 trials".into(), ..Cell::new("cost per trial", per_thousand, cost) },
    ]);
    row
}

/// Says whether the story beats self-consistency. The first pool is at equal tokens, if any is.
fn answer(pools: &Pools) -> Option<String> {
    let pool = pools.all.iter().find(|pool| pool.pooled.test.is_ok())?;
    let mut verdict = pool.pooled.verdict()?;
    let total = |cost: fn(&Contrast) -> Option<f64>| -> Option<f64> {
        pool.rows.iter().map(|(contrast, _)| cost(contrast)).sum()
    };
    if let (Some(of_story), Some(of_chains)) =
        (total(|one| one.new.trials.cost_per_trial()), total(|one| one.old.trials.cost_per_trial()))
        && of_chains > 0.0
        && (of_story / of_chains - 1.0).abs() > NOTABLE_PRICE_GAP
    {
        verdict += &format!(", for {:.1} times the dollars", of_story / of_chains);
    }
    if pools.all.len() > 1 {
        verdict += ", where enough chains are stored";
    }
    pools.with_disagreement(Some(format!("{}.", StageSpec::heading(&verdict))))
}

/// Says how much dearer the dearest story is than the cheapest variant beside it, and what has not been tested.
fn answer_without_chains(panels: &[Panel]) -> Option<String> {
    let story_over_cheapest = |panel: &Panel| {
        let cheapest = panel.variants.iter().filter_map(VariantTrials::tokens_per_trial).reduce(f64::min)?;
        let stories = panel.variants.iter().filter(|trials| trials.variant().narrates());
        Some(stories.filter_map(VariantTrials::tokens_per_trial).reduce(f64::max)? / cheapest)
    };
    let ratio =
        panels.iter().filter_map(story_over_cheapest).filter(|ratio| ratio.is_finite()).reduce(f64::max)?;
    let dearer = match ratio {
        1.05.. => format!("takes up to {ratio:.1} times the tokens of the cheapest variant, and "),
        _ => String::new(),
    };
    Some(format!(
        "The story {dearer}has not been tested against self-consistency at equal tokens; `sot run --experiment story` does that."
    ))
}
