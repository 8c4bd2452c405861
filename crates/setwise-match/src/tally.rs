//! Records by 64-bit key, numbered in the order in which the keys arrive.
//!
//! It is not a `HashMap` because a large one waits for memory at every look-up. Here a batch of
//! keys can be read ahead, so that their cache misses overlap.

use setwise_model::touch;

/// A smaller table stays in the processor's cache.
const FEWEST_SLOTS_READ_AHEAD: usize = 1 << 14;
const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    hash: u32,
    /// One more than the record's number, or 0 if the slot is free.
    place: u32,
}

/// For a record that counts holders, each of which may bring its key more than once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LastHolder(u32);

impl LastHolder {
    /// 1 the first time that a holder is seen, and then 0. Holders come in turn, numbered from 1.
    #[inline]
    pub(crate) fn count(&mut self, holder: u32) -> u32 {
        u32::from(std::mem::replace(&mut self.0, holder) != holder)
    }
}

/// Open addressing with linear probing, at most two thirds full.
#[derive(Debug)]
pub(crate) struct Tally<T> {
    slots: Vec<Slot>,
    records: Vec<(u64, T)>,
    /// Keys are hashes already, but ones that an input could be made to crowd together.
    hasher: ahash::RandomState,
}

impl<T: Default> Tally<T> {
    pub(crate) fn with_capacity(expected: usize) -> Self {
        Self {
            slots: vec![Slot::default(); 2 * expected + 2],
            records: Vec::with_capacity(expected),
            hasher: ahash::RandomState::default(),
        }
    }

    /// Changes nothing but the time that looking up these keys will take.
    pub(crate) fn read_ahead(&self, keys: &[u64]) {
        if self.slots.len() < FEWEST_SLOTS_READ_AHEAD {
            return;
        }
        for keys in keys.chunks(BATCH) {
            let mut hashes = [0; BATCH];
            let hashes = &mut hashes[..keys.len()];
            hashes.iter_mut().zip(keys).for_each(|(hash, &key)| *hash = self.hash(key));
            touch(hashes.iter().map(|&hash| self.slots[home(&self.slots, hash)].place));
            let (mut places, mut found) = ([0; BATCH], 0);
            for &mut hash in hashes {
                places[found] = self.slots[probe(&self.slots, hash, |slot| slot.hash == hash)].place;
                found += usize::from(places[found] != 0);
            }
            touch(places[..found].iter().map(|&place| self.records[place as usize - 1].0 as u32));
        }
    }

    /// The key's number and record, which are new if the key is.
    #[inline]
    pub(crate) fn entry(&mut self, key: u64) -> (u32, &mut T) {
        if 3 * (self.records.len() + 1) > 2 * self.slots.len() {
            self.grow();
        }
        let hash = self.hash(key);
        let slot = self.slot_of(key, hash);
        if self.slots[slot].place == 0 {
            self.records.push((key, T::default()));
            self.slots[slot] = Slot { hash, place: self.records.len() as u32 };
        }
        let number = self.slots[slot].place - 1;
        (number, &mut self.records[number as usize].1)
    }

    /// The key's number and record, if it has any.
    #[inline]
    pub(crate) fn find(&mut self, key: u64) -> Option<(u32, &mut T)> {
        let number = self.slots[self.slot_of(key, self.hash(key))].place.checked_sub(1)?;
        Some((number, &mut self.records[number as usize].1))
    }

    /// Each key with its record, by number.
    pub(crate) fn into_records(self) -> Vec<(u64, T)> {
        self.records
    }

    #[inline]
    fn hash(&self, key: u64) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    /// Where the key is, or belongs.
    #[inline]
    fn slot_of(&self, key: u64, hash: u32) -> usize {
        probe(&self.slots, hash, |slot| slot.hash == hash && self.records[slot.place as usize - 1].0 == key)
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); 2 * self.slots.len()];
        for slot in self.slots.iter().filter(|slot| slot.place != 0) {
            let free = probe(&slots, slot.hash, |_| false);
            slots[free] = *slot;
        }
        self.slots = slots;
    }
}

/// Scales the hash to any number of slots, so that memory follows the input without leaps.
#[inline]
fn home(slots: &[Slot], hash: u32) -> usize {
    ((u64::from(hash) * slots.len() as u64) >> 32) as usize
}

/// The first slot for this hash that is free or `wanted`.
#[inline]
fn probe(slots: &[Slot], hash: u32, wanted: impl Fn(Slot) -> bool) -> usize {
    let mut index = home(slots, hash);
    while slots[index].place != 0 && !wanted(slots[index]) {
        index = if index + 1 == slots.len() { 0 } else { index + 1 };
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_every_key_apart_while_it_grows() {
        // So many keys that some share all 32 bits of their hash.
        let keys: Vec<u64> = (0..300_000).map(|index| index * 7).collect();
        let mut tally = Tally::<u32>::with_capacity(0);
        for round in 0..2 {
            tally.read_ahead(&keys);
            for (expected, &key) in (0..).zip(&keys) {
                let (number, count) = tally.entry(key);
                assert_eq!((number, *count), (expected, round));
                *count += 1;
            }
        }
        assert_eq!(tally.find(7), Some((1, &mut 2)));
        assert_eq!(tally.find(8), None);
        assert!(tally.into_records().into_iter().map(|record| record.0).eq(keys));
    }
}
