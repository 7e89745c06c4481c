//! `sot plan`: how large a run must be to show a gain, and what that costs.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::choices::number_in;
use super::output;
use super::run_flags::RunFlags;
use crate::analysis::{Design, MeasuredNoise, Noise, Planner, counted, expense_per_sample};
use crate::config::Home;
use crate::trial::{Job, JudgeChoice, Results, Variant};
use crate::workspace::{Error, Estimate, SetRun, Workspace};

const EXAMPLES: &str = "\
Examples:
  sot plan gpqa-diamond --model ollama:llama3:70b --detect 5
  sot plan study.toml --detect 3 --budget 20

The plan compares the variants of these flags, or the one variant with an edit of it. It makes no call.
A pilot such as `sot run --random 30 --samples 2` with the same flags gives it the noise and the cost.";

/// The calls and the price of a trial are averaged over so many questions of each set.
const QUESTIONS_PRICED: usize = 40;

/// No run has this sample, so no call of it is stored.
const UNRUN_SAMPLE: u32 = u32::MAX;

/// Noise that is measured on fewer questions is itself noisy.
const ENOUGH_FOR_A_PILOT: usize = 30;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The gain to show, four times in five
    #[arg(long, value_name = "POINTS", value_parser = |text: &str| number_in(text, 0.1, 100.0))]
    detect: f64,
    /// Print the plan as a line of JSON
    #[arg(long)]
    jsonl: bool,
    #[command(flatten)]
    run: RunFlags,
}

/// What the stored trials say of the comparison.
struct Evidence {
    measured: Option<MeasuredNoise>,
    /// The labels of the variants that it was measured on.
    source: String,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let mut workspace = super::open(home, (&args.run.limits).into())?;
    let last_run =
        if args.run.choices.names_a_model(&workspace.settings) { None } else { last_run(&workspace)? };
    if let Some(first) = last_run.iter().flatten().next() {
        workspace.settings.model = Some(first.solver.clone());
    }
    let chosen = args.run.variants(&mut workspace)?;
    let mut sets = args.run.sets_or_last_run(&workspace, &chosen)?;
    let results =
        sets.iter().map(|set| workspace.results_if_any(&set.spec.set)).collect::<Result<Vec<_>, _>>()?;
    let spent = args.run.join_study(&workspace, &sets)?;
    let budget = args.run.limits.budget.map(|budget| (budget - spent).max(0.0));
    let is_unchosen = chosen.starting_point.is_none()
        && matches!(&chosen.variants[..], [only] if **only == workspace.settings.setup(only.solver.clone()).variant());
    let variants = last_run.filter(|_| is_unchosen).unwrap_or(chosen.variants);
    for set in &mut sets {
        let held_out = workspace.held_out(&set.spec, args.run.selection.held_out)?;
        set.spec.donors.preferred.retain(|question| question.gold.is_some() && !held_out.has(question));
    }
    let questions: usize = sets.iter().map(|set| set.spec.donors.preferred.len()).sum();
    ensure!(questions > 0, "a plan needs questions that have a right answer and are not held out");

    let evidence = evidence(&workspace, &results, &variants)?;
    let noise = evidence.measured.as_ref().map_or(Noise::USUAL, |measured| measured.noise);
    let of_one_model = variants.iter().filter(|variant| variant.solver == variants[0].solver).count();
    let planner = Planner { noise, comparisons: (of_one_model - 1).max(1) };
    let unit = super::block_on(UnitCost::of(&workspace, sets, &results, &variants))?;
    let most_trials = match (budget, unit.dollars()) {
        (Some(_), None) => bail!(
            "a price is unknown, so no plan can keep to a budget; give its server a price in the settings"
        ),
        (Some(budget), Some(dollars)) if dollars > 0.0 => (budget / dollars) as usize,
        _ => usize::MAX,
    };
    let gain = args.detect / 100.0;
    let cheapest = planner.cheapest(gain, questions);
    let reaching = cheapest.filter(|design| design.trials() <= most_trials);
    let design = reaching.or_else(|| planner.best(questions, most_trials));
    let design = design.unwrap_or(Design { questions: questions.min(most_trials), samples: 1 });
    let estimate = unit.times(design);

