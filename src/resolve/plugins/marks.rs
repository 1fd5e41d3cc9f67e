//! The all-open and no-arg plugins work on marked classes and their subclasses, and an `expect` may lack the mark. Follows
//! `FirNoArgDeclarationChecker` and `FirNoArgConstructorGenerator`.

use crate::decl::{Class, ClassKind, Flags};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::resolve::{Addition, Lowering, Resolver};
use crate::syntax::ast::DeclId;
use crate::{class_id, name};

impl Resolver<'_> {
    pub(super) fn check_marked_class(&mut self, id: DeclId, class: &Class) {
        let (lookup, name) = (self.lookup, self.ast.decl(id).name);
        let (opening, no_arg) = (&lookup.view.settings.opening_annotations, &lookup.view.settings.no_arg_annotations);
        if class.kind != ClassKind::Class || id.is_local() || (opening.is_empty() && no_arg.is_empty()) {
            return;
        }
        let needs_arguments = |class: &Class| {
            let mut constructors = lookup.members(class.id, name!("<init>")).iter();
            !constructors.any(|it| it.callable.params.iter().all(|param| param.has_default))
        };
        let mut additions = Addition::empty();
        additions.set(Addition::OPEN, lookup.is_marked(class, opening));
        if lookup.is_marked(class, no_arg) && !class.flags.contains(Flags::INNER) && needs_arguments(class) {
            additions |= Addition::CONSTRUCTOR;
            // The constructor is hidden, which makes it synthetic unless it has Java's annotation too.
            additions.set(Addition::FOR_JAVA, lookup.exists(class_id!("java.lang/Deprecated")));
            if let Some(parent) =
                self.superclass_of(class).filter(|it| needs_arguments(it) && !lookup.is_marked(it, no_arg))
            {
                let message = OnDeclaration::ParentNeedsArguments(parent.id.relative().into());
                self.error(name.span, OfDeclaration::NoNoargConstructorInSuperclass, message);
                return;
            }
        }
        self.lower(name.span, Lowering::Marked { class: name.name, additions });
    }
}
