//! A class file as plain data, without the parts that cannot alter behaviour or linkage.

use noak::AccessFlags;
use noak::reader::attributes::AttributeContent as Content;

use super::attributes::{self, Trait};
use super::code::Context;
use super::lines::{SourceMap, package_of};
use super::listing::Instruction;
use super::pool::{Pool, decode};
use super::{Kind, Parsed, Source, Symbol, standard};

pub struct Class {
    /// The internal name, such as `app/Cart$Line`.
    pub name: String,
    /// Only a local class has a line: that of the code which makes it.
    pub source: Source,
    /// It is the body of a lambda, a reference or a suspending function, and no code names its types.
    pub is_closure: bool,
    pub traits: Vec<Trait>,
    pub members: Vec<Member>,
    pub metadata: String,
}

pub struct Member {
    pub symbol: Symbol,
    pub flags: AccessFlags,
    pub traits: Vec<Trait>,
    pub code: Vec<Instruction>,
}

/// Where a local class stands in the class around it.
pub struct Surroundings {
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// The names of the access flags from the lowest bit up (JVMS 4.1, 4.5 and 4.6), with `-` for one that means nothing.
const CLASS_FLAGS: &str =
    "public private protected static final - - - - interface abstract - synthetic annotation enum";
const FIELD_FLAGS: &str = "public private protected static final - volatile transient - - - - synthetic - enum";
const METHOD_FLAGS: &str =
    "public private protected static final synchronized bridge varargs native - abstract strictfp synthetic";

const CLOSURE_SUPERCLASS_PACKAGES: [&str; 2] = ["kotlin.jvm.internal", "kotlin.coroutines.jvm.internal"];

impl Class {
    /// `surroundings` is asked about the class that encloses a local one.
    pub fn parse(bytes: &[u8], surroundings: impl FnOnce(&str) -> Parsed<Option<Surroundings>>) -> Parsed<Self> {
        let file = noak::reader::Class::new(bytes)?;
        let pool = Pool(file.pool());
        let name = pool.class(file.this_class())?;
        let supertypes = supertypes(bytes)?;
        let words = ["extends"].into_iter().chain(std::iter::repeat("implements"));
        let mut traits: Vec<_> =
            words.zip(&supertypes).map(|(word, it)| (Kind::Signature, format!("{word} {it}"))).collect();
        let extends_closure =
            supertypes.first().is_some_and(|it| CLOSURE_SUPERCLASS_PACKAGES.contains(&package_of(it).as_str()));
        let (mut own_file, mut outer, mut map, mut bootstraps) = (None, None, String::new(), Vec::new());
        let (mut flags, mut metadata) = (file.access_flags(), String::new());
        for (content, _) in attributes::contents(pool, file.attributes())? {
            if let Content::RuntimeVisibleAnnotations(it) = &content {
                metadata = attributes::metadata(pool, it.annotations())?;
            }
            match content {
                Content::SourceFile(it) => own_file = Some(pool.text(it.source_file())?),
                Content::SourceDebugExtension(it) => map = decode(it.content()),
                Content::EnclosingMethod(it) => outer = Some(pool.class(it.class())?),
                Content::BootstrapMethods(it) => bootstraps = it.methods().into_iter().collect::<Result<_, _>>()?,
                // Only this table can say that a nested class is private, protected or static.
                Content::InnerClasses(it) => {
                    let own = it.classes().into_iter().flatten().find(|it| it.inner_class() == file.this_class());
                    flags = own.map_or(flags, |own| own.inner_access_flags());
                }
                other => traits.extend(attributes::traits(pool, &other)?),
            }
        }
        traits.push(modifiers(flags, CLASS_FLAGS));
        let around = outer.as_deref().map(surroundings).transpose()?.flatten();
        let Surroundings { file: home, line } = around.unwrap_or(Surroundings { file: own_file.clone(), line: None });
        let lines = SourceMap::new(&map, own_file.as_deref(), home.as_deref());
        let context = Context { class: &name, pool, lines: &lines, bootstraps: &bootstraps };
        let fields = file
            .fields()
            .into_iter()
            .map(|it| it.map(|it| (it.name(), it.descriptor(), it.access_flags(), it.attributes())));
        let methods = file
            .methods()
            .into_iter()
            .map(|it| it.map(|it| (it.name(), it.descriptor(), it.access_flags(), it.attributes())));
        let mut members = Vec::new();
        for member in fields.chain(methods) {
            let (name, descriptor, flags, attributes) = member?;
            let symbol = Symbol { name: pool.text(name)?, descriptor: pool.text(descriptor)? };
            if !symbol.is_spill() {
                members.push(Member::new(symbol, flags, attributes::contents(pool, attributes)?, &context)?);
            }
        }
        excuse_comparators(&mut members);
        Ok(Self {
            source: Source { package: package_of(&name), file: home, line },
            is_closure: outer.is_some() && extends_closure,
            name,
            traits,
            members,
            metadata,
        })
    }

