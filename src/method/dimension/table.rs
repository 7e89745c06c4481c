//! The table of a variant's dimensions.
//!
//! A new sampling parameter takes a field of [`Sampling`](crate::trial::Sampling) and a row here, like `top-p`'s.
//! Stored variants are named by the rows' order and by their parts of a name, so neither may change.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use super::{Choice, Dimension, Flag, MenuEntry, Setting, ValueError, words};
use crate::method::{MAX_WIDTH, Setup, catalogue};
use crate::model::Thinking;
use crate::question::Order;
use crate::spelling;
use crate::trial::{
    Control, IMPORTED, MAX_TEMPERATURE, MethodSpec, StageSpec, Techniques, Width, hashed, identity,
};

pub(super) static DIMENSIONS: LazyLock<Vec<Dimension>> = LazyLock::new(|| {
    let mut rows = vec![
        method(),
        stages(),
        narrator(),
        solver(),
        origin(),
        techniques(),
        definitions(),
        temperature(),
        top_p(),
        max_tokens(),
        order(),
        seed(),
        follow_up(),
    ];
    rows.extend(catalogue::widths().map(width));
    rows.extend([thinking(), control(), cut_judge(), thinking_fields(), body(), prompts()]);
    rows
});

fn method() -> Dimension {
    let setting = Setting::new(
        Flag::List,
        "story-of-thought (the default), zero-shot, chain-of-thought, knowledge-identification, analogical, \
         tree-of-thoughts, graph-of-thoughts, self-consistency, or all of these; the examples no-clarification, \
         critic and story-vote; the NAME of your methods/NAME.toml, or such a file",
        |setup| setup.library.method_word(&setup.method.name),
        |setup, text| {
            setup.method = setup.library.find_method(text).map_err(ValueError::new)?;
            Ok(())
        },
    )
    .expanded_by(|setup, word| {
        let with = |method: &Arc<MethodSpec>| Setup { method: method.clone(), ..setup.clone() };
        if word == "all" { Some(catalogue::papers_methods().map(with).collect()) } else { None }
    });
    Dimension::new("method", |variant| Some(variant.method.name.clone())).set_by(setting)
}

/// The stages of a user's method, which can change while its name stays.
fn stages() -> Dimension {
    Dimension::new("stages", |variant| Some(identity::stages(&variant.method).short()))
        .part_of("method")
        .in_report(|_| None)
        .compared_by(|old, new| {
            let is_reshaped = old.method.name == new.method.name && old.method != new.method;
            if is_reshaped { vec!["stages changed".into()] } else { Vec::new() }
        })
}

// The narrator and the solver have no setting, since `--model` chooses them together.

fn narrator() -> Dimension {
    Dimension::new("narrator", |variant| Some(variant.narrator.as_ref()?.to_string())).compared_by(
        |old, new| words::model_change("narrator", old, new, |variant| variant.narrator.as_ref()),
    )
}

fn solver() -> Dimension {
    Dimension::new("solver", |variant| Some(variant.solver.to_string()))
        .compared_by(|old, new| words::model_change("solver", old, new, |variant| Some(&variant.solver)))
}

/// Where results were made, if not here.
fn origin() -> Dimension {
    Dimension::new("origin", words::origin)
        .in_name(|variant| if variant.method.name == IMPORTED { None } else { words::origin(variant) })
}

fn techniques() -> Dimension {
    let setting = Setting::new(
        Flag::Set,
        "Of progressive-disclosure, branching, analogy, analogical-reasoning, metaphor (together: all) and those of \
         your techniques.toml; or none [default: all]",
        |setup| setup.techniques.comma_list(),
        |setup, text| {
            setup.techniques = among_known_techniques(setup, |known| known.choose(text))?;
            Ok(())
        },
    )
    .in_command(|variant| variant.techniques.as_ref().map(Techniques::comma_list))
    .if_unread("no prompt of these methods asks for techniques, so --techniques and --ablate change nothing");
    Dimension::new("techniques", |variant| variant.techniques.as_ref().map(Techniques::label))
        .in_name(|variant| variant.techniques.as_ref().filter(|set| !set.is_papers()).map(Techniques::label))
        .set_by(setting)
}

