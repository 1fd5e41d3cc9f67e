//! The Compose plugin's `ComposableFunctionCallChecker` and `ComposableFunctionChecker`. Its function types are a
//! [`Colour`].

mod appliers;

use super::PluginScope;
use crate::decl::{Callable, Modality, Origin};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::name::ClassId;
use crate::project::COMPOSE_PLUGIN;
use crate::resolve::Resolver;
use crate::resolve::infer::Postponement;
use crate::syntax::ast::{Accessor, DeclId, Ident, Span};
use crate::types::{Colour, FunctionKind};
use crate::view::{ClassInfo, LibraryId, is_equivalent};
use crate::{class_id, name};

/// Which composable functions the code in a place may call.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Composing {
    /// The flag cannot change the answer.
    #[default]
    Unchecked,
    All,
    ReadOnly,
    /// None, in a lambda that would be composable code if it were inlined.
    NotInlined,
}

impl Composing {
    fn under(annotations: &[ClassId]) -> Self {
        let is_read_only = || annotations.contains(&class_id!("androidx.compose.runtime/ReadOnlyComposable"));
        match annotations.iter().find_map(|class| Colour::of_annotation(*class)) {
            Some(Colour::Composable) if is_read_only() => Self::ReadOnly,
            Some(Colour::Composable) => Self::All,
            _ => Self::Unchecked,
        }
    }
}

/// Why a lambda may not compose, although it is inlined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bar {
    Marked,
    Catching,
}

impl Bar {
    pub fn of(callee: &Callable, index: usize) -> Option<Self> {
        let catches = callee.name == name!("runCatching") && callee.package == name!("kotlin");
        callee.params[index].bars_composing.then_some(Self::Marked).or(catches.then_some(Self::Catching))
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn enter_composable_callable(&mut self, callable: &Callable) {
        let composing = Composing::under(&callable.annotations.classes);
        self.scope.plugins = PluginScope { composing, ..PluginScope::default() };
    }

    pub(super) fn enter_composable_accessor(&mut self, accessor: &Accessor) {
        if !accessor.annotations.is_empty() {
            self.scope.plugins.composing = Composing::under(&self.annotation_classes(&accessor.annotations));
        }
    }

    pub(super) fn enter_composable_lambda(&mut self, colour: Option<Colour>, passing: &Postponement) {
        let (around, bar) = (self.scope.plugins, passing.plugins.bar);
        let composing = match (colour, around.composing) {
            (Some(Colour::Composable), _) => Composing::All,
            (None, _) | (_, Composing::Unchecked) => Composing::Unchecked,
            (_, around) if passing.is_inlined => around,
            _ => Composing::NotInlined,
        };
        let continues = passing.is_inlined && colour.is_some_and(|it| it != Colour::Composable);
        self.scope.plugins = PluginScope {
            composing,
            is_barred: bar == Some(Bar::Marked) || (continues && around.is_barred),
            catching: passing.call.filter(|_| bar == Some(Bar::Catching)).or(around.catching.filter(|_| continues)),
        };
    }

    pub(super) fn check_barred_invocation(&mut self, parameter: Ident) {
        if self.scope.plugins.is_barred && self.has_compose() {
            let message = OnDeclaration::NotBarred(parameter.name.into());
            self.error(parameter.span, OfDeclaration::MissingDisallowComposableCallsAnnotation, message);
        }
    }

    pub(super) fn check_composable_call(&mut self, callee: &Callable, span: Span) {
        let PluginScope { composing, is_barred, catching } = self.scope.plugins;
        if composing == Composing::Unchecked || (composing == Composing::All && !is_barred && catching.is_none()) {
            return;
        }
        let annotations = [&callee.annotations.classes[..], &callee.annotations.of_getter].concat();
        let is_composable_value =
            callee.owner.and_then(FunctionKind::of).is_some_and(|(kind, _)| kind.colour == Colour::Composable);
        let own = if is_composable_value && callee.name == "invoke" {
            Composing::All
        } else {
            Composing::under(&annotations)
        };
        if own == Composing::Unchecked || !self.has_compose() {
            return;
        }
        if is_barred {
            self.error(span, OfDeclaration::CapturedComposableInvocation, OnDeclaration::Barred(callee.name.into()));
        }
        if let Some(call) = catching {
            let message = OnDeclaration::Caught(callee.name.into());
            self.error(call, OfDeclaration::IllegalRunCatchingAroundComposable, message);
        }
        if composing == Composing::NotInlined {
            let message = OnDeclaration::ComposableNotInlined(callee.name.into());
            self.error(span, OfDeclaration::ComposableInvocation, message);
        } else if composing == Composing::ReadOnly && own != Composing::ReadOnly {
            let message = OnDeclaration::NotReadOnly(callee.name.into());
            self.error(span, OfDeclaration::NonreadonlyCallInReadonlyComposable, message);
        }
    }

    /// The plugin records its version in the back end, so it takes what is in a metadata klib for an old compiler's
    /// work.
    pub(super) fn check_composable_override(&mut self, id: DeclId, function: &Callable, class: &ClassInfo) {
        let code = OfDeclaration::DeprecatedOpenComposableDefaultParameterValue;
        if function.colour() != Colour::Composable || !self.warns(code) || !self.has_compose() {
            return;
        }
        let declares_default = |base: &Callable| {
            let declared = base
                .owner
                .and_then(|owner| self.lookup.header(owner))
                .map(|owner| self.lookup.declared(owner, base.name));
            let mut own = declared.iter().flatten().filter(|own| is_equivalent(&self.lookup.adopt(own), base));
            own.any(|own| own.params.iter().any(|param| param.has_default))
        };
        let is_suspect = |base: &Callable| {
            base.modality == Modality::Open && self.is_from_metadata_klib(base) && declares_default(base)
        };
        if self.overridden(class, function).iter().any(|base| is_suspect(&base.callable)) {
            let message = OnDeclaration::OverridesComposableDefault(function.name.into());
            self.error(self.start_of(id), code, message);
        }
    }

    fn is_from_metadata_klib(&self, callable: &Callable) -> bool {
        let layout = self.lookup.layout;
        self.lookup.reads_metadata()
            && match callable.origin {
                Origin::Library(id) => layout[LibraryId(id)].content.as_ref().is_ok_and(|library| library.is_klib()),
                Origin::Source { view, .. } => {
                    !self.lookup.is_own(callable.origin) && layout.views[view as usize].platform.is_none()
                }
                Origin::Synthetic => false,
            }
    }

    fn has_compose(&self) -> bool {
        self.lookup.view.settings.has_plugin(COMPOSE_PLUGIN)
    }
}
