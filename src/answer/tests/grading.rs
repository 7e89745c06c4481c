//! Grading by the rules, kind by kind. The questions and answers are model-written.

use super::free_form;
use crate::answer::{Answer, Grade, Kind, format_line, grade, read};
use crate::question::Question;

fn graded(question: &Question, answer: &str) -> Option<Grade> {
    grade(&read(&format!("Some working.\nAnswer: {answer}"), question)?.answer, question)
}

/// Each row is a gold, then answers, with " ¦ " between. An answer starts with ✓ if it is right, ✗ if it is wrong,
/// and ? if the rules leave it open.
#[track_caller]
fn check_within(tolerance: Option<&str>, text: &str, rows: &[&str]) {
    let mut differing = String::new();
    for row in rows {
        let mut cells = row.split(" ¦ ");
        let gold = cells.next().unwrap();
        let question = free_form(text, gold).with_tolerance(tolerance.map(|amount| amount.parse().unwrap()));
        for cell in cells {
            let (expected, answer) = cell.split_once(' ').unwrap();
            let grade = graded(&question, answer);
            let got = match &grade {
                Some(grade) if grade.is_right() => "✓",
                Some(grade) if grade.is_wrong() => "✗",
                Some(_) => "?",
                None => "no answer",
            };
            if got != expected {
                differing +=
                    &format!("{answer} for {gold} ({:?}): {got}, not {expected}; {grade:?}\n", question.kind);
            }
        }
    }
    assert!(differing.is_empty(), "\n{differing}");
}

#[track_caller]
fn check(text: &str, rows: &[&str]) {
    check_within(None, text, rows);
}

#[test]
fn a_gold_says_what_kind_it_is() {
    let question = "A block of mass $m$ falls in gravity $g$. What is it?";
    for (kind, golds) in [
        (Kind::Integer, r"12 ¦ -7 ¦ $2^{10}$ ¦ n = 40 ¦ \$32,\!348 ¦ 8 (toy cars) ¦ seven"),
        (
            Kind::Numeric,
            r"2.0 ¦ 3e8 ¦ 54 J ¦ 25% ¦ \frac{3}{8} ¦ 2\frac58 ¦ 9.8 \text{ m} ¦ 0.4 to 0.6 ¦ `\(6.4\)`",
        ),
        (
            Kind::Expression,
            r"2mg ¦ \frac{1}{2} m g ¦ n ¦ {-9,4} ¦ 2x+5y+1=0 ¦ 7\times9 ¦ (0, 1] ¦ 3+4i ¦ 1:2:1",
        ),
        (
            Kind::Text,
            r"mitosis ¦ H2O ¦ sp3 ¦ 2020-01-05 ¦ 2-butanol ¦ 12 N downward ¦ \text{(C)} ¦ 52_8 ¦ zero order",
        ),
    ] {
        for gold in golds.split(" ¦ ") {
            assert_eq!(free_form(question, gold).kind, kind, "{gold}");
        }
    }
}

#[test]
fn a_prompt_tells_nothing_of_a_kind_that_the_gold_implies() {
    let lines = ["4", "4.5", "4 kg", "x + 1", "tin"].map(|gold| format_line(&free_form("What is it?", gold)));
    assert!(lines.iter().all(|line| *line == format_line(&Question::default())), "{lines:?}");
}

