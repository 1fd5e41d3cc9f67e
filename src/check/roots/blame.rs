//! What each error of a file comes from: another error, or a declaration that is lost or differs.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::check::counterparts::common_form;
use crate::check::imports::{classifier, dotted, import_at, imported, libraries_with, supertype_spans};
use crate::check::judge::judge_file;
use crate::compare::{Change, Declared, Pairing, Subject, for_each_class};
use crate::decl::{Callable, CallableKind, Class, Flags, Origin, Visibility};
use crate::diagnostic::{Diagnostic, Message, OfDeclaration, OfUse, OnUse};
use crate::finding::{Code, Part, Severity, UNKNOWN_TYPE};
use crate::identity::{Identity, actual};
use crate::name::{ClassId, Name};
use crate::resolve::{Fact, Site, resolve_file};
use crate::syntax::ast::{self, Import, Span};
use crate::types::Type;
use crate::view::{ClassInfo, ClassifierMatch, Db, FileId, Lookup};

#[derive(Debug, PartialEq, Eq)]
pub enum Blame {
    /// It ends with the error at this offset.
    Follows(u32, Part),
    Own(Option<Kernel>),
}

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

struct Blaming<'a> {
    file: FileId,
    ast: &'a ast::File,
    text: &'a str,
    today: &'a Lookup<'a>,
    separate: &'a Lookup<'a>,
    identity: Identity<'a, 'a>,
    /// Today's, by position.
    sites: Vec<Site>,
}

/// A call as it is resolved today.
struct Call<'s> {
    name: Span,
    extent: Span,
    callee: &'s Arc<Callable>,
}

/// By the offset of each error. `index` chooses one of the pairings in which the file is judged.
#[salsa::tracked]
pub fn blames(db: &dyn Db, file: FileId, pairings: Vec<Pairing>, index: usize) -> Vec<(u32, Blame)> {
    let Pairing { fragment, leaf } = pairings[index];
    let changes = &judge_file(db, file, pairings)[index].difference.changes;
    let lookups = [fragment.today, fragment.separate, leaf.today, leaf.separate].map(|view| Lookup::new(db, view));
    let [today, separate, old, new] = &lookups;
    let mut sites = resolve_file(db, fragment.today, file).sites;
    sites.sort_by_key(|site| site.span.start);
    let (ast, text) = (today.ast(file), today.layout[file].input.text(db));
    let blaming = Blaming { file, ast, text, today, separate, identity: Identity { today: old, separate: new }, sites };

    let errors = changes.iter().filter(|it| it.severity == Severity::Error).sorted_by_key(|it| it.span.start);
    let errors = errors.dedup_by(|left, right| left.span.start == right.span.start);
    let (imports, uses): (Vec<_>, Vec<_>) = errors.partition(|it| import_at(ast, it.span).is_some());
    let uses = uses.into_iter().map(|error| (error, blaming.kernel(error))).collect_vec();
    let lost_classes = uses.iter().rev().filter_map(|(error, kernel)| match kernel {
        Some(Kernel::Lost(Declared::Class(class))) => Some((class.id, error.span.start)),
        _ => None,
    });
    let lost_classes: FxHashMap<ClassId, u32> = lost_classes.collect();
    let lost_owner = |kernel: &Option<Kernel>| match kernel {
        Some(Kernel::Lost(Declared::Callable(member))) => lost_classes.get(&member.owner?).copied(),
        _ => None,
    };
    let leads =
        uses.iter().filter(|(error, kernel)| !is_symptom(error, kernel.as_ref()) && lost_owner(kernel).is_none());
    let leads = leads.collect_vec();
    let of_uses = uses.iter().map(|(error, kernel)| {
        let by_place = || is_symptom(error, kernel.as_ref()).then(|| blaming.lead_of(error, &leads)).flatten();
        let lead = lost_owner(kernel).or_else(by_place);
        (error.span.start, lead.map_or(Blame::Own(kernel.clone()), |it| Blame::Follows(it, Part::Consequence)))
    });
    let of_imports = imports
        .iter()
        .filter_map(|error| Some((error.span.start, blaming.blame_import(import_at(ast, error.span)?, &leads))));
    of_uses.chain(of_imports).collect()
}

type Lead<'c> = (&'c Change, Option<Kernel>);

