//! A frame: the difference between two pictures of a world.

use std::sync::Arc;

use tickd_engine::News;
use tickd_proto::compact;
use tickd_proto::packed::{self, BodyRow};
use tickd_proto::v1::{Encoding, Frame};

use crate::runner::Picture;

/// What a watcher asked to be sent.
#[derive(Clone, Copy, Debug)]
pub struct FrameFormat {
    pub encoding: Encoding,
    pub velocities: bool,
    pub markers: bool,
    pub compact: bool,
}

/// `sent` is the last picture that this watcher was sent.
pub fn frame(sent: Option<&Picture>, picture: &Picture, news: News, format: FrameFormat) -> Frame {
    let now = &*picture.snapshot;
    let before = sent.map(|sent| &*sent.snapshot).filter(|before| before.name.epoch == now.name.epoch);
    let is_described = before.is_some_and(|before| Arc::ptr_eq(&before.contents, &now.contents));
    let wants_markers = format.markers && sent.is_none_or(|sent| sent.markers.version() != picture.markers.version());
    let mut frame = Frame {
        status: Some(picture.status.clone()),
        description: (!is_described).then(|| picture.describe()),
        markers: wants_markers.then(|| picture.markers.to_message()),
        events: news.events,
        missed_events: news.missed,
        ..Default::default()
    };
    match format.encoding {
        _ if !format.velocities => {}
        Encoding::Unspecified | Encoding::Plain => {
            frame.joints.extend(now.joints().map(|(name, row)| row.to_message(name)))
        }
        Encoding::Packed => frame.joint_columns = Some(packed::pack_joints(&now.joint_rows)),
        Encoding::None => {}
    }

    // Both lists rise by id, so one pass pairs them.
    let mut earlier = before.into_iter().flat_map(|before| before.rows.iter().zip(&before.teleports)).peekable();
    let (mut changed, mut rounded) = (Vec::new(), Vec::new());
    for ((name, row), teleports) in now.bodies().zip(&now.teleports) {
        while earlier.next_if(|(old, _)| old.id < row.id).is_some() {}
        let old = earlier.next_if(|(old, _)| old.id == row.id);
        let is_teleported = old.is_some_and(|(_, old_teleports)| old_teleports != teleports);
        if is_teleported {
            frame.teleported.push(row.id);
        }
        if old.is_some_and(|(old, _)| looks_the_same(old, row, format.velocities)) {
            continue;
        }
        match format.encoding {
            Encoding::Unspecified | Encoding::Plain => frame.bodies.push(row.to_message(name, format.velocities)),
            // A body that was put somewhere goes exactly: it may be a floor, whose far corner would show the rounding.
            Encoding::Packed if format.compact && old.is_some() && !is_teleported && compact::fits(row) => {
                rounded.push(*row)
            }
            Encoding::Packed => changed.push(*row),
            Encoding::None => {}
        }
    }
    frame.columns = (!changed.is_empty()).then(|| packed::pack(&changed, format.velocities));
    frame.compact_poses = (!rounded.is_empty()).then(|| compact::pack(&rounded));
    frame
}

fn looks_the_same(old: &BodyRow, new: &BodyRow, velocities: bool) -> bool {
    let same_pose = same_bits(old.position, new.position) && same_bits(old.rotation, new.rotation);
    let same_motion = || {
        same_bits(old.velocity, new.velocity)
            && same_bits(old.angular_velocity, new.angular_velocity)
            && old.sleeping == new.sleeping
    };
    same_pose && (!velocities || same_motion())
}

fn same_bits<const N: usize>(old: [f32; N], new: [f32; N]) -> bool {
    old.map(f32::to_bits) == new.map(f32::to_bits)
}
