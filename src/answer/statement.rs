//! Finds the places where a reply announces its answer.

use std::ops::Range;

use super::pattern::phrases;
use super::plain::Plain;
use super::{Answer, sentence};
use crate::question::Kind;

/// How far a reply commits itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    /// "If the gas were ideal, the answer would be".
    Conditional,
    /// "The answer is", which may also go on "not obvious".
    Passing,
    /// "Answer:", "the final answer is", a box. What follows is the answer, readable or not.
    Final,
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// The announcing words. Empty for a box.
    pub cue: Range<usize>,
    /// Where the answer should stand: a box, or the sentence after the cue, or before "is the answer".
    pub content: Range<usize>,
    pub force: Force,
}

impl Statement {
    pub fn is_box(&self) -> bool {
        self.cue.is_empty()
    }

    /// Whether the answer comes first, as in "B is the answer".
    pub fn is_inverted(&self) -> bool {
        self.content.start < self.cue.start
    }

    pub fn range(&self) -> Range<usize> {
        self.cue.start.min(self.content.start)..self.cue.end.max(self.content.end)
    }
}

/// An answer and the bytes of the plain text that give it.
#[derive(Clone, Debug)]
pub struct Found {
    pub answer: Answer,
    pub range: Range<usize>,
}

/// What a statement turns out to hold.
pub enum Content {
    Answer(Found),
    /// A refusal, or a hedge between answers.
    Undecided,
    Nothing,
}

impl Content {
    pub fn found(self) -> Option<Found> {
        match self {
            Self::Answer(found) => Some(found),
            Self::Undecided | Self::Nothing => None,
        }
    }
}

impl From<Option<Found>> for Content {
    fn from(found: Option<Found>) -> Self {
        found.map_or(Self::Nothing, Self::Answer)
    }
}

/// What follows the noun in "the answer to this question is".
const IS: &str = concat!(
    r"(?: (?:to|for|of|from|among|in|about|regarding|related|rounded|correct|based) (?-u:[^\n:.]{1,120}?)",
    r"|, (?-u:[^\n:]{1,60}?),| \((?-u:[^\n()]{1,60})\)| here| then| therefore)?",
    r" (?:is ?\(are\)|is/are|(?:is|are|remains|becomes|equals",
    r"|(?:would|should|must|will|has to|seems to|appears to)(?: [a-z]+ly| then| therefore)? be)\b)",
);