#[test]
fn numbers_are_as_close_as_their_digits() {
    check(
        "What is it?",
        &[
            "6.022e23 ¦ ✓ 6.02e23 ¦ ✓ 6.0221 × 10²³ ¦ ✓ 6.023e23 ¦ ? 6.05e23 ¦ ✗ 6.2e23 ¦ ✗ 6.022e22",
            "0.011 ¦ ✓ 0.0112 ¦ ✗ 0.002 ¦ ✗ 0.012 ¦ ✗ -0.011 ¦ ✗ 0",
            "0.5 ¦ ✓ 1/2 ¦ ✓ 50% ¦ ? 0.52 ¦ ✗ 0.54 ¦ ✗ 0.5%",
            "1.0078 ¦ ✓ 1.008 ¦ ? 1.0087",
            r"\frac{1}{3} ¦ ✓ 0.333 ¦ ✓ 0.333... ¦ ✓ 0.\dot{3} ¦ ✓ 0.3̅ ¦ ✓ 0.(3) ¦ ✗ 0.3 ¦ ✗ 333/1000",
            r"2\frac58 ¦ ✓ 2.625 ¦ ✓ 21/8 ¦ ✗ 1.25",
            r"\frac{1}{2^{99}} ¦ ✓ 2^{-99} ¦ ✗ \frac{1}{2^{98}}",
            "0 ¦ ✓ 0.00 ¦ ✗ 1e-30 ¦ ✗ 2x + 5y + 1 = 0",
            "0.4 to 0.6 ¦ ✓ 0.4 ¦ ✓ 55% ¦ ✗ 0.61",
            "5.0 ± 0.2 m ¦ ✓ 515 cm ¦ ✗ 5.3 m ¦ ✗ 5 s",
        ],
    );
    check("Round 8,649 to two significant figures.", &["8600 ¦ ✓ 8.6e3 ¦ ✗ 8649"]);
    check("Give π to four decimal places.", &["3.1416 ¦ ✓ 3.14159 ¦ ? 3.1415"]);
    check("Give the exact value.", &[r"\sqrt{2} ¦ ✓ 2/√2 ¦ ✗ 1.414"]);
}

#[test]
fn a_count_is_exact_however_large() {
    check(
        "How many ways are there?",
        &[
            "9223372036854775807 ¦ ✓ 2^{63} - 1 ¦ ✗ 9223372036854775808 ¦ ✗ 9.22e18",
            "1000 ¦ ✓ 1,000 ways ¦ ✓ 10^3 ¦ ✗ 1001",
            "120 ¦ ✓ $5!$ ¦ ✗ 120.4 ¦ ✗ {-9, 120}",
            r"63 ¦ ? 7\times9 ¦ ✓ 7 × 9 = 63",
            "5 ¦ ✓ five ¦ ? 5R ¦ ? 5x",
        ],
    );
}

#[test]
fn units_are_converted_and_must_agree() {
    check(
        "What is it?",
        &[
            "1.5 km ¦ ✓ 1500 m ¦ ✓ 1.5 ¦ ✓ 1.5 kilometres ¦ ✗ 1.5 m ¦ ✗ 1.5 kg ¦ ? 1500 ¦ ? 1.5 furlongs",
            "9.8 m/s^2 ¦ ✓ 9.81 m s⁻² ¦ ✓ 9.8 N/kg ¦ ✓ 9.8 metres per second squared ¦ ✗ 9.8 m/s",
            "8.314 J/(mol K) ¦ ✓ 8.314 J/mol·K ¦ ✓ 1.987 cal mol^-1 K^-1 ¦ ? 8.314 J/K",
            "25 °C ¦ ✓ 298 K ¦ ✓ 77 °F ¦ ✓ 25 degrees Celsius ¦ ✗ 25 K ¦ ? 25 C",
            r"0.015 M ¦ ✓ 15 mM ¦ ✓ 0.015 mol/L ¦ ✓ 1.5 \times 10^{4}\,\mu\text{M} ¦ ✗ 0.015 m",
            r"60^\circ ¦ ✓ \pi/3 ¦ ✓ 1.047 rad ¦ ✗ 60 rad",
            "62.5% ¦ ✓ 0.625 ¦ ✓ 62.5 ¦ ✗ 0.625% ¦ ✗ 62.5‰",
            "340 ¦ ✓ 340.34 J ¦ ? 0.34 kJ",
        ],
    );
    check("Give its length in centimetres.", &["35 ¦ ✓ 0.35 m ¦ ✓ 35 cm ¦ ✗ 35 mm ¦ ? 35 s"]);
    check("What percentage is left?", &["0.8 ¦ ✓ 0.8% ¦ ✗ 80%"]);
    check("What is the rise in temperature?", &["25 K ¦ ? 25 °C"]);
}

