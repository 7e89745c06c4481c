//! Reads `methods/NAME.toml`, and changes a wording in one.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::catalogue::{self, ALIASES, NARRATE};
use crate::file::{self, FileError};
use crate::prompt::{PromptRules, Template, TemplateError, tidy};
use crate::spelling;
use crate::trial::{Input, MethodSpec, ModelRole, StageName, StageSpec};

/// The paper's temperature.
pub const TEMPERATURE: f64 = 1.0;
const MOST_STAGES: usize = 32;
const MOST_DRAWS: i64 = 256;
const LONGEST_NAME: usize = 48;

/// What every prompt may use, beside the earlier stages.
const PLACEHOLDERS: [&str; 5] = ["question", "options", "techniques", "definitions", "format"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    summary: String,
    #[serde(default)]
    stage: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    name: Spanned<String>,
    role: Option<Spanned<String>>,
    draws: Option<Spanned<i64>>,
    each: Option<Spanned<String>>,
    prompt: Option<Spanned<String>>,
    label: Option<Spanned<String>>,
    #[serde(default)]
    answer_in_last_part: bool,
}

/// Checks the name of a stage or a method, which also names files and stands in placeholders and lists.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_word || name.chars().count() > LONGEST_NAME {
        return Err(format!(
            "a name is up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, with no space"
        ));
    }
    Ok(())
}

/// Reads a method's file, and refuses every mistake that can be seen without the prompts in force.
pub fn parse(name: &str, path: &Path, text: &str) -> Result<MethodSpec, FileError> {
    let file: File = file::parse_toml(path, text, "key")?;
    let reader = Reader { path, text, entries: &file.stage };
    if file.stage.is_empty() {
        return Err(FileError::at(path, text, 0, "there is no stage; add a [[stage]] table with a name"));
    }
    if let Some(extra) = file.stage.get(MOST_STAGES) {
        let cause = format!("a method can have {MOST_STAGES} stages; take some out");
        return Err(reader.error(&extra.name, cause));
    }
    let mut stages = Vec::new();
    for entry in &file.stage {
        stages.push(reader.stage(entry, &stages)?);
    }
    Ok(MethodSpec {
        name: name.into(),
        summary: file.summary,
        narrative: stages.iter().map(|stage| stage.name).find(|&name| name == NARRATE),
        stages,
        widths: &[],
        temperature: TEMPERATURE,
        file: Some(tidy(text).into()),
        is_papers: false,
    })
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    entries: &'a [Entry],
}

