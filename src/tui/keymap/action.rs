//! Everything that a key can do. The footer, the menu, the search for actions, the help and the docs come from this table.

/// Where an action's key works. A letter means the same everywhere; in the editor it types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Everywhere,
    Labelling,
    Editor,
}

pub struct Entry {
    pub action: Action,
    pub group: &'static Group,
    /// The action's name in the settings.
    pub name: &'static str,
    /// Its keys, separated by spaces. In a group of the menu, this is its letter there.
    pub keys: &'static str,
    /// A word or two, for the footer and the menu.
    pub label: &'static str,
    pub description: &'static str,
    /// Other words that a user may search for it by.
    pub synonyms: &'static str,
}

pub struct Group {
    pub title: &'static str,
    pub scope: Scope,
    /// The letters that lead to the group once the menu is open. `None` for a group whose actions have keys.
    pub menu: Option<&'static str>,
}

#[rustfmt::skip]
macro_rules! actions {
    ($($title:literal $scope:ident $menu:expr => {
        $($action:ident $name:literal $keys:literal $label:literal $description:literal $synonyms:literal)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action,)*)* }

        /// The entries, in the order of [`Action`].
        pub const ENTRIES: &[Entry] = &[$($(Entry {
            action: Action::$action,
            group: &Group { title: $title, scope: Scope::$scope, menu: $menu },
            name: $name,
            keys: $keys,
            label: $label,
            description: $description,
            synonyms: $synonyms,
        },)*)*];
    };
}

