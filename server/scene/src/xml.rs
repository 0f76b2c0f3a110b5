//! XML that knows its lines and columns.

use roxmltree::{Document, Node, ParsingOptions};
use tickd_proto::{Fault, Location};

use crate::File;

/// `text` is the file's.
pub fn parse<'a>(text: &'a str, file: &File) -> Result<Document<'a>, Fault> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        let place = error.pos();
        Fault::invalid("", error.to_string()).at(Some(file.location(place.row.into(), place.col.into())))
    })
}

pub fn location(node: Node, file: &File) -> Location {
    let place = node.document().text_pos_at(node.range().start);
    file.location(place.row.into(), place.col.into())
}
