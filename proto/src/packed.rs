//! Body and joint states as columns of little-endian numbers.

use crate::column::{self, BadColumn, Number};
use crate::v1::{BodyColumns, BodyState, Column, JointColumns, JointState};

/// One body's state, at the precision at which it is simulated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyRow {
    pub id: u32,
    /// In m.
    pub position: [f32; 3],
    /// `x y z w`.
    pub rotation: [f32; 4],
    /// In the world frame, in m/s.
    pub velocity: [f32; 3],
    /// In the world frame, in rad/s.
    pub angular_velocity: [f32; 3],
    pub sleeping: bool,
}

/// The state of a revolute or prismatic joint, in rad and N m, or m and N.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointRow {
    pub position: f64,
    pub velocity: f64,
    /// What its drive and actuators gave in the last physics step.
    pub effort: f64,
}

impl JointRow {
    /// The same state as a plain message.
    #[doc(hidden)]
    pub fn to_message(&self, name: &str) -> JointState {
        JointState { name: name.to_owned(), position: self.position, velocity: self.velocity, effort: self.effort }
    }
}

impl BodyRow {
    /// The same state as a plain message.
    #[doc(hidden)]
    pub fn to_message(&self, name: &str, velocities: bool) -> BodyState {
        BodyState {
            id: self.id,
            name: name.to_owned(),
            position: Some(self.position.map(f64::from).into()),
            rotation: Some(self.rotation.map(f64::from).into()),
            velocity: velocities.then(|| self.velocity.map(f64::from).into()),
            angular_velocity: velocities.then(|| self.angular_velocity.map(f64::from).into()),
            sleeping: velocities && self.sleeping,
        }
    }
}

/// Packs poses, and with `velocities` also velocities and sleep.
pub fn pack(rows: &[BodyRow], velocities: bool) -> BodyColumns {
    BodyColumns {
        ids: Some(column(rows, |row| [row.id])),
        positions: Some(column(rows, |row| row.position)),
        rotations: Some(column(rows, |row| row.rotation)),
        velocities: velocities.then(|| column(rows, |row| row.velocity)),
        angular_velocities: velocities.then(|| column(rows, |row| row.angular_velocity)),
        sleeping: velocities.then(|| column(rows, |row| [u8::from(row.sleeping)])),
    }
}

/// Unpacks rows. Velocities and sleep are zero when their columns are left out.
pub fn unpack(columns: &BodyColumns) -> Result<Vec<BodyRow>, BadColumn> {
    let count = columns.ids.as_ref().map_or(0, |ids| ids.data.len() / size_of::<u32>());
    let mut rows = vec![BodyRow::default(); count];
    fill(&mut rows, "ids", &columns.ids, |row, [id]| row.id = id)?;
    fill(&mut rows, "positions", &columns.positions, |row, value| row.position = value)?;
    fill(&mut rows, "rotations", &columns.rotations, |row, value| row.rotation = value)?;
    if columns.velocities.is_some() {
        fill(&mut rows, "velocities", &columns.velocities, |row, value| row.velocity = value)?;
        fill(&mut rows, "angular_velocities", &columns.angular_velocities, |row, value| row.angular_velocity = value)?;
        fill(&mut rows, "sleeping", &columns.sleeping, |row, [flag]: [u8; 1]| row.sleeping = flag != 0)?;
    }
    Ok(rows)
}

pub fn pack_joints(rows: &[JointRow]) -> JointColumns {
    JointColumns {
        positions: Some(column(rows, |row| [row.position])),
        velocities: Some(column(rows, |row| [row.velocity])),
        efforts: Some(column(rows, |row| [row.effort])),
    }
}

pub fn unpack_joints(columns: &JointColumns) -> Result<Vec<JointRow>, BadColumn> {
    let count = columns.positions.as_ref().map_or(0, |positions| positions.data.len() / size_of::<f64>());
    let mut rows = vec![JointRow::default(); count];
    fill(&mut rows, "positions", &columns.positions, |row, [value]| row.position = value)?;
    fill(&mut rows, "velocities", &columns.velocities, |row, [value]| row.velocity = value)?;
    fill(&mut rows, "efforts", &columns.efforts, |row, [value]| row.effort = value)?;
    Ok(rows)
}

fn column<R, N: Number, const WIDTH: usize>(rows: &[R], field: impl Fn(&R) -> [N; WIDTH]) -> Column {
    Column::from_rows(rows.iter().map(field))
}

fn fill<R, N: Number, const WIDTH: usize>(
    rows: &mut [R],
    name: &'static str,
    column: &Option<Column>,
    set: impl Fn(&mut R, [N; WIDTH]),
) -> Result<(), BadColumn> {
    let values = column::rows(name, column)?;
    if values.len() != rows.len() {
        return Err(BadColumn(name));
    }
    rows.iter_mut().zip(values).for_each(|(row, value)| set(row, value));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: BodyRow = BodyRow {
        id: 7,
        position: [1.0, 2.0, 3.0],
        rotation: [0.0, 0.6, 0.0, 0.8],
        velocity: [4.0, 5.0, 6.0],
        angular_velocity: [7.0, 8.0, 9.0],
        sleeping: true,
    };

    #[test]
    fn rows_survive_packing() {
        let rows = [ROW, BodyRow { id: 9, sleeping: false, ..ROW }];
        assert_eq!(unpack(&pack(&rows, true)).unwrap(), rows);
        let pose = BodyRow { id: 7, position: ROW.position, rotation: ROW.rotation, ..Default::default() };
        assert_eq!(unpack(&pack(&[ROW], false)).unwrap(), [pose]);
    }

    #[test]
    fn joints_survive_packing() {
        let rows = [JointRow { position: 1e-300, velocity: 2.0, effort: 3.0 }, JointRow::default()];
        assert_eq!(unpack_joints(&pack_joints(&rows)).unwrap(), rows);
    }

    #[test]
    fn numbers_are_little_endian() {
        let columns = pack(&[ROW], false);
        assert_eq!(columns.ids.unwrap().data, [7, 0, 0, 0]);
        assert_eq!(columns.positions.unwrap().data[..4], [0, 0, 0x80, 0x3f]);
    }

    #[test]
    fn a_short_column_is_an_error() {
        let mut columns = pack(&[ROW], false);
        columns.rotations.as_mut().unwrap().data.pop();
        assert_eq!(unpack(&columns), Err(BadColumn("rotations")));
    }
}
