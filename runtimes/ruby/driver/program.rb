# frozen_string_literal: true

module Cellkeep
  # Gives each cell the beginning and the end of a Ruby program: its input, its `at_exit` blocks
  # and its exit status.
  module Program
    # The status that a shell reports for SIGPIPE, of which Ruby dies quietly.
    BROKEN_PIPE = 141

    @at_exit = []
    @ends = {}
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
        Signals.listen { Kernel.raise Interrupt, '' if @running }
        Streams.open
        attempt(completion, &)
        Streams.close
      rescue SystemCallError => e # The last of the output could not be written.
        note_failure(e, completion) if completion['exit_code'].zero?
      end

      # Stands for the keyword `END`, whose block runs once however often it is reached.
      # @param place [Integer] tells it from the program's other blocks
      # @return [void]
      def at_end(place, &block)
        @ends[place] ||= @at_exit.push(block)
        nil
      end

      # @return [void]
      def forget_exit_blocks = @at_exit.clear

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
        return completion['exit_code'] = BROKEN_PIPE if Streams.lost_reader?(error)

        completion['exit_code'] = 1
        completion['out_of_memory'] = error.is_a?(NoMemoryError)
        completion['notices'] |= [Library.advice(error)].compact
        Streams.report(Errors.describe(error))
      end
    end
  end
end
