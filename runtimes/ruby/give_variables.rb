# frozen_string_literal: true

# Gives an interpreter the operator's environment variables. The host runs today's text in the
# sessions of every release, so it uses nothing of the driver, and its record is part of the stored
# format.

folders = ->(path) { path.split(':').reject(&:empty?).map { File.expand_path(_1, '/workspace') } }

# Ruby reads `RUBYLIB` only as it starts.
follow = ->(name, old, new) do
  next unless name == 'RUBYLIB'

  folders.call(old).each { |folder| $LOAD_PATH.index(folder)&.then { $LOAD_PATH.delete_at(_1) } }
  $LOAD_PATH.unshift(*folders.call(new))
end

# `record` has, for each name, the value that was last given and the one that was there before the
# first. `text` has each name and each value, ended by a zero byte.
->(record, text) do
  variables = text.split("\0", -1)[...-1].each_slice(2).to_h
  (record.keys - variables.keys).each do |name|
    given, ENV[name] = record[name]
    follow.call(name, given, '')
    record.delete(name)
  end
  variables.each do |name, value|
    given, original = record.fetch(name) { [nil, ENV.fetch(name, nil)] }
    next if given == value

    ENV[name] = value
    follow.call(name, given || '', value)
    record[name] = [value, original]
  end
end