impl Reader<'_> {
    fn error<T>(&self, value: &Spanned<T>, cause: impl Into<String>) -> FileError {
        FileError::at(self.path, self.text, value.span().start, cause)
    }

    fn stage(&self, entry: &Entry, earlier: &[StageSpec]) -> Result<StageSpec, FileError> {
        let name = self.name(&entry.name, earlier)?;
        let is_last = earlier.len() + 1 == self.entries.len();
        let role = match &entry.role {
            Some(word) => {
                let roles = [ModelRole::Narrator, ModelRole::Solver];
                let name = |role| if role == ModelRole::Narrator { "narrator" } else { "solver" };
                spelling::choose("role", word.get_ref(), &roles, name)
                    .map_err(|why| self.error(word, why.to_string()))?
            }
            None if is_last => ModelRole::Solver,
            None => ModelRole::Narrator,
        };
        let label = entry.label.as_ref().unwrap_or(&entry.name);
        check_name(label.get_ref()).map_err(|why| self.error(label, why))?;
        let each = entry.each.as_ref().map(|word| self.drawn_stage(word, earlier)).transpose()?;
        let draws = self.draws(entry, each)?;
        let inputs: Vec<Input> = earlier.iter().flat_map(|stage| placeholders_of(stage.name)).collect();
        let built_in = catalogue::chain_prompt(name.as_str());
        let stage = StageSpec {
            name,
            label: label.get_ref().clone(),
            title: StageSpec::heading(alias_of(name).unwrap_or(name.as_str())),
            role,
            draws,
            each: each.map(|stage| stage.name),
            rules: rules(name, &inputs, if entry.prompt.is_some() { None } else { built_in }, is_last),
            inputs,
            built_in,
            own_wording: entry.prompt.as_ref().map(|prompt| tidy(prompt.get_ref())),
            format: None,
            answers_in_last_part: entry.answer_in_last_part,
            line: file::line_at(self.text, entry.name.span().start),
        };
        if let Some(prompt) = &entry.prompt {
            self.check_prompt(prompt, &stage)?;
        }
        Ok(stage)
    }

    /// How many calls a stage makes. `each` is the stage that its key `each` names.
    fn draws(&self, entry: &Entry, each: Option<&StageSpec>) -> Result<Option<u32>, FileError> {
        let Some(draws) = &entry.draws else { return Ok(each.map_or(Some(1), |stage| stage.draws)) };
        if each.is_some() {
            let cause = "with `each`, a stage has as many draws as the one it names; take this out";
            return Err(self.error(draws, cause));
        }
        if !(1..=MOST_DRAWS).contains(draws.get_ref()) {
            return Err(self.error(draws, format!("draws must be from 1 to {MOST_DRAWS}")));
        }
        Ok(Some(*draws.get_ref() as u32))
    }

    fn name(&self, value: &Spanned<String>, earlier: &[StageSpec]) -> Result<StageName, FileError> {
        let word = value.get_ref().as_str();
        check_name(word).map_err(|why| self.error(value, why))?;
        let is_common = StageSpec::common().iter().any(|stage| stage.name.as_str() == word);
        let cause = match ALIASES.iter().find(|(alias, _)| *alias == word) {
            Some((_, stage)) => {
                format!("\"{word}\" stands for the stage \"{stage}\"; use that name, or another")
            }
            None if is_common || PLACEHOLDERS.contains(&word) => {
                format!("\"{word}\" has a meaning of its own; choose another name")
            }
            None if earlier.iter().any(|stage| stage.name.as_str() == word) => {
                format!("an earlier stage is named \"{word}\" too; choose another name")
            }
            None => return Ok(StageName::new(word)),
        };
        Err(self.error(value, cause))
    }

    /// Finds the earlier stage that the key `each` names.
    fn drawn_stage<'s>(
        &self,
        word: &Spanned<String>,
        earlier: &'s [StageSpec],
    ) -> Result<&'s StageSpec, FileError> {
        let is_named =
            |stage: &&StageSpec| placeholders_of(stage.name).any(|input| input.placeholder == word.get_ref());
        earlier.iter().find(is_named).ok_or_else(|| {
            self.error(word, format!("`each` must name an earlier stage, and \"{}\" is none", word.get_ref()))
        })
    }

    fn check_prompt(&self, prompt: &Spanned<String>, stage: &StageSpec) -> Result<(), FileError> {
        let Err(error) = Template::parse(&stage.rules, prompt.get_ref()) else { return Ok(()) };
        // Escapes make the file's lines differ from the prompt's, so the placeholder is looked for in the file.
        let raw = self.text.get(prompt.span()).unwrap_or("");
        let is_at_fault = |&start: &usize| {
            let rest = raw[start + 2..].trim_start_matches([' ', '\t']).strip_prefix(&error.word);
            rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c)))
        };
        let offset = raw.match_indices("{{").map(|(start, _)| start).find(is_at_fault).unwrap_or(0);
        let names = self.entries.iter().map(|entry| entry.name.get_ref().as_str());
        Err(FileError::at(self.path, self.text, prompt.span().start + offset, explain(&error, stage, names)))
    }
}

