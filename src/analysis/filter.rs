//! The list's query: filters such as `outcome:wrong has:AN`, which combine, and words to search for.

use std::collections::HashSet;

use super::Picked;
use super::causes::{Heading, UNEXPLAINED, groups};
use super::selection::mean_score;
use crate::question::{Kind, Order, Question};
use crate::spelling;
use crate::trial::{
    Outcome, Part, Results, Summary, Technique, Techniques, TrialId, Turn, Variant, cause_name, is_held_out,
};

const NAMES: [&str; 13] = [
    "outcome", "subject", "type", "has", "lacks", "fixed", "broken", "is", "tag", "reply", "turn", "cause",
    "hunch",
];

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Outcome(Vec<Outcome>),
    Subject(String),
    Kind(Kind),
    Technique { technique: Technique, present: bool },
    Against { variant: String, fixed: bool },
    Is(Flag),
    Under(Heading),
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

impl Flag {
    const ALL: [Self; 7] = [
        Self::Failure,
        Self::Unstable,
        Self::Starred,
        Self::Leak,
        Self::FollowedUp,
        Self::Unrun,
        Self::Disputed,
    ];

    fn name(self) -> &'static str {
        ["failure", "unstable", "starred", "leak", "followed-up", "unrun", "disputed"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    terms: Vec<Term>,
    pub words: String,
    /// What is wrong with a filter that was left out.
    pub problem: Option<String>,
}

/// The variant whose trials are filtered.
pub struct Subject<'a> {
    results: &'a Results,
    variant: Option<usize>,
    /// It and the variants that differ from it only in the options' order.
    orders: Vec<usize>,
    found: &'a HashSet<TrialId>,
}

