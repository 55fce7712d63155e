# Uses the calls of WASI. It prints only what is the same each time.

require 'fileutils'
require 'securerandom'

def failure
  yield
rescue SystemCallError => error
  error.class
end

FileUtils.mkdir_p('folder/inner')
File.open('folder/file', 'w+') do |file|
  p file.syswrite('abcdef'), file.sysseek(2), file.sysread(2)
  file.truncate(4)
  file.fsync
  p file.stat.size, file.tty?
end
File.write('folder/file', '!', mode: 'a')
File.utime(Time.at(1_000_000_000), Time.at(1_500_000_000), 'folder/file')
File.rename('folder/file', 'folder/moved')
p File.mtime('folder/moved').to_i, File.read('folder/moved'), Dir.glob('folder/**/*').sort
p failure { Dir.rmdir('folder') }, failure { File.stat('missing') }
File.delete('folder/moved')
Dir.rmdir('folder/inner')
p Dir.children('folder')

began = Process.clock_gettime(Process::CLOCK_MONOTONIC)
sleep 0.02
p Process.clock_gettime(Process::CLOCK_MONOTONIC) - began > 0.01, Time.now.year > 2023
p SecureRandom.hex != SecureRandom.hex, gets
warn 'to standard error'
