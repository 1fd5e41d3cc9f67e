//! What a file means today, place by place, in a form that can be compared across an edit.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::decl::{Callable, CallableKind, ClassKind, Flags};
use crate::identity::{Renderer, actual, counterpart};
use crate::resolve::{Exposure, Fact, Lowering, is_reported_in, resolve_file};
use crate::syntax::ast::Span;
use crate::view::{Db, FileId, Lookup, SourceDecl, ViewId};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Meanings {
    /// Sorted by offset.
    pub all: Vec<Meaning>,
    /// The offsets of what fails today's build, and of what is not resolved.
    pub faults: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub offset: u32,
    pub kind: Kind,
    /// A hash of the callee, class or type as the target has it.
    pub key: u64,
    /// Where the implicit receivers of a call are introduced, or 0.
    pub receivers: [u32; 2],
    /// The code that a call runs on this target, if it is the project's.
    pub callee: Option<SourceDecl>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A callee, or one of its reified arguments.
    Call,
    Class,
    /// What could be written down: the type of a declaration outside bodies, a visibility or a use-site target.
    Inferred,
    NullCheck,
    /// Anything else that the compiler fixes from types.
    Lowering,
}

impl Meanings {
    pub fn within(&self, span: Span) -> &[Meaning] {
        span.starting_in(&self.all, |it| Span { start: it.offset, end: it.offset })
    }
}

#[salsa::tracked(returns(clone))]
pub fn meanings_of(db: &dyn Db, file: FileId, view: ViewId, platform: ViewId) -> Arc<Meanings> {
    let (outcome, platform) = (resolve_file(db, view, file), Lookup::new(db, platform));
    let renderer = Renderer::new(&platform, file);
    let plain = |offset, kind, key| Meaning { offset, kind, key, receivers: [0; 2], callee: None };
    let sites = outcome.sites.iter().filter_map(|site| {
        let offset = site.span.start;
        Some(match &site.fact {
            Fact::Call { callee, receivers, .. } => {
                let is_expect = callee.flags.contains(Flags::EXPECT);
                let linked = is_expect.then(|| counterpart(&platform, &platform, callee)).flatten();
                let callee = linked.as_ref().unwrap_or(callee);
                Meaning {
                    receivers: receivers.map(|receiver| receiver.and_then(|it| it.introduced).unwrap_or(0)),
                    callee: SourceDecl::of(callee.origin),
                    ..plain(offset, Kind::Call, callee_key(&platform, &renderer, callee))
                }
            }
            Fact::Reified { ty, .. } => plain(offset, Kind::Call, hash(renderer.ty(*ty))),
            Fact::Class(class) => plain(offset, Kind::Class, hash(actual(&platform, *class).to_string())),
            Fact::Inferred { exposure: Exposure::Local, .. } | Fact::Broken => return None,
            Fact::Inferred { ty, .. } => plain(offset, Kind::Inferred, hash(renderer.ty(*ty))),
        })
    });
    let lowerings = outcome.lowerings.iter().filter_map(|(span, lowering)| {
        let (kind, key) = match *lowering {
            Lowering::NullCheck { .. } | Lowering::NullTest => (Kind::NullCheck, 0),
            Lowering::Callback { checks, .. } => (Kind::NullCheck, hash(checks)),
            Lowering::Comparison { primitive, .. } => (Kind::Lowering, hash(primitive?)),
            Lowering::Literal { class } if class.class_id() == Some(crate::class_id!("kotlin/Int")) => return None,
            Lowering::Literal { class } => (Kind::Lowering, hash(renderer.ty(class))),
            Lowering::Hash { of_elements, .. } => (Kind::Lowering, hash(of_elements)),
            Lowering::Vararg { array, .. } => (Kind::Lowering, hash(renderer.ty(array))),
            Lowering::Visibility { visibility, .. } => (Kind::Inferred, hash(visibility)),
            Lowering::Landing { parts, .. } => (Kind::Inferred, hash(parts)),
            Lowering::Marked { additions, .. } => (Kind::Lowering, hash(additions.bits())),
            Lowering::PropertyReference { can_set, .. } => (Kind::Lowering, hash(can_set)),
        };
        Some(plain(span.start, kind, key))
    });
    let problems =
        outcome.problems.iter().filter(|it| !it.is_deferred && is_reported_in(it.code, &platform.layout[view]));
    let faults = (problems.map(|it| it.span))
        .chain(outcome.unknowns.iter().map(|it| it.span))
        .chain(platform.ast(file).errors.iter().map(|it| it.span));
    Arc::new(Meanings {
        all: sites.chain(lowerings).sorted_by_key(|it| it.offset).collect(),
        faults: faults.map(|span| span.start).sorted().collect(),
    })
}

/// The class counts only where the receiver does not decide which code runs.
fn callee_key(platform: &Lookup<'_>, renderer: &Renderer, callee: &Callable) -> u64 {
    let is_object = |class| platform.header(class).is_some_and(|it| it.kind == ClassKind::Object);
    let holder = callee.owner.filter(|class| callee.flags.contains(Flags::STATIC) || is_object(*class));
    let bounds = callee.type_params.iter().filter(|_| callee.kind != CallableKind::Constructor);
    let bounds = bounds.flat_map(|decl| &decl.bounds).chain(&callee.contexts).map(|ty| renderer.signature(*ty));
    hash((renderer.callee(callee), holder.map(|class| class.to_string()), bounds.collect_vec()))
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
