use base::Seeded;
use elfwright_demangle::{Demangler, Options};

/// Each row is a name and what `c++filt` prints for it.
fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("names.tsv").lines().map(|line| line.split_once('\t').unwrap())
}

fn text(options: Options, name: &str) -> String {
    String::from_utf8_lossy(Demangler::new(options).symbol(name.as_bytes())).into()
}

#[test]
fn known_names() {
    let mut demangler = Demangler::new(Options { verbose: true, ..Options::default() });
    for (name, expected) in rows() {
        assert_eq!(String::from_utf8_lossy(demangler.symbol(name.as_bytes())), expected, "{name}");
    }
}

#[test]
fn options_change_the_text() {
    let plain = Options::default();
    assert_eq!(text(plain, "._ZNSs4sizeEv@@V1"), ".std::string::size()@@V1");
    assert_eq!(text(plain, "_ZN3app3run17h0123456789abcdefE"), "app::run");
    assert_eq!(text(Options { parameters: false, ..plain }, "_ZNK3Foo3getIiEEvT_"), "Foo::get<int>");
    assert_eq!(text(Options { types: true, ..plain }, "PKc"), "char const*");
}

#[test]
fn deep_and_exponential_names_are_left_alone() {
    let unlimited = Options { length_limit: false, ..Options::default() };
    let deep = format!("_Z1f{}i", "P".repeat(100_000));
    assert_eq!(text(unlimited, &deep), deep);
    let doubling: String = ('0'..='9').chain('A'..='Z').map(|id| format!("S_IS{id}_S{id}_E")).collect();
    let wide = format!("_Z1f1AIiE{doubling}");
    assert_eq!(text(unlimited, &wide), wide);
}

#[test]
fn damaged_names_leave_no_state_behind() {
    let (mut random, mut demangler) = (Seeded::new(1), Demangler::new(Options::default()));
    for (name, _) in rows() {
        for _ in 0..300 {
            let mut damaged = name.as_bytes().to_vec();
            let offset = random.below(name.len());
            damaged[offset] = name.as_bytes()[random.below(name.len())];
            random.mutate(&mut damaged);
            assert_eq!(demangler.symbol(&damaged), Demangler::new(Options::default()).symbol(&damaged));
        }
    }
}
