version: 1
extends: dsso
description: The same as dsso, with half of every server for each slice.
slicing: shared
terminals:
  pinned: {}                  # such as {terminal-1: slice-2}
