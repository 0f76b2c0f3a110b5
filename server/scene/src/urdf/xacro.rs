//! xacro, which is not expanded: a file that needs it is refused, and what it leaves behind is forgiven.

use std::borrow::Cow;
use std::collections::HashSet;

use roxmltree::Node;
use tickd_proto::{Fault, printable};

use super::element::Element;
use crate::xml;

const EXPRESSION: &str = "is a xacro expression";

/// Refuses a file that would lose some of its robot unexpanded. ROS skips xacro's elements in a `.urdf`, as we do when
/// they cannot hold a link or a joint.
pub fn check(robot: Element) -> Result<(), Fault> {
    let is_named_urdf = robot.report.file.path.to_ascii_lowercase().ends_with(".urdf");
    let macros: HashSet<_> = (directives(robot).filter(|it| xml::written_name(*it) == "xacro:macro"))
        .filter_map(|it| it.attribute("name"))
        .collect();
    let adds_parts = |node: Node| match xml::written_name(node).trim_start_matches("xacro:") {
        "property" | "arg" | "macro" => false,
        "include" => !is_named_urdf,
        "if" | "unless" => node.first_element_child().is_some(),
        call => !is_named_urdf || macros.contains(call),
    };
    // Old files call a macro without the prefix.
    let is_bare_call = |node: Node| node.is_element() && macros.contains(node.tag_name().name());
    let first =
        directives(robot).find(|it| adds_parts(*it)).or_else(|| robot.node.children().find(|it| is_bare_call(*it)));
    first.map_or(Ok(()), |node| Err(unexpanded(Element { node, ..robot })))
}

/// A file with no links of its own is most likely waiting for xacro to give it some.
pub fn explain(robot: Element, fault: Fault) -> Fault {
    match directives(robot).next() {
        Some(node) if robot.child("link").is_none() => unexpanded(Element { node, ..robot }),
        Some(_) if fault.remedy().is_empty() => fault.with_remedy(remedy(robot)),
        _ => fault,
    }
}

/// An attribute's text with its `$(...)` replaced, where that needs nothing from outside the file.
pub fn resolve<'a>(element: Element, attribute: &str, text: &'a str) -> Result<Cow<'a, str>, Fault> {
    let refusal = || element.attribute_fault(attribute, EXPRESSION).with_remedy(remedy(element));
    if text.contains("${") {
        return Err(refusal());
    }
    let Some((before, rest)) = text.split_once("$(") else { return Ok(text.into()) };
    let (call, after) = rest.split_once(')').filter(|(_, after)| !after.contains("$(")).ok_or_else(refusal)?;
    match call.split_whitespace().collect::<Vec<_>>().as_slice() {
        ["find", package] => Ok(format!("package://{package}{after}").into()),
        ["optenv", _, default @ ..] if !default.is_empty() => {
            element.note("$(optenv ...) was left by xacro, and its default is used");
            Ok(format!("{before}{}{after}", default.join(" ")).into())
        }
        _ => Err(refusal()),
    }
}

/// Whether a fault came from `resolve`.
pub fn is_refusal(fault: &Fault) -> bool {
    fault.problem() == EXPRESSION
}

fn directives<'a>(robot: Element<'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    robot.node.descendants().filter(|node| node.is_element() && xml::written_name(*node).starts_with("xacro:"))
}

fn unexpanded(element: Element) -> Fault {
    element.fault("this is a xacro file, which must be expanded first").with_field("").with_remedy(remedy(element))
}

fn remedy(element: Element) -> String {
    let path = Some(printable(&element.report.file.path)).filter(|it| !it.is_empty());
    let path = path.unwrap_or_else(|| "robot.urdf.xacro".to_owned());
    let stem = path.trim_end_matches(".xacro").trim_end_matches(".urdf");
    let output = if path.ends_with(".urdf") { format!("{stem}.expanded.urdf") } else { format!("{stem}.urdf") };
    format!(
        "run `xacro {} -o {}` and load that (without ROS: `pip install xacro`)",
        for_shell(&path),
        for_shell(&output)
    )
}

fn for_shell(path: &str) -> String {
    let is_plain = path.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it));
    if is_plain { path.to_owned() } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
