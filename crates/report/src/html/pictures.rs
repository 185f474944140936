//! Two images with their difference, and the map of an ELF file's pieces.

use base::Text;
use base64::{Engine, engine::general_purpose::STANDARD};
use diff::{Class, Move};

const WIDTH: f64 = 1000.0;
const RIBBON_LIMIT: usize = 600;

/// The browser subtracts one picture from the other, so equal pixels come out black.
pub fn images(files: [&[u8]; 2], room: usize, html: &mut Text) {
    if 3 * (files[0].len() + files[1].len()) > room {
        html.str("<p class=note>The pictures are too large for this page.</p>");
        return;
    }
    let [first, second] =
        files.map(|file| format!("<img alt=\"\" src=\"data:image/png;base64,{}\">", STANDARD.encode(file)));
    write!(html, "<div class=images><figure>{first}<figcaption>First</figcaption></figure>");
    write!(html, "<figure>{second}<figcaption>Second</figcaption></figure>");
    write!(
        html,
        "<figure><div class=difference>{first}{second}</div><figcaption>Difference</figcaption></figure></div>"
    );
}

/// The first file is along the top and the second along the bottom. A ribbon joins the two places of a piece.
pub fn moves(moves: &[Move], html: &mut Text) {
    let end =
        moves.iter().map(|piece| piece.offsets[0].max(piece.offsets[1]).saturating_add(piece.size)).max();
    let scale = WIDTH / end.unwrap_or(0).max(1) as f64;
    let is_changed = |piece: &Move| matches!(piece.class, Class::Changed | Class::Unexplained);
    let (mut changed, mut others): (Vec<&Move>, Vec<&Move>) =
        moves.iter().partition(|piece| is_changed(piece));
    for pieces in [&mut others, &mut changed] {
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.size));
        pieces.truncate(RIBBON_LIMIT);
    }
    html.str("<svg class=map viewBox=\"0 0 1000 100\" preserveAspectRatio=none role=img aria-label=\"Where pieces moved\">");
    for piece in others.iter().chain(&changed) {
        let [top, bottom] = piece.offsets.map(|offset| offset as f64 * scale);
        let width = (piece.size as f64 * scale).max(if is_changed(piece) { 1.5 } else { 0.3 });
        let [top_end, bottom_end] = [top + width, bottom + width];
        write!(
            html,
            "<path class={} d=\"M{top:.1} 0V8C{top:.1} 50 {bottom:.1} 50 {bottom:.1} 92V100H{bottom_end:.1}",
            piece.class.name()
        );
        write!(html, "V92C{bottom_end:.1} 50 {top_end:.1} 50 {top_end:.1} 8V0Z\"/>");
    }
    html.str(
        "</svg><p class=legend><small>Top: the first file, from its start to its end. Bottom: the second.",
    );
    if let left_out @ 1.. = moves.len() - others.len() - changed.len() {
        write!(html, " Smaller pieces left out: {}.", crate::numbers::grouped(left_out as u64));
    }
    html.str("</small></p>\n");
}
