<nodes>
    <node id="m0" x="0" y="0"/>
    <node id="m500" x="500" y="0" type="rail_signal"/>
    <node id="m1000" x="1000" y="0" type="rail_signal"/>
    <node id="m1500" x="1500" y="0" type="rail_signal"/>
    <node id="m2000" x="2000" y="0" type="rail_signal"/>
    <node id="m2500" x="2500" y="0" type="rail_signal"/>
    <node id="m3000" x="3000" y="0" type="rail_signal"/>
    <node id="m3500" x="3500" y="0" type="rail_signal"/>
    <node id="m4000" x="4000" y="0"/>
</nodes>
