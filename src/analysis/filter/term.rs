//! One filter of a query, such as `outcome:wrong`: how it is read, and which questions pass it.

use std::collections::HashSet;

use crate::analysis::causes::{Heading, UNEXPLAINED};
use crate::analysis::mean_score;
use crate::question::{Kind, Order, Question};
use crate::spelling;
use crate::trial::{
    FailureKind, Outcome, Part, Results, Summary, Technique, Techniques, TrialId, Turn, Variant, cause_name,
};

/// The words that may stand before the colon.
pub const NAMES: [&str; 14] = [
    "outcome", "subject", "type", "has", "lacks", "fixed", "broken", "is", "tag", "reply", "turn", "cause",
    "hunch", "why",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Outcome(Vec<Outcome>),
    /// The question's subject starts with this text, in lower case.
    Subject(String),
    Kind(Kind),
    Has(Technique),
    Lacks(Technique),
    /// The score is above that of the variant with this name.
    Fixed(String),
    /// The score is below that of the variant with this name.
    Broken(String),
    Is(Flag),
    Under(Heading),
    Why(Vec<FailureKind>),
    Reply(String),
    TurnIn(Part),
    TurnNever,
    TurnInside(Technique),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flag {
    Failure,
    Unstable,
    Starred,
    Leak,
    FollowedUp,
    Unrun,
    Disputed,
}

/// A value of the filter `is:`, and which questions it keeps.
#[derive(Clone, Copy)]
pub struct FlagRow {
    flag: Flag,
    pub name: &'static str,
    pub keeps: &'static str,
}

pub const FLAGS: [FlagRow; 7] = [
    FlagRow { flag: Flag::Failure, name: "failure", keeps: "not right" },
    FlagRow {
        flag: Flag::Unstable,
        name: "unstable",
        keeps: "scores differ across samples or option orders",
    },
    FlagRow { flag: Flag::Starred, name: "starred", keeps: "starred by you" },
    FlagRow { flag: Flag::Leak, name: "leak", keeps: "the story seems to state an answer" },
    FlagRow { flag: Flag::FollowedUp, name: "followed-up", keeps: "asked again for the answer" },
    FlagRow { flag: Flag::Unrun, name: "unrun", keeps: "no trial yet" },
    FlagRow {
        flag: Flag::Disputed,
        name: "disputed",
        keeps: "imported, and the other tool read another answer",
    },
];

/// The variant whose trials a filter reads.
pub struct FilterTarget<'a> {
    results: &'a Results,
    /// The variant's index, or `None` if it has no trial yet.
    variant: Option<usize>,
    /// The variant, and the variants that differ from it only in the options' order.
    orders: Vec<usize>,
    /// The trials in whose replies the store found the text of the `reply:` filter.
    found: &'a HashSet<TrialId>,
}

impl<'a> FilterTarget<'a> {
    pub fn new(results: &'a Results, variant: &Variant, found: &'a HashSet<TrialId>) -> Self {
        let unordered = |variant: &Variant| Variant { order: Order::Auto, ..variant.clone() };
        let is_alike = |&index: &usize| unordered(&results.variants[index].variant) == unordered(variant);
        let orders = (0..results.variants.len()).filter(is_alike).collect();
        Self { results, variant: results.index_of(variant.id()), orders, found }
    }

    fn is_unstable(&self, question: usize) -> bool {
        let trials = self.orders.iter().flat_map(|&variant| self.results.cell(variant, question));
        let scores: Vec<f64> = trials.filter_map(|trial| trial.score).collect();
        scores.iter().any(|&score| score != scores[0])
    }

