//! What the attributes of a class or a member say about it, apart from its code.

use itertools::Itertools;
use noak::error::{DecodeError, DecodeErrorKind};
use noak::reader::Attribute;
use noak::reader::attributes::AttributeContent as Content;
use noak::reader::attributes::annotations::{
    Annotation, ElementValue, ElementValuePair, ParameterAnnotations, TypeAnnotation,
};

use super::pool::Pool;
use super::{Kind, Parsed};

/// One statement about a declaration, such as one annotation. Declarations are compared as sets of these.
pub type Trait = (Kind, String);

const METADATA: &str = "kotlin/Metadata";
/// They restate the rest of the class for the Kotlin compiler and for debuggers.
const BOOKKEEPING: [&str; 3] =
    [METADATA, "kotlin/jvm/internal/SourceDebugExtension", "kotlin/coroutines/jvm/internal/DebugMetadata"];
const NULLABILITY: [&str; 2] = ["org/jetbrains/annotations/NotNull", "org/jetbrains/annotations/Nullable"];

/// The JVM ignores attributes that it does not know, and so does this.
pub fn contents<'input>(
    pool: Pool<'_, 'input>,
    attributes: impl IntoIterator<Item = Result<Attribute<'input>, DecodeError>>,
) -> Parsed<Vec<(Content<'input>, &'input [u8])>> {
    let mut known = Vec::new();
    for attribute in attributes {
        let attribute = attribute?;
        match attribute.read_content(pool.0) {
            Err(error) if error.kind() == DecodeErrorKind::UnknownAttributeName => {}
            content => known.push((content?, attribute.content())),
        }
    }
    Ok(known)
}

pub fn traits<'input>(pool: Pool<'_, 'input>, content: &Content<'input>) -> Parsed<Vec<Trait>> {
    let classes = |word: &str, indices: Vec<_>| -> Parsed<Vec<Trait>> {
        indices.into_iter().map(|class| Ok((Kind::Signature, format!("{word} {}", pool.class(class)?)))).collect()
    };
    match content {
        Content::Signature(it) => Ok(vec![(Kind::Signature, format!("generic {}", pool.text(it.signature())?))]),
        Content::Exceptions(it) => classes("throws", it.exceptions().into_iter().try_collect()?),
        Content::PermittedSubclasses(it) => classes("permits", it.classes().into_iter().try_collect()?),
        Content::Deprecated(_) => Ok(vec![(Kind::Modifiers, "deprecated".to_owned())]),
        Content::ConstantValue(it) => Ok(vec![(Kind::Constant, pool.constant(it.value())?)]),
        Content::AnnotationDefault(it) => Ok(vec![(Kind::Constant, value(pool, &it.value())?)]),
        Content::RuntimeVisibleAnnotations(it) => annotations(pool, it.annotations(), ""),
        Content::RuntimeInvisibleAnnotations(it) => annotations(pool, it.annotations(), " (binary)"),
        Content::RuntimeVisibleParameterAnnotations(it) => on_parameters(pool, it.parameters(), ""),
        Content::RuntimeInvisibleParameterAnnotations(it) => on_parameters(pool, it.parameters(), " (binary)"),
        Content::RuntimeVisibleTypeAnnotations(it) => on_types(pool, it.annotations(), ""),
        Content::RuntimeInvisibleTypeAnnotations(it) => on_types(pool, it.annotations(), " (binary)"),
        _ => Ok(Vec::new()),
    }
}

/// The arguments of `kotlin.Metadata`.
pub fn metadata<'input>(pool: Pool<'_, 'input>, list: impl Listed<Annotation<'input>>) -> Parsed<String> {
    for annotation in list {
        let annotation = annotation?;
        if class_of(&pool.text(annotation.type_())?) == METADATA {
            return arguments(pool, annotation.pairs());
        }
    }
    Ok(String::new())
}

/// A list in a class file, whose elements are decoded one by one.
pub trait Listed<T>: IntoIterator<Item = Result<T, DecodeError>> {}
impl<T, List: IntoIterator<Item = Result<T, DecodeError>>> Listed<T> for List {}

fn annotations<'input>(
    pool: Pool<'_, 'input>,
    list: impl Listed<Annotation<'input>>,
    suffix: &str,
) -> Parsed<Vec<Trait>> {
    let mut traits = Vec::new();
    for annotation in list {
        let annotation = annotation?;
        traits.extend(applied(pool, &pool.text(annotation.type_())?, annotation.pairs(), suffix)?);
    }
    Ok(traits)
}

fn on_parameters<'input>(
    pool: Pool<'_, 'input>,
    parameters: impl Listed<ParameterAnnotations<'input>>,
    suffix: &str,
) -> Parsed<Vec<Trait>> {
    let on_parameter = |(own, number): (Result<ParameterAnnotations<'input>, _>, u32)| {
        annotations(pool, own?.annotations(), &format!(" on parameter {number}{suffix}"))
    };
    parameters.into_iter().zip(1..).map(on_parameter).flatten_ok().collect()
}

fn on_types<'input>(
    pool: Pool<'_, 'input>,
    list: impl Listed<TypeAnnotation<'input>>,
    suffix: &str,
) -> Parsed<Vec<Trait>> {
    let mut traits = Vec::new();
    for annotation in list {
        let annotation = annotation?;
        let suffix = format!(" on type {:?}{suffix}", annotation.target_type());
        traits.extend(applied(pool, &pool.text(annotation.type_())?, annotation.pairs(), &suffix)?);
    }
    Ok(traits)
}

fn applied<'input>(
    pool: Pool<'_, 'input>,
    descriptor: &str,
    pairs: impl Listed<ElementValuePair<'input>>,
    suffix: &str,
) -> Parsed<Option<Trait>> {
    let class = class_of(descriptor);
    if BOOKKEEPING.contains(&class) {
        return Ok(None);
    }
    let kind = if NULLABILITY.contains(&class) { Kind::Incidental } else { Kind::Annotation };
    Ok(Some((kind, format!("@{class}{}{suffix}", arguments(pool, pairs)?))))
}

fn class_of(descriptor: &str) -> &str {
    descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(descriptor)
}

fn arguments<'input>(pool: Pool<'_, 'input>, pairs: impl Listed<ElementValuePair<'input>>) -> Parsed<String> {
    let mut arguments = Vec::new();
    for pair in pairs {
        let pair = pair?;
        arguments.push(format!("{}={}", pool.text(pair.name())?, value(pool, &pair.value())?));
    }
    arguments.sort();
    Ok(if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) })
}

fn value<'input>(pool: Pool<'_, 'input>, element: &ElementValue<'input>) -> Parsed<String> {
    use ElementValue::*;
    Ok(match element {
        Boolean(it) | Byte(it) | Short(it) | Int(it) | Char(it) => pool.constant(*it)?,
        Long(it) => pool.constant(*it)?,
        Float(it) => pool.constant(*it)?,
        Double(it) => pool.constant(*it)?,
        String(it) => pool.constant(*it)?,
        Class(it) => format!("{}.class", class_of(&pool.text(*it)?)),
        Enum { type_name, const_name } => format!("{}.{}", class_of(&pool.text(*type_name)?), pool.text(*const_name)?),
        Annotation(it) => format!("@{}{}", class_of(&pool.text(it.type_())?), arguments(pool, it.pairs())?),
        Array(elements) => {
            let values: Vec<_> = elements.iter().map(|element| value(pool, &element?)).try_collect()?;
            format!("[{}]", values.join(", "))
        }
    })
}
