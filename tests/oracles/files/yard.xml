<!-- One of each shape to cast rays at, and a sensor that swings over them. -->
<mujoco model="yard">
  <asset>
    <hfield name="ramp" size="0.6 0.4 0.3 0.1" nrow="3" ncol="4" elevation="3 4 7 5  1 2 5 3  0 1 4 2"/>
    <mesh name="wedge" scale="0.5 -0.4 0.3" refquat="4 0 0 1" vertex="0 0 0  1 0 0  0 1 0  0 0 1  1 0 1  0 1 0.5"/>
  </asset>
  <worldbody>
    <geom type="plane" size="0 0 1" zaxis="0.05 0 1" pos="0 0 -0.2"/>
    <geom name="ramp" type="hfield" hfield="ramp" pos="-1 -1 0" euler="0 0 30"/>
    <geom name="wedge" type="mesh" mesh="wedge" pos="0 -1 0" euler="10 0 0"/>
    <geom name="beam" type="box" size="0.15" fromto="1 -1.3 0 1.2 -0.5 0.3"/>
    <geom name="log" type="capsule" size="0.2" fromto="-1.3 0 0 -0.7 0.4 0.2"/>
    <geom name="drum" type="cylinder" size="0.3 0.2" pos="1 0.3 0" xyaxes="1 1 0 0 1 1"/>
    <geom name="egg" type="ellipsoid" size="0.5 0.2 0.3" pos="-0.6 1.1 0" axisangle="0 0 1 20"/>
    <geom name="ball" size="0.3" pos="0.7 1.1 0"/>
    <body name="boom" pos="0 0 2">
      <joint name="swing" axis="0 1 0"/>
      <inertial mass="1" pos="0.3 0 -0.4" diaginertia="0.01 0.01 0.01"/>
      <site name="head" pos="0.1 0 -0.5" euler="170 10 30"/>
    </body>
  </worldbody>
  <sensor>
    <rangefinder name="range" site="head"/>
    <gyro name="gyro" site="head"/>
    <accelerometer name="accelerometer" site="head"/>
  </sensor>
</mujoco>
