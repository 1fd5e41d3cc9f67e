//! Writes the `expect` that a set of platform callables all match, and the edits that make them its `actual`s.

use itertools::Itertools;

use super::sharing::Sharing;
use crate::class_id;
use crate::decl::{Annotations, Callable, CallableKind, ClassKind, Flags, Inlining, Modality, Param, Visibility};
use crate::fix::names::{Names, escaped};
use crate::fix::source::Source;
use crate::fix::{Edit, Fix};
use crate::name::ClassId;
use crate::syntax::ast::{Decl, DeclKind, Expr, ExprKind, Modifiers, ParamDecl, Span, UnaryOp};
use crate::types::{Colour, Type};
use crate::view::{Lookup, SourceDecl};

/// One target's callable, with its type arguments filled in and its result known.
pub struct Actual {
    /// Absent if its class only inherits it.
    pub source: Option<SourceDecl>,
    pub callable: Callable,
}

/// What an `expect` is declared in.
#[derive(Default)]
pub struct Place {
    pub class: Option<(ClassKind, Modality)>,
    pub supertypes: Vec<ClassId>,
    /// `public` is written on the class, as explicit API mode demands.
    pub is_explicit: bool,
}

/// A declaration, in the parts between which `expect` or `actual` goes.
#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    pub annotations: String,
    pub visibility: &'static str,
    pub rest: String,
    /// For a constructor that could be the primary one, its parameters in their parentheses.
    pub as_primary: Option<String>,
}

impl Header {
    pub fn with(&self, keyword: &str) -> String {
        format!("{}{}{keyword}{}", self.annotations, self.visibility, self.rest)
    }
}

pub struct Writer<'w, 'a> {
    pub sharing: &'w Sharing<'a>,
    pub names: &'w Names<'w, 'a>,
}

