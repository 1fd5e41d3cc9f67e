//! The signature of a bridge, and the text of its `expect` and `actual`s.

use itertools::Itertools;

use super::call::{Call, Form, Holder, Use};
use crate::class_id;
use crate::decl::{Callable, CallableKind, Effect, Flags, Inlining, TypeParamDecl};
use crate::fix::Site;
use crate::fix::names::{Names, capitalized, escaped};
use crate::fix::source::INDENT;
use crate::identity::actual;
use crate::name::ClassId;
use crate::resolve::{Lowering, return_type};
use crate::syntax::ast::{Argument, Expr, ExprKind};
use crate::types::{Contents, Solver, Type, TypeKind, TypeParam, Variance};
use crate::view::{Lookup, common_packages};

/// Where the types are taken from first. Those of the callee let other calls share the bridge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Callee,
    Site,
}

pub struct Signature {
    /// What stands before `expect`, between it and the name, and after the name.
    parts: [String; 3],
    /// For each argument, the index of its input.
    arguments: Vec<usize>,
    inputs: Vec<Input>,
    type_arguments: String,
    is_unit: bool,
    is_var: bool,
}

struct Input {
    name: String,
    ty: Type,
    is_vararg: bool,
    inlining: Inlining,
}

/// Whether shared code can name what the callee takes and is called on.
pub fn is_plain(names: &Names, callee: &Callable) -> bool {
    let is_static = callee.flags.contains(Flags::STATIC) || callee.kind == CallableKind::Constructor;
    let made = callee.returns.filter(|_| callee.kind == CallableKind::Constructor);
    let passed = callee.params.iter().filter(|param| !param.has_default).map(|param| param.ty);
    callee.owner.is_none_or(|owner| is_static || names.class(owner).is_some())
        && passed.chain(callee.receiver).chain(made).all(|ty| names.ty(rigid(ty)).is_some())
}

fn extends(platform: &Lookup<'_>, class: ClassId, base: ClassId) -> bool {
    platform.class(class).is_some_and(|info| info.shape.ancestor(base).is_some())
}

/// Without Java's platform types.
fn rigid(ty: Type) -> Type {
    ty.lower().map_parts(&mut rigid)
}

