//! The flags that make variants, shared by the explorer and `sot run`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::output;
use crate::config::{Home, Settings};
use crate::model::{ModelSpec, Models};
use crate::prompt::{PromptFolder, PromptName, Prompts};
use crate::question::Order;
use crate::spelling;
use crate::trial::{Ablation, HOTTEST, JudgeChoice, Method, Setup, Techniques, Variant};

#[derive(clap::Args)]
#[command(next_help_heading = "Variants (lists multiply out)")]
pub struct Choices {
    /// The model in every role: builtin, SERVER:MODEL (ollama:llama3:70b) or NAME@URL
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    model: Vec<ModelSpec>,
    /// The model that clarifies and narrates
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    narrator: Vec<ModelSpec>,
    /// The model that answers
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    solver: Vec<ModelSpec>,
    /// The model that marks the techniques, or none [default: the narrator stands in]
    #[arg(long, value_name = "MODEL")]
    judge: Option<JudgeChoice>,
    /// story-of-thought (the default), zero-shot, chain-of-thought, knowledge-identification, analogical,
    /// tree-of-thoughts, graph-of-thoughts, self-consistency, or all
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = methods)]
    method: Vec<&'static [Method]>,
    /// Of progressive-disclosure, branching, analogy, analogical-reasoning, metaphor; or none [default: all]
    #[arg(long, value_name = "LIST")]
    techniques: Option<Techniques>,
    /// single, leave-one-out or all-subsets of the techniques; none adds the whole set
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = ablation)]
    ablate: Vec<AblationChoice>,
    /// The options' order: auto (the default), original, shuffled, gold-first, gold-second or rotate
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = |word: &str| spelling::choose("order", word, &Order::ALL, Order::name))]
    order: Vec<Order>,
    /// Prompt files that replace the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// Seeds sampling, shuffles and ties [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Trials of each variant on each question
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub samples: u32,
    /// [default: 1, and 0.5 for self-consistency]
    #[arg(long, value_name = "T", value_parser = |text: &str| number_in(text, 0.0, HOTTEST))]
    temperature: Option<f64>,
    /// [default: 1]
    #[arg(long, value_name = "P", value_parser = |text: &str| number_in(text, 0.001, 1.0))]
    top_p: Option<f64>,
    /// The cap on a reply [default: 8000, less for the built-in engine]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
    /// Do not ask again when a complete reply names no answer
    #[arg(long)]
    no_follow_up: bool,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Calls in flight [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub concurrency: Option<u16>,
    /// Start no call once this many dollars are spent
    #[arg(long, value_name = "DOLLARS", value_parser = |text: &str| number_in(text.trim_start_matches('$'), 0.0, 1e9))]
    pub budget: Option<f64>,
}

#[derive(Clone, Copy)]
struct AblationChoice(Option<Ablation>);

fn ablation(word: &str) -> Result<AblationChoice, String> {
    let chosen = (word != "none").then(|| spelling::choose("ablation", word, &Ablation::ALL, Ablation::name));
    chosen.transpose().map(AblationChoice)
}

fn methods(word: &str) -> Result<&'static [Method], String> {
    if word == "all" {
        return Ok(&Method::ALL);
    }
    let index = spelling::choose("method", word, &Method::ALL, Method::name)? as usize;
    Ok(&Method::ALL[index..=index])
}

pub fn number_in(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    // Adding zero turns -0 into 0, which would otherwise be another variant.
    number.map(|number: f64| number + 0.0).ok_or_else(|| format!("give a number from {least} to {most}"))
}

fn or<T: Clone>(given: &[T], default: T) -> Vec<T> {
    if given.is_empty() { vec![default] } else { given.to_vec() }
}

impl Choices {
    pub fn folder(&self, home: &Home) -> Result<PromptFolder> {
        let Some(dir) = &self.prompts else { return Ok(home.prompts()) };
        let folder = PromptFolder(dir.clone());
        ensure!(
            PromptName::ALL.iter().any(|&name| folder.path(name).is_file()),
            "{} holds no prompt file such as narrate.md; `sot prompts export DIR` writes them",
            dir.display()
        );
        Ok(folder)
    }

    pub fn names_a_model(&self, settings: &Settings) -> bool {
        [&self.model, &self.narrator, &self.solver].iter().any(|list| !list.is_empty())
            || [&settings.model, &settings.narrator, &settings.solver].iter().any(|model| model.is_some())
    }

