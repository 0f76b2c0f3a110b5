//! A whole model as one set of elements, with nothing left to include, inherit or copy.

use std::collections::BTreeMap;
use std::rc::Rc;

use tickd_proto::{Fault, WORLD_FRAME, printable, shortened};

use super::compiler::Compiler;
use super::defaults::Defaults;
use super::element::Element;
use super::includes::Loader;
use super::report::Report;
use super::{copies, unread};
use crate::File;

pub struct Document {
    pub name: String,
    pub compiler: Rc<Compiler>,
    /// Every `<worldbody>` as one.
    pub world: Element,
    pub options: Vec<Element>,
    /// The contents of the other sections, by their tags.
    pub sections: BTreeMap<String, Vec<Element>>,
}

impl Document {
    pub fn read(file: &File, loader: &mut Loader, report: &mut Report) -> Result<Self, Fault> {
        loader.with_model(file, |loader, root| {
            unread::note(&root, report);
            let mut document = Self::from_root(root, file)?;
            let models = document.read_models(loader, report)?;
            copies::expand(&mut document, &models, loader, report)?;
            Ok(document)
        })
    }

    pub fn section(&self, tag: &str) -> &[Element] {
        self.sections.get(tag).map_or(&[], Vec::as_slice)
    }

    fn from_root(root: Element, file: &File) -> Result<Self, Fault> {
        let tagged = |tag: &'static str| root.children.iter().filter(move |section| section.tag == tag);
        let mut compiler = Compiler { main_file: file.path.clone(), ..Compiler::default() };
        tagged("compiler").try_for_each(|element| compiler.update(element))?;
        let compiler = Rc::new(compiler);
        let defaults = Defaults::read(tagged("default"), compiler.clone())?;

        let mut document = Self {
            name: model_name(&root, file),
            world: Element { tag: "worldbody".into(), place: root.place.clone(), ..Element::default() },
            compiler,
            options: Vec::new(),
            sections: BTreeMap::new(),
        };
        for mut section in root.children {
            match section.tag.as_str() {
                "option" => document.options.push(section),
                "worldbody" => {
                    defaults.apply(&mut section, "worldbody")?;
                    document.world.children.append(&mut section.children);
                }
                tag @ ("asset" | "contact" | "equality" | "tendon" | "actuator" | "sensor" | "keyframe") => {
                    section.children.iter_mut().try_for_each(|element| defaults.apply(element, tag))?;
                    document.sections.entry(section.tag).or_default().append(&mut section.children);
                }
                _ => {}
            }
        }
        for asset in document.sections.entry("asset".into()).or_default() {
            if let (None, Some(file)) = (asset.name(), asset.text("file").filter(|_| asset.tag != "model")) {
                asset.set("name", &String::from(stem(file)));
            }
        }
        Ok(document)
    }

    /// The other models that this one can attach, by name.
    fn read_models(&self, loader: &mut Loader, report: &mut Report) -> Result<BTreeMap<String, Self>, Fault> {
        let assets = Vec::from_iter(self.section("asset").iter().filter(|asset| asset.tag == "model"));
        let files = assets.iter().map(|asset| loader.open(asset, &self.compiler.main_file));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        loader.check_nothing_is_missing()?;
        let mut models = BTreeMap::new();
        for (asset, file) in assets.into_iter().zip(files.into_iter().flatten()) {
            let model = Self::read(&file, loader, report)?;
            models.insert(asset.name().unwrap_or(&model.name).to_owned(), model);
        }
        Ok(models)
    }
}

fn model_name(root: &Element, file: &File) -> String {
    let name = root.text("model").unwrap_or(stem(&file.path));
    if ["", WORLD_FRAME].contains(&name) { "model".to_owned() } else { shortened(printable(name)) }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
