# Archives and compression.

#### pack and unpack a folder
tar -czf s.tar.gz src; tar -tzf s.tar.gz | sort; mkdir o; tar -xzf s.tar.gz -C o; diff -r src o/src && echo same
#### unpack without the top folder
tar czf s.tgz src; mkdir o; tar xf s.tgz -C o --strip-components=1; find o | sort; tar -xOf s.tgz src/sub/b.txt
#### pack with exclusions
touch src/x.pyc; tar --exclude='*.pyc' --exclude=sub -czvf s.tgz -C src . | sort; tar tvf s.tgz | awk '{print $1, $3, $NF}' | sort
#### copy through a tar pipe
mkdir o; tar cf - src d.csv | (cd o && tar xf -); find o -type f | sort; find . -maxdepth 1 -name '*.json' -print0 | tar --null -T - -cf j.tar; tar tf j.tar
#### an archive keeps modes and times
echo 'echo ran' > r.sh; chmod 755 r.sh; touch -d '2020-05-06 07:08:10' r.sh; tar cf a.tar r.sh; zip -q a.zip r.sh; rm r.sh; tar xf a.tar; stat -c '%a %y' r.sh; rm r.sh; unzip -q a.zip; stat -c '%a %y' r.sh
#### zip and unzip
zip -qr s.zip src d.csv -x '*.txt'; unzip -Z1 s.zip | sort; unzip -q s.zip -d o; unzip -oq s.zip -d o; find o -type f | sort; unzip -p s.zip d.csv | head -2; unzip -tq s.zip
#### list a zip
touch -d '2024-01-02 03:04' d.csv j.json; zip -q a.zip d.csv j.json; unzip -l a.zip
#### take some files from a zip
zip -qr a.zip src d.csv; unzip -qj a.zip '*.txt' -d flat; ls flat; unzip -q a.zip nope 2>/dev/null; echo $?; unzip -q d.csv > /dev/null 2>&1; echo $?
#### look inside an Office file
python3 -c 'import zipfile; z = zipfile.ZipFile("a.docx", "w", 8); z.writestr("word/document.xml", "<w:p><w:t>Hello</w:t><w:t> there</w:t></w:p>"); z.close()'; unzip -p a.docx word/document.xml | sed 's/<[^>]*>//g'
#### Python reads what the commands wrote
tar czf a.tgz d.csv; zip -q a.zip j.json; gzip -k d.csv; python3 -c 'import tarfile, zipfile, gzip; print(tarfile.open("a.tgz").getnames(), zipfile.ZipFile("a.zip").testzip(), len(gzip.open("d.csv.gz").read()))'
#### gzip in place
gzip -9 d.csv; ls; gzip -t d.csv.gz && echo sound; zcat d.csv.gz | head -1; gunzip d.csv.gz; ls; (echo a | gzip; echo b | gzip) | gunzip
#### a damaged download
seq 20000 | gzip | head -c 2000 > cut.gz; gzip -t cut.gz 2>/dev/null; echo $?; echo '<html>' > fake.tar.gz; tar xzf fake.tar.gz 2>/dev/null; echo $?; gunzip fake.tar.gz 2>/dev/null; echo $?
#### other compressors
for z in bzip2 xz zstd; do $z -c d.csv | $z -dc | cmp - d.csv && echo $z; done; tar cJf a.tar.xz d.csv; tar cjf a.tar.bz2 j.json; tar tf a.tar.xz; tar tf a.tar.bz2
#### split a file and put it together
seq 30000 | gzip > a.gz; split -b 20k a.gz p.; cat p.* | zcat | tail -1; base64 a.gz | base64 -d | cmp - a.gz && echo same
