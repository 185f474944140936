//! The bit pattern of a table row, the fields that its letters name, and the conditions on them.

/// The most significant bit first: `0` and `1` are fixed, a letter belongs to a field, `.` is ignored.
pub struct Pattern(Vec<char>);

/// Bits of the instruction, joined and then adjusted: `-ab0*4+8%32`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// For each run: its lowest bit in the instruction, its width, and its lowest bit in the value.
    pub runs: Vec<(u32, u32, u32)>,
    pub sign_bit: Option<u32>,
    pub constant_bits: i64,
    pub scale: i64,
    pub offset: i64,
    /// A power of two, or zero for none.
    pub modulus: i64,
}

/// `left=right` or `left!=right`.
pub struct Condition {
    pub left: Field,
    pub right: Field,
    pub equal: bool,
}

/// A row's pattern, syntax and conditions.
pub fn split_row(line: &str) -> Result<(Pattern, &str, Vec<Condition>), String> {
    let (pattern, rest) = line.split_once(' ').ok_or("expected a pattern and a syntax")?;
    let pattern = Pattern(pattern.chars().filter(|&symbol| symbol != '_').collect());
    if !matches!(pattern.0.len(), 16 | 32) {
        return Err(format!("the pattern has {} bits", pattern.0.len()));
    }
    let (syntax, conditions) = rest.split_once(" if ").unwrap_or((rest, ""));
    let conditions =
        conditions.split_whitespace().map(|text| pattern.condition(text)).collect::<Result<_, _>>()?;
    Ok((pattern, syntax.trim(), conditions))
}

impl Pattern {
    fn bits_of(&self, symbol: char) -> u32 {
        self.0.iter().fold(0, |bits, &found| bits << 1 | u32::from(found == symbol))
    }

    /// A 16-bit pattern matches a word whose upper half is zero.
    pub fn mask(&self) -> u32 {
        self.bits_of('0') | self.value() | u32::MAX.unbounded_shl(self.0.len() as u32)
    }

    pub fn value(&self) -> u32 {
        self.bits_of('1')
    }

    pub fn field(&self, text: &str) -> Result<Field, String> {
        let (is_signed, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (letters, mut rest) = text.split_at(text.find(['*', '+', '-', '%']).unwrap_or(text.len()));
        let mut field = Field::constant(0);
        let mut width = 0;
        for letter in letters.chars().rev() {
            if let Some(digit) = letter.to_digit(2) {
                field.constant_bits |= i64::from(digit) << width;
                width += 1;
                continue;
            }
            let mut bits = self.bits_of(letter);
            if bits == 0 {
                return Err(format!("the pattern has no field '{letter}'"));
            }
            while bits != 0 {
                let low = bits.trailing_zeros();
                let run = (bits >> low).trailing_ones();
                field.runs.push((low, run, width));
                width += run;
                bits &= u32::MAX.unbounded_shl(low + run);
            }
        }
        field.sign_bit = is_signed.then(|| width - 1);
        while let Some(operator) = rest.chars().next() {
            let end =
                rest.get(2..).and_then(|tail| tail.find(['+', '-', '%'])).map_or(rest.len(), |at| at + 2);
            let number: i64 = rest[1..end].parse().map_err(|_| format!("bad number in '{text}'"))?;
            match operator {
                '*' => field.scale = number,
                '+' => field.offset = number,
                '-' => field.offset = -number,
                _ => field.modulus = number,
            }
            rest = &rest[end..];
        }
        Ok(field)
    }

    fn condition(&self, text: &str) -> Result<Condition, String> {
        let (left, right) = text.split_once('=').ok_or(format!("'{text}' is no comparison"))?;
        let right = right.parse().map(Field::constant).or_else(|_| self.field(right))?;
        Ok(Condition { left: self.field(left.trim_end_matches('!'))?, right, equal: !left.ends_with('!') })
    }
}

impl Field {
    pub fn constant(offset: i64) -> Self {
        Self { runs: Vec::new(), sign_bit: None, constant_bits: 0, scale: 1, offset, modulus: 0 }
    }
}
