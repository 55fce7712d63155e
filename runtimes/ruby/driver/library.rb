# frozen_string_literal: true

module Cellkeep
  # What can be required here, and what to do about what cannot work.
  module Library
    NO_THREADS = 'Threads are not available in this sandbox, and Timeout needs one. Call the ' \
                 "block directly or use a Fiber; the call's `timeout` bounds a cell."
    NO_NETWORK = 'The network is not available in this sandbox. Write the data into the workspace.'
    USE_CURL = 'Ruby has no sockets in this sandbox. Run `curl -sS URL` in backticks, which ' \
               'reaches the origins that the operator allows.'
    USE_TOOLS = 'Run `tools` in backticks for the tools that the operator lends.'
    NO_GEMS = 'Only the standard library is here; gems cannot be installed. A Ruby file in the ' \
              'workspace loads with require_relative.'

    class << self
      # @return [void]
      def install
        # csv, logger, minitest and others ship as gems, and RubyGems is not running to find them.
        $LOAD_PATH.concat(Dir['/usr/local/lib/ruby/gems/*/gems/*/lib'])
        Kernel.require 'did_you_mean'
        # minitest starts a thread for each processor unless it is told of only one.
        ENV['MT_CPU'] = '1'
        Environment.install
        Processes.install
        Signals.install
        # The module names a place where there is no command.
        Kernel.require 'rbconfig'
        RbConfig.define_singleton_method(:ruby) { '/usr/bin/ruby' }
      end

      # @param error [Exception]
      # @return [String, nil] a sentence for the reply
      def advice(error)
        case error
        when LoadError then error.path == 'socket' ? without_sockets : NO_GEMS
        when NotImplementedError then NO_THREADS if error.backtrace&.first&.match?(/Thread|Ractor/)
        end
      end

      private

      # @return [String] what to use in place of a socket
      def without_sockets
        origins, servers = Services.call('access', {}).header.values_at('origins', 'servers')
        [origins.empty? ? NO_NETWORK : USE_CURL, (USE_TOOLS unless servers.empty?)].compact.join(' ')
      end
    end
  end
end
