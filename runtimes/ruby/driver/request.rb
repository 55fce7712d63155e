# frozen_string_literal: true

# The driver. A method that a cell defines at the top level hides Kernel's method of that name
# from every object, so these files always write `Kernel.` before one.
module Cellkeep
  WORKSPACE = '/workspace'
  DRIVER = "#{File.dirname(__FILE__)}/".freeze
  LONGEST_RESULT = 4 << 20

  class << self
    # Prepares what the image holds.
    # @return [void]
    def boot
      Library.install
      Kernel.require 'json'
      Dir.chdir(WORKSPACE)
      Program.install
      Variables.note_built_in
      GC.start
    end

    # @param text [String] the request, as JSON
    # @return [String] the completion, as JSON
    def handle(text)
      request = JSON.parse(text)
      Random.srand(request['seed'].to_i(16)) if request['seed']
      completion = { 'exit_code' => 0, 'notices' => [] }
      case request['task']
      when 'cell' then Program.run(completion) { cell(request['code'], completion) }
      when 'file' then Program.run(completion) { script(request['path'], request['args']) }
      when 'program' then Program.run(completion) { Command.run }
      when 'inspect' then completion['variables'] = Variables.describe(completion['notices'])
      end
      Streams.flush_files if %w[file program].include?(request['task'])
      JSON.generate(completion)
    end

    # @param text [String] in any encoding, valid or not
    # @return [String] valid UTF-8
    def utf8(text)
      text = String.new(text)
      text.force_encoding(Encoding::UTF_8) if text.encoding == Encoding::BINARY
      text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
    end

    private

    # @param code [String]
    # @param completion [Hash{String => Object}]
    # @return [void]
    def cell(code, completion)
      value = evaluate(code)
      return if nil.equal?(value)

      TOPLEVEL_BINDING.local_variable_set(:_, value)
      completion.update(echo(value)) unless code.rstrip.end_with?(';')
    end

    # @param code [String]
    # @return [BasicObject] nil after a `return`, which would otherwise leave the driver too
    def evaluate(code)
      returning = true
      value = TOPLEVEL_BINDING.eval(code, Errors.remember(code), 1)
      returning = false
      value
    rescue Exception
      returning = false
      Kernel.raise
    ensure
      return if returning
    end

    # @param value [BasicObject]
    # @return [Hash] the result, cut in the middle if it is long, and then also its whole size
    def echo(value)
      inspectable = Kernel.instance_method(:respond_to?).bind_call(value, :inspect)
      text = inspectable ? value.inspect.to_s : Kernel.instance_method(:to_s).bind_call(value)
      return { 'result' => utf8(text) } if text.size <= LONGEST_RESULT

      half = LONGEST_RESULT / 2
      { 'result' => utf8(text[0, half] + text[-half, half]), 'result_bytes' => text.bytesize }
    end

    # @param path [String]
    # @param arguments [Array<String>]
    # @return [void]
    def script(path, arguments)
      $PROGRAM_NAME = path
      ARGV.replace(arguments)
      if (ending = /^__END__\r?(\n|\z)/.match(File.binread(path)))
        Object.const_set(:DATA, File.new(path)).seek(ending.end(0))
      end
      Kernel.load(path)
    end
  end
end
