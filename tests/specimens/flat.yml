scene: {size: [12, 8], gravity: [0, -9.81], background: tile.jpg}
entities:
  ground:
    pose: [6, 0.5, 0]
    physics: {mass: 0, static_friction: 0.6, dynamic_friction: 0.4}
    visual: {geometry: {chain: [[-5, 1], [-2, 0], [2, 0], [5, 1]]}}
    collision: {geometry: {edge: [[-5, 0], [5, 0]]}}
  cart:
    pose: [4, 2, 0.1]
    init_velocity: [1, 0, 0]
    physics: {mass: 2, inertia: 1, elasticity: 0.2, gravity_scale: 1, ccd: yes}
    visual: {geometry: {rectangle: [2, 0.5]}, texture: tile.bmp, border_color: [0, 0, 0, 255], border_thickness: 1}
    collision: {pose: [0, 0.1, 0], geometry: {polygon: [[-1, 0], [1, 0], [1, 0.5], [0, 0.7], [-1, 0.5]]}}
  wheel:
    pose: [5, 1.5, 0]
    physics: {mass: 1}
    visual: {geometry: {circle: 0.3}, texture: [200, 0, 0, 255]}
    collision: {geometry: {circle: 0.3}}
  rod:
    pose: [4, 4, 0]
    physics: {mass: 1, sensor: no, external_forces_enabled: on}
    visual: {geometry: {capsule: [1, 0.1]}}
    collision: {geometry: {capsule: [1, 0.1]}}
joints:
  axle: {type: revolute, parent: cart, child: wheel, anchor: [1, -0.5], control_mode: velocity, target: 2, pid: [1, 0, 0], max_torque: 5}
  lift: {type: prismatic, parent: cart, child: rod, axis: [0, 1], position_min: -1, position_max: 1}