    let lead = match (reaching, cheapest) {
        (Some(_), _) => format!("A gain of {} points can be shown with {}.", args.detect, size_words(design)),
        (None, Some(needed)) => format!(
            "A gain of {} points is out of this budget's reach: it takes {}, for {}. The best within it:",
            args.detect,
            size_words(needed),
            unit.times(needed).price_words()
        ),
        (None, None) => {
            let needed = planner.cheapest(gain, usize::from(u16::MAX)).map(size_words);
            let needed = needed.map(|size| format!(": it takes {size}")).unwrap_or_default();
            let have = counted(questions, "question");
            let limit =
                if most_trials < usize::MAX { "within the budget" } else { "that these questions allow" };
            format!("A gain of {} points is out of reach on {have}{needed}. The best {limit}:", args.detect)
        }
    };
    if args.jsonl {
        output::print_json(&json!({
            "reachable": reaching.is_some(),
            "questions": design.questions,
            "samples": design.samples,
            "calls": estimate.calls_to_make,
            "cost": estimate.dollars,
            "cost_low": estimate.dollars_low,
            "cost_high": estimate.dollars_high,
            "smallest_gain": planner.smallest_gain(design),
            "comparisons": planner.comparisons,
            "measured_on": evidence.measured.as_ref().map_or(0, |measured| measured.questions),
            "variance_between": noise.between,
            "variance_within": noise.within,
        }))?;
    } else {
        let smallest =
            planner.smallest_gain(design).map_or("none".into(), |gain| format!("{:.1} points", 100.0 * gain));
        let sides = if variants.len() == 1 {
            "the variant and an edit of it".into()
        } else {
            counted(variants.len(), "variant")
        };
        output::print(&format!(
            "{lead}\n\nquestions      {} of {questions}\nsamples        {}\ncalls          {}, for {sides}\nprice          {}\nsmallest gain  {smallest}\n",
            design.questions,
            design.samples,
            estimate.calls_to_make,
            estimate.price_words()
        ))?;
    }
    output::note(&evidence.words(questions));
    if let Some(advice) = estimate.advice_on_range() {
        output::note(advice);
    }
    Ok(ExitCode::SUCCESS)
}

fn size_words(design: Design) -> String {
    format!(
        "{} and {} of each",
        counted(design.questions, "question"),
        counted(design.samples as usize, "sample")
    )
}

/// The variants of the latest run, or else the newest variant of the set that was run last.
fn last_run(workspace: &Workspace) -> Result<Option<Vec<Arc<Variant>>>> {
    let results = match workspace.find_sets(&[]) {
        Err(Error::NothingRun) => return Ok(None),
        sets => workspace.results_if_any(&sets?[0])?,
    };
    let Some(last) = results.runs.last() else {
        return Ok(results.variants.last().map(|named| vec![named.variant.clone()]));
    };
    let mut indices =
        Vec::from_iter(results.runs.iter().filter(|run| run.id == last.id).map(|run| run.variant));
    indices.sort_unstable();
    Ok(Some(indices.into_iter().map(|index| results.variants[index].variant.clone()).collect()))
}

/// Measures the noisiest pair of `variants` that have one solver. Without a stored pair it measures one of them, or
/// else the stored variant of the same solver that says the most.
fn evidence(workspace: &Workspace, sets: &[Results], variants: &[Arc<Variant>]) -> Result<Evidence> {
    let mut pairs = Vec::new();
    for (index, new) in variants.iter().enumerate() {
        let Some(old) = variants[..index].iter().find(|old| old.solver == new.solver) else { continue };
        pairs.extend(
            MeasuredNoise::of_pair(sets, old.id(), new.id()).map(|measured| (measured, vec![old, new])),
        );
    }
    let total = |measured: &MeasuredNoise| measured.noise.between + measured.noise.within;
    let noisiest = pairs.into_iter().max_by(|a, b| total(&a.0).total_cmp(&total(&b.0)));

    let stored = sets.iter().flat_map(|results| &results.variants).map(|named| &named.variant);
    let alike = stored.filter(|stored| variants.iter().any(|own| own.solver == stored.solver));
    let singles = alike.filter_map(|one| Some((MeasuredNoise::of_variant(sets, one.id())?, vec![one])));
    let best_single = || {
        singles.max_by_key(|(measured, one)| {
            (variants.contains(one[0]), measured.has_repeats, measured.questions)
        })
    };
    let Some((mut measured, sources)) = noisiest.or_else(best_single) else {
        return Ok(Evidence { measured: None, source: String::new() });
    };
    if sources.len() == 1 && variants.len() > 1 {
        // Another variant may break questions as well as mend them, which one variant's samples cannot show.
        measured.noise.between = Noise::USUAL.between;
    }
    let labels =
        sources.into_iter().map(|variant| workspace.variant_label(variant)).collect::<Result<Vec<_>, _>>()?;
    Ok(Evidence { measured: Some(measured), source: labels.join(" against ") })
}

