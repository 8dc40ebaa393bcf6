//! The standard allocator, made to grow a large heap in large steps.
//!
//! By itself it asks for 64 KB at a time, and V8 answers each request to grow a large memory with a
//! garbage collection. Those took most of a big first load's time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;
use std::hint::black_box;

const PAGE: usize = 64 * 1024;
/// A heap of fewer pages is cheap to grow.
const LARGE: usize = 256;

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

/// Runs an allocation. If that had to grow a large heap, grows it by a further quarter.
#[inline(always)]
fn with_headroom(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if memory_size::<0>() > pages && pages >= LARGE {
        reserve(pages / 4 * PAGE);
    }
    block
}

/// WebAssembly's memory never shrinks, so a freed block stays with the allocator.
#[cold]
pub fn reserve(bytes: usize) {
    let Ok(layout) = Layout::array::<u8>(bytes) else {
        return;
    };
    // SAFETY: the size is not zero, and the block is freed with the layout that made it.
    unsafe {
        let block = black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    }
}

// SAFETY: every call goes to `System`, with the caller's own arguments.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_headroom(|| unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_headroom(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