    /// The score on a question, less the score there of the variant called `other`.
    fn lead_over(&self, other: &str, question: usize) -> Option<f64> {
        let score = |variant| mean_score(self.results.cell(variant, question));
        Some(score(self.variant?)? - score(variant_named(self.results, other)?)?)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TermError {
    #[error(transparent)]
    Unknown(#[from] spelling::UnknownName),
    #[error("no hunch has the words \"{0}\"; `sot explain --ask` tests one")]
    NoHunch(String),
}

impl Term {
    pub fn parse(name: &str, value: &str, results: &Results, known: &Techniques) -> Result<Self, TermError> {
        Ok(match name {
            "outcome" => {
                let outcome = |word| spelling::choose("outcome", word, &Outcome::ALL, Outcome::name);
                Self::Outcome(value.split(',').map(outcome).collect::<Result<_, _>>()?)
            }
            "subject" => Self::Subject(value.to_lowercase()),
            "type" => Self::Kind(spelling::choose("type", value, &Kind::ALL, Kind::name)?),
            "has" => Self::Has(known.find(value)?.clone()),
            "lacks" => Self::Lacks(known.find(value)?.clone()),
            "fixed" => Self::Fixed(parse_variant(value, results)?),
            "broken" => Self::Broken(parse_variant(value, results)?),
            "is" => Self::Is(spelling::choose("filter", value, &FLAGS, |row| row.name)?.flag),
            "tag" => Self::Under(Heading::Tag(value.to_lowercase())),
            "cause" if value == UNEXPLAINED => Self::Under(Heading::Unexplained),
            "cause" => Self::Under(Heading::Cause(cause_name(value))),
            "hunch" => Self::Under(Heading::Hunch(parse_hunch(value, results)?)),
            "why" => {
                let kind = |word| spelling::choose("verdict", word, &FailureKind::ALL, FailureKind::name);
                Self::Why(value.split(',').map(kind).collect::<Result<_, _>>()?)
            }
            "reply" => Self::Reply(value.into()),
            "turn" if value == "never" => Self::TurnNever,
            "turn" => parse_turn(value, results, known)?,
            _ => return Err(spelling::unknown("filter", name, NAMES).into()),
        })
    }

    /// Whether `question`, which has this `index` in the set, passes. One trial that fits is enough.
    pub fn passes(&self, target: &FilterTarget<'_>, index: usize, question: &Question) -> bool {
        let mut trials = target.variant.iter().flat_map(|&variant| target.results.cell(variant, index));
        match self {
            Self::Subject(start) => question.subject.to_lowercase().starts_with(start),
            Self::Kind(kind) => question.kind == *kind,
            Self::Is(Flag::Unrun) => trials.next().is_none(),
            // How a held-out question went must not steer the tuning.
            _ if target.results.held_out.has(question) => false,
            Self::Outcome(outcomes) => {
                trials.any(|trial| trial.is_counted && outcomes.contains(&trial.outcome))
            }
            Self::Has(technique) => {
                trials.filter_map(Summary::counts).any(|counts| counts.of(technique) > Some(0))
            }
            // A use may be among what the judge left unsaid.
            Self::Lacks(technique) => trials
                .flat_map(|trial| &trial.judged)
                .any(|judged| judged.counts.of(technique) == Some(0) && !judged.gaps.any()),
            Self::Fixed(other) => target.lead_over(other, index).is_some_and(|lead| lead > 0.0),
            Self::Broken(other) => target.lead_over(other, index).is_some_and(|lead| lead < 0.0),
            Self::Is(Flag::Failure) => trials.any(Summary::is_counted_failure),
            Self::Is(Flag::Unstable) => target.is_unstable(index),
            Self::Is(Flag::Starred) => trials.flat_map(|trial| &trial.note).any(|note| note.starred),
            Self::Is(Flag::Disputed) => trials.any(Summary::is_disputed),
            Self::Is(Flag::Leak) => trials.any(|trial| trial.leaked),
            Self::Is(Flag::FollowedUp) => trials.any(|trial| trial.followed_up),
            Self::Under(heading) => trials.any(|trial| heading.has(trial)),
            Self::Why(kinds) => trials.filter_map(Summary::failure_kind).any(|kind| kinds.contains(&kind)),
            Self::TurnNever => trials.any(|trial| trial.turn() == Some(Turn::Never)),
            Self::TurnIn(Part::Start) => trials.any(|trial| trial.turn() == Some(Turn::Before)),
            Self::TurnIn(part) => trials.filter_map(Summary::turning_point).any(|point| point.part == *part),
            Self::TurnInside(technique) => trials
                .filter_map(Summary::judged_turn)
                .any(|(point, judgement)| judgement.uses_at(technique, point.bytes.start)),
            Self::Reply(_) => trials.any(|trial| target.found.contains(&trial.id)),
        }
    }
}

pub fn variant_named(results: &Results, name: &str) -> Option<usize> {
    results.variants.iter().position(|named| named.name == name)
}

/// Returns the name of the variant that is called `word`, or of the only variant whose name or label starts so.
fn parse_variant(word: &str, results: &Results) -> Result<String, TermError> {
    if let Some(named) = results.variants.iter().find(|named| named.names().contains(&word)) {
        return Ok(named.name.clone());
    }
    let mut begun =
        results.variants.iter().filter(|one| one.names().iter().any(|name| name.starts_with(word)));
    match (begun.next(), begun.next()) {
        (Some(only), None) => Ok(only.name.clone()),
        _ => {
            Err(spelling::unknown("variant", word, results.variants.iter().map(|named| named.label.as_str()))
                .into())
        }
    }
}

/// Returns the shortest question that was put to the analyst with these words in it.
fn parse_hunch(words: &str, results: &Results) -> Result<String, TermError> {
    let asked = results.trials.iter().flat_map(|trial| &trial.opinions).filter_map(|opinion| opinion.ask());
    let fitting = asked.filter(|ask| ask.replace('"', "").to_lowercase().contains(&words.to_lowercase()));
    let found = fitting.min_by_key(|ask| ask.len()).map(Into::into);
    found.ok_or_else(|| TermError::NoHunch(words.into()))
}

/// Reads the value of `turn:`, which names a part of a trial, the stage that writes such a part, or a technique.
fn parse_turn(value: &str, results: &Results, known: &Techniques) -> Result<Term, TermError> {
    let name = spelling::normal(value);
    let parts = Part::ALL;
    if let Some(part) = parts.into_iter().find(|part| part.name() == name) {
        return Ok(Term::TurnIn(part));
    }
    for method in results.variants.iter().map(|named| &named.variant.method) {
        if method.narrative.is_some_and(|stage| method.label(stage) == name) {
            return Ok(Term::TurnIn(Part::Story));
        }
        if method.label(method.last().name) == name {
            return Ok(Term::TurnIn(Part::Reasoning));
        }
    }
    if let Ok(technique) = known.find(value) {
        return Ok(Term::TurnInside(technique.clone()));
    }
    let names = parts.into_iter().map(|part| part.name());
    Err(spelling::unknown("turn", value, names.chain(known.iter().map(Technique::name))).into())
}
