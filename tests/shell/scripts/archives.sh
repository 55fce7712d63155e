#### gzip replaces a file, and gunzip brings back its time and mode
chmod 640 d.csv; touch -d '2020-01-02 03:04:05' d.csv
gzip d.csv; ls d.*; gunzip d.csv; stat -c '%n %a %Y %s' d.*

#### gzip refuses to overwrite, to repeat itself and to take a folder
gzip -k d.csv; gzip d.csv < /dev/null; echo $?; gzip d.csv.gz; echo $?; gzip src; echo $?
gunzip j.json; echo $?; gzip -f d.csv; echo $?; gzip absent; echo $?

#### gzip works through a tree
gzip -r src; find src -type f | sort; gzip -dr src; find src -type f | sort

#### zcat reads every member, and passes plain text only with -f
{ echo a | gzip; echo b | gzip -9; } > m.gz; zcat m.gz; zcat j.json; echo $?; zcat -f m.gz j.json

#### gunzip tells of garbage after the data, but not of zeros
{ echo a | gzip; echo junk; } | gunzip; echo $?; { echo a | gzip; head -c 600 /dev/zero; } | gunzip; echo $?

#### gzip lists the plain size, and restores a stored name
gzip d.csv; gzip -l d.csv.gz | awk '{print $2, $4}'; mv d.csv.gz o.gz; gunzip -N o.gz; ls *.csv

#### Each compressor gives back every byte
{ seq 30000; printf '\0\377\200'; } > n
for tool in gzip bzip2 xz lzma zstd; do $tool -c n | $tool -dc | cmp - n && $tool < /dev/null | $tool -d | wc -c; done

#### Each compressor reads one stream after another
for tool in bzip2 xz zstd; do { echo a | $tool; echo b | $tool; } | $tool -d; done