impl<'w> Writer<'w, '_> {
    pub fn source(&self, at: SourceDecl) -> (Source<'w>, &'w Decl) {
        let source = Source::of(self.sharing.db, at.file);
        (source, source.ast.decl(at.decl))
    }

    /// The fix is left as it is unless there is a header.
    pub fn callable(&self, fix: &mut Fix, actuals: &[Actual], place: &Place) -> Option<Header> {
        let is_public = |at| self.source(at).1.modifiers.contains(Modifiers::PUBLIC);
        let is_explicit = place.is_explicit || actuals.iter().filter_map(|it| it.source).any(is_public);
        let header = actuals.iter().map(|it| self.header(it, place, is_explicit)).all_equal_value().ok()??;
        let edits: Vec<Vec<Edit>> =
            actuals.iter().filter_map(|it| it.source).map(|it| self.mark(it)).collect::<Option<_>>()?;
        fix.edits.extend(edits.concat());
        fix.claims.push((format!("{:?} {}", actuals[0].callable.origin, actuals[0].callable.name), header.with("")));
        Some(header)
    }

    fn header(&self, Actual { source, callable }: &Actual, place: &Place, is_explicit: bool) -> Option<Header> {
        let decl = source.map(|at| self.source(at)).filter(|(_, decl)| !matches!(decl.kind, DeclKind::Class(_)));
        let modifiers = decl.map(|(_, decl)| decl.modifiers).unwrap_or_default();
        let is_override = self.overrides(callable, place);
        // No `expect` matches these.
        if modifiers.intersects(Modifiers::ACTUAL | Modifiers::LATEINIT)
            || callable.flags.contains(Flags::JAVA)
            || !callable.contexts.is_empty()
            || callable.setter_visibility().is_some_and(|own| own != callable.visibility)
            || (source.is_some() && !is_override && self.fails_on_unused_results(callable))
            || (source.is_none() && callable.params.iter().any(|param| param.has_default))
        {
            return None;
        }
        let is_annotation = matches!(place.class, Some((ClassKind::Annotation, _)));
        let params = callable.params.iter().enumerate().map(|(index, param)| {
            let default =
                match decl.and_then(|(source, decl)| Some((source, parameters(decl).get(index)?.default.as_ref()?))) {
                    Some((source, value)) => format!(" = {}", source.at(is_literal(value).then_some(value.span)?)),
                    // An `actual` may inherit a default only from a supertype of its `expect`.
                    None if param.has_default && !is_override => return None,
                    None => String::new(),
                };
            Some(format!("{}{default}", self.param(param, is_annotation)?))
        });
        let params = params.collect::<Option<Vec<_>>>()?.join(", ");
        let annotations = self.annotations(&callable.annotations)?;
        let is_constructor = callable.kind == CallableKind::Constructor;
        let rest = match callable.kind {
            CallableKind::Constructor => format!("constructor({params})"),
            CallableKind::EnumEntry => return None,
            _ => modality(callable.modality, place, is_override).to_owned() + &self.signature(callable, &params)?,
        };
        let is_plain = is_constructor && callable.visibility == Visibility::Public && annotations.is_empty();
        Some(Header {
            annotations,
            visibility: visibility(callable.visibility, is_explicit && !is_override)?,
            rest,
            as_primary: is_plain.then(|| format!("({params})")),
        })
    }

    /// The compiler warns of an `actual` whose result must be used, if that of its `expect` need not be.
    fn fails_on_unused_results(&self, actual: &Callable) -> bool {
        let mut settings = self.sharing.leaves.iter().map(|leaf| &leaf.view.settings);
        actual.flags.contains(Flags::MUST_USE)
            && settings.any(|it| it.checks_results && !it.marks_results && it.warnings.can_fail())
    }

    fn param(&self, param: &Param, is_property: bool) -> Option<String> {
        let modifier = match param.inlining {
            _ if param.vararg_element.is_some() => "vararg ",
            Inlining::None => "noinline ",
            Inlining::Crossing => "crossinline ",
            Inlining::Whole => "",
        };
        let ty = self.names.ty(param.vararg_element.unwrap_or(param.ty))?;
        Some(format!("{modifier}{}{}: {ty}", if is_property { "val " } else { "" }, escaped(&param.name)))
    }

    /// Whether a supertype of the `expect` has such a member.
    pub fn overrides(&self, callable: &Callable, place: &Place) -> bool {
        let common = Lookup::new(self.sharing.db, self.sharing.common.id);
        let shape = |own: &Callable| (own.kind, own.receiver.is_some(), own.params.len());
        let mut bases = place.supertypes.iter().flat_map(|class| common.members(*class, callable.name));
        callable.kind != CallableKind::Constructor
            && bases.any(|base| {
                let mut params = base.callable.params.iter().zip(&callable.params);
                shape(&base.callable) == shape(callable)
                    && params.all(|(base, own)| base.ty.class_id().is_none_or(|id| own.ty.class_id() == Some(id)))
            })
    }

    fn signature(&self, callable: &Callable, params: &str) -> Option<String> {
        let words = [
            (Flags::SUSPEND, "suspend "),
            (Flags::INLINE, "inline "),
            (Flags::INFIX, "infix "),
            (Flags::OPERATOR, "operator "),
        ];
        let modifiers: String =
            words.iter().filter(|(flag, _)| callable.flags.contains(*flag)).map(|(_, word)| *word).collect();
        let receiver = callable.receiver.map_or(Some(String::new()), |ty| self.names.receiver(ty))?;
        let (generics, clause) = self.names.type_params(&callable.type_params)?;
        let head =
            format!("{generics}{}{receiver}{}", if generics.is_empty() { "" } else { " " }, escaped(&callable.name));
        let returns = callable.returns?;
        let result = format!(": {}", self.names.ty(returns)?);
        Some(match callable.kind {
            CallableKind::Function if returns == Type::unit() => format!("{modifiers}fun {head}({params}){clause}"),
            CallableKind::Function => format!("{modifiers}fun {head}({params}){result}{clause}"),
            _ if callable.annotations.of_getter.iter().any(|it| Colour::of_annotation(*it).is_some()) => return None,
            _ => format!("{} {head}{result}{clause}", if callable.flags.contains(Flags::VAR) { "var" } else { "val" }),
        })
    }

    /// Those that change how shared code may use the declaration. An `actual` may have more than its `expect`.
    pub fn annotations(&self, annotations: &Annotations) -> Option<String> {
        let is_marker = |id: ClassId| {
            let class = self.sharing.leaves[0].header(id);
            let has = |meta| class.is_some_and(|class| class.annotations.has(meta));
            has(class_id!("kotlin/RequiresOptIn")) || has(class_id!("kotlin/DslMarker"))
        };
        let is_needed = |id: &&ClassId| {
            is_marker(**id)
                || Colour::of_annotation(**id).is_some()
                || matches!(
                    id.0.as_str(),
                    "kotlin/PublishedApi"
                        | "kotlin/IgnorableReturnValue"
                        | "androidx.compose.runtime/ReadOnlyComposable"
                )
        };
        annotations.classes.iter().filter(is_needed).map(|id| Some(format!("@{}\n", self.names.class(*id)?))).collect()
    }

    /// The defaults move to the `expect`.
    fn mark(&self, at: SourceDecl) -> Option<Vec<Edit>> {
        let (source, decl) = self.source(at);
        // A constructor that is not written needs no mark.
        if matches!(decl.kind, DeclKind::Class(_)) {
            return Some(Vec::new());
        }
        let defaults = parameters(decl).iter().filter_map(|param| {
            Some(source.replace(Span { start: param.ty.as_ref()?.span.end, end: param.default.as_ref()?.span.end }, ""))
        });
        // A parenthesis around a default is no part of its span.
        let defaults =
            defaults.map(|edit| (!source.at(edit.span).split_once('=')?.1.trim().starts_with('(')).then_some(edit));
        [source.add_modifier(decl, "actual")].into_iter().chain(defaults).collect()
    }
}

fn parameters(decl: &Decl) -> &[ParamDecl] {
    match &decl.kind {
        DeclKind::Function(function) => &function.params,
        DeclKind::Constructor(constructor) => &constructor.params,
        _ => &[],
    }
}

/// It means the same in every file.
pub fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary { op: UnaryOp::Minus, operand, .. } => is_literal(operand),
        ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Char | ExprKind::Integer { .. } => true,
        ExprKind::Float | ExprKind::Double | ExprKind::String { text: Some(_), .. } => true,
        _ => false,
    }
}

pub fn visibility(visibility: Visibility, is_explicit: bool) -> Option<&'static str> {
    match visibility {
        Visibility::Public => Some(if is_explicit { "public " } else { "" }),
        Visibility::Internal => Some("internal "),
        Visibility::Protected => Some("protected "),
        _ => None,
    }
}

fn modality(own: Modality, place: &Place, is_override: bool) -> &'static str {
    match (place.class, own, is_override) {
        (None, ..) | (Some((_, Modality::Final)), _, false) => "",
        (Some((ClassKind::Interface, _)), Modality::Abstract, false) => "",
        (Some((ClassKind::Interface, _)), Modality::Abstract, true) => "override ",
        (Some((ClassKind::Interface, _)), _, true) => "open override ",
        (Some((_, Modality::Final)), _, true) | (_, Modality::Open, true) => "override ",
        (_, Modality::Final, true) => "final override ",
        (_, Modality::Final, false) => "",
        (_, Modality::Open, false) => "open ",
        (_, _, true) => "abstract override ",
        (_, _, false) => "abstract ",
    }
}
