//! What the text in the editor will become.

use super::Target;
use super::text::EditedText;
use crate::method::analyst::listed_causes;
use crate::method::{self, Setup, Text};
use crate::prompt::Template;
use crate::question::{self, letter};
use crate::text::{self, Mode};
use crate::trial::{ModelRole, StageName, StageSpec};
use crate::tui::Session;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Goal, Passage, Reader, padded, words};
use crate::workspace::Editable;

const QUESTION_FORM: &str = "Type or paste a question. Options and the right answer are optional:\n\n\
    Which is a noble gas?\nA) nitrogen\nB) argon\nAnswer: B\n\nFor a number, end with a line such as Answer: 2.5. \
    Without an answer the question is unscored.";
const BY_SENTENCE: &str =
    "This story was judged sentence by sentence. Once you save a change, the judge gets this prompt instead.";
const METHOD_FORM: &str = "[[stage]]\nname = \"critique\"\nrole = \"solver\"   # or narrator\ndraws = 2\n\
    prompt = '''\n{{ narrative }}\n\nWhere might this mislead?\n'''\n\n\
    A prompt may use question, options, techniques, definitions, format and any earlier stage. \
    A stage without one takes the prompt of its name. The last stage answers, by majority if it has several draws.";
const TECHNIQUE_FORM: &str = "[[technique]]\nname = \"personification\"\ntag = \"PE\"\ndefinition = \"a thing is given human wishes or acts\"";

pub fn is_list_of_causes(stage: &StageSpec) -> bool {
    stage.rules.offered.is_empty() && stage.name != StageName::SYSTEM
}

/// Makes the preview. The reader is scrolled to where the preview has just changed.
pub fn passages<'a>(session: &Session, edited: &'a EditedText, reader: &mut Reader) -> Vec<Passage<'a>> {
    let text = edited.get();
    let theme = &session.ui.theme;
    match &edited.target {
        Target::Editable(Editable::Prompt { stage, .. }) if is_list_of_causes(stage) => causes(theme, &text),
        Target::Editable(Editable::Prompt { stage, .. }) => prompt(session, stage, edited, reader),
        Target::Editable(Editable::File(which)) => file(session, which, &text),
        Target::Text(..) => vec![Passage::new(text, Mode::Markdown)],
        Target::Sentence(_, point) => {
            let start =
                text::sentences(&point.before).iter().rev().nth(3).map_or(0, |sentence| sentence.start);
            let last_sentences = Passage::prose(point.before[start..].trim_end()).styled(theme.dim);
            vec![last_sentences, Passage::new(text, Mode::Markdown).tight()]
        }
        Target::Question => own_question(theme, &text),
    }
}

fn prompt<'a>(
    session: &Session,
    stage: &StageSpec,
    edited: &EditedText,
    reader: &mut Reader,
) -> Vec<Passage<'a>> {
    let (text, saved) = (&*edited.get(), &edited.saved);
    let (theme, setup) = (&session.ui.theme, session.shown_setup());
    let template = match Template::parse(&stage.rules, text) {
        Ok(template) => template,
        Err(error) => {
            let start: usize = text.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
            let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
            let marked = Passage::new(text.to_owned(), Mode::Template).marked([(start..end, theme.removed)]);
            return vec![Passage::note(error.to_string(), theme.bad.bold()), marked];
        }
    };
    let render = |template: &Template| method::preview(&setup, stage, template, session.trial());
    let rendered = render(&template);
    if let Some(shown) = reader.main().map(|main| main.document.source()).filter(|shown| *shown != rendered) {
        let same = shown.bytes().zip(rendered.bytes()).take_while(|(old, new)| old == new).count();
        reader.goal = Some(Goal::Bytes(same.saturating_sub(1)..same + 1));
    }
    let mut passages = Vec::new();
    if stage.name == StageName::JUDGE && matches!(&session.trial().judgement, Some(Ok(it)) if it.by_sentence)
    {
        passages.push(Passage::note(BY_SENTENCE, theme.warn));
    }
    for missing in template.left_out() {
        let warning = format!("No {{{{ {missing} }}}}: the model will not see it.");
        passages.push(Passage::note(warning, theme.warn).tight());
    }
    let added =
        Template::parse(&stage.rules, saved).map(|saved| text::word_diff(&render(&saved), &rendered).added);
    let marks = added.unwrap_or_default().into_iter().map(|bytes| (bytes, theme.added));
    passages.push(Passage::new(rendered, Mode::Raw).main().marked(marks));
    passages
}

