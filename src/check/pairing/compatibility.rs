//! Whether the platform's class is all that an `actual` of the common one would have to be. The compiler asks this of a
//! class in the module's own code, with `AbstractExpectActualChecker`. Of two versions of a library it asks nothing.

use super::matcher::{Fault, Pair, paired_members};
use crate::decl::{Callable, Class, Flags, Modality, TypeParamDecl, Visibility};
use crate::name;
use crate::resolve::return_type;
use crate::types::{Solver, Type};
use crate::view::Member;

/// The platform's member may have more of these.
const PROMISES: Flags = Flags::OPERATOR.union(Flags::INFIX).union(Flags::INLINE).union(Flags::CONST);
pub const MODIFIERS: Flags = PROMISES.union(Flags::SUSPEND).union(Flags::VAR);

impl Pair<'_> {
    pub fn incompatible_header(&self) -> Option<Fault> {
        let (wanted, own) = (&self.expected.class, &self.actual.class);
        let keeps_supertype = |ty: &Type| {
            let base = self.platform.expand(*ty).class_id();
            self.actual.shape.is_incomplete || base.is_none_or(|base| self.actual.shape.ancestor(base).is_some())
        };
        let fits = wanted.kind == own.kind
            && !(wanted.flags ^ own.flags).intersects(Flags::COMPANION | Flags::INNER | Flags::VALUE)
            && own.flags.contains(wanted.flags & Flags::FUN_INTERFACE)
            && keeps_modality(wanted.modality, own.modality)
            && keeps_visibility(wanted.visibility, own.visibility)
            && keeps_parameters(&wanted.type_params, &own.type_params)
            && wanted.supertypes.iter().all(keeps_supertype);
        (!fits).then_some(Fault::Incompatible(None))
    }

    pub fn incompatible_member(&self) -> Option<Fault> {
        let names = self.common.declared_names(&self.expected.class).into_iter().chain([name!("<init>")]);
        names.into_iter().find_map(|name| {
            let actuals = paired_members(self.platform, self.actual, name);
            paired_members(self.common, self.expected, name).into_iter().find_map(|wanted| {
                let own =
                    actuals.iter().find(|own| self.matches(wanted, own)).filter(|own| !self.keeps(wanted, own))?;
                Some(Fault::Incompatible(Some([wanted.callable.clone(), own.callable.clone()])))
            })
        })
    }

    fn keeps(&self, member: &Member, candidate: &Member) -> bool {
        let (wanted, own) = (&*member.callable, &*candidate.callable);
        let modality =
            |it: &Callable, class: &Class| if class.modality == Modality::Final { class.modality } else { it.modality };
        let [wanted_modality, own_modality] =
            [modality(wanted, &self.expected.class), modality(own, &self.actual.class)];
        let setter = |it: &Callable| it.setter_visibility().unwrap_or(it.visibility);
        let db = self.platform.db;
        let results =
            [self.renaming(member, own).apply(return_type(db, wanted)), candidate.bindings.apply(return_type(db, own))];
        let [wanted_result, own_result] = results.map(|ty| self.platform.expand(ty));
        (wanted.flags & MODIFIERS) - (own.flags & PROMISES) == (own.flags & MODIFIERS) - PROMISES
            && keeps_modality(wanted_modality, own_modality)
            && keeps_visibility(wanted.visibility, own.visibility)
            && (wanted.visibility == own.visibility || wanted_modality == Modality::Final)
            && keeps_visibility(setter(wanted), setter(own))
            && keeps_parameters(&wanted.type_params, &own.type_params)
            && wanted
                .params
                .iter()
                .zip(&own.params)
                .all(|(a, b)| a.vararg_element.is_some() == b.vararg_element.is_some())
            && Solver::new(self.platform).is_equivalent(wanted_result, own_result)
    }
}

fn keeps_modality(wanted: Modality, own: Modality) -> bool {
    wanted == own || (wanted, own) == (Modality::Final, Modality::Open)
}

fn keeps_visibility(wanted: Visibility, own: Visibility) -> bool {
    wanted == own || own == Visibility::Public || wanted == Visibility::Private
}

fn keeps_parameters(wanted: &[TypeParamDecl], own: &[TypeParamDecl]) -> bool {
    let keeps = |(wanted, own): (&TypeParamDecl, &TypeParamDecl)| {
        wanted.variance == own.variance && wanted.reified >= own.reified && wanted.bounds.len() == own.bounds.len()
    };
    wanted.len() == own.len() && wanted.iter().zip(own).all(keeps)
}
