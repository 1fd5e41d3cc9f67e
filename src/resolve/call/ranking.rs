//! Chooses the most specific of several applicable candidates. Follows `ConeOverloadConflictResolver`: one is as
//! specific as another if it could pass all its parameters on to it. Ties go to the one that is not generic, has no
//! `vararg`, or uses fewer defaults. `FirOverloadByLambdaReturnTypeResolver` is the last resort.

use std::rc::Rc;

use itertools::Itertools;

use super::fit::{Conversion, Fit};
use super::search::{Choice, Selection};
use super::{ArgumentKind, Call, Candidate};
use crate::decl::{CallableKind, Flags, Modality};
use crate::resolve::Resolver;
use crate::resolve::infer::FunctionLiteral;
use crate::types::{Contents, Gap, Substitution, Type, Types};
use crate::view::{Member, is_equivalent, same_signature};

pub type Entry<'a> = (Candidate<'a>, Fit);

impl<'a> Resolver<'a> {
    pub(super) fn choose(&mut self, call: &Call<'a>, mut entries: Vec<Entry<'a>>) -> Choice<'a> {
        if let Some(best) = self.most_specific(&entries) {
            return Choice::One(best);
        }
        let by_result = |(candidate, _): &Entry| {
            candidate.member().is_some_and(|member| member.callable.flags.contains(Flags::OVERLOADS_BY_LAMBDA_RETURN))
        };
        if entries[0].1.rank.is_success()
            && entries.iter().any(by_result)
            && let Some((result, informed)) = self.with_lambda_result(call, &entries[0].0)
        {
            if let Some(gap) = Some(result).filter(|ty| ty.is_unknown()).and_then(Type::gap) {
                return Choice::Unknown(gap);
            }
            let (fitting, others): (Vec<_>, Vec<_>) = entries
                .into_iter()
                .partition(|(candidate, _)| self.try_candidate(&informed, candidate).rank.is_success());
            entries = if fitting.is_empty() { others } else { fitting };
            if let Some(best) = self.most_specific(&entries) {
                return Choice::One(best);
            }
            let (marked, plain): (Vec<_>, Vec<_>) = entries.into_iter().partition(by_result);
            if let Some(best) = self.most_specific(&plain) {
                return Choice::One(best);
            }
            entries = marked.into_iter().chain(plain).collect();
        }
        Choice::Several(entries.into_iter().map(|(candidate, _)| candidate).collect())
    }

    /// What the call's one lambda returns for this candidate, and the call with that written on the lambda.
    fn with_lambda_result(&mut self, call: &Call<'a>, candidate: &Candidate<'a>) -> Option<(Type, Call<'a>)> {
        let ((index, literal), member) = (call.only_literal()?, candidate.member()?);
        // Without this, lambdas that are nested n deep would be tried 2^n times.
        let result = self.lambda_results.get(&literal.span).copied().or_else(|| {
            let result = self.tentatively(|this| {
                let call = Call { group: this.copy_group(call.group), ..call.clone() };
                this.commit_to(&call, candidate, member);
                this.infer_last_result(call.group)
            });
            self.lambda_results
                .extend(result.filter(|ty| !ty.contains(Contents::VARIABLE)).map(|ty| (literal.span, ty)));
            result
        });
        Some((result?, call.with_result(index, literal, result?)))
    }

    /// A lambda that was analysed to choose an overload keeps its parameters, even if the call stays ambiguous.
    pub(super) fn after_choosing_by_lambda(
        &self,
        call: &Call<'a>,
        selection: &Selection<'a>,
    ) -> Option<(Call<'a>, Candidate<'a>)> {
        let Choice::Several(candidates) = &selection.choice else { return None };
        let (index, literal) = call.only_literal().filter(|(_, it)| self.lambda_results.contains_key(&it.span))?;
        selection.is_success().then(|| (call.with_result(index, literal, Type::unknown(Gap::Error)), candidates[0]))
    }

    pub(super) fn most_specific(&mut self, entries: &[Entry<'a>]) -> Option<Candidate<'a>> {
        // A property or a local variable comes before an object of its name.
        let callables: Vec<&Entry<'a>> = entries.iter().filter(|(candidate, _)| candidate.member().is_some()).collect();
        if callables.is_empty() {
            return entries.first().map(|(candidate, _)| *candidate);
        }
        let mut rivals: Vec<&Entry<'a>> = Vec::new();
        for entry in callables {
            if !rivals.iter().any(|other| self.overrides(other, entry)) {
                rivals.retain(|other| !self.overrides(entry, other));
                rivals.push(entry);
            }
        }
        discriminate(&mut rivals, |entry| self.converts_to_java_for_kotlin(entry));
        drop_users(&mut rivals, Conversion::Adapted);
        let mut best = self.dominant(&rivals, true);
        for conversion in [Conversion::Sam, Conversion::Suspend] {
            if best.is_none() && drop_users(&mut rivals, conversion) {
                best = self.dominant(&rivals, true);
            }
        }
        if best.is_none() && discriminate(&mut rivals, |entry| self.precedes_smart_cast(&entry.0)) {
            best = self.dominant(&rivals, true);
        }
        best.or_else(|| {
            rivals.iter().any(|entry| uses(entry, Conversion::Sam)).then(|| self.dominant(&rivals, false))?
        })
    }

    /// A smart cast offers a member both from the declared type and from the tested one, with other type arguments.
    fn overrides(&self, own: &Entry<'a>, other: &Entry<'a>) -> bool {
        let (member, base) = (&member_of(own).callable, &member_of(other).callable);
        let Some((class, above)) = member.owner.zip(base.owner).filter(|(class, above)| class != above) else {
            return false;
        };
        own.0.owner != other.0.owner
            && self.solver.shape(class).and_then(|shape| shape.ancestor(above)).is_some_and(|supertype| {
                same_signature(member, &Substitution::default(), base, &self.solver.bindings(supertype))
            })
    }

    /// Whether its receiver is smart cast, and it is a member of the type from before that.
    fn precedes_smart_cast(&self, candidate: &Candidate<'a>) -> bool {
        candidate.dispatch.zip(candidate.owner).is_some_and(|(value, owner)| {
            value.ty != value.declared && self.solver.class_types(value.declared).contains(&owner)
        })
    }

    /// Kotlin functions once had no such conversion, and a call that was written then keeps its callee.
    fn converts_to_java_for_kotlin(&self, entry: &Entry<'a>) -> bool {
        let is_java = |ty: Type| {
            ty.class_id().and_then(|id| self.lookup.header(id)).is_some_and(|it| it.flags.contains(Flags::JAVA))
        };
        !member_of(entry).is_from_java
            && entry.1.expected.iter().flatten().any(|(ty, conversion)| *conversion == Conversion::Sam && is_java(*ty))
    }

    fn dominant(&mut self, entries: &[&Entry<'a>], converts_sams: bool) -> Option<Candidate<'a>> {
        let is_generic = |entry: &Entry<'a>| !member_of(entry).callable.type_params.is_empty();
        [false, true].into_iter().find_map(|discriminates_generics| {
            let mut beats = |own: &Entry<'a>, other: &Entry<'a>| match (is_generic(own), is_generic(other)) {
                _ if std::ptr::eq(own, other) => true,
                (own, other) if discriminates_generics && (own || other) => !own,
                _ => self.is_as_specific(own, other, converts_sams),
            };
            let best: Vec<&Entry<'a>> =
                entries.iter().copied().filter(|own| entries.iter().all(|other| beats(own, other))).collect();
            self.best_shape(&best)
        })
    }

    /// Among equally specific candidates, prefers no vararg and fewer defaults. What remains must be one declaration.
    fn best_shape(&mut self, entries: &[&Entry<'a>]) -> Option<Candidate<'a>> {
        let shape = |entry: &Entry<'a>| {
            let member = member_of(entry);
            (
                member.callable.params.iter().any(|param| param.vararg_element.is_some()),
                entry.1.defaults,
                member.is_synthetic,
            )
        };
        let least = entries.iter().map(|entry| shape(entry)).min()?;
        let mut tied = entries.iter().copied().filter(|entry| shape(entry) == least);
        let first = tied.next()?;
        tied.try_fold(first, |best, other| self.representative(best, other)).map(|(candidate, _)| *candidate)
    }

    /// One of two members that an intersection type merges, or of two copies of one declaration.
    fn representative<'e>(&mut self, first: &'e Entry<'a>, second: &'e Entry<'a>) -> Option<&'e Entry<'a>> {
        let (own, other) = (&member_of(first).callable, &member_of(second).callable);
        let (Some(own_class), Some(other_class)) = (own.owner, other.owner) else {
            let is_copy = own.owner == other.owner
                && own.package == other.package
                && own.name == other.name
                && own.inputs().map(|ty| ty.is_unknown()).eq(other.inputs().map(|ty| ty.is_unknown()))
                && is_equivalent(own, other);
            return is_copy.then_some(if own.flags.contains(Flags::EXPECT) { second } else { first });
        };
        if own.kind == CallableKind::Constructor || first.0.owner == second.0.owner {
            return (own == other || own.kind == CallableKind::Property).then_some(first);
        }
        let returns = |this: &Self, entry: &Entry<'a>| {
            member_of(entry).callable.returns.map(|ty| this.rigid_substitution(entry).apply(ty))
        };
        let is_narrower = returns(self, second).zip(returns(self, first)).is_some_and(|(own, other)| {
            self.solver.could_be_subtype(own, other) && !self.solver.could_be_subtype(other, own)
        });
        let overrides = own_class != other_class && self.solver.is_subclass(other_class, own_class);
        let is_concrete = own.modality == Modality::Abstract
            && other.modality != Modality::Abstract
            && !self.solver.is_subclass(own_class, other_class);
        Some(if is_narrower || overrides || (is_concrete && own.returns == other.returns) { second } else { first })
    }

    fn rigid_substitution(&self, entry: &Entry<'a>) -> Substitution {
        let member = member_of(entry);
        let own: Types = member.callable.type_params.iter().map(|decl| Type::param(decl.param)).collect();
        self.substitution(&entry.0, member, &own)
    }

    /// Whether whatever `specific` accepts could be passed on to `general`.
    fn is_as_specific(&mut self, specific: &Entry<'a>, general: &Entry<'a>, converts_sams: bool) -> bool {
        let (own, other) = (member_of(specific), member_of(general));
        // A reference without an expected type has all its parameters.
        if own.callable.receiver.is_some() != other.callable.receiver.is_some()
            || specific.1.expected.len() != general.1.expected.len()
        {
            return false;
        }
        let rigid = self.rigid_substitution(specific);
        let hidden = self.solver.declare(&own.callable.map_bounds(&rigid));
        let holds = self.tentatively(|this| {
            let (flexible, _) = this.instantiate(&general.0, other, &[]);
            let lookup = this.lookup;
            let compared = |entry: Option<(Type, Conversion)>, substitution: &Substitution| {
                let (ty, conversion) = entry?;
                let ty = substitution.apply(ty);
                Some(
                    (conversion == Conversion::Sam && converts_sams)
                        .then(|| lookup.sam_function_type(ty))
                        .flatten()
                        .unwrap_or(ty),
                )
            };
            let receivers = own
                .callable
                .receiver
                .zip(other.callable.receiver)
                .map(|(own, other)| (rigid.apply(own), flexible.apply(other)));
            let pairs = specific.1.expected.iter().zip(&general.1.expected);
            let arguments = pairs.filter_map(|(own, other)| compared(*own, &rigid).zip(compared(*other, &flexible)));
            receivers.into_iter().chain(arguments).all(|(own, other)| {
                let is_boxed =
                    own != own.lower() && other == other.lower() && own.lower().is_number() && other.is_number();
                !is_boxed && (this.solver.try_subtype(own, other) || is_preferred_number(own, other))
            })
        });
        self.solver.restore(hidden);
        holds
    }
}

impl<'a> Call<'a> {
    fn only_literal(&self) -> Option<(usize, &FunctionLiteral<'a>)> {
        let literals = self.args.iter().enumerate().filter_map(|(index, arg)| match &arg.kind {
            ArgumentKind::Literal(literal) => Some((index, &**literal)),
            _ => None,
        });
        literals.exactly_one().ok()
    }

    fn with_result(&self, index: usize, literal: &FunctionLiteral<'a>, result: Type) -> Self {
        let mut call = self.clone();
        let literal = FunctionLiteral { returns: Some(result), ..literal.clone() };
        call.args[index].kind = ArgumentKind::Literal(Rc::new(literal));
        call
    }
}

fn uses(entry: &Entry, conversion: Conversion) -> bool {
    entry.1.expected.iter().flatten().any(|(_, own)| *own == conversion)
}

fn drop_users(entries: &mut Vec<&Entry>, conversion: Conversion) -> bool {
    discriminate(entries, |entry| uses(entry, conversion))
}

/// Drops the lesser candidates, if that leaves some. Tells whether it dropped any.
fn discriminate<'a>(entries: &mut Vec<&Entry<'a>>, is_lesser: impl Fn(&Entry<'a>) -> bool) -> bool {
    let lesser = entries.iter().filter(|entry| is_lesser(entry)).count();
    let discriminates = lesser > 0 && lesser < entries.len();
    entries.retain(|entry| !discriminates || !is_lesser(entry));
    discriminates
}

fn member_of<'a>(entry: &Entry<'a>) -> &'a Member {
    entry.0.member().expect("only members are ranked")
}

/// An integer literal goes to `Int` first, and to `Short` before `Byte`. `Double` comes before `Float`.
fn is_preferred_number(specific: Type, general: Type) -> bool {
    let name = |ty: Type| {
        Some(ty.lower().with_nullable(false)).filter(|ty| ty.is_number())?.class_id().map(|id| id.relative())
    };
    match (name(specific), name(general)) {
        (Some("Int"), Some("Long" | "Short" | "Byte"))
        | (Some("Short"), Some("Byte"))
        | (Some("Double"), Some("Float")) => true,
        (Some("UInt"), Some("ULong" | "UShort" | "UByte")) | (Some("UShort"), Some("UByte")) => true,
        (Some("Int" | "Long" | "Short" | "Byte"), Some(general)) => general.starts_with('U'),
        _ => false,
    }
}

impl crate::decl::Callable {
    fn map_bounds(&self, substitution: &Substitution) -> Vec<crate::decl::TypeParamDecl> {
        let mut params = self.type_params.clone();
        params.iter_mut().flat_map(|decl| &mut decl.bounds).for_each(|bound| *bound = substitution.apply(*bound));
        params
    }
}
