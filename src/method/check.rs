//! Whether a set-up can be run, found before any call.

use super::{Setup, Text, method_file};
use crate::file::FileError;
use crate::prompt::Template;
use crate::trial::{StageSpec, Variant};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(
        "{0} has no {{{{ techniques }}}}, so every choice of techniques would be the same call; add the \
         placeholder, or choose the default techniques"
    )]
    TechniquesUnasked(String),
    #[error("the control {0} needs a judge to find the sentences, and the judge is turned off; choose one")]
    CutWithoutJudge(String),
    #[error("{0} was imported, so it cannot be run; give its model and method as flags instead")]
    Imported(String),
    #[error("{0} ran with other request fields; restore the `body` and `thinking` tables of its servers")]
    OtherFields(String),
}

impl Setup {
    /// Refuses a stored variant that [`Self::adopting`] would not give again.
    pub fn check_can_adopt(&self, stored: &Variant) -> Result<(), SetupError> {
        if stored.origin.is_some() {
            return Err(SetupError::Imported(stored.name()));
        }
        let adopted = self.adopting(stored).variant();
        if (&adopted.bodies, &adopted.thinking_fields) != (&stored.bodies, &stored.thinking_fields) {
            return Err(SetupError::OtherFields(stored.name()));
        }
        Ok(())
    }

    /// Refuses a method that cannot be run with these prompts, and warns of prompts that leave something out.
    pub fn check(&self) -> Result<Vec<String>, SetupError> {
        if let Some(mistake) = self.library.mistake_in(&Text::Method(self.method.name.clone())) {
            return Err(mistake.clone().into());
        }
        if self.techniques.own().next().is_some() {
            self.library.techniques()?;
        }
        let variant = self.variant();
        if variant.control.technique().is_some() && variant.judge.is_none() {
            return Err(SetupError::CutWithoutJudge(variant.control.name()));
        }
        let mut warnings = Vec::new();
        for (stage, _) in variant.wordings() {
            warnings.extend(self.prompt_warnings(&variant, stage)?);
        }
        if variant.judge.is_some() || self.judge_of(&variant).is_some() {
            warnings.extend(self.prompt_warnings(&variant, StageSpec::judge())?);
        }
        self.check_every_stage_is_read(&variant)?;
        match self.method.narrative.and_then(|name| self.method.stage(name)) {
            Some(stage) if variant.techniques.is_none() && !self.techniques.is_papers() => {
                Err(SetupError::TechniquesUnasked(self.describe(stage)))
            }
            _ => Ok(warnings),
        }
    }

    /// Refuses only the mistakes in the method's own stages.
    pub fn check_method(&self) -> Result<(), FileError> {
        for stage in &self.method.stages {
            self.template(stage)?;
        }
        self.check_every_stage_is_read(&self.variant())
    }

    /// Warns of what a stage's prompt leaves out.
    fn prompt_warnings(&self, variant: &Variant, stage: &StageSpec) -> Result<Vec<String>, FileError> {
        let template = self.template(stage)?;
        let prompt = self.describe(stage);
        let rules = &stage.rules;
        let mut warnings = Vec::new();
        if template.is_constant()
            && rules.expected.is_empty()
            && !rules.needs_format
            && !rules.offered.is_empty()
        {
            warnings.push(format!(
                "{prompt} has no placeholder such as {{{{ question }}}}, so it is one call for all questions"
            ));
        }
        let reads = variant.stages_read_by(stage);
        for word in template.left_out() {
            // An earlier stage may be read under its other name.
            if !stage.inputs.iter().any(|input| input.placeholder == word && reads.contains(&input.stage)) {
                warnings.push(format!("{prompt} has no {{{{ {word} }}}}, so the model will not see it"));
            }
        }
        Ok(warnings)
    }

    /// Names the place of a stage's prompt, for a message.
    fn describe(&self, stage: &StageSpec) -> String {
        match stage.own_wording {
            Some(_) => format!("the stage {} of {}", stage.name, self.method.name),
            None => format!("{}.md", stage.name),
        }
    }

    fn error_at(&self, stage: &StageSpec, cause: String) -> FileError {
        let path = self.library.path(&Text::Method(self.method.name.clone()));
        FileError { path, line: stage.line, cause }
    }

    fn template<'a>(&'a self, stage: &'a StageSpec) -> Result<Template<'a>, FileError> {
        let file = self.describe(stage);
        let Some(text) = self.library.wording(stage) else {
            let cause = format!(
                "\"{}\" has no prompt, and there is no {file}; give the stage a `prompt`",
                stage.name
            );
            return Err(self.error_at(stage, cause));
        };
        Template::parse(&stage.rules, text).map_err(|error| {
            let stages = self.method.stages.iter().map(|stage| stage.name.as_str());
            let cause = method_file::explain(&error, stage, stages);
            let in_prompt = FileError { path: file.into(), line: error.line, cause };
            // The prompt may be right for the methods that share it.
            let is_methods_fault = !self.method.is_papers && in_prompt.cause != error.cause;
            if is_methods_fault { self.error_at(stage, format!("in {in_prompt}")) } else { in_prompt }
        })
    }

    /// Refuses a stage that no later prompt reads. The paper's methods are exempt, as that is an ablation of sorts.
    fn check_every_stage_is_read(&self, variant: &Variant) -> Result<(), FileError> {
        let stages = &self.method.stages;
        if self.method.is_papers || !self.method.is_chain() {
            return Ok(());
        }
        let read: Vec<_> = stages.iter().flat_map(|stage| variant.stages_read_by(stage)).collect();
        if let Some(unread) = stages[..stages.len() - 1].iter().find(|stage| !read.contains(&stage.name)) {
            let cause = format!(
                "nothing reads the stage \"{0}\", so it would be paid for in vain; use {{{{ {0} }}}} in a later \
                 prompt, or take the stage out",
                unread.name
            );
            return Err(self.error_at(unread, cause));
        }
        Ok(())
    }
}
