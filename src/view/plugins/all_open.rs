//! What the all-open plugin does to a source class. Follows its `FirAllOpenStatusTransformer`: a marked class and its
//! members are open unless they say otherwise.

use rustc_hash::FxHashSet;

use crate::decl::{Class, ClassKind, Flags};
use crate::view::Lookup;

pub fn opens(lookup: &Lookup<'_>, class: &Class) -> bool {
    class.kind == ClassKind::Class
        && !class.flags.intersects(Flags::JAVA | Flags::VALUE)
        && !class.id.is_local()
        && lookup.is_marked(class, &lookup.view.settings.opening_annotations)
}

impl Lookup<'_> {
    /// Whether one of the annotations is on the class, on a supertype, or on an annotation of those.
    pub fn is_marked(&self, class: &Class, marks: &[String]) -> bool {
        if marks.is_empty() {
            return false;
        }
        let (mut seen, mut due) = (FxHashSet::from_iter([class.id]), vec![class]);
        while let Some(class) = due.pop() {
            if class.annotations.classes.iter().any(|id| marks.contains(&id.to_string())) {
                return true;
            }
            let supertypes = class.supertypes.iter().filter_map(|ty| self.expand(*ty).class_id());
            let further = class.annotations.classes.iter().copied().chain(supertypes).filter(|id| seen.insert(*id));
            due.extend(further.filter_map(|id| self.header(id)).map(|class| &**class));
        }
        false
    }
}
