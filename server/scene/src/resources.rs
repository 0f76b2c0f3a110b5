//! The meshes and images that a YAML file names, and what to say of those that cannot be had.

use std::collections::HashSet;

use tickd_proto::v1::{Asset, Scene};
use tickd_proto::{Fault, MeshData};

use crate::mesh::{self, Library, StoredPart};
use crate::yaml::Value;
use crate::{Context, File, Reading, SourceMap};

/// A file that is lacking does not stop a reading until `finish`, so that one reading asks for them all.
pub struct Resources<'a> {
    pub context: &'a Context<'a>,
    pub warnings: Vec<Fault>,
    referrer: &'a str,
    library: Library<'a>,
    /// Those that did not come through the library.
    assets: Vec<Asset>,
    ids: HashSet<String>,
    first_failure: Option<Fault>,
}

impl<'a> Resources<'a> {
    pub fn new(referrer: &'a str, context: &'a Context<'a>) -> Self {
        let (warnings, assets, ids, first_failure) = Default::default();
        Self { context, warnings, referrer, library: Library::new(context), assets, ids, first_failure }
    }

    /// The file that `name` names.
    pub fn open(&mut self, name: &Value) -> Result<Option<File>, Fault> {
        let file = mesh::open(self.context, self.referrer, &name.text()?);
        Ok(self.settle(file, name, false))
    }

    /// The id of an image, or with a warning nothing.
    pub fn image(&mut self, name: &Value) -> Result<String, Fault> {
        let image = self.library.image(self.referrer, &name.text()?);
        Ok(self.settle(image, name, true).unwrap_or_default())
    }

    pub fn visual_mesh(&mut self, name: &Value) -> Result<Vec<StoredPart>, Fault> {
        let mut warnings = Vec::new();
        let parts = self.library.visual(self.referrer, &name.text()?, &mut warnings);
        self.warnings.extend(warnings.into_iter().map(|warning| blamed(warning, name)));
        Ok(self.settle(parts, name, true).unwrap_or_default())
    }

    pub fn collision_mesh(&mut self, name: &Value) -> Result<Option<String>, Fault> {
        let mesh = self.library.collision(self.referrer, &name.text()?);
        Ok(self.settle(mesh, name, self.context.allow_missing_meshes))
    }

    /// Keeps a mesh that the reader made, and gives its id.
    pub fn add_mesh(&mut self, mesh: &MeshData) -> String {
        let asset = Asset::from_mesh(mesh);
        self.add(&asset);
        asset.id
    }

    pub fn add(&mut self, asset: &Asset) {
        if self.ids.insert(asset.id.clone()) {
            self.assets.push(asset.clone());
        }
    }

    pub fn fail(&mut self, fault: Fault) {
        self.first_failure.get_or_insert(fault);
    }

    pub fn finish(mut self, mut scene: Scene, map: SourceMap) -> Result<Reading, Fault> {
        if let Some(fault) = self.first_failure {
            return Err(fault);
        }
        scene.assets = self.assets;
        scene.assets.extend(self.library.into_assets().into_iter().filter(|it| self.ids.insert(it.id.clone())));
        // Aliases, and a model that is used twice, say the same thing again.
        let mut said = HashSet::new();
        self.warnings.retain(|it| said.insert(it.clone().with_field("").to_string()));
        Ok(Reading { scene, map, warnings: self.warnings })
    }

    fn settle<T>(&mut self, loaded: Result<T, Fault>, name: &Value, may_be_missing: bool) -> Option<T> {
        match loaded.map_err(|fault| blamed(fault, name)) {
            Ok(loaded) => return Some(loaded),
            Err(fault) if may_be_missing && mesh::is_unavailable(&fault) => self.warnings.push(fault),
            Err(fault) => self.fail(fault),
        }
        None
    }
}

/// Points a fault at the value that named a file, unless it has a place in that file.
pub fn blamed(fault: Fault, name: &Value) -> Fault {
    if fault.location().is_some() {
        return fault;
    }
    fault.with_field(name.path()).at(name.location())
}
