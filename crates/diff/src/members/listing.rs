//! What `ls -l` would say of members, and the causes that it shows.

use super::Sides;
use crate::{Both, Kind, Node, report::Finding, shown};
use base::Text;
use formats::{FileKind, Member, Stat, calendar};

fn mode(stat: &Stat) -> String {
    let letter = |bit: usize| {
        let is_set = stat.permissions & (0o400 >> bit) != 0;
        let is_special = bit % 3 == 2 && stat.permissions & (0o4000 >> (bit / 3)) != 0;
        match (is_special, is_set) {
            (true, true) => b"sst"[bit / 3],
            (true, false) => b"SST"[bit / 3],
            (false, true) => b"rwx"[bit % 3],
            (false, false) => b'-',
        }
    };
    std::iter::once(stat.kind.spellings().0).chain((0..9).map(letter)).map(char::from).collect()
}

fn time(stat: &Stat) -> String {
    match stat.nanoseconds {
        0 => calendar::show(stat.seconds),
        nanoseconds => format!("{}.{nanoseconds:09}", calendar::show(stat.seconds)),
    }
}

fn owner(stat: &Stat) -> String {
    format!("{}:{}", stat.user, stat.group)
}

pub(super) fn stat_text(member: &Member) -> String {
    format!(
        "Access: {}\nOwner: {}\nModify: {}\n",
        mode(&member.stat),
        owner(&member.stat),
        time(&member.stat)
    )
}

pub(super) fn metadata_findings(members: Both<&Member>) -> Vec<Finding> {
    let [a, b] = members.map(|member| &member.stat);
    let finding = |differs: bool, kind: Kind, phrase: &'static str, name: &str, show: fn(&Stat) -> String| {
        differs
            .then(|| Finding::new(kind, phrase, 0).named(name).evidence(format!("{} → {}", show(a), show(b))))
    };
    [
        finding(
            (a.seconds, a.nanoseconds) != (b.seconds, b.nanoseconds),
            Kind::Timestamp,
            "file time{s}",
            "mtime",
            time,
        ),
        finding((a.user, a.group) != (b.user, b.group), Kind::Ownership, "file owner{s}", "owner", owner),
        finding(a.permissions != b.permissions, Kind::Permissions, "file mode{s}", "mode", mode),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Compares the kinds of two files, and the targets of links and devices.
pub(crate) fn compare_special(members: Both<Option<&Member>>) -> Node {
    let texts = members.map(|member| {
        member.map_or_else(String::new, |member| {
            let (kind, target) = (member.stat.kind, shown(&member.target));
            match kind {
                FileKind::Symlink | FileKind::HardLink => {
                    format!("type: {}\ndestination: {target}\n", kind.spellings().1)
                }
                FileKind::BlockDevice | FileKind::CharacterDevice => {
                    format!("type: {}\nmajor, minor: {target}\n", kind.spellings().1)
                }
                _ => format!("type: {}\n", kind.spellings().1),
            }
        })
    });
    let [a, b] = members.map(|member| member.map(|member| (member.stat.kind, &member.target)));
    if a == b {
        return Node::default();
    }
    let is_one_kind = a.map(|(kind, _)| kind) == b.map(|(kind, _)| kind);
    let (phrase, name) = if is_one_kind {
        ("link{s} or device{s} with another target", "target")
    } else {
        ("file{s} of another type", "type")
    };
    let mut node = Node::of_texts("", texts);
    node.findings.push(Finding::new(Kind::Data, phrase, 0).named(name));
    node
}

/// The lines of the members that are added, removed or listed differently.
pub(super) fn file_list(sides: &Sides<'_>, pairs: Vec<Both<Option<usize>>>) -> Option<Node> {
    let (folders, with_metadata) =
        (sides.folders.clone(), sides.with_metadata && sides.roots.is_none() && !sides.has_parts());
    let write_line = move |member: &Member, text: &mut Text| {
        let stat = &member.stat;
        if with_metadata {
            text.str(mode(stat))
                .byte(b' ')
                .right(owner(stat), 9)
                .byte(b' ')
                .dec_right(stat.size, 10)
                .byte(b' ')
                .str(time(stat));
        } else {
            text.byte(stat.kind.spellings().0).byte(b' ').dec_right(stat.size, 10);
        }
        text.byte(b' ').str(shown(&member.name));
        if !member.target.is_empty() {
            text.str(" -> ").str(shown(&member.target));
        }
    };
    (!pairs.is_empty()).then(|| {
        let node = Node { has_own_numbers: true, ..Node::titled("file list") };
        node.with_body(move |unified| {
            for pair in &pairs {
                for (side, index) in
                    pair.iter().enumerate().filter_map(|(side, index)| Some((side, (*index)?)))
                {
                    unified
                        .line(Some(side), |text| write_line(&folders[side].container.members()[index], text));
                }
            }
        })
    })
}
