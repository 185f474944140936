//! The instructions that iced lacks, from `tables/x86-recent.txt`.

use super::{
    Decoder, Truncated,
    fields::Fields,
    memory::Memory,
    parts::{self, Class, Operand, Register},
    predicates,
    prefixes::Prefixes,
    translate::{ONE, ROUNDINGS, size_letter},
};
use std::{collections::HashMap, sync::LazyLock};

const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
const CL: Operand = Operand::Register(Register(Class::Byte, 1));

#[derive(Clone, Copy)]
struct Row {
    encodings: &'static str,
    prefix: &'static str,
    w: &'static str,
    digit: Option<u8>,
    name: &'static str,
    operands: &'static str,
    flags: &'static str,
}

/// By map and opcode.
static ROWS: LazyLock<HashMap<(u8, u8), Vec<Row>>> = LazyLock::new(|| {
    let mut rows = HashMap::new();
    for line in include_str!("../../tables/x86-recent.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        add_rows(line, &mut rows).expect("a well-formed row");
    }
    rows
});

fn add_rows(line: &'static str, rows: &mut HashMap<(u8, u8), Vec<Row>>) -> Option<()> {
    let mut words = line.splitn(8, ' ');
    let [encodings, map, prefix, w, opcode, names, operands, flags] =
        std::array::from_fn(|_| words.next().unwrap_or(""));
    let (first, series) = (u8::from_str_radix(opcode.get(..2)?, 16).ok()?, &opcode[2..]);
    let (count, step) = match series.strip_prefix('+').and_then(|series| series.split_once('*')) {
        Some((count, step)) => (count.parse().ok()?, step.parse().ok()?),
        None => (names.split('|').count() as u8, 0),
    };
    for (index, name) in (0..count).zip(names.split('|').cycle()).filter(|(_, name)| *name != "-") {
        let digit = series.strip_prefix('/').map(|digit| digit.parse().unwrap_or(index));
        let row = Row { encodings, prefix, w, digit, name, operands, flags };
        for low in 0..=u8::from(row.has("w")) {
            rows.entry((map.parse().ok()?, first + index * step + low)).or_default().push(row);
        }
    }
    Some(())
}

impl Row {
    fn has(&self, flag: &str) -> bool {
        self.flags.split(' ').any(|word| word == flag)
    }

    fn matches(&self, fields: &Fields) -> bool {
        self.encodings.contains(fields.encoding)
            && (self.prefix == ["np", "66", "f3", "f2"][usize::from(fields.prefix)]
                || self.prefix == "sz" && fields.prefix < 2)
            && self.w != if fields.w { "0" } else { "1" }
            && self.digit.is_none_or(|digit| digit == fields.reg & 7)
            && (fields.vvvv & 15 == 0
                || self.operands.contains('H')
                || self.operands.contains('N') && fields.b()
                || self.has("cc"))
            && (self.is_vector() || self.has("cc") || self.operands.contains("Gz") || fields.last & 0xe3 == 0)
            && !self.operands.contains(if fields.has_memory() { 'R' } else { 'M' })
    }

    /// The size of an element, and whether it may be broadcast.
    fn element(&self) -> (usize, bool) {
        let found = self
            .flags
            .split(' ')
            .find_map(|word| Some((word.get(1..)?.parse().ok()?, word.starts_with('b'))));
        found.unwrap_or((0, false))
    }

    fn is_vector(&self) -> bool {
        self.operands.contains("Gx")
            || self.operands.contains("Gs")
            || self.operands.contains("Ex")
            || self.operands.contains("Es")
    }
}

