//! `<replicate>` and `<attach>`: copies of bodies under new names, with whatever refers to them.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use glam::DVec3;
use glamx::DPose3;
use tickd_proto::Fault;

use super::document::Document;
use super::element::Element;
use super::includes::{Loader, check_depth};
use super::report::Report;
use super::unread::NOT_SIMULATED;

/// The sections whose elements refer to bodies and their parts. Each may also refer to those before it.
const REFERRING_SECTIONS: [&str; 5] = ["tendon", "actuator", "equality", "contact", "sensor"];
/// The bytes of attributes that count as one more element.
const BYTES_PER_ELEMENT: usize = 500;

type Sections = BTreeMap<String, Vec<Element>>;
/// The kind and name of each thing that is being copied.
type Copied = HashSet<(String, String)>;

/// Turns each `<replicate>` and `<attach>` into a plain `<frame>`.
pub fn expand(
    document: &mut Document,
    models: &BTreeMap<String, Document>,
    loader: &mut Loader,
    report: &mut Report,
) -> Result<(), Fault> {
    Copier { sections: &mut document.sections, models, loader, report }.expand(&mut document.world)?;
    let mut stack = vec![(&document.world, 0)];
    while let Some((element, depth)) = stack.pop() {
        check_depth(element, depth)?;
        stack.extend(element.children.iter().map(|child| (child, depth + 1)));
    }
    Ok(())
}

struct Copier<'a, 'f> {
    sections: &'a mut Sections,
    models: &'a BTreeMap<String, Document>,
    loader: &'a mut Loader<'f>,
    report: &'a mut Report,
}

impl Copier<'_, '_> {
    fn expand(&mut self, element: &mut Element) -> Result<(), Fault> {
        element.children.iter_mut().try_for_each(|child| self.expand(child))?;
        let children = match element.tag.as_str() {
            "replicate" => self.replicate(element)?,
            "attach" => self.attach(element)?,
            _ => return Ok(()),
        };
        *element = frame(element, DPose3::IDENTITY, children);
        Ok(())
    }

    fn replicate(&mut self, element: &Element) -> Result<Vec<Element>, Fault> {
        element.required("count")?;
        let count = usize::try_from(element.integer("count", 0)?).map_err(|_| element.fault("count", "is negative"))?;
        let offset = element.vector("offset")?.unwrap_or_default();
        let angles = element.vector("euler")?.unwrap_or_default();
        let separator = affix(element, "sep")?;

        let mut copied = definitions(element);
        let mut referrers = Vec::new();
        for tag in REFERRING_SECTIONS {
            let section = self.sections.entry(tag.to_owned()).or_default();
            self.loader.spend(section.len() / 100, element)?;
            let moved = Vec::from_iter(section.extract_if(.., |item| references(item).any(|it| copied.contains(&it))));
            copied.extend(moved.iter().filter_map(|item| Some((tag.to_owned(), item.name()?.to_owned()))));
            referrers.extend(moved.into_iter().map(|item| (tag, item)));
        }
        let size = bulk(element) + referrers.iter().map(|(_, item)| bulk(item)).sum::<usize>();
        self.loader.spend(size.saturating_mul(count), element)?;

        let digits = count.to_string().len();
        let mut position = DVec3::ZERO;
        let mut replicas = Vec::new();
        for index in 0..count {
            let pose = DPose3::from_parts(position, element.compiler.euler(angles * index as f64));
            position = pose * offset;
            let rename = |name: &str| format!("{name}{separator}{index:0digits$}");
            let children = element.children.iter().map(|child| renamed(child, &copied, &rename));
            replicas.push(frame(element, pose, children.collect()));
            for (tag, item) in &referrers {
                self.sections.entry((*tag).to_owned()).or_default().push(renamed(item, &copied, &rename));
            }
        }
        Ok(replicas)
    }

