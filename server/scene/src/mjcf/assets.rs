//! The assets that a model declares, and those that its scene ends up holding.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use tickd_proto::Fault;
use tickd_proto::v1::Asset;

use super::document::{Document, file_name};
use super::element::Element;
use super::looks::Texture;
use super::meshes::Mesh;
use crate::{Context, File, mesh};

pub struct Assets<'a> {
    pub context: &'a Context<'a>,
    /// By tag and name.
    declared: BTreeMap<(&'a str, &'a str), &'a Element>,
    /// Each is decoded once, and only if it is used.
    pub meshes: HashMap<&'a str, Result<Option<Rc<Mesh>>, Fault>>,
    pub textures: HashMap<&'a str, Texture>,
    stored: BTreeMap<String, Asset>,
    warnings: Vec<Fault>,
    /// The first collider whose file was not found. Reading goes on, so as to ask for the other files too.
    missing: Option<Fault>,
}

/// A file, and the reference that found it.
pub struct Found {
    pub file: File,
    pub referrer: String,
    pub name: String,
}

impl<'a> Assets<'a> {
    pub fn new(document: &'a Document, context: &'a Context<'a>) -> Self {
        let declared = document.section("asset").iter().filter_map(|it| Some(((it.tag.as_str(), it.name()?), it)));
        Self {
            context,
            declared: declared.collect(),
            meshes: HashMap::new(),
            textures: HashMap::new(),
            stored: BTreeMap::new(),
            warnings: Vec::new(),
            missing: None,
        }
    }

    /// The asset that `user` names, in the attribute that has the asset's tag for its name.
    pub fn named_by(&self, user: &Element, tag: &str) -> Result<Option<&'a Element>, Fault> {
        let Some(name) = user.text(tag) else { return Ok(None) };
        let declared: &BTreeMap<(&str, &str), &'a Element> = &self.declared;
        let known = declared.keys().filter(|(kind, _)| *kind == tag).map(|(_, name)| *name);
        declared.get(&(tag, name)).copied().map(Some).ok_or_else(|| user.unknown(tag, tag, known))
    }

    /// Looks where MuJoCo does: in the asset folder from the main file, then from the included file that names it.
    pub fn open(&self, asset: &Element) -> Result<Found, Fault> {
        let compiler = &asset.compiler;
        let written = asset.required("file")?;
        let written = if compiler.strip_path { file_name(written) } else { written };
        let folder = if asset.tag == "texture" { &compiler.texture_folder } else { &compiler.mesh_folder };
        let is_absolute = written.starts_with(['/', '\\']) || written.contains(':');
        let path = match folder.trim_end_matches(['/', '\\']) {
            _ if is_absolute || folder.is_empty() => written.to_owned(),
            folder => format!("{folder}/{written}"),
        };
        let open = |referrer: &str, name: &str| {
            let file = mesh::open(self.context, referrer, name)?;
            Ok(Found { file, referrer: referrer.to_owned(), name: name.to_owned() })
        };
        let nearby = || open(&asset.place.file, written).or_else(|_: Fault| open(&asset.place.file, &path));
        open(&compiler.main_file, &path).or_else(|fault| {
            let is_included = asset.place.file != compiler.main_file;
            is_included.then(nearby).and_then(Result::ok).ok_or_else(|| asset.blame(fault))
        })
    }

    /// Counts what `cause` adds to the descriptions of bodies. Many things can name one large thing.
    pub fn spend(&self, bytes: usize, cause: &Element) -> Result<(), Fault> {
        self.context.budget.spend_body_bytes(bytes).map_err(|fault| cause.blame(fault))
    }

    /// Gives the asset's id.
    pub fn store(&mut self, asset: Asset) -> String {
        let id = asset.id.clone();
        self.stored.insert(id.clone(), asset);
        id
    }

    /// Deals with an asset that could not be read, which only stops the load if something collides with it.
    pub fn give_up(&mut self, fault: Fault, collides: bool, outcome: &str) -> Result<(), Fault> {
        let is_missing = mesh::is_unavailable(&fault);
        if collides && !is_missing {
            return Err(fault);
        }
        if collides && !self.context.allow_missing_meshes {
            let remedy =
                if fault.remedy().is_empty() { "allow_missing_meshes loads it without" } else { fault.remedy() };
            self.missing.get_or_insert(fault.clone().with_remedy(remedy));
            return Ok(());
        }
        let warning = fault.with_remedy(outcome);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(Vec<Asset>, Vec<Fault>), Fault> {
        self.missing.map_or(Ok((self.stored.into_values().collect(), self.warnings)), Err)
    }
}
