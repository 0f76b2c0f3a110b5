//! A description as a tree, kept flat: each node is followed by its descendants.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tickd_client::v1::Description;

use crate::item::{Item, Kind, bodies};

/// `crate.0`, `crate.1` and so on fold into one row from this many.
const FEWEST_FOLDED: usize = 3;
/// A model or a list with more things than this starts folded.
const MOST_SHOWN_AT_FIRST: usize = 80;

const LISTS: [(Kind, &str); 4] =
    [(Kind::Body, "Bodies"), (Kind::Joint, "Joints"), (Kind::Actuator, "Actuators"), (Kind::Sensor, "Sensors")];

#[derive(Debug)]
pub struct Node {
    pub label: String,
    /// `None` for a row that only holds others.
    pub item: Option<Item>,
    pub icon: Option<Kind>,
    pub depth: u8,
    /// Set if it holds others.
    pub group: Option<Group>,
    parent: Option<usize>,
    /// The item's whole name in lower case.
    searched: String,
}

#[derive(Debug)]
pub struct Group {
    /// It names the same group in the next description.
    pub key: Arc<str>,
    /// Things in it, at any depth.
    pub count: usize,
    starts_open: bool,
    /// The index after its last descendant.
    end: usize,
}

/// The groups that the user has opened or folded.
pub type Folds = HashMap<Arc<str>, bool>;

impl Group {
    pub fn is_open(&self, folds: &Folds) -> bool {
        folds.get(&self.key).copied().unwrap_or(self.starts_open)
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    pub nodes: Vec<Node>,
}

impl Outline {
    pub fn of(description: &Description) -> Self {
        let model_of: HashMap<&str, &str> = bodies(description).map(|it| (&*it.name, &*it.model)).collect();
        let child_of: HashMap<&str, &str> = description.joints.iter().map(|it| (&*it.name, &*it.child)).collect();
        let driven = |joint: Option<&String>| joint.and_then(|joint| child_of.get(&**joint)).copied().unwrap_or("");
        let things = (bodies(description).map(|it| (Kind::Body, &it.name, &*it.name)))
            .chain(description.joints.iter().map(|it| (Kind::Joint, &it.name, &*it.child)))
            .chain(description.sensors.iter().map(|it| (Kind::Sensor, &it.name, &*it.body)))
            .chain((description.actuators.iter()).map(|it| {
                (Kind::Actuator, &it.name, driven(it.joints.first().map(|transmission| &transmission.joint)))
            }));
        let mut lists: HashMap<(&str, Kind), Vec<&str>> = HashMap::new();
        for (kind, name, body) in things {
            lists.entry((model_of.get(body).copied().unwrap_or(""), kind)).or_default().push(name);
        }

        let mut outline = Self::default();
        for model in description.models.iter().map(|model| &*model.name).chain([""]) {
            let parent = (!model.is_empty()).then(|| outline.add_item(None, Kind::Model, model, model));
            let mut count = 0;
            for (kind, label) in LISTS {
                let Some(names) = lists.get(&(model, kind)) else { continue };
                let list = outline.add(parent, label, None);
                let rows = outline.add_names(list, kind, model, names);
                outline.close(
                    list,
                    names.len(),
                    rows <= MOST_SHOWN_AT_FIRST || (model.is_empty() && kind == Kind::Body),
                );
                count += names.len();
            }
            if let Some(parent) = parent {
                outline.close(parent, count, count <= MOST_SHOWN_AT_FIRST && description.models.len() <= 2);
            }
        }
        outline
    }

    /// Gives the number of rows that they take while folded.
    fn add_names(&mut self, list: usize, kind: Kind, model: &str, names: &[&str]) -> usize {
        let short =
            |name: &str| name.strip_prefix(model).and_then(|it| it.strip_prefix('/')).unwrap_or(name).to_owned();
        let mut rows = 0;
        for run in names.chunk_by(|a, b| stem(a).is_some() && stem(a) == stem(b)) {
            let fold = stem(run[0]).filter(|_| run.len() >= FEWEST_FOLDED);
            let fold = fold.map(|stem| self.add(Some(list), &short(stem), Some(kind)));
            for name in run {
                self.add_item(fold.or(Some(list)), kind, name, &short(name));
            }
            rows += if fold.is_some() { 1 } else { run.len() };
            fold.into_iter().for_each(|fold| self.close(fold, run.len(), false));
        }
        rows
    }

    fn add(&mut self, parent: Option<usize>, label: &str, icon: Option<Kind>) -> usize {
        let depth = parent.map_or(0, |parent| self.nodes[parent].depth + 1);
        let (label, searched) = (label.to_owned(), String::new());
        self.nodes.push(Node { label, item: None, icon, depth, group: None, parent, searched });
        self.nodes.len() - 1
    }

    fn add_item(&mut self, parent: Option<usize>, kind: Kind, name: &str, label: &str) -> usize {
        let index = self.add(parent, label, Some(kind));
        (self.nodes[index].item, self.nodes[index].searched) = (Some(Item::new(kind, name)), name.to_lowercase());
        index
    }

    /// Makes a node the group of all that has been added since.
    fn close(&mut self, index: usize, count: usize, starts_open: bool) {
        let path: Vec<_> = self.lineage(index).map(|index| &*self.nodes[index].label).collect();
        let (key, end) = (path.join("\n").into(), self.nodes.len());
        self.nodes[index].group = Some(Group { key, count, starts_open, end });
    }

    /// A node, and then its ancestors.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// The nodes that no folded group hides.
    pub fn unfolded(&self, folds: &Folds) -> Vec<usize> {
        let next = |&index: &usize| match &self.nodes.get(index)?.group {
            Some(group) if !group.is_open(folds) => Some(group.end),
            _ => Some(index + 1),
        };
        std::iter::successors(Some(0), next).take_while(|&index| index < self.nodes.len()).collect()
    }

    /// The things whose names hold every word, in any case, with their ancestors.
    pub fn matching(&self, search: &str) -> Vec<usize> {
        let search = search.to_lowercase();
        let matches =
            |node: &Node| node.item.is_some() && search.split_whitespace().all(|it| node.searched.contains(it));
        let found = self.nodes.iter().enumerate().filter(|(_, node)| matches(node));
        let kept: HashSet<usize> = found.flat_map(|(index, _)| self.lineage(index)).collect();
        (0..self.nodes.len()).filter(|index| kept.contains(index)).collect()
    }
}

/// `crate` of `crate.12`.
fn stem(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|(_, index)| index.parse::<u32>().is_ok()).map(|(stem, _)| stem)
}
