//! The shorthand of `\ce`: counts, charges and arrows.

use super::atom::{Atom, Class};
use super::parser::{Dialect, LatexParser, attach};

const ARROWS: [(&str, &str); 6] =
    [("<=>>", "⇌"), ("<<=>", "⇌"), ("<=>", "⇌"), ("<->", "↔"), ("->", "→"), ("<-", "←")];

impl LatexParser<'_> {
    /// Reads what is special in a chemical equation, or returns false.
    pub(super) fn chemistry(&mut self, atoms: &mut Vec<Atom>) -> bool {
        let start = self.at;
        let follows = |wanted: fn(char) -> bool| self.source[..start].ends_with(wanted) && !atoms.is_empty();
        let after_element = follows(|c| c.is_ascii_alphabetic() || c == ')' || c == ']');
        let after_formula = after_element || follows(|c| c.is_ascii_digit() || c == '}');
        if let Some((_, arrow)) = ARROWS.iter().find(|(written, _)| self.eat(written)) {
            let arrow = self.atom(arrow, Class::Relation, start);
            let labels = [self.optional_argument(), self.optional_argument()];
            atoms.push(self.labelled_arrow(arrow, labels));
        } else if after_element && !self.take_while(|c| c.is_ascii_digit()).is_empty() {
            attach(atoms, Some(&[self.as_written(start..self.at)]), None);
        } else if self.rest().starts_with('^') && self.rest()[1..].starts_with(is_charge) {
            self.at += 1;
            self.take_while(|c| c.is_ascii_digit());
            self.take_while(|c| c == '+' || c == '-');
            attach(atoms, None, Some(&[self.as_written(start + 1..self.at)]));
        } else if after_formula && self.rest().strip_prefix(['+', '-']).is_some_and(ends_species) {
            self.at += 1;
            attach(atoms, None, Some(&[self.as_written(start..self.at)]));
        } else if self.rest().starts_with(['^', '_']) {
            // A script holds no formula: the 2 of `^{2+}` is not a count.
            let mut inner = Self { dialect: Dialect::Maths, ..*self };
            inner.scripts(atoms);
            self.at = inner.at;
        } else if after_formula && self.eat("*") {
            atoms.push(self.atom("·", Class::Stop, start));
        } else {
            return false;
        }
        true
    }
}

fn is_charge(c: char) -> bool {
    c.is_ascii_digit() || c == '+' || c == '-'
}

/// Whether a species ends before `rest`. After a charge comes no further element; after a bond or a plus, one does.
fn ends_species(rest: &str) -> bool {
    rest.is_empty()
        || rest.starts_with([' ', ')', ']', ','])
        || ["(aq", "(g)", "(s)", "(l)"].iter().any(|state| rest.starts_with(state))
}
