//! Turns a method's code into the instructions that are compared.
//!
//! What only moves values between the stack and unnamed slots is left out. A load is known by its variable's name, so
//! that another receiver or another order of arguments shows, and another numbering of slots does not.

use std::ops::Range;

use itertools::Itertools;
use noak::reader::attributes::{AttributeContent as Content, BootstrapMethod, Code, RawInstruction as Raw};
use noak::reader::cpool::{Index, InvokeDynamic, Item};

use super::lines::{Position, SourceMap};
use super::pairing::unnumbered;
use super::pool::Pool;
use super::{Kind, Parsed, Symbol};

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
}

pub struct Context<'a, 'input> {
    pub pool: Pool<'a, 'input>,
    pub lines: &'a SourceMap,
    pub bootstraps: &'a [BootstrapMethod<'input>],
}

struct Variable {
    slot: u16,
    scope: Range<u32>,
    name: String,
}

/// Where the instructions start in a `Code` attribute (JVMS 4.7.3).
const CODE_START: usize = 8;
const INTRINSICS: &str = "kotlin/jvm/internal/Intrinsics";
const BOXES: [&str; 9] = ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double", "Number"];

impl<'input> Context<'_, 'input> {
    pub fn instructions(&self, code: &Code<'input>, attribute: &[u8]) -> Parsed<Vec<Instruction>> {
        let (line_starts, variables) = self.debug_tables(code)?;
        let mut handlers = code.exception_handlers().into_group_map_by(|handler| handler.handler().as_u32());
        let mut listing = Listing::default();
        for entry in code.raw_instructions() {
            let (offset, raw) = entry.map(|(offset, raw)| (offset.as_u32(), raw))?;
            let started = &line_starts[..line_starts.partition_point(|(start, _)| *start <= offset)];
            listing.offset = offset;
            listing.position = started.last().map(|(_, number)| self.lines.position(*number)).unwrap_or_default();
            let entries = handlers.remove(&offset).unwrap_or_default();
            for (class, ranges) in &entries.iter().chunk_by(|handler| handler.catch_type()) {
                let class = class.map(|class| self.pool.class(class)).transpose()?;
                let handler = listing.push(Kind::Handler, format!("catch {}", class.as_deref().unwrap_or("any")));
                handler.targets = ranges.flat_map(|it| [it.start().as_u32(), it.end().as_u32()]).collect();
            }
            match Shape::of(&attribute[CODE_START + offset as usize..]) {
                Shape::Load(slot) => listing.load(variables.iter().find(|it| it.holds(slot, offset))),
                Shape::Store { slot, length } => {
                    listing.store(variables.iter().find(|it| it.holds(slot, offset + length)))
                }
                Shape::Shuffle => {}
                Shape::Jump(distance) => listing.jump(mnemonic(&raw), [distance]),
                Shape::Other => self.operation(&raw, &mut listing)?,
            }
        }
        Ok(listing.instructions)
    }

    #[expect(clippy::type_complexity)]
    fn debug_tables(&self, code: &Code<'input>) -> Parsed<(Vec<(u32, u32)>, Vec<Variable>)> {
        let (mut line_starts, mut variables) = (Vec::new(), Vec::new());
        for attribute in code.attributes() {
            let attribute = attribute?;
            match self.pool.text(attribute.name())?.as_str() {
                // `noak` 0.7 misreads this table: it takes four bytes for an offset of two (JVMS 4.7.12).
                "LineNumberTable" => {
                    let numbers = attribute.content().as_chunks().0.iter().map(|it| u32::from(u16::from_be_bytes(*it)));
                    line_starts.extend(numbers.skip(1).tuples::<(_, _)>());
                }
                "LocalVariableTable"
                    if let Content::LocalVariableTable(table) = attribute.read_content(self.pool.0)? =>
                {
                    for local in table.locals() {
                        let local = local?;
                        let scope = local.range().start.as_u32()..local.range().end.as_u32();
                        variables.push(Variable { slot: local.index(), scope, name: self.pool.text(local.name())? });
                    }
                }
                _ => {}
            }
        }
        line_starts.sort_by_key(|(start, _)| *start);
        Ok((line_starts, variables))
    }

    fn operation(&self, raw: &Raw<'input>, listing: &mut Listing) -> Parsed<()> {
        let (pool, name) = (self.pool, mnemonic(raw));
        let operand = match raw {
            Raw::GetField { index } | Raw::PutField { index } | Raw::GetStatic { index } | Raw::PutStatic { index } => {
                return pool.member(*index).map(|member| listing.member(&name, member, false));
            }
            Raw::InvokeStatic { index } | Raw::InvokeSpecial { index } => {
                return pool.member(*index).map(|member| listing.member(&name, member, false));
            }
            Raw::InvokeVirtual { index } => return pool.member(*index).map(|it| listing.member(&name, it, true)),
            Raw::InvokeInterface { index, .. } => return pool.member(*index).map(|it| listing.member(&name, it, true)),
            Raw::InvokeDynamic { index } => return self.dynamic(*index, listing),
            Raw::CheckCast { index } => return pool.class(*index).map(|class| listing.cast(&class)),
            Raw::New { index } | Raw::ANewArray { index } | Raw::InstanceOf { index } => {
                let class = pool.class(*index)?;
                let instruction = listing.push(Kind::Code, format!("{name} {}", unnumbered(&class)));
                instruction.owner = Some(class);
                return Ok(());
            }
            Raw::TableSwitch(switch) => {
                listing.switch(switch.default_offset(), switch.pairs().map(|it| (it.key(), it.offset())));
                return Ok(());
            }
            Raw::LookupSwitch(switch) => {
                listing.switch(switch.default_offset(), switch.pairs().map(|it| (it.key(), it.offset())));
                return Ok(());
            }
            Raw::LdC { index } | Raw::LdCW { index } | Raw::LdC2W { index } => {
                listing.push(Kind::Code, format!("ldc {}", pool.constant(*index)?));
                return Ok(());
            }
            Raw::MultiANewArray { index, dimensions } => format!(" {} {dimensions}", pool.class(*index)?),
            Raw::NewArray { atype } => format!(" {atype:?}").to_lowercase(),
            Raw::BIPush { value } | Raw::IInc { value, .. } => format!(" {value}"),
            Raw::SIPush { value } | Raw::IIncW { value, .. } => format!(" {value}"),
            _ => String::new(),
        };
        let instruction = listing.push(Kind::Code, name + &operand);
        // What is returned shows in the method's descriptor.
        if matches!(raw, Raw::AReturn | Raw::IReturn | Raw::LReturn | Raw::FReturn | Raw::DReturn) {
            instruction.meaning = "return a value".to_owned();
        }
        Ok(())
    }

    fn dynamic(&self, index: Index<InvokeDynamic<'input>>, listing: &mut Listing) -> Parsed<()> {
        let site = self.pool.0.get(index)?;
        let symbol = self.pool.symbol(site.name_and_type)?;
        let bootstrap = self.bootstraps.get(usize::from(site.bootstrap_method_attr));
        let bootstrap = bootstrap.ok_or("a dynamic call has no bootstrap method")?;
        let arguments: Vec<_> = bootstrap.arguments().into_iter().try_collect()?;
        let constants: Vec<_> = arguments.iter().map(|argument| self.pool.constant(*argument)).try_collect()?;
        let mut text = format!("invokedynamic {symbol} {}", constants.join(" "));
        let mut implementation = None;
        for argument in arguments {
            if let Item::MethodHandle(handle) = self.pool.item(argument)? {
                implementation = Some(self.pool.member(handle.reference)?);
            }
        }
        let meaning = match &implementation {
            // The types that a lambda captures and takes follow from the code around it and in it.
            Some((owner, body)) if body.is_lambda() => {
                text = unnumbered(&text);
                let interface = symbol.descriptor.rsplit(')').next().unwrap_or_default();
                unnumbered(&format!("lambda {interface}{} {owner}.{}", symbol.name, body.name))
            }
            // A template prints every object alike.
            _ if symbol.name == "makeConcatWithConstants" => {
                let primitives = symbol.descriptor.split(';').map(|part| part.split(['L', '[']).next().unwrap_or(part));
                format!("template {} {}", { primitives }.join("L"), constants.join(" "))
            }
            _ => text.clone(),
        };
        let instruction = listing.push(Kind::Code, text);
        instruction.meaning = meaning;
        (instruction.owner, instruction.symbol) = implementation.unzip();
        Ok(())
    }
}

