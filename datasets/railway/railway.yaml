version: 1
extends: hsr
description: The rail scenario on a 4 km double track, with six trains that come and go as SUMO drives them.
servers:                      # 400 m apart and 50 m from the track, in SUMO's coordinates
  positions_m: [[200, 50], [600, 50], [1000, 50], [1400, 50], [1800, 50],
                [2200, 50], [2600, 50], [3000, 50], [3400, 50], [3800, 50]]
terminals:
  count: 6                    # at least the trace's vehicles
mobility:
  model: sumo
  file: railway.fcd.xml
