# frozen_string_literal: true

module Cellkeep
  # Ruby's module numbers its descriptors by itself, and a child must be given the host's numbers.
  # Those are known only for the standard streams and for what is opened here.
  module Descriptors
    NOT_SHARED = 'a child cannot share an open file in this sandbox; give its path, as in ' \
                 "out: [path, 'a']"

    @numbers = ObjectSpace::WeakKeyMap.new

    class << self
      # @param arguments [Array] those of `File.new`
      # @return [File]
      def open(*arguments)
        # The host gives out its lowest free number, so nothing may be closed meanwhile.
        was_disabled = GC.disable
        number = Processes.ask('pipe', {}).each { close(_1) }.min
        # This takes the number that the call to the host was using for itself.
        File.open(File::NULL) { File.new(*arguments) }.tap { @numbers[_1] = number }
      ensure
        GC.enable unless was_disabled
      end

      # @param content [String] what there is to read at first
      # @return [Array(IO, IO)] the reading end and the writing end
      def pipe(content = '')
        numbers = Processes.ask('pipe', {}, content)
        numbers.zip(%w[r w]).map { |number, mode| open("/dev/fd/#{number}", mode) }
               .tap { |_, writing| writing.sync = true }
      ensure
        numbers&.each { close(_1) }
      end

      # @param io [IO]
      # @return [Integer]
      def in_host(io)
        return io.fileno if io.fileno <= 2

        @numbers[io] or Kernel.raise NotImplementedError, NOT_SHARED
      end

      private

      # @param number [Integer]
      # @return [void]
      def close(number) = Processes.ask('close', { fd: number })
    end
  end
end