impl Decoder<'_> {
    /// Returns the length, or `None` if no row has the instruction.
    pub fn recent(&mut self, bytes: &[u8], prefixes: &mut Prefixes) -> Result<Option<usize>, Truncated> {
        let Some(fields) = Fields::read(&bytes[prefixes.length..], prefixes, self.bits) else {
            return Ok(None);
        };
        let row = ROWS
            .get(&(fields.map, fields.opcode))
            .and_then(|rows| rows.iter().find(|row| row.matches(&fields)));
        let Some(row) = row.filter(|row| self.bits == 64 || row.is_vector()) else { return Ok(None) };
        let size = match fields.prefix {
            _ if row.has("w") && fields.opcode & 1 == 0 => 1,
            _ if fields.w && self.bits == 64 => 8,
            1 => 2,
            _ => 4,
        };
        let mut at = prefixes.length + fields.modrm_offset + 1;
        for operand in row.operands.split(',').filter(|operand| fields.b() || !operand.starts_with('N')) {
            let operand = self
                .recent_operand(operand.as_bytes(), row, &fields, size, bytes, &mut at, prefixes)
                .ok_or(Truncated)?;
            self.parts.push(operand);
        }
        if row.is_vector() {
            self.name_vector(row, &fields)
        } else {
            self.name_general(row, &fields, size)
        }
        let is_plain = fields.last & 0xdf == 8
            && !fields.has_high_bits
            && self.parts.registers().all(|register| register.1 < 16);
        if row.has("marked") && fields.encoding == 'E' && is_plain {
            self.parts.marks.str("{evex} ");
        }
        if fields.encoding == 'L' {
            prefixes.used |= if fields.prefix == 1 {
                prefixes.operand_size
            } else {
                prefixes.repeat.max(prefixes.repeat_not)
            };
            if prefixes.rex != 0 {
                prefixes.use_rex();
            }
        }
        Ok(Some(at))
    }

    /// `at` is the offset after what has been read of the instruction.
    #[allow(clippy::too_many_arguments)]
    fn recent_operand(
        &mut self,
        code: &[u8],
        row: &Row,
        fields: &Fields,
        size: usize,
        bytes: &[u8],
        at: &mut usize,
        prefixes: &mut Prefixes,
    ) -> Option<Operand> {
        let &[place, kind] = code else { return Some(ONE) };
        if place == b'I' {
            let length = match kind {
                b'z' => size.min(4),
                b'd' => 4,
                _ => 1,
            };
            let raw = base::Reader::new(bytes.get(*at..)?, base::Endian::Little).uint(length)?;
            *at += length;
            let extended =
                ((raw << (64 - 8 * length)) as i64 >> (64 - 8 * length)) as u64 & u64::MAX >> (64 - 8 * size);
            return Some(Operand::Immediate(if matches!(kind, b's' | b'z') { extended } else { raw }));
        }
        let ((element, may_broadcast), length) = (row.element(), fields.vector_length());
        let general = |size| (Class::general(size), size);
        let (class, mut width) = match kind {
            b'l' => return Some(CL),
            b'v' => general(size),
            b'y' => general(if fields.w && self.bits == 64 { 8 } else { 4 }),
            b'b' => general(1),
            b'd' => general(4),
            b'q' => general(8),
            b'a' => general(prefixes.address_width(self.bits)),
            b'x' => (Class::vector(length), length),
            b'h' => (Class::vector(length / 2), length / 2),
            b's' => (Class::Xmm, element),
            b'z' => (Class::Zmm, 64),
            b'k' => (Class::Mask, element),
            _ => (Class::Tile, 0),
        };
        let number = match place {
            b'G' => fields.reg,
            b'H' | b'N' => fields.vvvv,
            _ if !fields.has_memory() && class.is_general() => fields.modrm & 7 | fields.extensions.base,
            _ if !fields.has_memory() => fields.vector_rm,
            _ => {
                if may_broadcast && fields.b() {
                    (self.parts.decorations.broadcast, width) = ((width / element) as u8, element);
                }
                let compression = if row.is_vector() { width as i64 } else { 1 };
                self.parts.memory = Memory::read(
                    &bytes[prefixes.length + fields.modrm_offset..],
                    self.bits,
                    prefixes,
                    fields.extensions,
                    compression,
                )?;
                self.parts.decorations.size_name =
                    if kind == b'o' { "OWORD" } else { parts::size_name(width) };
                prefixes.use_for_memory();
                *at += usize::from(self.parts.memory.length) - 1;
                return Some(Operand::Memory);
            }
        };
        Some(Operand::Register(Register(class, number)))
    }

    fn name_vector(&mut self, row: &Row, fields: &Fields) {
        let (parts, length) = (&mut self.parts, fields.vector_length());
        (parts.decorations.mask, parts.decorations.zeroes) = (fields.last & 7, fields.last & 0x80 != 0);
        if fields.b() && !fields.has_memory() {
            parts.decorations.rounding =
                if row.has("er") { ROUNDINGS[usize::from(fields.last >> 5 & 3)] } else { "{sae}" };
        }
        parts.name.str(row.name);
        parts.decorations.hides_length =
            row.has("narrow") && parts.registers().all(|register| register.0 != Class::Ymm);
        if parts.decorations.hides_length && fields.has_memory() && !fields.b() && !self.setup.intel {
            parts.name.byte(b"xyz"[length / 32]);
        }
        if row.has("predicate") {
            predicates::fold_into_name(parts);
        }
    }

    fn name_general(&mut self, row: &Row, fields: &Fields, size: usize) {
        let (parts, condition) = (&mut self.parts, CONDITIONS[usize::from(fields.opcode & 15)]);
        let faults_conditionally = row.name == "cmov" && (fields.nf() || !fields.b());
        parts
            .name
            .str(if faults_conditionally { "cf" } else { "" })
            .str(row.name)
            .str(if row.has("zu") && fields.b() { "zu" } else { "" });
        match row.name {
            "cmov" | "set" => parts.name.str(condition),
            "cmp" => parts.name.str(condition).str("xadd"),
            "push2" | "pop2" if fields.w => parts.name.byte(b'p'),
            _ => &mut parts.name,
        };
        if faults_conditionally && !fields.b() && fields.nf() {
            parts.operands_mut().reverse();
        }
        if row.has("cc") {
            parts.decorations.default_flags = Some(!fields.vvvv & 15);
            parts.name.str(match fields.last & 15 {
                10 => "t",
                11 => "f",
                code => CONDITIONS[usize::from(code)],
            });
        }
        if row.has("nf") && fields.nf() {
            parts.marks.str("{nf} ");
        }
        let is_shown =
            parts.registers().count() > usize::from(row.operands.ends_with("cl")) && row.name != "crc32";
        if row.operands.contains("Ev") && fields.has_memory() && !is_shown && !self.setup.intel {
            parts.name.str(size_letter(size, false));
        }
    }
}
