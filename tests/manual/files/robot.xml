<!-- Stands in for the reader's MJCF model. -->
<mujoco>
  <worldbody>
    <body name="cart"><joint name="rail" type="slide" axis="1 0 0"/><geom size="0.1"/></body>
  </worldbody>
  <actuator><motor name="push" joint="rail"/></actuator>
</mujoco>
