//! A set-up: everything that a user has chosen, from which a variant takes what its method reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Library, Text, Widths, catalogue, judge, method_file, stages};
use crate::model::{Bodies, ModelSpec, ServerFields, Thinking};
use crate::prompt::Template;
use crate::question::Order;
use crate::trial::{
    Ablation, Control, GraderChoice, Job, Judge, JudgeChoice, MethodSpec, ModelRole, Sampling, StageName,
    StageSpec, Techniques, Variant, default_max_tokens,
};

#[derive(Clone, Debug)]
pub struct Setup {
    pub library: Library,
    pub method: Arc<MethodSpec>,
    pub techniques: Techniques,
    pub narrator: ModelSpec,
    pub solver: ModelSpec,
    pub judge: JudgeChoice,
    pub grader: GraderChoice,
    /// `None` takes the default.
    pub judge_max_tokens: Option<u32>,
    /// `None` takes the judge, or else the narrator.
    pub analyst: Option<ModelSpec>,
    /// `None` takes the method's temperature.
    pub temperature: Option<f64>,
    pub sampling: Sampling,
    pub max_tokens: Option<u32>,
    pub order: Order,
    pub seed: u64,
    pub follow_up: bool,
    pub widths: Widths,
    pub thinking: Thinking,
    pub control: Control,
    /// The request fields of every server in the settings.
    pub bodies: Bodies,
}

impl Setup {
    /// The paper's set-up, with one model in every role.
    pub fn new(model: ModelSpec) -> Self {
        Self {
            library: Library::default(),
            method: catalogue::default_method(),
            techniques: Techniques::papers(),
            narrator: model.clone(),
            solver: model,
            judge: JudgeChoice::Narrator,
            grader: GraderChoice::Judge,
            judge_max_tokens: None,
            analyst: None,
            temperature: None,
            sampling: Sampling::default(),
            max_tokens: None,
            order: Order::Auto,
            seed: 0,
            follow_up: true,
            widths: Widths::default(),
            thinking: Thinking::Default,
            control: Control::None,
            bodies: Bodies::default(),
        }
    }

    /// A stage's prompt, or an empty text if it has none.
    pub fn wording<'a>(&'a self, stage: &'a StageSpec) -> &'a str {
        self.library.wording(stage).unwrap_or("")
    }

    /// The part of this set-up that its method reads.
    pub fn variant(&self) -> Variant {
        let mut prompts = BTreeMap::new();
        for stage in self.method.prompts() {
            let is_sent = match stage.name {
                StageName::SYSTEM => !self.wording(stage).is_empty(),
                StageName::FOLLOW_UP => self.follow_up,
                name => name != StageName::JUDGE,
            };
            if is_sent {
                prompts.insert(stage.name, self.wording(stage).into());
            }
        }
        let has_solver = self.method.stages.iter().any(|stage| stage.role == ModelRole::Solver);
        let mut variant = Variant {
            method: self.method.clone(),
            prompts,
            techniques: None,
            definitions: None,
            narrator: if self.method.has_narrator() { Some(self.narrator.clone()) } else { None },
            solver: if has_solver { &self.solver } else { &self.narrator }.clone(),
            temperature: self.temperature.unwrap_or(self.method.temperature),
            sampling: self.sampling,
            max_tokens: None,
            order: self.order,
            seed: self.seed,
            widths: self.method.widths.iter().map(|width| self.widths.get(width)).collect(),
            thinking: self.thinking,
            thinking_fields: ServerFields::default(),
            bodies: ServerFields::default(),
            control: Control::None,
            judge: None,
            origin: None,
        };
        if variant.mentions("definitions") {
            variant.definitions = Some(stages::definitions(&self.techniques));
        }
        if variant.definitions.is_some() || variant.mentions("techniques") {
            variant.techniques = Some(self.techniques.clone());
        }
        variant.bodies = self.bodies.for_models(variant.models());
        variant.thinking_fields = self.bodies.thinking_for(variant.models(), self.thinking);
        // Spelling out the default does not make another variant.
        variant.max_tokens = self
            .max_tokens
            .filter(|&cap| variant.models().any(|model| default_max_tokens(model, self.thinking) != cap));
        if self.method.reads_story() {
            variant.control = self.control.clone();
            if self.control.technique().is_some() {
                variant.judge = self.judge_for(&variant);
            }
        }
        variant
    }

