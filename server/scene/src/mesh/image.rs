//! Images, as the PNG or JPEG that an asset holds.

use std::io::Cursor;

use image::{ImageError, ImageFormat, ImageReader};
use tickd_proto::Fault;
use tickd_proto::limits::IMAGE_PIXELS;
use tickd_proto::v1::Asset;

use crate::limits::MAX_SIDE_PIXELS;

/// The width and height that its header gives, if it has one.
pub fn dimensions(bytes: &[u8]) -> Option<(u32, u32)> {
    let mut reader =
        ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes).unwrap_or(ImageFormat::Tga));
    reader.no_limits();
    reader.into_dimensions().ok()
}

pub fn check_pixels(bytes: &[u8]) -> Result<(), Fault> {
    let (width, height) = dimensions(bytes).unwrap_or_default();
    let checked = IMAGE_PIXELS.check(u64::from(width) * u64::from(height));
    checked.map_err(|fault| fault.with_value(format_args!("{width} x {height} pixels")))
}

/// A PNG or JPEG is kept as it is. A BMP or TGA becomes a PNG.
pub fn asset(bytes: &[u8]) -> Result<Asset, String> {
    // TGA alone has no signature.
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let reader = || ImageReader::with_format(Cursor::new(bytes), format);
    let unreadable = |error: ImageError| match format {
        ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Bmp => {
            format!("the image is truncated or corrupt: {error}")
        }
        _ => "it is not a sound PNG, JPEG, BMP or TGA image".to_owned(),
    };
    let (width, height) = reader().into_dimensions().map_err(unreadable)?;
    if width.max(height) > MAX_SIDE_PIXELS || width.min(height) == 0 {
        return Err(format!("the image is {width} x {height} pixels, and a side must be 1 to {MAX_SIDE_PIXELS}"));
    }
    let end_mark: &[u8] = match format {
        ImageFormat::Png => b"IEND",
        ImageFormat::Jpeg => b"\xff\xd9",
        _ => {
            let mut png = Cursor::new(Vec::new());
            reader().decode().and_then(|image| image.write_to(&mut png, ImageFormat::Png)).map_err(unreadable)?;
            return Ok(Asset::from_image(png.into_inner()));
        }
    };
    if !bytes.windows(end_mark.len()).rev().any(|window| window == end_mark) {
        return Err("the image is truncated".to_owned());
    }
    Ok(Asset::from_image(bytes.to_vec()))
}
