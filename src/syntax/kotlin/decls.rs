//! Declarations.

use ktrs_syntax::SyntaxKind as K;
use thin_vec::ThinVec;

use super::node::Node;
use super::types::{context_items, modifiers};
use super::{Lowering, declared_name, exact, keyword_name};
use crate::name;
use crate::name::Name;
use crate::syntax::ast::{
    Accessor, Body, ClassDecl, ClassKeyword, ConstructorDecl, Decl, DeclId, DeclKind, Delegation, FunctionDecl, Ident,
    Modifiers, ParamDecl, PropertyDecl, Supertype, TypeRef,
};

#[derive(Clone, Copy)]
pub(super) struct Place {
    parent: Option<DeclId>,
    is_local: bool,
    is_static: bool,
}

impl Place {
    pub const TOP_LEVEL: Self = Self { parent: None, is_local: false, is_static: false };
    const LOCAL: Self = Self { parent: None, is_local: true, is_static: false };

    fn member_of(class: DeclId) -> Self {
        Self { parent: Some(class), is_local: class.is_local(), is_static: false }
    }
}

impl Lowering {
    pub(super) fn local_decl(&mut self, node: Node) -> Option<DeclId> {
        self.decl(node, Place::LOCAL)
    }

    /// `None` if the node is not a declaration.
    pub(super) fn decl(&mut self, node: Node, place: Place) -> Option<DeclId> {
        let lower: fn(&mut Self, Node, DeclId) -> DeclKind = match node.kind() {
            K::CLASS | K::OBJECT_DECLARATION => Self::class,
            K::FUN => |this, node, _| this.function(node),
            K::PROPERTY => |this, node, _| this.property(node),
            K::PRIMARY_CONSTRUCTOR | K::SECONDARY_CONSTRUCTOR => |this, node, _| this.constructor(node),
            K::ENUM_ENTRY => |this, node, _| this.enum_entry(node),
            K::TYPEALIAS => |this, node, _| DeclKind::TypeAlias(this.required_type(node)),
            K::CLASS_INITIALIZER => |this, node, _| DeclKind::Init(this.block_of(node)),
            _ => return None,
        };
        let id = self.declare(node, place);
        self.decl_mut(id).kind = lower(self, node, id);
        Some(id)
    }

    /// Adds a declaration before its kind is lowered, because members need its id.
    fn declare(&mut self, node: Node, place: Place) -> DeclId {
        let mut modifiers = modifiers(node) - Modifiers::VARARG;
        modifiers.set(Modifiers::STATIC, place.is_static);
        let name = match node.kind() {
            K::PRIMARY_CONSTRUCTOR | K::SECONDARY_CONSTRUCTOR => keyword_name(node, name!("<init>")),
            K::OBJECT_DECLARATION if modifiers.contains(Modifiers::COMPANION) && !node.has(K::IDENTIFIER) => {
                keyword_name(node, name!("Companion"))
            }
            K::CLASS_BODY => keyword_name(node, Name::default()),
            _ => declared_name(node),
        };
        let decl = Decl {
            name,
            span: node.span(),
            parent: place.parent,
            modifiers,
            annotations: self.modifier_annotations(node),
            type_params: self.type_params(node),
            kind: DeclKind::Init(Vec::new()),
        };
        let (list, flag) =
            if place.is_local { (&mut self.file.locals, DeclId::LOCAL) } else { (&mut self.file.decls, 0) };
        list.push(decl);
        DeclId((list.len() as u32 - 1) | flag)
    }

    fn decl_mut(&mut self, id: DeclId) -> &mut Decl {
        let list = if id.is_local() { &mut self.file.locals } else { &mut self.file.decls };
        &mut list[(id.0 & !DeclId::LOCAL) as usize]
    }

    fn class(&mut self, node: Node, id: DeclId) -> DeclKind {
        let has_modifier = |kind| node.items(K::MODIFIER_LIST, kind).next().is_some();
        let keyword = match node.kind() {
            K::OBJECT_DECLARATION => ClassKeyword::Object,
            _ if node.has(K::INTERFACE_KEYWORD) => ClassKeyword::Interface,
            _ if has_modifier(K::ENUM_KEYWORD) => ClassKeyword::Enum,
            _ if has_modifier(K::ANNOTATION_KEYWORD) => ClassKeyword::Annotation,
            _ => ClassKeyword::Class,
        };
        let place = Place::member_of(id);
        let constructor = node.child(K::PRIMARY_CONSTRUCTOR);
        let primary_constructor = constructor.and_then(|constructor| self.decl(constructor, place));
        let mut members = Vec::from_iter(primary_constructor);
        for (index, param) in constructor.into_iter().flat_map(param_nodes).enumerate() {
            let is_var = param.has(K::VAR_KEYWORD);
            if is_var || param.has(K::VAL_KEYWORD) {
                let property = PropertyDecl { is_var, constructor_param: Some(index), ..PropertyDecl::default() };
                let member = self.declare(param, place);
                self.decl_mut(member).kind = DeclKind::Property(Box::new(property));
                members.push(member);
            }
        }
        let entries = node.child(K::SUPER_TYPE_LIST).into_iter().flat_map(Node::children);
        let supertypes = exact(entries.filter_map(|entry| self.supertype(entry)));
        self.members(node, place, &mut members);
        DeclKind::Class(Box::new(ClassDecl { keyword, supertypes, primary_constructor, members }))
    }

    fn members(&mut self, owner: Node, place: Place, members: &mut Vec<DeclId>) {
        for member in owner.child(K::CLASS_BODY).into_iter().flat_map(Node::children) {
            if member.kind() == K::COMPANION_BLOCK {
                self.members(member, Place { is_static: true, ..place }, members);
            } else {
                members.extend(self.decl(member, place));
            }
        }
    }

