//! Refuses input that would overflow the stack of the parser or of a later pass, or keep the parser busy for long.

use std::mem::{replace, take};

use ktrs_syntax::{SyntaxKind as K, Tree};

use super::node::Node;
use crate::syntax::ast::SyntaxError;
use crate::syntax::{MAX_BRACKET_DEPTH, error_at};

/// The parser also recurses on tokens that nothing closes, as in `- - - x`. Only their total is known before parsing.
const MAX_PREFIX_TOKENS: usize = 250_000;
const MAX_TREE_DEPTH: usize = 20_000;
/// The parser's time for a chain of calls or operators grows with the square of its length.
const MAX_CHAIN_TOKENS: usize = 100_000;
/// The parser reads the parameters of a function type, and a malformed type in parentheses, twice at every level.
const MAX_REREAD_DEPTH: usize = 16;
/// It also reads twice the arguments of an annotation, and what follows a parenthesis that is never closed. That can be
/// the whole rest of the file.
const MAX_OPEN_DEPTH: usize = 6;

pub(super) fn check_text(text: &str) -> Result<(), SyntaxError> {
    // Counting bytes is cheap, but sees brackets in strings and comments, so the lexer has the last word.
    if text.len() <= MAX_CHAIN_TOKENS && !may_nest_too_deeply(text) {
        return Ok(());
    }
    let (mut offset, mut prefixes, mut level, mut outer_levels) = (0, 0, Level::default(), Vec::new());
    for token in ktrs_lexer::tokens_of(text) {
        match token.kind {
            K::RPAR | K::RBRACE | K::RBRACKET | K::LONG_TEMPLATE_ENTRY_END => {
                if level.closer == Some(token.kind) {
                    let inner = replace(&mut level, outer_levels.pop().unwrap_or_default());
                    level.close(&inner, token.kind == K::RPAR);
                }
            }
            K::LPAR | K::LBRACE | K::LBRACKET | K::LONG_TEMPLATE_ENTRY_START => {
                let inner = level.open(token.kind, offset);
                outer_levels.push(replace(&mut level, inner));
            }
            kind => {
                level.add(kind, &text[offset as usize..][..token.len as usize]);
                prefixes += usize::from(is_prefix(kind));
            }
        }
        let excess = if outer_levels.len() > MAX_BRACKET_DEPTH {
            format!("brackets nest more than {MAX_BRACKET_DEPTH} deep")
        } else if prefixes > MAX_PREFIX_TOKENS {
            format!("the file has more than {MAX_PREFIX_TOKENS} operators and keywords")
        } else if level.chain > MAX_CHAIN_TOKENS {
            format!("an expression chains more than {MAX_CHAIN_TOKENS} tokens")
        } else if level.rereads.max(level.type_depth) > MAX_REREAD_DEPTH {
            format!("types in parentheses nest more than {MAX_REREAD_DEPTH} deep")
        } else if level.annotation_depth > MAX_OPEN_DEPTH {
            format!("annotations nest more than {MAX_OPEN_DEPTH} deep")
        } else {
            offset += token.len;
            continue;
        };
        return Err(error_at(offset, excess));
    }
    let unclosed = outer_levels.iter().chain([&level]).filter(|level| level.closer == Some(K::RPAR));
    match unclosed.map(|level| level.start).nth(MAX_OPEN_DEPTH) {
        Some(start) => Err(error_at(start, "this parenthesis is never closed")),
        None => Ok(()),
    }
}

/// The text with `>` for each `<` that no `>` closes. Such a `<` compares, yet the parser first tries to read types after
/// it, which doubles its time with every parenthesis. Both operators have the same precedence and are lowered alike.
pub(super) fn without_open_angles(text: &str) -> String {
    let (mut offset, mut comparisons, mut open, mut outer) = (0, Vec::new(), Vec::new(), Vec::new());
    for token in ktrs_lexer::tokens_of(text) {
        match token.kind {
            K::LT => open.push(offset),
            K::GT => _ = open.pop(),
            K::LPAR | K::LBRACKET => outer.push(take(&mut open)),
            K::RPAR | K::RBRACKET => comparisons.append(&mut replace(&mut open, outer.pop().unwrap_or_default())),
            K::IDENTIFIER
            | K::DOT
            | K::COMMA
            | K::QUEST
            | K::MUL
            | K::IN_KEYWORD
            | K::AT
            | K::AND
            | K::ARROW
            | K::COLON => {}
            kind if kind.is_trivia() => {}
            _ => comparisons.append(&mut open),
        }
        offset += token.len as usize;
    }
    let mut bytes = text.as_bytes().to_owned();
    comparisons.into_iter().chain(open).for_each(|offset| bytes[offset] = b'>');
    String::from_utf8(bytes).expect("one ASCII character has replaced another")
}

#[rustfmt::skip]
fn is_prefix(kind: K) -> bool {
    matches!(kind,
        K::PLUS | K::MINUS | K::PLUSPLUS | K::MINUSMINUS | K::EXCL | K::AT | K::LT | K::ARROW | K::AND
        | K::IF_KEYWORD | K::FOR_KEYWORD | K::WHILE_KEYWORD | K::DO_KEYWORD | K::WHEN_KEYWORD
        | K::RETURN_KEYWORD | K::THROW_KEYWORD | K::FUN_KEYWORD | K::VAL_KEYWORD | K::VAR_KEYWORD
        | K::CLASS_KEYWORD | K::INTERFACE_KEYWORD | K::OBJECT_KEYWORD)
}

