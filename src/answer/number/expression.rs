//! The value of a written number: decimals, fractions, roots, π, powers and logarithms.

use std::f64::consts::{E, PI};
use std::ops::Range;

/// The deepest nesting that is read. Deeper brackets are no answer, and would only use up the stack.
const DEEPEST: usize = 24;
#[rustfmt::skip]
const WORDS: [&str; 21] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
];
const SCALES: [(&str, f64); 4] = [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];

/// A number's value and its place in a text.
pub struct NumberAt {
    pub value: f64,
    pub range: Range<usize>,
}

/// Evaluates the longest expression at the start of plain `text`, whose own place is `start`.
pub fn evaluate(text: &str, start: usize) -> Option<NumberAt> {
    let mut evaluator = Evaluator { rest: text, depth: 0 };
    let mut value = evaluator.attempt(Evaluator::sum).or_else(|| evaluator.word())?;
    if let Some((_, scale)) = SCALES.iter().find(|(name, _)| evaluator.eat_word(name)) {
        value *= scale;
    }
    // Rounding to 15 digits makes 7.2 × 10^-4 print as it was written. Adding zero turns -0 into 0.
    let value: f64 = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().ok()? };
    let range = start..start + text.len() - evaluator.rest.len();
    value.is_finite().then_some(NumberAt { value: value + 0.0, range })
}

