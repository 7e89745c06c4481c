//! Options that would mean something else in another order.

use super::inline::{label_at, letter_index};

/// Words that may stand between the letters of an option such as "Both A and C are true".
#[rustfmt::skip]
const JOINERS: &[&str] = &[
    "all", "also", "and", "answer", "answers", "are", "as", "both", "but", "choice", "choices", "correct",
    "either", "except", "false", "incorrect", "is", "neither", "none", "nor", "not", "of", "only", "option",
    "options", "or", "right", "same", "the", "through", "to", "true", "well", "wrong",
];
const QUANTIFIERS: &[&str] =
    &["all", "any", "both", "each", "either", "neither", "no", "none", "one", "some", "three", "two"];
const DIRECTIONS: &[&str] = &["above", "aforementioned", "below", "foregoing", "preceding", "previous"];
const OPTION_NOUNS: &[&str] = &["answer", "answers", "choice", "choices", "option", "options"];
const ORDINALS: &[&str] = &["first", "second", "third", "fourth", "last", "next", "preceding", "previous"];

/// Whether the order of `options` matters. In doubt it does, since an option left in place is never made wrong.
pub fn matters(text: &str, options: &[String]) -> bool {
    let count = options.len();
    let has_own_label = |(index, option): (usize, &String)| {
        letter_index(option) == Some(index) || label_at(option).is_some_and(|label| label.index == index)
    };
    count >= 2
        && (names_an_option(&words(text), count)
            || options.iter().enumerate().all(has_own_label)
            || options.iter().any(|option| {
                let words = words(option);
                refers_to_all(option) || lists_letters(&words, count) || names_an_option(&words, count)
            }))
}

/// Whether an option speaks of the others as a group, as "All of the above" and "None of these" do.
pub fn refers_to_all(option: &str) -> bool {
    let words = words(option);
    (0..words.len()).any(|at| is_in(words[at], QUANTIFIERS) && points_at_options(&words[at + 1..]))
}

/// Whether the words after "all" or "none" mean the other options.
fn points_at_options(words: &[&str]) -> bool {
    let count =
        words.iter().take_while(|word| is_in(word, &["of", "the"]) || is_in(word, OPTION_NOUNS)).count();
    let (filler, [pointer, after @ ..]) = words.split_at(count) else { return false };
    let ends_phrase = after
        .first()
        .is_none_or(|word| is_in(word, JOINERS) || is_in(word, &["statements", "mentioned", "listed"]));
    // "None of the above cells" points at options; "all above 5 K" does not.
    let follows_article = filler.last().is_some_and(|word| is_in(word, &["the"]));
    (is_in(pointer, DIRECTIONS) && (follows_article || ends_phrase))
        || (is_in(pointer, &["these", "them", "those"]) && ends_phrase)
}

/// Whether an option lists other options by letter: "A and C", "Neither (a) nor (b)", "B only".
fn lists_letters(words: &[&str], count: usize) -> bool {
    let is_label = |word: &&str| letter_index(word).is_some_and(|index| index < count);
    // In "I only", I is the number of a statement.
    let labels = words.iter().filter(|word| is_label(word) && **word != "I").count();
    let opens_with_two = matches!(words, [both, a, and, b, ..]
        if is_in(both, &["both", "neither", "either"]) && is_label(a) && is_in(and, JOINERS) && is_label(b));
    opens_with_two
        || (labels > 0 && words.len() > 1 && words.iter().all(|w| is_label(w) || is_in(w, JOINERS)))
}

/// Whether the words point at one of the `count` options: "option B", "the first choice".
fn names_an_option(words: &[&str], count: usize) -> bool {
    words.array_windows().any(|[first, second]| {
        // A small "a" is the article.
        let is_label = *second != "a" && *second != "I" && letter_index(second).is_some_and(|at| at < count);
        let is_number = second.parse().is_ok_and(|number: usize| number <= count);
        (is_in(first, OPTION_NOUNS) && (is_label || (is_number && !is_in(first, &["answer", "answers"]))))
            || (is_in(first, ORDINALS) && is_in(second, &["option", "options", "answer", "answers"]))
    })
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || ",;&()[].:?*\"".contains(c)).filter(|w| !w.is_empty()).collect()
}

fn is_in(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(option: &str) -> bool {
        matters("Which?", &["iron", "tin", "lead", option].map(String::from))
    }

    #[test]
    fn options_that_point_at_others_are_found() {
        for option in [
            "All of the above",
            "none of the above.",
            "All the above are true",
            "None of the above cells divide",
            "All of the options above",
            "More than one of the above",
            "None of these",
            "A and C",
            "A, B",
            "A & B only",
            "(A), (B), and (C)",
            "Neither (a) nor (b)",
            "Both A and B increase the rate",
            "B only",
            "Same as option B, but slower",
            "Options 1 and 2",
            "The first option, reversed",
        ] {
            assert!(with(option), "{option}");
        }
    }

    #[test]
    fn ordinary_options_are_free_to_move() {
        for option in [
            "None",
            "Above the boiling point",
            "They are all above 5 K",
            "Vitamins A and C",
            "A = ethene, B = ethanol",
            "I and II",
            "a + b",
            "C",
            "Both statements are true",
            "All of these cells divide",
            "A gene and a promoter",
        ] {
            assert!(!with(option), "{option}");
        }
    }

    #[test]
    fn the_question_or_the_options_own_labels_can_fix_the_order() {
        let metals = ["iron", "tin"].map(String::from);
        assert!(matters("Why is option B tempting?", &metals));
        assert!(!matters("Answer a simple question about point B.", &metals));
        assert!(matters("Which curve?", &["A", "B", "C"].map(String::from)));
        assert!(matters("Which number?", &["A)59", "B)69"].map(String::from)));
    }
}
