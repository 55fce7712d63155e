# frozen_string_literal: true

module Cellkeep
  # Gives each cell the beginning and the end of a Ruby program: its input, its `at_exit` blocks
  # and its exit status.
  module Program
    @at_exit = []
    @running = false

    class << self
      # @return [void]
      def install
        blocks = @at_exit
        Kernel.module_eval do
          remove_method :at_exit
          define_method(:at_exit) do |&block|
            blocks.push(block || Kernel.raise(ArgumentError, 'called without a block')).last
          end
          module_function :at_exit
        end
      end

      # Runs the block, and notes in `completion` how it ended.
      # @param completion [Hash{String => Object}]
      # @return [void]
      def run(completion, &)
        # The host's signal may come too late for its own cell, and must not stop the next.
        Signal.trap('INT') { Kernel.raise Interrupt, '' if @running }
        Streams.open
        attempt(completion, &)
        Streams.close
      end

      private

      # As in Ruby itself, the `at_exit` blocks run with the program's exception in `$!`.
      # @param completion [Hash{String => Object}]
      # @return [void]
      def attempt(completion, &)
        interruptible(&)
      rescue Exception => e
        note_failure(e, completion)
        finish(completion)
      else
        finish(completion)
      end

      # @return [void]
      def interruptible
        @running = true
        yield
      ensure
        @running = false
      end

      # @param completion [Hash{String => Object}]
      # @return [void]
      def finish(completion)
        while (block = @at_exit.pop)
          begin
            interruptible(&block)
          rescue Exception => e
            note_failure(e, completion)
          end
        end
      end

      # @param error [Exception]
      # @param completion [Hash{String => Object}]
      # @return [void]
      def note_failure(error, completion)
        return completion['exit_code'] = error.status if error.is_a?(SystemExit)

        completion['exit_code'] = 1
        completion['out_of_memory'] = error.is_a?(NoMemoryError)
        completion['notices'] |= [Library.advice(error)].compact
        Streams.report(Errors.describe(error))
      end
    end
  end
end
