//! The world's bodies as they will be after the commands checked so far. It lets a whole list be checked before any
//! of it is applied.

use std::collections::{BTreeMap, HashMap, HashSet};

use tickd_proto::v1::{Body, BodyKind, BodyRef, body_ref::Key};
use tickd_proto::{Fault, FaultKind, did_you_mean};

use super::body::too_many_bodies;
use super::values::required;
use crate::limits::MAX_BODIES;
use crate::roster::{FIRST_ID, Roster};

pub struct Draft<'a> {
    base: Option<&'a Roster>,
    removed: HashSet<u32>,
    added: BTreeMap<u32, (String, BodyKind)>,
    added_ids: HashMap<String, u32>,
    next_id: u32,
}

impl<'a> Draft<'a> {
    pub fn empty() -> Self {
        let (removed, added, added_ids) = Default::default();
        Self { base: None, removed, added, added_ids, next_id: FIRST_ID }
    }

    pub fn over(roster: &'a Roster) -> Self {
        Self { base: Some(roster), next_id: roster.next_id(), ..Self::empty() }
    }

    pub fn len(&self) -> usize {
        self.base.map_or(0, Roster::len) + self.added.len() - self.removed.len()
    }

    pub fn add(&mut self, body: &Body) -> Result<(), Fault> {
        if self.id_of(&body.name).is_some() {
            let fault = Fault::new(FaultKind::AlreadyExists, "another body has this name");
            return Err(fault.within("name").with_text(&body.name));
        }
        if self.len() >= MAX_BODIES {
            return Err(too_many_bodies());
        }
        let id = self.next_id;
        let used_up = || Fault::new(FaultKind::ResourceExhausted, "no ids are left").with_remedy("reset the world");
        self.next_id = id.checked_add(1).ok_or_else(used_up)?;
        self.added.insert(id, (body.name.clone(), body.kind()));
        self.added_ids.insert(body.name.clone(), id);
        Ok(())
    }

    pub fn remove(&mut self, id: u32) {
        self.removed.insert(id);
    }

    /// The id and kind of the body that a command's `body` field picks.
    pub fn find(&self, body: Option<BodyRef>) -> Result<(u32, BodyKind), Fault> {
        let missing = || Fault::new(FaultKind::NotFound, "no such body");
        match required("body", body.and_then(|body| body.key))? {
            Key::Id(id) => self.entry(id).ok_or_else(|| missing().within("body.id").with_value(id)),
            Key::Name(name) => self.id_of(&name).and_then(|id| self.entry(id)).ok_or_else(|| {
                let remedy = did_you_mean(&name, self.names()).unwrap_or_default();
                missing().within("body.name").with_text(&name).with_remedy(remedy)
            }),
        }
    }

    fn id_of(&self, name: &str) -> Option<u32> {
        let id = self.added_ids.get(name).copied().or_else(|| self.base?.id_of(name))?;
        (!self.removed.contains(&id)).then_some(id)
    }

    fn entry(&self, id: u32) -> Option<(u32, BodyKind)> {
        let kind = self.added.get(&id).map(|&(_, kind)| kind).or_else(|| Some(self.base?.get(id)?.body.kind()))?;
        (!self.removed.contains(&id)).then_some((id, kind))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let base = self.base.into_iter().flat_map(Roster::iter).map(|(id, member)| (id, member.body.name.as_str()));
        let added = self.added.iter().map(|(&id, (name, _))| (id, name.as_str()));
        base.chain(added).filter(|(id, _)| !self.removed.contains(id)).map(|(_, name)| name)
    }
}
