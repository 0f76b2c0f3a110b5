//! XML that knows its lines and columns.

mod mend;
mod size;

use encoding_rs::{Encoding, WINDOWS_1252};
use roxmltree::{Document, Error, Node, ParsingOptions};
use tickd_proto::limits::XML_ELEMENTS;
use tickd_proto::{Fault, FaultKind, Location, shortened};

use crate::File;
use crate::limits::{MAX_ENTITIES, MAX_EXPANDED_BYTES, MAX_NESTED_REFERENCES, XML_NODES_PER_ELEMENT};

const ENTITY_BOMB: &str = "its XML entities refer to themselves or expand without bound";

/// A file's text. What ROS's and MuJoCo's parsers forgive, but XML forbids, is mended and reported.
pub fn text(file: &File, warnings: &mut Vec<Fault>) -> Result<String, Fault> {
    let text = decode(file)?;
    let Err(fault) = parse(&text, file) else { return Ok(text) };
    let mended = mend_unless_too_large(&text, &fault)?;
    parse(&mended, file)?;
    warnings.push(fault.with_remedy("this and any flaw like it were passed over"));
    Ok(mended)
}

/// Runs `read` on a file's tree, mended in silence. A sound file is parsed only once, which matters for a large mesh.
pub fn with_document<T>(file: &File, read: impl FnOnce(&Document) -> Result<T, Fault>) -> Result<T, Fault> {
    let text = decode(file)?;
    match parse(&text, file) {
        Ok(document) => read(&document),
        Err(fault) => read(&parse(&mend_unless_too_large(&text, &fault)?, file)?),
    }
}

fn mend_unless_too_large(text: &str, fault: &Fault) -> Result<String, Fault> {
    if fault.kind() == FaultKind::ResourceExhausted { Err(fault.clone()) } else { Ok(mend::mend(text)) }
}

/// As `File::text`, but also in the 8-bit encoding that an XML file declares, or that Windows gave its comments.
fn decode(file: &File) -> Result<String, Fault> {
    file.text().or_else(|fault| {
        let head = String::from_utf8_lossy(&file.bytes[..file.bytes.len().min(100)]);
        if head.contains('\0') {
            return Err(fault);
        }
        let label = head.split_once("encoding").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
        let declared = label.and_then(|label| Encoding::for_label(label.as_bytes()));
        let encoding = declared.filter(|it| it.output_encoding() != encoding_rs::UTF_8).unwrap_or(WINDOWS_1252);
        Ok(crate::text::decode_as(encoding, &file.bytes))
    })
}

/// `text` is the file's.
pub fn parse<'a>(text: &'a str, file: &File) -> Result<Document<'a>, Fault> {
    let fault_at = |offset, problem: &str| Fault::invalid("", problem).at(Some(Places::new(file, text).at(offset)));
    if let Some(first) = text.contains("<!ENTITY").then(|| text.find("<!ENTITY")).flatten()
        && expansion_bound(&text[first..]) > MAX_EXPANDED_BYTES
    {
        return Err(fault_at(first, ENTITY_BOMB));
    }
    size::check(text).map_err(|(offset, fault)| fault.at(Some(Places::new(file, text).at(offset))))?;
    let nodes_limit = u32::try_from(XML_ELEMENTS.size().saturating_mul(XML_NODES_PER_ELEMENT)).unwrap_or(u32::MAX);
    let options = ParsingOptions { allow_dtd: true, nodes_limit, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        let place = error.pos();
        let problem = match error {
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                return fault_at(text.len(), "the file is truncated: it ends before its XML does");
            }
            Error::NodesLimitReached => return XML_ELEMENTS.exceeded().at(Some(file.location(1, 1))),
            Error::EntityReferenceLoop(_) => ENTITY_BOMB.to_owned(),
            _ => format!("malformed XML: {}", shortened(error.to_string().replace(&format!(" at {place}"), ""))),
        };
        Fault::invalid("", problem).at(Some(file.location(place.row.into(), place.col.into())))
    })
}

/// The most bytes that a text's entities could add. roxmltree bounds how they nest, but not how often they are used.
fn expansion_bound(text: &str) -> usize {
    let mut largest = 0;
    for (count, (start, _)) in text.match_indices("<!ENTITY").enumerate() {
        if count == MAX_ENTITIES {
            return usize::MAX;
        }
        let Some(quote) = text[start..].find(['"', '\'']).map(|offset| start + offset) else { break };
        let value = text[quote + 1..].split(&text[quote..=quote]).next().unwrap_or_default();
        largest = largest.max(value.len());
    }
    largest.saturating_mul(MAX_NESTED_REFERENCES).saturating_mul(text.matches('&').count())
}

/// An element's name as it is written, with any prefix, declared or not.
pub fn written_name(node: Node) -> String {
    let tag = node.document().input_text().get(node.range().start + 1..).unwrap_or_default();
    let name = tag.split(|it: char| it.is_whitespace() || it == '/' || it == '>').next().unwrap_or_default();
    name.replace(mend::COLON, ":")
}

pub fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|child| child.has_tag_name(name))
}

pub fn children<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

/// The element that is reached by following `path` down from `node`.
pub fn descend<'a, 'input>(node: Node<'a, 'input>, path: &[&str]) -> Option<Node<'a, 'input>> {
    path.iter().try_fold(node, |node, name| child(node, name))
}

/// It reads the text up to the node, so use `Places` for more than a few.
pub fn location(node: Node, file: &File) -> Location {
    let place = node.document().text_pos_at(node.range().start);
    file.location(place.row.into(), place.col.into())
}

/// Finds the lines and columns of many nodes of one text.
pub struct Places<'a> {
    file: &'a File,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Places<'a> {
    pub fn new(file: &'a File, text: &'a str) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        Self { file, text, line_starts }
    }

    pub fn of(&self, node: Node) -> Location {
        self.at(node.range().start)
    }

    fn at(&self, offset: usize) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = self.text.get(self.line_starts[line - 1]..offset).unwrap_or_default();
        self.file.location(line as u64, before.chars().count() as u64 + 1)
    }
}
