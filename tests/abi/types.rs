//! Random C types, each with the list of the scalars that a value of it consists of.

use std::fmt::Write;

use fastrand::Rng;
use rcc_tests::toolchain::Target;

/// The most scalars in a type that becomes a member of another.
const MAX_NESTED_LEAVES: usize = 8;

/// A scalar within a value.
#[derive(Clone)]
pub struct Leaf {
    /// An lvalue, in which `@` stands for the value.
    pub lvalue: String,
    /// The macro of the generated program that makes its values.
    pub maker: &'static str,
}

#[derive(Clone)]
pub struct Type {
    /// Its typedef name.
    pub name: String,
    pub leaves: Vec<Leaf>,
    /// The members that `offsetof` applies to.
    pub members: Vec<String>,
    /// Whether the default promotions change it, so that it cannot be a variable argument.
    pub is_promoted: bool,
    pub is_floating: bool,
    /// The widest bit-field that it can declare, or 0.
    bits: u32,
}

/// The types made so far, and their definitions.
pub struct Pool {
    pub types: Vec<Type>,
    pub definitions: String,
    scalars: usize,
}

impl Pool {
    pub fn new(target: Target) -> Self {
        let mut pool = Self { types: Vec::new(), definitions: String::new(), scalars: 0 };
        let word = if target == Target::POWERPC { 32 } else { 64 };
        for (spelling, bits) in [
            ("char", 8),
            ("short", 16),
            ("int", 32),
            ("long", word),
            ("long long", 64),
            ("__int128", 128),
        ] {
            if bits <= 2 * word {
                let maker = if bits == 128 { "WIDE" } else { "INTEGER" };
                pool.add_scalar(&format!("signed {spelling}"), &["@"], maker, bits);
                pool.add_scalar(&format!("unsigned {spelling}"), &["@"], maker, bits);
            }
        }
        pool.add_scalar("_Bool", &["@"], "BOOLEAN", 1);
        pool.add_scalar("void *", &["@"], "POINTER", 0);
        for spelling in ["float", "double", "long double", "_Float128"] {
            if spelling != "_Float128" || word == 64 {
                pool.add_scalar(spelling, &["@"], "REAL", 0);
                pool.add_scalar(
                    &format!("_Complex {spelling}"),
                    &["__real__ @", "__imag__ @"],
                    "REAL",
                    0,
                );
            }
        }
        pool.add_scalar("_Complex int", &["__real__ @", "__imag__ @"], "INTEGER", 0);
        pool.add_scalar("float __attribute__((vector_size(8)))", &["@[0]", "@[1]"], "REAL", 0);
        pool.add_scalar(
            "long long __attribute__((vector_size(16)))",
            &["@[0]", "@[1]"],
            "INTEGER",
            0,
        );
        if word == 32 {
            pool.add_scalar("_Complex char", &["__real__ @", "__imag__ @"], "INTEGER", 0);
        }
        pool.scalars = pool.types.len();
        pool
    }

    fn add_scalar(&mut self, spelling: &str, lvalues: &[&str], maker: &'static str, bits: u32) {
        let leaves = lvalues.iter().map(|&lvalue| Leaf { lvalue: lvalue.into(), maker }).collect();
        let is_promoted = spelling == "float" || (1..32).contains(&bits);
        let is_floating = spelling == "float" || spelling == "double";
        self.add(
            spelling,
            Type {
                name: String::new(),
                leaves,
                members: Vec::new(),
                is_promoted,
                is_floating,
                bits,
            },
        );
    }

    fn add(&mut self, spelling: &str, ty: Type) {
        let name = format!("T{}", self.types.len());
        writeln!(self.definitions, "typedef {spelling} {name};").unwrap();
        self.types.push(Type { name, ..ty });
    }

    /// A scalar type. `float` and `double` are favoured, as aggregates of them have rules of their own.
    pub fn scalar(&self, rng: &mut Rng) -> &Type {
        if rng.u32(..3) == 0 { self.floating(rng) } else { &self.types[rng.usize(..self.scalars)] }
    }

    fn floating(&self, rng: &mut Rng) -> &Type {
        let candidates: Vec<&Type> = self.types.iter().filter(|ty| ty.is_floating).collect();
        candidates[rng.usize(..candidates.len())]
    }

    pub fn aggregate(&self, rng: &mut Rng) -> &Type {
        &self.types[rng.usize(self.scalars..self.types.len())]
    }

    /// Adds a structure or union.
    pub fn add_aggregate(&mut self, rng: &mut Rng) {
        let is_union = rng.u32(..5) == 0;
        let count =
            if rng.u32(..40) == 0 { 0 } else { [1, 1, 2, 2, 2, 3, 3, 4, 6][rng.usize(..9)] };
        let common = (rng.u32(..5) == 0).then(|| self.scalar(rng));
        let active = rng.usize(..count.max(1));
        let (mut body, mut leaves, mut members) = (String::new(), Vec::new(), Vec::new());
        for index in 0..count {
            let member = self.member(rng, format!("m{index}"), common);
            body += &member.declaration;
            members.extend(member.addressable);
            if !is_union || index == active {
                leaves.extend(member.leaves);
            }
        }
        let spelling = format!(
            "{} {{{body} }}{}",
            if is_union { "union" } else { "struct" },
            attributes(rng, 7)
        );
        self.add(
            &spelling,
            Type {
                name: String::new(),
                leaves,
                members,
                is_promoted: false,
                is_floating: false,
                bits: 0,
            },
        );
    }

    fn member(&self, rng: &mut Rng, name: String, common: Option<&Type>) -> Member {
        let nested =
            (self.types.len() > self.scalars && rng.u32(..4) == 0).then(|| self.aggregate(rng));
        let ty = common
            .or(nested.filter(|ty| ty.leaves.len() <= MAX_NESTED_LEAVES))
            .unwrap_or_else(|| self.scalar(rng));
        let within = |path: &str| -> Vec<Leaf> {
            ty.leaves
                .iter()
                .map(|leaf| Leaf {
                    lvalue: leaf.lvalue.replace('@', &format!("@.{path}")),
                    ..*leaf
                })
                .collect()
        };
        let (declarator, leaves, is_addressable) = match rng.u32(..12) {
            0..=2 if ty.bits > 0 => {
                (format!("{name} : {}", rng.u32(1..=ty.bits)), within(&name), false)
            }
            3 if ty.bits > 0 => {
                (format!(": {}", rng.u32(..2) * rng.u32(1..=ty.bits)), Vec::new(), false)
            }
            4 | 5 => {
                let length = [0, 1, 1, 2, 2, 2, 3, 3, 4, 5][rng.usize(..10)];
                let leaves =
                    (0..length).flat_map(|index| within(&format!("{name}[{index}]"))).collect();
                (format!("{name}[{length}]"), leaves, true)
            }
            _ => (name.clone(), within(&name), true),
        };
        let declaration = format!(" {} {declarator}{};", ty.name, attributes(rng, 30));
        Member { declaration, leaves, addressable: is_addressable.then_some(name) }
    }
}

struct Member {
    declaration: String,
    leaves: Vec<Leaf>,
    /// Its name, unless it is a bit-field.
    addressable: Option<String>,
}

/// `packed` and `aligned`, each in one case out of `rarity`.
fn attributes(rng: &mut Rng, rarity: u32) -> String {
    let mut text = String::new();
    if rng.u32(..rarity) == 0 {
        text += " __attribute__((packed))";
    }
    if rng.u32(..rarity) == 0 {
        write!(text, " __attribute__((aligned({})))", 1 << rng.u32(1..=6)).unwrap();
    }
    text
}
