# frozen_string_literal: true

module Cellkeep
  # `trap`, for the signals that processes send. The host has one way to interrupt Ruby, which is
  # SIGINT, and then says which signals it has caught.
  module Signals
    # Ruby deals with these by itself, or refuses them.
    NATIVE = %w[EXIT KILL STOP SEGV BUS ILL FPE VTALRM].freeze
    IGNORING = ['', 'IGNORE', 'SIG_IGN'].freeze
    PIPE = 13

    @handlers = {}
    @holding = @due = false

    class << self
      # @return [void]
      def install
        @native = Signal.method(:trap)
        [Kernel, Kernel.singleton_class, Signal.singleton_class].each do |owner|
          owner.define_method(:trap) { |*arguments, &block| Signals.trap(*arguments, &block) }
        end
        Kernel.send(:private, :trap)
      end

      # Begins a request, whose timeout or cancellation is to call the block.
      # @return [void]
      def listen(&stop)
        @stop = stop
        @handlers.delete(Signal.list['INT'])
        @native.call('INT') { @handlers.empty? ? stop.call : deliver }
        tell_host unless @handlers.empty?
      end

      # @param signal [Integer, String, Symbol]
      # @param command [Array] what to do, unless there is a block
      # @return [Object] what was done before
      def trap(signal, *command, &block)
        name = signal.is_a?(Integer) ? Signal.signame(signal) : signal.to_s.delete_prefix('SIG')
        number = Signal.list[name]
        if number.nil? || NATIVE.include?(name) || (command.empty? && !block)
          return @native.call(signal, *command, &block)
        end

        handler = command.fetch(0, block) || 'IGNORE'
        before = @handlers.delete(number) || 'DEFAULT'
        @handlers[number] = handler unless %w[DEFAULT SIG_DFL SYSTEM_DEFAULT].include?(handler)
        tell_host
        before
      end

      # Keeps handlers out of the block, where a call of theirs would lose the host's answer.
      # @return [Object] the block's value
      def holding
        @holding = true
        yield
      ensure
        @holding = false
        deliver if @due
      end

      private

      # @return [void]
      def tell_host
        ignore, catch = @handlers.keys.partition { IGNORING.include?(@handlers[_1]) }
        handling = { catch:, ignore: ignore | ([PIPE] - catch), interrupt: true }
        Services.call('process_signals', handling).header.each { run(_1) }
      end

      # @return [void]
      def deliver
        return if (@due = @holding)

        caught = Services.call('process_signals', nil).header
        # With no signal it is the timeout, which a handler of SIGINT may take in hand.
        caught = [Signal.list['INT']] if caught.empty?
        caught.each { run(_1) }
      end

      # @param number [Integer]
      # @return [void]
      def run(number)
        case (handler = @handlers[number])
        when nil then @stop.call
        when 'EXIT' then Kernel.exit
        when String then TOPLEVEL_BINDING.eval(handler) unless IGNORING.include?(handler)
        else handler.call(number)
        end
      end
    end
  end
end