    /// This set-up with all that `variant` fixes taken from it. A server's fields stay those of the settings.
    pub fn adopting(&self, variant: &Variant) -> Self {
        let method = &variant.method;
        let mut setup = Self {
            method: method.clone(),
            narrator: variant.narrator.as_ref().unwrap_or(&self.narrator).clone(),
            solver: variant.solver.clone(),
            temperature: if variant.temperature == method.temperature {
                None
            } else {
                Some(variant.temperature)
            },
            sampling: variant.sampling,
            max_tokens: variant.max_tokens,
            order: variant.order,
            seed: variant.seed,
            follow_up: variant.follows_up(),
            thinking: variant.thinking,
            control: variant.control.clone(),
            ..self.clone()
        };
        if let Some(techniques) = &variant.techniques {
            setup.techniques = techniques.clone();
        } else if method.narrative.is_some() {
            // A narrative whose prompt does not ask for techniques can be run only with the default ones.
            setup.techniques = Techniques::papers();
        }
        for (width, &value) in method.widths.iter().zip(&variant.widths) {
            setup.widths.set(width, value);
        }
        setup.library.set(Text::Prompt(StageName::SYSTEM.to_string()), "");
        for (stage, text) in variant.wordings_in_prompt_files() {
            setup.library.set(Text::Prompt(stage.name.to_string()), text);
        }
        if let Some(file) = method.own_file() {
            setup.library.set(Text::Method(method.name.clone()), file);
        }
        if let Some(judge) = &variant.judge {
            if self.judge_for(variant).is_none_or(|own| own.prompt != judge.prompt) {
                setup.library.set(Text::Prompt(StageName::JUDGE.to_string()), &judge.prompt);
            }
            if !self.narrator_judges() || judge.model != *variant.model_for(StageName::CONTROL) {
                setup.judge = JudgeChoice::Model(judge.model.clone());
            }
            setup.judge_max_tokens = judge.max_tokens;
        }
        setup
    }

    /// Takes the library as it is now. The method follows its file, unless that has a mistake.
    pub fn use_library(&mut self, library: Library) {
        let file = Text::Method(self.method.name.clone());
        if library.text(&file) != self.library.text(&file)
            && let Some(Ok(method)) = library.method(&self.method.name).map(|entry| &entry.spec)
        {
            self.method = method.clone();
        }
        if let Ok(known) = library.techniques()
            && library.text(&Text::Techniques) != self.library.text(&Text::Techniques)
        {
            self.techniques = known.iter().filter(|one| self.techniques.contains(one)).cloned().collect();
        }
        self.library = library;
    }

    /// Changes one of the library's files. A method's file is also chosen.
    pub fn edit(&mut self, which: Text, text: &str) {
        let mut library = self.library.clone();
        library.set(which.clone(), text);
        self.use_library(library);
        if let Text::Method(name) = which
            && let Some(Ok(method)) = self.library.method(&name).map(|entry| &entry.spec)
        {
            self.method = method.clone();
        }
    }

    /// The file of `library` that is to hold a stage's new wording, and its text with that in place. A wording
    /// that would break another method with the same prompt file goes into this method's own file.
    pub fn file_with(
        &self,
        library: &Library,
        stage: &StageSpec,
        wording: &str,
    ) -> Result<(Text, String), String> {
        let methods = library.methods().iter().flat_map(|entry| &entry.spec);
        let sharers = methods.filter_map(|method| method.stage(stage.name));
        let breaks_a_method = sharers.filter(|other| other.own_wording.is_none()).any(|other| {
            let parses = |text| Template::parse(&other.rules, text).is_ok();
            library.wording(other).is_some_and(parses) && !parses(wording)
        });
        let needs_own_file = stage.own_wording.is_some() || (breaks_a_method && !self.method.is_papers);
        let (Some(own_file), true) = (&self.method.file, needs_own_file) else {
            return Ok((Text::Prompt(stage.name.to_string()), wording.into()));
        };
        let which = Text::Method(self.method.name.clone());
        match method_file::reworded(library.text(&which).unwrap_or(own_file), stage.name, wording) {
            Some(text) => Ok((which, text)),
            None => Err(format!(
                "{which} has a mistake, or no longer has the stage {}; mend the file first",
                stage.name
            )),
        }
    }

