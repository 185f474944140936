//! Finds dates and times in text, and tells whether they are the time of a build.

use formats::calendar;
use regex::bytes::{Regex, RegexBuilder};
use std::{ops::Range, sync::LazyLock};

/// A build writes its time into a file before it finishes, but rarely longer before than this.
const BUILD_DURATION: i64 = 60 * 60;
/// Archives round times by up to this.
const ROUNDING: i64 = 2;
const DAY: i64 = 24 * 60 * 60;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Longer layouts come first. A letter in angle brackets stands for a part of the date.
const PATTERNS: [&str; 9] = [
    "<W>,? <N> <d> <T>(?: UTC| GMT)? <Y>",
    "(?:<W>,? )?<d> <N> <Y>(?: <T>(?: ?<Z>)?)?",
    "<Y>-<m>-<D>(?:[T ]<T>(?: ?<Z>)?)?",
    "<N> <d>,? <Y>(?:,? <T>)?",
    "<Y>/<m>/<D>(?: <T>)?",
    "<Y><m><D>(?:T?(?<H>[0-2][0-9])(?<M>[0-5][0-9])(?<S>[0-5][0-9]))?",
    "<Y>\\.<m>\\.<D>",
    "(?<H>[0-2][0-9]):(?<M>[0-5][0-9]):(?<S>[0-5][0-9])",
    "(?<E>[12][0-9]{9})",
];
pub(super) const LAYOUTS: usize = PATTERNS.len();

fn expand(pattern: &str) -> String {
    let parts = [
        ("(?<", "(?P{"),
        ("<W>", "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"),
        ("<N>", &format!("(?P{{N>{})[a-z]{{0,6}}", MONTHS.join("|"))),
        ("<d>", " ?(?P{d>[0-3]?[0-9])"),
        ("<D>", "(?P{d>[0-3][0-9])"),
        ("<m>", "(?P{m>[01][0-9])"),
        ("<Y>", "(?P{Y>(?:19|20)[0-9][0-9])"),
        ("<T>", "(?P{H>[0-2][0-9]):(?P{M>[0-5][0-9])(?::(?P{S>[0-5][0-9])(?:\\.[0-9]{1,9})?)?"),
        ("<Z>", "(?:Z|UTC|GMT|(?P{Z>[-+][01][0-9]):?(?P{z>[0-5][0-9]))"),
        ("(?P{", "(?<"),
    ];
    parts.iter().fold(pattern.to_string(), |pattern, (part, meaning)| pattern.replace(part, meaning))
}

static EXPRESSIONS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    PATTERNS
        .iter()
        .filter_map(|pattern| RegexBuilder::new(&expand(pattern)).unicode(false).build().ok())
        .collect()
});

#[derive(Clone, Copy, Debug)]
pub(super) struct BuildTime {
    seconds: i64,
    /// How far the build machine's clock is ahead of UTC.
    zone: i64,
}

impl BuildTime {
    pub fn at(seconds: i64) -> Self {
        Self { seconds, zone: 0 }
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let date = find(text).next()?;
        let zone = date.zone.unwrap_or(0);
        Some(Self { seconds: date.day? + date.time.unwrap_or(0) - zone, zone })
    }
}

pub(super) struct Date {
    pub range: Range<usize>,
    pub layout: usize,
    /// The seconds from 1970 to its midnight.
    day: Option<i64>,
    /// The seconds since midnight.
    time: Option<i64>,
    zone: Option<i64>,
}

impl Date {
    pub fn is_within(&self, build: BuildTime) -> bool {
        [self.zone.unwrap_or(0), self.zone.unwrap_or(build.zone)].into_iter().any(|zone| {
            let end = build.seconds.saturating_add(zone + ROUNDING);
            let start = end.saturating_sub(BUILD_DURATION);
            match (self.day, self.time) {
                (Some(day), Some(time)) => (start..=end).contains(&(day + time)),
                (Some(day), None) => day <= end && start < day + DAY,
                (None, time) => end.saturating_sub(time.unwrap_or(0)).rem_euclid(DAY) <= BUILD_DURATION,
            }
        })
    }
}

/// The dates in `text`, by layout. Those of different layouts may overlap.
pub(super) fn find(text: &[u8]) -> impl Iterator<Item = Date> {
    // Every layout has a year or a time of day.
    let may_have_date = text
        .array_windows()
        .any(|window| matches!(window, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9' | b':', b'0'..=b'9']));
    let expressions = if may_have_date { &EXPRESSIONS[..] } else { &[] };
    expressions.iter().enumerate().flat_map(move |(layout, expression)| {
        expression.captures_iter(text).filter_map(move |found| {
            let range = found.get(0)?.range();
            let is_digit_at = |position: usize| text.get(position).is_some_and(u8::is_ascii_digit);
            if is_digit_at(range.end) || is_digit_at(range.start.wrapping_sub(1)) {
                return None;
            }
            let number =
                |name: &str| std::str::from_utf8(found.name(name)?.as_bytes()).ok()?.parse::<i64>().ok();
            let named_month = || {
                Some(
                    MONTHS.iter().position(|month| {
                        found.name("N").is_some_and(|name| name.as_bytes() == month.as_bytes())
                    })? as i64
                        + 1,
                )
            };
            let day = match number("Y") {
                Some(year) => Some(calendar::seconds_of(
                    year as i32,
                    number("m").or_else(named_month)? as u8,
                    number("d")? as u8,
                    [0; 3],
                )?),
                None => number("E").map(|_| 0),
            };
            let time = number("H")
                .map(|hour| 3600 * hour + 60 * number("M").unwrap_or(0) + number("S").unwrap_or(0))
                .or(number("E"));
            let is_west = found.name("Z").is_some_and(|zone| zone.as_bytes().starts_with(b"-"));
            let zone = number("Z")
                .map(|hours| 3600 * hours + 60 * number("z").unwrap_or(0) * if is_west { -1 } else { 1 });
            Some(Date { range, layout, day, time, zone: zone.or(number("E").map(|_| 0)) })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_builds_own_time_matches() {
        assert_eq!(EXPRESSIONS.len(), LAYOUTS);
        let build = BuildTime::at(1_741_170_778);
        let is_build_time = |text: &str| {
            find(text.as_bytes()).any(|date| date.range.len() == text.len() && date.is_within(build))
        };
        let own = [
            "Mar  5 2025",
            "10:32:58",
            "Wed Mar  5 10:32:58 2025",
            "2025-03-05T11:30:00+01:00",
            "Wed, 05 Mar 2025 10:32:58 +0000",
            "20250305",
            "1741170770",
        ];
        assert_eq!(own.map(is_build_time), [true; 7]);
        assert_eq!(
            ["Mar  6 2025", "11:32:58", "2026-03-05", "2025-03-05 10:40:00", "1741190778"].map(is_build_time),
            [false; 5]
        );
    }
}
