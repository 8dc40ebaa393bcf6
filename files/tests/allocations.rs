//! Reading CSV allocates nothing for a row or a cell. A program of its own, since it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use scd2_core::SqlType;
use scd2_core::data::page::Page;
use scd2_files::Options;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn ten_thousand_rows_take_under_three_hundred_allocations() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let pair = "1;Ann;1.234,5;01/02/2024\n2;\"Bo \"\"B\"\"\";;03/04/2024\n";
    std::fs::write(&file, "id;name;pay;born\n".to_owned() + &pair.repeat(5000)).unwrap();
    let options = Options {
        decimal_comma: Some(true),
        date_format: Some("%d/%m/%Y".into()),
        ..Options::default()
    };
    let mut reader = scd2_files::open(file.path(), &options).unwrap().reader();
    let wanted = Vec::from_iter((0..).zip(["int", "text", "numeric", "date"].map(SqlType::parse)));
    let mut page = Page::default();

    let before = ALLOCATIONS.load(Ordering::Relaxed);
    reader.read(&wanted, &mut page).unwrap();
    let count = ALLOCATIONS.load(Ordering::Relaxed) - before;

    assert_eq!(page.rows(), 10_000);
    assert!(
        page.row(0)
            .flatten()
            .eq(["1", "Ann", "1234.5", "2024-02-01"])
    );
    assert!(count < 300, "{count} allocations");
}
