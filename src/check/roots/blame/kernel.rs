//! The declaration behind one error, and how it differs with the flag.

use std::sync::Arc;

use itertools::Itertools;

use super::Blaming;
use crate::check::counterparts::common_form;
use crate::check::imports::classifier;
use crate::compare::{Change, Declared, Subject, for_each_class};
use crate::decl::{Callable, CallableKind, Class, Flags, Origin, Visibility};
use crate::diagnostic::{Diagnostic, Message, OfUse, OnUse};
use crate::finding::Code;
use crate::identity::actual;
use crate::name::{ClassId, Name};
use crate::resolve::Fact;
use crate::syntax::ast::Span;
use crate::types::Type;
use crate::view::{ClassInfo, ClassifierMatch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Shared code no longer sees it.
    Lost(Declared),
    /// The same for a whole package, with a library that has it.
    LostPackage(Name, Origin),
    /// Common code has this for the name, in a package that the file does not import.
    Unimported(Declared),
    /// An `expect` class, and a supertype that only its `actual` has.
    LacksSupertype(Declared, ClassId),
    /// An `expect` class, and the class that it is on the platform.
    Aliased(Declared, ClassId),
    /// A property of this name is constant only on the platform.
    NotConstant(String),
    /// The common declaration, which does not allow what the platform's does.
    Differs(Declared),
    /// The common form of a function that is `inline` only on the platform.
    NotInlined(Declared),
    /// The name means the same with the flag, so the fault is in a type around it.
    Kept,
}

impl Kernel {
    /// The name and the origin of what is lost.
    pub fn lost(&self) -> Option<(String, Origin)> {
        match self {
            Self::Lost(declared) => Some((short_name(declared), declared.origin())),
            Self::LostPackage(package, origin) => Some((package.to_string(), *origin)),
            _ => None,
        }
    }
}

pub fn short_name(declared: &Declared) -> String {
    match declared {
        Declared::Callable(own) => match own.owner.filter(|_| own.kind == CallableKind::Constructor) {
            Some(class) => class.relative().to_owned(),
            None => own.name.to_string(),
        },
        Declared::Class(class) => class.id.relative().to_owned(),
        Declared::Alias(alias) => alias.id.relative().to_owned(),
    }
}

impl<'a> Blaming<'a> {
    pub(super) fn kernel(&self, error: &Change) -> Option<Kernel> {
        if let Some(Message::Use(OnUse::NotConstant(_))) = error.message.message() {
            return Some(Kernel::NotConstant(error.message.message()?.symbols().concat()));
        }
        let call = self.call_around(error.span).filter(|call| call.name == error.span || is_about_argument(error));
        let declared = match (&call, &error.subject) {
            (Some(call), _) => Some(Declared::Callable(call.callee.clone())),
            (_, Subject::Error(Some(declared))) => Some(declared.clone()),
            _ => self.qualified_by(error.span).filter(|_| error.code == Code::UnresolvedReference),
        };
        let Some(declared) = declared else { return self.mismatch(error, &[]) };
        let common = common_form(self.separate, self.identity, &declared);
        if let Some(unimported) = self.unimported(error, &declared) {
            return Some(unimported);
        }
        let Some(common) = common else {
            let is_inherited = |own: &Callable| own.owner.is_some_and(|owner| !self.separate.exists(owner));
            let by_alias =
                matches!(&declared, Declared::Callable(own) if is_inherited(own)).then(|| self.mismatch(error, &[]));
            return by_alias.flatten().or_else(|| Some(Kernel::Lost(self.outermost_lost(declared, false))));
        };
        if error.code == Code::UnresolvedReference && self.lacks_import(&common) {
            return Some(Kernel::Unimported(common));
        }
        let mut wanted = Vec::new();
        if let Declared::Callable(common) = &common {
            wanted.extend(common.owner);
            common.inputs().for_each(|ty| for_each_class(ty, &mut |class| wanted.push(class)));
        }
        let written = |declared: &Declared| declared.meaning().text.replace("expect ", "");
        self.mismatch(error, &wanted).or(Some(if written(&declared) == written(&common) {
            Kernel::Kept
        } else {
            Kernel::Differs(common)
        }))
    }

