//! URDF, as leniently as ROS and PyBullet read it. `docs/urdf.md` lists the repairs.

mod contact;
mod element;
mod geometry;
mod ignored;
mod joint;
mod mass;
mod material;
mod mimic;
mod number;
mod report;
mod shapes;
mod tree;
mod up_axis;
mod xacro;

use tickd_proto::v1::{Body, Model};
use tickd_proto::{Fault, WORLD_FRAME};

use crate::{Context, File, Reading, xml};
use element::Element;
use report::Report;
use tree::Tree;

pub fn read(file: &File, context: &Context) -> Result<Reading, Fault> {
    let mut warnings = Vec::new();
    let text = xml::text(file, &mut warnings)?;
    let document = xml::parse(&text, file)?;
    let report = Report::new(file, &text, warnings);
    let robot = Element::root(document.root_element(), &report);
    xacro::check(robot)?;
    let mut reading = read_robot(robot, context).map_err(|fault| xacro::explain(robot, fault))?;
    ignored::report(robot);
    reading.warnings = report.finish();
    Ok(reading)
}

fn read_robot(robot: Element, context: &Context) -> Result<Reading, Fault> {
    let model = robot.text("name").filter(|&name| name != WORLD_FRAME).unwrap_or("robot");
    let tree = Tree::read(robot)?;
    let mut reading = Reading::default();
    let bodies = &mut reading.scene.bodies;
    bodies.extend(tree.links.iter().map(|link| Body {
        name: link.name.clone(),
        position: Some(link.pose.translation.to_array().into()),
        rotation: Some(link.pose.rotation.to_array().into()),
        model: model.to_owned(),
        ..Body::default()
    }));
    reading.scene.assets = shapes::add(robot, &tree, context, bodies)?;

    let masses = mass::plan(&tree, bodies)?;
    let gazebo = contact::GazeboBlocks::new(robot);
    for (index, ((link, mass), body)) in tree.links.iter().zip(masses).zip(bodies).enumerate() {
        mass.apply(link.element, body)?;
        if !mass.is_static {
            shapes::make_movable(link.element, body);
        }
        contact::apply(link.element, &gazebo, body);
        reading.map.insert(format!("bodies[{index}]"), link.element.location());
        reading.map.label(format!("bodies[{index}]"), link.element.owner.to_string());
    }

    let mut sources = Vec::new();
    for edge in &tree.edges {
        for joint in joint::read(edge, &tree)? {
            reading.map.insert(format!("joints[{}]", sources.len()), edge.element.location());
            reading.map.label(format!("joints[{}]", sources.len()), edge.element.owner.to_string());
            reading.scene.joints.push(joint);
            sources.push(edge.element);
        }
    }
    mimic::apply(&mut reading.scene.joints, &sources)?;
    reading.scene.models.push(Model { name: model.to_owned(), self_collision: false });
    reading.map.insert("models[0]".to_owned(), robot.location());
    Ok(reading)
}
