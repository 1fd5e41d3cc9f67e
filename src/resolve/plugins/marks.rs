//! The all-open and no-arg plugins also work on the subclasses of a marked class, and an `expect` may lack the mark.

use crate::decl::{Class, ClassKind};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::resolve::Resolver;
use crate::syntax::ast::DeclId;

impl Resolver<'_> {
    /// A class that a plugin passes over is suspect, which counts only if it does not pass over it today.
    pub(super) fn suspect_lost_marks(&mut self, id: DeclId, class: &Class) {
        let settings = &self.lookup.view.settings;
        let plugins = [
            (&settings.opening_annotations, OfDeclaration::FinalSupertype),
            (&settings.no_arg_annotations, OfDeclaration::NonSerializableParentMustHaveNoargCtor),
        ];
        for (marks, code) in plugins {
            if class.kind == ClassKind::Class && !marks.is_empty() && !self.lookup.is_marked(class, marks) {
                self.suspect(
                    self.ast.decl(id).name.span,
                    code,
                    OnDeclaration::LostMark(class.id.display_name().into()),
                );
            }
        }
    }
}
