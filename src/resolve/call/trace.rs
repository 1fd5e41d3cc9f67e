//! Tells, for the calls on one line, which candidates each level of the tower had and why each lost. K2 has no
//! counterpart; the reasons are its `CandidateApplicability`. `docs/resolver.md` shows the output.

use std::ops::ControlFlow::Continue;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;

use super::mapping::Mapping;
use super::search::{Choice, Selection, is_variable};
use super::tower::Level;
use super::{Call, Candidate, Rank, Receiver, Syntax, Target};
use crate::decl::{Callable, Origin};
use crate::resolve::Resolver;
use crate::syntax::LineIndex;
use crate::syntax::ast::{Ident, Span};
use crate::types::Type;
use crate::view::{FileId, LibraryId, Lookup};

/// The target of the `tracing` events. There is one for each call in each view.
pub const TRACE_TARGET: &str = module_path!();

static TRACED: OnceLock<TracedLine> = OnceLock::new();

pub struct TracedLine {
    /// The whole path in the project, or its last segments.
    file: String,
    line: usize,
    has_calls: AtomicBool,
}

impl TracedLine {
    /// A process traces one line, which counts from 1.
    pub fn choose(file: &str, line: usize) -> &'static Self {
        TRACED.get_or_init(|| Self { file: file.to_owned(), line, has_calls: AtomicBool::new(false) })
    }

    pub fn has_calls(&self) -> bool {
        self.has_calls.load(Ordering::Relaxed)
    }
}

pub fn traced_offsets(lookup: &Lookup<'_>, file: FileId) -> Range<u32> {
    let Some(traced) = TRACED.get() else { return 0..0 };
    let input = lookup.layout[file].input;
    if !Path::new(input.path(lookup.db)).ends_with(&traced.file) {
        return 0..0;
    }
    let end_of = |line| input.text(lookup.db).split_inclusive('\n').take(line).map(str::len).sum::<usize>() as u32;
    end_of(traced.line - 1)..end_of(traced.line)
}

pub type Log<'a> = Vec<(Level, Vec<Tried<'a>>)>;

pub struct Tried<'a> {
    pub candidate: Candidate<'a>,
    pub rank: Rank,
    pub mismatch: Option<(usize, Type)>,
    /// It is a variable, and the rank is that of calling its value.
    pub is_invoked: bool,
}

impl<'a> Tried<'a> {
    pub fn new(candidate: Candidate<'a>, rank: Rank) -> Self {
        Self { candidate, rank, mismatch: None, is_invoked: false }
    }
}

#[derive(Clone, Copy)]
pub enum Winner<'a> {
    One(Candidate<'a>),
    Ambiguous,
    Undecided,
    None,
}

