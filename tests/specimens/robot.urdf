<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE robot [<!ENTITY side "0.1">]>
<robot name="specimen" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="painted"><color rgba="0.2 0.4 0.6 1"/><texture filename="tile.png"/></material>
  <link name="world"/>
  <link name="base">
    <inertial>
      <origin xyz="0 0 0.05" rpy="0 0.1 0"/><mass value="2"/>
      <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.001" ixz="0" iyz="0"/>
    </inertial>
    <visual><geometry><box size="&side; 0.2 0.1"/></geometry><material name="painted"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.1" length="0.2"/></geometry></collision>
    <contact><lateral_friction value="0.8"/><restitution value="0.1"/></contact>
  </link>
  <link name="upper">
    <visual><geometry><mesh filename="wedge.dae" scale="0.1 0.1 0.1"/></geometry></visual>
    <visual><geometry><mesh filename="wedge.gltf" scale="0.1 0.1 0.1"/></geometry></visual>
    <collision><geometry><mesh filename="wedge.stl" scale="0.1 -0.1 0.1"/></geometry></collision>
  </link>
  <link name="left">
    <inertial><mass value="0.1"/><inertia ixx="0" iyy="0" izz="0"/></inertial>
    <collision><geometry><capsule radius="0.02" length="0.1"/></geometry></collision>
  </link>
  <link name="right">
    <collision concave="yes"><geometry><mesh filename="wedge.obj" scale="0.05 0.05 0.05"/></geometry></collision>
  </link>
  <link name="puck"><collision><geometry><sphere radius="0.03"/></geometry></collision></link>
  <link name="wheel"><collision><geometry><sphere radius="0.03"/></geometry></collision></link>
  <joint name="mount" type="fixed"><parent link="world"/><child link="base"/><origin xyz="0 0 0.5"/></joint>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 0.3" rpy="0 0 1.5"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="20" velocity="2"/><dynamics damping="0.1" friction="0.01"/>
  </joint>
  <joint name="open" type="prismatic">
    <parent link="upper"/><child link="left"/><origin xyz="0 0.1 0.2"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="5" velocity="1"/>
  </joint>
  <joint name="follow" type="prismatic">
    <parent link="upper"/><child link="right"/><origin xyz="0 -0.1 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-0.04" upper="0" effort="5" velocity="1"/><mimic joint="open" multiplier="-1" offset="0"/>
  </joint>
  <joint name="glide" type="planar"><parent link="base"/><child link="puck"/><origin xyz="0.4 0 0"/><axis xyz="0 0 1"/></joint>
  <joint name="roll" type="continuous"><parent link="base"/><child link="wheel"/><origin xyz="-0.4 0 0"/></joint>
  <gazebo reference="wheel"><mu1>1.0</mu1><mu2>0.5</mu2></gazebo>
  <transmission name="unused"/>
</robot>