impl<'a> Blaming<'a> {
    fn kernel(&self, error: &Change) -> Option<Kernel> {
        if let Some(Message::Use(OnUse::NotConstant(_))) = error.message.message() {
            return Some(Kernel::NotConstant(error.message.message()?.symbols().concat()));
        }
        let call = self.call_around(error.span).filter(|call| call.name == error.span || is_about_argument(error));
        let declared = match (&call, &error.subject) {
            (Some(call), _) => Declared::Callable(call.callee.clone()),
            (_, Subject::Error(Some(declared))) => declared.clone(),
            _ if error.code == Code::UnresolvedReference => self.qualified_by(error.span)?,
            _ => return None,
        };
        let Some(common) = common_form(self.separate, self.identity, &declared) else {
            return Some(
                self.unimported(error, &declared).unwrap_or_else(|| Kernel::Lost(self.outermost_lost(declared))),
            );
        };
        if error.code == Code::UnresolvedReference && self.lacks_import(&common) {
            return Some(Kernel::Unimported(common));
        }
        let by_types = call.and_then(|call| match &common {
            Declared::Callable(common) => self.mismatch(error, call.callee, common),
            _ => None,
        });
        let unimported = || self.unimported(error, &declared);
        unimported().or(by_types).or(Some(Kernel::Differs(common)))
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

    fn sites_in(&self, span: Span) -> &[Site] {
        span.starting_in(&self.sites, |site| site.span)
    }

    fn declaration_around(&self, span: Span) -> Option<&'a ast::Decl> {
        self.ast.decls.iter().rfind(|decl| decl.span.covers(span))
    }