impl Signature {
    pub fn of<'a>(
        site: Site<'a>,
        names: &Names<'_, 'a>,
        call: &Call<'a>,
        uses: &[Use<'_, 'a>],
        basis: Basis,
    ) -> Option<Self> {
        let lead = uses.first()?;
        let callee = &**lead.callee;
        let is_reified = callee.type_params.iter().any(|decl| decl.reified);
        let is_usable = match basis {
            Basis::Callee => !is_reified,
            Basis::Site => !call.has_type_args,
        };
        // A smart cast that rests on a contract would be lost.
        let has_promise = |used: &Use| used.callee.contract.iter().any(|it| !matches!(it, Effect::CallsInPlace { .. }));
        if !is_usable || uses.iter().any(has_promise) {
            return None;
        }
        let types = Types { site, names, call, uses, basis };
        let receiver = match lead.holder {
            Holder::Value => Some(types.receiver()?),
            _ => None,
        };
        let (inputs, arguments) = types.inputs()?;
        let result = types.result()?;
        let written = inputs.iter().map(|input| input.ty).chain(receiver).chain(callee.contexts.iter().copied());
        let type_params = types.parameters(written.chain([result]).collect())?;
        let (generics, clause) = names.type_params(&type_params)?;

        let is_inline = inputs.iter().any(|input| input.inlining != Inlining::None);
        let is_settable =
            |used: &Use| used.callee.flags.contains(Flags::VAR) && used.callee.setter_visibility().is_none();
        let is_var = call.form == Form::Property && uses.iter().all(is_settable);
        let contexts = callee.contexts.iter().map(|ty| Some(format!("_: {}", names.ty(*ty)?)));
        let contexts = contexts.collect::<Option<Vec<_>>>()?.join(", ");
        let is_suspend = callee.flags.contains(Flags::SUSPEND);
        let colour = names.colour(callee.colour())?;
        let before = [
            (call.is_published, "@PublishedApi\n"),
            (!is_suspend, colour.as_str()),
            (!contexts.is_empty(), &format!("context({contexts})\n")),
        ];
        let between = [
            (is_suspend, "suspend "),
            (is_inline, "inline "),
            (call.form == Form::Infix, "infix "),
            (call.form == Form::Convention, "operator "),
            (call.form != Form::Property, "fun "),
            (call.form == Form::Property, if is_var { "var " } else { "val " }),
            (!generics.is_empty(), &format!("{generics} ")),
            (true, &receiver.map_or(Some(String::new()), |ty| names.receiver(ty))?),
        ];
        let params = inputs.iter().map(|input| input.declaration(names, is_inline)).collect::<Option<Vec<_>>>()?;
        let is_unit = result == Type::unit() && call.form != Form::Property;
        let after = [
            (call.form != Form::Property, &*format!("({})", params.join(", "))),
            (!is_unit, &format!(": {}", names.ty(result)?)),
            (true, &clause),
        ];
        let passed = type_params.iter().map(|decl| escaped(&decl.param.name)).join(", ");
        Some(Self {
            parts: [&before[..], &between, &after].map(|words| words.iter().filter(|it| it.0).map(|it| it.1).collect()),
            arguments,
            inputs,
            type_arguments: if call.has_type_args { format!("<{passed}>") } else { String::new() },
            is_unit,
            is_var,
        })
    }

    pub fn header(&self, keyword: &str, name: &str) -> String {
        let [before, between, after] = &self.parts;
        format!("{before}internal {keyword} {between}{}{after}", escaped(name))
    }

    /// With the import that it needs.
    pub fn actual(&self, name: &str, call: &Call<'_>, used: &Use) -> Option<(String, Option<String>)> {
        let (callee, import) = reference(call, used);
        let header = annotations(call, used) + &self.header("actual", name);
        if call.form == Form::Property {
            let setter = format!("\n{INDENT}set(value) {{\n{INDENT}{INDENT}{callee} = value\n{INDENT}}}");
            return Some((
                format!("{header}\n{INDENT}get() = {callee}{}", if self.is_var { &setter } else { "" }),
                import,
            ));
        }
        let (mut passed, mut is_in_order) = (Vec::new(), true);
        let pairs = self.arguments.iter().zip(&used.params).dedup_by(|(left, _), (right, _)| left == right);
        for (position, (input, index)) in pairs.sorted_by_key(|(_, index)| **index).enumerate() {
            let (input, param) = (&self.inputs[*input], &used.callee.params[*index]);
            let is_element = param.vararg_element.is_some() && *index <= position;
            is_in_order &= *index == position || is_element;
            let label = if is_in_order { String::new() } else { format!("{} = ", escaped(&param.name)) };
            passed.push(format!("{label}{}{}", if input.is_vararg && is_in_order { "*" } else { "" }, input.name));
            is_in_order &= !input.is_vararg;
        }
        let body = format!("{callee}{}({})", self.type_arguments, passed.join(", "));
        Some((
            if self.is_unit { format!("{header} {{\n{INDENT}{body}\n}}") } else { format!("{header} = {body}") },
            import,
        ))
    }
}

impl Input {
    fn declaration(&self, names: &Names, is_inline: bool) -> Option<String> {
        let modifier = match self.inlining {
            _ if self.is_vararg => "vararg ",
            Inlining::Crossing => "crossinline ",
            Inlining::None if is_inline && self.ty.as_function().is_some() => "noinline ",
            _ => "",
        };
        Some(format!("{modifier}{}: {}", self.name, names.ty(self.ty)?))
    }
}

/// How the `actual` names the callee, and the import for that.
fn reference(call: &Call<'_>, used: &Use) -> (String, Option<String>) {
    let callee = used.callee;
    let name = escaped(&callee.name);
    let class =
        |id: ClassId| if id.package() == call.package.as_str() { id.relative().to_owned() } else { id.to_string() };
    let qualified =
        if callee.package.is_empty() { name.clone() } else { format!("{}.{name}", escaped(&callee.package)) };
    let is_at_hand = callee.owner.is_some()
        || callee.package == call.package
        || common_packages().any(|package| package == callee.package);
    let import = (!is_at_hand).then(|| qualified.clone());
    match (used.holder, callee.owner) {
        // The bridge of an operator would call itself.
        (Holder::Value, None) if call.form == Form::Convention => {
            let alias = format!("platform{}", capitalized(&callee.name));
            (format!("this.{alias}"), Some(format!("{qualified} as {alias}")))
        }
        (Holder::Value, _) => (format!("this.{name}"), import),
        (Holder::Class(id), _) => (format!("{}.{name}", escaped(&class(id))), import),
        (Holder::Nothing, Some(id)) => (escaped(&class(id)), None),
        (Holder::Nothing, None) => (name, import),
    }
}

