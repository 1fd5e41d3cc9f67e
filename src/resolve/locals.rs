//! The local declarations in scope. Clones share their common part, and a long body does not slow a lookup. It stands
//! for K2's list of `FirLocalScope`s: a later declaration hides an earlier one.

use std::rc::Rc;

use crate::list::List;
use crate::name::{ClassId, Name};
use crate::syntax::ast::Span;
use crate::view::Member;

#[derive(Clone, Copy)]
pub enum Local<'a> {
    Variable(usize),
    Function { member: &'a Member, block: Span },
    Class(ClassId),
}

/// A tree in which each bit of a name's hash chooses a branch.
#[derive(Clone, Default)]
pub struct Locals<'a>(Option<Rc<Node<'a>>>);

#[derive(Clone)]
struct Node<'a> {
    name: Name,
    namesakes: List<Local<'a>>,
    branches: [Locals<'a>; 2],
}

impl<'a> Locals<'a> {
    pub fn add(&mut self, name: Name, local: Local<'a>) {
        let (mut tree, mut hash) = (self, name.precomputed_hash());
        loop {
            let node = Rc::make_mut(tree.0.get_or_insert_with(|| {
                Rc::new(Node { name, namesakes: List::default(), branches: Default::default() })
            }));
            if node.name == name {
                return node.namesakes.push(local);
            }
            (tree, hash) = (&mut node.branches[hash as usize & 1], hash >> 1);
        }
    }

    /// The innermost first.
    pub fn named(&self, name: Name) -> List<Local<'a>> {
        let (mut tree, mut hash) = (self, name.precomputed_hash());
        while let Some(node) = &tree.0 {
            if node.name == name {
                return node.namesakes.clone();
            }
            (tree, hash) = (&node.branches[hash as usize & 1], hash >> 1);
        }
        List::default()
    }
}
