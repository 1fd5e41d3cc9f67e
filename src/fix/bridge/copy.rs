//! A bridge for a whole expression. Each `actual` is a copy of it, and platform code means with the flag what shared code
//! means today.

use std::sync::Arc;

use itertools::Itertools;

use super::piece::{Needs, Piece, decls};
use super::{common_home, is_declared, numbered, sets_between};
use crate::compare::{Change, Subject};
use crate::decl::{Callable, TypeParamDecl};
use crate::finding::Repair;
use crate::fix::home::Home;
use crate::fix::names::{Names, capitalized, escaped};
use crate::fix::site::Target;
use crate::fix::source::{INDENT, Source, is_named};
use crate::fix::{Fix, Site};
use crate::identity::Identity;

use crate::resolve::{Evaluated, return_type};
use crate::syntax::ast::{ExprKind, Span};
use crate::types::{Contents, Solver, Type, TypeKind, Variance};
use crate::view::source::class_id_of;
use crate::view::{Layout, SetId, SourceDecl};

/// Each costs a trial if it is declined.
const MAX_PIECES: usize = 3;

pub fn propose(site: Site<'_>, change: &Change) -> Vec<Fix> {
    if !site.is_shared() {
        return Vec::new();
    }
    let (targets, common) = (site.targets(), site.common());
    let names = Names::in_package(&common, site.source().ast.package).on(targets.iter().map(|it| &it.platform));
    let mut pieces = Piece::all_around(site, change.span);
    // Only the value of a declaration decides its type.
    let is_of_type = matches!(change.subject, Subject::Type { exposure: Some(_), .. });
    pieces.retain(|piece| piece.span.covers(change.span) || is_of_type);
    let bridges = pieces.iter().filter_map(|piece| {
        let copying = Copying { site, targets: &targets, names: &names, piece };
        let signature = copying.signature(&piece.needs(site, &targets)?)?;
        Some([true, false].map(|groups| copying.write(&signature, groups)))
    });
    bridges.take(MAX_PIECES).flatten().flatten().unique().collect()
}

struct Copying<'c, 'a> {
    site: Site<'a>,
    targets: &'c [Target<'a>],
    names: &'c Names<'c, 'a>,
    piece: &'c Piece<'a>,
}

struct Signature {
    /// What stands before the name and behind it, in the declaration and in the call.
    declared: [String; 2],
    called: [String; 2],
    has_result: bool,
}

