//! What a method's file or the techniques' says, beside the editor.

use ratatui::style::Style;

use crate::method::{Setup, Text};
use crate::text::{self, Mode};
use crate::trial::{ModelRole, StageSpec};
use crate::tui::session::Session;
use crate::tui::widgets::{Passage, padded, words};

const METHOD_FORM: &str = "[[stage]]\nname = \"critique\"\nrole = \"solver\"   # or narrator\ndraws = 2\nprompt = '''\n{{ narrative }}\n\nWhere might this mislead?\n'''";
const METHOD_RULES: &str = "A prompt may use question, options, techniques, definitions, format and any earlier stage. \
    A stage without one takes the prompt of its name. The last stage answers, by majority if it has several draws.";
const TECHNIQUE_FORM: &str = "[[technique]]\nname = \"personification\"\ntag = \"PE\"\ndefinition = \"a thing is given human wishes or acts\"";

pub fn passages(session: &Session, which: &Text, text: &str) -> Vec<Passage<'static>> {
    let theme = &session.theme;
    let is_method = *which != Text::Techniques;
    let mut passages = match session.with_file(which, text) {
        Err(why) => vec![Passage::note(why, theme.bad.bold())],
        Ok(setup) if is_method => stages(session, &setup),
        Ok(setup) => techniques(session, &setup),
    };
    let (heading, form) =
        if is_method { ("To add a stage", METHOD_FORM) } else { ("To add one", TECHNIQUE_FORM) };
    passages.push(Passage::note(heading, theme.heading));
    passages.push(Passage::new(form, Mode::Raw).styled(theme.dim).tight());
    passages.extend(is_method.then(|| Passage::note(METHOD_RULES, theme.dim)));
    passages
}

fn stages(session: &Session, setup: &Setup) -> Vec<Passage<'static>> {
    let (theme, method, variant) = (&session.theme, &setup.method, setup.variant());
    let width = method.stages.iter().map(|stage| text::width(stage.name.as_str())).max().unwrap_or(0) + 2;
    let row = |stage: &StageSpec| {
        let reads: Vec<&str> = variant.stages_read_by(stage).into_iter().map(|name| name.as_str()).collect();
        let facts = [
            Some(if stage.role == ModelRole::Narrator { "narrator" } else { "solver" }.to_owned()),
            stage.draws.filter(|&draws| draws > 1).map(|draws| format!("{draws} draws")),
            stage.own_wording.is_none().then(|| format!("{}.md", stage.name)),
            (!reads.is_empty()).then(|| format!("reads {}", reads.join(", "))),
            (Some(stage.name) == method.narrative).then(|| "judged".into()),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        Passage::note(facts, Style::new())
            .labelled(words(padded(stage.name.as_str(), width), theme.key))
            .tight()
    };
    let heading = Passage::note(format!("Calls in a trial: {}", method.calls().count()), theme.heading);
    let warnings =
        setup.check().unwrap_or_default().into_iter().map(|warning| Passage::note(warning, theme.warn));
    [heading].into_iter().chain(method.stages.iter().map(row)).chain(warnings).collect()
}

fn techniques(session: &Session, setup: &Setup) -> Vec<Passage<'static>> {
    let known = setup.library.techniques().into_iter().flat_map(|known| known.iter());
    known
        .map(|technique| {
            let tag = words(padded(technique.tag(), 4), session.theme.tag(technique).bold());
            Passage::note(format!("{}: {}", technique.words(), technique.definition()), Style::new())
                .labelled(tag)
                .tight()
        })
        .collect()
}
