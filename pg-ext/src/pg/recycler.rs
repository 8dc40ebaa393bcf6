//! Small blocks that were freed, kept by size for the next batch. `malloc` is slow to take back thousands at once.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const STEP: usize = 16;
const CLASSES: usize = 256;
const MOST_KEPT: usize = 8 << 20;

pub(super) struct Recycler {
    /// For each size, a list that runs through its blocks' first words.
    free: [Cell<*mut u8>; CLASSES],
    kept: Cell<usize>,
}

#[inline]
fn class_of(layout: Layout) -> Option<usize> {
    Some(layout.size().div_ceil(STEP)).filter(|&class| class < CLASSES && layout.align() <= STEP)
}

/// What the system is asked for, so that any block of a class serves for any other.
#[inline]
pub(super) fn rounded(layout: Layout) -> Layout {
    class_of(layout)
        .and_then(|class| Layout::from_size_align(class * STEP, STEP).ok())
        .unwrap_or(layout)
}

impl Recycler {
    pub const fn new() -> Self {
        Self {
            free: [const { Cell::new(null_mut()) }; CLASSES],
            kept: Cell::new(0),
        }
    }

    #[inline]
    pub fn take(&self, layout: Layout) -> Option<*mut u8> {
        let class = class_of(layout)?;
        let block = Some(self.free[class].get()).filter(|block| !block.is_null())?;
        // SAFETY: `keep` wrote the link, and nothing else has had the block since.
        self.free[class].set(unsafe { block.cast::<*mut u8>().read() });
        self.kept.set(self.kept.get() - class * STEP);
        Some(block)
    }

    /// Says whether it took the block.
    ///
    /// # Safety
    /// The system gave it for the [`rounded`] layout, and nothing uses it any more.
    #[inline]
    pub unsafe fn keep(&self, block: *mut u8, layout: Layout) -> bool {
        let Some(class) = class_of(layout).filter(|_| self.kept.get() < MOST_KEPT) else {
            return false;
        };
        // SAFETY: as required, and the smallest class has room for a pointer.
        unsafe { (block.cast::<*mut u8>()).write(self.free[class].replace(block)) };
        self.kept.set(self.kept.get() + class * STEP);
        true
    }

    /// Gives every block back to the system.
    pub fn empty(&self) {
        let layouts = (1..CLASSES).flat_map(|class| Layout::from_size_align(class * STEP, STEP));
        for layout in layouts {
            while let Some(block) = self.take(layout) {
                // SAFETY: `keep` required that it came with this layout.
                unsafe { System.dealloc(block, layout) };
            }
        }
    }
}