fn causes(theme: &Theme, list: &str) -> Vec<Passage<'static>> {
    match listed_causes(list) {
        Ok(causes) => {
            let rows = causes
                .into_iter()
                .map(|cause| Passage::row(words(cause.name + "  ", theme.key), cause.meaning));
            rows.collect()
        }
        Err(error) => vec![Passage::note(format!("line {}: {}", error.line, error.cause), theme.bad.bold())],
    }
}

fn own_question(theme: &Theme, text: &str) -> Vec<Passage<'static>> {
    let question = match question::typed(text) {
        _ if text.is_empty() => return vec![Passage::note(QUESTION_FORM, theme.dim)],
        Err(why) => return vec![Passage::note(why.to_string(), theme.bad)],
        Ok(question) => question,
    };
    let mut passages = vec![Passage::new(question.text, Mode::Question)];
    for (index, option) in question.options.into_iter().enumerate() {
        let label = words(format!("{}  ", letter(index)), theme.key);
        passages.push(Passage::new(option, Mode::Question).labelled(label).tight());
    }
    let right = match question.gold {
        Some(gold) => format!("Right answer: {gold} ({})", question.kind.name()),
        None => "No right answer: unscored.".into(),
    };
    passages.push(Passage::note(right, theme.accent));
    passages
}

fn file(session: &Session, which: &Text, text: &str) -> Vec<Passage<'static>> {
    let (theme, is_method) = (&session.ui.theme, *which != Text::Techniques);
    let mut passages = match Editable::File(which.clone()).tried_in(session.shown_setup(), text) {
        Err(why) => vec![Passage::note(why, theme.bad.bold())],
        Ok(setup) if is_method => stages(theme, &setup),
        Ok(setup) => techniques(theme, &setup),
    };
    let (heading, form) =
        if is_method { ("To add a stage", METHOD_FORM) } else { ("To add one", TECHNIQUE_FORM) };
    passages.extend([Passage::note(heading, theme.heading), Passage::note(form, theme.dim).tight()]);
    passages
}

fn stages(theme: &Theme, setup: &Setup) -> Vec<Passage<'static>> {
    let (method, variant) = (&setup.method, setup.variant());
    let width = method.stages.iter().map(|stage| text::width(stage.name.as_str())).max().unwrap_or(0) + 2;
    let mut passages =
        vec![Passage::note(format!("Calls in a trial: {}", method.calls().count()), theme.heading)];
    for stage in &method.stages {
        let mut facts =
            vec![if stage.role == ModelRole::Narrator { "narrator" } else { "solver" }.to_owned()];
        facts.extend(stage.draws.filter(|&draws| draws > 1).map(|draws| format!("{draws} samples")));
        if stage.own_wording.is_none() {
            facts.push(format!("{}.md", stage.name));
        }
        let reads: Vec<&str> = variant.stages_read_by(stage).into_iter().map(|name| name.as_str()).collect();
        if !reads.is_empty() {
            facts.push(format!("reads {}", reads.join(", ")));
        }
        if Some(stage.name) == method.narrative {
            facts.push("judged".into());
        }
        passages.push(Passage::row(words(padded(stage.name.as_str(), width), theme.key), facts.join(" · ")));
    }
    let warnings = setup.check().unwrap_or_default();
    passages.extend(warnings.into_iter().map(|warning| Passage::note(warning, theme.warn)));
    passages
}

fn techniques(theme: &Theme, setup: &Setup) -> Vec<Passage<'static>> {
    let mut passages = Vec::new();
    for technique in setup.library.techniques().into_iter().flat_map(|known| known.iter()) {
        let tag = words(padded(technique.tag(), 4), theme.tag(technique).bold());
        passages.push(Passage::row(tag, format!("{}: {}", technique.words(), technique.definition())));
    }
    passages
}
