# frozen_string_literal: true

module Cellkeep
  # Prints an exception as Ruby does, without the driver's frames and with the text of the user's.
  module Errors
    CELLS_KEPT = 200
    MOST_CAUSES = 8
    FRAMES_AT_EACH_END = 8
    LONGEST_LINE = 200
    PLACE = /\A(.*?):(\d{1,6})(?::in |\z)/

    @cells = {}
    @count = 0

    class << self
      # Keeps a cell's text for traces.
      # @param code [String]
      # @return [String] the cell's file name
      def remember(code)
        @cells.shift if @cells.size >= CELLS_KEPT
        "<cell #{@count += 1}>".tap { |name| @cells[name] = code }
      end

      # @param error [Exception]
      # @return [String]
      def describe(error)
        chain = [error]
        chain << chain.last.cause while chain.last.cause && chain.size < MOST_CAUSES
        chain.map { |link| trace(link) }.join
      end

      private

      # @param error [Exception]
      # @return [String]
      def trace(error)
        shown = nil
        first, *callers = frames(error).map do |frame|
          place = PLACE.match(frame)&.captures
          line = source(*place) if place && place != shown
          shown = place
          [frame, line]
        end
        head = [first&.first, message(error).chomp].compact.join(': ')
        rest = callers.map do |frame, line|
          "\t#{'from ' unless frame.start_with?(' ...')}#{frame}\n#{line}"
        end
        "#{head}\n#{first&.last}#{rest.join}"
      end

      # @param error [Exception]
      # @return [Array<String>]
      def frames(error)
        frames = error.backtrace || []
        # Beyond the driver's frames are those through which the host entered it.
        frames = frames[...(frames.rindex { _1.start_with?(DRIVER) })]
        frames = frames.reject { _1.start_with?(DRIVER) }.map { _1.sub('<compiled>', '<main>') }
        left_out = frames.size - (2 * FRAMES_AT_EACH_END)
        if left_out > FRAMES_AT_EACH_END
          frames[FRAMES_AT_EACH_END, left_out] = " ... #{left_out} levels..."
        end
        frames.map { |frame| Cellkeep.utf8(frame) }
      end

      # @param error [Exception]
      # @return [String]
      def message(error)
        Cellkeep.utf8(error.detailed_message(highlight: false))
      rescue StandardError
        error.class.to_s
      end

      # @param name [String] of a cell or a file
      # @param number [String]
      # @return [String, nil] that line, indented, if it is the user's
      def source(name, number)
        lines = @cells[name]&.each_line
        lines ||= File.foreach(name) if name.start_with?("#{WORKSPACE}/")
        line = lines&.first(number.to_i)&.at(number.to_i - 1)
        "\t    #{Cellkeep.utf8(line).strip[0, LONGEST_LINE]}\n" if line
      rescue SystemCallError
        nil
      end
    end
  end
end
