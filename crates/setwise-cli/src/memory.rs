//! The limit on a command's memory.
//!
//! The library's limits refuse the inputs that are known to be costly before the work is done. This
//! one catches every other way of needing too much, so that a command ends with a message and
//! exit code 2, and never by being killed. Nothing is printed before a result is whole, so it leaves no
//! partial answer.
//!
//! It costs one addition for each allocation: threads add to the shared total only in large steps.

#![expect(unsafe_code, reason = "an allocator is an unsafe trait; this one only counts and forwards")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

/// The limit. Out of 2 GiB, it leaves 256 MiB for the program, its stacks and gaps in the heap.
const MOST_BYTES: isize = 1792 << 20;
const PAST_LIMIT: &str = "past the memory limit of 1792 MiB\n";
const EXHAUSTED: &str = "past the memory limit that the system sets\n";
const STEP: usize = 1 << 20;
/// What the system's allocator takes for each allocation, beyond its size.
const OVERHEAD: isize = 24;

static IS_ENFORCED: AtomicBool = AtomicBool::new(false);
static IS_REFUSING: AtomicBool = AtomicBool::new(false);
static TOTAL: AtomicIsize = AtomicIsize::new(0);
/// The size and name of the largest input so far, which the error message names.
static LARGEST_INPUT: Mutex<(usize, String)> = Mutex::new((0, String::new()));

thread_local! {
    /// What this thread has not yet added to the total. It needs no allocation and no destructor.
    static UNCOUNTED: Cell<isize> = const { Cell::new(0) };
}

/// From now on, the process ends if it needs too much. `run` never asks for this: ending in the
/// middle of an apply would do more harm than any use of memory.
pub(crate) fn enforce_limit() {
    IS_ENFORCED.store(true, Relaxed);
}

/// Notes an input that has been read.
pub(crate) fn note_input(name: &str, size: usize) {
    let name = setwise_render::printable(name) + ": ";
    if let Ok(mut largest) = LARGEST_INPUT.lock()
        && size >= largest.0
    {
        *largest = (size, name);
    }
}

/// Counts memory that is taken, or given back if `bytes` is negative.
#[inline]
pub(crate) fn count(bytes: isize) {
    let uncounted = UNCOUNTED.get().saturating_add(bytes);
    let is_due = uncounted.unsigned_abs() >= STEP;
    UNCOUNTED.set(if is_due { 0 } else { uncounted });
    if is_due && TOTAL.fetch_add(uncounted, Relaxed).saturating_add(uncounted) > MOST_BYTES && bytes > 0 {
        refuse(PAST_LIMIT);
    }
}

#[cold]
fn refuse(message: &str) {
    // A second thread that gets here goes on while the first one ends the process, unless it is out of memory.
    if IS_ENFORCED.load(Relaxed) && !IS_REFUSING.swap(true, Relaxed) {
        let input = LARGEST_INPUT.try_lock();
        for part in ["error: ", input.as_ref().map_or("", |largest| &largest.1), message] {
            _ = std::io::stderr().write_all(part.as_bytes());
        }
        std::process::exit(2);
    }
    while message == EXHAUSTED && IS_REFUSING.load(Relaxed) {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
}

#[inline]
fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        refuse(EXHAUSTED);
    }
    memory
}

/// The system's allocator, within the limit.
#[derive(Debug)]
pub struct LimitedAllocator;

// SAFETY: each method hands its arguments to `System` unchanged, and returns its result. None unwinds.
unsafe impl GlobalAlloc for LimitedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed().saturating_add(OVERHEAD));
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed().saturating_add(OVERHEAD));
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size.cast_signed() - layout.size().cast_signed());
        checked(unsafe { System.realloc(memory, layout, new_size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed() - OVERHEAD);
        unsafe { System.dealloc(memory, layout) }
    }
}
