//! Scenes of bodies in known colours, and how to find those in a picture.

use image::RgbImage;
use tempfile::NamedTempFile;
use tickd_tests::Server;

pub const BACKGROUND: [u8; 3] = [0x30, 0x38, 0x48];
pub const RED: [bool; 3] = [true, false, false];
pub const GREEN: [bool; 3] = [false, true, false];
pub const BLUE: [bool; 3] = [false, false, true];
pub const YELLOW: [bool; 3] = [true, true, false];
pub const MAGENTA: [bool; 3] = [true, false, true];

/// Three shapes in a row along X, and a fourth above the middle one. Nothing moves.
pub const SHAPES: &str = r##"
gravity: [0, 0, 0]
background: "#303848"
bodies:
  - {name: box, shape: {box: [1, 1, 1]}, position: [-2, 0, 1], color: "#ff0000"}
  - {name: sphere, shape: {sphere: 0.5}, position: [0, 0, 1], color: "#00ff00"}
  - {name: capsule, shape: {capsule: {radius: 0.25, length: 1.5}}, position: [2, 0, 1], color: "#0000ff"}
  - name: cylinder
    shape: {cylinder: {radius: 0.15, length: 2}}
    position: [0, 0, 2.5]
    rotation: {rpy_deg: [0, 90, 0]}
    color: "#ffff00"
"##;

/// Far outside any picture of `SHAPES`, and far smaller.
pub const FAR_MARBLE: &str = r##"
gravity: [0, 0, 0]
bodies:
  - {name: floor, shape: plane}
  - {name: marble, shape: {sphere: 0.02}, position: [30, -40, 0.03], color: "#ff00ff"}
"##;

pub fn serve_paused(scene: &str) -> Server {
    serve_paused_at("127.0.0.1:0", scene)
}

pub fn serve_paused_at(address: &str, scene: &str) -> Server {
    let file = NamedTempFile::with_suffix(".yaml").expect("a temporary file");
    std::fs::write(&file, scene).expect("the scene can be written");
    Server::start_at(address, &[file.path().to_str().expect("a UTF-8 path"), "--paused"])
}

pub fn has_hue(pixel: [u8; 3], hue: [bool; 3]) -> bool {
    pixel.iter().zip(hue).all(|(&value, lit)| if lit { value > 100 } else { value < 50 })
}

/// The bounds of the pixels of one hue, with Y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub left: u32,
    pub right: u32,
    pub top: u32,
    pub bottom: u32,
    pixels: usize,
}

impl Patch {
    /// `hue` says which channels are lit. A few stray pixels are no patch.
    pub fn find(image: &RgbImage, hue: [bool; 3]) -> Option<Self> {
        let (xs, ys): (Vec<u32>, Vec<u32>) =
            image.enumerate_pixels().filter(|(_, _, pixel)| has_hue(pixel.0, hue)).map(|(x, y, _)| (x, y)).unzip();
        let (left, right, top, bottom) = (*xs.iter().min()?, *xs.iter().max()?, *ys.iter().min()?, *ys.iter().max()?);
        (xs.len() > 300).then_some(Self { left, right, top, bottom, pixels: xs.len() })
    }

    pub fn width(self) -> f64 {
        f64::from(self.right - self.left + 1)
    }

    pub fn height(self) -> f64 {
        f64::from(self.bottom - self.top + 1)
    }

    /// The share of its bounds that it covers.
    pub fn fill(self) -> f64 {
        self.pixels as f64 / (self.width() * self.height())
    }

    /// The pixel at these shares of its width and height, from its top left.
    pub fn at(self, image: &RgbImage, across: f64, down: f64) -> [u8; 3] {
        image.get_pixel(self.left + (across * self.width()) as u32, self.top + (down * self.height()) as u32).0
    }
}

/// Whether this is a picture of `SHAPES` from the front, and if not, the first thing that is wrong with it.
pub fn check_shapes(image: &RgbImage) -> Result<(), String> {
    let find = |hue| Patch::find(image, hue).ok_or(format!("nothing has the hue {hue:?}"));
    let all @ [cube, sphere, capsule, cylinder] = [find(RED)?, find(GREEN)?, find(BLUE)?, find(YELLOW)?];
    let inside = |p: &Patch| p.left > 0 && p.top > 0 && p.right + 1 < image.width() && p.bottom + 1 < image.height();
    // Perspective makes it lean, so its bounds are wider than it is.
    let capsule_girth = capsule.pixels as f64 / capsule.height();
    let shades = image.pixels().filter(|pixel| pixel[0] < 20 && pixel[2] < 20).map(|pixel| pixel[1]);
    let checks = [
        (
            "the background has its own colour",
            image.get_pixel(5, 5).0.iter().zip(BACKGROUND).all(|(a, b)| a.abs_diff(b) <= 1),
        ),
        ("every body is wholly in the picture", all.iter().all(inside)),
        ("X runs to the right", cube.right < sphere.left && sphere.right < capsule.left),
        ("Z is up", cylinder.bottom < sphere.top),
        (
            "the sphere is round",
            (sphere.width() / sphere.height() - 1.0).abs() < 0.1 && (0.7..0.82).contains(&sphere.fill()),
        ),
        ("the sphere is lit", shades.clone().min() < Some(170) && shades.max() > Some(235)),
        ("the capsule stands", (3.3..4.3).contains(&(capsule.height() / capsule_girth))),
        ("the cylinder lies", cylinder.width() > 2.0 * cylinder.height()),
    ];
    checks.iter().find(|(_, holds)| !holds).map_or(Ok(()), |(claim, _)| Err(format!("not so that {claim}: {all:?}")))
}
