//! Maps from strings of any length to values, of which the longest that fits is taken.

use crate::extension::units::*;

#[derive(Clone)]
pub struct Charmaps {
    /// Shared, since most units and most copies never change theirs.
    all: Vec<(Name, Rc<Charmap>)>,
    current: usize,
    pushed: Vec<usize>,
}

#[derive(Clone)]
pub struct Charmap {
    /// For each first byte, its entries, the longest first.
    entries: Vec<Vec<(Vec<u8>, Vec<i32>)>>,
    pub count: usize,
}

impl Charmap {
    fn new() -> Self {
        Self { entries: vec![Vec::new(); 256], count: 0 }
    }

    /// Gives the steps of work.
    pub fn set(&mut self, text: &[u8], values: Vec<i32>) -> usize {
        let entries = &mut self.entries[text[0] as usize];
        // Within one length they are sorted, so that many with one first byte stay quick.
        match entries
            .binary_search_by(|it| text.len().cmp(&it.0.len()).then_with(|| it.0[..].cmp(text)))
        {
            Ok(index) => entries[index].1 = values,
            Err(index) => {
                entries.insert(index, (text.into(), values));
                self.count += 1;
            }
        }
        64 + entries.len() / 8
    }

    /// The length of the first character of a text that is not empty, and its values if it has any.
    #[inline(always)]
    pub fn first<'m>(&'m self, text: &[u8]) -> (usize, Option<&'m [i32]>) {
        let mut entries = self.entries.as_slice()[text[0] as usize].as_slice();
        while let [(longest, values), ..] = entries {
            let length = longest.len();
            if length == 1 {
                return (1, Some(values));
            }
            let (same, shorter) =
                entries.split_at(entries.partition_point(|it| it.0.len() == length));
            if let Some(start) = text.get(..length)
                && let Ok(index) = same.binary_search_by(|it| it.0[..].cmp(start))
            {
                return (length, Some(&same[index].1));
            }
            entries = shorter;
        }
        (1 + text[1..].iter().take(3).take_while(|&&it| it & 0xC0 == 0x80).count(), None)
    }

    /// The characters of a text.
    pub fn split<'t>(&self, mut text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
        std::iter::from_fn(move || {
            text.split_off(..if text.is_empty() { 1 } else { self.first(text).0 })
        })
    }

    /// The values of exactly this text.
    pub fn get(&self, text: &[u8]) -> Option<&[i32]> {
        let (length, values) = if text.is_empty() { (0, None) } else { self.first(text) };
        values.filter(|_| length == text.len())
    }

    /// The texts that have these values.
    pub fn texts_of(&self, values: &[i32]) -> Vec<&[u8]> {
        self.entries.iter().flatten().filter(|it| it.1 == values).map(|it| &it.0[..]).collect()
    }
}

impl Charmaps {
    pub fn new(first: Name) -> Self {
        Self { all: vec![(first, Rc::new(Charmap::new()))], current: 0, pushed: Vec::new() }
    }

    #[inline(always)]
    pub fn current(&self) -> &Charmap {
        &self.all.as_slice()[self.current].1
    }

    pub fn current_mut(&mut self) -> &mut Charmap {
        Rc::make_mut(&mut self.all[self.current].1)
    }

    pub fn find(&self, name: Name) -> Option<usize> {
        self.all.iter().position(|it| it.0 == name)
    }

    pub fn select(&mut self, index: usize) {
        self.current = index;
    }

    /// Adds and selects one, as a copy of `base` if that is given. Gives the steps of work.
    pub fn add(&mut self, name: Name, base: Option<usize>) -> usize {
        let map = base.map_or_else(|| Rc::new(Charmap::new()), |it| self.all[it].1.clone());
        let steps = 4_096 + 64 * map.count + self.all.len();
        self.all.push((name, map));
        self.current = self.all.len() - 1;
        steps
    }

    pub fn push(&mut self) {
        self.pushed.push(self.current);
    }

    /// Says whether one had been pushed.
    pub fn pop(&mut self) -> bool {
        self.pushed.pop().map(|it| self.current = it).is_some()
    }
}