phrases!(
    ANSWER = r"(?m)(?:\b|_|\bfinal|\bcorrect)(?:answers?|ans\b\.?)(?:\(s\)|[ _]?(?:letter|choice|option))?",
    r#"(?:(?: \((?-u:[^\n()]{1,60})\))?["']? ?(?:[:=→—|]|- )|"#,
    IS,
    r")|^[^a-z\n]*(?:the |my )?(?:final |correct )?answers? ?$|\bans\.|\bfinal (?:result|value) ?:",
    r"|\bthe corrected (?:result|value) is\b",
    r"|答案(?:应该|应当|应|就)?(?:是|为|為|选)? ?:?|(?:答え|正解|回答|解答)(?:は| ?:)|答 ?:",
    r"|(?:정답|답)(?:은| ?:)|उत्तर(?: है)? ?:?|(?:الإجابة|الجواب)(?: الصحيحة)?(?: هي| هو| ?:)",
    r"|(?:[Оо]тветы?|\b(?:respuestas?|respostas?|r[éÉe]ponses?|antwort(?:en)?|rispost[ae]|antwoord(?:en)?",
    r"|odpowiedź|cevap|jawaban))(?: (?:correctas?|corretas?|correctes?|corrett[ae]|finale?s?|giust[ae]))?",
    r"(?: ?[:—-]| (?:es|son|est|sont|ist|sind|lautet|lauten|is|zijn|sono|são|to|adalah)\b| [éè] )",
    r"|\bchang(?:e|ing) my answer to\b",
);
phrases!(
    /// Cues that only make sense where there are options.
    CHOICE = r"\b(?:correct|right|best|final|closest|nearest|true|appropriate|likely|chosen|selected|matching|my)[ _]",
    r#"(?:(?:answer )?(?:option|choice)|letter|statement|one|match|response|selection)s?(?:\(s\))?"#,
    r#"(?:["']? ?:|"#,
    IS,
    r#")|"(?:choice|option|letter)" ?:|\bcorrection ?:|正确的?选项(?:是|为| ?:)|故选|应选"#,
    r"|\b(?:opción|opciones|opção|opções|options?|alternativas?) corre[ct]+[ae]s? (?:es|son|é|são|est|sont) ",
    r"|\bi(?:'d|'ll| would| will|'m| am)? (?:choose|pick|select|go with|going with|meant)\b",
    r"|\b(?:actually|no|sorry|wait|oops)[,.!:— -]+(?:it's|it is|it should be|it must be|make that)\b",
);
phrases!(
    INVERTED = r" (?:is|are) (?:the|my|our) ",
    r"(?:(?:correct|right|best|final|most [a-z]+) (?:answer|option|choice)|answer)s?\b",
);
phrases!(
    /// Before a cue, these make it someone else's answer, or no answer.
    DISOWNED = r"\b(?:wrong|incorrect|other|previous|earlier|initial|first|naive|tempting|intuitive|possible",
    r"|not|all|example|(?:starts|starting|begins) with|format|thought|whether",
    r"|(?:might|may|could) (?:think|say|guess|assume|conclude|believe|argue|expect)",
    r"|(?:mistake|tempting|wrong) (?:is )?to [a-z]+|(?:don't|do not) (?:think|believe)|unlikely|doubt",
    r"|(?:some|many|others)(?: [a-z]+){0,2} (?:say|think|claim|believe))",
    r#"(?: that)?(?: the)?(?: correct)?[ :"']*$"#,
);
phrases!(
    /// Before "answer:", these head remarks on the answer.
    REMARK_ON = r"\b(?:in|of|for|on|behind|why|(?:check|verify|explain|justify|confirm)(?:ing)?)",
    r"(?: (?:the|this|my|our))?(?: final)?[ _]?$",
);
phrases!(LABEL_LEAD = r"^[^a-z]*(?:(?:so|thus|hence|my|the|our|correct|short|exact|numeric(?:al)?),? )*$");
phrases!(
    CONDITION =
        r"\b(?:if|unless|otherwise|suppos(?:e|ing)|assume|(?:had|were) (?:we|the|it)|without|at first",
    r"|initially|instead of|for the first (?:part|case))\b",
);
phrases!(
    /// Opens a remark on other values that might have been used.
    ASIDE = r"^\s*(?:\(|note\b[ :,]*(?:that )?)(?:with|using|taking)\b",
);
phrases!(FORCED_CHOICE = r"\bif (?:i|we) (?:had|have|must|were) (?:to )?(?:choose|pick|guess|select)");
phrases!(
    /// An instruction or a template, repeated.
    PLACEHOLDER = r#"^(?:["']? ?followed by|<[a-z ]{3,}|letter\b.{0,12} where"#,
    r"|[<\[(]? ?(?:your |the )?(?:letter|number|answer|option|choice|x)s?(?: here)? ?[>\])]?\.?$)",
);
phrases!(BETWEEN_BOXES = r"^[ \n,;&]*(?:and|or)?\s*$");

/// The statements in `range`, last first.
pub fn statements(plain: &Plain, range: Range<usize>, kind: Kind) -> impl Iterator<Item = Statement> {
    let text = plain.lower(range.clone());
    let mut cues = Vec::new();
    let mut find = |pattern: &regex_automata::meta::Regex, shape: Shape| {
        cues.extend(
            pattern.find_iter(text).map(|cue| (range.start + cue.start()..range.start + cue.end(), shape)),
        );
    };
    find(&ANSWER, Shape::Leading);
    find(&INVERTED, Shape::Inverted);
    if matches!(kind, Kind::Single | Kind::Multiple) {
        find(&CHOICE, Shape::Leading);
    }
    cues.extend(boxes(plain, &range, kind).into_iter().map(|content| (content, Shape::Box)));
    cues.sort_by_key(|(cue, _)| cue.start);
    cues.into_iter().rev().filter_map(move |(cue, shape)| statement(plain, cue, shape, range.end))
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Leading,
    Inverted,
    Box,
}

