//! Lays a unified diff out in two columns.

use super::escaped;
use base::Text;

pub fn write(unified: &str, has_numbers: bool, html: &mut Text) {
    html.str("<table class=\"diff\"><col class=\"n\"><col><col class=\"n\"><col>");
    let mut numbers = [1u64; 2];
    let lines: Vec<&str> = unified.split_terminator('\n').collect();
    let is_change = |line: &str| line.starts_with(['-', '+']);
    for run in lines.chunk_by(|a, b| is_change(a) && is_change(b)) {
        let first = run[0];
        if !is_change(first) && !first.starts_with(' ') {
            let start = |sign: char| first.split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
            numbers = [start('-').unwrap_or(numbers[0]), start('+').unwrap_or(numbers[1])];
            escaped(html.str("<tr><th colspan=\"4\">"), first).newline();
            continue;
        }
        let columns = ['-', '+']
            .map(|sign| run.iter().filter_map(|line| line.strip_prefix([sign, ' '])).collect::<Vec<_>>());
        for row in 0..columns[0].len().max(columns[1].len()) {
            html.str("<tr>");
            for (side, column) in columns.iter().enumerate() {
                html.str("<td>");
                let Some(line) = column.get(row) else {
                    html.str("<td>");
                    continue;
                };
                if has_numbers {
                    html.dec(numbers[side]);
                }
                numbers[side] = numbers[side].saturating_add(1);
                escaped(
                    html.str(if is_change(first) {
                        ["<td class=\"a\">", "<td class=\"b\">"][side]
                    } else {
                        "<td>"
                    }),
                    line,
                );
            }
            html.newline();
        }
    }
    html.str("</table>\n");
}
