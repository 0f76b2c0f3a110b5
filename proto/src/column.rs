//! Tables of little-endian numbers.

use crate::Fault;
use crate::v1::{Column, NumberType, Numbers};

/// A column that is missing, or not of the type, width or length that the schema gives it.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("the column {0:?} is missing or has the wrong type, width or length")]
#[non_exhaustive]
pub struct BadColumn(pub &'static str);

impl From<BadColumn> for Fault {
    fn from(BadColumn(field): BadColumn) -> Self {
        Self::invalid(field, "is missing, or has the wrong type, width or length")
    }
}

/// A number that a column can hold: `u8`, `u32`, `f32` or `f64`. It is not for other crates to implement.
pub trait Number: Copy {
    #[doc(hidden)]
    const TYPE: NumberType;
    #[doc(hidden)]
    fn write(self, out: &mut Vec<u8>);
    /// Reads the number at the start of `bytes`, which is long enough.
    #[doc(hidden)]
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! number {
    ($number:ty, $type:ident) => {
        impl Number for $number {
            const TYPE: NumberType = NumberType::$type;

            #[inline]
            fn write(self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.first_chunk().copied().unwrap_or_default())
            }
        }
    };
}

number!(u8, Uint8);
number!(u32, Uint32);
number!(f32, Float32);
number!(f64, Float64);

impl Column {
    pub fn from_rows<N: Number, const WIDTH: usize>(rows: impl IntoIterator<Item = [N; WIDTH]>) -> Self {
        let rows = rows.into_iter();
        let mut data = Vec::with_capacity(rows.size_hint().0 * size_of::<[N; WIDTH]>());
        rows.flatten().for_each(|number| number.write(&mut data));
        Self { r#type: N::TYPE.into(), width: WIDTH as u32, data }
    }

    /// For a width that is only known at run time, such as an image's.
    pub fn from_numbers<N: Number>(width: u32, numbers: impl IntoIterator<Item = N>) -> Self {
        Self { width, ..Self::from_rows(numbers.into_iter().map(|number| [number])) }
    }
}

impl Numbers {
    pub fn packed(width: u32, values: impl IntoIterator<Item = f64>) -> Self {
        Self { packed: Some(Column::from_numbers(width, values)), plain: Vec::new() }
    }

    /// Row after row, from whichever form it is in.
    pub fn into_values(self) -> Result<Vec<f64>, BadColumn> {
        match &self.packed {
            None => Ok(self.plain),
            Some(_) if !self.plain.is_empty() => Err(BadColumn("plain")),
            Some(_) => numbers("packed", &self.packed),
        }
    }
}

/// The rows of the column `name`, which must be set and of this type and width.
pub fn rows<'a, N: Number, const WIDTH: usize>(
    name: &'static str,
    column: &'a Option<Column>,
) -> Result<impl ExactSizeIterator<Item = [N; WIDTH]> + use<'a, N, WIDTH>, BadColumn> {
    let column = checked::<N>(name, column).ok().filter(|it| it.width as usize == WIDTH).ok_or(BadColumn(name))?;
    let row = |bytes: &[u8]| std::array::from_fn(|index| N::read(&bytes[index * size_of::<N>()..]));
    Ok(column.data.chunks_exact(size_of::<[N; WIDTH]>()).map(row))
}

/// Every number of a column of any width, row after row.
pub fn numbers<N: Number>(name: &'static str, column: &Option<Column>) -> Result<Vec<N>, BadColumn> {
    Ok(checked::<N>(name, column)?.data.chunks_exact(size_of::<N>()).map(N::read).collect())
}

fn checked<'a, N: Number>(name: &'static str, column: &'a Option<Column>) -> Result<&'a Column, BadColumn> {
    let has_whole_rows = |it: &Column| it.data.len().is_multiple_of(it.width as usize * size_of::<N>());
    column.as_ref().filter(|it| it.r#type() == N::TYPE && has_whole_rows(it)).ok_or(BadColumn(name))
}
