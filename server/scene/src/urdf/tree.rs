//! Which link hangs from which, and where each lies with every joint at zero.

use std::collections::{HashMap, HashSet};

use glamx::DPose3;
use tickd_proto::{Fault, WORLD_FRAME, did_you_mean};

use super::element::Element;
use super::report::{listed, quoted};
use super::xacro;

/// Links and joints are in the file's order.
pub struct Tree<'a> {
    pub links: Vec<Link<'a>>,
    pub edges: Vec<Edge<'a>>,
    /// Every link's index, each after its parent's.
    pub downward: Vec<usize>,
}

pub struct Link<'a> {
    pub element: Element<'a>,
    pub name: String,
    /// The index of the edge from its parent.
    pub edge: Option<usize>,
    /// In the world.
    pub pose: DPose3,
    /// Whether it holds the geometry of the link `world`, which is no body itself.
    pub is_world: bool,
}

/// A `<joint>`.
pub struct Edge<'a> {
    pub element: Element<'a>,
    pub name: String,
    pub kind: Kind,
    /// `None` is the world.
    pub parent: Option<usize>,
    pub child: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fixed,
    Revolute,
    Continuous,
    Prismatic,
    Planar,
    Floating,
    Spherical,
}

const KINDS: [(&str, Kind); 8] = [
    ("fixed", Kind::Fixed),
    ("revolute", Kind::Revolute),
    ("continuous", Kind::Continuous),
    ("prismatic", Kind::Prismatic),
    ("planar", Kind::Planar),
    ("floating", Kind::Floating),
    ("spherical", Kind::Spherical),
    ("ball", Kind::Spherical),
];

/// From a link's name in the file to its index. `None` is the world.
type Indices<'a> = HashMap<&'a str, Option<usize>>;

impl<'a> Tree<'a> {
    pub fn read(robot: Element<'a>) -> Result<Self, Fault> {
        let mut tree = Self { links: Vec::new(), edges: Vec::new(), downward: Vec::new() };
        let indices = tree.read_links(robot)?;
        if tree.links.is_empty() {
            return Err(robot.fault("has no <link>"));
        }
        let second_parent = tree.read_edges(robot, &indices)?;
        tree.place()?;
        if let Some(edge) = second_parent {
            return Err(tree.closes_loop(&edge));
        }
        let roots: Vec<_> = tree.links.iter().filter(|link| link.edge.is_none() && !link.is_world).collect();
        if roots.len() + usize::from(tree.edges.iter().any(|edge| edge.parent.is_none())) > 1 {
            let problem = "the robot has several roots; each that no joint holds is a separate body at the origin";
            roots.iter().for_each(|root| root.element.note(problem));
        }
        Ok(tree)
    }

    pub fn parent(&self, link: usize) -> Option<usize> {
        self.edges[self.links[link].edge?].parent
    }

