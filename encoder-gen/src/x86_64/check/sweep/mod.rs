//! Chooses the operands with which a form is checked.
//!
//! Each dimension (pairs of registers, addressing shapes, immediates, masks, APX's registers) is
//! covered in full, while the operands outside it are drawn at random from a fixed seed.

mod addresses;

use fastrand::Rng;

use super::case::{Address, AddressBase, Case, HIGH_BYTE, Standing, Value};
use crate::x86_64::{
    Class, Embedded, Form, Kind, MAX_OPERANDS, Masking, Mode, Operand, Space, Table,
};

/// How many tries the random operands get to make a case legal and its form the preferred one.
const TRIES: usize = 12;
/// How many points of each dimension a quick sweep takes.
const QUICK_POINTS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Quick,
    Full,
}

struct Sweep<'t> {
    table: &'t Table,
    index: usize,
    form: &'t Form,
    rivals: &'t [usize],
    mode: Mode,
    depth: Depth,
    /// The registers that each operand can be.
    registers: Vec<Vec<Value>>,
    rng: Rng,
    cases: Vec<Case>,
}

pub(super) fn sweep(
    table: &Table,
    index: usize,
    rivals: &[usize],
    mode: Mode,
    depth: Depth,
) -> Vec<Case> {
    let form = &table.forms[index];
    if !form.modes.has(mode) {
        return Vec::new();
    }
    let registers =
        form.operands.iter().map(|it| registers(it, form.encoding.space, mode)).collect();
    let (rng, cases) = (Rng::with_seed(index as u64), Vec::new());
    let mut sweep = Sweep { table, index, form, rivals, mode, depth, registers, rng, cases };
    sweep.cover(&[()], |_, ()| {});
    sweep.register_pairs();
    sweep.constants();
    sweep.decorations();
    let memory = form.operands.iter().position(|it| it.kind.memory().is_some());
    if let Some(position) = memory {
        sweep.addresses(position);
    }
    if mode == Mode::Bits64 && form.reaches_extended() {
        sweep.extended_registers(memory);
    }
    sweep.cases
}

/// The registers that an operand can be, short of `r16` to `r31`.
fn registers(
    &Operand { kind, access, group, .. }: &Operand,
    space: Space,
    mode: Mode,
) -> Vec<Value> {
    let is_64 = mode == Mode::Bits64;
    let mut numbers: Vec<u8> = match (kind, kind.class()) {
        (_, None) => Vec::new(),
        (Kind::Fixed(_, number), _) => vec![number],
        (_, Some(Class::Gpr8)) => {
            (0..if is_64 { 16 } else { 4 }).chain(HIGH_BYTE + 4..HIGH_BYTE + 8).collect()
        }
        (_, Some(Class::St | Class::Mmx | Class::Kreg | Class::Dr | Class::Tmm)) => {
            (0..8).collect()
        }
        (_, Some(Class::Cr)) => vec![0, 2, 3, 4, 8],
        // Only a far branch can load cs.
        (_, Some(Class::Segment)) if access.writes() => vec![0, 2, 3, 4, 5],
        (_, Some(Class::Segment)) => (0..6).collect(),
        (_, Some(class)) if class.is_vector() && space == Space::Evex => (0..32).collect(),
        _ => (0..16).collect(),
    };
    numbers.retain(|number| (is_64 || number & !HIGH_BYTE < 8) && number.is_multiple_of(group));
    numbers.into_iter().filter_map(|number| Some(Value::Reg(kind.class()?, number))).collect()
}

/// Every value of an 8-bit immediate, the edges of a wider one, and distances for a jump.
fn constants(kind: Kind) -> Vec<Value> {
    match kind {
        Kind::Const(value) => vec![Value::Imm(value.into())],
        Kind::Imm(4, _) => (0..16).map(Value::Imm).collect(),
        Kind::Imm(bits, width) => {
            let powers = [7, 8, 15, 16, 31, 32, 63].map(|power| 1i128 << power);
            let edges = powers.into_iter().flat_map(|it| [it - 1, it, -it, -it - 1]);
            let signed = edges.chain(-128..if bits == 8 { 128 } else { -127 }).chain([0, 1, -1]);
            let signed = signed.filter(|it| (-1 << (bits - 1)..1 << (bits - 1)).contains(it));
            // A negative number can also be written as the unsigned one with the same bits.
            let spellings = signed.flat_map(|it| [it, it.rem_euclid(1 << width)]);
            let mut values: Vec<_> = spellings.map(|it| it as i64).collect();
            values.sort_unstable();
            values.dedup();
            values.into_iter().map(Value::Imm).collect()
        }
        Kind::Rel(8) => {
            [0, 1, 127].map(Value::Ahead).into_iter().chain([0, 125].map(Value::Behind)).collect()
        }
        Kind::Rel(_) => {
            vec![Value::Ahead(128), Value::Ahead(300), Value::Behind(127), Value::Symbol]
        }
        Kind::Moffs(_) => [0, 1 << 31, 0x0123_4567_89AB_CDEF, u64::MAX].map(Value::Absolute).into(),
        _ => Vec::new(),
    }
}