/// The families of opcodes (JVMS 7) that are treated alike.
enum Shape {
    Load(u16),
    Store { slot: u16, length: u32 },
    Shuffle,
    Jump(i32),
    Other,
}

impl Shape {
    fn of(bytes: &[u8]) -> Self {
        match *bytes {
            [21..=25, slot, ..] => Self::Load(slot.into()),
            [opcode @ 26..=45, ..] => Self::Load(u16::from(opcode - 26) % 4),
            [196, 21..=25, high, low, ..] => Self::Load(u16::from_be_bytes([high, low])),
            [54..=58, slot, ..] => Self::Store { slot: slot.into(), length: 2 },
            [opcode @ 59..=78, ..] => Self::Store { slot: u16::from(opcode - 59) % 4, length: 1 },
            [196, 54..=58, high, low, ..] => Self::Store { slot: u16::from_be_bytes([high, low]), length: 4 },
            [0 | 87..=95, ..] => Self::Shuffle,
            [153..=168 | 198 | 199, high, low, ..] => Self::Jump(i16::from_be_bytes([high, low]).into()),
            [200 | 201, a, b, c, d, ..] => Self::Jump(i32::from_be_bytes([a, b, c, d])),
            _ => Self::Other,
        }
    }
}

impl Variable {
    fn holds(&self, slot: u16, offset: u32) -> bool {
        self.slot == slot && self.scope.contains(&offset)
    }