#[test]
fn a_stated_tolerance_replaces_the_digits() {
    check_within(Some("2%"), "What is it?", &["100 ¦ ✓ 102 ¦ ✗ 102.1", "1.5 km ¦ ✓ 1520 m ¦ ✗ 1.5 m"]);
    let rows = [
        "6.022e23 ¦ ✗ 6.02e23",
        "0.011 ¦ ✓ 0.002",
        "0.004 ¦ ✗ 0.002",
        "9223372036854775807 ¦ ✗ 9223372036854775808",
    ];
    check_within(Some("0.01"), "What is it?", &rows);
}

#[test]
fn formulas_are_equal_by_their_values() {
    check(
        "With $m$, $M$, $g$, $h$, $k$, $v$, $c$, $x$ and $y$ given, what is it?",
        &[
            r"v = \sqrt{2gh} ¦ ✓ (2*g*h)**0.5 ¦ ✓ The speed is v_f = \sqrt{2g}\sqrt{h}. ¦ ✗ \sqrt{gh} ¦ ? v^2 = 2gh",
            r"\frac{1}{2} m v^2 ¦ ✓ 1/2 mv² ¦ ✓ 0.5*m*v**2 ¦ ✗ \frac{1}{2} M v^2 ¦ ? p^2/2m",
            r"\frac{1}{\sqrt{1 - v^2/c^2}} ¦ ✓ c/sqrt(c^2 - v^2) ¦ ✗ \sqrt{1 - v^2/c^2}",
            r"1 - \cos^2 x ¦ ✓ \sin^2 x ¦ ✓ sin(x)^2 ¦ ✗ \sin x^2",
            r"\frac{h}{2\pi k} ¦ ✓ h/2\pi k ¦ ? 0.159 h/k ¦ ? \hbar/k",
            "|x| ¦ ✓ sqrt(x^2) ¦ ✗ x",
            r"\lfloor x/2 \rfloor ¦ ✗ \lceil x/2 \rceil",
            "y = 2x + 3 ¦ ✓ 4x - 2y + 6 = 0 ¦ ✓ 2x + 3 ¦ ✗ x = 2y + 3 ¦ ✗ y = 2x - 3",
            "xy = 1 ¦ ✓ y = 1/x ¦ ✗ x + y = 2",
            "3 + 4i ¦ ✓ 4j + 3 ¦ ✓ (2 + i)^2 ¦ ✗ 3 - 4i ¦ ✗ 7",
        ],
    );
    check(
        "Find the equation of the asymptote.",
        &["y = -3 ¦ ✓ y + 3 = 0 ¦ ✗ x = -3", r"y^2 = 8x ¦ ✗ y = \sqrt{8x}"],
    );
}

#[test]
fn sets_have_no_order_and_tuples_do() {
    check(
        "Find all solutions.",
        &[
            r"\{-9, 4\} ¦ ✓ x = 4 or x = -9 ¦ ✓ 4, -9 ¦ ✗ 4 ¦ ✗ -9, 4, 0 ¦ ? (-9, 4)",
            r"1 \pm \sqrt{2} ¦ ✓ 1 - √2, 1 + √2 ¦ ✗ 1 - √2, 2 + √2",
            r"\emptyset ¦ ✓ no real solutions",
            "(7, 2) ¦ ✓ y = 2, x = 7 ¦ ✓ (x, y) = (7, 2) ¦ ✗ (2, 7) ¦ ✗ x = 2, y = 7",
            "a = 7, b = 2 ¦ ✓ b = 2, a = 7 ¦ ✓ 7, 2 ¦ ? a = 2, b = 7",
            "[3, 8) ¦ ✓ 3 <= x < 8 ¦ ✓ 8 > x ≥ 3 ¦ ✗ (3, 8) ¦ ✗ x ≥ 3",
            r"(-\infty, 1) \cup (7, \infty) ¦ ✓ x > 7 or x < 1 ¦ ✓ |x - 4| > 3 ¦ ✗ (1, 7)",
            r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ¦ ✓ [[1, 2], [3, 4]] ¦ ✓ [1 2; 3 4] ¦ ✗ [[1, 3], [2, 4]]",
            "12:00 ¦ ✗ 1:00",
        ],
    );
    check(
        "(a) Find the period. (b) Find the length.",
        &["0.2 s, 5 m ¦ ✓ (a) 200 ms (b) 5.0 m ¦ ? 5 m, 0.2 s ¦ ✗ 0.2 s, 6 m"],
    );
    check("What is the ratio?", &["1:2:1 ¦ ✓ 2 : 4 : 2 ¦ ✗ 1:1:2"]);
}

