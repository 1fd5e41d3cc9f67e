//! Reads the annotations that change resolution. Their arguments are literals or entries, so syntax is enough. K2 also
//! resolves these before all else, in `FirCompilerRequiredAnnotationsResolveTransformer`.

use thin_vec::ThinVec;

use super::{Reader, TypeScope};
use crate::decl::{Annotations, FileClass, Flags};
use crate::name::{ClassId, Name};
use crate::syntax::ast::{Annotation, Expr, ExprKind, TypeRef, TypeRefKind, TypeSegment};
use crate::view::{Db, SourceFile, syntax};

impl Annotation {
    /// The argument for the parameter with this name and position.
    pub fn argument(&self, name: &str, position: usize) -> Option<&Expr> {
        let named = self.args.iter().find(|arg| arg.name.is_some_and(|own| own.name == name));
        named.or_else(|| self.args.get(position).filter(|arg| arg.name.is_none())).map(|arg| &arg.value)
    }

    /// The content of a string, or the name of an enum entry.
    fn literal(&self, name: &str, position: usize) -> Option<&str> {
        match &self.argument(name, position)?.kind {
            ExprKind::String { text, .. } => text.as_deref(),
            ExprKind::Name(access) => Some(access.name.name.as_str()),
            _ => None,
        }
    }

    /// The arguments, with arrays replaced by their elements.
    pub fn values(&self) -> Vec<&Expr> {
        fn add<'e>(value: &'e Expr, found: &mut Vec<&'e Expr>) {
            match &value.kind {
                ExprKind::Collection(elements) => elements.iter().for_each(|element| add(element, found)),
                ExprKind::Call(array) => array.args.iter().for_each(|element| add(&element.value, found)),
                _ => found.push(value),
            }
        }
        let mut found = Vec::new();
        self.args.iter().for_each(|arg| add(&arg.value, &mut found));
        found
    }

    pub fn is_named(&self, name: &str) -> bool {
        matches!(&self.ty.kind, TypeRefKind::Path(path) if path.last().is_some_and(|last| last.name.name == name))
    }
}

/// Where the standard library's annotations have the parameters that [`Annotations::add`] asks for.
fn position_of(class: ClassId, parameter: &str) -> usize {
    match (class.short_name(), parameter) {
        ("Deprecated", "level") | (_, "hiddenSince") => 2,
        (_, "level" | "errorSince") => 1,
        _ => 0,
    }
}

impl Reader<'_> {
    pub(super) fn annotations(&mut self, written: &[Annotation], scope: &TypeScope) -> (Annotations, Flags) {
        let (mut annotations, mut flags) = (Annotations::default(), Flags::empty());
        for annotation in written {
            let Some(class) = self.annotation_class(annotation, scope) else { continue };
            if annotation.use_site.is_some_and(|site| site != "property" && site != "get" && site != "all") {
                continue;
            }
            flags |= annotations.add(class, |parameter| annotation.literal(parameter, position_of(class, parameter)));
            annotations.add_values(class, || {
                let entries = annotation.values().into_iter().filter_map(|value| match &value.kind {
                    ExprKind::Name(entry) => Some(entry.name.name),
                    _ => None,
                });
                entries.chain(self.class_literals(annotation, scope).into_iter().map(|class| class.0))
            });
        }
        (annotations, flags)
    }

    pub fn class_literals(&mut self, annotation: &Annotation, scope: &TypeScope) -> Vec<ClassId> {
        let class_of = |value: &Expr| {
            let ExprKind::ClassLiteral(name) = &value.kind else { return None };
            let kind = TypeRefKind::Path(segments_of(name)?);
            let written = TypeRef { span: name.span, nullable: false, annotations: ThinVec::new(), kind };
            self.quietly(|reader| reader.resolve(&written, scope)).class_id()
        };
        annotation.values().into_iter().filter_map(class_of).collect()
    }

    /// The class or alias that the type names, not expanded.
    pub fn written_classifier(&mut self, written: &TypeRef, scope: &TypeScope) -> Option<ClassId> {
        self.quietly(|reader| {
            reader.resolve(written, scope);
            super::type_refs::outermost_classifier(written, &reader.events)
        })
    }

    /// Runs `action` on types that are checked elsewhere.
    pub fn quietly<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        let earlier = std::mem::take(&mut self.events);
        let result = action(self);
        self.events = earlier;
        result
    }
}

fn segments_of(name: &Expr) -> Option<Vec<TypeSegment>> {
    let ExprKind::Name(access) = &name.kind else { return None };
    let mut segments = access.receiver.as_ref().map_or(Some(Vec::new()), segments_of)?;
    segments.push(TypeSegment { name: access.name, args: ThinVec::new() });
    Some(segments)
}

/// The JVM class that holds the file's top-level callables.
#[salsa::tracked(returns(copy))]
pub(super) fn file_class(db: &dyn Db, file: SourceFile) -> FileClass {
    let path = file.path(db);
    let stem = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".kt");
    let mut letters = stem.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    let own: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain("Kt".chars()).collect();
    let named = |name| syntax(db, file).annotations.iter().find(|annotation| annotation.is_named(name));
    match named("JvmName").and_then(|annotation| annotation.literal("name", 0)) {
        Some(facade) if named("JvmMultifileClass").is_some() => {
            FileClass::Part(Name::from(&format!("{facade}__{own}")))
        }
        facade => FileClass::Facade(Name::from(facade.unwrap_or(&own))),
    }
}
