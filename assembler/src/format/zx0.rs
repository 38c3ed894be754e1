//! The compressor for ZX0, version 2, forward.
//!
//! A stream is runs of literal bytes and copies of earlier bytes. A copy that follows literals is
//! much cheaper if it *repeats* the offset of the copy before, so the cheapest way to a position
//! is not enough to know. The search also keeps the cheapest way that ends with each offset, and
//! takes it up again where that offset next matches. Only a bounded number of offsets is tried at
//! each position, so the time is close to linear.

const LARGEST_OFFSET: usize = 255 * 128;
/// So many bytes are searched at a time, which bounds the memory.
const BLOCK: usize = 1 << 16;
/// How many of the nearest places that start with the same two bytes are tried.
const NEAREST: usize = 128;
/// How many of the most similar places are tried, on each side in sorted order.
const SIMILAR: usize = 32;
/// The most literals that are looked past for a repeat.
const LONGEST_GAP: usize = 64;
/// A long copy is cut short only so near to one of its ends.
const EDGE: usize = 40;
/// No way that is so many bits behind is followed.
const HOPELESS: usize = 24;
/// A repeat is followed unless it costs so many bits more than naming its offset again,
/// which a copy of one byte cannot do.
const SLACK: usize = 10;
const NEVER: usize = usize::MAX / 2;

/// Compresses `data`. It gives up as soon as `may_spend` refuses some steps of work.
pub(crate) fn compress(
    data: &[u8],
    may_spend: &mut dyn FnMut(usize) -> bool,
) -> Result<Vec<u8>, String> {
    if data.is_empty() {
        return Err("there are no bytes to compress, and ZX0 cannot hold fewer than one".into());
    }
    let mut stream = Stream { offset: 1, ..Stream::default() };
    for start in (0..data.len()).step_by(BLOCK) {
        let base = start.saturating_sub(LARGEST_OFFSET);
        let window = &data[base..data.len().min(start + BLOCK)];
        let way = Search::new(window, start - base).run(may_spend);
        for step in way.ok_or("the compression takes too much work")? {
            stream.literals(&data[stream.done..base + step.start]);
            stream.copy(step.offset, step.end - step.start);
        }
    }
    stream.literals(&data[stream.done..]);
    Ok(stream.finish())
}

/// The bits of a number in Elias's gamma code.
#[inline(always)]
fn gamma_bits(number: usize) -> usize {
    127 - 2 * (number as u64).leading_zeros() as usize
}

#[inline(always)]
fn literal_bits(count: usize) -> usize {
    1 + gamma_bits(count) + 8 * count
}

/// The bits of a copy with a new offset, but for its length.
#[inline(always)]
fn offset_bits(offset: usize) -> usize {
    8 + gamma_bits((offset + 127) >> 7)
}

/// The compressed bytes. Bits fill a byte that is set aside when the first of them is due.
#[derive(Default)]
struct Stream {
    bytes: Vec<u8>,
    /// The byte that takes the next bit, and that bit's mask.
    room: (usize, u8),
    /// How many bytes of the input it holds.
    done: usize,
    offset: usize,
    ends_in_literals: bool,
}

impl Stream {
    fn bit(&mut self, is_set: bool) {
        if self.room.1 == 0 {
            self.room = (self.bytes.len(), 0x80);
            self.bytes.push(0);
        }
        self.bytes[self.room.0] |= self.room.1 * u8::from(is_set);
        self.room.1 >>= 1;
    }

    fn bits(&mut self, bits: impl Iterator<Item = bool>) {
        bits.for_each(|it| self.bit(it));
    }

    fn literals(&mut self, bytes: &[u8]) {
        self.ends_in_literals = !bytes.is_empty();
        if self.ends_in_literals {
            if self.done > 0 {
                self.bit(false);
            }
            self.bits(gamma(bytes.len(), false));
            self.bytes.extend(bytes);
            self.done += bytes.len();
        }
    }

    fn copy(&mut self, offset: usize, length: usize) {
        let repeats = self.ends_in_literals && offset == self.offset;
        self.bit(!repeats);
        if repeats {
            self.bits(gamma(length, false));
        } else {
            self.bits(gamma(offset.div_ceil(128), true));
            // The offset's byte has room for the first bit of the length.
            let mut bits = gamma(length - 1, false);
            self.bytes
                .push((offset.wrapping_neg() << 1) as u8 | u8::from(bits.next() == Some(true)));
            self.bits(bits);
        }
        (self.offset, self.done) = (offset, self.done + length);
    }