/// What has been seen between one pair of brackets.
#[derive(Default)]
struct Level {
    start: u32,
    closer: Option<K>,
    /// How many annotations have it in their arguments.
    annotation_depth: usize,
    /// The tokens of the current statement or argument, in which brackets with their content count as one.
    chain: usize,
    ends_in_operator: bool,
    is_at_line_start: bool,
    /// How deeply the parts that are read twice nest in it.
    rereads: usize,
    /// The same for the parentheses that were the last token, if any.
    just_closed: Option<usize>,
    is_in_annotation_name: bool,
    takes_label: bool,
    /// How many parentheses in a row up to these stand where a type may.
    type_depth: usize,
    expects_type: bool,
    /// The `<` that are not closed yet. A type may follow a comma between them.
    angles: usize,
    /// A colon came before, so the same holds of a comma among supertypes.
    lists_types: bool,
    is_in_alias: bool,
    /// A colon right after it makes `?:`.
    follows_question_mark: bool,
    is_in_header: bool,
}

impl Level {
    fn add(&mut self, kind: K, text: &str) {
        if kind.is_trivia() {
            self.is_at_line_start |= text.contains('\n');
            return;
        }
        let is_elvis = replace(&mut self.follows_question_mark, kind == K::QUEST) && kind == K::COLON;
        self.expects_type = match kind {
            K::COLON => !is_elvis,
            K::LT | K::AND | K::AS_KEYWORD | K::AS_SAFE | K::IS_KEYWORD | K::NOT_IS => true,
            K::FUN_KEYWORD | K::VAL_KEYWORD | K::VAR_KEYWORD => true,
            K::ARROW => self.just_closed.is_some(),
            K::COMMA => self.lists_types || self.angles > 0 || self.type_depth > 0,
            // The first level may be a function's parameters, with their default values.
            K::EQ => self.is_in_alias || self.type_depth > 1,
            // The name of a function or class, before its parameters.
            K::IDENTIFIER | K::GT if self.is_in_header => true,
            _ => matches!(text, "suspend" | "constructor"),
        };
        match kind {
            K::FUN_KEYWORD | K::CLASS_KEYWORD => (self.lists_types, self.is_in_header) = (false, true),
            K::VAL_KEYWORD | K::VAR_KEYWORD | K::EQ => (self.lists_types, self.is_in_alias) = (false, false),
            K::COLON if !is_elvis && self.angles == 0 => (self.lists_types, self.is_in_header) = (true, false),
            K::TYPE_ALIAS_KEYWORD => self.is_in_alias = true,
            K::LT => self.angles += 1,
            K::GT => self.angles = self.angles.saturating_sub(1),
            _ => {}
        }
        if let Some(inner) = self.just_closed.take().filter(|_| kind == K::ARROW) {
            self.rereads = self.rereads.max(inner + 1);
        }
        let continues_name = self.is_in_annotation_name && matches!(kind, K::IDENTIFIER | K::DOT | K::COLON);
        self.is_in_annotation_name = (kind == K::AT && !self.takes_label) || continues_name;
        self.takes_label = matches!(kind, K::THIS_KEYWORD | K::SUPER_KEYWORD | K::RETURN_KEYWORD);
        match kind {
            K::COMMA | K::SEMICOLON => self.chain = 0,
            K::REGULAR_STRING_PART | K::ESCAPE_SEQUENCE => {}
            _ => self.extend_chain(text.starts_with(['.', '?', ':', '&', '|', '+', '-', '*', '/', '%'])),
        }
    }

    fn open(&self, bracket: K, start: u32) -> Self {
        let closer = match bracket {
            K::LPAR => K::RPAR,
            K::LBRACE => K::RBRACE,
            K::LBRACKET => K::RBRACKET,
            _ => K::LONG_TEMPLATE_ENTRY_END,
        };
        let expects_type = self.expects_type && bracket == K::LPAR;
        Self {
            start,
            closer: Some(closer),
            annotation_depth: self.annotation_depth + usize::from(self.is_in_annotation_name && bracket != K::LBRACE),
            type_depth: if expects_type { self.type_depth + 1 } else { 0 },
            expects_type,
            ..Self::default()
        }
    }

    fn close(&mut self, inner: &Self, is_parenthesis: bool) {
        (self.expects_type, self.is_in_header, self.is_in_annotation_name) = (false, false, false);
        self.follows_question_mark = false;
        self.just_closed = is_parenthesis.then_some(inner.rereads);
        self.rereads = self.rereads.max(inner.rereads);
        self.extend_chain(false);
    }

    fn extend_chain(&mut self, is_operator: bool) {
        let starts_anew = take(&mut self.is_at_line_start) && !self.ends_in_operator && !is_operator;
        self.chain = if starts_anew { 1 } else { self.chain + 1 };
        self.ends_in_operator = is_operator;
    }
}

fn may_nest_too_deeply(text: &str) -> bool {
    let (mut depth, mut parentheses) = (0_usize, 0_usize);
    text.bytes().any(|byte| {
        depth += usize::from(matches!(byte, b'(' | b'{' | b'['));
        depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b'}' | b']')));
        parentheses = (parentheses + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        depth > MAX_REREAD_DEPTH || parentheses > MAX_OPEN_DEPTH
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
