//! Reads a file or a stream into memory, within the size limit. A large file is read on two threads.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memmap2::MmapMut;
use setwise::check_input_size;

/// From this size on, faulting in ordinary pages would take longer than scanning the JSON.
const LARGE: u64 = 4 << 20;

pub(crate) enum Bytes {
    Heap(Vec<u8>),
    /// Anonymous memory, which can be given huge pages.
    Pages(MmapMut),
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Pages(pages) => pages,
        }
    }
}

impl Bytes {
    pub(crate) fn of_file(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let size = file.metadata()?.len();
        check_input_size(size).map_err(io::Error::other)?;
        if size < LARGE {
            return Self::read_to_end(file, size as usize + 1);
        }
        crate::memory::count(size as isize);
        let mut pages = MmapMut::map_anon(size as usize)?;
        #[cfg(target_os = "linux")]
        {
            // Without huge pages it is only slower.
            _ = pages.advise(memmap2::Advice::HugePage);
        }
        let (first, second) = pages.split_at_mut(size as usize / 2);
        let read_half = |half: &mut [u8], offset: u64| {
            #[cfg(unix)]
            return std::os::unix::fs::FileExt::read_exact_at(&file, half, offset);
            #[cfg(not(unix))]
            return File::open(path)
                .and_then(|mut own| own.seek(SeekFrom::Start(offset)).and_then(|_| own.read_exact(half)));
        };
        let (a, b) = rayon::join(|| read_half(first, 0), || read_half(second, size / 2));
        a.and(b)?;
        if file.seek(SeekFrom::End(0))? != size {
            return Err(io::Error::other("its size changed while it was being read"));
        }
        Ok(Self::Pages(pages))
    }

    pub(crate) fn of_stream(from: impl Read) -> io::Result<Self> {
        Self::read_to_end(from, 1 << 16)
    }

    /// Stops as soon as the input is known to be too large.
    fn read_to_end(mut from: impl Read, mut room: usize) -> io::Result<Self> {
        // Growing by doubling could ask for twice the limit.
        const LARGEST_STEP: usize = 16 << 20;
        let mut bytes = Vec::new();
        loop {
            bytes.try_reserve_exact(room)?;
            let read = from.by_ref().take(room as u64).read_to_end(&mut bytes)?;
            check_input_size(bytes.len() as u64).map_err(io::Error::other)?;
            if read < room {
                return Ok(Self::Heap(bytes));
            }
            room = bytes.len().min(LARGEST_STEP);
        }
    }
}
