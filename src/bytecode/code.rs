//! Decodes a method's code, with the names of its variables and the lines of its instructions.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use noak::reader::attributes::{AttributeContent as Content, BootstrapMethod, Code, RawInstruction as Raw};
use noak::reader::cpool::{Index, InvokeDynamic, Item};

use super::lines::SourceMap;
use super::listing::{Instruction, Listing};
use super::pairing::unnumbered;
use super::pool::Pool;
use super::{Kind, Parsed, jumps};

pub struct Context<'a, 'input> {
    pub class: &'a str,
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

impl<'input> Context<'_, 'input> {
    pub fn instructions(&self, code: &Code<'input>, attribute: &[u8]) -> Parsed<Vec<Instruction>> {
        let (line_starts, variables) = self.debug_tables(code)?;
        let mut handlers = code.exception_handlers().into_group_map_by(|handler| handler.handler().as_u32());
        let mut listing = Listing::new();
        for entry in code.raw_instructions() {
            let (offset, raw) = entry.map(|(offset, raw)| (offset.as_u32(), raw))?;
            listing.offset = offset;
            if let Some(number) = line_starts.get(&offset) {
                listing.start_line(self.lines.position(*number));
            }
            let entries = handlers.remove(&offset).unwrap_or_default();
            for (class, ranges) in &entries.iter().chunk_by(|handler| handler.catch_type()) {
                let class = class.map(|class| self.pool.class(class)).transpose()?;
                let handler = listing.push(Kind::Handler, format!("catch {}", class.as_deref().unwrap_or("any")));
                handler.targets = ranges.flat_map(|it| [it.start().as_u32(), it.end().as_u32()]).collect();
            }
            let name = |slot, at| variables.iter().find(|it| it.holds(slot, at)).map(|it| it.name.as_str());
            match Shape::of(&attribute[CODE_START + offset as usize..]) {
                Shape::Load(slot) => listing.load(slot, name(slot, offset)),
                Shape::Store { slot, length } => listing.store(slot, name(slot, offset + length)),
                Shape::Drop => listing.drop_value(),
                Shape::Shuffle => listing.shuffle(),
                Shape::Jump(distance) => listing.jump(mnemonic(&raw), [distance]),
                Shape::Other => self.operation(&raw, &mut listing)?,
            }
        }
        Ok(jumps::simplify(listing.instructions))
    }

    fn debug_tables(&self, code: &Code<'input>) -> Parsed<(HashMap<u32, u32>, Vec<Variable>)> {
        let (mut line_starts, mut variables) = (HashMap::new(), Vec::new());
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
                // The pairs of `noak` 0.7 do not end if the last key is `Int.MAX_VALUE`.
                let pairs = (switch.low()..=switch.high()).zip(switch.pairs());
                listing.switch(switch.default_offset(), pairs.map(|(key, pair)| (key, pair.offset())));
                return Ok(());
            }
            Raw::LookupSwitch(switch) => {
                listing.switch(switch.default_offset(), switch.pairs().map(|it| (it.key(), it.offset())));
                return Ok(());
            }
            Raw::LdC { index } | Raw::LdCW { index } | Raw::LdC2W { index } => {
                // A suspending function names its own class, for stack traces.
                let value = pool.constant(*index)?;
                let is_class = !value.starts_with('"') || value.trim_matches('"').replace('.', "/") == self.class;
                listing.constant(&if is_class { unnumbered(&value) } else { value });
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
        let text = format!("invokedynamic {symbol} {}", constants.join(" "));
        let mut implementation = None;
        for argument in arguments {
            if let Item::MethodHandle(handle) = self.pool.item(argument)? {
                implementation = Some(self.pool.member(handle.reference)?);
            }
        }
        let meaning = match &implementation {
            // The types that a lambda captures and takes follow from the code around it and in it.
            Some((owner, body)) if body.is_lambda() => {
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
        let instruction = listing.push(Kind::Code, if implementation.is_some() { unnumbered(&text) } else { text });
        instruction.meaning = meaning;
        (instruction.owner, instruction.symbol) = implementation.unzip();
        Ok(())
    }
}

/// The families of opcodes (JVMS 7) that are treated alike.
enum Shape {
    Load(u16),
    Store { slot: u16, length: u32 },
    Drop,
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
            [87 | 88, ..] => Self::Drop,
            [0 | 89..=95, ..] => Self::Shuffle,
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
}

fn mnemonic(raw: &Raw) -> String {
    format!("{raw:?}").chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}
