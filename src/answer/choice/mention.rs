//! Tells an option's letter from an article, a variable or the start of a word.

use std::ops::Range;

use super::{Choices, is_unspaced, is_word};
use crate::answer::pattern::pattern;
use crate::answer::sentence;

/// Letters named together, as in "(A), (B) and (D)".
#[derive(Clone, Debug)]
pub struct Mention {
    pub indices: Vec<usize>,
    pub range: Range<usize>,
    /// The end of the last option's text, where that follows its letter; else the end of the letter.
    pub end: usize,
    /// In brackets, heading a line or after a word such as "option", so surely no variable or article.
    pub is_marked: bool,
    /// Joined by "or" or "maybe", or with a letter that is no option's.
    pub is_hedge: bool,
}

impl Mention {
    pub fn certain(indices: Vec<usize>, range: Range<usize>) -> Self {
        Self { indices, end: range.end, range, is_marked: true, is_hedge: false }
    }

    /// Whether the option's own text follows, rather than at most a closing bracket.
    pub fn has_text(&self) -> bool {
        self.end > self.range.end + 1
    }
}

struct Label {
    index: usize,
    range: Range<usize>,
    is_upper: bool,
    is_bracketed: bool,
}

pub const NOUN: &str =
    r"(?:options?|choices?|statements?|letters?|answers?|alternativ[ae]s?|opción|opção|вариант|选项)";

pattern!(NOUN_BEFORE = r"(?:^|[^a-z])", NOUN, r" ?$");
pattern!(
    LINK = r#"^[ ,;&/"']*(?:\(?(?:and/or|and|or|as well as|und|oder|et|ou|y|o)\b|и |или |[和与及或と])?"#,
    r#"[ "']*(?:\(?(?:also|maybe|possibly|perhaps|probably) )?(?:"#,
    NOUN,
    r" ?)?",
);
pattern!(HEDGE = r"\b(?:or|oder|ou|o|maybe|possibly|perhaps)\b|/|или|或");
pattern!(SINGULAR_VERB = r"^ (?:is|isn't|fails|does|doesn't|has|would)\b");
pattern!(LONE_LETTER = r"^[(\[]?[a-z](?:[)\],\n]|\.?$|\.\s)");
pattern!(
    /// Words that can follow a letter, but hardly the article "a", the pronoun "I" or the B of "B cells".
    AFTER_LETTER = r"^ (?:and|or|is|are|because|since|as|only|seems?|appears?|which|but|with|for|given|based",
    r"|due|here|in|at|by|if|when|though|although|not|rather|from|after|according|being|too|then|so|correct",
    r"|the|this|it|otherwise|explanation|true|false|incorrect|matches|fits|fails|does",
    r"|und|oder|ist|weil|et|ou|est|car|y|e|o|es|porque)\b|^ (?:и|или) ",
);
pattern!(
    /// As in C_2, D-glucose, e.g., A + B and C = 3.
    IN_FORMULA = r"^(?:[_^°+]|\([^A-Z]|[-.'][A-Za-z0-9]| ?[=≈×]| ?[<>] ?[A-Za-z0-9]| \+ |/[a-z0-9])",
);
pattern!(
    LINE_LEAD = r"^(?:[^a-z0-9(\[\x{c0}-\x{1fff}\x{3000}-\x{d7ff}]|\d\. )*",
    r"(?:(?:options?|statement|choice|letter):? |(?:final|solution|conclusion|result|correct): )?",
);
pattern!(ROMAN_LIST = r"^\)?(?:,| and|, and| &) \(?(?:II|IV)");

