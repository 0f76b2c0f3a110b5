use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, MessageFormatter, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};
use tickd_proto::limits::{SCENE_BYTES, YAML_NESTING, YAML_NODES};
use tickd_proto::{Fault, Location};

use crate::limits::{ALIAS_EVENTS_PER_BYTE, FREE_ALIAS_SHARE};

pub type Node = Spanned<Tree>;

#[derive(Debug)]
pub enum Tree {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Spanned<String>, Node)>),
}

pub fn parse(text: &str, file_name: &str) -> Result<Node, Fault> {
    let (nodes, bytes) = (YAML_NODES.size(), SCENE_BYTES.size());
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: nodes,
            max_events: 2 * nodes,
            max_aliases: nodes,
            max_merge_keys: nodes,
            max_anchors: nodes,
            max_recorded_anchor_events: 2 * nodes,
            max_recorded_anchor_bytes: bytes,
            max_total_scalar_bytes: bytes,
            max_depth: YAML_NESTING.size(),
            // One anchor that a thousand bodies share is ordinary here. The budget on replayed events stops a bomb.
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! {
            max_total_replayed_events: (nodes / FREE_ALIAS_SHARE + ALIAS_EVENTS_PER_BYTE * text.len()).min(nodes),
        },
        // Or `axis: y` reads as true.
        strict_booleans: true,
        // The engine refuses these, and names the field.
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
        let location = Location { file: file_name.to_owned(), line, column };
        if let Some(fault) = passed_limit(error.original_error()) {
            return fault.at(Some(location));
        }
        let problem = tickd_proto::printable(&UserMessageFormatter.format_message(error.original_error()));
        // Text that is pasted from a web page has them, and they look like spaces.
        let remedy = text
            .lines()
            .position(|it| it.contains('\u{a0}'))
            .map(|index| format!("line {} has a no-break space, which YAML does not take as a space", index + 1));
        Fault::invalid("", problem).with_remedy(remedy.unwrap_or_default()).at(Some(location))
    })
}

fn passed_limit(error: &Error) -> Option<Fault> {
    use BudgetBreach::*;
    let limit = match error {
        Error::AliasReplayLimitExceeded { .. } => {
            return Some(YAML_NODES.exceeded_but("its aliases copy too much for a file of this size"));
        }
        Error::Budget { breach, .. } => match breach {
            Depth { .. } => &YAML_NESTING,
            ScalarBytes { .. } | RecordedAnchorBytes { .. } => &SCENE_BYTES,
            Nodes { .. } | Events { .. } | Aliases { .. } | MergeKeys { .. } => &YAML_NODES,
            Anchors { .. } | RecordedAnchorEvents { .. } => &YAML_NODES,
            _ => return None,
        },
        // The scanner looks ahead, so it can meet its own bound on brackets first.
        other if other.to_string().contains("recursion limit") => &YAML_NESTING,
        _ => return None,
    };
    Some(limit.exceeded())
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor)
    }
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain YAML value")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_none<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Tree, E> {
        Ok(Tree::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Tree, E> {
        Ok(Tree::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Tree, E> {
        Ok(Tree::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Tree, E> {
        Ok(Tree::Number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Tree, E> {
        Ok(Tree::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Tree::Map)
    }
}
