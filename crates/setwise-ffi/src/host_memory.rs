//! Lets a WebAssembly host place its arguments in the module's memory.

use std::alloc::{Layout, alloc, dealloc};
use std::ptr::null_mut;

fn layout(len: usize) -> Option<Layout> {
    Layout::from_size_align(len.max(1), align_of::<usize>()).ok()
}

/// Returns `len` bytes aligned for any struct of the interface, or null.
#[unsafe(no_mangle)]
extern "C" fn setwise_alloc(len: usize) -> *mut u8 {
    // SAFETY: the layout's size is not zero.
    layout(len).map_or(null_mut(), |layout| unsafe { alloc(layout) })
}

/// # Safety
///
/// `data` came from `setwise_alloc(len)`, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn setwise_dealloc(data: *mut u8, len: usize) {
    if let Some(layout) = layout(len) {
        // SAFETY: the caller's promise; the layout is the one that allocated it.
        unsafe { dealloc(data, layout) }
    }
}
