//! Reads just enough of a method's bytecode to tell whether it only throws or only calls another.

use noak::AccessFlags;
use noak::reader::attributes::{AttributeContent, RawInstruction as Raw};
use noak::reader::cpool::{ConstantPool, Index, Item, NameAndType, Utf8};

use super::class_file::{internal_name, text};
use super::{Classpath, default_descriptor};
use crate::decl::behaviour::{Behaviour, Compiled, Passed, Routine};
use crate::decl::{Callable, CallableKind, FileClass, Flags};
use crate::library::error::Decoded;
use crate::name::ClassId;

#[derive(Clone)]
enum Op {
    Load(u8),
    Store(u8),
    /// It pushes a constant or an object.
    Push(Passed),
    Duplicate,
    Pop,
    Use(Routine),
    Return,
    Throw,
    Branch,
    And,
    /// It changes neither a value nor the stack's height.
    Neutral,
    Other,
}

impl Routine {
    /// The first slot of each input, `this` included.
    fn slots(&self) -> Vec<u8> {
        let params = self.signature.strip_prefix('(').and_then(|rest| rest.split(')').next()).unwrap_or_default();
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
            let is_holder = class == internal_name(holder);
            let found = self
                .decode(&format!("{class}.class"), |bytes| ClassCode::new(&bytes, &class)?.find(callable, is_holder))?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub(in crate::library) fn compiled_routine(&self, routine: &Routine) -> Decoded<Option<Compiled>> {
        self.decode(&format!("{}.class", routine.holder), |bytes| {
            let class = ClassCode::new(&bytes, &routine.holder)?;
            let is_bound = |access: AccessFlags| access.intersects(AccessFlags::STATIC | AccessFlags::FINAL);
            let methods = class.methods(|own, access| own == routine && is_bound(access))?;
            methods.into_iter().next().map(|method| class.compiled(method)).transpose()
        })
    }
}

struct ClassCode<'input> {
    class: noak::reader::Class<'input>,
    name: &'input str,
}

impl<'input> ClassCode<'input> {
    fn new(bytes: &'input [u8], name: &'input str) -> Decoded<Self> {
        Ok(Self { class: noak::reader::Class::new(bytes)?, name })
    }

    fn routine(
        &self,
        name: Index<Utf8<'input>>,
        descriptor: Index<Utf8<'input>>,
        access: AccessFlags,
    ) -> Decoded<Routine> {
        let pool = self.class.pool();
        let (name, signature) = (text(pool.get(name)?.content), text(pool.get(descriptor)?.content));
        Ok(Routine { holder: self.name.to_owned(), name, signature, is_static: access.contains(AccessFlags::STATIC) })
    }

    fn methods(&self, is_wanted: impl Fn(&Routine, AccessFlags) -> bool) -> Decoded<Vec<(Routine, Vec<Op>)>> {
        let mut found = Vec::new();
        for method in self.class.methods() {
            let method = method?;
            let own = self.routine(method.name(), method.descriptor(), method.access_flags())?;
            if is_wanted(&own, method.access_flags()) {
                let mut operations = operations(self.class.pool(), method.attributes())?;
                // Taking a lock is more than forwarding.
                operations.splice(..0, method.access_flags().contains(AccessFlags::SYNCHRONIZED).then_some(Op::Other));
                found.push((own, operations));
            }
        }
        Ok(found)
    }

    fn find(&self, callable: &Callable, is_holder: bool) -> Decoded<Option<Compiled>> {
        let is_property = callable.kind == CallableKind::Property;
        let (first, rest) = callable.name.split_at_checked(1).unwrap_or_default();
        let getter = format!("get{}{rest}", first.to_uppercase());
        let is_named = |own: &Routine| match callable.annotations.jvm_name {
            Some(name) => own.name == name.as_str(),
            None => own.name == callable.name.as_str() || (is_property && own.name == getter),
        };
        let inputs = [callable.receiver.is_some(), callable.flags.contains(Flags::SUSPEND)];
        let arity = callable.params.len() + inputs.into_iter().filter(|is_there| *is_there).count();
        let mut methods = self.methods(|own, access| {
            is_holder
                && is_named(own)
                && own.slots().len() == arity + usize::from(!own.is_static)
                && !access.contains(AccessFlags::BRIDGE)
        })?;
        // Overloads differ in their parameters, and twins in their results.
        let descriptor = default_descriptor(callable, false);
        if methods.len() > 1 {
            methods.retain(|(own, _)| own.signature.split(')').next() == descriptor.split(')').next());
        }
        if methods.len() > 1 {
            methods.retain(|(own, _)| own.signature == descriptor);
        }
        if let Some(method) = methods.pop() {
            return self.compiled(method).map(Some);
        }
        for field in self.class.fields().into_iter().filter(|_| is_property && callable.annotations.jvm_name.is_none())
        {
            let field = field?;
            let routine = self.routine(field.name(), field.descriptor(), field.access_flags())?;
            if routine.name == callable.name.as_str() {
                return Ok(Some(Compiled { routine, behaviour: Behaviour::Other, defaults: Vec::new() }));
            }
        }
        Ok(None)
    }

