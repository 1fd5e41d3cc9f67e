//! Refuses input that would overflow the stack of the parser or of a later pass.

use ktrs_syntax::{SyntaxKind as K, Tree};

use super::node::Node;
use crate::syntax::ast::SyntaxError;
use crate::syntax::{MAX_BRACKET_DEPTH, error_at};

/// The parser also recurses on tokens that nothing closes, as in `- - - x`. Only their total is known before parsing.
const MAX_PREFIX_TOKENS: usize = 250_000;
const MAX_TREE_DEPTH: usize = 20_000;

pub(super) fn check_text(text: &str) -> Result<(), SyntaxError> {
    // Counting bytes is cheap, but sees brackets in strings and comments, so the lexer has the last word.
    if text.len() <= MAX_PREFIX_TOKENS && !may_nest_too_deeply(text) {
        return Ok(());
    }
    let (mut offset, mut depth, mut prefixes) = (0, 0_usize, 0);
    for token in ktrs_lexer::tokens_of(text) {
        match token.kind {
            K::LPAR | K::LBRACE | K::LBRACKET | K::LONG_TEMPLATE_ENTRY_START => depth += 1,
            K::RPAR | K::RBRACE | K::RBRACKET | K::LONG_TEMPLATE_ENTRY_END => depth = depth.saturating_sub(1),
            K::PLUS | K::MINUS | K::PLUSPLUS | K::MINUSMINUS | K::EXCL | K::AT | K::LT | K::ARROW | K::AND => {
                prefixes += 1;
            }
            K::IF_KEYWORD | K::FOR_KEYWORD | K::WHILE_KEYWORD | K::DO_KEYWORD | K::WHEN_KEYWORD => prefixes += 1,
            K::RETURN_KEYWORD | K::THROW_KEYWORD | K::FUN_KEYWORD | K::VAL_KEYWORD | K::VAR_KEYWORD => prefixes += 1,
            K::CLASS_KEYWORD | K::INTERFACE_KEYWORD | K::OBJECT_KEYWORD => prefixes += 1,
            _ => {}
        }
        if depth > MAX_BRACKET_DEPTH {
            return Err(error_at(offset, format!("brackets nest more than {MAX_BRACKET_DEPTH} deep")));
        }
        if prefixes > MAX_PREFIX_TOKENS {
            return Err(error_at(offset, format!("the file has more than {MAX_PREFIX_TOKENS} operators and keywords")));
        }
        offset += token.len;
    }
    Ok(())
}

fn may_nest_too_deeply(text: &str) -> bool {
    let mut depth = 0_usize;
    text.bytes().any(|byte| {
        depth += usize::from(matches!(byte, b'(' | b'{' | b'['));
        depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b'}' | b']')));
        depth > MAX_BRACKET_DEPTH
    })
}

/// Chains of calls and operators make deep trees without brackets.
pub(super) fn check_tree(tree: &Tree) -> Result<(), SyntaxError> {
    if tree.len() <= MAX_TREE_DEPTH {
        return Ok(());
    }
    let mut open_ends = Vec::new();
    for id in 0..tree.len() as u32 {
        while open_ends.pop_if(|end| *end <= id).is_some() {}
        open_ends.push(tree.subtree_end(id));
        if open_ends.len() > MAX_TREE_DEPTH {
            let message = format!("the code nests more than {MAX_TREE_DEPTH} levels deep");
            return Err(error_at(Node::new(tree, id).span().start, message));
        }
    }
    Ok(())
}
