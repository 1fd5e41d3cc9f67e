//! Reads just enough of a method's bytecode to tell whether it only throws or only calls another.

use noak::AccessFlags;
use noak::reader::attributes::{AttributeContent, RawInstruction as Raw};
use noak::reader::cpool::{ConstantPool, Index, Item, NameAndType, Utf8};

use super::class_file::{internal_name, text};
use super::{Classpath, default_descriptor};
use crate::decl::behaviour::{Behaviour, Passed};
use crate::decl::{Callable, CallableKind, FileClass};
use crate::library::error::Decoded;
use crate::name::ClassId;

/// A method, or the field behind a property. The class is left out, since a call may name a subclass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JvmMember {
    name: String,
    descriptor: String,
    is_static: bool,
}

pub struct Compiled {
    pub member: JvmMember,
    /// The target comes with the class that the call names. A static one has no receiver among its inputs.
    pub behaviour: Behaviour<(String, JvmMember)>,
    /// For each input, the constant that it defaults to.
    pub defaults: Vec<Option<String>>,
    /// The class that holds it.
    class: String,
}

impl Compiled {
    /// A part of a multi-file class is called through its facade.
    pub fn is_in(&self, class: &str) -> bool {
        self.class.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
    }
}

#[derive(Clone)]
enum Op {
    Load(u8),
    Store(u8),
    Constant(String),
    Duplicate,
    Use {
        class: String,
        member: JvmMember,
    },
    Return,
    Throw,
    Branch,
    And,
    /// It changes neither a value nor the stack's height.
    Neutral,
    Other,
}

impl JvmMember {
    pub fn is_static(&self) -> bool {
        self.is_static
    }

    /// The first slot of each input, `this` included.
    fn slots(&self) -> Vec<u8> {
        let params = self.descriptor.strip_prefix('(').and_then(|rest| rest.split(')').next()).unwrap_or_default();
        let (mut slots, mut next, mut letters) =
            (Vec::from_iter((!self.is_static).then_some(0)), u8::from(!self.is_static), params.chars());
        while let Some(first) = letters.next() {
            let element = if first == '[' { letters.find(|letter| *letter != '[') } else { Some(first) };
            if element == Some('L') {
                letters.find(|letter| *letter == ';');
            }
            slots.push(next);
            next = next.saturating_add(if matches!(first, 'J' | 'D') { 2 } else { 1 });
        }
        slots
    }
}

