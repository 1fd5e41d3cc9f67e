//! What a call of a class's name can mean: its constructors, those behind an alias, or a SAM constructor. Follows
//! `ConstructorProcessing`, `TypeAliasConstructorsSubstitutingScope` and `FirSamResolver`.

use std::sync::Arc;

use super::classes::ClassKey;
use super::{Answer, ClassifierMatch, Db, FileId, Lookup, Member};
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Param, TypeParamDecl};
use crate::name;
use crate::name::{ClassId, Name};
use crate::types::{FunctionKind, FunctionType, Marks, Substitution, Type, TypeArg};

#[salsa::tracked]
fn constructors<'a>(db: &'a dyn Db, key: ClassKey<'a>) -> Answer<Box<[Member]>> {
    let (lookup, id) = key.open(db);
    lookup.answer(|| lookup.collect_constructors(id).into())
}

impl<'a> Lookup<'a> {
    /// They have the type parameters of the class or alias as their own. Those of an inner class are members of its
    /// outer class instead.
    pub fn constructors(&'a self, id: ClassId) -> &'a [Member] {
        match self.key(id) {
            Some(key) => self.take(constructors(self.db, key)).as_ref(),
            None => self.keep_all(self.collect_constructors(id)),
        }
    }

    fn collect_constructors(&'a self, id: ClassId) -> Vec<Member> {
        let Some(info) = self.actual_class(id).filter(|info| !info.class.flags.contains(Flags::INNER)) else {
            return Vec::new();
        };
        let (params, ty) = match self.alias(id) {
            Some(alias) => (&alias.type_params[..], self.expand(alias.expanded)),
            None => (info.own_params(), info.shape.own_type()),
        };
        match info.class.kind {
            ClassKind::Object => Vec::new(),
            ClassKind::Interface => self.sam_constructor(id, &info.class, params, ty).into_iter().collect(),
            _ => {
                let args = ty.as_class().filter(|_| info.class.id != id).map_or(&[][..], |class| &class.args);
                self.generic_constructors(info.class.id, params, &Substitution::new(&info.shape.params, args))
            }
        }
    }

    pub(super) fn inner_constructors(&'a self, outer: &Class, name: Name) -> Vec<Member> {
        let inner = outer.nested.contains(&name).then(|| self.class(outer.id.nested(&name))).flatten();
        let Some(inner) = inner.filter(|inner| inner.class.flags.contains(Flags::INNER)) else { return Vec::new() };
        self.generic_constructors(inner.class.id, inner.own_params(), &Substitution::default())
    }

    /// Through an alias, the constructors of an inner class are extensions of its outer class.
    pub fn aliased_inner_constructors(&'a self, file: FileId, name: Name) -> &'a [Member] {
        let found = || {
            let ClassifierMatch::One(id) = self.file_classifier(file, name)? else { return None };
            let alias = self.alias(id)?;
            let target = self.expand(alias.expanded).as_class()?;
            let inner = self.class(target.id).filter(|info| info.class.flags.contains(Flags::INNER))?;
            let bindings = Substitution::new(&inner.shape.params, &target.args);
            let outer = self.class(target.id.outer()?)?.shape.own_type();
            let mut members = self.generic_constructors(target.id, &alias.type_params, &bindings);
            members.iter_mut().for_each(|member| Arc::make_mut(&mut member.callable).receiver = Some(outer));
            Some(self.keep_all(members))
        };
        name.starts_with(char::is_uppercase).then(found).flatten().unwrap_or_default()
    }

    fn generic_constructors(
        &'a self,
        class: ClassId,
        params: &[TypeParamDecl],
        bindings: &Substitution,
    ) -> Vec<Member> {
        let generic = self.members(class, name!("<init>")).iter().map(|member| {
            let mut member = Member { bindings: bindings.clone(), ..member.clone() };
            if !params.is_empty() {
                Arc::make_mut(&mut member.callable).type_params.splice(0..0, params.iter().cloned());
            }
            member
        });
        generic.collect()
    }

    fn sam_constructor(&'a self, named: ClassId, class: &Class, params: &[TypeParamDecl], ty: Type) -> Option<Member> {
        let constructor = Callable {
            owner: None,
            package: named.package().into(),
            visibility: class.visibility,
            flags: Flags::SAM_CONSTRUCTOR,
            type_params: params.to_vec(),
            params: vec![Param::plain(name!("function"), self.sam_function_type(ty)?)],
            ..class.synthetic_member(CallableKind::Function, named.short_name().into(), ty)
        };
        Some(Member { is_synthetic: true, ..Arc::new(constructor).into() })
    }

    /// The function type that converts to this `fun interface` or Java interface.
    pub fn sam_function_type(&'a self, interface: Type) -> Option<Type> {
        let class = interface.as_class()?;
        let member = self.single_abstract_function(class.id).filter(|member| member.callable.type_params.is_empty())?;
        let plain = |arg: &TypeArg| TypeArg::invariant(arg.ty().unwrap_or_else(Type::nullable_any));
        let args: Vec<TypeArg> = class.args.iter().map(plain).collect();
        let substitution = member.substitution(&Substitution::new(&self.class(class.id)?.shape.params, &args));
        let Callable { contexts, receiver, params, returns, .. } = &*member.callable;
        let inputs = contexts.iter().copied().chain(*receiver).chain(params.iter().map(|param| param.ty));
        let function = FunctionType {
            kind: FunctionKind::plain(member.callable.colour()),
            marks: Marks { has_receiver: receiver.is_some(), contexts: contexts.len() as u8 },
            inputs: inputs.map(|input| substitution.apply(input)).collect(),
            returns: substitution.apply((*returns)?),
        };
        Some(function.to_type().nullable_like(interface.upper()))
    }
}