/// The definitions of the techniques, where a prompt has them.
fn definitions() -> Dimension {
    Dimension::new("definitions", |variant| variant.definitions.clone())
        .part_of("techniques")
        .in_name(|variant| {
            // Only a user's own techniques can be redefined.
            variant.techniques.as_ref()?.own().next()?;
            Some(hashed("definitions", variant.definitions.as_ref()?))
        })
        .compared_by(|old, new| match (&old.definitions, &new.definitions) {
            (Some(before), Some(after)) if before != after && old.techniques == new.techniques => {
                vec!["definitions changed".into()]
            }
            _ => Vec::new(),
        })
}

fn temperature() -> Dimension {
    let setting = Setting::new(
        Flag::Number("T"),
        "[default: 1, and 0.5 for self-consistency]",
        |setup| text_or_empty(setup.temperature),
        |setup, text| {
            // -0 would be another variant than 0.
            setup.temperature = number(text, 0.0..=MAX_TEMPERATURE)?.map(f64::abs);
            Ok(())
        },
    )
    .in_menu("Temperature", MenuEntry::Typed("temperature (empty: the method's)"));
    Dimension::new("temperature", |variant| Some(variant.temperature.to_string()))
        .in_name(|variant| unless_default("t=", variant.temperature, variant.method.temperature))
        .set_by(setting)
}

fn top_p() -> Dimension {
    let setting = Setting::new(
        Flag::Number("P"),
        "[default: 1]",
        |setup| setup.sampling.top_p.to_string(),
        |setup, text| {
            setup.sampling.top_p = number(text, 0.001..=1.0)?.unwrap_or(1.0);
            Ok(())
        },
    )
    .in_menu("Top-p", MenuEntry::Typed("top-p (empty: 1)"));
    Dimension::new("top-p", |variant| Some(variant.sampling.top_p.to_string()))
        .in_name(|variant| unless_default("top-p=", variant.sampling.top_p, 1.0))
        .set_by(setting)
}

fn max_tokens() -> Dimension {
    let setting = Setting::new(
        Flag::Number("N"),
        "The cap on a reply [default: 8000, less for the built-in engine]",
        |setup| text_or_empty(setup.max_tokens),
        |setup, text| {
            setup.max_tokens = number(text, 1..=u32::MAX)?;
            Ok(())
        },
    )
    .in_command(|variant| Some(variant.max_tokens_for(&variant.solver).to_string()))
    .in_menu("Token cap", MenuEntry::Typed("token cap (empty: the default)"));
    Dimension::new("max-tokens", |variant| {
        Some(variant.max_tokens.map_or("default".into(), |cap| cap.to_string()))
    })
    .in_name(|variant| variant.max_tokens.map(|cap| format!("cap={cap}")))
    .in_report(|variant| {
        let mut caps: Vec<_> =
            variant.models().map(|model| variant.max_tokens_for(model).to_string()).collect();
        caps.dedup();
        Some(caps.join(" and "))
    })
    .set_by(setting)
}

fn order() -> Dimension {
    const MEANINGS: [&str; Order::ALL.len()] = [
        "shuffled where the file lists the right answer apart",
        "as in the file",
        "by seed and question",
        "as in the paper",
        "as in the paper's Table 7",
        "a trial for each position of the right answer",
    ];
    let setting = Setting::new(
        Flag::List,
        "The options' order: auto (the default), original, shuffled, gold-first, gold-second or rotate",
        |setup| setup.order.name().into(),
        |setup, text| {
            setup.order =
                spelling::choose("order", text, &Order::ALL, Order::name).map_err(ValueError::new)?;
            Ok(())
        },
    )
    .in_menu(
        "Option order",
        MenuEntry::Listed { choices: |_| choices(Order::ALL.map(Order::name), MEANINGS), intro: None },
    );
    Dimension::new("order", |variant| Some(variant.order.name().into()))
        .in_name(|variant| {
            let default = if variant.method.name == IMPORTED { variant.order } else { Order::Auto };
            unless_default("", variant.order.name(), default.name())
        })
        .set_by(setting)
}

