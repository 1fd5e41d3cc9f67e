//! What is known at a point of the control flow: smart casts, unassigned variables, and whether it can be reached.
//! Follows `LogicSystem` and `PersistentFlow`: where paths meet, only what holds on all of them stays. K2 builds a
//! graph for this, but computes each node's flow once, while it resolves, and follows no edge backwards. So walking the
//! tree and merging where the graph does gives the same flows.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use super::value::{Value, ValueKind};
use crate::decl::{ClassKind, Modality};
use crate::name::{ClassId, Name};
use crate::types::{Gap, Type};

/// A variable, a receiver, or a chain of stable properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(u32);

impl Place {
    pub fn index(self) -> u32 {
        self.0 + 1
    }
}

/// One of the things that a value of a sealed or enum class can be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Case {
    Class(ClassId),
    Entry(Name),
    Boolean(bool),
    /// Not such a thing, but that a variable is as it was when the loop at this offset began a round.
    Unchanged(u32),
    /// Nor this, but that the body with this number has checked a variable for null.
    Checked(u32),
}

#[derive(Default)]
pub struct Places {
    owners: Vec<Option<Place>>,
    members: FxHashMap<(Option<Place>, Name), Place>,
    /// Stand-ins whose having a cast says that their owner is not that case. So they merge and expire as casts do.
    exclusions: FxHashMap<(Place, Case), Place>,
    /// The places of `var`s, each with where its name is declared.
    pub variables: FxHashMap<Place, u32>,
    /// Those of `expect` properties and nullable `var`s, whose casts do not hold. Relying on one is mostly an error.
    pub unstable: FxHashSet<Place>,
}

impl Places {
    pub fn fresh(&mut self) -> Place {
        self.owners.push(None);
        Place(self.owners.len() as u32 - 1)
    }

    pub fn member(&mut self, owner: Option<Place>, name: Name) -> Place {
        *self.members.entry((owner, name)).or_insert_with(|| {
            self.owners.push(owner);
            Place(self.owners.len() as u32 - 1)
        })
    }

    pub fn stand_in(&mut self, owner: Place, case: Case) -> Place {
        *self.exclusions.entry((owner, case)).or_insert_with(|| {
            self.owners.push(Some(owner));
            Place(self.owners.len() as u32 - 1)
        })
    }

    pub fn is_unstable(&self, place: Place) -> bool {
        !self.unstable.is_empty() && self.chain(place).any(|owner| self.unstable.contains(&owner))
    }

    pub fn can_change(&self, place: Place) -> bool {
        self.chain(place).any(|owner| self.variables.contains_key(&owner))
    }

    /// The place and those that it is a member of.
    pub fn chain(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |place| self.owners[place.0 as usize])
    }
}

/// Each place has the type beside its declared one. `Any` says that it is not null.
pub type Casts = Vec<(Place, Type)>;

/// What follows from a value's being true, false, null or not null.
#[derive(Clone, Default)]
pub struct Implications {
    pub when_true: Casts,
    pub when_false: Casts,
    pub when_null: Casts,
    pub when_not_null: Casts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    Is(bool),
    Null,
    NotNull,
}

/// Clones share their content until one is changed, since every branch and every trial takes one.
#[derive(Clone, Default)]
pub struct Flow(Rc<Known>);

impl Deref for Flow {
    type Target = Known;

    fn deref(&self) -> &Known {
        &self.0
    }
}

impl DerefMut for Flow {
    fn deref_mut(&mut self) -> &mut Known {
        Rc::make_mut(&mut self.0)
    }
}

#[derive(Clone, Default)]
pub struct Known {
    pub is_dead: bool,
    pub casts: Casts,
    /// Pairs of places that hold the same value until one is assigned.
    pub aliases: Vec<(Place, Place)>,
    /// The implications of the values that variables hold.
    pub conditions: Vec<(Place, u32)>,
    /// Local variables that may have no value yet.
    pub unassigned: Vec<usize>,
}

impl Flow {
    /// The start of a merge: no path leads here yet.
    pub fn unreachable(&self) -> Self {
        Self(Rc::new(Known { is_dead: true, ..Known::clone(self) }))
    }