    fn read_links(&mut self, robot: Element<'a>) -> Result<Indices<'a>, Fault> {
        let is_world_root = !robot.children("joint").any(|joint| end_name(joint, "child") == Some(WORLD_FRAME));
        let mut names = Names::new(robot, "link");
        let mut indices = Indices::new();
        for element in robot.owners("link") {
            let written = element.required("name")?;
            xacro::resolve(element, "name", written)?;
            if indices.contains_key(written) {
                element.note("the name is used twice, and only the first such link is kept");
                continue;
            }
            let is_world = written == WORLD_FRAME && is_world_root;
            indices.insert(written, (!is_world).then_some(self.links.len()));
            if is_world && element.child("visual").or(element.child("collision")).is_none() {
                continue;
            }
            let name = if written == WORLD_FRAME { names.rename(element, "world_link") } else { written.to_owned() };
            self.links.push(Link { element, name, edge: None, pose: DPose3::IDENTITY, is_world });
        }
        Ok(indices)
    }

    /// Gives the first joint whose child already has a parent.
    fn read_edges(&mut self, robot: Element<'a>, indices: &Indices) -> Result<Option<Edge<'a>>, Fault> {
        let mut names = Names::new(robot, "joint");
        let mut seen = HashSet::new();
        let mut second_parent = None;
        for element in robot.owners("joint") {
            let written = element.required("name")?;
            let (kind, parent) = (kind(element)?, end(element, "parent", indices)?);
            let child = end(element, "child", indices)?.ok_or_else(|| element.fault("the world cannot be a child"))?;
            let mut edge = Edge { element, name: written.to_owned(), kind, parent, child };
            match self.links[child].edge.map(|index| &self.edges[index]) {
                Some(first) if first.parent == parent => {
                    element.note("an earlier joint joins the same two links, and only that one is kept");
                }
                Some(_) => second_parent = second_parent.or(Some(edge)),
                None => {
                    if !seen.insert(written) || written == WORLD_FRAME {
                        edge.name = names.rename(element, &format!("{written}_2"));
                    }
                    self.links[child].edge = Some(self.edges.len());
                    self.edges.push(edge);
                }
            }
        }
        Ok(second_parent)
    }

    /// Works out the poses, from the roots down.
    fn place(&mut self) -> Result<(), Fault> {
        let mut children = vec![Vec::new(); self.links.len()];
        for link in 0..self.links.len() {
            self.parent(link).map_or(&mut self.downward, |parent| &mut children[parent]).push(link);
        }
        let mut placed = 0;
        while let Some(&link) = self.downward.get(placed) {
            if let Some(edge) = self.links[link].edge.map(|index| &self.edges[index]) {
                let parent_pose = edge.parent.map_or(DPose3::IDENTITY, |parent| self.links[parent].pose);
                self.links[link].pose = parent_pose * edge.element.origin()?;
            }
            self.downward.append(&mut children[link]);
            placed += 1;
        }
        // A link that was not reached is in a cycle or below one, so climbing far enough from it ends inside.
        let unreached = children.iter().flatten().next().copied();
        let inside = unreached.and_then(|link| self.ancestors(link).nth(self.links.len()));
        inside.and_then(|link| self.links[link].edge).map_or(Ok(()), |edge| Err(self.closes_loop(&self.edges[edge])))
    }

    /// Starts with the link itself.
    fn ancestors(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |&link| self.parent(link))
    }

    fn closes_loop(&self, edge: &Edge) -> Fault {
        let name = |link: usize| quoted(&self.links[link].name);
        let above: Vec<_> = edge.parent.iter().flat_map(|&it| self.ancestors(it)).take(self.links.len()).collect();
        let problem = match above.iter().position(|&link| link == edge.child) {
            Some(top) => {
                let cycle: Vec<_> = above[..=top].iter().rev().map(|&link| name(link)).collect();
                format!("closes a cycle of links: {}", listed(&cycle))
            }
            None => format!("closes a cycle of links, by giving {} a second parent", name(edge.child)),
        };
        let remedy = "a URDF is a tree: take this joint out, and close the loop under a scene's `joints`";
        edge.element.fault(problem).with_remedy(remedy)
    }
}

fn kind(joint: Element) -> Result<Kind, Fault> {
    let written = joint.required("type")?;
    let found = KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(written));
    found.map(|&(_, kind)| kind).ok_or_else(|| {
        let names = KINDS.map(|(name, _)| name);
        let remedy = did_you_mean(written, names).unwrap_or_else(|| format!("use one of {}", names.join(", ")));
        joint.attribute_fault("type", "is not a kind of joint").with_remedy(remedy)
    })
}

fn end_name<'a>(joint: Element<'a>, end: &'static str) -> Option<&'a str> {
    joint.child(end)?.text("link")
}

fn end(joint: Element, end: &'static str, indices: &Indices) -> Result<Option<usize>, Fault> {
    let element = joint.child(end).ok_or_else(|| joint.fault(format!("needs a <{end} link=\"...\"/>")))?;
    let name = element.required("link")?;
    match indices.get(name) {
        Some(&index) => Ok(index),
        None if name == WORLD_FRAME => Ok(None),
        None => {
            xacro::resolve(element, "link", name)?;
            let mut known: Vec<_> = indices.keys().copied().collect();
            known.sort_unstable();
            let remedy = did_you_mean(name, known).unwrap_or_default();
            Err(element.attribute_fault("link", "the robot has no such link").with_remedy(remedy))
        }
    }
}

/// The names that links, or joints, have taken.
struct Names(HashSet<String>);

impl Names {
    fn new(robot: Element, kind: &'static str) -> Self {
        Self(robot.owners(kind).map(|element| element.owner.name.to_owned()).collect())
    }

    fn rename(&mut self, element: Element, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), self.0.len());
        while !self.0.insert(name.clone()) {
            name = format!("{wanted}_{number}");
            number += 1;
        }
        element.note(format!("the name is taken, so this one is called {}", quoted(&name)));
        name
    }
}