impl Filter {
    pub fn parse(query: &str, results: &Results, known: &Techniques) -> Self {
        let (mut filter, mut quoted) = (Self::default(), false);
        let pieces = query.split(|c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        });
        for piece in pieces.filter(|piece| !piece.is_empty()) {
            match piece.split_once(':').filter(|(name, _)| spelling::nearest(name, NAMES).is_some()) {
                None => filter.words += &format!("{} ", piece.trim_matches('"')),
                Some((_, "")) => {}
                Some((name, value)) => match term(name, value.trim_matches('"'), results, known) {
                    Ok(Term::Reply(_)) if filter.needle().is_some() => {
                        filter.problem = Some("only one reply: filter can be used at a time".into());
                    }
                    Ok(term) => filter.terms.push(term),
                    Err(problem) => filter.problem = Some(problem),
                },
            }
        }
        filter
    }

    pub fn narrows(&self) -> bool {
        !self.terms.is_empty()
    }

    /// Whether it keeps questions by how a variant's trials went, which biases a comparison on them.
    pub fn picks_by_outcome(&self) -> bool {
        self.terms
            .iter()
            .any(|term| !matches!(term, Term::Subject(_) | Term::Kind(_) | Term::Is(Flag::Unrun)))
    }

    /// `None` unless it picks by outcome. `query` is its text, and `about` the variant whose trials it filters.
    pub fn picked(&self, query: &str, results: &Results, about: Option<usize>) -> Option<Picked> {
        if !self.picks_by_outcome() {
            return None;
        }
        let mut by = Vec::from_iter(about);
        for term in &self.terms {
            if let Term::Against { variant, .. } = term {
                by.extend(results.variants.iter().position(|named| named.name == *variant));
            }
        }
        Some(Picked { query: query.into(), by })
    }

    /// Whether it needs a variant to be about.
    pub fn reads_trials(&self) -> bool {
        self.picks_by_outcome() || self.terms.contains(&Term::Is(Flag::Unrun))
    }

    /// The text that the store must look for in replies.
    pub fn needle(&self) -> Option<&str> {
        self.terms
            .iter()
            .find_map(|term| if let Term::Reply(needle) = term { Some(needle.as_str()) } else { None })
    }

    pub fn subject<'a>(results: &'a Results, variant: &Variant, found: &'a HashSet<TrialId>) -> Subject<'a> {
        let unordered = |variant: &Variant| Variant { order: Order::Auto, ..variant.clone() };
        let alike = |index: &usize| unordered(&results.variants[*index].variant) == unordered(variant);
        let orders = (0..results.variants.len()).filter(alike).collect();
        Subject { results, variant: results.index_of(variant.id()), orders, found }
    }

    pub fn passes(&self, subject: &Subject<'_>, index: usize, question: &Question) -> bool {
        let results = subject.results;
        let trials = subject.variant.map_or(&[][..], |variant| results.cell(variant, index));
        let any = |test: &dyn Fn(&Summary) -> bool| trials.iter().any(test);
        let passes = |term: &Term| match term {
            Term::Subject(start) => question.subject.to_lowercase().starts_with(start),
            Term::Kind(kind) => question.kind == *kind,
            Term::Is(Flag::Unrun) => trials.is_empty(),
            // How a held-out question went must not steer the tuning.
            _ if is_held_out(question, results.held_out) => false,
            Term::Outcome(outcomes) => any(&|trial| trial.is_counted && outcomes.contains(&trial.outcome)),
            Term::Technique { technique, present } => any(&|trial| {
                let Some(judged) = &trial.judged else { return false };
                // A use may be among what the judge left unsaid.
                judged
                    .counts
                    .of(technique)
                    .is_some_and(|uses| if *present { uses > 0 } else { uses == 0 && !judged.gaps.any() })
            }),
            Term::Against { variant, fixed } => {
                let other = results.variants.iter().position(|named| named.name == *variant);
                let means =
                    mean_score(trials).zip(other.and_then(|other| mean_score(results.cell(other, index))));
                means.is_some_and(|(own, other)| if *fixed { own > other } else { own < other })
            }
            Term::Is(Flag::Failure) => any(&Summary::is_counted_failure),
            Term::Is(Flag::Unstable) => {
                let mut scores = subject
                    .orders
                    .iter()
                    .flat_map(|&order| results.cell(order, index))
                    .filter_map(|trial| trial.score);
                scores.next().is_some_and(|first| scores.any(|score| score != first))
            }
            Term::Is(Flag::Starred) => any(&|trial| trial.note.as_ref().is_some_and(|note| note.starred)),
            Term::Is(Flag::Disputed) => any(&Summary::is_disputed),
            Term::Is(Flag::Leak) => any(&|trial| trial.leaked),
            Term::Is(Flag::FollowedUp) => any(&|trial| trial.followed_up),
            Term::Under(heading) => any(&|trial| heading.has(trial)),
            Term::TurnNever => any(&|trial| trial.turn() == Some(Turn::Never)),
            Term::TurnIn(Part::Start) => any(&|trial| trial.turn() == Some(Turn::Before)),
            Term::TurnIn(part) => {
                any(&|trial| trial.turning_point().is_some_and(|point| point.part == *part))
            }
            Term::TurnInside(technique) => any(&|trial| {
                trial
                    .judged_turn()
                    .is_some_and(|(point, judgement)| judgement.uses_at(technique, point.bytes.start))
            }),
            Term::Reply(_) => any(&|trial| subject.found.contains(&trial.id)),
        };
        self.terms.iter().all(passes)
    }

    /// Filters to choose from, each with what it keeps.
    pub fn suggestions(
        results: &Results,
        known: &Techniques,
        questions: &[std::sync::Arc<Question>],
    ) -> Vec<(String, String)> {
        let flags = [
            "not right",
            "scores differ across samples or option orders",
            "starred by you",
            "the narrative seems to state an answer",
            "asked again for the answer",
            "no trial yet",
            "imported, and the other tool read another answer",
        ];
        let mut all: Vec<_> = Flag::ALL
            .iter()
            .zip(flags)
            .map(|(flag, keeps)| (format!("is:{}", flag.name()), keeps.into()))
            .collect();
        let mut add = |name: &str, value: &str, keeps: &str| {
            let quote = if value.contains(char::is_whitespace) { "\"" } else { "" };
            all.push((format!("{name}:{quote}{value}{quote}"), keeps.into()));
        };
        add("reply", "", "a reply holds the text that you type");
        Outcome::ALL.iter().for_each(|outcome| add("outcome", outcome.name(), ""));
        let subjects: std::collections::BTreeSet<String> =
            questions.iter().map(|question| question.subject.to_lowercase()).collect();
        subjects.iter().filter(|subject| !subject.is_empty()).for_each(|subject| add("subject", subject, ""));
        Kind::ALL.iter().for_each(|kind| add("type", kind.name(), ""));
        known.iter().for_each(|technique| add("has", technique.name(), "the judge found it"));
        known.iter().for_each(|technique| add("lacks", technique.name(), "judged, and not found"));
        add("turn", Part::Start.name(), "traced, and the answer led from the start");
        add("turn", Part::Story.name(), "traced, and the answer took over in the story");
        add("turn", Part::Reasoning.name(), "traced, and the answer took over in the reasoning");
        add("turn", "never", "traced, and the answer does not lead even at the end");
        known.iter().for_each(|technique| add("turn", technique.name(), "the answer took over inside it"));
        let shown = || results.variants.iter().filter(|named| !named.hidden);
        shown().for_each(|named| add("fixed", &named.label, "better than that variant"));
        shown().for_each(|named| add("broken", &named.label, "worse than that variant"));
        let said = groups(results, &Vec::from_iter(0..results.trials.len()));
        all.extend(said.iter().map(|group| (group.heading.filter(), String::new())));
        all
    }
}

