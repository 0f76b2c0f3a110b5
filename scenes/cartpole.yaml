# yaml-language-server: $schema=scene.schema.json
# The classic task: push the cart along `slider` to keep the pole upright. A 1 kg cart carries a 0.1 kg pole 1 m long.
timing: {physics_hz: 240}
sleeping: false

models:
  - name: cartpole

bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: rail
    model: cartpole
    kind: fixed
    position: [0, 0, 1.2]
    color: "#56606e"
    visuals:
      - {shape: {cylinder: {radius: 0.025, length: 5.3}}, rotation: {rpy_deg: [0, 90, 0]}, color: "#c9ced6"}
      - {shape: &post {box: [0.1, 0.16, 1.3]}, position: [-2.65, 0, -0.55]}
      - {shape: *post, position: [2.65, 0, -0.55]}
      - {shape: &foot {box: [0.3, 0.6, 0.05]}, position: [-2.65, 0, -1.175]}
      - {shape: *foot, position: [2.65, 0, -1.175]}
  - {name: cart, model: cartpole, shape: {box: [0.4, 0.2, 0.2]}, position: [0, 0, 1.2], mass: 1, color: "#3e82e6"}
  - name: pole
    model: cartpole
    position: [0, -0.13, 1.2]
    mass: 0.1
    colliders:
      - &rod {shape: {cylinder: {radius: 0.02, length: 1}}, position: [0, 0, 0.5]}
    visuals:
      - {<<: *rod, color: "#f5822a"}
      - {shape: {cylinder: {radius: 0.05, length: 0.06}}, rotation: {rpy_deg: [90, 0, 0]}, color: "#e8eaed"}

joints:
  - {name: slider, kind: prismatic, parent: rail, child: cart, axis: [1, 0, 0], limits: [-2.4, 2.4], max_effort: 50}
  # 0 is upright, and more leans toward +X.
  - {name: hinge, kind: revolute, parent: cart, child: pole, axis: [0, 1, 0], position: 0.02}
