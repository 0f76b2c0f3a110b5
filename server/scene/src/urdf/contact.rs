//! Friction and restitution, which URDF leaves to each simulator's own elements.

use std::collections::HashMap;

use tickd_proto::v1::Body;

use super::element::Element;
use super::number;
use crate::limits::MOST_FRICTION;

/// The `<gazebo>` elements that refer to each link.
pub struct GazeboBlocks<'a>(HashMap<&'a str, Vec<Element<'a>>>);

impl<'a> GazeboBlocks<'a> {
    pub fn new(robot: Element<'a>) -> Self {
        let mut blocks: HashMap<_, Vec<_>> = HashMap::new();
        robot.owners("gazebo").for_each(|block| blocks.entry(block.owner.name).or_default().push(block));
        Self(blocks)
    }
}

/// PyBullet's `<contact>` comes before Gazebo's `mu1`, and that before a `<surface>`.
pub fn apply(link: Element, gazebo: &GazeboBlocks, body: &mut Body) {
    let blocks = || gazebo.0.get(link.owner.name).into_iter().flatten().rev();
    let surface = |holder: Element<'_>| value(holder.descend(&["collision", "surface", "friction", "ode", "mu"]));
    let in_gazebo = |name| blocks().find_map(|block| value(block.child(name)));
    let friction = value(link.descend(&["contact", "lateral_friction"])).or_else(|| {
        let (first, second) = (in_gazebo("mu1"), in_gazebo("mu2"));
        if first.zip(second).is_some_and(|(first, second)| first != second) {
            link.note("friction is the same in every direction here, so mu1 is used and mu2 is not");
        }
        first.or(second).or_else(|| blocks().find_map(|&block| surface(block))).or_else(|| surface(link))
    });
    body.friction = friction.map(|friction| friction.min(MOST_FRICTION));
    body.restitution = value(link.descend(&["contact", "restitution"])).map(|restitution| {
        if restitution > 1.0 {
            link.note("a restitution above 1 is taken as 1");
        }
        restitution.min(1.0)
    });
}

/// From `<mu1>0.5</mu1>` or `<mu1 value="0.5"/>`. ROS does not read these, so a bad one does not stop the load.
fn value(element: Option<Element>) -> Option<f64> {
    let element = element?;
    let text = element.text("value").or(element.node.text()).unwrap_or_default();
    let value = number::parse(text).map(|([value], _)| value).filter(|&value| value >= 0.0);
    if value.is_none() {
        element.note(format!("<{}> is ignored, since it is not a number of 0 or more", element.tag()));
    }
    value
}
