# A ball knocks a tower over, and a paddle stirs the pieces round an arena for ever.
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: paddle
    kind: kinematic
    shape: {box: [4.6, 0.14, 0.26]}
    position: [0, 0, 0.14]
    rotation: {rpy_deg: [0, 0, 100]}
    angular_velocity: [0, 0, 0.6]
    friction: 0.2
    color: "#e8eaed"
  - {name: hub, kind: fixed, shape: {cylinder: {radius: 0.22, length: 0.5}}, position: [0, 0, 0.25], color: "#56606e"}
  - name: crate
    shape: {box: [0.3, 0.3, 0.3]}
    position: [1, -0.31, 0.15]
    friction: 0.5
    repeat: {count: [2, 3, 5], spacing: [0.31, 0.31, 0.3]}
  - name: ball
    shape: {sphere: 0.3}
    position: [-2, 0.1, 1]
    velocity: [3.2, -0.1, 5]
    mass: 12
    restitution: 0.4
    color: "#e5484d"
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
  - &wall {name: wall.0, kind: fixed, shape: {box: [0.12, 2.2, 0.5]}, friction: 0.2, color: "#56606e",
           position: [2.6, 0, 0.25]}
  - {<<: *wall, name: wall.1, position: [1.838, 1.838, 0.25], rotation: {rpy_deg: [0, 0, 45]}}
  - {<<: *wall, name: wall.2, position: [0, 2.6, 0.25], rotation: {rpy_deg: [0, 0, 90]}}
  - {<<: *wall, name: wall.3, position: [-1.838, 1.838, 0.25], rotation: {rpy_deg: [0, 0, 135]}}
  - {<<: *wall, name: wall.4, position: [-2.6, 0, 0.25], rotation: {rpy_deg: [0, 0, 180]}}
  - {<<: *wall, name: wall.5, position: [-1.838, -1.838, 0.25], rotation: {rpy_deg: [0, 0, 225]}}
  - {<<: *wall, name: wall.6, position: [0, -2.6, 0.25], rotation: {rpy_deg: [0, 0, 270]}}
  - {<<: *wall, name: wall.7, position: [1.838, -1.838, 0.25], rotation: {rpy_deg: [0, 0, 315]}}
