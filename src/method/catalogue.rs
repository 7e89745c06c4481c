//! The methods and prompts that ship with the program.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use futures_util::future::BoxFuture;

use super::{
    Reply, Result, Stages, analyst, graph_of_thoughts, method_file, self_consistency, tree_of_thoughts,
};
use crate::trial::{MethodSpec, StageName, StageSpec, Width};

type Body = for<'a> fn(&'a Stages<'a>) -> BoxFuture<'a, Result<Reply>>;

enum Shipped {
    File { name: &'static str, text: &'static str },
    Code { spec: fn() -> MethodSpec, body: Body },
}

macro_rules! file {
    ($name:literal) => {
        Shipped::File { name: $name, text: include_str!(concat!("../../methods/", $name, ".toml")) }
    };
}

macro_rules! code {
    ($module:ident) => {
        Shipped::Code { spec: $module::spec, body: |trial| Box::pin($module::run(trial)) }
    };
}

/// The paper's methods, the default first. Their stages are no part of a variant's id, so they must never change.
const PAPERS: [Shipped; 8] = [
    file!("story-of-thought"),
    file!("zero-shot"),
    file!("chain-of-thought"),
    file!("knowledge-identification"),
    file!("analogical"),
    code!(tree_of_thoughts),
    code!(graph_of_thoughts),
    code!(self_consistency),
];

/// The examples, which are not part of `--method all`.
const OTHERS: &[Shipped] = &[file!("no-clarification"), file!("critic"), file!("story-vote")];

macro_rules! prompts {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../prompts/", $name, ".md")))),*] };
}

/// The wordings that a stage of a method file takes by its name.
const CHAIN_PROMPTS: &[(&str, &str)] =
    prompts!["clarify", "narrate", "solve", "zero-shot", "chain-of-thought", "knowledge", "analogical"];

/// The name of the stage that is judged.
pub const NARRATE: StageName = StageName::fixed("narrate");

/// A second placeholder for a stage, which is also the title of what it writes.
pub const ALIASES: [(&str, StageName); 2] =
    [("clarification", StageName::fixed("clarify")), ("narrative", NARRATE)];

static METHODS: LazyLock<Vec<Arc<MethodSpec>>> = LazyLock::new(|| {
    let mut methods = Vec::new();
    for (index, shipped) in PAPERS.iter().chain(OTHERS).enumerate() {
        let spec = match shipped {
            Shipped::File { name, text } => {
                method_file::parse(name, Path::new(name), text).expect("shipped methods are valid")
            }
            Shipped::Code { spec, .. } => spec(),
        };
        methods.push(Arc::new(MethodSpec { is_papers: index < PAPERS.len(), ..spec }));
    }
    methods
});

pub fn methods() -> impl Iterator<Item = &'static Arc<MethodSpec>> {
    METHODS.iter()
}

pub fn papers_methods() -> impl Iterator<Item = &'static Arc<MethodSpec>> {
    methods().filter(|method| method.is_papers)
}

/// The widths of all the methods in code.
pub fn widths() -> impl Iterator<Item = &'static Width> {
    methods().flat_map(|method| method.widths)
}

pub fn default_method() -> Arc<MethodSpec> {
    METHODS[0].clone()
}

/// The code of a method. `None` for a chain.
pub fn body(method: &MethodSpec) -> Option<Body> {
    let index = methods().position(|shipped| shipped.name == method.name)?;
    match PAPERS.iter().chain(OTHERS).nth(index)? {
        Shipped::Code { body, .. } if !method.is_chain() => Some(*body),
        _ => None,
    }
}

pub fn chain_prompt(name: &str) -> Option<&'static str> {
    CHAIN_PROMPTS.iter().find(|(known, _)| *known == name).map(|(_, text)| text.trim_end())
}

/// Each prompt file's name, with its built-in wording.
pub fn built_in_prompts() -> &'static [(&'static str, &'static str)] {
    static ALL: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let stages = methods().flat_map(|method| method.prompts()).chain(analyst::prompts());
        let mut all: Vec<_> =
            stages.filter_map(|stage| Some((stage.name.as_str(), stage.built_in?))).collect();
        all.sort_unstable();
        all.dedup();
        all
    });
    &ALL
}

/// The spec of a method in code.
pub fn in_code(name: &str, summary: &str, widths: &'static [Width], stages: Vec<StageSpec>) -> MethodSpec {
    MethodSpec {
        name: name.into(),
        summary: summary.into(),
        stages,
        narrative: None,
        widths,
        temperature: method_file::TEMPERATURE,
        file: None,
        is_papers: false,
    }
}

/// A stage of a method in code, whose prompt gets the question, its options and `placeholders`.
pub fn stage(
    name: StageName,
    label: &str,
    built_in: &'static str,
    placeholders: &[&'static str],
) -> StageSpec {
    let placeholders = [&["question", "options"], placeholders].concat();
    let title = StageSpec::heading(label);
    StageSpec { label: label.into(), title, draws: None, ..StageSpec::new(name, built_in, &placeholders) }
}
