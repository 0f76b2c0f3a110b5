//! Collision groups. A world knows them by number, so a scene that uses names says which number each stands for.

use std::collections::BTreeMap;

use tickd_proto::{Fault, did_you_mean};

use crate::yaml::Value;

pub struct Groups(BTreeMap<String, u32>);

impl Default for Groups {
    fn default() -> Self {
        Self([("default".to_owned(), 0)].into())
    }
}

impl Groups {
    pub fn read(names: &Value) -> Result<Self, Fault> {
        let mut groups = Self::default();
        for (name, value) in names.entries()? {
            groups.0.insert(name.to_owned(), number(&value)?);
        }
        Ok(groups)
    }

    /// A list of groups, as a bit for each.
    pub fn mask(&self, list: &Value) -> Result<u32, Fault> {
        if !list.is_list() {
            return Err(list.fault("must be a list of groups").with_remedy("write, say, [0, 3], or [] for none"));
        }
        Ok(list.list(|it| self.group(it))?.into_iter().fold(0, |mask, group| mask | (1 << group)))
    }

    fn group(&self, value: &Value) -> Result<u32, Fault> {
        let Some(name) = value.as_text() else { return number(value) };
        self.0.get(name).copied().ok_or_else(|| {
            let declare = || "give it a number from 1 to 31 in the scene's `group_names`".to_owned();
            let remedy = did_you_mean(name, self.0.keys().map(String::as_str)).unwrap_or_else(declare);
            value.fault("is not a group's name").with_remedy(remedy)
        })
    }
}

fn number(value: &Value) -> Result<u32, Fault> {
    let group = value.whole_number().ok().filter(|&group| group < u32::BITS);
    group.ok_or_else(|| value.fault("must be a group's number, from 0 to 31"))
}
