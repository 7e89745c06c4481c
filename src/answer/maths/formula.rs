//! A formula as a tree, and its value.

use std::collections::{BTreeMap, BTreeSet};

use num_complex::Complex64;

use super::Scalar;

#[derive(Clone, Debug)]
pub enum Formula {
    Constant(Scalar),
    /// A variable, with any subscript: `v_0`.
    Symbol(String),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<Formula>, Box<Formula>),
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Minus,
    Absolute,
    Floor,
    Factorial,
    Function(fn(Complex64) -> Complex64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Plus,
    Times,
    Over,
    Power,
}

/// A value for each symbol.
pub type Point<'a> = BTreeMap<&'a str, f64>;

impl Formula {
    pub fn integer(number: i32) -> Self {
        Self::Constant(Scalar::integer(number))
    }

    pub fn apply(self, operation: Unary) -> Self {
        Self::Unary(operation, Box::new(self))
    }

    pub fn join(self, operation: Binary, right: Self) -> Self {
        Self::Binary(operation, Box::new(self), Box::new(right))
    }

    pub fn minus(self, right: Self) -> Self {
        self.join(Binary::Plus, right.apply(Unary::Minus))
    }

    /// The value at `point`. `None` where there is none, or it is too large to work out.
    pub fn value_at(&self, point: &Point<'_>) -> Option<Scalar> {
        match self {
            Self::Constant(value) => Some(value.clone()),
            Self::Symbol(name) => Scalar::float(*point.get(name.as_str())?),
            Self::Unary(operation, argument) => {
                let value = argument.value_at(point)?;
                match operation {
                    Unary::Minus => Some(value.negated()),
                    Unary::Absolute => Some(value.absolute()),
                    Unary::Floor => value.floor(),
                    Unary::Factorial => value.factorial(),
                    Unary::Function(function) => value.map(*function),
                }
            }
            Self::Binary(operation, left, right) => {
                let (left, right) = (left.value_at(point)?, right.value_at(point)?);
                match operation {
                    Binary::Plus => left.plus(&right),
                    Binary::Times => left.times(&right),
                    Binary::Over => left.over(&right),
                    Binary::Power => left.to_the(&right),
                }
            }
        }
    }

    /// The value of a formula without symbols.
    pub fn value(&self) -> Option<Scalar> {
        self.value_at(&Point::new())
    }

    /// The formula with each part that has no symbols replaced by its value, so that this is worked out only once.
    pub fn with_constants_worked_out(&self) -> Option<Self> {
        let formula = match self {
            Self::Constant(_) | Self::Symbol(_) => return Some(self.clone()),
            Self::Unary(operation, argument) => argument.with_constants_worked_out()?.apply(*operation),
            Self::Binary(operation, left, right) => {
                left.with_constants_worked_out()?.join(*operation, right.with_constants_worked_out()?)
            }
        };
        if formula.symbols().is_empty() { formula.value().map(Self::Constant) } else { Some(formula) }
    }

    /// The formula with i as a variable, such as a current, and not as the imaginary unit.
    pub fn with_i_as_symbol(&self) -> Self {
        match self {
            Self::Constant(_) if self.has_imaginary_unit() => Self::Symbol("i".into()),
            Self::Constant(_) | Self::Symbol(_) => self.clone(),
            Self::Unary(operation, argument) => argument.with_i_as_symbol().apply(*operation),
            Self::Binary(operation, left, right) => {
                left.with_i_as_symbol().join(*operation, right.with_i_as_symbol())
            }
        }
    }

    /// The formula and every formula inside it.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            match part {
                Self::Constant(_) | Self::Symbol(_) => {}
                Self::Unary(_, argument) => parts.push(argument),
                Self::Binary(_, left, right) => parts.extend([&**left, &**right]),
            }
            next += 1;
        }
        parts
    }

    pub fn symbols(&self) -> BTreeSet<&str> {
        let mut symbols = BTreeSet::new();
        for part in self.parts() {
            if let Self::Symbol(name) = part {
                symbols.insert(name.as_str());
            }
        }
        symbols
    }

    pub fn is_sum(&self) -> bool {
        matches!(self, Self::Binary(Binary::Plus, ..))
    }

    /// Whether symbols are only added, multiplied and raised to whole powers.
    pub fn is_polynomial(&self) -> bool {
        self.parts().into_iter().all(|part| match part {
            Self::Constant(_) | Self::Symbol(_) | Self::Unary(Unary::Minus, _) => true,
            Self::Binary(Binary::Plus | Binary::Times, ..) => true,
            Self::Binary(Binary::Over, _, divisor) => divisor.symbols().is_empty(),
            Self::Binary(Binary::Power, _, exponent) if exponent.is_count() => true,
            _ => part.symbols().is_empty(),
        })
    }

    fn is_count(&self) -> bool {
        matches!(self, Self::Constant(value) if value.as_integer().is_some())
    }

    pub fn has_absolute_value(&self) -> bool {
        self.parts().iter().any(|part| matches!(part, Self::Unary(Unary::Absolute, _)))
    }

    pub fn has_imaginary_unit(&self) -> bool {
        self.parts()
            .iter()
            .any(|part| matches!(part, Self::Constant(Scalar::Float(value)) if value.im != 0.0))
    }
}
