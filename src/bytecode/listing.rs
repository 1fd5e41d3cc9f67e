//! The instructions that are compared, and what each one counts as.
//!
//! What only moves values between the stack and unnamed slots is left out. A load is known by its variable's name, so
//! that another receiver or another order of arguments shows, and another numbering of slots does not.

use std::collections::HashSet;

use super::lines::Position;
use super::pairing::unnumbered;
use super::{Kind, Symbol, standard};

#[derive(Clone, Debug)]
pub struct Instruction {
    pub text: String,
    /// The part of the text that decides what it computes.
    pub meaning: String,
    /// What a change of its meaning counts as.
    pub kind: Kind,
    pub owner: Option<String>,
    pub symbol: Option<Symbol>,
    pub offset: u32,
    /// The offsets that it jumps to. A handler has the start and the end of each range that it guards.
    pub targets: Vec<u32>,
    pub position: Position,
    /// It tests the result of a [standard](standard::keeps_contract) method for null.
    pub tests_standard_value: bool,
}

#[derive(Default)]
pub struct Listing {
    pub instructions: Vec<Instruction>,
    /// That of the next instruction.
    pub offset: u32,
    position: Position,
    /// How many instructions there were when the current line last did more than push an operand.
    settled: Option<usize>,
    top: Value,
    /// What lies under a value that was just pushed.
    below: Value,
    /// The last null check was that of an `as`, whose cast is still to come.
    is_in_written_cast: bool,
    standard_slots: HashSet<u16>,
}

/// What is known of the value on top of the stack.
#[derive(Clone, Copy, Default)]
struct Value {
    /// It is there once, straight from a named variable.
    is_just_loaded: bool,
    /// It comes from a [standard](standard::keeps_contract) method.
    is_standard: bool,
}

/// The start of the names of the variables that tell a debugger where inlined code is.
const INLINE_MARKER: &str = "$i$";

impl Instruction {
    pub fn is_load(&self) -> bool {
        self.text.starts_with("load ")
    }

    fn is_operand(&self) -> bool {
        let starts = ["load ", "ldc ", "getstatic ", "getfield ", "invokestatic kotlin/jvm/internal/Reflection."];
        self.kind == Kind::Incidental || starts.iter().any(|start| self.text.starts_with(start))
    }
}

impl Listing {
    pub fn new() -> Self {
        Self { settled: Some(0), ..Self::default() }
    }

    pub fn push(&mut self, kind: Kind, text: String) -> &mut Instruction {
        let (offset, position, meaning) = (self.offset, self.position.clone(), text.clone());
        let tests_standard_value = self.top.is_standard && matches!(text.as_str(), "ifnull" | "ifnonnull");
        let (owner, symbol, targets) = (None, None, Vec::new());
        let instruction =
            Instruction { text, meaning, kind, owner, symbol, offset, targets, position, tests_standard_value };
        self.below = if ["iconst", "bipush", "sipush"].iter().any(|it| instruction.text.starts_with(it)) {
            self.top
        } else {
            Value::default()
        };
        self.top = Value { is_just_loaded: false, is_standard: self.top.is_standard && kind == Kind::Incidental };
        self.is_in_written_cast &= instruction.is_load();
        if !instruction.is_operand() {
            self.settled = Some(self.instructions.len() + 1);
        }
        self.instructions.push_mut(instruction)
    }

    /// An implicit receiver, a class literal and the argument of some inline functions do not start a line, so they
    /// trail behind the statement before theirs.
    pub fn start_line(&mut self, position: Position) {
        let operands = self.settled.and_then(|settled| self.instructions.get_mut(settled..)).unwrap_or_default();
        operands.iter_mut().for_each(|operand| operand.position = position.clone());
        (self.position, self.settled) = (position, None);
    }

    pub fn shuffle(&mut self) {
        self.top.is_just_loaded = false;
    }

    pub fn drop_value(&mut self) {
        self.top = Value::default();
        self.settled = Some(self.instructions.len());
    }

    pub fn load(&mut self, slot: u16, variable: Option<&str>) {
        let name = variable.filter(|name| !name.starts_with(INLINE_MARKER));
        if let Some(name) = name {
            // In a variable's name, `_u24` stands for `$`.
            self.push(Kind::Code, format!("load {}", unnumbered(&name.replace("_u24", "$"))));
        }
        self.top = Value { is_just_loaded: name.is_some(), is_standard: self.standard_slots.contains(&slot) };
    }