impl Sweep<'_> {
    /// Adds a case for each point, or for a few of them; `place` writes one into a random case.
    fn cover<T: Copy>(&mut self, points: &[T], place: impl Fn(&mut Case, T)) {
        let step = match self.depth {
            Depth::Full => 1,
            Depth::Quick => points.len().div_ceil(QUICK_POINTS).max(1),
        };
        for stretch in points.chunks(step) {
            let point = stretch[self.rng.usize(..stretch.len())];
            let mut best = None;
            for _ in 0..TRIES {
                let mut case = self.random_case();
                place(&mut case, point);
                if case.is_legal(self.form) {
                    case.standing = case.standing(self.table, self.rivals);
                    best = Some(case);
                    if case.standing == Standing::Preferred {
                        break;
                    }
                }
            }
            self.cases.extend(best);
        }
    }

    /// Registers wherever they can stand, and no decoration that can be left out.
    fn random_case(&mut self) -> Case {
        let mut values = [Value::None; MAX_OPERANDS];
        for (position, operand) in self.form.operands.iter().enumerate() {
            let registers = &self.registers[position];
            values[position] = match operand.kind {
                _ if !registers.is_empty() => registers[self.rng.usize(..registers.len())],
                Kind::Imm(4, _) => Value::Imm(self.rng.i64(0..16)),
                Kind::Imm(bits, _) => Value::Imm(self.rng.i64(..) >> (64 - bits)),
                Kind::Indirect(..) => Value::None,
                kind if kind.memory().is_some() => Value::Mem(self.random_address(kind)),
                kind => self.constants_of(kind)[0],
            };
        }
        let needs_mask = self.form.encoding.masking == Masking::Required;
        Case {
            form: self.index,
            mode: self.mode,
            values,
            prefix: None,
            mask: if needs_mask { self.rng.u8(1..8) } else { 0 },
            zeroes: false,
            broadcasts: false,
            embedded: Embedded::None,
            rounding: 0,
            standing: Standing::Preferred,
        }
    }

    /// Outside 64-bit mode, the address that follows an opcode is one like any other.
    fn constants_of(&self, kind: Kind) -> Vec<Value> {
        if !matches!(kind, Kind::Moffs(_)) || self.mode == Mode::Bits64 {
            return constants(kind);
        }
        let (base, bits) = (AddressBase::None, self.mode.bits());
        let address = |(displacement, segment)| {
            Value::Mem(Address { base, index: None, scale: 1, displacement, segment, bits })
        };
        [(0, None), (0x1234, Some(4)), (-1, None), (-1 << (bits - 1), None)].map(address).into()
    }

    /// Each of `r16` to `r31` in each place, first alone and then with others of them elsewhere.
    fn extended_registers(&mut self, memory: Option<usize>) {
        let is_general = |it: &Operand| matches!(it.kind, Kind::Reg(class) | Kind::RegMem(class, _) if class.is_general());
        let operands = self.form.operands.iter().enumerate();
        let places: Vec<_> =
            operands.filter(|(_, it)| is_general(it)).map(|(place, _)| place).collect();
        let numbers = Vec::from_iter(16..32);
        let raise = |value: &mut Value, to: u8| {
            if let Value::Reg(_, number) = value {
                *number = to;
            }
        };
        for &place in &places {
            self.cover(&numbers, |case, number| raise(&mut case.values[place], number));
        }
        let raise_all = |case: &mut Case, seed: u8| {
            for (step, &place) in (1..).zip(&places) {
                raise(&mut case.values[place], 16 + (seed + 5 * step) % 16);
            }
        };
        if places.len() > 1 {
            self.cover(&numbers, raise_all);
        }
        let Some(position) = memory else { return };
        let kind = self.form.operands[position].kind;
        let mut addresses = Vec::new();
        for number in numbers {
            let base = Address { base: AddressBase::Reg(number), ..self.random_address(kind) };
            addresses.push((base, number));
            if !matches!(kind, Kind::Vsib(..)) {
                let index = Some((Class::Gpr64, 47 - number));
                addresses.push((Address { index, ..self.random_address(kind) }, number));
                addresses.push((Address { index, displacement: 0, ..base }, number));
                addresses
                    .push((Address { index: None, scale: 1, displacement: 0, ..base }, number));
            }
        }
        self.cover(&addresses, |case, (address, number)| {
            if number % 2 == 0 {
                raise_all(case, number);
            }
            case.values[position] = Value::Mem(address);
        });
    }

    /// All pairs of registers for each two operands. With three of one count, a Latin square
    /// covers the three pairs at once.
    fn register_pairs(&mut self) {
        let sets = self.registers.clone();
        let open: Vec<_> = (0..sets.len()).filter(|&it| sets[it].len() > 1).collect();
        let pairs = |a: usize, b: usize| -> Vec<_> {
            let count = sets[b].len();
            (0..sets[a].len() * count).map(|it| (it / count, it % count)).collect()
        };
        match open[..] {
            [a] => self.cover(&sets[a], |case, register| case.values[a] = register),
            [a, b, c] if sets[a].len() == sets[b].len() && sets[b].len() == sets[c].len() => {
                self.cover(&pairs(a, b), |case, (x, y)| {
                    (case.values[a], case.values[b]) = (sets[a][x], sets[b][y]);
                    case.values[c] = sets[c][(x + y) % sets[c].len()];
                });
            }
            _ => {
                for (a, b) in open.iter().flat_map(|&a| open.iter().map(move |&b| (a, b))) {
                    if a < b {
                        self.cover(&pairs(a, b), |case, (x, y)| {
                            (case.values[a], case.values[b]) = (sets[a][x], sets[b][y]);
                        });
                    }
                }
            }
        }
    }

    fn constants(&mut self) {
        for (position, operand) in self.form.operands.iter().enumerate() {
            self.cover(&self.constants_of(operand.kind), |case, value| {
                case.values[position] = value
            });
        }
    }

    fn masks(&self) -> Vec<(u8, bool)> {
        let zeroings: &[bool] = match self.form.encoding.masking {
            Masking::None => &[],
            Masking::Merge | Masking::Required => &[false],
            Masking::MergeOrZero => &[false, true],
        };
        zeroings.iter().flat_map(|&zeroes| (1..8).map(move |mask| (mask, zeroes))).collect()
    }

    fn decorations(&mut self) {
        let form = self.form;
        self.cover(&self.masks(), |case, mask| (case.mask, case.zeroes) = mask);
        let modes = match form.encoding.embedded {
            Embedded::None => 0..0,
            Embedded::Sae => 0..1,
            Embedded::Rounding => 0..4,
        };
        for mask in self.masks().last().copied().into_iter().chain([(0, false)]) {
            self.cover(&Vec::from_iter(modes.clone()), |case, mode| {
                (case.embedded, case.rounding) = (form.encoding.embedded, mode);
                (case.mask, case.zeroes) = mask;
            });
        }
        if form.memory().is_none() {
            self.cover(&form.prefixes, |case, prefix| case.prefix = Some(prefix));
        }
    }

    fn addresses(&mut self, position: usize) {
        let form = self.form;
        let kind = form.operands[position].kind;
        let place = move |case: &mut Case, address| case.values[position] = Value::Mem(address);
        let shapes = self.shapes(kind);
        self.cover(&shapes, place);
        let unit = i32::from(form.disp8_unit());
        let edges = self.displacement_edges(kind, unit);
        self.cover(&edges, place);
        let unusual = self.unusual_addresses(kind);
        self.cover(&unusual, place);
        for &prefix in &form.prefixes {
            self.cover(&edges, |case, address| {
                place(case, address);
                case.prefix = Some(prefix);
            });
        }
        // Memory cannot be zeroed, and only a destination has a mask.
        let masks = self.masks().into_iter().filter(|&(_, zeroes)| !(zeroes && position == 0));
        let masked: Vec<_> = masks.zip(edges).collect();
        self.cover(&masked, |case, (mask, address)| {
            place(case, address);
            (case.mask, case.zeroes) = mask;
        });
        if form.encoding.broadcasts {
            let edges = self.displacement_edges(kind, i32::from(form.encoding.element_bits() / 8));
            for mask in self.masks().last().copied().into_iter().chain([(0, false)]) {
                self.cover(&edges, |case, address| {
                    place(case, address);
                    (case.broadcasts, (case.mask, case.zeroes)) = (true, mask);
                });
            }
        }
        for (other, constants) in form.operands.iter().map(|it| constants(it.kind)).enumerate() {
            let values = [self.registers[other].clone(), constants].concat();
            let address = self.random_address(kind);
            let index = if address.bits == 16 { 6 } else { 1 };
            let address = Address {
                base: AddressBase::Reg(3),
                index: address.index.map(|(class, _)| (class, index)),
                ..address
            };
            if other != position {
                self.cover(&values, |case, value| {
                    place(case, address);
                    case.values[other] = value;
                });
            }
        }
    }
}