impl Winner<'_> {
    fn is(self, candidate: &Candidate) -> bool {
        let Self::One(own) = self else { return false };
        let is_same_target = match (own.target, candidate.target) {
            (Target::Member(own), Target::Member(other)) => std::ptr::eq(own, other),
            (Target::Variable(own), Target::Variable(other)) => own == other,
            (Target::Class(own), Target::Class(other)) => own == other,
            _ => false,
        };
        let receivers = |it: &Candidate| [it.dispatch, it.receiver].map(|value| value.map(|value| value.kind));
        is_same_target && receivers(&own) == receivers(candidate)
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn is_traced(&self, span: Span) -> bool {
        self.traced.contains(&span.start)
    }

    pub(super) fn trace_call(&mut self, call: &Call<'a>, log: &Log<'a>, selection: &Selection<'a>) {
        if !self.is_traced(call.span) {
            return;
        }
        let winner = match selection.choice {
            Choice::Unknown(_) | Choice::Dynamic => Winner::Undecided,
            Choice::One(chosen) | Choice::Invoke(chosen) if selection.is_success() => Winner::One(chosen),
            _ if selection.is_success() => Winner::Ambiguous,
            _ => Winner::None,
        };
        let mut lines = self.level_lines(call.name.as_str(), log, winner, |tried| self.objection(call, tried));
        if !log.is_empty() && !matches!(log[0].0, Level::Constructors) {
            lines.extend(self.unreached_lines(call, log.len()));
        }
        let arguments = call.args.iter().map(|arg| match arg.value() {
            Some(value) => self.solver.resolved(value.ty).to_string(),
            None => "...".to_owned(),
        });
        let subject = match (call.syntax, &call.receiver) {
            (Syntax::Variable, _) => format!("`{}`", call.name),
            _ => format!("`{}({})`", call.name, arguments.format(", ")),
        };
        let on = if let Receiver::Value(value) = call.receiver { format!(" on `{}`", value.ty) } else { String::new() };
        self.emit(call.span, &(subject + &on), lines, winner);
    }

    pub(super) fn trace_reference(&self, name: Ident, expected: Type, log: &Log<'a>, winner: Winner<'a>) {
        let objection = |_: &Tried| "it is not visible here, or does not have the expected type".to_owned();
        let lines = self.level_lines(&name.name, log, winner, objection);
        self.emit(name.span, &format!("`::{}` as `{expected}`", name.name), lines, winner);
    }

    fn emit(&self, span: Span, subject: &str, mut lines: Vec<String>, winner: Winner<'a>) {
        let (db, view) = (self.lookup.db, self.lookup.view);
        let input = self.lookup.layout[self.reader.file].input;
        let (line, column) = LineIndex::new(input.text(db)).position(input.text(db), span.start);
        let scheme = match view.target {
            Some(target) if view.has_flag => format!("with the flag, on {target}"),
            Some(target) => format!("without the flag, on {target}"),
            None => "with the flag, in the common view".to_owned(),
        };
        let verdict = match winner {
            Winner::One(_) => None,
            Winner::Ambiguous => Some("Several fit equally well, so it is ambiguous."),
            Winner::Undecided => Some("A type that it depends on is not known, so it is undecided."),
            Winner::None if lines.is_empty() => Some("Nothing of this name is in view."),
            Winner::None => Some("Nothing fits."),
        };
        lines.extend(verdict.map(|verdict| format!("  {verdict}")));
        TRACED.get().inspect(|traced| traced.has_calls.store(true, Ordering::Relaxed));
        tracing::info!("{}:{line}:{column}: {subject}, {scheme}\n{}\n", input.path(db), lines.join("\n"));
    }

    fn level_lines(
        &self,
        name: &str,
        log: &Log<'a>,
        winner: Winner<'a>,
        objection: impl Fn(&Tried<'a>) -> String,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        for (level, tried) in log.iter().filter(|(_, tried)| !tried.is_empty()) {
            let has_winner = tried.iter().any(|tried| winner.is(&tried.candidate));
            lines.push(format!("  {}", level_name(*level)));
            for tried in tried {
                let fate = match (tried.rank, winner) {
                    _ if winner.is(&tried.candidate) => "chosen".to_owned(),
                    (Rank::LowPriority, Winner::One(_)) => "lost: it fits, but is marked as a last resort".to_owned(),
                    (Rank::Resolved, Winner::One(_)) if has_winner => {
                        "lost: it fits, but the chosen one is more specific".to_owned()
                    }
                    (Rank::Resolved, Winner::One(_)) => {
                        "lost: it fits, but the chosen one's level comes first".to_owned()
                    }
                    (Rank::Resolved | Rank::LowPriority, _) => "fits".to_owned(),
                    _ => format!("lost: {}", objection(tried)),
                };
                lines.push(format!("    {}\n      {fate}", self.describe(name, &tried.candidate)));
            }
        }
        lines
    }

    /// The levels after the one that ended the search.
    fn unreached_lines(&mut self, call: &Call<'a>, reached: usize) -> Vec<String> {
        // The compiler does not search these receivers, so they must not count as looked up.
        let (searched, receivers) = (self.searched_classes.clone(), self.outcome.receivers.len());
        let mut levels = Vec::new();
        let name = Ident { name: call.name, span: call.span };
        self.tentatively(|this| {
            this.walk(&call.receiver, name, false, &mut |_, level, candidates| {
                levels.push((level, candidates.to_vec()));
                Continue(())
            })
        });
        self.searched_classes = searched;
        self.outcome.receivers.truncate(receivers);
        let mut lines = Vec::new();
        for (level, mut candidates) in levels.into_iter().skip(reached) {
            candidates.retain(|it| {
                (call.syntax != Syntax::Variable || is_variable(it))
                    && !it.member().is_some_and(|member| self.is_unrelated(member, it))
            });
            lines.extend((!candidates.is_empty()).then(|| format!("  {}", level_name(level))));
            let untried = |it| {
                format!("    {}\n      not tried: a closer level has one that fits", self.describe(&call.name, it))
            };
            lines.extend(candidates.iter().map(untried));
        }
        lines
    }

    fn describe(&self, name: &str, candidate: &Candidate<'a>) -> String {
        let layout = self.lookup.layout;
        match candidate.target {
            Target::Variable(id) => format!("the variable `{name}: {}`", self.variables[id].ty),
            Target::Class(class) => format!("the class or object `{}`", class.display_name()),
            Target::Member(member) => {
                let callable = &member.callable;
                match callable.origin {
                    Origin::Library(id) => format!("`{callable}` in {}", layout[LibraryId(id)].label),
                    Origin::Source { file, .. } => {
                        format!("`{callable}` in {}", layout[FileId(file)].input.path(self.lookup.db))
                    }
                    Origin::Synthetic => format!("`{callable}`, which the compiler adds"),
                }
            }
        }
    }

    fn objection(&self, call: &Call<'a>, tried: &Tried<'a>) -> String {
        let callable = tried.candidate.member().map(|member| &*member.callable);
        match (tried.rank, tried.mismatch, callable) {
            (rank, ..) if tried.is_invoked && rank <= Rank::WrongTypes => {
                "its value has no `invoke` for these arguments".to_owned()
            }
            (Rank::WrongReceiver, ..) => "it extends another type than the receiver's".to_owned(),
            (Rank::WrongShape, _, Some(callable)) => shape_objection(call, callable),
            (Rank::WrongTypes, Some((position, wanted)), _) => match call.args[position].value() {
                Some(value) => {
                    format!(
                        "argument {} is `{}`, which does not fit `{wanted}`",
                        position + 1,
                        self.solver.resolved(value.ty)
                    )
                }
                None => format!("argument {} is a function that does not fit `{wanted}`", position + 1),
            },
            (Rank::WrongTypes, ..) => "a type argument is out of bounds, or a context argument is missing".to_owned(),
            (Rank::NoCompanion, ..) => "a class without a companion object is no value".to_owned(),
            (Rank::Invisible, ..) => "it is not visible here".to_owned(),
            (Rank::UnsafeCall, ..) => "the receiver may be null".to_owned(),
            (Rank::LacksModifier, ..) if call.syntax == Syntax::Infix => "it is not `infix`".to_owned(),
            (Rank::LacksModifier, ..) => "it is not an `operator`".to_owned(),
            _ => "it cannot be called".to_owned(),
        }
    }
}