    fn finish(mut self) -> Vec<u8> {
        self.bit(true);
        self.bits(gamma(256, true));
        self.bytes
    }
}

/// The interlaced gamma code: a 0 before each binary digit but the first, and then a 1.
fn gamma(number: usize, inverted: bool) -> impl Iterator<Item = bool> {
    let digit = move |place: u32| [false, (number >> place & 1 == 1) != inverted];
    (0..number.ilog2()).rev().flat_map(digit).chain([true])
}

/// Tells where else the bytes at a position occur, and for how long.
struct Index {
    /// The eight bytes from each position on.
    words: Vec<u64>,
    /// In table n, two positions have the same rank if their next 8 × 2ⁿ bytes are the same.
    /// In the last table all ranks differ.
    ranks: Vec<Vec<u32>>,
    /// The positions, in the order of the last table.
    sorted: Vec<usize>,
    /// For each position, the nearest one before it with the same two bytes, or `NEVER`.
    earlier: Vec<usize>,
}

impl Index {
    fn new(data: &[u8]) -> Self {
        let size = data.len();
        let mut words = vec![0; size + 1];
        for at in (0..size).rev() {
            words[at] = words[at + 1] >> 8 | u64::from(data[at]) << 56;
        }
        let (mut latest, mut earlier) = (vec![0_u32; 1 << 16], vec![NEVER; size]);
        for at in 0..size {
            let before = std::mem::replace(&mut latest[(words[at] >> 48) as usize], at as u32 + 1);
            earlier[at] = (before as usize).checked_sub(1).unwrap_or(NEVER);
        }
        let mut keyed: Vec<(u64, usize)> = words.iter().copied().zip(0..size).collect();
        keyed.sort_unstable_by_key(|it| it.0);
        let mut ranks = Vec::new();
        loop {
            let (mut table, mut rank) = (vec![0; size + 1], 0);
            for group in keyed.chunk_by(|a, b| a.0 == b.0) {
                rank += 1;
                group.iter().for_each(|it| table[it.1] = rank);
            }
            let reach = 8 << ranks.len();
            for group in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
                // Past the end, shorter tails come first, so that they differ too.
                let later =
                    |at: usize| table.get(at + reach).map_or(size - at, |&it| it as usize + size);
                group.iter_mut().for_each(|it| it.0 = later(it.1) as u64);
                group.sort_unstable_by_key(|it| it.0);
            }
            keyed
                .iter_mut()
                .for_each(|it| it.0 = u64::from(table[it.1]) << 32 | it.0 & 0xFFFF_FFFF);
            ranks.push(table);
            if rank as usize == size {
                return Self {
                    words,
                    ranks,
                    sorted: keyed.iter().map(|it| it.1).collect(),
                    earlier,
                };
            }
        }
    }

    /// Where the bytes from `at` on stop being the same as those `offset` before them.
    #[inline(always)]
    fn end_of_match(&self, mut at: usize, offset: usize) -> usize {
        let (words, size) = (&self.words[..], self.sorted.len());
        if words[at] == words[at - offset] {
            let mut level = self.ranks.len();
            while level > 0 && at < size {
                level -= 1;
                if self.ranks[level][at] == self.ranks[level][at - offset] {
                    at += 8 << level;
                }
            }
        }
        if at < size {
            at += (words[at] ^ words[at - offset]).leading_zeros() as usize / 8;
        }
        if at < size { at } else { size }
    }

    /// The next position, not far after `from`, whose byte is the one `offset` before it.
    #[inline(always)]
    fn next_match(&self, from: usize, offset: usize) -> Option<usize> {
        const LOW_BITS: u64 = 0x7F7F_7F7F_7F7F_7F7F;
        let (words, mut at) = (&self.words[..], from);
        while at < from + LONGEST_GAP && at < words.len() {
            let difference = words[at] ^ words[at - offset];
            let same = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
            if same != 0 {
                at += same.leading_zeros() as usize / 8;
                return if at + 1 < words.len() { Some(at) } else { None };
            }
            at += 8;
        }
        None
    }
}

