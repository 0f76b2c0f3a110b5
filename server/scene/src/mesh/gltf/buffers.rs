//! A glTF's binary data, read with every bound checked.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};
use tickd_proto::Fault;

use crate::mesh::{check_triangles, corrupt, open, percent_decoded};
use crate::{Context, File};

pub struct Buffers<'a> {
    file: &'a File,
    root: &'a Root,
    contents: Vec<Arc<[u8]>>,
}

/// Where some rows of numbers lie.
struct Layout {
    view: Index<View>,
    offset: u64,
    count: u64,
    component: ComponentType,
}

impl<'a> Buffers<'a> {
    /// `blob` is a GLB's binary chunk.
    pub fn load(context: &Context, file: &'a File, root: &'a Root, blob: &[u8]) -> Result<Self, Fault> {
        let blob = Arc::<[u8]>::from(blob);
        let load = |buffer: &gltf::json::Buffer| {
            let (holder, bytes) = match &buffer.uri {
                None => (file.clone(), blob.clone()),
                Some(uri) if uri.starts_with("data:") => {
                    let bytes = data_uri(uri).ok_or_else(|| corrupt(file, "a buffer's data URI is not base64"))?;
                    (file.clone(), bytes.into())
                }
                Some(uri) => open(context, &file.path, &percent_decoded(uri)).map(|it| (it.clone(), it.bytes))?,
            };
            let (held, declared) = (bytes.len() as u64, buffer.byte_length.0);
            if held < declared {
                return Err(corrupt(&holder, format_args!("it is truncated: a buffer has {held} of {declared} bytes")));
            }
            Ok(bytes)
        };
        // Every buffer is asked for before the lack of one is an error.
        let contents: Vec<_> = root.buffers.iter().map(load).collect();
        Ok(Self { file, root, contents: contents.into_iter().collect::<Result<_, _>>()? })
    }

    pub fn view(&self, index: Index<View>) -> Option<&[u8]> {
        let view = self.root.get(index)?;
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        self.contents.get(view.buffer.value())?.get(start..)?.get(..view.byte_length.0 as usize)
    }

    pub fn floats<const N: usize>(&self, index: Option<Index<Accessor>>) -> Result<Vec<[f32; N]>, Fault> {
        let rows = index.map_or(Ok(Vec::new()), |index| self.checked::<N>(index))?;
        Ok(rows.into_iter().map(|row| row.map(|number| number as f32)).collect())
    }

    pub fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>, Fault> {
        Ok(self.checked(index)?.into_iter().map(|[number]| number as u32).collect())
    }

    fn checked<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f64; N]>, Fault> {
        let rows = self.root.get(index).map_or(0, |accessor| accessor.count.0);
        check_triangles(self.file, usize::try_from(rows / 3).unwrap_or(usize::MAX))?;
        (self.root.get(index).and_then(|accessor| self.accessor(accessor)))
            .ok_or_else(|| corrupt(self.file, format_args!("accessor {index} does not fit its type or its buffer")))
    }

    fn accessor<const N: usize>(&self, accessor: &Accessor) -> Option<Vec<[f64; N]>> {
        let (Valid(GenericComponentType(component)), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return None;
        };
        let count = accessor.count.0;
        if shape.multiplicity() != N {
            return None;
        }
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut rows = match accessor.buffer_view {
            Some(view) => self.rows(Layout { view, offset, count, component }, accessor.normalized)?,
            // Zeros, to be filled in below. No real mesh has more of them than its file has bytes.
            None if count <= self.file.bytes.len() as u64 => vec![[0.0; N]; count as usize],
            None => return None,
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(IndexComponentType(index_type)) = sparse.indices.component_type else { return None };
            let layout = |view, offset, component| Layout { view, offset, count: sparse.count.0, component };
            let indices = layout(sparse.indices.buffer_view, sparse.indices.byte_offset.0, index_type);
            let values = layout(sparse.values.buffer_view, sparse.values.byte_offset.0, component);
            for ([index], value) in self.rows(indices, false)?.into_iter().zip(self.rows(values, accessor.normalized)?)
            {
                *rows.get_mut(index as usize)? = value;
            }
        }
        Some(rows)
    }

    fn rows<const N: usize>(&self, layout: Layout, is_normalized: bool) -> Option<Vec<[f64; N]>> {
        let size = layout.component.size();
        let stride = self.root.get(layout.view)?.byte_stride.map_or(0, |stride| stride.0).max(N * size);
        let rows = self.view(layout.view)?.get(layout.offset as usize..)?.chunks(stride).take(layout.count as usize);
        let rows: Vec<_> = (rows.filter(|row| row.len() >= N * size))
            .map(|row| std::array::from_fn(|at| component(&row[at * size..][..size], layout.component, is_normalized)))
            .collect();
        (rows.len() as u64 == layout.count).then_some(rows)
    }
}

fn component(bytes: &[u8], kind: ComponentType, is_normalized: bool) -> f64 {
    let bits = bytes.iter().rev().fold(0_u32, |bits, &byte| bits << 8 | u32::from(byte));
    let (value, largest): (f64, f64) = match kind {
        ComponentType::F32 => return f32::from_bits(bits).into(),
        ComponentType::I8 => ((bits as i8).into(), i8::MAX.into()),
        ComponentType::I16 => ((bits as i16).into(), i16::MAX.into()),
        ComponentType::U8 => (bits.into(), u8::MAX.into()),
        ComponentType::U16 => (bits.into(), u16::MAX.into()),
        ComponentType::U32 => (bits.into(), u32::MAX.into()),
    };
    if is_normalized { (value / largest).max(-1.0) } else { value }
}

pub fn data_uri(uri: &str) -> Option<Vec<u8>> {
    STANDARD_NO_PAD.decode(uri.split_once(";base64,")?.1.trim_end_matches('=')).ok()
}
