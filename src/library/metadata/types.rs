//! Converts stored types, type parameters and annotations.

use std::borrow::Cow;
use std::cell::RefCell;

use prost::Message;
use thin_vec::ThinVec;

use super::{Bits, Tables, annotations_of, proto};
use crate::class_id;
use crate::decl::{Annotations, Flags, TypeParamDecl, is_kept_on_types};
use crate::library::error::{Decoded, Malformed, element};
use crate::name::{ClassId, Name};
use crate::types::{Args, ClassType, Gap, Marks, Type, TypeArg, TypeKind, TypeParam, Variance};

/// A type has more parts only if the type table has a cycle, or doubles it at every level.
const MAX_PARTS: u32 = 2_000;

/// The type parameters in scope with their stored ids, outermost first.
pub(super) type ParamScope = Vec<(i32, TypeParam)>;

/// Reads the types of one declaration.
pub(super) struct TypeReader<'a> {
    pub tables: &'a Tables,
    pub scope: ParamScope,
    /// The annotations on the types that have been read, and the aliases in the signature.
    pub met: RefCell<ThinVec<ClassId>>,
}

/// A type that is stored inline, in the type table or not at all.
pub(super) type TypeField<'a> = (Option<&'a proto::Type>, Option<i32>);

impl<'a> TypeReader<'a> {
    pub fn new(tables: &'a Tables, scope: ParamScope) -> Self {
        Self { tables, scope, met: RefCell::default() }
    }

    /// Brings type parameters into scope, and returns them with the flags that their annotations set.
    pub fn declare(&mut self, owner: Name, stored: &[proto::TypeParameter]) -> Decoded<(Vec<TypeParamDecl>, Flags)> {
        let first = self.scope.len();
        for param in stored {
            self.scope.push((param.id, TypeParam { owner, name: self.tables.names.name(param.name)? }));
        }
        let mut flags = Flags::empty();
        let mut decls = Vec::with_capacity(stored.len());
        let nullable_any = Type::simple(class_id!("kotlin/Any")).with_nullable(true);
        for (stored, &(_, param)) in stored.iter().zip(&self.scope[first..]) {
            flags |= self.annotations(annotations_of!(stored))?.1;
            let mut bounds = self.list(&stored.bounds, &stored.bound_ids)?;
            bounds.retain(|&bound| bound != nullable_any);
            decls.push(TypeParamDecl {
                param,
                variance: variance(stored.variance()),
                reified: stored.reified(),
                bounds,
            });
        }
        Ok((decls, flags))
    }

