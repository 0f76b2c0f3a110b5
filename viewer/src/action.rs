//! What the user asks for, whether by the panel, a key or the mouse.

use std::path::{Path, PathBuf};

use crate::camera::Side;
use crate::item::Item;
use crate::network::{Notice, Request};
use crate::overlay::Overlay;
use crate::signal::Signal;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Send(Request),
    Notify(Notice),
    ShowWorld(String),
    /// Shows a tick in the history, or with `None` the present.
    LookAt(Option<u64>),
    Select(Option<Item>),
    TogglePlot(Signal),
    ToggleOverlay(Overlay),
    SetBackground(Backdrop),
    Camera(CameraMove),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraMove {
    FrameAll,
    FrameSelection,
    ToggleFollowing,
    ToggleOrthographic,
    LookFrom(Side),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Backdrop {
    /// The scene's own.
    #[default]
    Scene,
    Color([u8; 4]),
    Image(PathBuf),
}

impl Action {
    /// What dropping this file on the window does.
    pub fn for_file(path: &Path) -> Self {
        if is_image(path) {
            Self::SetBackground(Backdrop::Image(path.to_owned()))
        } else if path.extension().is_some_and(|extension| extension == "mcap") {
            Self::Notify(Notice::Refusal(format!(
                "to watch a recording, run `tickd replay {} --serve`",
                path.display()
            )))
        } else {
            Self::Send(Request::Load(path.to_owned()))
        }
    }
}

pub fn is_image(path: &Path) -> bool {
    image::ImageFormat::from_path(path).is_ok()
}
