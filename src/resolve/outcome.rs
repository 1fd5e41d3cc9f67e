//! What resolution found out: the meaning of each site, the errors, and what it could not tell. K2 has no counterpart:
//! it writes these into the tree, and errors to a `DiagnosticReporter`.

use std::sync::Arc;

use super::lowering::literal_class;
use super::scope::Enclosing;
use super::value::{Expect, Value};
use super::{Lowering, Part, Resolver};
use crate::decl::Callable;
use crate::diagnostic::{Diagnostic, Message, OfUse};
use crate::name::{ClassId, Name};
use crate::syntax::ast::Span;
use crate::types::{Gap, Type};
use crate::view::Siblings;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub sites: Vec<Site>,
    pub lowerings: Vec<(Span, Lowering)>,
    pub problems: Vec<Problem>,
    /// Where a check may fail that is modelled only so far as to say that.
    pub suspicions: Vec<Problem>,
    pub unknowns: Vec<Unknown>,
    /// The offsets of sites and errors, with each finding code that `@Suppress` names around them.
    pub suppressed: Vec<(u32, Name)>,
    /// The resolved uses of imports and local variables, which have no site.
    pub plain_references: usize,
    /// Where libraries are read as metadata: the types of lambdas, references and type arguments, and each class
    /// that is written as a type.
    pub types: Vec<(Span, Type)>,
    /// There and with the flag, each overload whose parameters were matched with a call's arguments.
    pub candidates: Vec<(Span, Arc<Callable>)>,
    /// In every view: where the members of each class are first searched for a receiver.
    pub receivers: Vec<(Span, ClassId)>,
    /// And the classes that a variable is tested for or cast to.
    pub tested: Vec<(Span, ClassId)>,
    /// And the supertypes of its classes.
    pub extended: Vec<(Span, ClassId)>,
    /// Each expression but lambdas and references that are arguments. Only `resolve_with_values` fills it.
    pub values: Vec<Evaluated>,
    /// Which declaration recorded what. Sorting the records makes it void.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluated {
    pub span: Span,
    pub ty: Type,
    /// That of the declaration or the assignment that takes it.
    pub expected: Option<Type>,
    pub is_dropped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub span: Span,
    pub fact: Fact,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    Call {
        callee: Arc<Callable>,
        /// The dispatch receiver and the extension receiver.
        receivers: [Option<ReceiverFact>; 2],
        /// The compiler does not generate it for a convention or a property.
        is_written: bool,
        /// The whole expression, if the call is written with a name.
        extent: Span,
        result: Type,
    },
    Class(ClassId),
    /// The call at this place has an error, or depends on one or on an unknown type.
    Broken,
    Inferred {
        name: Name,
        ty: Type,
        exposure: Exposure,
    },
    Reified {
        callee: Name,
        ty: Type,
        is_written: bool,
    },
}

impl Site {
    /// Whether it counts among the references of the report.
    pub fn is_reference(&self) -> bool {
        matches!(self.fact, Fact::Call { .. } | Fact::Class(_) | Fact::Broken)
    }
}

