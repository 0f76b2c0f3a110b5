//! What is behind the scene, in place of the sky.

use std::path::Path;

use super::{Handle, Texture};

#[derive(Clone, Debug, PartialEq)]
pub enum Background {
    /// In sRGB, with straight alpha.
    Color([u8; 4]),
    /// It is stretched over the picture.
    Image(Handle<Texture>),
}

impl Background {
    /// Reads `#RRGGBB`, `#RRGGBBAA`, `R,G,B`, `R,G,B,A` or the path of an image, which it decodes.
    pub fn parse(text: &str) -> Result<Self, String> {
        let channels: Option<Vec<u8>> = if let Some(hex) = text.strip_prefix('#') {
            let pair = |start| hex.get(start..start + 2).filter(|it| !it.starts_with('+'));
            (0..hex.len()).step_by(2).map(|start| u8::from_str_radix(pair(start)?, 16).ok()).collect()
        } else if text.contains(',') && !text.contains(char::is_alphabetic) {
            text.split(',').map(|number| number.trim().parse().ok()).collect()
        } else {
            return Self::read(text.as_ref());
        };
        match channels.as_deref() {
            Some(&[red, green, blue]) => Ok(Self::Color([red, green, blue, u8::MAX])),
            Some(&[red, green, blue, alpha]) => Ok(Self::Color([red, green, blue, alpha])),
            _ => {
                Err("a colour is #RRGGBB, #RRGGBBAA, or three or four numbers from 0 to 255 with commas between".into())
            }
        }
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        let file = std::fs::read(path).map_err(|error| format!("cannot read the image {name}: {error}"))?;
        let image = Texture::decode(&file).map_err(|error| format!("cannot decode the image {name}: {error}"))?;
        Ok(Self::Image(Handle::new(image)))
    }

    pub(super) fn image(&self) -> Option<&Handle<Texture>> {
        if let Self::Image(image) = self { Some(image) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_has_two_spellings_and_anything_else_is_a_file() {
        for (text, alpha) in [("#1e2832", 255), ("#1E283280", 128), ("30,40,50", 255), ("30, 40, 50, 0", 0)] {
            assert_eq!(Background::parse(text), Ok(Background::Color([30, 40, 50, alpha])));
        }
        for text in ["#1e283", "#1e28zz", "#é1e28", "1,2", "1,2,256", "0.1,0.2,0.3"] {
            assert!(Background::parse(text).unwrap_err().starts_with("a colour is"), "{text}");
        }
        assert!(Background::parse("no,such.png").unwrap_err().starts_with("cannot read the image no,such.png"));
    }
}
