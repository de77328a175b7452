// Prints the tables and functions of a C header.
#pragma once

#include <cmath>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"

namespace separa::detail::c {

inline std::string replaced(std::string text, const std::string& mark, const std::string& value) {
  for (auto place = text.find(mark); place != std::string::npos;
       place = text.find(mark, place + value.size())) {
    text.replace(place, mark.size(), value);
  }
  return text;
}

using Marks = std::vector<std::pair<std::string, std::string>>;

/// Each "@key@" becomes its value, in which only later keys are replaced.
inline std::string with_marks(std::string text, const Marks& marks) {
  for (const auto& [key, value] : marks) {
    text = replaced(std::move(text), std::string("@").append(key).append("@"), value);
  }
  return text;
}

/// A string literal that holds these bytes and can mean nothing else. An octal escape has at most three
/// digits, so it cannot swallow what follows, and an escaped "?" starts no trigraph.
inline std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\' || c == '?') {
      literal += {'\\', c};
    } else if (byte >= ' ' && byte <= '~') {
      literal += c;
    } else {
      literal += '\\';
      for (const int shift : {6, 3, 0}) literal += static_cast<char>('0' + ((byte >> shift) & 7));
    }
  }
  return literal + '"';
}

/// In code, "$" stands for the model's name, "@real@" for the type of the caller's arrays, and "@work@" for
/// that of the tables and the arithmetic. "@f@" is the suffix of <math.h>'s functions for it.
class Source {
 public:
  Source(std::string name, bool real_is_double, bool work_is_double)
      : name_(std::move(name)), real_is_double_(real_is_double), work_is_double_(work_is_double) {
    stream_.imbue(std::locale::classic());
  }

  /// The values that a table will hold, for a caller that makes up for their rounding.
  Matrix rounded(Matrix values) const {
    for (Index i = 0; i < values.size() && !work_is_double_; ++i) {
      if (std::abs(values(i)) > static_cast<double>(highest<float>)) continue;
      const volatile auto single = static_cast<float>(values(i));  // Or -ffast-math may skip the rounding.
      values(i) = static_cast<double>(single);
    }
    return values;
  }

  /// No user's text may pass through here.
  void code(std::string text, const Marks& marks = {}) {
    text = replaced(with_marks(std::move(text), marks), "@real@", real_is_double_ ? "double" : "float");
    text = replaced(std::move(text), "@work@", work_is_double_ ? "double" : "float");
    text = replaced(std::move(text), "@f@", work_is_double_ ? "" : "f");
    text_ += replaced(std::move(text), "$", name_);
  }

  void list(const std::string& table, Span<const double> values) {
    array("@work@", table, values.size, [&](Index i) { return number(values.data[i]); });
  }

  /// One row of the table for each column of the matrix.
  void columns(const std::string& table, const Matrix& values) {
    declare("@work@", table, extent(values.cols()) + extent(values.rows()));
    for (Index j = 0; j < larger<Index>(values.cols(), 1); ++j) {
      text_ += "  {";
      items(j < values.cols() ? values.rows() : 0, "   ", [&](Index i) { return number(values(i, j)); });
      text_ += "},\n";
    }
    text_ += "};\n";
  }

  void indices(const std::string& table, const std::vector<Index>& values) {
    array("int", table, size_of(values), [&](Index i) { return to_text(at(values, i)); });
  }

  void strings(const std::string& table, const std::vector<std::string>& values) {
    array("char* const", table, size_of(values), [&](Index i) { return string_literal(at(values, i)); });
  }

  /// Literals of the types "@work@" and "@real@".
  std::string number(double value) { return literal(value, !work_is_double_); }
  std::string real_number(double value) { return literal(value, !real_is_double_); }

  const std::string& text() const { return text_; }

 private:
  /// C has no empty array, so an empty table holds one 0 that is never read.
  static std::string extent(Index size) { return '[' + to_text(larger<Index>(size, 1)) + ']'; }

  void declare(const std::string& type, const std::string& table, const std::string& extents) {
    code("static const " + type + " $_" + table + extents + " = {\n");
  }

  template <class Literal>
  void array(const char* type, const std::string& table, Index count, const Literal& item_at) {
    declare(type, table, extent(count));
    items(count, "  ", item_at);
    text_ += "\n};\n";
  }

  /// One that gives back the same number. The logarithm of a prior of 0 is the one infinity. It becomes the
  /// lowest number, since not every C library has a name for it.
  std::string literal(double value, bool single) {
    if (!is_finite(value) && value < 0)
      value = single ? -static_cast<double>(highest<float>) : -highest<double>;
    if (!is_finite(value) || (single && std::abs(value) > static_cast<double>(highest<float>))) {
      fail(ErrorCode::out_of_range, "cannot export a model that holds ", value, " as ",
           single ? "float; export it in double precision, or " : "double; ", "rescale the data");
    }
    stream_.str({});
    stream_.precision(single ? std::numeric_limits<float>::max_digits10
                             : std::numeric_limits<double>::max_digits10);
    single ? stream_ << static_cast<float>(value) : stream_ << value;
    std::string digits = stream_.str();
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return single ? digits + 'f' : digits;
  }

  /// Separated by commas, in lines of a readable length.
  template <class Literal>
  void items(Index count, const char* indent, const Literal& item_at) {
    constexpr std::size_t line_length = 100;
    std::size_t line = text_.rfind('\n') + 1;
    if (line == text_.size()) text_ += indent;
    if (count == 0) text_ += '0';
    for (Index i = 0; i < count; ++i) {
      const std::string item = item_at(i);
      if (i > 0 && text_.size() - line + item.size() + 4 > line_length) {
        line = (text_ += ",\n").size();
        text_ += indent;
      } else if (i > 0) {
        text_ += ", ";
      }
      text_ += item;
    }
  }

  std::string name_;
  bool real_is_double_;
  bool work_is_double_;
  std::string text_;
  std::ostringstream stream_;  // For numbers, in the classic locale whatever the program's is.
};

/// The array that a function reads: the caller's row, or what an earlier step made of it.
struct Input {
  Index size;
  const char* type = "@real@";

  Marks marks(Marks others = {}) const {
    others.insert(others.end(), {{"inputs", to_text(size)}, {"input", type}});
    return others;
  }
};

}  // namespace separa::detail::c
