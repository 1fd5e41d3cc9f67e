//! The call that a bridge takes over: how it is written, and what it does on each target.

use std::sync::Arc;

use itertools::Itertools;

use crate::decl::{Callable, CallableKind, Flags, Visibility};
use crate::fix::names::escaped;
use crate::fix::site::Target;
use crate::fix::source::Source;
use crate::fix::{Edit, Site};
use crate::name::{ClassId, Name};
use crate::resolve::{Fact, parameters_of};
use crate::syntax::ast::{Argument, Expr, ExprKind, Modifiers, Span};
use crate::syntax::walk::Node;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Call,
    Infix,
    Property,
    Reference,
    /// An operator, or what a loop, a delegate or a destructuring declaration calls.
    Convention,
}

pub struct Call<'a> {
    pub form: Form,
    pub name: Span,
    pub whole: Span,
    pub package: Name,
    pub receiver: Option<&'a Expr>,
    /// Without a list of its own, it passes one for each parameter.
    pub args: Option<&'a [Argument]>,
    pub has_type_args: bool,
    /// A member of its result is used at once.
    pub is_dereferenced: bool,
    /// It is in the body of an inline function that other modules can call.
    pub is_published: bool,
}

/// What the callee is called on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Value,
    Class(ClassId),
    Nothing,
}

/// The call on one target.
#[derive(Clone)]
pub struct Use<'t, 'a> {
    pub target: &'t Target<'a>,
    pub callee: &'a Arc<Callable>,
    pub holder: Holder,
    /// For each argument.
    pub params: Vec<usize>,
    pub result: Type,
}

fn is_value(callee: &Callable) -> bool {
    matches!(callee.kind, CallableKind::Property | CallableKind::EnumEntry)
}

impl<'a> Call<'a> {
    /// Nothing if no top-level declaration could make it.
    pub fn at(site: Site<'a>, name: Span, callee: &Callable) -> Option<Self> {
        let (path, source) = (site.around(name), site.source());
        let expr = path.last()?.expr();
        let (form, receiver, args, has_type_args) = match expr.map(|expr| &expr.kind) {
            Some(ExprKind::Call(call)) if call.callee.name.span == name && is_value(callee) => {
                (Form::Property, call.callee.receiver.as_ref(), None, false)
            }
            Some(ExprKind::Call(call)) if call.callee.name.span == name && is_named(source, name, callee) => {
                let form = if call.is_infix { Form::Infix } else { Form::Call };
                (form, call.callee.receiver.as_ref(), Some(&call.args[..]), !call.callee.type_args.is_empty())
            }
            Some(ExprKind::Name(access)) if access.name.span == name && is_value(callee) => {
                (Form::Property, access.receiver.as_ref(), None, false)
            }
            Some(ExprKind::Reference { receiver, name: own, .. }) if own.span == name && !is_value(callee) => {
                (Form::Reference, receiver.as_deref(), None, false)
            }
            _ if callee.flags.contains(Flags::OPERATOR) => (Form::Convention, None, None, false),
            _ => return None,
        };
        let whole = expr.map_or(name, |expr| expr.span);
        let parent = path.iter().rev().nth(1).and_then(|node| node.expr()).map(|parent| &parent.kind);
        let access = match parent {
            Some(ExprKind::Call(call)) => Some(&call.callee),
            Some(ExprKind::Name(access)) => Some(&**access),
            _ => None,
        };
        let is_hidden = |modifiers: Modifiers| modifiers.intersects(Modifiers::PRIVATE | Modifiers::INTERNAL);
        let decls = path.iter().filter_map(|node| if let Node::Decl(id) = node { Some(*id) } else { None });
        let modifiers: Modifiers = decls.map(|id| source.ast.decl(id).modifiers).collect();
        let has_two_receivers = callee.owner.is_some() && callee.receiver.is_some();
        let is_reachable = site.is_shared()
            && !depends_on_its_place(callee)
            // It needs the very types of the call.
            && !is_marked(callee, "TypedIntrinsic")
            && matches!(callee.visibility, Visibility::Public | Visibility::Internal)
            && !has_two_receivers
            && !callee.owner.is_some_and(ClassId::is_local)
            && !receiver.is_some_and(|it| matches!(it.kind, ExprKind::Super { .. }))
            && (form != Form::Reference || is_only_invoked(parent));
        is_reachable.then(|| Self {
            form,
            name,
            whole,
            package: source.ast.package,
            receiver,
            args,
            has_type_args,
            is_dereferenced: access
                .is_some_and(|it| !it.is_safe && it.receiver.as_ref().is_some_and(|it| it.span == whole)),
            is_published: modifiers.contains(Modifiers::INLINE) && !is_hidden(modifiers),
        })
    }