#[test]
fn words_are_the_same_or_the_graders_to_decide() {
    check(
        "What is it?",
        &[
            "Golgi apparatus ¦ ✓ The **golgi apparatus**. ¦ ✓ It is the Golgi apparatus, because it packs. ¦ ? Golgi body",
            "aromatic ¦ ? not aromatic ¦ ? aromatic or aliphatic ¦ ? antiaromatic",
            "E. coli ¦ ✓ E. coli ¦ ? E. faecalis",
            "iron ¦ ✓ Iron (Fe) ¦ ? iron (III) ¦ ? noir",
            "Aabb ¦ ? aabb ¦ ? AaBb",
            "AA × aa ¦ ? Aa × Aa",
            "3.6 g of soda ¦ ✓ 3600 mg ¦ ✗ 2.8 g of soda ¦ ? 3.6 g of salt",
            "12 N downward ¦ ✓ 12.0 N, downward ¦ ? 12 N upward ¦ ? -12 N",
        ],
    );
    check(
        "Give the formula.",
        &[
            r"SO4^2- ¦ ✓ SO₄²⁻ ¦ ✓ \ce{SO4^{2-}(aq)} ¦ ✓ SO42- ¦ ✗ SO4^- ¦ ✗ SO3^2-",
            "O_2^- ¦ ✗ O^{2-}",
            "CO ¦ ✗ Co",
            "CuSO4·5H2O ¦ ✓ CuSO₄ · 5H₂O ¦ ✗ CuSO4",
            "CH3OCH3 ¦ ? CH3CH2OH",
            "H2O(l) ¦ ✓ H2O ¦ ✗ H2O(g)",
            "I_3^- ¦ ? I3-",
            "CH3COOH ¦ ? AcOH",
        ],
    );
}

#[test]
fn what_follows_a_number_is_part_of_it() {
    check(
        "What is it?",
        &[
            "6.0 J ¦ ✓ 6.0 ± 0.2 J ¦ ✗ 6.0 ± 0.2 kJ ¦ ✗ 6.0 (kJ) ¦ ✗ 6 kilo joules ¦ ? 6 metric tons",
            "5 ¦ ✓ 5 in all ¦ ✗ 5 lakh ¦ ✗ 5 millions ¦ ? 5 tenths ¦ ? 5 and a half ¦ ? 5 at most ¦ ? 5-",
            "500000 ¦ ✓ five hundred thousand",
            "30° ¦ ? 30°15'",
            "-286 kJ ¦ ? 286 kJ released ¦ ✗ 286 kJ",
            "20% ¦ ✓ 20% decrease",
            "5 N ¦ ✓ 10 sin 30° N",
            "1.2 to 1.4 × 10^5 ¦ ✓ 130000 ¦ ✗ 1000",
        ],
    );
}

#[test]
fn a_unit_with_two_meanings_or_none_is_the_graders_to_decide() {
    check(
        "What is it?",
        &[
            "5 m/s ¦ ✓ 5 ms^-1 ¦ ✓ 18 kmh^{-1}",
            "18 g/mol ¦ ? 18 amu ¦ ✗ 19 amu",
            "0.5 mol/kg ¦ ? 0.5 m",
            "0.5 hartree ¦ ? 0.5 eV ¦ ? 13.6 eV",
            "3 kilobases ¦ ? 3000 bases",
            "12 ¦ ? 12.3",
            "0.999 ¦ ? 1",
        ],
    );
    check("Find the temperature rise.", &["10 °C ¦ ✓ 10.0 °C ¦ ? 18 °F ¦ ? 283.15 K ¦ ✗ 20 K"]);
    check("The temperature rise is 5 K. How warm is it then?", &["27 °C ¦ ✓ 300 K"]);
}