    pub fn store(&mut self, slot: u16, variable: Option<&str>) {
        if std::mem::replace(&mut self.top, std::mem::take(&mut self.below)).is_standard {
            self.standard_slots.insert(slot);
        } else {
            self.standard_slots.remove(&slot);
        }
        // A value without a name may be the argument of an inline function, on its way to the call.
        if let Some(name) = variable {
            self.instructions.pop_if(|last| name.starts_with(INLINE_MARKER) && last.text == "iconst0");
            self.drop_value();
        }
    }

    /// A constant may be the message of a null check, and lie above the value to be checked.
    pub fn constant(&mut self, value: &str) {
        let below = self.top;
        self.push(Kind::Code, format!("ldc {value}"));
        self.top = below;
    }

    pub fn jump(&mut self, text: String, distances: impl IntoIterator<Item = i32>) {
        let offset = self.offset;
        self.push(Kind::Code, text).targets = distances.into_iter().map(|it| offset.wrapping_add_signed(it)).collect();
    }

    pub fn switch(&mut self, default: i32, cases: impl Iterator<Item = (i32, i32)>) {
        let (keys, distances): (Vec<_>, Vec<_>) = cases.unzip();
        self.jump(format!("switch {keys:?}"), distances.into_iter().chain([default]));
    }

    pub fn cast(&mut self, class: &str) {
        let kind = if self.is_in_written_cast { Kind::Code } else { Kind::Incidental };
        self.push(kind, format!("checkcast {}", unnumbered(class)));
    }

    pub fn member(&mut self, mnemonic: &str, (owner, symbol): (String, Symbol), is_virtual: bool) {
        if standard::is_null_check(&owner, &symbol) {
            return self.null_check(symbol.descriptor.contains("String"));
        }
        if standard::only_reads_varargs(&owner, &symbol)
            && let Some(array) = self.last_filled_array()
        {
            "anewarray".clone_into(&mut array.meaning);
        }
        let is_standard = standard::keeps_contract(&owner, &symbol, self.top.is_standard);
        let is_incidental =
            standard::is_boxing(&owner, &symbol) || symbol.is_spill() || standard::is_unit(&owner, &symbol);
        let kind = if is_incidental { Kind::Incidental } else { Kind::Code };
        let instruction = self.push(kind, unnumbered(&format!("{mnemonic} {owner}.{symbol}")));
        if standard::compares_longs(&owner, &symbol) {
            "lcmp".clone_into(&mut instruction.meaning);
        } else if standard::hashes_primitive(&owner, &symbol) {
            "invoke hashCode()I".clone_into(&mut instruction.meaning);
        } else if is_virtual {
            // The object decides which method runs, whichever of its supertypes the call names.
            instruction.meaning = unnumbered(&format!("invoke {symbol}"));
        } else if symbol.captures_in(&owner) {
            instruction.meaning = unnumbered(&format!("{mnemonic} {owner}.{}", symbol.name));
        }
        (instruction.owner, instruction.symbol) = (Some(owner), Some(symbol));
        self.top.is_standard |= is_standard;
    }

    /// The message only words the exception, so it is dropped.
    fn null_check(&mut self, has_message: bool) {
        let message = self.instructions.pop_if(|last| has_message && last.text.starts_with("ldc \""));
        let is_written_cast = message.is_some_and(|it| it.text.starts_with("ldc \"null cannot be cast"));
        let kind = if self.top.is_standard { Kind::Incidental } else { Kind::NullCheck };
        let load = self.instructions.pop_if(|last| self.top.is_just_loaded && last.is_load());
        let subject = load.map(|load| load.text.replacen("load", " of", 1)).unwrap_or_default();
        self.push(kind, format!("null check{subject}"));
        self.is_in_written_cast = is_written_cast;
    }

    /// Where the array is made whose last element was just stored. Each element may make arrays of its own.
    fn last_filled_array(&mut self) -> Option<&mut Instruction> {
        let mut stores = 0_usize;
        for index in (1..self.instructions.len()).rev() {
            let (size, own) = (&self.instructions[index - 1].text, &self.instructions[index]);
            if own.text == "aastore" {
                stores += 1;
            } else if own.text.starts_with("anewarray ") {
                let size =
                    ["iconst", "bipush ", "sipush "].iter().find_map(|it| size.strip_prefix(it)?.parse().ok())?;
                stores = stores.checked_sub(size)?;
                if stores == 0 {
                    return self.instructions.get_mut(index);
                }
            } else if stores == 0 && own.kind != Kind::Incidental {
                return None;
            }
        }
        None
    }
}
