//! The messages that wait for the server. An edit among them stops the assembly that is running.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use lsp_server::Message;

pub enum Next {
    Message(Message),
    Idle,
    Closed,
}

#[derive(Default)]
pub struct Inbox {
    waiting: Mutex<VecDeque<Next>>,
    arrival: Condvar,
    /// Whether an edit is waiting.
    pub is_stale: Arc<AtomicBool>,
}

impl Inbox {
    /// One that a thread of its own fills.
    pub fn new(messages: impl Iterator<Item = Message> + Send + 'static) -> Arc<Self> {
        let inbox = Arc::new(Self::default());
        let filled = inbox.clone();
        thread::spawn(move || {
            for next in messages.map(Next::Message).chain([Next::Closed]) {
                let mut waiting = filled.lock();
                filled.is_stale.fetch_or(is_edit(&next), Ordering::Relaxed);
                waiting.push_back(next);
                filled.arrival.notify_one();
            }
        });
        inbox
    }

    pub fn next(&self, patience: Duration) -> Next {
        let waited = self.arrival.wait_timeout_while(self.lock(), patience, |it| it.is_empty());
        let mut waiting = waited.unwrap_or_else(PoisonError::into_inner).0;
        let next = waiting.pop_front().unwrap_or(Next::Idle);
        self.is_stale.store(waiting.iter().any(is_edit), Ordering::Relaxed);
        next
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Next>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_edit(next: &Next) -> bool {
    matches!(next, Next::Message(Message::Notification(it)) if it.method == "textDocument/didChange")
}
