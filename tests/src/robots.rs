//! A small robot, and meshes for it.

use std::f32::consts::TAU;
use std::path::PathBuf;

use crate::Folder;

/// A base of 2 kg, and an arm of 0.5 kg that swings down from level. Both use one mesh.
pub const PENDULUM: &str = r#"<?xml version="1.0"?>
<robot name="pendulum">
  <link name="base">
    <inertial><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="package://pendulum/meshes/épaule.stl" scale="0.1 0.1 0.1"/></geometry></collision>
  </link>
  <link name="arm">
    <inertial>
      <origin xyz="0.3 0 0"/><mass value="0.5"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><geometry><mesh filename="package://pendulum/meshes/épaule.stl" scale="0.1 0.1 0.1"/></geometry></visual>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="arm"/><origin xyz="0 0 1"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="40" velocity="20"/>
  </joint>
</robot>
"#;

/// Where [`write_pendulum`] puts the mesh.
pub const PENDULUM_MESH: &str = "pendulum/meshes/épaule.stl";

/// Writes the pendulum's package, and gives the path of its URDF.
pub fn write_pendulum(folder: &Folder) -> PathBuf {
    folder.write(PENDULUM_MESH, pyramid_stl(4));
    folder.write("pendulum/urdf/pendulum.urdf", PENDULUM)
}

/// A binary STL of a pyramid of radius 1 and height 1, which stands on the origin. Each side is two triangles.
pub fn pyramid_stl(sides: u32) -> Vec<u8> {
    let corner = |side: u32| {
        let (sine, cosine) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
        [cosine, sine, 0.0]
    };
    let mut stl = vec![0; 80];
    stl.extend((2 * sides).to_le_bytes());
    for side in 0..sides {
        let (this, next, no_normal) = (corner(side), corner(side + 1), [0.0; 3]);
        for facet in [[no_normal, this, next, [0.0, 0.0, 1.0]], [no_normal, next, this, [0.0; 3]]] {
            stl.extend(facet.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
            stl.extend([0; 2]);
        }
    }
    stl
}
