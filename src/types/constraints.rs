//! The constraint system. One store serves a whole body: a candidate is tried and rolled back, and a call that is not
//! complete yet leaves its variables open for the enclosing call. Follows `NewConstraintSystemImpl` and
//! `ConstraintIncorporator`: each lower bound of a variable must fit each upper one.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::forks::Fork;
use super::subtype::variable_of;
use super::{Contents, Gap, Solver, Type, TypeArg, TypeKind, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Lower,
    Upper,
    Equal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub bound: Bound,
    pub ty: Type,
    /// It follows from a declared upper bound, and so says nothing about the call.
    pub is_declared: bool,
}

#[derive(Default)]
struct Variable {
    constraints: SmallVec<[Constraint; 3]>,
    /// The positions of those that are not lower bounds.
    ceilings: SmallVec<[u32; 4]>,
    /// The constraints past the first [`SCANNED`]. Each argument of a long vararg adds one.
    later: FxHashSet<Constraint>,
    value: Option<Type>,
    is_reified: bool,
    /// `@OnlyInputTypes`: its value must be a type that the call mentions.
    wants_input: bool,
    lacks_input: bool,
    /// From `K <: T?` follows `K <: T`, and not `K & Any <: T`.
    keeps_parameters_whole: bool,
}

const SCANNED: usize = 16;

impl Variable {
    fn push(&mut self, constraint: Constraint) {
        self.ceilings.extend((constraint.bound != Bound::Lower).then_some(self.constraints.len() as u32));
        self.later.extend((self.constraints.len() >= SCANNED).then_some(constraint));
        self.constraints.push(constraint);
    }

    fn pop(&mut self) {
        let Some(constraint) = self.constraints.pop() else { return };
        if constraint.bound != Bound::Lower {
            self.ceilings.pop();
        }
        if self.constraints.len() >= SCANNED {
            self.later.remove(&constraint);
        }
    }

    fn implies(&self, new: Constraint) -> bool {
        let as_strong = |known: &Constraint| {
            known.ty == new.ty
                && (known.bound == new.bound || known.bound == Bound::Equal)
                && (new.is_declared || !known.is_declared)
        };
        let is_later = |bound| {
            [new.is_declared, false]
                .iter()
                .any(|&is_declared| self.later.contains(&Constraint { bound, is_declared, ..new }))
        };
        self.constraints.iter().take(SCANNED).any(as_strong)
            || (!self.later.is_empty() && (is_later(new.bound) || is_later(Bound::Equal)))
    }
}

pub(super) enum Change {
    Constrained(u32),
    Fixed(u32),
    Forked,
    Decided(usize),
}

#[derive(Default)]
pub(super) struct Store {
    variables: Vec<Variable>,
    pub forks: Vec<Fork>,
    pub trail: Vec<Change>,
    is_declaring: bool,
}

/// A state to roll back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    variables: usize,
    trail: usize,
}

/// Incorporation can build ever deeper types from recursive bounds.
const MAX_CONSTRAINT_DEPTH: usize = 12;