/// Those that accept what the call accepts where it is written.
fn annotations(call: &Call<'_>, used: &Use) -> String {
    let (callee, platform) = (used.callee, &used.target.platform);
    let is_marker =
        |id: &&ClassId| platform.header(**id).is_some_and(|it| it.annotations.has(class_id!("kotlin/RequiresOptIn")));
    let markers =
        callee.annotations.classes.iter().filter(is_marker).map(|id| format!("{}::class", escaped(&id.to_string())));
    let is_shadowed = call.form == Form::Convention && callee.owner.is_some();
    let suppressed = [
        (callee.annotations.deprecation.is_some(), "\"DEPRECATION\""),
        (is_shadowed, "\"EXTENSION_SHADOWED_BY_MEMBER\""),
    ];
    let lists = [
        ("OptIn", markers.format(", ").to_string()),
        ("Suppress", suppressed.iter().filter(|it| it.0).map(|it| it.1).join(", ")),
    ];
    lists.iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| format!("@{name}({list})\n")).join("")
}

/// Chooses types that shared code can name.
struct Types<'t, 'a> {
    site: Site<'a>,
    names: &'t Names<'t, 'a>,
    call: &'t Call<'a>,
    uses: &'t [Use<'t, 'a>],
    basis: Basis,
}

impl Types<'_, '_> {
    fn platform(&self) -> Lookup<'_> {
        self.site.platform()
    }

    fn choose(&self, declared: Option<Type>, written: Option<&Expr>) -> Option<Type> {
        let readings = [self.uses[0].target.today, self.site.with_flag()];
        let values = readings.iter().filter_map(|reading| Some(reading.value(written?.span)?.ty));
        let mut choices = declared.into_iter().chain(values).map(rigid).collect_vec();
        choices.rotate_left(usize::from(self.basis == Basis::Site && declared.is_some()));
        choices.into_iter().find(|ty| !ty.is_bottom() && self.names.ty(*ty).is_some())
    }

    fn receiver(&self) -> Option<Type> {
        let (callee, platform) = (self.uses[0].callee, self.platform());
        let declared = callee.receiver.or_else(|| Some(platform.class(callee.owner?)?.shape.own_type()));
        let ty = self.choose(declared, self.call.receiver)?;
        // After `?.` the receiver is not null.
        Some(if declared.is_some_and(|it| it.upper().is_marked_nullable()) { ty } else { ty.with_nullable(false) })
    }

    /// They are in the order of the arguments, with the index of each argument's.
    fn inputs(&self) -> Option<(Vec<Input>, Vec<usize>)> {
        let (lead, mut inputs, mut arguments) = (&self.uses[0], Vec::new(), Vec::new());
        for (position, index) in lead.params.iter().enumerate() {
            if position == 0 || lead.params[position - 1] != *index {
                inputs.push(self.input(position, self.call.args.map(|args| &args[position]))?);
            }
            arguments.push(inputs.len() - 1);
        }
        Some((inputs, arguments))
    }

    fn input(&self, position: usize, argument: Option<&Argument>) -> Option<Input> {
        let (lead, platform) = (&self.uses[0], self.platform());
        let param = &lead.callee.params[lead.params[position]];
        let written = argument.map(|it| &it.value).filter(|_| param.vararg_element.is_none());
        let declared = param.vararg_element.unwrap_or(param.ty);
        let is_literal = written.is_some_and(|it| matches!(it.kind, ExprKind::Lambda(_) | ExprKind::Reference { .. }));
        let function = is_literal.then(|| platform.sam_function_type(declared.lower())).flatten();
        // Java takes read-only collections, and null.
        let passed = written.and_then(|it| lead.target.today.value(it.span)).map(|value| value.ty);
        let may_be_null = passed.is_some_and(|ty| ty.upper().is_marked_nullable());
        let widest = if declared.lower() == declared { declared } else { declared.upper().with_nullable(may_be_null) };
        let mut inlinings = self.uses.iter().map(|used| used.callee.inlining(used.params[position]));
        Some(Input {
            name: escaped(&param.name),
            ty: self.choose(Some(function.unwrap_or(widest)), written)?,
            is_vararg: param.vararg_element.is_some(),
            inlining: inlinings.all_equal_value().unwrap_or(Inlining::None),
        })
    }

    /// The narrowest type that shared code can name and that the result has on every target.
    fn result(&self) -> Option<Type> {
        let (lead, platform) = (&self.uses[0], self.platform());
        let declared = return_type(self.site.db, lead.callee);
        let own = if self.basis == Basis::Callee { declared } else { lead.result };
        let solver = Solver::new(&platform);
        let ancestors = own.class_id().and_then(|id| platform.class(id)).into_iter().flat_map(|it| &it.shape.ancestors);
        let ancestors = ancestors.sorted_by_key(|(_, ty)| *ty == Type::any());
        let candidates = ancestors.filter_map(|(id, _)| solver.as_instance_of(rigid(own).with_nullable(false), *id));
        let fits = |ty: &Type| {
            let has_it = |used: &Use| {
                let wanted = ty.class_id().and_then(|id| self.names.common_name(id));
                let classes = used.result.class_id().zip(wanted).filter(|_| !used.result.is_bottom());
                let platform = &used.target.platform;
                classes
                    .filter(|(own, _)| !own.is_local())
                    .is_none_or(|(own, wanted)| extends(platform, actual(platform, own), actual(platform, wanted)))
            };
            self.names.ty(*ty).is_some() && self.uses.iter().all(has_it)
        };
        let today = lead.target.today;
        let chosen = [rigid(own)].into_iter().chain(candidates.map(rigid)).find(fits);
        if today.value(self.call.whole).is_some_and(|value| value.is_dropped) && chosen != Some(rigid(own)) {
            return Some(Type::unit());
        }
        // A result of Java stays open to null unless today's code rejects that on the spot.
        let is_checked = self.call.is_dereferenced
            || today.lowerings(self.call.whole).any(|it| matches!(it, Lowering::NullCheck { .. }));
        let may_be_null = |used: &Use| {
            let result = return_type(self.site.db, used.callee);
            result.is_marked_nullable()
                || (result.upper().is_marked_nullable() && result.class_id().is_some() && !is_checked)
        };
        chosen.map(|ty| if self.uses.iter().any(may_be_null) { ty.with_nullable(true) } else { ty })
    }

    /// Those that the types mention. With type arguments, the call needs exactly the callee's.
    fn parameters(&self, mut types: Vec<Type>) -> Option<Vec<TypeParamDecl>> {
        let (callee, platform) = (self.uses[0].callee, self.platform());
        let of_class = callee.owner.and_then(|owner| platform.header(owner)).map_or(&[][..], |it| &it.type_params);
        let declare = |param: TypeParam| {
            let known = callee.type_params.iter().chain(of_class).find(|decl| decl.param == param);
            let bounds = known.iter().flat_map(|decl| &decl.bounds).filter(|it| it.upper() != Type::nullable_any());
            TypeParamDecl {
                param,
                variance: Variance::Invariant,
                reified: false,
                bounds: bounds.map(|it| rigid(*it)).collect(),
            }
        };
        let own = callee.type_params.iter().filter(|_| self.call.has_type_args);
        types.splice(0..0, own.map(|decl| Type::param(decl.param)));
        let (mut params, mut next) = (Vec::<TypeParamDecl>::new(), 0);
        while let Some(ty) = types.get(next).copied() {
            ty.any_part(Contents::PARAM, &mut |part| {
                if let TypeKind::Param(param) = part.kind()
                    && params.iter().all(|decl| decl.param != *param)
                {
                    params.push(declare(*param));
                    types.extend(&params[params.len() - 1].bounds);
                }
                false
            });
            next += 1;
        }
        let has_arity = !self.call.has_type_args || params.len() == callee.type_params.len();
        (has_arity && params.iter().map(|decl| decl.param.name).all_unique()).then_some(params)
    }
}
