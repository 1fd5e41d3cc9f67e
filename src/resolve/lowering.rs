//! What the front end decides from types alone, without any call, and then fixes in the code that it hands on. An
//! `actual` that is put in afterwards no longer has a say. It follows K2's `fir2ir`, and for annotations its
//! `FirTypeResolveTransformer`.

use super::flow::Case;
use super::value::{Value, ValueKind};
use super::{Resolver, visibility_of_member};
use crate::decl::annotations::Targets;
use crate::decl::{Callable, CallableKind, ClassKind, Flags, Visibility, jvm};
use crate::name;
use crate::name::{ClassId, Name};
use crate::syntax::ast::{Annotation, BinaryOp, DeclId, DeclKind, Expr, ExprKind, Modifiers, PropertyDecl, Span, Stmt};
use crate::types::{Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    /// `==`, or `<` and its kin. With a `primitive` class it uses that class's instruction, and else calls `equals` or
    /// `compareTo`.
    Comparison {
        is_order: bool,
        operand: Type,
        primitive: Option<ClassId>,
        operands: Operands,
    },
    /// What a data or value class hashes of a property: an array's elements, or what the value's `hashCode` gives.
    Hash {
        property: Name,
        ty: Type,
        of_elements: bool,
    },
    Vararg {
        parameter: Name,
        array: Type,
    },
    /// That of an override which writes none.
    Visibility {
        member: Name,
        visibility: Visibility,
    },
    /// Which parts of a property get an annotation.
    Landing {
        annotation: ClassId,
        parts: Targets,
    },
    /// A value of a Java platform type goes where null is not allowed, and is checked.
    NullCheck {
        expected: Type,
    },
    /// A number of a Java platform type is tested for null, and so is kept boxed.
    NullTest,
    /// A function becomes an instance of a Java interface, and `checks` of its arguments are checked for null.
    Callback {
        interface: ClassId,
        checks: usize,
    },
    /// An integer literal takes its class from a type that is inferred. Until that is complete, this holds the type.
    Literal {
        class: Type,
    },
    PropertyReference {
        property: Name,
        can_set: bool,
    },
    /// What the all-open and no-arg plugins do to a class.
    Marked {
        class: Name,
        additions: Addition,
    },
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Addition: u8 {
        const OPEN = 1;
        /// One without parameters.
        const CONSTRUCTOR = 1 << 1;
        /// That constructor is not synthetic.
        const FOR_JAVA = 1 << 2;
    }
}

/// What the operands of a comparison are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operands {
    Alike,
    /// One is a `Byte` or a `Short` only by a smart cast, so the back end cannot tell that they compare as an `Int`.
    Promoted,
    /// Numbers of two classes, of which one is converted.
    Mixed,
}

impl<'a> Resolver<'a> {
    pub(super) fn lower(&mut self, span: Span, lowering: Lowering) {
        self.note_suppressions(span);
        self.outcome.lowerings.push((span, lowering));
    }

    /// Follows `inferPrimitiveNumericComparisonInfo`.
    pub(super) fn lower_comparison(&mut self, is_order: bool, left: &Value, right: &Value) {
        let [operand, other] =
            [left.ty, right.ty].map(|ty| self.solver.settle_literals(self.solver.resolved(ty), None));
        if other == Type::null() {
            self.lower_null_test(left);
        }
        // A boxed number is tested for null before it is compared with a plain one.
        for (value, other) in [(left, other), (right, operand)] {
            if !is_order && other.lower() == other && is_primitive(other) {
                self.lower_null_test(value);
            }
        }
        if operand.is_unknown() || other.is_unknown() || operand.is_bottom() || other.is_bottom() {
            return;
        }
        let numbers = [Type::double, Type::float, Type::long, Type::int, Type::short, Type::byte];
        let rank = |ty: Type| {
            let classes = self.solver.class_types(ty);
            numbers.iter().position(|number| classes.iter().any(|it| it.class_id() == number().class_id()))
        };
        let widest = rank(operand).and_then(|own| Some(own.min(rank(other)?)));
        let primitive = widest.and_then(|rank| numbers[rank]().class_id());
        let is_cast = |value: &Value| value.ty.class_id() != value.declared.class_id();
        let operands = match primitive {
            Some(_) if rank(operand) != rank(other) => Operands::Mixed,
            Some(class) if matches!(class.relative(), "Byte" | "Short") && (is_cast(left) || is_cast(right)) => {
                Operands::Promoted
            }
            _ => Operands::Alike,
        };
        self.lower(right.span, Lowering::Comparison { is_order, operand, primitive, operands });
    }

    pub(super) fn lower_literal(&mut self, value: &Value, within: Type) {
        if value.kind == ValueKind::Integer {
            self.lower(value.span, Lowering::Literal { class: within });
        }
    }

