bodies:
  - {name: floor, shape: plane}
  - {name: crate, shape: {box: [0.1, 0.1, 0.1]}, position: [0.6, 0, 0.05], friction: 0}
  - {name: ball, shape: {sphere: 0.1}, position: [2, 0, 1]}
