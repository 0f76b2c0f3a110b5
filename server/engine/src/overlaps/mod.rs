//! Refuses to place so many shapes on top of each other that the next step would stall.
//!
//! It only reads, and only what a client places is checked: never a journal, a checkpoint or what a run has come to.

mod census;
mod placing;
mod standing;

use tickd_proto::Fault;
use tickd_proto::limits::OVERLAPS;
use tickd_proto::v1::command::Kind;

use self::census::Census;
use self::placing::Placing;
use crate::door::{Admitted, Start};
use crate::layout::Layout;
use crate::physics::Physics;
use crate::solids::Solids;

pub fn check_scene(start: &Start, solids: &mut Solids) -> Result<(), Fault> {
    if !could_pass_limit(&start.layout) {
        return Ok(());
    }
    let mut placing = Placing::new(None);
    placing.spawn(&Layout::default(), &start.layout);
    check(&placing, &start.layout, solids)
}

/// Checks where the commands will leave things, and where they have them before each reset.
pub fn check_commands(
    commands: &[Admitted],
    physics: &Physics,
    start: &Start,
    solids: &mut Solids,
) -> Result<(), Fault> {
    for (resets, commands) in commands.split(|it| matches!(it.command, Kind::Reset(_))).enumerate() {
        let Some(Admitted { layout: last, .. }) = commands.last().filter(|it| could_pass_limit(&it.layout)) else {
            continue;
        };
        if !commands.iter().any(|it| places(&it.command)) {
            continue;
        }
        let (mut placing, mut before) = (Placing::new((resets == 0).then_some(physics)), physics.layout());
        if resets > 0 {
            before = &start.layout;
            placing.spawn(&Layout::default(), before);
        }
        for Admitted { command, layout } in commands {
            match command {
                Kind::Spawn(_) => placing.spawn(before, layout),
                Kind::SetBody(set) if places(command) => placing.teleport(set, layout),
                _ => {}
            }
            before = layout;
        }
        check(&placing, last, solids)?;
    }
    Ok(())
}

fn places(command: &Kind) -> bool {
    match command {
        Kind::SetBody(set) => set.position.is_some() || set.rotation.is_some(),
        other => matches!(other, Kind::Spawn(_)),
    }
}

/// Most worlds have too few pairs of shapes to be worth a look.
fn could_pass_limit(layout: &Layout) -> bool {
    let colliders = layout.bodies.bulk().colliders as u64;
    colliders * colliders / 2 > OVERLAPS.get()
}

fn check(placing: &Placing, layout: &Layout, solids: &mut Solids) -> Result<(), Fault> {
    Census::new(placing, layout, solids).culprit().map_or(Ok(()), |body| {
        let fault = OVERLAPS.exceeded_but("move it and the bodies around it apart");
        Err(fault.with_value(format_args!("body {:?}", layout.bodies[body].name)))
    })
}