    /// It tells a debugger that inlined code starts.
    fn is_marker(&self) -> bool {
        self.name.starts_with("$i$")
    }
}

#[derive(Default)]
struct Listing {
    instructions: Vec<Instruction>,
    offset: u32,
    position: Position,
    /// The last null check was that of an `as`, whose cast is still to come.
    is_in_written_cast: bool,
}

impl Listing {
    fn push(&mut self, kind: Kind, text: String) -> &mut Instruction {
        let (offset, position, meaning) = (self.offset, self.position.clone(), text.clone());
        self.is_in_written_cast &= text.starts_with("load ");
        let instruction =
            Instruction { text, meaning, kind, owner: None, symbol: None, offset, targets: Vec::new(), position };
        self.instructions.push_mut(instruction)
    }

    fn take_last(&mut self, prefix: &str) -> Option<Instruction> {
        self.instructions.pop_if(|last| last.text.starts_with(prefix))
    }

    fn load(&mut self, variable: Option<&Variable>) {
        if let Some(variable) = variable.filter(|it| !it.is_marker()) {
            // In a variable's name, `_u24` stands for `$`.
            self.push(Kind::Code, format!("load {}", unnumbered(&variable.name.replace("_u24", "$"))));
        }
    }

    fn store(&mut self, variable: Option<&Variable>) {
        if variable.is_some_and(Variable::is_marker) {
            self.take_last("iconst0");
        }
    }

    fn jump(&mut self, text: String, distances: impl IntoIterator<Item = i32>) {
        let offset = self.offset;
        self.push(Kind::Code, text).targets = distances.into_iter().map(|it| offset.wrapping_add_signed(it)).collect();
    }

    fn switch(&mut self, default: i32, cases: impl Iterator<Item = (i32, i32)>) {
        let (keys, distances): (Vec<_>, Vec<_>) = cases.unzip();
        self.jump(format!("switch {keys:?}"), distances.into_iter().chain([default]));
    }

    fn cast(&mut self, class: &str) {
        let kind = if self.is_in_written_cast { Kind::Code } else { Kind::Incidental };
        self.push(kind, format!("checkcast {}", unnumbered(class)));
    }

    fn member(&mut self, mnemonic: &str, (owner, symbol): (String, Symbol), is_virtual: bool) {
        if owner == INTRINSICS && symbol.name.starts_with("checkNotNull") {
            return self.null_check(&symbol);
        }
        let kind = if is_boxing(&owner, &symbol) || symbol.is_spill() { Kind::Incidental } else { Kind::Code };
        let text = unnumbered(&format!("{mnemonic} {owner}.{symbol}"));
        let is_local = unnumbered(&owner) != owner;
        let instruction = self.push(kind, text);
        if is_virtual {
            // The object decides which method runs, whichever of its supertypes the call names.
            instruction.meaning = unnumbered(&format!("invoke {symbol}"));
        } else if is_local && (symbol.name == "<init>" || symbol.name.starts_with('$')) {
            // These pass on captured variables, whose types follow from the code around them.
            instruction.meaning = unnumbered(&format!("{mnemonic} {owner}.{}", symbol.name));
        }
        (instruction.owner, instruction.symbol) = (Some(owner), Some(symbol));
    }

    /// The message only words the exception.
    fn null_check(&mut self, check: &Symbol) {
        let message = check.descriptor.contains("String").then(|| self.take_last("ldc \"")).flatten();
        let checked = (check.name == "checkNotNullParameter").then(|| self.take_last("load ")).flatten();
        let subject = checked.map(|load| load.text.replacen("load", " of", 1)).unwrap_or_default();
        self.push(Kind::NullCheck, format!("null check{subject}"));
        self.is_in_written_cast = message.is_some_and(|it| it.text.starts_with("ldc \"null cannot be cast"));
    }
}

fn is_boxing(owner: &str, symbol: &Symbol) -> bool {
    let is_box = owner.strip_prefix("java/lang/").is_some_and(|class| BOXES.contains(&class));
    let wraps = symbol.name == "valueOf" && symbol.descriptor.find(')') == Some(2);
    let unwraps = symbol.name.ends_with("Value") && symbol.descriptor.starts_with("()");
    (is_box && (wraps || unwraps))
        || owner == "kotlin/coroutines/jvm/internal/Boxing"
        || matches!(symbol.name.as_str(), "box-impl" | "unbox-impl")
}

fn mnemonic(raw: &Raw) -> String {
    format!("{raw:?}").chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}
