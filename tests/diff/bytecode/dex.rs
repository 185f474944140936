use super::{compared, leb, places};
use crate::support::{assert_has, text};
use diff::Class;

/// A file with one class, whose method `eat` loads a word, branches, calls a method, and has a switch and a handler.
#[derive(Clone, Copy)]
struct Source {
    /// A string, type and method that come first, and so renumber the others.
    has_more: bool,
    is_jumbo: bool,
    word: &'static str,
    callee: &'static str,
    constant: u16,
    /// Added to the target of the branch, of the switch, and of the handler, and to the address of the line.
    slips: [u16; 4],
}

const BASE: Source =
    Source { has_more: false, is_jumbo: false, word: "apple", callee: "eat", constant: 3, slips: [0; 4] };
const RENUMBERED: Source = Source { has_more: true, is_jumbo: true, ..BASE };

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

fn units(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

impl Source {
    fn code(&self, word: u16, callee: u16, debug: usize) -> Vec<u8> {
        let [branch, case, handler, _] = self.slips;
        let load: &[u16] = if self.is_jumbo { &[0x1b, word, 0] } else { &[0x1a, word] };
        let after = 5 + load.len() as u16;
        // A switch and a branch, both over the load; then two `nop`s, a constant, a call and a return.
        let table = (after + 8).next_multiple_of(2);
        let mut code = [&[0x2b, table, 0, 0x38, after - 3 + branch], load].concat();
        code.extend([0, 0, 0x13, self.constant, 0x71, callee, 0, 0x0e]);
        code.resize(table.into(), 0);
        code.extend([0x100, 1, 0, 0, after + case, 0]);
        let header = [units(&[1, 0, 0, 1]), words(&[debug, code.len()])].concat();
        [header, units(&code), units(&[0, 0, after, 1]), vec![1, 0, (after + handler) as u8]].concat()
    }

    fn build(&self) -> Vec<u8> {
        let more = usize::from(self.has_more);
        let strings = &["A", "LS;", "V", "apple", "eat", "melon", "peel"][1 - more..];
        let string = |text: &str| strings.iter().position(|&string| string == text).unwrap();
        let types: Vec<_> = ["A", "LS;", "V"][1 - more..].iter().map(|name| string(name)).collect();
        let methods = &["A", "eat", "peel"][1 - more..];
        let method = |name: &str| methods.iter().position(|&method| method == name).unwrap();

        let mut file = vec![0; 112];
        let mut add = |bytes: &[u8]| {
            let start = file.len().next_multiple_of(4);
            file.resize(start, 0);
            file.extend(bytes);
            start
        };
        let offsets: Vec<_> =
            strings.iter().map(|text| add(&[&leb(text.len()), text.as_bytes(), &[0]].concat())).collect();
        let line_at = 7 + u8::from(self.is_jumbo) + self.slips[3] as u8;
        let debug = add(&[7, 0, 14 + 15 * line_at, 0]);
        let code = add(&self.code(string(self.word) as u16, method(self.callee) as u16, debug));
        let members = add(&[vec![0, 0, 1, 0, method("eat") as u8, 9], leb(code)].concat());
        let none = u32::MAX as usize;
        let method_rows = methods.iter().flat_map(|name| [more, string(name)]).collect::<Vec<_>>();
        let tables = words(&[
            strings.len(),
            add(&words(&offsets)),
            types.len(),
            add(&words(&types)),
            1,
            add(&words(&[string("V"), more + 1, 0])),
            0,
            0,
            methods.len(),
            add(&words(&method_rows)),
            1,
            add(&words(&[more, 1, none, 0, none, 0, members, 0])),
        ]);
        let size = words(&[file.len()]);
        [b"dex\n035\0", &file[8..32], &size, &file[36..56], &tables, &file[104..]].concat()
    }
}

#[test]
fn other_indexes_and_longer_loads_are_derived() {
    for source in [Source { has_more: true, ..BASE }, RENUMBERED] {
        let report = compared(&BASE.build(), &source.build());
        assert_eq!(places(&report), "strings");
        assert!(report.ledger[Class::Derived] > 2 * BASE.code(0, 0, 0).len() as u64);
        assert!(report.ledger[Class::Changed] < 50, "{}", text(&report));
    }
}

#[test]
fn a_change_is_named_with_or_without_renumbering() {
    for (base, others) in [(BASE, ""), (RENUMBERED, "strings, ")] {
        let plants = [
            (Source { word: "melon", ..base }, "+  const-string 00, melon"),
            (Source { callee: "peel", ..base }, "+  invoke-static 00, LS;->peel:()V"),
            (Source { constant: 4, ..base }, "+  const/16 00, 0x4"),
            (Source { slips: [1, 0, 0, 0], ..base }, "-  if-eqz 00, by 4\n│ +  if-eqz 00, by 5"),
            (Source { slips: [0, 1, 0, 0], ..base }, "+    000101000000000008000000"),
            (Source { slips: [0, 0, 1, 0], ..base }, "+    catch all at 8"),
            (
                Source { slips: [0, 0, 0, 1], ..base },
                "(the same code)\n│ -  debug: +7 line 7\n│ +  debug: +8 line 7",
            ),
        ];
        for (source, shown) in plants {
            let report = compared(&BASE.build(), &source.build());
            assert_eq!(places(&report), format!("{others}class LS;"));
            assert_has(&text(&report), &[shown]);
        }
    }
}

#[test]
fn a_branch_into_a_long_load_is_not_one_past_it() {
    let mut into = RENUMBERED.build();
    let branch = into.windows(4).position(|bytes| bytes == units(&[0x38, 5])).unwrap();
    into[branch + 2] = 4;
    assert_eq!(places(&compared(&BASE.build(), &into)), "strings, class LS;");
}