/// Boxes joined by "and", "or" or a comma are one, and so are neighbours where several options may be right.
fn boxes(plain: &Plain, range: &Range<usize>, kind: Kind) -> Vec<Range<usize>> {
    let is_link = |gap: Range<usize>| {
        let text = plain.lower(gap.clone());
        gap.start <= gap.end
            && (kind == Kind::Multiple || !text.trim().is_empty())
            && BETWEEN_BOXES.is_match(text)
    };
    let mut joined: Vec<Range<usize>> = Vec::new();
    for next in plain.boxes.iter().filter(|it| range.start <= it.start && it.end <= range.end) {
        match joined.last_mut() {
            Some(last) if is_link(last.end..next.start) => last.end = next.end,
            _ => joined.push(next.clone()),
        }
    }
    joined
}

/// `None` where the cue belongs to a question, a template or an answer that is not the reply's own.
fn statement(plain: &Plain, cue: Range<usize>, shape: Shape, limit: usize) -> Option<Statement> {
    let opening = sentence::start(plain, cue.start);
    let (cue, content) = match shape {
        Shape::Box => (cue.start..cue.start, plain.trim(cue)),
        Shape::Inverted => (cue.clone(), plain.trim(opening..cue.start)),
        Shape::Leading => (cue.clone(), following(plain, cue.end..limit)),
    };
    let closing =
        if shape == Shape::Leading { content.end } else { sentence::end(plain, content.end).min(limit) };
    let (before, words) = (plain.lower(opening..cue.start), plain.lower(cue.clone()).trim_end());
    let (whole, line) = (plain.lower(opening..closing), before.rsplit('\n').next()?);
    let is_label =
        shape == Shape::Leading && (words.ends_with([':', '=', '→', '—', '-']) || words.ends_with("answer"));
    if content.is_empty()
        || whole.trim_end().ends_with('?')
        || (shape == Shape::Inverted && whole.contains(" too"))
        || DISOWNED.is_match(line)
        || (shape == Shape::Inverted && DISOWNED.is_match(line.rsplit_once(' ').map_or("", |(lead, _)| lead)))
        || (is_label && REMARK_ON.is_match(before))
        || PLACEHOLDER.is_match(plain.lower(content.clone()))
    {
        return None;
    }
    let is_called_final = before.ends_with("final ") && !words.ends_with(" be") && !line.contains("note");
    let is_conditional =
        CONDITION.is_match(if words.contains("would") || shape == Shape::Inverted { whole } else { before });
    let force = if is_called_final || (is_label && LABEL_LEAD.is_match(line)) {
        Force::Final
    } else if ASIDE.is_match(before)
        || (is_conditional && shape != Shape::Box && !FORCED_CHOICE.is_match(before))
    {
        Force::Conditional
    } else if shape == Shape::Box {
        Force::Final
    } else {
        Force::Passing
    };
    Some(Statement { cue, content, force })
}

/// The sentence after a cue, or the JSON value there.
fn following(plain: &Plain, range: Range<usize>) -> Range<usize> {
    let rest = plain.text(range.clone()).trim_start_matches([' ', '\n', ':', '#']);
    // A quotation mark, but not the sign in "Answer: >5".
    let rest = rest
        .strip_prefix("> ")
        .filter(|_| sentence::opens_line(plain, range.end - rest.len()))
        .unwrap_or(rest);
    let rest = rest.strip_prefix("...").unwrap_or(rest).trim_start();
    let start = range.end - rest.len();
    let is_json = plain.text(0..range.start).trim_end_matches([':', ' ']).ends_with(['"', '\'']);
    let json_length = || match rest.chars().next()? {
        quote @ ('"' | '\'') => rest.get(1..)?.find(quote).map(|length| length + 2),
        '[' => rest.find(']').map(|length| length + 1),
        _ => rest.find([',', '}', '\n']),
    };
    let end = is_json
        .then(json_length)
        .flatten()
        .map_or_else(|| sentence::end(plain, start), |length| start + length);
    plain.trim(start..end.min(range.end))
}