impl<'a> Copying<'_, 'a> {
    fn write(&self, signature: &Signature, groups: bool) -> Option<Fix> {
        let (db, source, span) = (self.site.db, self.site.source(), self.piece.span);
        let package = source.ast.package;
        // A file of their own keeps the imports of one file's copies from those of another's.
        let (home, stem) = common_home(self.site, format!("{}Bridges", source.stem()))?;
        let name = numbered(self.name()).find(|it| !is_declared(self.site, package, it.as_str().into()))?;
        let [declared, called] = [&signature.declared, &signature.called].map(|parts| parts.join(&name));
        let mut fix = Fix::editing(Repair::CopyToPlatforms, [source.replace(span, called)]);
        fix.claims.push((format!("{package}.{name}"), format!("{} {span:?}", source.path)));
        fix.names.push(name.as_str().into());
        home.declare(&mut fix, &[], &format!("internal expect {declared}"))?;

        let indent = source.indent_at(span.start);
        let lines = source.at(span).lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let body = match signature.has_result && !self.piece.is_body {
            true => format!("= {}", lines.format("\n")),
            false => {
                let lines = lines.map(|line| format!("{INDENT}{line}").trim_end().to_owned());
                format!("{{\n{}\n}}", lines.format("\n"))
            }
        };
        let annotations = self.annotations(source);
        let actual = format!("{annotations}internal actual {declared} {body}");
        for set in self.sets(groups) {
            let target = self.targets.iter().find(|it| it.platform.view.own_sets.contains(&set))?;
            let imports = self.imports(source, target, &format!("{annotations}{body}"))?;
            Home::on_platform(db, set, package, &stem, source)?.declare(&mut fix, &imports, &actual)?;
        }
        Some(fix)
    }

    /// Such as `platformSortedInRanking`.
    fn name(&self) -> String {
        let ast = self.site.source().ast;
        let own = self.piece.expr().and_then(|expr| match &expr.kind {
            ExprKind::Call(call) => Some(call.callee.name),
            ExprKind::Name(access) => Some(access.name),
            _ => None,
        });
        let hosts = decls(ast, &self.piece.outer).filter(|decl| decl.span.covers(ast.decl(self.piece.host).span));
        let host = hosts.map(|decl| decl.name).rfind(|it| !it.name.is_empty() && it.name != "<init>");
        let words = |name: &str| name.split(|it: char| !it.is_alphanumeric()).map(capitalized).join("");
        format!("platform{}", own.iter().chain(&host).map(|it| words(&it.name)).join("In"))
    }

    /// Targets without the change can share a copy, if it passes the trial there.
    fn sets(&self, groups: bool) -> Vec<SetId> {
        let changed = &Layout::of(self.site.db)[self.site.pairing.leaf.today].own_sets;
        let set_of = |target: &Target| {
            let shared = sets_between(self.site, target).find(|set| groups && !changed.contains(set));
            shared.unwrap_or(target.leaf.set)
        };
        self.targets.iter().map(set_of).unique().collect()
    }

    /// What the code around it opts in to and suppresses.
    fn annotations(&self, source: Source<'a>) -> String {
        let of_statements = self.piece.outer.iter().filter_map(|node| match &node.expr()?.kind {
            ExprKind::Annotated { annotations, .. } => Some(annotations),
            _ => None,
        });
        let lists = decls(source.ast, &self.piece.outer).map(|decl| &decl.annotations).chain(of_statements);
        let all = source.ast.annotations.iter().chain(lists.flatten()).collect_vec();
        let merged = |name: &str| {
            let args = all.iter().filter(|it| is_named(it, name)).flat_map(|it| &it.args);
            let list = args.map(|arg| source.at(arg.value.span)).unique().join(", ");
            if list.is_empty() { list } else { format!("@{name}({list})\n") }
        };
        merged("OptIn") + &merged("Suppress")
    }

    /// Those of the file that the text names, or that bring one of its operators.
    fn imports(&self, source: Source<'a>, target: &Target<'a>, text: &str) -> Option<Vec<String>> {
        let callees = target.today.sites_in(self.piece.span).iter().filter_map(|it| it.fact.callee());
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let words = words.chain(callees.map(|it| it.name.as_str())).collect_vec();
        let needed = source.anchors()?.imports.iter().zip(&source.ast.imports).filter_map(|(span, import)| {
            let name = import.alias.unwrap_or(import.path.last()?.name);
            let start = import.path.first()?.span.start;
            (import.is_star || words.contains(&name.as_str())).then(|| source.at(Span { start, ..*span }).to_owned())
        });
        Some(needed.collect())
    }

    fn signature(&self, needs: &Needs) -> Option<Signature> {
        let names = self.names;
        let receiver = match needs.this {
            Some(this) => Some(self.type_of(this)?),
            None if needs.receiver.is_empty() => None,
            None => Some(self.implicit_receiver(needs)?),
        };
        let inputs = needs.variables.iter().map(|it| Some((escaped(&it.name), self.type_of(it.span)?)));
        let inputs: Vec<(String, Type)> = inputs.collect::<Option<_>>()?;
        let result = Some(self.result()?).filter(|ty| *ty != Type::unit());
        let types = inputs.iter().map(|(_, ty)| *ty).chain(receiver).chain(result);
        let (generics, clause) = names.type_params(&self.type_params(types.collect()))?;
        let params = inputs.iter().map(|(name, ty)| Some(format!("{name}: {}", names.ty(*ty)?)));
        let before = [
            if needs.suspends { "suspend fun " } else { "fun " }.to_owned(),
            if generics.is_empty() { generics } else { generics + " " },
            receiver.map_or(Some(String::new()), |ty| names.receiver(ty))?,
        ];
        let returns = result.map_or(Some(String::new()), |ty| Some(format!(": {}", names.ty(ty)?)))?;
        let lead = [(self.piece.is_body && result.is_some(), "return "), (needs.this.is_some(), "this.")];
        Some(Signature {
            declared: [
                before.concat(),
                format!("({}){returns}{clause}", params.collect::<Option<Vec<_>>>()?.join(", ")),
            ],
            called: [
                lead.iter().filter(|it| it.0).map(|it| it.1).collect(),
                format!("({})", inputs.iter().map(|(name, _)| name).join(", ")),
            ],
            has_result: result.is_some(),
        })
    }

    fn result(&self) -> Option<Type> {
        let Some(expr) = self.piece.expr() else { return Some(return_type(self.site.db, &*self.host()?)) };
        let values = self.targets.iter().map(|target| target.today.value(expr.span)).collect_vec();
        let is_statement = matches!(expr.kind, ExprKind::Assign { .. } | ExprKind::Loop(_));
        match () {
            // The code behind it would no longer be known as dead.
            () if values.iter().flatten().any(|value| value.ty.is_bottom()) => None,
            () if is_statement || values.iter().all(|it| it.is_some_and(|it| it.is_dropped)) => Some(Type::unit()),
            () => self.type_of(expr.span),
        }
    }

    /// One that shared code can name, and that is on each target the value's own or the one that is asked of it.
    fn type_of(&self, expr: Span) -> Option<Type> {
        let values: Vec<Evaluated> = self.targets.iter().map(|it| it.today.value(expr)).collect::<Option<_>>()?;
        let with_flag = self.site.with_flag().value(expr).map(|value| value.ty);
        let is_right = |ty: &Type| {
            self.targets.iter().zip(&values).all(|(target, value)| {
                let is_same = |other| Identity::within(&target.platform).identical_type(*ty, other);
                // A value of Java would be checked for null on its way.
                !value.ty.contains(Contents::FLEXIBLE | Contents::UNKNOWN)
                    && (is_same(value.ty) || value.expected.is_some_and(is_same))
            })
        };
        let candidates = with_flag.into_iter().chain(values.iter().map(|it| it.ty)).chain(values[0].expected);
        candidates.filter(|ty| self.names.ty(*ty).is_some()).find(is_right)
    }

    /// The trial shows whether the call finds today's receiver by this type.
    fn implicit_receiver(&self, needs: &Needs) -> Option<Type> {
        let (platform, ast) = (self.site.platform(), self.site.source().ast);
        let own_type = |id| Some(platform.class(id)?.shape.own_type());
        let class = ast.decl(self.piece.host).parent.and_then(|id| own_type(class_id_of(ast, self.site.file, id)));
        let used = needs.receiver.iter().filter_map(|id| own_type(*id)).filter(|ty| !ty.contains(Contents::PARAM));
        let has_all = |ty: &Type| {
            let solver = Solver::new(&platform);
            needs.receiver.iter().all(|id| solver.as_instance_of(*ty, *id).is_some())
        };
        let candidates = self.host().and_then(|it| it.receiver).into_iter().chain(class).chain(used);
        candidates.filter(|ty| self.names.ty(*ty).is_some()).find(has_all)
    }

    fn host(&self) -> Option<Arc<Callable>> {
        let (platform, ast) = (self.site.platform(), self.site.source().ast);
        let decl = ast.decl(self.piece.host);
        let namesakes = match decl.parent {
            Some(class) => platform.members(class_id_of(ast, self.site.file, class), decl.name.name),
            None => platform.package_callables(ast.package, decl.name.name),
        };
        let is_it = |at: SourceDecl| (at.file, at.decl) == (self.site.file, self.piece.host);
        namesakes.iter().map(|it| it.callable.clone()).find(|it| SourceDecl::of(it.origin).is_some_and(is_it))
    }

    /// Those of the declarations around it that the types mention.
    fn type_params(&self, types: Vec<Type>) -> Vec<TypeParamDecl> {
        let (host, platform) = (self.host(), &self.targets[0].platform);
        let class = host.as_ref().and_then(|it| platform.header(it.owner?));
        let known = class.into_iter().flat_map(|it| &it.type_params).chain(host.iter().flat_map(|it| &it.type_params));
        let is_mentioned = |decl: &&TypeParamDecl| {
            let mut is_it = |part: Type| matches!(part.kind(), TypeKind::Param(param) if *param == decl.param);
            types.iter().any(|ty| ty.any_part(Contents::PARAM, &mut is_it))
        };
        known.filter(is_mentioned).map(|decl| TypeParamDecl { variance: Variance::Invariant, ..decl.clone() }).collect()
    }
}
