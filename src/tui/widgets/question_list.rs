//! What lists of questions share.

use std::collections::HashMap;
use std::sync::Arc;

use crate::question::Question;
use crate::text;

/// The width of the widest id. Only the first thousand are measured, as more would slow every frame.
pub fn id_width(questions: &[Arc<Question>]) -> usize {
    questions.iter().take(1000).map(|question| text::width(&question.id)).max().unwrap_or(0)
}

/// The first words of questions, kept by their source, since a screenful of LaTeX takes most of a frame.
#[derive(Default)]
pub struct QuestionOpenings(HashMap<String, String>);

impl QuestionOpenings {
    pub fn of(&mut self, question: &str) -> &str {
        let source = &question[..question.floor_char_boundary(1200)];
        self.0.entry(source.into()).or_insert_with(|| text::clip(&text::inline(source), 320).into_owned())
    }
}
