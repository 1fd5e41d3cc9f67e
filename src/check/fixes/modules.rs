//! The modules that a trial checks, so that a fix in a large project costs only what it can affect.

use std::collections::BTreeSet;

use crate::check::Checker;
use crate::view::{Compilation, Layout, Provider};

/// Their positions in the project.
#[derive(Default)]
pub struct Modules {
    /// Those whose findings must not get worse.
    watched: BTreeSet<usize>,
    /// With those that they read, whose changed types are followed into them.
    checked: BTreeSet<usize>,
}

impl Modules {
    /// Tells whether any of them is new.
    pub fn watch(&mut self, checker: &Checker, modules: impl IntoIterator<Item = usize>) -> bool {
        let (layout, known) = (checker.layout(), self.watched.len());
        self.watched.extend(modules);
        if self.watched.len() == known {
            return false;
        }
        let watched = all_compilations(layout).filter(|it| self.watched.contains(&it.module));
        self.checked.extend(watched.flat_map(|it| read_by(layout, it)));
        true
    }

    pub fn compilations<'c>(&self, checker: &'c Checker) -> Vec<&'c Compilation> {
        checker.layout().compilations.iter().filter(|it| self.checked.contains(&it.module)).collect()
    }
}

/// The modules that read any of these.
pub fn users(checker: &Checker, modules: &BTreeSet<usize>) -> Vec<usize> {
    let layout = checker.layout();
    let reading = all_compilations(layout).filter(|it| read_by(layout, it).any(|module| modules.contains(&module)));
    reading.map(|it| it.module).collect()
}

fn all_compilations(layout: &Layout) -> impl Iterator<Item = &Compilation> {
    layout.compilations.iter().chain(&layout.followers)
}

/// Its own module is among them.
fn read_by(layout: &Layout, compilation: &Compilation) -> impl Iterator<Item = usize> {
    let views = compilation.fragments.iter().flat_map(|fragment| [fragment.today, fragment.separate]);
    views.flat_map(|view| &layout[view].providers).filter_map(|provider| match provider {
        Provider::Sources { set, .. } => Some(layout[*set].module),
        Provider::Library(_) => None,
    })
}
