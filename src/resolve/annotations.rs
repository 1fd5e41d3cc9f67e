//! Annotations in use: their arguments, and what they allow in the code that they mark. Follows
//! `FirAnnotationArgumentsTransformer`: the arguments are checked as those of a constructor call. `@OptIn` and
//! `@Suppress` hold for all that the marked code contains.

mod jvm;
mod placement;

use super::Resolver;
use super::scope::Enclosing;
use crate::class_id;
use crate::decl::annotations::Targets;
use crate::name::ClassId;
use crate::syntax::ast::{Annotation, Expr, ExprKind};
use crate::types::Colour;

impl<'a> Resolver<'a> {
    /// Enters the annotations' scope and checks them. Each must allow one of the targets in `place`.
    pub(super) fn annotate(&mut self, annotations: &'a [Annotation], place: Targets) {
        self.allow(annotations);
        let mut earlier = Vec::new();
        for annotation in annotations {
            let class = self.reader.annotation_class(annotation, &self.scope.types);
            self.check_written_types();
            if let Some(class) = class.and_then(|class| self.lookup.header(class)) {
                self.check_placement(annotation, class, place, &earlier);
                earlier.push((annotation, class.id));
                if annotation.args.is_empty() {
                    self.check_bare_annotation(annotation, class);
                }
            }
            self.scoped(|this| {
                this.scope.enclosing.push(Enclosing::Annotation);
                this.annotation_call(class, annotation);
            });
        }
    }

    /// Enters the scope of opt-ins and suppressions.
    pub(super) fn allow(&mut self, annotations: &'a [Annotation]) {
        for annotation in annotations {
            let Some(class) = self.class_of_annotation(annotation) else { continue };
            self.scope.enclosing.push(Enclosing::OptIn(class));
            for argument in annotation.values() {
                match &argument.kind {
                    ExprKind::String { text: Some(name), .. } if class == class_id!("kotlin/Suppress") => {
                        self.scope.enclosing.push(Enclosing::Suppress(name));
                        // The compiler's own names have no hyphen.
                        if name.contains('-') {
                            self.scope.suppressed_findings.push(name.trim_start_matches("sepcheck:").into());
                        }
                    }
                    ExprKind::ClassLiteral(marker) if class == class_id!("kotlin/OptIn") => {
                        if let Some(marker) = self.named_class(marker) {
                            self.scope.enclosing.push(Enclosing::OptIn(marker));
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn colour_of(&mut self, annotations: &[Annotation]) -> Option<Colour> {
        self.annotation_classes(annotations).into_iter().find_map(Colour::of_annotation)
    }

    pub(super) fn annotation_classes(&mut self, annotations: &[Annotation]) -> Vec<ClassId> {
        annotations.iter().filter_map(|annotation| self.class_of_annotation(annotation)).collect()
    }

    pub(super) fn find_annotation(&mut self, annotations: &'a [Annotation], class: ClassId) -> Option<&'a Annotation> {
        annotations.iter().find(|annotation| self.class_of_annotation(annotation) == Some(class))
    }

    pub(super) fn class_of_annotation(&mut self, annotation: &Annotation) -> Option<ClassId> {
        self.reader.quietly(|reader| reader.annotation_class(annotation, &self.scope.types))
    }

    pub(super) fn class_literals(&mut self, annotation: &Annotation) -> Vec<ClassId> {
        self.reader.class_literals(annotation, &self.scope.types)
    }

    fn named_class(&mut self, name: &'a Expr) -> Option<ClassId> {
        self.tentatively(|this| this.type_or_value(name)).ok()?.class_id()
    }

    pub(super) fn is_in_annotation(&self) -> bool {
        self.scope.enclosing.iter().any(|level| matches!(level, Enclosing::Annotation))
    }
}
