//! Seconds since 1970 to and from dates, in UTC.

use time::{Date, Month, OffsetDateTime};

/// As in `2025-02-23 10:32:58`.
pub fn show(seconds: i64) -> String {
    match OffsetDateTime::from_unix_timestamp(seconds) {
        Ok(time) => format!("{} {:02}:{:02}:{:02}", time.date(), time.hour(), time.minute(), time.second()),
        Err(_) => format!("@{seconds}"),
    }
}

/// `None` if there is no such date or time.
pub fn seconds_of(year: i32, month: u8, day: u8, [hour, minute, second]: [u8; 3]) -> Option<i64> {
    let date = Date::from_calendar_date(year, Month::try_from(month).ok()?, day).ok()?;
    Some(date.with_hms(hour, minute, second).ok()?.assume_utc().unix_timestamp())
}

/// From MS-DOS's packed form, with the date in the high half.
pub fn from_dos(packed: u32) -> Option<i64> {
    let bits = |shift: u32, width: u32| (packed >> shift & ((1 << width) - 1)) as u8;
    seconds_of(
        1980 + i32::from(bits(25, 7)),
        bits(21, 4),
        bits(16, 5),
        [bits(11, 5), bits(5, 6), 2 * bits(0, 5)],
    )
}
