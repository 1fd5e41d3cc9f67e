//! Reads just enough of a function's code in a klib to tell whether it only throws or only calls another.

mod tables;

mod proto {
    include!(concat!(env!("OUT_DIR"), "/ir.rs"));
}

use itertools::Itertools;
use prost::Message;
use prost::bytes::Bytes;

pub(super) use self::tables::Tables;
use self::tables::{Table, Unit};
use super::archive::Archive;
use super::error::Decoded;
use crate::decl::behaviour::{Behaviour, Compiled, Passed, Routine};
use crate::decl::{Callable, CallableKind};
use crate::types::Type;

const CAST: i32 = 1;
const UNCHECKED_CAST: i32 = 2;
const DROP: i32 = 4;
const NULLABLE: i32 = 0;

pub(super) struct Code<'k> {
    pub archive: &'k Archive,
    pub tables: &'k Tables,
}

impl Code<'_> {
    /// What the callable was compiled to, if one function clearly is that.
    pub fn of_callable(&self, callable: &Callable) -> Decoded<Option<Compiled>> {
        let types = callable.receiver.into_iter().chain(callable.params.iter().map(|it| it.ty)).chain(callable.returns);
        let place = (callable.package, callable.owner, callable.name, callable.kind, callable.receiver.is_some());
        let key = (place, types.collect_vec());
        if let Some(known) = self.tables.compiled.get(&key) {
            return Ok(known.clone());
        }
        self.search(callable).inspect(|compiled| _ = self.tables.compiled.insert(key, compiled.clone()))
    }

    fn search(&self, callable: &Callable) -> Decoded<Option<Compiled>> {
        let classes = callable.owner.iter().flat_map(|owner| owner.relative().split('.')).collect_vec();
        let is_property = callable.kind == CallableKind::Property;
        self.find(&callable.package, &classes, &callable.name, is_property, |unit, header| {
            let inputs = header.extension_receiver.iter().chain(&header.parameters).map(|it| it.name_and_type());
            let wanted = callable.receiver.into_iter().chain(callable.params.iter().map(|param| param.ty));
            let has_shape = header.extension_receiver.is_some() == callable.receiver.is_some()
                && header.parameters.len() == callable.params.len();
            let mut pairs = inputs.zip(wanted).chain(callable.returns.map(|ty| (header.name_and_type(), ty)));
            pairs.try_fold(has_shape, |fits, (stored, ty)| Ok(fits && unit.has_class(stored, ty)?))
        })
    }

    /// A top-level function. Which member a call runs is up to its receiver.
    pub fn of_routine(&self, routine: &Routine) -> Decoded<Option<Compiled>> {
        let (name, accessor) = routine.name.split_once('.').map_or((&*routine.name, None), |(own, it)| (own, Some(it)));
        self.find(&routine.holder, &[], name, accessor.is_some(), |unit, header| {
            Ok(unit.routine(header.symbol.unwrap_or_default().id())?.as_ref() == Some(routine))
        })
    }

    fn find(
        &self,
        package: &str,
        classes: &[&str],
        name: &str,
        is_property: bool,
        fits: impl Fn(&Unit, &proto::Header) -> Decoded<bool>,
    ) -> Decoded<Option<Compiled>> {
        let mut found = Vec::new();
        for index in self.tables.files_of(self.archive, package)? {
            let unit = Unit::new(self.archive, self.tables, *index);
            for header in unit.functions(unit.declarations()?, classes, name, is_property)? {
                if fits(&unit, &header)? {
                    found.push(unit.compiled(&header)?);
                }
            }
        }
        Ok(found.into_iter().exactly_one().ok().flatten())
    }
}

/// The indexes of a name and a type.
fn unpair(bits: i64) -> (i32, i32) {
    let every_other =
        |first: u32| (0..32).map(|bit| ((bits >> (2 * bit + first)) as i32 & 1) << bit).fold(0, |all, it| all | it);
    (every_other(0), every_other(1))
}

