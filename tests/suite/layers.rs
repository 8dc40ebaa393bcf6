//! Imports go one way: between the layers of `core`, and between any two files of a crate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

use crate::support::root;

/// Each may import only those before it.
const LAYERS: [&str; 9] = [
    "data",
    "spec",
    "binding",
    "rules",
    "revisions",
    "store",
    "engine",
    "results",
    "memory",
];

/// A module's path within its crate.
type Module = Vec<String>;

/// The paths that one file names, as it spells them.
#[derive(Default)]
struct Names {
    used: Vec<Module>,
    /// What it only passes on, by the last name in the path.
    exported: BTreeMap<String, Module>,
}

fn leaves(tree: &UseTree, mut path: Module) -> Vec<Module> {
    match tree {
        UseTree::Path(it) => {
            path.push(it.ident.to_string());
            return leaves(&it.tree, path);
        }
        UseTree::Group(group) => {
            return group
                .items
                .iter()
                .flat_map(|it| leaves(it, path.clone()))
                .collect();
        }
        UseTree::Name(it) => path.push(it.ident.to_string()),
        UseTree::Rename(it) => path.push(it.ident.to_string()),
        UseTree::Glob(_) => {}
    }
    vec![path]
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &ItemUse) {
        for path in leaves(&item.tree, Vec::new()) {
            match item.vis {
                Visibility::Inherited => self.used.push(path),
                _ => drop(self.exported.insert(path[path.len() - 1].clone(), path)),
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(
                path.segments
                    .iter()
                    .map(|it| it.ident.to_string())
                    .collect(),
            );
        }
        visit::visit_path(self, path);
    }

    /// The only inline modules are unit tests.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

fn read(folder: &Path, module: &Module, files: &mut BTreeMap<Module, Names>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let own = ["lib", "mod"]
            .iter()
            .all(|&it| it != stem)
            .then(|| stem.to_owned());
        let module: Module = module.iter().cloned().chain(own).collect();
        if path.is_dir() && stem != "tests" {
            read(&path, &module, files);
        } else if path.extension().is_some_and(|it| it == "rs") && stem != "tests" {
            let file = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
            files.entry(module).or_default().visit_file(&file);
        }
    }
}

/// The file that defines what a path names. For another crate's, that is `from` itself.
fn resolve(files: &BTreeMap<Module, Names>, from: &Module, path: &[String]) -> Module {
    let Some((name, rest)) = path.split_first() else {
        return from.clone();
    };
    let child = [from.clone(), vec![name.clone()]].concat();
    match (name.as_str(), files[from].exported.get(name)) {
        ("crate", _) => resolve(files, &Vec::new(), rest),
        ("super", _) => resolve(files, &from[..from.len() - 1].to_vec(), rest),
        _ if files.contains_key(&child)
            && (!rest.is_empty() || !files[from].exported.contains_key(name)) =>
        {
            resolve(files, &child, rest)
        }
        (_, Some(origin)) if origin.len() > 1 => resolve(files, from, origin),
        _ => from.clone(),
    }
}

fn imports(member: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    read(&root().join(member).join("src"), &Vec::new(), &mut files);
    let of_file = |(module, names): (&Module, &Names)| {
        let found = names.used.iter().map(|path| resolve(&files, module, path));
        (module.clone(), found.filter(|it| it != module).collect())
    };
    files.iter().map(of_file).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for member in [
        "core",
        "import",
        "pg-store",
        "pg-ext",
        "pg-client",
        "files",
        "follow",
        "jobs",
        "wasm",
        "web-demo/engine",
    ] {
        let mut left = imports(member);
        assert!(
            left.values().any(|it| !it.is_empty()),
            "no import was seen in {member}"
        );
        // Files that import none of the rest, or that none of the rest import, are in no circle.
        while let Some(outside) = left.keys().find(|&file| {
            left[file].iter().all(|it| !left.contains_key(it))
                || left.values().all(|it| !it.contains(file))
        }) {
            left.remove(&outside.clone());
        }
        for (file, imported) in &left {
            let imported = imported
                .iter()
                .filter(|it| left.contains_key(*it))
                .map(|it| it.join("::"));
            circles.push(format!(
                "{member}: {} imports {}",
                file.join("::"),
                Vec::from_iter(imported).join(", ")
            ));
        }
    }
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}

#[test]
fn a_layer_of_core_imports_only_those_below_it() {
    let layer = |module: &Module| {
        let found = LAYERS
            .iter()
            .position(|it| module.first().is_some_and(|first| first == it));
        found.unwrap_or_else(|| panic!("{module:?} is in no layer"))
    };
    for (file, imported) in imports("core") {
        for other in imported {
            assert!(layer(&other) <= layer(&file), "{file:?} imports {other:?}");
        }
    }
}
