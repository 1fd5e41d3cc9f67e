//! The signatures of source functions, properties and constructors. Follows `FirTypeResolveTransformer`. What a data
//! class gets without writing it follows `DataClassMembersGenerator`.

use std::sync::Arc;

use itertools::Itertools;
use thin_vec::ThinVec;

use super::annotations::file_class;
use super::headers::modality_of;
use super::{Reader, TypeScope, class_id_of, visibility_of};
use crate::decl::jvm::{self, Nullability};
use crate::decl::{
    Callable, CallableKind, Class, ClassKind, DeprecationLevel, Flags, Inlining, Modality, Param, Visibility,
};
use crate::name::{ClassId, Name};
use crate::syntax::ast::{
    self, Body, ClassDecl, Decl, DeclId, DeclKind, ExprKind, FunctionDecl, Modifiers, ParamDecl, PropertyDecl, TypeRef,
    TypeRefKind,
};
use crate::types::{Gap, Type};
use crate::view::plugins;
use crate::{class_id, name};

impl<'a> Reader<'a> {
    pub fn callable(&mut self, id: DeclId, around: &TypeScope) -> Option<Callable> {
        let decl = self.ast.decl(id);
        let kind = match decl.kind {
            DeclKind::Function(_) => CallableKind::Function,
            DeclKind::Property(_) => CallableKind::Property,
            DeclKind::Constructor(_) => CallableKind::Constructor,
            DeclKind::EnumEntry { .. } => CallableKind::EnumEntry,
            _ => return None,
        };
        let owner = decl.parent.and_then(|parent| self.lookup.header(class_id_of(self.ast, self.file, parent)));
        self.met.clear();
        let scope = self.with_type_params(id, around);
        let (annotations, marks) = self.annotations(&decl.annotations, around);
        let is_local = id.is_local() && owner.is_none();
        let mut callable = Callable {
            kind,
            name: decl.name.name,
            package: if is_local { name!("<local>") } else { self.ast.package },
            owner: owner.map(|owner| owner.id),
            visibility: if is_local { Visibility::Local } else { visibility_of(self.ast, decl.modifiers) },
            modality: self.member_modality(decl, owner.map(Arc::as_ref)),
            flags: self.flags_of(id) | marks,
            type_params: self.type_params(id, &scope),
            contexts: ThinVec::new(),
            receiver: None,
            params: Vec::new(),
            returns: owner.map(|owner| owner.own_type()),
            contract: ThinVec::new(),
            annotations,
            file_class: (decl.parent.is_none() && !is_local)
                .then(|| file_class(self.lookup.db, self.lookup.layout[self.file].input)),
            origin: self.origin(id),
        };
        let has_visibility = decl.modifiers.intersects(Modifiers::PUBLIC | Modifiers::PROTECTED | Modifiers::INTERNAL);
        callable.flags.set(Flags::INHERITS_VISIBILITY, decl.modifiers.contains(Modifiers::OVERRIDE) && !has_visibility);
        match &decl.kind {
            DeclKind::Function(function) => self.function_signature(decl, function, &scope, &mut callable),
            DeclKind::Property(property) => self.property_signature(decl, property, &scope, &mut callable),
            DeclKind::Constructor(constructor) => callable.params = self.params(&constructor.params, &scope),
            _ => {
                callable.flags |= Flags::STATIC;
                callable.visibility = Visibility::Public;
            }
        }
        if self.ast.is_java
            && owner.is_some_and(|it| it.kind == ClassKind::Annotation)
            && kind == CallableKind::Function
        {
            (callable.kind, callable.returns) = (CallableKind::Property, callable.returns.map(jvm::element_type));
            callable.flags -= Flags::JAVA | Flags::OPERATOR;
        }
        callable.annotations.of_types = std::mem::take(&mut self.met);
        callable.flags.set(Flags::MUST_USE, self.marks_result(decl, &callable));
        Some(callable)
    }

    /// An override can also get this from what it overrides.
    fn marks_result(&self, decl: &Decl, callable: &Callable) -> bool {
        let settings = &self.lookup.view.settings;
        if !settings.checks_results || callable.is_ignorable() {
            return false;
        }
        let mark = class_id!("kotlin/MustUseReturnValues");
        let mut owners = std::iter::successors(callable.owner, |id| id.outer()).filter_map(|id| self.lookup.header(id));
        (settings.marks_results && !self.ast.is_java && !decl.modifiers.contains(Modifiers::OVERRIDE))
            || owners.any(|class| class.annotations.classes.contains(&mark))
            || self.ast.annotations.iter().any(|it| it.is_named(mark.short_name()))
    }