    pub fn cast_of(&self, place: Place) -> Option<Type> {
        self.casts.iter().find(|(known, _)| *known == place).map(|(_, ty)| *ty)
    }

    /// Takes over the assignments and jumps of code that has surely run from `start` to `end`.
    pub fn continue_after(&mut self, end: &Self, start: &Self) {
        self.unassigned.retain(|id| end.unassigned.contains(id) || !start.unassigned.contains(id));
        self.is_dead |= end.is_dead;
    }

    /// The casts that `earlier` lacks.
    pub fn gained_since(&self, earlier: &Self) -> Casts {
        self.casts.iter().filter(|cast| !earlier.casts.contains(cast)).copied().collect()
    }
}

impl Resolver<'_> {
    /// The value with what the flow knows of its place.
    pub(super) fn smart_cast(&mut self, mut value: Value) -> Value {
        value.declared = self.solver.resolved(value.declared);
        value.ty = value.declared;
        let Some(place) = value.place else { return value };
        if let Some(cast) = self.flow.cast_of(place).filter(|cast| self.is_stable(place, *cast)) {
            value.ty = match self.solver.resolved(cast) {
                cast if cast == Type::any() && !value.declared.is_unknown() => self.solver.not_null(value.declared),
                // On some path it has got a platform type.
                cast if cast.lower() == Type::any() && !value.declared.is_unknown() => {
                    Type::flexible(self.solver.not_null(value.declared), value.declared)
                }
                cast if value.declared.is_unknown() && value.declared.gap() == Some(Gap::Error) => cast,
                cast => self.solver.intersect(&[cast, value.declared]),
            };
        }
        let stored = self.flow.conditions.iter().find(|(known, _)| *known == place);
        value.implications = stored.map(|(_, id)| *id).or(value.implications);
        value
    }

    /// The value with a cast that is known of it but does not hold.
    pub(super) fn with_unstable_cast(&mut self, value: Value) -> Option<Value> {
        let place = value.place.filter(|place| !self.is_copy(*place))?;
        let cast = self.flow.cast_of(place).filter(|cast| !self.is_stable(place, *cast))?;
        Some(Value { ty: self.solver.intersect(&[cast, value.ty]), ..value })
    }

    pub(super) fn add_casts(&mut self, casts: &[(Place, Type)]) {
        for &(place, ty) in casts {
            self.add_cast(place, ty);
            for index in 0..self.flow.aliases.len() {
                match self.flow.aliases[index] {
                    (own, other) | (other, own) if own == place => self.add_cast(other, ty),
                    _ => {}
                }
            }
        }
    }

    fn add_cast(&mut self, place: Place, ty: Type) {
        match self.flow.casts.iter_mut().find(|(known, _)| *known == place) {
            Some((_, known)) => *known = self.solver.intersect(&[*known, ty]),
            None => self.flow.casts.push((place, ty)),
        }
    }

    /// What holds if the assumption about the value does.
    pub(super) fn consequences(&self, value: &Value, assumption: Assumption) -> Casts {
        let mut casts = Casts::new();
        if let Some(implied) = value.implications.map(|id| &self.implications[id as usize]) {
            casts.extend(match assumption {
                Assumption::Is(true) => &implied.when_true[..],
                Assumption::Is(false) => &implied.when_false,
                Assumption::Null => &implied.when_null,
                Assumption::NotNull => &[],
            });
            casts.extend(implied.when_not_null.iter().filter(|_| assumption != Assumption::Null));
        }
        match (value.place, assumption) {
            (Some(place), Assumption::Null) if value.kind != ValueKind::SafeCall => casts.push((place, Type::null())),
            (Some(place), Assumption::NotNull) => casts.push((place, Type::any())),
            (Some(place), Assumption::Is(_)) if value.ty != Type::boolean() => casts.push((place, Type::any())),
            _ => {}
        }
        casts
    }

    /// What holds if the value is an instance of the type.
    pub(super) fn consequences_of_type(&self, value: &Value, ty: Type) -> Casts {
        let excludes_null = !self.solver.is_nullable(ty.upper());
        let mut casts = if excludes_null { self.consequences(value, Assumption::NotNull) } else { Casts::new() };
        casts.extend(
            value.place.filter(|_| excludes_null || value.kind != ValueKind::SafeCall).map(|place| (place, ty)),
        );
        casts
    }

    /// The place whose casts the value has, and passes on to a variable.
    pub(super) fn own_place(&self, value: &Value) -> Option<Place> {
        value.place.filter(|place| value.kind != ValueKind::SafeCall && self.is_undisturbed(*place))
    }

    /// What holds if the value is not that case.
    pub(super) fn excluding(&mut self, value: &Value, case: Case) -> Option<(Place, Type)> {
        let place = self.own_place(value)?;
        let class = self.lookup.header(value.ty.class_id()?)?;
        (class.kind == ClassKind::Enum || class.modality == Modality::Sealed || matches!(case, Case::Boolean(_)))
            .then(|| (self.places.stand_in(place, case), Type::any()))
    }

    pub(super) fn is_excluded(&self, flow: &Flow, place: Place, case: Case) -> bool {
        self.places.exclusions.get(&(place, case)).is_some_and(|stand_in| flow.cast_of(*stand_in).is_some())
    }

    pub(super) fn assume(&mut self, value: &Value, assumption: Assumption) {
        let casts = self.consequences(value, assumption);
        self.add_casts(&casts);
    }

    /// Continues where the assumption holds, and returns the flow in which `otherwise` does.
    pub(super) fn branch(&mut self, value: &Value, assumption: Assumption, otherwise: Assumption) -> Flow {
        let before = self.flow.clone();
        self.assume(value, otherwise);
        let other = std::mem::replace(&mut self.flow, before);
        self.assume(value, assumption);
        other
    }

    pub(super) fn implying(&mut self, value: Value, implications: Implications) -> Value {
        self.implications.push(implications);
        Value { implications: Some(self.implications.len() as u32 - 1), ..value }
    }

    /// Drops what is known of a place that gets another value.
    pub(super) fn forget(&mut self, assigned: Place) {
        let is_stale = |place: Place| self.places.chain(place).any(|owner| owner == assigned);
        self.flow.casts.retain(|(place, _)| !is_stale(*place));
        self.flow.aliases.retain(|(left, right)| !is_stale(*left) && !is_stale(*right));
        self.flow.conditions.retain(|(holder, id)| {
            let Implications { when_true, when_false, when_null, when_not_null } = &self.implications[*id as usize];
            let mut mentioned = [when_true, when_false, when_null, when_not_null].into_iter().flatten();
            !is_stale(*holder) && !mentioned.any(|(place, _)| is_stale(*place))
        });
    }

    /// What holds in both.
    pub(super) fn merged(&mut self, one: Flow, other: Flow) -> Flow {
        let current = std::mem::replace(&mut self.flow, one);
        self.merge(other);
        std::mem::replace(&mut self.flow, current)
    }

    /// Continues with what holds both here and in `other`.
    pub(super) fn merge(&mut self, other: Flow) {
        if other.is_dead && !self.flow.is_dead {
            return;
        }
        if self.flow.is_dead && !other.is_dead {
            self.flow = other;
            return;
        }
        let Self { flow, solver, .. } = self;
        flow.casts.retain_mut(|(place, ty)| {
            let Some(theirs) = other.cast_of(*place) else { return false };
            *ty = solver.join(&[*ty, theirs]);
            *ty != Type::nullable_any()
        });
        flow.aliases.retain(|alias| other.aliases.contains(alias));
        flow.conditions.retain(|condition| other.conditions.contains(condition));
        for &id in &other.unassigned {
            if !flow.unassigned.contains(&id) {
                flow.unassigned.push(id);
            }
        }
    }

    /// Leaves the flow by a jump, and returns it as it was.
    pub(super) fn jump(&mut self) -> Flow {
        let flow = self.flow.clone();
        self.flow.is_dead = true;
        flow
    }
}
