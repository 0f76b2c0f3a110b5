//! Finds every element and attribute that no other part of the reader looks at, so that none is dropped in silence.

use tickd_proto::did_you_mean;

use super::compiler::ORIENTATIONS;
use super::element::Element;
use super::report::Report;

pub const NOT_SIMULATED: &str = "these are not simulated";
const NOT_DRAWN: &str = "these do not change how the model is drawn";
const SOLVER: &str = "tickd has its own solver and contact model, so these are not followed";
const UNKNOWN: &str = "these are not MJCF, and are ignored";

const SOLVER_SETTINGS: &str = "solref solimp solmix solreflimit solimplimit solreffriction solimpfriction margin gap \
    integrator cone jacobian solver iterations tolerance impratio ls_iterations ls_tolerance noslip_iterations \
    noslip_tolerance ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance sdf_iterations sdf_initpoints \
    sleep_tolerance o_margin o_solref o_solimp o_friction torquescale maxhullvert collision warmstart refsafe \
    eulerdamp midphase multiccd nativeccd override island autoreset diagexact ipc primalnoslip speculative";
const LOOKS: &str = "emission specular shininess reflectance metallic roughness castshadow texuniform random \
    gridsize gridlayout fileright fileleft fileup filedown filefront fileback hflip vflip colorspace smoothnormal";
const PHYSICS: &str = "density viscosity wind magnetic fluidshape fluidcoef adhesion surfacevel springyield \
    actuatorgravcomp delay interp nsample slewmax ki imax distortion focal focalpixel principal principalpixel \
    sensorsize";
/// Bookkeeping, which changes neither the motion nor the picture.
const WITHOUT_EFFECT: &str = "name class childclass group user content_type usethread fusestatic fuse alignfree align \
    saveinertial savecanonical savecompiled conflict passthrough convexhull exactmeshinertia simple sleep energy \
    fwdinv invdiscrete sensor sensornoise apirate embed nchannel ipd output time";

/// What the reader takes from an element. `None` for a tag that it does not know there.
fn attributes_read(parent: &str, tag: &str) -> Option<&'static str> {
    Some(match (parent, tag) {
        ("", _) => "model",
        ("root", "compiler") => {
            "angle eulerseq coordinate assetdir meshdir texturedir strippath autolimits inertiafromgeom \
             inertiagrouprange settotalmass boundmass boundinertia balanceinertia fitaabb discardvisual"
        }
        ("root", "option") => "timestep gravity actuatorgroupdisable fricmix",
        ("root", "default" | "asset" | "worldbody" | "contact" | "equality" | "tendon" | "actuator" | "keyframe")
        | ("default", "default") => "",
        ("option", "flag") => {
            "gravity contact constraint equality frictionloss limit passive spring damper actuation clampctrl \
             filterparent"
        }
        ("asset" | "default", "mesh") => {
            "file scale refpos refquat vertex face normal texcoord facetexcoord inertia material builtin params"
        }
        ("asset" | "default", "texture") => "file type builtin rgb1 rgb2 mark markrgb width height",
        ("asset" | "default", "material") => "rgba texture texrepeat",
        ("material", "layer") => "role texture",
        ("asset", "hfield") => "file size nrow ncol elevation",
        ("asset", "model") => "file",
        ("body", "body") => "pos mocap gravcomp",
        ("body", "frame") => "pos",
        ("body", "replicate") => "count offset sep",
        ("body", "attach") => "model body frame prefix",
        ("body", "inertial") => "pos mass diaginertia fullinertia",
        ("body", "freejoint") => "",
        ("body" | "default", "joint") => {
            "type pos axis range limited ref springref stiffness damping springdamper armature frictionloss \
             actuatorfrcrange actuatorfrclimited"
        }
        ("body" | "default", "geom") => {
            "type size pos fromto mesh hfield fitscale mass density shellinertia contype conaffinity condim priority \
             friction material rgba"
        }
        ("body" | "default", "site") => "type size pos fromto mesh material rgba",
        ("body" | "default", "camera") => "pos mode target fovy resolution projection orthographic",
        ("contact" | "default", "pair") => "geom1 geom2 condim friction",
        ("contact", "exclude") => "body1 body2",
        ("default", "equality") | ("equality", "connect" | "weld" | "joint" | "tendon") => {
            "active body1 body2 site1 site2 anchor relpose joint1 joint2 tendon1 tendon2 polycoef"
        }
        ("default", "tendon") | ("tendon", "fixed") => {
            "range limited stiffness damping frictionloss armature springlength actuatorfrcrange actuatorfrclimited \
             rgba width material"
        }
        ("fixed", "joint") => "joint coef",
        ("actuator" | "default", "general" | "motor" | "position" | "velocity" | "cylinder" | "pid") => {
            "joint jointinparent tendon site refsite body slidersite cranksite cranklength gear ctrlrange ctrllimited \
             forcerange forcelimited inheritrange kp kv dampratio timeconst area diameter bias gaintype gainprm \
             biastype biasprm dyntype dynprm actdim actearly actrange actlimited lengthrange armature damping input \
             posrange velrange ffrange"
        }
        ("keyframe", "key") => "qpos qvel ctrl act mpos mquat",
        _ => return None,
    })
}

