//! A model's text as it grows, split into reasoning and reply.

use crate::model::{Finish, Progress};

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Debug, Default)]
pub struct Transcript {
    pub reply: String,
    pub reasoning: String,
    /// What may be the start of a tag.
    held: String,
    /// Inside `<think>`: where its text begins in `reasoning`.
    opened_at: Option<usize>,
    /// A tag has closed, so white space before the reply only sets the two apart.
    closed: bool,
    reported_reply: usize,
    reported_reasoning: usize,
    /// Text already reported has moved.
    moved: bool,
}

impl Transcript {
    /// Takes text that the server marked as reasoning.
    pub fn push_reasoning(&mut self, text: &str) {
        self.reasoning.push_str(text);
    }

    /// Takes text that may hold tags, or parts of them.
    pub fn push_content(&mut self, text: &str) {
        let joined;
        let mut rest = if self.held.is_empty() {
            text
        } else {
            joined = std::mem::take(&mut self.held) + text;
            &joined
        };
        while let Some(at) = rest.find('<') {
            let (before, tag) = rest.split_at(at);
            self.append(before);
            rest = if let Some(after) = tag.strip_prefix(OPEN) {
                self.open();
                after
            } else if let Some(after) = tag.strip_prefix(CLOSE) {
                self.close_tag();
                after
            } else if OPEN.starts_with(tag) || CLOSE.starts_with(tag) {
                self.held.push_str(tag);
                return;
            } else {
                self.append("<");
                &tag[1..]
            };
        }
        self.append(rest);
    }

    /// Ends the text.
    pub fn close(&mut self, finish: Finish) {
        let held = std::mem::take(&mut self.held);
        self.append(&held);
        // A tag that a finished reply opens midway and never closes was only being talked about.
        if let Some(start) = self.opened_at.take()
            && finish == Finish::Complete
            && !self.reply.is_empty()
        {
            self.reply.push_str(OPEN);
            self.reply.push_str(&self.reasoning.split_off(start));
            self.moved = true;
        }
    }

    /// An empty reply is of use only as a record that the cap fell inside reasoning, shown or hidden.
    pub fn is_usable(&self, finish: Finish, counted_tokens: u32) -> bool {
        let reasoned = !self.reasoning.is_empty() || counted_tokens > 0;
        !self.reply.trim().is_empty() || (finish == Finish::CutOff && reasoned)
    }

    pub fn size(&self) -> usize {
        self.reply.len() + self.reasoning.len()
    }

    /// Reports what has changed since the last report.
    pub fn report(&mut self, progress: &mut (dyn FnMut(Progress<'_>) + Send)) {
        if std::mem::take(&mut self.moved) && self.reported_reply + self.reported_reasoning > 0 {
            (self.reported_reply, self.reported_reasoning) = (0, 0);
            progress(Progress::Restart);
        }
        if let Some(new) = unreported(&self.reasoning, &mut self.reported_reasoning) {
            progress(Progress::Reasoning(new));
        }
        if let Some(new) = unreported(&self.reply, &mut self.reported_reply) {
            progress(Progress::Reply(new));
        }
    }

    fn append(&mut self, text: &str) {
        match self.opened_at {
            Some(_) => self.reasoning.push_str(text),
            None if self.closed && self.reply.is_empty() => self.reply.push_str(text.trim_start()),
            None => self.reply.push_str(text),
        }
    }

    fn open(&mut self) {
        if !self.reply.is_empty() && self.reply.trim_start().is_empty() {
            self.reply.clear();
            self.moved = true;
        }
        self.opened_at.get_or_insert(self.reasoning.len());
    }

    fn close_tag(&mut self) {
        // Some chat templates write the opening tag themselves, so the reply begins inside it.
        if self.opened_at.take().is_none() && !self.closed && self.reasoning.is_empty() {
            self.reasoning = std::mem::take(&mut self.reply);
            self.moved = true;
        }
        self.closed = true;
    }
}

fn unreported<'a>(text: &'a str, reported: &mut usize) -> Option<&'a str> {
    text.get(std::mem::replace(reported, text.len())..).filter(|new| !new.is_empty())
}
