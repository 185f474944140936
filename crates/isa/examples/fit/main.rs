//! Works out the regular rows of a table from what GNU objdump prints, and writes `tables/NAME.fitted`.
//!
//!     cargo run --release -p elfwright-isa --example fit -- OBJDUMP NAME [LISTING]...
//!
//! It grows each row from one word by flipping bits, then looks for words that the rows get wrong, until
//! there are none. Listings from `objdump -d` supply rare words that random ones would miss.

mod emit;
mod learn;
mod oracle;
#[allow(dead_code)]
#[path = "../../build/pattern.rs"]
mod pattern;
mod shape;
mod targets;

use base::{Context, Result, Seeded};
use learn::Model;
use oracle::Oracle;
use std::{env, fs, path::Path};

const RANDOM_WORDS: usize = 400_000;
const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [objdump, name, listings @ ..] = &arguments[..] else {
        base::bail!("usage: fit OBJDUMP NAME [LISTING]...")
    };
    let target = targets::named(name).context("no such table")?;
    let tables = Path::new(env!("CARGO_MANIFEST_DIR")).join("tables");
    let oracle = Oracle::new(objdump, &target, &tables.join(format!("{name}.table")))?;
    let mut random = Seeded::new(1);
    let mut known: Vec<u32> = target.swept.clone().collect();
    for listing in listings {
        known.extend(fs::read_to_string(listing)?.lines().filter_map(word_of));
    }
    known.sort_unstable();
    known.dedup();
    let mut model = Model::new(&oracle);
    for round in 0..ROUNDS {
        for profile in 0..target.learned_profiles {
            let count = if profile == 0 { RANDOM_WORDS } else { RANDOM_WORDS / 4 };
            let mut words: Vec<u32> = (0..count).map(|_| (target.confine)(random.u64() as u32)).collect();
            words.extend(if round == 0 { &known[..] } else { &[] });
            let mistakes = model.refine(profile, words)?;
            eprintln!("round {round}, profile {profile}: {mistakes} mistakes, {} rows", model.rows.len());
        }
    }
    model.probe_remaining_profiles()?;
    Ok(fs::write(tables.join(format!("{name}.fitted")), emit::table(&model.rows, &oracle))?)
}

fn word_of(line: &str) -> Option<u32> {
    let digits = line.split('\t').nth(1)?.replace(' ', "");
    u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 8)
}