    pub fn line_that_names(&self, class: &str) -> Option<u32> {
        self.members.iter().find_map(|member| {
            let naming = member.code.iter().find(|it| it.owner.as_deref() == Some(class))?;
            naming.position.line.or_else(|| member.first_line())
        })
    }

    pub fn first_line(&self) -> Option<u32> {
        self.source.line.or_else(|| self.members.iter().filter_map(Member::first_line).min())
    }
}

impl Member {
    fn new<'input>(
        symbol: Symbol,
        flags: AccessFlags,
        contents: Vec<(Content<'input>, &[u8])>,
        context: &Context<'_, 'input>,
    ) -> Parsed<Self> {
        let mut traits = vec![modifiers(flags, if symbol.is_method() { METHOD_FLAGS } else { FIELD_FLAGS })];
        let mut code = Vec::new();
        for (content, bytes) in contents {
            match content {
                Content::Code(it) => code = context.instructions(&it, bytes)?,
                other => traits.extend(attributes::traits(context.pool, &other)?),
            }
        }
        Ok(Self { symbol, flags, traits, code })
    }

    pub fn first_line(&self) -> Option<u32> {
        self.code.iter().find_map(|instruction| instruction.position.line)
    }
}

impl Symbol {
    /// A field such as `L$0`, which keeps a local slot while a function is suspended.
    pub(super) fn is_spill(&self) -> bool {
        let parts = self.name.split_once('$').filter(|_| !self.is_method());
        parts.is_some_and(|(sort, number)| {
            sort.len() == 1 && "LIJFDZBCS".contains(sort) && number.parse::<u16>().is_ok()
        })
    }
}

/// The superclass, and then the interfaces.
pub fn supertypes(bytes: &[u8]) -> Parsed<Vec<String>> {
    let file = noak::reader::Class::new(bytes)?;
    let all = file.super_class().map(Ok).into_iter().chain(file.interfaces());
    all.map(|class| Pool(file.pool()).class(class?)).collect()
}

/// A comparator's lambda gets the elements that are sorted, which have the type that its common declaration gives them.
fn excuse_comparators(members: &mut [Member]) {
    let prefix = format!("lambda L{};", standard::COMPARATOR);
    let makers = members.iter().flat_map(|member| &member.code).filter(|it| it.meaning.starts_with(&prefix));
    let bodies: Vec<_> = makers.filter_map(|it| it.symbol.clone()).collect();
    let code = members.iter_mut().filter(|member| bodies.contains(&member.symbol)).flat_map(|member| &mut member.code);
    code.filter(|it| it.text.starts_with("null check of ")).for_each(|check| check.kind = Kind::Incidental);
}

fn modifiers(flags: AccessFlags, names: &str) -> Trait {
    let set = names.split(' ').enumerate().filter(|(bit, name)| flags.bits() >> bit & 1 == 1 && *name != "-");
    let words: Vec<_> = set.map(|(_, name)| name).collect();
    (Kind::Modifiers, if words.is_empty() { "package-private".to_owned() } else { words.join(" ") })
}
