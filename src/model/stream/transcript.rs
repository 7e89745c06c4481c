//! A model's text as it grows, split into reasoning and reply.

use super::markers::{BARE, MARKERS, Markers, STARTS};
use crate::model::{Finish, Progress};

#[derive(Debug, Default)]
pub struct Transcript {
    pub reply: String,
    pub reasoning: String,
    /// The mark that closed thinking which the text never opened, so that the prompt must have.
    pub lone_closing_mark: Option<&'static str>,
    /// What may be the start of a tag.
    held: String,
    /// Inside a pair of markers: which, and where its text begins in `reasoning`.
    opened: Option<(&'static Markers, usize)>,
    /// A tag has closed, so white space before the reply only sets the two apart.
    closed: bool,
    /// Those whose opening mark stood in the reply as mere text, so that the closing one is text too.
    quoted: Vec<&'static Markers>,
    reported_reply: usize,
    reported_reasoning: usize,
    /// Text already reported has moved.
    moved: bool,
}

impl Transcript {
    /// Takes text that the server marked as reasoning.
    pub fn push_reasoning(&mut self, text: &str) {
        // Some servers let the opening mark through, and then send the thinking apart and no closing one.
        if !text.is_empty()
            && self.opened.take_if(|(_, start)| self.reasoning[*start..].trim().is_empty()).is_some()
        {
            self.closed = true;
        }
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
        while let Some(at) = rest.find(STARTS) {
            let (before, tag) = rest.split_at(at);
            self.append(before);
            let found = self.marks().find(|(_, mark)| tag.starts_with(mark));
            rest = if let Some((markers, mark)) = found {
                if mark == markers.open {
                    self.open(markers)
                } else {
                    self.close_tag(mark)
                }
                &tag[mark.len()..]
            } else if self.marks().any(|(_, mark)| mark.starts_with(tag)) {
                self.held.push_str(tag);
                return;
            } else {
                let (first, after) = tag.split_at(tag.ceil_char_boundary(1));
                self.append(first);
                after
            };
        }
        self.append(rest);
    }

    /// The marks that would mean something here.
    fn marks(&self) -> impl Iterator<Item = (&'static Markers, &'static str)> {
        let (inside, at_start) =
            (self.opened.map(|(markers, _)| markers), self.reply.trim_start().is_empty());
        let may_be_inside = !self.closed && self.reasoning.is_empty();
        MARKERS.iter().filter(move |markers| inside.is_none_or(|open| open == *markers)).flat_map(
            move |markers| {
                let closes = markers.anywhere
                    || inside.is_some()
                    || at_start
                    || (may_be_inside && self.quoted.iter().all(|quoted| quoted.close != markers.close));
                let closers = markers.close.iter().copied().filter(move |_| closes);
                [markers.open].into_iter().chain(closers).map(move |mark| (markers, mark))
            },
        )
    }

    /// Ends the text.
    pub fn close(&mut self, finish: Finish) {
        let held = std::mem::take(&mut self.held);
        self.append(&held);
        // A tag that a finished reply opens midway and never closes was only being talked about.
        if let Some((markers, start)) = self.opened.take()
            && finish == Finish::Complete
            && !self.reply.is_empty()
        {
            self.reply.push_str(markers.open);
            self.reply.push_str(&self.reasoning.split_off(start));
            self.moved = true;
        }
        if let Some((thought, reply)) =
            self.reply.strip_prefix(BARE.0).and_then(|rest| rest.rsplit_once(BARE.1))
        {
            self.reasoning += thought;
            self.reply = reply.trim_start().into();
            self.moved = true;
        }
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
        match self.opened {
            Some(_) => self.reasoning.push_str(text),
            None if self.closed && self.reply.is_empty() => self.reply.push_str(text.trim_start()),
            None => self.reply.push_str(text),
        }
    }

    fn open(&mut self, markers: &'static Markers) {
        if !markers.anywhere && self.opened.is_none() && !self.reply.trim_start().is_empty() {
            self.quoted.push(markers);
            return self.append(markers.open);
        }
        if !self.reply.is_empty() && self.reply.trim_start().is_empty() {
            self.reply.clear();
            self.moved = true;
        }
        self.opened.get_or_insert((markers, self.reasoning.len()));
    }

    fn close_tag(&mut self, mark: &'static str) {
        // Some chat templates write the opening tag themselves, so the reply begins inside it.
        if self.opened.take().is_none() && !self.closed && self.reasoning.is_empty() {
            self.reasoning = std::mem::take(&mut self.reply);
            self.lone_closing_mark = Some(mark);
            self.moved = true;
        }
        self.closed = true;
    }
}

fn unreported<'a>(text: &'a str, reported: &mut usize) -> Option<&'a str> {
    text.get(std::mem::replace(reported, text.len())..).filter(|new| !new.is_empty())
}
