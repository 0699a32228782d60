//! Random C types, each with the list of the scalars that a value of it consists of.

use std::fmt::Write;

use fastrand::Rng;
use rcc_tests::toolchain::Target;

/// The most scalars in a type that becomes a member of another.
const MAX_NESTED_LEAVES: usize = 8;

const PARTS: [&str; 2] = ["__real__ @", "__imag__ @"];

/// The elements of vectors on every target, each with the macro that makes its values.
const LANES: [(&str, &str); 7] = [
    ("char", "INTEGER"),
    ("short", "INTEGER"),
    ("int", "INTEGER"),
    ("long long", "INTEGER"),
    ("float", "REAL"),
    ("double", "REAL"),
    ("long double", "REAL"),
];

/// A scalar within a value.
#[derive(Clone)]
pub struct Leaf {
    /// An lvalue, in which `@` stands for the value.
    pub lvalue: String,
    /// The macro of the generated program that makes its values.
    pub maker: &'static str,
}

/// Where a type cannot stand, mostly since gcc's caller and callee would disagree with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    None,
    /// Among variable arguments, and just before them. The default promotions change most such types.
    NotVariable,
    /// As an argument, but for the last of a function without variable ones.
    OnlyLast,
    /// Within an aggregate, of which gcc passes only half.
    NotNested,
    /// In a plain `va_arg`; see `TRANSPARENT_ARG` in the prelude.
    FetchedAsMember,
}

#[derive(Clone)]
pub struct Type {
    /// Its typedef name.
    pub name: String,
    pub leaves: Vec<Leaf>,
    /// The members that `offsetof` applies to.
    pub members: Vec<String>,
    pub limit: Limit,
    pub is_floating: bool,
    /// The widest bit-field that it can declare, or 0.
    bits: u32,
}

impl Type {
    /// The leaves of a record whose member `path` has this type.
    fn leaves_within(&self, path: &str) -> Vec<Leaf> {
        let lvalue = |leaf: &Leaf| leaf.lvalue.replace('@', &format!("@.{path}"));
        self.leaves.iter().map(|leaf| Leaf { lvalue: lvalue(leaf), ..*leaf }).collect()
    }
}

/// The types made so far, and their definitions.
#[derive(Default)]
pub struct Pool {
    pub types: Vec<Type>,
    pub definitions: String,
    /// Where the vectors start among `types`, and where they and all scalars end.
    vectors: usize,
    scalars: usize,
}

impl Pool {
    pub fn new(target: Target) -> Self {
        let mut pool = Self::default();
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
        let reals = ["float", "double", "long double", "_Float32", "_Float64", "_Float32x"];
        let wide_reals = ["_Float64x", "_Float128"].into_iter().filter(|_| word == 64);
        for spelling in reals.into_iter().chain(wide_reals) {
            pool.add_scalar(spelling, &["@"], "REAL", 0);
            pool.add_scalar(&format!("_Complex {spelling}"), &PARTS, "REAL", 0);
        }
        pool.add_scalar("_Complex int", &PARTS, "INTEGER", 0);
        pool.add_scalar("_Complex char", &PARTS, "INTEGER", 0);
        pool.vectors = pool.types.len();
        let wide_lanes = [("__int128", "WIDE"), ("_Float128", "REAL")];
        for (lane, maker) in LANES.into_iter().chain(wide_lanes.into_iter().filter(|_| word == 64))
        {
            for count in [1, 2, 4] {
                let spelling =
                    format!("{lane} __attribute__((vector_size({count} * sizeof({lane}))))");
                pool.add_scalar(&spelling, &["@[0]", "@[1]", "@[2]", "@[3]"][..count], maker, 0);
                pool.types.last_mut().expect("it was just added").limit =
                    match (target, lane, count) {
                        (Target::X86_64, "__int128", 1) => Limit::NotNested,
                        (Target::AARCH64, "float", 1) => Limit::NotVariable,
                        (Target::AARCH64, "long double" | "_Float128", 1) => Limit::OnlyLast,
                        _ => Limit::None,
                    };
            }
        }
        pool.scalars = pool.types.len();
        pool
    }