fn shape_objection(call: &Call, callable: &Callable) -> String {
    let mapping = Mapping::new(&call.args, &callable.params);
    match mapping.params.iter().position(Option::is_none) {
        Some(position) => format!("it has no parameter for argument {}", position + 1),
        None if !mapping.missing.is_empty() => {
            format!("it needs a value for `{}`", mapping.missing.iter().join("`, `"))
        }
        None if mapping.stray_spread.is_some() => "it has no `vararg` to spread into".to_owned(),
        None => "it has another number of type parameters".to_owned(),
    }
}

fn level_name(level: Level) -> String {
    match level {
        Level::Local => "Local declarations".to_owned(),
        Level::Members(ty) => format!("Members of `{ty}`"),
        Level::Inherited => "Members of the supertypes".to_owned(),
        Level::Statics(class) => format!("Static members and nested classes of `{}`", class.display_name()),
        Level::Hiding => "Extensions that come before members".to_owned(),
        Level::Imported(0) => "Explicit imports".to_owned(),
        Level::Imported(1) => "The file's own package".to_owned(),
        Level::Imported(2) => "Star imports".to_owned(),
        Level::Imported(_) => "Default imports".to_owned(),
        Level::Package(package) => format!("The package `{package}`"),
        Level::Constructors => "Constructors".to_owned(),
    }
}
