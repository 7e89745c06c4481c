//! The marks that models put around their thinking, where a server leaves them in the text.

/// A mark that opens thinking, with the marks that can close it.
#[derive(Debug, PartialEq)]
pub struct Markers {
    pub open: &'static str,
    pub close: &'static [&'static str],
    /// The mark opens thinking anywhere. Other marks do so only before the reply, as a story may use their words.
    pub anywhere: bool,
}

const fn leading(open: &'static str, close: &'static [&'static str]) -> Markers {
    Markers { open, close, anywhere: false }
}

const FINAL_CHANNEL: &[&str] =
    &["<|end|><|start|>assistant<|channel|>final<|message|>", "<|channel|>final<|message|>"];

pub const MARKERS: [Markers; 11] = [
    Markers { open: "<think>", close: &["</think>"], anywhere: true },
    leading("<thinking>", &["</thinking>"]),
    leading("<thought>", &["</thought>"]),
    leading("<seed:think>", &["</seed:think>"]),
    // Gemma
    leading("<|channel>thought", &["<channel|>"]),
    // gpt-oss
    leading("<|channel|>analysis<|message|>", FINAL_CHANNEL),
    leading("<|start|>assistant<|channel|>analysis<|message|>", FINAL_CHANNEL),
    // Magistral, Kimi, Command and OpenThinker
    leading("[THINK]", &["[/THINK]"]),
    leading("◁think▷", &["◁/think▷"]),
    leading("<|START_THINKING|>", &["<|END_THINKING|>"]),
    leading("<|begin_of_thought|>", &["<|end_of_thought|>"]),
];

/// Every mark starts with one of these characters.
pub const STARTS: [char; 3] = ['<', '[', '◁'];

/// What is left of gpt-oss's marks where a server drops special tokens. These are ordinary words, so they
/// count only as a pair, in a whole reply.
pub const BARE_OPEN: &str = "analysis";
pub const BARE_CLOSE: &str = "assistantfinal";
