use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use tickd_proto::Fault;
use tickd_proto::v1::{Asset, Color};

use super::surface::{self, Decoded};
use crate::limits::MAX_PIECES;
use crate::{Context, File};

/// The meshes and images of one reading. Each file is decoded once, and each asset kept once.
pub struct Library<'a> {
    context: Context<'a>,
    // These four are keyed by path.
    decoded: HashMap<String, Rc<Decoded>>,
    visuals: HashMap<String, Vec<StoredPart>>,
    solids: HashMap<String, String>,
    pieces: HashMap<String, Vec<String>>,
    assets: BTreeMap<String, Asset>,
}

/// The triangles of a mesh file that share one material. Its mesh and texture are the ids of assets.
#[derive(Clone, Debug)]
pub struct StoredPart {
    pub asset: String,
    pub color: Option<Color>,
    pub texture: Option<String>,
}

impl<'a> Library<'a> {
    pub fn new(context: &Context<'a>) -> Self {
        let (decoded, visuals, solids, pieces, assets) = Default::default();
        Self { context: *context, decoded, visuals, solids, pieces, assets }
    }

    /// The mesh that the file at `referrer` calls `name`. A missing material or texture is a warning, given once.
    pub fn visual(&mut self, referrer: &str, name: &str, warnings: &mut Vec<Fault>) -> Result<Vec<StoredPart>, Fault> {
        let (file, decoded) = self.decode(referrer, name)?;
        if let Some(parts) = self.visuals.get(&file.path) {
            return Ok(parts.clone());
        }
        let parts: Vec<_> = (super::parts(&self.context, &file, &decoded, warnings).into_iter())
            .map(|part| StoredPart {
                asset: self.keep(Asset::from_mesh(&part.data)),
                color: part.color,
                texture: part.texture.map(|texture| self.keep(texture)),
            })
            .collect();
        self.visuals.insert(file.path, parts.clone());
        Ok(parts)
    }

    /// The id of the mesh as positions and triangles alone. It asks for no material.
    pub fn collision(&mut self, referrer: &str, name: &str) -> Result<String, Fault> {
        let (file, decoded) = self.decode(referrer, name)?;
        if let Some(id) = self.solids.get(&file.path) {
            return Ok(id.clone());
        }
        let id = self.keep(Asset::from_mesh(&super::solid(&self.context, &file, &decoded)?));
        self.solids.insert(file.path, id.clone());
        Ok(id)
    }

    /// As `collision`, but an OBJ of several closed objects, which is how convex decompositions are saved, gives a mesh
    /// for each. A file with no triangles gives none.
    pub fn collision_pieces(
        &mut self,
        referrer: &str,
        name: &str,
        warnings: &mut Vec<Fault>,
    ) -> Result<Vec<String>, Fault> {
        let (file, decoded) = self.decode(referrer, name)?;
        if let Some(ids) = self.pieces.get(&file.path) {
            return Ok(ids.clone());
        }
        warnings.extend(decoded.doubt.clone());
        let objects = decoded.surfaces.chunk_by(|one, next| one.object == next.object);
        let mut pieces: Vec<_> = objects.map(surface::weld).filter(|piece| !piece.triangles.is_empty()).collect();
        // Euler's formula, for a closed surface with no hole through it.
        let are_closed = pieces.iter().all(|piece| piece.triangles.len() + 4 == 2 * piece.positions.len());
        if pieces.len() > MAX_PIECES || (pieces.len() > 1 && !are_closed) {
            pieces = vec![surface::weld(&decoded.surfaces)];
        }
        let ids: Vec<_> = pieces.iter().map(|piece| self.keep(Asset::from_mesh(piece))).collect();
        self.pieces.insert(file.path, ids.clone());
        Ok(ids)
    }

    /// As `load_image`, giving the asset's id.
    pub fn image(&mut self, referrer: &str, name: &str) -> Result<String, Fault> {
        Ok(self.keep(super::load_image(&self.context, referrer, name)?))
    }

    pub fn into_assets(self) -> Vec<Asset> {
        self.assets.into_values().collect()
    }

    fn decode(&mut self, referrer: &str, name: &str) -> Result<(File, Rc<Decoded>), Fault> {
        let file = super::open(&self.context, referrer, name)?;
        if !self.decoded.contains_key(&file.path) {
            self.decoded.insert(file.path.clone(), super::decode(&self.context, &file, name)?.into());
        }
        let decoded = self.decoded[&file.path].clone();
        Ok((file, decoded))
    }

    fn keep(&mut self, asset: Asset) -> String {
        self.assets.entry(asset.id.clone()).or_insert(asset).id.clone()
    }
}
