# yaml-language-server: $schema=scene.schema.json
# A six-axis arm with a parallel gripper, and a block to pick up. It is written pointing straight up, where every joint
# is at 0, and starts with the gripper looking down.
timing: {physics_hz: 240}

models:
  - name: arm

bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: base
    model: arm
    kind: fixed
    color: &dark "#3a414c"
    colliders:
      - {shape: {cylinder: {radius: 0.11, length: 0.02}}, position: [0, 0, 0.01]}
      - {shape: {cylinder: {radius: 0.08, length: 0.06}}, position: [0, 0, 0.05]}
  - name: shoulder
    model: arm
    position: [0, 0, 0.08]
    mass: 3
    color: &light "#e8eaed"
    colliders:
      - {shape: {cylinder: {radius: 0.068, length: 0.14}}, position: [0, 0, 0.07]}
  - name: upper_arm
    model: arm
    position: [0, 0, 0.22]
    mass: 3
    colliders:
      - &hub2 {shape: {cylinder: {radius: 0.07, length: 0.16}}, rotation: &across {rpy_deg: [90, 0, 0]}}
      - &bone2 {shape: {capsule: {radius: 0.046, length: 0.35}}, position: [0, 0, 0.175]}
    visuals: [{<<: *hub2, color: &accent "#f5822a"}, {<<: *bone2, color: *light}]
  - name: forearm
    model: arm
    position: [0, 0, 0.57]
    mass: 1.5
    colliders:
      - &hub3 {shape: {cylinder: {radius: 0.056, length: 0.125}}, rotation: *across}
      - &bone3 {shape: {cylinder: {radius: 0.04, length: 0.18}}, position: [0, 0, 0.09]}
    visuals: [{<<: *hub3, color: *accent}, {<<: *bone3, color: *light}]
  - name: wrist
    model: arm
    position: [0, 0, 0.75]
    mass: 0.8
    color: *dark
    colliders:
      - {shape: {cylinder: {radius: 0.034, length: 0.12}}, position: [0, 0, 0.06]}
  - name: hand
    model: arm
    position: [0, 0, 0.87]
    mass: 0.6
    colliders:
      - &hub5 {shape: {cylinder: {radius: 0.042, length: 0.09}}, rotation: *across}
      - &bone5 {shape: {cylinder: {radius: 0.031, length: 0.08}}, position: [0, 0, 0.04]}
    visuals: [{<<: *hub5, color: *accent}, {<<: *bone5, color: *light}]
  - name: flange
    model: arm
    position: [0, 0, 0.95]
    mass: 0.4
    color: *dark
    colliders:
      - {shape: {box: [0.045, 0.12, 0.04]}, position: [0, 0, 0.02]}
  # A massless frame between the finger tips, for inverse kinematics.
  - {name: tool, model: arm, position: [0, 0, 1.045]}
  - &finger {name: left_finger, model: arm, shape: {box: [0.026, 0.012, 0.07]}, position: [0, 0.006, 1.025], mass: 0.1,
             friction: 1.5, color: "#c9ced6"}
  - {<<: *finger, name: right_finger, position: [0, -0.006, 1.025]}
  - {name: block, shape: {box: [0.04, 0.04, 0.04]}, position: [0.45, 0, 0.02], mass: 0.1, texture: images/crate.png}

joints:
  - &large {name: joint1, kind: revolute, parent: base, child: shoulder, limits: [-3.1, 3.1], armature: 0.1,
            max_effort: 80, max_velocity: 2.5, drive: {kp: 6000, kd: 300}}
  - {<<: *large, name: joint2, parent: shoulder, child: upper_arm, axis: [0, 1, 0], limits: [-1.9, 1.9], position: 0.3}
  - {<<: *large, name: joint3, parent: upper_arm, child: forearm, axis: [0, 1, 0], limits: [-2.5, 2.5], position: 1.4}
  - &small {name: joint4, kind: revolute, parent: forearm, child: wrist, limits: [-3.1, 3.1], armature: 0.03,
            max_effort: 20, max_velocity: 3.5, drive: {kp: 1000, kd: 40}}
  - {<<: *small, name: joint5, parent: wrist, child: hand, axis: [0, 1, 0], limits: [-2.1, 2.1], position: 1.44}
  - {<<: *small, name: joint6, parent: hand, child: flange}
  - {name: tool_mount, kind: fixed, parent: flange, child: tool}
  # How far each finger is from the middle: 0 is shut.
  - {name: grip, kind: prismatic, parent: flange, child: left_finger, axis: [0, 1, 0], limits: [0, 0.04],
     position: 0.035, max_effort: 20, max_velocity: 0.1, drive: {kp: 2000, kd: 100}}
  - {name: grip_mirror, kind: prismatic, parent: flange, child: right_finger, axis: [0, -1, 0], position: 0.035,
     mimic: grip}

sensors:
  - {name: touch, body: left_finger, contact: {}}
  - {name: wrist_camera, body: flange, position: [-0.03, 0, 0.04], rotation: {rpy_deg: [0, -90, 0]}, camera: {}}
