//! Every relative link leads somewhere, and the README leads to every page.

use std::path::Path;

use super::page::Page;
use crate::support::root;

const BESIDE_THE_MANUAL: [&str; 14] = [
    "tests/bench/README.md",
    "core/ROW-HASH.md",
    "examples/README.md",
    "examples/scale-out.md",
    "import/README.md",
    "DESIGN.md",
    "pg-ext/dbt/README.md",
    "tests/suite/guarantees/README.md",
    "web-demo/README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "python/README.md",
    "tests/scenarios/README.md",
    "wasm/README.md",
];

/// The fragment that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    let spelling = heading.to_lowercase().replace(' ', "-");
    spelling.chars().filter(is_kept).collect()
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let path = match file {
        "" => Path::new(&page.path).to_owned(),
        _ => Path::new(&page.path).with_file_name(file),
    };
    let has_heading = || {
        let headings = Page::read(path.to_str().unwrap()).headings();
        headings.iter().any(|heading| anchor(heading) == fragment)
    };
    root().join(&path).exists() && (fragment.is_empty() || has_heading())
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for page in Page::manual()
        .into_iter()
        .chain(BESIDE_THE_MANUAL.map(Page::read))
    {
        for (link, offset) in page.links() {
            if !link.contains("://") && !resolves(&page, &link) {
                broken.push(format!("{}: {link}", page.place(offset)));
            }
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn a_link_needs_its_file_and_its_heading() {
    let page = Page::read("docs/sql.md");
    assert!(resolves(&page, "#scd2_apply"));
    assert!(resolves(&page, "../README.md#the-next-day"));
    assert!(!resolves(&page, "README.md"));
    assert!(!resolves(&page, "../README.md#scd2_apply"));
}

#[test]
fn the_readme_links_to_every_page() {
    let links = Page::read("README.md").links();
    for page in Page::manual().iter().filter(|it| it.path != "README.md") {
        let is_linked = links.iter().any(|(link, _)| *link == page.path);
        assert!(is_linked, "the README has no link to {}", page.path);
    }
}
