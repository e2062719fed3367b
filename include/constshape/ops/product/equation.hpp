#pragma once

#include <constshape/graph/draft.hpp>

#include <string_view>

namespace constshape::detail {

/// "ij,jk->ik" as its three terms.
struct Equation {
  struct Term {
    char letters[max_rank]{};
    int size = 0;

    constexpr int find(char letter) const {
      int i = size - 1;
      while (i >= 0 && letters[i] != letter) --i;
      return i;
    }
  };

  Term terms[3]{{}, {}, {}};  // Written out, or g++ 12 mixes up the members that one evaluation and the next assign.
  const char* mistake = nullptr;

  constexpr explicit Equation(std::string_view text) {
    int term = 0;
    for (std::size_t i = 0; i < text.size() && mistake == nullptr; ++i) {
      const bool arrow = text[i] == '-' && i + 1 < text.size() && text[i + 1] == '>';
      if (term == 0 && text[i] == ',') {
        term = 1;
      } else if (term == 1 && arrow) {
        term = 2;
        ++i;
      } else if (text[i] != ' ') {
        add(terms[term], text[i]);
      }
    }
    if (mistake == nullptr && term < 2) mistake = form;
    if (mistake == nullptr && !shares_every_letter())
      mistake = "has a letter in only one term. Sum over such an axis with reduce_sum, or add it with unsqueeze";
  }

 private:
  static constexpr const char* form =
      "must have a letter for each axis of two tensors and their result, as ij,jk->ik has";

  constexpr void add(Term& term, char letter) {
    if ((letter < 'a' || letter > 'z') && (letter < 'A' || letter > 'Z'))
      mistake = form;
    else if (term.find(letter) >= 0)
      mistake = "repeats a letter within a term. Give each axis its own";
    else if (term.size == max_rank)
      mistake = "has a term of more than 6 axes. Merge two with reshape";
    else
      term.letters[term.size++] = letter;
  }

  constexpr bool shares_every_letter() const {
    for (int t = 0; t < 3; ++t)
      for (int i = 0; i < terms[t].size; ++i)
        if (const char letter = terms[t].letters[i];
            terms[(t + 1) % 3].find(letter) < 0 && terms[(t + 2) % 3].find(letter) < 0)
          return false;
    return true;
  }
};

}  // namespace constshape::detail