    /// `lead` is the callee on the first target.
    pub fn uses<'t>(&self, targets: &'t [Target<'a>], lead: &Callable) -> Option<Vec<Use<'t, 'a>>> {
        let is_it = |callee: &Callable| match self.form {
            Form::Property => is_value(callee),
            Form::Convention => callee.name == lead.name,
            _ => !is_value(callee) && (callee.name == lead.name || !callee.flags.contains(Flags::OPERATOR)),
        };
        let on = |target: &'t Target<'a>| {
            target.today.facts_at(self.name).find_map(|fact| {
                let Fact::Call { callee, receivers, result, .. } = fact else { return None };
                let implicit = receivers.iter().flatten().filter_map(|receiver| receiver.introduced).max();
                let params = match self.args {
                    Some(args) => parameters_of(args, &callee.params)?,
                    None => (0..lead.params.len()).collect(),
                };
                let holder = self.holder(target, callee, implicit.is_some_and(|offset| offset > 0))?;
                (is_it(callee) && params.iter().all(|index| *index < callee.params.len())).then_some(Use {
                    target,
                    callee,
                    holder,
                    params,
                    result: *result,
                })
            })
        };
        targets.iter().map(on).collect()
    }

    fn holder(&self, target: &Target<'_>, callee: &Callable, has_implicit_value: bool) -> Option<Holder> {
        let is_constructor = callee.kind == CallableKind::Constructor;
        let needs_one = callee.receiver.is_some() || (callee.owner.is_some() && !is_constructor);
        Some(match self.receiver {
            _ if !needs_one => Holder::Nothing,
            _ if has_implicit_value || self.form == Form::Convention => Holder::Value,
            Some(_) if self.form == Form::Reference => Holder::Value,
            Some(value) if target.today.value(value.span).is_some() => Holder::Value,
            Some(Expr { kind: ExprKind::Name(class), .. }) => {
                let class_of = |fact: &Fact| if let Fact::Class(id) = fact { Some(*id) } else { None };
                Holder::Class(target.today.facts_at(class.name.span).find_map(class_of)?)
            }
            _ => Holder::Class(callee.owner?),
        })
    }

    /// The edits that make it call the bridge, which needs no class or package before it.
    pub fn redirect(&self, source: Source<'_>, lead: &Use, bridge: &str) -> Vec<Edit> {
        let qualifier = self.receiver.filter(|_| lead.holder != Holder::Value && self.form != Form::Reference);
        let removal = qualifier.map(|it| source.replace(Span { end: self.name.start, ..it.span }, ""));
        let renaming = (self.form != Form::Convention).then(|| source.replace(self.name, escaped(bridge)));
        removal.into_iter().chain(renaming).collect_vec()
    }
}

/// The compiler reads its arguments where they are written, or it asks who calls it.
pub fn depends_on_its_place(callee: &Callable) -> bool {
    let is_intrinsic = match callee.package.as_str() {
        "kotlin" => matches!(callee.name.as_str(), "assert" | "isInitialized"),
        "kotlin.js" => matches!(callee.name.as_str(), "js" | "definedExternally"),
        "kotlin.coroutines" => callee.name == "coroutineContext",
        "kotlin.contracts" => true,
        _ => false,
    };
    is_intrinsic || is_marked(callee, "CallerSensitive")
}

fn is_marked(callee: &Callable, annotation: &str) -> bool {
    callee.annotations.classes.iter().any(|class| class.relative() == annotation)
}

/// Its name is no other call's, such as that of the delegate that it makes.
fn is_named(source: Source<'_>, name: Span, callee: &Callable) -> bool {
    !callee.flags.contains(Flags::OPERATOR) || source.at(name) == callee.name.as_str()
}

/// A reference that is passed as a function is only called, while one that is kept can be compared or asked for its name.
fn is_only_invoked(parent: Option<&ExprKind>) -> bool {
    matches!(parent, Some(ExprKind::Call(_)))
}