actions! {
    "Work" Everywhere None => {
        Run            "run"              "enter"           "run"        "Run this trial, or open what is selected" "start go retry"
        Back           "back"             "esc"             "back"       "Go back, or stop what runs here" "cancel close read view"
        Next           "next"             "n"               "question"   "Next question" ""
        Previous       "previous"         "p"               "question"   "Previous question" ""
        NextFailure    "next-failure"     "f"               "failure"    "Next failure" "find wrong mistake error"
        Why            "why"              "w"               "why"        "Why did it fail?" "diagnose debug inspect explanation expert fork cut sentence"
        Results        "results"          "r"               "results"    "Results: scores and comparisons" "report accuracy grid table statistics better cost"
        Edit           "edit"             "e"               "edit"       "Edit a prompt, and test its versions" "change improve race history wording template"
        Techniques     "techniques"       "t"               "techniques" "Turn techniques on or off" "analogy metaphor branching disable enable toggle"
        Model          "model"            "m"               "model"      "Choose the model, method and sampling" "change switch llm server judge temperature seed thinking settings set-up setup"
        Compare        "compare"          "c"               "compare"    "Compare with the trial before" "diff difference"
    }
    "Move" Everywhere None => {
        NextPane       "next-pane"        "tab"             "pane"       "Next pane" "focus sidebar list"
        PreviousPane   "previous-pane"    "shift-tab"       "pane"       "Previous pane" "focus"
        Down           "down"             "j down"          "move"       "Down" "scroll"
        Up             "up"               "k up"            "move"       "Up" "scroll"
        Left           "left"             "h left"          "move"       "Previous highlight, match or column" ""
        Right          "right"            "l right"         "move"       "Next highlight, match or column" "span"
        PageDown       "page-down"        "pagedown ctrl-d" "page"       "A page down" "scroll"
        PageUp         "page-up"          "pageup ctrl-u"   "page"       "A page up" "scroll"
        Top            "top"              "g home"          "top"        "To the top" "first"
        Bottom         "bottom"           "G end"           "bottom"     "To the bottom" "last follow"
        Search         "search"           "/"               "search"     "Search this pane" "find"
        Zoom           "zoom"             "z"               "zoom"       "One pane at a time, or all" "full screen maximise maximize"
    }
    "Program" Everywhere None => {
        Menu           "menu"             "space"           "more"       "The menu of all other actions" ""
        Palette        "palette"          ":"               "find action" "Find an action by its words" "command"
        Help           "help"             "?"               "help"       "Help" "keys shortcuts legend"
        Quit           "quit"             "q"               "quit"       "Quit" "exit leave"
        Redraw         "redraw"           "ctrl-l"          "redraw"     "Draw the screen afresh" "refresh"
        Suspend        "suspend"          "ctrl-z"          "suspend"    "Suspend, back to the shell" ""
    }
    "Menu" Everywhere Some("") => {
        RunMany        "run-many"         "r" "run many questions"   "Run many questions, or test an edit on them" "all batch evaluate benchmark ahead helped"
        Ablate         "ablate"           "a" "ablation"             "Tell this story with other techniques, or run the controls" "ablate ablation without"
        Resample       "roll"             "s" "sample again"         "Sample the focused stage again" "retry regenerate rerun reroll"
        Pause          "pause"            "p" "pause or resume"      "Pause or resume the runs in the background" "continue"
        StopAll        "stop-many"        "K" "stop all runs"        "Stop all runs" "cancel kill abort"
        Filter         "filter"           "f" "filter questions"     "Filter the questions" "only subject failures"
        Variants       "variants"         "v" "variants"             "Show, name or hide a variant" "switch rename"
        Open           "open"             "o" "open questions"       "Open a file or a set of questions" "load import dataset recording"
        OwnQuestion    "own-question"     "w" "write a question"     "Type or paste a question of your own" "new add custom"
        Export         "export"           "x" "export results"       "Export the results as a page or a bundle" "save share html file write download"
    }
    "go to" Everywhere Some("g") => {
        PreviousFailure "previous-failure" "f" "previous failure"    "Previous failure" ""
        NextSample     "next-sample"      "n" "next sample"          "Next sample or rotation of this question" ""
        PreviousSample "previous-sample"  "p" "previous sample"      "Previous sample or rotation" ""
    }
    "experiments" Everywhere Some("e") => {
        Trace          "trace"            "b" "belief bars"          "Measure belief in each answer, sentence by sentence" "trace probability"
        Blame          "blame"            "c" "cut parts of the story" "Solve again without parts of the story" "blame cut remove paragraph highlight"
        EditText       "edit-text"        "r" "rewrite this stage"   "Rewrite what the focused stage wrote, and go on from it" "edit story text intervene"
        Samples        "samples"          "s" "more samples"         "Take more samples of this experiment or verdict" ""
        Interventions  "interventions"    "l" "list experiments"     "List the experiments on this trial" "interventions"
    }
    "highlights" Everywhere Some("h") => {
        Judgement      "judgement"        "j" "the judge's reasons"  "The judge's reasons and its reply" "judgement judgment"
        OneTechnique   "one-technique"    "t" "one technique alone"  "Highlight one technique alone, each in turn" ""
        Label          "label"            "l" "label this story"     "Correct this story's highlights, or add your own" "label annotate mark"
        Review         "review"           "r" "label at random"      "Label stories in random order, to check the judge" "review"
        Sides          "side-by-side"     "s" "judges side by side"  "Two judges' highlights, or yours, side by side" "agreement"
    }
    "causes" Everywhere Some("c") => {
        Explain        "explain"          "x" "explain the failures" "Have the analyst name the cause of each failure" "causes explain"
        Ask            "ask"              "a" "ask about each trial" "Put a yes-or-no question to passes and failures" "hypothesis hunch"
        CorrectCause   "correct-cause"    "c" "correct this cause"   "Give this failure another cause" ""
        EditCauses     "edit-causes"      "e" "edit the list"        "Edit the list of causes, or the analyst's prompts" ""
    }
    "tables" Everywhere Some("t") => {
        Baseline       "baseline"         "b" "baseline"             "Choose the variant that others are compared with" "baseline"
        ChooseJudge    "choose-judge"     "j" "whose counts"         "Choose the judge whose counts are shown" ""
        Sort           "sort"             "s" "sort the grid"        "Sort the grid by how much the variants disagree" "order"
    }
    "notes" Everywhere Some("n") => {
        Star           "star"             "s" "star"                 "Star this trial" "favourite favorite bookmark"
        Note           "note"             "n" "note"                 "Write a note on this trial" "comment annotate"
        Tags           "tags"             "t" "tags"                 "Tag this trial" ""
        Correct        "correct"          "g" "overrule the grade"   "Overrule the grade, or correct a misread answer" "regrade"
        Pin            "pin"              "p" "pin for comparing"    "Pin this trial to compare others with, or unpin it" ""
    }
    "display" Everywhere Some("d") => {
        Sent           "sent"             "p" "prompt as sent"       "Show the exact prompt sent for the focused stage" "request parameters"
        RightAnswer    "gold"             "a" "right answer"         "Show the right answer before the model has answered" "gold reveal solution"
        Raw            "raw"              "r" "raw text"             "Show raw text in place of Markdown and mathematics" "latex source"
        Fold           "fold"             "t" "fold the thinking"    "Fold or unfold the model's thinking" "hide reasoning"
        Theme          "theme"            "c" "colours"              "Choose the theme" "colours colors dark light"
    }
    "copy" Everywhere Some("y") => {
        Copy           "copy"             "p" "this pane"            "Copy the focused pane" "clipboard yank"
        CopyTrial      "copy-trial"       "t" "the trial as Markdown" "Copy the whole trial as Markdown" "clipboard"
        CopyCommand    "copy-command"     "c" "the variant's command" "Copy the command that reproduces the variant" "clipboard shell"
    }
    "While labelling" Labelling None => {
        Accept         "accept"           "y" "accept"     "Accept the judge's highlight" ""
        Reject         "reject"           "x" "reject"     "Reject the highlight" ""
        Relabel        "relabel"          "a" "relabel"    "Give the highlight another technique" ""
        StartBack      "start-back"       "[" "start"      "Move the start back a word" ""
        StartOn        "start-on"         "]" "start"      "Move the start on a word" ""
        EndBack        "end-back"         "<" "end"        "Move the end back a word" ""
        EndOn          "end-on"           ">" "end"        "Move the end on a word" ""
        UndoLabel      "undo-label"       "u" "undo"       "Undo" ""
        Done           "done"             "d" "done"       "Call the story done, or open it again" ""
        HideJudge      "hide-judge"       "v" "hide judge" "Hide the judge's highlights until you are done" ""
    }
    "In the editor" Editor None => {
        Save           "save"             "ctrl-s"   "save and run" "Save, and run what depends on it" ""
        Race           "try-edit"         "ctrl-t"   "is it better?" "Race the edit against the current version" ""
        Propose        "propose"          "ctrl-p"   "propose edits" "Have the analyst propose versions from the failures" ""
        NextPrompt     "next-prompt"      "ctrl-n"   "next prompt"  "Edit the prompt of the next stage" ""
        Outside        "outside-editor"   "ctrl-o"   "$EDITOR"      "Hand the text to your own editor" ""
        Find           "find"             "ctrl-f"   "find"         "Search in the text" ""
        FindNext       "find-next"        "ctrl-g"   "next"         "Next match" ""
        Undo           "undo"             "ctrl-z"   "undo"         "Undo" ""
        Redo           "redo"             "ctrl-y"   "redo"         "Redo" ""
        Revert         "revert"           "ctrl-r"   "revert"       "Throw the unsaved edit away" ""
    }
}

impl Action {
    pub fn entry(self) -> &'static Entry {
        &ENTRIES[self as usize]
    }

    pub fn moves_cursor(self) -> bool {
        matches!(self, Self::Down | Self::Up | Self::PageDown | Self::PageUp | Self::Top | Self::Bottom)
    }

    /// Which way an action steps: -1 if it goes back, or else 1.
    pub fn direction(self) -> isize {
        use Action::*;
        match self {
            Previous | PreviousFailure | PreviousSample | PreviousPane | Left | StartBack | EndBack => -1,
            _ => 1,
        }
    }
}

/// The entries of each group.
pub fn groups() -> impl Iterator<Item = &'static [Entry]> {
    ENTRIES.chunk_by(|first, second| first.group.title == second.group.title)
}
