<edges>
    <edge id="east-1" from="m0" to="m500" speed="100" allow="rail_fast"/>
    <edge id="east-2" from="m500" to="m1000" speed="100" allow="rail_fast"/>
    <edge id="east-3" from="m1000" to="m1500" speed="100" allow="rail_fast"/>
    <edge id="east-4" from="m1500" to="m2000" speed="100" allow="rail_fast"/>
    <edge id="east-5" from="m2000" to="m2500" speed="100" allow="rail_fast"/>
    <edge id="east-6" from="m2500" to="m3000" speed="100" allow="rail_fast"/>
    <edge id="east-7" from="m3000" to="m3500" speed="100" allow="rail_fast"/>
    <edge id="east-8" from="m3500" to="m4000" speed="100" allow="rail_fast"/>
    <edge id="west-1" from="m4000" to="m3500" speed="100" allow="rail_fast"/>
    <edge id="west-2" from="m3500" to="m3000" speed="100" allow="rail_fast"/>
    <edge id="west-3" from="m3000" to="m2500" speed="100" allow="rail_fast"/>
    <edge id="west-4" from="m2500" to="m2000" speed="100" allow="rail_fast"/>
    <edge id="west-5" from="m2000" to="m1500" speed="100" allow="rail_fast"/>
    <edge id="west-6" from="m1500" to="m1000" speed="100" allow="rail_fast"/>
    <edge id="west-7" from="m1000" to="m500" speed="100" allow="rail_fast"/>
    <edge id="west-8" from="m500" to="m0" speed="100" allow="rail_fast"/>
</edges>
