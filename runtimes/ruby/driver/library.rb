# frozen_string_literal: true

module Cellkeep
  # What can be required here, and what to do about what cannot work.
  module Library
    NO_PROCESSES = 'other programs are not available in this sandbox; do the work in Ruby'
    NO_THREADS = 'Threads are not available in this sandbox, and Timeout needs one. Call the ' \
                 "block directly or use a Fiber; the call's `timeout` bounds a cell."
    NO_NETWORK = 'The network is not available in this sandbox. Write the data into the workspace.'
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
        refuse_processes
      end

      # @param error [Exception]
      # @return [String, nil] a sentence for the reply
      def advice(error)
        case error
        when LoadError then error.path == 'socket' ? NO_NETWORK : NO_GEMS
        when NotImplementedError then NO_THREADS if error.backtrace&.first&.match?(/Thread|Ractor/)
        end
      end

      private

      # Left as it is, `system` runs nothing and reports success.
      # @return [void]
      def refuse_processes
        {
          Kernel => %i[system spawn exec fork `],
          Kernel.singleton_class => %i[system spawn exec fork `],
          Process.singleton_class => %i[spawn exec fork],
          IO.singleton_class => %i[popen pipe]
        }.each do |owner, names|
          names.each do |name|
            message = "#{name}: #{NO_PROCESSES}"
            owner.define_method(name) { |*| Kernel.raise NotImplementedError, message }
            owner.send(:private, name) if owner == Kernel
          end
        end
      end
    end
  end
end
