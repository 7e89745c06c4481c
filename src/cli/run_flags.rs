//! The flags of `sot run`, which several commands take, and the run that they ask for.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::choices::{Choices, Limits};
use super::selection::{ReadingFlags, SelectionFlags};
use super::variant_names::VariantNames;
use super::{experiment, output, run_filter};
use crate::config::Home;
use crate::method::{Library, Setup};
use crate::question::{self, Layout, Order, Question};
use crate::trial::{Control, Job, JudgeChoice, Variant};
use crate::workspace::{Donors, Error, OpenSet, RunSpec, SetRun, SetSource, Workspace, dollars_label};

#[derive(clap::Args)]
pub struct RunFlags {
    /// Files of questions, data sets' names, own, or an experiment's .toml [default: samples; for check, plan,
    /// --variant and --filter, the sets that were run last]
    #[arg(value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Take the other flags from a TOML file, or from a built-in one: story, controls, or the paper's table-1 to table-7
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
    /// Start from this stored variant, with its models, prompts and judge; other flags change it
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    #[command(flatten)]
    pub choices: Choices,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// Only those that pass the explorer's filter, such as "subject:bio enzyme" or outcome:wrong
    #[arg(long, value_name = "QUERY")]
    filter: Option<String>,
    #[command(flatten)]
    reading: ReadingFlags,
}

#[derive(clap::Args)]
pub struct Mode {
    /// Count the calls and estimate their cost, without making any
    #[arg(long)]
    pub dry_run: bool,
    /// Print the results as lines of JSON
    #[arg(long)]
    pub jsonl: bool,
}

/// The run that the flags ask for.
pub struct PlannedRun {
    pub workspace: Workspace,
    /// Never empty. Each has the same set-up and variants.
    pub sets: Vec<SetRun>,
}

/// What the flags choose, apart from the questions.
pub struct ChosenVariants {
    /// The set-up with the first value of every list.
    pub setup: Setup,
    pub variants: Vec<Arc<Variant>>,
    /// The stored variant that the command starts from, whose trials a filter reads.
    pub starting_point: Option<Arc<Variant>>,
}

impl RunFlags {
    pub fn plan(&self, home: &Home, mode: &Mode) -> Result<PlannedRun> {
        let mut workspace = super::open(home, (&self.limits).into())?;
        let chosen = self.variants(&mut workspace)?;
        let sets = self.sets(&workspace, &chosen, mode.dry_run)?;
        self.join_study(&workspace, &sets)?;
        Ok(PlannedRun { workspace, sets })
    }

    /// Charges what the command spends to its experiment, if it has one. A file is one study however it is edited.
    /// A built-in experiment is another study on other sets or models.
    /// Returns what the study has spent so far.
    pub fn join_study(&self, workspace: &Workspace, sets: &[SetRun]) -> Result<f64> {
        let Some(path) = &self.experiment else { return Ok(0.0) };
        let mut study = BTreeSet::new();
        if experiment::is_built_in(path) {
            study.insert(path.display().to_string());
            study.extend(sets.iter().map(|set| set.spec.set.clone()));
            study.extend(
                sets[0].spec.variants.iter().flat_map(|variant| variant.models()).map(ToString::to_string),
            );
        } else {
            study.insert(path.canonicalize().unwrap_or(path.clone()).display().to_string());
        }
        let spent = workspace.charge_to_study(&Vec::from_iter(study).join("\n"))?;
        if spent > 0.0 {
            output::note(&format!("earlier runs of this study have spent {}", dollars_label(spent)));
        }
        Ok(spent)
    }

    /// The variants, refused before any call if a prompt or a model cannot work.
    pub fn variants(&self, workspace: &mut Workspace) -> Result<ChosenVariants> {
        let library = self.library(&workspace.home)?;
        let starting_point = match &self.variant {
            Some(word) => Some(VariantNames::of_store(workspace)?.load(workspace, "--variant", word)?),
            None => None,
        };
        if let Some(stored) = &starting_point {
            // They stand in for the models of the settings, so that only a flag changes them.
            workspace.settings.narrator = stored.narrator.clone();
            workspace.settings.solver = Some(stored.solver.clone());
            workspace.settings.model = None;
        }
        if let Some(stored) = starting_point.as_ref().filter(|stored| stored.narrates()) {
            // A variant that was run without a judge must not start to pay for one.
            let judge = workspace.stored_judge(stored.id())?.filter(|judge| workspace.is_named(judge));
            workspace.settings.judge = match judge {
                None => JudgeChoice::Off,
                judge if judge == stored.narrator => JudgeChoice::Narrator,
                Some(other) => JudgeChoice::Model(other),
            };
        }
        let mut can_run = Ok(());
        let setup = self.choices.setup(workspace, library, |setup| {
            let Some(stored) = &starting_point else { return };
            can_run = setup.check_can_adopt(stored);
            let Setup { library, narrator, solver, .. } = setup.clone();
            *setup = Setup { narrator, solver, ..setup.adopting(stored) };
            if self.choices.names_prompts() {
                setup.library = library;
            }
        })?;
        can_run?;
        output::warn(&setup.library.encoding_warnings);
        let variants =
            self.choices.checked(&self.choices.multiply(&workspace.settings, &setup)?, workspace)?;
        Ok(ChosenVariants { setup, variants, starting_point })
    }

