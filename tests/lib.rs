//! Empty. It lets the Python crate's `share-test-build` feature depend on what the tests depend on.
