# frozen_string_literal: true

module Cellkeep
  # The options of the command `ruby`.
  class Options
    LONG = { '--help' => 'h', '--version' => 'version', '--verbose' => 'w' }.freeze
    # These ask for what is so here in any case.
    ALWAYS_MET = /\A(--disable[-=](gems|jit|yjit)|-Ku|-E ?UTF-8|--encoding=UTF-8)\z/i

    # @return [Array<String>] the script, if there is one, and its arguments
    attr_reader :rest

    # @param arguments [Array<String>]
    def initialize(arguments)
      @given = {}
      [ENV.fetch('RUBYOPT', '').split, arguments.dup].each do |words|
        @rest = words
        take(words.shift) while words.first&.start_with?('-') && !%w[- --].include?(words.first)
      end
      @rest.shift if @rest.first == '--'
    end

    # @param letter [String]
    # @return [Boolean]
    def flag?(letter) = @given.key?(letter)

    # @param letter [String]
    # @return [Array<String>]
    def values(letter) = @given.fetch(letter, [])

    # @return [String, nil]
    def code = (values('e').join("\n") if flag?('e'))

    # Adds the options that a script has on its `#!` line.
    # @param code [String]
    # @return [void]
    def add_from(code)
      words = (code.b[/\A#!.*?ruby\S*(.*)/, 1] || +'').force_encoding(Encoding::UTF_8).split
      arguments = @rest
      @rest = words
      take(words.shift) while words.first&.match?(/\A-[^-]|\A--./)
      @rest = arguments
    end

    # @return [String, nil] what ends a line of input, as `$/` has it
    def separator
      return "\n" unless flag?('0')

      code = values('0').last.to_i(8)
      return '' if code.zero? && !values('0').last.empty?

      code.chr.force_encoding(Encoding::UTF_8) if code < 256
    end

    # @return [Boolean, nil] as `$VERBOSE` has it
    def verbosity
      return { '0' => nil, '1' => false }.fetch(values('W').last, true) if flag?('W')

      flag?('w') || flag?('v')
    end

    private

    # @param word [String]
    # @return [void]
    def take(word)
      return if word.b.match?(ALWAYS_MET)
      return note(LONG.fetch(word) { unknown(word) }) if word.start_with?('--')

      letters = word[1..]
      letters = take_letter(letters[0], letters[1..]) until letters.empty?
    end

    # @param letter [String]
    # @param after [String] the rest of its word
    # @return [String] what is left of that
    def take_letter(letter, after)
      case letter
      when 'l' then return after.tap { note(letter, separator) }
      when 'a', 'c', 'h', 'n', 'p', 'v', 'w' then return after.tap { note(letter) }
      when '0' then return after.delete_prefix(note('0', after[/\A[0-7]{0,3}/]).last)
      when 'F', 'i' then note(letter, after)
      when 'W' then after.match?(/\A[012]?\z/) ? note(letter, after) : unknown("-W#{after}")
      when 'C', 'I', 'e', 'r'
        value = after.empty? ? @rest.shift : after
        note(letter, value || Command.refuse("missing argument for -#{letter} (RuntimeError)"))
      else unknown("-#{letter}")
      end
      ''
    end

    # @param letter [String]
    # @param value [String, nil]
    # @return [Array<String, nil>] all the values of that option so far
    def note(letter, value = nil) = (@given[letter] ||= []).push(value)

    # @param option [String]
    # @return [void]
    def unknown(option)
      Command.refuse("invalid option #{option}  (-h will show valid options) (RuntimeError)")
    end
  end
end