pub fn note(root: &Element, report: &mut Report) {
    let mut stack = vec![("", root)];
    while let Some((parent, element)) = stack.pop() {
        let Some(read) = attributes_read(parent, &element.tag) else {
            note_element(parent, element, report);
            continue;
        };
        note_attributes(element, read, report);
        let role = match element.tag.as_str() {
            _ if parent.is_empty() => "root",
            "worldbody" | "frame" | "replicate" => "body",
            tag => tag,
        };
        stack.extend(element.children.iter().rev().map(|child| (role, child)));
    }
}

fn note_element(parent: &str, element: &Element, report: &mut Report) {
    let problem = match (parent, element.tag.as_str()) {
        ("root", "size" | "statistic" | "custom") | ("compiler", "lengthrange") => return,
        // Their own readers name these.
        ("root", "sensor") | ("tendon", "spatial") => return,
        ("actuator" | "default", tag) if super::actuators::TAGS.contains(&tag) => return,
        (_, "visual" | "light" | "skin") => NOT_DRAWN,
        (_, "extension" | "plugin" | "deformable" | "composite" | "flexcomp" | "flex") | ("equality", _) => {
            NOT_SIMULATED
        }
        _ => UNKNOWN,
    };
    report.note(problem, element, &format!("<{}>", element.tag));
}

fn note_attributes(element: &Element, read: &str, report: &mut Report) {
    for attribute in &element.attributes {
        let name = &*attribute.name;
        let is_in = |list: &str| list.split(' ').any(|word| word == name);
        if is_in(read) || is_in(WITHOUT_EFFECT) || ORIENTATIONS.contains(&name) {
            continue;
        }
        let is_off = || attribute.value.split_whitespace().all(|word| word.parse() == Ok(0.0) || word == "false");
        let groups = [(SOLVER_SETTINGS, SOLVER), (LOOKS, NOT_DRAWN), (PHYSICS, NOT_SIMULATED)];
        match groups.into_iter().find(|(list, _)| is_in(list)) {
            Some(_) if is_off() => {}
            Some((_, NOT_SIMULATED)) => report.note(NOT_SIMULATED, element, &format!("{} {name}", element.tag)),
            Some((_, problem)) => report.note(problem, element, name),
            None => {
                let known = read.split(' ').chain(ORIENTATIONS).chain(WITHOUT_EFFECT.split(' '));
                let hint = did_you_mean(name, known).map(|hint| format!(" ({hint})")).unwrap_or_default();
                report.note(UNKNOWN, element, &format!("{} {name}{hint}", element.tag));
            }
        }
    }
}
