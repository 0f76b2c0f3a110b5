# yaml-language-server: $schema=scene.schema.json
# A scene in the XZ plane. A ball runs down a ramp into a stack of boxes, and a mill tosses the marbles that reach it.
planar: true
bounds: {min: [0, -1, 0], max: [12, 1, 7]}
background: "#1e2430"

bodies:
  - name: ground
    kind: fixed
    color: "#46536a"
    friction: 0.7
    colliders:
      - {shape: {box: [12, 1, 0.5]}, position: [6, 0, 0.25]}
      - {shape: &wall {box: [0.2, 1, 6.5]}, position: [0.1, 0, 3.75]}
      - {shape: *wall, position: [11.9, 0, 3.75]}
      - shape: {hull: [[0.2, -0.5, 0.5], [0.2, -0.5, 3], [4.2, -0.5, 0.5], [0.2, 0.5, 0.5], [0.2, 0.5, 3], [4.2, 0.5, 0.5]]}
      - {shape: {box: [3.6, 1, 0.15]}, position: [10.1, 0, 5.2], rotation: {rpy_deg: [0, -14, 0]}}
  - {name: ball, shape: {sphere: 0.45}, position: [0.8, 0, 4.2], mass: 12, restitution: 0.2, texture: images/stripes.png}
  - name: box
    shape: {box: [0.5, 0.5, 0.5]}
    position: [5.6, 0, 0.75]
    mass: 0.5
    friction: 0.5
    texture: images/crate.png
    repeat: {count: [2, 1, 5], spacing: [0.52, 0, 0.5]}
  - name: marble
    shape: {sphere: 0.16}
    position: [9.6, 0, 5.9]
    mass: 0.1
    restitution: 0.6
    repeat: {count: [6, 1, 3], spacing: [0.38, 0, 0.38]}
  - name: mill
    position: [8.6, 0, 2.9]
    mass: 4
    color: "#f5822a"
    colliders:
      - shape: {box: [2.6, 0.6, 0.14]}
      - shape: {box: [0.14, 0.6, 2.6]}
      - {shape: {cylinder: {radius: 0.25, length: 0.7}}, rotation: {rpy_deg: [90, 0, 0]}}

joints:
  - {name: mill_motor, kind: revolute, child: mill, axis: [0, -1, 0], max_effort: 200, drive: {velocity: 1.5, kd: 200}}
