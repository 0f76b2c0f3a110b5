# A tower of every shape that topples and tumbles for many seconds. The determinism tests run it.
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: crate
    shape: {box: [0.4, 0.3, 0.2]}
    position: [-0.5, -0.5, 0.5]
    rotation: {rpy_deg: [20, 30, 10]}
    angular_velocity: [1, 2, 3]
    restitution: 0.3
    repeat: {count: [3, 3, 4], spacing: [0.55, 0.55, 0.6]}
  - name: ball
    shape: {sphere: 0.15}
    position: [-0.3, -0.3, 3.2]
    restitution: 0.6
    repeat: {count: [2, 2, 2], spacing: [0.5, 0.5, 0.5]}
  - name: pill
    shape: {capsule: {radius: 0.08, length: 0.3}}
    position: [-0.3, -0.3, 4.5]
    rotation: {rpy_deg: [70, 0, 0]}
    repeat: {count: [2, 2, 2], spacing: [0.5, 0.55, 0.5]}
  - name: drum
    shape: {cylinder: {radius: 0.15, length: 0.25}}
    position: [-0.3, -0.3, 5.8]
    rotation: {rpy_deg: [0, 50, 0]}
    repeat: {count: [2, 2, 2], spacing: [0.5, 0.5, 0.5]}