    fn member_modality(&self, decl: &Decl, owner: Option<&Class>) -> Modality {
        let has_body = match &decl.kind {
            DeclKind::Function(function) => function.body.is_some(),
            DeclKind::Property(property) => property.getter.is_some(),
            _ => return Modality::Final,
        };
        let in_interface = owner.is_some_and(|owner| owner.kind == ClassKind::Interface);
        modality_of(decl.modifiers).unwrap_or(match (self.ast.is_java, in_interface, has_body) {
            (false, true, false) => Modality::Abstract,
            (true, ..) | (_, true, _) => Modality::Open,
            _ if decl.modifiers.contains(Modifiers::OVERRIDE) => Modality::Open,
            _ if !decl.modifiers.contains(Modifiers::PRIVATE)
                && owner.is_some_and(|it| plugins::opens(self.lookup, it)) =>
            {
                Modality::Open
            }
            _ => Modality::Final,
        })
    }

    fn function_signature(&mut self, decl: &Decl, function: &FunctionDecl, scope: &TypeScope, callable: &mut Callable) {
        callable.contexts = self.params(&function.contexts, scope).into_iter().map(|context| context.ty).collect();
        callable.receiver = function.receiver.as_ref().map(|receiver| self.resolve_declared(receiver, &[], scope));
        callable.params = self.params(&function.params, scope);
        callable.returns = match (&function.returns, &function.body) {
            (Some(written), _) => Some(self.resolve_declared(written, &decl.annotations, scope)),
            (None, Some(Body::Expr(_))) => None,
            (None, _) => Some(Type::unit()),
        };
        let written = function.params.iter().map(|param| &param.ty).chain([&function.returns]);
        let types = callable.params.iter().map(|param| param.ty).chain(callable.returns);
        for written in written.zip(types).filter(|(_, ty)| ty.is_composable()).flat_map(|(written, _)| written) {
            let own = self.quietly(|reader| reader.annotations(&written.annotations, scope)).0.classes;
            let alias = self.written_classifier(written, scope).and_then(|id| self.lookup.alias(id));
            let of_alias = alias.iter().flat_map(|alias| &alias.annotations.of_expansion).copied();
            callable.annotations.of_composable_types.extend(own.into_iter().chain(of_alias));
        }
        callable.annotations.of_expansion =
            self.classes_of(function.returns.iter().flat_map(|it| &it.annotations), scope).into();
        callable.contract = self.contract(&function.params, function.body.as_ref(), scope).into();
        callable.flags.set(Flags::OPERATOR, self.ast.is_java || callable.flags.contains(Flags::OPERATOR));
    }

    fn property_signature(&mut self, decl: &Decl, property: &PropertyDecl, scope: &TypeScope, callable: &mut Callable) {
        callable.contexts = self.params(&property.contexts, scope).into_iter().map(|context| context.ty).collect();
        callable.receiver = property.receiver.as_ref().map(|receiver| self.resolve_declared(receiver, &[], scope));
        let written = property.ty.as_ref().or_else(|| property.getter.as_ref()?.returns.as_ref());
        callable.returns = match property.constructor_param.and_then(|index| self.constructor_param(decl, index)) {
            Some(param) => Some(self.param(param, scope).ty),
            None => written.map(|written| self.resolve_declared(written, &decl.annotations, scope)),
        };
        callable.annotations.of_expansion =
            self.classes_of(written.iter().flat_map(|it| &it.annotations), scope).into();
        if let Some(getter) = &property.getter {
            callable.contract = self.contract(&[], getter.body.as_ref(), scope).into();
            callable.add_getter(self.annotations(&getter.annotations, scope).0);
        }
        if decl.annotations.iter().any(|it| it.use_site == Some(name!("get")) && it.is_named("Deprecated")) {
            callable.flags |= Flags::DEPRECATED_GETTER;
        }
        let aimed = decl.annotations.iter().filter(|it| it.use_site == Some(name!("set")));
        let on_setter = aimed.chain(property.setter.iter().flat_map(|setter| &setter.annotations));
        callable.annotations.of_setter = self.classes_of(on_setter.clone(), scope).into();
        let has_getter = property.getter.as_ref().is_some_and(|getter| getter.body.is_some());
        callable.flags.set(Flags::VAR, property.is_var);
        callable.flags.extend(setter_deprecation(on_setter).map(Flags::of_deprecated_setter));
        callable
            .flags
            .extend(property.setter.as_ref().map(|setter| Flags::of_setter(visibility_of(self.ast, setter.modifiers))));
        callable.flags.set(Flags::COMPUTED, has_getter || property.delegate.is_some());
    }