    fn attach(&mut self, element: &Element) -> Result<Vec<Element>, Fault> {
        let Some(name) = element.text("model") else {
            self.report.note(NOT_SIMULATED, element, "an attachment of a model to itself");
            return Ok(Vec::new());
        };
        let unknown = || element.unknown("model", "model asset", self.models.keys().map(String::as_str));
        let model = self.models.get(name).ok_or_else(unknown)?;
        let prefix = affix(element, "prefix")?;
        let rename = |name: &str| format!("{prefix}{name}");

        let part = attached_part(element, model)?;
        let mut copied = definitions(part);
        copied.extend(model.section("asset").iter().flat_map(definitions));
        for tag in ["asset"].into_iter().chain(REFERRING_SECTIONS) {
            for item in model.section(tag) {
                self.loader.spend(bulk(item), element)?;
                if references(item).all(|it| copied.contains(&it) || it.1 == "world") {
                    copied.extend(item.name().map(|name| (tag.to_owned(), name.to_owned())));
                    self.sections.entry(tag.to_owned()).or_default().push(renamed(item, &copied, &rename));
                }
            }
        }
        for key in model.section("keyframe") {
            self.report.note_named("the keyframes of an attached model are left out", key);
        }
        self.loader.spend(bulk(part), element)?;
        let copy = renamed(part, &copied, &rename);
        Ok(if copy.tag == "worldbody" { copy.children } else { vec![copy] })
    }
}

/// What a copy costs, in elements.
fn bulk(element: &Element) -> usize {
    let bytes = |element: &Element| element.attributes.iter().map(|it| 1 + it.value.len()).sum::<usize>();
    element.descendants().map(|element| 1 + bytes(element) / BYTES_PER_ELEMENT).sum()
}

fn affix<'a>(element: &'a Element, name: &str) -> Result<&'a str, Fault> {
    match element.text(name).unwrap_or_default() {
        text if text.len() > BYTES_PER_ELEMENT => Err(element.fault(name, "is too long")),
        text => Ok(text),
    }
}

fn attached_part<'a>(element: &Element, model: &'a Document) -> Result<&'a Element, Fault> {
    let Some(tag) = ["body", "frame"].into_iter().find(|tag| element.text(tag).is_some_and(|name| name != "world"))
    else {
        return Ok(&model.world);
    };
    let parts = || model.world.descendants().filter(|part| part.tag == tag);
    let part = parts().find(|part| part.name() == element.text(tag));
    part.ok_or_else(|| element.unknown(tag, &format!("{tag} of that model"), parts().filter_map(Element::name)))
}

fn frame(origin: &Element, pose: DPose3, children: Vec<Element>) -> Element {
    let (place, compiler) = (Rc::clone(&origin.place), Rc::clone(&origin.compiler));
    let mut frame = Element { tag: "frame".into(), children, place, compiler, ..Element::default() };
    let (position, rotation) = (pose.translation, pose.rotation);
    frame.set("pos", &format!("{} {} {}", position.x, position.y, position.z));
    frame.set("quat", &format!("{} {} {} {}", rotation.w, rotation.x, rotation.y, rotation.z));
    frame
}

fn definitions(element: &Element) -> Copied {
    let kind = |tag: &str| if tag == "freejoint" { "joint" } else { tag }.to_owned();
    element.descendants().filter_map(|it| Some((kind(&it.tag), it.name()?.to_owned()))).collect()
}

/// The kind of thing that an attribute names, if it names one.
fn kind_named<'a>(element: &'a Element, attribute: &'a str) -> Option<&'a str> {
    let by_type = |name| element.text(name).map(|kind| if kind == "xbody" { "body" } else { kind });
    match attribute.trim_end_matches(['1', '2']) {
        kind @ ("body" | "joint" | "geom" | "site" | "camera" | "tendon" | "actuator") => Some(kind),
        kind @ ("mesh" | "material" | "texture" | "hfield") => Some(kind),
        "jointinparent" => Some("joint"),
        "refsite" | "sidesite" | "cranksite" | "slidersite" => Some("site"),
        "objname" => by_type("objtype"),
        "refname" => by_type("reftype"),
        _ => None,
    }
}

fn references(element: &Element) -> impl Iterator<Item = (String, String)> {
    element.descendants().flat_map(|element| {
        let attributes = element.attributes.iter();
        attributes.filter_map(|it| Some((kind_named(element, &it.name)?.to_owned(), it.value.to_string())))
    })
}

fn renamed(element: &Element, copied: &Copied, rename: &dyn Fn(&str) -> String) -> Element {
    let mut copy = element.clone();
    let mut stack = vec![&mut copy];
    while let Some(element) = stack.pop() {
        for index in 0..element.attributes.len() {
            let attribute = &element.attributes[index];
            let is_copied = |kind: &str| copied.contains(&(kind.to_owned(), attribute.value.to_string()));
            let is_own_name = &*attribute.name == "name" && !attribute.value.is_empty();
            if is_own_name || kind_named(element, &attribute.name).is_some_and(is_copied) {
                element.attributes[index].value = rename(&attribute.value).into();
            }
        }
        stack.extend(&mut element.children);
    }
    copy
}
