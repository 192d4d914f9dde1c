<routes>
    <vType id="express" vClass="rail_fast" length="200" maxSpeed="100" accel="0.5" decel="1" sigma="0" speedDev="0"/>
    <vType id="regional" vClass="rail_fast" length="100" maxSpeed="40" accel="1" decel="1" sigma="0" speedDev="0"/>
    <route id="eastbound" edges="east-1 east-2 east-3 east-4 east-5 east-6 east-7 east-8"/>
    <route id="westbound" edges="west-1 west-2 west-3 west-4 west-5 west-6 west-7 west-8"/>
    <vehicle id="express-1" type="express" route="eastbound" depart="0" departSpeed="100"/>
    <vehicle id="express-2" type="express" route="westbound" depart="0" departSpeed="60"/>
    <vehicle id="express-3" type="express" route="eastbound" depart="20" departSpeed="80"/>
    <vehicle id="express-4" type="express" route="westbound" depart="35" departSpeed="70"/>
    <vehicle id="regional-1" type="regional" route="eastbound" depart="40" departSpeed="0"/>
    <vehicle id="regional-2" type="regional" route="westbound" depart="60" departSpeed="40">
        <stop edge="west-3" endPos="400" duration="20"/>
    </vehicle>
</routes>
