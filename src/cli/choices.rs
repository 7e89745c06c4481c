//! The flags that make variants, shared by the explorer and `sot run`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::output;
use crate::config::{Home, Settings};
use crate::method::{Library, Setup, Text, papers_methods};
use crate::model::{ModelSpec, Thinking};
use crate::prompt::PromptFolder;
use crate::question::Order;
use crate::spelling;
use crate::trial::{Ablation, Control, JudgeChoice, MAX_TEMPERATURE, MethodSpec, Variant};
use crate::workspace::{self, Workspace};

#[derive(clap::Args)]
#[command(next_help_heading = "Variants (lists multiply out)")]
pub struct Choices {
    /// The narrator and solver: builtin, SERVER:MODEL (ollama:llama3:70b) or MODEL@URL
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
    #[command(flatten)]
    judge_cap: JudgeCap,
    /// story-of-thought (the default), zero-shot, chain-of-thought, knowledge-identification, analogical,
    /// tree-of-thoughts, graph-of-thoughts, self-consistency, or all of these; the examples no-clarification,
    /// critic and story-vote; the NAME of your methods/NAME.toml, or such a file
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    method: Vec<String>,
    /// Of progressive-disclosure, branching, analogy, analogical-reasoning, metaphor (together: all) and those
    /// of your techniques.toml; or none [default: all]
    #[arg(long, value_name = "LIST")]
    techniques: Option<String>,
    /// single, leave-one-out or all-subsets of the techniques; none adds the whole set
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = ablation)]
    ablate: Vec<AblationChoice>,
    /// The options' order: auto (the default), original, shuffled, gold-first, gold-second or rotate
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = |word: &str| spelling::choose("order", word, &Order::ALL, Order::name))]
    order: Vec<Order>,
    /// default (nothing is sent), off, on, low, medium or high; the judge keeps its default
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = |word: &str| spelling::choose("thinking", word, &Thinking::ALL, Thinking::name))]
    thinking: Vec<Thinking>,
    /// What the solver gets in place of the story: none (the story), empty, swapped, shuffled, filler, literal,
    /// or cut-TECHNIQUE, which comes with a twin that loses as many sentences at random
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    control: Vec<String>,
    /// A folder of prompts that replace the built-in ones, with your methods/ and techniques.toml
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// Seeds sampling, shuffles and ties [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Trials of each variant on each question
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub samples: u32,
    /// [default: 1, and 0.5 for self-consistency]
    #[arg(long, value_name = "T", value_parser = |text: &str| number_in(text, 0.0, MAX_TEMPERATURE))]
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

#[derive(clap::Args)]
pub struct JudgeCap {
    /// The cap on a reply of the judge or the analyst, with its thinking [default: 3000, more to judge a long narrative]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    judge_max_tokens: Option<u32>,
}

