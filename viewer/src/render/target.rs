//! The textures that a picture is drawn into.

use std::sync::{OnceLock, mpsc};

use anyhow::Context;
use eframe::wgpu::{self, TextureFormat, TextureUsages};
use glam::UVec2;
use image::RgbaImage;

use super::Gpu;

/// An sRGB format, so that blending and anti-aliasing average light and not its encoding.
pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const FOOTPRINT_FORMAT: TextureFormat = TextureFormat::R8Unorm;
pub const MASK_FORMAT: TextureFormat = TextureFormat::Rg8Unorm;
/// The one count above 1 that every adapter supports.
pub const SAMPLES: u32 = 4;

#[derive(Debug)]
pub struct Target {
    pub(super) color: wgpu::TextureView,
    pub(super) depth: wgpu::TextureView,
    pub(super) resolved: wgpu::TextureView,
    /// The same bytes, in a format that does not decode them, as egui wants. OpenGL cannot view one texture both ways.
    pub encoded: wgpu::TextureView,
    /// Lines and text are sized in points.
    pub pixels_per_point: f32,
    mask: OnceLock<[wgpu::TextureView; 2]>,
}

impl Target {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let (drawn, copied) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::COPY_SRC);
        let shown = TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING;
        Self {
            color: texture(gpu, size, COLOR_FORMAT, SAMPLES, drawn),
            depth: texture(gpu, size, DEPTH_FORMAT, SAMPLES, drawn),
            resolved: texture(gpu, size, COLOR_FORMAT, 1, drawn | copied),
            encoded: texture(gpu, size, COLOR_FORMAT.remove_srgb_suffix(), 1, shown | copied),
            pixels_per_point: 1.0,
            mask: OnceLock::new(),
        }
    }

    /// Where the bodies with halos are: its samples, and what they are resolved to.
    pub(super) fn mask(&self, gpu: &Gpu) -> &[wgpu::TextureView; 2] {
        let made =
            |samples, usage| texture(gpu, self.size(), MASK_FORMAT, samples, TextureUsages::RENDER_ATTACHMENT | usage);
        self.mask.get_or_init(|| [made(SAMPLES, TextureUsages::empty()), made(1, TextureUsages::TEXTURE_BINDING)])
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.encoded.texture().width(), self.encoded.texture().height())
    }

    pub fn aspect(&self) -> f32 {
        self.size().x as f32 / self.size().y as f32
    }

    /// Waits for the last picture drawn, and gives its pixels. Their light is multiplied by their alpha.
    pub fn read(&self, gpu: &Gpu) -> anyhow::Result<RgbaImage> {
        let (texture, size) = (self.encoded.texture(), self.size());
        let row_bytes = 4 * size.x;
        let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: u64::from(padded_row_bytes) * u64::from(size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row_bytes), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        gpu.queue.submit([encoder.finish()]);

        let (report, mapped) = mpsc::sync_channel(1);
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = report.send(outcome));
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()??;
        let padded = buffer.get_mapped_range(..)?;
        let rows: Vec<_> = padded.chunks(padded_row_bytes as usize).map(|row| &row[..row_bytes as usize]).collect();
        RgbaImage::from_raw(size.x, size.y, rows.concat()).context("the adapter gave too few pixels")
    }
}

pub(super) fn texture(
    gpu: &Gpu,
    size: UVec2,
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
