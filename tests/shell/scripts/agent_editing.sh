# Changing files with sed, awk, patch and redirections.

#### replace across files
grep -rl TODO src | xargs sed -i 's/TODO/DONE/g'; grep -rn DONE src | sort; find . -name '*.py' -exec sed -i -E 's/\bdef (\w+)\(/def new_\1(/' {} +; cat src/a.py
#### edit with a backup
sed -i.bak '/pass/d' src/a.py; ls src; diff src/a.py.bak src/a.py
#### insert lines
sed -i '1i import os\nimport sys\n' src/a.py; sed -i '/^def b/i\\' src/a.py; sed -i '/^def b/a\    """Doc."""' src/a.py; sed -i '$a # end' src/a.py; cat src/a.py
#### insert several lines with backslashes
sed -i '/return 1/i\
    if x:\
        return 0' src/a.py; cat src/a.py
#### replace a range of lines
sed -i '2c\    return 42' src/a.py; sed -i '3,4c\def c():\n    ...' src/a.py; cat src/a.py
#### indent and comment out
sed -e '1,2s/^/    /' -e '/def b/,$s/^/# /' src/a.py; sed -n '/def a/,+1p' src/a.py; sed '0~2d' d.csv
#### only the first match
sed '0,/ann/s//ANN/' d.csv; sed -n '/ann/{=;q}' d.csv
#### paths and variables in a replacement
old=/usr/local; new='/opt/a&b'; echo "p=$old/bin" | sed "s|$old|${new//&/\\&}|"; echo 'a.b[0]' | sed 's/\.b\[0\]/\/c/'; echo "it's" | sed 's/'\''/"/'
#### splice in a file
printf 'X\nY\n' > ins; sed '/bob/r ins' d.csv; sed -e '/bob/{r ins' -e 'd}' d.csv; { head -n 1 d.csv; cat ins; tail -n +5 d.csv; } > t && mv t d.csv; cat d.csv
#### delete a function
sed '/^def a/,/^def /{/^def b/!d}' src/a.py; awk '/^def /{skip=($2 ~ /^b/)} !skip' src/a.py
#### a replacement across lines
sed -z 's/():\n    pass/(): pass/' src/a.py; sed '/def a/{n;s/1/2/}' src/a.py; printf 'a \\\nb\nc\n' | sed -e :a -e '/\\$/N; s/\\\n//; ta'
#### set a key, or add it
printf 'A=1\n#B=2\n' > .env; for kv in A=9 B=8 C=7; do k=${kv%%=*}; if grep -qE "^#?$k=" .env; then sed -i -E "s/^#?$k=.*/$kv/" .env; else echo "$kv" >> .env; fi; done; cat .env
#### bump a version
echo 'version = "1.4.9"' > p.toml; v=$(sed -n 's/^version = "\(.*\)"/\1/p' p.toml); IFS=. read -r a b c <<< "$v"; sed -i "s/$v/$a.$b.$((c+1))/" p.toml; cat p.toml
#### editing keeps a script executable
printf '#!/bin/sh\necho old\n' > r.sh; chmod 755 r.sh; sed -i s/old/new/ r.sh; ./r.sh; cp r.sh q.sh; ./q.sh
#### tabs and trailing spaces
printf '\ta \n\t\tb\t\n' > t; grep -nP '[ \t]+$' t | cat -A; sed -i 's/[ \t]*$//' t; expand -t4 t; sed 's/\t/  /g' t
#### make a patch, apply it and undo it
cp -r src a; cp -r src b; sed -i s/pass/return/ b/a.py; echo new > b/n.txt; diff -ruN a b > c.patch; cd src; patch -p1 < ../c.patch; diff -r . ../b && echo same; patch -R -p1 < ../c.patch; diff -r . ../a && echo back
#### a patch in git's form, at an offset
sed -i '1i # one\n# two' src/a.py; cat > p.diff <<'EOF'
diff --git a/src/a.py b/src/a.py
index 1111111..2222222 100644
--- a/src/a.py
+++ b/src/a.py
@@ -1,4 +1,4 @@
 def a():
-    return 1  # TODO x
+    return 2
 def b():
     pass
EOF
patch -p1 --dry-run < p.diff; patch -p1 -i p.diff; cat src/a.py
#### a patch that does not apply
printf -- '--- d.csv\n+++ d.csv\n@@ -1,2 +1,2 @@\n nope\n-none\n+some\n' | patch -p0; echo $?; ls d.csv*
#### a patch that is already applied
sed s/bob/rob/ d.csv > e.csv; diff -u d.csv e.csv > p; patch -s d.csv p; patch -N -s d.csv p > /dev/null; echo $?; grep ob d.csv
#### kinds of diff
sed 's/bob/Bob/; $d' d.csv > e.csv; diff -u --label old --label new d.csv e.csv; diff -i d.csv e.csv; diff -U0 d.csv e.csv | grep -c '^[+-][^+-]'; diff -y -W 40 d.csv e.csv; cmp d.csv e.csv
#### a diff that ignores spaces
printf 'a  b\n\nc\n' > 1; printf 'a b \nc\n' > 2; diff -wB 1 2; echo $?; diff -b 1 2; echo $?
#### append, truncate and prepend
cat >> d.csv <<EOF
5,dee,$((2*4))
EOF
echo "# top" | cat - d.csv > t && mv t d.csv; sed -n '1p;$p' d.csv; sort -o d.csv d.csv; head -2 d.csv; > d.csv; wc -c d.csv
#### here-documents of every kind
x=1; cat <<-EOF; cat <<'A' > f; cat <<"B" >> f
	tab $x `echo y` \$z
	EOF
$x \n
A
`no`
B
tee -a f > /dev/null <<< "last $x"; cat f
#### fill in a template
printf 'Hi {{name}}, {{n}} new. Bye {{name}}.\n' > t; s=$(<t); s=${s//'{{name}}'/Ann}; echo "${s/\{\{n\}\}/3}"
#### edit with Python when sed is awkward
python3 - <<'EOF'
from pathlib import Path
p = Path("src/a.py"); p.write_text(p.read_text().replace("    pass\n", "    return a() + 1\n"))
EOF
tail -2 src/a.py
