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
}

impl Setup {
    /// Refuses a method that cannot be run with these prompts, and warns of prompts that leave something out.
    pub fn check(&self) -> Result<Vec<String>, SetupError> {
        if let Some(entry) = self.library.method(&self.method.name) {
            entry.spec.as_ref().map_err(Clone::clone)?;
        }
        if self.techniques.own().next().is_some() {
            self.library.techniques()?;
        }
        let variant = self.variant();
        if variant.control.technique().is_some() && variant.judge.is_none() {
            return Err(SetupError::CutWithoutJudge(variant.control.name()));
        }
        let judged = self.judge_of(&variant).or(variant.judge.clone()).map(|_| StageSpec::judge());
        let mut warnings = Vec::new();
        for stage in variant.wordings().map(|(stage, _)| stage).chain(judged) {
            let template = self.template(stage)?;
            if template.is_constant()
                && stage.rules.expected.is_empty()
                && !stage.rules.needs_format
                && !stage.rules.offered.is_empty()
            {
                let stage = self.describe(stage);
                warnings.push(format!("{stage} has no placeholder such as {{{{ question }}}}, so it is one call for all questions"));
            }
            let reads = variant.stages_read_by(stage);
            let is_shown = |word: &str| {
                stage.inputs.iter().any(|input| input.placeholder == word && reads.contains(&input.stage))
            };
            warnings.extend(template.left_out().filter(|word| !is_shown(word)).map(|word| {
                format!("{} has no {{{{ {word} }}}}, so the model will not see it", self.describe(stage))
            }));
        }
        self.check_every_stage_is_read(&variant)?;
        match self.method.narrative.and_then(|name| self.method.stage(name)) {
            Some(stage) if variant.techniques.is_none() && !self.techniques.is_papers() => {
                Err(SetupError::TechniquesUnasked(self.describe(stage)))
            }
            _ => Ok(warnings),
        }
    }

    /// Only the mistakes in the method's own stages.
    pub fn check_method(&self) -> Result<(), FileError> {
        self.method.stages.iter().try_for_each(|stage| self.template(stage).map(drop))?;
        self.check_every_stage_is_read(&self.variant())
    }

    fn describe(&self, stage: &StageSpec) -> String {
        match stage.own_wording {
            Some(_) => format!("the stage {} of {}", stage.name, self.method.name),
            None => format!("{}.md", stage.name),
        }
    }

    fn error_at(&self, stage: &StageSpec, cause: String) -> FileError {
        FileError {
            path: self.library.path(&Text::Method(self.method.name.clone())),
            line: stage.line,
            cause,
        }
    }

    fn template<'a>(&'a self, stage: &'a StageSpec) -> Result<Template<'a>, FileError> {
        let file = self.describe(stage);
        let text = self.library.wording(stage).ok_or_else(|| {
            self.error_at(
                stage,
                format!(
                    "\"{}\" has no prompt, and there is no {file}; give the stage a `prompt`",
                    stage.name
                ),
            )
        })?;
        Template::parse(&stage.rules, text).map_err(|error| {
            let stages = self.method.stages.iter().map(|stage| stage.name.as_str());
            let in_prompt = FileError {
                path: file.into(),
                line: error.line,
                cause: method_file::explain(&error, stage, stages),
            };
            // The prompt may be right for the methods that share it.
            let is_methods_fault = !self.method.is_papers && in_prompt.cause != error.cause;
            if is_methods_fault { self.error_at(stage, format!("in {in_prompt}")) } else { in_prompt }
        })
    }

    /// The paper's methods run whatever their prompts leave out, as an ablation of sorts.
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