fn term(name: &str, value: &str, results: &Results, known: &Techniques) -> Result<Term, String> {
    Ok(match name {
        "outcome" => {
            let outcomes =
                value.split(',').map(|word| spelling::choose("outcome", word, &Outcome::ALL, Outcome::name));
            Term::Outcome(outcomes.collect::<Result<_, _>>()?)
        }
        "subject" => Term::Subject(value.to_lowercase()),
        "type" => Term::Kind(spelling::choose("type", value, &Kind::ALL, Kind::name)?),
        "has" | "lacks" => Term::Technique { technique: known.find(value)?.clone(), present: name == "has" },
        "fixed" | "broken" => {
            let all = || results.variants.iter();
            let begun: Vec<_> =
                all().filter(|named| named.names().iter().any(|name| name.starts_with(value))).collect();
            let only = (begun.len() == 1).then(|| begun[0]);
            let variant = all().find(|named| named.names().contains(&value)).or(only).ok_or_else(|| {
                spelling::unknown("variant", value, all().map(|named| named.label.as_str()))
            })?;
            Term::Against { variant: variant.name.clone(), fixed: name == "fixed" }
        }
        "is" => Term::Is(spelling::choose("filter", value, &Flag::ALL, Flag::name)?),
        "tag" => Term::Under(Heading::Tag(value.to_lowercase())),
        "cause" if value == UNEXPLAINED => Term::Under(Heading::Unexplained),
        "cause" => Term::Under(Heading::Cause(cause_name(value))),
        "hunch" => Term::Under(Heading::Hunch(hunch(value, results)?)),
        "reply" => Term::Reply(value.into()),
        "turn" if value == "never" => Term::TurnNever,
        "turn" => turn(value, results, known)?,
        _ => return Err(spelling::unknown("filter", name, NAMES)),
    })
}

/// The shortest question that was put to the analyst with these words in it.
fn hunch(words: &str, results: &Results) -> Result<String, String> {
    let asked = results.trials.iter().flat_map(|trial| &trial.opinions).filter_map(|opinion| opinion.ask());
    let fitting = asked.filter(|ask| ask.replace('"', "").to_lowercase().contains(&words.to_lowercase()));
    let found = fitting.min_by_key(|ask| ask.len()).map(Into::into);
    found.ok_or_else(|| format!("no hunch has the words \"{words}\"; `sot explain --ask` tests one"))
}

/// A part of a trial, by its own name or its stage's, or a technique.
fn turn(value: &str, results: &Results, known: &Techniques) -> Result<Term, String> {
    let parts = [Part::Start, Part::Story, Part::Reasoning].map(|part| (part.name(), part));
    let stages = results.variants.iter().map(|named| &named.variant.method).flat_map(|method| {
        let story = method.narrative.map(|name| (method.label(name), Part::Story));
        story.into_iter().chain([(method.label(method.last().name), Part::Reasoning)])
    });
    match parts.into_iter().chain(stages).find(|(name, _)| *name == spelling::normal(value)) {
        Some((_, part)) => Ok(Term::TurnIn(part)),
        None => known.find(value).cloned().map(Term::TurnInside).map_err(|_| {
            spelling::unknown(
                "turn",
                value,
                parts.iter().map(|(name, _)| *name).chain(known.iter().map(Technique::name)),
            )
        }),
    }
}