    /// The function around an error that inlines its lambda, or says how it calls it, only on the platform.
    pub(super) fn lambda_taker(&self, error: &Change) -> Option<Kernel> {
        let is_inline = |callee: &Callable| callee.flags.contains(Flags::INLINE);
        let mut calls = self.calls_around(error.span).filter(|call| call.name != error.span);
        calls.find_map(|call| {
            let declared =
                Declared::Callable(Some(call.callee.clone()).filter(|it| is_inline(it) || !it.contract.is_empty())?);
            match common_form(self.separate, self.identity, &declared) {
                None => Some(Kernel::Lost(declared)),
                Some(Declared::Callable(common)) if is_inline(call.callee) && !is_inline(&common) => {
                    Some(Kernel::NotInlined(Declared::Callable(common)))
                }
                Some(_) => None,
            }
        })
    }

    /// Only the platform imports `kotlin.jvm` and its kin by default.
    fn lacks_import(&self, common: &Declared) -> bool {
        let name = Name::from(&short_name(common));
        match common {
            Declared::Callable(own) if own.kind != CallableKind::Constructor => {
                let seen = self.separate.file_callables(self.file, name);
                own.owner.is_none() && !seen.iter().flat_map(|it| it.members()).any(|it| it.callable == *own)
            }
            _ => !name.contains('.') && self.separate.file_classifier(self.file, name).is_none(),
        }
    }

