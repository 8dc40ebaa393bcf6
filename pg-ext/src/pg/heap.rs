//! Makes running out of Rust's heap an ordinary error. Left alone, it aborts the backend, and the server restarts.
//!
//! An allocator may not unwind, so this one keeps a reserve of untouched address space and gives it up when an
//! allocation fails. The work then carries on as far as the next [`check_memory`], which raises the error.
//! The reserve grows with the heap, so it covers any collection that doubles. Work that can take more than that
//! between two checks calls [`require_room`] first.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use scd2_core::{Code, Error};

use super::error::raise;
use super::recycler::{Recycler, rounded};

/// The reserve of an idle backend. It covers small steps.
const BASE: usize = 4 << 20;
/// Kept back for reporting the error, since Postgres may use up what the reserve set free.
const SPARE: usize = 2 << 20;
/// What is too small to be worth a system call.
const SMALL: usize = 1 << 20;
/// What `malloc` adds to an allocation.
const OVERHEAD: usize = 16;

struct Heap {
    used: Cell<usize>,
    /// The reserve is sized again when `used` leaves this span.
    span: Cell<(usize, usize)>,
    /// Null once it is given up.
    reserve: Cell<*mut c_void>,
    reserved: Cell<usize>,
    spare: Cell<Option<*mut c_void>>,
    recycler: Recycler,
}

// SAFETY: a backend has one thread.
unsafe impl Sync for Heap {}

#[global_allocator]
static HEAP: Heap = Heap {
    used: Cell::new(0),
    span: Cell::new((0, usize::MAX)),
    reserve: Cell::new(null_mut()),
    reserved: Cell::new(0),
    spare: Cell::new(None),
    recycler: Recycler::new(),
};

/// Space that counts against `ulimit` and strict overcommit, which are what make `malloc` fail, but takes no RAM.
fn map(bytes: usize) -> Option<*mut c_void> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping disturbs no other.
    let start = unsafe { libc::mmap(null_mut(), bytes, access, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start)
}

impl Heap {
    #[cold]
    fn release(&self) {
        let start = self.reserve.replace(null_mut());
        if !start.is_null() {
            // SAFETY: it is our own mapping, and nothing points into it.
            unsafe { libc::munmap(start, self.reserved.get()) };
        }
        self.span.set((0, usize::MAX));
    }

    fn release_all(&self) {
        self.release();
        if let Some(start) = self.spare.take() {
            // SAFETY: it is our own mapping, and nothing points into it.
            unsafe { libc::munmap(start, SPARE) };
        }
    }

    /// Sizes the reserve for the heap as it is now. Says whether there was room.
    #[cold]
    fn renew(&self) -> bool {
        self.release();
        self.spare.set(self.spare.get().or_else(|| map(SPARE)));
        let used = self.used.get();
        let most = used + used / 4 + SMALL;
        self.reserved.set(BASE + 2 * most);
        let Some(start) = map(self.reserved.get()) else {
            return false;
        };
        self.reserve.set(start);
        self.span.set(((used / 4).saturating_sub(SMALL / 8), most));
        true
    }

    /// Runs an allocation that adds `more` bytes and frees `less`.
    #[inline]
    fn supply(&self, more: usize, less: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
        let mut block = allocate();
        if block.is_null() {
            self.release();
            block = allocate();
        }
        if !block.is_null() {
            self.used.set(self.used.get() + more - less);
            if self.used.get() > self.span.get().1 {
                self.renew();
            }
        }
        block
    }
}

// SAFETY: every block comes from the system's allocator with its rounded layout, and goes back with that.
// Nothing here unwinds.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.supply(layout.size() + OVERHEAD, 0, || {
            // SAFETY: the caller's guarantees are passed on.
            (self.recycler.take(layout)).unwrap_or_else(|| unsafe { System.alloc(rounded(layout)) })
        })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: likewise, and a failed attempt leaves the block as it was.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            if layout.size().min(size) > SMALL {
                return self.supply(size, layout.size(), || System.realloc(block, layout, size));
            }
            let moved = self.alloc(wanted);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's guarantees are passed on.
        unsafe {
            if !self.recycler.keep(block, layout) {
                System.dealloc(block, rounded(layout));
            }
        }
        self.used.set(self.used.get() - layout.size() - OVERHEAD);
        if self.used.get() < self.span.get().0 {
            self.renew();
        }
    }
}

/// Gives back, when it is dropped, the blocks that were kept for reuse.
pub struct Tidy;

impl Drop for Tidy {
    fn drop(&mut self) {
        HEAP.recycler.empty();
    }
}

/// An error context callback, which Postgres runs before it jumps. An error is copied on its way through Rust, and
/// if that failed too, pgrx would try again until the server panicked.
pub(super) unsafe extern "C-unwind" fn make_room_for_error(_: *mut c_void) {
    unsafe extern "C-unwind" {
        fn geterrcode() -> std::ffi::c_int;
    }
    // SAFETY: a report is in progress whenever a context callback runs.
    if unsafe { geterrcode() } == pgrx::PgSqlErrorCode::ERRCODE_OUT_OF_MEMORY as i32 {
        HEAP.release_all();
    }
}

#[cold]
fn run_out() -> ! {
    HEAP.release_all();
    raise(&Error::new(Code::OutOfMemory, "out of memory").hint(
        "Lower maintenance_work_mem, or allow the server more memory. All the rows of one key, and each whole value, must fit.",
    ))
}

/// Raises `out_of_memory` if the reserve is spent and cannot be had again.
#[inline(always)]
pub(super) fn check_memory() {
    if HEAP.reserve.get().is_null() && !HEAP.renew() {
        run_out();
    }
}

/// Raises `out_of_memory` unless this many bytes can be had besides the reserve.
#[inline(never)]
pub fn require_room(bytes: usize) {
    check_memory();
    if bytes > SMALL {
        let start = map(bytes).unwrap_or_else(|| run_out());
        // SAFETY: it is the mapping just made.
        unsafe { libc::munmap(start, bytes) };
    }
}

/// [`require_room`] for a value of this size, which is about to be copied, converted and encoded.
#[inline(always)]
pub(super) fn require_room_for_value(bytes: usize) {
    // A whole row of smaller ones fits in the reserve.
    if bytes > 1024 {
        require_room(bytes.saturating_mul(4));
    }
}

/// [`require_room`] to parse this JSON, whose tree can be 150 times its size.
pub fn require_room_for_json(text: &[u8]) {
    // A list with one item has space for four.
    const PER_NODE: usize = 4 * size_of::<serde_json::Value>() + 2 * OVERHEAD;
    if text.len() > SMALL / PER_NODE {
        let starts_node = |byte: &&u8| matches!(byte, b'[' | b'{' | b',' | b':');
        let nodes = text.iter().filter(starts_node).count();
        require_room(4 * text.len() + nodes * PER_NODE);
    }
}
