//! What this viewer may do to its world. Every control and every request asks here, and is told why not.

use tickd_client::v1::WorldStatus;

use crate::network::Connection;

/// A sort of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    /// Play, pause, step and speed.
    Playback,
    /// Rewind and fork.
    Travel,
    /// Drags, drives and gravity.
    Command,
    /// Reset, recording and history.
    Manage,
    /// A file in place of the world.
    Load,
}

#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub connection: &'a Connection,
    /// `None` while there is no world.
    pub status: Option<&'a WorldStatus>,
    /// Whether `--read-only` was given.
    pub read_only: bool,
    /// The server's words, once it has refused this client for want of permission.
    pub denial: Option<&'a str>,
    /// Whether the picture is of a tick in the history.
    pub in_the_past: bool,
}

impl<'a> Access<'a> {
    /// Why it may change nothing on the server, if so.
    pub fn read_only(&self) -> Option<&'a str> {
        self.read_only.then_some("This viewer was started with --read-only.").or(self.denial)
    }

    /// Why it lacks this power just now, if it does.
    pub fn forbids(&self, power: Power) -> Option<&'a str> {
        use Power::*;
        if let Some(why) = self.read_only() {
            return Some(why);
        }
        let Some(status) = self.status else {
            return match self.connection {
                Connection::NoWorld(_) if power == Load => None,
                Connection::NoWorld(_) => Some("There is no such world."),
                _ => Some("There is no connection."),
            };
        };
        match power {
            Command | Manage | Load if status.replay.is_some() => {
                Some("This world plays a recording. Fork it to change anything.")
            }
            Playback | Travel | Manage | Load if batch_place(&status.world).is_some() => {
                Some("Only its batch steps and resets this world.")
            }
            Command if self.in_the_past => Some("The past cannot be changed. Go live, or rewind to here."),
            _ => None,
        }
    }
}

/// The batch that a world is of, and its index there. No other world has a slash in its name.
pub fn batch_place(world: &str) -> Option<(&str, u32)> {
    let (batch, index) = world.split_once('/')?;
    Some((batch, index.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::Power::*;
    use super::*;

    fn powers(access: Access) -> Vec<Power> {
        [Playback, Travel, Command, Manage, Load].into_iter().filter(|&it| access.forbids(it).is_none()).collect()
    }

    #[test]
    fn each_restriction_leaves_its_own_powers() {
        let plain = WorldStatus::default();
        let replay = WorldStatus { replay: Some(Default::default()), ..Default::default() };
        let in_batch = WorldStatus { world: "poles/3".into(), ..Default::default() };
        let connection = &Connection::Live;
        let full = Access { connection, status: Some(&plain), read_only: false, denial: None, in_the_past: false };
        assert_eq!(powers(full), [Playback, Travel, Command, Manage, Load]);
        assert_eq!(powers(Access { read_only: true, ..full }), []);
        assert_eq!(powers(Access { denial: Some("no"), ..full }), []);
        assert_eq!(powers(Access { status: Some(&replay), ..full }), [Playback, Travel]);
        assert_eq!(powers(Access { status: Some(&in_batch), ..full }), [Command]);
        assert_eq!(powers(Access { in_the_past: true, ..full }), [Playback, Travel, Manage, Load]);
        assert_eq!(powers(Access { status: None, connection: &Connection::NoWorld(String::new()), ..full }), [Load]);
        assert_eq!(powers(Access { status: None, connection: &Connection::Trying, ..full }), []);
    }
}
