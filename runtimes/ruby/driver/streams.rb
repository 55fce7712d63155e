# frozen_string_literal: true

module Cellkeep
  # The standard streams, which belong to one call though their objects last for the session.
  module Streams
    STANDARD = { STDIN: [0, 'r'], STDOUT: [1, 'w'], STDERR: [2, 'w'] }.freeze

    class << self
      # @return [void]
      def open
        STANDARD.each { |name, (descriptor, mode)| reopen(name, descriptor, mode) }
        $stdin = STDIN if gone?($stdin)
        $stdout = STDOUT if gone?($stdout)
        $stderr = STDERR if gone?($stderr)
        # What was printed must outlast a hard stop.
        STDOUT.sync = STDERR.sync = true
        STDIN.lineno = ARGF.lineno = 0
      end

      # Drops input that was read ahead, so that the next call does not find it.
      # @return [void]
      def close
        STDOUT.flush unless STDOUT.closed?
        drop_some_input while input_buffered?
      end

      # @param text [String]
      # @return [void]
      def report(text)
        reopen(:STDERR, *STANDARD[:STDERR])
        STDERR.write(text)
        STDERR.flush
      rescue Errno::EBADF, Errno::EPIPE
        nil
      end

      # @param error [Exception]
      # @return [Boolean] whether it says that no one reads a standard stream any more
      def lost_reader?(error) = error.is_a?(Errno::EPIPE) && error.message.match?(/<STD(OUT|ERR)>/)

      # Ruby flushes the files that a script left open when it exits.
      # @return [void]
      def flush_files
        ObjectSpace.each_object(File) do |file|
          file.flush unless file.closed?
        rescue IOError, SystemCallError
          next
        end
      end

      private

      # Asks without reading, which on a terminal would wait.
      # @return [Boolean]
      def input_buffered?
        return false if STDIN.closed?

        STDIN.sysseek(0, IO::SEEK_CUR)
        false
      rescue IOError
        true
      rescue SystemCallError
        false
      end

      # @return [void]
      def drop_some_input
        STDIN.readpartial(1 << 16)
      rescue IOError # What is buffered has been converted to characters.
        STDIN.getc
      end

      # Closing a standard stream closes only its object; the descriptor stays open.
      # @param name [Symbol]
      # @param descriptor [Integer]
      # @param mode [String]
      # @return [void]
      def reopen(name, descriptor, mode)
        return unless Object.const_get(name).closed?

        Object.send(:remove_const, name)
        Object.const_set(name, IO.new(descriptor, mode, autoclose: false))
      end

      # @param stream [Object]
      # @return [Boolean]
      def gone?(stream) = stream.is_a?(IO) && stream.closed?
    end
  end
end
