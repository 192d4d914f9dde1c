#!/bin/sh
# Turn the railway in this folder into a trace with SUMO: make-trace.sh [OUTPUT]
set -eu
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
netconvert --node-files "$here/railway.nod.xml" --edge-files "$here/railway.edg.xml" \
    --no-turnarounds --offset.disable-normalization --output-file "$scratch/railway.net.xml" >&2
sumo --net-file "$scratch/railway.net.xml" --route-files "$here/railway.rou.xml" --end 101 --no-step-log \
    --fcd-output "$scratch/trace.xml" --fcd-output.attributes x,y,speed >&2
# SUMO's opening comment holds the date and the scratch folder's name.
sed '/<!--/,/-->/d' "$scratch/trace.xml" > "${1:-$here/railway.fcd.xml}"
