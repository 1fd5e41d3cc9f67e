//! Makes an overload common that only some targets have. On the others it forwards to the one that they call today.

use itertools::Itertools;

use super::header::{Actual, Place, Writer};
use super::sharing::Sharing;
use crate::decl::{Callable, CallableKind};
use crate::finding::Repair;
use crate::fix::Fix;
use crate::fix::home::Home;
use crate::fix::names::{Names, escaped};
use crate::fix::site::is_subtype;
use crate::fix::source::{INDENT, Source};
use crate::resolve::return_type;
use crate::types::{Contents, Type};
use crate::view::{Lookup, SourceDecl};

impl Sharing<'_> {
    pub fn with_forwarders(&self, old: &Callable, new: &Callable) -> Option<Fix> {
        let is_overload = (old.kind, old.owner, old.package, old.name)
            == (CallableKind::Function, None, new.package, new.name)
            && new.owner.is_none()
            && old.params.iter().all(|param| !param.has_default && param.vararg_element.is_none());
        if !is_overload || self.common.layout[SourceDecl::of(new.origin)?.file].set != self.set {
            return None;
        }
        let found = self.leaves.iter().map(|leaf| self.actual_on(leaf, old).ok_or(leaf));
        let (actuals, others): (Vec<Actual>, Vec<&Lookup>) = found.partition_result();
        let actuals = actuals.into_iter().unique_by(|it| it.source.map(|at| (at.file, at.decl))).collect_vec();
        let beside = Source::of(self.db, actuals.first()?.source?.file);
        let mut fix = Fix::new(Repair::AddOverload { callee: old.brief() });
        fix.names.push(old.name);
        // Two forwarders in one file might have one signature on the JVM.
        fix.claims.push((format!("{}.{}", old.package, old.name), old.brief()));

        let names = Names::in_package(&self.common, old.package).on(&self.leaves);
        let header = Writer { sharing: self, names: &names }.callable(&mut fix, &actuals, &Place::default())?;
        Home::any(self.db, self.set, beside)?.declare(&mut fix, &[], &header.with("expect "))?;
        let (head, call) = (header.with("actual "), self.call_of(&names, old, new)?);
        let is_unit = return_type(self.db, old) == Type::unit();
        let forwarder = if is_unit { format!("{head} {{\n{INDENT}{call}\n}}") } else { format!("{head} = {call}") };
        let stem = Source::of(self.db, SourceDecl::of(new.origin)?.file).stem();
        let overloads = |view: &Lookup<'_>| view.package_callables(old.package, old.name).len();
        for leaf in others {
            // With overloads of its own, the target may call another one than `new`.
            let set = Some(leaf.view.own_sets[0]).filter(|_| overloads(leaf) == overloads(&self.common))?;
            Home::on_platform(self.db, set, old.package, stem, beside)?.declare(&mut fix, &[], &forwarder)?;
        }
        Some(fix)
    }

    /// At least one input is cast to a wider type, so the forwarder cannot call itself.
    fn call_of(&self, names: &Names, old: &Callable, new: &Callable) -> Option<String> {
        let inputs =
            |it: &Callable| it.receiver.into_iter().chain(it.params.iter().map(|param| param.ty)).collect_vec();
        let (is_below, mut widens) = (|sub, sup| is_subtype(&self.common, sub, sup), false);
        let mut values =
            old.receiver.map(|_| "this".to_owned()).into_iter().chain(old.params.iter().map(|it| escaped(&it.name)));
        let mut passed = Vec::new();
        for (own, wanted) in inputs(old).into_iter().zip(inputs(new)) {
            let (value, is_same) = (values.next()?, names.ty(own) == names.ty(wanted));
            if !is_same && (wanted.contains(Contents::PARAM) || !is_below(own, wanted) || is_below(wanted, own)) {
                return None;
            }
            widens |= !is_same;
            passed.push(if is_same { value } else { format!("{value} as {}", names.ty(wanted)?) });
        }
        let [own, other] = [old, new].map(|it| return_type(self.db, it));
        let is_alike = (old.receiver.is_some(), old.params.len()) == (new.receiver.is_some(), new.params.len())
            && names.ty(own) == names.ty(other);
        let receiver = old
            .receiver
            .map(|_| passed.remove(0))
            .map(|it| if it == "this" { String::new() } else { format!("({it}).") });
        (is_alike && widens)
            .then(|| format!("{}{}({})", receiver.unwrap_or_default(), escaped(&new.name), passed.join(", ")))
    }
}
