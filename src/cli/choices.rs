//! The flags that make variants, shared by the explorer and `sot run`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::dimension_flags::DimensionFlags;
use super::output;
use crate::config::{Home, Settings};
use crate::method::{Library, Setting, Setup, Text};
use crate::model::{ModelSpec, builtin};
use crate::prompt::PromptFolder;
use crate::spelling;
use crate::trial::{Ablation, GraderChoice, JudgeChoice, MethodSpec, Variant};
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
    /// The model that highlights the techniques, or none [default: the narrator]
    #[arg(long, value_name = "MODEL")]
    judge: Option<JudgeChoice>,
    /// The model that grades an answer where rules cannot, or none [default: the judge]
    #[arg(long, value_name = "MODEL")]
    grader: Option<GraderChoice>,
    #[command(flatten)]
    judge_cap: JudgeCap,
    #[command(flatten)]
    dimensions: DimensionFlags,
    /// single, leave-one-out or all-subsets of the techniques; none adds the whole set
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = AblationChoice::parse)]
    ablate: Vec<AblationChoice>,
    /// A folder of prompts that replace the built-in ones, with your methods/ and techniques.toml
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// Trials of each variant on each question
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub samples: u32,
}

#[derive(clap::Args)]
pub struct JudgeCap {
    /// The cap on a reply of the judge, the grader or the analyst, with its thinking [default: 3000, more to judge a long story]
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
    /// The most to spend, on all the runs of an experiment together; a call starts only if its worst case fits
    #[arg(long, value_name = "DOLLARS", value_parser = |text: &str| number_in(text.trim_start_matches('$'), 0.0, 1e9))]
    pub budget: Option<f64>,
}

impl From<&Limits> for workspace::Access {
    fn from(flags: &Limits) -> Self {
        Self::Run(workspace::Limits { concurrency: flags.concurrency.map(usize::from), budget: flags.budget })
    }
}

/// One word of `--ablate`.
#[derive(Clone, Copy)]
enum AblationChoice {
    WholeSet,
    Ablate(Ablation),
}

impl AblationChoice {
    fn parse(word: &str) -> Result<Self, spelling::UnknownName> {
        if word == "none" {
            return Ok(Self::WholeSet);
        }
        spelling::choose("ablation", word, &Ablation::ALL, Ablation::name).map(Self::Ablate)
    }
}

/// The models of the two roles.
struct Cast {
    narrator: ModelSpec,
    solver: ModelSpec,
}

pub fn number_in(text: &str, least: f64, most: f64) -> Result<f64, String> {
    match text.parse::<f64>() {
        // Adding zero turns -0 into 0.
        Ok(number) if (least..=most).contains(&number) => Ok(number + 0.0),
        _ => Err(format!("give a number from {least} to {most}")),
    }
}

/// The models that a flag gives, or else the one `default`, which may be no model.
fn given_or<'a>(given: &'a [ModelSpec], default: Option<&'a ModelSpec>) -> Vec<Option<&'a ModelSpec>> {
    if given.is_empty() { vec![default] } else { given.iter().map(Some).collect() }
}

impl Choices {
    /// Reads the folder that `--prompts` names, or else the home's.
    pub fn library(&self, home: &Home) -> Result<Library> {
        match &self.prompts {
            Some(dir) => self.library_in(dir),
            None => Ok(Library::read(home.prompts())?),
        }
    }

    /// Reads a folder of prompts that the user has named.
    pub fn library_in(&self, dir: &Path) -> Result<Library> {
        let library = Library::read(PromptFolder(dir.into()))?;
        let is_read = |which: &Text| !matches!(which, Text::Prompt(_)) || Library::built_in(which).is_some();
        let has_a_file = library.files().iter().any(|which| is_read(which) && library.path(which).is_file());
        // A method given by its path may read any prompt there.
        let names_a_method_file = self.dimensions.words("method").iter().any(|word| word.ends_with(".toml"));
        ensure!(
            has_a_file || (names_a_method_file && dir.is_dir()),
            "{} holds no prompt file, methods folder or techniques.toml; `sot prompts export DIR` writes the prompts",
            dir.display()
        );
        Ok(library)
    }

    /// Adds to the library each method that `--method` names by its path. Two methods of one name are refused.
    fn add_methods(&self, library: &mut Library) -> Result<()> {
        let mut methods: Vec<Arc<MethodSpec>> = Vec::new();
        for word in self.dimensions.words("method").iter().filter(|word| *word != "all") {
            let method = library.find_method(word)?;
            let has_namesake =
                methods.iter().any(|other| other.name == method.name && other.file != method.file);
            ensure!(!has_namesake, "two methods are named {}; rename one's file", method.name);
            methods.push(method);
        }
        Ok(())
    }

    pub fn names_prompts(&self) -> bool {
        self.prompts.is_some()
    }

    /// Whether a flag or the settings name a narrator or a solver.
    pub fn names_a_model(&self, settings: &Settings) -> bool {
        [&self.model, &self.narrator, &self.solver].iter().any(|list| !list.is_empty())
            || [&settings.model, &settings.narrator, &settings.solver].iter().any(|model| model.is_some())
    }