impl Choices<'_> {
    /// The mentions in `range`. Lower-case letters count only after a word such as "option".
    pub(super) fn mentions(&self, range: Range<usize>) -> Vec<Mention> {
        let mut found = Vec::new();
        let (mut previous, mut free) = (' ', range.start);
        for (offset, c) in self.plain.text(range.clone()).char_indices() {
            let at = range.start + offset;
            let starts_word = " \n,;:\"(".contains(previous) || is_unspaced(previous);
            previous = c;
            if starts_word
                && at >= free
                && let Some(first) = self.label(at..range.end, false)
                && (first.is_upper || self.follows_noun(at))
                && !self.ends_an_option(&first, range.end)
            {
                let mention = self.extend(first, range.end);
                free = mention.end;
                found.push(mention);
            }
        }
        found
    }

    /// The mention that `range` starts with, in either case.
    pub(super) fn mention_at(&self, range: Range<usize>) -> Option<Mention> {
        Some(self.extend(self.label(range.clone(), false)?, range.end))
    }

    /// The mention that opens `line`, after any bullet.
    pub(super) fn heading(&self, line: Range<usize>) -> Option<Mention> {
        let lead = LINE_LEAD.find(self.plain.lower(line.clone()))?;
        self.mention_at(line.start + lead.end()..line.end)
    }

    /// Whether no word follows `mention` and its option's text before `end`.
    pub(super) fn is_bare(&self, mention: &Mention, end: usize) -> bool {
        !self.plain.text(mention.end..end).contains(char::is_alphanumeric)
    }

    pub(super) fn line_end(&self, mention: &Mention, limit: usize) -> usize {
        self.plain.text(mention.end..limit).find('\n').map_or(limit, |length| mention.end + length)
    }

    pub(super) fn follows_noun(&self, at: usize) -> bool {
        NOUN_BEFORE.is_match(self.plain.just_before(at))
    }

    /// The letter that `range` starts with. One that `is_expected`, as in a list, may precede any word.
    fn label(&self, range: Range<usize>, is_expected: bool) -> Option<Label> {
        let text = self.plain.text(range.clone());
        let inner = text.strip_prefix(['(', '[']).map(|inner| inner.trim_start_matches(' '));
        let mut chars = inner.unwrap_or(text).chars();
        let letter = chars.next()?;
        let (index, rest) = (self.options.index_of(letter)?, chars.as_str());
        if rest.starts_with(is_word) || (letter == 'I' && ROMAN_LIST.is_match(rest)) {
            return None;
        }
        let is_bracketed = inner.is_some();
        let rest = if is_bracketed { rest.trim_start_matches(' ').strip_prefix([')', ']'])? } else { rest };
        let is_upper = letter.is_ascii_uppercase();
        let label = Label { index, range: range.start..range.end - rest.len(), is_upper, is_bracketed };
        let is_label = if is_bracketed {
            // [A]^2 is a concentration.
            !rest.starts_with(['^', '_'])
        } else {
            !IN_FORMULA.is_match(rest) && self.is_no_part_of_phrase(&label, range.end, is_expected)
        };
        is_label.then_some(label)
    }

    /// The C of "vitamin C", where that is an option's text.
    fn ends_an_option(&self, label: &Label, limit: usize) -> bool {
        let at = label.range.start;
        let Some(before) = self.plain.text(0..at).strip_suffix(' ') else { return false };
        let word = before.trim_end_matches(char::is_alphabetic).len();
        word < before.len()
            && !label.is_bracketed
            && !self.follows_noun(at)
            && self.options.starting(self.plain, word..limit).is_some_and(|(_, end)| end > at)
    }

    fn is_no_part_of_phrase(&self, label: &Label, limit: usize, is_expected: bool) -> bool {
        let rest = label.range.end..limit;
        let Some(word) = self.plain.text(rest.clone()).strip_prefix(' ').filter(|it| it.starts_with(is_word))
        else {
            return true;
        };
        let is_english_word = ["A", "I"].contains(&self.plain.text(label.range.clone()));
        let is_next_a_letter =
            word.starts_with(char::is_uppercase) && !word.chars().nth(1).is_some_and(is_word);
        let is_set_off = is_next_a_letter
            || self.follows_noun(label.range.start)
            || (!is_english_word && (is_expected || !word.starts_with(char::is_lowercase)));
        (label.is_upper && is_set_off)
            || AFTER_LETTER.is_match(self.plain.lower(rest))
            || self.options.end_of(label.index, self.plain, limit - word.len()..limit).is_some()
    }

    /// Adds the letters that are linked to `first`.
    fn extend(&self, first: Label, limit: usize) -> Mention {
        let next = self.plain.text(first.range.end..limit).chars().next();
        let heads_line =
            next.is_none_or(|c| ").:\n".contains(c)) && sentence::opens_line(self.plain, first.range.start);
        let mut mention = Mention {
            indices: vec![first.index],
            end: self.after_text(&first, limit),
            is_marked: first.is_bracketed || heads_line || self.follows_noun(first.range.start),
            is_hedge: false,
            range: first.range,
        };
        let mut is_closed = false;
        while mention.indices.len() <= self.options.count() {
            let link = LINK.find(self.plain.lower(mention.end..limit)).map_or("", |link| link.as_str());
            let rest = mention.end + link.len()..limit;
            let is_lone = LONE_LETTER.is_match(self.plain.lower(rest.clone()));
            let Some(next) = self.label(rest, true).filter(|next| is_lone || next.is_upper == first.is_upper)
            else {
                mention.is_hedge |= is_lone && !link.trim().is_empty();
                break;
            };
            let end = self.after_text(&next, limit);
            // "A, C, and B is wrong" and "A and C, B and D are wrong" each hold two clauses.
            let has_own_verb =
                link.contains([',', ';']) && SINGULAR_VERB.is_match(self.plain.lower(end..limit));
            if has_own_verb || (is_closed && !link.contains(char::is_alphabetic)) {
                break;
            }
            is_closed = link.contains("and");
            mention.is_hedge |= HEDGE.is_match(link);
            mention.indices.push(next.index);
            (mention.range.end, mention.end) = (next.range.end, end);
        }
        mention
    }

    /// Skips the option's own text, whose letters and verdicts are not the reply's.
    fn after_text(&self, label: &Label, limit: usize) -> usize {
        let rest = self.plain.text(label.range.end..limit);
        let text = rest.trim_start_matches([')', '.', ':', ' ', '—']);
        let text = text.strip_prefix("- ").unwrap_or(text);
        let end_of = |text: &str| self.options.end_of(label.index, self.plain, limit - text.len()..limit);
        let in_brackets = || {
            let end = end_of(text.strip_prefix('(')?)?;
            self.plain.text(end..limit).starts_with(')').then_some(end + 1)
        };
        let end = if text.starts_with('\n') { None } else { end_of(text).or_else(in_brackets) };
        end.unwrap_or(label.range.end + usize::from(!label.is_bracketed && rest.starts_with(')')))
    }
}
