use std::cell::RefCell;

use serde_saphyr::Spanned;
use tickd_proto::v1::Vec3;
use tickd_proto::{Fault, Location, did_you_mean, shortened};

use super::tree::{Node, Tree};
use crate::SourceMap;

/// A parsed file, which notes the place of every value that is read from it.
pub struct Document {
    root: Node,
    file_name: String,
    map: RefCell<SourceMap>,
    takes_quoted_numbers: bool,
}

impl Document {
    pub fn new(root: Node, file_name: &str) -> Self {
        Self { root, file_name: file_name.to_owned(), map: RefCell::default(), takes_quoted_numbers: false }
    }

    /// Has `"1.5"` count as a number where one is asked for.
    pub fn with_quoted_numbers(self) -> Self {
        Self { takes_quoted_numbers: true, ..self }
    }

    pub fn root(&self) -> Value<'_> {
        self.value(&self.root, String::new())
    }

    pub fn into_map(self) -> SourceMap {
        self.map.into_inner()
    }

    fn value<'a>(&'a self, node: &'a Node, path: String) -> Value<'a> {
        self.map.borrow_mut().insert(path.clone(), self.location(node).unwrap_or_default());
        Value { document: self, node, path }
    }

    fn location<T>(&self, node: &Spanned<T>) -> Option<Location> {
        let (line, column) = (node.defined.line().max(1), node.defined.column().max(1));
        Some(Location { file: self.file_name.clone(), line, column })
    }
}

/// One value in a document, with the path that leads to it.
#[derive(Clone)]
pub struct Value<'a> {
    document: &'a Document,
    node: &'a Node,
    path: String,
}

impl<'a> Value<'a> {
    /// An error at this value.
    pub fn fault(&self, problem: impl Into<String>) -> Fault {
        let fault = Fault::invalid(&self.path, problem).at(self.document.location(self.node));
        match &self.node.value {
            Tree::Bool(value) => fault.with_value(value),
            Tree::Number(value) => fault.with_number(*value),
            Tree::Text(value) => fault.with_text(value),
            Tree::Null | Tree::List(_) | Tree::Map(_) => fault,
        }
    }