    /// The first ablation that `--ablate` names.
    pub fn ablation(&self) -> Option<Ablation> {
        self.ablate.iter().find_map(|choice| match choice {
            AblationChoice::WholeSet => None,
            AblationChoice::Ablate(ablation) => Some(*ablation),
        })
    }

    /// Every pair of a narrator and a solver. A role that nothing names takes the other's model.
    fn casts(&self, settings: &Settings) -> Vec<Cast> {
        let built_in = ModelSpec::Builtin { model: builtin::default_model().into() };
        let mut casts = Vec::new();
        for model in given_or(&self.model, None) {
            let usual_narrator = model.or(settings.narrator.as_ref()).or(settings.model.as_ref());
            let usual_solver = model.or(settings.solver.as_ref()).or(settings.model.as_ref());
            for narrator in given_or(&self.narrator, usual_narrator) {
                for solver in given_or(&self.solver, usual_solver) {
                    let solver = solver.or(narrator).unwrap_or(&built_in);
                    casts.push(Cast { narrator: narrator.unwrap_or(solver).clone(), solver: solver.clone() });
                }
            }
        }
        casts
    }

    /// The set-up with the first value of every list, before any ablation. `recall` fills in what no flag gives.
    pub fn setup(
        &self,
        workspace: &Workspace,
        library: Library,
        recall: impl FnOnce(&mut Setup),
    ) -> Result<Setup> {
        let settings = &workspace.settings;
        let Cast { narrator, solver } = self.casts(settings).remove(0);
        workspace.name_models([&self.model, &self.narrator, &self.solver].into_iter().flatten().cloned());
        if let Some(JudgeChoice::Model(judge)) = &self.judge {
            workspace.name_models([judge.clone()]);
        }
        workspace.name_models(self.grader.iter().filter_map(GraderChoice::model).cloned());
        if !self.names_a_model(settings) {
            // The built-in default, which no file has chosen.
            workspace.name_models([solver.clone()]);
        }
        let mut setup = Setup {
            library,
            narrator,
            judge: self.judge.as_ref().unwrap_or(&settings.judge).clone(),
            grader: self.grader.as_ref().unwrap_or(&settings.grader).clone(),
            judge_max_tokens: self.judge_cap.or_that_of(settings),
            bodies: workspace.client.bodies(),
            ..settings.setup(solver)
        };
        // The prompt folder may have its own file for the default method.
        setup.method = setup.library.find_method(&setup.method.name).unwrap_or(setup.method);
        recall(&mut setup);
        self.add_methods(&mut setup.library)?;
        self.dimensions.with_first_values(setup)
    }

    /// Returns a set-up for every combination of the lists' values.
    pub fn multiply(&self, settings: &Settings, base: &Setup) -> Result<Vec<Setup>> {
        let with_cast = |Cast { narrator, solver }| Setup { narrator, solver, ..base.clone() };
        let mut setups = self.casts(settings).into_iter().map(with_cast).collect();
        // Scripts may read `--jsonl` by position, so the lists always nest in this order.
        setups = self.dimensions.multiply(setups, |name| matches!(name, "method" | "thinking"))?;
        setups =
            self.dimensions.multiply(setups, |name| !matches!(name, "method" | "thinking" | "control"))?;
        setups = self.multiply_by_ablations(setups, base)?;
        self.dimensions.multiply(setups, |name| name == "control")
    }

    fn multiply_by_ablations(&self, setups: Vec<Setup>, base: &Setup) -> Result<Vec<Setup>> {
        let mut sets = Vec::new();
        for choice in &self.ablate {
            match choice {
                AblationChoice::WholeSet => sets.push(base.techniques.clone()),
                AblationChoice::Ablate(ablation) => {
                    sets.extend(ablation.sets(&base.techniques).map_err(|why| anyhow!("--ablate: {why}"))?);
                }
            }
        }
        if sets.is_empty() {
            return Ok(setups);
        }
        let mut ablated = Vec::new();
        for setup in &setups {
            ablated.extend(sets.iter().map(|set| Setup { techniques: set.clone(), ..setup.clone() }));
        }
        Ok(ablated)
    }

    /// The variants of a run, refused before any call if a prompt or a model cannot work.
    pub fn checked(&self, setups: &[Setup], workspace: &Workspace) -> Result<Vec<Arc<Variant>>> {
        let mut warnings = Vec::new();
        for setup in setups {
            workspace.check_models(setup)?;
            warnings.extend(setup.check()?);
        }
        let variants = variants(setups);
        for (dimension, setting) in Setting::all() {
            let is_ablated = dimension.name == "techniques" && !self.ablate.is_empty();
            let is_given = is_ablated || !self.dimensions.words(dimension.name).is_empty();
            if is_given && variants.iter().all(|variant| dimension.value(variant).is_none()) {
                warnings.extend(setting.unread_warning.map(String::from));
            }
        }
        warnings.sort();
        warnings.dedup();
        output::warn(&warnings);
        Ok(variants)
    }
}

/// Each variant once, since a method leaves out what it does not read.
pub fn variants(setups: &[Setup]) -> Vec<Arc<Variant>> {
    let mut seen = HashSet::new();
    setups.iter().map(Setup::variant).filter(|variant| seen.insert(variant.id())).map(Arc::new).collect()
}
