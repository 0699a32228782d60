//! The opcode space, as the manuals lay it out. Nothing here comes from the tables.

use rcc_isa::x86_64::Mode;

/// The 256 opcodes of one map under one mandatory prefix. A *head* is all that precedes an opcode.
pub(super) struct Page {
    pub mode: Mode,
    /// Heads such that any instruction of the page exists with one of them.
    pub probes: Vec<Vec<u8>>,
    /// The other heads, which are tried only where a probe finds something.
    pub variants: Vec<Vec<u8>>,
    /// Whether it has a VEX, XOP or EVEX prefix.
    pub is_vector: bool,
}

const REX_W: u8 = 0x48;
const REX_B: u8 = 0x41;
pub(super) const REX2: u8 = 0xD5;
const VEX: u8 = 0xC4;
const XOP: u8 = 0x8F;
const EVEX: u8 = 0x62;
const APX_MAP: u8 = 4;

pub(super) fn pages(mode: Mode) -> Vec<Page> {
    let prefixes: [&[u8]; 4] = [&[], &[0x66], &[0xF3], &[0xF2]];
    let mut pages = Vec::new();
    for (pp, prefix) in (0..).zip(prefixes) {
        pages.extend((0..4).map(|map| legacy(mode, prefix, map)));
        pages.extend((1..8).map(|map| vex(mode, VEX, map, pp)));
        let maps = (1..8).filter(|&map| map != APX_MAP || mode == Mode::Bits64);
        pages.extend(maps.map(|map| evex(mode, map, pp)));
        pages.extend((8..11).map(|map| vex(mode, XOP, map, pp)));
    }
    // The opcode of 3DNow! follows its ModR/M byte.
    let probes = [0xC1, 0x08].map(|modrm| vec![0x0F, 0x0F, modrm]).into();
    pages.push(Page { mode, probes, variants: Vec::new(), is_vector: false });
    pages
}

fn legacy(mode: Mode, prefix: &[u8], map: u8) -> Page {
    let escape = [&[][..], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]][usize::from(map)];
    let head = |before: &[u8], rex: &[u8]| [before, prefix, rex, escape].concat();
    let (probes, mut variants) = (vec![head(&[], &[])], vec![head(&[0x67], &[])]);
    if prefix != [0x66] {
        variants.push(head(&[0x66], &[]));
    }
    if mode == Mode::Bits64 {
        variants.extend([REX_W, REX_B].map(|rex| head(&[], &[rex])));
        // With and without W, and with the fifth bit of the base or of all three registers.
        let payloads = [0x00, 0x08, 0x10, 0x78].into_iter().filter(|_| map < 2);
        variants.extend(payloads.map(|bits| [prefix, &[REX2, map << 7 | bits]].concat()));
    }
    Page { mode, probes, variants, is_vector: false }
}

/// The byte with W, `vvvv` and `pp`, for each W and with `register` in `vvvv`.
fn middles(register: u8, pp: u8) -> [u8; 2] {
    [0, 0x80].map(|w| w | (!register & 15) << 3 | pp)
}

fn vex(mode: Mode, lead: u8, map: u8, pp: u8) -> Page {
    let heads = |register| {
        let lengths = |middle| [0, 4].map(|length| vec![lead, 0xE0 | map, middle | length]);
        middles(register, pp).into_iter().flat_map(lengths).collect()
    };
    Page { mode, probes: heads(0), variants: heads(5), is_vector: true }
}

fn evex(mode: Mode, map: u8, pp: u8) -> Page {
    const B_OR_ND: u8 = 0x10;
    const NF: u8 = 4;
    const MASK: u8 = 1;
    const ZEROING: u8 = 0x80 | MASK;
    let heads = |register, lasts: &[u8]| -> Vec<_> {
        let head = |middle: u8, last: u8| vec![EVEX, 0xF0 | map, middle | 4, last | 8];
        let each_last = |middle| lasts.iter().map(move |&last| head(middle, last));
        middles(register, pp).into_iter().flat_map(each_last).collect()
    };
    let lengths = [0, 0x20, 0x40].into_iter().flat_map(|length| [length, length | B_OR_ND]);
    let lasts: Vec<_> = lengths.flat_map(|it| [0, MASK, ZEROING, NF].map(|aaa| it | aaa)).collect();
    // Some exist only at 512 bits and with a mask; in APX's map, some only with ND or NF.
    let probes = heads(0, if map == APX_MAP { &[0, B_OR_ND, NF] } else { &[0, 0x40 | MASK] });
    let variants = [heads(0, &lasts), heads(5, &[0, B_OR_ND, NF, B_OR_ND | NF])].concat();
    Page { mode, probes, variants, is_vector: true }
}

/// Whether `byte` is a prefix where an instruction starts.
pub(super) fn is_prefix(mode: Mode, byte: u8) -> bool {
    mode == Mode::Bits64 && matches!(byte, 0x40..0x50)
        || matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x64..0x68 | 0xF0 | 0xF2 | 0xF3)
}
