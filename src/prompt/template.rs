//! A prompt's template, in which `{{ name }}` is a placeholder and every other character is literal.

use std::ops::Range;

use crate::{file, spelling};

/// What one prompt may and should mention.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PromptRules {
    pub name: &'static str,
    /// The placeholders that the prompt may use. A prompt that is offered none may be empty.
    pub offered: Vec<&'static str>,
    /// The placeholders whose absence earns a warning.
    pub expected: Vec<&'static str>,
    /// Whether the value of `format` is appended where the text leaves that placeholder out.
    pub needs_format: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TemplateError {
    pub line: usize,
    /// The word between the braces at fault.
    pub word: String,
    pub cause: String,
}

pub struct Template<'a> {
    rules: &'a PromptRules,
    text: &'a str,
    placeholders: Vec<Placeholder>,
}

struct Placeholder {
    name: &'static str,
    /// Where the placeholder is in the text, with its braces.
    bytes: Range<usize>,
}

impl<'a> Template<'a> {
    pub fn parse(rules: &'a PromptRules, text: &'a str) -> Result<Self, TemplateError> {
        if text.trim().is_empty() && !rules.offered.is_empty() {
            let cause = "the prompt is empty; write one, or go back to an earlier wording".into();
            return Err(TemplateError { line: 1, word: String::new(), cause });
        }
        let mut placeholders = Vec::new();
        let mut from = 0;
        while let Some(start) = text[from..].find("{{").map(|found| from + found) {
            from = start + 1;
            if let Some(placeholder) = placeholder_at(rules, text, start)? {
                from = placeholder.bytes.end;
                placeholders.push(placeholder);
            }
        }
        Ok(Self { rules, text, placeholders })
    }

    pub fn is_constant(&self) -> bool {
        self.placeholders.is_empty()
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.placeholders.iter().any(|placeholder| placeholder.name == name)
    }

    /// Whether the template mentions `name`, or a placeholder that holds the same text in another form.
    pub fn shows(&self, name: &str) -> bool {
        self.mentions(name)
            || (name == "techniques" && self.mentions("definitions"))
            || (name == "narrative" && self.mentions("sentences"))
    }

    /// The expected placeholders that the template does not show.
    pub fn left_out(&self) -> impl Iterator<Item = &'static str> {
        self.rules.expected.iter().copied().filter(|name| !self.shows(name))
    }

    /// Fills in `values`, each given with its placeholder's name. A value is never read as a template itself.
    pub fn render(&self, values: &[(&str, &str)]) -> String {
        let value = |name: &str| values.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| *value);
        let mut rendered = String::new();
        let mut from = 0;
        for Placeholder { name, bytes } in &self.placeholders {
            rendered.push_str(&self.text[from..bytes.start]);
            rendered.push_str(value(name));
            from = bytes.end;
            // A paragraph that was only an empty placeholder leaves no gap.
            if value(name).is_empty() && rendered.ends_with("\n\n") && self.text[from..].starts_with("\n\n") {
                from += 2;
            }
        }
        rendered.push_str(&self.text[from..]);
        if self.rules.needs_format && !self.mentions("format") && !value("format").is_empty() {
            rendered.push_str("\n\n");
            rendered.push_str(value("format"));
        }
        rendered
    }
}

/// Reads the placeholder whose braces open at byte `start`. Returns `None` if the braces are literal.
fn placeholder_at(
    rules: &PromptRules,
    text: &str,
    start: usize,
) -> Result<Option<Placeholder>, TemplateError> {
    let inside = &text[start + 2..];
    let from_word = inside.trim_start_matches([' ', '\t']);
    let after_word = from_word.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    let word = &from_word[..from_word.len() - after_word.len()];
    let rest = after_word.trim_start_matches([' ', '\t']).strip_prefix("}}");
    let known = rules.offered.iter().find(|&&name| name == word);
    let error = |cause| TemplateError { line: file::line_at(text, start), word: word.into(), cause };
    let is_padded = from_word.len() < inside.len();
    let is_meant = word.starts_with(char::is_alphabetic)
        && (is_padded || (word.chars().count() > 3 && !opens_latex_group(&text[..start])));
    match (known, rest) {
        (Some(name), Some(rest)) => Ok(Some(Placeholder { name, bytes: start..text.len() - rest.len() })),
        (Some(name), None) => Err(error(format!("\"{{{{ {name}\" is not closed; write {{{{ {name} }}}}"))),
        (None, Some(_)) if is_meant => Err(error(unknown_placeholder(rules, word))),
        (None, _) => Ok(None),
    }
}

/// Whether a brace after the text `before` looks like LaTeX, which doubles braces too: `x^{{n}}`, `\mathrm{{mol}}`.
fn opens_latex_group(before: &str) -> bool {
    let after_command = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with('\\');
    after_command || before.ends_with(['^', '_', '}', '{', '$'])
}

fn unknown_placeholder(rules: &PromptRules, word: &str) -> String {
    let (prompt, offered) = (rules.name, &rules.offered);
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

    fn rules() -> PromptRules {
        let offered = vec!["question", "options", "narrative", "format"];
        PromptRules { name: "p", offered, expected: Vec::new(), needs_format: true }
    }

    fn render(text: &str, values: &[(&str, &str)]) -> String {
        Template::parse(&rules(), text).unwrap().render(values)
    }

    fn error(text: &str) -> String {
        Template::parse(&rules(), text).err().unwrap().to_string()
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
}
