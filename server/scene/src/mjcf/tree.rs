//! The bodies of a model and what they hold, in MuJoCo's order.

use std::ops::Range;

use glam::DVec3;
use glamx::DPose3;
use tickd_proto::{Fault, WORLD_FRAME};

use super::document::Document;
use super::element::Element;
use super::joints::TreeJoint;
use super::names::{Index, Names};
use super::options::Options;
use super::report::Report;
use super::solids::Solid;
use crate::poses::normalized;

/// The index of the world among the links.
pub const WORLD: usize = 0;

pub struct Tree<'a> {
    /// Each after its parent and before its parent's next child.
    pub links: Vec<Link<'a>>,
    pub joints: Vec<TreeJoint<'a>>,
    pub geoms: Vec<Placed<'a>>,
    pub sites: Vec<Placed<'a>>,
    pub cameras: Vec<Placed<'a>>,
    pub link_index: Index<'a>,
    pub joint_index: Index<'a>,
    pub site_index: Index<'a>,
    pub body_names: Names,
    pub joint_names: Names,
}

pub struct Link<'a> {
    pub element: &'a Element,
    pub name: String,
    pub parent: usize,
    /// The nearest link that can move, from itself up. `WORLD` if it is static.
    pub mover: usize,
    /// Its ancestor just below the world.
    pub root: usize,
    /// Just past its last descendant.
    pub end: usize,
    pub is_mocap: bool,
    /// In the world.
    pub pose: DPose3,
    /// Of its origin, and its angular velocity, in the world frame. Only a free body has one.
    pub twist: Option<(DVec3, DVec3)>,
    pub joints: Range<usize>,
    pub inertial: Option<Placed<'a>>,
    /// In its own frame.
    pub solid: Solid,
}

/// A part of a link.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub element: &'a Element,
    pub link: usize,
    /// Takes what the element writes into the link's frame.
    pub frame: DPose3,
}

impl Placed<'_> {
    /// In its link's frame.
    pub fn pose(&self) -> Result<DPose3, Fault> {
        Ok(self.frame * self.element.pose()?)
    }
}

impl<'a> Tree<'a> {
    pub fn read(document: &'a Document, options: &Options, report: &mut Report) -> Result<Self, Fault> {
        let mut links: Vec<Link> = Vec::new();
        let (mut joints, mut geoms, mut sites, mut cameras) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut stack = vec![Placed { element: &document.world, link: WORLD, frame: DPose3::IDENTITY }];
        while let Some(body) = stack.pop() {
            let index = links.len();
            let mut link = Link::new(body, index, links.get(body.link), joints.len())?;
            let mut children = Vec::new();
            for part in parts(&link, index)? {
                match part.element.tag.as_str() {
                    "body" => children.push(part),
                    "joint" | "freejoint" => joints.push(TreeJoint::read(part, options, report)?),
                    "inertial" => link.inertial = Some(part),
                    "geom" => geoms.push(part),
                    "site" => sites.push(part),
                    "camera" => cameras.push(part),
                    _ => {}
                }
            }
            link.joints.end = joints.len();
            link.check(index, &joints[link.joints.clone()], &links)?;
            if link.is_mocap || !link.joints.is_empty() {
                link.mover = index;
            }
            links.push(link);
            stack.extend(children.into_iter().rev());
        }

        let mut tree = Self {
            link_index: Index::new("body", links.iter().map(|link| link.element))?,
            joint_index: Index::new("joint", joints.iter().map(|joint| joint.element))?,
            site_index: Index::new("site", sites.iter().map(|site| site.element))?,
            body_names: Names::reserving(links.iter().map(|link| link.element)),
            joint_names: Names::reserving(joints.iter().map(|joint| joint.element)),
            links,
            joints,
            geoms,
            sites,
            cameras,
        };
        tree.finish(options);
        Ok(tree)
    }

    fn finish(&mut self, options: &Options) {
        for index in (1..self.links.len()).rev() {
            let Link { parent, end, .. } = self.links[index];
            self.links[parent].end = self.links[parent].end.max(end);
        }
        for (index, link) in self.links.iter_mut().enumerate().skip(1) {
            link.name = self.body_names.of(link.element, &format!("body{index}"));
        }
        for (index, joint) in self.joints.iter_mut().enumerate() {
            joint.spec.name = self.joint_names.of(joint.element, &format!("joint{index}"));
            // MuJoCo lets a body touch its parent if that is the world, or is welded to it.
            let parent = &self.links[self.links[joint.link].parent];
            joint.spec.collide = Some(parent.mover == WORLD || !options.has("filterparent"));
        }
    }
}

impl<'a> Link<'a> {
    fn new(body: Placed<'a>, index: usize, parent: Option<&Link>, first_joint: usize) -> Result<Self, Fault> {
        Ok(Self {
            element: body.element,
            name: WORLD_FRAME.to_owned(),
            parent: body.link,
            mover: parent.map_or(WORLD, |parent| parent.mover),
            root: parent.filter(|_| body.link != WORLD).map_or(index, |parent| parent.root),
            end: index + 1,
            is_mocap: body.element.flag("mocap")?,
            pose: normalized(parent.map_or(DPose3::IDENTITY, |parent| parent.pose) * body.pose()?),
            twist: None,
            joints: first_joint..first_joint,
            inertial: None,
            solid: Solid::NONE,
        })
    }

    fn check(&self, index: usize, joints: &[TreeJoint], earlier: &[Link]) -> Result<(), Fault> {
        let Some(first) = joints.first() else { return Ok(()) };
        let problem = match () {
            () if index == WORLD => "the world cannot have a joint",
            () if self.is_mocap => "a mocap body cannot have a joint",
            () if joints.iter().map(|joint| joint.kind.freedoms()).sum::<usize>() > 6 => {
                "its body has more than 6 degrees of freedom"
            }
            () if first.kind.freedoms() == 6 && earlier[self.parent].mover != WORLD => {
                "a free joint's body must hang from the world"
            }
            () => return Ok(()),
        };
        Err(first.element.fault("", problem))
    }
}

/// What a link holds, through any `<frame>`, in file order.
fn parts<'a>(link: &Link<'a>, index: usize) -> Result<Vec<Placed<'a>>, Fault> {
    let frame = if link.element.compiler.is_global { link.pose.inverse() } else { DPose3::IDENTITY };
    let within = |holder: &'a Element, frame| {
        holder.children.iter().rev().map(move |it| Placed { element: it, link: index, frame })
    };
    let mut stack = Vec::from_iter(within(link.element, frame));
    let mut parts = Vec::new();
    while let Some(part) = stack.pop() {
        if part.element.tag == "frame" {
            stack.extend(within(part.element, part.pose()?));
        } else {
            parts.push(part);
        }
    }
    Ok(parts)
}
