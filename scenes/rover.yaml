# yaml-language-server: $schema=scene.schema.json
# A skid-steered rover among low hills. It drives in a circle until its wheels get other velocity targets.
timing: {physics_hz: 240}
background: "#a9c9e8"

models:
  - name: rover

bodies:
  - name: terrain
    shape: {heightfield: {image: images/hills.png, size: [14, 14], height: 1.6}}
    position: [0, 0, -0.4]
    texture: images/ground.png
  - &rock
    name: rock.0
    kind: fixed
    shape:
      hull: [[0.5, 0.1, -0.3], [0.1, 0.45, -0.3], [-0.45, 0.2, -0.3], [-0.3, -0.4, -0.3], [0.3, -0.4, -0.3],
             [0.35, 0.15, 0.2], [-0.1, 0.3, 0.3], [-0.3, -0.1, 0.25], [0.15, -0.25, 0.35]]
    position: [3.6, -1.6, 0.05]
    color: "#8b8782"
  - {<<: *rock, name: rock.1, position: [-3.4, -2.2, 0], rotation: {rpy_deg: [10, 0, 70]}}
  - {<<: *rock, name: rock.2, position: [-4, 1.6, 0.1], rotation: {rpy_deg: [0, 15, 200]}}
  - {<<: *rock, name: rock.3, position: [0.8, -3.4, 0], rotation: {rpy_deg: [-10, 5, 130]}}

  - name: chassis
    model: rover
    position: [0, 0, 0.27]
    mass: 20
    colliders:
      - &hull
        shape:
          hull: [[0.3, 0.24, -0.1], [0.3, -0.24, -0.1], [-0.32, 0.24, -0.1], [-0.32, -0.24, -0.1],
                 [0.44, 0.22, 0.02], [0.44, -0.22, 0.02], [-0.42, 0.24, 0.02], [-0.42, -0.24, 0.02],
                 [0.3, 0.2, 0.1], [0.3, -0.2, 0.1], [-0.38, 0.2, 0.1], [-0.38, -0.2, 0.1]]
    visuals:
      - {<<: *hull, color: "#f5822a"}
      - {shape: {box: [0.42, 0.34, 0.015]}, position: [-0.13, 0, 0.107], color: "#24406e"}
      - {shape: {cylinder: {radius: 0.018, length: 0.2}}, position: [0.2, 0, 0.2], color: "#c9ced6"}
      - {shape: {box: [0.07, 0.18, 0.06]}, position: [0.2, 0, 0.3], color: "#e8eaed"}
      - {shape: {cylinder: {radius: 0.04, length: 0.05}}, position: [0.2, 0, 0.355], color: "#2c3038"}
  - &wheel
    name: wheel_fl
    model: rover
    position: [0.24, 0.33, 0.17]
    rotation: {rpy_deg: [90, 0, 0]}
    mass: 1.5
    friction: 0.8
    shape: &tyre {cylinder: {radius: 0.16, length: 0.12}}
    visuals:
      - {shape: *tyre, color: "#2c3038"}
      - {shape: {cylinder: {radius: 0.095, length: 0.126}}, color: "#c9ced6"}
      - {shape: {box: [0.18, 0.03, 0.134]}, color: "#56606e"}
      - {shape: {box: [0.03, 0.18, 0.134]}, color: "#56606e"}
  - {<<: *wheel, name: wheel_fr, position: [0.24, -0.33, 0.17]}
  - {<<: *wheel, name: wheel_rl, position: [-0.24, 0.33, 0.17]}
  - {<<: *wheel, name: wheel_rr, position: [-0.24, -0.33, 0.17]}

joints:
  - &left {name: drive_fl, kind: revolute, parent: chassis, child: wheel_fl, axis: [0, 1, 0], armature: 0.05,
           max_effort: 25, drive: {velocity: 3.5, kd: 30}}
  - &right {<<: *left, name: drive_fr, child: wheel_fr, drive: {velocity: 6.5, kd: 30}}
  - {<<: *left, name: drive_rl, child: wheel_rl}
  - {<<: *right, name: drive_rr, child: wheel_rr}

sensors:
  - {name: imu, body: chassis, imu: {}}
  - {name: lidar, body: chassis, position: [0.2, 0, 0.355], lidar: {max_range: 20}}
  - {name: camera, body: chassis, position: [0.24, 0, 0.3], rotation: {rpy_deg: [0, 15, 0]}, camera: {}}
