//! The commands that are more than a symbol, by what they do.

use super::atom::Class;
use super::parser::Dialect;
use super::symbols;

#[derive(Clone, Copy)]
pub(super) enum TexCommand {
    Fraction,
    Binomial,
    Root,
    /// An argument that is read in another dialect.
    Styled(Dialect),
    Bold,
    BoldProse,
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
    /// A command that is only about appearance, and the number of its arguments.
    Dropped(usize),
}

pub(super) fn lookup(name: &str) -> Option<TexCommand> {
    Some(match name {
        "frac" | "dfrac" | "tfrac" | "cfrac" | "sfrac" | "nicefrac" => TexCommand::Fraction,
        "binom" | "dbinom" | "tbinom" => TexCommand::Binomial,
        "sqrt" => TexCommand::Root,
        "mathrm" | "mathsf" | "mathtt" | "mathit" | "mathnormal" | "mathop" | "mathbin" | "mathrel"
        | "substack" | "ensuremath" | "si" | "unit" | "num" | "pu" => TexCommand::Styled(Dialect::Upright),
        "text" | "textrm" | "textsf" | "texttt" | "textup" | "textnormal" | "textsc" | "mbox" | "hbox"
        | "caption" => TexCommand::Styled(Dialect::Prose),
        "textbf" | "fbox" | "section" | "subsection" | "paragraph" => TexCommand::BoldProse,
        "ce" => TexCommand::Styled(Dialect::Chemistry),
        "mathbf" | "boldsymbol" | "bm" | "pmb" | "boxed" | "underline" => TexCommand::Bold,
        "textit" | "emph" => TexCommand::Italic,
        "cancel" | "bcancel" | "xcancel" | "sout" => TexCommand::Struck,
        "mathbb" => TexCommand::Alphabet(symbols::double_struck),
        "mathcal" | "mathscr" => TexCommand::Alphabet(symbols::script),
        "mathfrak" => TexCommand::Alphabet(symbols::fraktur),
        "vec" | "overrightarrow" => TexCommand::Accent('\u{20d7}', "vec"),
        "hat" | "widehat" => TexCommand::Accent('\u{302}', "hat"),
        "tilde" | "widetilde" => TexCommand::Accent('\u{303}', "tilde"),
        "bar" | "overline" => TexCommand::Accent('\u{305}', "bar"),
        "dot" => TexCommand::Accent('\u{307}', "dot"),
        "ddot" => TexCommand::Accent('\u{308}', "ddot"),
        "mathring" => TexCommand::Accent('\u{30a}', "ring"),
        "check" => TexCommand::Accent('\u{30c}', "check"),
        "ket" => TexCommand::Around("|", "⟩"),
        "bra" => TexCommand::Around("⟨", "|"),
        "braket" | "expval" => TexCommand::Around("⟨", "⟩"),
        "abs" => TexCommand::Around("|", "|"),
        "norm" => TexCommand::Around("‖", "‖"),
        "operatorname" => TexCommand::Operator,
        "xrightarrow" => TexCommand::Arrow("→"),
        "xleftarrow" => TexCommand::Arrow("←"),
        "xrightleftharpoons" => TexCommand::Arrow("⇌"),
        "stackrel" | "overset" | "underset" => TexCommand::Stacked,
        "overbrace" | "underbrace" => TexCommand::Brace,
        "left" | "bigl" | "Bigl" | "biggl" | "Biggl" => TexCommand::Delimiter(Some(Class::Open)),
        "right" | "bigr" | "Bigr" | "biggr" | "Biggr" => TexCommand::Delimiter(Some(Class::Close)),
        "middle" => TexCommand::Delimiter(Some(Class::Relation)),
        "big" | "Big" | "bigg" | "Bigg" => TexCommand::Delimiter(None),
        "not" => TexCommand::Not,
        "pmod" | "tag" => TexCommand::Modulo,
        "SI" | "qty" => TexCommand::Quantity,
        "multicolumn" | "multirow" => TexCommand::Span,
        "begin" | "end" => TexCommand::Environment,
        "!" | "displaystyle" | "textstyle" | "scriptstyle" | "limits" | "nolimits" | "nonumber" | "notag"
        | "hline" | "toprule" | "midrule" | "bottomrule" | "centering" | "noindent" | "rm" | "bf" | "it"
        | "small" | "large" | "Large" | "normalsize" | "smallskip" | "medskip" | "bigskip" => {
            TexCommand::Dropped(0)
        }
        "cline" | "label" | "vspace" | "hspace" | "phantom" | "hphantom" | "vphantom" | "color"
        | "textcolor" => TexCommand::Dropped(1),
        _ => return None,
    })
}

/// Whether the renderer knows the command `\name`.
pub fn is_command(name: &str) -> bool {
    lookup(name).is_some() || symbols::lookup(name).is_some()
}
