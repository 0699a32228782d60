//! Random types for objects that are initialized, and the code that reads all of such an object.
//!
//! A union is read through each of its members. So within one there is no padding, whose value is
//! unspecified, and no address, which differs from one build to the next.

use fastrand::Rng;

const INTEGERS: [&str; 5] = ["char", "unsigned char", "short", "int", "long long"];

pub enum Shape {
    Number(&'static str),
    Pointer,
    /// Its width.
    Bits(u32),
    Array(Box<Shape>, usize),
    Record(Record),
}

pub struct Record {
    pub is_union: bool,
    /// An anonymous record has an empty name.
    pub members: Vec<(String, Shape)>,
    /// How it is spelled: by a typedef name, unless it is anonymous.
    pub spelling: String,
}

/// Makes types, and collects their definitions.
pub struct Shapes {
    pub rng: Rng,
    pub definitions: String,
    pub names: usize,
}

impl Shapes {
    fn name(&mut self, prefix: char) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// An array or a record, at most `depth` levels deep.
    pub fn aggregate(&mut self, depth: u32, is_in_union: bool) -> Shape {
        if self.rng.u32(..5) < 2 {
            return Shape::Array(Box::new(self.any(depth - 1, is_in_union)), self.rng.usize(1..5));
        }
        let mut record = self.record(depth, is_in_union);
        let name = self.name('T');
        self.definitions += &format!("typedef {} {name};\n", record.spelling);
        record.spelling = name;
        Shape::Record(record)
    }

    fn any(&mut self, depth: u32, is_in_union: bool) -> Shape {
        match self.rng.u32(..12) {
            0..7 if depth > 0 => self.aggregate(depth, is_in_union),
            0 | 7 => Shape::Array(Box::new(Shape::Number("char")), self.rng.usize(2..7)),
            8 if !is_in_union => Shape::Pointer,
            9 if !is_in_union => Shape::Number(["float", "double", "_Bool"][self.rng.usize(..3)]),
            _ => Shape::Number(INTEGERS[self.rng.usize(..INTEGERS.len())]),
        }
    }

    fn record(&mut self, depth: u32, is_in_union: bool) -> Record {
        let (is_union, mut members, mut body) = (self.rng.u32(..3) == 0, Vec::new(), String::new());
        let is_shared = is_union || is_in_union;
        for _ in 0..self.rng.usize(1..5) {
            let name = self.name('m');
            let member = match self.rng.u32(..8) {
                0 if depth > 1 => (String::new(), Shape::Record(self.record(depth - 1, is_shared))),
                1 if !is_shared => (name, Shape::Bits(self.rng.u32(2..=32))),
                _ => (name, self.any(depth - 1, is_shared)),
            };
            body += &format!(" {};", member.1.declare(&member.0));
            if !is_shared && self.rng.u32(..10) == 0 {
                body += &format!(" int : {};", self.rng.u32(..4));
            }
            members.push(member);
        }
        let keyword = if is_union { "union" } else { "struct" };
        let packing = if is_shared { " __attribute__((packed))" } else { "" };
        Record { is_union, members, spelling: format!("{keyword}{packing} {{{body} }}") }
    }
}

impl Shape {
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Number(spelling) => format!("{spelling} {name}"),
            Self::Pointer => format!("const char *{name}"),
            Self::Bits(width) => format!("int {name} : {width}"),
            Self::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Self::Record(record) => format!("{} {name}", record.spelling),
        }
    }

    /// The element or member at `position`.
    pub fn part(&self, position: usize) -> Option<&Self> {
        match self {
            Self::Array(element, length) => (position < *length).then_some(element),
            Self::Record(record) => record.members.get(position).map(|(_, shape)| shape),
            _ => None,
        }
    }

    /// Statements that hand each scalar of `object` to `see`.
    pub fn read(&self, object: &str) -> String {
        match self {
            Self::Number(_) | Self::Bits(_) => format!("see({object});"),
            Self::Pointer => format!("see({object} ? {object} - text : -1);"),
            Self::Array(element, length) => {
                let index = format!("i{}", object.len());
                let body = element.read(&format!("{object}[{index}]"));
                format!("for (int {index} = 0; {index} < {length}; {index}++) {{ {body} }}")
            }
            Self::Record(record) => {
                let read = |(name, shape): &(String, Self)| match name.as_str() {
                    "" => shape.read(object),
                    _ => shape.read(&format!("{object}.{name}")),
                };
                record.members.iter().map(read).collect()
            }
        }
    }
}
