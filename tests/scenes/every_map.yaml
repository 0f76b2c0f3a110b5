# Every map that a scene can hold, once. test_schema.py asks the reader which keys it takes in each.
timing: {physics_hz: 240}
bounds: {min: [-50, -50, -1], max: [50, 50, 50]}
group_names: {debris: 1}
bodies:
  - name: ground
    shape: {heightfield: {size: [20, 20], heights: [[0, 0], [0, 0]]}}
  - name: base
    position: [0, 0, 1]
    rotation: {rpy_deg: [0, 0, 45]}
    inertia: {xx: 1, yy: 1, zz: 1}
    colliders:
      - {shape: {cone: {radius: 0.2, length: 0.4}}, mujoco_filter: {contype: 1}}
    visuals:
      - shape: {hull: {points: &corners [[0, 0, 0], [0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2]]}}
        outline: {color: "#102030", width: 2}
  - name: chip
    shape: {mesh: {positions: *corners, triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]}}
    position: [2, 0, 1]
    groups: [debris, 2]
    repeat: {count: [2, 1, 1], spacing: [1, 0, 0]}
joints:
  - {name: lead, kind: revolute, parent: base, child: chip.0, limits: {lower: -1, upper: 1}, drive: {kp: 10, kd: 1}}
  - {name: follow, kind: revolute, parent: chip.0, child: chip.1, mimic: {joint: lead}}
actuators:
  - {name: motor, joints: [{joint: lead, gear: 2}]}
sensors:
  - {name: a, body: base, contact: {}}
  - {name: b, body: base, imu: {}}
  - {name: c, ray: {}}
  - {name: d, lidar: {}}
  - {name: e, camera: {}}
models:
  - {name: toy, file: cartpole, position: [0, 5, 0], joints: {slider: {damping: 1}}}
