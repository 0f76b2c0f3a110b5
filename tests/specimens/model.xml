<mujoco model="specimen">
  <compiler angle="degree" eulerseq="xyz" autolimits="true" balanceinertia="true" settotalmass="12" boundmass="0.001"/>
  <option timestep="0.005" gravity="0 0 -9.81"><flag filterparent="enable"/></option>
  <include file="included.xml"/>
  <default>
    <geom friction="0.8 0.01 0.01" rgba="0.5 0.6 0.7 1"/>
    <default class="limb"><joint damping="0.2" armature="0.01" range="-60 60"/><geom type="capsule" size="0.03"/></default>
  </default>
  <asset>
    <model name="part" file="attached.xml"/>
    <mesh name="wedge" file="wedge.obj" scale="0.1 0.1 0.1" inertia="exact"/>
    <mesh name="chip" vertex="0 0 0  0.1 0 0  0 0.1 0  0 0 0.1" face="0 2 1  0 1 3  0 3 2  1 2 3"/>
    <hfield name="hill" size="1 1 0.2 0.1" nrow="2" ncol="3" elevation="0 1 0  1 2 1"/>
    <texture name="grid" type="2d" builtin="checker" rgb1="1 1 1" rgb2="0 0 0" width="8" height="8"/>
    <texture name="tile" type="2d" file="tile.png"/>
    <material name="floor" texture="grid" texrepeat="2 2"/>
    <material name="tiled" texture="tile"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="5 5 0.1" material="floor"/>
    <geom type="hfield" hfield="hill" pos="4 0 0"/>
    <body name="marker" mocap="true" pos="0 2 1"><geom size="0.05" contype="0" conaffinity="0"/></body>
    <body name="torso" pos="0 0 1" childclass="limb">
      <freejoint name="root"/>
      <geom name="chest" type="box" size="0.1 0.1 0.05" material="tiled" priority="1" condim="1"/>
      <site name="eye" pos="0 0 0.1" zaxis="1 0 0"/>
      <camera name="view" fovy="45" resolution="4 3"/>
      <replicate count="2" euler="0 0 180" sep="-">
        <body name="leg" pos="0.15 0 0">
          <joint name="hip" axis="0 1 0" stiffness="1" springref="5" frictionloss="0.01"/>
          <geom fromto="0 0 0 0.2 0 0"/>
        </body>
      </replicate>
      <body name="head" pos="0 0 0.2" axisangle="0 0 1 30">
        <joint name="neck" type="ball" range="0 30"/>
        <geom type="mesh" mesh="wedge"/><geom type="ellipsoid" size="0.03 0.04 0.05" mass="0.2"/>
      </body>
    </body>
    <body name="slider" pos="2 0 0.5" quat="1 0 0 0" gravcomp="1">
      <joint name="x" type="slide" axis="1 0 0" springdamper="0.1 1"/><joint name="z" type="slide" axis="0 0 1"/>
      <joint name="pitch" axis="0 1 0" ref="10"/>
      <inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/>
      <geom name="chip" type="mesh" mesh="chip"/>
      <frame pos="0 0 0.3" xyaxes="1 0 0 0 1 0"><attach model="part" body="flap" prefix="p-"/></frame>
    </body>
  </worldbody>
  <contact><exclude body1="torso" body2="slider"/><pair geom1="chest" geom2="chip"/></contact>
  <tendon><fixed name="both" stiffness="1"><joint joint="hip-0" coef="1"/><joint joint="hip-1" coef="-1"/></fixed></tendon>
  <equality>
    <joint joint1="hip-1" joint2="hip-0" polycoef="0 1 0 0 0"/>
    <connect body1="slider" body2="crate" anchor="0 0 0"/>
    <weld body1="marker" body2="crate" active="false"/>
  </equality>
  <actuator>
    <motor name="push" joint="x" gear="10" ctrlrange="-1 1"/>
    <position name="bend" tendon="both" kp="5" dampratio="1"/>
    <velocity name="spin" joint="pitch" kv="1" forcerange="-2 2"/>
  </actuator>
  <sensor><rangefinder site="eye" cutoff="5"/><gyro site="eye"/><touch site="eye"/></sensor>
  <keyframe><key name="home" ctrl="0.1 0 0"/></keyframe>
</mujoco>
