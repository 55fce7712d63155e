#### jq: layouts
jq . j.json; jq -c . j.json; jq --tab '.a[0]' j.json; jq --indent 1 -S '{z: [], b: {}, a: [1]}' j.json
echo '"é\u0001\n😀"' | jq -a . ; echo '"a" "b"' | jq -j .
#### jq: numbers
jq -nc '[10/2, 1/3, 0.1+0.2, 1e3*1, 2*1e17, 3%2, -7/2, (1.5|floor), (16|sqrt), pow(2;10), (nan|isnan), infinite]'
#### jq: null is indexed, and assignment makes paths
jq -nc '.a.b, .[0], (.a.b[2].c = 1), ({} | .x += 1), ({a: [1,2,3]} | del(.a[0,2]), (.a[1:] |= map(. * 2))), ([1] | .[5])'
#### jq: arguments
echo '1 2' > n.json
jq -nc --arg s 1 --argjson j '{"k":2}' --slurpfile f n.json --rawfile r n.json '[$s, $j, $f, $r]'
jq -nc '$ARGS.positional' --args a b; X=y jq -nr 'env.X, $ENV.X'
#### jq: raw and slurped input
jq -Rc 'split(",")' d.csv; jq -Rs length d.csv; seq 4 | jq -s add; seq 4 | jq -nc '[inputs]'
jq -r input_filename j.json
#### jq: streams of events
jq -c --stream . j.json; jq -nc --stream 'fromstream(1 | truncate_stream(inputs))' j.json
#### jq: statuses
for filter in true false null empty 'error("x")' '.[' nope; do jq -ne "$filter" 2> /dev/null; echo "$?"; done
jq . absent; echo $?
echo '1 {' | jq . || echo failed
#### jq: grouping and reducing
jq -c '.a | group_by(.v > 1), (map({(.n): .v}) | add), max_by(.v), sort_by(-.v), (reduce .[] as {$v} (0; . + $v)), [limit(1; .[])], INDEX(.n), (.[0] | with_entries(.key |= ascii_upcase)), [paths]' j.json
#### jq: regular expressions
jq -nc '"Ab é12 cd" | test("ab"; "i"), [scan("[[:alpha:]]+")], capture("(?<n>\\d+)"), gsub("(?<c>[a-d])"; "<\(.c)>"), sub("(?<=é)1"; ""), [splits(" +")], (match("\\d") | .offset), ("a\n" | test("a$"))'
#### jq: formats and text
jq -nr '["a b", "c\"d", 1, null] | @csv, @tsv, @sh, @json, (.[0] | @uri, @base64, (@base64 | @base64d), ltrimstr("a"), "<\(.)>"), (.[2] | ltrimstr("a"), tostring), ("<&>" | @html)'
#### jq: dates
jq -nc '1700000000 | todate, gmtime, (todate | fromdate), strftime("%A %d %B %Y %H:%M"), ("05/03/2024 7:08" | strptime("%d/%m/%Y %H:%M") | ., mktime)'
TZ=Asia/Tokyo jq -n '1700000000 | strflocaltime("%F %T")'
#### jq: functions, errors and modules
echo 'def double: . * 2;' > m.jq
jq -nc -L . 'include "m"; def f(g): [g]; f(1, 2 | double), (try error("x") catch .), ({} | .a // "none"), ("x" | tonumber?), ([[1]] | walk(if type == "number" then . + 1 else . end))'
#### jq: a long stream
seq 100000 | jq -c '{n: .}' | jq -n 'reduce inputs.n as $n (0; . + $n)'
yes 1 | jq . | head -n 1
#### jq: what its later releases have changed
jq -c '[leaf_paths], [last(empty)], (" 1" | tonumber), ([1, "ab"] | map(rtrimstr("b")))' j.json
