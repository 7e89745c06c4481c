//! The narrative, shaded by what taking each part out does to the rate of right answers.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Frame, words};
use super::passage::Passage;
use crate::analysis::{self, Blame, Tally};
use crate::probe::BlamePlan;
use crate::trial::Outcome;
use crate::tui::state::{Hit, Page, Probed};

/// An error says nothing about the narrative, so it is left out.
fn tally(arm: &[Probed]) -> Tally {
    let scored = arm.iter().flatten().filter(|(_, score)| score.is_some());
    Tally {
        right: scored.clone().filter(|(outcome, _)| *outcome == Outcome::Correct).count() as u32,
        of: scored.count() as u32,
    }
}

pub fn draw(canvas: &mut Canvas<'_>, page: &Page, plan: &BlamePlan, ended: &[Probed], area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let tallies: Vec<Tally> = ended.chunks(plan.samples as usize).map(tally).collect();
    let Some((whole, without)) = tallies.split_first() else { return };
    let blames = analysis::blame(*whole, without);
    let done = ended.iter().flatten().count();
    let errors = done - tallies.iter().map(|tally| tally.of as usize).sum::<usize>();
    let finished = done == ended.len();
    let status = words(format!("{done} of {} samples", ended.len()), theme.dim).into();
    let inside = canvas
        .pane(area, Frame { status, ..Frame::titled(format!("Blame {}", plan.jobs[0].question.id), true) });

    let mut passages = vec![
        match finding(&blames) {
            _ if !finished => {
                let (text, style) = super::status::unfinished(app, page);
                Passage::note(text, style)
            }
            _ if whole.of == 0 => Passage::note("No sample could be scored.", theme.bad),
            Some(finding) => Passage::note(finding, theme.warn.bold()),
            None => Passage::note(
                format!("No part's effect can be told from noise, allowing for the {} tried.", blames.len()),
                Style::new().bold(),
            ),
        },
        Passage::note(
            format!("With the whole narrative, {} of {} fresh samples are right.", whole.right, whole.of),
            Style::new(),
        )
        .tight(),
    ];
    passages.extend((errors > 0).then(|| {
        Passage::note(format!("{errors} samples ended in error and are left out."), theme.bad).tight()
    }));
    for (number, ((bytes, tally), blame)) in (1..).zip(plan.parts.iter().zip(without).zip(&blames)) {
        let sure = finished && blame.significant;
        let mut counts = format!("Without part {number}: {} of {} right", tally.right, tally.of);
        if finished {
            counts += &format!(
                ", {:+.0} points, p {}{}",
                100.0 * blame.change,
                analysis::p_text(blame.p),
                if sure { "" } else { " (may be noise)" }
            );
        }
        passages.push(Passage::note(counts, if sure { theme.warn.bold() } else { theme.dim }));
        // A part whose removal helps is the bad one. What may be noise is shaded faintly.
        let shade = theme.heat(-blame.change * if sure { 1.0 } else { 0.29 });
        passages
            .push(Passage::prose(app, plan.narrative.get(bytes.clone()).unwrap_or("")).styled(shade).tight());
    }
    canvas.hit(area, Hit::Pane(0));
    canvas.read(&page.readers[0], inside, &passages, false);
}

fn finding(blames: &[Blame]) -> Option<String> {
    let sure = (1..).zip(blames).filter(|(_, blame)| blame.significant);
    let each = sure.map(|(number, blame)| {
        format!("Part {number} {} the model.", if blame.change > 0.0 { "misleads" } else { "helps" })
    });
    Some(each.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}
