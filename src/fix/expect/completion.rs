//! Gives an `expect` the modifiers, supertypes and overrides that all its `actual`s have.

use itertools::Itertools;

use super::classes::meta_annotations;
use super::header::Writer;
use super::sharing::{ActualClass, Sharing};
use crate::class_id;
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Inlining, Modality};
use crate::finding::Repair;
use crate::fix::Fix;
use crate::fix::names::Names;
use crate::fix::source::{Source, VISIBILITIES, is_named};
use crate::identity::counterpart;
use crate::syntax::ast::{Decl, DeclKind, Modifiers};
use crate::view::SourceDecl;

const OF_CALLABLES: [(Modifiers, &str); 4] = [
    (Modifiers::OPEN, "open"),
    (Modifiers::INLINE, "inline"),
    (Modifiers::INFIX, "infix"),
    (Modifiers::OPERATOR, "operator"),
];
const OF_CLASSES: [(Modifiers, &str); 2] = [(Modifiers::OPEN, "open"), (Modifiers::FUN, "fun")];

impl Sharing<'_> {
    pub fn add_modifiers(&self, wanted: &Callable) -> Option<Fix> {
        let common = &self.common;
        let expected = counterpart(common, &self.leaves[0], wanted).filter(|it| it.flags.contains(Flags::EXPECT))?;
        let at = SourceDecl::of(expected.origin).filter(|at| common.layout[at.file].set == self.set)?;
        let actuals = self.actuals_of(&expected)?;
        // An `expect` would need these on its parameters too.
        let inlines_all = actuals.iter().flat_map(|it| &it.callable.params).all(|it| it.inlining == Inlining::Whole);
        let is_open = expected.owner.and_then(|id| common.header(id)).is_some_and(|it| it.modality != Modality::Final);
        let known = OF_CALLABLES.into_iter().filter(|(own, _)| match *own {
            // One that is not written is declared by its class, whose modifiers are not its own.
            _ if expected.kind == CallableKind::Constructor => false,
            Modifiers::INLINE => inlines_all,
            Modifiers::OPEN => is_open && expected.modality == Modality::Final,
            _ => true,
        });
        let sources: Vec<SourceDecl> = actuals.iter().map(|it| it.source).collect::<Option<_>>()?;
        self.modifiers(at, &sources, known)
    }

    pub fn complete(&self, class: &Class) -> Vec<Fix> {
        let Some((at, actuals)) = self.expect_of(class).zip(self.actual_classes(class.id)) else { return Vec::new() };
        let sources = actuals.iter().map(|(at, _)| *at).collect_vec();
        let fixes = [
            self.hierarchy(at, class, &actuals),
            self.modifiers(at, &sources, OF_CLASSES),
            self.meta_annotations(at, class, &actuals),
        ];
        fixes.into_iter().flatten().collect()
    }

    fn decl(&self, at: SourceDecl) -> (Source<'_>, &Decl) {
        let source = Source::of(self.db, at.file);
        (source, source.ast.decl(at.decl))
    }

    fn completing(decl: &Decl) -> Fix {
        Fix { names: vec![decl.name.name], ..Fix::new(Repair::CompleteExpect { name: decl.name.name.to_string() }) }
    }

    fn modifiers(
        &self,
        at: SourceDecl,
        actuals: &[SourceDecl],
        known: impl IntoIterator<Item = (Modifiers, &'static str)>,
    ) -> Option<Fix> {
        let (source, decl) = self.decl(at);
        let mut fix = Self::completing(decl);
        let own = || actuals.iter().map(|at| self.decl(*at).1.modifiers);
        let missing = own().reduce(Modifiers::intersection)? - decl.modifiers;
        for (_, word) in known.into_iter().filter(|(modifier, _)| missing.contains(*modifier)) {
            fix.edits.push(source.add_modifier(decl, word)?);
        }
        let narrower = Modifiers::INTERNAL | Modifiers::PROTECTED | Modifiers::PRIVATE | Modifiers::OVERRIDE;
        let written = VISIBILITIES[1..].iter().find_map(|word| source.modifier(decl, word));
        if let Some(written) = written.filter(|_| own().all(|modifiers| !modifiers.intersects(narrower))) {
            let is_explicit = own().any(|modifiers| modifiers.contains(Modifiers::PUBLIC));
            fix.edits.push(if is_explicit { source.replace(written, "public") } else { source.remove(written) });
            if is_explicit {
                publish_members(source, decl, &mut fix)?;
            }
        }
        (!fix.edits.is_empty()).then_some(fix)
    }

    fn hierarchy(&self, at: SourceDecl, class: &Class, actuals: &[ActualClass]) -> Option<Fix> {
        let ((source, decl), common) = (self.decl(at), &self.common);
        let (names, info) = (Names::new(&self.common, at.file), common.class(class.id)?);
        let writer = Writer { sharing: self, names: &names };
        let is_class =
            |id| id != class_id!("kotlin/Any") && common.header(id).is_some_and(|it| it.kind != ClassKind::Interface);
        let has_superclass = class.supertypes.iter().filter_map(|ty| ty.class_id()).any(is_class);
        let mut supertypes = writer.shared_supertypes(actuals);
        supertypes.retain(|ty| {
            let id = ty.class_id().and_then(|id| names.common_name(id));
            id.is_some_and(|id| info.shape.ancestor(id).is_none() && !(has_superclass && is_class(id)))
        });
        let (mut fix, tokens) = (Self::completing(decl), source.tokens(decl)?);
        if !supertypes.is_empty() {
            let (offset, lead) = tokens.supertypes_end.map_or((tokens.signature_end, " : "), |end| (end, ", "));
            fix.edits.push(source.insert(offset, format!("{lead}{}", names.list(&supertypes)?)));
        }
        let place = self.place_in(class, at, &supertypes);
        let is_declared = |wanted: &Callable| {
            counterpart(common, &self.leaves[0], wanted).is_some_and(|it| it.owner == Some(class.id))
        };
        let missing = writer.implementations(actuals, &place).into_iter().filter(|it| !is_declared(it));
        let members = missing.map(|it| Some(writer.callable(&mut fix, &self.actuals_of(&it)?, &place)?.with("")));
        let members: Vec<String> = members.collect::<Option<_>>()?;
        if !members.is_empty() {
            source.add_members(&mut fix, at.decl, &members)?;
        }
        (!supertypes.is_empty() || !members.is_empty()).then_some(fix)
    }

    fn meta_annotations(&self, at: SourceDecl, class: &Class, actuals: &[ActualClass]) -> Option<Fix> {
        let (source, decl) = self.decl(at);
        let (mut fix, tokens, own) = (Self::completing(decl), source.tokens(decl)?, meta_annotations(class));
        let wanted = actuals.iter().map(|(_, class)| meta_annotations(class)).all_equal_value().ok()?;
        for text in wanted.iter().filter(|text| !own.contains(text)) {
            let name = text[1..].split('(').next()?;
            fix.edits.push(match decl.annotations.iter().find(|it| is_named(it, name)) {
                Some(old) => source.replace(*tokens.annotations.iter().find(|it| it.covers(old.ty.span))?, text),
                None => {
                    source.insert(tokens.code.start, text.clone() + &source.separator_before(tokens.code.start, " "))
                }
            });
        }
        (!fix.edits.is_empty()).then_some(fix)
    }
}

/// Explicit API mode wants a visibility on the members of a class that becomes public.
fn publish_members(source: Source<'_>, decl: &Decl, fix: &mut Fix) -> Option<()> {
    let DeclKind::Class(class) = &decl.kind else { return Some(()) };
    let members = class.members.iter().filter(|id| Some(**id) != class.primary_constructor);
    for member in members.map(|id| source.ast.decl(*id)) {
        let is_exempt = member.modifiers.intersects(Modifiers::INTERNAL | Modifiers::PRIVATE | Modifiers::OVERRIDE);
        if is_exempt || matches!(member.kind, DeclKind::EnumEntry { .. }) {
            continue;
        }
        if !member.modifiers.intersects(Modifiers::PUBLIC | Modifiers::PROTECTED) {
            fix.edits.push(source.add_modifier(member, "public")?);
        }
        publish_members(source, member, fix)?;
    }
    Some(())
}
