# yaml-language-server: $schema=scene.schema.json
# A ball knocks a pile over, a motor stirs the pieces round an arena, and a double pendulum swings behind it.
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: paddle
    shape: {box: [4.6, 0.14, 0.26]}
    position: [0, 0, 0.14]
    rotation: {rpy_deg: [0, 0, 100]}
    mass: 20
    friction: 0.2
    texture: images/chevrons.png
  - {name: hub, kind: fixed, shape: {cylinder: {radius: 0.22, length: 0.5}}, position: [0, 0, 0.25], color: "#56606e"}
  - name: crate
    shape: {box: [0.3, 0.3, 0.3]}
    position: [1, -0.31, 0.15]
    friction: 0.5
    texture: images/crate.png
    repeat: {count: [2, 3, 5], spacing: [0.31, 0.31, 0.3]}
  - name: ball
    shape: {sphere: 0.3}
    position: [-2, 0.1, 1]
    velocity: [3.2, -0.1, 5]
    mass: 12
    restitution: 0.4
    angular_velocity: [1, 4, 2]
    texture: images/stripes.png
  - name: marble
    shape: {sphere: 0.12}
    position: [-1.4, -1.2, 2]
    restitution: 0.7
    mass: 0.3
    repeat: {count: [3, 2, 2], spacing: [0.3, 0.3, 0.8]}
  - name: pill
    shape: {capsule: {radius: 0.1, length: 0.35}}
    position: [-1.5, 0.9, 1.5]
    rotation: {rpy_deg: [60, 20, 0]}
    repeat: {count: [3, 1, 2], spacing: [0.35, 0, 0.7]}
  - name: drum
    shape: {cylinder: {radius: 0.16, length: 0.36}}
    position: [0.4, -1.6, 1]
    rotation: {rpy_deg: [0, 35, 0]}
    repeat: {count: [2, 1, 2], spacing: [0.6, 0, 0.7]}
  - name: cone
    shape: {cone: {radius: 0.16, length: 0.4}}
    position: [0.5, 1.3, 0.2]
    mass: 0.5
    color: "#f5822a"
    repeat: {count: [3, 1, 1], spacing: [0.45, 0, 0]}
  - &wall {name: wall.0, kind: fixed, shape: {box: [0.12, 2.2, 0.5]}, friction: 0.2, color: "#56606e",
           position: [2.6, 0, 0.25]}
  - {<<: *wall, name: wall.1, position: [1.838, 1.838, 0.25], rotation: {rpy_deg: [0, 0, 45]}}
  - {<<: *wall, name: wall.2, position: [0, 2.6, 0.25], rotation: {rpy_deg: [0, 0, 90]}}
  - {<<: *wall, name: wall.3, position: [-1.838, 1.838, 0.25], rotation: {rpy_deg: [0, 0, 135]}}
  - {<<: *wall, name: wall.4, position: [-2.6, 0, 0.25], rotation: {rpy_deg: [0, 0, 180]}}
  - {<<: *wall, name: wall.5, position: [-1.838, -1.838, 0.25], rotation: {rpy_deg: [0, 0, 225]}}
  - {<<: *wall, name: wall.6, position: [0, -2.6, 0.25], rotation: {rpy_deg: [0, 0, 270]}}
  - {<<: *wall, name: wall.7, position: [1.838, -1.838, 0.25], rotation: {rpy_deg: [0, 0, 315]}}

  - name: gantry
    kind: fixed
    position: [0, 3.3, 0]
    color: "#56606e"
    colliders:
      - {shape: {cylinder: {radius: 0.35, length: 0.08}}, position: [0, 0, 0.04]}
      - {shape: {cylinder: {radius: 0.06, length: 2.3}}, position: [0, 0, 1.15]}
      - {shape: {capsule: {radius: 0.07, length: 0.3}}, position: [0, -0.15, 2.3], rotation: {rpy_deg: [90, 0, 0]}}
  - name: upper_rod
    position: [0, 3.05, 2.3]
    mass: 2
    color: "#e8eaed"
    colliders:
      - {shape: {capsule: {radius: 0.04, length: 0.8}}, position: [0, 0, -0.4]}
      - {shape: {sphere: 0.09}, position: [0, 0, -0.8]}
  - name: lower_rod
    position: [0, 2.95, 1.5]
    mass: 2
    color: "#3e82e6"
    colliders:
      - {shape: {capsule: {radius: 0.035, length: 0.65}}, position: [0, 0, -0.325]}
      - {shape: {sphere: 0.15}, position: [0, 0, -0.65]}

joints:
  # The integral term builds up whatever torque it takes to clear a jam.
  - {name: motor, kind: revolute, parent: hub, child: paddle, drive: {velocity: 0.6, kd: 2000, ki: 4000}}
  - {name: swing, kind: revolute, parent: gantry, child: upper_rod, axis: [0, 1, 0], position: 1.5}
  - {name: elbow, kind: revolute, parent: upper_rod, child: lower_rod, axis: [0, 1, 0], position: 0.4}