impl JudgeCap {
    pub fn or_that_of(&self, settings: &Settings) -> Option<u32> {
        self.judge_max_tokens.or(settings.judge_max_tokens)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Calls in flight [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: Option<u16>,
    /// The most to spend; a call starts only if its worst case fits
    #[arg(long, value_name = "DOLLARS", value_parser = |text: &str| number_in(text.trim_start_matches('$'), 0.0, 1e9))]
    budget: Option<f64>,
}

impl From<&Limits> for workspace::Access {
    fn from(flags: &Limits) -> Self {
        Self::Run(workspace::Limits { concurrency: flags.concurrency.map(usize::from), budget: flags.budget })
    }
}

#[derive(Clone, Copy)]
struct AblationChoice(Option<Ablation>);

fn ablation(word: &str) -> Result<AblationChoice, String> {
    let chosen = (word != "none").then(|| spelling::choose("ablation", word, &Ablation::ALL, Ablation::name));
    chosen.transpose().map(AblationChoice)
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
    pub fn library(&self, home: &Home) -> Result<Library> {
        let Some(dir) = &self.prompts else { return Ok(Library::read(home.prompts())?) };
        let library = Library::read(PromptFolder(dir.clone()))?;
        let is_read = |which: &Text| !matches!(which, Text::Prompt(_)) || Library::built_in(which).is_some();
        // A method given by its path may read any prompt there.
        let names_a_file = self.method.iter().any(|word| word.ends_with(".toml")) && dir.is_dir();
        ensure!(
            names_a_file
                || library.files().iter().any(|which| is_read(which) && library.path(which).is_file()),
            "{} holds no prompt file, methods folder or techniques.toml; `sot prompts export DIR` writes the prompts",
            dir.display()
        );
        Ok(library)
    }

    fn methods(&self, library: &mut Library) -> Result<Vec<Arc<MethodSpec>>> {
        let mut methods: Vec<Arc<MethodSpec>> = Vec::new();
        for word in &self.method {
            if word == "all" {
                methods.extend(papers_methods().cloned());
                continue;
            }
            let method = library.find_method(word)?;
            let is_namesake =
                |other: &Arc<MethodSpec>| other.name == method.name && other.file != method.file;
            ensure!(
                !methods.iter().any(is_namesake),
                "two methods are named {}; rename one's file",
                method.name
            );
            methods.push(method);
        }
        Ok(methods)
    }

    fn controls(&self, library: &Library) -> Result<Vec<Control>> {
        let mut controls = Vec::new();
        for word in &self.control {
            let control =
                Control::parse(word, library.techniques()?).map_err(|why| anyhow!("--control: {why}"))?;
            controls.extend(control.with_twin());
        }
        Ok(controls)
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
        workspace: &Workspace,
        library: Library,
        recalled: impl FnOnce(&mut Setup),
    ) -> Result<Setup> {
        let settings = &workspace.settings;
        let (narrator, solver) = self.casts(settings)?.remove(0);
        workspace.name_models([&self.model, &self.narrator, &self.solver].into_iter().flatten().cloned());
        if let Some(JudgeChoice::Model(judge)) = &self.judge {
            workspace.name_models([judge.clone()]);
        }
        if !self.names_a_model(settings) {
            // The built-in default, which no file has chosen.
            workspace.name_models([solver.clone()]);
        }
        let mut base = Setup {
            library,
            temperature: settings.temperature,
            max_tokens: settings.max_tokens,
            ..Setup::new(solver)
        };
        base.method = base.library.find_method(&base.method.name).unwrap_or(base.method);
        recalled(&mut base);
        let techniques = match &self.techniques {
            Some(list) => {
                base.library.techniques()?.choose(list).map_err(|why| anyhow!("--techniques: {why}"))?
            }
            None => base.techniques,
        };
        Ok(Setup {
            method: self.methods(&mut base.library)?.into_iter().next().unwrap_or(base.method),
            control: self.controls(&base.library)?.into_iter().next().unwrap_or(base.control),
            library: base.library,
            techniques,
            narrator,
            judge: self.judge.as_ref().unwrap_or(&settings.judge).clone(),
            judge_max_tokens: self.judge_cap.or_that_of(settings),
            analyst: settings.analyst.clone(),
            temperature: self.temperature.or(base.temperature),
            top_p: self.top_p.unwrap_or(settings.top_p),
            max_tokens: self.max_tokens.or(base.max_tokens),
            order: self.order.first().copied().unwrap_or(base.order),
            seed: self.seed.unwrap_or(base.seed),
            follow_up: base.follow_up && !self.no_follow_up,
            widths: settings.widths.clone(),
            thinking: self.thinking.first().copied().unwrap_or(base.thinking),
            bodies: workspace.client.bodies(),
            solver: base.solver,
        })
    }

    /// Every list multiplied out.
    pub fn multiply(&self, settings: &Settings, base: &Setup) -> Result<Vec<Setup>> {
        let mut sets = Vec::new();
        for choice in &self.ablate {
            let ablated = choice.0.map(|ablation| ablation.sets(&base.techniques));
            sets.extend(
                ablated
                    .unwrap_or(Ok(vec![base.techniques.clone()]))
                    .map_err(|why| anyhow!("--ablate: {why}"))?,
            );
        }
        let methods = or(&self.methods(&mut base.library.clone())?, base.method.clone());
        let mut setups = vec![base.clone()];
        vary(&mut setups, self.casts(settings)?, |setup, (narrator, solver)| {
            setup.narrator = narrator;
            setup.solver = solver;
        });
        vary(&mut setups, methods, |setup, method| setup.method = method);
        vary(&mut setups, or(&self.thinking, base.thinking), |setup, thinking| setup.thinking = thinking);
        vary(&mut setups, or(&self.order, base.order), |setup, order| setup.order = order);
        vary(&mut setups, or(&sets, base.techniques.clone()), |setup, techniques| {
            setup.techniques = techniques
        });
        vary(&mut setups, or(&self.controls(&base.library)?, base.control.clone()), |setup, control| {
            setup.control = control
        });
        Ok(setups)
    }

    /// The variants of a run, refused before any call if a prompt or a model cannot work.
    pub fn checked(&self, setups: &[Setup], workspace: &Workspace) -> Result<Vec<Arc<Variant>>> {
        let mut warnings = Vec::new();
        for setup in setups {
            workspace.check_models(setup)?;
            warnings.extend(setup.check()?);
        }
        let variants = variants(setups);
        if variants.iter().all(|variant| variant.techniques.is_none())
            && (self.techniques.is_some() || !self.ablate.is_empty())
        {
            warnings.push(
                "no prompt of these methods asks for techniques, so --techniques and --ablate change nothing"
                    .into(),
            );
        }
        if setups.iter().any(|setup| setup.control != Control::None)
            && variants.iter().all(|variant| variant.control == Control::None)
        {
            warnings.push("no solver of these methods reads a story, so --control changes nothing".into());
        }
        warnings.sort();
        warnings.dedup();
        output::warn(&warnings);
        Ok(variants)
    }
}

/// Replaces each set-up by one for each of `values`.
fn vary<T: Clone>(setups: &mut Vec<Setup>, values: Vec<T>, set: impl Fn(&mut Setup, T)) {
    for setup in std::mem::take(setups) {
        for value in &values {
            let mut setup = setup.clone();
            set(&mut setup, value.clone());
            setups.push(setup);
        }
    }
}

/// Each variant once, since a method leaves out what it does not read.
pub fn variants(setups: &[Setup]) -> Vec<Arc<Variant>> {
    let mut seen = std::collections::HashSet::new();
    setups.iter().map(Setup::variant).filter(|variant| seen.insert(variant.id())).map(Arc::new).collect()
}
