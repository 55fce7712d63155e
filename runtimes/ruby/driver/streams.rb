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
        STDIN.read unless STDIN.closed?
      end

      # @param text [String]
      # @return [void]
      def report(text)
        reopen(:STDERR, *STANDARD[:STDERR])
        STDERR.write(text)
        STDERR.flush
      end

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