fn seed() -> Dimension {
    let setting = Setting::new(
        Flag::Number("N"),
        "Seeds sampling, shuffles and ties [default: 0]",
        |setup| setup.seed.to_string(),
        |setup, text| {
            setup.seed = number(text, 0..=u64::MAX)?.unwrap_or(0);
            Ok(())
        },
    )
    .in_menu("Seed", MenuEntry::Typed("seed"));
    Dimension::new("seed", |variant| Some(variant.seed.to_string()))
        .in_name(|variant| unless_default("seed=", variant.seed, 0))
        .set_by(setting)
}

fn follow_up() -> Dimension {
    let setting = Setting::new(
        Flag::Off("no-follow-up"),
        "Do not ask again when a complete reply names no answer",
        |setup| on_or_off(setup.follow_up),
        |setup, text| {
            setup.follow_up = text != "off";
            Ok(())
        },
    )
    .in_menu("Follow-up", MenuEntry::Switch);
    Dimension::new("follow-up", |variant| Some(on_or_off(variant.follows_up())))
        .in_name(|variant| if variant.follows_up() { None } else { Some("no-follow-up".into()) })
        .set_by(setting)
}

/// One of the widths of a method in code.
fn width(width: &'static Width) -> Dimension {
    let Width { name, default, meaning } = *width;
    let setting = Setting::new(
        Flag::List,
        format!("{meaning} [default: {default}]"),
        |setup| setup.widths.get(width).to_string(),
        move |setup, text| {
            setup.widths.set(width, number(text, 1..=MAX_WIDTH)?.unwrap_or(default));
            Ok(())
        },
    )
    .in_menu(StageSpec::heading(&name.replace('-', " ")), MenuEntry::Typed(name))
    .if_unread("a size is given for a method that is not among these, so it changes nothing");
    Dimension::new(name, move |variant| Some(variant.width(name)?.to_string()))
        // A method's first width speaks for them all, as in `widths=3x5`.
        .in_name(
            move |variant| {
                if variant.method.widths.first()?.name == name { words::widths(variant) } else { None }
            },
        )
        .set_by(setting)
}

fn thinking() -> Dimension {
    const MEANINGS: [&str; Thinking::ALL.len()] =
        ["nothing is sent", "answer at once", "think first", "think a little", "think", "think hard"];
    let setting = Setting::new(
        Flag::List,
        "default (nothing is sent), off, on, low, medium or high; the judge keeps its default",
        |setup| setup.thinking.name().into(),
        |setup, text| {
            setup.thinking = spelling::choose("thinking", text, &Thinking::ALL, Thinking::name)
                .map_err(ValueError::new)?;
            Ok(())
        },
    )
    .in_menu(
        "Thinking",
        MenuEntry::Listed {
            choices: |_| choices(Thinking::ALL.map(Thinking::name), MEANINGS),
            intro: Some("For every stage but the judge. You are told if a server cannot obey."),
        },
    );
    Dimension::new("thinking", |variant| Some(variant.thinking.name().into()))
        .in_name(|variant| unless_default("thinking=", variant.thinking.name(), Thinking::Default.name()))
        .set_by(setting)
}

