//! The HTML report's script, in headless Chromium: `cargo test --test diff browser -- --ignored`.

use crate::support::{Place, assert_has, tar, tar_entry};

const DRIVER: &str = r##"<script>addEventListener("load", () => {
  const find = (selector) => document.querySelector(selector), results = [];
  const shown = () => [...document.querySelectorAll("summary span")].filter((title) => title.checkVisibility()).map((title) => title.textContent).join();
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const set = (control, value, event) => { control.value = value; control.dispatchEvent(new Event(event)); results.push(shown()); };
  set(find("input"), "LONG", "input");
  set(find("input"), "", "input");
  set(find("select"), "line-order", "change");
  set(find("select"), "", "change");
  [..."jjjk"].forEach(press);
  results.push(document.activeElement.firstChild.textContent);
  find("#n1-2 td").click();
  results.push(location.hash);
  find("a.more").click();
  results.push(find("iframe").src.split("/").pop());
  document.title = results.join(" | ");
})</script>"##;

#[test]
#[ignore = "needs Chromium"]
fn filters_keys_links_and_pages_work() {
    let archive = |word: &str, list: &str| {
        [tar_entry("long", word.repeat(300).as_bytes(), &[]), tar(&[("list", list)])].concat()
    };
    let place = Place::with(archive("old\n", "a\nb\n"), archive("new\n", "b\na\n"));
    place.run("--html-dir D A B", 1);
    place.write("D/index.html", place.read("D/index.html") + DRIVER);
    let page = place.shell("chromium --headless --no-sandbox --disable-background-networking --dump-dom \"file://$PWD/D/index.html\"").out;
    let expected =
        "A vs. B,long | A vs. B,long,list | A vs. B,list | A vs. B,long,list | long | #n1-2 | 1.html#n1";
    assert_has(&page, &[expected]);
}
