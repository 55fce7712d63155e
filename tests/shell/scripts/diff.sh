# Comparing files with diff and cmp, and applying the differences with patch.

#### each format
seq 12 > a; { seq 12 | sed '2d;5s/$/x/;9a new'; printf end; } > b
diff a b; diff -U1 --label a --label b a b; diff -c a b | tail -n +3; diff -y -W 30 a b; diff -y --suppress-common-lines a b
diff --unchanged-line-format= --old-line-format='-%dn %L' --new-line-format='+%l;' a b
#### the choice among equal hunks
printf '%s\n' 'f() {' a '}' '' 'h() {' c '}' > a; printf '%s\n' 'f() {' a '}' '' 'g() {' b '}' '' 'h() {' d '}' > b
diff a b; diff -up a b | tail -n +3; diff <(printf '%s\n' a b c a b b a) <(printf '%s\n' c b a b a c)
#### ignoring differences
printf 'a  b\nC\n\nd\r\n' > a; printf 'a b \nc\nd\n' > b
for flags in -b -w -i -B -biB -Z --strip-trailing-cr '-w -I^[cC]*$'; do diff $flags a b | tr -d '\r' | xargs; done
#### folders
cp -r src new; echo x >> new/a.py; echo y > new/only; mkdir new/d; printf '\0' > new/bin; printf '\0\0' > src/bin
diff src new; diff -rq src new; diff -ruN -x 'b*' src new | cut -f1; diff -s src/sub/b.txt new/sub; diff d.csv nope 2> /dev/null; echo $?
#### cmp
printf abc > a; printf abd > b
cmp a b; cmp -l a b; cmp -n 2 a b; echo $?; printf abc | cmp -s - a; echo $?; cmp a <(printf ab) 2> /dev/null; echo $?
#### patch a tree and take it back
cp -r src old; cp -r src new; rm -r new/sub; mkdir new/n; printf x > new/n/f; sed -i 1d new/a.py; diff -ruN old new > p
patch -d src -p1 --dry-run < p; patch -d src -p1 < p; diff -r src new; patch -d src -Rp1 -i ../p; diff -r src old
#### patch with offsets and fuzz
seq 30 > a; sed 's/^10$/x/;s/^25$/y/' a > b; diff -u a b > p; sed -i '1,2d;s/^22$/z/' a
patch a p; ls a*; xargs < a
#### patch rejects a hunk
seq 30 > a; sed 's/^10$/x/;s/^25$/y/' a > b; diff -u --label a --label a a b > p; sed -i 's/^25$/z/' a
patch < p; echo $?; cat a.rej; grep -c x a
#### patch sees that it was applied
seq 5 > a; seq 6 > b; diff -u a b > p
patch -N b p; echo $?; patch -t b p; cmp a b
#### patch reads git's diffs
patch -p1 << 'END'
diff --git a/d.csv b/e.csv
similarity index 100%
rename from d.csv
rename to e.csv
diff --git a/run b/run
new file mode 100755
--- /dev/null
+++ b/run
@@ -0,0 +1 @@
+echo hi
diff --git a/src/sub/b.txt b/src/sub/b.txt
deleted file mode 100644
--- a/src/sub/b.txt
+++ /dev/null
@@ -1,2 +0,0 @@
-TODO y
-foo bar
END
find . -type f | sort; stat -c %a run
#### patch reads the older formats
seq 9 > a; sed '2d;5s/$/x/;8a new' a > b
diff a b | patch -o one a; diff -c a b | patch -s -o - a > two; cmp one b; cmp two b
#### patch refuses what it cannot use
echo junk | patch 2> /dev/null; echo $?
printf '%s\n' '--- a/no' '+++ b/no' '@@ -1 +1 @@' -a +b | patch -t -p1; echo $?
printf '%s\n' '--- d.csv' '+++ d.csv' '@@ -1,2 +1,2 @@' '-id,name,amt' oops | patch 2> /dev/null; echo $?
#### patch changes nothing if its last change has no newline
echo a > f; printf -- '--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b' | patch > /dev/null; echo $?; cat f
#### patch with no newline after its last context (refused)
printf 'a\nc\n' > f; printf -- '--- f\n+++ f\n@@ -1,2 +1,2 @@\n-a\n+b\n c' | patch
#### patch takes a name with spaces only from the lines before a hunk
echo a > 'x y'; header='diff --git a/x y b/z w\nrename from x y\nrename to z w\n'
printf %b "$header" | patch -p1 > /dev/null; echo $?; cat 'x y'
printf %b "$header" '--- a/x y\t\n+++ b/z w\t\n@@ -1 +1 @@\n-a\n+b\n' | patch -p1; cat 'z w'
#### patch leaves the note of a missing newline out of its rejects
echo q > f; printf '%s\n' '--- f' '+++ f' '@@ -1 +1 @@' -a '\ No newline' +b | patch; cat f.rej
#### patch with rejects from a context diff (refused)
echo a > f; echo b > g; diff -c -L f -L f f g > p; echo q > f; patch f p; cat f.rej
