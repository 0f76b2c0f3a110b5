# yaml-language-server: $schema=../../scenes/scene.schema.json
# The scene of viewer.png.
timing: {physics_hz: 240}
models:
  - {name: dog, file: quadruped, position: [0.8, -0.5, 0]}
  - {name: arm, file: arm, position: [-0.75, -0.2, 0], rotation: {rpy_deg: [0, 0, 15]}}
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: crate
    shape: {box: [0.16, 0.16, 0.16]}
    position: [0.1, 0.55, 0.08]
    mass: 0.3
    texture: ../../scenes/images/crate.png
    repeat: {count: [4, 1, 4], spacing: [0.17, 0, 0.16]}
  - {name: cone, shape: {cone: {radius: 0.06, length: 0.16}}, position: [0.9, 0.05, 0.08], color: "#f5822a"}
  - name: marble
    shape: {sphere: 0.05}
    position: [-0.5, -0.8, 0.05]
    repeat: {count: [2, 2, 1], spacing: [0.17, 0.2, 0]}
