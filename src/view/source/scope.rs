//! Which type a simple name means at a place in a file. Follows the scopes of `FirTypeResolveTransformer`: type
//! parameters and nested classes from the inside out, and then the file's imports.

use super::{Reader, class_id_of};
use crate::decl::{ClassKind, Flags};
use crate::name::{ClassId, Name};
use crate::syntax::ast::{Decl, DeclId, DeclKind};
use crate::types::{Substitution, Type, TypeParam};
use crate::view::{ClassifierMatch, Lookup};

/// The scopes between a place and the top of its file, innermost first.
pub type TypeScope = crate::list::List<TypeLevel>;

pub enum TypeLevel {
    Params(Vec<TypeParam>),
    /// The nested classes of a class, its superclasses and their companions.
    Class(ClassId),
    /// Only those that the class itself declares: its supertypes are being resolved.
    Header(ClassId),
    Local(Name, ClassId),
    LocalAlias(Name, Vec<TypeParam>, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    /// A type parameter or a local alias.
    Type(Type),
    /// `outer` is the type of the class that it was found in.
    Nested {
        id: ClassId,
        outer: Option<Type>,
    },
    Local(ClassId),
    Imported(ClassifierMatch),
}

impl Named {
    pub fn class(self) -> Option<ClassId> {
        match self {
            Self::Nested { id, .. }
            | Self::Local(id)
            | Self::Imported(ClassifierMatch::One(id) | ClassifierMatch::Invisible(id)) => Some(id),
            Self::Type(ty) => ty.class_id(),
            Self::Imported(ClassifierMatch::Ambiguous) => None,
        }
    }
}

/// Cyclic inheritance is an error in Kotlin, and must not hang us.
const MAX_HIERARCHY_DEPTH: u32 = 64;

impl Reader<'_> {
    /// The scope in which a declaration outside bodies stands.
    pub fn scope_around(&self, decl: DeclId) -> TypeScope {
        self.ast
            .decl(decl)
            .parent
            .map_or_else(TypeScope::default, |class| self.class_scope(class, &self.scope_around(class)))
    }

    pub fn class_scope(&self, class: DeclId, around: &TypeScope) -> TypeScope {
        self.with_type_params(class, &around.with(TypeLevel::Class(class_id_of(self.ast, self.file, class))))
    }

    pub fn with_type_params(&self, id: DeclId, scope: &TypeScope) -> TypeScope {
        if self.ast.decl(id).type_params.is_empty() {
            scope.clone()
        } else {
            scope.with(TypeLevel::Params(self.own_type_params(id)))
        }
    }

    pub fn own_type_params(&self, id: DeclId) -> Vec<TypeParam> {
        let Decl { kind, name, type_params, .. } = self.ast.decl(id);
        let owner = match kind {
            DeclKind::Class(_) | DeclKind::TypeAlias(_) => class_id_of(self.ast, self.file, id).0,
            _ => name.name,
        };
        type_params.iter().map(|param| TypeParam { owner, name: param.name.name }).collect()
    }

    pub fn named(&self, scope: &TypeScope, name: Name) -> Option<Named> {
        let in_scope = scope.iter().find_map(|level| match level {
            TypeLevel::Params(params) => {
                params.iter().find(|param| param.name == name).map(|param| Named::Type(Type::param(*param)))
            }
            TypeLevel::Local(own, id) => (*own == name).then_some(Named::Local(*id)),
            TypeLevel::LocalAlias(own, _, ty) => (*own == name).then_some(Named::Type(*ty)),
            TypeLevel::Header(class) => Some(class.nested(&name))
                .filter(|id| self.lookup.exists(*id))
                .map(|id| Named::Nested { id, outer: None }),
            TypeLevel::Class(class) => self.lookup.nested_in_scope(self.lookup.header(*class)?.own_type(), name, 0),
        });
        in_scope.or_else(|| self.lookup.file_classifier(self.file, name).map(Named::Imported))
    }
}

impl Lookup<'_> {
    fn nested_in_scope(&self, owner: Type, name: Name, depth: u32) -> Option<Named> {
        let class_type = owner.as_class().filter(|_| depth < MAX_HIERARCHY_DEPTH)?;
        let class = self.header(class_type.id)?;
        let is_java = class.flags.contains(Flags::JAVA);
        if depth > 0 && class.kind == ClassKind::Interface && !is_java {
            return None;
        }
        if class.nested.contains(&name) {
            return Some(Named::Nested { id: class.id.nested(&name), outer: Some(owner) });
        }
        // The companion's header may be what is being resolved.
        let in_companion = class.companion.map(|companion| class.id.nested(&companion).nested(&name));
        if let Some(id) = in_companion.filter(|id| self.exists(*id)) {
            return Some(Named::Nested { id, outer: None });
        }
        let substitution = Substitution::new(&class.type_params, &class_type.args);
        class
            .supertypes
            .iter()
            .find_map(|supertype| self.nested_in_scope(substitution.apply(self.expand(*supertype)), name, depth + 1))
    }

    /// The class that `Owner.name` means. Nested classes are inherited only in Java.
    pub fn nested_classifier(&self, owner: ClassId, name: Name) -> Option<ClassId> {
        let owner = self.alias(owner).and_then(|alias| self.expand(alias.expanded).class_id()).unwrap_or(owner);
        Some(owner.nested(&name)).filter(|id| self.exists(*id)).or_else(|| {
            let class = self.header(owner).filter(|class| class.flags.contains(Flags::JAVA))?;
            self.nested_in_scope(class.own_type(), name, 0)?.class()
        })
    }
}
