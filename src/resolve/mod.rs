//! Resolves code in one view, as K2's `FirBodyResolveTransformer` and its checkers do, in one walk over the tree. It
//! knows nothing of schemes or findings. `docs/resolver.md` is the guide to it.

mod annotations;
mod assignment;
mod branches;
mod call;
mod checks;
mod classes;
mod conditions;
mod contextual;
mod declarations;
mod expressions;
mod flow;
mod implicit;
mod infer;
mod jumps;
mod locals;
mod lowering;
mod names;
mod operators;
mod outcome;
mod parts;
mod plugins;
mod properties;
mod scope;
mod statements;
mod trial;
mod usage;
mod value;
mod when;
mod writes;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::call::{Receiver, traced_offsets};
pub use self::call::{TRACE_TARGET, TracedLine, parameters_of};
use self::checks::{FunctionParameter, Inference, Mentions};
pub use self::classes::{problems_on_platform, visibility_of_member};
use self::flow::{Flow, Implications, Places};
use self::implicit::LocalType;
pub use self::implicit::return_type;
use self::infer::{Pending, Uninformed};
use self::jumps::{Frame, LoopExits};
pub use self::lowering::{Addition, Lowering, Operands};
pub use self::outcome::{Evaluated, Exposure, Fact, Outcome, Problem, ReceiverFact, Site, Unknown};
pub use self::parts::{Part, Selection};
use self::scope::{Enclosing, Scope, Variable};
use self::trial::Table;
pub use self::usage::is_reported_in;
use self::writes::Writes;
use crate::kotlin::Feature;
use crate::name::ClassId;
use crate::syntax::ast::{self, DeclId, Span};
use crate::types::{Solver, Type};
use crate::view::source::Reader;
use crate::view::{Db, FileId, Lookup, SourceDecl, ViewId};

/// Resolves the imports, headers and bodies of a file.
pub fn resolve_file(db: &dyn Db, view: ViewId, file: FileId) -> Outcome {
    let lookup = Lookup::new(db, view);
    let mut resolver = Resolver::new(&lookup, file);
    resolver.file();
    resolver.plugins_check_file();
    resolver.outcome
}

/// The same for some parts of it.
pub fn resolve_parts(db: &dyn Db, view: ViewId, file: FileId, selection: &Selection) -> Outcome {
    let lookup = Lookup::new(db, view);
    let mut resolver = Resolver { selection: Some(selection), ..Resolver::new(&lookup, file) };
    resolver.file();
    resolver.outcome
}

/// The whole file, with the value of each expression, and without the checks of plugins.
pub fn resolve_with_values(db: &dyn Db, view: ViewId, file: FileId) -> Outcome {
    let lookup = Lookup::new(db, view);
    let mut resolver = Resolver { keeps_values: true, ..Resolver::new(&lookup, file) };
    resolver.file();
    resolver.outcome
}

/// Resolves one declaration outside bodies.
pub fn resolve_declaration(db: &dyn Db, source: SourceDecl) -> Outcome {
    let lookup = Lookup::new(db, source.view);
    let mut resolver = Resolver::new(&lookup, source.file);
    let scopes = resolver.scopes_around(source.decl);
    resolver.declaration(source.decl, &scopes);
    resolver.outcome
}

/// `trial.rs` says for each field whether trying a candidate puts it back.
struct Resolver<'a> {
    lookup: &'a Lookup<'a>,
    ast: &'a ast::File,
    reader: Reader<'a>,
    solver: Solver<'a>,
    scope: Scope<'a>,
    flow: Flow,
    places: Places,
    implications: Vec<Implications>,
    variables: Vec<Variable>,
    frames: Table<Frame<'a>>,
    loops: Table<LoopExits>,
    /// The inference variables and the arguments that wait for a call to be completed. Both are stacks.
    open: Vec<u32>,
    pending: Vec<Pending<'a>>,
    local_types: FxHashMap<DeclId, LocalType<'a>>,
    /// What the lambdas that choose between overloads return.
    lambda_results: FxHashMap<Span, Type>,
    /// The declaration whose type this run is to find.
    inferring: Option<DeclId>,
    keeps_values: bool,
    /// The parts to resolve, unless it is all.
    selection: Option<&'a Selection>,
    /// The type that is expected around the branches that are being resolved, where it can explain a bare name.
    context: Option<Type>,
    /// The receiver of a safe call that an index or a call has entered, until its member is resolved.
    safe_receiver: Option<Receiver>,
    mentions: FxHashMap<Type, Mentions>,
    searched_classes: FxHashSet<ClassId>,
    /// The expressions whose types leave open whether they can be null.
    platform_values: FxHashSet<Span>,
    /// The annotations on the written type of each receiver, by where its function or lambda starts.
    receiver_annotations: FxHashMap<u32, Box<[ClassId]>>,
    function_parameters: Vec<FunctionParameter>,
    writes: Writes,
    /// What holds wherever the code of a `try` may be interrupted.
    interruptions: Table<Flow>,
    /// What is checked once the declaration is complete.
    inferences: Vec<Inference<'a>>,
    uninformed: Vec<Uninformed>,
    /// The assignments that initializers make to their class's properties, and whether each surely runs.
    initializations: Vec<(DeclId, bool)>,
    outcome: Outcome,
    /// The offsets at which calls are traced. It is empty unless the user asks, and during a trial.
    traced: Range<u32>,
}

impl<'a> Resolver<'a> {
    fn new(lookup: &'a Lookup<'a>, file: FileId) -> Self {
        let reader = Reader::new(lookup, file);
        Self {
            lookup,
            ast: reader.ast,
            reader,
            solver: Solver::new(lookup),
            scope: Scope::default(),
            flow: Flow::default(),
            places: Places::default(),
            implications: Vec::new(),
            variables: Vec::new(),
            frames: Table::default(),
            loops: Table::default(),
            open: Vec::new(),
            pending: Vec::new(),
            local_types: FxHashMap::default(),
            lambda_results: FxHashMap::default(),
            inferring: None,
            keeps_values: false,
            selection: None,
            context: None,
            safe_receiver: None,
            mentions: FxHashMap::default(),
            searched_classes: FxHashSet::default(),
            platform_values: FxHashSet::default(),
            receiver_annotations: FxHashMap::default(),
            function_parameters: Vec::new(),
            writes: Writes::default(),
            interruptions: Table::default(),
            inferences: Vec::new(),
            uninformed: Vec::new(),
            initializations: Vec::new(),
            outcome: Outcome::default(),
            traced: traced_offsets(lookup, file),
        }
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.lookup.view.settings.has(feature)
    }

    /// Runs `action` and then leaves the scopes that it entered.
    fn scoped<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        self.within(self.scope.clone(), action)
    }

    fn within<R>(&mut self, scope: Scope<'a>, action: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = action(self);
        self.scope = outer;
        result
    }

    /// Runs `action` on a body that is not executed where it stands.
    fn detached<R>(&mut self, span: Span, action: impl FnOnce(&mut Self) -> R) -> R {
        let around = self.scope.enclosing.iter().find(|it| !matches!(it, Enclosing::OptIn(_) | Enclosing::Suppress(_)));
        // An anonymous object is initialized on the spot.
        if matches!(around, Some(Enclosing::Initializer(class)) if class.is_anonymous()) {
            return self.scoped(action);
        }
        let flow = self.flow.clone();
        let result = self.scoped(|this| {
            this.enter_body(span);
            action(this)
        });
        self.flow = flow;
        result
    }
}
