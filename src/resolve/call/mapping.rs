//! Which parameter each argument goes to. Follows `FirArgumentsToParametersMapper`: by position until a named argument
//! is out of order, by name after that, and a trailing lambda to the last parameter.

use smallvec::SmallVec;

use super::{Argument, ArgumentKind};
use crate::decl::Param;
use crate::name::Name;
use crate::syntax::ast::{self, Span};

pub struct Mapping {
    /// For each argument.
    pub params: SmallVec<[Option<usize>; 4]>,
    pub defaults: usize,
    /// The required parameters that got nothing.
    pub missing: SmallVec<[Name; 1]>,
    /// An argument that is spread into a parameter which is no `vararg`.
    pub stray_spread: Option<Span>,
}

/// The index of each written argument's parameter.
pub fn parameters_of(written: &[ast::Argument], params: &[Param]) -> Option<Vec<usize>> {
    let args = written.iter().map(|&ast::Argument { name, is_spread, is_trailing, ref value }| Argument {
        name,
        is_spread,
        is_trailing,
        span: value.span,
        kind: ArgumentKind::Name(value),
    });
    Mapping::new(&Vec::from_iter(args), params).params.into_iter().collect()
}

impl Mapping {
    pub fn new(args: &[Argument], params: &[Param]) -> Self {
        let (mut next, mut is_in_order) = (0, true);
        let mut mapped: SmallVec<[_; 4]> = SmallVec::new();
        for arg in args {
            let index = match arg.name {
                _ if arg.is_trailing => {
                    params.len().checked_sub(1).filter(|last| params[*last].vararg_element.is_none())
                }
                Some(name) => params.iter().position(|param| param.name == name.name),
                None => Some(next).filter(|_| is_in_order && next < params.len()),
            };
            let index = index.filter(|index| {
                let takes_more = params[*index].vararg_element.is_some() && arg.name.is_none();
                is_in_order &= *index == next;
                next += usize::from(*index == next && !takes_more);
                takes_more || !mapped.contains(&Some(*index))
            });
            mapped.push(index);
        }
        let is_plain = |index: &Option<usize>| index.is_some_and(|index| params[index].vararg_element.is_none());
        let stray_spread = args.iter().zip(&mapped).find(|(arg, index)| arg.is_spread && is_plain(index));
        let stray_spread = stray_spread.map(|(arg, _)| arg.span);
        let (mut defaults, mut missing) = (0, SmallVec::new());
        for (_, param) in params.iter().enumerate().filter(|(index, _)| !mapped.contains(&Some(*index))) {
            match (param.has_default, param.vararg_element) {
                (true, _) => defaults += 1,
                (false, None) => missing.push(param.name),
                (false, Some(_)) => {}
            }
        }
        Self { params: mapped, defaults, missing, stray_spread }
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty() && !self.params.contains(&None) && self.stray_spread.is_none()
    }
}
