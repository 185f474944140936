use super::{compared, leb, places};
use crate::support::{assert_has, kinds, text};
use base::Seeded;
use diff::{Class, Report};

/// A module whose functions refer to one another by name. Only `main` has its name in the file, as an export.
#[derive(Clone)]
struct Source {
    /// Each function's name and instructions.
    functions: Vec<(String, String)>,
    table: Vec<&'static str>,
    /// The number of parameters of each type. The functions have none.
    types: Vec<usize>,
    /// Each global's first value, by which instructions name it.
    globals: Vec<usize>,
    custom: Option<(&'static str, &'static str)>,
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&leb(bytes.len()), bytes].concat()
}

fn list(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let items: Vec<_> = items.into_iter().collect();
    [leb(items.len()), items.concat()].concat()
}

impl Source {
    fn new() -> Self {
        let functions = [
            ("main", "call:left call:right global:7 indirect:1 const:5 const:70000"),
            ("left", "call:one"),
            ("right", "call:two"),
            ("one", "const:1 resume:3"),
            ("two", "const:2 ref:one"),
        ];
        let functions = functions.map(|(name, code)| (name.into(), code.into())).into();
        Self { functions, table: vec!["one", "two"], types: vec![0, 1], globals: vec![7, 9], custom: None }
    }

    fn index(&self, name: &str) -> Vec<u8> {
        leb(self.functions.iter().position(|function| function.0 == name).unwrap())
    }

    fn instruction(&self, function: &str, word: &str) -> Vec<u8> {
        let (operation, operand) = word.split_once(':').unwrap();
        let number = || operand.parse::<usize>().unwrap();
        let position = |among: &[usize]| leb(among.iter().position(|&item| item == number()).unwrap());
        let slot = 4096 + self.table.iter().position(|&name| name == function).unwrap_or(0);
        match operation {
            "call" => [vec![0x10], self.index(operand)].concat(),
            "ref" => [vec![0xd2], self.index(operand)].concat(),
            "global" => [vec![0x23], position(&self.globals)].concat(),
            "indirect" => [vec![0x11], position(&self.types), vec![0]].concat(),
            "const" => [vec![0x41], leb(number())].concat(),
            "resume" => [vec![0x42], leb(slot << 16 | number()), vec![0x37, 3, 0]].concat(),
            _ => vec![number() as u8],
        }
    }

    fn build(&self) -> Vec<u8> {
        let code = |(name, code): &(String, String)| {
            let instructions = code.split(' ').flat_map(|word| self.instruction(name, word));
            sized(&[vec![0], instructions.collect(), vec![0x0b]].concat())
        };
        let plain = self.types.iter().position(|&count| count == 0).unwrap();
        let elements = [b"\0\x41\x80\x20\x0b".to_vec(), list(self.table.iter().map(|name| self.index(name)))];
        let mut sections = vec![
            (
                1,
                list(
                    self.types.iter().map(|&count| [vec![0x60], sized(&vec![0x7f; count]), vec![0]].concat()),
                ),
            ),
            (3, list(self.functions.iter().map(|_| leb(plain)))),
            (
                6,
                list(
                    self.globals.iter().map(|&value| [vec![0x7f, 1, 0x41], leb(value), vec![0x0b]].concat()),
                ),
            ),
            (7, list([[sized(b"main"), vec![0], self.index("main")].concat()])),
            (9, list([elements.concat()])),
            (10, list(self.functions.iter().map(code))),
        ];
        sections
            .extend(self.custom.map(|(name, text)| (0, [&sized(name.as_bytes()), text.as_bytes()].concat())));
        let sections = sections.into_iter().flat_map(|(id, bytes)| [vec![id], sized(&bytes)].concat());
        b"\0asm\x01\0\0\0".iter().copied().chain(sections).collect()
    }

    fn replace(&mut self, old: &str, new: &str) {
        self.functions.iter_mut().for_each(|function| function.1 = function.1.replace(old, new));
    }

    /// Gives every function, type and global another index.
    fn renumber(&mut self) {
        self.functions.insert(0, ("new".into(), "byte:1".into()));
        self.types.insert(0, 2);
        self.globals.insert(0, 3);
    }

    fn against(&self, edit: impl FnOnce(&mut Self)) -> Report {
        let mut edited = self.clone();
        edit(&mut edited);
        compared(&self.build(), &edited.build())
    }
}

#[test]
fn what_is_added_does_not_change_what_it_renumbers() {
    let report = Source::new().against(Source::renumber);
    assert_eq!(places(&report), "type section, global section, function 0");
    assert_has(&text(&report), &["1 function added", "+nop"]);
    assert!(report.ledger[Class::Derived] >= 7 * 2 * 2);
}