/// In the layout of Kotlin 2.4, and without casts that change nothing.
fn current(expression: proto::Expression) -> proto::Expression {
    let expression = match expression.old_operation {
        Some(old) => {
            let proto::OldOperation { call, constant, object, value, returned, thrown, conversion } = *old;
            proto::Expression { call, constant, object, value, returned, thrown, conversion, ..Default::default() }
        }
        None => expression,
    };
    match expression.conversion {
        Some(cast) if cast.kind() == UNCHECKED_CAST => current(cast.value.map(|it| *it).unwrap_or_default()),
        _ => expression,
    }
}

/// An omitted one is absent.
fn arguments(call: proto::Call) -> Vec<Option<proto::Expression>> {
    let Some(old) = call.old_arguments else {
        return call.arguments.into_iter().map(|it| it.missing.is_none().then_some(it)).collect();
    };
    let receivers = [old.dispatch_receiver, old.extension_receiver].into_iter().flatten().map(|it| Some(*it));
    receivers.chain(old.parameters.into_iter().chain(old.all).map(|argument| argument.value)).collect()
}

impl Unit<'_> {
    /// For a property, its getter.
    fn functions(
        &self,
        among: Vec<Bytes>,
        classes: &[&str],
        name: &str,
        is_property: bool,
    ) -> Decoded<Vec<proto::Header>> {
        let mut found = Vec::new();
        for stored in among {
            let proto::Declaration { class, function, property } = proto::Declaration::decode(stored)?;
            match (classes.split_first(), class, function.and_then(|it| it.header), property) {
                (Some((outer, rest)), Some(class), ..) if self.string(class.name())? == *outer => {
                    return self.functions(class.members, rest, name, is_property);
                }
                (None, _, Some(header), _)
                    if !is_property && self.string(unpair(header.name_and_type()).0)? == name =>
                {
                    found.push(header);
                }
                (None, .., Some(property)) if is_property && self.string(property.name())? == name => {
                    found.extend(property.getter.and_then(|getter| getter.header));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    fn signature(&self, symbol: i64) -> Decoded<proto::Signature> {
        self.message(Table::Signatures, (symbol >> 8) as i32)
    }

    /// Its package and the path in that. A type parameter has none.
    fn class(&self, symbol: i64) -> Decoded<Option<(String, String)>> {
        self.signature(symbol)?.public.map(|it| Ok((self.dotted(&it.package)?, self.dotted(&it.path)?))).transpose()
    }

    fn has_class(&self, name_and_type: i64, wanted: Type) -> Decoded<bool> {
        let stored: proto::Type = self.message(Table::Types, unpair(name_and_type).1)?;
        let class = stored.simple.or(stored.old_simple).map(|it| self.class(it.classifier())).transpose()?.flatten();
        Ok(class.as_ref().map(|(package, path)| (&**package, &**path))
            == wanted.class_id().map(|id| (id.package(), id.relative())))
    }

    /// A private function has no name outside its file.
    fn routine(&self, symbol: i64) -> Decoded<Option<Routine>> {
        let proto::Signature { public, accessor } = self.signature(symbol)?;
        let property =
            accessor.map(|it| self.message::<proto::Signature>(Table::Signatures, it.property())).transpose()?;
        let Some(own) = public.or(property.and_then(|it| it.public)) else { return Ok(None) };
        let Some((last, classes)) = own.path.split_last() else { return Ok(None) };
        let path = [*last].into_iter().chain(accessor.map(|it| it.name())).collect_vec();
        Ok(Some(Routine {
            holder: self.dotted(&[&own.package, classes].concat())?,
            name: self.dotted(&path)?,
            signature: format!("{:?} {:?}", own.hash.or(own.old_hash), accessor.and_then(|it| it.hash)),
            is_static: classes.is_empty(),
        }))
    }

    fn compiled(&self, header: &proto::Header) -> Decoded<Option<Compiled>> {
        let Some(routine) = self.routine(header.symbol.unwrap_or_default().id())? else { return Ok(None) };
        let inputs =
            header.dispatch_receiver.iter().chain(&header.extension_receiver).chain(&header.parameters).collect_vec();
        let default = |input: &&proto::Parameter| match input.default_value {
            Some(index) => self.passed(self.message(Table::Bodies, index)?, &[]),
            None => Ok(None),
        };
        let body = header.body.filter(|_| header.contexts.is_empty());
        let behaviour = body.map(|index| self.behaviour(self.message(Table::Bodies, index)?, &inputs)).transpose()?;
        let defaults = inputs.iter().map(default).try_collect()?;
        Ok(Some(Compiled { routine, behaviour: behaviour.flatten().unwrap_or(Behaviour::Other), defaults }))
    }

    fn behaviour(&self, body: proto::Statement, inputs: &[&proto::Parameter]) -> Decoded<Option<Behaviour<Routine>>> {
        let only = body.body.into_iter().flat_map(|block| block.statements).exactly_one().ok();
        let Some(mut expression) = only.and_then(|statement| statement.expression).map(current) else {
            return Ok(None);
        };
        let mut drops_result = true;
        if let Some(value) = expression.returned.take().and_then(|it| it.value) {
            (expression, drops_result) = (current(*value), false);
        }
        if let Some(value) = expression.conversion.take().filter(|it| it.kind() == DROP).and_then(|it| it.value) {
            (expression, drops_result) = (current(*value), true);
        }
        if expression.thrown.is_some() {
            return Ok(Some(Behaviour::Throws));
        }
        let Some(call) = expression.call.filter(|call| call.super_class.is_none()) else { return Ok(None) };
        let target = self.routine(call.symbol())?;
        let passed =
            arguments(*call).into_iter().map(|it| it.map_or(Ok(Some(Passed::Default)), |it| self.passed(it, inputs)));
        let passed = passed.collect::<Decoded<Option<Vec<_>>>>()?;
        Ok(target.zip(passed).map(|(target, inputs)| Behaviour::Forwards { target, inputs, drops_result }))
    }

    fn passed(&self, argument: proto::Expression, inputs: &[&proto::Parameter]) -> Decoded<Option<Passed>> {
        Ok(match current(argument) {
            proto::Expression { value: value @ Some(_), .. } => {
                inputs.iter().position(|it| it.symbol == value).map(Passed::Input)
            }
            proto::Expression { object: Some(object), .. } => self.class(object.id())?.map(|(package, path)| {
                Passed::Object(if package.is_empty() { path } else { format!("{package}.{path}") })
            }),
            proto::Expression { conversion: Some(cast), .. } if cast.kind() == CAST => {
                let ty = cast.ty();
                let passed = self.passed(cast.value.map(|it| *it).unwrap_or_default(), inputs)?;
                let Some(Passed::Input(index)) = passed else { return Ok(None) };
                self.widens_to_any(unpair(inputs[index].name_and_type()).1, ty)?.then_some(Passed::Input(index))
            }
            proto::Expression { constant: Some(constant), .. } => self.constant(constant)?.map(Passed::Constant),
            _ => None,
        })
    }

    /// Such a cast only chooses the overload.
    fn widens_to_any(&self, from: i32, to: i32) -> Decoded<bool> {
        let [from, to] = [from, to].map(|index| self.message::<proto::Type>(Table::Types, index));
        let Some((from, to)) = from?.simple.zip(to?.simple) else { return Ok(false) };
        let excludes_null = from.nullability() != NULLABLE && self.class(from.classifier())?.is_some();
        let is_any = self.class(to.classifier())?.is_some_and(|(package, path)| package == "kotlin" && path == "Any");
        Ok(is_any && (excludes_null || to.nullability() == NULLABLE))
    }

    fn constant(&self, constant: proto::Constant) -> Decoded<Option<String>> {
        let proto::Constant { null, boolean, byte, short, int, long, string } = constant;
        let number = byte.or(short).or(int).map(i64::from).or(long).map(|number| number.to_string());
        let text = string.map(|index| self.string(index)).transpose()?.map(|text| format!("{text:?}"));
        Ok(null.map(|_| "null".to_owned()).or(boolean.map(|it| it.to_string())).or(number).or(text))
    }
}