    fn library(&self, home: &Home) -> Result<Library> {
        let mut library = self.choices.library(home)?;
        output::warn(&library.strays());
        library.techniques()?;
        if self.experiment.as_deref().is_some_and(experiment::is_built_in) && !self.choices.names_prompts() {
            let edited = library.restore_built_in();
            if !edited.is_empty() {
                output::note(&format!(
                    "a built-in experiment uses the built-in prompts, and not your {}; for yours, add --prompts {}",
                    Vec::from_iter(edited.iter().map(ToString::to_string)).join(", "),
                    library.folder.0.display()
                ));
            }
        }
        Ok(library)
    }

    /// The jobs of each set that has a selected question. With `is_dry`, the store is left as it is.
    pub fn sets(&self, workspace: &Workspace, chosen: &ChosenVariants, is_dry: bool) -> Result<Vec<SetRun>> {
        let is_about_stored = chosen.starting_point.is_some() || self.filter.is_some();
        self.select(workspace, chosen, self.open_sets(workspace, is_about_stored, is_dry)?, is_dry)
    }

    /// As [`Self::sets`] for a dry run, which without a file is on the sets that were run last.
    pub fn sets_or_last_run(&self, workspace: &Workspace, chosen: &ChosenVariants) -> Result<Vec<SetRun>> {
        self.select(workspace, chosen, self.open_sets(workspace, true, true)?, true)
    }

    fn select(
        &self,
        workspace: &Workspace,
        chosen: &ChosenVariants,
        open_sets: Vec<OpenSet>,
        is_dry: bool,
    ) -> Result<Vec<SetRun>> {
        let ChosenVariants { setup, variants, .. } = chosen;
        self.selection.check(&Vec::from_iter(open_sets.iter().flat_map(|set| set.questions.clone())))?;
        let mut sets = Vec::new();
        for set in open_sets {
            let mut pick = self.selection.pick();
            let mut questions = set.questions.clone();
            if let Some(query) = &self.filter {
                let filtered = run_filter::apply(workspace, &set, query, chosen)?;
                questions = filtered.questions;
                pick = filtered.pick.unwrap_or(pick);
            }
            let questions = self.selection.apply(&questions, setup.seed);
            if questions.is_empty() {
                continue;
            }
            note_fixed_orders(variants, &questions);
            output::warn(question::note_on_repeats(questions.iter().map(|question| &**question)).as_slice());
            if let Some(share) = self.selection.held_out
                && !is_dry
            {
                workspace.hold_out(&set.name, share)?;
            }

            let donors = Donors { preferred: questions.clone(), all: set.questions };
            let jobs: Vec<Job> = Job::all(variants.clone(), questions, self.choices.samples).collect();
            if let Some(swapped) = jobs.iter().find(|job| job.variant.control == Control::Swapped) {
                let has_donor = donors.assign(swapped.clone()).donor.is_some();
                ensure!(has_donor, "--control swapped needs a set with two different questions");
            }
            let spec = RunSpec { donors, pick, ..RunSpec::new(set.name, setup.clone(), variants.clone()) };
            sets.push(SetRun { spec, jobs });
        }
        ensure!(!sets.is_empty(), "no question matches; loosen --subject, --type, --id or --filter");
        Ok(sets)
    }

    fn open_sets(
        &self,
        workspace: &Workspace,
        defaults_to_last_run: bool,
        is_dry: bool,
    ) -> Result<Vec<OpenSet>> {
        let mut places = self.file.clone();
        if places.is_empty() && defaults_to_last_run {
            match workspace.find_sets(&[]) {
                Ok(last) => places.extend(last.into_iter().map(PathBuf::from)),
                Err(Error::NothingRun) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let mut sources = Vec::from_iter(places.into_iter().map(|place| self.reading.source(place)));
        if sources.is_empty() {
            sources.push(SetSource::samples());
        }
        let mut sets: Vec<OpenSet> = Vec::new();
        for source in &sources {
            for set in if is_dry { workspace.read_sets(source)? } else { workspace.open_sets(source)? } {
                if sets.iter().all(|other| (&other.name, &other.questions) != (&set.name, &set.questions)) {
                    output::warn(&set.warnings);
                    sets.push(set);
                }
            }
        }
        Ok(sets)
    }
}

/// Tells the user how many questions keep the order of their options, though a variant would change it.
fn note_fixed_orders(variants: &[Arc<Variant>], questions: &[Arc<Question>]) {
    if variants.iter().all(|variant| variant.order == Order::Original) {
        return;
    }
    let is_order_chosen =
        variants.iter().any(|variant| !matches!(variant.order, Order::Auto | Order::Original));
    let mut fixed = 0;
    for question in questions {
        let would_be_reordered = is_order_chosen || question.layout == Layout::GoldApart;
        if would_be_reordered && !question.options.is_empty() && question.fixed_order() {
            fixed += 1;
        }
    }
    if fixed > 0 {
        output::note(&format!(
            "the options of {fixed} of {} questions are not reordered, since they stand inside the question's text or \
             refer to position",
            questions.len()
        ));
    }
}