/// A copy, as the end of a way to encode all bytes up to its own last.
#[derive(Clone, Copy)]
struct Step {
    /// The bits of the whole way.
    bits: usize,
    start: usize,
    end: usize,
    offset: usize,
    /// The index in [`Search::steps`] of the copy before.
    previous: usize,
}

/// The search for the cheapest way through a block.
struct Search {
    index: Index,
    /// Where the block starts. Bytes before that can only be copied from.
    first: usize,
    /// For each position, the cheapest way whose last copy ends there. Then come the steps that a
    /// repeat follows.
    steps: Vec<Step>,
    /// For each offset, the cheapest way to the end of its latest match.
    by_offset: Vec<Step>,
    /// For each position, the first of a list of the offsets that match again there, or 0.
    waiting: Vec<usize>,
    /// For each offset, the next in its list.
    next_waiting: Vec<usize>,
    /// The ends of the copies that could be the best for literals to follow.
    literal_starts: Vec<usize>,
    /// A bit for each place in [`Index::sorted`] whose position can be copied from.
    in_reach: Vec<u64>,
    /// For each size of an offset's code, the end and the offset of the longest match here.
    longest: [(usize, usize); 8],
    /// The furthest end of a step.
    furthest: usize,
    /// The steps of work that have not been charged yet.
    work: usize,
}

impl Search {
    fn new(window: &[u8], first: usize) -> Self {
        let none = Step { bits: NEVER, start: 0, end: 0, offset: 0, previous: 0 };
        let (size, offsets) = (window.len(), window.len().min(LARGEST_OFFSET) + 1);
        let mut search = Self {
            index: Index::new(window),
            first,
            steps: vec![none; size + 1],
            by_offset: vec![none; offsets],
            waiting: vec![0; size],
            next_waiting: vec![0; offsets],
            literal_starts: Vec::new(),
            in_reach: vec![0; size / 64 + 1],
            longest: [(0, 0); 8],
            furthest: first,
            work: 2_000 + size * 20,
        };
        search.steps[first] = Step { bits: 0, start: first, end: first, ..none };
        // A stream starts as if after a copy with the offset 1.
        if first == 0 {
            search.by_offset[1] = search.steps[0];
            search.wait(1, 1);
        }
        search
    }

    /// The copies of the cheapest way.
    fn run(&mut self, may_spend: &mut dyn FnMut(usize) -> bool) -> Option<Vec<Step>> {
        let size = self.index.sorted.len();
        for at in 0..size {
            if at >= self.first {
                let (bits, previous) = self.cheapest_way(at);
                let ahead = if self.furthest > at { self.steps[self.furthest].bits } else { NEVER };
                self.repeat_offsets(at, bits.min(ahead));
                if bits < ahead + HOPELESS {
                    self.try_new_offsets(at, bits, previous);
                }
                may_spend(std::mem::take(&mut self.work)).then_some(())?;
            }
            self.flip_reach(at);
            if at >= LARGEST_OFFSET {
                self.flip_reach(at - LARGEST_OFFSET);
            }
        }
        let (_, last) = self.cheapest_way(size);
        let way = std::iter::successors(Some(self.steps[last]), |it| Some(self.steps[it.previous]));
        let mut way: Vec<Step> = way.take_while(|it| it.offset != 0).collect();
        way.reverse();
        Some(way)
    }

    fn place(&self, at: usize) -> usize {
        self.index.ranks[self.index.ranks.len() - 1][at] as usize - 1
    }

    fn flip_reach(&mut self, at: usize) {
        let place = self.place(at);
        self.in_reach[place / 64] ^= 1 << (place % 64);
    }

    /// The bits of the cheapest way to a position, and where its last copy ends.
    fn cheapest_way(&mut self, at: usize) -> (usize, usize) {
        let (steps, starts) = (&self.steps[..], &mut self.literal_starts);
        let here = steps[at].bits;
        let mut best = (here, at);
        for &start in starts.iter() {
            let bits = steps[start].bits + literal_bits(at - start);
            if bits < best.0 {
                best = (bits, start);
            }
        }
        // A later start gains on an earlier one only by the shorter code of its count.
        let bytes_from = |start: usize| steps[start].bits + 8 * (at - start);
        while starts.pop_if(|start| bytes_from(*start) >= here).is_some() {}
        if starts.first().is_none_or(|&start| here < bytes_from(start) + gamma_bits(BLOCK)) {
            starts.push(at);
        }
        best
    }

