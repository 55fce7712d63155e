# frozen_string_literal: true

module Cellkeep
  # The arguments of `Kernel.spawn`, made into a request to the host.
  class Spawn
    STANDARD = { in: 0, out: 1, err: 2 }.freeze
    # As in Ruby, a line with none of these runs without a shell, so a missing program raises.
    SHELL_WORDS = %w[! . : alias case cd eval exec exit export for if readonly return set shift
                     times trap type ulimit umask unset until wait while].freeze
    SHELL_SIGNS = /[*?{}\[\]<>()~&|\\$;'`"\n#]|\A\s*\w+=/

    # The array that `IO.popen` takes, as arguments of `spawn`.
    # @param words [Array]
    # @param options [Hash] gets those at the end of the array
    # @return [Array]
    def self.without_shell(words, options)
      words = words.dup
      options.update(words.pop) if words.last.is_a?(Hash)
      at = words.first.is_a?(Hash) ? 1 : 0
      words[at] = [words[at], words[at]] unless words[at].is_a?(Array)
      words
    end

    # @param command [Array] perhaps an environment, then a line or the words
    # @param options [Hash]
    def initialize(command, options)
      @command = command.dup
      @changes = @command.first.is_a?(Hash) ? @command.shift : {}
      @options = @command.last.is_a?(Hash) ? @command.pop.merge(options) : options.dup
      @opened = []
    end

    # @return [Integer] the pid
    def start
      program, *arguments = words
      surroundings = [folder, environment, descriptors]
      [STDOUT, STDERR].each { _1.flush unless _1.closed? }
      request(program, arguments, *surroundings)
    rescue Errno::ENOEXEC # A script with no `#!` line is the shell's.
      request('/bin/sh', ['sh', '-c', '"$0" "$@"', program, *arguments.drop(1)], *surroundings)
    ensure
      @opened.each(&:close)
    end

    private

    # @return [Integer] the pid
    def request(program, arguments, folder, environment, descriptors)
      strings = [program, folder, *arguments, *environment].map(&:b)
      Kernel.raise ArgumentError, 'string contains null byte' if strings.any? { _1.include?("\0") }

      header = { args: arguments.size, fds: descriptors.to_a }
      Processes.ask('process_start', header, "#{strings.join("\0")}\0", subject: program)
    end

    # @return [Array<String>] the program, and all of its arguments
    def words
      first, *rest = @command
      return [*first, *rest].map { File.path(_1) } if first.is_a?(Array)
      return [first, first, *rest].map { File.path(_1) } if rest.any?

      line = File.path(first)
      all = line.b.split
      needs_shell = line.b.match?(SHELL_SIGNS) || SHELL_WORDS.include?(all.first)
      return ['/bin/sh', 'sh', '-c', line] if needs_shell

      all.empty? ? Kernel.raise(Errno::ENOENT, line) : [all.first, *all]
    end

    # @return [String]
    def folder
      path = File.path(@options.delete(:chdir) || '.')
      Kernel.raise Errno::ENOTDIR, path unless File.stat(path).directory?

      File.realpath(path)
    end

    # @return [Array<String>]
    def environment
      inherited = @options.delete(:unsetenv_others) ? {} : ENV.to_h
      inherited.merge(@changes).compact.map { |name, value| [name.b, value.to_str.b].join('=') }
    end

    # @return [Hash{Integer => Integer}] the host's descriptor for each of the child's
    def descriptors
      all = { 0 => 0, 1 => 1, 2 => 2 }
      # A child has no group of its own, and no descriptor that it is not given.
      redirections = @options.except(:pgroup, :close_others)
      copies, others = redirections.partition { |_, to| to in [:child, _] }
      (others + copies).each do |keys, target|
        numbers = [keys].flatten.map { number(_1) }
        source = (target in [:child, other]) ? all[number(other)] : open(target, numbers.first)
        numbers.each { all[_1] = source }
      end
      all.compact
    end

    # @param key [Symbol, Integer, IO]
    # @return [Integer] a descriptor of the child
    def number(key)
      found = key.is_a?(IO) ? key.fileno : STANDARD.fetch(key, key)
      return found if STANDARD.value?(found)

      Kernel.raise NotImplementedError, "spawn has no option #{key.inspect} in this sandbox"
    end

    # @param target [Object] where a redirection leads
    # @param child [Integer] the descriptor that it is for
    # @return [Integer, nil] the host's descriptor
    def open(target, child)
      case target
      when :close then nil
      when Symbol, Integer then number(target)
      when IO then Descriptors.in_host(target)
      when Array then Descriptors.in_host(@opened.push(Descriptors.open(*target)).last)
      else open([target, child.zero? ? 'r' : 'w'], child)
      end
    end
  end
end
