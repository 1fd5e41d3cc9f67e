//! Resolves written types, in Kotlin and in Java. Follows `FirTypeResolverImpl`: the first segment is looked up in
//! scope, or else starts a package. An alias is expanded, and a Java type is flexible unless an annotation says
//! otherwise.

use super::{Named, Reader, TypeLevel, TypeScope};
use crate::decl::Origin;
use crate::decl::is_kept_on_types;
use crate::decl::jvm::{self, Nullability, Qualifiers};
use crate::name::{ClassId, Name};
use crate::syntax::ast::{
    Annotation, DeclId, ExprKind, FunctionTypeRef, Ident, Span, TypeArgRef, TypeRef, TypeRefKind, TypeSegment,
};
use crate::types::{
    Args, Colour, FunctionKind, FunctionType, Gap, Marks, Substitution, Type, TypeArg, TypeKind, Variance,
};
use crate::view::ClassifierMatch;
use crate::view::SourceDecl;

#[derive(Clone, Debug)]
pub enum TypeEvent {
    Unresolved(Ident),
    Ambiguous(Ident),
    Classifier {
        span: Span,
        id: ClassId,
        /// How many type arguments are written, unless they may be left out.
        arguments: Option<usize>,
    },
    /// The class of an annotation.
    Annotation {
        span: Span,
        id: ClassId,
    },
    /// A class with written arguments, and where those are.
    Applied {
        ty: Type,
        spans: Vec<Span>,
    },
}

/// `events` are those of resolving the type.
pub(super) fn outermost_classifier(written: &TypeRef, events: &[TypeEvent]) -> Option<ClassId> {
    events.iter().rev().find_map(|event| match event {
        TypeEvent::Classifier { id, .. } if matches!(written.kind, TypeRefKind::Path(_)) => Some(*id),
        _ => None,
    })
}

