//! MuJoCo's MJCF.
//!
//! A file first becomes one `Document`, with its includes, default classes and copies worked in. That becomes a `Tree`
//! of links, as MuJoCo's compiler would make it, and the tree becomes the scene.

mod actuators;
mod assets;
mod bodies;
mod compiler;
mod contacts;
mod copies;
mod defaults;
mod document;
mod element;
mod equalities;
mod friction;
mod geoms;
mod heightfield;
mod includes;
mod joints;
mod keyframe;
mod looks;
mod mass;
mod mass_matrix;
mod meshes;
mod names;
mod options;
mod report;
mod sensors;
mod solids;
mod solver;
mod tendons;
mod tree;
mod unread;

use tickd_proto::Fault;
use tickd_proto::v1::Model;

use self::assets::Assets;
use self::document::Document;
use self::element::Element;
use self::includes::Loader;
use self::keyframe::Keyframe;
use self::mass_matrix::MassMatrix;
use self::options::Options;
use self::report::Report;
use self::tendons::Tendons;
use self::tree::Tree;
use crate::{Context, File, Reading};

pub fn read(file: &File, context: &Context, keyframe: Option<&str>) -> Result<Reading, Fault> {
    let report = &mut Report::default();
    let mut loader = Loader::new(context);
    let document = Document::read(file, &mut loader, report)?;
    let options = Options::read(&document, report)?;
    let mut assets = Assets::new(&document, context);

    let mut tree = Tree::read(&document, &options, report)?;
    let mut geoms = geoms::read(&document, &tree, &mut assets, report)?;
    mass::weigh(&mut tree, &geoms, &document.compiler, report)?;
    contacts::pair_up(&document, &tree, &mut geoms, &options, report)?;

    let tendons = Tendons::read(&document, &tree, report)?;
    let keyframe = Keyframe::find(&document, keyframe, report)?;
    let drives = actuators::transmit(&document, &mut tree, &tendons, report)?;
    // MuJoCo tunes damping ratios at the reference pose, so before a keyframe moves anything.
    let inertia = MassMatrix::new(&tree);
    let actuators = actuators::read(&drives, &tree, &inertia, &keyframe, &options)?;
    let springs = joints::tuned_springs(&tree, &inertia)?;
    joints::set_springs(&mut tree, springs, &options);
    keyframe.pose(&mut tree)?;
    let loops = equalities::read(&document, &mut tree, &tendons, &options, report)?;

    let mut reading = Reading::default();
    options.apply(&mut reading);
    reading.scene.models.push(Model { name: document.name.clone(), self_collision: true });
    bodies::write(&document, &mut tree, geoms, &mut assets, &mut reading)?;
    let sensors = sensors::read(&document, &tree, report)?;
    extend(&mut reading, "joints", |reading| &mut reading.scene.joints, loops);
    extend(&mut reading, "actuators", |reading| &mut reading.scene.actuators, actuators);
    extend(&mut reading, "sensors", |reading| &mut reading.scene.sensors, sensors);
    solver::choose(&mut reading.scene);
    (reading.scene.assets, reading.warnings) = assets.finish()?;
    reading.warnings.extend(loader.warnings.into_iter().chain(report.warnings()));
    reading.map.insert(String::new(), document.world.place());
    Ok(reading)
}

/// Adds to the scene's list called `field`, and notes the element that each item came from.
fn extend<'a, T>(
    reading: &mut Reading,
    field: &str,
    list: fn(&mut Reading) -> &mut Vec<T>,
    items: impl IntoIterator<Item = (&'a Element, T)>,
) {
    for (element, item) in items {
        let path = format!("{field}[{}]", list(reading).len());
        list(reading).push(item);
        element.mark(&mut reading.map, path);
    }
}
