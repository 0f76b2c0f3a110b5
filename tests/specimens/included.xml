<mujocoinclude>
  <worldbody><body name="crate" pos="2 1 0.5"><joint type="free"/><geom type="cylinder" size="0.1 0.1"/></body></worldbody>
</mujocoinclude>