    pub(super) fn lower_null_test(&mut self, value: &Value) {
        let ty = self.solver.resolved(value.ty);
        if is_platform_type(ty) && is_primitive(ty.lower()) {
            self.lower(value.span, Lowering::NullTest);
        }
    }

    pub(super) fn lower_callback(&mut self, span: Span, interface: Type) {
        let function = self.lookup.sam_function_type(self.solver.resolved(interface)).and_then(|it| it.as_function());
        let Some((interface, function)) = interface.class_id().zip(function) else { return };
        let method = self.lookup.single_abstract_function(interface).filter(|it| it.is_from_java);
        // Java's own numbers cannot be null, but those that stand for a type parameter are boxed.
        let is_boxed =
            |index: usize| method.and_then(|it| it.callable.params.get(index)).is_some_and(|it| !is_primitive(it.ty));
        let is_checked = |(index, ty): &(usize, &Type)| {
            ty.lower() == **ty && !ty.is_marked_nullable() && (!is_primitive(**ty) || is_boxed(*index))
        };
        let checks = function.inputs.iter().enumerate().filter(is_checked).count();
        self.lower(span, Lowering::Callback { interface, checks });
    }

    /// Whether a Java member gives a reference that it declares not to be null. That is K2's `@EnhancedNullability`.
    pub(super) fn is_promised(&self, member: &Callable, result: Type) -> bool {
        let owner = member.owner.and_then(|owner| self.lookup.header(owner));
        matches!(member.kind, CallableKind::Function | CallableKind::Property)
            && !member.flags.contains(Flags::CONST)
            && owner.is_some_and(|it| it.flags.contains(Flags::JAVA) && it.kind != ClassKind::Annotation)
            && member.returns.is_some_and(|it| !is_primitive(it) && it != Type::unit())
            && !result.upper().is_marked_nullable()
    }

    pub(super) fn note_platform_value(&mut self, span: Span, value: &Value) {
        if may_hide_null(value) {
            self.platform_values.insert(span);
        }
    }

    /// A type that is inferred keeps a platform type open, but takes a promise at its word.
    pub(super) fn lower_initializer(&mut self, value: &Value) {
        if value.kind == ValueKind::Promised {
            self.lower_value(value, value.ty);
        }
    }

    /// Each branch is checked on its own. Follows `Fir2IrImplicitCastInserter`.
    pub(super) fn lower_results(&mut self, expr: &Expr, expected: Type) {
        if self.platform_values.is_empty() {
            return;
        }
        let branches: Vec<&Expr> = match &expr.kind {
            ExprKind::If { then, otherwise, .. } => then.iter().chain(otherwise).map(Box::as_ref).collect(),
            ExprKind::When(when) => when.branches.iter().map(|branch| &branch.body).collect(),
            ExprKind::Try(attempt) => attempt.catches.iter().map(|(_, body)| body).chain([&attempt.body]).collect(),
            ExprKind::Binary { op: BinaryOp::Elvis, right: inner, .. } | ExprKind::Annotated { inner, .. } => {
                vec![inner]
            }
            ExprKind::Block(statements) if let Some(Stmt::Expr(last)) = statements.last() => vec![last],
            _ if self.platform_values.contains(&expr.span) => return self.lower_null_check(expr.span, expected),
            _ => return,
        };
        branches.into_iter().for_each(|branch| self.lower_results(branch, expected));
    }

    pub(super) fn lower_value(&mut self, value: &Value, expected: Type) {
        if may_hide_null(value) {
            self.lower_first_null_check(value, self.solver.resolved(expected));
        }
    }

    /// The parameter counts as it is declared, so a plain `T` takes null whatever it stands for.
    pub(super) fn lower_argument(&mut self, value: &Value, callee: &Callable, declared: Type) {
        if !may_hide_null(value) {
            return;
        }
        let own = |param| callee.type_params.iter().find(|decl| decl.param == param);
        let expected = match declared.kind() {
            TypeKind::Param(param) if !declared.is_marked_nullable() => {
                let class = || callee.owner.and_then(|owner| self.lookup.header(owner));
                let decl = own(*param).or_else(|| class()?.type_params.iter().find(|decl| decl.param == *param));
                decl.and_then(|decl| decl.bounds.first().copied()).unwrap_or_else(Type::nullable_any)
            }
            _ => declared,
        };
        self.lower_first_null_check(value, expected);
    }

