//! The tokens that come next. A layer of the [`input`](super::input) gives a line of them at a time,
//! so that taking one costs next to nothing.

use super::Token;

/// So many tokens are enough for one filling. The rest of a longer line waits for the next.
pub const BATCH: usize = 256;

#[derive(Clone, Default)]
pub struct Queue {
    /// Those before `at` have been taken.
    pub tokens: Vec<Token>,
    pub at: usize,
}

impl Queue {
    #[inline(always)]
    pub fn rest(&self) -> &[Token] {
        &self.tokens[self.at..]
    }

    /// Puts tokens before the rest.
    pub fn put_first(&mut self, first: &[Token]) {
        if self.at < first.len() {
            // With as much room again as is in use, a long line is moved only a few times.
            let room = first.len() + self.rest().len();
            self.tokens.splice(..self.at, std::iter::repeat_n(first[0], room));
            self.at = room;
        }
        self.at -= first.len();
        self.tokens[self.at..][..first.len()].copy_from_slice(first);
    }
}
