<?xml version="1.0" encoding="UTF-8"?>


<fcd-export xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/fcd_file.xsd">
    <timestep time="0.00">
        <vehicle id="express-1" x="200.10" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3799.90" y="1.60" speed="60.00"/>
    </timestep>
    <timestep time="1.00">
        <vehicle id="express-1" x="300.10" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3739.40" y="1.60" speed="60.50"/>
    </timestep>
    <timestep time="2.00">
        <vehicle id="express-1" x="400.10" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3678.40" y="1.60" speed="61.00"/>
    </timestep>
    <timestep time="3.00">
        <vehicle id="express-1" x="500.00" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3616.90" y="1.60" speed="61.50"/>
    </timestep>
    <timestep time="4.00">
        <vehicle id="express-1" x="600.00" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3554.90" y="1.60" speed="62.00"/>
    </timestep>
    <timestep time="5.00">
        <vehicle id="express-1" x="700.00" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3492.50" y="1.60" speed="62.50"/>
    </timestep>
    <timestep time="6.00">
        <vehicle id="express-1" x="800.00" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3429.50" y="1.60" speed="63.00"/>
    </timestep>
    <timestep time="7.00">
        <vehicle id="express-1" x="900.00" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3366.00" y="1.60" speed="63.50"/>
    </timestep>
    <timestep time="8.00">
        <vehicle id="express-1" x="1000.00" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3302.00" y="1.60" speed="64.00"/>
    </timestep>
    <timestep time="9.00">
        <vehicle id="express-1" x="1099.90" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3237.50" y="1.60" speed="64.50"/>
    </timestep>
    <timestep time="10.00">
        <vehicle id="express-1" x="1199.90" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3172.50" y="1.60" speed="65.00"/>
    </timestep>
    <timestep time="11.00">
        <vehicle id="express-1" x="1299.90" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3107.00" y="1.60" speed="65.50"/>
    </timestep>
    <timestep time="12.00">
        <vehicle id="express-1" x="1399.90" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="3041.00" y="1.60" speed="66.00"/>
    </timestep>
    <timestep time="13.00">
        <vehicle id="express-1" x="1499.90" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2974.60" y="1.60" speed="66.50"/>
    </timestep>
    <timestep time="14.00">
        <vehicle id="express-1" x="1599.80" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2907.60" y="1.60" speed="67.00"/>
    </timestep>
    <timestep time="15.00">
        <vehicle id="express-1" x="1699.80" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2840.10" y="1.60" speed="67.50"/>
    </timestep>
    <timestep time="16.00">
        <vehicle id="express-1" x="1799.80" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2772.10" y="1.60" speed="68.00"/>
    </timestep>
    <timestep time="17.00">
        <vehicle id="express-1" x="1899.80" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2703.60" y="1.60" speed="68.50"/>
    </timestep>
    <timestep time="18.00">
        <vehicle id="express-1" x="1999.80" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2634.60" y="1.60" speed="69.00"/>
    </timestep>
    <timestep time="19.00">
        <vehicle id="express-1" x="2099.70" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2565.10" y="1.60" speed="69.50"/>
    </timestep>
    <timestep time="20.00">
        <vehicle id="express-1" x="2199.70" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2495.20" y="1.60" speed="70.00"/>
    </timestep>
    <timestep time="21.00">
        <vehicle id="express-1" x="2299.70" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2424.70" y="1.60" speed="70.50"/>
    </timestep>
    <timestep time="22.00">
        <vehicle id="express-1" x="2399.70" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2353.70" y="1.60" speed="71.00"/>
    </timestep>
    <timestep time="23.00">
        <vehicle id="express-1" x="2499.70" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2282.20" y="1.60" speed="71.50"/>
    </timestep>
    <timestep time="24.00">
        <vehicle id="express-1" x="2599.60" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2210.20" y="1.60" speed="72.00"/>
    </timestep>
    <timestep time="25.00">
        <vehicle id="express-1" x="2699.60" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2137.70" y="1.60" speed="72.50"/>
    </timestep>
    <timestep time="26.00">
        <vehicle id="express-1" x="2799.60" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="2064.70" y="1.60" speed="73.00"/>
    </timestep>
    <timestep time="27.00">
        <vehicle id="express-1" x="2899.60" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1991.30" y="1.60" speed="73.50"/>
    </timestep>
    <timestep time="28.00">
        <vehicle id="express-1" x="2999.60" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1917.30" y="1.60" speed="74.00"/>
    </timestep>
    <timestep time="29.00">
        <vehicle id="express-1" x="3099.50" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1842.80" y="1.60" speed="74.50"/>
    </timestep>
    <timestep time="30.00">
        <vehicle id="express-1" x="3199.50" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1767.80" y="1.60" speed="75.00"/>
    </timestep>
    <timestep time="31.00">
        <vehicle id="express-1" x="3299.50" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1692.30" y="1.60" speed="75.50"/>
    </timestep>
    <timestep time="32.00">
        <vehicle id="express-1" x="3399.50" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1616.30" y="1.60" speed="76.00"/>
    </timestep>
    <timestep time="33.00">
        <vehicle id="express-1" x="3499.50" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1539.80" y="1.60" speed="76.50"/>
    </timestep>
    <timestep time="34.00">
        <vehicle id="express-1" x="3599.40" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1462.90" y="1.60" speed="77.00"/>
    </timestep>
    <timestep time="35.00">
        <vehicle id="express-1" x="3699.40" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1385.40" y="1.60" speed="77.50"/>
    </timestep>
    <timestep time="36.00">
        <vehicle id="express-1" x="3799.40" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1307.40" y="1.60" speed="78.00"/>
    </timestep>
    <timestep time="37.00">
        <vehicle id="express-1" x="3899.40" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1228.90" y="1.60" speed="78.50"/>
        <vehicle id="express-3" x="200.10" y="-1.60" speed="80.00"/>
    </timestep>
    <timestep time="38.00">
        <vehicle id="express-1" x="3999.40" y="-1.60" speed="100.00"/>
        <vehicle id="express-2" x="1149.90" y="1.60" speed="79.00"/>
        <vehicle id="express-3" x="280.60" y="-1.60" speed="80.50"/>
    </timestep>
    <timestep time="39.00">
        <vehicle id="express-2" x="1070.40" y="1.60" speed="79.50"/>
        <vehicle id="express-3" x="360.34" y="-1.60" speed="79.74"/>
    </timestep>
    <timestep time="40.00">
        <vehicle id="express-2" x="990.50" y="1.60" speed="80.00"/>
        <vehicle id="express-3" x="440.57" y="-1.60" speed="80.24"/>
    </timestep>
    <timestep time="41.00">
        <vehicle id="express-2" x="910.00" y="1.60" speed="80.50"/>
        <vehicle id="express-3" x="521.21" y="-1.60" speed="80.74"/>
    </timestep>
    <timestep time="42.00">
        <vehicle id="express-2" x="829.00" y="1.60" speed="81.00"/>
        <vehicle id="express-3" x="602.45" y="-1.60" speed="81.24"/>
    </timestep>
    <timestep time="43.00">
        <vehicle id="express-2" x="747.50" y="1.60" speed="81.50"/>
        <vehicle id="express-3" x="684.19" y="-1.60" speed="81.74"/>
    </timestep>
    <timestep time="44.00">
        <vehicle id="express-2" x="665.50" y="1.60" speed="82.00"/>
        <vehicle id="express-3" x="766.42" y="-1.60" speed="82.24"/>
        <vehicle id="express-4" x="3799.90" y="1.60" speed="70.00"/>
        <vehicle id="regional-1" x="100.10" y="-1.60" speed="0.00"/>
    </timestep>
    <timestep time="45.00">
        <vehicle id="express-2" x="583.00" y="1.60" speed="82.50"/>
        <vehicle id="express-3" x="849.16" y="-1.60" speed="82.74"/>
        <vehicle id="express-4" x="3729.40" y="1.60" speed="70.50"/>
        <vehicle id="regional-1" x="101.10" y="-1.60" speed="1.00"/>
    </timestep>
    <timestep time="46.00">
        <vehicle id="express-2" x="500.00" y="1.60" speed="83.00"/>
        <vehicle id="express-3" x="932.40" y="-1.60" speed="83.24"/>
        <vehicle id="express-4" x="3658.40" y="1.60" speed="71.00"/>
        <vehicle id="regional-1" x="103.10" y="-1.60" speed="2.00"/>
    </timestep>
    <timestep time="47.00">
        <vehicle id="express-2" x="416.60" y="1.60" speed="83.50"/>
        <vehicle id="express-3" x="1016.04" y="-1.60" speed="83.74"/>
        <vehicle id="express-4" x="3586.90" y="1.60" speed="71.50"/>
        <vehicle id="regional-1" x="106.10" y="-1.60" speed="3.00"/>
    </timestep>
    <timestep time="48.00">
        <vehicle id="express-2" x="332.60" y="1.60" speed="84.00"/>
        <vehicle id="express-3" x="1100.27" y="-1.60" speed="84.24"/>
        <vehicle id="express-4" x="3515.48" y="1.60" speed="71.42"/>
        <vehicle id="regional-1" x="110.10" y="-1.60" speed="4.00"/>
    </timestep>
    <timestep time="49.00">
        <vehicle id="express-2" x="248.10" y="1.60" speed="84.50"/>
        <vehicle id="express-3" x="1185.01" y="-1.60" speed="84.74"/>
        <vehicle id="express-4" x="3445.16" y="1.60" speed="70.42"/>
        <vehicle id="regional-1" x="115.10" y="-1.60" speed="5.00"/>
    </timestep>
    <timestep time="50.00">
        <vehicle id="express-2" x="163.10" y="1.60" speed="85.00"/>
        <vehicle id="express-3" x="1270.25" y="-1.60" speed="85.24"/>
        <vehicle id="express-4" x="3374.23" y="1.60" speed="70.92"/>
        <vehicle id="regional-1" x="121.10" y="-1.60" speed="6.00"/>
    </timestep>
    <timestep time="51.00">
        <vehicle id="express-2" x="77.60" y="1.60" speed="85.50"/>
        <vehicle id="express-3" x="1355.99" y="-1.60" speed="85.74"/>
        <vehicle id="express-4" x="3302.81" y="1.60" speed="71.42"/>
        <vehicle id="regional-1" x="128.10" y="-1.60" speed="7.00"/>
    </timestep>
    <timestep time="52.00">
        <vehicle id="express-3" x="1442.22" y="-1.60" speed="86.24"/>
        <vehicle id="express-4" x="3230.89" y="1.60" speed="71.92"/>
        <vehicle id="regional-1" x="136.10" y="-1.60" speed="8.00"/>
    </timestep>
    <timestep time="53.00">
        <vehicle id="express-3" x="1528.86" y="-1.60" speed="86.74"/>
        <vehicle id="express-4" x="3158.47" y="1.60" speed="72.42"/>
        <vehicle id="regional-1" x="145.10" y="-1.60" speed="9.00"/>
    </timestep>
    <timestep time="54.00">
        <vehicle id="express-3" x="1616.10" y="-1.60" speed="87.24"/>
        <vehicle id="express-4" x="3085.54" y="1.60" speed="72.92"/>
        <vehicle id="regional-1" x="155.10" y="-1.60" speed="10.00"/>
    </timestep>
    <timestep time="55.00">
        <vehicle id="express-3" x="1703.84" y="-1.60" speed="87.74"/>
        <vehicle id="express-4" x="3012.12" y="1.60" speed="73.42"/>
        <vehicle id="regional-1" x="166.10" y="-1.60" speed="11.00"/>
    </timestep>
    <timestep time="56.00">
        <vehicle id="express-3" x="1792.07" y="-1.60" speed="88.24"/>
        <vehicle id="express-4" x="2938.30" y="1.60" speed="73.92"/>
        <vehicle id="regional-1" x="178.10" y="-1.60" speed="12.00"/>
    </timestep>
    <timestep time="57.00">
        <vehicle id="express-3" x="1880.81" y="-1.60" speed="88.74"/>
        <vehicle id="express-4" x="2863.88" y="1.60" speed="74.42"/>
        <vehicle id="regional-1" x="191.10" y="-1.60" speed="13.00"/>
    </timestep>
    <timestep time="58.00">
        <vehicle id="express-3" x="1970.05" y="-1.60" speed="89.24"/>
        <vehicle id="express-4" x="2788.96" y="1.60" speed="74.92"/>
        <vehicle id="regional-1" x="205.10" y="-1.60" speed="14.00"/>
    </timestep>
    <timestep time="59.00">
        <vehicle id="express-3" x="2059.69" y="-1.60" speed="89.74"/>
        <vehicle id="express-4" x="2713.53" y="1.60" speed="75.42"/>
        <vehicle id="regional-1" x="220.10" y="-1.60" speed="15.00"/>
    </timestep>
    <timestep time="60.00">
        <vehicle id="express-3" x="2149.92" y="-1.60" speed="90.24"/>
        <vehicle id="express-4" x="2637.61" y="1.60" speed="75.92"/>
        <vehicle id="regional-1" x="236.10" y="-1.60" speed="16.00"/>
        <vehicle id="regional-2" x="3899.90" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="61.00">
        <vehicle id="express-3" x="2240.66" y="-1.60" speed="90.74"/>
        <vehicle id="express-4" x="2561.19" y="1.60" speed="76.42"/>
        <vehicle id="regional-1" x="253.10" y="-1.60" speed="17.00"/>
        <vehicle id="regional-2" x="3859.90" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="62.00">
        <vehicle id="express-3" x="2331.90" y="-1.60" speed="91.24"/>
        <vehicle id="express-4" x="2484.37" y="1.60" speed="76.92"/>
        <vehicle id="regional-1" x="271.10" y="-1.60" speed="18.00"/>
        <vehicle id="regional-2" x="3819.90" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="63.00">
        <vehicle id="express-3" x="2423.64" y="-1.60" speed="91.74"/>
        <vehicle id="express-4" x="2406.94" y="1.60" speed="77.42"/>
        <vehicle id="regional-1" x="290.10" y="-1.60" speed="19.00"/>
        <vehicle id="regional-2" x="3779.93" y="1.60" speed="39.97"/>
    </timestep>
    <timestep time="64.00">
        <vehicle id="express-3" x="2515.77" y="-1.60" speed="92.24"/>
        <vehicle id="express-4" x="2329.02" y="1.60" speed="77.92"/>
        <vehicle id="regional-1" x="310.10" y="-1.60" speed="20.00"/>
        <vehicle id="regional-2" x="3740.95" y="1.60" speed="38.97"/>
    </timestep>
    <timestep time="65.00">
        <vehicle id="express-3" x="2608.51" y="-1.60" speed="92.74"/>
        <vehicle id="express-4" x="2250.60" y="1.60" speed="78.42"/>
        <vehicle id="regional-1" x="331.10" y="-1.60" speed="21.00"/>
        <vehicle id="regional-2" x="3702.98" y="1.60" speed="37.97"/>
    </timestep>
    <timestep time="66.00">
        <vehicle id="express-3" x="2701.75" y="-1.60" speed="93.24"/>
        <vehicle id="express-4" x="2171.68" y="1.60" speed="78.92"/>
        <vehicle id="regional-1" x="353.10" y="-1.60" speed="22.00"/>
        <vehicle id="regional-2" x="3664.00" y="1.60" speed="38.97"/>
    </timestep>
    <timestep time="67.00">
        <vehicle id="express-3" x="2795.49" y="-1.60" speed="93.74"/>
        <vehicle id="express-4" x="2092.26" y="1.60" speed="79.42"/>
        <vehicle id="regional-1" x="376.10" y="-1.60" speed="23.00"/>
        <vehicle id="regional-2" x="3624.03" y="1.60" speed="39.97"/>
    </timestep>
    <timestep time="68.00">
        <vehicle id="express-3" x="2889.72" y="-1.60" speed="94.24"/>
        <vehicle id="express-4" x="2012.33" y="1.60" speed="79.92"/>
        <vehicle id="regional-1" x="400.10" y="-1.60" speed="24.00"/>
        <vehicle id="regional-2" x="3584.03" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="69.00">
        <vehicle id="express-3" x="2984.46" y="-1.60" speed="94.74"/>
        <vehicle id="express-4" x="1932.01" y="1.60" speed="80.42"/>
        <vehicle id="regional-1" x="425.10" y="-1.60" speed="25.00"/>
        <vehicle id="regional-2" x="3544.03" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="70.00">
        <vehicle id="express-3" x="3079.60" y="-1.60" speed="95.24"/>
        <vehicle id="express-4" x="1851.09" y="1.60" speed="80.92"/>
        <vehicle id="regional-1" x="451.10" y="-1.60" speed="26.00"/>
        <vehicle id="regional-2" x="3504.03" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="71.00">
        <vehicle id="express-3" x="3175.34" y="-1.60" speed="95.74"/>
        <vehicle id="express-4" x="1769.67" y="1.60" speed="81.42"/>
        <vehicle id="regional-1" x="478.10" y="-1.60" speed="27.00"/>
        <vehicle id="regional-2" x="3464.13" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="72.00">
        <vehicle id="express-3" x="3271.57" y="-1.60" speed="96.24"/>
        <vehicle id="express-4" x="1687.74" y="1.60" speed="81.92"/>
        <vehicle id="regional-1" x="506.00" y="-1.60" speed="28.00"/>
        <vehicle id="regional-2" x="3424.13" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="73.00">
        <vehicle id="express-3" x="3368.31" y="-1.60" speed="96.74"/>
        <vehicle id="express-4" x="1605.32" y="1.60" speed="82.42"/>
        <vehicle id="regional-1" x="535.00" y="-1.60" speed="29.00"/>
        <vehicle id="regional-2" x="3384.13" y="1.60" speed="40.00"/>
    </timestep>
    <timestep time="74.00">
        <vehicle id="express-3" x="3465.55" y="-1.60" speed="97.24"/>
        <vehicle id="express-4" x="1522.40" y="1.60" speed="82.92"/>
        <vehicle id="regional-1" x="565.00" y="-1.60" speed="30.00"/>
        <vehicle id="regional-2" x="3345.02" y="1.60" speed="39.11"/>
    </timestep>
    <timestep time="75.00">
        <vehicle id="express-3" x="3563.19" y="-1.60" speed="97.74"/>
        <vehicle id="express-4" x="1439.08" y="1.60" speed="83.42"/>
        <vehicle id="regional-1" x="596.00" y="-1.60" speed="31.00"/>
        <vehicle id="regional-2" x="3306.91" y="1.60" speed="38.11"/>
    </timestep>
    <timestep time="76.00">
        <vehicle id="express-3" x="3661.42" y="-1.60" speed="98.24"/>
        <vehicle id="express-4" x="1355.16" y="1.60" speed="83.92"/>
        <vehicle id="regional-1" x="628.00" y="-1.60" speed="32.00"/>
        <vehicle id="regional-2" x="3269.81" y="1.60" speed="37.11"/>
    </timestep>
    <timestep time="77.00">
        <vehicle id="express-3" x="3760.16" y="-1.60" speed="98.74"/>
        <vehicle id="express-4" x="1270.73" y="1.60" speed="84.42"/>
        <vehicle id="regional-1" x="661.00" y="-1.60" speed="33.00"/>
        <vehicle id="regional-2" x="3233.70" y="1.60" speed="36.11"/>
    </timestep>
    <timestep time="78.00">
        <vehicle id="express-3" x="3859.40" y="-1.60" speed="99.24"/>
        <vehicle id="express-4" x="1185.81" y="1.60" speed="84.92"/>
        <vehicle id="regional-1" x="695.00" y="-1.60" speed="34.00"/>
        <vehicle id="regional-2" x="3198.60" y="1.60" speed="35.11"/>
    </timestep>
    <timestep time="79.00">
        <vehicle id="express-3" x="3959.14" y="-1.60" speed="99.74"/>
        <vehicle id="express-4" x="1100.39" y="1.60" speed="85.42"/>
        <vehicle id="regional-1" x="730.00" y="-1.60" speed="35.00"/>
        <vehicle id="regional-2" x="3164.49" y="1.60" speed="34.11"/>
    </timestep>
    <timestep time="80.00">
        <vehicle id="express-4" x="1014.47" y="1.60" speed="85.92"/>
        <vehicle id="regional-1" x="766.00" y="-1.60" speed="36.00"/>
        <vehicle id="regional-2" x="3131.39" y="1.60" speed="33.11"/>
    </timestep>
    <timestep time="81.00">
        <vehicle id="express-4" x="928.14" y="1.60" speed="86.42"/>
        <vehicle id="regional-1" x="803.00" y="-1.60" speed="37.00"/>
        <vehicle id="regional-2" x="3099.28" y="1.60" speed="32.11"/>
    </timestep>
    <timestep time="82.00">
        <vehicle id="express-4" x="841.22" y="1.60" speed="86.92"/>
        <vehicle id="regional-1" x="841.00" y="-1.60" speed="38.00"/>
        <vehicle id="regional-2" x="3068.17" y="1.60" speed="31.11"/>
    </timestep>
    <timestep time="83.00">
        <vehicle id="express-4" x="753.80" y="1.60" speed="87.42"/>
        <vehicle id="regional-1" x="880.00" y="-1.60" speed="39.00"/>
        <vehicle id="regional-2" x="3038.07" y="1.60" speed="30.11"/>
    </timestep>
    <timestep time="84.00">
        <vehicle id="express-4" x="665.88" y="1.60" speed="87.92"/>
        <vehicle id="regional-1" x="920.00" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="3008.96" y="1.60" speed="29.11"/>
    </timestep>
    <timestep time="85.00">
        <vehicle id="express-4" x="577.46" y="1.60" speed="88.42"/>
        <vehicle id="regional-1" x="960.00" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2980.96" y="1.60" speed="28.11"/>
    </timestep>
    <timestep time="86.00">
        <vehicle id="express-4" x="488.63" y="1.60" speed="88.92"/>
        <vehicle id="regional-1" x="1000.00" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2953.85" y="1.60" speed="27.11"/>
    </timestep>
    <timestep time="87.00">
        <vehicle id="express-4" x="399.21" y="1.60" speed="89.42"/>
        <vehicle id="regional-1" x="1039.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2927.75" y="1.60" speed="26.11"/>
    </timestep>
    <timestep time="88.00">
        <vehicle id="express-4" x="309.29" y="1.60" speed="89.92"/>
        <vehicle id="regional-1" x="1079.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2902.64" y="1.60" speed="25.11"/>
    </timestep>
    <timestep time="89.00">
        <vehicle id="express-4" x="218.87" y="1.60" speed="90.42"/>
        <vehicle id="regional-1" x="1119.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2878.54" y="1.60" speed="24.11"/>
    </timestep>
    <timestep time="90.00">
        <vehicle id="express-4" x="127.95" y="1.60" speed="90.92"/>
        <vehicle id="regional-1" x="1159.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2855.43" y="1.60" speed="23.11"/>
    </timestep>
    <timestep time="91.00">
        <vehicle id="express-4" x="36.52" y="1.60" speed="91.42"/>
        <vehicle id="regional-1" x="1199.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2833.32" y="1.60" speed="22.11"/>
    </timestep>
    <timestep time="92.00">
        <vehicle id="regional-1" x="1239.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2812.22" y="1.60" speed="21.11"/>
    </timestep>
    <timestep time="93.00">
        <vehicle id="regional-1" x="1279.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2792.11" y="1.60" speed="20.11"/>
    </timestep>
    <timestep time="94.00">
        <vehicle id="regional-1" x="1319.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2773.01" y="1.60" speed="19.11"/>
    </timestep>
    <timestep time="95.00">
        <vehicle id="regional-1" x="1359.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2754.90" y="1.60" speed="18.11"/>
    </timestep>
    <timestep time="96.00">
        <vehicle id="regional-1" x="1399.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2737.80" y="1.60" speed="17.11"/>
    </timestep>
    <timestep time="97.00">
        <vehicle id="regional-1" x="1439.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2721.69" y="1.60" speed="16.11"/>
    </timestep>
    <timestep time="98.00">
        <vehicle id="regional-1" x="1479.90" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2706.58" y="1.60" speed="15.11"/>
    </timestep>
    <timestep time="99.00">
        <vehicle id="regional-1" x="1519.80" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2692.48" y="1.60" speed="14.11"/>
    </timestep>
    <timestep time="100.00">
        <vehicle id="regional-1" x="1559.80" y="-1.60" speed="40.00"/>
        <vehicle id="regional-2" x="2679.37" y="1.60" speed="13.11"/>
    </timestep>
</fcd-export>
