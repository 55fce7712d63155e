# CSV and other tables.

#### a first look at a table
head -3 d.csv; echo ...; wc -l d.csv; head -1 d.csv | tr ',' '\n' | nl; awk -F, '{print NF}' d.csv | sort -u
#### sort below the header
(head -n1 d.csv && tail -n +2 d.csv | sort -t, -k3,3nr) > s.csv; cat s.csv; tail -n +2 d.csv | sort -t, -k2,2 -k3,3g
#### summary statistics
awk -F, 'NR>1{n++; s+=$3; q+=$3^2; if(min==""||$3<min)min=$3; if($3>max)max=$3} END{print n, s, s/n, min, max, sqrt(q/n-(s/n)^2)}' d.csv
#### a median
tail -n +2 d.csv | cut -d, -f3 | sort -n | awk '{a[NR]=$1} END{print (NR%2 ? a[(NR+1)/2] : (a[NR/2]+a[NR/2+1])/2)}'
#### group and align
awk -F, 'NR>1{c[$2]++; s[$2]+=$3} END{for(k in c) printf "%-8s %3d %8.2f %5.1f%%\n", k, c[k], s[k], 100*s[k]/21.5}' d.csv | sort -k3 -nr
#### a column by its name
awk -F, -v col=amt 'NR==1{for(i=1;i<=NF;i++) h[$i]=i; next} {print $h[col]}' d.csv; head -1 d.csv | tr , '\n' | grep -nx name | cut -d: -f1
#### add a column
awk 'BEGIN{FS=OFS=","} NR==1{print $0,"tax"; next} {$(NF+1)=sprintf("%.2f",$3*0.2); $2=toupper(substr($2,1,1)) substr($2,2)} 1' d.csv
#### filter rows
awk -F, 'NR==1 || ($3 > 5 && $2 != "cy")' d.csv; awk -F, '$2 ~ /^(bob|cy)$/ {print $1}' d.csv; awk -F, '!seen[$2]++' d.csv
#### drop and reorder columns
cut -d, --complement -f2 d.csv; cut -d, -f2- --output-delimiter=' | ' d.csv; paste -d, <(cut -d, -f3 d.csv) <(cut -d, -f1 d.csv)
#### to tabs and back
tr ',' '\t' < d.csv > d.tsv; cut -f2 d.tsv | paste -sd' '; sort -t$'\t' -k3,3n d.tsv | cat -A; awk -F'\t' -v OFS=';' '{$1=$1}1' d.tsv
#### a Markdown table
sed 's/,/ | /g; s/^/| /; s/$/ |/; 1a|---|---|---|' d.csv
#### join two tables
printf 'ann,NY\ncy,LA\ndee,SF\n' > c.csv; join -t, -1 2 -2 1 -a1 -e NA -o 1.1,0,2.2 <(tail -n +2 d.csv | sort -t, -k2,2) c.csv
#### what is in one list and not the other
printf 'cy\nann\nzed\n' > w; cut -d, -f2 d.csv | sort -u > h; comm -23 h <(sort w); comm -12 h <(sort w); grep -vxFf h w
#### split by a key
awk -F, 'NR==1{h=$0;next} {f="by_" $2 ".csv"; if(!(f in s)){s[f]; print h > f}; print > f}' d.csv; wc -l by_*; cat by_ann.csv
#### split into chunks and merge
tail -n +2 d.csv | split -l 3 -d --additional-suffix=.csv - part_; for f in part_*; do sed -i '1i id,name,amt' "$f"; done; ls part_*; awk 'FNR>1 || NR==1' part_*.csv | cmp - d.csv && echo same
#### transpose
awk -F, '{for(i=1;i<=NF;i++) a[i,NR]=$i} END{for(i=1;i<=NF;i++){s=a[i,1]; for(j=2;j<=NR;j++) s=s","a[i,j]; print s}}' d.csv
#### quoted fields
printf '1,"Smith, J",5\n2,"say ""hi""",6\n' | awk -v FPAT='([^,]*)|("([^"]|"")*")' '{print NF, $2, $3}'
#### missing values
printf 'a,b,c\n1,,3\n,,\n4,5\n' > m.csv; awk -F, 'NR>1{for(i=1;i<=3;i++) if($i=="") m[i]++} NF!=3{print "bad line " NR} END{for(i=1;i<=3;i++) print i, m[i]+0}' m.csv; column -t -s, m.csv
#### add up with bc
tail -n +2 d.csv | cut -d, -f3 | paste -sd+ | bc; echo 'scale=4; 21.5/7' | bc; echo '2^100' | bc; printf '%.3f\n' "$(echo '4*a(1)' | bc -l)"; echo 'scale=2; 1/4' | bc
#### compare decimals
x=3.7; if (( $(echo "$x > 3.5" | bc -l) )); then echo high; fi; awk -v x=$x 'BEGIN{exit !(x<3)}' || echo 'not low'
#### a histogram
awk -F, 'NR>1{b=sprintf("%*s", int($3), ""); gsub(/ /,"#",b); printf "%-5s|%s\n", $2, b}' d.csv
#### running totals and differences
awk -F, 'NR>1{t+=$3; print $1, t, (NR>2 ? $3-p : "-"); p=$3}' d.csv
#### sorted keys and nested arrays in awk
awk -F, 'NR>1{s[$2]+=$3} END{n=asorti(s,k); for(i=1;i<=n;i++) print k[i], s[k[i]]; PROCINFO["sorted_in"]="@val_num_asc"; for(x in s) print x}' d.csv
#### sort versions and sizes
printf '%s\n' v1.10.0 v1.2.0 v1.9.3 | sort -V; printf '%s\n' 1.5G 200K 3M 12 | sort -hr; printf '%s\n' b A a B | sort -f; printf '%s\n' 1e3 -2 .5 | sort -g
#### numbers for people
numfmt --to=iec 1048576 123456789; numfmt --from=iec 2K; echo 1234567 | sed ':a;s/\B[0-9]\{3\}\>/,&/;ta'; printf '%08.2f|%+d|%x|%e\n' 3.14159 5 255 12345.678
#### rows into columns
seq 6 | paste - - -; seq 6 | xargs -n2; seq 3 | sed "s/.*/'&'/" | paste -sd,; printf 'a bb\nccc d\n' | column -t
#### fixed-width fields
printf '20240105ANN  0012\n20240211BOB  0300\n' > f.txt; cut -c1-4,9-11 f.txt; awk '{print substr($0,5,2), substr($0,14)+0}' f.txt
#### query a table with sqlite3
sqlite3 :memory: -cmd '.mode csv' -cmd '.import d.csv t' 'select name, sum(amt) from t group by 1 order by 2 desc'
#### build a database from a here-document
sqlite3 a.db <<'SQL'
create table t(id integer primary key, name text, amt real);
.import --csv --skip 1 d.csv t
SQL
sqlite3 a.db .tables; sqlite3 -header a.db 'select * from t limit 2'; sqlite3 -json a.db 'select name from t where id=3' | jq -r '.[0].name'; sqlite3 a.db 'select nope' 2>/dev/null || echo failed
#### rows into SQL
awk -F, -v q="'" 'NR>1{print "insert into t values(" $1 "," q $2 q ");"}' d.csv | { echo 'create table t(a,b);'; cat; echo 'select count(*), max(b) from t;'; } | sqlite3
#### awk starts commands
awk -F, 'NR==1{print; fflush(); next} {print | "sort -t, -k3,3n"}' d.csv; awk 'BEGIN{"wc -l < d.csv" | getline n; print n * 2}'
#### awk edits in place
awk -i inplace -F, '$3 != 3' d.csv; cat d.csv