    fn constructor_param(&self, property: &Decl, index: usize) -> Option<&'a ParamDecl> {
        let DeclKind::Class(class) = &self.ast.decl(property.parent?).kind else { return None };
        let DeclKind::Constructor(constructor) = &self.ast.decl(class.primary_constructor?).kind else { return None };
        constructor.params.get(index)
    }

    fn params(&mut self, written: &[ParamDecl], scope: &TypeScope) -> Vec<Param> {
        written.iter().map(|param| self.param(param, scope)).collect()
    }

    fn param(&mut self, written: &ParamDecl, scope: &TypeScope) -> Param {
        let ty = match &written.ty {
            Some(ty) => self.resolve_declared(ty, &written.annotations, scope),
            None => Type::unknown(Gap::NotInferred),
        };
        let has_receiver = ty.as_class().is_some_and(|class| class.marks.has_receiver);
        let receiver_annotations =
            written.ty.iter().filter(|_| has_receiver).flat_map(|it| self.receiver_marks(it, scope)).collect();
        let is_marked = |name| written.ty.iter().flat_map(|it| &it.annotations).any(|it| it.is_named(name));
        let vararg_element = written.modifiers.contains(Modifiers::VARARG).then_some(ty);
        Param {
            name: written.name.name,
            ty: match vararg_element {
                Some(element) if self.ast.is_java => jvm::array_type(element, Nullability::Unknown),
                Some(element) => element.vararg_array(),
                None => ty,
            },
            vararg_element,
            annotations: self.classes_of(&written.annotations, scope).into(),
            receiver_annotations,
            has_default: written.default.is_some(),
            no_infer: is_marked("NoInfer"),
            bars_composing: is_marked("DisallowComposableCalls"),
            inlining: Inlining::of_modifiers(
                written.modifiers.contains(Modifiers::NOINLINE),
                written.modifiers.contains(Modifiers::CROSSINLINE),
            ),
        }
    }

    /// The annotations on a type and on its receiver, and the aliases that the two are written as.
    pub fn receiver_marks(&mut self, written: &TypeRef, scope: &TypeScope) -> Vec<ClassId> {
        let mut marks = self.classes_of(&written.annotations, scope).into_vec();
        match &written.kind {
            TypeRefKind::Function(function) => {
                marks.extend(function.receiver.iter().flat_map(|it| self.receiver_marks(it, scope)))
            }
            _ => marks.extend(self.written_classifier(written, scope).filter(|id| self.lookup.alias(*id).is_some())),
        }
        marks
    }

    /// Whoever checks the declaration reads the annotations again, for their arguments.
    fn classes_of<'w>(
        &mut self,
        written: impl IntoIterator<Item = &'w ast::Annotation>,
        scope: &TypeScope,
    ) -> Box<[ClassId]> {
        self.quietly(|reader| written.into_iter().filter_map(|it| reader.annotation_class(it, scope)).collect())
    }
}

fn setter_deprecation<'w>(mut on_setter: impl Iterator<Item = &'w ast::Annotation>) -> Option<DeprecationLevel> {
    let level = on_setter.find(|it| it.is_named("Deprecated"))?.argument("level", 2);
    let is_error = matches!(level.map(|it| &it.kind), Some(ExprKind::Name(entry)) if entry.name.name != "WARNING");
    Some(if is_error { DeprecationLevel::Error } else { DeprecationLevel::Warning })
}

pub fn component_name(number: usize) -> Name {
    Name::from(&format!("component{number}"))
}

/// The members that a class has without writing them: the default constructor, `copy` and `componentN`.
pub fn implied_members(
    ast: &ast::File,
    body: &ClassDecl,
    class: &Class,
    only: Option<Name>,
    signature: &dyn Fn(DeclId) -> Option<Arc<Callable>>,
) -> Vec<Arc<Callable>> {
    let mut implied = Vec::new();
    let is_wanted = |prefix: &str| only.is_none_or(|name| name.starts_with(prefix));
    if is_wanted("<init>")
        && class.kind != ClassKind::Interface
        && !class.flags.contains(Flags::EXPECT)
        && !body.members.iter().any(|member| matches!(ast.decl(*member).kind, DeclKind::Constructor(_)))
    {
        let element = |id: &DeclId| {
            let DeclKind::Function(function) = &ast.decl(*id).kind else { return None };
            let element = signature(*id)?;
            Some(Param { has_default: function.body.is_some(), ..Param::plain(element.name, element.returns?) })
        };
        let elements = body.members.iter().filter(|_| ast.is_java && class.kind == ClassKind::Annotation);
        implied.push(Callable {
            params: elements.filter_map(element).sorted_by_key(|param| param.name != "value").collect(),
            ..class.synthetic_member(CallableKind::Constructor, name!("<init>"), class.own_type())
        });
    }
    if class.flags.contains(Flags::DATA)
        && (is_wanted("copy") || is_wanted("component"))
        && let Some(constructor) = body.primary_constructor.and_then(signature)
    {
        let params = constructor.params.iter().map(|param| Param { has_default: true, ..param.clone() }).collect();
        implied.push(Callable {
            params,
            ..class.synthetic_member(CallableKind::Function, name!("copy"), class.own_type())
        });
        implied.extend(constructor.params.iter().zip(1..).map(|(param, number)| Callable {
            flags: Flags::OPERATOR,
            ..class.synthetic_member(CallableKind::Function, component_name(number), param.ty)
        }));
    }
    implied.into_iter().filter(|member| only.is_none_or(|name| member.name == name)).map(Arc::new).collect()
}
