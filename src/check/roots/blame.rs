//! What each error of a file comes from: another error, or a declaration that is lost or differs.

mod kernel;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::kernel::is_of_class;
pub use self::kernel::{Kernel, short_name};
use crate::check::counterparts::common_form;
use crate::check::imports::{dotted, import_at, imported, libraries_with, supertype_spans};
use crate::check::judge::judge_file;
use crate::compare::{Change, Declared, Pairing, for_each_class};
use crate::decl::{Callable, Origin};
use crate::diagnostic::{Diagnostic, OfDeclaration, OfUse};
use crate::finding::{Code, Part, Severity, UNKNOWN_TYPE};
use crate::identity::Identity;
use crate::name::ClassId;
use crate::resolve::{Fact, Site, resolve_file};
use crate::syntax::ast::{self, Import, Span};
use crate::view::{Db, FileId, Lookup};

#[derive(Debug, PartialEq, Eq)]
pub enum Blame {
    /// It ends with the error at this offset.
    Follows(u32, Part),
    Own(Option<Kernel>),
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
    let leads = uses
        .iter()
        .filter(|(error, kernel)| !blaming.is_symptom(error, kernel.as_ref()) && lost_owner(kernel).is_none());
    let leads = leads.collect_vec();
    let of_uses = uses.iter().map(|(error, kernel)| {
        let is_symptom = blaming.is_symptom(error, kernel.as_ref());
        let blame = match lost_owner(kernel).or_else(|| is_symptom.then(|| blaming.lead_of(error, &leads)).flatten()) {
            Some(lead) => Blame::Follows(lead, Part::Consequence),
            None if is_symptom && error.code == Code::NewError => {
                Blame::Own(blaming.lambda_taker(error).or(kernel.clone()))
            }
            None => Blame::Own(kernel.clone()),
        };
        (error.span.start, blame)
    });
    let of_imports = imports
        .iter()
        .filter_map(|error| Some((error.span.start, blaming.blame_import(import_at(ast, error.span)?, &leads))));
    of_uses.chain(of_imports).collect()
}

type Lead<'c> = (&'c Change, Option<Kernel>);

impl<'a> Blaming<'a> {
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

    /// Whether an error is of a kind that another one leaves behind, by spoiling a type, a lambda or a supertype.
    fn is_symptom(&self, error: &Change, kernel: Option<&Kernel>) -> bool {
        let is_of_lost_class = |declared: &Declared| matches!(declared, Declared::Callable(it) if it.owner.is_some_and(|owner| !self.separate.exists(owner)) && !is_of_class(it));
        let has_receiver = error.message.message().is_some_and(|message| message.symbols().len() > 1);
        match error.diagnostic {
            _ if names_unknown_type(error) => true,
            // The receiver of a lambda, or of a class, is lost with the call or the supertype that gave it.
            _ if error.code == Code::UnresolvedReference => match kernel {
                None => true,
                Some(Kernel::Differs(_) | Kernel::Kept) => !has_receiver,
                Some(Kernel::Lost(declared)) => is_of_lost_class(declared) && !has_receiver,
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
                None => Some(Kernel::Lost(self.outermost_lost(declared, true))),
            },
            None => libraries_with(self.today, path).next().map(|it| Kernel::LostPackage(path, Origin::Library(it.0))),
        })
    }
}

fn names_unknown_type(error: &Change) -> bool {
    error.message.message().is_some_and(|message| message.symbols().iter().any(|it| it.contains(UNKNOWN_TYPE)))
}
