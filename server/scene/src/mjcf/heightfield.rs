//! `<hfield>` assets.

use std::io::Cursor;

use image::ImageReader;
use tickd_proto::v1::Heightfield;
use tickd_proto::{Fault, printable};

use super::assets::Assets;
use super::element::Element;
use crate::{File, mesh};

/// The counts of rows and columns, and the samples from -Y up.
type Grid = (usize, usize, Vec<f32>);

/// `None` while files are only being listed.
pub fn read(asset: &Element, assets: &Assets) -> Result<Option<Heightfield>, Fault> {
    let [half_x, half_y, height, _] = asset.array("size")?.ok_or_else(|| asset.fault("size", "is required"))?;
    let (rows, columns, mut heights) = if asset.has("file") {
        let file = assets.open(asset)?.file;
        if assets.context.files.is_listing() {
            return Ok(None);
        }
        mesh::spend_on_heightfield(assets.context, &file).map_err(|fault| asset.blame(fault))?;
        from_image(&file).map_err(|cause| asset.fault("file", format!("{}: {cause}", printable(&file.path))))?
    } else {
        let grid = inline(asset)?;
        assets.spend(size_of_val(&grid.2[..]), asset)?;
        grid
    };
    let (low, high) = heights.iter().fold((f32::MAX, f32::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let scale = if high > low { height as f32 / (high - low) } else { 0.0 };
    heights.iter_mut().for_each(|sample| *sample = (*sample - low) * scale);
    Ok(Some(Heightfield {
        columns: columns as u32,
        rows: rows as u32,
        heights,
        size_x: 2.0 * half_x,
        size_y: 2.0 * half_y,
    }))
}

fn inline(asset: &Element) -> Result<Grid, Fault> {
    let count = |name| match asset.integer(name, 0)? {
        count @ 2.. => Ok(count as usize),
        _ => Err(asset.fault(name, "must be at least 2")),
    };
    let (rows, columns) = (count("nrow")?, count("ncol")?);
    let samples = rows.saturating_mul(columns);
    match asset.list("elevation")? {
        // A program was meant to fill it in. Until then it is flat, which four samples say as well as any number.
        list if list.is_empty() => Ok((2, 2, vec![0.0; 4])),
        list if list.len() == samples => {
            Ok((rows, columns, list.rchunks(columns).flatten().map(|&it| it as f32).collect()))
        }
        list => Err(asset.fault("elevation", format!("has {} numbers, and nrow x ncol is {samples}", list.len()))),
    }
}

fn from_image(file: &File) -> Result<Grid, Box<dyn std::error::Error>> {
    let reader = || ImageReader::new(Cursor::new(&*file.bytes)).with_guessed_format();
    let (columns, rows) = reader()?.into_dimensions()?;
    let (columns, rows) = (columns as usize, rows as usize);
    if rows * columns < 4 {
        return Err("a heightfield takes at least 4 pixels".into());
    }
    // MuJoCo takes the red of a colour image.
    let pixels = reader()?.decode()?.into_rgb16();
    let red = Vec::from_iter(pixels.pixels().map(|pixel| f32::from(pixel[0])));
    Ok((rows, columns, red.rchunks(columns).flatten().copied().collect()))
}
