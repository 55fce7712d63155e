# frozen_string_literal: true

module Cellkeep
  # Has `ENV` give UTF-8. The module's locale is ASCII, so other values would come as mere bytes.
  module Environment
    class << self
      # @return [void]
      def install = ENV.singleton_class.prepend(self)

      # @param value [Object] a string, or a collection of them
      # @return [Object]
      def utf8(value)
        case value
        when Array then value.map { utf8(_1) }
        when Hash then value.transform_values { utf8(_1) }
        when String then value.dup.force_encoding(Encoding::UTF_8).freeze
        else value
        end
      end
    end

    %i[[] assoc delete slice to_a to_hash values values_at].each do |name|
      define_method(name) { |*arguments, &block| Environment.utf8(super(*arguments, &block)) }
    end

    %i[each each_pair each_value].each do |name|
      define_method(name) { |&block| block ? to_hash.send(name, &block) && self : enum_for(name) }
    end

    %i[filter reject select to_h].each do |name|
      define_method(name) { |&block| to_hash.send(name, &block) }
    end

    def fetch(name, ...) = self[name] || super
  end
end
