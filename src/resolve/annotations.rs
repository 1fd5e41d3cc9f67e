//! Annotations in use: their arguments, and what they allow in the code that they mark.

use super::Resolver;
use super::scope::Enclosing;
use crate::class_id;
use crate::name::ClassId;
use crate::syntax::ast::{Annotation, Expr, ExprKind};
use crate::types::Colour;

impl<'a> Resolver<'a> {
    /// Enters the annotations' scope and checks them.
    pub(super) fn annotate(&mut self, annotations: &'a [Annotation]) {
        self.allow(annotations);
        for annotation in annotations {
            let class = self.reader.annotation_class(annotation, &self.scope.types);
            self.check_written_types();
            self.scoped(|this| {
                this.scope.enclosing.push(Enclosing::Annotation);
                this.annotation_call(class, annotation);
            });
        }
    }

    /// Enters the scope of opt-ins and suppressions.
    pub(super) fn allow(&mut self, annotations: &'a [Annotation]) {
        let events = self.reader.events.len();
        for annotation in annotations {
            let Some(class) = self.reader.annotation_class(annotation, &self.scope.types) else { continue };
            self.scope.enclosing.push(Enclosing::OptIn(class));
            for argument in annotation.args.iter().flat_map(|arg| elements(&arg.value)) {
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
        self.reader.events.truncate(events);
    }

    pub(super) fn colour_of(&mut self, annotations: &[Annotation]) -> Option<Colour> {
        let events = self.reader.events.len();
        let colour = annotations
            .iter()
            .find_map(|it| Colour::of_annotation(self.reader.annotation_class(it, &self.scope.types)?));
        self.reader.events.truncate(events);
        colour
    }

    fn named_class(&mut self, name: &'a Expr) -> Option<ClassId> {
        self.tentatively(|this| this.type_or_value(name)).ok()?.class_id()
    }

    pub(super) fn is_in_annotation(&self) -> bool {
        self.scope.enclosing.iter().any(|level| matches!(level, Enclosing::Annotation))
    }
}

fn elements(argument: &Expr) -> &[Expr] {
    match &argument.kind {
        ExprKind::Collection(elements) => elements,
        _ => std::slice::from_ref(argument),
    }
}