#[test]
fn a_change_is_named_with_or_without_renumbering() {
    let plants = [
        ("call:right", "call:left", "function main", "-call 2\n│ +call "),
        ("ref:one", "ref:two", "function 4", "-ref.func 3\n│ +ref.func "),
        ("global:7", "global:9", "function main", "-global.get 0\n│ +global.get "),
        ("indirect:1", "indirect:0", "function main", "-call_indirect 1 0 <(func (param i32))>"),
        ("const:5", "const:6", "function main", "-i32.const 5\n│ +i32.const 6"),
        ("const:70000", "const:70016", "function main", "-i32.const 70000\n│ +i32.const 70016"),
        ("const:2 ", "const:2 byte:26 ", "function 4", " i32.const 2\n│ +drop"),
    ];
    for (old, new, place, shown) in plants {
        let alone = Source::new().against(|source| source.replace(old, new));
        assert_eq!(places(&alone), place);
        let among_others = Source::new().against(|source| {
            source.replace(old, new);
            source.renumber();
        });
        assert_eq!(places(&among_others), format!("type section, global section, {place}, function 0"));
        [alone, among_others].iter().for_each(|report| assert_has(&text(report), &[shown]));
    }
}

#[test]
fn equal_bytes_that_reach_another_function_are_a_change() {
    let report = Source::new().against(|source| {
        source.renumber();
        source.replace("call:right", "call:left");
    });
    assert_has(&text(&report), &["-call 2\n│ +call 2 (was 1)"]);
}

#[test]
fn another_order_is_harmless_only_if_all_references_are_checked() {
    let reversed = |source: &Source| kinds(&source.against(|source| source.functions.reverse()));
    assert_eq!(reversed(&Source::new()), "link-order");
    assert_eq!(reversed(&Source { custom: Some(("linking", "\x02")), ..Source::new() }), "data");
    let mut unreadable = Source::new();
    unreadable.replace("const:2 ", "byte:39 ");
    assert_eq!(reversed(&unreadable), "data");
    assert_eq!(
        places(&Source::new().against(|source| source.table.reverse())),
        "element section, function 3"
    );
}

#[test]
fn a_return_address_of_go_follows_its_function() {
    let from_go = Source { custom: Some(("producers", "Go cmd/compile")), ..Source::new() };
    let moved = |source: &mut Source| source.table.insert(0, "left");
    assert_eq!(places(&from_go.against(moved)), "element section");
    assert_eq!(places(&Source::new().against(moved)), "element section, function 3");
    let to_another_place = from_go.against(|source| {
        moved(source);
        source.replace("resume:3", "resume:4");
    });
    assert_eq!(places(&to_another_place), "element section, function 3");
}

#[test]
fn constants_that_shift_together_are_listed_apart_and_are_still_data() {
    let constants =
        |first: usize| (0..8).map(|step| format!("const:{} ", first + 100 * step)).collect::<String>();
    let mut source = Source::new();
    source.replace("const:1 ", &constants(2000));
    let report = source.against(|source| {
        source.replace(&constants(2000), &constants(2016));
        source.replace("const:70000", "const:70001");
    });
    assert_eq!((&*kinds(&report), &*places(&report)), ("data", "function main, function 3"));
    let report = text(&report);
    let (changed, shifted) = report.split_once("├── shifted constants").unwrap();
    assert_has(changed, &[" i32.const 5\n│ -i32.const 70000\n│ +i32.const 70001"]);
    (0..8).for_each(|step| assert_has(shifted, &[&format!(": i32.const {}\n", 2016 + 100 * step)]));
}

#[test]
fn no_other_call_hides_in_another_order() {
    let mut random = Seeded::new(1);
    for _ in 0..200 {
        // Each calls the next, so no two can stand in for each other, though many have equal instructions.
        let count = 3 + random.below(12);
        let name = |number: usize| if number == 0 { "main".into() } else { format!("f{number}") };
        let targets: Vec<_> = (0..count).map(|_| random.below(count)).collect();
        let function = |number: usize, target: usize| {
            (name(number), format!("call:{} call:{}", name((number + 1) % count), name(target)))
        };
        let functions = (0..count).map(|number| function(number, targets[number])).collect();
        let source = Source { functions, table: Vec::new(), ..Source::new() };
        let mut shuffled = source.clone();
        shuffled.functions.rotate_left(1 + random.below(count - 1));
        assert_eq!(kinds(&compared(&source.build(), &shuffled.build())), "link-order");

        let caller = random.below(count);
        let planted = function(caller, (targets[caller] + 1 + random.below(count - 1)) % count);
        shuffled.functions.iter_mut().filter(|old| old.0 == planted.0).for_each(|old| *old = planted.clone());
        assert_has(&kinds(&compared(&source.build(), &shuffled.build())), &["data"]);
    }
}