impl Fact {
    pub fn callee(&self) -> Option<&Arc<Callable>> {
        if let Self::Call { callee, .. } = self { Some(callee) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReceiverFact {
    /// For a dispatch receiver, the class in which the member was found.
    pub class: Option<ClassId>,
    /// Where an implicit receiver is introduced. A companion has no such place, and gives 0.
    pub introduced: Option<u32>,
}

/// Who can see a declaration's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    Local,
    Module,
    Public,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub code: Diagnostic,
    pub message: Message,
    /// Only a metadata compilation reports it. A target makes the same check against the platform's classes.
    pub is_deferred: bool,
}

impl Problem {
    /// What makes two problems one. An error's code may differ with the namesakes that are in view.
    pub fn key(&self) -> (u32, Option<Diagnostic>) {
        (self.span.start, Some(self.code).filter(|code| code.is_warning()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub span: Span,
    pub name: Name,
    pub gap: Gap,
}

/// How much an [`Outcome`] held when a trial began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Length {
    pub sites: usize,
    pub lowerings: usize,
    problems: usize,
    suspicions: usize,
    unknowns: usize,
    pub suppressed: usize,
    pub plain_references: usize,
    types: usize,
    candidates: usize,
    tested: usize,
    extended: usize,
    values: usize,
}

impl Outcome {
    pub(super) fn length(&self) -> Length {
        // Every field is named, so that a new one is not forgotten. `receivers` outlasts a trial, since the compiler
        // has then looked those classes up too.
        let Self {
            sites,
            lowerings,
            problems,
            suspicions,
            unknowns,
            suppressed,
            plain_references,
            types,
            candidates,
            tested,
            extended,
            values,
            receivers: _,
            parts: _,
        } = self;
        Length {
            sites: sites.len(),
            lowerings: lowerings.len(),
            problems: problems.len(),
            suspicions: suspicions.len(),
            unknowns: unknowns.len(),
            suppressed: suppressed.len(),
            plain_references: *plain_references,
            types: types.len(),
            candidates: candidates.len(),
            tested: tested.len(),
            extended: extended.len(),
            values: values.len(),
        }
    }

    /// The problems that are not warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| !problem.code.is_warning())
    }

    /// Whether a reference from `first` on is unknown for another reason than an error.
    pub(super) fn is_blind_since(&self, first: usize) -> bool {
        self.unknowns[first..].iter().any(|it| Type::unknown(it.gap).gap() != Some(Gap::Error))
    }

    pub(super) fn truncate(&mut self, length: Length) {
        self.sites.truncate(length.sites);
        self.lowerings.truncate(length.lowerings);
        self.problems.truncate(length.problems);
        self.suspicions.truncate(length.suspicions);
        self.unknowns.truncate(length.unknowns);
        self.suppressed.truncate(length.suppressed);
        self.plain_references = length.plain_references;
        self.types.truncate(length.types);
        self.candidates.truncate(length.candidates);
        self.tested.truncate(length.tested);
        self.extended.truncate(length.extended);
        self.values.truncate(length.values);
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.sites.extend_from_slice(&other.sites);
        self.lowerings.extend_from_slice(&other.lowerings);
        self.problems.extend_from_slice(&other.problems);
        self.suspicions.extend_from_slice(&other.suspicions);
        self.unknowns.extend_from_slice(&other.unknowns);
        self.suppressed.extend_from_slice(&other.suppressed);
        self.plain_references += other.plain_references;
        self.types.extend_from_slice(&other.types);
        self.candidates.extend_from_slice(&other.candidates);
        self.receivers.extend_from_slice(&other.receivers);
        self.tested.extend_from_slice(&other.tested);
        self.extended.extend_from_slice(&other.extended);
        self.values.extend_from_slice(&other.values);
    }
}

impl Resolver<'_> {
    pub(super) fn record(&mut self, span: Span, fact: Fact) {
        self.note_suppressions(span);
        self.outcome.sites.push(Site { span, fact });
    }

    pub(super) fn note_suppressions(&mut self, span: Span) {
        self.outcome.suppressed.extend(self.scope.suppressed_findings.iter().map(|code| (span.start, *code)));
    }

    pub(super) fn note_type(&mut self, span: Span, ty: Type) {
        if self.lookup.view.reads_metadata {
            self.outcome.types.push((span, ty));
        }
    }

    pub(super) fn note_value(&mut self, span: Span, ty: Type, expect: Expect) {
        if self.keeps_values {
            let expected = if let Expect::Type(expected) = expect { Some(expected) } else { None };
            self.outcome.values.push(Evaluated { span, ty, expected, is_dropped: expect.drops_value() });
        }
    }

    pub(super) fn note_receiver(&mut self, span: Span, class: ClassId) {
        if self.searched_classes.insert(class) {
            self.outcome.receivers.push((span, class));
        }
    }

    pub(super) fn note_test(&mut self, span: Span, operand: &Value, ty: Type) {
        self.outcome.tested.extend(operand.place.and(ty.class_id()).map(|class| (span, class)));
    }

    /// Whether any warning can fail this compilation.
    pub(super) fn minds_warnings(&self) -> bool {
        self.lookup.view.settings.warnings.can_fail()
    }

    /// Whether this warning fails the compilation. Others are not looked for.
    pub(super) fn warns(&self, code: impl Into<Diagnostic>) -> bool {
        self.lookup.view.settings.warnings.fails(code)
    }

    /// Reports an error, or a warning if it counts as one.
    pub(super) fn error(&mut self, span: Span, code: impl Into<Diagnostic>, message: impl Into<Message>) {
        let code = code.into();
        if code.is_warning() && !self.warns(code) {
            return;
        }
        // Even if it is suppressed: what a sibling has besides is of no account only to code that fits.
        self.lookup.suspect(Siblings::ALL);
        // A name without a meaning stops the backend, whatever is suppressed.
        let is_fatal = code.is_unresolved() || code == OfUse::OverloadResolutionAmbiguity.into();
        if is_fatal || !self.is_suppressed(code) {
            self.note_suppressions(span);
            self.outcome.problems.push(Problem { span, code, message: message.into(), is_deferred: false });
        }
    }

    /// Notes that the compiler may report this. It makes the place unchecked if only the flag brings it about.
    pub(super) fn suspect(&mut self, span: Span, code: impl Into<Diagnostic>, message: impl Into<Message>) {
        self.suspecting(|this| this.error(span, code, message));
    }

    /// Runs a check whose errors are only suspicions.
    pub(super) fn suspecting(&mut self, check: impl FnOnce(&mut Self)) {
        let before = self.outcome.problems.len();
        check(self);
        self.outcome.suspicions.extend(self.outcome.problems.drain(before..));
    }

    pub(super) fn is_suppressed(&self, code: Diagnostic) -> bool {
        let all = if code.is_warning() { "warnings" } else { "errors" };
        self.scope.enclosing.iter().any(|level| match level {
            Enclosing::Suppress(name) => name.eq_ignore_ascii_case(code.name()) || name.eq_ignore_ascii_case(all),
            _ => false,
        })
    }

    /// Notes a reference whose meaning depends on an unknown type.
    pub(super) fn give_up(&mut self, span: Span, name: Name, gap: Gap) {
        self.record(span, Fact::Broken);
        self.outcome.unknowns.push(Unknown { span, name, gap });
    }

    /// Runs `action` on a declaration outside bodies, and then frees the inference variables that it used.
    pub(super) fn as_unit<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        let (mark, first) = (self.solver.mark(), self.outcome.sites.len());
        let (first_type, first_value) = (self.outcome.types.len(), self.outcome.values.len());
        let first_lowering = self.outcome.lowerings.len();
        let result = action(self);
        std::mem::take(&mut self.inferences).into_iter().for_each(|inference| self.check_inference(inference));
        self.outcome.types[first_type..].iter_mut().for_each(|(_, ty)| *ty = self.solver.resolved(*ty));
        for value in &mut self.outcome.values[first_value..] {
            value.ty = self.solver.settle_literals(self.solver.resolved(value.ty), None);
            value.expected = value.expected.map(|ty| self.solver.resolved(ty));
        }
        for (_, lowering) in &mut self.outcome.lowerings[first_lowering..] {
            if let Lowering::Literal { class } = lowering {
                *class = literal_class(self.solver.resolved(*class));
            }
        }
        for site in &mut self.outcome.sites[first..] {
            if let Fact::Call { result, .. } = &mut site.fact {
                *result = self.solver.resolved(*result);
            }
            if let Fact::Inferred { ty, .. } | Fact::Reified { ty, .. } = &mut site.fact {
                let resolved = self.solver.resolved(*ty);
                *ty = self.solver.approximate_local(resolved);
            }
        }
        self.uninformed.clear();
        self.writes.clear();
        self.function_parameters.clear();
        self.solver.rollback(mark);
        result
    }
}
