//! The value of a written number: decimals, fractions, roots, π, powers and logarithms.

use std::f64::consts::{E, PI};

/// Deeper brackets than this are no answer, and would only use up the stack.
const DEEPEST: usize = 24;
const WORDS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const SCALES: [(&str, f64); 4] = [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];

/// The value and length of the longest expression at the start of plain `text`.
pub fn evaluate(text: &str) -> Option<(f64, usize)> {
    let mut parser = Parser { rest: text, depth: 0 };
    let mut value = parser.attempt(Parser::sum).or_else(|| parser.word())?;
    if let Some((_, scale)) = SCALES.iter().find(|(name, _)| parser.eat_word(name)) {
        value *= scale;
    }
    // Rounding to 15 digits makes 7.2 × 10^-4 print as it was written. Adding zero turns -0 into 0.
    let value: f64 = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().ok()? };
    value.is_finite().then_some((value + 0.0, text.len() - parser.rest.len()))
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Runs `rule`, and consumes nothing if it fails.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = Self { depth: self.depth + 1, ..*self };
        let value = if copy.depth > DEEPEST { None } else { rule(&mut copy) }?;
        self.rest = copy.rest;
        Some(value)
    }

    fn ahead(&self) -> &'a str {
        self.rest.trim_start_matches(' ')
    }

    fn eat(&mut self, token: &str) -> bool {
        self.ahead().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.ahead().split_at_checked(word.len()).filter(|(head, rest)| {
            head.eq_ignore_ascii_case(word) && !rest.starts_with(|c: char| c.is_ascii_alphabetic())
        });
        found.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    fn digits(&mut self) -> &'a str {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let (digits, _) = self.rest.split_at(self.rest.len() - rest.len());
        self.rest = rest;
        digits
    }

    /// The digits that follow one of `marks` at once.
    fn digits_after(&mut self, marks: &[char]) -> Option<&'a str> {
        self.rest = self.rest.strip_prefix(marks)?;
        Some(self.digits()).filter(|digits| !digits.is_empty())
    }

    fn word(&mut self) -> Option<f64> {
        let value = WORDS.iter().position(|word| self.eat_word(word))?;
        // "One of them", "two thirds" and "twenty one" are not 1, 2 and 20.
        let goes_on = ["of", "half", "third", "thirds", "quarter", "quarters", "point", "that", "which"];
        (!goes_on.iter().chain(&WORDS).any(|word| self.eat_word(word))).then_some(value as f64)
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
        while let Some(term) = self.attempt(|parser| Some(parser.sign()? * parser.product()?)) {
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
        self.attempt(|parser| {
            let operator = operators.iter().find(|operator| parser.eat(operator))?;
            // In 2x + 1, x is no sign of multiplication.
            let sign = if operator.is_ascii() && *operator != "/" { None } else { parser.sign() };
            if parser.ahead().starts_with(['+', '-']) {
                None
            } else {
                Some(sign.unwrap_or(1.0) * parser.power()?)
            }
        })
    }

    /// A factor without a sign of multiplication. A bracket after a space is a remark instead.
    fn juxtaposed(&mut self) -> Option<f64> {
        let starts = ["π", "pi", "√", "sqrt", "\\frac", "e^", "ln", "log", "exp"];
        let follows =
            self.rest.starts_with('(') || starts.iter().any(|start| self.ahead().starts_with(start));
        if follows { self.attempt(Self::power) } else { None }
    }

    fn power(&mut self) -> Option<f64> {
        let mut base = self.atom()?;
        // A last "!" may be mere joy.
        if let Some(rest) = self.rest.strip_prefix('!')
            && rest.trim_start().starts_with(|c: char| "=×/})".contains(c) || c.is_ascii_digit())
        {
            self.rest = rest;
            base = (base.fract() == 0.0 && (0.0..=170.0).contains(&base))
                .then(|| (1..=base as u32).map(f64::from).product())?;
        }
        if !self.eat("^") {
            return Some(base);
        }
        Some(base.powf(self.sign().unwrap_or(1.0) * self.attempt(Self::power)?))
    }

    fn atom(&mut self) -> Option<f64> {
        self.rest = self.ahead();
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let whole = self.decimal()?;
            let part = self.attempt(Self::proper_fraction).filter(|_| whole.fract() == 0.0);
            return Some(whole + part.unwrap_or(0.0));
        }
        if let Some((_, close)) = [("(", ")"), ("{", "}"), ("[", "]")].iter().find(|(open, _)| self.eat(open))
        {
            return self.attempt(Self::sum).filter(|_| self.eat(close));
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
        match self.ahead().split_at_checked(1).and_then(|(digit, rest)| Some((digit.parse().ok()?, rest))) {
            Some((digit, rest)) => {
                self.rest = rest;
                Some(digit)
            }
            None => self.attempt(Self::atom),
        }
    }

    /// The second half of a mixed number: `2 1/2` or `2\frac{1}{2}`.
    fn proper_fraction(&mut self) -> Option<f64> {
        let (between, close) = if self.eat("\\frac{") { ("}{", "}") } else { ("/", "") };
        self.rest = self.ahead();
        let over: f64 = self.digits().parse().ok()?;
        let under: f64 = self.eat(between).then(|| self.digits())?.parse().ok()?;
        self.rest = self.rest.strip_prefix(close)?;
        (over < under).then_some(over / under)
    }

    fn decimal(&mut self) -> Option<f64> {
        let mut number = self.digits().to_owned();
        if (1..=3).contains(&number.len()) && !number.starts_with('0') {
            let group = |parser: &mut Self| parser.digits_after(&[',', ' ']).filter(|group| group.len() == 3);
            while let Some(group) = self.attempt(group) {
                number.push_str(group);
            }
        }
        if let Some(fraction) = self.attempt(|parser| parser.digits_after(&['.', ','])) {
            number = format!("{number}.{fraction}");
        }
        // A list such as 1,2,3, a date or a section number.
        if self.attempt(|parser| parser.digits_after(&['.', ','])).is_some() {
            return None;
        }
        let exponent = self.attempt(|parser| {
            parser.rest = parser.rest.strip_prefix(['e', 'E'])?;
            let sign = if parser.rest.starts_with('-') { "-" } else { "" };
            parser.rest = parser.rest.strip_prefix(['-', '+']).unwrap_or(parser.rest);
            Some(parser.digits()).filter(|digits| !digits.is_empty()).map(|digits| format!("e{sign}{digits}"))
        });
        (number + &exponent.unwrap_or_default()).parse().ok()
    }
}
