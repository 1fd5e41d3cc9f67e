//! Writes the `expect` of a class, with the supertypes and members that all targets agree on.

use itertools::Itertools;

use super::header::{Header, Place, Writer, visibility};
use super::sharing::ActualClass;
use crate::decl::{Callable, Class, ClassKind, Flags, Modality};
use crate::fix::Fix;
use crate::fix::names::escaped;
use crate::fix::source::INDENT;
use crate::name::Name;
use crate::syntax::ast::Modifiers;
use crate::types::Type;
use crate::view::Lookup;
use crate::{class_id, name};

const EXPECT_CLASS_WARNING: &str = "EXPECT_ACTUAL_CLASSIFIERS_ARE_IN_BETA_WARNING";

impl Writer<'_, '_> {
    pub fn class(&self, fix: &mut Fix, actuals: &[ActualClass]) -> Option<Header> {
        let (at, first) = &actuals[0];
        let is_explicit = actuals.iter().any(|(at, _)| self.source(*at).1.modifiers.contains(Modifiers::PUBLIC));
        let mut header = actuals.iter().map(|(_, it)| self.class_header(it, is_explicit)).all_equal_value().ok()??;
        let is_warned_of = first.id.outer().is_none() && self.fails_on_expect_classes();
        for (at, _) in actuals {
            let (source, decl) = self.source(*at);
            if is_warned_of {
                source.suppress(fix, decl, EXPECT_CLASS_WARNING)?;
            }
            fix.edits
                .push(source.add_modifier(decl, "actual").filter(|_| !decl.modifiers.contains(Modifiers::ACTUAL))?);
        }
        if is_warned_of {
            header.annotations += &format!("@Suppress(\"{EXPECT_CLASS_WARNING}\")\n");
        }
        let supertypes = self.shared_supertypes(actuals);
        let place = Place { is_explicit, ..self.sharing.place_in(first, *at, &supertypes) };
        let lookup = Lookup::new(self.sharing.db, at.view);
        let constructor =
            [name!("<init>")].into_iter().filter(|_| !matches!(first.kind, ClassKind::Object | ClassKind::Enum));
        let own = constructor.chain(lookup.declared_names(first)).filter(|_| first.kind != ClassKind::Enum);
        let own = own.unique().flat_map(|name| lookup.declared(first, name)).map(|it| (*it).clone());
        let own = own.filter(|it| !self.overrides(it, &place));
        let wanted = own.chain(self.implementations(actuals, &place)).collect_vec();
        let mut members =
            wanted.iter().filter_map(|it| self.callable(fix, &self.sharing.actuals_of(it)?, &place)).collect_vec();
        // An annotation's constructor declares its properties, so neither can go without the other.
        let has_primary = members.iter().any(|member| member.as_primary.is_some());
        if first.kind == ClassKind::Annotation && (members.len() < wanted.len() || !has_primary) {
            return None;
        }
        if let Some(position) = members.iter().position(|member| member.as_primary.is_some()) {
            header.rest.extend(members.remove(position).as_primary);
        }
        if !supertypes.is_empty() {
            header.rest += &format!(" : {}", self.names.list(&supertypes)?);
        }
        header.rest += &self.names.type_params(&first.type_params)?.1;
        let lines = match first.kind {
            ClassKind::Annotation => Vec::new(),
            ClassKind::Enum => {
                let entries = actuals.iter().map(|(_, class)| &class.enum_entries).all_equal_value().ok()?;
                entries.iter().map(|entry| format!("{},", escaped(entry))).collect()
            }
            _ => members.iter().map(|member| member.with("")).collect(),
        };
        if !lines.is_empty() {
            header.rest +=
                &format!(" {{{}\n}}", format!("\n{}", lines.join("\n")).replace('\n', &format!("\n{INDENT}")));
        }
        fix.claims.push((first.id.to_string(), header.with("")));
        Some(header)
    }

