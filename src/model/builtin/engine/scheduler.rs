//! Works on several calls to one model at once, within a limit of memory.
//!
//! Writing a token takes as long as fetching all the weights from memory, so each pass over them serves every
//! running call. No reply depends on which calls share its passes, or on what was read before.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;

use anyhow::Result;
use rayon::prelude::*;

use super::LoadedModel;
use super::listener::Listener;
use super::reply::Reply;
use super::sequence::{PAGE, Sequence, page_bytes, pages_in_use};
use crate::model::{Completion, Finish, ModelError, Request, Status};

/// The most tokens of a prompt in one pass. Their numbers stay in a core's cache while the weights pass by.
const BATCH: usize = 64;
/// A call starts only if all running calls then have room to write this many tokens.
const HEADROOM: usize = 256;
/// How many finished calls are remembered, since the next ones often begin with the same text.
const REMEMBERED: usize = 16;

struct Call {
    reply: Reply,
    listener: Listener,
    sequence: Sequence,
    /// How many tokens had been read for other calls when this one started.
    reused: usize,
}

impl Call {
    fn unread(&self) -> usize {
        self.reply.tokens.len() - self.sequence.tokens.len()
    }

    /// Goes on after a pass that gave `logits`. Returns how the reply finished, if it has.
    fn advance(&mut self, logits: &mut [f32], model: &LoadedModel) -> Result<Option<Finish>> {
        self.report_reading()?;
        if self.unread() > 0 {
            return Ok(None);
        }
        self.reply.write_token(logits, &model.vocabulary, &self.listener)
    }

    fn report_reading(&self) -> Result<()> {
        if self.reply.completion.usage.completion_tokens > 0 {
            return Ok(());
        }
        let total = (self.reply.tokens.len() - self.reused) as u32;
        self.listener.status(Status::ReadingPrompt { done: total - self.unread() as u32, total })
    }
}

pub struct Scheduler<'a> {
    model: &'a LoadedModel,
    most_pages: usize,
    waiting: VecDeque<Call>,
    /// The oldest first.
    running: Vec<Call>,
    /// The oldest first.
    remembered: VecDeque<Sequence>,
}

impl<'a> Scheduler<'a> {
    pub fn new(model: &'a LoadedModel, cache_bytes: usize) -> Self {
        let most_pages = cache_bytes / page_bytes(&model.network.config);
        Self { model, most_pages, waiting: VecDeque::new(), running: Vec::new(), remembered: VecDeque::new() }
    }

    /// Answers `calls` until their sender is dropped and all are done.
    pub fn serve(mut self, calls: &Receiver<(Request, Listener)>) {
        loop {
            self.waiting.retain(|call| call.listener.check_cancelled().is_ok());
            self.running.retain(|call| call.listener.check_cancelled().is_ok());
            if self.waiting.is_empty() && self.running.is_empty() {
                let Ok(call) = calls.recv() else { return };
                self.accept(call);
            }
            calls.try_iter().for_each(|call| self.accept(call));
            self.start_waiting_calls();
            self.free_memory();
            if !self.running.is_empty() {
                self.pass();
            }
        }
    }

    fn accept(&mut self, (request, listener): (Request, Listener)) {
        match Reply::new(&request, self.model) {
            Ok(reply) => {
                self.waiting.push_back(Call { reply, listener, sequence: Sequence::default(), reused: 0 })
            }
            Err(error) => listener.finish(Err(self.failure(error))),
        }
    }

    /// Starts calls while the next pass has room. A call that waits for a long prompt to be read can then share it.
    fn start_waiting_calls(&mut self) {
        while self.running.iter().map(Call::unread).sum::<usize>() < BATCH
            && let Some(mut call) = self.waiting.pop_front()
        {
            call.sequence = self.longest_start_of(&call.reply.tokens);
            call.reused = call.sequence.tokens.len();
            if !self.running.is_empty() && !self.has_room_for(&call) {
                return self.waiting.push_front(Call { sequence: Sequence::default(), ..call });
            }
            if call.report_reading().is_ok() {
                self.running.push(call);
            }
        }
    }

    /// The longest start of `tokens` that has been read. The last token is left out, as its logits are needed.
    fn longest_start_of(&self, tokens: &[u32]) -> Sequence {
        let start = &tokens[..tokens.len() - 1];
        let best = self.sequences().max_by_key(|sequence| sequence.shared_with(start));
        best.map(|sequence| sequence.start(sequence.shared_with(start))).unwrap_or_default()
    }

    fn sequences(&self) -> impl Iterator<Item = &Sequence> {
        self.running.iter().map(|call| &call.sequence).chain(&self.remembered)
    }

    fn has_room_for(&self, new: &Call) -> bool {
        let calls = || self.running.iter().chain([new]);
        let growth = |call: &Call| (call.unread() + call.reply.tokens_left().min(HEADROOM)).div_ceil(PAGE);
        pages_in_use(calls().map(|call| &call.sequence)) + calls().map(growth).sum::<usize>()
            <= self.most_pages
    }

    /// Forgets finished calls, and if that is not enough, has the newest calls wait and read their text again later.
    fn free_memory(&mut self) {
        while self.remembered.len() > REMEMBERED || pages_in_use(self.sequences()) > self.most_pages {
            if self.remembered.pop_front().is_some() {
                continue;
            }
            let is_alone = self.running.len() == 1;
            let Some(call) = self.running.pop_if(|_| !is_alone) else { return };
            self.waiting.push_front(Call { sequence: Sequence::default(), ..call });
        }
    }

    /// Passes over the weights once: each running call reads more of its prompt, or writes a token.
    fn pass(&mut self) {
        let mut batch = Vec::new();
        for Call { reply, sequence, .. } in &mut self.running {
            let unread = &reply.tokens[sequence.tokens.len()..];
            let share = unread.len().div_ceil(unread.len().div_ceil(BATCH));
            batch.push((sequence, &unread[..share]));
        }
        let mut logits = self.model.network.read(batch);
        let calls = self.running.par_iter_mut().zip(logits.outer_iter_mut());
        let advanced: Vec<_> = calls
            .map(|(call, logits)| call.advance(logits.into_slice().expect("rows are slices"), self.model))
            .collect();
        for (call, advanced) in std::mem::take(&mut self.running).into_iter().zip(advanced) {
            match advanced {
                Ok(None) => self.running.push(call),
                Ok(Some(finish)) => {
                    self.remembered.push_back(call.sequence);
                    call.listener.finish(Ok(Completion { finish, ..call.reply.completion }));
                }
                Err(error) => call.listener.finish(Err(self.failure(error))),
            }
        }
    }

    fn failure(&self, error: anyhow::Error) -> ModelError {
        let message = format!("{}: {error:#}", self.model.name);
        match error.downcast::<ModelError>() {
            Ok(error) => ModelError { message, ..error },
            Err(_) => ModelError::call(message),
        }
    }
}