    /// Those that have this place in their name or their arguments, the innermost first.
    fn calls_around(&self, span: Span) -> impl Iterator<Item = Call<'_>> {
        let start = self.declaration_around(span).map_or(span.start, |decl| decl.span.start);
        self.sites_in(Span { start, end: span.start + 1 }).iter().rev().filter_map(move |site| match &site.fact {
            Fact::Call { callee, extent, .. } if extent.covers(span) => {
                Some(Call { name: site.span, extent: *extent, callee })
            }
            _ => None,
        })
    }

    /// For an argument, the call that takes it and not one that it is.
    fn call_around(&self, span: Span) -> Option<Call<'_>> {
        let mut calls = self.calls_around(span);
        calls.find(|call| call.extent != span || (call.name == span && !self.is_argument(span)))
    }

    fn is_argument(&self, span: Span) -> bool {
        self.text[..span.start as usize].trim_end().ends_with(['(', ','])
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

    /// A constructor, a static member or a nested class is lost with its class.
    fn outermost_lost(&self, declared: Declared) -> Declared {
        let holder = match &declared {
            Declared::Callable(own) => own.owner.filter(|_| is_of_class(own) && !self.is_named_by_alias(own)),
            Declared::Class(class) => class.id.outer(),
            Declared::Alias(alias) => alias.id.outer(),
        };
        let lost = holder.filter(|class| !self.separate.exists(*class)).and_then(|class| classifier(self.today, class));
        lost.map_or(declared, |class| self.outermost_lost(class))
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

    /// Why an operand fits the callee today, and not its common form.
    fn mismatch(&self, error: &Change, callee: &Callable, common: &Callable) -> Option<Kernel> {
        let classes_in = |callable: &Callable| {
            let mut classes = Vec::new();
            callable.inputs().for_each(|ty| for_each_class(ty, &mut |class| classes.push(class)));
            classes
        };
        let (named, wanted) = (self.classes_named_by(error), classes_in(common));
        let aliased = wanted.iter().filter(|it| named.contains(it)).find_map(|id| {
            let target =
                Some(actual(self.today, *id)).filter(|target| target != id && classes_in(callee).contains(target))?;
            Some(Kernel::Aliased(Declared::Class(self.expect_class(*id)?.clone()), target))
        });
        let extends = |info: Option<&ClassInfo>, base| info.is_some_and(|it| it.shape.ancestor(base).is_some());
        let lacking = named.iter().cartesian_product(&wanted).find_map(|(id, base)| {
            let is_lost = extends(self.today.actual_class(*id), actual(self.today, *base))
                && !extends(self.separate.class(*id), *base)
                && actual(self.today, *base) == *base;
            Some(Kernel::LacksSupertype(Declared::Class(self.expect_class(*id).filter(|_| is_lost)?.clone()), *base))
        });
        lacking.or(aliased)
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

    /// The call that has the error among its arguments, or else what has spoilt a type before it.
    fn lead_of(&self, error: &Change, leads: &[&Lead]) -> Option<u32> {
        let offsets = || leads.iter().map(|(lead, _)| lead.span.start);
        let is_lead = |offset: &u32| leads.binary_search_by_key(offset, |(lead, _)| lead.span.start).is_ok();
        if let Some(call) = self.calls_around(error.span).map(|call| call.name.start).find(is_lead) {
            return Some(call);
        }
        let own = self.declaration_around(error.span);
        let scopes = || std::iter::successors(own, |decl| decl.parent.map(|parent| self.ast.decl(parent)));
        let nearest = |span: Span| {
            let inside = || offsets().filter(|offset| span.start <= *offset && *offset < span.end);
            inside().take_while(|offset| *offset < error.span.start).last().or_else(|| inside().next())
        };
        let in_supertypes = || scopes().flat_map(supertype_spans).find_map(nearest);
        match error.diagnostic {
            _ if names_unknown_type(error) => {
                scopes().find_map(|decl| nearest(decl.span)).or_else(|| nearest(Span { start: 0, end: u32::MAX }))
            }
            Some(Diagnostic::Declaration(_)) => in_supertypes(),
            _ => nearest(own?.span).or_else(in_supertypes),
        }
    }

    /// An import ends with the uses of what it brings in, or of a class that this needs.
    fn blame_import(&self, import: &Import, leads: &[&Lead]) -> Blame {
        let (declarations, path) = (imported(self.today, self.file, import), dotted(&import.path));
        let mut classes = Vec::new();
        for declared in &declarations {
            if let Declared::Callable(callable) = declared {
                callable.inputs().for_each(|ty| for_each_class(ty, &mut |class| classes.push(class.to_string())));
            }
        }
        let lost = || {
            leads.iter().filter_map(|(lead, kernel)| match kernel {
                Some(Kernel::Lost(declared)) => Some((lead.span.start, declared.qualified_name())),
                _ => None,
            })
        };
        let is_brought = |name: &str| {
            name == path.as_str()
                || (import.is_star && name.rsplit_once('.').is_some_and(|(package, _)| path == package))
        };
        let lead =
            lost().find(|(_, name)| is_brought(name)).or_else(|| lost().find(|(_, name)| classes.contains(name)));
        if let Some((offset, _)) = lead {
            return Blame::Follows(offset, Part::Import);
        }
        Blame::Own(match declarations.into_iter().next() {
            Some(declared) => match common_form(self.separate, self.identity, &declared) {
                Some(common) => Some(Kernel::Differs(common)),
                None => Some(Kernel::Lost(self.outermost_lost(declared))),
            },
            None => libraries_with(self.today, path).next().map(|it| Kernel::LostPackage(path, Origin::Library(it.0))),
        })
    }
}

fn is_of_class(callable: &Callable) -> bool {
    callable.kind == CallableKind::Constructor || callable.flags.contains(Flags::STATIC)
}

/// Or that of its bound.
fn receiver_class(callable: &Callable) -> Option<ClassId> {
    let receiver = callable.receiver?.with_nullable(false);
    let bounds = callable.type_params.iter().filter(|it| Type::param(it.param) == receiver).flat_map(|it| &it.bounds);
    receiver.class_id().or_else(|| bounds.copied().find_map(Type::class_id))
}

fn names_unknown_type(error: &Change) -> bool {
    error.message.message().is_some_and(|message| message.symbols().iter().any(|it| it.contains(UNKNOWN_TYPE)))
}

fn is_about_argument(error: &Change) -> bool {
    matches!(
        error.diagnostic,
        Some(Diagnostic::Use(OfUse::ArgumentTypeMismatch | OfUse::TooManyArguments | OfUse::NamedParameterNotFound))
    )
}

/// Whether an error is of a kind that another one leaves behind, by spoiling a type, a lambda or a supertype.
fn is_symptom(error: &Change, kernel: Option<&Kernel>) -> bool {
    let is_member =
        |declared: &Declared| matches!(declared, Declared::Callable(it) if it.owner.is_some() && !is_of_class(it));
    let has_receiver = error.message.message().is_some_and(|message| message.symbols().len() > 1);
    match error.diagnostic {
        _ if names_unknown_type(error) => true,
        // The receiver of a lambda, or of a class, is lost with the call or the supertype that gave it.
        _ if error.code == Code::UnresolvedReference => match kernel {
            None | Some(Kernel::Differs(_)) => !has_receiver || kernel.is_none(),
            Some(Kernel::Lost(declared)) => is_member(declared) && !has_receiver,
            Some(_) => false,
        },
        Some(Diagnostic::Declaration(own)) => own == OfDeclaration::NothingToOverride,
        Some(Diagnostic::Use(own)) => {
            matches!(
                own,
                OfUse::BreakOrContinueJumpsAcrossFunctionBoundary
                    | OfUse::CannotInferParameterType
                    | OfUse::CapturedMemberValInitialization
                    | OfUse::CapturedValInitialization
                    | OfUse::IllegalSuspendFunctionCall
                    | OfUse::NoReturnInFunctionWithBlockBody
                    | OfUse::NoThis
                    | OfUse::NonLocalReturnNotAllowed
                    | OfUse::ReturnNotAllowed
                    | OfUse::UninitializedVariable
            ) && !matches!(kernel, Some(Kernel::Lost(_)))
        }
        _ => false,
    }
}