    fn compiled(&self, (routine, operations): (Routine, Vec<Op>)) -> Decoded<Compiled> {
        let fillers = self.methods(|own, _| own.name.strip_suffix("$default") == Some(&routine.name))?;
        let calls_it = |op: &Op| matches!(op, Op::Use(called) if routine.answers(called));
        let filler = fillers.iter().find(|(_, operations)| operations.iter().any(calls_it));
        let defaults = routine.slots().into_iter().map(|slot| default_of(slot, &filler?.1)).collect();
        Ok(Compiled { behaviour: behaviour(&routine, &operations), defaults, routine })
    }
}

/// `name$default` tests a bit of its mask and then stores the default in the parameter's slot.
fn default_of(slot: u8, filler: &[Op]) -> Option<Passed> {
    filler.windows(4).find_map(|window| match window {
        [Op::And, Op::Branch, Op::Push(value), Op::Store(own)] if *own == slot => Some(value.clone()),
        _ => None,
    })
}

fn behaviour(method: &Routine, operations: &[Op]) -> Behaviour<Routine> {
    if matches!(operations.last(), Some(Op::Throw)) && !operations.iter().any(|op| matches!(op, Op::Return)) {
        return Behaviour::Throws;
    }
    let (slots, mut stack) = (method.slots(), Vec::new());
    for (index, op) in operations.iter().enumerate() {
        match op {
            Op::Load(slot) if let Some(input) = slots.iter().position(|own| own == slot) => {
                stack.push(Passed::Input(input))
            }
            Op::Push(value) => stack.push(value.clone()),
            Op::Duplicate => stack.extend(stack.last().cloned()),
            Op::Use(called) if is_null_check(called) => {
                stack.truncate(stack.len().saturating_sub(called.slots().len()))
            }
            Op::Use(called) if stack.len() == called.slots().len() => {
                // The result may be checked for null first.
                let drops_result = match &operations[index + 1..] {
                    [Op::Return] => false,
                    [Op::Duplicate, Op::Push(_), Op::Use(check), Op::Return] if is_null_check(check) => false,
                    [Op::Pop, Op::Return] => true,
                    _ => break,
                };
                return Behaviour::Forwards { target: called.clone(), inputs: stack, drops_result };
            }
            _ => break,
        }
    }
    Behaviour::Other
}

fn is_null_check(routine: &Routine) -> bool {
    routine.holder == "kotlin/jvm/internal/Intrinsics" && routine.name.starts_with("checkNotNull")
}

/// The object that a static field holds, if it is the field that the compiler makes for one.
fn object_in(field: &Routine) -> Option<Passed> {
    let class = field.signature.strip_prefix('L')?.strip_suffix(';')?;
    let is_instance = field.name == "INSTANCE" && class == field.holder;
    (is_instance || class == format!("{}${}", field.holder, field.name))
        .then(|| Passed::Object(class.replace(['/', '$'], ".")))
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
    let constant = |value: String| Op::Push(Passed::Constant(value));
    let number = |value: i64| constant(value.to_string());
    let uses = |class, name_and_type: Index<NameAndType<'input>>, is_static| -> Decoded<Op> {
        let NameAndType { name, descriptor } = pool.get(name_and_type)?;
        let routine = Routine {
            holder: text(pool.retrieve::<noak::reader::cpool::Class<'input>>(class)?.name),
            name: text(pool.get(*name)?.content),
            signature: text(pool.get(*descriptor)?.content),
            is_static,
        };
        Ok(object_in(&routine).filter(|_| is_static).map_or(Op::Use(routine), Op::Push))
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
        Raw::AConstNull => constant("null".to_owned()),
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
            Item::String(own) => constant(format!("{:?}", text(pool.get(own.string)?.content))),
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
        Raw::Pop | Raw::Pop2 => Op::Pop,
        Raw::Dup => Op::Duplicate,
        Raw::Nop | Raw::CheckCast { .. } => Op::Neutral,
        _ => Op::Other,
    })
}
