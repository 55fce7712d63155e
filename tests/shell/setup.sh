# shellcheck shell=bash
# The files that every case starts with.
mkdir -p src/sub
printf '%s\n' id,name,amt 1,ann,10.5 2,bob,3 3,cy,7 4,ann,1 > d.csv
printf '%s\n' 'def a():' '    return 1  # TODO x' 'def b():' '    pass' > src/a.py
printf '%s\n' 'TODO y' 'foo bar' > src/sub/b.txt
printf '%s\n' '{"a":[{"n":"x","v":1},{"n":"y","v":2}],"s":"é日本"}' > j.json