    fn class_header(&self, class: &Class, is_explicit: bool) -> Option<Header> {
        let name = escaped(class.id.short_name()) + &self.names.type_params(&class.type_params)?.0;
        let rest = match (class.kind, class.modality) {
            _ if class.flags.intersects(Flags::VALUE | Flags::INNER | Flags::EXTERNAL) => return None,
            (_, Modality::Sealed) => return None,
            (ClassKind::Class, Modality::Final) => format!("class {name}"),
            (ClassKind::Class, Modality::Open) => format!("open class {name}"),
            (ClassKind::Class, Modality::Abstract) => format!("abstract class {name}"),
            (ClassKind::Object, _) if class.flags.contains(Flags::COMPANION) => {
                if name == "Companion" {
                    "companion object".to_owned()
                } else {
                    format!("companion object {name}")
                }
            }
            (ClassKind::Object, _) => format!("object {name}"),
            (ClassKind::Interface, _) if class.flags.contains(Flags::FUN_INTERFACE) => format!("fun interface {name}"),
            (ClassKind::Interface, _) => format!("interface {name}"),
            (ClassKind::Enum, _) => format!("enum class {name}"),
            (ClassKind::Annotation, _) => format!("annotation class {name}"),
        };
        // A marker says at which level it asks for an opt-in, and in which words.
        if class.annotations.has(class_id!("kotlin/RequiresOptIn")) {
            return None;
        }
        let annotations = self.annotations(&class.annotations)?
            + &meta_annotations(class).iter().map(|it| format!("{it}\n")).join("");
        Some(Header { annotations, visibility: visibility(class.visibility, is_explicit)?, rest, as_primary: None })
    }

    fn fails_on_expect_classes(&self) -> bool {
        let mut settings = self.sharing.leaves.iter().chain([&self.sharing.common]).map(|it| &it.view.settings);
        settings.any(|it| it.warnings.can_fail() && !it.allows_expect_classes)
    }

    /// The direct ones that every target's class has and shared code can name.
    pub fn shared_supertypes(&self, actuals: &[ActualClass]) -> Vec<Type> {
        let is_implied = |ty: &Type| {
            ty.class_id().is_none_or(|id| matches!(id.0.as_str(), "kotlin/Any" | "kotlin/Enum" | "kotlin/Annotation"))
        };
        let is_everywhere = |ty: &Type| {
            let written = self.names.ty(*ty);
            written.is_some()
                && actuals.iter().all(|(_, it)| it.supertypes.iter().any(|own| self.names.ty(*own) == written))
        };
        // A subclass of a sealed class has to be in that one's source set.
        let is_sealed = |ty: &Type| {
            let class = ty.class_id().and_then(|id| self.sharing.common.header(id));
            class.is_some_and(|class| class.modality == Modality::Sealed)
        };
        actuals[0]
            .1
            .supertypes
            .iter()
            .copied()
            .filter(|ty| !is_implied(ty) && !is_sealed(ty) && is_everywhere(ty))
            .collect()
    }

    /// The members with which the first target's class implements what the supertypes of the `expect` leave abstract,
    /// or have more than once.
    pub fn implementations(&self, actuals: &[ActualClass], place: &Place) -> Vec<Callable> {
        let (db, (at, class)) = (self.sharing.db, &actuals[0]);
        let (common, platform) = (Lookup::new(db, self.sharing.common.id), Lookup::new(db, at.view));
        let abstract_names = place.supertypes.iter().flat_map(|base| {
            let is_abstract = |name: &Name| {
                let inherited = place.supertypes.iter().flat_map(|base| common.members(*base, *name));
                let rivals = inherited.map(|it| it.callable.owner).filter(|it| *it != Type::any().class_id());
                common.members(*base, *name).iter().any(|member| member.callable.modality == Modality::Abstract)
                    || !rivals.into_iter().all_equal()
            };
            common.member_names(*base).into_iter().filter(is_abstract).collect_vec()
        });
        let members = abstract_names
            .unique()
            .sorted_by_key(|name| name.as_str())
            .flat_map(|name| platform.members(class.id, name));
        let members =
            members.map(|it| Callable { owner: Some(class.id), ..it.callable.map_types(|ty| it.bindings.apply(ty)) });
        members.filter(|it| it.modality != Modality::Abstract && self.overrides(it, place)).collect()
    }
}

/// Where an annotation may stand, how often and for how long.
pub fn meta_annotations(class: &Class) -> Vec<String> {
    let known = [
        (class_id!("kotlin.annotation/Target"), "AnnotationTarget"),
        (class_id!("kotlin.annotation/Retention"), "AnnotationRetention"),
        (class_id!("kotlin.annotation/Repeatable"), ""),
    ];
    let present = known.into_iter().filter(|(id, _)| class.annotations.has(*id));
    let written =
        present.map(|(id, values)| match class.annotations.listed(id).map(|it| format!("{values}.{it}")).join(", ") {
            _ if values.is_empty() => format!("@{}", id.relative()),
            listed => format!("@{}({listed})", id.relative()),
        });
    written.collect()
}