    /// What `org.example.Thing` means today, for an error at `org`.
    fn qualified_by(&self, start: Span) -> Option<Declared> {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let rest = self.text.get(start.start as usize..)?;
        let end = start.start + rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len()) as u32;
        let site = self.sites_in(Span { end, ..start }).first()?;
        match &site.fact {
            Fact::Class(class) => classifier(self.today, *class),
            Fact::Call { callee, .. }
                if callee.receiver.is_none() && (callee.owner.is_none() || is_of_class(callee)) =>
            {
                Some(Declared::Callable(callee.clone()))
            }
            _ => None,
        }
    }

    /// A constructor, a static member, an imported one or a nested class is lost with its class.
    pub(super) fn outermost_lost(&self, declared: Declared, is_imported: bool) -> Declared {
        let holder = match &declared {
            Declared::Callable(own) => {
                own.owner.filter(|_| (is_imported || is_of_class(own)) && !self.is_named_by_alias(own))
            }
            Declared::Class(class) => class.id.outer(),
            Declared::Alias(alias) => alias.id.outer(),
        };
        let lost = holder.filter(|class| !self.separate.exists(*class)).and_then(|class| classifier(self.today, class));
        lost.map_or(declared, |class| self.outermost_lost(class, false))
    }

    /// Whether shared code has its class as an `expect` of the same simple name, as it has `StringBuilder`.
    fn is_named_by_alias(&self, member: &Callable) -> bool {
        member.owner.is_some_and(|class| self.separate.file_classifier(self.file, class.short_name().into()).is_some())
    }

    /// The classes that the declaration around an error mentions or computes with.
    fn classes_near(&self, span: Span) -> Vec<ClassId> {
        let mut classes = Vec::new();
        for site in self.sites_in(self.declaration_around(span).map_or(span, |decl| decl.span)) {
            match &site.fact {
                Fact::Class(class) => classes.push(*class),
                Fact::Call { result: ty, .. } | Fact::Inferred { ty, .. } => {
                    for_each_class(*ty, &mut |it| classes.push(it))
                }
                _ => {}
            }
        }
        classes.into_iter().unique().collect()
    }

    /// The classes that the message names, as far as the file does too.
    fn classes_named_by(&self, error: &Change) -> Vec<ClassId> {
        let symbols = error.message.message().map(Message::symbols).unwrap_or_default();
        let words = symbols.iter().flat_map(|it| it.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let (words, near) = (words.collect_vec(), self.classes_near(error.span));
        let imported =
            words.iter().filter_map(|word| match self.separate.file_classifier(self.file, (*word).into())? {
                ClassifierMatch::One(class) => Some(class),
                _ => None,
            });
        near.into_iter().filter(|class| words.contains(&class.short_name())).chain(imported).unique().collect()
    }

    fn expect_class(&self, id: ClassId) -> Option<&'a Arc<Class>> {
        self.separate.header(id).filter(|class| class.flags.contains(Flags::EXPECT))
    }

    /// The `expect` class in the message that is something else, or more, on the platform. `wanted` are the classes that
    /// the callee takes.
    fn mismatch(&self, error: &Change, wanted: &[ClassId]) -> Option<Kernel> {
        let named = self.classes_named_by(error);
        let expected = || named.iter().filter_map(|id| self.expect_class(*id));
        let aliased = expected().find_map(|class| {
            let target = Some(actual(self.today, class.id)).filter(|target| *target != class.id)?;
            // The standard library's own aliases, such as `ArrayList`, stand for what common code knows them as.
            let is_common = self.separate.header(target).is_some_and(|it| !it.flags.contains(Flags::JAVA));
            is_common.then(|| Kernel::Aliased(Declared::Class(class.clone()), target))
        });
        let extends = |info: Option<&ClassInfo>, base| info.is_some_and(|it| it.shape.ancestor(base).is_some());
        let lacking = || {
            expected().cartesian_product(wanted.iter().chain(&named).collect_vec()).find_map(|(class, base)| {
                let is_lost = self.separate.exists(*base)
                    && actual(self.today, class.id) != actual(self.today, *base)
                    && extends(self.today.actual_class(class.id), actual(self.today, *base))
                    && !extends(self.separate.class(class.id), *base);
                is_lost.then(|| Kernel::LacksSupertype(Declared::Class(class.clone()), *base))
            })
        };
        aliased.or_else(lacking)
    }

    /// A library that hides a platform's supertype often declares the extensions for it beside its own class.
    fn unimported(&self, error: &Change, declared: &Declared) -> Option<Kernel> {
        let (Declared::Callable(callee), Code::UnresolvedReference) = (declared, error.code) else { return None };
        let seen = self.separate.file_callables(self.file, callee.name);
        let classes = self.classes_named_by(error).into_iter().filter_map(|class| self.separate.class(class));
        let mut candidates = classes.flat_map(|info| &info.shape.ancestors).flat_map(|(class, _)| {
            let namesakes = self.separate.package_callables(class.package().into(), callee.name).iter();
            namesakes.map(|it| &it.callable).filter(|it| receiver_class(it) == Some(*class))
        });
        let found = candidates.find(|candidate| {
            candidate.visibility == Visibility::Public
                && candidate.params.len() == callee.params.len()
                && !seen.iter().flat_map(|it| it.members()).any(|it| it.callable == **candidate)
        })?;
        Some(Kernel::Unimported(Declared::Callable(found.clone())))
    }
}

pub(super) fn is_of_class(callable: &Callable) -> bool {
    callable.kind == CallableKind::Constructor || callable.flags.contains(Flags::STATIC)
}

/// Or that of its bound.
fn receiver_class(callable: &Callable) -> Option<ClassId> {
    let receiver = callable.receiver?.with_nullable(false);
    let bounds = callable.type_params.iter().filter(|it| Type::param(it.param) == receiver).flat_map(|it| &it.bounds);
    receiver.class_id().or_else(|| bounds.copied().find_map(Type::class_id))
}

fn is_about_argument(error: &Change) -> bool {
    matches!(
        error.diagnostic,
        Some(Diagnostic::Use(OfUse::ArgumentTypeMismatch | OfUse::TooManyArguments | OfUse::NamedParameterNotFound))
    )
}
