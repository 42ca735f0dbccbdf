#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "document/text.hpp"

// The names under which traces give the input and the output length of a request.
namespace moeconf {

struct LengthNames {
  std::string_view input;
  std::string_view output;
};

/// Spelt as `folded` returns them. An earlier name is preferred, because the last ones may also
/// name the text of a request.
inline constexpr std::array kLengthNames{
    LengthNames{"inputlength", "outputlength"},
    LengthNames{"contexttokens", "generatedtokens"},
    LengthNames{"prompttokens", "completiontokens"},
    LengthNames{"inputtokens", "outputtokens"},
    LengthNames{"requesttokens", "responsetokens"},
    LengthNames{"numprefilltokens", "numdecodetokens"},
    LengthNames{"inputlen", "outputlen"},
    LengthNames{"promptlength", "completionlength"},
    LengthNames{"promptlen", "completionlen"},
    LengthNames{"requestlength", "responselength"},
    LengthNames{"isl", "osl"},
    LengthNames{"input", "output"},
};

inline constexpr const char* kLengthNamesHelp =
    "name the lengths input_length and output_length, prompt_tokens and completion_tokens, or "
    "ContextTokens and GeneratedTokens";

/// Picks the input and the output length from named fields. `Value` is a field's text or its
/// column.
template <class Value>
class LengthFields {
 public:
  void offer(std::string_view name, Value value) {
    const std::string foldedName = folded(name);
    input_.offer(foldedName, &LengthNames::input, value);
    output_.offer(foldedName, &LengthNames::output, value);
  }

  const std::optional<Value>& input() const { return input_.value; }
  const std::optional<Value>& output() const { return output_.value; }

 private:
  /// The field with the most preferred name so far.
  struct BestField {
    std::optional<Value> value;
    /// How many of the first `kLengthNames` would still replace it.
    std::size_t betterNames = kLengthNames.size();

    void offer(std::string_view foldedName, std::string_view LengthNames::*side, Value offered) {
      for (std::size_t index = 0; index < betterNames; ++index) {
        if (kLengthNames[index].*side == foldedName) {
          value = offered;
          betterNames = index;
          return;
        }
      }
    }
  };

  BestField input_;
  BestField output_;
};

}  // namespace moeconf