#### A truncated file is an error, and leaves no output
seq 30000 > n
for pair in gzip:gz bzip2:bz2 xz:xz zstd:zst; do
    tool=${pair%:*} file=cut.${pair#*:}
    $tool -c n | head -c -3 > $file; $tool -t $file; echo $?; $tool -d $file; echo $?
done; ls cut*

#### A wrong checksum is an error
seq 100 | gzip | head -c -8 > b.gz; printf '\1\2\3\4\44\1\0\0' >> b.gz; gzip -t b.gz; echo $?
seq 100 | zstd | head -c -4 > b.zst; printf abcd >> b.zst; zstd -t b.zst; echo $?

#### The other names of the compressors
xz -k d.csv; bzip2 -k d.csv; zstd -q d.csv; xzcat d.csv.xz | wc -l; bzcat d.csv.bz2 | wc -l; zstdcat d.csv.zst | wc -l
rm d.csv; unxz d.csv.xz; bunzip2 -f d.csv.bz2; unzstd -q d.csv.zst -o e.csv; ls d.* e.*

#### zstd reads what the native one wrote at level 19
echo KLUv/QRoJQkARitICrDlGCRJQmxM5HRFAEcAQACXoAzkkUYWSeSQQgY5Ccgw3mhjjTTOKGOMj2AM4okmlkjiiCKGuAjEEF5oYYUUTihhhIcgDHtrW0s7Kxv7gg2eZkmOYnivvPH+gjeAPbAGtsAS2AErYAPsYAHYELygBStIwQlKMIIHQTCcd9pZJ51zyhnnJziDeaaZZZI5pphhbgIzlFdaWSWVU0oZZUZbtEQ7tEIbtNMC2jB7szZbszQ7szIbs8+C2SB7siZbsiQ7siIbsssC2RB7sRZbsRQ7sRIbsceC2PDea2+99E4CEIawF9bCVlgKO2ElbIQ9LAgbbu/WbuuWbudWbuP2W3AbbM/WbMuWbMdWbMN2W2Abaq/WaquWaqdWaqP2WlAbaI82AANMw8s= | base64 -d | zstd -d | md5sum

#### zgrep searches packed and plain files
gzip -k d.csv; zgrep -n ann d.csv.gz; zgrep -c -e ann d.csv.gz d.csv; zgrep absent d.csv.gz; echo $?

#### tar takes old-style flags, with their values in order
tar cvfC t.tar src a.py sub/b.txt; tar tf t.tar; wc -c < t.tar

#### tar records the time and the owner that it is given
tar --sort=name --mtime=@86400 --owner=0 --group=0 --numeric-owner -cf - src | tar -tvf -

#### tar finds the compression by itself
for ending in tar.gz tgz tar.bz2 tar.xz tar.zst; do
    tar caf t.$ending d.csv; file -b --mime-type t.$ending; mv t.$ending t; tar tf t
done

#### tar copies a tree through a pipe, with its modes and times
chmod 750 src/a.py; chmod 700 src/sub; touch -d '2019-05-06 07:08:09' src/a.py src/sub; mkdir o
tar czf - -C src . | tar xzf - -C o; stat -c '%n %a %Y' o/a.py o/sub

#### tar excludes by any part of a name
mkdir src/.git; touch src/.git/x
for option in --exclude=sub '--exclude=*.py' --exclude=src/sub/b.txt --exclude-vcs; do
    tar --sort=name "$option" -cf - src | tar tf - | xargs
done

#### tar fails if an exclusion comes too late
tar cf t.tar src --exclude=sub; echo $?; tar tf t.tar | sort

#### tar extracts the named members
tar --sort=name -cf t.tar src d.csv; rm -r src; tar xvf t.tar src/sub; tar xOf t.tar d.csv | head -1
tar tf t.tar --wildcards '*.py'; tar tf t.tar '*.py'; echo $?; tar xf t.tar absent; echo $?

#### tar strips and transforms names
tar --sort=name -cf t.tar --transform 's,^src,pkg-1,' src; mkdir o
tar xvf t.tar -C o --strip-components=2; find o | sort; tar xf t.tar --one-top-level; find t -type f | sort

#### tar reads names from a list
printf 'd.csv\nj.json\n' > list; tar cf - -T list | tar t; find src -name '*.py' -print0 | tar cf - --null -T - | tar t

#### tar appends and updates
tar cf t.tar d.csv; tar rf t.tar j.json; touch -d 2001-01-01 j.json; tar uf t.tar j.json src/a.py; tar tf t.tar

#### tar keeps old files when asked
tar cf t.tar d.csv; echo new > d.csv; tar xkf t.tar; echo $?; tar xf t.tar --skip-old-files; cat d.csv; tar xf t.tar; wc -l < d.csv

#### tar has long names in each format
name=$(printf 'd%.0s' {1..90})/$(printf 'é%.0s' {1..40}); mkdir "${name%/*}"; echo x > "$name"
for format in gnu pax ustar; do tar --format=$format -cf t.tar "$name"; tar tf t.tar; tar xOf t.tar "$name"; done

#### tar lists links and odd names
python3 - <<'PY'
import tarfile
with tarfile.open("t.tar", "w", format=tarfile.PAX_FORMAT, pax_headers={"comment": "c"}) as archive:
    for name, kind in [("a\nb\\", b"0"), ("l", b"2"), ("h", b"1"), ("d", b"5"), ("x\udce9", b"0")]:
        member = tarfile.TarInfo(name)
        member.type, member.linkname, member.uname, member.mtime = kind, "to", "someone-far-away", 1e9 + 0.5
        archive.addfile(member)
PY
tar tvf t.tar

#### tar keeps members inside the folder
mkdir -p o/i; tar cPf t.tar --transform 's,^d,../d,;s,^j,/j,' d.csv j.json; tar xf t.tar -C o/i; echo $?; find o -type f

#### tar fails on what is missing, truncated or no archive
tar cf t.tar absent d.csv; echo $?; tar tf t.tar; seq 9999 > n; tar cf - n | head -c 5000 > cut.tar
tar tf cut.tar; echo $?; tar xf cut.tar; echo $?; seq 999 > n; tar tf n; echo $?
tar czf - n | head -c -4 > cut.tgz; tar tf cut.tgz; echo $?; tar xf t.tar -C absent; echo $?; tar tf absent; echo $?

#### tar cannot make a symbolic link (refused)
python3 -c 'import tarfile as t; m = t.TarInfo("l"); m.type, m.linkname = b"2", "d.csv"; a = t.open("t.tar", "w"); a.addfile(m); a.close()'
tar xf t.tar && readlink l

#### zip and unzip keep a tree, with its modes and times
chmod 755 src/a.py; touch -d '2019-05-06 07:08:09' src/a.py; zip -qr z src; unzip -q z.zip -d o
diff -r src o/src && stat -c '%a %Y' o/src/a.py

#### zip adds, updates and deletes
echo a > a; echo b > b; zip z.zip a; zip z.zip a b; zip -u z.zip a; echo $?; zip -d z.zip a; zip -T z.zip; unzip -Z1 z.zip
zip z.zip absent; echo $?

#### zip chooses files
zip -qr a.zip . -x '*.py' 'src/sub/*'; zip -qr b.zip src -i '*.txt'; zip -qrj c.zip src; echo d.csv | zip -q@ d.zip
for name in a b c d; do zipinfo -1 $name.zip | sort | xargs; done

#### zip reads and writes pipes
seq 5 | zip -q s.zip -; unzip -p s.zip; zip -q - d.csv | cat > o.zip; unzip -p o.zip d.csv

#### zip's passwords
zip -qP secret z.zip d.csv; unzip -P secret -p z.zip | head -1; unzip -P secret -tq z.zip

#### unzip's tables
touch -d '2020-01-02 03:04:06' d.csv src; zip -q0 z.zip d.csv src; unzip -l z.zip; unzip -v z.zip; unzip -qql z.zip
zipinfo z.zip | tail -n +3; unzip -t z.zip

#### unzip tells what it extracts
seq 999 > n; echo a > a; zip -q z.zip n src a src/sub/b.txt; unzip z.zip -d o; unzip -j z.zip '*.txt' -d p; unzip z.zip -x 'src/*' n -d q

#### unzip asks before it replaces
zip -q z.zip d.csv; echo new > d.csv; unzip -q z.zip < /dev/null; echo $?; unzip -qn z.zip; cat d.csv; unzip -qo z.zip; wc -l < d.csv

#### unzip's statuses
zip -q0 z.zip d.csv; unzip -q z.zip absent; echo $?; unzip absent; echo $?; head -c -30 z.zip > cut.zip; unzip -qq cut.zip > /dev/null; echo $?
sed s/ann/bob/ z.zip > bad.zip; unzip -t bad.zip; echo $?

#### unzip keeps entries inside the folder, and reads the separators of Windows
python3 - <<'PY'
import zipfile
with zipfile.ZipFile("z.zip", "w") as archive:
    for name in ["../up", "/root", "a/../b", "win\\é.txt"]:
        entry = zipfile.ZipInfo(name)
        entry.create_system = 0 if "\\" in name else 3
        entry.external_attr = 0o100644 << 16
        archive.writestr(entry, "x")
PY
unzip z.zip -d o > /dev/null; echo $?; find o -type f | sort | cut -c1-6

#### unzip reads zip64, bzip2 and an archive after a prefix
python3 - <<'PY'
import zipfile
with zipfile.ZipFile("z.zip", "w", zipfile.ZIP_BZIP2) as archive, archive.open("a", "w", force_zip64=True) as file:
    file.write(b"large\n")
PY
unzip -p z.zip; zip -q p.zip j.json; cat d.csv p.zip > both.zip; unzip -p both.zip j.json | cat

#### Python reads what zip and tar write
echo x > é.txt; zip -q z.zip é.txt d.csv; tar czf t.tgz é.txt
python3 -c 'import tarfile, zipfile; z = zipfile.ZipFile("z.zip"); print(z.testzip(), len(z.namelist()), tarfile.open("t.tgz").getnames())'

#### 7z lists, tests and extracts
echo N3q8ryccAAT1ZzOk3gAAAAAAAAAhAAAAAAAAALO3IbTgAI8AX10ANBo9Qr7LOBGEdt4BbM2nIMnzZYeFKxqnhL1f0Jg4UTApeB67MoS5pFUjDPWNutD9UrC76bjhPUJF8OtKXafz+IDj7FqOfyUD2PPQnu2sRZqdgMx+1QtIyVzaJqtkqcAAAACBMweuD9PqNr1AwJDS/31pTY8W+yBjecs8IF7iUckDWI0h0vo10Kr2k2nym19P6jasyaFgQnfbF+kU9EPGuRDw93LlXoY05FPqsCkV7VuQLp8kGpC8GPUhQL/r00N+gNy37WcXxDaIkTB8AFj3XGOVZdwAAAAXBmcBCXcABwsBAAEjAwEBBV0AEAAADIDKCgE53Io/AAA= | base64 -d > a.7z
7z l -ba a.7z; 7z t a.7z | tail -6; 7z x -oo a.7z > /dev/null; 7z e -op a.7z -r '*.txt' > /dev/null
find o p -type f | sort; stat -c %Y o/d/n.txt; 7z x -so a.7z d/e
head -c 200 a.7z > cut.7z; 7z t cut.7z > /dev/null; echo $?

#### 7z takes a password, and reads zip files
echo N3q8ryccAAQHjErYgAAAAAAAAAA7AAAAAAAAACU+zih08/ysh6Cm/YvRrOPmkDvBr7DaRZFQ0HZboq6+wHvMhsDUQ1+Kk7BU1LwMvx1kZqRRymde3WhmkXy+Hru6r5mum3s84HhIh0WTIOKrFFDoca7lZBHmdmQFhnUVJpbjjulKnPokfBYm9TJX5U9TrhyF3xP7KwsauCrTHqdoxXz+7xcGEAEJcAAHCwEAAiQG8QcBElMPz8fVDZp+ABPwTTMuDSftbCMDAQEFXQAQAAABAAxwfgoBMFNKJgAA | base64 -d > p.7z
7z x -so -psecret p.7z; 7z x -so -pwrong p.7z; echo $?; zip -q z.zip d.csv; 7z x -so z.zip

#### 7z makes no archive (refused)
7z a a.7z d.csv > /dev/null && echo made

#### file tells encodings and line endings
printf 'a b\r\n' > crlf; printf 'é\n' > utf8; printf '\357\273\277ab\n' > bom; printf 'caf\351\n' > latin
printf '\377\376a\0\n\0' > utf16; printf ab > bare; seq -s ' ' 200 > long; printf '\0\1\2' > data; : > empty
file crlf utf8 bom latin utf16 bare long data empty src absent; file -bi crlf utf8 latin utf16 data empty src

#### file knows data and scripts
printf '{"a":1}\n{"a":2}\n' > lines; printf '#!/bin/bash\n' > s; printf '#!/usr/bin/env python3\n' > p; echo '<!DOCTYPE html>' > h
file d.csv j.json lines s p h src/a.py; file --mime-type d.csv j.json s p h; echo text | file -

#### file knows archives
gzip -n < d.csv > g; xz < d.csv > x; bzip2 < d.csv > b; tar cf t d.csv; zip -q0 z.zip d.csv; file g x b t z.zip
file -b --mime-type g z.zip

#### file knows pictures and documents
printf '\211PNG\r\n\32\n\0\0\0\rIHDR\0\0\2\200\0\0\1\340\10\6\0\0\0' > png; printf 'GIF89a\2\0\3\0\0\0\0' > gif
printf '\377\330\377\340\0\20JFIF\0\1\1\1\0H\0H\0\0\377\300\0\21\10\0\20\0\40\3\1\42\0\2\21\1\3\21\1\377\332' > jpg
printf '%%PDF-1.4\n%%\342\n<< /Type /Pages /Count 3 >>\n' > pdf; file png gif jpg pdf; file -b --mime-type png jpg pdf
python3 -c 'import sqlite3; sqlite3.connect("db").execute("create table t(a)")'; file db | cut -d, -f1,3-

#### A reproducible archive has the same hash as GNU tar's
touch "src/$(printf 'n%.0s' {1..120})"
tar --sort=name --mtime='2020-01-01 00:00Z' --owner=0 --group=0 --numeric-owner -cf - src | sha256sum
#### times are in the zone that TZ names
export TZ=America/New_York
touch -d @1700000000 d.csv; tar cf t.tar d.csv; zip -q -X z.zip d.csv
tar tvf t.tar | awk '{print $4, $5}'; tar --utc -tvf t.tar | awk '{print $4, $5}'
unzip -l z.zip | awk '/d.csv/ {print $2, $3}'
rm d.csv; TZ=UTC unzip -q z.zip; stat -c %Y d.csv; unzip -qo z.zip; stat -c %Y d.csv