impl Reader<'_> {
    pub fn resolve(&mut self, written: &TypeRef, scope: &TypeScope) -> Type {
        if self.ast.is_java {
            return self.resolve_java(written, &[], scope);
        }
        let annotations: Vec<ClassId> =
            written.annotations.iter().filter_map(|it| self.annotation_class(it, scope)).collect();
        let ty = match &written.kind {
            TypeRefKind::Path(segments) => self.path(segments, scope),
            TypeRefKind::Function(function) => self.function(function, scope),
            TypeRefKind::DefinitelyNotNull(inner) => self.resolve(inner, scope).definitely_not_null(),
            TypeRefKind::Dynamic => Type::new(TypeKind::Dynamic, false),
            TypeRefKind::JavaArray(_) | TypeRefKind::Error => Type::unknown(Gap::Unsupported),
        };
        self.met.extend(annotations.iter().copied().filter(|class| is_kept_on_types(*class)));
        let ty = annotations.into_iter().fold(ty, Type::annotated);
        if written.nullable { ty.with_nullable(true) } else { ty }
    }

    /// Resolves a type in a place where its class or alias may stand without arguments, and gives that too if it does.
    pub fn resolve_bare(&mut self, written: &TypeRef, scope: &TypeScope) -> (Type, Option<ClassId>) {
        let ty = self.resolve(written, scope);
        match (&written.kind, self.events.last_mut()) {
            (TypeRefKind::Path(_), Some(TypeEvent::Classifier { arguments: count @ Some(0), id, .. })) => {
                *count = None;
                (ty, Some(*id))
            }
            _ => (ty, None),
        }
    }

    /// `annotations` are those of the declaration that has the type.
    pub(super) fn resolve_declared(
        &mut self,
        written: &TypeRef,
        annotations: &[Annotation],
        scope: &TypeScope,
    ) -> Type {
        if self.ast.is_java {
            return self.resolve_java(written, annotations, scope);
        }
        let (earlier, ty) = (self.events.len(), self.resolve(written, scope));
        let named = outermost_classifier(written, &self.events[earlier..]).filter(|id| is_kept_on_types(*id));
        self.met.extend(named.filter(|id| self.lookup.find(*id).is_some_and(|found| found.is_alias())));
        ty
    }

    fn resolve_java(&mut self, written: &TypeRef, annotations: &[Annotation], scope: &TypeScope) -> Type {
        let said = written.annotations.iter().chain(annotations).filter_map(|annotation| {
            let when = || match &annotation.args.first()?.value.kind {
                ExprKind::Name(access) => Some(access.name.name),
                _ => None,
            };
            Some(Qualifiers::of(self.annotation_class(annotation, scope)?, when))
        });
        let said = said.fold(Qualifiers::default(), Qualifiers::or);
        let nullability = said.nullability.unwrap_or(Nullability::Unknown);
        match &written.kind {
            TypeRefKind::JavaArray(element) => jvm::array_type(self.resolve_java(element, &[], scope), nullability),
            TypeRefKind::Path(segments) => jvm::primitive(&segments[0].name.name).unwrap_or_else(|| {
                let ty = self.path(segments, scope);
                match ty.as_class() {
                    Some(class) => {
                        said.settle_mutability(jvm::reference_type(class.id, class.args.clone(), nullability))
                    }
                    None => jvm::with_nullability(ty, nullability),
                }
            }),
            _ => Type::unknown(Gap::Unsupported),
        }
    }

    pub(super) fn supertype(&mut self, written: &TypeRef, scope: &TypeScope) -> Type {
        match &written.kind {
            TypeRefKind::Path(segments) if self.ast.is_java => {
                let ty = self.path(segments, scope);
                ty.as_class().map_or(ty, |class| jvm::supertype(class.id, class.args.clone()))
            }
            _ => self.resolve(written, scope),
        }
    }

    pub fn annotation_class(&mut self, annotation: &Annotation, scope: &TypeScope) -> Option<ClassId> {
        let TypeRefKind::Path(segments) = &annotation.ty.kind else { return None };
        let before = self.events.len();
        let class = self.path(segments, scope).class_id();
        if let [TypeEvent::Classifier { span, id, .. }] = self.events[before..] {
            self.events[before] = TypeEvent::Annotation { span, id };
        }
        class
    }

    fn function(&mut self, written: &FunctionTypeRef, scope: &TypeScope) -> Type {
        let inputs = written.contexts.iter().chain(&written.receiver).chain(&written.params);
        FunctionType {
            kind: FunctionKind::plain(if written.is_suspend { Colour::Suspend } else { Colour::Plain }),
            marks: Marks { has_receiver: written.receiver.is_some(), contexts: written.contexts.len() as u8 },
            inputs: inputs.map(|input| self.resolve(input, scope)).collect(),
            returns: self.resolve(&written.returns, scope),
        }
        .to_type()
    }

    pub fn type_argument(&mut self, written: &TypeArgRef, scope: &TypeScope) -> TypeArg {
        match written {
            TypeArgRef::Star | TypeArgRef::Inferred => TypeArg::Star,
            TypeArgRef::Invariant(ty) => TypeArg::invariant(self.resolve(ty, scope)),
            TypeArgRef::In(ty) => TypeArg::Type(Variance::In, self.resolve(ty, scope)),
            TypeArgRef::Out(ty) => TypeArg::Type(Variance::Out, self.resolve(ty, scope)),
        }
    }

    fn path(&mut self, segments: &[TypeSegment], scope: &TypeScope) -> Type {
        // An inner class's arguments come before those of its outer classes.
        let written = || segments.iter().rev().flat_map(|segment| &segment.args);
        let mut args: Args = written().map(|arg| self.type_argument(arg, scope)).collect();
        let (Some(first), Some(last)) = (segments.first(), segments.last()) else {
            return Type::unknown(Gap::Unsupported);
        };
        let named = self.named(scope, first.name.name);
        let id = match named {
            Some(Named::Type(ty)) if segments.len() == 1 => return applied(scope, first.name.name, ty, &args),
            Some(Named::Imported(ClassifierMatch::Ambiguous)) => {
                self.events.push(TypeEvent::Ambiguous(first.name));
                return Type::unknown(Gap::Error);
            }
            _ => match named.and_then(Named::class).map(|id| self.nested_path(id, &segments[1..])) {
                Some(Ok(id)) => Ok(id),
                Some(Err(missing)) => self.qualified_path(segments).map_err(|_| missing),
                None => self.qualified_path(segments),
            },
        };
        let id = match id {
            Ok(id) => id,
            Err(missing) => {
                self.events.push(TypeEvent::Unresolved(missing));
                return Type::unknown(Gap::Error);
            }
        };
        let span = Span { start: first.name.span.start, end: last.name.span.end };
        let written_count = args.len();
        self.events.push(TypeEvent::Classifier { span, id, arguments: Some(written_count) });
        self.complete_arguments(id, named, &mut args);
        let ty = Type::class(id, args);
        if written_count > 0 {
            let spans = written().map(|arg| match arg {
                TypeArgRef::Invariant(ty) | TypeArgRef::In(ty) | TypeArgRef::Out(ty) => ty.span,
                TypeArgRef::Star | TypeArgRef::Inferred => span,
            });
            self.events.push(TypeEvent::Applied { ty, spans: spans.collect() });
        }
        if self.lookup.find(id).is_some_and(|found| found.is_alias()) { self.lookup.expand(ty) } else { ty }
    }

    pub fn is_visible(&self, id: ClassId) -> bool {
        self.lookup.find(id).is_none_or(|found| {
            let (visibility, origin) = found.access();
            self.lookup.is_visible_from(self.file, visibility, origin, id.package())
        })
    }

    /// Adds the arguments that an inner class gets from the scope, or stars for a raw Java type.
    fn complete_arguments(&self, id: ClassId, named: Option<Named>, args: &mut Args) {
        let is_inner = match self.lookup.find(id) {
            // The header of the class around it may be what is being read, and is needed only for type parameters.
            Some(found) => found.is_inner() && self.may_have_outer_parameters(found.access().1),
            None => id.is_local(),
        };
        if !(is_inner || self.ast.is_java && args.is_empty()) {
            return;
        }
        let Some(class) = self.lookup.header(id) else { return };
        let own = class.type_params.iter().take_while(|decl| decl.param.owner == id.0).count();
        if args.len() < own {
            args.resize(if self.ast.is_java { class.type_params.len() } else { args.len() }, TypeArg::Star);
            return;
        }
        let outer = match named {
            Some(Named::Nested { outer: Some(outer), .. }) => outer.as_class().map_or(&[][..], |outer| &outer.args),
            _ => &[],
        };
        let total = class.type_params.len();
        for index in args.len()..total {
            let from_scope = (outer.len() + index).checked_sub(total).map(|position| outer[position]);
            args.push(from_scope.unwrap_or_else(|| TypeArg::invariant(Type::param(class.type_params[index].param))));
        }
    }

    fn may_have_outer_parameters(&self, origin: Origin) -> bool {
        SourceDecl::of(origin).is_none_or(|source| {
            let ast = self.lookup.ast(source.file);
            let parent = |id: &DeclId| ast.decl(*id).parent;
            std::iter::successors(parent(&source.decl), parent).any(|id| !ast.decl(id).type_params.is_empty())
        })
    }

    fn nested_path(&self, outer: ClassId, segments: &[TypeSegment]) -> Result<ClassId, Ident> {
        segments.iter().try_fold(outer, |outer, segment| {
            // Nothing is nested in an alias. Shared code sees the `expect` of its own module's, though.
            let is_alias =
                self.lookup.find(outer).is_some_and(|it| it.is_alias() && !self.lookup.is_own(it.access().1));
            self.lookup.nested_classifier(outer, segment.name.name).filter(|_| !is_alias).ok_or(segment.name)
        })
    }

    /// Fails at the first segment that does not exist.
    fn qualified_path(&self, segments: &[TypeSegment]) -> Result<ClassId, Ident> {
        let mut package = String::new();
        for (index, segment) in segments.iter().enumerate() {
            let id = ClassId::new(&package, &segment.name.name);
            if index > 0 && self.lookup.exists(id) {
                return self.nested_path(id, &segments[index + 1..]);
            }
            package =
                if index == 0 { segment.name.name.to_string() } else { format!("{package}.{}", segment.name.name) };
            if index + 1 == segments.len() || !self.lookup.has_package(Name::from(&package)) {
                return Err(segment.name);
            }
        }
        unreachable!("a path has a last segment")
    }
}

/// Gives a local alias its arguments.
fn applied(scope: &TypeScope, name: Name, ty: Type, args: &[TypeArg]) -> Type {
    let params = scope.iter().filter(|_| !args.is_empty()).find_map(|level| match level {
        TypeLevel::LocalAlias(own, params, _) if *own == name => Some(params),
        _ => None,
    });
    params.map_or(ty, |params| Substitution::of(params.iter().copied(), args).apply(ty))
}
