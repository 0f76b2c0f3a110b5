//! Files as trees of elements, with each `<include>` replaced by what it names.

use std::rc::Rc;

use roxmltree::Node;
use tickd_proto::limits::{FILE_NESTING, XML_ELEMENTS, XML_NESTING};
use tickd_proto::{Fault, printable};

use super::element::{Attribute, Element};
use crate::{Context, File, mesh, xml};

/// Reads all the XML files of one model, within one budget.
pub struct Loader<'a> {
    context: &'a Context<'a>,
    /// Of XML that had to be mended.
    pub warnings: Vec<Fault>,
    /// The files that are being read, outermost first.
    open: Vec<File>,
    element_count: usize,
    /// The first file that was not found. Reading goes on, so as to ask for the others too.
    missing: Option<Fault>,
}

impl<'a> Loader<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, warnings: Vec::new(), open: Vec::new(), element_count: 0, missing: None }
    }

    /// Runs `read` on the root element of a model's main file, which stays open meanwhile.
    pub fn with_model<T>(
        &mut self,
        file: &File,
        read: impl FnOnce(&mut Self, Element) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.open.push(file.clone());
        let root = self.parse(file, &file.path, 0)?;
        self.check_nothing_is_missing()?;
        let model = read(self, root)?;
        self.open.pop();
        Ok(model)
    }

    pub fn check_nothing_is_missing(&mut self) -> Result<(), Fault> {
        self.missing.take().map_or(Ok(()), Err)
    }

    /// The XML file that `element` names: from the model's main file, or failing that from the one that it is in.
    pub fn open(&mut self, element: &Element, main_file: &str) -> Result<Option<File>, Fault> {
        let name = element.required("file")?;
        let open = |referrer| mesh::open(self.context, referrer, name);
        let file = match open(main_file).or_else(|fault| open(&element.place.file).map_err(|_| fault)) {
            Ok(file) => file,
            Err(fault) => {
                self.missing.get_or_insert(element.blame(fault));
                return Ok(None);
            }
        };
        // By content, since one file can go by two paths.
        if let Some(start) = self.open.iter().position(|open| open.bytes == file.bytes) {
            let paths = self.open[start..].iter().chain([&file]).map(|file| printable(&file.path));
            return Err(
                element.fault("file", format!("includes itself in a loop: {}", Vec::from_iter(paths).join(" -> ")))
            );
        }
        let counted = FILE_NESTING.check(self.open.len()).and_then(|()| self.context.budget.parse(&file));
        counted.map_err(|fault| element.blame(fault))?;
        Ok(Some(file))
    }

    /// Counts elements that `cause` makes against the budget.
    pub fn spend(&mut self, count: usize, cause: &Element) -> Result<(), Fault> {
        self.element_count = self.element_count.saturating_add(count);
        XML_ELEMENTS.check(self.element_count).map_err(|fault| cause.blame(fault))
    }

    fn parse(&mut self, file: &File, main_file: &str, depth: usize) -> Result<Element, Fault> {
        let text = xml::text(file, &mut self.warnings)?;
        let document = xml::parse(&text, file)?;
        self.convert(document.root_element(), &xml::Places::new(file, &text), main_file, depth)
    }

    fn convert(&mut self, node: Node, places: &xml::Places, main_file: &str, depth: usize) -> Result<Element, Fault> {
        let mut element = childless(node, places);
        self.spend(1, &element)?;
        check_depth(&element, depth)?;
        for node in node.children().filter(Node::is_element) {
            let child = self.convert(node, places, main_file, depth + 1)?;
            if child.tag == "include" {
                element.children.extend(self.include(&child, main_file, depth)?);
            } else {
                element.children.push(child);
            }
        }
        Ok(element)
    }

    fn include(&mut self, element: &Element, main_file: &str, depth: usize) -> Result<Vec<Element>, Fault> {
        let Some(file) = self.open(element, main_file)? else { return Ok(Vec::new()) };
        self.open.push(file.clone());
        let root = self.parse(&file, main_file, depth)?;
        self.open.pop();
        Ok(root.children)
    }
}

fn childless(node: Node, places: &xml::Places) -> Element {
    let place = Rc::new(places.of(node));
    let attributes = node.attributes().filter(|it| it.namespace().is_none());
    let attributes =
        attributes.map(|it| Attribute { name: it.name().into(), value: it.value().into(), place: place.clone() });
    Element { tag: node.tag_name().name().to_owned(), attributes: attributes.collect(), place, ..Element::default() }
}

pub fn check_depth(element: &Element, depth: usize) -> Result<(), Fault> {
    XML_NESTING.check(depth).map_err(|fault| element.blame(fault))
}
