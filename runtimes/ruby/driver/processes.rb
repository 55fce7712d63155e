# frozen_string_literal: true

module Cellkeep
  # `system`, backticks, `spawn` and their relatives, on the host's processes.
  module Processes
    SIGNALLED = 128
    # The module's own is 0.
    WNOHANG = 1

    # Stands in for `Process::Status`, which only the C library's `wait` can make.
    Status = Data.define(:pid, :exitstatus, :termsig) do
      def exited? = !exitstatus.nil?
      def signaled? = !termsig.nil?
      def success? = exitstatus&.zero?
      def stopped? = false
      def stopsig = nil
      def coredump? = false
      def to_i = termsig || (exitstatus << 8)
      def ==(other) = other.respond_to?(:to_i) && to_i == other.to_i
      def inspect = "#<Process::Status: #{self}>"

      def to_s
        return "pid #{pid} exit #{exitstatus}" if exited?

        "pid #{pid} SIG#{Signal.signame(termsig)} (signal #{termsig})"
      end
    end

    class << self
      # @return [void]
      def install
        { Status:, WNOHANG: }.each do |name, value|
          Process.send(:remove_const, name)
          Process.const_set(name, value)
        end
        identify(1, 0)
        functions = { system: :system, spawn: :spawn, exec: :exec, fork: :fork, '`': :output_of }
        [Kernel, Kernel.singleton_class].each { lend(_1, **functions) }
        Kernel.send(:private, *functions.keys)
        lend(Process.singleton_class, spawn: :spawn, exec: :exec, fork: :fork, kill: :kill,
                                      wait: :wait, waitpid: :wait, wait2: :wait2, waitpid2: :wait2)
        lend(IO.singleton_class, popen: :popen, pipe: :pipe)
        Process.define_singleton_method(:last_status) { $cellkeep_status }
      end

      # @param pid [Integer]
      # @param parent [Integer]
      # @return [void]
      def identify(pid, parent)
        $cellkeep_pid = pid
        Process.define_singleton_method(:pid) { pid }
        Process.define_singleton_method(:ppid) { parent }
      end

      # @return [Integer]
      def spawn(*command, **options)
        Spawn.new(command, options).start
      rescue SystemCallError
        $cellkeep_status = Status.new(0, 127, nil)
        Kernel.raise
      end

      # @return [Boolean, nil]
      def system(*command, exception: false, **options)
        begin
          _, status = wait2(spawn(*command, **options))
        rescue SystemCallError
          return exception ? Kernel.raise : nil
        end
        return status.success? == true if status.success? || !exception

        name = command.find { !_1.is_a?(Hash) }
        Kernel.raise "Command failed with #{status.to_s.sub(/\Apid \d+ /, '')}: #{name}"
      end

      # A process cannot become another program, so it waits for that and ends as it did.
      # @return [void]
      def exec(...)
        _, status = wait2(spawn(...))
        Program.forget_exit_blocks
        Kernel.exit(status.exitstatus || (SIGNALLED + status.termsig))
      end

      # @return [void]
      def fork(*)
        Kernel.raise NotImplementedError, 'fork is not available in this sandbox; use spawn'
      end

      # @param line [String]
      # @return [String]
      def output_of(line) = popen(line, &:read)

      # @return [IO, Object] the pipe, or the block's value
      def popen(*arguments, **options, &block)
        environment = arguments.first.is_a?(Hash) ? [arguments.shift] : []
        command, mode = arguments
        mode ||= options.delete(:mode) || 'r'
        if command == '-' || !mode.match?(/\A[rw][bt]?(:.*)?\z/)
          Kernel.raise NotImplementedError, 'IO.popen only reads or writes here; use Open3.capture2'
        end
        command = command.is_a?(Array) ? Spawn.without_shell(command, options) : [command]
        io = open_to(environment + command, mode, options)
        block ? closing([io]) { block.call(io) } : io
      end

      # @return [Array<IO>, Object] the two ends, or the block's value
      def pipe(&block)
        ends = Descriptors.pipe
        block ? closing(ends) { block.call(*ends) } : ends
      end

      # @return [Integer, nil]
      def wait(...) = wait2(...)&.first

      # @param pid [Integer]
      # @param flags [Integer]
      # @return [Array(Integer, Status), nil]
      def wait2(pid = -1, flags = 0)
        timeout = (0 if flags.to_i.anybits?(WNOHANG))
        ended = ask('process_wait', { pid: (pid if pid.positive?), timeout: })
        $cellkeep_status = ended && Status.new(*ended.values_at('pid', 'code', 'signal'))
        [ended['pid'], $cellkeep_status] if ended
      end

      # @param signal [Integer, String, Symbol]
      # @param pids [Array<Integer>]
      # @return [Integer]
      def kill(signal, *pids)
        name = signal.to_s.delete_prefix('-').delete_prefix('SIG')
        number = signal.is_a?(Integer) ? signal.abs : Signal.list[name]
        Kernel.raise ArgumentError, "unsupported signal 'SIG#{name}'" unless number

        pids.each { ask('process_kill', { pid: _1.abs, signal: number }) }.size
      end

      # Calls a service, and raises its failure as the `Errno` that it names.
      # @param subject [String, nil] for the error's message
      # @return [Object] the answer's header
      def ask(service, header, body = '', subject: nil)
        Services.call(service, header, body).header
      rescue Services::Error => e
        retry if e.code == 'EINTR'
        Kernel.raise unless e.code.match?(/\AE[A-Z0-9]+\z/) && Errno.const_defined?(e.code)

        explained = %w[EAGAIN ENOMEM ENOTSUP].include?(e.code)
        Kernel.raise Errno.const_get(e.code), explained ? e.message : subject, cause: nil
      end

      private

      # @param owner [Module]
      # @param names [Hash{Symbol => Symbol}] each of its methods, with the one here that does it
      # @return [void]
      def lend(owner, **names)
        names.each do |name, ours|
          owner.define_method(name) do |*arguments, **options, &block|
            Processes.public_send(ours, *arguments, **options, &block)
          end
        end
      end

      # @return [IO] whose `close` waits for the child
      def open_to(command, mode, options)
        reading = mode.start_with?('r')
        io, theirs = reading ? Descriptors.pipe : Descriptors.pipe.reverse
        io.binmode if mode[1] == 'b'
        io.set_encoding(mode.split(':', 2).last) if mode.include?(':')
        pid = closing([theirs]) { spawn(*command, (reading ? :out : :in) => theirs, **options) }
        io.define_singleton_method(:pid) { pid }
        io.define_singleton_method(:close) do
          next if closed?

          super()
          Processes.wait(pid)
          nil
        end
        io.singleton_class.alias_method(reading ? :close_read : :close_write, :close)
        io
      ensure
        io&.close unless pid
      end

      # @param streams [Array<IO>]
      # @return [Object] the block's value
      def closing(streams)
        yield
      ensure
        streams.each(&:close)
      end
    end
  end
end

# Ruby's own are read-only.
alias $? $cellkeep_status
alias $$ $cellkeep_pid
