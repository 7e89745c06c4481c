//! The commands that are more than a symbol, by what they do.

use super::atom::Class;
use super::parser::Dialect;
use super::symbols;

#[derive(Clone, Copy)]
pub(super) enum Command {
    Fraction,
    Binomial,
    Root,
    /// An argument in a dialect, and whether it is bold.
    Styled(Dialect, bool),
    Bold,
    Italic,
    Struck,
    Alphabet(fn(char) -> Option<char>),
    /// The combining mark, and what to call it on more than one symbol.
    Accent(char, &'static str),
    Around(&'static str, &'static str),
    Operator,
    Arrow(&'static str),
    Stacked,
    Brace,
    Delimiter(Option<Class>),
    Not,
    Modulo,
    Quantity,
    Span,
    Environment,
    /// Only about appearance, with this many arguments.
    Dropped(usize),
}

pub(super) fn lookup(name: &str) -> Option<Command> {
    Some(match name {
        "frac" | "dfrac" | "tfrac" | "cfrac" | "sfrac" | "nicefrac" => Command::Fraction,
        "binom" | "dbinom" | "tbinom" => Command::Binomial,
        "sqrt" => Command::Root,
        "mathrm" | "mathsf" | "mathtt" | "mathit" | "mathnormal" | "mathop" | "mathbin" | "mathrel"
        | "substack" | "ensuremath" | "si" | "unit" | "num" | "pu" => {
            Command::Styled(Dialect::Upright, false)
        }
        "text" | "textrm" | "textsf" | "texttt" | "textup" | "textnormal" | "textsc" | "mbox" | "hbox"
        | "caption" => Command::Styled(Dialect::Prose, false),
        "textbf" | "fbox" | "section" | "subsection" | "paragraph" => Command::Styled(Dialect::Prose, true),
        "ce" => Command::Styled(Dialect::Chemistry, false),
        "mathbf" | "boldsymbol" | "bm" | "pmb" | "boxed" | "underline" => Command::Bold,
        "textit" | "emph" => Command::Italic,
        "cancel" | "bcancel" | "xcancel" | "sout" => Command::Struck,
        "mathbb" => Command::Alphabet(symbols::double_struck),
        "mathcal" | "mathscr" => Command::Alphabet(symbols::script),
        "mathfrak" => Command::Alphabet(symbols::fraktur),
        "vec" | "overrightarrow" => Command::Accent('\u{20d7}', "vec"),
        "hat" | "widehat" => Command::Accent('\u{302}', "hat"),
        "tilde" | "widetilde" => Command::Accent('\u{303}', "tilde"),
        "bar" | "overline" => Command::Accent('\u{305}', "bar"),
        "dot" => Command::Accent('\u{307}', "dot"),
        "ddot" => Command::Accent('\u{308}', "ddot"),
        "mathring" => Command::Accent('\u{30a}', "ring"),
        "check" => Command::Accent('\u{30c}', "check"),
        "ket" => Command::Around("|", "⟩"),
        "bra" => Command::Around("⟨", "|"),
        "braket" | "expval" => Command::Around("⟨", "⟩"),
        "abs" => Command::Around("|", "|"),
        "norm" => Command::Around("‖", "‖"),
        "operatorname" => Command::Operator,
        "xrightarrow" => Command::Arrow("→"),
        "xleftarrow" => Command::Arrow("←"),
        "xrightleftharpoons" => Command::Arrow("⇌"),
        "stackrel" | "overset" | "underset" => Command::Stacked,
        "overbrace" | "underbrace" => Command::Brace,
        "left" | "bigl" | "Bigl" | "biggl" | "Biggl" => Command::Delimiter(Some(Class::Open)),
        "right" | "bigr" | "Bigr" | "biggr" | "Biggr" => Command::Delimiter(Some(Class::Close)),
        "middle" => Command::Delimiter(Some(Class::Relation)),
        "big" | "Big" | "bigg" | "Bigg" => Command::Delimiter(None),
        "not" => Command::Not,
        "pmod" | "tag" => Command::Modulo,
        "SI" | "qty" => Command::Quantity,
        "multicolumn" | "multirow" => Command::Span,
        "begin" | "end" => Command::Environment,
        "!" | "displaystyle" | "textstyle" | "scriptstyle" | "limits" | "nolimits" | "nonumber" | "notag"
        | "hline" | "toprule" | "midrule" | "bottomrule" | "centering" | "noindent" | "rm" | "bf" | "it"
        | "small" | "large" | "Large" | "normalsize" | "smallskip" | "medskip" | "bigskip" => {
            Command::Dropped(0)
        }
        "cline" | "label" | "vspace" | "hspace" | "phantom" | "hphantom" | "vphantom" | "color"
        | "textcolor" => Command::Dropped(1),
        _ => return None,
    })
}

pub fn is_command(name: &str) -> bool {
    lookup(name).is_some() || symbols::lookup(name).is_some()
}
