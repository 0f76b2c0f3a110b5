//! The scenes in `scenes/`, built into the binary.

use tickd_proto::{Fault, FaultKind};

const SCENES: [(&str, &str); 2] =
    [("demo", include_str!("../../../scenes/demo.yaml")), ("pile", include_str!("../../../scenes/pile.yaml"))];

pub fn text(name: &str) -> Result<&'static str, Fault> {
    let scene = SCENES.iter().find(|(candidate, _)| *candidate == name);
    scene.map(|&(_, text)| text).ok_or_else(|| {
        Fault::new(FaultKind::NotFound, "no such file or built-in scene")
            .with_text(name)
            .with_remedy(format!("the built-in scenes are {}", SCENES.map(|(name, _)| name).join(", ")))
    })
}
