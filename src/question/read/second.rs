//! Holds a file's second answer column against its first.

use std::collections::BTreeMap;

use super::columns::Columns;
use super::draft::Draft;
use super::notes::Notes;
use super::table::Place;
use crate::question::number::{Mark, Number};
use crate::question::quote::quote;
use crate::question::{AnswerStyle, Format, Gold, Layout};

/// For each such column, how it fares in each of [`AnswerStyle::ALL`].
#[derive(Default)]
pub struct SecondAnswers(BTreeMap<usize, [Tally; 4]>);

#[derive(Default)]
struct Tally {
    agreeing: usize,
    differing: usize,
    first: Option<Difference>,
}

struct Difference {
    place: Place,
    used: Gold,
    other: Gold,
}

impl SecondAnswers {
    pub fn compare(&mut self, draft: &Draft, gold: &Gold, mark: Option<Mark>) {
        for (column, answer) in &draft.second_answers {
            for (style, tally) in AnswerStyle::ALL.into_iter().zip(self.0.entry(*column).or_default()) {
                let other = match gold {
                    Gold::Number(_) => Number::parse(answer)
                        .and_then(|number| Some(Gold::Number(number.resolve(mark).ok()?.into()))),
                    // The file gives these options no order.
                    _ if draft.layout == Layout::GoldApart && style != AnswerStyle::Text => None,
                    _ => draft.choices.named(std::slice::from_ref(answer), style).map(Gold::Options),
                };
                match other {
                    Some(other) if is_same(&other, gold) => tally.agreeing += 1,
                    Some(other) => {
                        tally.differing += 1;
                        tally.first.get_or_insert(Difference {
                            place: draft.place,
                            used: gold.clone(),
                            other,
                        });
                    }
                    None => {}
                }
            }
        }
    }

    /// A column is taken in the style in which it agrees most.
    pub fn warn(self, columns: &Columns, notes: &mut Notes) {
        let is_possible = |style| style != AnswerStyle::From1 || columns.format() != Format::MmluPro;
        for (column, tallies) in self.0 {
            let styles = AnswerStyle::ALL.into_iter().zip(tallies).filter(|(style, _)| is_possible(*style));
            let best = styles.map(|(_, tally)| tally).max_by_key(|tally| (tally.agreeing, tally.differing));
            let Some(Tally { differing, first: Some(Difference { place, used, other }), .. }) = best else {
                continue;
            };
            let header = quote(columns.header(column));
            let count = if differing > 1 { format!(" ({differing} rows differ)") } else { String::new() };
            notes.warn_at(
                place,
                format!(
                    "the answer is {used} but {header} says {other}{count}; {used} is used unless you pass \
                     --column answer={header}"
                ),
            );
        }
    }
}

fn is_same(a: &Gold, b: &Gold) -> bool {
    match (a, b) {
        (Gold::Number(a), Gold::Number(b)) => a.parse::<f64>() == b.parse(),
        _ => a == b,
    }
}