fn control() -> Dimension {
    fn parse(setup: &Setup, text: &str) -> Result<Control, ValueError> {
        among_known_techniques(setup, |known| Control::parse(text, known))
    }
    fn choices(setup: &Setup) -> Vec<Choice> {
        let controls = setup.controls();
        controls.iter().map(|control| Choice { value: control.name(), meaning: control.meaning() }).collect()
    }
    let setting = Setting::new(
        Flag::List,
        "What the solver gets in place of the story: none (the story), empty, swapped, shuffled, filler, literal, \
         or cut-TECHNIQUE, which comes with a twin that loses as many sentences at random",
        |setup| setup.control.name(),
        |setup, text| {
            setup.control = parse(setup, text)?;
            Ok(())
        },
    )
    .expanded_by(|setup, word| {
        let controls = parse(setup, word).ok()?.with_twin();
        Some(controls.into_iter().map(|control| Setup { control, ..setup.clone() }).collect())
    })
    .in_menu("In place of the story", MenuEntry::Listed { choices, intro: None })
    .if_unread("no solver of these methods reads a story, so --control changes nothing");
    Dimension::new(
        "control",
        |variant| if variant.method.reads_story() { Some(variant.control.name()) } else { None },
    )
    .in_name(|variant| unless_default("control=", variant.control.name(), Control::None.name()))
    .set_by(setting)
}

/// The judge that finds the sentences which a control cuts.
fn cut_judge() -> Dimension {
    Dimension::new("cut-judge", |variant| Some(variant.judge.as_ref()?.name().short()))
        .part_of("control")
        .in_name(|variant| {
            let model = &variant.judge.as_ref()?.model;
            let is_own_model = variant.models().any(|own| own == model);
            if is_own_model { None } else { Some(format!("judge={}", model.short())) }
        })
}

/// The request fields that the `thinking` tables of the user's servers add.
fn thinking_fields() -> Dimension {
    Dimension::new("thinking-fields", |variant| words::fields_as_json(&variant.thinking_fields))
        .part_of("thinking")
        .in_name(|variant| words::fields(variant, &variant.thinking_fields))
        .compared_by(words::thinking_fields_change)
}

/// The request fields that the `body` tables of the user's servers add.
fn body() -> Dimension {
    Dimension::new("body", |variant| words::fields_as_json(&variant.bodies))
        .in_name(|variant| words::fields(variant, &variant.bodies))
        .compared_by(words::body_change)
}

/// The wordings of the prompts. A report gives them whole, as files.
fn prompts() -> Dimension {
    Dimension::new("prompt", |_| None).in_name(words::edited_prompts).compared_by(words::prompt_changes)
}

/// The part `PREFIXVALUE` of a name, unless the value is the default.
fn unless_default<T: PartialEq + Display>(prefix: &str, value: T, default: T) -> Option<String> {
    if value == default { None } else { Some(format!("{prefix}{value}")) }
}

/// Reads a number in `range`. An empty text gives `None`.
fn number<N: FromStr + PartialOrd + Display>(
    text: &str,
    range: RangeInclusive<N>,
) -> Result<Option<N>, ValueError> {
    match text.parse() {
        Ok(number) if range.contains(&number) => Ok(Some(number)),
        _ if text.is_empty() => Ok(None),
        _ => Err(ValueError::new(format!("give a number from {} to {}", range.start(), range.end()))),
    }
}

fn text_or_empty(number: Option<impl Display>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn on_or_off(is_on: bool) -> String {
    if is_on { "on" } else { "off" }.into()
}

fn choices<const N: usize>(values: [&str; N], meanings: [&str; N]) -> Vec<Choice> {
    let pairs = values.into_iter().zip(meanings);
    pairs.map(|(value, meaning)| Choice { value: value.into(), meaning: meaning.into() }).collect()
}

/// Reads a value that names techniques: those of the library, or those that a visited variant has brought. While
/// `techniques.toml` has a mistake the paper's still work, and any other name reports that mistake.
fn among_known_techniques<T, E: Display>(
    setup: &Setup,
    read: impl Fn(&Techniques) -> Result<T, E>,
) -> Result<T, ValueError> {
    match setup.library.techniques() {
        Ok(known) => {
            read(&known.iter().chain(setup.techniques.iter()).cloned().collect()).map_err(ValueError::new)
        }
        Err(mistake) => {
            read(&Techniques::papers_and([&setup.techniques])).map_err(|_| ValueError::new(mistake))
        }
    }
}