    /// The paper's set-up and prompts, with these models and settings.
    pub fn defaults(&self) -> Self {
        let mut library = self.library.clone();
        for (stage, _) in self.variant().wordings_in_prompt_files() {
            if let Some(built_in) = stage.built_in {
                library.set(Text::Prompt(stage.name.to_string()), built_in);
            }
        }
        Self {
            library,
            narrator: self.narrator.clone(),
            judge: self.judge.clone(),
            grader: self.grader.clone(),
            judge_max_tokens: self.judge_max_tokens,
            analyst: self.analyst.clone(),
            widths: self.widths.clone(),
            bodies: self.bodies.clone(),
            ..Self::new(self.solver.clone())
        }
    }

    /// The set-up that the explorer ablates: this method if it can ask for techniques, else the default one,
    /// with all the paper's techniques and the user's that are chosen.
    pub fn for_ablation(&self) -> Self {
        let can_ask = self.method.narrative.is_some() || self.variant().techniques.is_some();
        let method = if can_ask { self.method.clone() } else { catalogue::default_method() };
        let techniques = Techniques::papers_and([&self.techniques]);
        Self { method, techniques, control: Control::None, ..self.clone() }
    }

    /// The variant with the whole set of techniques, and then one for each other set of the ablation; or why there are none.
    pub fn ablated(&self, ablation: Ablation) -> Result<Vec<Arc<Variant>>, String> {
        let whole = self.for_ablation();
        let with = |techniques| Self { techniques, ..whole.clone() };
        if whole.variant().techniques.is_none() {
            with(Techniques::default()).check().map_err(|why| why.to_string())?;
        }
        let mut sets = ablation.sets(&whole.techniques).map_err(|why| why.to_string())?;
        sets.retain(|set| *set != whole.techniques);
        sets.insert(0, whole.techniques.clone());
        Ok(sets.into_iter().map(|set| with(set).variant().into()).collect())
    }

    /// The variant under each of the [`Self::controls`], or why there are none.
    pub fn controlled(&self) -> Result<Vec<Arc<Variant>>, String> {
        let with = |control| Arc::new(Self { control, ..self.clone() }.variant());
        if with(Control::Empty).control == Control::None {
            return Err(format!(
                "The solver of {} reads no story, so there is nothing to replace.",
                self.method.name
            ));
        }
        Ok(self.controls().into_iter().map(with).collect())
    }

    /// The controls on offer: the real story, the plain ones, and with a judge a cut of each chosen technique.
    pub fn controls(&self) -> Vec<Control> {
        let mut controls = Control::PLAIN.to_vec();
        for technique in self.techniques.iter() {
            if self.judge != JudgeChoice::Off && !judge::is_of_whole_story(technique) {
                controls.extend(Control::Cut(technique.clone()).with_twin());
            }
        }
        controls
    }

    /// Whether no judge is chosen, so that each narrator stands in for one.
    pub fn narrator_judges(&self) -> bool {
        self.judge == JudgeChoice::Narrator
    }

    /// The judge of the narratives of `variant`, if it has any.
    pub fn judge_of(&self, variant: &Variant) -> Option<Judge> {
        if variant.narrates() { self.judge_for(variant) } else { None }
    }

    /// The judge of one job's narrative. Nobody judges a plain rerun, of which only the score is wanted.
    pub fn judge_of_job(&self, job: &Job) -> Option<Judge> {
        if job.is_rerun() { None } else { self.judge_of(&job.variant) }
    }

    fn judge_for(&self, variant: &Variant) -> Option<Judge> {
        let narrator = variant.model_for(variant.method.narrative?);
        let model = match &self.judge {
            JudgeChoice::Off => return None,
            JudgeChoice::Narrator => narrator,
            JudgeChoice::Model(model) => model,
        };
        let cut: Techniques = variant.control.technique().into_iter().cloned().collect();
        let mut techniques = Techniques::papers_and(variant.techniques.iter().chain([&cut]));
        if let Ok(known) = self.library.techniques() {
            techniques = techniques.as_in(known);
        }
        let judge = Judge {
            model: model.clone(),
            body: self.bodies.of(model),
            prompt: self.wording(StageSpec::judge()).into(),
            techniques,
            max_tokens: self.judge_max_tokens,
        };
        // A tiny model can neither copy a whole story nor answer questions about one.
        if model.is_tiny() {
            return judge.with_quote_list_prompt().or(Some(judge));
        }
        Some(judge)
    }
}
