# frozen_string_literal: true

module Cellkeep
  # Does to a program's text what Ruby's parser does only for the program that it starts with: the
  # loop of `-n` and `-p`, and `END` blocks that run. Every line keeps its number.
  class Source
    # Blocks share `$_` and `$~` with the code around them, which methods would not.
    LINE_METHODS = <<~RUBY.tr("\n", ';')
      %i[sub gsub chop chomp].each do |name|
      ::Kernel.define_method(name) { |*args, &block| $_ = $_.public_send(name, *args, &block) }
      ::Kernel.send(:private, name)
      end
    RUBY
    OPENING_BRACES = [:'"{"', :tLBRACE, :tLBRACE_ARG, :tLAMBEG].freeze

    # @param code [String]
    def initialize(code)
      @code = code
    end

    # @param options [Options]
    # @return [String]
    def program(options)
      looping = options.flag?('n') || options.flag?('p')
      return @code unless looping || @code.b.match?(/\bEND\s*\{/)

      code, beginnings = rewrite(looping)
      return code unless looping

      pattern = options.values('F').last&.then { "::Regexp.new(#{_1.dump})" }
      before = options.flag?('a') ? "$F = $_.split(#{pattern});" : ''
      after = options.flag?('p') ? '::Kernel.print($_)' : ''
      reading = "::Kernel.gets(chomp: #{options.flag?('l')})"
      "#{LINE_METHODS}#{beginnings}while #{reading} do #{before}#{code}\n#{after} end"
    end

    private

    # @param looping [Boolean] whether to take out the `BEGIN` blocks, which cannot be in a loop
    # @return [Array(String, String)] the program, and those blocks
    def rewrite(looping)
      return [@code, ''] unless @code.b.match?(/\b(BEGIN|END)\s*\{/)

      code = @code.b
      starts = code.each_line.with_object([0]) { |line, all| all << (all.last + line.bytesize) }
      beginnings = blocks.reverse.filter_map do |keyword, first, last|
        from = starts[first[0] - 1] + first[1]
        if keyword == :keyword_END
          code[from, 'END'.size] = "::Cellkeep::Program.at_end(#{from})"
          next
        end
        "#{code.slice!(from...(starts[last[2] - 1] + last[3]))};" if looping
      end
      [code, beginnings.reverse.join].map { _1.force_encoding(@code.encoding) }
    end

    # @return [Array<Array>] for each `BEGIN` or `END`: which, its place, and its last brace's place
    def blocks
      tokens = RubyVM::AbstractSyntaxTree.parse(@code, keep_tokens: true).all_tokens
      tokens.each_with_index.filter_map do |(_, kind, _, place), index|
        next unless %i[keyword_BEGIN keyword_END].include?(kind)

        following = tokens.drop(index + 1).reject { _1[1] == :tSP }
        next unless following.dig(0, 2) == '{'

        depth = 0
        closing = following.find do |_, each|
          depth += 1 if OPENING_BRACES.include?(each)
          each == :'"}"' && (depth -= 1).zero?
        end
        [kind, place, closing.last]
      end
    rescue SyntaxError # Compiling it reports that, under the program's name.
      []
    end
  end
end
