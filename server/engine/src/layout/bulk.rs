//! How much a world's bodies and assets come to, against the limits on that.

use std::ops::{Add, Sub};
use std::sync::Arc;

use prost::Message;
use tickd_proto::Fault;
use tickd_proto::limits::{ASSET_BYTES, BODY_BYTES, SHAPES};
use tickd_proto::v1::{Asset, Body};

use super::Layout;
use crate::interned::interned;

#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    pub colliders: usize,
    visuals: usize,
    /// As they are encoded.
    pub bytes: usize,
}

impl Bulk {
    pub fn of(body: &Body) -> Self {
        Self { colliders: body.colliders.len(), visuals: body.visuals.len(), bytes: body.encoded_len() }
    }

    /// Whether there is room beside this for so many of another.
    pub fn check_room(self, count: u128, each: Self) -> Result<(), Fault> {
        let after = |part: fn(Self) -> usize| part(self) as u128 + count * part(each) as u128;
        SHAPES.check(after(|it| it.colliders + it.visuals))?;
        BODY_BYTES.check(after(|it| it.bytes)).map_err(|_| BODY_BYTES.exceeded_but("give large shapes as meshes"))
    }
}

impl Add for Bulk {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { colliders, visuals, bytes } = other;
        Self { colliders: self.colliders + colliders, visuals: self.visuals + visuals, bytes: self.bytes + bytes }
    }
}

impl Sub for Bulk {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let Self { colliders, visuals, bytes } = other;
        Self { colliders: self.colliders - colliders, visuals: self.visuals - visuals, bytes: self.bytes - bytes }
    }
}

impl Layout {
    /// It must have no asset with this id.
    pub fn add_asset(&mut self, asset: Arc<Asset>) -> Result<(), Fault> {
        ASSET_BYTES.check(self.asset_bytes + asset.encoded_len())?;
        self.asset_bytes += asset.encoded_len();
        self.assets.insert_mut(asset.id.clone(), interned(asset));
        Ok(())
    }

    pub(super) fn remove_asset(&mut self, id: &str) {
        self.asset_bytes -= self.assets.get(id).map_or(0, |asset| asset.encoded_len());
        self.assets.remove_mut(id);
    }
}
