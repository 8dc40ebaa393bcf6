//! Memory contexts of our own.

use pgrx::pg_sys;

/// After an error, its parent frees it.
pub(super) struct Scratch(pub pg_sys::MemoryContext);

impl Scratch {
    /// Under the current context.
    pub fn new() -> Self {
        // SAFETY: a backend has one thread.
        Self::under(unsafe { pg_sys::CurrentMemoryContext })
    }

    /// One that no other scratch takes with it when it ends.
    pub fn lasting() -> Self {
        // SAFETY: a backend has one thread.
        Self::under(unsafe { pg_sys::CurTransactionContext })
    }

    fn under(parent: pg_sys::MemoryContext) -> Self {
        // SAFETY: the name is static.
        Self(unsafe {
            pg_sys::AllocSetContextCreateInternal(parent, c"scd2".as_ptr(), 0, 8 << 10, 8 << 20)
        })
    }

    /// Runs `body` in this context, and keeps what it allocates.
    #[inline]
    pub fn hold<T>(&self, body: impl FnOnce() -> T) -> T {
        // SAFETY: the context lives as long as `self`.
        unsafe {
            let outer = pg_sys::MemoryContextSwitchTo(self.0);
            let result = body();
            pg_sys::MemoryContextSwitchTo(outer);
            result
        }
    }

    /// Runs `body` in this context, then frees what it allocated.
    #[inline]
    pub fn run<T>(&self, body: impl FnOnce() -> T) -> T {
        let result = self.hold(body);
        // SAFETY: the context is no longer current.
        unsafe {
            if !(*self.0).isReset || !(*self.0).firstchild.is_null() {
                pg_sys::MemoryContextReset(self.0);
            }
        }
        result
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // SAFETY: `hold` has switched back, so it is not current.
            unsafe { pg_sys::MemoryContextDelete(self.0) };
        }
    }
}

/// Runs `body`, then frees whatever Postgres allocated for it.
pub(super) fn with_scratch<T>(body: impl FnOnce() -> T) -> T {
    Scratch::new().run(body)
}
