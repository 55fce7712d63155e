#### ruby evaluates
ruby -e 'p ARGV, $0' -e 'puts __FILE__' a -b
ruby -rjson -e 'puts JSON.parse(STDIN.read)["s"]' < j.json
ruby -v | cut -c1-5

#### ruby runs a script
echo 'def twice(n) = n * 2' > src/twice.rb
printf '%s\n' '#!/usr/bin/env ruby' 'Dir.chdir("/")' 'require_relative "twice"' \
  'p twice(ARGV[0].to_i), $0, __FILE__ == $0, DATA.read' __END__ rest > src/main.rb
ruby src/main.rb 4; chmod +x src/main.rb; src/main.rb 5
ruby -I src -r twice -e 'p twice(1)'

#### ruby reads its program from standard input
echo 'p $0' | ruby
ruby - a b <<'END'
p ARGV
END

#### ruby loops over lines
ruby -ne 'print if /ann/' d.csv
ruby -ne 'print if 2..3' < d.csv
ruby -pe '$_.upcase!' src/sub/b.txt
ruby -pe 'next if $. > 1; gsub(/(\w+)/) { $1.reverse }' src/sub/b.txt
ruby -lane 'print $F[1] # the second' src/sub/b.txt
ruby -F, -lane 'BEGIN { sum = 0 }; sum += $F[2].to_f; END { puts "END { #{sum} }" }' d.csv
ruby -lpe '$_ = $_.size' src/sub/b.txt

#### ruby edits in place
ruby -i.bak -pe 'sub(/TODO/, "DONE")' src/sub/b.txt; cat src/sub/b.txt src/sub/b.txt.bak

#### ruby reads ARGF
ruby -e 'ARGF.each_line { |line| puts "#{ARGF.filename}:#{ARGF.lineno}" }' src/sub/b.txt j.json
echo piped | ruby -e 'p gets, gets'

#### ruby has the environment, the folder and the zone
cd src/sub || exit
A='x=y é' ruby -e 'p ENV["A"], File.basename(Dir.pwd), Dir["*"]'
TZ=Asia/Tokyo ruby -e 'p Time.at(0).hour'

#### ruby's exit statuses
for code in 'exit 3' 'abort "no"' 'raise "x"' '(' 'at_exit { puts "last" }; exit false' 'print "a"; STDOUT.flush; exit! 4' \
  'END { puts "end" }; puts "body"'; do
  ruby -e "$code" 2> /dev/null; echo $?
done
ruby absent.rb 2>&1; echo $?
ruby --no-such-option 2> /dev/null; echo $?
ruby -ce 'puts 1'; ruby -ce '(' 2> /dev/null; echo $?

#### ruby passes bytes unchanged
printf '\377\000\200\r\n' | ruby -e 'STDOUT.write STDIN.read' | od -An -tx1
seq 100000 | ruby -e 'IO.copy_stream(STDIN, STDOUT)' | md5sum
ruby -e 'loop { puts "y" }' 2> err | head -1; echo "${PIPESTATUS[0]}"; wc -c < err

#### ruby starts programs
ruby - <<'END'
puts "first"
p system("echo second"), $?.success?
p system("exit 3"), $?.exitstatus
p system("no-such-program"), $?.exitstatus
p system({ "A" => "b" }, "sh", "-c", "echo $A; ls", chdir: "src/sub")
p system("ls", "absent", err: File::NULL), system("echo kept", out: "log"), File.read("log")
p `sort -r d.csv | head -1`, $?.to_i, %x(echo é)
p((`no-such-program` rescue $!.class), (system("false", exception: true) rescue $!.message))
pid = spawn("sleep", "60"); Process.kill("TERM", pid); Process.wait(pid); p $?.termsig, $?.success?
exec "echo", "last"
END

#### ruby talks to programs
ruby -ropen3 - <<'END'
IO.popen(["seq", "3"]) { |io| p io.readlines }
IO.popen("tr a b", "w") { |io| io.puts "aa" }
p IO.popen(["sh", "-c", "echo e >&2; exit 2", { err: [:child, :out] }], &:read), $?.exitstatus
out, err, status = Open3.capture3("cat; seq 100000 >&2", stdin_data: "x" * 200_000)
p out.size, err.size, status.success?
p Open3.capture2e("echo a; echo b >&2").first, Open3.capture2("sort", stdin_data: "b\na\n").first
END

#### ruby takes other records, and a script's options
ruby -0777 -ne 'p $_' src/sub/b.txt
printf 'a\nb\n\nc\n' | ruby -00 -ne 'p $_'
printf 'a\0b\0' | ruby -l -0 -pe '$_.upcase!'
printf '#!/usr/bin/ruby -n\nprint $_.upcase\n' > up.rb; ruby up.rb src/sub/b.txt

#### ruby is sent a signal
for waiting in sleep 'loop {}' 'system("sleep 0.5"); sleep'; do
  ruby -e "trap('TERM') { puts 'bye'; exit 3 }; File.write('up', ''); $waiting" &
  until [ -e up ]; do sleep 0.05; done; rm up; kill $!; wait $!; echo $?
done
ruby -e 'p trap("USR1") { |number| p number }; Process.kill("USR1", $$); sleep 0.1; trap("HUP", "IGNORE"); Process.kill("HUP", $$); puts "on"'
ruby -e 'trap("USR1") { puts "heard" }; p system("sleep 0.1; kill -USR1 #{$$}; sleep 0.2; exit 4"), $?.exitstatus'
