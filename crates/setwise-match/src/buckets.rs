//! Items grouped by a small number: a counting sort.

pub(crate) struct Buckets<T> {
    /// Where each bucket's items begin, and then the end.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Each entry is an item with its bucket, which is below `buckets`.
    pub(crate) fn new(buckets: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; buckets + 1];
        entries.clone().for_each(|(bucket, _)| starts[bucket as usize] += 1);
        let total = starts.iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        let mut items = vec![T::default(); total as usize];
        entries.for_each(|(bucket, item)| {
            let start = &mut starts[bucket as usize];
            *start -= 1;
            items[*start as usize] = item;
        });
        Self { starts, items }
    }

    #[inline]
    pub(crate) fn get(&self, bucket: u32) -> &[T] {
        &self.items[self.starts[bucket as usize] as usize..self.starts[bucket as usize + 1] as usize]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, bucket: u32) -> &mut [T] {
        &mut self.items[self.starts[bucket as usize] as usize..self.starts[bucket as usize + 1] as usize]
    }
}
