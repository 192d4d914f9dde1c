# testbed run --backend sim --scenario faults.yaml --policy myopic,random
extends: dsso
description: The fastest server crashes, then a slice's link fades, then the other slice shrinks.
duration_s: 60
faults:
  - {kind: crash, target: es-7, at_s: 10, for_s: 8}
  - {kind: degrade, target: slice-2, at_s: 25, for_s: 8, factor: 0.1}
  - {kind: resize, target: slice-1, at_s: 42, for_s: 8, factor: 0.25}
on_failure: reroute
