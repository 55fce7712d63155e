# JSON, mostly with jq. The cases keep to what jq 1.6 and 1.7 agree on.

#### pretty and compact
jq . j.json; jq -c . j.json; jq -S --indent 1 '.a[0]' j.json; jq --tab '.a[1]' j.json
#### the shape of a document
jq 'keys' j.json; jq -c 'map_values(type)' j.json; jq '.a | length' j.json; jq -r 'paths(scalars) | map(tostring) | join(".")' j.json
#### select and interpolate
jq -r '.a[] | select(.v > 1) | "\(.n): \(.v)"' j.json; jq -r '.a | map(.n) | join(", ")' j.json; jq -r '.nope // "default"' j.json; jq '.a[5].n' j.json
#### edit in place
jq '.version = "1.2" | .a += [{n:"z",v:3}] | del(.s) | (.a[] | select(.n=="x") | .v) |= . + 10' j.json > tmp && mv tmp j.json; jq -c . j.json
#### arguments from the shell
n='a "q" b'; jq -nc --arg n "$n" --argjson v 3 '{name:$n, v:$v, $n}'; X=7 jq -nr 'env.X, $ENV.X'; jq -nc '$ARGS.positional' --args a 'b c'
#### group lines of JSON
printf '{"u":"%s","ms":%s}\n' a 10 b 5 a 25 > e.jsonl; jq -sc 'group_by(.u) | map({u: .[0].u, n: length, avg: (map(.ms) | add / length)}) | sort_by(-.avg)' e.jsonl; jq -r .u e.jsonl | sort | uniq -c
#### reduce over inputs
printf '{"k":"%s"}\n' b a b | jq -nc 'reduce inputs as $r ({}; .[$r.k] += 1)'
#### JSON to CSV with a header
jq -r '.a | (.[0] | keys_unsorted) as $k | $k, (.[] | [.[$k[]]]) | @csv' j.json; jq -r '.a[] | [.n, .v, null, true] | @tsv' j.json | cat -A
#### CSV to JSON
jq -Rsc 'split("\n") | map(select(length > 0) | split(",")) | .[1:] | map({id: (.[0]|tonumber), name: .[1], amt: (.[2]|tonumber)})' d.csv
#### lines to an array
ls src | jq -R . | jq -sc .; jq -Rnc '[inputs]' < src/sub/b.txt; jq -Rs . src/sub/b.txt
#### loop over items
jq -c '.a[]' j.json | while read -r o; do echo "$(jq -r .n <<< "$o")=$(echo "$o" | jq .v)"; done
#### entries
echo '{"b":1,"a":null,"c":3}' | jq -c 'with_entries(select(.value != null) | .key |= ascii_upcase), (to_entries | map("\(.key)=\(.value)"))'
#### merge documents
echo '{"a":{"x":1},"l":[1]}' > 1.json; echo '{"a":{"y":2},"l":[2]}' > 2.json; jq -sc '.[0] * .[1], add' 1.json 2.json; jq -c --slurpfile o 2.json '.l + $o[0].l' 1.json
#### is it valid
echo '{"a":1,}' > bad.json; for f in j.json bad.json; do if jq empty "$f" 2>/dev/null; then echo "$f ok"; else echo "$f bad"; fi; done; jq -e '.a | length > 5' j.json; echo $?; jq -e .nope j.json; echo $?
#### errors in a filter
jq '.s.x' j.json 2>/dev/null; echo $?; jq '.a[' j.json 2>/dev/null; echo $?; jq -c '[.[] | .[0]?]' j.json; jq -r 'try error("no") catch .' j.json
#### search at any depth
jq -c '[.. | objects | select(has("v")) | .v], [.. | strings], walk(if type == "number" then . * 2 else . end)' j.json
#### strings and patterns
echo '"2024-01-05 Err: disk"' | jq -c 'test("err"; "i"), capture("(?<y>\\d{4})-(?<m>\\d+)"), gsub("[0-9]"; "#"), .[0:4], (split(" ") | last), ltrimstr("2024-"), @base64, @uri'
#### arithmetic
jq -nc '[1/3, 10/2, 7%3, (2.567*100|round/100), (16|sqrt), ([3,1,2]|min,max), 0.1+0.2, (3.7|floor), 1700000000123]'
#### sorting and uniqueness
echo '[{"a":2,"t":["x","y"]},{"a":1,"t":["y"]},{"a":2,"t":[]}]' | jq -c '(map(.t[]) | unique), (unique_by(.a) | map(.a)), max_by(.a), (sort_by(.a) | reverse | .[:1]), any(.a > 1), (map(select(.t | index("x"))) | length)'
#### dates in jq
jq -nr '1700000000 | todate, strftime("%Y/%m/%d"), (todate | fromdate)'
#### compare two documents
jq '.a[1].v = 5' j.json > k.json; diff <(jq -S . j.json) <(jq -S . k.json)
#### JSON within JSON, among other lines
printf '%s\n' 'starting' '{"body":"{\"n\":1}"}' | jq -Rc 'fromjson? | .body | fromjson'; jq -a .s j.json; jq -r '.s | length, utf8bytelength' j.json
#### variables from JSON
eval "$(jq -r '@sh "s=\(.s) n=\(.a[0].n)"' j.json)"; echo "$s $n"; IFS=$'\t' read -r a b < <(jq -r '.a[1] | [.n,.v] | @tsv' j.json); echo "$b$a"
#### Python's json.tool
python3 -m json.tool j.json; echo '{bad' | python3 -m json.tool 2>/dev/null; echo $?