    /// The back end drops the check of a local variable that the same method has checked already.
    fn lower_first_null_check(&mut self, value: &Value, expected: Type) {
        let variable = value.place.filter(|place| self.variables.iter().rev().any(|it| it.place == *place));
        let case = Case::Checked(self.scope.body);
        if variable.is_some_and(|place| self.is_excluded(&self.flow, place, case)) {
            return;
        }
        let before = self.outcome.lowerings.len();
        self.lower_null_check(value.span, expected);
        if let Some(place) = variable.filter(|_| self.outcome.lowerings.len() > before) {
            let mark = self.places.stand_in(place, case);
            self.add_casts(&[(mark, Type::any())]);
        }
    }

    fn lower_null_check(&mut self, span: Span, expected: Type) {
        let is_open = matches!(expected.kind(), TypeKind::Variable(_) | TypeKind::Unknown(_));
        if !is_open && expected != Type::unit() && !self.solver.is_nullable(expected.upper()) {
            self.lower(span, Lowering::NullCheck { expected });
        }
    }

    pub(super) fn lower_declaration(&mut self, id: DeclId, callable: &Callable) {
        let decl = self.ast.decl(id);
        for (written, param) in self.written_parameters(id).iter().zip(&callable.params) {
            if param.vararg_element.is_some() {
                self.lower(written.name.span, Lowering::Vararg { parameter: param.name, array: param.ty });
            }
        }
        if callable.flags.contains(Flags::INHERITS_VISIBILITY) {
            let visibility = visibility_of_member(self.lookup, callable);
            self.lower(decl.name.span, Lowering::Visibility { member: callable.name, visibility });
        }
        let DeclKind::Property(property) = &decl.kind else { return };
        decl.annotations.iter().for_each(|annotation| self.lower_annotation(annotation, id, property));
        if let Some(ty) =
            callable.returns.filter(|_| property.constructor_param.is_some() && self.generates_hash_code(id, callable))
        {
            let of_elements = ty.class_id().is_some_and(jvm::is_array);
            self.lower(decl.name.span, Lowering::Hash { property: callable.name, ty, of_elements });
        }
    }

    fn generates_hash_code(&self, id: DeclId, property: &Callable) -> bool {
        let modifiers = self.ast.decl(id).parent.map(|class| self.ast.decl(class).modifiers).unwrap_or_default();
        let writes_own = |class| self.lookup.declared(class, name!("hashCode")).iter().any(|it| it.params.is_empty());
        modifiers.intersects(Modifiers::DATA | Modifiers::VALUE)
            && property.owner.and_then(|owner| self.lookup.header(owner)).is_some_and(|class| !writes_own(class))
    }

    /// Follows `moveOrDeleteIrrelevantAnnotations`.
    fn lower_annotation(&mut self, written: &Annotation, id: DeclId, property: &PropertyDecl) {
        let Some(class) = self.class_of_annotation(written).and_then(|id| self.lookup.header(id)) else { return };
        let present = self.place_of(id) | if property.delegate.is_some() { Targets::FIELD } else { Targets::empty() };
        let allowed = Targets::around_property(class);
        let first = |order: &[Targets]| order.iter().copied().find(|it| (allowed & present).contains(*it));
        let own = first(&[Targets::PROPERTY, Targets::FIELD]).unwrap_or(Targets::empty());
        let parts = match (written.use_site, first(&[Targets::VALUE_PARAMETER])) {
            (Some(site), _) if site == "all" => {
                let setter = property.is_var && allowed.contains(Targets::VALUE_PARAMETER);
                let setter = if setter { Targets::PROPERTY_SETTER } else { Targets::empty() };
                allowed & (present | Targets::PROPERTY_GETTER) | setter
            }
            (Some(_), _) => return,
            (None, Some(parameter)) if self.lookup.view.settings.annotates_beyond_parameter => parameter | own,
            (None, parameter) => parameter.unwrap_or(own),
        };
        // An annotation class has no constructor in bytecode.
        let owner = self.ast.decl(id).parent.map(|owner| self.place_of(owner));
        let is_element = owner.is_some_and(|it| it.contains(Targets::ANNOTATION_CLASS));
        let parts = if is_element { parts - Targets::VALUE_PARAMETER } else { parts };
        self.lower(written.ty.span, Lowering::Landing { annotation: class.id, parts });
    }
}

/// A literal is an `Int` unless it stands in a type of other numbers. An `expect` class is no such type.
pub(super) fn literal_class(within: Type) -> Type {
    let own = within.lower().with_nullable(false);
    if own.is_number() || own.is_unknown() { own } else { Type::int() }
}

fn is_primitive(ty: Type) -> bool {
    !ty.is_marked_nullable() && ty.class_id().and_then(jvm::descriptor_of).is_some()
}

fn may_hide_null(value: &Value) -> bool {
    value.kind == ValueKind::Promised || is_platform_type(value.ty)
}

fn is_platform_type(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Flexible { lower, upper } if !lower.is_marked_nullable() && upper.is_marked_nullable())
}