impl Evidence {
    /// Says what the plan rests on, and what would make it surer. `available` counts the sets' questions.
    fn words(&self, available: usize) -> String {
        let pilot = format!("`sot run --random {ENOUGH_FOR_A_PILOT} --samples 2` with these flags");
        let Some(MeasuredNoise { questions, has_repeats, .. }) = self.measured else {
            return format!(
                "no trial of these models is stored here, so two runs are assumed to differ on three questions in ten; {pilot} would measure that"
            );
        };
        let basis = format!("the noise is that of {} on {}", self.source, counted(questions, "question"));
        if !has_repeats {
            format!(
                "{basis}; one sample cannot show what more would bring, so the plan is cautious, and {pilot} would narrow it"
            )
        } else if questions < ENOUGH_FOR_A_PILOT.min(available) {
            format!("{basis}, which are few; {pilot} would make it surer")
        } else {
            basis
        }
    }
}

/// What one sample of every side takes, on so many questions.
struct UnitCost {
    estimate: Estimate,
    questions: usize,
    /// Two for one variant, which stands for its edit too.
    copies: f64,
}

impl UnitCost {
    /// The judge is left out, since it changes no score.
    async fn of(
        workspace: &Workspace,
        mut sets: Vec<SetRun>,
        results: &[Results],
        variants: &[Arc<Variant>],
    ) -> Result<Self> {
        let mut questions = 0;
        for SetRun { spec, jobs } in &mut sets {
            let all = &spec.donors.preferred;
            let priced = Vec::from_iter(all.iter().take(QUESTIONS_PRICED).cloned());
            questions += priced.len();
            *jobs = Job::all(variants.into(), priced.clone(), 1)
                .map(|job| Job { sample: UNRUN_SAMPLE, ..job })
                .collect();
            spec.donors.preferred = priced;
            spec.setup.judge = JudgeChoice::Off;
        }
        let mut estimate = workspace.estimate(&sets).await?;
        // What stored trials were charged is surer than any count of tokens, unless they share a narrator's calls.
        let may_share = variants.iter().filter(|variant| variant.narrator.is_some()).count() > 1;
        let charged: Option<f64> =
            variants.iter().map(|variant| expense_per_sample(results, variant.id())).sum();
        if let Some(dollars) = charged.filter(|&dollars| dollars > 0.0 && !may_share) {
            let dollars = Some(dollars * questions as f64);
            (estimate.dollars, estimate.dollars_low, estimate.dollars_high) = (dollars, dollars, dollars);
        }
        Ok(Self { estimate, questions, copies: if variants.len() == 1 { 2.0 } else { 1.0 } })
    }

    /// The dollars of one sample of every side on one question.
    fn dollars(&self) -> Option<f64> {
        self.times(Design { questions: 1, samples: 1 }).dollars
    }

    /// The calls and the dollars of a design.
    fn times(&self, design: Design) -> Estimate {
        let factor = self.copies * design.trials() as f64 / self.questions as f64;
        let scaled = |dollars: Option<f64>| dollars.map(|dollars| dollars * factor);
        Estimate {
            calls_to_make: (self.estimate.calls_to_make as f64 * factor).round() as u64,
            dollars: scaled(self.estimate.dollars),
            dollars_low: scaled(self.estimate.dollars_low),
            dollars_high: scaled(self.estimate.dollars_high),
            ..Estimate::default()
        }
    }
}
