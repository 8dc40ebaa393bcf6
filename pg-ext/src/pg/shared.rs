//! Dynamic shared memory that a load's parallel workers can find by its handle.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::rc::{Rc, Weak};

use pgrx::pg_sys;

use super::error::catching;

unsafe extern "C-unwind" {
    fn dsm_create(size: usize, flags: c_int) -> *mut pg_sys::dsm_segment;
}

/// Says what a segment holds. Postgres's own start with other bytes.
pub(super) type Magic = [u8; 8];

const PARTS: usize = 4;

/// The parts follow, each aligned as this is.
#[repr(C, align(64))]
#[derive(Clone, Copy)]
struct Header {
    magic: Magic,
    leader: libc::pid_t,
    sizes: [usize; PARTS],
}

/// A mapping that no resource owner ends, so that it lasts for as long as anything points into it.
pub(super) struct Segment {
    pub handle: pg_sys::dsm_handle,
    magic: Magic,
    pub parts: [*mut [u8]; PARTS],
}

thread_local! {
    /// What this process has mapped. Postgres allows it each segment only once.
    static MAPPED: RefCell<Vec<Weak<Segment>>> = const { RefCell::new(Vec::new()) };
}

/// Runs a call that maps a segment, with no resource owner to take that on.
fn unowned<T>(map: impl FnOnce() -> T) -> T {
    struct Restore(pg_sys::ResourceOwner);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: a backend has one thread.
            unsafe { pg_sys::CurrentResourceOwner = self.0 };
        }
    }
    // SAFETY: likewise.
    let _owner = Restore(unsafe { (&raw mut pg_sys::CurrentResourceOwner).replace(null_mut()) });
    map()
}

fn padded(size: usize) -> usize {
    size.next_multiple_of(align_of::<Header>())
}

impl Segment {
    /// # Safety
    /// The mapping has this header, and room for the parts that it names.
    unsafe fn over(mapping: *mut pg_sys::dsm_segment, header: Header) -> Rc<Self> {
        // SAFETY: as required.
        let segment = unsafe {
            let mut end = pg_sys::dsm_segment_address(mapping).byte_add(size_of::<Header>());
            Rc::new(Self {
                handle: pg_sys::dsm_segment_handle(mapping),
                magic: header.magic,
                parts: header.sizes.map(|size| {
                    let part = std::ptr::slice_from_raw_parts_mut(end.cast(), size);
                    end = end.byte_add(padded(size));
                    part
                }),
            })
        };
        MAPPED.with_borrow_mut(|mapped| {
            mapped.retain(|it| it.strong_count() > 0);
            mapped.push(Rc::downgrade(&segment));
        });
        segment
    }

    /// With a copy of each part. `None` if the system has no room, as a container's small `/dev/shm` may not.
    pub fn create(magic: Magic, parts: [&[u8]; PARTS]) -> Option<Rc<Self>> {
        let sizes = parts.map(<[u8]>::len);
        let size = size_of::<Header>() + sizes.map(padded).iter().sum::<usize>();
        let flags = pg_sys::DSM_CREATE_NULL_IF_MAXSEGMENTS as c_int;
        // SAFETY: a create that finds no room holds no lock or file. The segment has room for all that is copied.
        unsafe {
            let mapping = match unowned(|| catching(|| dsm_create(size, flags))) {
                Ok(mapping) if !mapping.is_null() => mapping,
                Err(caught) if !caught.is_lack_of_resources() => caught.throw(),
                _ => return None,
            };
            let header = Header {
                magic,
                leader: pg_sys::MyProcPid,
                sizes,
            };
            (pg_sys::dsm_segment_address(mapping).cast::<Header>()).write_unaligned(header);
            let segment = Self::over(mapping, header);
            for (from, to) in parts.into_iter().zip(segment.parts) {
                (to.cast::<u8>()).copy_from_nonoverlapping(from.as_ptr(), from.len());
            }
            Some(segment)
        }
    }

    /// `None` unless this process or its leader made it for this purpose. Any caller can pass any number.
    pub fn find(magic: Magic, handle: Option<i64>) -> Option<Rc<Self>> {
        let handle = pg_sys::dsm_handle::try_from(handle?).ok()?;
        let known = MAPPED.with_borrow(|mapped| {
            (mapped.iter().filter_map(Weak::upgrade)).find(|it| it.handle == handle)
        });
        // SAFETY: nothing past the header is read unless that is ours.
        unsafe {
            let leader = (*pg_sys::MyProc).lockGroupLeader;
            let is_worker = !leader.is_null() && leader != pg_sys::MyProc;
            if !is_worker || !pg_sys::dsm_find_mapping(handle).is_null() {
                return known.filter(|it| it.magic == magic);
            }
            let mapping = unowned(|| pg_sys::dsm_attach(handle));
            if mapping.is_null() {
                return None;
            }
            let header = (pg_sys::dsm_segment_map_length(mapping) >= size_of::<Header>())
                .then(|| (pg_sys::dsm_segment_address(mapping).cast::<Header>()).read_unaligned());
            let Some(header) = header.filter(|it| (it.magic, it.leader) == (magic, (*leader).pid))
            else {
                pg_sys::dsm_detach(mapping);
                return None;
            };
            Some(Self::over(mapping, header))
        }
    }

    /// # Safety
    /// The part holds items of this type, in which only atomics change.
    #[inline]
    pub unsafe fn part<T>(&self, part: usize) -> &[T] {
        let part = self.parts[part];
        // SAFETY: as required.
        unsafe { std::slice::from_raw_parts(part.cast(), part.len() / size_of::<T>()) }
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: nothing points into it any more. A process that is exiting may have let go of it already.
        unsafe {
            let mapping = pg_sys::dsm_find_mapping(self.handle);
            if !mapping.is_null() {
                pg_sys::dsm_detach(mapping);
            }
        }
    }
}

/// # Safety
/// The items have no padding, and nothing changes them meanwhile.
pub(super) unsafe fn as_bytes<T>(items: &[T]) -> &[u8] {
    // SAFETY: as required.
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
}