    pub fn location(&self) -> Option<Location> {
        self.document.location(self.node)
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.value, Tree::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node.value, Tree::Map(_))
    }

    pub fn as_text(&self) -> Option<&'a str> {
        match &self.node.value {
            Tree::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn text(&self) -> Result<String, Fault> {
        let not_text = || self.fault("must be text").with_remedy("put it in quotes");
        self.as_text().map(str::to_owned).ok_or_else(not_text)
    }

    pub fn boolean(&self) -> Result<bool, Fault> {
        match self.node.value {
            Tree::Bool(value) => Ok(value),
            _ => Err(self.fault("must be true or false")),
        }
    }

    pub fn number(&self) -> Result<f64, Fault> {
        let number = match &self.node.value {
            Tree::Number(value) => Some(*value),
            Tree::Text(text) if self.document.takes_quoted_numbers => text.parse().ok(),
            _ => None,
        };
        number.ok_or_else(|| self.fault("must be a number"))
    }

    /// For a number that the reader computes with, so that the engine would never see it as written.
    pub fn finite_number(&self) -> Result<f64, Fault> {
        let number = self.number()?;
        if number.is_finite() { Ok(number) } else { Err(self.fault("must be a finite number")) }
    }

    pub fn whole_number(&self) -> Result<u32, Fault> {
        let number = self.number()?;
        let whole = number as u32;
        if f64::from(whole) == number { Ok(whole) } else { Err(self.fault("must be a whole number, 0 or more")) }
    }

    /// One of a few words.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T, Fault> {
        let word = self.as_text().unwrap_or_default();
        let words = || options.iter().map(|&(word, _)| word);
        options.iter().find(|(option, _)| *option == word).map(|&(_, value)| value).ok_or_else(|| {
            self.fault(format!("must be one of {}", words().collect::<Vec<_>>().join(", ")))
                .with_remedy(did_you_mean(word, words()).unwrap_or_default())
        })
    }

    pub fn list<T>(&self, mut read: impl FnMut(&Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let items = match &self.node.value {
            Tree::List(items) => items.as_slice(),
            Tree::Null => &[],
            _ => return Err(self.fault("must be a list")),
        };
        let item = |(index, node)| read(&self.document.value(node, format!("{}[{index}]", self.path)));
        items.iter().enumerate().map(item).collect()
    }

    /// A list with one item for each of `names`, which are their fields in the scene.
    pub fn tuple<T, const N: usize>(
        &self,
        names: [&str; N],
        read: impl Fn(&Self) -> Result<T, Fault>,
    ) -> Result<[T; N], Fault> {
        let wrong_form = || self.fault(format!("must be a list of {N} numbers: [{}]", names.join(", ")));
        let Tree::List(items) = &self.node.value else { return Err(wrong_form()) };
        if items.len() != N {
            return Err(wrong_form());
        }
        let values = items.iter().zip(names).map(|(node, name)| read(&self.child(node, name)));
        values.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| wrong_form())
    }

    pub fn vector(&self) -> Result<Vec3, Fault> {
        self.tuple(["x", "y", "z"], Self::number).map(Vec3::from)
    }

    /// A map that holds no key but these.
    pub fn fields(&self, keys: &[&str]) -> Result<&Self, Fault> {
        self.unknown_keys(keys)?.next().map_or(Ok(self), Err)
    }

    /// A fault for each key of a map that is not one of these.
    pub fn unknown_keys(&self, keys: &[&str]) -> Result<impl Iterator<Item = Fault>, Fault> {
        let Tree::Map(entries) = &self.node.value else {
            let form =
                if keys.is_empty() { "`{}`".to_owned() } else { format!("a map with the keys {}", keys.join(", ")) };
            return Err(self.fault(format!("must be {form}")));
        };
        Ok(entries.iter().filter(|(key, _)| !keys.contains(&key.value.as_str())).map(|(key, _)| {
            let all = || if keys.is_empty() { "write `{}`".to_owned() } else { format!("use {}", keys.join(", ")) };
            let remedy = did_you_mean(&key.value, keys.iter().copied()).unwrap_or_else(all);
            self.key_fault(key, "unknown key").with_remedy(remedy)
        }))
    }

    /// A map whose keys are the user's own names, in the order of the file.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, Fault> {
        let entries = match &self.node.value {
            Tree::Map(entries) => entries.as_slice(),
            Tree::Null => &[],
            _ => return Err(self.fault("must be a map, with a name as each key")),
        };
        let child = |key: &str, node| self.child(node, &shortened(tickd_proto::printable(key)));
        Ok(entries.iter().map(|(key, node)| (key.value.as_str(), child(&key.value, node))).collect())
    }

    /// The value under a key. A written `null` counts as left out. A blank does not: it is more likely a slip, such as
    /// `color: #ff0000`, where the `#` starts a comment.
    pub fn get(&self, key: &str) -> Option<Self> {
        let Tree::Map(entries) = &self.node.value else { return None };
        let (_, node) = entries.iter().find(|(candidate, _)| candidate.value == key)?;
        let is_left_out = matches!(node.value, Tree::Null) && !node.defined.span().is_empty();
        (!is_left_out).then(|| self.child(node, key))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<Option<T>, Fault> {
        self.get(key).as_ref().map(read).transpose()
    }

    pub fn or_default<T: Default>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<T, Fault> {
        self.optional(key, read).map(Option::unwrap_or_default)
    }

    /// Overwrites `field` if the key is there.
    pub fn update<T, F: From<T>>(
        &self,
        key: &str,
        field: &mut F,
        read: impl FnOnce(&Self) -> Result<T, Fault>,
    ) -> Result<(), Fault> {
        if let Some(value) = self.optional(key, read)? {
            *field = value.into();
        }
        Ok(())
    }

    pub fn required<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let missing = || Fault::invalid(key, "is required").within(&self.path).at(self.document.location(self.node));
        self.optional(key, read)?.ok_or_else(missing)
    }

    /// A map with exactly one of these keys: which it is, and its value.
    pub fn variant<'k>(&self, keys: &[&'k str]) -> Result<(&'k str, Self), Fault> {
        self.fields(keys)?.one_of(keys)
    }

    /// Which one of these keys a map has, among others, and its value.
    pub fn one_of<'k>(&self, keys: &[&'k str]) -> Result<(&'k str, Self), Fault> {
        let mut found = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(self.fault(format!("must have exactly one of {}", keys.join(", ")))),
        }
    }

    fn key_fault(&self, key: &Spanned<String>, problem: &str) -> Fault {
        Fault::invalid(&shortened(tickd_proto::printable(&key.value)), problem)
            .within(&self.path)
            .at(self.document.location(key))
    }

    fn child(&self, node: &'a Node, key: &str) -> Self {
        self.document.value(node, if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) })
    }
}
