//! `{{ name }}` is a placeholder and every other character is literal.

use std::ops::Range;

use super::PromptName;
use crate::spelling;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TemplateError {
    pub line: usize,
    pub cause: String,
}

pub struct Template<'a> {
    prompt: PromptName,
    text: &'a str,
    placeholders: Vec<(Range<usize>, &'static str)>,
}

impl<'a> Template<'a> {
    pub fn parse(prompt: PromptName, text: &'a str) -> Result<Self, TemplateError> {
        if text.trim().is_empty() && prompt != PromptName::System {
            let cause = "the prompt is empty; write one, or go back to the built-in one".into();
            return Err(TemplateError { line: 1, cause });
        }
        let mut placeholders = Vec::new();
        let mut from = 0;
        while let Some(start) = text[from..].find("{{").map(|found| from + found) {
            let line = || text[..start].matches('\n').count() + 1;
            match placeholder(prompt, text, start).map_err(|cause| TemplateError { line: line(), cause })? {
                Some((end, name)) => {
                    placeholders.push((start..end, name));
                    from = end;
                }
                None => from = start + 1,
            }
        }
        Ok(Self { prompt, text, placeholders })
    }

    pub fn prompt(&self) -> PromptName {
        self.prompt
    }

    fn mentions(&self, name: &str) -> bool {
        self.placeholders.iter().any(|(_, used)| *used == name)
    }

    /// What the model will not see. `format` is never among them, since it is appended.
    pub fn left_out(&self) -> impl Iterator<Item = &'static str> {
        self.prompt.placeholders().iter().copied().filter(|&name| name != "format" && !self.mentions(name))
    }

    /// Values are copied in and never read as template.
    pub fn render(&self, values: &[(&str, &str)]) -> String {
        let value = |name: &str| values.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| *value);
        let mut rendered = String::new();
        let mut from = 0;
        for (range, name) in &self.placeholders {
            rendered.push_str(&self.text[from..range.start]);
            rendered.push_str(value(name));
            from = range.end;
            // A paragraph that was only an empty placeholder leaves no gap.
            if value(name).is_empty() && rendered.ends_with("\n\n") && self.text[from..].starts_with("\n\n") {
                from += 2;
            }
        }
        rendered.push_str(&self.text[from..]);
        let takes_format = self.prompt.placeholders().contains(&"format");
        if takes_format && !self.mentions("format") && !value("format").is_empty() {
            rendered.push_str("\n\n");
            rendered.push_str(value("format"));
        }
        rendered
    }
}

/// The end and name of the placeholder at `start`, or `None` if its braces are literal.
fn placeholder(
    prompt: PromptName,
    text: &str,
    start: usize,
) -> Result<Option<(usize, &'static str)>, String> {
    let inside = &text[start + 2..];
    let from_word = inside.trim_start_matches([' ', '\t']);
    let after_word = from_word.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    let word = &from_word[..from_word.len() - after_word.len()];
    let rest = after_word.trim_start_matches([' ', '\t']).strip_prefix("}}");
    let known = prompt.placeholders().iter().find(|&&name| name == word);
    match (known, rest) {
        (Some(name), Some(rest)) => Ok(Some((text.len() - rest.len(), name))),
        (Some(name), None) => Err(format!("\"{{{{ {name}\" is not closed; write {{{{ {name} }}}}")),
        (None, Some(_)) if meant_as_placeholder(&text[..start], word, from_word.len() < inside.len()) => {
            Err(unknown(prompt, word))
        }
        (None, _) => Ok(None),
    }
}

/// LaTeX doubles braces too, as in `x^{{n}}` and `\mathrm{{mol}}`, but it does not pad them.
fn meant_as_placeholder(before: &str, word: &str, padded: bool) -> bool {
    let after_command = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with('\\');
    let in_latex = after_command || before.ends_with(['^', '_', '}', '{', '$']);
    word.starts_with(char::is_alphabetic) && (padded || (!in_latex && word.chars().count() > 3))
}

fn unknown(prompt: PromptName, word: &str) -> String {
    let offered = prompt.placeholders();
    let advice = match spelling::nearest(word, offered.iter().copied()) {
        Some(name) => format!("did you mean {{{{ {name} }}}}?"),
        None if offered.is_empty() => format!("{prompt} takes none"),
        None => format!("{prompt} takes {}", offered.join(", ")),
    };
    format!("unknown placeholder {{{{ {word} }}}}; {advice}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str, values: &[(&str, &str)]) -> String {
        Template::parse(PromptName::Solve, text).unwrap().render(values)
    }

    fn error(text: &str) -> String {
        Template::parse(PromptName::Solve, text).err().unwrap().to_string()
    }

    #[test]
    fn braces_and_latex_are_literal() {
        let text = r#"\frac{{a}}{{b+c}} x^{{2}} \mathrm{{mole}} {"a": {"b": 1}} {% if %} {# c #} {{ }} {{"#;
        assert_eq!(render(text, &[]), text);
        assert_eq!(render(r"\boxed{{{ question }}}", &[("question", "Q")]), r"\boxed{Q}");
    }

    #[test]
    fn values_are_never_read_as_template() {
        let values = [("question", "{{ narrative }}"), ("narrative", "{{ gold }}")];
        assert_eq!(render("{{question}}|{{ narrative }}", &values), "{{ narrative }}|{{ gold }}");
    }

    #[test]
    fn format_is_appended_only_where_left_out() {
        assert_eq!(render("Go.", &[("format", "F")]), "Go.\n\nF");
        assert_eq!(render("{{ format }} Go.", &[("format", "F")]), "F Go.");
    }

    #[test]
    fn an_empty_paragraph_leaves_no_gap() {
        assert_eq!(render("a\n\n{{ options }}\n\nb", &[]), "a\n\nb");
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        assert_eq!(
            error("a\n{{ narative }}"),
            "line 2: unknown placeholder {{ narative }}; did you mean {{ narrative }}?"
        );
        assert!(error("\n\n{{ question }").starts_with("line 3: \"{{ question\" is not closed"));
        assert!(error("{{qestion}}").contains("did you mean {{ question }}"));
    }

    #[test]
    fn gold_and_explanation_are_no_placeholders() {
        for prompt in PromptName::ALL {
            for text in ["{{ gold }}", "{{ explanation }}", "{{ answer }}", "{{ question.gold }}"] {
                assert!(Template::parse(prompt, text).is_err(), "{prompt} accepts {text}");
            }
        }
    }

    #[test]
    fn built_in_prompts_use_all_their_placeholders() {
        for prompt in PromptName::ALL {
            assert_eq!(Template::parse(prompt, prompt.built_in()).unwrap().left_out().next(), None);
        }
    }
}
