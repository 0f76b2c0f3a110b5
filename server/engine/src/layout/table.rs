//! Things of one kind, by id and by name.

use std::ops::Index;
use std::sync::Arc;

use prost::Message;
use rpds::RedBlackTreeMapSync;
use tickd_proto::limits::{self, Limit};
use tickd_proto::v1::{Actuator, Body, Joint, Model, SavedIds, Sensor};
use tickd_proto::{Fault, FaultKind, did_you_mean};

use super::Bulk;
use crate::stored::as_stored;

pub trait Named: Message + Default {
    const NOUN: &str;
    fn limit() -> &'static Limit;
    fn name(&self) -> &str;
    fn bulk(&self) -> Bulk;
}

macro_rules! named {
    ($($type:ty: $noun:literal, $limit:ident, $bulk:expr;)*) => {$(
        impl Named for $type {
            const NOUN: &str = $noun;

            fn limit() -> &'static Limit {
                &limits::$limit
            }

            fn bulk(&self) -> Bulk {
                let bulk: fn(&Self) -> Bulk = $bulk;
                bulk(self)
            }

            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}

named! {
    Body: "body", BODIES, Bulk::of;
    Joint: "joint", JOINTS, |_| Bulk::default();
    Actuator: "actuator", JOINTS, |_| Bulk::default();
    Sensor: "sensor", SENSORS, |_| Bulk::default();
    Model: "model", BODIES, |_| Bulk::default();
}

#[derive(Clone, Debug)]
pub struct Table<T> {
    rows: RedBlackTreeMapSync<u32, Arc<T>>,
    ids: RedBlackTreeMapSync<String, u32>,
    /// 0 is what an unset id reads as, so it is never given out.
    next_id: u32,
    bulk: Bulk,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            rows: RedBlackTreeMapSync::new_sync(),
            ids: RedBlackTreeMapSync::new_sync(),
            next_id: 1,
            bulk: Bulk::default(),
        }
    }
}

impl<T: Named + Clone> Table<T> {
    pub fn len(&self) -> usize {
        self.rows.size()
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    pub fn get(&self, id: u32) -> Option<&Arc<T>> {
        self.rows.get(&id)
    }

    pub fn id_of(&self, name: &str) -> Option<u32> {
        self.ids.get(name).copied()
    }

    /// The id of what `field` names.
    pub fn find(&self, field: &str, name: &str) -> Result<u32, Fault> {
        if name.is_empty() {
            return Err(Fault::invalid(field, "is required"));
        }
        self.id_of(name).ok_or_else(|| {
            let names = || self.ids.keys().map(String::as_str);
            let in_model = names().find(|it| it.rsplit_once('/').is_some_and(|(_, last)| last == name));
            let remedy = in_model.map(|it| format!("did you mean {it:?}?")).or_else(|| did_you_mean(name, names()));
            Self::missing().within(field).with_text(name).with_remedy(remedy.unwrap_or_default())
        })
    }

    pub fn missing() -> Fault {
        Fault::new(FaultKind::NotFound, format!("no such {}", T::NOUN))
    }

    /// In rising order of id.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Arc<T>)> {
        self.since(0)
    }

    pub fn since(&self, first_id: u32) -> impl Iterator<Item = (u32, &Arc<T>)> {
        self.rows.range(first_id..).map(|(&id, row)| (id, row))
    }

    pub fn copies_since(&self, first_id: u32) -> Vec<T> {
        self.since(first_id).map(|(_, row)| T::clone(row)).collect()
    }

    pub fn bulk(&self) -> Bulk {
        self.bulk
    }

    pub fn check_room(&self, count: u128, each: Bulk) -> Result<(), Fault> {
        T::limit().check(self.len() as u128 + count)?;
        self.bulk.check_room(count, each)
    }

    pub fn add(&mut self, row: T) -> Result<u32, Fault> {
        if self.ids.contains_key(row.name()) {
            let fault = Fault::new(FaultKind::AlreadyExists, format!("another {} has this name", T::NOUN));
            return Err(fault.within("name").with_text(row.name()));
        }
        let row = as_stored(row);
        let bulk = row.bulk();
        self.check_room(1, bulk)?;
        let id = self.next_id;
        let used_up = || Fault::new(FaultKind::ResourceExhausted, "no ids are left").with_remedy("reset the world");
        self.next_id = id.checked_add(1).ok_or_else(used_up)?;
        self.ids.insert_mut(row.name().to_owned(), id);
        self.rows.insert_mut(id, Arc::new(row));
        self.bulk = self.bulk + bulk;
        Ok(id)
    }

    /// `change` must leave the name alone.
    pub fn edit(&mut self, id: u32, change: impl FnOnce(&mut T)) {
        if let Some(row) = self.rows.get_mut(&id) {
            let row = Arc::make_mut(row);
            let before = row.bulk();
            change(row);
            *row = as_stored(std::mem::take(row));
            self.bulk = self.bulk - before + row.bulk();
        }
    }

    pub fn remove(&mut self, id: u32) {
        if let Some(row) = self.rows.get(&id).cloned() {
            self.ids.remove_mut(row.name());
            self.rows.remove_mut(&id);
            self.bulk = self.bulk - row.bulk();
        }
    }

    /// The rows that `earlier` lacks, or has otherwise, go into `rows`.
    pub(super) fn difference(&self, earlier: &Self, rows: &mut Vec<T>) -> SavedIds {
        let lacks = |table: &Self, id, row: &Arc<T>| table.get(id).is_none_or(|other| !Arc::ptr_eq(other, row));
        let removed = earlier.iter().filter(|&(id, row)| lacks(self, id, row)).map(|(id, _)| id).collect();
        let added: Vec<_> = self.iter().filter(|&(id, row)| lacks(earlier, id, row)).map(|(id, _)| id).collect();
        rows.extend(added.iter().map(|&id| T::clone(&self[id])));
        SavedIds { removed, added, next: self.next_id }
    }

    pub(super) fn patch(&mut self, ids: SavedIds, rows: Vec<T>) -> Result<(), Fault> {
        ids.removed.into_iter().for_each(|id| self.remove(id));
        for (id, row) in ids.added.into_iter().zip(rows) {
            self.next_id = id;
            self.add(row)?;
        }
        self.next_id = ids.next;
        Ok(())
    }

    pub(super) fn remove_where(&mut self, is_gone: impl Fn(&T) -> bool) {
        let gone: Vec<_> = self.iter().filter(|(_, row)| is_gone(row)).map(|(id, _)| id).collect();
        gone.into_iter().for_each(|id| self.remove(id));
    }
}

/// For an id that the table gave.
impl<T> Index<u32> for Table<T> {
    type Output = Arc<T>;

    fn index(&self, id: u32) -> &Arc<T> {
        &self.rows[&id]
    }
}