    pub fn annotations<'m>(
        &self,
        stored: impl Iterator<Item = &'m proto::Annotation>,
    ) -> Decoded<(Annotations, Flags)> {
        let names = &self.tables.names;
        let (mut annotations, mut flags) = (Annotations::default(), Flags::empty());
        for annotation in stored {
            let class = names.class_id(annotation.class_name)?;
            annotations.add_values(class, || {
                let values = annotation.arguments.iter().flat_map(|it| it.value.elements.iter().chain([&it.value]));
                values.filter_map(|value| match value.enum_entry {
                    Some(entry) => names.name(entry).ok(),
                    None => Some(names.class_id(value.class_name?).ok()?.0),
                })
            });
            flags |= annotations.add(class, |parameter| {
                let value = self.argument(annotation, parameter)?;
                names.string(value.enum_entry.or(value.string)?).ok()
            });
        }
        Ok((annotations, flags))
    }

    pub fn optional(&self, field: TypeField<'_>) -> Decoded<Option<Type>> {
        self.nested(field, &mut 0)
    }

    pub fn required(&self, field: TypeField<'_>) -> Decoded<Type> {
        self.optional(field)?.ok_or_else(missing_type)
    }

    pub fn list(&self, inline: &[proto::Type], ids: &[i32]) -> Decoded<Vec<Type>> {
        let fields = inline.iter().map(|ty| (Some(ty), None)).chain(ids.iter().map(|&id| (None, Some(id))));
        fields.map(|field| self.required(field)).collect()
    }

    pub fn is_annotated(&self, field: TypeField<'_>, class: ClassId) -> Decoded<bool> {
        Ok(self.annotations_on(field)?.contains(&class))
    }

    pub fn annotations_on(&self, field: TypeField<'_>) -> Decoded<Vec<ClassId>> {
        let Some(stored) = self.stored(field)? else { return Ok(Vec::new()) };
        Ok(self.annotations(annotations_of!(stored))?.0.classes)
    }

    /// For a function type with a receiver, the annotations on the two, apart from the compiler's own.
    pub fn receiver_annotations(&self, field: TypeField<'_>) -> Decoded<Box<[ClassId]>> {
        let Some(stored) = self.stored(field)? else { return Ok(Box::default()) };
        let marks = self.marks(&stored)?;
        let Some(receiver) = stored.arguments.get(usize::from(marks.contexts)).filter(|_| marks.has_receiver) else {
            return Ok(Box::default());
        };
        let receiver = (receiver.ty.as_ref(), receiver.ty_id);
        let all = [self.annotations_on(field)?, self.annotations_on(receiver)?].into_iter().flatten();
        Ok(all
            .chain(self.alias_of(field)?)
            .chain(self.alias_of(receiver)?)
            .filter(|id| id.package() != "kotlin")
            .collect())
    }

    /// Adds the alias of a type of the signature to those that have been met.
    pub fn meet_alias(&self, field: TypeField<'_>) -> Decoded<()> {
        let alias = self.alias_of(field)?;
        self.met.borrow_mut().extend(alias.filter(|id| is_kept_on_types(*id)));
        Ok(())
    }

    /// The type alias through which the type was written.
    pub fn alias_of(&self, field: TypeField<'_>) -> Decoded<Option<ClassId>> {
        let Some(stored) = self.stored(field)? else { return Ok(None) };
        let abbreviation = self.stored((stored.abbreviation.as_deref(), stored.abbreviation_id))?;
        abbreviation.and_then(|it| it.alias_name).map(|name| self.tables.names.class_id(name)).transpose()
    }

    fn argument<'m>(&self, annotation: &'m proto::Annotation, parameter: &str) -> Option<&'m proto::Value> {
        let is_named =
            |argument: &&proto::Argument| self.tables.names.string(argument.name).is_ok_and(|n| n == parameter);
        annotation.arguments.iter().find(is_named).map(|argument| &argument.value)
    }

    fn stored<'m>(&self, field: TypeField<'m>) -> Decoded<Option<Cow<'m, proto::Type>>> {
        let (None, Some(id)) = field else { return Ok(field.0.map(Cow::Borrowed)) };
        let table = &self.tables.types;
        let mut stored = proto::Type::decode(&element(&table.types, id, "type")?[..])?;
        if (0..=id).contains(&table.first_nullable()) {
            stored.nullable = Some(true);
        }
        Ok(Some(Cow::Owned(stored)))
    }

    /// `parts` counts what has been read of the outermost type.
    fn nested(&self, field: TypeField<'_>, parts: &mut u32) -> Decoded<Option<Type>> {
        let Some(stored) = self.stored(field)? else { return Ok(None) };
        *parts += 1;
        if *parts > MAX_PARTS {
            return Err(Malformed(format!("a type has more than {MAX_PARTS} parts")));
        }
        let Some(kind) = stored.flexible_kind else { return self.rigid(&stored, parts).map(Some) };
        if self.tables.names.string(kind)? == "kotlin.DynamicType" {
            return Ok(Some(Type::new(TypeKind::Dynamic, false)));
        }
        let upper = self.nested((stored.upper.as_deref(), stored.upper_id), parts)?.ok_or_else(missing_type)?;
        Ok(Some(Type::flexible(self.rigid(&stored, parts)?, upper)))
    }

    fn rigid(&self, stored: &proto::Type, parts: &mut u32) -> Decoded<Type> {
        let bits = Bits(stored.flags());
        for annotation in annotations_of!(stored) {
            let class = self.tables.names.class_id(annotation.class_name)?;
            self.met.borrow_mut().extend(is_kept_on_types(class).then_some(class));
        }
        if let Some(name) = stored.class_name.or(stored.alias_name) {
            let id = self.tables.names.class_id(name)?;
            let class = ClassType { id, args: self.arguments(stored, parts)?, marks: self.marks(stored)? };
            let class = if bits.has(0) { suspending(class) } else { class };
            let ty = Type::new(TypeKind::Class(class), stored.nullable());
            return annotations_of!(stored)
                .try_fold(ty, |ty, it| Ok(ty.annotated(self.tables.names.class_id(it.class_name)?)));
        }
        let name = stored.parameter_name.map(|name| self.tables.names.name(name)).transpose()?;
        let is_meant = |(id, param): &&(i32, TypeParam)| stored.parameter_id == Some(*id) || name == Some(param.name);
        // The type of a private declaration can mention a parameter of the function that made an anonymous object.
        let Some(&(_, param)) = self.scope.iter().rev().find(is_meant) else {
            return Ok(Type::unknown(Gap::Unsupported));
        };
        Ok(if bits.has(1) {
            Type::new(TypeKind::DefinitelyNotNull(Type::param(param)), false)
        } else {
            Type::new(TypeKind::Param(param), stored.nullable())
        })
    }

    fn arguments(&self, stored: &proto::Type, parts: &mut u32) -> Decoded<Args> {
        let mut args = Args::new();
        for argument in &stored.arguments {
            let ty = self.nested((argument.ty.as_ref(), argument.ty_id), parts)?;
            args.push(ty.map_or(TypeArg::Star, |ty| TypeArg::Type(variance(argument.projection()), ty)));
        }
        if let Some(outer) = self.nested((stored.outer.as_deref(), stored.outer_id), parts)? {
            args.extend(outer.as_class().into_iter().flat_map(|outer| outer.args.iter().copied()));
        }
        Ok(args)
    }

    fn marks(&self, stored: &proto::Type) -> Decoded<Marks> {
        let mut marks = Marks::default();
        for annotation in annotations_of!(stored) {
            match self.tables.names.class_id(annotation.class_name)?.0.as_str() {
                "kotlin/ExtensionFunctionType" => marks.has_receiver = true,
                "kotlin/ContextFunctionTypeParams" => {
                    marks.contexts = self.argument(annotation, "count").map_or(0, |count| count.integer() as u8);
                }
                _ => {}
            }
        }
        Ok(marks)
    }
}

/// Turns `Function2<A, Continuation<R>, Any?>` back into `SuspendFunction1<A, R>`.
fn suspending(class: ClassType) -> ClassType {
    if let [params @ .., TypeArg::Type(_, continuation), _] = &class.args[..]
        && class.id.0.starts_with("kotlin/Function")
        && let Some(continuation) = continuation.as_class()
        && continuation.id == class_id!("kotlin.coroutines/Continuation")
    {
        let id = ClassId::new("kotlin.coroutines", &format!("SuspendFunction{}", params.len()));
        return ClassType { id, args: params.iter().chain(&continuation.args).copied().collect(), marks: class.marks };
    }
    class
}

fn variance(stored: i32) -> Variance {
    match stored {
        0 => Variance::In,
        1 => Variance::Out,
        _ => Variance::Invariant,
    }
}

fn missing_type() -> Malformed {
    Malformed::new("a type is missing")
}
