//! Which bodies a world holds, by id and by name.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rapier3d::dynamics::RigidBodyHandle;
use tickd_proto::v1::Body;

/// 0 is what an unset id reads as, so it is never given out.
pub const FIRST_ID: u32 = 1;

pub struct Member {
    pub body: Arc<Body>,
    pub handle: RigidBodyHandle,
    /// Wraps. Watchers only ask whether it has changed.
    pub teleports: u32,
}

pub struct Roster {
    members: BTreeMap<u32, Member>,
    ids: HashMap<String, u32>,
    next_id: u32,
}

impl Default for Roster {
    fn default() -> Self {
        Self { members: BTreeMap::new(), ids: HashMap::new(), next_id: FIRST_ID }
    }
}

impl Roster {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    pub fn id_of(&self, name: &str) -> Option<u32> {
        self.ids.get(name).copied()
    }

    pub fn get(&self, id: u32) -> Option<&Member> {
        self.members.get(&id)
    }

    pub fn get_mut(&mut self, id: u32) -> Option<&mut Member> {
        self.members.get_mut(&id)
    }

    /// In rising order of id.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Member)> {
        self.members.iter().map(|(&id, member)| (id, member))
    }

    pub fn add(&mut self, body: Body, handle: RigidBodyHandle) -> u32 {
        let id = self.next_id;
        self.next_id += 1;
        self.ids.insert(body.name.clone(), id);
        self.members.insert(id, Member { body: Arc::new(body), handle, teleports: 0 });
        id
    }

    pub fn remove(&mut self, id: u32) -> Option<Member> {
        self.members.remove(&id).inspect(|member| {
            self.ids.remove(&member.body.name);
        })
    }
}