    pub fn ablation(&self) -> Option<Ablation> {
        self.ablate.iter().find_map(|choice| choice.0)
    }

    /// Each narrator with its solver. A role that nothing names takes the other's model.
    fn casts(&self, settings: &Settings) -> Result<Vec<(ModelSpec, ModelSpec)>> {
        let mut casts = Vec::new();
        for model in or(&self.model.iter().map(Some).collect::<Vec<_>>(), None) {
            let role = |given: &[ModelSpec], set: &Option<ModelSpec>| {
                let default = model.or(set.as_ref()).or(settings.model.as_ref()).cloned();
                or(&given.iter().cloned().map(Some).collect::<Vec<_>>(), default)
            };
            for narrator in role(&self.narrator, &settings.narrator) {
                for solver in role(&self.solver, &settings.solver) {
                    let solver = solver.or(narrator.clone()).map_or_else(|| "builtin".parse(), Ok);
                    let solver = solver.map_err(|why: String| anyhow!(why))?;
                    casts.push((narrator.clone().unwrap_or(solver.clone()), solver));
                }
            }
        }
        Ok(casts)
    }

    /// The first set-up, before any ablation. `recalled` fills in what no flag gives.
    pub fn setup(
        &self,
        settings: &Settings,
        prompts: Prompts,
        recalled: impl FnOnce(&mut Setup),
    ) -> Result<Setup> {
        let (narrator, solver) = self.casts(settings)?.remove(0);
        let mut base = Setup {
            temperature: settings.temperature,
            max_tokens: settings.max_tokens,
            ..Setup::new(solver)
        };
        recalled(&mut base);
        Ok(Setup {
            method: self.method.first().map_or(base.method, |methods| methods[0]),
            prompts,
            techniques: self.techniques.unwrap_or(base.techniques),
            narrator,
            judge: self.judge.as_ref().unwrap_or(&settings.judge).clone(),
            temperature: self.temperature.or(base.temperature),
            top_p: self.top_p.unwrap_or(settings.top_p),
            max_tokens: self.max_tokens.or(base.max_tokens),
            order: self.order.first().copied().unwrap_or(base.order),
            seed: self.seed.unwrap_or(base.seed),
            follow_up: base.follow_up && !self.no_follow_up,
            widths: settings.widths,
            solver: base.solver,
        })
    }

    /// Every list multiplied out, each variant once.
    pub fn multiply(&self, settings: &Settings, base: &Setup) -> Result<Vec<Setup>> {
        let whole = base.techniques;
        let ablated = self
            .ablate
            .iter()
            .flat_map(|choice| choice.0.map_or(vec![whole], |ablation| ablation.sets(whole)));
        let sets = or(&ablated.collect::<Vec<_>>(), whole);
        let (mut setups, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for (narrator, solver) in self.casts(settings)? {
            for method in or(&self.method.concat(), base.method) {
                for order in or(&self.order, base.order) {
                    let cast = Setup {
                        method,
                        order,
                        narrator: narrator.clone(),
                        solver: solver.clone(),
                        ..base.clone()
                    };
                    let each = sets.iter().map(|&techniques| Setup { techniques, ..cast.clone() });
                    setups.extend(each.filter(|setup| seen.insert(setup.variant().id())));
                }
            }
        }
        Ok(setups)
    }

    /// The variants of a run, refused before any call if a prompt or a model cannot work.
    pub fn checked(&self, setups: &[Setup], models: &Models) -> Result<Vec<Arc<Variant>>> {
        let mut warnings = Vec::new();
        for setup in setups {
            check_models(setup, models)?;
            warnings.extend(setup.check().map_err(|why| anyhow!(why))?);
        }
        let narrates = setups.iter().any(|setup| setup.method == Method::StoryOfThought);
        if !narrates && (self.techniques.is_some() || !self.ablate.is_empty()) {
            warnings.push(
                "only story-of-thought has techniques, so --techniques and --ablate change nothing".into(),
            );
        }
        warnings.sort();
        warnings.dedup();
        output::warn(&warnings);
        Ok(setups.iter().map(|setup| Arc::new(setup.variant())).collect())
    }
}

pub fn check_models(setup: &Setup, models: &Models) -> Result<()> {
    let variant = setup.variant();
    let judge = setup.judge_of(&variant).map(|judge| judge.model);
    variant.models().chain(&judge).try_for_each(|model| models.check(model)).map_err(|why| anyhow!(why))
}
