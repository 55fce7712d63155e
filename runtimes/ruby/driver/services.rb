# frozen_string_literal: true

module Cellkeep
  # Calls the services in src/services. A request and an answer each have a JSON header and a body.
  module Services
    # The requests to `ioctl` that src/language/ruby/channel.rs answers.
    SEND = 0x434b0000
    RECEIVE = SEND + 1

    Answer = Data.define(:header, :body)

    # A service gave no answer.
    class Error < StandardError
      # @return [String] names the cause
      attr_reader :code

      # @param message [String]
      # @param code [String]
      def initialize(message, code)
        super(message)
        @code = code
      end
    end

    # It counts on from cell to cell, so that no id is used twice.
    @last_id = 0

    class << self
      # Calls a service, and waits for its answer.
      # @param service [String]
      # @param header [Hash]
      # @param body [String]
      # @return [Answer]
      def call(service, header, body = '')
        exchange("call #{service}", "#{JSON.generate(header)}\n", body)
      end

      # Starts a call, which ends with the cell at the latest.
      # @param (see call)
      # @return [Integer] its id
      def submit(service, header, body = '')
        id = (@last_id += 1)
        exchange("submit #{id} #{service}", "#{JSON.generate(header)}\n", body)
        id
      end

      # @param ids [Array<Integer>]
      # @param seconds [Numeric, nil]
      # @return [Array<Integer>] those that have been answered, or none if the time is up
      def wait(ids, seconds = nil)
        exchange(['wait', seconds&.to_f || 'inf', *ids].join(' ')).header
      end

      # @param id [Integer]
      # @return [Answer]
      def collect(id)
        exchange("collect #{id}")
      end

      # @param id [Integer]
      # @return [void]
      def cancel(id)
        exchange("cancel #{id}")
      end

      private

      # @param first_line [String]
      # @param payload [Array<String>]
      # @return [Answer]
      def exchange(first_line, *payload)
        frame = ["#{first_line}\n", *payload].map(&:b).join
        line, _, body = Signals.holding { send_frame(frame) }.partition("\n")
        fields = JSON.parse(line.force_encoding(Encoding::UTF_8))
        Kernel.raise Error.new(fields['error'], fields['code']) if fields.key?('error')

        Answer.new(fields['header'], body)
      end

      # @param frame [String]
      # @return [String] the answer's frame
      def send_frame(frame)
        File.open(File::NULL) do |channel|
          length = channel.ioctl(SEND, [frame, frame.bytesize].pack('PL'))
          # Ruby keeps the last byte of the buffer for a check of its own.
          buffer = "\0".b * (length + 1)
          channel.ioctl(RECEIVE, buffer)
          buffer.byteslice(0, length)
        end
      end
    end
  end
end