impl Classpath {
    /// What the callable was compiled to, if one member clearly is that.
    pub(in crate::library) fn compiled(&self, callable: &Callable) -> Decoded<Option<Compiled>> {
        if let Some(runtime) = &self.runtime {
            return runtime.compiled(callable);
        }
        let holder = match (callable.owner, callable.file_class) {
            (Some(owner), _) => owner,
            (None, Some(FileClass::Part(class) | FileClass::Facade(class))) => ClassId::new(&callable.package, &class),
            (None, None) => return Ok(None),
        };
        // The fields of a companion are in its outer class.
        for class in [Some(holder), holder.outer()].into_iter().flatten().map(internal_name) {
            if let Some(found) = self.decode(&format!("{class}.class"), |bytes| {
                find(&bytes, &class, callable, class == internal_name(holder))
            })? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

fn find<'input>(
    bytes: &'input [u8],
    class_name: &str,
    callable: &Callable,
    is_holder: bool,
) -> Decoded<Option<Compiled>> {
    let class = noak::reader::Class::new(bytes)?;
    let pool = class.pool();
    let member =
        |name: Index<Utf8<'input>>, descriptor: Index<Utf8<'input>>, access: AccessFlags| -> Decoded<JvmMember> {
            let (name, descriptor) = (text(pool.get(name)?.content), text(pool.get(descriptor)?.content));
            Ok(JvmMember { name, descriptor, is_static: access.contains(AccessFlags::STATIC) })
        };
    let is_property = callable.kind == CallableKind::Property;
    let getter = format!(
        "get{}{}",
        callable.name.get(..1).unwrap_or_default().to_uppercase(),
        callable.name.get(1..).unwrap_or_default()
    );
    let (mut methods, mut fillers) = (Vec::new(), Vec::new());
    for method in class.methods().into_iter().filter(|_| is_holder) {
        let method = method?;
        let own = member(method.name(), method.descriptor(), method.access_flags())?;
        let is_named = own.name == callable.name.as_str() || (is_property && own.name == getter);
        let arity = own.slots().len() - usize::from(!own.is_static);
        if is_named
            && arity == callable.params.len() + usize::from(callable.receiver.is_some())
            && !method.access_flags().contains(AccessFlags::BRIDGE)
        {
            methods.push((own, operations(pool, method.attributes())?));
        } else if own.name.strip_suffix("$default") == Some(&callable.name) {
            fillers.push((own, operations(pool, method.attributes())?));
        }
    }
    if methods.len() > 1 {
        let descriptor = default_descriptor(callable, false);
        methods.retain(|(own, _)| own.descriptor.split(')').next() == descriptor.split(')').next());
    }
    let class_name = class_name.to_owned();
    if let [(member, operations)] = &methods[..] {
        let calls_it = |op: &Op| matches!(op, Op::Use { member: called, .. } if called == member);
        let filler = fillers.iter().find(|(_, operations)| operations.iter().any(calls_it));
        let defaults = member.slots().into_iter().map(|slot| default_of(slot, &filler?.1)).collect();
        return Ok(Some(Compiled {
            member: member.clone(),
            behaviour: behaviour(member, operations),
            defaults,
            class: class_name,
        }));
    }
    for field in class.fields().into_iter().filter(|_| is_property && methods.is_empty()) {
        let field = field?;
        let member = member(field.name(), field.descriptor(), field.access_flags())?;
        if member.name == callable.name.as_str() {
            return Ok(Some(Compiled { member, behaviour: Behaviour::Other, defaults: Vec::new(), class: class_name }));
        }
    }
    Ok(None)
}

/// `name$default` tests a bit of its mask and then stores the default in the parameter's slot.
fn default_of(slot: u8, filler: &[Op]) -> Option<String> {
    filler.windows(4).find_map(|window| match window {
        [Op::And, Op::Branch, Op::Constant(value), Op::Store(own)] if *own == slot => Some(value.clone()),
        _ => None,
    })
}

fn behaviour(method: &JvmMember, operations: &[Op]) -> Behaviour<(String, JvmMember)> {
    if matches!(operations.last(), Some(Op::Throw)) && !operations.iter().any(|op| matches!(op, Op::Return)) {
        return Behaviour::Throws;
    }
    let (slots, mut stack) = (method.slots(), Vec::new());
    for (index, op) in operations.iter().enumerate() {
        match op {
            Op::Load(slot) if let Some(input) = slots.iter().position(|own| own == slot) => {
                stack.push(Passed::Input(input))
            }
            Op::Constant(value) => stack.push(Passed::Constant(value.clone())),
            Op::Duplicate => stack.extend(stack.last().cloned()),
            Op::Use { class, member } if is_null_check(class, member) => {
                stack.truncate(stack.len().saturating_sub(member.slots().len()))
            }
            Op::Use { class, member }
                if stack.len() == member.slots().len() && only_returns(&operations[index + 1..]) =>
            {
                return Behaviour::Forwards { target: (class.clone(), member.clone()), inputs: stack };
            }
            _ => break,
        }
    }
    Behaviour::Other
}

fn is_null_check(class: &str, member: &JvmMember) -> bool {
    class == "kotlin/jvm/internal/Intrinsics" && member.name.starts_with("checkNotNull")
}

/// The result may be checked for null first.
fn only_returns(rest: &[Op]) -> bool {
    match rest {
        [Op::Return] => true,
        [Op::Duplicate, Op::Constant(_), Op::Use { class, member }, Op::Return] => is_null_check(class, member),
        _ => false,
    }
}

fn operations<'input>(
    pool: &ConstantPool<'input>,
    attributes: impl IntoIterator<Item = Result<noak::reader::Attribute<'input>, noak::error::DecodeError>>,
) -> Decoded<Vec<Op>> {
    for attribute in attributes {
        let attribute = attribute?;
        if pool.get(attribute.name())?.content.as_bytes() == b"Code"
            && let AttributeContent::Code(code) = attribute.read_content(pool)?
        {
            let operations = code.raw_instructions().map(|instruction| operation(pool, instruction?.1));
            let mut operations = operations.collect::<Decoded<Vec<Op>>>()?;
            operations.retain(|op| !matches!(op, Op::Neutral));
            return Ok(operations);
        }
    }
    Ok(Vec::new())
}

fn operation<'input>(pool: &ConstantPool<'input>, instruction: Raw<'input>) -> Decoded<Op> {
    let number = |value: i64| Op::Constant(value.to_string());
    let uses = |class, name_and_type: Index<NameAndType<'input>>, is_static| -> Decoded<Op> {
        let NameAndType { name, descriptor } = pool.get(name_and_type)?;
        let member = JvmMember {
            name: text(pool.get(*name)?.content),
            descriptor: text(pool.get(*descriptor)?.content),
            is_static,
        };
        Ok(Op::Use { class: text(pool.retrieve::<noak::reader::cpool::Class<'input>>(class)?.name), member })
    };
    Ok(match instruction {
        Raw::ALoad { index }
        | Raw::ILoad { index }
        | Raw::LLoad { index }
        | Raw::FLoad { index }
        | Raw::DLoad { index } => Op::Load(index),
        Raw::ALoad0 | Raw::ILoad0 | Raw::LLoad0 | Raw::FLoad0 | Raw::DLoad0 => Op::Load(0),
        Raw::ALoad1 | Raw::ILoad1 | Raw::LLoad1 | Raw::FLoad1 | Raw::DLoad1 => Op::Load(1),
        Raw::ALoad2 | Raw::ILoad2 | Raw::LLoad2 | Raw::FLoad2 | Raw::DLoad2 => Op::Load(2),
        Raw::ALoad3 | Raw::ILoad3 | Raw::LLoad3 | Raw::FLoad3 | Raw::DLoad3 => Op::Load(3),
        Raw::AStore { index } | Raw::IStore { index } | Raw::LStore { index } => Op::Store(index),
        Raw::AStore0 | Raw::IStore0 | Raw::LStore0 => Op::Store(0),
        Raw::AStore1 | Raw::IStore1 | Raw::LStore1 => Op::Store(1),
        Raw::AStore2 | Raw::IStore2 | Raw::LStore2 => Op::Store(2),
        Raw::AStore3 | Raw::IStore3 | Raw::LStore3 => Op::Store(3),
        Raw::AConstNull => Op::Constant("null".to_owned()),
        Raw::IConstM1 => number(-1),
        Raw::IConst0 | Raw::LConst0 => number(0),
        Raw::IConst1 | Raw::LConst1 => number(1),
        Raw::IConst2 => number(2),
        Raw::IConst3 => number(3),
        Raw::IConst4 => number(4),
        Raw::IConst5 => number(5),
        Raw::BIPush { value } => number(value.into()),
        Raw::SIPush { value } => number(value.into()),
        Raw::LdC { index } | Raw::LdCW { index } | Raw::LdC2W { index } => match pool.get(index)? {
            Item::Integer(constant) => number(constant.value.into()),
            Item::Long(constant) => number(constant.value),
            Item::String(constant) => Op::Constant(format!("{:?}", text(pool.get(constant.string)?.content))),
            _ => Op::Other,
        },
        Raw::InvokeVirtual { index } => pool.get(index).map(|it| uses(it.class, it.name_and_type, false))??,
        Raw::InvokeInterface { index, .. } => pool.get(index).map(|it| uses(it.class, it.name_and_type, false))??,
        Raw::GetField { index } => pool.get(index).map(|it| uses(it.class, it.name_and_type, false))??,
        Raw::GetStatic { index } => pool.get(index).map(|it| uses(it.class, it.name_and_type, true))??,
        Raw::InvokeStatic { index } => match pool.get(index)? {
            Item::MethodRef(it) => uses(it.class, it.name_and_type, true)?,
            _ => Op::Other,
        },
        Raw::Return | Raw::AReturn | Raw::IReturn | Raw::LReturn | Raw::FReturn | Raw::DReturn => Op::Return,
        Raw::AThrow => Op::Throw,
        Raw::IfEq { .. } => Op::Branch,
        Raw::IAnd => Op::And,
        Raw::Dup => Op::Duplicate,
        Raw::Nop | Raw::CheckCast { .. } => Op::Neutral,
        _ => Op::Other,
    })
}