/// A recursive-descent parser. Each rule consumes the start of `rest`, and gives its value.
#[derive(Clone, Copy)]
struct Evaluator<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    /// Runs `rule`, and consumes nothing if it fails.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= DEEPEST {
            return None;
        }
        let mut copy = Self { depth: self.depth + 1, ..*self };
        let value = rule(&mut copy)?;
        self.rest = copy.rest;
        Some(value)
    }

    fn after_spaces(&self) -> &'a str {
        self.rest.trim_start_matches(' ')
    }

    fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.after_spaces().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let Some((head, rest)) = self.after_spaces().split_at_checked(word.len()) else { return false };
        let found = head.eq_ignore_ascii_case(word) && !rest.starts_with(|c: char| c.is_ascii_alphabetic());
        if found {
            self.rest = rest;
        }
        found
    }

    /// Takes one or more digits.
    fn digits(&mut self) -> Option<&'a str> {
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        if digits.is_empty() { None } else { Some(digits) }
    }

    /// The digits that follow one of `marks` at once.
    fn digits_after(&mut self, marks: &[char]) -> Option<&'a str> {
        self.rest = self.rest.strip_prefix(marks)?;
        self.digits()
    }

    fn word(&mut self) -> Option<f64> {
        let value = WORDS.iter().position(|word| self.eat_word(word))?;
        // "One of them", "two thirds" and "twenty one" are not 1, 2 and 20.
        let goes_on = ["of", "half", "third", "thirds", "quarter", "quarters", "point", "that", "which"];
        if goes_on.iter().chain(&WORDS).any(|word| self.eat_word(word)) { None } else { Some(value as f64) }
    }

    fn sign(&mut self) -> Option<f64> {
        if self.eat("-") || self.eat_word("minus") || self.eat_word("negative") {
            Some(-1.0)
        } else {
            self.eat("+").then_some(1.0)
        }
    }

    fn sum(&mut self) -> Option<f64> {
        let mut total = self.sign().unwrap_or(1.0) * self.product()?;
        while let Some(term) = self.attempt(|ahead| Some(ahead.sign()? * ahead.product()?)) {
            total += term;
        }
        Some(total)
    }

    fn product(&mut self) -> Option<f64> {
        let mut total = self.power()?;
        loop {
            if let Some(factor) = self.operand_after(&["×", "x", "X"]) {
                total *= factor;
            } else if let Some(divisor) = self.operand_after(&["/", "÷"]) {
                // Whether 1/2π has π above or below the line is anyone's guess.
                if self.juxtaposed().is_some() {
                    return None;
                }
                total /= divisor;
            } else if let Some(factor) = self.juxtaposed() {
                total *= factor;
            } else {
                return Some(total);
            }
        }
    }

    fn operand_after(&mut self, operators: &[&str]) -> Option<f64> {
        self.attempt(|ahead| {
            let operator = operators.iter().find(|operator| ahead.eat(operator))?;
            // In 2x + 1, x is no sign of multiplication.
            let sign = if operator.is_ascii() && *operator != "/" { None } else { ahead.sign() };
            if ahead.after_spaces().starts_with(['+', '-']) {
                None
            } else {
                Some(sign.unwrap_or(1.0) * ahead.power()?)
            }
        })
    }

    /// A factor without a sign of multiplication. A bracket after a space is a remark instead.
    fn juxtaposed(&mut self) -> Option<f64> {
        let starts = ["π", "pi", "√", "sqrt", "\\frac", "e^", "ln", "log", "exp"];
        let follows =
            self.rest.starts_with('(') || starts.iter().any(|start| self.after_spaces().starts_with(start));
        if follows { self.attempt(Self::power) } else { None }
    }

    fn power(&mut self) -> Option<f64> {
        let mut base = self.atom()?;
        // A last "!" may be mere joy.
        if let Some(rest) = self.rest.strip_prefix('!')
            && rest.trim_start().starts_with(|c: char| "=×/})".contains(c) || c.is_ascii_digit())
        {
            self.rest = rest;
            if base.fract() != 0.0 || !(0.0..=170.0).contains(&base) {
                return None;
            }
            base = (1..=base as u32).map(f64::from).product();
        }
        if !self.eat("^") {
            return Some(base);
        }
        Some(base.powf(self.sign().unwrap_or(1.0) * self.attempt(Self::power)?))
    }

    fn atom(&mut self) -> Option<f64> {
        self.rest = self.after_spaces();
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let whole = self.decimal()?;
            return match self.attempt(Self::proper_fraction) {
                Some(part) if whole.fract() == 0.0 => Some(whole + part),
                _ => Some(whole),
            };
        }
        if let Some((_, close)) = [("(", ")"), ("{", "}"), ("[", "]")].iter().find(|(open, _)| self.eat(open))
        {
            let inside = self.attempt(Self::sum)?;
            return self.eat(close).then_some(inside);
        }
        if self.eat("\\frac") {
            return Some(self.argument()? / self.argument()?);
        }
        if self.eat("√") || self.eat_word("sqrt") {
            let degree = if self.rest.starts_with('[') { self.attempt(Self::atom)? } else { 2.0 };
            return Some(self.attempt(Self::atom)?.powf(degree.recip()));
        }
        if self.eat("π") || self.eat_word("pi") {
            return Some(PI);
        }
        if self.eat_word("ln") || self.eat("log_e") || self.eat("log_{e}") {
            return Some(self.attempt(Self::atom)?.ln());
        }
        // Without a base, "log" is 10 to a chemist and e to a mathematician.
        if self.eat("log_") {
            let base = self.attempt(Self::atom)?;
            return Some(self.attempt(Self::atom)?.log(base));
        }
        if self.eat_word("exp") {
            return Some(self.attempt(Self::atom)?.exp());
        }
        (self.rest.starts_with('e') && !self.rest.starts_with("e.g") && self.eat_word("e")).then_some(E)
    }

    /// An argument of `\frac`, where `\frac12` is a half.
    fn argument(&mut self) -> Option<f64> {
        if let Some((digit, rest)) = self.after_spaces().split_at_checked(1)
            && let Ok(digit) = digit.parse()
        {
            self.rest = rest;
            return Some(digit);
        }
        self.attempt(Self::atom)
    }

    /// The second half of a mixed number: `2 1/2` or `2\frac{1}{2}`.
    fn proper_fraction(&mut self) -> Option<f64> {
        let (between, close) = if self.eat("\\frac{") { ("}{", "}") } else { ("/", "") };
        self.rest = self.after_spaces();
        let over: f64 = self.digits()?.parse().ok()?;
        self.rest = self.after_spaces().strip_prefix(between)?;
        let under: f64 = self.digits()?.parse().ok()?;
        self.rest = self.rest.strip_prefix(close)?;
        (over < under).then_some(over / under)
    }

    fn decimal(&mut self) -> Option<f64> {
        let mut number = self.digits().unwrap_or_default().to_owned();
        if (1..=3).contains(&number.len()) && !number.starts_with('0') {
            let group = |ahead: &mut Self| ahead.digits_after(&[',', ' ']).filter(|group| group.len() == 3);
            while let Some(group) = self.attempt(group) {
                number.push_str(group);
            }
        }
        if let Some(fraction) = self.attempt(|ahead| ahead.digits_after(&['.', ','])) {
            number = format!("{number}.{fraction}");
        }
        // A list such as 1,2,3, a date or a section number.
        if self.attempt(|ahead| ahead.digits_after(&['.', ','])).is_some() {
            return None;
        }
        let exponent = self.attempt(|ahead| {
            ahead.rest = ahead.rest.strip_prefix(['e', 'E'])?;
            let sign = if ahead.rest.starts_with('-') { "-" } else { "" };
            ahead.rest = ahead.rest.strip_prefix(['-', '+']).unwrap_or(ahead.rest);
            Some(format!("e{sign}{}", ahead.digits()?))
        });
        (number + &exponent.unwrap_or_default()).parse().ok()
    }
}
