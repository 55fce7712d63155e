# frozen_string_literal: true

module Cellkeep
  # The command `ruby`: this interpreter is a process, and runs one program.
  module Command
    USAGE = <<~TEXT
      Usage: ruby [options] [--] [script | -] [arguments]
        -e CODE      run the code; several are joined as lines
        -n, -p       run the program for each line of input; -p prints $_ afterwards
        -a, -F RE    with -n or -p, split each line into $F; at this pattern
        -l           chomp each line, and end each `print` with a newline
        -0[OCTAL]    end lines at this byte; -00 reads paragraphs, and -0777 whole files
        -i[EXT]      edit the files in ARGV in place, and keep backups that end in EXT
        -r LIBRARY   require it first
        -I FOLDER    add it to $LOAD_PATH
        -C FOLDER    go there first
        -c           check the syntax, and run nothing
        -w, -W[N]    set the level of warnings
        -v           print the version
    TEXT

    class << self
      # @return [void]
      def run
        options = Options.new(become_process)
        return STDOUT.write(USAGE) if options.flag?('h')

        STDOUT.puts(RUBY_DESCRIPTION) if options.flag?('v') || options.flag?('version')
        has_program = options.code || options.rest.any?
        return if options.flag?('version') || (options.flag?('v') && !has_program)

        name = options.code ? '-e' : options.rest.shift || '-'
        options.values('C').each { Dir.chdir(_1) }
        code = options.code || read(name).tap { options.add_from(_1) }
        prepare(name, options)
        options.flag?('c') ? check(code, name) : evaluate(code, name, options)
      end

      # Ends as Ruby's own command line does.
      # @param message [String]
      # @return [void]
      def refuse(message) = Kernel.abort("ruby: #{message}")

      private

      # @return [Array<String>] the arguments, after the program's name
      def become_process
        answer = Services.call('process_self', {})
        words = answer.body.split("\0", -1)[...-1].each { _1.force_encoding(Encoding::UTF_8) }
        Dir.chdir(words.shift)
        arguments = words.shift(answer.header['args']).drop(1)
        pairs = words.map { _1.b.split('=', 2) }.select { |name, value| value && !name.empty? }
        ENV.replace(ENV.slice('MT_CPU').merge(pairs.to_h))
        Processes.identify(*answer.header.values_at('pid', 'parent'))
        STDOUT.sync = false
        arguments
      end

      # @param name [String]
      # @param options [Options]
      # @return [void]
      def prepare(name, options)
        folders = [*options.values('I'), *ENV['RUBYLIB']].flat_map { _1.split(':') }
        $LOAD_PATH.unshift(*folders.map { File.expand_path(_1) })
        $VERBOSE = options.verbosity
        $PROGRAM_NAME = name
        ARGV.replace(options.rest)
        ARGF.inplace_mode = options.values('i').last if options.flag?('i')
        $/ = options.separator if options.flag?('0')
        $\ = options.values('l').last if options.flag?('l')
        options.values('r').each { Kernel.require(_1) }
      end

      # @param name [String] a file, or `-`
      # @return [String] the program, up to its `__END__`
      def read(name)
        input = name == '-' ? STDIN : File.new(name)
        code = +''
        input.each_line do |line|
          return code.tap { Object.const_set(:DATA, input) } if line.b.match?(/\A__END__\r?\n?\z/)

          code << line
        end
        input.close unless input == STDIN
        code
      rescue SystemCallError => e
        refuse("#{e.class.new.message} -- #{name} (LoadError)")
      end

      # @param code [String]
      # @param name [String]
      # @return [void]
      def check(code, name)
        RubyVM::InstructionSequence.compile(code, name)
        STDOUT.puts('Syntax OK')
      end

      # @param (see check)
      # @param options [Options]
      # @return [void]
      def evaluate(code, name, options)
        source = Source.new(code).program(options)
        # This parser alone is told by the name that `if /x/` and `if 2..3` are meant as written.
        return RubyVM::InstructionSequence.compile_parsey(source, name).eval if name == '-e'

        real_path = name == '-' ? name : File.realpath(name)
        RubyVM::InstructionSequence.compile(source, name, real_path).eval
      end
    end
  end
end