    fn add_scalar(&mut self, spelling: &str, lvalues: &[&str], maker: &'static str, bits: u32) {
        let leaves = lvalues.iter().map(|&lvalue| Leaf { lvalue: lvalue.into(), maker }).collect();
        let is_promoted = spelling == "float" || (1..32).contains(&bits);
        let limit = if is_promoted { Limit::NotVariable } else { Limit::None };
        let is_floating = spelling == "float" || spelling == "double";
        self.add(
            spelling,
            Type { name: String::new(), leaves, members: Vec::new(), limit, is_floating, bits },
        );
    }

    fn add(&mut self, spelling: &str, ty: Type) {
        let name = format!("T{}", self.types.len());
        writeln!(self.definitions, "typedef {spelling} {name};").unwrap();
        self.types.push(Type { name, ..ty });
    }

    /// A scalar type. `float` and `double` are favoured, as aggregates of them have rules of their own.
    pub fn scalar(&self, rng: &mut Rng) -> &Type {
        match rng.u32(..6) {
            0 | 1 => self.floating(rng),
            2 => &self.types[rng.usize(self.vectors..self.scalars)],
            _ => &self.types[rng.usize(..self.vectors)],
        }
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
        let (Member { declaration, leaves, addressable }, limit) = match rng.u32(..25) {
            0 => (self.transparent_union(rng), Limit::FetchedAsMember),
            _ => (self.record(rng, "m"), Limit::None),
        };
        let (name, members) = (String::new(), addressable);
        let ty = Type { name, leaves, members, limit, is_floating: false, bits: 0 };
        self.add(&declaration, ty);
    }

    /// A union that is passed as its first member, an integer or a pointer, is.
    fn transparent_union(&self, rng: &mut Rng) -> Member {
        let is_plain = |ty: &&Type| matches!(ty.bits, 32 | 64) || ty.leaves[0].maker == "POINTER";
        let candidates: Vec<_> = self.types[..self.vectors].iter().filter(is_plain).collect();
        let ty = candidates[rng.usize(..candidates.len())];
        let members = format!("{0} first; {0} second;", ty.name);
        Member {
            declaration: format!("union {{ {members} }} __attribute__((transparent_union))"),
            leaves: ty.leaves_within("second"),
            addressable: Vec::new(),
        }
    }

    /// The specifier of a structure or union, whose members' names start with `prefix`.
    fn record(&self, rng: &mut Rng, prefix: &str) -> Member {
        let is_union = rng.u32(..5) == 0;
        let count =
            if rng.u32(..40) == 0 { 0 } else { [1, 1, 2, 2, 2, 3, 3, 4, 6][rng.usize(..9)] };
        let common = (rng.u32(..5) == 0).then(|| self.scalar(rng));
        let active = rng.usize(..count.max(1));
        let (mut body, mut leaves, mut addressable) = (String::new(), Vec::new(), Vec::new());
        for index in 0..count {
            let name = format!("{prefix}{index}");
            let member = match rng.u32(..12) {
                0 if prefix == "m" => self.anonymous_member(rng, &name),
                _ => self.member(rng, name, common),
            };
            body += &member.declaration;
            addressable.extend(member.addressable);
            if !is_union || index == active {
                leaves.extend(member.leaves);
            }
        }
        let keyword = if is_union { "union" } else { "struct" };
        let declaration = format!("{keyword} {{{body} }}{}", attributes(rng, 7));
        Member { declaration, leaves, addressable }
    }

    fn anonymous_member(&self, rng: &mut Rng, prefix: &str) -> Member {
        let (before, record) = (attributes(rng, 3), self.record(rng, prefix));
        Member { declaration: format!("{before} {};", record.declaration), ..record }
    }

    fn member(&self, rng: &mut Rng, name: String, common: Option<&Type>) -> Member {
        let nested =
            (self.types.len() > self.scalars && rng.u32(..4) == 0).then(|| self.aggregate(rng));
        let ty = common
            .or(nested.filter(|ty| ty.leaves.len() <= MAX_NESTED_LEAVES))
            .unwrap_or_else(|| self.scalar(rng));
        let ty = if ty.limit == Limit::NotNested { self.floating(rng) } else { ty };
        let within = |path: &str| ty.leaves_within(path);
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
        Member { declaration, leaves, addressable: Vec::from_iter(is_addressable.then_some(name)) }
    }
}

struct Member {
    declaration: String,
    leaves: Vec<Leaf>,
    /// The names that it declares, but for those of bit-fields.
    addressable: Vec<String>,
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
