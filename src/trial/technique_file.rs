//! Reads `techniques.toml`.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::technique::Description;
use super::{MAX_TECHNIQUES, Technique, Techniques};
use crate::file::{self, FileError};
use crate::spelling;

/// Words that mean something else in a list of techniques.
const RESERVED: [&str; 3] = ["all", "none", "plain"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    technique: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    tag: Spanned<String>,
    definition: Spanned<String>,
}

impl Techniques {
    /// Returns this set, followed by the techniques of a file in the file's order.
    pub fn and_those_in(&self, path: &Path, text: &str) -> Result<Self, FileError> {
        let mut list: Vec<Technique> = self.iter().cloned().collect();
        let refuse =
            |value: &Spanned<String>, cause: &str| FileError::at(path, text, value.span().start, cause);
        for entry in file::parse_toml::<File>(path, text, "key")?.technique {
            list.push(Technique(describe(&entry, &list, refuse)?.into()));
        }
        Ok(Self::listed(list))
    }
}

/// Checks one entry of the file against the `earlier` techniques. `refuse` makes the error for a value at fault.
fn describe(
    entry: &Entry,
    earlier: &[Technique],
    refuse: impl Fn(&Spanned<String>, &str) -> FileError,
) -> Result<Description, FileError> {
    let name = spelling::normal(entry.name.get_ref());
    let tag = entry.tag.get_ref().trim().to_uppercase();
    let definition = entry.definition.get_ref().split_whitespace().collect::<Vec<_>>().join(" ");
    if earlier.len() == MAX_TECHNIQUES {
        let cause = format!("there can be {MAX_TECHNIQUES} techniques with the paper's; take one out");
        return Err(refuse(&entry.name, &cause));
    }
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '-');
    if !is_word || name.chars().count() > 40 {
        return Err(refuse(
            &entry.name,
            "a name is up to 40 letters, digits and hyphens, such as \"dialogue\"",
        ));
    }
    let is_tag = tag.starts_with(char::is_alphabetic) && tag.chars().all(|c| c.is_ascii_alphanumeric());
    if !is_tag || !(2..=3).contains(&tag.len()) {
        return Err(refuse(&entry.tag, "a tag is two or three letters from A to Z, such as \"DI\""));
    }
    for (value, word) in [(&entry.name, &name), (&entry.tag, &tag)] {
        let is_it = |other: &str| other.eq_ignore_ascii_case(word);
        if let Some(owner) = earlier.iter().find(|other| is_it(other.name()) || is_it(other.tag())) {
            return Err(refuse(value, &format!("\"{word}\" is taken by {}; choose another", owner.words())));
        }
        if RESERVED.into_iter().any(is_it) {
            return Err(refuse(value, &format!("\"{word}\" has a meaning in --techniques; choose another")));
        }
    }
    if definition.is_empty() {
        return Err(refuse(&entry.definition, "the definition is empty; say what the judge is to look for"));
    }
    Ok(Description { name, tag, definition, position: earlier.len() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(name: &str, tag: &str) -> String {
        format!("[[technique]]\nname = '{name}'\ntag = '{tag}'\ndefinition = 'some words'\n")
    }

    fn read(text: &str) -> Result<Techniques, String> {
        Techniques::papers().and_those_in(Path::new("t.toml"), text).map_err(|error| error.to_string())
    }

    #[test]
    fn own_techniques_join_the_papers_in_an_order_that_the_file_does_not_decide() {
        let [first, second] = [entry("Rhetorical question", "rq"), entry("dialogue", "DI")];
        for text in [format!("{first}{second}"), format!("{second}{first}")] {
            let known = read(&text).unwrap();
            let label = |list| known.choose(list).unwrap().label();
            assert_eq!(label("rhetorical_question,all,di"), "all+DI+RQ");
            assert_eq!([label("all"), label("none"), label("DI,an")], ["all", "plain", "AN+DI"]);
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let many: String = ('a'..='h').map(|c| entry(&format!("own-{c}"), &format!("X{c}"))).collect();
        for (text, error) in [
            (entry("analogy", "XX"), "line 2: \"analogy\" is taken"),
            (entry("irony", "an"), "line 3: \"AN\" is taken by analogy"),
            (entry("irony", "<b>"), "line 3: a tag is two or three letters"),
            (entry("a,b", "AB"), "line 2: a name is"),
            (entry("all", "AL"), "line 2: \"all\" has a meaning"),
            (
                entry("irony", "IR").replace("definition", "defintion"),
                "line 4: unknown key \"defintion\"; did",
            ),
            (
                entry("irony", "IR").replace("'some words'", r#""as in \frac12""#),
                r"line 4: in double quotes, \frac",
            ),
            (many, "line 30: there can be 12 techniques"),
        ] {
            let found = read(&text).unwrap_err();
            assert!(found.starts_with(&format!("t.toml, {error}")), "{found}");
        }
    }
}
