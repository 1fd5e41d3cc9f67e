//! Types, type parameters, modifiers and annotations.

use ktrs_syntax::SyntaxKind as K;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::node::Node;
use super::{Lowering, declared_name, exact};
use crate::syntax::ast::{
    Annotation, FunctionTypeRef, Modifiers, Span, TypeArgRef, TypeParamRef, TypeRef, TypeRefKind, TypeSegment,
};

impl Lowering {
    /// The type that is written directly in `owner`, if any.
    pub(super) fn optional_type(&mut self, owner: Node) -> Option<TypeRef> {
        owner.child(K::TYPE_REFERENCE).map(|node| self.type_ref(node))
    }

    pub(super) fn required_type(&mut self, owner: Node) -> TypeRef {
        self.optional_type(owner).unwrap_or_else(|| {
            self.malformed(owner.span(), "Type expected");
            error_type(owner.span())
        })
    }

    pub(super) fn type_ref(&mut self, node: Node) -> TypeRef {
        let mut ty = error_type(node.span());
        self.fill_type(node, &mut ty, false);
        if matches!(ty.kind, TypeRefKind::Error) {
            self.malformed(ty.span, "Type expected");
        }
        ty
    }

    /// Parentheses have no node, so modifiers can stand at each level of `suspend (@A () -> Unit)?`.
    fn fill_type(&mut self, node: Node, ty: &mut TypeRef, mut is_suspend: bool) {
        for child in node.children() {
            match child.kind() {
                K::MODIFIER_LIST => {
                    is_suspend |= child.has(K::SUSPEND_KEYWORD);
                    ty.annotations.extend(self.annotations(child));
                }
                K::NULLABLE_TYPE => {
                    ty.nullable = true;
                    self.fill_type(child, ty, is_suspend);
                }
                K::USER_TYPE => {
                    let mut segments = Vec::with_capacity(1);
                    self.segments(child, &mut segments);
                    if !segments.is_empty() {
                        ty.kind = TypeRefKind::Path(segments);
                    }
                }
                K::FUNCTION_TYPE => ty.kind = TypeRefKind::Function(Box::new(self.function_type(child, is_suspend))),
                K::INTERSECTION_TYPE => ty.kind = TypeRefKind::DefinitelyNotNull(Box::new(self.required_type(child))),
                K::DYNAMIC_TYPE => ty.kind = TypeRefKind::Dynamic,
                _ => {}
            }
        }
    }

    fn segments(&mut self, node: Node, segments: &mut Vec<TypeSegment>) {
        for child in node.children() {
            match child.kind() {
                K::USER_TYPE => self.segments(child, segments),
                K::REFERENCE_EXPRESSION => {
                    segments.push(TypeSegment { name: child.ident(), args: self.type_args(node) })
                }
                _ => {}
            }
        }
    }

    fn function_type(&mut self, node: Node, is_suspend: bool) -> FunctionTypeRef {
        FunctionTypeRef {
            is_suspend,
            contexts: context_items(node).map(|context| self.required_type(context)).collect(),
            receiver: node.child(K::FUNCTION_TYPE_RECEIVER).map(|receiver| self.required_type(receiver)),
            params: exact(node.items(K::VALUE_PARAMETER_LIST, K::VALUE_PARAMETER).map(|p| self.required_type(p))),
            returns: self.required_type(node),
        }
    }

    pub(super) fn type_args(&mut self, owner: Node) -> ThinVec<TypeArgRef> {
        let Some(list) = owner.child(K::TYPE_ARGUMENT_LIST) else { return ThinVec::new() };
        exact(list.all(K::TYPE_PROJECTION).map(|projection| self.type_arg(projection)))
    }

    fn type_arg(&mut self, projection: Node) -> TypeArgRef {
        if projection.has(K::MUL) {
            return TypeArgRef::Star;
        }
        if projection.text() == "_" {
            return TypeArgRef::Inferred;
        }
        let ty = self.required_type(projection);
        match modifiers(projection) {
            Modifiers::IN => TypeArgRef::In(ty),
            Modifiers::OUT => TypeArgRef::Out(ty),
            _ => TypeArgRef::Invariant(ty),
        }
    }

    pub(super) fn type_params(&mut self, owner: Node) -> ThinVec<TypeParamRef> {
        let Some(list) = owner.child(K::TYPE_PARAMETER_LIST) else { return ThinVec::new() };
        let mut params = ThinVec::with_capacity(list.all(K::TYPE_PARAMETER).count());
        for node in list.all(K::TYPE_PARAMETER) {
            let bounds = exact(self.optional_type(node).into_iter());
            let annotations = self.modifier_annotations(node);
            params.push(TypeParamRef { name: declared_name(node), modifiers: modifiers(node), annotations, bounds });
        }
        for constraint in owner.items(K::TYPE_CONSTRAINT_LIST, K::TYPE_CONSTRAINT) {
            let name = constraint.child(K::REFERENCE_EXPRESSION).map(|name| name.ident().name);
            if let Some(param) = params.iter_mut().find(|param| Some(param.name.name) == name) {
                param.bounds.push(self.required_type(constraint));
            }
        }
        params
    }

