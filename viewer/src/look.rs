//! The flags that say how a scene looks, alike in a window, a screenshot and a film.

use clap::ValueEnum;
use glam::{UVec2, Vec2};
use tickd_client::{View, v1};

use crate::camera::{Camera, Side};
use crate::limits::{MAX_FPS, MAX_PICTURE_SIDE};
use crate::{framing, overlay::Overlay, render::Background, stage::Stage};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "The picture")]
pub struct Look {
    /// In place of the scene's: #RRGGBB, #RRGGBBAA, R,G,B, R,G,B,A or an image file
    #[arg(long, value_name = "COLOR|FILE", value_parser = Background::parse)]
    pub background: Option<Background>,
    /// The most frames a second in the window, where 0 is unlimited, or a video's rate [default: the scene's
    /// render_hz, or 30 for a video]
    #[arg(long, value_parser = rate, conflicts_with_all = ["screenshot", "frames"])]
    pub fps: Option<f64>,
    /// Pixels to the metre, at the middle of the scene [default: the whole scene fits]
    #[arg(long, value_name = "PIXELS", value_parser = positive)]
    pub scale: Option<f64>,
    /// Where to look from: front, back, left, right, top, bottom, or YAW,PITCH in degrees
    #[arg(long, value_name = "SIDE", value_parser = bearing, allow_hyphen_values = true)]
    pub from: Option<[f32; 2]>,
    /// Leave out perspective, as for a planar scene
    #[arg(long)]
    pub orthographic: bool,
    /// Keep the camera on this body
    #[arg(long, value_name = "BODY")]
    pub follow: Option<String>,
    /// Highlight these bodies or models
    #[arg(long, value_name = "NAME")]
    pub select: Vec<String>,
    /// Draw these over the scene, as well as clients' markers
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub overlay: Vec<Overlay>,
    /// Of the picture or the window [default: 1280x720, or the window's last]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<UVec2>,
}

impl Look {
    /// Turned as the flags ask, but not yet framing anything.
    pub fn first_camera(&self, planar: bool) -> Camera {
        let mut camera = Camera::first(planar);
        camera.orthographic |= self.orthographic;
        if let Some([yaw, pitch]) = self.from {
            (camera.yaw, camera.pitch) = (yaw, pitch);
        }
        camera
    }

    /// Frames a new scene, or the mechanism that is followed. `stage` is set for `view`, and `size` is in points.
    pub fn frame(&self, camera: &mut Camera, stage: &Stage, view: &View, size: Vec2) {
        let aspect = size.x / size.y;
        framing::frame(camera, stage, view, aspect);
        if let Some(body) = self.followed(&view.description) {
            framing::frame_bodies_in(camera, stage, view, &framing::mechanism_of(&view.description, body), aspect);
        }
        if let Some(scale) = self.scale {
            camera.set_scale(scale as f32, size.y);
        }
    }

    /// The index of the body to follow, while there is one of that name.
    pub fn followed(&self, description: &v1::Description) -> Option<usize> {
        let name = self.follow.as_ref()?;
        description.bodies.iter().position(|entry| entry.body.as_ref().is_some_and(|body| &body.name == name))
    }
}

pub fn positive(text: &str) -> Result<f64, String> {
    let is_usable = |number: &f64| (*number as f32).is_normal() && *number > 0.0;
    text.parse().ok().filter(is_usable).ok_or_else(|| "it must be a number above 0".into())
}

fn rate(text: &str) -> Result<f64, String> {
    let is_usable = |fps: &f64| *fps == 0.0 || (MAX_FPS.recip()..=MAX_FPS).contains(fps);
    text.parse().ok().filter(is_usable).ok_or_else(|| format!("it must be 0, or from {} to {MAX_FPS}", MAX_FPS.recip()))
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (1..=MAX_PICTURE_SIDE).contains(pixels));
    let size = text.split_once('x').and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("it must be like 1280x720, with each side from 1 to {MAX_PICTURE_SIDE}"))
}

/// A yaw and a pitch, in radians.
fn bearing(text: &str) -> Result<[f32; 2], String> {
    if let Ok(side) = Side::from_str(text, true) {
        return Ok(side.bearing());
    }
    let angle =
        |text: &str, most: f32| text.trim().parse().ok().filter(|it: &f32| it.abs() <= most).map(f32::to_radians);
    let angles = text.split_once(',').and_then(|(yaw, pitch)| Some([angle(yaw, 360.0)?, angle(pitch, 90.0)?]));
    angles.ok_or_else(|| {
        "it must be front, back, left, right, top, bottom, or a yaw within 360 and a pitch within 90, like -60,20"
            .into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_could_not_be_drawn_is_refused() {
        assert_eq!(size("640x1"), Ok(UVec2::new(640, 1)));
        assert!(["0x10", "640", "9000x10", "-1x5", "1x2x3"].map(size).iter().all(Result::is_err));
        assert_eq!(bearing("-90, 0"), bearing("front"));
        assert!(["up", "0,91", "nan,0", "10"].map(bearing).iter().all(Result::is_err));
        assert_eq!(["0", "29.97"].map(rate), [Ok(0.0), Ok(29.97)]);
        assert!(["-1", "nan", "inf", "1e-9"].map(rate).iter().all(Result::is_err));
        assert!(["0", "-1", "nan", "1e300", "1e-300"].map(positive).iter().all(Result::is_err));
    }
}