    /// Takes up the ways whose offset matches again here.
    fn repeat_offsets(&mut self, at: usize, best: usize) {
        let mut next = self.waiting[at];
        while next != 0 {
            let (offset, before) = (next, self.by_offset[next]);
            next = self.next_waiting[offset];
            self.work += 1;
            let bits = before.bits + literal_bits(at - before.end) + 1;
            if bits > best + offset_bits(offset) + SLACK {
                continue;
            }
            let end = self.index.end_of_match(at, offset);
            let step = Step { bits, start: at, end, offset, previous: self.steps.len() };
            self.steps.push(before);
            self.by_offset[offset] = Step { bits: bits + gamma_bits(end - at), ..step };
            self.wait(end, offset);
            self.arrive(step, at + 1, 0);
            self.work += 20;
        }
    }

    #[inline(always)]
    fn wait(&mut self, from: usize, offset: usize) {
        if let Some(at) = self.index.next_match(from, offset) {
            self.next_waiting[offset] = self.waiting[at];
            self.waiting[at] = offset;
        }
    }

    fn try_new_offsets(&mut self, at: usize, bits: usize, previous: usize) {
        self.longest = [(0, 0); 8];
        let (mut from, mut left) = (self.index.earlier[at], NEAREST);
        while left > 0 && from < at && at - from <= LARGEST_OFFSET {
            self.try_offset(at, at - from, bits, previous);
            (from, left) = (self.index.earlier[from], left - 1);
        }
        // Otherwise every match has been tried.
        if left == 0 {
            for upward in [false, true] {
                let (mut place, mut left) = (self.place(at), SIMILAR);
                while left > 0
                    && let Some(next) = self.next_in_reach(place, upward)
                    && self.try_offset(at, at - self.index.sorted[next], bits, previous)
                {
                    (place, left) = (next, left - 1);
                }
            }
        }
        let mut covered = at + 1;
        for (end, offset) in self.longest {
            if end > covered {
                let step =
                    Step { bits: bits + offset_bits(offset), start: at, end, offset, previous };
                self.arrive(step, covered + 1, 1);
                covered = end;
            }
        }
    }

    fn next_in_reach(&self, place: usize, upward: bool) -> Option<usize> {
        let (words, mut index, bit) = (&self.in_reach[..], place / 64, 1_u64 << (place % 64));
        let mut word = words[index] & if upward { !(bit | (bit - 1)) } else { bit - 1 };
        while word == 0 {
            index = if upward { index + 1 } else { index.wrapping_sub(1) };
            word = *words.get(index)?;
        }
        Some(index * 64 + if upward { word.trailing_zeros() } else { word.ilog2() } as usize)
    }

    /// Notes the copy with a new offset, if that matches the two bytes that it must.
    #[inline(always)]
    fn try_offset(&mut self, at: usize, offset: usize, bits: usize, previous: usize) -> bool {
        self.work += 2;
        let Step { end: known_end, bits: known_bits, .. } = self.by_offset[offset];
        let end = if known_end > at { known_end } else { self.index.end_of_match(at, offset) };
        if end < at + 2 {
            return false;
        }
        let code = offset_bits(offset);
        let bits = bits + code + gamma_bits(end - at - 1);
        if end != known_end {
            self.wait(end, offset);
        }
        if end != known_end || bits < known_bits {
            self.by_offset[offset] = Step { bits, start: at, end, offset, previous };
        }
        let longest = &mut self.longest[(code - 9) / 2];
        if end > longest.0 {
            *longest = (end, offset);
        }
        true
    }

    /// Offers a copy, whole or cut short, to each position from `first_end` on. Its bits are still
    /// without the length, which is stored less `implied`.
    fn arrive(&mut self, step: Step, first_end: usize, implied: usize) {
        let (steps, mut end) = (&mut self.steps[..], first_end);
        while end <= step.end {
            let bits = step.bits + gamma_bits(end - step.start - implied);
            if bits < steps[end].bits {
                steps[end] = Step { bits, end, ..step };
            }
            let is_inside = end == first_end + EDGE && end + EDGE < step.end;
            end = if is_inside { step.end - EDGE } else { end + 1 };
        }
        self.work += (step.end - first_end).min(2 * EDGE) / 4;
        self.furthest = self.furthest.max(step.end);
    }
}
