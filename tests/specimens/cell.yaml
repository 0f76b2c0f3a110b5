version: 1
timing: {physics_hz: 120, fixed_update_hz: 60}
gravity: [0, 0, -9.81]
background: tile.tga
bounds: {min: [-50, -50, -5], max: [50, 50, 50]}
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - {name: hill, kind: fixed, position: [-4, 0, 0], shape: {heightfield: {size: [2, 2], height: 0.3, image: tile.png}}}
  - {name: belt, kind: kinematic, shape: {box: [1, 1, 0.1]}, position: [0, -2, 0.1], velocity: [0.1, 0, 0]}
  - {name: gate, kind: fixed, trigger: true, shape: {sphere: 0.5}, position: [0, -2, 0.5]}
  - &crate
    name: crate
    shape: {box: [0.2, 0.2, 0.2]}
    position: [0, -2, 0.5]
    rotation: {rpy_deg: [0, 0, 45]}
    mass: 1
    color: "#804020"
    repeat: {count: [2, 1, 1], spacing: [0.3, 0, 0]}
  - {<<: *crate, name: box, position: [2, -2, 0.5]}
  - {name: chip, position: [1, 1, 0.5], shape: {mesh: {file: wedge.glb, scale: 0.2}}, ccd: true}
  - name: lump
    position: [1, 2, 0.5]
    colliders:
      - {shape: {mesh: {file: text.stl, scale: [0.2, 0.2, 0.1]}}}
      - {shape: {hull: [[0, 0, 0], [0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2]]}, position: [0, 0, 0.1]}
    visuals: [{shape: {mesh: wedge.obj}}]
  - {name: upper, shape: {capsule: {radius: 0.05, length: 0.4}}, position: [0, 0, 1.7]}
  - {name: lower, shape: {cylinder: {radius: 0.05, length: 0.4}}, position: [0, 0, 1.2]}
  - {name: hand, shape: {cone: {radius: 0.05, length: 0.1}}, position: [0, 0, 0.8]}
joints:
  - {name: shoulder, kind: revolute, parent: world, child: upper, anchor: [0, 0, 2], axis: [0, 1, 0], drive: {kp: 50, kd: 2}}
  - {name: reach, kind: prismatic, parent: upper, child: lower, axis: [0, 0, 1], limits: {lower: -0.1, upper: 0.1}}
  - {name: wrist, kind: spherical, parent: lower, child: hand, anchor: [0, 0, 0.9]}
  - {name: tether, kind: spring, parent: chip, child: lump, stiffness: 10}
actuators:
  - {name: motor, joints: [{joint: reach, gear: 2}]}
sensors:
  - {name: touch, body: chip, contact: {}}
  - {name: imu, body: hand, imu: {}}
  - {name: range, body: upper, ray: {}}
models:
  - {name: toy, file: attached.xml, position: [0, 3, 1], keyframe: home, fixed_base: true}