impl Solver<'_> {
    pub fn mark(&self) -> Mark {
        Mark { variables: self.store.variables.len(), trail: self.store.trail.len() }
    }

    pub fn rollback(&mut self, mark: Mark) {
        let Store { variables, forks, trail, .. } = &mut self.store;
        for change in trail.drain(mark.trail..).rev() {
            match change {
                Change::Constrained(id) => variables[id as usize].pop(),
                Change::Fixed(id) => variables[id as usize].value = None,
                Change::Forked => _ = forks.pop(),
                Change::Decided(index) => forks[index].is_decided = false,
            }
        }
        variables.truncate(mark.variables);
    }

    /// The id that the next variable gets.
    pub fn next_variable(&self) -> u32 {
        self.store.variables.len() as u32
    }

    pub fn fresh_variable(&mut self, is_reified: bool) -> Type {
        self.store.variables.push(Variable { is_reified, ..Variable::default() });
        Type::variable(self.next_variable() - 1)
    }

    pub fn add_declared_bound(&mut self, variable: Type, bound: Type) -> bool {
        self.store.is_declaring = true;
        let holds = self.is_subtype(variable, bound);
        self.store.is_declaring = false;
        holds
    }

    /// Whether a declared bound has type variables in it, whose values then tell something about this one.
    pub fn has_dependent_bound(&self, id: u32) -> bool {
        let mut constraints = self.store.variables[id as usize].constraints.iter();
        constraints.any(|it| it.is_declared && it.ty.contains(Contents::VARIABLE) && variable_of(it.ty).is_none())
    }

    pub fn is_fixed(&self, id: u32) -> bool {
        self.store.variables[id as usize].value.is_some()
    }

    pub fn is_reified(&self, id: u32) -> bool {
        self.store.variables[id as usize].is_reified
    }

    pub fn keep_parameters_whole(&mut self, id: u32) {
        self.store.variables[id as usize].keeps_parameters_whole = true;
    }

    /// The lower bound that a variable gets if a value of this type goes to the nullable form of it.
    pub(super) fn without_null_for(&mut self, id: u32, ty: Type) -> Type {
        let plain = ty.with_nullable(false);
        let is_whole =
            self.store.variables[id as usize].keeps_parameters_whole && matches!(plain.kind(), TypeKind::Param(_));
        if is_whole { plain } else { self.stripped_of_null(ty) }
    }

    pub fn restrict_to_inputs(&mut self, id: u32) {
        self.store.variables[id as usize].wants_input = true;
    }

    /// Whether a restricted variable was fixed to a type that the call does not mention.
    pub fn lacks_input(&self, id: u32) -> bool {
        self.store.variables[id as usize].lacks_input
    }

    /// In doubt it is: the compiler compares types after approximating them.
    fn is_input(&mut self, id: u32, value: Type) -> bool {
        let inputs: SmallVec<[Constraint; 4]> = self.constraints(id).filter(|input| !input.is_declared).collect();
        inputs.len() < 2
            || inputs.into_iter().any(|Constraint { bound, ty, .. }| match ty.kind() {
                TypeKind::IntegerLiteral(_) => value.lower().with_nullable(false).is_number(),
                TypeKind::Intersection(_) => true,
                _ if ty.contains(Contents::VARIABLE | Contents::CAPTURED) => true,
                _ if bound == Bound::Upper => self.could_be_subtype(ty, value.with_nullable(true)),
                _ => self.could_be_subtype(value, ty.with_nullable(true)),
            })
    }

    pub fn constraints(&self, id: u32) -> impl Iterator<Item = Constraint> {
        let constraints = self.store.variables[id as usize].constraints.iter();
        constraints.map(|constraint| Constraint { ty: self.resolved(constraint.ty), ..*constraint })
    }

    /// The type with every fixed variable replaced by its value.
    pub fn resolved(&self, ty: Type) -> Type {
        if !ty.contains(Contents::VARIABLE) {
            return ty;
        }
        match ty.kind() {
            TypeKind::Variable(id) => match self.store.variables.get(*id as usize) {
                Some(Variable { value: Some(value), .. }) => self.resolved(*value).nullable_like(ty),
                Some(_) => ty,
                None => Type::unknown(Gap::NotInferred),
            },
            TypeKind::DefinitelyNotNull(inner) => self.not_null(self.resolved(*inner)),
            _ => ty.map_parts(&mut |part| self.resolved(part)),
        }
    }

    /// Whether a resolved type is free of the variables from `first` on.
    pub fn is_proper(ty: Type, first: u32) -> bool {
        !ty.any_part(Contents::VARIABLE, &mut |part| matches!(part.kind(), TypeKind::Variable(id) if *id >= first))
    }

    pub fn variables_in(&self, ty: Type, found: &mut Vec<u32>) {
        self.resolved(ty).any_part(Contents::VARIABLE, &mut |part| {
            if let TypeKind::Variable(id) = part.kind()
                && !found.contains(id)
            {
                found.push(*id);
            }
            false
        });
    }

    /// What is related to an unknown type cannot be inferred either.
    pub(super) fn taint(&mut self, ty: Type, unknown: Type) {
        let mut variables = Vec::new();
        self.variables_in(ty, &mut variables);
        for id in variables {
            self.add_constraint(id, Bound::Lower, unknown.gap().map_or(unknown, Type::unknown));
        }
    }

    /// Records a constraint and *incorporates* it: from `A <: T` and `T <: B` follows `A <: B`, which is checked, and
    /// may constrain other variables in turn. An equality counts as a bound on both sides.
    pub(super) fn add_constraint(&mut self, id: u32, bound: Bound, ty: Type) -> bool {
        let is_declared = self.store.is_declaring;
        let (variable, constraint) = (&mut self.store.variables[id as usize], Constraint { bound, ty, is_declared });
        if variable.implies(constraint)
            || (self.depth > 4 && ty.contains(Contents::VARIABLE) && ty.depth() > MAX_CONSTRAINT_DEPTH)
        {
            return true;
        }
        // A lower bound meets only the ceilings, which keeps a long `vararg` linear. What the loop itself adds is
        // incorporated by the nested call.
        let earlier = if bound == Bound::Lower { variable.ceilings.len() } else { variable.constraints.len() };
        variable.push(constraint);
        self.store.trail.push(Change::Constrained(id));
        let mut holds = true;
        for index in 0..earlier {
            let Variable { constraints, ceilings, .. } = &self.store.variables[id as usize];
            let other = constraints[if bound == Bound::Lower { ceilings[index] as usize } else { index }];
            if bound != Bound::Upper && other.bound != Bound::Lower {
                // A declared bound that passes to another variable still says nothing about the call.
                self.store.is_declaring = is_declared || (other.is_declared && variable_of(ty).is_some());
                holds &= self.is_subtype(ty, other.ty);
            }
            if bound != Bound::Lower && other.bound != Bound::Upper {
                self.store.is_declaring = is_declared;
                holds &= self.is_subtype(other.ty, ty);
            }
        }
        self.store.is_declaring = is_declared;
        holds
    }

    /// Chooses the variable's type from its constraints that are free of the variables from `first` on.
    pub fn fix(&mut self, id: u32, first: u32) {
        self.decide_forks(first);
        let own = Type::variable(id);
        let value =
            self.best_type(id, first).filter(|value| !value.any_part(Contents::VARIABLE, &mut |part| part == own));
        let value = value.or_else(|| self.self_type(id, first)).unwrap_or_else(|| Type::unknown(Gap::NotInferred));
        self.store.variables[id as usize].lacks_input =
            self.store.variables[id as usize].wants_input && !self.is_input(id, value);
        self.add_constraint(id, Bound::Equal, value);
        self.store.variables[id as usize].value = Some(value);
        self.store.trail.push(Change::Fixed(id));
    }

    /// What the star of `Enum<*>` stands for, for a variable `E` that is declared to be an `Enum<E>`.
    pub fn self_type(&self, id: u32, first: u32) -> Option<Type> {
        let own = |arg: TypeArg| arg.ty().and_then(variable_of) == Some(id);
        let mut bounds = self.constraints(id).filter(|it| it.is_declared && it.bound == Bound::Upper);
        bounds.find_map(|Constraint { ty, .. }| {
            let class = ty.as_class()?;
            let index = u8::try_from(class.args.iter().copied().position(own)?).ok()?;
            let source = ty.lower().with_args(class, |arg| if own(arg) { TypeArg::Star } else { arg });
            Self::is_proper(source, first).then(|| Type::new(TypeKind::Captured { source, index }, false))
        })
    }

    fn best_type(&mut self, id: u32, first: u32) -> Option<Type> {
        let proper: SmallVec<[Constraint; 4]> =
            self.constraints(id).filter(|constraint| Self::is_proper(constraint.ty, first)).collect();
        let of = |bound: Bound| -> Types {
            let all: Types = proper.iter().filter(|known| known.bound == bound).map(|known| known.ty).collect();
            // Variables of an enclosing builder stand in only where nothing else is known.
            let concrete: Types = all.iter().copied().filter(|ty| variable_of(*ty).is_none()).collect();
            if concrete.is_empty() { all } else { concrete }
        };
        let is_literal = |ty: &Type| matches!(ty.kind(), TypeKind::IntegerLiteral(_));
        let (equal, lower, upper) = (of(Bound::Equal), of(Bound::Lower), of(Bound::Upper));
        if let Some(ty) = equal
            .iter()
            .filter(|ty| !is_literal(ty))
            .min_by_key(|ty| (ty.is_unknown(), ty.contains(Contents::FLEXIBLE)))
        {
            return Some(*ty);
        }
        if let Some(unknown) = lower.iter().find(|ty| ty.is_unknown()) {
            return Some(*unknown);
        }
        let lower: Types = lower.into_iter().chain(equal).collect();
        // What is below a captured type is below its lower bound, which only an `in` projection has.
        let denotable = |ty: Type| match ty.kind() {
            TypeKind::Captured { .. }
                if lower.is_empty() && (Self::captured_lower(ty).is_some() || !self.has_recursive_bound(ty)) =>
            {
                Self::captured_lower(ty).unwrap_or_else(Type::nothing).nullable_like(ty)
            }
            _ => ty,
        };
        let upper: Types = upper.into_iter().map(denotable).collect();
        let above = (!upper.is_empty()).then(|| self.intersect(&upper)).map(|ty| self.settle_literals(ty, None));
        if lower.is_empty() {
            return above;
        }
        let is_open = |it: &Constraint| it.bound == Bound::Lower && !Self::is_proper(it.ty, first);
        let open: Types =
            self.constraints(id).filter(is_open).map(|it| it.ty).filter(|it| it.as_class().is_some()).collect();
        let joined = self.join(&lower);
        let joined = open.into_iter().fold(joined, |joined, open| self.join_with_open(joined, open));
        let below = self.settle_literals(joined, above);
        let candidates = [Some(self.without_captured(below)), Some(below), above];
        let is_reified = self.is_reified(id) && above.is_some();
        let is_wanted = proper.iter().any(|it| it.bound == Bound::Upper && !it.is_declared);
        let suitable = candidates.into_iter().flatten().find(|candidate| {
            !(candidate.is_bottom() && (is_reified || (is_wanted && candidate.is_marked_nullable())))
                && lower.iter().all(|ty| self.could_be_subtype(*ty, *candidate))
                && self.fits_upper_bounds(id, *candidate)
        });
        if let (Some(chosen), Some(above)) = (suitable, above)
            && matches!(chosen.kind(), TypeKind::Intersection(_))
        {
            self.prefer_approximation(chosen, above);
        }
        suitable.or(Some(below))
    }

    fn fits_upper_bounds(&mut self, id: u32, candidate: Type) -> bool {
        let upper: Types =
            self.constraints(id).filter(|known| known.bound == Bound::Upper).map(|known| known.ty).collect();
        upper.into_iter().all(|ty| ty.contains(Contents::VARIABLE) || self.is_subtype(candidate, ty))
    }
}