    pub(super) fn modifier_annotations(&mut self, owner: Node) -> ThinVec<Annotation> {
        owner.child(K::MODIFIER_LIST).map_or_else(ThinVec::new, |list| self.annotations(list))
    }

    /// The annotations among the children of `list`, with `@[A B]` flattened.
    pub(super) fn annotations(&mut self, list: Node) -> ThinVec<Annotation> {
        let mut annotations = SmallVec::<[Annotation; 4]>::new();
        for child in list.children() {
            match child.kind() {
                K::ANNOTATION_ENTRY => annotations.push(self.annotation(child, child)),
                K::ANNOTATION => annotations.extend(child.all(K::ANNOTATION_ENTRY).map(|e| self.annotation(e, child))),
                _ => {}
            }
        }
        exact(annotations.into_iter())
    }

    fn annotation(&mut self, entry: Node, group: Node) -> Annotation {
        Annotation {
            use_site: group.child(K::ANNOTATION_TARGET).map(|target| target.ident().name),
            ty: self.required_type(entry.child(K::CONSTRUCTOR_CALLEE).unwrap_or(entry)),
            args: self.arguments(entry),
        }
    }
}

fn error_type(span: Span) -> TypeRef {
    TypeRef { span, nullable: false, annotations: ThinVec::new(), kind: TypeRefKind::Error }
}

/// The named and unnamed entries of a `context(...)` among the children of `owner`.
pub(super) fn context_items(owner: Node) -> impl Iterator<Item = Node> {
    let items = owner.all(K::CONTEXT_PARAMETER_LIST).flat_map(Node::children);
    items.filter(|item| matches!(item.kind(), K::VALUE_PARAMETER | K::CONTEXT_RECEIVER))
}

pub(super) fn modifiers(owner: Node) -> Modifiers {
    let Some(list) = owner.child(K::MODIFIER_LIST) else { return Modifiers::empty() };
    let flags = list.children().map(|child| match child.kind() {
        K::PUBLIC_KEYWORD => Modifiers::PUBLIC,
        K::PROTECTED_KEYWORD => Modifiers::PROTECTED,
        K::INTERNAL_KEYWORD => Modifiers::INTERNAL,
        K::PRIVATE_KEYWORD => Modifiers::PRIVATE,
        K::FINAL_KEYWORD => Modifiers::FINAL,
        K::OPEN_KEYWORD => Modifiers::OPEN,
        K::ABSTRACT_KEYWORD => Modifiers::ABSTRACT,
        K::SEALED_KEYWORD => Modifiers::SEALED,
        K::OVERRIDE_KEYWORD => Modifiers::OVERRIDE,
        K::EXPECT_KEYWORD => Modifiers::EXPECT,
        K::ACTUAL_KEYWORD => Modifiers::ACTUAL,
        K::INNER_KEYWORD => Modifiers::INNER,
        K::DATA_KEYWORD => Modifiers::DATA,
        K::VALUE_KEYWORD => Modifiers::VALUE,
        K::INLINE_KEYWORD if owner.kind() == K::CLASS => Modifiers::VALUE,
        K::INLINE_KEYWORD => Modifiers::INLINE,
        K::FUN_KEYWORD => Modifiers::FUN,
        K::COMPANION_KEYWORD => Modifiers::COMPANION,
        K::OPERATOR_KEYWORD => Modifiers::OPERATOR,
        K::INFIX_KEYWORD => Modifiers::INFIX,
        K::SUSPEND_KEYWORD => Modifiers::SUSPEND,
        K::EXTERNAL_KEYWORD => Modifiers::EXTERNAL,
        K::CONST_KEYWORD => Modifiers::CONST,
        K::LATEINIT_KEYWORD => Modifiers::LATEINIT,
        K::NOINLINE_KEYWORD => Modifiers::NOINLINE,
        K::CROSSINLINE_KEYWORD => Modifiers::CROSSINLINE,
        K::TAILREC_KEYWORD => Modifiers::TAILREC,
        K::VARARG_KEYWORD => Modifiers::VARARG,
        K::REIFIED_KEYWORD => Modifiers::REIFIED,
        K::IN_KEYWORD => Modifiers::IN,
        K::OUT_KEYWORD => Modifiers::OUT,
        _ => Modifiers::empty(),
    });
    flags.collect()
}
