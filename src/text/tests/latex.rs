//! LaTeX as Unicode.

use super::*;

#[track_caller]
fn assert_renders(cases: &[(&str, &str)]) {
    let rendered = cases.iter().map(|&(source, expected)| (source, inline(&format!("${source}$")), expected));
    let wrong: Vec<_> = rendered.filter(|(_, got, expected)| got != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn symbols_and_spacing() {
    assert_renders(&[
        (r"\alpha^{2} \times \mathrm{H_2O}", "α² × H₂O"),
        (r"3 \times 10^{8} \mathrm{~m} \mathrm{~s}^{-1}", "3 × 10⁸ m s⁻¹"),
        (r"10^{-19} \mathrm{C}, x &= 1", "10⁻¹⁹ C, x = 1"),
        (r"0.1 \mathrm{mol} \mathrm{dm}^{-3}", "0.1 mol dm⁻³"),
        (r"\mathrm{H}_{2} \mathrm{SO}_{4}", "H₂SO₄"),
        (r"f: \mathbb{R} \rightarrow(-\pi, \pi]", "f: ℝ → (−π, π]"),
        (r"2\sin^2 x+\cos(2 x)", "2 sin² x + cos(2x)"),
        (r"|x|-|-y|<=1,000", "|x| − |−y| <= 1,000"),
        (r"x \not\in \{1,2\} \text{ if } y'>0", "x ∉ {1, 2} if y′ > 0"),
        (r"\hat{i}+\vec{F_1}+\overrightarrow{A B}+\overline{z+w}", "î + F⃗₁ + vec(AB) + bar(z + w)"),
        (r"\binom{n}{k}={n \choose n-k}", "C(n, k) = C(n, n − k)"),
        (r"\ket{\psi} \equiv 1 \pmod{3}", "|ψ⟩ ≡ 1 (mod 3)"),
        (r"\underbrace{a+a}_{n}", "(a + a)‹n›"),
    ]);
}

#[test]
fn fractions_keep_the_brackets_they_need() {
    assert_renders(&[
        (r"\frac{1}{2}+\frac34", "1/2 + 3/4"),
        (r"\frac{a+b}{c-d}", "(a + b)/(c − d)"),
        (r"\frac{-b}{2a}", "−b/(2a)"),
        (r"\frac{1}{\mathrm{RT}}", "1/(RT)"),
        (r"\frac{1}{2}mv^2", "(1/2)mv²"),
        (r"\frac{1}{2}\,mv^2", "(1/2) mv²"),
        (r"\frac{\frac{a}{b}}{\frac{c}{d}}", "(a/b)/(c/d)"),
        (r"x/\frac{a}{b}", "x/(a/b)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\frac{1}{(a+b)(c+d)}", "1/((a + b)(c + d))"),
        (r"\frac{1}{(a+b)^2}", "1/(a + b)²"),
        (r"\frac{|a|+|b|}{|c|}", "(|a| + |b|)/|c|"),
        (r"\frac{P(A|B)+P(C|D)}{2}", "(P(A|B) + P(C|D))/2"),
        (r"\frac{\sin x}{x}-\sin\frac{x}{2}", "(sin x)/x − sin(x/2)"),
        (r"\frac{d^2y}{dx^2}+\frac{1}{dx}", "d²y/dx² + 1/(dx)"),
        (r"2\frac{1}{3}+2\frac{x}{3}", "2 1/3 + 2(x/3)"),
        (r"ab\,\frac{-c}{d}", "ab (−c/d)"),
        (r"\frac{\text{$a+b$}}{2}", "(a + b)/2"),
        (r"{a+1 \over b}", "(a + 1)/b"),
    ]);
    assert_eq!(
        inline(r"$\frac{1}{2}$x and 2$\frac{a}{b}$ and 3\frac{1}{x} y"),
        "(1/2)x and 2(a/b) and 3(1/x) y"
    );
}

#[test]
fn roots_and_scripts_end_where_they_should() {
    assert_renders(&[
        (r"\sqrt{2}x+\sqrt{2x}+\sqrt{x^2}+\sqrt{x}^2", "√2 x + √(2x) + √(x²) + (√x)²"),
        (r"2\sqrt[3]{x}", "2 ³√x"),
        (r"\sqrt[q]{x+1}", "(x + 1)^(1/q)"),
        (r"e^{x-1}+e^{i\pi}y+x^{1/2}", "eˣ⁻¹ + e^(iπ) y + x^(1/2)"),
        (r"{x^2}^3+2^{3^4}", "(x²)³ + 2^(3⁴)"),
        (r"k_BT+v_{\max}^2+t_{1/2}", "k_B T + v²_max + t₁/₂"),
        (r"2{ }_{6}^{14}\mathrm{C}", "2 ¹⁴₆C"),
        (r"25^{\circ} \mathrm{C}", "25°C"),
        (r"\sum_{i=1}^{n} i+\int_0^\infty f\,dx", "∑ᵢ₌₁ⁿ i + ∫₀^∞ f dx"),
        (r"\lim_{x\to 0} x", "lim_(x→0) x"),
        (r"10^-3", "10⁻³"),
    ]);
}

#[test]
fn chemistry() {
    assert_renders(&[
        (r"\ce{2H2 + O2 -> 2H2O}", "2H₂ + O₂ → 2H₂O"),
        (r"\ce{SO4^2- + NH4+ <=> [Cu(NH3)4]^{2+}}", "SO₄²⁻ + NH₄⁺ ⇌ [Cu(NH₃)₄]²⁺"),
        (r"\ce{CH3-CH=CH2 ->[H2][Pd] C3H8}", "CH₃-CH=CH₂ ─H₂, Pd→ C₃H₈"),
        (r"A \xrightarrow{\Delta} B \stackrel{k}{\longrightarrow} C", "A ─Δ→ B ─k→ C"),
    ]);
}

#[test]
fn what_is_not_understood_stays() {
    assert_renders(&[
        (r"\mystery{a+b}{c}+1", r"\mystery{a+b}{c} + 1"),
        (r"x=\frac{a}", r"x = \frac{a}"),
        (r"10^23", "10^23"),
        (r"e^(x+1)", "e^(x + 1)"),
    ]);
    let deep = format!("\\({}x{}\\)", r"\sqrt{".repeat(500), "}".repeat(500));
    assert!(inline(&deep).contains(r"\sqrt{x}"));
}

#[test]
fn latex_outside_delimiters() {
    assert_eq!(inline(r"\textbf{Note} 5\% of \alpha at 10^{-3}, \boxed{B}"), "Note 5% of α at 10⁻³, B");
    assert_eq!(inline("\\begin{center}\nx \\\\\n\\end{center}"), "x");
}

#[test]
fn single_dollars_cross_a_line_only_when_the_formula_does() {
    assert_eq!(shown(Mode::Markdown, 40, "$a =\n\\frac{1}{V}$. So\\\nnow"), ["a = 1/V. So", "now"]);
    assert_eq!(shown(Mode::Question, 40, "[A]$\\alpha^2\n[B]$\\beta$"), ["[A]α²", "[B]β"]);
}

#[test]
fn matrices_are_tall_where_there_is_room() {
    let source = r"Let $P=\left[\begin{array}{cc}1 & -2 \\ \alpha & 0 \\ 3 & 4\end{array}\right]^2$, so";
    assert_eq!(
        shown(Mode::Question, 40, source),
        ["Let", "      ⎡ 1  −2 ⎤", "  P = ⎢ α   0 ⎥²,", "      ⎣ 3   4 ⎦", "so"]
    );
    assert_eq!(shown(Mode::Question, 12, source), ["Let P = [1,", "−2; α, 0; 3,", "4]², so"]);
}

#[test]
fn cases_and_aligned_equations() {
    let cases = r"\[f=\begin{cases}x^2 & x>0 \\ -1 & \text{else}\end{cases}\]";
    assert_eq!(shown(Mode::Question, 40, cases), ["  f = ⎧ x²  x > 0", "      ⎩ −1  else"]);
    assert_eq!(inline(cases), "f = {x², x > 0; −1, else}");
    let aligned = "\\begin{align*}\nxy &= a+b \\\\[2pt]\n&= c\n\\end{align*}";
    assert_eq!(shown(Mode::Markdown, 40, aligned), ["  xy = a + b", "     = c"]);
    assert_eq!(shown(Mode::Markdown, 8, aligned), ["xy = a +", "b", "= c"]);
}

#[test]
fn tabular_is_a_table() {
    let source = "\\begin{tabular}{|c|c|}\n\n\\hline\n\n$\\lambda$ (nm) & Run no. \\\\\n\n0.3 & 2 \\\\\n\\end{tabular}";
    assert_eq!(
        shown(Mode::Question, 40, source),
        ["  λ (nm) │ Run no.", "  ───────┼────────", "  0.3    │ 2"]
    );
}

#[test]
fn a_display_that_is_cut_off_is_shown_so_far() {
    assert_eq!(shown(Mode::Markdown, 40, "So\n\\[\n\\alpha = \\frac{a+1}{b"), ["So", "  α = (a + 1)/b"]);
}
