<!-- Stands in for a model with a keyframe. -->
<mujoco>
  <include file="robot.xml"/>
  <keyframe><key name="home" qpos="0.5"/></keyframe>
</mujoco>
