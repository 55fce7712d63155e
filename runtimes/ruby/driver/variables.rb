# frozen_string_literal: true

module Cellkeep
  # Summarises the user's variables without calling any method that the user's classes define.
  module Variables
    MOST_VARIABLES = 200
    MOST_ITEMS = 5
    LONGEST_VALUE = 80
    SCALARS = [NilClass, TrueClass, FalseClass, Float, Symbol, Regexp, Time].freeze

    class << self
      # @return [void]
      def note_built_in
        @built_in = Kernel.global_variables
      end

      # @param notices [Array<String>] added to
      # @return [Array<Hash{String => String}>]
      def describe(notices)
        all = locals + globals + constants
        if all.size > MOST_VARIABLES
          notices << "Only #{MOST_VARIABLES} of #{all.size} variables are listed."
        end
        all.first(MOST_VARIABLES).map do |name, value|
          { 'name' => name.to_s, 'type' => name_of(class_of(value)), 'summary' => summary(value) }
            .transform_values { |text| Cellkeep.utf8(text) }
        end
      end

      private

      # @return [Array<Array(Symbol, Object)>]
      def locals
        names = TOPLEVEL_BINDING.local_variables.reject { |name| name.start_with?('_') }
        names.sort.map { |name| [name, TOPLEVEL_BINDING.local_variable_get(name)] }
      end

      # @return [Array<Array(Symbol, Object)>]
      def globals
        names = (Kernel.global_variables - @built_in).grep(/\A\$[[:alpha:]]/).sort
        names.map { |name| [name, TOPLEVEL_BINDING.eval(name.to_s)] }.reject { nil.equal?(it[1]) }
      end

      # @return [Array<Array(Symbol, Object)>]
      def constants
        names = Object.constants.reject { |name| Object.autoload?(name) }.select do |name|
          Object.const_source_location(name)&.first&.start_with?('<cell ')
        end
        names.sort.map { |name| [name, Object.const_get(name)] }
      end

      # @param value [BasicObject]
      # @return [String]
      def summary(value)
        kind = class_of(value)
        if kind.equal?(Array)
          "#{count(value.size, 'item')}: #{listing(value.first(MOST_ITEMS), value.size)}"
        elsif kind.equal?(Hash)
          keys = value.first(MOST_ITEMS).map(&:first)
          "#{count(value.size, 'key')}: #{listing(keys, value.size)}"
        elsif kind.equal?(String) && value.size > LONGEST_VALUE
          "#{value.size} characters: #{brief(value)}"
        else
          brief(value)
        end
      end

      # @param number [Integer]
      # @param noun [String]
      # @return [String]
      def count(number, noun) = "#{number} #{noun}#{'s' unless number == 1}"

      # @param items [Array<BasicObject>]
      # @param total [Integer] how many there are in all
      # @return [String]
      def listing(items, total)
        return 'none' if items.empty?

        (items.map { |item| brief(item) } + (total > items.size ? ['...'] : [])).join(', ')
      end

      # @param value [BasicObject]
      # @return [String]
      def brief(value)
        kind = class_of(value)
        if kind.equal?(String)
          "#{value[0, LONGEST_VALUE].inspect}#{'...' if value.size > LONGEST_VALUE}"
        elsif kind.equal?(Integer)
          value.bit_length < 256 ? value.to_s : "#{value.bit_length} bits"
        elsif SCALARS.any? { |scalar| scalar.equal?(kind) }
          value.inspect[0, LONGEST_VALUE]
        else
          Module === value ? name_of(value) : "#<#{name_of(kind)}>"
        end
      end

      # @param value [BasicObject]
      # @return [Class]
      def class_of(value) = Kernel.instance_method(:class).bind_call(value)

      # @param kind [Module]
      # @return [String]
      def name_of(kind) = Module.instance_method(:to_s).bind_call(kind)
    end
  end
end