/// The cause of a template's error, in terms of the method's `stages` where the placeholder stands for one.
pub fn explain<'a>(
    error: &TemplateError,
    stage: &StageSpec,
    mut stages: impl Iterator<Item = &'a str>,
) -> String {
    let word = error.word.as_str();
    let alias = ALIASES.iter().find(|(alias, _)| *alias == word);
    let meant = alias.map_or(word, |(_, stage)| stage.as_str());
    if stage.rules.offered.contains(&word) || !stage.rules.offered.contains(&"definitions") {
        error.cause.clone()
    } else if meant == stage.name.as_str() {
        format!(
            "{{{{ {word} }}}} is this stage itself, which makes a cycle; a prompt can use only earlier stages"
        )
    } else if stages.any(|name| name == meant) {
        format!(
            "{{{{ {word} }}}} is a later stage; a prompt can use only earlier ones, so that there is no cycle. \
             Move \"{meant}\" above \"{}\", or take the placeholder out",
            stage.name
        )
    } else if alias.is_some() {
        format!(
            "{{{{ {word} }}}} needs an earlier stage named \"{meant}\"; add one, or give \"{}\" a prompt without it",
            stage.name
        )
    } else {
        error.cause.clone()
    }
}

fn alias_of(name: StageName) -> Option<&'static str> {
    ALIASES.iter().find(|(_, stage)| *stage == name).map(|(alias, _)| *alias)
}

fn placeholders_of(stage: StageName) -> impl Iterator<Item = Input> {
    alias_of(stage).into_iter().chain([stage.as_str()]).map(move |placeholder| Input { placeholder, stage })
}

/// The rules for a stage's prompt. A prompt that replaces a built-in one is expected to show the model as much.
fn rules(name: StageName, inputs: &[Input], built_in: Option<&str>, is_last: bool) -> PromptRules {
    let offered: Vec<_> =
        PLACEHOLDERS.into_iter().chain(inputs.iter().map(|input| input.placeholder)).collect();
    let mut expected: Vec<_> = match built_in {
        Some(text) => {
            let words = text.split("{{ ").skip(1).filter_map(|rest| rest.split(' ').next());
            words.filter_map(|word| offered.iter().copied().find(|&name| name == word)).collect()
        }
        None if is_last => vec!["question", "options"],
        None => Vec::new(),
    };
    let needs_format = is_last || expected.contains(&"format");
    expected.retain(|&word| word != "format");
    PromptRules { name: name.as_str(), offered, expected, needs_format }
}

/// Returns the file's text with this prompt for one stage, and its comments and layout as they were. `None` if it is
/// no TOML, or lacks the stage.
pub fn reworded(text: &str, stage: StageName, wording: &str) -> Option<String> {
    let mut document: toml_edit::DocumentMut = text.parse().ok()?;
    let stages = document.get_mut("stage")?;
    let index = (0..)
        .map_while(|index| stages.get(index))
        .position(|entry| entry.get("name").and_then(|name| name.as_str()) == Some(stage.as_str()))?;
    // Single quotes keep LaTeX readable, but cannot hold everything.
    let literal = format!("'''\n{wording}\n'''").parse::<toml_edit::Value>().ok();
    let mut new = match literal {
        Some(value) if value.as_str().map(str::trim_end) == Some(wording) => value,
        _ => file::with_escapes_spelt_out(&toml_edit::Value::from(wording).to_string()).parse().ok()?,
    };
    if let Some(old) = stages[index].get("prompt").and_then(toml_edit::Item::as_value) {
        *new.decor_mut() = old.decor().clone();
    }
    stages[index]["prompt"] = new.into();
    Some(document.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_wording_that_is_written_into_a_file_is_read_back() {
        let file = "[[stage]]\nname = 'reply'\nprompt = 'old'";
        let starts = ["$h\\nu \\\\ \\theta$", "Given:\nu = 5\theta", "\u{c}rac \u{8}eta"];
        for start in starts {
            // Three single quotes, or a control character, make it take double quotes.
            for quotes in ["", "'''"] {
                let wording = format!("{start} {quotes} {{{{ question }}}}");
                let text = reworded(file, StageName::new("reply"), &wording).unwrap();
                let method = parse("own", Path::new("own.toml"), &text).unwrap();
                assert_eq!(method.stages[0].own_wording, Some(wording));
            }
        }
    }
}
