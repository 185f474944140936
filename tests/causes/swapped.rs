//! Two things change places and `f` keeps its bytes, so it now uses the other one.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use crate::{ORDER_ONLY, compiled::one_source, diff};

/// `X` is `one` and `Y` is `two` in the first build, and the reverse in the second.
const PRELUDE: &str = "#define K_one 3\n#define K_two 5\n#define PASTE(name) K_##name\n#define K(name) PASTE(name)
#define QUOTE(name) #name\n#define TEXT(name) QUOTE(name)\n#define OWN __attribute__((noinline, aligned(1))) static\n";

const SOURCES: [&str; 8] = [
    "OWN int one(int), two(int); int f(int x) { return X(x + 1); }
     OWN int X(int x) { return x * K(X); } OWN int Y(int x) { return x * K(Y); } int g(int x) { return one(x) + two(x + 1); }",
    "static int X = K(X), Y = K(Y); int f(void) { return X++; } int g(void) { return one++ + 2 * two--; }",
    "static int X, Y; int f(void) { return X++; } int g(void) { return one++ + 2 * two--; }",
    "static __thread int X, Y; int f(void) { return X++; } int g(void) { return one++ + 2 * two--; }",
    "static __thread __attribute__((tls_model(\"initial-exec\"))) int X = K(X), Y = K(Y);
     int f(void) { return X++; } int g(void) { return one++ + 2 * two--; }",
    "static int before[2] = {9}, X[2] = {K(X)}, between[2] = {8}, Y[2] = {K(Y)}; int *f(void) { return X; }
     int g(int i) { return before[i]++ + between[i]++ + one[i]++ + 2 * two[i]--; }",
    "static int before[2] = {9}, X[2] = {K(X)}, between[2] = {8}, Y[2] = {K(Y)}; int *f = X;
     int g(int i) { return before[i]++ + between[i]++ + one[i]++ + 2 * two[i]--; }",
    "int puts(const char *); int e(void) { return puts(\"before\"); } int f(void) { return puts(\"text \" TEXT(X)); }
     int g(void) { return puts(\"text one\") + 2 * puts(\"text two\"); }",
];

#[test]
fn equal_bytes_that_now_lead_to_something_else_are_a_change() {
    let build = "cc -shared -nostdlib -O2 -fPIC -fno-toplevel-reorder -falign-functions=1 x.c";
    let script = format!("{build} -DX=one -DY=two -o a; {build} -DX=two -DY=one -o b");
    for source in SOURCES {
        let (_folder, first, second) = one_source(&format!("{PRELUDE}{source}"), &script);
        let outcome = diff(&[&ORDER_ONLY, &first, &second]);
        assert_eq!(outcome.status, 1, "{source}");
        assert!(
            [outcome.names("code"), outcome.names("data")].concat().contains(&"f"),
            "{source}: {}",
            outcome.report
        );
    }
}