#[test]
fn equal_values_do_not_pass_what_is_no_plain_algebra() {
    check(
        "What is it, for the matrices $A$ and $B$, and $g$, $h$, $x$, $r$ and $F$?",
        &[
            "B^{-1}A^{-1} ¦ ✓ B^{-1} A^{-1} ¦ ? A^{-1}B^{-1}",
            r"\vec{r}\times\vec{F} ¦ ✓ \vec{r} \times \vec{F} ¦ ? \vec{F}\times\vec{r} ¦ ? \vec{r}\cdot\vec{F}",
            "3j + 4k ¦ ✓ 4k + 3j ¦ ? 3i + 4k",
            "2H2 + O2 = 2H2O ¦ ? 2H2O = 2H2 + O2",
            "$sp^3d^2$ ¦ ? d^2sp^3",
            "3:00 pm ¦ ? 3:00 am",
            "x > 2 ¦ ✓ 2 < x ¦ ? y > 2",
            r"\sqrt{2gh} ¦ ? √2gh",
            r"\frac{\sin^2 x}{2} + C ¦ ? -\frac{\cos^2 x}{2} + C",
        ],
    );
    check("A current $i$ flows in $R$. What is the power?", &["$i^2 R$ ¦ ✓ R i^2 ¦ ? -R"]);
    check("Which subshell fills next?", &["4s ¦ ✓ 4s ¦ ? 4000 ms ¦ ? 4"]);
    check("Give the configuration.", &["$1s^2 2s^2$ ¦ ✓ 1s^2 2s^2 ¦ ? 2s^4"]);
    check("Factor x^2 - 5x + 6.", &["(x-2)(x-3) ¦ ✓ (x - 3)(x - 2) ¦ ? x^2 - 5x + 6"]);
    check("What are the numbers of protons and neutrons?", &["11, 12 ¦ ✓ 11 and 12 ¦ ? 12, 11"]);
    check("List the planets from the Sun outward.", &["Mercury, Venus ¦ ? Venus, Mercury"]);
    check("Name the two inner planets.", &["Mercury, Venus ¦ ✓ Venus and Mercury"]);
}

#[test]
fn an_option_with_the_right_options_text_is_right() {
    let question = super::question(Kind::Single, &["tin", "iron", "tin"]);
    let question = Question { gold: Some(Answer::Options(vec![0])), ..question };
    assert_eq!(
        ["A", "B", "C"].map(|letter| graded(&question, letter).unwrap().is_right()),
        [true, false, true]
    );
}

#[test]
fn the_grade_says_why() {
    let why = |gold, answer| graded(&free_form("What is it?", gold), answer).unwrap().why;
    assert_eq!(why("1.5 km", "1500 m"), "1500 m = 1.5 km");
    assert_eq!(why("2.50", "2.6"), "off by 4%");
    assert_eq!(why("2.50", "2500"), "off by a factor of 1000");
    assert_eq!(why("54 J", "54 W"), "the unit is W, not J");
}

#[test]
fn a_number_too_large_to_work_out_is_not_read() {
    let sum = vec!["9^{1200}/7^{1300}"; 50].join("+");
    for answer in ["9^9^9^9^9", "10^{10^{10}}", "(10^6)!", "$99999!$", "1e999999999", "2^{-10^9}", &sum] {
        for gold in ["7", "0", "x + 1", "tin"] {
            let grade = graded(&free_form("What is it?", gold), answer);
            assert!(grade.as_ref().is_none_or(|grade| !grade.is_right()), "{answer} for {gold}: {grade:?}");
        }
    }
    assert_eq!(graded(&free_form("What is it?", "7"), "9^9^9^9^9").unwrap().why, "not read");
}