    fn supertype(&mut self, entry: Node) -> Option<Supertype> {
        if !matches!(entry.kind(), K::SUPER_TYPE_ENTRY | K::SUPER_TYPE_CALL_ENTRY | K::DELEGATED_SUPER_TYPE_ENTRY) {
            return None;
        }
        let callee = entry.child(K::CONSTRUCTOR_CALLEE);
        Some(Supertype {
            ty: self.required_type(callee.unwrap_or(entry)),
            args: callee.map(|_| self.arguments(entry)),
            delegate: self.optional_expr(entry),
        })
    }

    fn enum_entry(&mut self, node: Node) -> DeclKind {
        let call = node.items(K::INITIALIZER_LIST, K::SUPER_TYPE_CALL_ENTRY).next();
        let args = call.map_or_else(Vec::new, |call| self.arguments(call));
        let body = node.child(K::CLASS_BODY).map(|body| {
            let id = self.declare(body, Place::LOCAL);
            let mut members = Vec::new();
            self.members(node, Place::member_of(id), &mut members);
            let class =
                ClassDecl { keyword: ClassKeyword::Object, supertypes: Vec::new(), primary_constructor: None, members };
            self.decl_mut(id).kind = DeclKind::Class(Box::new(class));
            id
        });
        DeclKind::EnumEntry { args, body }
    }

    fn constructor(&mut self, node: Node) -> DeclKind {
        let params = self.params(node);
        let delegation = node.child(K::CONSTRUCTOR_DELEGATION_CALL).and_then(|call| {
            // The parser puts an empty call where none is written.
            let keyword = call.child(K::CONSTRUCTOR_DELEGATION_REFERENCE).filter(|node| !node.text().is_empty())?;
            let is_super = keyword.has(K::SUPER_KEYWORD);
            Some(Delegation { is_super, keyword: keyword.span(), args: self.arguments(call) })
        });
        DeclKind::Constructor(Box::new(ConstructorDecl { params, delegation, body: self.block_of(node) }))
    }

    fn function(&mut self, node: Node) -> DeclKind {
        let contexts = self.contexts(node);
        let (receiver, returns) = self.receiver_and_type(node);
        let params = self.params(node);
        DeclKind::Function(Box::new(FunctionDecl { contexts, receiver, params, returns, body: self.body(node) }))
    }

    fn property(&mut self, node: Node) -> DeclKind {
        let contexts = self.contexts(node);
        let (receiver, ty) = self.receiver_and_type(node);
        let mut property = PropertyDecl { contexts, receiver, ty, ..PropertyDecl::default() };
        property.initializer = self.optional_expr(node);
        for child in node.children() {
            match child.kind() {
                K::VAR_KEYWORD => property.is_var = true,
                K::PROPERTY_DELEGATE => property.delegate = Some(self.required_expr(child)),
                K::PROPERTY_ACCESSOR if child.has(K::GET_KEYWORD) => {
                    property.getter = Some(self.accessor(child).into())
                }
                K::PROPERTY_ACCESSOR => property.setter = Some(self.accessor(child).into()),
                K::BACKING_FIELD => {
                    property.field = Some(Box::new((self.optional_type(child), self.optional_expr(child))));
                    property.field_annotations = self.modifier_annotations(child);
                }
                _ => {}
            }
        }
        DeclKind::Property(Box::new(property))
    }

    fn accessor(&mut self, node: Node) -> Accessor {
        Accessor {
            modifiers: modifiers(node),
            annotations: self.modifier_annotations(node),
            param: self.params(node).pop(),
            returns: self.optional_type(node),
            body: self.body(node),
        }
    }

    /// The types before and after the colon.
    fn receiver_and_type(&mut self, node: Node) -> (Option<TypeRef>, Option<TypeRef>) {
        let (mut receiver, mut ty, mut after_colon) = (None, None, false);
        for child in node.children() {
            match child.kind() {
                K::COLON => after_colon = true,
                K::TYPE_REFERENCE if after_colon => ty = Some(self.type_ref(child)),
                K::TYPE_REFERENCE => receiver = Some(self.type_ref(child)),
                _ => {}
            }
        }
        (receiver, ty)
    }

    fn body(&mut self, owner: Node) -> Option<Body> {
        if owner.has(K::EQ) {
            return Some(Body::Expr(self.required_expr(owner)));
        }
        owner.child(K::BLOCK).map(|block| Body::Block(self.statements(block)))
    }

    fn contexts(&mut self, owner: Node) -> ThinVec<ParamDecl> {
        let Some(list) = owner.child(K::MODIFIER_LIST) else { return ThinVec::new() };
        context_items(list).map(|context| self.param(context)).collect()
    }

    fn params(&mut self, owner: Node) -> Vec<ParamDecl> {
        exact(param_nodes(owner).map(|param| self.param(param)))
    }

    fn param(&mut self, node: Node) -> ParamDecl {
        let unnamed = || Ident { name: name!("_"), span: node.span() };
        ParamDecl {
            name: node.child(K::IDENTIFIER).map_or_else(unnamed, Node::ident),
            modifiers: modifiers(node),
            annotations: self.modifier_annotations(node),
            ty: self.optional_type(node),
            default: self.optional_expr(node),
        }
    }
}

pub(super) fn param_nodes(owner: Node) -> impl Iterator<Item = Node> {
    owner.items(K::VALUE_PARAMETER_LIST, K::VALUE_PARAMETER)
}
