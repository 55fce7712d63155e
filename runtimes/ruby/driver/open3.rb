# frozen_string_literal: true

# Takes the place of the library, which needs threads.
module Open3
  class << self
    # @return [Array(String, Process::Status)]
    def capture2(*command, **options) = capture(command, options, [:out])

    # @return [Array(String, Process::Status)]
    def capture2e(*command, **options) = capture(command, options, [%i[out err]])

    # @return [Array(String, String, Process::Status)]
    def capture3(*command, **options) = capture(command, options, %i[out err])

    %i[popen2 popen2e popen3 pipeline pipeline_r pipeline_w pipeline_rw pipeline_start].each do
      message = "Open3.#{it} needs threads, which this sandbox lacks; use capture3 or IO.popen"
      define_method(it) { |*| Kernel.raise NotImplementedError, message }
    end

    private

    # @param command [Array]
    # @param options [Hash]
    # @param outputs [Array] the keys of `spawn` that each get a pipe
    # @return [Array] what came through each, and the status
    def capture(command, options, outputs)
      data = options[:stdin_data]
      input = Cellkeep::Descriptors.pipe(data.respond_to?(:read) ? data.read : data.to_s)
      readers, writers = outputs.map { Cellkeep::Descriptors.pipe }.transpose
      redirections = { in: input.first, **outputs.zip(writers).to_h }
      pid = Process.spawn(*command, **options.except(:stdin_data, :binmode), **redirections)
      (input + writers).each(&:close)
      texts = drain(readers)
      texts.each { _1.force_encoding(Encoding.default_external) } unless options[:binmode]
      [*texts, Process.wait2(pid).last]
    ensure
      [*input, *readers, *writers].each(&:close)
    end

    # Reads from whichever has something, since the child may be waiting for room in either.
    # @param readers [Array<IO>]
    # @return [Array<String>]
    def drain(readers)
      open = readers.to_h { [Cellkeep::Descriptors.in_host(_1), [_1, String.new]] }
      texts = open.values.map(&:last)
      until open.empty?
        ready = Cellkeep::Processes.ask('process_poll', { read: open.keys, write: [], exit: [] })
        ready['read'].each do |number|
          reader, text = open[number]
          text << reader.sysread(1 << 16)
        rescue EOFError
          open.delete(number)
        end
      end
      texts
    end
  end
end

$LOADED_FEATURES << 'open3.rb'
