<mujoco model="part">
  <worldbody><body name="flap"><joint name="hinge" range="-20 20"/><geom size="0.04" density="500"/></body></worldbody>
  <actuator><position name="wave" joint="hinge" kp="1" inheritrange="1"/></actuator>
  <keyframe><key name="home" qpos="0.1" qvel="0" ctrl="0.1"/></keyframe>
</mujoco>
