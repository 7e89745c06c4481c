//! The `sot run` line that reproduces a variant.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use super::{Error, SetSource, Workspace};
use crate::method::{Library, Setup, Text};
use crate::prompt::PromptFolder;
use crate::question::Order;
use crate::trial::{Control, JudgeChoice, StageName, StageSpec, Technique, Techniques, Variant, identity};

impl Workspace {
    /// Quoted for a POSIX shell. `setup` gives the judge. Prompts, methods and techniques that the default
    /// prompt folder does not give are written to a folder of their own, which the line names.
    pub fn command_for(
        &self,
        variant: &Variant,
        setup: &Setup,
        source: &SetSource,
        samples: u32,
    ) -> Result<String, Error> {
        if variant.origin.is_some() {
            return Err(Error::Model("these results were imported, so no command runs them".into()));
        }
        let setup = &if variant.judge.is_some() { setup.adopting(variant) } else { setup.clone() };
        let mut words = vec!["sot".into(), "run".into(), source.place.to_string_lossy().into_owned()];
        words.extend(self.flags(variant, setup, samples));
        if !Library::read(self.home.prompts()).is_ok_and(|library| self.gives(library, variant, setup)) {
            let folder = self.write_folder(variant, setup)?;
            words.extend(["--prompts".into(), folder.to_string_lossy().into_owned()]);
        }
        words.extend(source.options.flags());
        shlex::try_join(words.iter().map(String::as_str)).map_err(|cause| Error::Write(cause.into()))
    }

    /// A flag is left out only where the default and the settings both agree with the variant.
    pub(super) fn flags(&self, variant: &Variant, setup: &Setup, samples: u32) -> Vec<String> {
        let (settings, solver) = (&self.settings, &variant.solver);
        let narrator = variant.narrator.as_ref().filter(|&narrator| narrator != solver);
        let is_judged = variant.narrates() || variant.judge.is_some();
        let has_judge = is_judged && (setup.judge != JudgeChoice::Narrator || settings.judge != setup.judge);
        let has_temperature =
            variant.temperature != variant.method.temperature || settings.temperature.is_some();
        let techniques = variant.techniques.as_ref().filter(|set| !set.is_papers()).map(Techniques::names);
        let flags = [
            ("--method", Some(variant.method.name.clone())),
            ("--narrator", narrator.map(ToString::to_string)),
            (if narrator.is_some() { "--solver" } else { "--model" }, Some(solver.to_string())),
            ("--judge", has_judge.then(|| setup.judge.clone().into())),
            ("--judge-max-tokens", setup.judge_max_tokens.filter(|_| is_judged).map(|cap| cap.to_string())),
            (
                "--techniques",
                techniques.map(|names| if names.is_empty() { "none".into() } else { names.join(",") }),
            ),
            ("--order", (variant.order != Order::Auto).then(|| variant.order.name().into())),
            ("--thinking", (!variant.thinking.is_default()).then(|| variant.thinking.name().into())),
            ("--control", (variant.control != Control::None).then(|| variant.control.name())),
            ("--seed", (variant.seed != 0).then(|| variant.seed.to_string())),
            ("--samples", (samples > 1).then(|| samples.to_string())),
            ("--temperature", has_temperature.then(|| variant.temperature.to_string())),
            ("--top-p", (variant.top_p != 1.0 || settings.top_p != 1.0).then(|| variant.top_p.to_string())),
            ("--max-tokens", self.cap(variant).map(|cap| cap.to_string())),
        ];
        let given = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        given.chain((!variant.follows_up()).then(|| "--no-follow-up".into())).collect()
    }

    /// The default cap is spelt out where the settings would replace it.
    fn cap(&self, variant: &Variant) -> Option<u32> {
        variant.max_tokens.or(self.settings.max_tokens.map(|_| variant.max_tokens_for(&variant.solver)))
    }

    /// Whether the flags come to this variant and its judge, with `library` and today's settings.
    fn gives(&self, mut library: Library, variant: &Variant, setup: &Setup) -> bool {
        let Ok(method) = library.find_method(&variant.method.name) else { return false };
        let asked = variant.techniques.as_ref().map_or("all".into(), |set| set.names().join(","));
        let Ok(Ok(techniques)) = library.techniques().map(|known| known.choose(&asked)) else { return false };
        let run = Setup {
            library,
            method,
            techniques,
            max_tokens: self.cap(variant),
            widths: self.settings.widths.clone(),
            bodies: self.client.bodies(),
            ..setup.adopting(variant)
        };
        // Where the variant fixes the definitions, the judge gets those: one file holds both.
        let judge = |setup: &Setup| {
            let judge = setup.judge_of(variant)?;
            Some((judge.prompt, variant.definitions.is_none().then(|| described(&judge.techniques))))
        };
        run.variant().id() == variant.id() && judge(&run) == judge(setup)
    }

    /// The folder is named after what it holds, so a line that was copied earlier keeps its meaning.
    fn write_folder(&self, variant: &Variant, setup: &Setup) -> Result<PathBuf, Error> {
        let files = files(variant, setup)?;
        let mut library = Library::default();
        for (which, text) in &files {
            library.set(which.clone(), text);
        }
        if !self.gives(library, variant, setup) {
            return Err(Error::NoCommand);
        }
        let whole: String = files.iter().map(|(which, text)| format!("{which}\0{text}\0")).collect();
        let name = format!("{}-{}", variant.id().short(), identity::text(&whole).short());
        let folder = self.home.store().with_file_name("commands").join(name);
        let folder = std::path::absolute(folder).map_err(|cause| Error::Write(cause.into()))?;
        for (which, text) in &files {
            PromptFolder::write(&folder.join(which.to_string()), text).map_err(Error::Write)?;
        }
        Ok(folder)
    }
}

/// All that the variant and its judge read from a prompt folder.
pub(super) fn files(variant: &Variant, setup: &Setup) -> Result<BTreeMap<Text, String>, Error> {
    let in_files = variant.wordings().filter(|(stage, _)| stage.own_wording.is_none());
    let prompts = in_files
        .map(|(stage, text)| (stage.name, text))
        .chain([(StageName::JUDGE, setup.wording(StageSpec::judge()))]);
    let mut files: BTreeMap<_, _> =
        prompts.map(|(name, text)| (Text::Prompt(name.to_string()), text.to_owned())).collect();
    let method = Text::Method(variant.method.name.clone());
    if let Some(text) =
        variant.method.file.as_deref().filter(|&text| Library::built_in(&method) != Some(text))
    {
        files.insert(method, text.into());
    }
    let asked = variant.techniques.iter().flat_map(Techniques::iter);
    let mut techniques: Techniques = asked.chain(variant.control.technique()).cloned().collect();
    if let (None, Ok(known)) = (&variant.definitions, setup.library.techniques()) {
        techniques = techniques.as_in(known);
    }
    if techniques.own().next().is_some() {
        let text = toml::to_string(&described(&techniques)).map_err(|cause| Error::Write(cause.into()))?;
        files.insert(Text::Techniques, crate::file::with_escapes_spelt_out(text.trim_end()));
    }
    Ok(files)
}

/// The user's own, as `techniques.toml` has them.
fn described(techniques: &Techniques) -> serde_json::Value {
    let entry =
        |one: &Technique| json!({"name": one.name(), "tag": one.tag(), "definition": one.definition()});
    json!({"technique": techniques.own().map(entry).collect::<Vec<_>>()})
}
