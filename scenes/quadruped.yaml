# yaml-language-server: $schema=scene.schema.json
# A 12 kg robot dog with three joints in each leg. It is written with straight legs, where every joint is at 0, and
# starts in the stance that its drives then hold.
timing: {physics_hz: 240}

models:
  - name: quadruped

bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: trunk
    model: quadruped
    position: [0, 0, 0.335]
    mass: 6
    shape: {box: [0.5, 0.16, 0.11]}
    visuals:
      - {shape: {box: [0.3, 0.2, 0.12]}, color: &accent "#f5822a"}
      - {shape: {box: [0.5, 0.13, 0.1]}, color: &dark "#3a414c"}
      - {shape: {box: [0.22, 0.12, 0.02]}, position: [0, 0, 0.07], color: &light "#e8eaed"}
      - shape:
          hull: [[0, 0.07, -0.05], [0, -0.07, -0.05], [0, 0.07, 0.06], [0, -0.07, 0.06],
                 [0.08, 0.05, -0.02], [0.08, -0.05, -0.02], [0.08, 0.05, 0.045], [0.08, -0.05, 0.045]]
        position: [0.25, 0, 0]
        color: *accent
      - {shape: {box: [0.006, 0.08, 0.025]}, position: [0.331, 0, 0.018], color: "#1c2026"}
  - &hip
    name: fl_hip
    model: quadruped
    position: [0.2, 0.07, 0.335]
    mass: 0.5
    color: *dark
    visuals:
      - {shape: {cylinder: {radius: 0.044, length: 0.085}}, rotation: &across {rpy_deg: [90, 0, 0]}}
  - &thigh
    name: fl_thigh
    model: quadruped
    position: [0.2, 0.135, 0.335]
    mass: 0.8
    color: *light
    colliders:
      - {shape: {cylinder: {radius: 0.048, length: 0.046}}, rotation: *across}
      - {shape: {capsule: {radius: 0.022, length: 0.2}}, position: [0, 0, -0.1]}
  - &calf
    name: fl_calf
    model: quadruped
    position: [0.2, 0.135, 0.135]
    mass: 0.2
    color: *dark
    colliders:
      - {shape: {capsule: {radius: 0.013, length: 0.18}}, position: [0, 0, -0.09]}
      - {shape: {sphere: 0.024}, position: [0, 0, -0.2]}
  - {<<: *hip, name: fr_hip, position: [0.2, -0.07, 0.335]}
  - {<<: *thigh, name: fr_thigh, position: [0.2, -0.135, 0.335]}
  - {<<: *calf, name: fr_calf, position: [0.2, -0.135, 0.135]}
  - {<<: *hip, name: rl_hip, position: [-0.2, 0.07, 0.335]}
  - {<<: *thigh, name: rl_thigh, position: [-0.2, 0.135, 0.335]}
  - {<<: *calf, name: rl_calf, position: [-0.2, 0.135, 0.135]}
  - {<<: *hip, name: rr_hip, position: [-0.2, -0.07, 0.335]}
  - {<<: *thigh, name: rr_thigh, position: [-0.2, -0.135, 0.335]}
  - {<<: *calf, name: rr_calf, position: [-0.2, -0.135, 0.135]}

joints:
  - &roll {name: fl_roll, kind: revolute, parent: trunk, child: fl_hip, axis: [1, 0, 0], limits: [-0.8, 0.8],
           armature: 0.01, max_effort: 25, max_velocity: 25, drive: {kp: 80, kd: 2}}
  - &pitch {<<: *roll, name: fl_pitch, parent: fl_hip, child: fl_thigh, axis: [0, 1, 0], limits: [-1.5, 3],
            position: 0.7}
  - &knee {<<: *pitch, name: fl_knee, parent: fl_thigh, child: fl_calf, limits: [-2.7, 0], position: -1.4}
  - {<<: *roll, name: fr_roll, child: fr_hip}
  - {<<: *pitch, name: fr_pitch, parent: fr_hip, child: fr_thigh}
  - {<<: *knee, name: fr_knee, parent: fr_thigh, child: fr_calf}
  - {<<: *roll, name: rl_roll, child: rl_hip}
  - {<<: *pitch, name: rl_pitch, parent: rl_hip, child: rl_thigh}
  - {<<: *knee, name: rl_knee, parent: rl_thigh, child: rl_calf}
  - {<<: *roll, name: rr_roll, child: rr_hip}
  - {<<: *pitch, name: rr_pitch, parent: rr_hip, child: rr_thigh}
  - {<<: *knee, name: rr_knee, parent: rr_thigh, child: rr_calf}

sensors:
  - {name: imu, body: trunk, imu: {}}
  - {name: fl_foot, body: fl_calf, contact: {}}
  - {name: fr_foot, body: fr_calf, contact: {}}
  - {name: rl_foot, body: rl_calf, contact: {}}
  - {name: rr_foot, body: rr_calf, contact: {}}
