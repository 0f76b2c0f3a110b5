<!-- An arm that uses as much of MJCF's arithmetic as it can. Nothing in it touches. -->
<mujoco model="arm">
  <compiler eulerseq="zYx" boundinertia="1e-6"/>
  <option timestep="0.001" gravity="0.5 0 -9" integrator="implicitfast"/>
  <default>
    <geom contype="0" conaffinity="0" density="700"/>
    <joint armature="0.01" damping="0.4" range="-100 120"/>
    <default class="servo">
      <position kp="60" dampratio="1" inheritrange="0.9"/>
    </default>
  </default>
  <asset>
    <mesh name="wedge" scale="0.1 -0.06 0.2" refpos="0.1 0 0" refquat="3 1 0 1"
          vertex="0 0 0  1 0 0  0 1 0  0 0 1  1 0 1  0 1 1"/>
    <!-- A tetrahedron with one face pushed in, which the default way of weighing a mesh overestimates. -->
    <mesh name="dented" scale="0.15 0.1 0.12" vertex="0 0 0  1 0 0  0 1 0  0 0 1  0.1 0.1 0.1"
          face="0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"/>
  </asset>
  <worldbody>
    <body name="base" pos="0.1 0.2 1" euler="10 20 30">
      <geom type="cylinder" size="0.08 0.03"/>
      <body name="upper" pos="0 0 0.05" axisangle="1 2 3 40">
        <joint name="pan" ref="20"/>
        <joint name="lift" axis="0 1 0" pos="0.01 0 0.02" stiffness="3" springref="-30"/>
        <geom type="capsule" size="0.03" fromto="0 0 0 0.3 0.02 0.05"/>
        <geom type="ellipsoid" size="0.05 0.03 0.04" pos="0.1 0 0.04" zaxis="1 1 0"/>
        <frame pos="0.3 0.02 0.05" xyaxes="1 0.2 0 0 1 0.3">
          <body name="lower" gravcomp="0.5">
            <joint name="elbow" axis="0.1 1 0"/>
            <joint name="reach" type="slide" axis="1 0 0" range="-0.1 0.1" damping="20"/>
            <geom type="mesh" mesh="wedge"/>
            <geom type="box" size="0.02" fromto="0 0 0 0.2 0 0" shellinertia="true" density="3"/>
            <body name="hand" pos="0.2 0 0" quat="2 0 1 0">
              <geom type="mesh" mesh="dented"/>
              <geom type="capsule" mesh="wedge" fitscale="0.5"/>
              <site name="tool" pos="0.1 0 0.02" euler="0 45 0"/>
              <replicate count="2" euler="0 0 180">
                <body name="finger" pos="0 0.03 0.02">
                  <joint name="curl" axis="1 0 0"/>
                  <inertial mass="0.1" pos="0 0 0.03" fullinertia="4e-5 3e-5 2e-5 1e-6 -2e-6 3e-6"/>
                </body>
              </replicate>
            </body>
          </body>
        </frame>
      </body>
    </body>
  </worldbody>
  <tendon>
    <fixed name="grip">
      <joint joint="curl0" coef="0.5"/>
      <joint joint="curl1" coef="0.5"/>
    </fixed>
  </tendon>
  <equality>
    <joint joint1="curl1" joint2="curl0"/>
  </equality>
  <actuator>
    <position name="pan" class="servo" joint="pan"/>
    <position name="lift" class="servo" joint="lift" gear="2"/>
    <motor name="assist" joint="lift" gear="-3" ctrlrange="-1 1"/>
    <general name="elbow" joint="elbow" gainprm="10" biastype="affine" biasprm="1 -20 -1"/>
    <position name="reach" joint="reach" kp="2000" kv="50" forcerange="-80 80"/>
    <position name="grip" tendon="grip" kp="8"/>
  </actuator>
</mujoco>
